package keep

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// isOneOf returns a condition expression that holds if a parameter has one of the given values.
func isOneOf(p *params.Parameter, values []string, at tree.Origin) *tree.Node {
	tests := make([]*tree.Node, len(values))
	for i, value := range values {
		tests[i] = tree.NewEquals(tree.NewRef(p.Name, at), value)
	}
	return combine("Fn::Or", tests, at)
}

// combine joins one or more tests with Fn::And or Fn::Or, nested to stay within the limit on operands.
func combine(function string, tests []*tree.Node, at tree.Origin) *tree.Node {
	for len(tests) > 1 {
		count := min(len(tests), lang.MaxOperands)
		tests = append(slices.Clone(tests[count:]), tree.NewCall(function, at, tests[:count]...))
	}
	return tests[0]
}

// conditionOnValues returns the name of a condition that holds if a parameter has one of the given values.
func (k *keeper) conditionOnValues(p *params.Parameter, values []string, at tree.Origin) string {
	base := p.Name + "Is" + tree.CamelCase(strings.Join(values[:min(len(values), 3)], " or "))
	return k.generateCondition(base, isOneOf(p, values, at), true)
}

// generateCondition returns the name of a condition with the given definition, which it adds if there is none.
func (k *keeper) generateCondition(base string, definition *tree.Node, onValues bool) string {
	const maxBase = 200 // which leaves room for a number within CloudFormation's limit on names
	name := k.conditionThatSays(definition)
	if name == "" {
		base = base[:min(len(base), maxBase)]
		name = base
		for clashes := 2; k.Definition(name) != nil; clashes++ {
			name = base + strconv.Itoa(clashes)
		}
		k.byMeaning[k.meaningOf(definition)], k.onValues[name] = name, onValues
		k.generated = append(k.generated, tree.NewString(name, tree.Origin{Span: definition.Span()}))
	}
	k.Define(tree.Member{Key: tree.NewString(name, tree.Origin{Span: definition.Span()}), Value: definition})
	return name
}

// conditionThatSays returns the name of a condition, declared or generated, that has the given definition; or "".
func (k *keeper) conditionThatSays(definition *tree.Node) string {
	if k.byMeaning == nil {
		k.byMeaning = map[string]string{}
		for _, member := range slices.Backward(k.WrittenConditions()) { // so that the first of equals wins
			if written := k.Definition(member.Name()); written != nil && !written.HasFailure() {
				k.byMeaning[k.meaningOf(written)] = member.Name()
			}
		}
	}
	return k.byMeaning[k.meaningOf(definition)]
}

// meaningOf is the same for two conditions that differ only in the order of operands, or in how values are written.
func (k *keeper) meaningOf(definition *tree.Node) string { return k.solver.Convert(definition).Key() }

// withGeneratedConditions adds to the template those generated conditions that it uses.
func (k *keeper) withGeneratedConditions(template *tree.Node) *tree.Node {
	if len(k.generated) == 0 || template.Kind() != tree.Map {
		return template
	}
	used := map[string]bool{}
	for pending := []*tree.Node{template}; len(pending) > 0; pending = pending[1:] {
		for _, d := range logic.Dependencies(pending[0], true) {
			if d.Kind == logic.OnCondition && !used[d.Name] {
				used[d.Name], pending = true, append(pending, k.Definition(d.Name))
			}
		}
	}
	section := template.Get("Conditions")
	members := slices.Clone(section.Members())
	for _, key := range k.generated {
		if used[key.Text()] {
			members = append(members, tree.Member{Key: key, Value: k.Definition(key.Text())})
		}
	}
	if len(members) == section.Len() {
		return template
	}
	return template.WithBefore("Resources", "Conditions", tree.NewMap(members, members[0].Key.Origin()))
}
