package eval

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// Report adds a diagnostic at the evaluator's place.
func (e *Evaluator) Report(d *diag.Diagnostic) {
	if e.exhausted {
		return
	}
	if e.assumed.revealsSecrets() && d.Code() != diag.LimitExceeded { // the message may quote one
		if d.Severity() != diag.Error {
			return
		}
		d = diag.Errorf(d.Code(), d.Span(), "this fails with the value of a NoEcho parameter").Helpf("--reveal-secrets shows why")
	}
	if !e.Transform && d.AWSText().IsFromTransform() {
		d = d.AWS("")
	}
	d = d.At(e.cursor())
	e.diags.Add(d)
	e.traceFault(d)
	e.nodes += reportCost
}

// reportBug warns of something that only CloudFormation's own transform gets wrong.
func (e *Evaluator) reportBug(d *diag.Diagnostic) {
	if e.Transform && e.Rewriter == nil {
		e.Report(d)
	}
}

// malformed reports an error in how a function is written, which is one wherever it stands.
func (e *Evaluator) malformed(n, at *tree.Node, format string, args ...any) *tree.Node {
	name := n.Members()[0].Name()
	e.Report(diag.Errorf(diag.FunctionLayout, at.Span(), name+" "+format, args...).AWS(diag.AWSFunctionLayout, name))
	return e.Failed(n)
}

// fault reports an error that depends on values, and so counts only where a deployment gets to it.
// It returns what stands for the function: left where that may never be evaluated, and otherwise Failed.
// In an entry that is switched off, only what is known to fail there all the same gets a warning.
func (e *Evaluator) fault(d *diag.Diagnostic, left *tree.Node) *tree.Node {
	failsAnyway := d.IsBlocking()
	d = d.Blocking(false)
	switch e.reach {
	case Reached:
		e.Report(d)
	case MaybeReached:
		e.Report(d.AsWarning().Detail("note", "this is an error if the condition around it, which the inputs do not decide, leads here"))
		e.tolerated++
		return left
	case Unreached:
		if failsAnyway {
			d = d.AsWarning().Blocking(d.Code() == diag.SelectOutOfRange).
				Rewordf("%s; the transform fails on this even though the entry is switched off", d.Message())
			e.reportBug(d.Helpf("wrap it in an Fn::If on the entry's own condition"))
		} else if e.Trace != nil {
			e.traceFault(d.AsNote().At(e.cursor()))
		}
	}
	return e.Failed(left)
}

// wrongArgument reports an argument whose value is of the wrong kind.
func (e *Evaluator) wrongArgument(left, written, value *tree.Node, role, want string) *tree.Node {
	name := left.Members()[0].Name()
	found := value.Describe()
	if role == "index" && value.IsScalar() { // whose kind is not what is wrong
		found = diag.Quote(value.Text())
	}
	d := diag.Errorf(diag.FunctionArgument, written.Span(), "the %s of %s must be %s, and this is %s", role, name, want, found)
	if p := e.Parameters.Lookup(written.RefName()); p != nil && !p.IsPseudo() {
		d = d.Helpf("parameter %s is a %s", p.Name, p.Type)
	}
	return e.fault(d.AWS(diag.AWSFunctionLayout, name), left)
}

func (e *Evaluator) cursor() tree.Cursor { return tree.Cursor{Path: e.path, Loop: e.loop} }
