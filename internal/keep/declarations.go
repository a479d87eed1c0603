package keep

import (
	"context"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/tojson"
)

// retypeFrozenLists declares a frozen list as a String if its order or length matters, since no rule can check those.
func (k *keeper) retypeFrozenLists(ctx context.Context, template *tree.Node, inputs *params.Inputs) *tree.Node {
	retyped := map[string]*params.Parameter{}
	for _, frozen := range k.frozen {
		p := frozen.Parameter
		if !p.IsList || frozen.onlyMembersMatter() {
			continue
		}
		if list := mustStayList(p, template.Get("Rules")); list != "" {
			const format = "%s depends on the order or length of the list %s, which no rule can check for %s"
			k.diags.Add(diag.Errorf(diag.CannotKeep, frozen.Span, format, frozen.What, p.Name, list).
				Helpf("make the parameter a String, and use Fn::Split"))
		}
		retyped[p.Name] = p
	}
	if len(retyped) == 0 || k.diags.Errors() > 0 {
		return template
	}
	// What depends on such a list is now constant.
	template, options := asStrings(template, retyped), k.Options
	options.Transform = false
	parameters := params.Bind(template.Get("Parameters"), inputs, k.diags)
	return eval.New(ctx, template, parameters, options, k.diags).Template()
}

// noRareControls matches a text that has none of tojson.RareControls.
const noRareControls = `[^\x00-\x08\x0B\x0C\x0E-\x1F]*`

// refuseControls makes each parameter that goes into JSON refuse the control characters that are not escaped.
// To escape them all would take 58 more functions at each use.
func (k *keeper) refuseControls(template *tree.Node) *tree.Node {
	if len(k.inJSON) == 0 {
		return template
	}
	parameters := tree.Rewrite(template.Get("Parameters"), func(name tree.Step, declaration *tree.Node) *tree.Node {
		p, pattern := k.Parameters.Lookup(name.Key), noRareControls
		if !k.inJSON[name.Key] || p.IsSSM || !strings.ContainsFunc(tojson.RareControls, p.MayHold) {
			return declaration
		}
		if own := declaration.Get("AllowedPattern").Text(); own != "" {
			pattern = `(?=` + noRareControls + `$)(?:` + own + `)`
		}
		return declaration.With("AllowedPattern", tree.NewString(pattern, declaration.Origin()))
	})
	return template.With("Parameters", parameters)
}

// mustStayList describes a list parameter that cannot be declared as a String, or returns "".
func mustStayList(p *params.Parameter, rules *tree.Node) string {
	readsIt := func(name string, args *tree.Node) bool { return name == "Fn::ValueOf" && args.Item(0).Text() == p.Name }
	switch {
	case p.IsSSM:
		return "a list from Parameter Store"
	case tree.FirstFunction(rules, readsIt) != nil:
		return "a list that Fn::ValueOf reads"
	}
	return ""
}

// asStrings declares list parameters as Strings, and replaces each Ref to one with its value.
// Callers pass both types in the same way.
func asStrings(template *tree.Node, retyped map[string]*params.Parameter) *tree.Node {
	template = tree.ReplaceFunctions(template, func(function *tree.Node) *tree.Node {
		if p := retyped[function.RefName()]; p != nil {
			return p.Value
		}
		return nil
	})
	parameters := tree.Rewrite(template.Get("Parameters"), func(name tree.Step, declaration *tree.Node) *tree.Node {
		if retyped[name.Key] == nil {
			return declaration
		}
		for _, key := range itemConstraints {
			declaration = declaration.With(key, nil)
		}
		return declaration.With("Type", tree.NewString("String", declaration.Origin()))
	})
	return template.With("Parameters", parameters)
}

// itemConstraints apply to each item of a list, so they would be wrong for the whole text.
var itemConstraints = []string{"AllowedValues", "AllowedPattern", "MinValue", "MaxValue", "MinLength", "MaxLength"}
