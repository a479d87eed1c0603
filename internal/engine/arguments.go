package engine

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// argumentEvaluator returns an evaluator for the template as it stands before the transform.
func (r *run) argumentEvaluator() *eval.Evaluator {
	if r.evaluator == nil || r.evaluated != r.Template {
		r.newEvaluator(eval.Options{})
	}
	return r.evaluator
}

func (r *run) arguments(c call, site tree.Cursor) (given secret.Arguments) {
	evaluator := r.argumentEvaluator()
	var hidden []tree.Member
	members, public := slices.Clone(c.Parameters.Members()), slices.Clone(c.Parameters.Members())
	for i, member := range members {
		refuse := func(d *diag.Diagnostic) *diag.Diagnostic { return d.AWS(diag.AWSMacroParameter, member.Name(), c.name) }
		if problem := r.checkIdentifiers(member.Value, site); problem != nil {
			r.diags.Add(refuse(problem).At(site))
			members[i].Value = tree.NewFailed(member.Value.Origin())
			continue
		}
		what := "parameter " + member.Name() + " of macro " + c.name
		argument := evaluator.MacroArgument(member.Value, site.Path, what, refuse)
		if member.Value.HasFunction() {
			r.record(func(e *eval.Evaluator) { e.MacroArgument(member.Value, site.Path, what, refuse) })
		}
		members[i].Value, public[i].Value = argument.Value, argument.Value
		if argument.Secret != nil {
			members[i].Value, public[i].Value = withoutOrigin(argument.Value), argument.Public
			hidden, given.Parameter = append(hidden, members[i]), argument.Secret
		}
		if value := argument.Value; value.IsData() || value.Kind() == tree.List && value.Depth() > 1 {
			r.diags.Add(diag.Warningf(diag.MacroMapArgument, member.Key.Span(), "CloudFormation takes only scalars and lists of scalars as a macro's parameters").
				Helpf("pass it as JSON text").AWS(diag.AWSMacroParameter, member.Name(), c.name).At(site))
		}
	}
	members = slices.DeleteFunc(members, func(m tree.Member) bool { return m.Value.IsNoValue() })
	at := c.Written.Origin()
	given.All, given.Secret, given.Public = tree.NewMap(members, at), tree.NewMap(hidden, at), tree.NewMap(public, at)
	return given
}

// checkIdentifiers reports an argument that uses the identifier of a loop around the call.
func (r *run) checkIdentifiers(argument *tree.Node, site tree.Cursor) *diag.Diagnostic {
	for _, d := range logic.Dependencies(argument, false) {
		isUsed := func(loop lang.Loop) bool { return loop.Identifier.Text() == d.Name }
		if d.Kind == logic.OnName && slices.ContainsFunc(lang.LoopsAround(r.Template, site.Path, &r.indexes), isUsed) {
			return diag.Errorf(diag.MacroUsesIdentifier, d.At.Span(), "a macro's parameters cannot use the loop identifier %s: the macro runs once, before the loop is expanded", d.Name).
				Helpf(`have the macro return {"Ref": %q} instead; the loop then fills that in`, d.Name)
		}
	}
	return nil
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
		r.diags.Add(diag.Notef(diag.MacroInputsMissing, c.span(), "macros get %s", diag.List(gets, "and")).Helpf("give %s", diag.List(flags, "and")))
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

// withStandIns returns a request in which no character of a secret is what it was.
func (r *run) withStandIns(request macros.Request, given secret.Arguments) *macros.Request {
	instead := map[string]string{}
	for _, p := range r.Parameters.Declared {
		if p.Secret && p.Known() {
			instead[p.Name] = secret.StandIn(p.Text, p.IsList)
		}
	}
	var replace func(tree.Step, *tree.Node) *tree.Node
	replace = func(_ tree.Step, n *tree.Node) *tree.Node {
		if n.IsScalar() {
			return tree.NewString(secret.StandIn(n.Text(), false), tree.Origin{})
		}
		return tree.Rewrite(n, replace)
	}
	request.Params = (*macros.Value)(tree.Rewrite(given.All, func(name tree.Step, value *tree.Node) *tree.Node {
		if given.Secret.Get(name.Key) == nil {
			return value
		}
		return replace(name, value)
	}))
	return r.withValues(request, instead)
}
