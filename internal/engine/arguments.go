package engine

import (
	"fmt"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// argumentEvaluator returns an evaluator for the template as it stands before the transform.
func (r *run) argumentEvaluator() *eval.Evaluator {
	if r.Evaluator == nil || r.evaluated != r.Template {
		r.newEvaluator(false)
	}
	return r.Evaluator
}

// arguments are a call's Parameters, evaluated.
type arguments struct {
	// values has them all, secret those that a NoEcho value went into, and public them all without such values.
	values, secret, public *tree.Node
	// parameter is one of those NoEcho parameters, if there are any.
	parameter *params.Parameter
}

func (r *run) arguments(c call, site tree.Cursor) (given arguments) {
	evaluator := r.argumentEvaluator()
	var secret []tree.Member
	members, public := slices.Clone(c.parameters.Members()), slices.Clone(c.parameters.Members())
	for i, member := range members {
		refusal := fmt.Sprintf("The value of parameter %s under transform %s must resolve to a string, number, boolean or a list of any of these.", member.Name(), c.name)
		if problem := r.checkIdentifiers(member.Value, site); problem != nil {
			r.diags.Add(problem.AWSf("%s", refusal).At(site))
			members[i].Value = tree.NewFailed(member.Value.Origin())
			continue
		}
		argument := evaluator.MacroArgument(member.Value, site.Path, "parameter "+member.Name()+" of macro "+c.name, refusal)
		members[i].Value, public[i].Value = argument.Value, argument.Value
		if argument.Secret != nil {
			members[i].Value, public[i].Value = withoutOrigin(argument.Value), argument.Public
			secret, given.parameter = append(secret, members[i]), argument.Secret
		}
		if value := argument.Value; value.IsData() || value.Kind() == tree.List && value.Depth() > 1 {
			r.diags.Add(diag.Warningf(codeMapArgument, member.Key.Span(), "CloudFormation takes only scalars and lists of scalars as a macro's parameters").
				Helpf("pass it as JSON text").AWSf("%s", refusal).At(site))
		}
	}
	members = slices.DeleteFunc(members, func(m tree.Member) bool { return m.Value.IsNoValue() })
	at := c.written.Origin()
	given.values, given.secret, given.public = tree.NewMap(members, at), tree.NewMap(secret, at), tree.NewMap(public, at)
	return given
}

// checkIdentifiers reports an argument that uses the identifier of a loop around the call.
func (r *run) checkIdentifiers(argument *tree.Node, site tree.Cursor) (problem *diag.Diagnostic) {
	if !argument.HasFunction() || !slices.ContainsFunc(site.Path, func(step tree.Step) bool { return tree.IsLoop(step.Key) }) {
		return nil
	}
	var identifiers []string
	at := tree.Root(r.Template)
	for _, step := range site.Path {
		at, _ = at.Step(step)
		if tree.IsLoop(step.Key) && len(at.Node.Items()) > 0 {
			identifiers = append(identifiers, at.Node.Items()[0].Text())
		}
	}
	tree.Root(argument).Walk(func(c tree.Cursor) bool {
		for reference := range c.Node.References() {
			if problem == nil && slices.Contains(identifiers, reference.Name) {
				problem = diag.Errorf(codeIdentifierUsed, c.Node.Span(), "a macro's parameters cannot use the loop identifier %s: the macro runs once, before the loop is expanded", reference.Name).
					Helpf(`have the macro return {"Ref": %q} instead; the loop then fills that in`, reference.Name)
			}
		}
		return c.Node.HasFunction()
	})
	return problem
}

// parameterValues returns the templateParameterValues of a request, with the given values in place of the real ones.
func (r *run) parameterValues(instead map[string]string) *tree.Node {
	var members []tree.Member
	for _, p := range r.Parameters.Declared {
		value := p.Value
		if text, ok := instead[p.Name]; ok {
			value = p.ValueOf(text)
		}
		if value != nil {
			members = append(members, tree.Member{Key: p.Declaration.Key, Value: withoutOrigin(value)})
		}
	}
	return tree.NewMap(members, tree.Origin{})
}

// valuesLacking returns the parameters with no value that a fragment refers to, and the flags that supply them.
func (r *run) valuesLacking(fragment *tree.Node) (names, flags []string) {
	for reference := range fragment.AllReferences() {
		if p := r.Parameters.Lookup(reference.Name); p != nil && !p.IsPseudo() && p.Value == nil && !slices.Contains(names, p.Name) {
			names, flags = append(names, p.Name), append(flags, p.Flag)
		}
	}
	return names, flags
}

// withoutOrigin makes whatever a macro copies from n count as new, and so be screened for secrets.
func withoutOrigin(n *tree.Node) *tree.Node {
	return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return withoutOrigin(child) }).At(tree.Origin{})
}

func (r *run) noteMissingInputs(c call) {
	if r.notedInputs {
		return
	}
	r.notedInputs = true
	var empty, absent, flags []string
	for _, name := range []string{"AWS::Region", "AWS::AccountId"} {
		if p := r.Parameters.Lookup(name); p.Value == nil {
			empty, flags = append(empty, name), append(flags, p.Flag)
		}
	}
	for _, p := range r.Parameters.Declared {
		if p.Value == nil {
			absent, flags = append(absent, p.Name), append(flags, p.Flag)
		}
	}
	var gets []string
	if len(empty) > 0 {
		gets = append(gets, "an empty string for "+diag.List(empty, "and"))
	}
	if len(absent) > 0 {
		gets = append(gets, "no value for "+diag.List(absent, "or"))
	}
	if len(gets) > 0 {
		r.diags.Add(diag.Notef(codeInputsMissing, c.span(), "macros get %s", diag.List(gets, "and")).Helpf("give %s", diag.List(flags, "and")))
	}
}
