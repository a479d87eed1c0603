package keep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A frozenInput is an input whose value had to be built into the template.
type frozenInput struct {
	Parameter *params.Parameter
	// What names the first thing that depends on it, and Span is where that is.
	What string
	Span source.Span

	// onlySentTo names the macro that What is about, if that gets the input but is not known to read it.
	onlySentTo string

	uses eval.ListUse
	// values are those that the template serves, sorted.
	values []string
}

// onlyMembersMatter reports whether a list gives the same template in any order, and fails if an item repeats.
func (f *frozenInput) onlyMembersMatter() bool {
	return f.Parameter.IsList && f.uses&eval.AsSet != 0 && f.uses&eval.InOrder == 0
}

// accepted returns the values that the template serves. The items of a list are sorted if their order does not matter.
func (f *frozenInput) accepted() []string {
	if !f.onlyMembersMatter() {
		return f.values
	}
	members := lists.Map(f.Parameter.Value.Items(), (*tree.Node).Text)
	slices.Sort(members)
	return []string{strings.Join(members, ",")}
}

// Key is the same for two frozen inputs that restrict one parameter to the same values.
func (f *frozenInput) Key() string {
	return fmt.Sprintf("%s %t %q", f.Parameter.Name, f.onlyMembersMatter(), f.accepted())
}

// String lists the accepted values for a message.
func (f *frozenInput) String() string { return diag.List(lists.Map(f.accepted(), diag.Quote), "or") }

// frozenInputs are the frozen inputs of an expansion. Its template serves every combination of their
// accepted values, with any value of the other inputs.
type frozenInputs []*frozenInput

func (s frozenInputs) names() []string {
	return lists.Map(s, func(f *frozenInput) string { return f.Parameter.Name })
}

func (s frozenInputs) input(name string) *frozenInput {
	if at := slices.IndexFunc(s, func(f *frozenInput) bool { return f.Parameter.Name == name }); at >= 0 {
		return s[at]
	}
	return nil
}

func (s frozenInputs) without(name string) frozenInputs {
	return slices.DeleteFunc(slices.Clone(s), func(f *frozenInput) bool { return f.Parameter.Name == name })
}

// key is the same for two sets that accept the same values.
func (s frozenInputs) key() string {
	keys := lists.Map(s, (*frozenInput).Key)
	slices.Sort(keys)
	return fmt.Sprint(keys)
}

// listsOrderedAs returns another expansion's values for the lists that differ only in an order that does not matter.
func (s frozenInputs) listsOrderedAs(other frozenInputs) (given []params.Given) {
	for _, frozen := range s {
		p, theirs := frozen.Parameter, other.input(frozen.Parameter.Name)
		if frozen.onlyMembersMatter() && !p.IsSSM && theirs != nil &&
			theirs.Parameter.Text != p.Text && theirs.Key() == frozen.Key() {
			given = append(given, params.Given{Name: p.Name, Value: theirs.Parameter.Text})
		}
	}
	return given
}

// inputsOf returns each input that any of the expansions froze, once.
func inputsOf(expansions []frozenInputs) (inputs frozenInputs) {
	for _, frozen := range slices.Concat(expansions...) {
		if inputs.input(frozen.Parameter.Name) == nil {
			inputs = append(inputs, frozen)
		}
	}
	return inputs
}

// mergeExpansions describes exactly the inputs that some expansions serve together. It returns the inputs that can
// each be checked alone, and the alternative combinations of the others. A simple union of each input's values
// would accept combinations that no expansion has seen.
func mergeExpansions(expansions []frozenInputs) (common frozenInputs, alternatives []frozenInputs) {
	if len(expansions) == 1 {
		return expansions[0], nil
	}
	alternatives = slices.Clone(expansions)
	names := inputsOf(expansions).names()
	for _, name := range names {
		alternatives = mergeByInput(name, alternatives)
	}
	for _, name := range names {
		frozen := alternatives[0].input(name)
		differs := func(s frozenInputs) bool { return s.input(name) == nil || s.input(name).Key() != frozen.Key() }
		if frozen != nil && !slices.ContainsFunc(alternatives, differs) {
			common = append(common, frozen)
			for i, served := range alternatives {
				alternatives[i] = served.without(name)
			}
		}
	}
	if slices.ContainsFunc(alternatives, func(s frozenInputs) bool { return len(s) == 0 }) { // it accepts anything
		return common, nil
	}
	return common, alternatives
}

// mergeByInput merges the alternatives that differ only in the named input.
func mergeByInput(name string, alternatives []frozenInputs) []frozenInputs {
	groups := lists.GroupBy(alternatives, func(served frozenInputs) string {
		if frozen := served.input(name); frozen != nil && frozen.onlyMembersMatter() {
			return served.key() // one test cannot accept two sets of members
		}
		return served.without(name).key()
	})
	return lists.Map(groups, func(alike []frozenInputs) frozenInputs {
		var values []string
		for _, served := range alike {
			if served.input(name) == nil { // it serves any value
				return alike[0].without(name)
			}
			values = append(values, served.input(name).values...)
		}
		union := *alike[0].input(name)
		union.values = lists.SortedSet(values)
		return append(alike[0].without(name), &union)
	})
}
