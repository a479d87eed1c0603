// Package macrostack reads macros from the template of the stack that deploys them.
package macrostack

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// ResourceType is the type of the resource that declares a macro.
const ResourceType = "AWS::CloudFormation::Macro"

// A Template is the template of a stack that deploys macros.
type Template struct {
	File *source.File
	// Embedded has the files that the template embeds, and WorkTree has the code of its functions.
	Embedded, WorkTree source.FS
	// UserEnv has the variables that Open gives to every handler.
	UserEnv map[string]string
	// Open is macros.Open. Its owner closes the macros.
	Open func(macros.Handler) (macros.Macro, error)
}

// Macros returns the macros that the template's AWS::CloudFormation::Macro resources declare.
// A macro that cannot run here says why when it is called, and not before.
func (t Template) Macros(diags *diag.Collector) macros.Registry {
	template, _, ids := t.declared(diags)
	if len(ids) == 0 {
		return nil
	}
	// Each call gives a region and an account. These placeholders show which variables are unknown even then.
	anywhere := evaluate(template, params.Inputs{Region: sam.Placeholder, AccountID: sam.Placeholder})
	registry := macros.Registry{}
	for _, name := range slices.Sorted(maps.Keys(ids)) {
		registry[name] = t.macro(template, ids[name])
		if f, ok := anywhere.functionOf(ids[name]); ok {
			_, notes := f.environment(t.UserEnv)
			diags.Add(notes...)
		}
	}
	return registry
}

// Code returns, by the name of each macro, the files and folders that hold its code. It starts nothing.
func (t Template) Code(diags *diag.Collector) map[string][]string {
	_, s, ids := t.declared(diags)
	code := map[string][]string{}
	for name, id := range ids {
		code[name] = []string{t.File.Path}
		if f, ok := s.functionOf(id); ok {
			if embedded := f.inlineCode().Get("Rain::Embed"); embedded.IsScalar() {
				code[name] = append(code[name], source.Beside(t.File.Path, embedded.Text()))
			} else if _, dir, _ := t.code(f); dir != "" {
				code[name] = append(code[name], dir)
			}
		}
	}
	return code
}

// declared returns the template, its stack for the defaults, and the logical id of each macro by its name.
func (t Template) declared(diags *diag.Collector) (*tree.Node, stack, map[string]string) {
	// Only the errors matter here. The warnings are shown when this template itself is checked.
	var reading diag.Collector
	template := syntax.Read(t.File, syntax.Template, &reading)
	if template == nil {
		isHarmless := func(d *diag.Diagnostic) bool { return d.Severity() != diag.Error }
		diags.Add(slices.DeleteFunc(reading.Diagnostics(), isHarmless)...)
		return nil, stack{}, nil
	}
	template = withoutRainTags(template)
	s, ids, found := evaluate(template, params.Inputs{}), map[string]string{}, false
	for _, resource := range s.resources.Members() {
		if resource.Value.Get("Type").Text() != ResourceType {
			continue
		}
		found = true
		name := resource.Value.Get("Properties").Get("Name")
		if !name.IsScalar() {
			diags.Add(diag.Warningf(diag.MacroNameUnknown, resource.Key.Span(),
				"the Name of macro %s is not known before deployment, so no template can call it", resource.Name()).
				Helpf("name it and its handler with --macro NAME=SPEC"))
			continue
		}
		ids[name.Text()] = resource.Name()
	}
	if !found {
		diags.Add(diag.Errorf(diag.MacrosNotFound, template.Span().Narrow("Resources"),
			"this template has no AWS::CloudFormation::Macro resource").
			Helpf("--macros-from takes the template that deploys the macros, not one that calls them"))
	}
	return template, s, ids
}

// withoutRainTags turns the directives of the Rain packager, such as !Rain::Embed, into their long form,
// which the evaluator treats as data.
func withoutRainTags(n *tree.Node) *tree.Node {
	if name, argument := n.Function(); strings.HasPrefix(name, tree.RainPrefix) {
		return tree.NewFunction(strings.TrimPrefix(name, "Fn::"), argument, n.Origin())
	}
	return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return withoutRainTags(child) })
}

// A stack is a template with its functions evaluated as far as its defaults allow.
type stack struct {
	resources *tree.Index
	globals   *tree.Node
}

func evaluate(template *tree.Node, inputs params.Inputs) stack {
	// An error matters only if it is in a macro's function, where it gives a value that is not known.
	var ignored diag.Collector
	parameters := params.Bind(template.Get("Parameters"), &inputs, &ignored)
	options := eval.Options{Policy: eval.Everything, Transform: true}
	template = eval.New(context.Background(), template, parameters, options, &ignored).Template()
	return stack{resources: tree.NewIndex(template.Get("Resources")), globals: template.Get("Globals")}
}

// macro opens the handler at the first call for each region and account, because the function may depend on them.
func (t Template) macro(root *tree.Node, id string) macros.Func {
	var opened memo.Map[[2]string, macros.Macro]
	return func(ctx context.Context, request *macros.Request) (*macros.Value, error) {
		macro, err := opened.Get([2]string{request.Region, request.AccountID}, func() (macros.Macro, error) {
			return t.open(evaluate(root, params.Inputs{Region: request.Region, AccountID: request.AccountID}), id)
		})
		if err != nil {
			return nil, &macros.Error{Message: err.Error(),
				Help: "say how to run it with --macro NAME=SPEC, or leave its calls in place with --skip-macro NAME"}
		}
		return macro.Transform(ctx, request)
	}
}
