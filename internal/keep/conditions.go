package keep

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// Comparison rewrites a condition expression that has an Fn::If in it, which needs the transform.
func (k *keeper) Comparison(n *tree.Node) (*tree.Node, logic.Truth) {
	lowered := k.lower(n, lowering{
		what: "a comparison",
		obstacle: func(n *tree.Node) *tree.Node {
			return tree.FirstFunction(n, func(name string, _ *tree.Node) bool { return name == "Fn::If" })
		},
		manyCases: hasManyOutcomes(n),
		eager:     k.Reach() != eval.Unreached, // otherwise this is only a trial
		choose:    chooseTruth,
		evaluate: func(n *tree.Node) *tree.Node {
			folded, truth := k.Test(n)
			if truth == logic.Undecided {
				return folded
			}
			return tree.NewBool(truth == logic.True, n.Origin())
		},
	})
	if lowered.Kind() == tree.Bool {
		text := lowered.Text()
		return tree.NewEquals(tree.NewString(text, n.Origin()), "true"), logic.TruthOf(text == "true")
	}
	// A definition has to be a comparison, and not just the name of another.
	if definition := k.Definition(lang.ConditionName(lowered).Text()); definition != nil {
		return definition, logic.Undecided
	}
	return lowered, logic.Undecided
}

// hasManyOutcomes reports whether the choices in an expression multiply to more cases than are worth writing out.
func hasManyOutcomes(n *tree.Node) bool {
	const maxOutcomes = 256
	conditions := map[string]bool{}
	var outcomes func(*tree.Node) int
	outcomes = func(n *tree.Node) int {
		if condition, then, otherwise := n.If(); then != nil {
			conditions[condition] = true
			return outcomes(then) + outcomes(otherwise)
		}
		product := 1
		for _, item := range n.Items() {
			product = min(product*outcomes(item), maxOutcomes+1)
		}
		for _, member := range n.Members() {
			product = min(product*outcomes(member.Value), maxOutcomes+1)
		}
		return product
	}
	return outcomes(n) > maxOutcomes && len(conditions) >= bits.Len(maxOutcomes)
}

// chooseTruth is Fn::If for conditions, whose branches may be booleans.
func chooseTruth(condition string, then, otherwise *tree.Node, at tree.Origin) *tree.Node {
	holds := tree.NewFunction("Condition", tree.NewString(condition, at), at)
	var cases []*tree.Node
	for _, c := range [][2]*tree.Node{{holds, then}, {tree.NewCall("Fn::Not", at, holds), otherwise}} {
		if guard, branch := c[0], c[1]; branch.Kind() != tree.Bool {
			cases = append(cases, tree.NewCall("Fn::And", at, guard, branch))
		} else if branch.Text() == "true" {
			cases = append(cases, guard)
		}
	}
	return combine("Fn::Or", cases, at)
}

// isOneOf returns a condition expression that holds if a parameter has one of the given values.
func isOneOf(p *params.Parameter, values []string, at tree.Origin) *tree.Node {
	tests := lists.Map(values, func(value string) *tree.Node { return tree.NewEquals(tree.NewRef(p.Name, at), value) })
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

// generateCondition returns the name of a condition with the given definition, which it adds if there is none.
func (k *keeper) generateCondition(base string, definition *tree.Node, onValues bool) string {
	const maxBase = 200 // this leaves room for a number within CloudFormation's limit on names
	name := k.findCondition(definition)
	if name == "" {
		name = freeName(base[:min(len(base), maxBase)], k.Definition)
		k.byMeaning[k.meaningOf(definition)], k.onValues[name] = name, onValues
		k.generated = append(k.generated, tree.NewString(name, tree.Origin{Span: definition.Span()}))
	}
	k.Define(tree.Member{Key: tree.NewString(name, tree.Origin{Span: definition.Span()}), Value: definition})
	return name
}

// freeName returns a name for which lookUp finds nothing. If the base is taken, it adds a number.
func freeName(base string, lookUp func(string) *tree.Node) string {
	name := base
	for number := 2; lookUp(name) != nil; number++ {
		name = base + strconv.Itoa(number)
	}
	return name
}

// findCondition returns the name of a condition, declared or generated, that has the given definition; or "".
func (k *keeper) findCondition(definition *tree.Node) string {
	if k.byMeaning == nil {
		k.byMeaning = map[string]string{}
		for _, member := range slices.Backward(k.WrittenConditions()) { // so that the first of equal ones wins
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
