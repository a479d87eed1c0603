// Package validate finds what would stop a deployment: it expands a template, and then makes the
// checks that CloudFormation makes on the result. What cannot be decided offline is no failure.
package validate

import (
	"context"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/deduce"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Options configure the checks. The zero Options are ready.
type Options struct {
	// Schemas are those of --schemas, or nil for the embedded ones.
	Schemas *schema.Set
	// templates, if set, keeps nested templates from being read again by later calls.
	templates *templateCache
}

// A Report is what is known of a stack after its checks.
type Report struct {
	*engine.Result
	// Err is a file among Options.Schemas that could not be read.
	Err error

	// claims are the names that the stack and its nested stacks are sure to take.
	claims []claim
	// nested are the files of its nested stacks.
	nested []*source.File
}

// Stack expands one stack and checks it, with its nested stacks. It leaves all that it and the
// engine have to say in diags; Findings picks out what answers "will this deploy?".
func Stack(ctx context.Context, document *engine.Document, settings engine.Settings, options Options, diags *diag.Collector) *Report {
	if options.templates == nil {
		options.templates = &templateCache{}
	}
	s := &stack{operation: &operation{ctx: ctx, Options: options}, document: document, settings: settings, diags: diags}
	s.run()
	return &Report{Result: s.Result, Err: s.err, claims: s.names.sure, nested: s.nestedFiles}
}

// Findings returns what has been collected, as validation sees it: a warning about something that
// CloudFormation refuses is an error, and the notes about an expansion's output are left out.
func Findings(diags *diag.Collector) []*diag.Diagnostic {
	return slices.DeleteFunc(diags.Diagnostics(), func(d *diag.Diagnostic) bool {
		if d.StopsDeployment {
			d.Severity = diag.Error
		}
		// A null that is still there after the transform has an error of its own.
		return d.Code == eval.CodeNullProperty || d.Severity == diag.Note && !isAboutDeployment(d)
	})
}

// isAboutDeployment reports whether a note tells of what was not checked, or of what CloudFormation may refuse.
func isAboutDeployment(note *diag.Diagnostic) bool {
	return note.Code == engine.CodeNoHandler || note.Code == syntax.CodeYAMLAlias
}

// An operation is what a stack shares with its nested stacks.
type operation struct {
	Options
	ctx         context.Context
	err         error
	nestedFiles []*source.File
	// resourceCount and size add up the stacks so far; stopped is set once either is too much.
	resourceCount, size int
	stopped             bool
}

// A stack is one template being checked with one set of inputs.
type stack struct {
	*operation
	*engine.Result
	parent   *stack
	document *engine.Document
	settings engine.Settings
	diags    *diag.Collector

	checker check.Checker
	logic   deduce.Logic
	// faulted holds the places of the engine's errors, and warnings its other diagnostics.
	faulted  map[source.Span]bool
	warnings map[source.Span]*diag.Diagnostic
	// refused holds the first error of the schemas at each place.
	refused  map[source.Span]*diag.Diagnostic
	mappings *tree.Index
	pending  pending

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
	on    eval.Truth
	guard *deduce.Guard
	links []link
	// child is the nested stack that the resource stands for, if that could be read.
	child *child
}

func (r *resource) id() string { return r.Key.Text() }

func (s *stack) run() {
	s.Result = engine.Expand(s.ctx, s.document, s.settings, engine.Options{Policy: eval.Everything}, s.diags)
	if s.Template.Kind() != tree.Map || s.Evaluator == nil || s.ctx.Err() != nil {
		return
	}
	s.siftEngineDiagnostics()
	s.refused = map[source.Span]*diag.Diagnostic{}
	s.logic = deduce.New(s.Evaluator, s.Parameters, s.Template.Get("Conditions"))
	s.checker = check.Checker{Schemas: s.Schemas, Report: s.reportProperty, ResultOf: s.resultOf, Logic: s.logic}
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
}

func (s *stack) siftEngineDiagnostics() {
	s.faulted, s.warnings = map[source.Span]bool{}, map[source.Span]*diag.Diagnostic{}
	resources := sync.OnceValue(func() *tree.Index { return tree.NewIndex(s.Template.Get("Resources")) })
	for _, d := range s.diags.Diagnostics() {
		switch path := d.ExpandedPath; {
		case d.Severity == diag.Error || d.StopsDeployment:
			s.faulted[d.Span] = true
		case d.Code == eval.CodePolicy && len(path) == 3 && resources().Get(path[1].Key).Get(path[2].Key).IsFunction():
			d.Severity = diag.Note // a doubt about a branch that may never be taken
		default:
			s.warnings[d.Span] = d
		}
	}
}

// report adds a diagnostic, unless the engine has one at that place or a macro may yet put it right.
func (s *stack) report(d *diag.Diagnostic) {
	if !s.faulted[d.Span] && s.pending.weigh(d) {
		s.diags.Add(d)
	}
}

func (s *stack) reportProperty(d *diag.Diagnostic) {
	// The items of a list parameter come from its declaration, but it is their use that the schema refuses.
	if path := d.ExpandedPath; len(path) > 0 && s.document.Root.Get("Parameters").Span().Covers(d.Span) {
		holder, _ := tree.Root(s.Template).Find(path[:len(path)-1])
		d.See(d.Span, "the parameter").Span = holder.Node.Span()
	}
	if d.Severity == diag.Error && s.refused[d.Span] == nil {
		s.refused[d.Span] = d
	}
	s.report(d)
}

func (s *stack) listResources() {
	s.byID = make(map[string]*resource, s.Template.Get("Resources").Len())
	for at := range entries(s.Template, "Resources") {
		r := &resource{Cursor: at, index: len(s.resources), typeName: at.Node.Get("Type").Text()}
		r.on, r.guard = s.entryCondition(at.Node)
		var err error
		if r.schema, err = s.Schemas.Lookup(r.typeName); err != nil {
			s.err = err
		}
		s.resources = append(s.resources, r)
		s.byID[r.id()] = r
	}
	s.resourceCount += len(s.resources)
	s.size += s.Template.Size()
}

// entryCondition returns whether a resource or an output is on and, if that is undecided, what it depends on.
func (s *stack) entryCondition(entry *tree.Node) (eval.Truth, *deduce.Guard) {
	condition := entry.Get("Condition")
	if condition == nil && entry.IsData() && !isUnfinished(entry) {
		return eval.True, nil
	}
	if truth, _ := s.Evaluator.Condition(condition.Text()); truth != eval.Undecided {
		return truth, nil
	}
	return eval.Undecided, &deduce.Guard{Condition: condition.Text(), Value: true}
}

func (s *stack) checkProperties() {
	// CloudFormation does not look into a resource that it will not create, though it wants a type that it knows.
	// The values of such a resource may well be placeholders, but a misspelt name is wrong with any inputs.
	dormant := check.Checker{Schemas: s.Schemas, Report: func(d *diag.Diagnostic) {
		if d.Code == check.CodePropertyUnknown && d.Severity == diag.Error {
			d.Severity = diag.Warning
			d.Message += ", which will fail once the resource is switched on"
			s.report(d)
		}
	}}
	for _, r := range s.resources {
		checker := &s.checker
		if r.on == eval.False && r.schema != nil {
			checker = &dormant
		}
		_, _ = checker.Resource(r.Cursor) // listResources has the error
		if s.isServerless(r) {
			s.checkServerless(r)
		} else if r.on != eval.False {
			s.checkServiceRules(r)
		}
	}
}

// resultOf tells whether a Ref or an Fn::GetAtt gives a list or a string.
func (s *stack) resultOf(function *tree.Node) schema.Kinds {
	for reference := range function.References() {
		p, r := s.Parameters.Lookup(reference.Name), s.byID[reference.Name]
		switch {
		case reference.Function == "Ref" && (reference.Name == notificationARNs || p != nil && p.IsList):
			return schema.List
		case reference.Function == "Ref" && (p != nil || r != nil):
			return schema.String
		case r != nil && r.schema != nil:
			attribute, _ := r.schema.Attribute(reference.Attribute)
			if attribute.Kinds == schema.List {
				return schema.List
			}
			if attribute.Kinds != schema.Any && attribute.Kinds&(schema.List|schema.Object) == 0 {
				return schema.String
			}
		}
	}
	return schema.Any
}
