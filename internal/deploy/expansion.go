package deploy

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/tree"
)

// An Expansion is what came of a deployment. It never changes.
type Expansion struct {
	Deployment *Deployment
	// Document is nil if the template could not be read.
	Document *engine.Document
	// Result is empty if the template or the inputs have errors: any further fault would be a guess.
	*engine.Result
	// Unfolded are the diagnostics of the expansion itself, with one for each loop iteration that has a problem.
	Unfolded []*diag.Diagnostic
	// Nested are the edges to its nested stacks, if it was made by ExpandNested.
	Nested []*Edge

	// inputProblems are those of the project, the inputs and the template's text.
	inputProblems []*diag.Diagnostic
	passed        passing
	// children has the nested stack of each resource that has just one. outputReads has, by the key of an entry,
	// the reads of the outputs that it uses.
	children    map[string]*Expansion
	outputReads map[*tree.Node][]eval.Read
	// choiceReads has, for a resource with no such child, the reads that may give it one for other inputs.
	choiceReads map[string][]eval.Read
	// The rest is for linking its expressions. All the stacks of an operation share the lock.
	linking   *sync.Mutex
	ctx       context.Context
	evaluator *eval.Evaluator
	indexes   tree.Indexes
	linked    map[tree.Reference]*tree.Node
}

// Expand runs the deployment's macros and transforms. What it and the engine's Keeper report goes to diags.
func (d *Deployment) Expand(ctx context.Context, options engine.Options, diags *diag.Collector) *Expansion {
	document, problems := d.Source.Parse()
	x := &Expansion{Deployment: d, Document: document, Result: &engine.Result{}}
	x.inputProblems = slices.Concat(d.Project.Problems, problems, d.Problems)
	settings, secrets := d.Settings, d.snapshot.Secrets
	settings.Secrets = slices.Concat(settings.Secrets, d.LearnSecrets())
	isFirst := options.Scenario == nil || options.Scenario.Chosen == nil
	if refusal := d.refusal.Load(); refusal != nil && isFirst && d.Parent == nil {
		x.inputProblems = append(x.inputProblems, refusal)
	}
	if !diag.HasErrors(x.inputProblems) {
		x.Result = engine.Expand(ctx, document, settings, options, diags)
		x.Unfolded = diags.All()
		d.literals.note(x)
	}
	isOverLimit := func(d *diag.Diagnostic) bool { return d.Code() == diag.LimitExceeded && d.Severity() == diag.Error }
	if at := slices.IndexFunc(x.Unfolded, isOverLimit); at >= 0 && isFirst {
		d.refusal.Store(x.Unfolded[at])
	}
	if x.Parameters != nil && isFirst && !settings.RevealSecrets {
		secrets.DeclareAll(x.Parameters) // a macro can declare more of them
		secrets.Learn(x.Parameters, d.Parent == nil)
	}
	return x
}

// LearnSecrets returns the names of the user's values that any template so far, or any of the project, declares
// NoEcho, and has those values masked.
func (d *Deployment) LearnSecrets() []string {
	if d.Parent != nil || d.Settings.RevealSecrets || len(d.Settings.Parameters) == 0 {
		return nil
	}
	d.Source.Parse() // which declares its secrets
	if s := d.snapshot; s.isWorkTree && d.Project.HasFile() {
		_, _ = s.searchedForSecrets.Get(d.Project, func() (bool, error) {
			for _, name := range d.Project.Templates() {
				if t := s.Template(s.Files, name); t.MayDeclareSecret() {
					t.Parse()
				}
			}
			return true, nil
		})
	}
	return d.snapshot.Secrets.Among(d.Settings.Parameters)
}

// LearnNestedSecrets is for a command that shows one stack alone: a nested one may declare a given name NoEcho.
func (x *Expansion) LearnNestedSecrets(ctx context.Context) {
	if x != nil && x.Deployment.Parent == nil && x.Deployment.snapshot.Secrets.HasExposed() &&
		slices.ContainsFunc(x.Template.Get("Resources").Members(), HasTemplate) {
		x.Deployment.withoutOutsideMacros().ExpandNested(ctx, nil)
	}
}

// Evaluate expands the deployment as far as its inputs allow, with or without the transform.
// Without a scenario, no input is open.
func (d *Deployment) Evaluate(ctx context.Context, scenario *engine.Scenario) *Expansion {
	return d.Expand(ctx, engine.Options{Policy: eval.Everything, Scenario: scenario}, &diag.Collector{})
}

// Reads returns what an expansion of the deployment reads for the defaults. It runs neither the transform nor an
// outside macro.
func (d *Deployment) Reads(ctx context.Context) engine.Reads {
	d = d.withoutOutsideMacros()
	d.Settings.Skip = append(d.Settings.Skip, lang.LanguageExtensions)
	return d.Expand(ctx, engine.Options{Scenario: &engine.Scenario{}}, &diag.Collector{}).Reads
}

func (d *Deployment) withoutOutsideMacros() *Deployment {
	return d.With(func(s *engine.Settings) {
		s.Skip = slices.AppendSeq(slices.AppendSeq(slices.Clone(s.Skip), maps.Keys(s.Macros)), maps.Keys(s.Withheld))
	})
}

// InputProblems returns the problems of the project, the inputs and the template's text.
func (x *Expansion) InputProblems() []*diag.Diagnostic { return x.inputProblems }

// Diagnostics returns each problem of the inputs and of the expansion once, in source order.
func (x *Expansion) Diagnostics() []*diag.Diagnostic {
	return diag.Fold(slices.Concat(x.inputProblems, x.Unfolded))
}

// Origins returns a new index between the places of the result and of the source.
func (x *Expansion) Origins(ctx context.Context) *origin.Index {
	return origin.NewIndex(x.Template, func() *eval.Trace { return x.Trace(ctx) })
}
