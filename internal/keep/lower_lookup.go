package keep

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// hasFewCases reports whether an expression can be split on a condition, or on the few combinations
// of values that its parameters list.
func (k *keeper) hasFewCases(n *tree.Node) bool {
	cases, seen := 1, map[*params.Parameter]bool{}
	k.unknowns(n, func(u eval.Unknown) bool {
		switch {
		case u.Reason == eval.Undecided:
			return false
		case u.Parameter == nil:
			cases = 0
		case !seen[u.Parameter]:
			seen[u.Parameter] = true
			cases *= len(u.Parameter.Choices())
		}
		return cases > 0 && cases <= mostCases
	})
	return cases > 0 && cases <= mostCases
}

// possibleKeys returns the entries that the key at one level of a lookup may find, one for each name.
func (k *keeper) possibleKeys(arguments []*tree.Node, level int) []tree.Member {
	var keys tree.Builder
	for _, within := range k.PossibleEntries(k.Mappings(), arguments[:level]) {
		for _, member := range within.Members() {
			if len(k.PossibleEntries(member.Value, arguments[level+1:lang.LookupKeys])) > 0 {
				keys.Set(member)
			}
		}
	}
	return keys.Members()
}

func withKey(arguments []*tree.Node, level int, key *tree.Node, at tree.Origin) *tree.Node {
	return tree.NewCall("Fn::FindInMap", at, slices.Replace(slices.Clone(arguments), level, level+1, key)...)
}

// byKeys rewrites a lookup with a computed key as a comparison of that key with each that the mapping
// has, which works for any input. It returns nil if there are too many, or if the key may fail where
// the source never evaluates it: a condition is evaluated at every deployment.
func (k *keeper) byKeys(lookup, key *tree.Node) *tree.Node {
	arguments, at := lookup.Members()[0].Value.Items(), lookup.Origin()
	level := slices.Index(arguments, key)
	candidates := k.possibleKeys(arguments, level)
	if len(candidates) > mostCases || k.Mappings().HasMacro() || k.Reach() != eval.Reached && k.addsFailure(key, nil, k.Argument) {
		return nil
	}
	evaluate := func(n *tree.Node) *tree.Node { return k.Maybe(func() *tree.Node { return k.Argument(n) }) }
	conditions := make([]string, len(candidates))
	for i, candidate := range candidates {
		conditions[i] = k.generateCondition("KeyIs"+tree.CamelCase(candidate.Name()), tree.NewEquals(key, candidate.Name()), false)
	}
	result := lang.LookupDefault(arguments)
	if result == nil {
		result = evaluate(lateMiss(arguments, level, at))
	}
	for i, candidate := range slices.Backward(candidates) {
		result = tree.NewIf(conditions[i], evaluate(withKey(arguments, level, candidate.Key, at)), result, at)
	}
	return k.Bounded(result)
}

// comparedValues returns the values of a parameter that make the comparisons behind an expression hold,
// as far as these have the parameter between fixed pieces of text.
func (k *keeper) comparedValues(p *params.Parameter, n *tree.Node) (values []string) {
	const marker = "\x00"
	k.unknowns(n, func(u eval.Unknown) bool {
		if u.Reason != eval.Undecided {
			return true
		}
		if name, operands := k.Definition(u.Name).Function(); name == "Fn::Equals" && len(operands.Items()) == 2 {
			var pattern *tree.Node
			k.Assume(&eval.Assumption{Parameter: p, Value: p.ValueOf(marker)}, func() {
				pattern = k.Quietly(func() *tree.Node { return k.Argument(operands.Item(0)) })
			})
			before, after, found := strings.Cut(pattern.Text(), marker)
			rest, starts := strings.CutPrefix(operands.Items()[1].Text(), before)
			if value, ends := strings.CutSuffix(rest, after); found && starts && ends && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		return len(values) <= mostCases
	})
	return values
}
