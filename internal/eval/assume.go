package eval

import (
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// An Assumption settles, for a while, something that the evaluator otherwise treats as unknown:
// a parameter's value, a condition's truth, or all the NoEcho values. A nil *assumption settles nothing.
type Assumption struct {
	outer *Assumption

	Parameter *params.Parameter
	Value     *tree.Node

	Condition string
	Truth     logic.Truth

	secrets bool

	// retested holds the conditions that have been evaluated again under this assumption.
	retested map[*condition]*condition
}

// Assume runs work under one more assumption.
func (e *Evaluator) Assume(a *Assumption, work func()) {
	a.outer, e.assumed = e.assumed, a
	work()
	e.assumed = a.outer
}

func (a *Assumption) valueOf(p *params.Parameter) *tree.Node {
	for ; a != nil; a = a.outer {
		if a.Parameter == p {
			return a.Value
		}
	}
	return nil
}

func (a *Assumption) revealsSecrets() bool {
	return a != nil && (a.secrets || a.outer.revealsSecrets())
}

// assumedTruth returns the truth, under the assumptions, of a condition that is otherwise undecided.
func (e *Evaluator) assumedTruth(c *condition) logic.Truth {
	for a := e.assumed; a != nil; a = a.outer {
		if a.Condition == c.Name() {
			return a.Truth
		}
	}
	return e.retest(c).truth
}

// assumedDefinition returns what is left of an undecided condition under the assumptions.
func (e *Evaluator) assumedDefinition(c *condition) *tree.Node {
	if e.assumed == nil {
		return c.folded
	}
	return e.retest(c).folded
}

func (e *Evaluator) retest(c *condition) *condition {
	a := e.assumed
	if a.retested[c] == nil {
		if a.retested == nil {
			a.retested = map[*condition]*condition{}
		}
		again := &condition{}
		a.retested[c] = again
		defer e.restore(e.place)
		e.place = place{path: tree.PathOf("Conditions", c.Name()), loop: c.Key.Origin().Loop, reach: e.reach}
		again.folded, again.truth = e.Test(c.folded)
	}
	return a.retested[c]
}
