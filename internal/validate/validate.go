// Package validate finds what would stop a deployment. It expands a template, and then makes the checks that
// CloudFormation makes on the result. Anything that cannot be decided offline passes.
package validate

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Check checks an expansion and its nested stacks. It returns the diagnostics of the expansion and of the checks,
// with one for each loop iteration. Findings selects those that matter to a deployment.
// Schemas are those of --schemas, or nil for the embedded ones. The error is a schema that could not be read.
func Check(ctx context.Context, x *deploy.Expansion, schemas *schema.Set) ([]*diag.Diagnostic, error) {
	s := checkStack(ctx, x, schemas, nil)
	return s.diagnostics(), s.err
}

// FirstTrials returns a part of what Graph finds, in less time: it tries only the defaults of the open inputs,
// and makes no checks between deployments.
func FirstTrials(ctx context.Context, g *deploy.Graph, schemas *schema.Set) (found []deploy.Finding) {
	check := func(d *deploy.Deployment) ([]deploy.Finding, deploy.Nester) {
		x := d.ExpandNested(ctx, nil)
		return d.Findings(Findings(checkStack(ctx, x, schemas, nil).diagnostics())), x.AsNester()
	}
	results, isChild := deploy.RunParentsFirst(ctx, g, "validating", check)
	for i, result := range results {
		if !isChild[i] {
			found = append(found, result...)
		}
	}
	return found
}

// Findings returns diagnostics as validation sees them: a warning about something that
// CloudFormation refuses is an error, and the notes about an expansion's output are left out.
func Findings(diagnostics []*diag.Diagnostic) (findings []*diag.Diagnostic) {
	for _, d := range diagnostics {
		switch {
		case d.Code() == diag.NullProperty: // a null that is still there after the transform has its own error
		case d.IsBlocking():
			findings = append(findings, d.AsError())
		case d.Severity() != diag.Note || d.Code().Has(diag.AboutDeployment):
			findings = append(findings, d)
		}
	}
	return findings
}

// A stack is one template being checked with one set of inputs.
type stack struct {
	*deploy.Expansion
	ctx     context.Context
	schemas *schema.Set
	diags   diag.Collector
	err     error // a schema that could not be read
	checker check.Checker
	solver  *logic.Solver
	indexes tree.Indexes
	buffer  tree.Path // for walks

	// hasError marks where the expansion has errors, and warnings holds its other diagnostics.
	hasError map[source.Span]bool
	warnings map[source.Span]*diag.Diagnostic
	// schemaErrors holds the first error of the schema check at each span.
	schemaErrors map[source.Span]diag.Key
	// edits hold the changes that a later check makes to a diagnostic that is already reported.
	edits map[diag.Key]func(*diag.Diagnostic) *diag.Diagnostic

	// macro is an entry of Transform that has not run, and that may change anything.
	macro     string
	hasSAM    bool
	chosenIDs func() map[string]bool
	// These are set if entries may be missing, because a loop has failed or a macro has not run.
	// Names are those of resources and parameters.
	mayLackNames, mayLackConditions, mayLackMappings bool

	// only, if set, says which entries to check. The rest of the template is then not checked either.
	// selected remembers its answers for each section.
	only     func(section, id string) bool
	selected map[sectionID][]tree.Member
	parent   *stack
	edge     *deploy.Edge
	children []*stack
	// borrowed has, by entry, the reads of other entries that its checks depend on.
	borrowed map[[2]string][]eval.Read
	// shared has the findings that are about several entries together.
	shared map[*diag.Diagnostic]sharedFinding

	// resources are those that are checked, and byID also has the others that were looked up.
	resources []*resource
	byID      map[string]*resource
	claims    claims
	// policies has the name of each inline policy, by its owner and that name.
	policies map[[2]string]*tree.Node
	// dynamic holds the distinct dynamic references, and dynamicLoops the first iteration that has each.
	dynamic      map[string]bool
	dynamicLoops []*tree.Iteration
	searched     int // the bytes that narrow has searched
}

// A sectionID has the name too, because an alias can make two sections one node.
type sectionID struct {
	name string
	body *tree.Node
}

// A resource is an entry of Resources, evaluated as far as the inputs allow.
type resource struct {
	tree.Cursor
	id, typeName string
	// index is its position among those that are checked.
	index  int
	schema *schema.Type // nil if the type is not known
	// on is the value of its condition. If that is undecided, guard is the condition.
	on        logic.Truth
	isChecked bool
	guard     *logic.Guard
	links     []link
	// child is the nested stack that the resource deploys, if its outputs are known.
	child *deploy.Edge
}

