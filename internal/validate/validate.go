// Package validate finds what would stop a deployment: it expands a template, and then makes the
// checks that CloudFormation makes on the result. What cannot be decided offline is no failure.
package validate

import (
	"context"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Check checks an expansion and its nested stacks. It returns all that the expansion and the checks find, with a
// diagnostic for each loop iteration; Findings picks out what answers "will this deploy?".
// Schemas are those of --schemas, or nil for the embedded ones. The error is a schema that could not be read.
func Check(ctx context.Context, x *deploy.Expansion, schemas *schema.Set) ([]*diag.Diagnostic, error) {
	s := checkStack(ctx, x, schemas)
	return s.diagnostics(), s.err
}

// Findings returns diagnostics as validation sees them: a warning about something that
// CloudFormation refuses is an error, and the notes about an expansion's output are left out.
func Findings(diagnostics []*diag.Diagnostic) (findings []*diag.Diagnostic) {
	for _, d := range diagnostics {
		switch {
		case d.Code() == diag.NullProperty: // a null that is still there after the transform has an error of its own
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
	diags   *diag.Collector
	// err is a schema that could not be read.
	err error

	checker check.Checker
	solver  *logic.Solver
	// faulted holds the places of the expansion's errors, and warnings its other diagnostics.
	faulted  map[source.Span]bool
	warnings map[source.Span]*diag.Diagnostic
	// refused holds the first error of the schemas at each place.
	refused map[source.Span]diag.Key
	// revisions hold what a later check has to add to a problem that has been reported.
	revisions map[diag.Key]func(*diag.Diagnostic) *diag.Diagnostic
	mappings  *tree.Index
	pending   pending

	resources []*resource
	byID      map[string]*resource
	names     names
	// dynamic holds the distinct dynamic references, and dynamicLoops the iteration that first has each.
	dynamic      map[string]bool
	dynamicLoops []*tree.Iteration
	// searched counts the bytes that narrow has looked through.
	searched int
}

// A resource is an entry of Resources, folded as far as the inputs allow.
type resource struct {
	tree.Cursor
	index    int
	typeName string
	// schema is nil if the type is not known.
	schema *schema.Type
	// on is the truth of its condition, and guard that condition if it is undecided.
	on    logic.Truth
	guard *logic.Guard
	links []link
	// child is the nested stack that the resource stands for, if that could be read.
	child *child
}

func (r *resource) id() string { return r.Key.Text() }

func checkStack(ctx context.Context, x *deploy.Expansion, schemas *schema.Set) *stack {
	s := &stack{Expansion: x, ctx: ctx, schemas: schemas, diags: &diag.Collector{}}
	s.takeExpansionDiagnostics()
	if s.Template.Kind() != tree.Map || ctx.Err() != nil {
		return s
	}
	s.refused, s.revisions = map[source.Span]diag.Key{}, map[diag.Key]func(*diag.Diagnostic) *diag.Diagnostic{}
	s.solver = s.Conditions.Solver(new(meaning.Comparer).Key)
	s.checker = check.Checker{Schemas: schemas, Report: s.reportProperty, ResultOf: s.resultOf, Logic: s.solver}
	s.pending = pendingIn(s.Result)
	s.mappings = tree.NewIndex(s.Template.Get("Mappings"))
	s.listResources()

	s.checkLayout()
	s.checkAsWritten()
	s.checkRules()
	s.checkProperties()
	s.checkNames()
	s.checkNestedStacks()
	s.checkUses()
	s.checkCycles()
	s.checkQuotas()
	return s
}

// diagnostics returns what has been reported, with its revisions.
func (s *stack) diagnostics() []*diag.Diagnostic {
	all := slices.Clone(s.diags.All())
	for i, d := range all {
		if revise := s.revisions[d.Key()]; revise != nil {
			all[i] = revise(d)
		}
	}
	return all
}

func (s *stack) takeExpansionDiagnostics() {
	s.faulted, s.warnings = map[source.Span]bool{}, map[source.Span]*diag.Diagnostic{}
	resources := sync.OnceValue(func() *tree.Index { return tree.NewIndex(s.Template.Get("Resources")) })
	for _, d := range s.Unfolded {
		switch path := d.ExpandedPath(); {
		case d.StopsDeployment():
			s.faulted[d.Span()] = true
		case d.Code() == diag.PolicyInvalid && len(path) == 3 && resources().Get(path[1].Key).Get(path[2].Key).IsFunction():
			d = d.AsNote() // a doubt about a branch that may never be taken
		default:
			s.warnings[d.Span()] = d
		}
		s.diags.Add(d)
	}
}

// report adds a diagnostic, unless the engine has one at that place or a macro may yet put it right.
func (s *stack) report(d *diag.Diagnostic) {
	if d = s.pending.adjust(d); d != nil && !s.faulted[d.Span()] {
		s.diags.Add(d)
	}
}

func (s *stack) reportProperty(d *diag.Diagnostic) {
	// The items of a list parameter come from its declaration, but it is their use that the schema refuses.
	if path := d.ExpandedPath(); len(path) > 0 && s.Document.Root.Get("Parameters").Span().Covers(d.Span()) {
		holder, _ := tree.Root(s.Template).Find(path[:len(path)-1])
		d = d.See(d.Span(), "the parameter").WithSpan(holder.Node.Span())
	}
	if _, known := s.refused[d.Span()]; d.Severity() == diag.Error && !known {
		s.refused[d.Span()] = d.Key()
	}
	s.report(d)
}

func (s *stack) listResources() {
	s.byID = make(map[string]*resource, s.Template.Get("Resources").Len())
	for at := range entries(s.Template, "Resources") {
		r := &resource{Cursor: at, index: len(s.resources), typeName: at.Node.Get("Type").Text()}
		r.on, r.guard = s.solver.GuardOf(at.Node)
		var err error
		if r.schema, err = s.schemas.Lookup(r.typeName); err != nil {
			s.err = err
		}
		s.resources = append(s.resources, r)
		s.byID[r.id()] = r
	}
}

func (s *stack) checkProperties() {
	// CloudFormation does not look into a resource that it will not create, though it wants a type that it knows.
	// The values of such a resource may well be placeholders, but a misspelt name is wrong with any inputs.
	dormant := check.Checker{Schemas: s.schemas, Logic: logic.Conditions{}.Solver(nil), Report: func(d *diag.Diagnostic) {
		if d.Code() == diag.PropertyUnknown && d.Severity() == diag.Error {
			d = d.AsWarning()
			d = d.Rewordf("%s, which will fail once the resource is switched on", d.Message())
			s.report(d)
		}
	}}
	for _, r := range s.resources {
		checker := &s.checker
		if r.on == logic.False && r.schema != nil {
			checker = &dormant
		}
		_, _ = checker.Resource(r.Cursor) // listResources has the error
		if s.isServerless(r) {
			s.checkServerless(r)
		} else if r.on != logic.False {
			s.checkServiceRules(r)
		}
	}
}

// resultOf tells what a function gives. For a Ref or an Fn::GetAtt, that depends on what it names.
func (s *stack) resultOf(function *tree.Node) lang.Kind {
	if result := lang.FunctionOf(function).Result; result != lang.Any {
		return result
	}
	for reference := range function.References() {
		p, r := s.Parameters.Lookup(reference.Name), s.byID[reference.Name]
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
