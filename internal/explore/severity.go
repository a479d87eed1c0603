package explore

import (
	"slices"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
)

// A Split divides the inputs by whether they lead to a fault, or to a change.
type Split struct {
	*Explorer
	// Faulty are the paths that have the fault, and Clean are those that do not.
	Faulty, Clean []*Path
}

// Outside returns a path for the inputs that lead along none of the given ones.
func Outside(paths []*Path) *Path {
	each := lists.Map(paths, func(p *Path) *logic.Formula { return logic.And(p.formulas()...) })
	return pathOf(logic.Not(logic.Or(each...)))
}

func pathOf(terms ...*logic.Formula) *Path {
	return &Path{steps: lists.Map(terms, func(term *logic.Formula) step { return step{holds: term} })}
}

// follows reports whether the fault is sure to occur once some terms hold.
func (s Split) follows(terms ...*logic.Formula) bool {
	given := pathOf(terms...)
	isPossible := func(p *Path) bool { return s.Possible(given, p) }
	return !slices.ContainsFunc(s.Clean, isPossible) && slices.ContainsFunc(s.Faulty, isPossible)
}

func (s Split) involved() (inputs []*input) {
	var names []string
	for _, p := range slices.Concat(s.Faulty, s.Clean) {
		s.work += len(p.formulas()) * (readWork + len(names))
		for _, f := range p.formulas() {
			names = f.Subjects(names)
		}
	}
	for _, name := range names {
		inputs = append(inputs, s.inputs[name])
	}
	return inputs
}

// FollowsFromDefaults reports whether the defaults, with or without the blank ones, are enough for the fault.
func (s Split) FollowsFromDefaults(withBlanks bool) bool {
	var defaults []*logic.Formula
	for _, in := range s.involved() {
		if in.hasDefault && (withBlanks || !in.hasBlankDefault()) {
			defaults = append(defaults, in.formulas[logic.NotGiven])
		}
	}
	return s.follows(defaults...)
}

// FollowsFromOneValue reports whether one of the AllowedValues, or one default that is not blank, is enough.
func (s Split) FollowsFromOneValue() bool {
	for _, in := range s.involved() {
		for _, value := range in.values {
			isMeant := in.isListed && value != logic.NotGiven || value == logic.NotGiven && !in.hasBlankDefault()
			if isMeant && !s.IsExhausted() && s.follows(in.formulas[value]) {
				return true
			}
		}
	}
	return false
}

// BlankDefault returns a parameter whose blank default the fault needs, or nil.
func (s Split) BlankDefault() *params.Parameter {
	for _, in := range s.involved() {
		if !in.hasBlankDefault() {
			continue
		}
		given := pathOf(logic.Not(in.formulas[logic.NotGiven]))
		if !slices.ContainsFunc(s.Faulty, func(p *Path) bool { return s.Possible(given, p) }) && s.isEndedBy(in) {
			return in.declarations[0]
		}
	}
	return nil
}

// isEndedBy reports whether another value of one input is known to end the fault. That the faulty paths agree on the
// input does not show it, since they may be all that was tried.
func (s Split) isEndedBy(in *input) bool {
	isAboutInput := func(f *logic.Formula) bool { return slices.Contains(f.Subjects(nil), in.name) }
	return slices.ContainsFunc(s.Faulty, func(p *Path) bool {
		others := pathOf(slices.DeleteFunc(p.formulas(), isAboutInput)...)
		return !s.IsExhausted() && slices.ContainsFunc(s.Clean, func(q *Path) bool { return s.Possible(others, q) })
	})
}
