package keep

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// guard adds rules for the inputs that are built into a template, so that the stack refuses other values
// instead of ignoring them. The rules accept just what one of the expansions that gave this template serves.
func guard(template *tree.Node, expansions []frozenInputs, diags *diag.Collector) *tree.Node {
	common, alternatives := unite(expansions)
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
		diags.Add(diag.Notef(diag.InputFrozen, inputs[0].Span, "this template accepts only the combinations of %s that the targets use, because %s depends on them", names, inputs[0].What))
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
	return diag.Notef(diag.InputFrozen, frozen.Span, "%s is frozen at %s%s, because %s depends on it%s", p.Name, frozen, from, frozen.What, remark)
}

// assertionsOn returns the tests that hold an input to its accepted values.
func assertionsOn(frozen *frozenInput) []*tree.Node {
	p, at := frozen.Parameter, tree.Origin{Span: frozen.Span}
	accepted, ref := frozen.accepted(), tree.NewRef(p.Name, at)
	if frozen.onlyMembersMatter() {
		return sameMembers(p.Name, p.ValueOf(accepted[0]), at)
	}
	values := make([]*tree.Node, len(accepted))
	for i, value := range accepted {
		values[i] = tree.NewString(value, at)
	}
	if len(values) == 1 {
		return []*tree.Node{tree.NewCall("Fn::Equals", at, ref, values[0])}
	}
	return []*tree.Node{tree.NewCall("Fn::Contains", at, tree.NewList(values, at), ref)}
}

func sameMembers(parameter string, list *tree.Node, at tree.Origin) []*tree.Node {
	assertions := []*tree.Node{tree.NewCall("Fn::EachMemberIn", at, tree.NewRef(parameter, at), list)}
	for _, member := range list.Items() {
		assertions = append(assertions, tree.NewCall("Fn::Contains", at, tree.NewRef(parameter, at), member))
	}
	return assertions
}

// anyOf returns the test that the inputs are served by one of the alternatives.
func anyOf(alternatives []frozenInputs) *tree.Node {
	at := tree.Origin{Span: alternatives[0][0].Span}
	tests := make([]*tree.Node, len(alternatives))
	for i, served := range alternatives {
		var assertions []*tree.Node
		for _, frozen := range served {
			assertions = append(assertions, assertionsOn(frozen)...)
		}
		tests[i] = combine("Fn::And", assertions, at)
	}
	return combine("Fn::Or", tests, at)
}

func newRule(inputs frozenInputs, assertions []*tree.Node, accepted string) tree.Member {
	at := tree.Origin{Span: inputs[0].Span}
	description := tree.NewString("This template was expanded for "+accepted+". For another value, expand its source again.", at)
	for i, assertion := range assertions {
		assertions[i] = tree.NewFunction("Assert", assertion, at).With("AssertDescription", description)
	}
	const mostNamed = 3
	name := "Frozen" + tree.CamelCase(strings.Join(inputs[:min(len(inputs), mostNamed)].names(), " and "))
	return tree.Member{Key: tree.NewString(name, at), Value: tree.NewFunction("Assertions", tree.NewList(assertions, at), at)}
}

// withRules adds rules, numbering a name that is taken. A new Rules section follows Parameters.
func withRules(template *tree.Node, added []tree.Member) *tree.Node {
	var rules tree.Builder
	for _, rule := range slices.Concat(template.Get("Rules").Members(), added) {
		base := rule.Name()
		for clashes := 2; rules.Get(rule.Name()) != nil; clashes++ {
			rule.Key = tree.NewString(base+strconv.Itoa(clashes), rule.Key.Origin())
		}
		rules.Set(rule)
	}
	next := "Resources"
	if at := slices.IndexFunc(template.Members(), func(m tree.Member) bool { return m.Name() == "Parameters" }); at >= 0 && at+1 < template.Len() {
		next = template.Members()[at+1].Name()
	}
	return template.WithBefore(next, "Rules", rules.Map(template.Get("Rules").Origin()))
}