// checkStack checks what is selected of a stack and of its nested stacks. A nil selection has everything.
func checkStack(ctx context.Context, x *deploy.Expansion, schemas *schema.Set, selected *selection) *stack {
	s := &stack{Expansion: x, ctx: ctx, schemas: schemas, only: selected.in(x.Deployment)}
	s.selected = map[sectionID][]tree.Member{}
	s.macro, s.hasSAM = s.PendingMacro(), slices.Contains(s.Pending, sam.Transform)
	s.addExpansionDiagnostics()
	if s.Template.Kind() != tree.Map || ctx.Err() != nil {
		return s
	}
	s.schemaErrors, s.dynamic = map[source.Span]diag.Key{}, map[string]bool{}
	s.policies, s.chosenIDs = map[[2]string]*tree.Node{}, sync.OnceValue(s.findChosenIDs)
	s.edits = map[diag.Key]func(*diag.Diagnostic) *diag.Diagnostic{}
	s.solver = s.Conditions.Solver(new(meaning.Comparer).Key)
	s.checker = check.Checker{Schemas: schemas, Report: s.reportProperty, ResultOf: s.resultOf, Logic: s.solver}
	mayLack := func(section string) bool { return s.macro != "" || lang.IsUnfinished(s.Template.Get(section)) }
	s.mayLackNames = mayLack("Resources") || mayLack("Parameters")
	s.mayLackConditions, s.mayLackMappings = mayLack("Conditions"), mayLack("Mappings")
	s.listResources()

	s.checkLayout()
	s.checkAsWritten()
	s.checkRules()
	s.checkProperties()
	s.checkGlobals()
	s.checkNames()
	s.checkNestedStacks(selected)
	s.checkUses()
	s.checkCycles()
	if s.only == nil {
		s.checkQuotas()
	}
	return s
}

// diagnostics returns those of the stack and of its nested stacks.
func (s *stack) diagnostics() []*diag.Diagnostic {
	all := s.ownDiagnostics()
	for _, child := range s.children {
		for _, d := range Findings(diag.Fold(child.diagnostics())) {
			if d = child.forParent(d); d != nil {
				all = append(all, d)
			}
		}
	}
	return all
}

// ownDiagnostics returns what has been reported, with the edits applied.
func (s *stack) ownDiagnostics() []*diag.Diagnostic {
	all := slices.Clone(s.diags.All())
	for i, d := range all {
		if edit := s.edits[d.Key()]; edit != nil {
			all[i] = edit(d)
		}
	}
	return all
}

func (s *stack) addExpansionDiagnostics() {
	s.hasError, s.warnings = map[source.Span]bool{}, map[source.Span]*diag.Diagnostic{}
	for _, d := range s.Unfolded {
		switch path := d.ExpandedPath(); {
		case d.StopsDeployment() && s.macro != "" && !s.Transformed && len(path) > 0 &&
			!d.Code().Has(diag.AboutDeployment):
			s.report(d.Blocking(false)) // CloudFormation evaluates only what the macro returns
			s.hasError[d.Span()] = true
			continue
		case d.StopsDeployment():
			s.hasError[d.Span()] = true
		case d.Code() == diag.PolicyInvalid && len(path) == 3 &&
			s.entry("Resources", path[1].Key).Get(path[2].Key).IsFunction():
			d = d.AsNote() // the invalid value is in a branch that may never be taken
		default:
			s.warnings[d.Span()] = d
		}
		s.diags.Add(d)
	}
}

// report adds a diagnostic, unless the expansion has an error at the same span.
// While a macro has not run, no error is certain, and an unknown name may be one that the macro handles.
func (s *stack) report(d *diag.Diagnostic) {
	switch {
	case s.hasError[d.Span()] || s.isForMacro(d.ExpandedPath()):
	case s.macro == "" || d.Code() == diag.RuleFailed:
		s.diags.Add(d)
	case d.Severity() == diag.Error && !d.Code().Has(diag.UnknownName):
		s.diags.Add(d.AsWarning().Detail("note", "this is an error unless "+s.macro+", which did not run, changes it"))
	}
}

// isForMacro reports whether a path is that of an entry which is no map, beside a macro that may give it a meaning.
func (s *stack) isForMacro(path tree.Path) bool {
	return len(path) == 2 && s.Template.Get(path[0].Key).HasMacroKey() && !s.entry(path[0].Key, path[1].Key).IsData()
}

// errorAt returns an error that underlines n, and whose path in the expanded template is that of the cursor.
func errorAt(at tree.Cursor, n *tree.Node, code diag.Code, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(code, n.Span(), format, args...).At(at)
}

// errorf reports the error that errorAt returns.
func (s *stack) errorf(at tree.Cursor, n *tree.Node, code diag.Code, format string, args ...any) {
	s.report(errorAt(at, n, code, format, args...))
}

func (s *stack) reportProperty(d *diag.Diagnostic) {
	// The items of a list parameter point to its declaration, but the schema refuses their use.
	if path := d.ExpandedPath(); len(path) > 0 && s.Document.Root.Get("Parameters").Span().Covers(d.Span()) {
		parent, _ := tree.Root(s.Template).Find(path[:len(path)-1])
		d = d.See(d.Span(), "the parameter").WithSpan(parent.Node.Span())
	}
	if _, known := s.schemaErrors[d.Span()]; d.Severity() == diag.Error && !known {
		s.schemaErrors[d.Span()] = d.Key()
	}
	s.report(d)
}

func (s *stack) listResources() {
	var resources []*resource
	for at := range s.wanted(s.Template, "Resources") {
		r := s.newResource(at)
		r.index, r.isChecked = len(resources), true
		resources = append(resources, r)
	}
	s.resources, s.byID = resources, make(map[string]*resource, len(resources))
	for _, r := range resources {
		s.byID[r.id] = r
	}
}

