package explore

import (
	"hash/maphash"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxCombined bounds the combinations of the AllowedValues that are only put into a result, and those of the
// separate expressions of an entry. Past it, they are changed one at a time.
const maxCombined = 64

// A Path is the answers that one trial gave to some reads. A nil *Path has none.
type Path struct {
	// isReal says that a deployment can take the path: each input that it needs has a value, and the Rules allow them.
	// isRefused says that the Rules do not.
	isReal, isRefused bool

	// steps are tried in every combination. inserted are values that decide nothing, and are changed one at a time.
	steps, inserted []step
	// isSampled says that inserted has AllowedValues, whose combinations are too many.
	isSampled bool

	hasWitness bool
	witness    diag.Witness
}

// A step is a read with its answer.
type step struct {
	// holds is the answer as a formula. If the read is of a value, input and value are set.
	holds *logic.Formula
	input *input
	value string
	at    *tree.Node
	// isUnanswered says that the input has no value, or none that works here.
	isUnanswered, mustBeNamed, needsText, isOfAnyText bool
	// isRepeat marks a condition that an earlier step has asked about.
	// isAssumed marks an answer that no other case is to change.
	isRepeat, isAssumed bool
}

// PathOf returns the path that a trial took through some reads. It is nil if there is nothing in them to vary.
func (x *Explorer) PathOf(t *Trial, groups ...[]eval.Read) *Path {
	steps, inserted := make([]step, 0, 8), make([]step, 0, 8) // on the stack; the path gets a copy of the right size
	var asked hashSet
	for _, reads := range groups {
		x.work += len(reads) * readWork
		for _, read := range reads {
			s, ok := x.stepOf(t, read)
			switch {
			case !ok:
			case s.input != nil && !read.Decides && !s.input.isInRules:
				if !slices.ContainsFunc(inserted, func(other step) bool { return other.input == s.input }) {
					inserted = append(inserted, s)
				}
			case asked.add(s.holds.Hash()) || s.isUnanswered:
				steps = append(steps, s)
			case s.input == nil:
				s.isRepeat = true
				steps = append(steps, s)
			}
		}
	}
	if len(steps)+len(inserted) == 0 {
		return nil
	}
	inserted = slices.DeleteFunc(inserted, func(s step) bool { return asked.has(s.holds.Hash()) })
	p := &Path{steps: append([]step(nil), steps...), inserted: append([]step(nil), inserted...)}
	p.combineListed()
	isUnanswered := func(s step) bool { return s.isUnanswered }
	isAnswered := !slices.ContainsFunc(p.steps, isUnanswered) && !slices.ContainsFunc(p.inserted, isUnanswered)
	p.isRefused = x.rules != nil && !x.Possible(p.Answered())
	p.isReal = isAnswered && !p.isRefused
	return p
}

// IsRefused reports whether the template's Rules refuse all inputs that lead along the path.
func (p *Path) IsRefused() bool { return p != nil && p.isRefused }

func (x *Explorer) stepOf(t *Trial, read eval.Read) (s step, ok bool) {
	if read.Parameter == nil {
		s = step{holds: read.Formula, at: read.At, isUnanswered: read.Truth == logic.Undecided}
		if read.Truth == logic.False {
			s.holds = logic.Not(s.holds)
		}
		return s, s.holds != nil && !s.holds.IsConstant()
	}
	in := x.inputs[read.Parameter.Input]
	if in == nil || in.name == params.Region && !read.Decides { // in a name, one region is as good as another
		return s, false
	}
	value, hasValue := t.valueOf(in)
	s = step{holds: in.formulas[value], input: in, value: value, at: read.At}
	s.mustBeNamed, s.needsText, s.isOfAnyText = read.MustBeNamed, read.NeedsText, read.IsOfAnyText()
	// Where a value is only put into a result, having none is the same as having any other.
	isLikeOther := (!read.Decides || read.IsInAddress) && in.hasOther() && read.Parameter.Value == nil
	s.isUnanswered = !hasValue && !isLikeOther || !s.canTake(value)
	// Only a value that the template names can lead to another nested template.
	return s, !read.IsInAddress || s.hasValuesToTry()
}

// canTake reports whether a deployment could work with a value here.
func (s step) canTake(value string) bool {
	isUnnamed := s.mustBeNamed && value == logic.OtherValue && len(s.input.values) > 1
	return !isUnnamed && (!s.needsText || value != "" || s.input.isListed)
}

// IsWide reports whether the answers of a path have more combinations than are worth trying together.
func (x *Explorer) IsWide(p *Path) bool {
	if p == nil {
		return false
	}
	// Both the answers and the values of their inputs bound the number of cases.
	answers, values := 1, 1
	for _, s := range p.steps {
		if s.input != nil {
			answers = min(answers*len(s.input.values), maxCombined+1)
		} else if !s.isRepeat {
			answers = min(answers*2, maxCombined+1)
		}
	}
	if answers > maxCombined {
		for _, name := range p.deciding() {
			values = min(values*len(x.valuesOf(name)), maxCombined+1)
		}
	}
	return values > maxCombined || p.isSampled
}

// Answered returns the path without the steps that have no answer, as one that a deployment can take.
func (p *Path) Answered() *Path {
	steps := slices.DeleteFunc(slices.Clone(p.steps), func(s step) bool { return s.isUnanswered })
	return &Path{steps: steps, inserted: p.inserted, isReal: !p.isRefused, isRefused: p.isRefused}
}

// combineListed makes steps of the inserted values that have AllowedValues, unless they have too many combinations.
func (p *Path) combineListed() {
	combinations := 1
	for _, s := range p.inserted {
		if s.input.isListed && len(s.input.values) <= maxCombined {
			combinations = min(combinations*len(s.input.values), maxCombined+1)
		}
	}
	if p.isSampled = combinations > maxCombined; !p.isSampled {
		p.inserted = slices.DeleteFunc(p.inserted, func(s step) bool {
			isCombined := s.input.isListed && len(s.input.values) <= maxCombined
			if isCombined {
				p.steps = append(p.steps, s)
			}
			return isCombined
		})
	}
}

// AreSettled reports whether reads lead to no other case for NamedValues: they only put values into a result,
// and the template names no other values for those inputs.
func (x *Explorer) AreSettled(t *Trial, groups ...[]eval.Read) bool {
	for _, reads := range groups {
		for _, read := range reads {
			s, ok := x.stepOf(t, read)
			if ok && (s.input == nil || read.Decides || s.input.isInRules || s.hasValuesToTry()) {
				return false
			}
		}
	}
	return true
}

func (s step) hasValuesToTry() bool {
	usualAndOther := 1
	if s.input.hasDefault {
		usualAndOther++
	}
	return s.isUnanswered || s.value != s.input.usual() || !s.input.hasOther() || len(s.input.values) > usualAndOther
}

// WithAnyNotGiven returns a path whose other cases all leave one of some inputs at its default.
func (x *Explorer) WithAnyNotGiven(p *Path, names []string) *Path {
	if p == nil {
		return nil
	}
	var each []*logic.Formula
	for _, name := range names {
		each = append(each, x.inputs[name].formulas[logic.NotGiven])
	}
	narrowed := *p
	narrowed.hasWitness = false
	narrowed.steps = slices.Insert(slices.Clone(p.steps), 0, step{holds: logic.Or(each...), isAssumed: true})
	return &narrowed
}

// HasDefault reports whether an input is open, with a default in each version that has it.
func (x *Explorer) HasDefault(name string) bool {
	return x.inputs[name] != nil && x.inputs[name].hasDefault
}

// CanBeTaken reports whether a deployment can take the path.
func (p *Path) CanBeTaken() bool { return p == nil || p.isReal }

// HasBlankDefault reports whether the path is about an input whose default is blank.
func (x *Explorer) HasBlankDefault(p *Path) bool {
	return slices.ContainsFunc(Split{x, []*Path{p}, nil}.involved(), (*input).hasBlankDefault)
}

func (p *Path) formulas() []*logic.Formula {
	if p == nil {
		return nil
	}
	return appendFormulas(appendFormulas(nil, p.steps), p.inserted)
}

func appendFormulas(formulas []*logic.Formula, steps []step) []*logic.Formula {
	formulas = slices.Grow(formulas, len(steps)+1)
	for _, s := range steps {
		if !s.isRepeat {
			formulas = append(formulas, s.holds)
		}
	}
	return formulas
}

// deciding returns the inputs that the steps are about.
func (p *Path) deciding() (names []string) {
	for _, s := range p.steps {
		names = s.holds.Subjects(names)
	}
	return names
}

// Hash is equal for paths with the same answers.
func (p *Path) Hash() (hash uint64) {
	if p != nil {
		for _, steps := range [...][]step{p.steps, p.inserted} {
			for _, s := range steps {
				if !s.isRepeat {
					hash += mix(s.holds.Hash())
				}
			}
		}
	}
	return hash
}

var seed = maphash.MakeSeed()

// mix scatters a hash, so that a sum of them stands for a set.
func mix[T comparable](value T) uint64 { return maphash.Comparable(seed, value) }

// A hashSet is a set that needs no allocation while it is small.
type hashSet struct {
	count int
	few   [8]uint64
	more  map[uint64]bool
}

func (s *hashSet) has(hash uint64) bool {
	return slices.Contains(s.few[:s.count], hash) || s.more[hash]
}

func (s *hashSet) add(hash uint64) (isNew bool) {
	switch {
	case s.has(hash):
		return false
	case s.count < len(s.few):
		s.few[s.count] = hash
		s.count++
	case s.more == nil:
		s.more = map[uint64]bool{hash: true}
	default:
		s.more[hash] = true
	}
	return true
}
