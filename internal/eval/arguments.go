package eval

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// An MacroValue is one of the Parameters of a macro call, evaluated.
type MacroValue struct {
	// Value has no function left in it, or is Failed.
	Value *tree.Node
	// Secret is a NoEcho parameter that went into the value, if one did; Public is then the
	// expression as far as it can be evaluated without such parameters.
	Secret *params.Parameter
	Public *tree.Node
}

// MacroArgument evaluates one of the Parameters of a macro call that is at the given path.
func (e *Evaluator) MacroArgument(written *tree.Node, path tree.Path, what string, withAWSText func(*diag.Diagnostic) *diag.Diagnostic) (argument MacroValue) {
	defer e.restore(e.place)
	e.place = place{path: path.Then()}
	refuse := func(d *diag.Diagnostic) MacroValue {
		e.Report(withAWSText(d))
		return MacroValue{Value: e.Failed(written)}
	}
	if late := tree.FirstFunction(written, func(name string, _ *tree.Node) bool { return lang.Named(name).Has(lang.Extension) }); late != nil {
		return refuse(diag.Errorf(diag.FunctionMisplaced, late.Span(), "%s cannot use %s, since macros run before the transform", what, late.Describe()))
	}
	public := e.Argument(written)
	if cause := e.FirstUnknown(public, DeployTime); cause.At != nil {
		return refuse(e.DescribeNeed(written, what, public, cause))
	}
	want := Need{What: what, always: true}
	cause := e.FirstUnknown(public, Secret)
	if cause.At == nil || e.Rewriter != nil {
		return MacroValue{Value: e.Require(written, want)}
	}
	if missing := e.firstMissing(public); missing.At != nil { // which could not be told once secrets are in play
		e.Report(e.DescribeNeed(written, what, public, missing))
		return MacroValue{Value: e.Failed(written)}
	}
	argument = MacroValue{Secret: cause.Parameter, Public: public}
	e.Assume(&Assumption{secrets: true}, func() { argument.Value = e.Require(written, want) })
	return argument
}

// firstMissing returns the first parameter, NoEcho or not, for which no value was given; or the zero unknown.
func (e *Evaluator) firstMissing(n *tree.Node) (first Unknown) {
	e.Unknowns(n, func(u Unknown) bool {
		if u.Parameter != nil && u.Parameter.Value == nil {
			first = u
			first.Reason = Unsupplied
		}
		return first.At == nil
	})
	return first
}
