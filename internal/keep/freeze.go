package keep

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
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
	var members []string
	for _, item := range f.Parameter.Value.Items() {
		members = append(members, item.Text())
	}
	slices.Sort(members)
	return []string{strings.Join(members, ",")}
}

// Key is the same for two frozen inputs that restrict one parameter to the same values.
func (f *frozenInput) Key() string {
	return fmt.Sprintf("%s %t %q", f.Parameter.Name, f.onlyMembersMatter(), f.accepted())
}

// union returns one frozen input that accepts the values of all.
// If the input is a list whose order does not matter, they must all have the same members.
func union(all []*frozenInput) *frozenInput {
	merged := *all[0]
	merged.values = nil
	for _, f := range all {
		merged.values = append(merged.values, f.values...)
	}
	merged.values = slices.Compact(slices.Sorted(slices.Values(merged.values)))
	return &merged
}

// String lists the accepted values for a message.
func (f *frozenInput) String() string {
	var quoted []string
	for _, value := range f.accepted() {
		quoted = append(quoted, diag.Quote(value))
	}
	return diag.List(quoted, "or")
}

// freeze records that a need is met only by the given values of a parameter, which are sorted.
func (k *keeper) freeze(p *params.Parameter, values []string, want eval.Need, at *tree.Node) {
	if k.Reach() == eval.Unreached {
		return
	}
	f := k.frozen.input(p.Name)
	if f == nil {
		f = &frozenInput{Parameter: p, What: want.What, Span: at.Span(), values: values}
		k.frozen = append(k.frozen, f)
	}
	f.uses |= cmp.Or(want.Use, eval.InOrder)
	f.values = slices.DeleteFunc(f.values, func(value string) bool {
		_, found := slices.BinarySearch(values, value)
		return !found
	})
}

// tryValue evaluates an expression as a trial, with the given text as the value of a parameter.
func (k *keeper) tryValue(p *params.Parameter, text string, n *tree.Node) (result *tree.Node) {
	k.Assume(&eval.Assumption{Parameter: p, Value: p.ValueOf(text)}, func() { result = k.Quietly(k.Argument, n) })
	return result
}

// freezeFor restricts a parameter to the values for which an evaluated expression meets a need in the same way.
func (k *keeper) freezeFor(want eval.Need, p *params.Parameter, expression, written *tree.Node) {
	outcome := func(text string) *tree.Node {
		result := k.tryValue(p, text, expression)
		switch {
		case result.HasFailure() || want.Unmet(result) != nil:
			return nil
		case want.Use == eval.AsCount && result.Kind() == tree.List:
			return tree.NewNumber(strconv.Itoa(result.Len()), result.Origin())
		}
		return result
	}
	alike := []string{p.Text}
	if own := outcome(p.Text); own != nil {
		for _, value := range k.namedValues(p, expression) {
			if !k.HasRoom() { // leave the rest of the budget for the template itself
				break
			}
			if other := outcome(value); other != nil && tree.Equal(own, other) {
				alike = append(alike, value)
			}
		}
	}
	if choices := p.Choices(); choices != nil && len(alike) > len(choices) {
		return
	}
	if want.Unmet(expression).RefName() != p.Name {
		want.Use = eval.InOrder
	}
	k.freeze(p, slices.Compact(slices.Sorted(slices.Values(alike))), want, written)
}

// namedValues returns the values of a parameter that the template names: its AllowedValues, or else
// the mapping keys that it can select in the lookups of an expression.
func (k *keeper) namedValues(p *params.Parameter, expression *tree.Node) (values []string) {
	if choices := p.Choices(); choices != nil || p.IsList {
		return choices
	}
	tree.Root(expression).Walk(func(c tree.Cursor) bool {
		arguments := lang.ArgumentsOf(c.Node, "Fn::FindInMap")
		for level, key := range arguments {
			if len(arguments) >= lang.LookupKeys && level < lang.LookupKeys && key.RefName() == p.Name {
				values = slices.AppendSeq(values, tree.Names(k.possibleKeys(arguments, level)))
			}
		}
		return c.Node.HasFunction()
	})
	return values
}

// AfterMacro freezes the inputs that an outside macro's result depends on. The macro is handed all
// of them and does not say which it reads, so it is called again with other values.
func (k *keeper) AfterMacro(c engine.MacroCall) {
	changes := func(instead map[string]string) bool { return !tree.Equal(c.Repeat(instead), c.Result) }
	inputs := k.Parameters.SentToMacros()
	// Each round changes all inputs at once, so a macro that reads none costs only a few more calls.
	for round := 0; ; round++ {
		instead := map[string]string{}
		var changed []*params.Parameter
		for _, p := range inputs {
			if others := otherValues(p); round < len(others) {
				instead[p.Name], changed = others[round], append(changed, p)
			}
		}
		if len(changed) == 0 {
			break
		}
		if !changes(instead) {
			continue
		}
		isUnread := func(p *params.Parameter) bool { return !changes(map[string]string{p.Name: instead[p.Name]}) }
		read := slices.DeleteFunc(slices.Clone(changed), isUnread)
		if len(read) == 0 { // they change the result only together
			read = changed
		}
		for _, p := range read {
			k.freezeForMacro(c, p)
		}
		inputs = slices.DeleteFunc(inputs, func(p *params.Parameter) bool { return slices.Contains(read, p) })
	}
	if !k.notedProbe {
		k.notedProbe = true
		k.diags.Add(diag.Notef(diag.MacroProbed, c.Name.Span(), "a macro can read any input, "+
			"so cfnx called it again with other values, and froze only the inputs that changed its result").
			Helpf("to be sure that an input is frozen, pass it in the call's Parameters"))
	}
}

func (k *keeper) freezeForMacro(c engine.MacroCall, p *params.Parameter) {
	switch what, at := "the result of macro "+c.Name.Text(), c.Name.Span(); {
	case k.IsHidden(p):
		const format = "%s depends on the NoEcho parameter %s, which cannot be frozen"
		k.diags.Add(diag.Errorf(diag.CannotKeep, at, format, what, p.Name))
	case !p.Known():
		k.diags.Add(diag.Errorf(diag.CannotKeep, at, "%s depends on %s, for which no value was given", what, p.Name).
			Helpf("give %s", p.Flag))
	default:
		k.freeze(p, []string{p.Text}, eval.Need{What: what}, c.Name)
	}
}

// otherValues returns values to try in place of an input's own: all that it allows, or else a few varied ones.
func otherValues(p *params.Parameter) []string {
	values := slices.Clone(p.Choices())
	switch {
	case values != nil:
	case p.Name == "AWS::Region":
		values = []string{"us-east-1", "cn-north-1"}
	case p.Name == "AWS::AccountId":
		values = []string{"111111111111", "222222222222"}
	case p.IsList:
		values = []string{"7", "1,2,3"}
	case p.Type == "Number":
		values = []string{"0", "7"}
	default:
		values = []string{"other", "", "true", "false"}
	}
	return slices.DeleteFunc(values, func(value string) bool { return p.Known() && value == p.Text })
}
