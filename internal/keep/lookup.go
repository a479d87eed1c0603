package keep

import (
	"slices"
	"strconv"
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

// Lowering moves expressions about, and must not make one fail for inputs that never lead to it.

const stackID = "AWS::StackId"

// lateMiss returns a lookup that fails only if a deployment gets to it: no mapping has the stack's id as a key.
func lateMiss(arguments []*tree.Node, level int, at tree.Origin) *tree.Node {
	return withKey(arguments, level, tree.NewRef(stackID, at), at)
}

// withLateMisses rewrites the lookups that were left because they miss under an undecided condition.
// With every key written out, or the name of no mapping, one can be refused for all inputs, even those
// that never lead to it.
func (k *keeper) withLateMisses(template *tree.Node) *tree.Node {
	if !k.HasToleratedFaults() {
		return template
	}
	return tree.ReplaceFunctions(template, func(n *tree.Node) *tree.Node {
		name, argument := n.Function()
		switch keys := argument.Items(); {
		case name != "Fn::FindInMap" || len(keys) != lang.LookupKeys || k.Mappings().HasMacro():
		case keys[0].IsScalar() && k.indexes.Member(k.Mappings(), keys[0].AsText()).Key == nil:
			return lateMiss(keys, 0, n.Origin())
		case !argument.HasFunction() && k.AlwaysFails(n):
			return lateMiss(keys, 1, n.Origin())
		}
		return nil
	})
}

// AlwaysFails reports whether a function is a lookup that misses, or a selection out of range, whatever the inputs are.
func (k *keeper) AlwaysFails(n *tree.Node) bool {
	name, argument := n.Function()
	arguments := argument.Items()
	switch {
	case name == "Fn::Select" && len(arguments) == 2 && arguments[1].Kind() == tree.List:
		index, err := strconv.Atoi(arguments[0].Text())
		return err == nil && (index < 0 || index >= arguments[1].Len())
	case name == "Fn::FindInMap" && len(arguments) == lang.LookupKeys && !k.Mappings().HasMacro():
		return slices.ContainsFunc(arguments, func(key *tree.Node) bool { return key.RefName() == stackID }) ||
			!argument.HasFunction() && k.PossibleEntries(k.Mappings(), arguments) == nil
	}
	return false
}

// certainFailure returns a function that makes an expression fail whatever the inputs are, or nil.
func (k *keeper) certainFailure(n *tree.Node) (failure *tree.Node) {
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if name, _ := c.Node.Function(); failure != nil || name == "Fn::If" || c.Key.Text() == "DefaultValue" {
			return false
		}
		if k.AlwaysFails(c.Node) {
			failure = c.Node
		}
		return c.Node.HasFunction()
	})
	return failure
}

// addsFailure reports whether an expression may fail for inputs with which the original does not.
// The original is nil if a deployment may never get to it.
func (k *keeper) addsFailure(n, original *tree.Node, evaluate func(*tree.Node) *tree.Node) bool {
	if n.HasFailure() || k.Quietly(func() *tree.Node { return evaluate(n) }).HasFailure() {
		return true
	}
	taken := k.risks(original, false)
	return slices.ContainsFunc(k.risks(n, true), func(risk *tree.Node) bool {
		return !slices.ContainsFunc(taken, func(other *tree.Node) bool { return k.Search(risk, 1) && tree.Equal(risk, other) })
	})
}

// risks returns what decides the failure of each function in an evaluated expression that may fail.
// Equal risks fail for the same inputs.
func (k *keeper) risks(n *tree.Node, inBranches bool) (risks []*tree.Node) {
	if !n.HasFunction() {
		return nil
	}
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if name, _ := c.Node.Function(); name == "Fn::If" && !inBranches || c.Key.Text() == "DefaultValue" {
			return false
		}
		if risk := k.risk(c.Node); risk != nil {
			risks = append(risks, risk)
		}
		return c.Node.HasFunction()
	})
	return risks
}

// risk returns what decides whether a lookup misses or an index is out of range, or nil if neither can happen.
func (k *keeper) risk(n *tree.Node) *tree.Node {
	name, argument := n.Function()
	switch arguments := argument.Items(); {
	case name == "Fn::FindInMap":
		// A default is evaluated only on a miss, so its risks are those of the lookup as a whole.
		if fallback := lang.LookupDefault(arguments); fallback == nil || k.risks(fallback, true) != nil {
			return n
		}
	case name != "Fn::Select" || len(arguments) != 2:
	case arguments[1].Kind() == tree.List: // whose items make no difference
		return tree.NewList([]*tree.Node{arguments[0], tree.NewNumber(strconv.Itoa(arguments[1].Len()), n.Origin())}, n.Origin())
	case arguments[0].Text() != "0" || slices.ContainsFunc(k.PossibleValues(arguments[1]), lacksItems):
		return n
	}
	return nil
}

// lacksItems reports whether a value has no first item. A list that a function makes always has one.
func lacksItems(list *tree.Node) bool {
	return list.IsNoValue() || !list.IsFunction() && len(list.Items()) == 0
}
