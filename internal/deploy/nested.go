package deploy

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxNestedResources is CloudFormation's quota on one operation over nested stacks. Each nested stack
// is itself a resource, so this also bounds the work on templates that fan out.
const maxNestedResources = 2500

// An Edge leads from a resource to a template that it deploys as a nested stack.
type Edge struct {
	// Resource is the logical id, and Location is the address of the template.
	// If an undecided Fn::If chooses the address, the resource has an edge for each branch.
	Resource string
	Location tree.Cursor
	// Arguments are the parameters that the resource passes. The cursor has no node if there are none.
	Arguments tree.Cursor
	// Guard is what must hold for the nested stack to be deployed.
	Guard *logic.Guard
	// Child is nil if the template could not be expanded. Problems has those of reaching and reading it.
	Child    *Expansion
	Problems []*diag.Diagnostic
}

// An operation is the work on one stack and its nested stacks.
type operation struct {
	ctx       context.Context
	scenarios Scenarios
	// resources and size add up the stacks so far. Once either is too much, stopped is set.
	resources, size int
	stopped         bool
}

// Scenarios gives the scenario of each stack of an operation.
type Scenarios func(*Deployment) *engine.Scenario

// ExpandNested is Evaluate, and also follows the nested stacks, at any depth. Scenarios may be nil.
func (d *Deployment) ExpandNested(ctx context.Context, scenarios Scenarios) *Expansion {
	return (&operation{ctx: ctx, scenarios: scenarios}).expand(d, passing{})
}

// TemplateProperty returns the property that names the template of a nested stack, or "" for any other resource.
func TemplateProperty(resource *tree.Node) string {
	switch resource.Get("Type").Text() {
	case "AWS::CloudFormation::Stack":
		return "TemplateURL"
	case sam.TypePrefix + "Application":
		return "Location"
	}
	return ""
}

func (o *operation) expand(d *Deployment, passed passing) *Expansion {
	var scenario *engine.Scenario
	if o.scenarios != nil {
		scenario = o.scenarios(d)
	}
	x := d.Evaluate(o.ctx, scenario)
	x.passed = passed
	resources, _ := tree.Root(x.Template).Step(tree.Key("Resources"))
	o.resources, o.size = o.resources+resources.Node.Len(), o.size+x.Template.Size()
	if resources.Key == nil || x.PendingMacro() != "" {
		return x
	}
	solver := x.Conditions.Solver(new(meaning.Comparer).Key)
	for _, member := range resources.Node.Members() {
		property := TemplateProperty(member.Value)
		if property == "" || x.Observed.Skips("Resources", member) {
			continue
		}
		properties, _ := resources.Into(member).Step(tree.Key("Properties"))
		edge := Edge{Resource: member.Name()}
		if arguments, found := properties.Step(tree.Key("Parameters")); found {
			edge.Arguments = arguments
		}
		var follow func(tree.Cursor, *logic.Guard)
		follow = func(location tree.Cursor, guard *logic.Guard) {
			if !o.stopped && o.ctx.Err() == nil && !solver.EachBranch(location, guard, follow) {
				edge.Location, edge.Guard = location, guard
				edge.Location.Path = slices.Clone(location.Path)
				x.Nested = append(x.Nested, o.follow(x, edge, x.passingOf(member)))
			}
		}
		location, found := properties.Step(tree.Key(property))
		if on, guard := solver.GuardOf(member.Value); found && len(location.Path) == 4 && on != logic.False {
			follow(location, guard)
		}
	}
	return x
}

// follow returns an edge with its child, or with the reason why it has none.
func (o *operation) follow(parent *Expansion, edge Edge, passed passing) *Edge {
	d, address := parent.Deployment, edge.Location.Node
	name, files := d.Settings.Locate(parent.Document.File, inS3Form(address.Text()))
	if files == nil || !address.IsFinal() {
		return &edge
	}
	t := d.snapshot.Template(files, name)
	if t.Err != nil {
		edge.Problems = []*diag.Diagnostic{describeUnreadable(t.Err, address).At(edge.Location)}
		return &edge
	}
	document, problems := t.Parse()
	if edge.Problems = slices.Clip(problems); document == nil {
		return &edge
	}
	child := d.With(func(s *engine.Settings) {
		s.StackName, s.StackID, s.Parameters = "", "", givenTo(document, edge.Arguments.Node)
		s.Parameters = o.markVarying(parent, s.Parameters, edge.Arguments.Node, passed)
		s.Open = params.Openness{Region: parent.Parameters.Lookup(params.Region).Input != ""}
	})
	child.Source, child.Parent, child.Nesting = t, d, d.Nesting+edge.Resource+"/"
	switch problem := o.refuse(child, address.Span()); {
	case problem == nil:
		edge.Child = o.expand(child, passed)
	case o.stopped || edge.Guard == nil: // a condition may end the recursion
		edge.Problems = append(edge.Problems, problem.At(edge.Location))
	}
	return &edge
}

