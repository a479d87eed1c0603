package deploy

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxNestedResources is CloudFormation's quota on one operation over nested stacks. Each nested stack
// is itself a resource, so this also bounds the work on templates that fan out.
const maxNestedResources = 2500

// The types of the resources that deploy a template.
const (
	stackType       = "AWS::CloudFormation::Stack"
	stackSetType    = "AWS::CloudFormation::StackSet"
	applicationType = sam.TypePrefix + "Application"
)

// An Edge leads from a resource to a template that it deploys, as a nested stack or as a stack set.
type Edge struct {
	// Resource is the logical id, and Location is the address of the template, or a stack set's TemplateBody.
	// If an undecided Fn::If chooses the address, the resource has an edge for each branch.
	Resource string
	Location tree.Cursor
	// Arguments are the parameters that the resource passes, as a map. The cursor has no node if there are none.
	Arguments tree.Cursor
	// Guard is what must hold for the nested stack to be deployed.
	Guard *logic.Guard
	// IsStackSet says that the child is deployed in accounts and regions that are not known, and gives no outputs.
	IsStackSet bool
	// IsGuess says that the address may mean another template: it has only the file's name in common with the child,
	// or the folder that stands for its bucket is neither above nor below the parent.
	IsGuess bool
	// IsDoubtful says that something speaks against the guess: the folders differ, or else IsMisfit is set,
	// because the child lacks most of the parameters that it is passed.
	IsDoubtful, IsMisfit bool
	// IsRefused says that there is no Child because the stacks would nest without end, or pass a limit.
	IsRefused bool
	// Child is nil if the template could not be expanded. Problems has those of finding and reading it.
	Child    *Expansion
	Problems []*diag.Diagnostic
}

// SecretNames returns the NoEcho parameters of the nested stack, unless secrets are revealed. The edge may be nil.
func (e *Edge) SecretNames() (names []string) {
	if e == nil || e.Child == nil || e.Child.Parameters == nil || e.Child.Deployment.Settings.RevealSecrets {
		return nil
	}
	for _, p := range e.Child.Parameters.Declared {
		if p.Secret {
			names = append(names, p.Name)
		}
	}
	return names
}

// Around returns a diagnostic of the nested stack with a line that says which stack that is.
func (e *Edge) Around(d *diag.Diagnostic) *diag.Diagnostic {
	return d.Within(diag.NestedStack{ID: e.Resource, Address: e.Location.Node.Span()})
}

// concealArguments keeps messages from quoting what the parent writes for the secrets of the nested stack.
func (e *Edge) concealArguments() {
	for _, name := range e.SecretNames() {
		argument, secrets := e.Arguments.Node.Member(name), e.Child.Deployment.snapshot.Secrets
		secrets.Declare(name, argument.Value.Span())
		if key := argument.Key.Span(); key.File != nil { // the line may also have the values of other branches
			secrets.Declare(name, key.File.Span(int(key.End), int(max(key.End, key.WholeLine().End))))
		}
	}
}

// An operation is the work on one stack and its nested stacks.
type operation struct {
	ctx       context.Context
	scenarios Scenarios
	// resources and size add up the stacks so far. Once either is too much, stopped is set.
	resources, size int
	stopped         bool
	linking         sync.Mutex
}

// Scenarios gives the scenario of each stack of an operation.
type Scenarios func(*Deployment) *engine.Scenario

// Calls holds the log of macro calls for each stack of a deployment. The zero Calls is ready.
type Calls struct {
	logs memo.Map[[2]string, *engine.CallLog]
}

// Of returns the log of one stack.
func (c *Calls) Of(d *Deployment) *engine.CallLog {
	log, _ := c.logs.Get([2]string{d.Nesting, d.Source.Name}, func() (*engine.CallLog, error) {
		return &engine.CallLog{}, nil
	})
	return log
}

// ExpandNested is Evaluate, and also follows the nested stacks, at any depth. Scenarios may be nil.
// If a scenario wants only some entries, it follows the stacks among them, and those whose outputs they read.
func (d *Deployment) ExpandNested(ctx context.Context, scenarios Scenarios) *Expansion {
	return (&operation{ctx: ctx, scenarios: scenarios}).expand(d, passing{})
}

// TemplateProperty returns the property that gives the template which a resource deploys, or "" if it deploys none.
func TemplateProperty(resource *tree.Node) string {
	switch kind := resource.Get("Type").Text(); {
	case kind == stackSetType && resource.Get("Properties").Get("TemplateBody") != nil:
		return "TemplateBody"
	case kind == stackType || kind == stackSetType:
		return "TemplateURL"
	case kind == applicationType:
		return "Location"
	}
	return ""
}

// HasTemplate reports whether a resource deploys a template.
func HasTemplate(resource tree.Member) bool { return TemplateProperty(resource.Value) != "" }

func (o *operation) expand(d *Deployment, passed passing) *Expansion {
	var scenario *engine.Scenario
	if o.scenarios != nil {
		scenario = o.scenarios(d)
	}
	isWanted := func(string, tree.Member) bool { return true }
	if scenario != nil && scenario.Only != nil {
		only := scenario.Only
		isWanted = func(section string, entry tree.Member) bool {
			return section == "Outputs" && d.Parent != nil || only(section, entry)
		}
		mayBeRead := d.Source.StacksReadBy(isWanted)
		scenario = new(*scenario)
		scenario.Only = func(section string, entry tree.Member) bool {
			return isWanted(section, entry) || mayBeRead(entry)
		}
	}
	x := d.Evaluate(o.ctx, scenario)
	x.passed, x.ctx, x.linking = passed, o.ctx, &o.linking
	resources := x.Template.Get("Resources")
	o.resources, o.size = o.resources+resources.Len(), o.size+x.Template.Size()
	if slices.ContainsFunc(resources.Members(), HasTemplate) {
		o.followAll(x, isWanted)
	}
	return x
}

