package logic

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
)

// A Formula is a condition as a statement about the inputs that are not known. It never changes.
type Formula struct {
	operator operator
	operands []*Formula
	// These describe a comparison: subject equals text. Choices lists the values of the subject, if they are few.
	subject, text string
	choices       []string
	// hash is equal for formulas that differ only in the order of their operands, or in repeated ones.
	hash uint64
}

type operator uint8

const (
	opAnd operator = iota
	opNot
	opEquals
)

var (
	// The seed is random, so that no template can be written to make two hashes collide.
	seed   = maphash.MakeSeed()
	always = &Formula{}
	never  = &Formula{operator: opNot, operands: []*Formula{always}, hash: 1}
)

func constant(value bool) *Formula {
	if value {
		return always
	}
	return never
}

func equals(subject, text string, choices []string) *Formula {
	hash := maphash.Comparable(seed, [2]string{subject, text})
	return &Formula{operator: opEquals, subject: subject, text: text, choices: choices, hash: hash}
}

func not(f *Formula) *Formula {
	switch {
	case f.operator == opNot:
		return f.operands[0]
	case f == always:
		return never
	}
	return &Formula{operator: opNot, operands: []*Formula{f}, hash: ^f.hash}
}

func and(operands ...*Formula) *Formula {
	operands = slices.DeleteFunc(operands, func(f *Formula) bool { return f == always })
	switch {
	case slices.Contains(operands, never):
		return never
	case len(operands) == 0:
		return always
	}
	var hashes []uint64
	for _, operand := range operands {
		hashes = append(hashes, operand.hash)
	}
	slices.Sort(hashes)
	if hashes = slices.Compact(hashes); len(hashes) == 1 {
		return operands[0]
	}
	f := &Formula{operands: operands}
	for _, hash := range hashes {
		f.hash = maphash.Comparable(seed, [2]uint64{f.hash, hash})
	}
	return f
}

func or(operands ...*Formula) *Formula {
	for i, operand := range operands {
		operands[i] = not(operand)
	}
	return not(and(operands...))
}

// Key returns a text that is the same for formulas of the same structure, within this run.
func (f *Formula) Key() string { return strconv.FormatUint(f.hash, 16) }

// Equivalent reports whether two formulas are sure to hold for the same inputs.
func Equivalent(a, b *Formula) bool {
	return a.hash == b.hash || !satisfiable(or(and(a, not(b)), and(not(a), b)))
}

// maxSteps bounds one search. Past it, the formula counts as satisfiable, which is the careful answer.
const maxSteps = 20_000

// otherValue stands for every value that no comparison names.
const otherValue = "\x00other"

// A search tries values for the subjects of a formula, one subject after another.
type search struct {
	formula *Formula
	// comparisons holds those of each subject, and values the value that is being tried for it.
	comparisons map[string][]*Formula
	values      map[string]string
	steps       int
}

// satisfiable reports whether some values of the inputs may make a formula hold.
func satisfiable(f *Formula) bool {
	s := search{formula: f, comparisons: map[string][]*Formula{}, values: map[string]string{}}
	s.collect(f)
	return s.steps > maxSteps || !contradictsItself(f) && s.solve()
}

// contradictsItself reports whether a formula denies something that it also states, as "C and not C" does.
// That is the usual reason why a branch is never taken, and seeing it needs no search.
func contradictsItself(f *Formula) bool {
	terms := f.conjuncts(nil)
	isStated := func(f *Formula) bool {
		return slices.ContainsFunc(terms, func(term *Formula) bool { return term.hash == f.hash })
	}
	return slices.ContainsFunc(terms, func(term *Formula) bool {
		isOpen := func(part *Formula) bool { return !isStated(part) }
		return term.operator == opNot && !slices.ContainsFunc(term.operands[0].conjuncts(nil), isOpen)
	})
}

// conjuncts appends the parts that must all hold for the formula to hold.
func (f *Formula) conjuncts(terms []*Formula) []*Formula {
	if f.operator != opAnd {
		return append(terms, f)
	}
	for _, operand := range f.operands {
		terms = operand.conjuncts(terms)
	}
	return terms
}

func (s *search) collect(f *Formula) {
	if s.steps++; f.operator == opEquals {
		s.comparisons[f.subject] = append(s.comparisons[f.subject], f)
	}
	for i := 0; i < len(f.operands) && s.steps <= maxSteps; i++ {
		s.collect(f.operands[i])
	}
}

func (s *search) solve() bool {
	if s.steps > maxSteps {
		return true
	}
	truth, subject := s.truth(s.formula)
	if truth != Undecided {
		return truth == True
	}
	defer delete(s.values, subject)
	return slices.ContainsFunc(s.candidates(subject), func(value string) bool {
		s.values[subject] = value
		return s.solve()
	})
}

// truth evaluates a formula with the values so far. If that is not enough, it names a subject that matters.
func (s *search) truth(f *Formula) (truth Truth, subject string) {
	s.steps++
	switch f.operator {
	case opNot:
		truth, subject = s.truth(f.operands[0])
		return truth.Not(), subject
	case opEquals:
		if value, chosen := s.values[f.subject]; chosen {
			return TruthOf(value == f.text), ""
		}
		return Undecided, f.subject
	}
	truth = True
	for i := 0; i < len(f.operands) && truth != False; i++ {
		next, open := s.truth(f.operands[i])
		if truth = truth.And(next); next == Undecided {
			subject = cmp.Or(subject, open)
		}
	}
	return truth, subject
}

// candidates returns one value for each way in which a subject can decide its comparisons.
func (s *search) candidates(subject string) (values []string) {
	compared, isListed := []string{}, true
	for _, f := range s.comparisons[subject] {
		compared, isListed = append(compared, f.text), isListed && f.choices != nil
	}
	if slices.Sort(compared); !isListed {
		return append(slices.Compact(compared), otherValue)
	}
	for _, f := range s.comparisons[subject] { // two versions of a template may allow different values
		for _, choice := range f.choices {
			if !slices.Contains(compared, choice) {
				choice = otherValue
			}
			if !slices.Contains(values, choice) {
				values = append(values, choice)
			}
		}
		s.steps += len(f.choices) / 16
	}
	return values
}
