package eval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

func equalsText(value *tree.Node, text string) *tree.Node {
	return tree.NewCall("Fn::Equals", value.Origin(), value, tree.NewString(text, value.Origin()))
}

// isOneOf returns a condition expression that holds if a parameter has one of the given values.
func isOneOf(p *params.Parameter, values []string, at tree.Origin) *tree.Node {
	tests := make([]*tree.Node, len(values))
	for i, value := range values {
		tests[i] = equalsText(tree.NewRef(p.Name, at), value)
	}
	return Combine("Fn::Or", tests, at)
}

// Combine joins one or more tests with Fn::And or Fn::Or, nested to stay within the limit on operands.
func Combine(function string, tests []*tree.Node, at tree.Origin) *tree.Node {
	for len(tests) > 1 {
		count := min(len(tests), mostOperands)
		tests = append(slices.Clone(tests[count:]), tree.NewCall(function, at, tests[:count]...))
	}
	return tests[0]
}

// conditionOnValues returns the name of a condition that holds if a parameter has one of the given values.
func (e *Evaluator) conditionOnValues(p *params.Parameter, values []string, at tree.Origin) string {
	base := p.Name + "Is" + tree.CamelCase(strings.Join(values[:min(len(values), 3)], " or "))
	return e.generateCondition(base, isOneOf(p, values, at), true)
}

// generateCondition returns the name of a condition with the given definition, which it adds if there is none.
func (e *Evaluator) generateCondition(base string, definition *tree.Node, onValues bool) string {
	const longestBase = 200 // which leaves room for a number within CloudFormation's limit on names
	c := e.conditionThatSays(definition)
	if c == nil {
		base = base[:min(len(base), longestBase)]
		name := base
		for clashes := 2; e.conditions.byName[name] != nil; clashes++ {
			name = base + strconv.Itoa(clashes)
		}
		key := tree.NewString(name, tree.Origin{Span: definition.Span()})
		c = &condition{Member: tree.Member{Key: key, Value: definition}, onValues: onValues}
		e.conditions.byName[name], e.conditions.bySpelling[spelling(definition)] = c, c
		e.conditions.generated = append(e.conditions.generated, c)
	}
	e.truth(c, c.Key)
	return c.Name()
}

// conditionThatSays returns a condition, declared or generated, that has the given definition; or nil.
func (e *Evaluator) conditionThatSays(definition *tree.Node) *condition {
	e.declareConditions()
	all := e.conditions
	if all.bySpelling == nil {
		all.bySpelling = map[string]*condition{}
		for _, member := range slices.Backward(all.members) { // so that the first of equals wins
			if c := all.byName[member.Name()]; c != nil {
				all.bySpelling[spelling(cmp.Or(c.folded, c.Value))] = c
			}
		}
	}
	return all.bySpelling[spelling(definition)]
}

// spelling is the same for two conditions that differ only in the order of operands, or in quotes around a value.
func spelling(test *tree.Node) string {
	switch name, argument := test.Function(); {
	case name == "Fn::Equals" || name == "Fn::Or":
		var operands []string
		for _, operand := range argument.Items() {
			operands = append(operands, spelling(operand))
		}
		slices.Sort(operands)
		return name + "(" + strings.Join(operands, ",") + ")"
	case test.IsScalar():
		return strconv.Quote(test.AsText())
	case test.HasFailure():
		return ""
	}
	return syntax.ExactJSON(test)
}

// withGeneratedConditions adds to the template those generated conditions that it ended up using.
func (e *Evaluator) withGeneratedConditions(template *tree.Node) *tree.Node {
	if len(e.conditions.generated) == 0 || template.Kind() != tree.Map {
		return template
	}
	used := map[string]bool{"": true}
	var mark func(tree.Cursor) bool
	mark = func(c tree.Cursor) bool {
		name, _, _ := c.Node.If()
		name = cmp.Or(name, conditionName(c.Node).Text())
		if !used[name] && e.conditions.byName[name] != nil {
			used[name] = true
			tree.Root(e.conditions.byName[name].folded).Walk(mark)
		}
		return true
	}
	tree.Root(template).Walk(mark)
	section := template.Get("Conditions")
	members := slices.Clone(section.Members())
	for _, c := range e.conditions.generated {
		if used[c.Name()] {
			members = append(members, tree.Member{Key: c.Key, Value: c.folded})
		}
	}
	if len(members) == section.Len() {
		return template
	}
	return template.WithBefore("Resources", "Conditions", tree.NewMap(members, members[0].Key.Origin()))
}
