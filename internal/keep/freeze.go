package keep

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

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
	k.freeze(p, lists.SortedSet(alike), want, written)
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

// KnowsReadsOf reports whether --macro-reads names the macro.
func (k *keeper) KnowsReadsOf(macro string) bool {
	_, isListed := k.macroReads[macro]
	return isListed
}

// AfterMacro freezes each input whose real value an outside macro got, unless the user has said that it is not read.
func (k *keeper) AfterMacro(name *tree.Node) {
	macro := name.Text()
	if k.frozenFor[macro] == k.Parameters {
		return
	}
	k.frozenFor[macro] = k.Parameters
	reads, sent := k.macroReads[macro], k.Parameters.SentToMacros()
	for _, read := range reads {
		if !slices.Contains(sent, k.Parameters.Lookup(read)) {
			const format = "--macro-reads names %s, which is not a parameter, AWS::Region or AWS::AccountId"
			k.diags.Add(diag.Errorf(diag.CannotKeep, name.Span(), format, diag.Quote(read)))
		}
	}
	for _, p := range sent {
		switch what, isRead := "the result of macro "+macro, slices.Contains(reads, p.Name); {
		case k.KnowsReadsOf(macro) && !isRead:
		case p.Known() && !k.IsHidden(p):
			k.freeze(p, []string{p.Text}, eval.Need{What: what}, name)
			if f := k.frozen.input(p.Name); f != nil && !isRead && f.What == what {
				f.onlySentTo = macro
			}
		case isRead && k.IsHidden(p):
			const format = "%s depends on the NoEcho parameter %s, which cannot be frozen"
			k.diags.Add(diag.Errorf(diag.CannotKeep, name.Span(), format, what, p.Name))
		case isRead:
			const format = "%s depends on %s, for which no value was given"
			k.diags.Add(diag.Errorf(diag.CannotKeep, name.Span(), format, what, p.Name).Helpf("give %s", p.Flag))
		}
	}
}
