package keep

import (
	"fmt"
	"slices"

	"github.com/cfnx/cfnx/internal/params"
)

// frozenInputs are the frozen inputs of an expansion. Its template serves every combination of their
// accepted values, with any value of the other inputs.
type frozenInputs []*frozenInput

func (s frozenInputs) names() []string {
	names := make([]string, len(s))
	for i, frozen := range s {
		names[i] = frozen.Parameter.Name
	}
	return names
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

// key is the same for two that accept the same values.
func (s frozenInputs) key() string {
	keys := make([]string, len(s))
	for i, frozen := range s {
		keys[i] = frozen.Key()
	}
	slices.Sort(keys)
	return fmt.Sprint(keys)
}

// listsOrderedAs returns another expansion's values for the lists that it has in another order, where order is nothing.
func (s frozenInputs) listsOrderedAs(other frozenInputs) (lists []params.Given) {
	for _, frozen := range s {
		p, theirs := frozen.Parameter, other.input(frozen.Parameter.Name)
		if frozen.onlyMembersMatter() && !p.IsSSM && theirs != nil && theirs.Parameter.Text != p.Text && theirs.Key() == frozen.Key() {
			lists = append(lists, params.Given{Name: p.Name, Value: theirs.Parameter.Text})
		}
	}
	return lists
}

// inputsOf returns each input that any of the expansions froze, once.
func inputsOf(expansions []frozenInputs) (inputs frozenInputs) {
	seen := map[string]bool{}
	for _, frozen := range slices.Concat(expansions...) {
		if name := frozen.Parameter.Name; !seen[name] {
			seen[name], inputs = true, append(inputs, frozen)
		}
	}
	return inputs
}

// unite restates what some expansions serve between them, exactly: as the inputs that can each be
// checked alone, and the alternatives that are left for the others. Uniting each input's values
// instead would let in combinations that no expansion has seen.
func unite(expansions []frozenInputs) (common frozenInputs, alternatives []frozenInputs) {
	if len(expansions) == 1 {
		return expansions[0], nil
	}
	alternatives = slices.Clone(expansions)
	names := inputsOf(expansions).names()
	for _, name := range names {
		alternatives = uniteAlong(name, alternatives)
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
	if slices.ContainsFunc(alternatives, func(s frozenInputs) bool { return len(s) == 0 }) { // which accepts anything
		return common, nil
	}
	return common, alternatives
}

// uniteAlong makes one of the alternatives that differ in nothing but the named input.
func uniteAlong(name string, alternatives []frozenInputs) []frozenInputs {
	var united []frozenInputs
	var values [][]*frozenInput
	places := map[string]int{}
	for _, served := range alternatives {
		rest, frozen := served.without(name), served.input(name)
		key := rest.key()
		if frozen != nil && frozen.onlyMembersMatter() { // one test cannot accept two sets of members
			key += frozen.Key()
		}
		at, found := places[key]
		if !found {
			at, places[key] = len(united), len(united)
			united, values = append(united, rest), append(values, nil)
		}
		values[at] = append(values[at], frozen)
	}
	for i, frozen := range values {
		if !slices.Contains(frozen, nil) { // or else one of them serves any value
			united[i] = append(united[i], union(frozen))
		}
	}
	return united
}
