package explore

import (
	"slices"

	"github.com/cfnx/cfnx/internal/logic"
)

// Values says which values to try for the inputs that are only put into a result.
type Values uint8

const (
	// UsualValues tries none but the default, unless an input has a few AllowedValues.
	UsualValues Values = iota
	// NamedValues also tries each value that the template names.
	NamedValues
	// AllValues also tries any other value.
	AllValues
)

// A branch is a path of a unit, from which other cases follow.
type branch struct {
	*Unit
	*Path
	values Values
}

// Branch plans the cases of a unit that differ from a path in one answer, and that have not been seen.
func (x *Explorer) Branch(u *Unit, p *Path, values Values) {
	if p == nil {
		return
	}
	if u.seed == 0 {
		x.units++
		u.seed = mix(x.units)
	}
	u.noteConditions(p)
	b := branch{u, p, values}
	x.follow(b)
	mayGrow := func(s step) bool { return s.input != nil && !s.input.isListed }
	if slices.ContainsFunc(p.steps, mayGrow) || slices.ContainsFunc(p.inserted, mayGrow) {
		x.branches = append(x.branches, b)
	}
}

// IsCut reports whether some cases of the unit were past a bound, and so were not tried.
func (u *Unit) IsCut() bool {
	for _, part := range u.parts {
		if part.IsCut() {
			return true
		}
	}
	return u.isCut
}

// isNew marks a hash as seen, and reports whether it had not been.
func (x *Explorer) isNew(hash uint64) bool {
	before := len(x.seen)
	x.seen[hash] = struct{}{}
	return len(x.seen) > before
}

func (x *Explorer) follow(b branch) {
	if x.work > maxWork {
		b.isCut = true
		return
	}
	prefix := b.seed
	for i, s := range b.steps {
		try := func(answer *logic.Formula) {
			if s.isRepeat && !b.isCut || !x.isNew(prefix+mix(answer.Hash())) {
				return
			}
			// The answer is novel if this read has not had it. A repeat can get one only without the earlier read.
			isNovel := b.cases >= MaxCases && x.isNew(b.seed+mix([2]any{s.at, answer.Hash()}))
			if s.isRepeat && !isNovel {
				return
			}
			terms := appendFormulas(nil, b.steps[:i])
			if s.isRepeat {
				terms = slices.DeleteFunc(terms, func(f *logic.Formula) bool { return f.Hash() == s.holds.Hash() })
			}
			x.plan(b.Unit, append(terms, answer), isNovel)
		}
		if !s.isAssumed {
			x.eachOtherAnswer(s, try)
		}
		if x.work++; s.isUnanswered {
			return
		}
		if !s.isRepeat {
			prefix += mix(s.holds.Hash())
			x.isNew(prefix)
		}
	}
	if slices.ContainsFunc(b.inserted, step.hasValuesToTry) || b.values == AllValues && len(b.inserted) > 0 {
		x.varyInserted(b, prefix)
	}
}

func (x *Explorer) eachOtherAnswer(s step, try func(*logic.Formula)) {
	if s.input == nil {
		if try(logic.Not(s.holds)); s.isUnanswered {
			try(s.holds)
		}
		return
	}
	for _, value := range s.input.values {
		if s.canTake(value) && (value != s.value || s.isUnanswered) {
			try(s.input.formulas[value])
		}
	}
}

// varyInserted plans the cases in which the inserted values are the usual ones, or one of them is not.
func (x *Explorer) varyInserted(b branch, prefix uint64) {
	if b.isReal {
		x.isNew(b.seed + b.Hash())
	}
	b.isCut = b.isCut || b.isSampled && b.values != UsualValues
	decided := b.deciding()
	// try gives each inserted input the value that choose returns. For unchosen, it is the usual one.
	try := func(choose func(*input) string) {
		terms, hash := appendFormulas(nil, b.steps), prefix
		for _, s := range b.inserted {
			value := choose(s.input)
			if value == unchosen && slices.Contains(decided, s.input.name) {
				continue
			}
			if value == unchosen {
				value = s.input.usual()
			}
			terms, hash = append(terms, s.input.formulas[value]), hash+mix(s.input.formulas[value].Hash())
		}
		if x.work += len(terms); x.isNew(hash) {
			isNovel := b.cases >= MaxCases && x.isNew(b.seed+hash-prefix+1)
			x.plan(b.Unit, terms, isNovel)
		}
	}
	only := func(isChosen func(*input) bool, value string) func(*input) string {
		return func(in *input) string {
			if isChosen(in) && in.formulas[value] != nil {
				return value
			}
			return unchosen
		}
	}
	isUnusual := func(s step) bool {
		return s.isUnanswered || s.value != s.input.usual() && !slices.Contains(decided, s.input.name)
	}
	if slices.ContainsFunc(b.inserted, isUnusual) {
		try(func(*input) string { return unchosen })
		return // the other cases follow from that one
	}
	for _, s := range b.inserted {
		for _, value := range s.input.values {
			isWanted := b.values == AllValues || b.values == NamedValues && value != logic.OtherValue
			if value != s.value && (isWanted || value == logic.NotGiven) && x.work <= maxWork {
				try(only(func(in *input) bool { return in == s.input }, value))
			}
		}
	}
	if b.values == AllValues {
		isFree := func(in *input) bool { return !slices.Contains(decided, in.name) }
		try(only(isFree, logic.OtherValue))
		try(only(func(in *input) bool { return isFree(in) && in.hasBlankDefault() }, logic.OtherValue))
	}
}

// unchosen is no value of any input.
const unchosen = "\x00"
