// Package engine runs a template through its macros and transforms, in CloudFormation's order.
// Every command, and the public package transform, expands templates through Expand.
package engine

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// LanguageExtensions is the name of the transform that cfnx emulates.
const LanguageExtensions = "AWS::LanguageExtensions"

// Options say what an expansion is for.
type Options struct {
	Policy eval.Policy
	// Trace, if set, records each step of the evaluation.
	Trace *eval.Trace
	// Unguarded leaves it to the caller to Guard the inputs that the policy Minimal freezes.
	Unguarded bool
}

// A Result is an expanded template. After errors it holds tree.Failed nodes where a value could not
// be made, and a loop that could not be expanded is still there, with a Failed value.
type Result struct {
	// Template is the outcome. Under the policy Everything it is folded even without the transform.
	Template *tree.Node
	// Processed is what CloudFormation would go on to check: Template before that extra folding.
	Processed *tree.Node
	// Inlined is the source with the results of its inline macros in place.
	Inlined *tree.Node
	// Pending names the transforms and inline macros that did not run, and so are still in the template.
	Pending []string
	// Transformed says that the template declares AWS::LanguageExtensions.
	Transformed bool
	Parameters  *params.Set
	// Evaluator made Template, and knows its conditions. Under Everything it is nil only if Template is Failed.
	Evaluator *eval.Evaluator
}

// A run is one expansion.
type run struct {
	Result
	Settings
	Options
	ctx      context.Context
	document *Document
	diags    *diag.Collector

	// entries are the calls of the Transform section, and staying those that did not run.
	entries, staying []call
	// bound is the Parameters section that Result.Parameters was read from.
	bound *tree.Node
	// evaluated is the template that Result.Evaluator was made for, and folded what came of it, if anything.
	evaluated, folded *tree.Node

	jmespath                macros.Macro
	calls, generated        int
	notedInputs, notedProbe bool
}

// Expand runs a template's macros and transforms.
func Expand(ctx context.Context, document *Document, settings Settings, options Options, diags *diag.Collector) *Result {
	r := &run{Settings: settings, Options: options, ctx: ctx, document: document, diags: diags}
	diags.Register(document.File, document.Root)
	r.runSafely()
	return &r.Result
}

func (r *run) runSafely() {
	defer func() {
		if crash := recover(); crash != nil {
			r.Template = tree.NewFailed(r.document.Root.Origin())
			r.diags.Add(diag.Crash(r.document.Root.Span(), crash, debug.Stack()))
		}
	}()
	r.phases()
}

// phases is the order in which things happen to a template.
func (r *run) phases() {
	root := r.document.Root
	r.Template = root.With("Transform", nil)
	r.entries = r.parseCalls(root.Get("Transform"))
	r.Transformed = slices.ContainsFunc(r.entries, r.isLanguageExtensions)
	r.bind()

	r.runInlineCalls()
	r.Inlined = r.Template
	for i, entry := range r.entries {
		if r.Template.Kind() != tree.Map {
			return
		}
		if r.isLanguageExtensions(entry) {
			r.languageExtensions(entry)
		} else {
			r.runEntry(entry, slices.ContainsFunc(r.entries[i:], r.isLanguageExtensions))
		}
	}
	if r.Template.Kind() != tree.Map {
		return
	}
	params.CheckNames(&r.Inputs, r.diags, root.Get("Parameters"), r.Template.Get("Parameters"))
	if !r.Transformed && !slices.Contains(r.Pending, LanguageExtensions) {
		eval.ReportMissingTransform(r.Template, r.missingTransformAdvice(), r.diags)
	}

	r.Processed = r.Template
	switch {
	case r.Policy == eval.Everything && r.Template != r.folded:
		r.fold(false)
	case r.Policy == eval.Minimal:
		r.retypeFrozenLists()
		if !r.Unguarded && r.diags.Errors() == 0 {
			r.Template = Guard(r.Template, []Served{r.Frozen()}, r.diags)
		}
	}
	r.restoreTransformSection()
}

func (r *run) isLanguageExtensions(entry call) bool {
	return entry.name == LanguageExtensions && !slices.Contains(r.Skip, entry.name)
}

// bind gives the parameters their values, again if a macro has changed their declarations.
func (r *run) bind() {
	if section := r.Template.Get("Parameters"); r.Parameters == nil || section != r.bound {
		r.Parameters, r.bound = params.Bind(section, &r.Inputs, r.diags), section
	}
}

// newEvaluator returns an evaluator for the template as it now stands.
func (r *run) newEvaluator(asTransform bool) *eval.Evaluator {
	r.bind()
	options := eval.Options{Policy: r.Policy, Transform: asTransform, RevealSecrets: r.RevealSecrets, IsListAttribute: isListAttribute, Trace: r.Trace}
	evaluator := eval.New(r.Template, r.Parameters, options, r.diags)
	if r.Evaluator != nil {
		evaluator.Inherit(r.Evaluator)
	}
	r.Evaluator, r.evaluated = evaluator, r.Template
	return evaluator
}

func isListAttribute(resourceType, name string) bool {
	if t := schema.Lookup(resourceType); t != nil {
		attribute, ok := t.Attribute(name)
		return ok && attribute.Kinds == schema.List
	}
	return false
}

func (r *run) fold(asTransform bool) {
	r.Template = r.newEvaluator(asTransform).Template()
	r.folded = r.Template
}

func (r *run) languageExtensions(entry call) {
	r.noteOrder(entry)
	errors := r.diags.Errors()
	r.fold(true)
	if r.Policy == eval.Everything || r.diags.Errors() > errors {
		return
	}
	r.Evaluator.NoteUnsupplied()
	for _, left := range eval.Extensions(r.Template) {
		if r.Policy == eval.Minimal {
			r.diags.Add(diag.Errorf(codeCannotKeep, left.At.Span(), "%s needs the transform, and cannot be rewritten without it", left.What).At(left.Cursor))
			continue
		}
		r.diags.Add(diag.Notef(codeTransformStays, left.At.Span(), "the output still declares %s, because the inputs do not settle %s", LanguageExtensions, left.What).At(left.Cursor))
		r.staying = append(r.staying, entry)
		return
	}
}

func (r *run) missingTransformAdvice() string {
	misspelt := diag.Closest(LanguageExtensions, slices.Values(r.Pending))
	switch isJSON := r.document.Format == syntax.JSON; {
	case misspelt != "":
		return "correct " + misspelt + " in Transform"
	case r.document.Root.Get("Transform") != nil:
		return "make Transform a list, and add " + LanguageExtensions + " to it, before AWS::Serverless-2016-10-31 if that is there"
	case isJSON:
		return `add this line at the top level: "Transform": "` + LanguageExtensions + `",`
	}
	return "add this line at the top level: Transform: " + LanguageExtensions
}
