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
	stop := k.findUnknown(n, func(u eval.Unknown) bool {
		if p := u.Parameter; p != nil && !seen[p] {
			seen[p], cases = true, cases*len(p.Choices())
		}
		return u.Parameter == nil || cases == 0 || cases > maxCases
	})
	return stop.At == nil || stop.Reason == eval.Undecided
}

// possibleKeys returns the entries that the key at one level of a lookup may find, one for each name.
func (k *keeper) possibleKeys(arguments []*tree.Node, level int) []tree.Member {
	var keys tree.Builder
	for _, within := range k.AppendEntries(nil, k.Mappings(), arguments[:level]) {
		for _, member := range within.Members() {
			if len(k.AppendEntries(nil, member.Value, arguments[level+1:lang.LookupKeys])) > 0 {
				keys.Set(member)
			}
		}
	}
	return keys.Members()
}

func withKey(arguments []*tree.Node, level int, key *tree.Node, at tree.Origin) *tree.Node {
	return tree.NewCall("Fn::FindInMap", at, slices.Replace(slices.Clone(arguments), level, level+1, key)...)
}

// byKeys rewrites a lookup with a computed key as comparisons of that key with each key of the mapping.
// That works for any input. It returns nil if there are too many keys. It also does if the key may fail where
// the source does not evaluate it, because every deployment evaluates all conditions.
func (k *keeper) byKeys(lookup, key *tree.Node) *tree.Node {
	arguments, at := lookup.Members()[0].Value.Items(), lookup.Origin()
	level := slices.Index(arguments, key)
	candidates := k.possibleKeys(arguments, level)
	if len(candidates) > maxCases || k.Mappings().HasMacro() ||
		k.Reach() != eval.Reached && k.addsFailure(key, nil, k.Argument) {
		return nil
	}
	conditions := make([]string, len(candidates))
	for i, candidate := range candidates {
		name := candidate.Name()
		conditions[i] = k.generateCondition("KeyIs"+tree.CamelCase(name), tree.NewEquals(key, name), false)
	}
	result := lang.LookupDefault(arguments)
	if result == nil {
		result = k.Maybe(k.Argument, lateMiss(arguments, level, at))
	}
	for i, candidate := range slices.Backward(candidates) {
		then := k.Maybe(k.Argument, withKey(arguments, level, candidate.Key, at))
		result = tree.NewIf(conditions[i], then, result, at)
	}
	return k.Bounded(result)
}

// comparedValues returns the values of a parameter that make the comparisons behind an expression true.
// It understands only comparisons that have the parameter between fixed pieces of text.
func (k *keeper) comparedValues(p *params.Parameter, n *tree.Node) (values []string) {
	const marker = "\x00"
	k.findUnknown(n, func(u eval.Unknown) bool {
		operands := lang.ArgumentsOf(k.Definition(u.Name), "Fn::Equals")
		if u.Reason == eval.Undecided && len(operands) == 2 {
			before, after, found := strings.Cut(k.tryValue(p, marker, operands[0]).Text(), marker)
			rest, starts := strings.CutPrefix(operands[1].Text(), before)
			value, ends := strings.CutSuffix(rest, after)
			if found && starts && ends && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		return len(values) > maxCases
	})
	return values
}

const stackID = "AWS::StackId"

// lateMiss returns a lookup that fails only if a deployment gets to it: no mapping has the stack's id as a key.
func lateMiss(arguments []*tree.Node, level int, at tree.Origin) *tree.Node {
	return withKey(arguments, level, tree.NewRef(stackID, at), at)
}

// withLateMisses rewrites the lookups that were left because they miss under an undecided condition.
// If such a lookup has only literal keys, or names no mapping, CloudFormation may refuse it for all inputs,
// even for those that never lead to it.
func (k *keeper) withLateMisses(template *tree.Node) *tree.Node {
	if !k.HasToleratedFaults() {
		return template
	}
	return tree.ReplaceFunctions(template, func(n *tree.Node) *tree.Node {
		switch keys := lang.ArgumentsOf(n, "Fn::FindInMap"); {
		case len(keys) != lang.LookupKeys || k.Mappings().HasMacro():
		case keys[0].IsScalar() && k.indexes.Member(k.Mappings(), keys[0].AsText()).Key == nil:
			return lateMiss(keys, 0, n.Origin())
		case !slices.ContainsFunc(keys, (*tree.Node).HasFunction) && k.AlwaysFails(n):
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
			!argument.HasFunction() && k.AppendEntries(nil, k.Mappings(), arguments) == nil
	}
	return false
}

// partsThat returns the parts of an expression that match. It skips the defaults of lookups, which are
// evaluated only on a miss. It looks into an Fn::If only if inBranches is set.
func partsThat(match func(*tree.Node) bool, n *tree.Node, inBranches bool) (parts []*tree.Node) {
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if name, _ := c.Node.Function(); name == "Fn::If" && !inBranches || c.Key.Text() == "DefaultValue" {
			return false
		}
		if match(c.Node) {
			parts = append(parts, c.Node)
		}
		return c.Node.HasFunction()
	})
	return parts
}

// addsFailure reports whether an expression may fail for inputs with which the original does not.
// Lowering moves expressions, and must never cause that. The original is nil if a deployment may never reach it.
func (k *keeper) addsFailure(n, original *tree.Node, evaluate func(*tree.Node) *tree.Node) bool {
	if n.HasFailure() || k.Quietly(evaluate, n).HasFailure() {
		return true
	}
	before := partsThat(k.mayFail, original, false)
	return slices.ContainsFunc(partsThat(k.mayFail, n, true), func(a *tree.Node) bool {
		return !slices.ContainsFunc(before, func(b *tree.Node) bool { return k.Search(a, 1) && failTogether(a, b) })
	})
}

// failTogether reports whether two functions fail for the same inputs. In an Fn::Select from a literal list,
// only the index and the length matter.
func failTogether(a, b *tree.Node) bool {
	x, y := a.Get("Fn::Select"), b.Get("Fn::Select")
	if x.Item(1).Kind() == tree.List && y.Item(1).Kind() == tree.List {
		return tree.Equal(x.Item(0), y.Item(0)) && x.Item(1).Len() == y.Item(1).Len()
	}
	return tree.Equal(a, b)
}

// mayFail reports whether a function is a lookup that may miss, or a selection that may be out of range.
func (k *keeper) mayFail(n *tree.Node) bool {
	name, argument := n.Function()
	if name == "Fn::FindInMap" {
		fallback := lang.LookupDefault(argument.Items())
		return fallback == nil || partsThat(k.mayFail, fallback, true) != nil
	}
	index, list := argument.Item(0), argument.Item(1)
	return name == "Fn::Select" && len(argument.Items()) == 2 &&
		(list.Kind() == tree.List || index.Text() != "0" || slices.ContainsFunc(k.PossibleValues(list), lacksItems))
}

// lacksItems reports whether a value has no first item. A list that a function makes always has one.
func lacksItems(list *tree.Node) bool {
	return list.IsNoValue() || !list.IsFunction() && len(list.Items()) == 0
}