// A parent is an expansion whose nested stacks are being followed.
type parent struct {
	*operation
	x      *Expansion
	solver *logic.Solver
	// waiting has the resources of the stacks that are not followed yet, and edges has those of the others.
	waiting map[string]tree.Member
	edges   map[string][]*Edge
}

func (o *operation) followAll(x *Expansion, isWanted func(string, tree.Member) bool) {
	p := &parent{o, x, x.Conditions.Solver(new(meaning.Comparer).Key), map[string]tree.Member{}, map[string][]*Edge{}}
	x.children = map[string]*Expansion{}
	x.Deployment.Settings.Use(params.AccountDigits) // an address or a child's constraint may take the account apart
	resources := x.Template.Get("Resources").Members()
	for _, member := range resources {
		if HasTemplate(member) && !x.isSkipped(member.Key) {
			p.waiting[member.Name()] = member
		}
	}
	for _, section := range [...]string{"Resources", "Outputs"} {
		for _, member := range x.Template.Get(section).Members() {
			if isWanted(section, member) {
				p.followWithSources(member)
			}
		}
	}
	for _, member := range resources {
		x.Nested = append(x.Nested, p.edges[member.Name()]...)
	}
	x.traceOutputs()
}

// followWithSources follows the stacks whose outputs an entry reads, and then the entry itself if it is a stack.
func (p *parent) followWithSources(entry tree.Member) {
	if len(p.waiting) == 0 {
		return
	}
	isStack := p.waiting[entry.Name()] == entry
	if isStack {
		delete(p.waiting, entry.Name()) // which also ends a cycle of stacks that read each other
	}
	for reference := range entry.Value.AllReferences() {
		if source, isWaiting := p.waiting[reference.Name]; isWaiting && reference.Attribute != "" {
			p.followWithSources(source)
		}
	}
	if isStack {
		p.followResource(entry)
	}
}

func (p *parent) followResource(member tree.Member) {
	id, resources := member.Name(), tree.Cursor{Path: tree.PathOf("Resources")}
	properties, _ := resources.Into(member).Step(tree.Key("Properties"))
	edge := Edge{Resource: id, IsStackSet: member.Value.Get("Type").Text() == stackSetType}
	if arguments, found := properties.Step(tree.Key("Parameters")); found {
		edge.Arguments = arguments
		edge.Arguments.Path = slices.Clone(arguments.Path)
	}
	edge.Arguments.Node = ArgumentsOf(member.Value)
	var follow func(tree.Cursor, *logic.Guard)
	follow = func(location tree.Cursor, guard *logic.Guard) {
		if !p.stopped && p.ctx.Err() == nil && !p.solver.EachBranch(location, guard, follow) {
			edge.Location, edge.Guard = location, guard
			edge.Location.Path = slices.Clone(location.Path)
			p.edges[id] = append(p.edges[id], p.follow(edge, member))
		}
	}
	location, found := properties.Step(tree.Key(TemplateProperty(member.Value)))
	if on, guard := p.solver.GuardOf(member.Value); found && len(location.Path) == 4 && on != logic.False {
		follow(location, guard)
	}
	if edges := p.edges[id]; len(edges) == 1 && edges[0].Child != nil {
		p.x.children[id] = edges[0].Child
	} else if edges != nil {
		p.x.noteChoice(member)
	}
}

// follow returns an edge with its child, or with the reason why it has none.
func (p *parent) follow(edge Edge, resource tree.Member) *Edge {
	d, address := p.x.Deployment, p.x.withKnownValues(edge.Location.Node)
	t, problem := d.templateAt(&edge, p.x.Document.File, address)
	earlier, deleted := d.earlierChild(edge, t, address)
	if deleted != nil && (t != nil || problem.Severity() == diag.Note) {
		t, problem = nil, deleted
	}
	if t == nil {
		if !address.HasFailure() {
			edge.Problems = []*diag.Diagnostic{problem.At(edge.Location)}
		}
		return &edge
	}
	document, problems := d.snapshot.parseAndKeep(t)
	if edge.Problems = slices.Clip(problems); document == nil {
		return &edge
	}
	passed := p.x.passingOf(resource, &edge)
	child := d.With(func(s *engine.Settings) {
		s.StackName, s.StackID, s.Parameters = "", "", passed.given(document)
		s.Open = params.Openness{Region: p.x.Parameters.Lookup(params.Region).Input != "" && !edge.IsStackSet}
		if edge.IsStackSet {
			s.AccountID, s.Region = "", ""
		}
	})
	child.Source, child.Parent, child.Nesting, child.Earlier = t, d, d.Nesting+edge.Resource+"/", earlier
	switch problem := p.refuse(child, address.Span()); {
	case problem == nil:
		edge.Child = p.expand(child, passed)
		edge.concealArguments()
		edge.IsMisfit = edge.IsGuess && lacksMost(document, edge.Arguments.Node)
		edge.IsDoubtful = edge.IsDoubtful || edge.IsMisfit
	case p.stopped || edge.Guard == nil: // a condition may end the recursion
		edge.Problems, edge.IsRefused = append(edge.Problems, problem.At(edge.Location)), true
	}
	return &edge
}

// NestingOf is the inverse of Deployment.Path.
func NestingOf(path []string) string { return strings.Join(append(slices.Clip(path), ""), "/") }

// Path returns the logical ids that lead from the stack at the top to the deployment.
func (d *Deployment) Path() []string {
	return strings.FieldsFunc(d.Nesting, func(r rune) bool { return r == '/' })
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
