package eval

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// An Argument is one of the Parameters of a macro call, evaluated.
type Argument struct {
	// Value has no function left in it, or is Failed.
	Value *tree.Node
	// Secret is a NoEcho parameter that went into the value, if one did; Public is then the
	// expression as far as it can be evaluated without such parameters.
	Secret *params.Parameter
	Public *tree.Node
}

// MacroArgument evaluates one of the Parameters of a macro call that is at the given path.
// CloudFormation's message, should that prove impossible, is aws.
func (e *Evaluator) MacroArgument(written *tree.Node, path tree.Path, what, aws string) (argument Argument) {
	defer e.restore(e.place)
	e.place = place{path: path.Then()}
	refuse := func(d *diag.Diagnostic) Argument {
		e.report(d.AWSf("%s", aws))
		return Argument{Value: e.failed(written)}
	}
	if late := firstFunction(written, func(name string, _ *tree.Node) bool { return name == "Fn::Length" || name == "Fn::ToJsonString" }); late != nil {
		return refuse(diag.Errorf(CodeMisplaced, late.Span(), "%s cannot use %s, since macros run before the transform", what, late.Describe()))
	}
	public := e.argument(written)
	if cause := e.firstUnknown(public, deployTime); cause.at != nil {
		return refuse(e.describeNeed(written, what, public, cause))
	}
	want := need{what: what, always: true}
	cause := e.firstUnknown(public, secret)
	if cause.at == nil || e.Policy == Minimal {
		return Argument{Value: e.require(written, want)}
	}
	if missing := e.firstMissing(public); missing.at != nil { // which could not be told once secrets are in play
		e.report(e.describeNeed(written, what, public, missing))
		return Argument{Value: e.failed(written)}
	}
	argument = Argument{Secret: cause.parameter, Public: public}
	e.assume(&assumption{secrets: true}, func() { argument.Value = e.require(written, want) })
	return argument
}

// firstMissing returns the first parameter, NoEcho or not, for which no value was given; or the zero unknown.
func (e *Evaluator) firstMissing(n *tree.Node) (first unknown) {
	e.unknowns(n, func(u unknown) bool {
		if u.parameter != nil && u.parameter.Value == nil {
			first = u
			first.reason = unsupplied
		}
		return first.at == nil
	})
	return first
}
