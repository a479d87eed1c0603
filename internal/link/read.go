package link

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// Expand expands a deployment with its nested stacks, and reads it.
func Expand(ctx context.Context, d *deploy.Deployment) *Stack {
	return Read(ctx, d.ExpandNested(ctx, func(*deploy.Deployment) *engine.Scenario { return &engine.Scenario{} }))
}

// ExpandAll reads the deployments of a graph, except those that are only children of others. The label is for the
// display of progress. It returns nil if the context ends.
func ExpandAll(ctx context.Context, g *deploy.Graph, label string) []*Stack {
	stacks := deploy.Run(ctx, g, label, func(d *deploy.Deployment) *Stack { return Expand(ctx, d) })
	if ctx.Err() != nil {
		return nil
	}
	return Roots(stacks)
}

// Read returns the record of an expansion that ExpandNested has made with the first scenario, that of the defaults.
// If it used the default of an open input, Read expands the deployment again with those inputs unknown.
func Read(ctx context.Context, x *deploy.Expansion) *Stack {
	usual := read(x, &Stack{})
	// An outside macro is called only with the defaults.
	if x.Parameters == nil || slices.ContainsFunc(x.Family(), callsMacro) {
		return usual
	}
	var unknown []params.Given
	for _, p := range x.Parameters.Declared {
		if p.Input != "" {
			unknown = append(unknown, params.Given{Name: p.Name, Missing: true})
		}
	}
	if !slices.ContainsFunc(x.Reads.Inputs, func(p *params.Parameter) bool { return p.HasDefault }) {
		return usual
	}
	open := x.Deployment.With(func(s *engine.Settings) { s.Parameters = slices.Concat(s.Parameters, unknown) }).
		ExpandNested(ctx, nil)
	s := read(open, &Stack{})
	s.complete(usual)
	return s
}

func callsMacro(x *deploy.Expansion) bool {
	for name := range x.Reads.Macros {
		if x.Deployment.Settings.Macros[name] != nil {
			return true
		}
	}
	return false
}

// adopt makes a stack the record of a deployment, and a child of s unless that is nil.
func (s *Stack) adopt(child *Stack, d *deploy.Deployment) *Stack {
	child.Deployment, child.Outer, child.top = d, s, child
	child.id = identity{pathOf(d), d.Environment, d.Instance, d.Nesting}
	if s != nil {
		s.Children = append(s.Children, child)
		if !child.IsStackSet {
			child.top = s.top
		}
	}
	return child
}

// A reader fills in the record of one expansion.
type reader struct {
	*deploy.Expansion
	stack  *Stack
	solver *logic.Solver
}

func read(x *deploy.Expansion, s *Stack) *Stack {
	s.Outer.adopt(s, x.Deployment)
	r := &reader{x, s, x.Conditions.Solver(new(meaning.Comparer).Key)}
	r.readGaps()
	if x.Template.Kind() != tree.Map {
		return s
	}
	sections := []string{"Outputs"}
	if mayUse(x.Deployment.Source) || x.HasOtherText() {
		sections = []string{"Globals", "Resources", "Outputs"}
	}
	for _, section := range sections {
		for _, member := range x.Template.Get(section).Members() {
			entry := tree.Cursor{Path: tree.PathOf(section)}.Into(member)
			on, guard := r.solver.GuardOf(member.Value)
			if on == logic.False || strings.HasPrefix(member.Name(), "Fn::") {
				continue
			}
			r.readUses(entry, guard)
			if section == "Outputs" {
				r.readOutput(entry, guard)
			}
		}
	}
	r.readChildren()
	return s
}

func (r *reader) readGaps() {
	problems := slices.Concat(r.InputProblems(), r.Unfolded)
	r.stack.IsPartial = r.Template.Kind() != tree.Map || r.PendingMacro() != "" ||
		lang.IsUnfinished(r.Template.Get("Resources")) || lang.IsUnfinished(r.Template.Get("Outputs"))
	isReason := func(d *diag.Diagnostic) bool { return d.Severity() == diag.Error || d.Code() == diag.MacroNotRun }
	if at := slices.IndexFunc(problems, isReason); r.stack.IsPartial && at >= 0 {
		r.stack.Gaps = []Gap{{Reason: problems[at]}}
	}
}

