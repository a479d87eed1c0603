package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// report adds a diagnostic at the evaluator's place.
func (e *Evaluator) report(d *diag.Diagnostic) {
	if e.exhausted {
		return
	}
	if e.assumed.revealsSecrets() && d.Code != diag.LimitExceeded { // the message may quote one
		if d.Severity != diag.Error {
			return
		}
		d = diag.Errorf(d.Code, d.Span, "this fails with the value of a NoEcho parameter").Helpf("--reveal-secrets shows why")
	}
	if !e.Transform && strings.HasPrefix(d.AWSMessage, "Transform ") {
		d.AWSMessage = ""
	}
	d.ExpandedPath, d.Loop = slices.Clone(e.path), e.loop
	e.diags.Add(d)
	e.traceFault(d)
	e.nodes += reportCost
}

// reportQuirk warns of something that only CloudFormation's own transform gets wrong.
func (e *Evaluator) reportQuirk(d *diag.Diagnostic) {
	if e.Transform && e.Policy != Minimal {
		e.report(d)
	}
}

// malformed reports an error in how a function is written, which is one wherever it stands.
func (e *Evaluator) malformed(n, at *tree.Node, format string, args ...any) *tree.Node {
	name := n.Members()[0].Name()
	e.report(diag.Errorf(CodeLayout, at.Span(), name+" "+format, args...).TransformFailsf("%s layout is incorrect", name))
	return e.failed(n)
}

// fault reports an error that depends on values, and so counts only where a deployment gets to it.
// It returns what stands for the function: left where that may never be evaluated, and otherwise Failed.
// In an entry that is switched off, only what is known to fail there all the same gets a warning.
func (e *Evaluator) fault(d *diag.Diagnostic, left *tree.Node) *tree.Node {
	failsAnyway := d.StopsDeployment
	d.StopsDeployment = false
	switch e.reach {
	case reached:
		e.report(d)
	case maybeReached:
		d.Severity = diag.Warning
		d.Details = append(d.Details, diag.Detail{Label: "note", Text: "this is an error if the condition around it, which the inputs do not decide, leads here"})
		e.report(d)
		e.tolerated++
		return left
	case unreached:
		if failsAnyway {
			d.Severity, d.StopsDeployment = diag.Warning, d.Code == codeSelectRange
			d.Message += "; the transform fails on this even though the entry is switched off"
			e.reportQuirk(d.Helpf("wrap it in an Fn::If on the entry's own condition"))
		} else if e.Trace != nil {
			d.Severity, d.ExpandedPath, d.Loop = diag.Note, slices.Clone(e.path), e.loop
			e.traceFault(d)
		}
	}
	return e.failed(left)
}

// wrongArgument reports an argument whose value is of the wrong kind.
func (e *Evaluator) wrongArgument(left, written, value *tree.Node, role, want string) *tree.Node {
	name := left.Members()[0].Name()
	found := value.Describe()
	if role == "index" && value.IsScalar() { // whose kind is not what is wrong
		found = diag.Quote(value.Text())
	}
	d := diag.Errorf(CodeArgument, written.Span(), "the %s of %s must be %s, and this is %s", role, name, want, found)
	if p := e.parameters.Lookup(written.RefName()); p != nil && !p.IsPseudo() {
		d.Helpf("parameter %s is a %s", p.Name, p.Type)
	}
	return e.fault(d.TransformFailsf("%s layout is incorrect", name), left)
}