func (s *stack) newResource(at tree.Cursor) *resource {
	r := &resource{Cursor: at, id: at.Key.Text(), typeName: at.Node.Get("Type").Text()}
	r.on, r.guard = s.solver.GuardOf(at.Node)
	t, err := s.schemas.Lookup(r.typeName)
	r.schema, s.err = t, cmp.Or(err, s.err)
	return r
}

// resource returns any resource of the template, or nil. One that is not checked has only its type and its condition.
func (s *stack) resource(id string) *resource {
	if r := s.byID[id]; r != nil || s.only == nil || strings.HasPrefix(id, "Fn::") {
		return r
	}
	if member := s.indexes.Member(s.Template.Get("Resources"), id); member.Key != nil {
		s.byID[id] = s.newResource(tree.Cursor{Node: member.Value, Key: member.Key, Loop: member.Key.Origin().Loop})
	}
	return s.byID[id]
}

// wanted yields the members of a section that are to be checked, each with its own path.
func (s *stack) wanted(template *tree.Node, section string) iter.Seq[tree.Cursor] {
	return func(yield func(tree.Cursor) bool) {
		for _, member := range s.wantedMembers(template, section) {
			path := tree.Path{tree.Key(section), tree.Key(member.Name())}
			if !yield(tree.Cursor{Node: member.Value, Key: member.Key, Path: path, Loop: member.Key.Origin().Loop}) {
				return
			}
		}
	}
}

// wantedMembers returns the members of a section that are to be checked. Loops and macro calls are not.
func (s *stack) wantedMembers(template *tree.Node, section string) []tree.Member {
	body := template.Get(section)
	isCall := func(member tree.Member) bool { return strings.HasPrefix(member.Name(), "Fn::") }
	if s.only == nil && !slices.ContainsFunc(body.Members(), isCall) {
		return body.Members()
	} else if s.only != nil && !isJudgedAlone(section) {
		return nil
	}
	members, isKnown := s.selected[sectionID{section, body}]
	if !isKnown {
		members = lists.Filter(body.Members(), func(member tree.Member) bool {
			return (s.only == nil || s.only(section, member.Name())) && !isCall(member)
		})
		s.selected[sectionID{section, body}] = members
	}
	return members
}

func (s *stack) checkProperties() {
	// For a resource that it will not create, CloudFormation checks only the type.
	// The values of such a resource may be placeholders, but a misspelt name is wrong with any inputs.
	namesOnly := s.checker
	namesOnly.Logic = logic.Conditions{}.Solver(nil)
	namesOnly.Report = func(d *diag.Diagnostic) {
		if d.Code() == diag.PropertyUnknown && d.Severity() == diag.Error {
			s.report(d.AsWarning().Rewordf("%s, which will fail once the resource is switched on", d.Message()))
		}
	}
	for _, r := range s.resources {
		checker := &s.checker
		if r.on == logic.False && r.schema != nil {
			checker = &namesOnly
		}
		_ = checker.Resource(r.Cursor) // listResources has recorded the error
		if s.isServerless(r) {
			s.checkServerless(r)
		} else if r.on != logic.False && r.schema != nil {
			s.checkServiceRules(r)
		}
	}
}

// resultOf returns the kind of a function's result. For a Ref or an Fn::GetAtt, that depends on what it names.
func (s *stack) resultOf(function *tree.Node) lang.Kind {
	if result := lang.FunctionOf(function).Result; result != lang.Any {
		return result
	}
	for reference := range function.References() {
		p, r := s.Parameters.Lookup(reference.Name), s.resource(reference.Name)
		switch {
		case reference.Function == "Ref" && (reference.Name == lang.NotificationARNs || p != nil && p.IsList):
			return lang.List
		case reference.Function == "Ref" && (p != nil || r != nil):
			return lang.String
		case r != nil && r.schema != nil:
			attribute, _ := r.schema.Attribute(reference.Attribute)
			if attribute.Kinds == schema.List {
				return lang.List
			}
			if attribute.Kinds != schema.Any && attribute.Kinds&(schema.List|schema.Object) == 0 {
				return lang.String
			}
		}
	}
	return lang.Any
}

// entry returns an entry of a section, or nil.
func (s *stack) entry(section, name string) *tree.Node {
	return s.indexes.Member(s.Template.Get(section), name).Value
}

// get returns the cursor at a member of a map. If the member is missing, the cursor has no node.
func get(at tree.Cursor, key string) tree.Cursor {
	if member, found := at.Step(tree.Key(key)); found {
		return member
	}
	return tree.Cursor{}
}

// members yields the members of a map, which share the memory of one new path. It skips loops and macro calls.
func members(at tree.Cursor) iter.Seq[tree.Cursor] {
	return func(yield func(tree.Cursor) bool) {
		at.Path = slices.Grow(slices.Clip(at.Path), 1)
		for _, member := range at.Node.Members() {
			if !strings.HasPrefix(member.Name(), "Fn::") && !yield(at.Into(member)) {
				return
			}
		}
	}
}
