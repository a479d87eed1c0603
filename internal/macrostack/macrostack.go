// Package macrostack reads macros from the template of the stack that deploys them.
package macrostack

import (
	"context"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// Read returns the macros that a template's AWS::CloudFormation::Macro resources declare. Files that it
// embeds are read from files, and code is looked for in workTree.
// A macro that cannot run here says why when it is called, and not before.
func Read(file *source.File, files, workTree source.FS, diags *diag.Collector) macros.Registry {
	// Warnings about this template belong to a run that has it as its subject.
	var reading diag.Collector
	template := syntax.Read(file, syntax.Template, &reading)
	for _, d := range reading.Diagnostics() {
		if d.Severity() == diag.Error {
			diags.Add(d)
		}
	}
	registry := macros.Registry{}
	if template == nil {
		return registry
	}
	template = withoutRainTags(template)

	// The calls bring the region and the account. These stand in for them only to show which variables
	// would be unknown even then.
	anywhere := evaluate(template, params.Inputs{Region: lambda.Placeholder, AccountID: lambda.Placeholder})
	found := false
	for _, resource := range evaluate(template, params.Inputs{}).resources.Members() {
		if resource.Value.Get("Type").Text() != "AWS::CloudFormation::Macro" {
			continue
		}
		found = true
		name := resource.Value.Get("Properties").Get("Name")
		if !name.IsScalar() {
			diags.Add(diag.Warningf(diag.MacroNameUnknown, resource.Key.Span(), "the Name of macro %s is not known before deployment, so no template can call it", resource.Name()).
				Helpf("name it and its handler with --macro NAME=SPEC"))
			continue
		}
		registry[name.Text()] = &declared{file: file, files: files, workTree: workTree, template: template, id: resource.Name(), opened: macros.Registry{}}
		if f, ok := anywhere.functionOf(resource.Name()); ok {
			notePlaceholders(f, diags)
		}
	}
	if !found {
		diags.Add(diag.Errorf(diag.MacrosNotFound, template.Span().Narrow("Resources"), "this template has no AWS::CloudFormation::Macro resource").
			Helpf("--macros-from takes the template that deploys the macros, not one that calls them"))
	}
	return registry
}

// withoutRainTags turns the directives of the Rain packager, such as !Rain::Embed, into their long form,
// which the evaluator takes for data.
func withoutRainTags(n *tree.Node) *tree.Node {
	if name, argument := n.Function(); strings.HasPrefix(name, "Fn::Rain::") {
		return tree.NewFunction(strings.TrimPrefix(name, "Fn::"), argument, n.Origin())
	}
	return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return withoutRainTags(child) })
}

// A stack is a template with its functions evaluated as far as its defaults allow.
type stack struct {
	resources *tree.Index
	// globals is what the Globals section says of serverless functions.
	globals *tree.Node
}

func evaluate(template *tree.Node, inputs params.Inputs) stack {
	// A fault matters only if it is in a macro's function, and shows there as a value that is not known.
	var ignored diag.Collector
	parameters := params.Bind(template.Get("Parameters"), &inputs, &ignored)
	template = eval.New(context.Background(), template, parameters, eval.Options{Policy: eval.Everything, Transform: true}, &ignored).Template()
	return stack{resources: tree.NewIndex(template.Get("Resources")), globals: template.Get("Globals").Get("Function")}
}

// A declared macro is opened at its first call for each region and account, on which its function may depend.
type declared struct {
	file            *source.File
	files, workTree source.FS
	template        *tree.Node
	id              string

	mutex  sync.Mutex
	opened macros.Registry
}

func (d *declared) Transform(ctx context.Context, request *macros.Request) (*macros.Value, error) {
	macro, err := d.open(request.Region, request.AccountID)
	if err != nil {
		return nil, &macros.Error{Message: err.Error(), Help: "say how to run it with --macro NAME=SPEC, or leave its calls in place with --skip-macro NAME"}
	}
	return macro.Transform(ctx, request)
}

func (d *declared) open(region, account string) (macros.Macro, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	key := region + ":" + account
	if macro := d.opened[key]; macro != nil {
		return macro, nil
	}
	handler, err := d.handler(evaluate(d.template, params.Inputs{Region: region, AccountID: account}))
	if err != nil {
		return nil, err
	}
	macro, err := macros.Open(handler)
	if err == nil {
		d.opened[key] = macro
	}
	return macro, err
}

// Close ends the processes that the macro has started.
func (d *declared) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.opened.Close()
}
