package eval

import (
	"cmp"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Rewriter turns an evaluation into one that leaves the parameters live. The evaluator then treats every
// parameter as unknown, and hands the Rewriter each expression that may still need the transform.
// Package keep implements it.
type Rewriter interface {
	// Attach is called with each new evaluator. The other methods use the latest one.
	Attach(*Evaluator)
	// Function, Comparison, Policy and InJSON rewrite what is left of a value, of a condition, of a policy
	// attribute, and of a function within an Fn::ToJsonString.
	Function(n *tree.Node) *tree.Node
	Comparison(n *tree.Node) (*tree.Node, logic.Truth)
	Policy(name string, value *tree.Node) *tree.Node
	InJSON(function *tree.Node) *tree.Node
	// Attribute evaluates an attribute of a resource or an output, or returns nil to leave that to the evaluator.
	Attribute(section string, entry *tree.Node, attribute tree.Member) *tree.Node
	// Require returns a needed value that is unknown because of cause, or nil if it cannot help.
	Require(written, value *tree.Node, want Need, cause Unknown) *tree.Node
	// VariesInJSON returns a part of a function on which its escaping in JSON depends, or nil.
	VariesInJSON(function *tree.Node) *tree.Node
	// AlwaysFails reports whether a function fails whatever the inputs are.
	AlwaysFails(function *tree.Node) bool
	// Finish gets the evaluated template.
	Finish(template *tree.Node) *tree.Node
}

// Reach says whether a deployment gets to the expression that is being evaluated.
func (e *Evaluator) Reach() Reach { return e.reach }

// Assumed returns the parameter that the innermost assumption gives a value, or nil.
func (e *Evaluator) Assumed() *params.Parameter {
	if e.assumed == nil {
		return nil
	}
	return e.assumed.Parameter
}

// Mappings returns the template's Mappings section.
func (e *Evaluator) Mappings() *tree.Node { return e.mappings }

// HasToleratedFaults reports whether an error stays in the template because a deployment may never reach it.
func (e *Evaluator) HasToleratedFaults() bool { return e.tolerated > 0 }

// HasRoom reports whether less than half of the limit on values is used, so that optional work may go on.
func (e *Evaluator) HasRoom() bool { return e.nodes <= limit.Nodes/2 }

// WrittenConditions returns the members of the Conditions section, with its loops expanded.
func (e *Evaluator) WrittenConditions() []tree.Member {
	e.declareConditions()
	return e.conditions.section.Members()
}

// Definition returns a condition as far as it has been evaluated, or nil if there is none of that name.
func (e *Evaluator) Definition(name string) *tree.Node {
	if c := e.conditions.byName[name]; c != nil {
		return cmp.Or(c.folded, c.Value)
	}
	return nil
}

// Define evaluates a condition, which it adds if there is none of that name.
func (e *Evaluator) Define(condition tree.Member) {
	e.conditions.declare(condition)
	e.truth(e.conditions.byName[condition.Name()], condition.Key)
}

// Quietly evaluates an expression as a trial. Nothing is frozen, and an error gives Failed without being reported.
func (e *Evaluator) Quietly(evaluate func(*tree.Node) *tree.Node, n *tree.Node) *tree.Node {
	defer e.restore(e.position)
	e.reach = Unreached
	return evaluate(n)
}
