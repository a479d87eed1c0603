package engine

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// arguments evaluates the Parameters of a call, in the template as it is before the transform.
func (r *run) arguments(c call, at tree.Cursor) (given secret.Arguments) {
	if r.evaluated != r.Template {
		r.resetEvaluator(eval.Options{})
	}
	var hidden []tree.Member
	members, public := slices.Clone(c.Parameters.Members()), slices.Clone(c.Parameters.Members())
	for i, member := range members {
		name, written := member.Name(), member.Value
		refuse := func(d *diag.Diagnostic) *diag.Diagnostic { return d.AWS(diag.AWSMacroParameter, name, c.name) }
		if problem := r.checkIdentifiers(written, at); problem != nil {
			members[i].Value = r.fail(written, refuse(problem).At(at))
			continue
		}
		what := "parameter " + name + " of macro " + c.name
		argument := r.evaluator.MacroArgument(written, at.Path, what, refuse)
		if written.HasFunction() {
			r.record(func(e *eval.Evaluator) { e.MacroArgument(written, at.Path, what, refuse) })
		}
		members[i].Value, public[i].Value = argument.Value, argument.Value
		if argument.Secret != nil {
			members[i].Value, public[i].Value = withoutOrigin(argument.Value), argument.Public
			hidden, given.Parameter = append(hidden, members[i]), argument.Secret
		}
		if value := argument.Value; value.IsData() || value.Kind() == tree.List && value.Depth() > 1 {
			r.diags.Add(refuse(diag.Warningf(diag.MacroMapArgument, member.Key.Span(),
				"CloudFormation takes only scalars and lists of scalars as a macro's parameters")).
				Helpf("pass it as JSON text").At(at))
		}
	}
	members = slices.DeleteFunc(members, func(m tree.Member) bool { return m.Value.IsNoValue() })
	newMap := func(members []tree.Member) *tree.Node { return tree.NewMap(members, c.Written.Origin()) }
	given.All, given.Secret, given.Public = newMap(members), newMap(hidden), newMap(public)
	return given
}

// checkIdentifiers reports an argument that uses the identifier of a loop around the call.
func (r *run) checkIdentifiers(argument *tree.Node, at tree.Cursor) *diag.Diagnostic {
	for _, d := range logic.Dependencies(argument, false) {
		isUsed := func(loop lang.Loop) bool { return loop.Identifier.Text() == d.Name }
		if d.Kind == logic.OnName && slices.ContainsFunc(lang.LoopsAround(r.Template, at.Path, &r.indexes), isUsed) {
			return diag.Errorf(diag.MacroUsesIdentifier, d.At.Span(), "a macro's parameters cannot use the loop "+
				"identifier %s: the macro runs once, before the loop is expanded", d.Name).
				Helpf(`have the macro return {"Ref": %q} instead; the loop then fills that in`, d.Name)
		}
	}
	return nil
}

// parameterValues returns the templateParameterValues of a request, with the given values in place of the real ones.
func (r *run) parameterValues(instead map[string]string) *macros.Value {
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
	return (*macros.Value)(tree.NewMap(members, tree.Origin{}))
}

// missingValues returns the parameters with no value that a fragment refers to, and the flags that supply them.
func (r *run) missingValues(fragment *tree.Node) (names, flags []string) {
	for reference := range fragment.AllReferences() {
		p := r.Parameters.Lookup(reference.Name)
		if p != nil && !p.IsPseudo() && p.Value == nil && !slices.Contains(names, p.Name) {
			names, flags = append(names, p.Name), append(flags, p.Flag)
		}
	}
	return names, flags
}

// withoutOrigin makes whatever a macro copies from n count as new, so that it is screened for secrets.
func withoutOrigin(n *tree.Node) *tree.Node {
	n = tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return withoutOrigin(child) })
	return n.At(tree.Origin{})
}

// noteMissingInputs says which values of a request are not known.
func (r *run) noteMissingInputs(c call) {
	var gets, flags []string
	describe := func(what, conjunction string, parameters ...*params.Parameter) {
		var names []string
		for _, p := range parameters {
			if p.Value == nil {
				names, flags = append(names, p.Name), append(flags, p.Flag)
			}
		}
		if len(names) > 0 {
			gets = append(gets, what+" for "+diag.List(names, conjunction))
		}
	}
	describe("an empty string", "and", r.Parameters.Lookup("AWS::Region"), r.Parameters.Lookup("AWS::AccountId"))
	describe("no value", "or", r.Parameters.Declared...)
	if len(gets) > 0 {
		r.diags.Add(diag.Notef(diag.MacroInputsMissing, c.span(), "macros get %s", diag.List(gets, "and")).
			Helpf("give %s", diag.List(flags, "and")))
	}
}

// pinSecrets keeps the NoEcho parameters secret even if a macro rewrites their declarations.
func (r *run) pinSecrets() {
	for _, p := range r.Parameters.Declared {
		if p.Secret && !slices.Contains(r.Secrets, p.Name) {
			r.Secrets = append(slices.Clip(r.Secrets), p.Name) // other runs share the settings
		}
	}
}