func describeUnreadable(err error, address *tree.Node) *diag.Diagnostic {
	d := diag.Errorf(diag.NestedTemplate, address.Span(), "%v", err)
	switch {
	case errors.Is(err, source.ErrOutsideRoot):
		return d.AsWarning().Rewordf("the nested stack is not checked: %v", err).
			Helpf("if you trust the template, widen the root with --root")
	case errors.Is(err, fs.ErrNotExist) && !strings.Contains(address.Text(), "://"):
		return d.Helpf("a relative path starts from the template's folder")
	}
	return d
}

// refuse returns the error for a nested stack that repeats one around it, or makes the operation too large; or nil.
func (o *operation) refuse(child *Deployment, at source.Span) *diag.Diagnostic {
	sameValue := func(a, b params.Given) bool { return a.Name == b.Name && a.Value == b.Value }
	depth, given := 0, child.Settings.Parameters
	for outer := child.Parent; outer != nil; outer, depth = outer.Parent, depth+1 {
		if outer.Source == child.Source && slices.EqualFunc(outer.Settings.Parameters, given, sameValue) {
			return diag.Errorf(diag.NestedTemplate, at,
				"%s is nested within itself without end", outer.Source.File.Name)
		}
	}
	o.stopped = o.resources > maxNestedResources || o.size > limit.Text || depth > limit.Depth
	switch {
	case !o.stopped:
		return nil
	case o.resources > maxNestedResources:
		return diag.Errorf(diag.Quota, at, "the nested stacks have more than %s resources, "+
			"which is the quota for one operation; the rest are not checked", diag.Number(maxNestedResources))
	}
	return diag.Errorf(diag.LimitExceeded, at,
		"the nested stacks pass the limit of %d MB or %d levels", limit.Text>>20, limit.Depth)
}

// inS3Form returns the s3:// address of an object that is given by its URL, and any other location as it is.
func inS3Form(location string) string {
	address, err := url.Parse(location)
	if err != nil || address.Scheme == "" || address.Scheme == "s3" || !strings.Contains(address.Host, ".amazonaws.") {
		return location
	}
	// The bucket is in the host or else in the path, and may itself be named s3.
	host := "." + address.Host
	end := max(strings.LastIndex(host, ".s3."), strings.LastIndex(host, ".s3-"))
	if end < 0 {
		return location
	}
	return "s3://" + strings.TrimLeft(host[:end]+address.Path, "./")
}

// givenTo returns the values that a parent passes. Those that are not known before deployment are Missing.
func givenTo(document *engine.Document, arguments *tree.Node) (given []params.Given) {
	if arguments.IsFunction() || lang.IsUnfinished(arguments) {
		for name := range document.Root.Get("Parameters").Keys() {
			given = append(given, params.Given{Name: name, Missing: true})
		}
		return given
	}
	for _, member := range arguments.Members() {
		value := member.Value
		given = append(given, params.Given{
			Name: member.Name(), Value: value.AsText(), NameSpan: member.Key.Span(), ValueSpan: value.Span(),
			Missing: !value.IsFinal(),
		})
	}
	return given
}

// markVarying marks the values that a parent makes from its open inputs, and gives a sample for each that has one.
func (o *operation) markVarying(
	parent *Expansion, given []params.Given, arguments *tree.Node, passed passing,
) []params.Given {
	evaluator := sync.OnceValue(func() *eval.Evaluator { return parent.Evaluator(o.ctx, &diag.Collector{}) })
	for _, name := range slices.Sorted(maps.Keys(passed.arguments)) {
		at := slices.IndexFunc(given, func(g params.Given) bool { return g.Name == name })
		if at < 0 { // a condition has made it AWS::NoValue
			at, given = len(given), append(given, params.Given{Name: name, IsLeftOut: true})
		}
		if given[at].Varies = true; given[at].Missing && arguments.Get(name) != nil {
			if sample := evaluator().WithSamples(arguments.Get(name)); sample.IsFinal() {
				given[at].Sample = new(sample.AsText())
			}
		}
	}
	return given
}
