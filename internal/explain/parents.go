package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

func isHidden(stack *deploy.Level, p *params.Parameter) bool {
	return p.Secret && !stack.Deployment.Settings.RevealSecrets
}

// parameterOfNested returns the parameter that a step reads, if its value is up to the parent stack, or nil.
func (e *explanation) parameterOfNested(step *eval.Step) *params.Parameter {
	p := e.Parameters.Lookup(step.Written.RefName())
	if e.Outer == nil || p == nil || isHidden(e.Level, p) || p.Value.HasFailure() {
		return nil
	}
	// A loop's identifier may have the same name.
	isRead := step.Reason != "" && (step.See == p.Span || step.See == p.Declaration.Key.Span())
	if isRead && (e.Passed(p).Node != nil || p.Value == nil && len(e.Flags(p)) == 0) {
		return p
	}
	return nil
}

// follow remembers a parameter for parents, if the parent passes it. It may be nil.
func (e *explanation) follow(p *params.Parameter) {
	if p != nil && e.Passed(p).Node != nil && len(e.passed) < maxListed && !slices.Contains(e.passed, p) {
		e.passed = append(e.passed, p)
	}
}

// passedBy says how a nested stack gets a parameter, and follows it.
func (e *explanation) passedBy(p *params.Parameter) string {
	argument := e.Passed(p)
	switch {
	case p.IsPseudo():
		return "known only at deployment"
	case argument.Node == nil:
		return "the parent passes nothing for it" + e.cite(e.Resource.Key.Span())
	}
	e.follow(p)
	words := "a parameter, from the parent"
	if p.IsSSM && p.Known() {
		words = "a parameter, from Parameter Store at a key from the parent"
	}
	if words += e.cite(argument.Key.Span()); p.Value == nil && len(e.Flags(p)) > 0 {
		if e.inEditor {
			return words + "; the parent has no value for it, and " + editorAdvice
		}
		words += "; it needs " + diag.List(e.Flags(p), "and")
	}
	return words
}

// parents prints how each stack above computes the values that were used, the nearest first.
func (e *explanation) parents(ctx context.Context) {
	for len(e.passed) > 0 && ctx.Err() == nil {
		inner, passed := e.Level, e.passed
		origins := inner.Outer.Origins(ctx)
		e.Level, e.passed, e.trace = inner.Outer, nil, origins.Trace()
		for _, p := range passed {
			argument := inner.Passed(p)
			where := e.cite(argument.Key.Span())
			if inner.Resource.Loop != nil {
				where += ", with " + inner.Resource.Loop.String()
			}
			e.row("parent", "%s passes %s%s", inner.Name(), p.Name, where)
			if argument.Key.Text() == "Parameters" && p.Name != "Parameters" { // its steps may show a secret of another
				e.line(1, "one function gives all the values, and the inputs do not decide it")
			} else if step := stepOf(origins, inner, p); step != nil {
				e.step(step, 1, "")
			} else {
				e.line(1, "%s: it is written that way", show(argument.Node))
			}
			e.outputsIn(argument.Node)
		}
	}
}

// stepOf returns the function that gives the value which a stack is passed, or nil.
func stepOf(origins *origin.Index, inner *deploy.Level, p *params.Parameter) *eval.Step {
	argument := inner.Passed(p)
	if f := origins.Find(argument.Path)[0]; f.Exists() {
		return f.Function()
	}
	// A stack set has a list of parameters, in which the key leads to the value.
	path := inner.Resource.Path.Then(tree.PathOf("Properties", "Parameters")...)
	for i, item := range inner.Resource.Node.Get("Properties").Get("Parameters").Items() {
		if item.Get("ParameterKey").Text() == p.Name {
			return origins.Find(path.Then(tree.Item(i), tree.Key("ParameterValue")))[0].Function()
		}
	}
	return nil
}

// outputsIn prints the outputs of sibling stacks that a passed value reads.
func (e *explanation) outputsIn(value *tree.Node) {
	for reference := range value.AllReferences() {
		name, isOutput := strings.CutPrefix(reference.Attribute, deploy.OutputPrefix)
		if sibling := e.Child(reference.Name); sibling != nil && isOutput {
			if output := sibling.Template.Get("Outputs").Member(name); output.Key != nil {
				e.line(1, "output %s of %s%s is %s", name, reference.Name, e.cite(output.Key.Span()),
					show(output.Value.Get("Value")))
			}
		}
	}
}
