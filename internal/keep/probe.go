package keep

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// AfterMacro freezes the inputs that an outside macro's result depends on. The macro is handed all
// of them and does not say which it reads, so it is called again with other values.
func (k *keeper) AfterMacro(c engine.MacroCall) {
	changes := func(instead map[string]string) bool { return !tree.Equal(c.Again(instead), c.Result) }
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
		read := slices.DeleteFunc(slices.Clone(changed), func(p *params.Parameter) bool { return !changes(map[string]string{p.Name: instead[p.Name]}) })
		if len(read) == 0 { // only together
			read = changed
		}
		for _, p := range read {
			k.freezeForMacro(c, p)
		}
		inputs = slices.DeleteFunc(inputs, func(p *params.Parameter) bool { return slices.Contains(read, p) })
	}
	if !k.notedProbe {
		k.notedProbe = true
		k.diags.Add(diag.Notef(diag.MacroProbed, c.Name.Span(), "a macro can read any input, so cfnx called it again with other values, and froze only the inputs that changed its result").
			Helpf("to be sure that an input is frozen, pass it in the call's Parameters"))
	}
}

func (k *keeper) freezeForMacro(c engine.MacroCall, p *params.Parameter) {
	switch what := "the result of macro " + c.Name.Text(); {
	case k.IsHidden(p):
		k.diags.Add(diag.Errorf(diag.CannotKeep, c.Name.Span(), "%s depends on the NoEcho parameter %s, which cannot be frozen", what, p.Name))
	case !p.Known():
		k.diags.Add(diag.Errorf(diag.CannotKeep, c.Name.Span(), "%s depends on %s, for which no value was given", what, p.Name).Helpf("give %s", p.Flag))
	default:
		k.freeze(p, []string{p.Text}, eval.Need{What: what}, c.Name)
	}
}

// otherValues returns values to try in place of an input's own: all that it allows, or else a few unlike ones.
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
