package keep

import (
	"math/bits"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// Comparison rewrites a condition expression that has an Fn::If in it, which the plain engine refuses.
func (k *keeper) Comparison(n *tree.Node) (*tree.Node, logic.Truth) {
	lowered := k.lower(n, lowering{
		what: "a comparison",
		obstacle: func(n *tree.Node) *tree.Node {
			return tree.FirstFunction(n, func(name string, _ *tree.Node) bool { return name == "Fn::If" })
		},
		manyCases: hasManyOutcomes(n),
		eager:     k.Reach() != eval.Unreached, // or else the result is only looked at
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
		return tree.NewEquals(tree.NewString(lowered.Text(), n.Origin()), "true"), logic.TruthOf(lowered.Text() == "true")
	}
	// A definition has to be a comparison, and not just the name of another.
	if definition := k.Definition(lang.ConditionName(lowered).Text()); definition != nil {
		return definition, logic.Undecided
	}
	return lowered, logic.Undecided
}

// hasManyOutcomes reports whether the choices in an expression multiply to more cases than are worth writing out.
func hasManyOutcomes(n *tree.Node) bool {
	const most = 256
	conditions := map[string]bool{}
	var outcomes func(*tree.Node) int
	outcomes = func(n *tree.Node) int {
		if condition, then, otherwise := n.If(); then != nil {
			conditions[condition] = true
			return outcomes(then) + outcomes(otherwise)
		}
		product := 1
		for _, item := range n.Items() {
			product = min(product*outcomes(item), most+1)
		}
		for _, member := range n.Members() {
			product = min(product*outcomes(member.Value), most+1)
		}
		return product
	}
	return outcomes(n) > most && len(conditions) >= bits.Len(most)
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
	if len(cases) == 1 {
		return cases[0]
	}
	return tree.NewCall("Fn::Or", at, cases...)
}