func (r *reader) readChildren() {
	for _, edge := range r.Nested {
		if edge.Child != nil {
			read(edge.Child, &Stack{
				Outer: r.stack, Resource: edge.Resource, IsStackSet: edge.IsStackSet,
				IsConditional: r.stack.IsConditional || edge.Guard != nil, IsGuess: r.stack.IsGuess || edge.IsGuess,
			})
		} else if len(edge.Problems) > 0 {
			r.stack.Gaps = append(r.stack.Gaps, Gap{edge.Resource, edge.Problems[0]})
		}
	}
	if r.stack.Children == nil {
		return
	}
	r.stack.waits = map[string][]string{}
	for _, member := range r.Template.Get("Resources").Members() {
		ids := lists.Map(member.Value.Get("DependsOn").OneOrMany(), (*tree.Node).Text)
		for reference := range member.Value.AllReferences() {
			ids = append(ids, reference.Name)
		}
		r.stack.waits[member.Name()] = ids
	}
}

func (r *reader) site(at tree.Cursor, n *tree.Node, guard *logic.Guard) Site {
	place := tree.Cursor{Path: slices.Clone(at.Path), Loop: at.Loop}
	return Site{r.stack, place, n.Span(), r.stack.IsConditional || guard != nil}
}

// eachName visits the names that an expression may give: one, or those of the branches of an Fn::If.
func (r *reader) eachName(at tree.Cursor, guard *logic.Guard, visit func(Site, Name)) {
	again := func(branch tree.Cursor, within *logic.Guard) { r.eachName(branch, within, visit) }
	if n := at.Node; !r.solver.EachBranch(at, guard, again) && (n.IsScalar() || n.IsFunction()) && !n.IsNoValue() {
		visit(r.site(at, n, guard), r.name(n))
	}
}

func (r *reader) name(n *tree.Node) Name { return nameOf(r.Linked(n), r.Deployment.Nesting) }

func (r *reader) readOutput(output tree.Cursor, guard *logic.Guard) {
	s := r.stack
	s.Offers = append(s.Offers, &Offer{r.site(output, output.Key, guard), Output, literal(output.Key.Text())})
	if name, found := output.Find(tree.PathOf("Export", "Name")); found {
		r.eachName(name, guard, func(at Site, name Name) { s.Offers = append(s.Offers, &Offer{at, Export, name}) })
	}
}

func (r *reader) readUses(start tree.Cursor, guard *logic.Guard) {
	s := r.stack
	start.Walk(func(at tree.Cursor) bool {
		if !at.Node.HasFunction() || r.solver.EachBranch(at, guard, r.readUses) {
			return false
		}
		switch function, _ := at.Node.Function(); function {
		case "Fn::ImportValue":
			r.eachName(at.Into(at.Node.Members()[0]), guard, func(at Site, name Name) {
				s.Uses = append(s.Uses, &Use{Site: at, Kind: Export, Name: name, from: s.address()})
			})
		case "Fn::GetStackOutput":
			r.readOutputUse(at.Into(at.Node.Members()[0]), guard)
		}
		return true
	})
}

func (r *reader) readOutputUse(arguments tree.Cursor, guard *logic.Guard) {
	output, found := arguments.Step(tree.Key("OutputName"))
	if !found || arguments.Node.Get("StackName") == nil {
		return
	}
	u := Use{Kind: Output, StackName: r.name(arguments.Node.Get("StackName")), from: r.stack.address()}
	region := arguments.Node.Get("Region")
	if region != nil && !region.IsNoValue() && region.RefName() != params.Region {
		u.from.region, u.isElsewhere = "", true
		if region.IsFinal() {
			u.from.region = region.Text()
		}
	}
	if role := arguments.Node.Get("RoleArn"); role != nil && !role.IsNoValue() {
		const accountField = 4 // in arn:aws:iam::ACCOUNT:role/NAME
		fields := strings.Split(r.name(role).shape, ":")
		u.from.account, u.isElsewhere = "", true
		if len(fields) > accountField && tree.IsAlphanumeric(fields[accountField]) {
			u.from.account = fields[accountField]
		}
	}
	r.eachName(output, guard, func(at Site, name Name) {
		u.Site, u.Name = at, name
		r.stack.Uses = append(r.stack.Uses, new(u))
	})
}
