package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

func (e *Evaluator) ref(n, written *tree.Node) *tree.Node {
	name := e.name(written, "the name in a Ref", false)
	if !name.IsScalar() {
		return e.remaining(n, name)
	}
	if value, bound := e.identifier(name.AsText()); bound {
		return tree.NewString(value, e.origin(n))
	}
	if value := e.resolve(name.AsText()); value != nil {
		return value.At(e.origin(n))
	}
	return e.remaining(n, name)
}

// identifier returns the value of a loop identifier in scope.
func (e *Evaluator) identifier(name string) (string, bool) {
	value, bound := e.loop.Lookup(name)
	if bound && e.Trace != nil {
		e.explain(e.loop.Find(name).Key.Span(), "the identifier of a loop")
	}
	return value, bound
}

// resolve returns the value of a parameter, or nil if there is none or the policy leaves it alone.
func (e *Evaluator) resolve(name string) *tree.Node {
	p := e.Parameters.Lookup(name)
	if p == nil {
		return nil
	}
	if e.Trace != nil {
		e.explainParameter(p)
	}
	e.recordRead(p)
	switch assumed := e.assumed.valueOf(p); {
	case assumed != nil:
		return assumed
	case p.Value.HasFailure():
		return p.Value
	case e.Rewriter != nil || e.IsHidden(p) && !e.assumed.revealsSecrets():
		return nil
	}
	return p.Value
}

// IsHidden reports whether a parameter's value must stay out of the output.
func (e *Evaluator) IsHidden(p *params.Parameter) bool { return p.Secret && !e.RevealSecrets }

// name evaluates what must give a name: a scalar, or else Failed or a function that may stay.
// An optional name is that of an attribute, which AWS::NoValue removes.
func (e *Evaluator) name(written *tree.Node, what string, optional bool) *tree.Node {
	name := e.Require(written, Need{What: what})
	switch {
	case name.IsScalar() && optional && name == written:
		return name
	case name.IsScalar():
		return e.fillName(name, optional)
	case isOpen(name) || optional && name.IsNoValue():
		return name
	}
	return e.fault(diag.Errorf(diag.FunctionArgument, written.Span(), "%s must be a string, and this is %s", what, name.Describe()), name)
}

// fillName fills in the placeholders that CloudFormation leaves in a name, since it is plain what they
// mean; inspect warns of them. In an attribute that is only &{}: there ${} is known to stay and fail.
func (e *Evaluator) fillName(name *tree.Node, inAttribute bool) *tree.Node {
	text := name.Text()
	if e.loop == nil || !strings.Contains(text, "&{") && (inAttribute || !strings.Contains(text, "${")) {
		return name
	}
	if !e.spend(name, 1, lang.MaxSubstituted(text, e.loop)) {
		return e.Failed(name)
	}
	text, _ = lang.Substitute(text, e.loop)
	return tree.NewString(text, e.origin(name))
}

func (e *Evaluator) getAtt(n, argument *tree.Node) *tree.Node {
	written := argument.Items()
	resource, attribute, dotted := strings.Cut(argument.Text(), ".")
	switch {
	case argument.IsFunction() && !argument.HasMacro():
		e.Report(diag.Errorf(diag.FunctionLayout, argument.Span(), "one function cannot stand for the whole argument of Fn::GetAtt").
			Helpf("write a list of two, where each may be a function: [resource, attribute]").
			AWS(diag.AWSFunctionLayout, "Fn::GetAtt"))
		return e.Failed(n)
	case argument.HasMacro():
		return n
	case dotted && argument.Kind() == tree.String:
		written = []*tree.Node{tree.NewString(resource, argument.Origin()), tree.NewString(attribute, argument.Origin())}
	}
	isEmpty := func(part *tree.Node) bool { return part.Kind() == tree.String && part.Text() == "" }
	if len(written) < 2 || slices.ContainsFunc(written, isEmpty) {
		d := diag.Errorf(diag.FunctionLayout, argument.Span(), "Fn::GetAtt takes a resource and an attribute, as in Bucket.Arn")
		d = d.AWS(diag.AWSFunctionLayout, "Fn::GetAtt")
		if !e.Transform {
			d = d.AWS(diag.AWSGetAttLayout)
		}
		e.Report(d)
		return e.Failed(n)
	}
	parts := make([]*tree.Node, len(written))
	for i, part := range written {
		// The plain engine takes a parameter as the attribute, so that one need not be known.
		if p := e.Parameters.Lookup(part.RefName()); i > 0 && p != nil && !p.IsList {
			parts[i] = e.Argument(part)
		} else {
			parts[i] = e.name(part, "a name in Fn::GetAtt", false)
		}
	}
	return e.remainingCall(n, parts...)
}
