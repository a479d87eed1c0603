package keep

import (
	"context"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// retypeFrozenLists declares as a String each frozen list whose order or length matters, since no rule can check those.
func (k *keeper) retypeFrozenLists(ctx context.Context, template *tree.Node, inputs *params.Inputs) *tree.Node {
	readByValueOf, retyped := valueOfArguments(template.Get("Rules")), map[string]*params.Parameter{}
	for _, frozen := range k.frozen {
		p := frozen.Parameter
		if !p.IsList || frozen.onlyMembersMatter() {
			continue
		}
		if list := mustStayList(p, readByValueOf); list != "" {
			k.diags.Add(diag.Errorf(diag.CannotKeep, frozen.Span, "%s depends on the order or length of the list %s, which no rule can check for %s", frozen.What, p.Name, list).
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

// mustStayList describes a list parameter that cannot be declared as a String, or returns "".
func mustStayList(p *params.Parameter, readByValueOf map[string]bool) string {
	switch {
	case p.IsSSM:
		return "a list from Parameter Store"
	case readByValueOf[p.Name]:
		return "a list that Fn::ValueOf reads"
	}
	return ""
}

// valueOfArguments returns the names of the parameters that Fn::ValueOf reads.
func valueOfArguments(rules *tree.Node) map[string]bool {
	names := map[string]bool{}
	tree.Root(rules).Walk(func(c tree.Cursor) bool {
		if name, argument := c.Node.Function(); name == "Fn::ValueOf" && len(argument.Items()) > 0 {
			names[argument.Items()[0].Text()] = true
		}
		return c.Node.HasFunction()
	})
	return names
}

// asStrings declares list parameters as Strings, which callers pass in the same way, and puts their values wherever they were used.
func asStrings(template *tree.Node, lists map[string]*params.Parameter) *tree.Node {
	template = tree.ReplaceFunctions(template, func(function *tree.Node) *tree.Node {
		if p := lists[function.RefName()]; p != nil {
			return p.Value
		}
		return nil
	})
	return template.With("Parameters", tree.Rewrite(template.Get("Parameters"), func(name tree.Step, declaration *tree.Node) *tree.Node {
		if lists[name.Key] == nil {
			return declaration
		}
		return stringDeclaration(declaration)
	}))
}

func stringDeclaration(list *tree.Node) *tree.Node {
	declaration := list.With("Type", tree.NewString("String", list.Origin()))
	for _, perMember := range []string{"AllowedValues", "AllowedPattern", "MinValue", "MaxValue", "MinLength", "MaxLength"} {
		declaration = declaration.With(perMember, nil)
	}
	return declaration
}
