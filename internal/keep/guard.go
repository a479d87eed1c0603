package keep

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// guard adds rules for the inputs that are built into a template, so that the stack refuses other values
// instead of ignoring them. The rules accept exactly the inputs that one of the expansions serves.
func guard(template *tree.Node, expansions []frozenInputs, diags *diag.Collector) *tree.Node {
	common, alternatives := mergeExpansions(expansions)
	var added []tree.Member
	for _, frozen := range common {
		name := frozen.Parameter.Name
		added = append(added, newRule(frozenInputs{frozen}, assertionsOn(frozen), name+" = "+frozen.String()))
		diags.Add(frozenNote(frozen))
	}
	if len(alternatives) > 0 {
		inputs := inputsOf(alternatives)
		names := diag.List(inputs.names(), "and")
		added = append(added, newRule(inputs, []*tree.Node{anyOf(alternatives)}, "certain values of "+names))
		const format = "this template accepts only the combinations of %s that the targets use, " +
			"because %s depends on them"
		diags.Add(diag.Notef(diag.InputFrozen, inputs[0].Span, format, names, inputs[0].What))
	}
	if len(added) == 0 {
		return template
	}
	return withRules(template, added)
}

func frozenNote(frozen *frozenInput) *diag.Diagnostic {
	p := frozen.Parameter
	from, remark := " (from "+p.From()+")", ""
	switch {
	case len(frozen.accepted()) > 1:
		from, remark = "", "; the output serves each of these values"
	case p.IsPseudo():
		from = ""
	}
	switch {
	case !p.IsList:
	case !frozen.onlyMembersMatter():
		remark += "; it becomes a String, since a rule cannot check the order or length of a list"
	case p.Value.Len() > 1:
		remark += "; any order will do"
	}
	if macro := frozen.onlySentTo; macro != "" {
		const format = "%s is frozen at %s%s, because macro %s gets it%s"
		return diag.Notef(diag.InputFrozen, frozen.Span, format, p.Name, frozen, from, macro, remark).
			Helpf("if the macro does not read it, list what it does read with --macro-reads %s=NAME,...", macro)
	}
	const format = "%s is frozen at %s%s, because %s depends on it%s"
	return diag.Notef(diag.InputFrozen, frozen.Span, format, p.Name, frozen, from, frozen.What, remark)
}

// assertionsOn returns the tests that restrict an input to its accepted values.
func assertionsOn(frozen *frozenInput) []*tree.Node {
	p, at := frozen.Parameter, tree.Origin{Span: frozen.Span}
	accepted, ref := frozen.accepted(), tree.NewRef(p.Name, at)
	if frozen.onlyMembersMatter() {
		list := p.ValueOf(accepted[0])
		assertions := []*tree.Node{tree.NewCall("Fn::EachMemberIn", at, ref, list)}
		for _, member := range list.Items() {
			assertions = append(assertions, tree.NewCall("Fn::Contains", at, ref, member))
		}
		return assertions
	}
	values := lists.Map(accepted, func(value string) *tree.Node { return tree.NewString(value, at) })
	if len(values) == 1 {
		return []*tree.Node{tree.NewCall("Fn::Equals", at, ref, values[0])}
	}
	return []*tree.Node{tree.NewCall("Fn::Contains", at, tree.NewList(values, at), ref)}
}

// anyOf returns the test that the inputs are served by one of the alternatives.
func anyOf(alternatives []frozenInputs) *tree.Node {
	at := tree.Origin{Span: alternatives[0][0].Span}
	tests := lists.Map(alternatives, func(served frozenInputs) *tree.Node {
		return combine("Fn::And", slices.Concat(lists.Map(served, assertionsOn)...), at)
	})
	return combine("Fn::Or", tests, at)
}

func newRule(inputs frozenInputs, assertions []*tree.Node, accepted string) tree.Member {
	at := tree.Origin{Span: inputs[0].Span}
	text := "This template was expanded for " + accepted + ". For another value, expand its source again."
	for i, assertion := range assertions {
		assertions[i] = tree.NewFunction("Assert", assertion, at).With("AssertDescription", tree.NewString(text, at))
	}
	const maxNamed = 3
	name := "Frozen" + tree.CamelCase(strings.Join(inputs[:min(len(inputs), maxNamed)].names(), " and "))
	rule := tree.NewFunction("Assertions", tree.NewList(assertions, at), at)
	return tree.Member{Key: tree.NewString(name, at), Value: rule}
}

// withRules adds rules, numbering a name that is taken. A new Rules section follows Parameters.
func withRules(template *tree.Node, added []tree.Member) *tree.Node {
	var rules tree.Builder
	for _, rule := range slices.Concat(template.Get("Rules").Members(), added) {
		rule.Key = tree.NewString(freeName(rule.Name(), rules.Get), rule.Key.Origin())
		rules.Set(rule)
	}
	next, sections := "Resources", slices.Collect(template.Keys())
	if at := slices.Index(sections, "Parameters"); at >= 0 && at+1 < len(sections) {
		next = sections[at+1]
	}
	return template.WithBefore(next, "Rules", rules.Map(template.Get("Rules").Origin()))
}
