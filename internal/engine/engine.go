// Package engine runs a template through its macros and transforms, in CloudFormation's order.
// Every command, and the public package transform, expands templates through Expand.
package engine

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/internal/validate/sourcecheck"
	"github.com/cfnx/cfnx/macros"
)

// Settings are everything, besides the template, that decides an expansion.
type Settings struct {
	params.Inputs
	include.Locator
	// Macros are the outside macros that may run.
	Macros macros.Registry
	// Withheld are the macros that the project file names, but that may not run without --allow-macros.
	Withheld map[string]config.Named
	// Skip are the macros whose calls stay in the template.
	Skip []string
	// RevealSecrets treats NoEcho parameters like any other.
	RevealSecrets bool
}

// Options say what an expansion is for.
type Options struct {
	Policy eval.Policy
	// Keeper, if set, keeps the parameters in the output instead of putting in their values.
	Keeper Keeper
	// Scenario, if set, opens the inputs that the settings name. Without it, each takes its default.
	Scenario *Scenario
}

// A Keeper is an eval.Rewriter that is also told of each call of an outside macro.
type Keeper interface {
	eval.Rewriter
	AfterMacro(name *tree.Node)
	// KnowsReadsOf reports whether the user has listed all the inputs that a macro reads.
	KnowsReadsOf(macro string) bool
}

// Reads are what an expansion read besides its template. With the same template and reads, it gives the same result.
type Reads struct {
	// Files maps each location that was included to its file, or to nil if that could not be read.
	Files map[string]*source.File
	// Inputs are the parameters and pseudo parameters whose values were used. An outside macro gets them all.
	// The list may have repeats.
	Inputs []*params.Parameter
	// Macros are those that the template calls, whether or not they ran.
	Macros map[string]bool
	// MacrosVary says that the arguments of a built-in macro depend on open inputs.
	MacrosVary bool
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
	Conditions  logic.Conditions
	Reads       Reads
	// Observed is filled in only for a scenario.
	Observed Observed

	// tool names a program that may change anything in the template before it is deployed, if there is one.
	tool string
	// options are those of the last evaluation, and each of the passes repeats one evaluation.
	options eval.Options
	passes  []func(context.Context, *eval.Trace)
}

// Trace evaluates the template again, to record each step. It calls no macro.
func (r *Result) Trace(ctx context.Context) *eval.Trace {
	trace := &eval.Trace{}
	for _, pass := range r.passes {
		pass(ctx, trace)
	}
	return trace
}

// Evaluator returns a new evaluator of the expanded template, for the parts that an expansion leaves alone.
func (r *Result) Evaluator(ctx context.Context, diags *diag.Collector) *eval.Evaluator {
	options := r.options
	if options.Observations != nil {
		options.Observations = &eval.Observations{}
	}
	return eval.New(ctx, r.Template, r.Parameters, options, diags)
}

// A run is one expansion.
type run struct {
	Result
	Settings
	Options
	ctx      context.Context
	document *Document
	diags    *diag.Collector

	// staying are the entries of the Transform section that did not run.
	staying []call
	// bound is the Parameters section that Result.Parameters was read from.
	bound *tree.Node
	// evaluator is the latest one, and evaluated is its template. folded is the result of the latest fold.
	evaluator         *eval.Evaluator
	evaluated, folded *tree.Node
	// recorded counts the parameters of that evaluator which are among the Reads.
	recorded int

	// macroFollows says that a macro has yet to get the whole template.
	macroFollows       bool
	calledWithDefaults []string

	// sent is what outside macros get, and pinned is the latest set whose secrets are among the settings.
	sent   *sentInputs
	pinned *params.Set

	indexes          tree.Indexes
	jmespath         macros.Macro
	calls, generated int
	firstRequest     sync.Once
	hasNotedSecrets  bool
}

// Expand runs a template's macros and transforms.
func Expand(ctx context.Context, d *Document, settings Settings, options Options, diags *diag.Collector) (x *Result) {
	r := &run{Settings: settings, Options: options, ctx: ctx, document: d, diags: diags}
	r.Reads = Reads{Files: map[string]*source.File{}, Macros: map[string]bool{}}
	if r.Scenario == nil {
		r.Open = params.Openness{}
	} else {
		r.Open.Chosen, r.Observed.InEntry = r.Scenario.Chosen, map[[2]string][]eval.Read{}
	}
	defer func() {
		if crash := recover(); crash != nil {
			r.Template = r.fail(d.Root, diag.Crash(d.Root.Span(), crash, debug.Stack()))
			x = new(r.Result)
		}
	}()
	r.phases()
	return new(r.Result)
}

// fail reports a problem, and returns the Failed node that replaces n.
func (r *run) fail(n *tree.Node, problem *diag.Diagnostic) *tree.Node {
	r.diags.Add(problem)
	return tree.NewFailed(n.Origin())
}

// phases is the order in which things happen to a template.
func (r *run) phases() {
	root := r.document.Root
	r.Template = r.document.body
	entries := r.parseCalls(root.Get("Transform"))
	r.Transformed = slices.ContainsFunc(entries, r.isLanguageExtensions)
	r.bind()

	r.noteTool()
	r.runInlineCalls()
	r.Inlined = r.Template
	for i := 0; i < len(entries) && r.Template.Kind() == tree.Map; i++ {
		if r.isLanguageExtensions(entries[i]) {
			r.macroFollows = slices.ContainsFunc(entries[i+1:], func(c call) bool { return r.handler(c) != nil })
			r.languageExtensions(entries[i])
		} else {
			r.runEntry(entries[i], slices.ContainsFunc(entries[i:], r.isLanguageExtensions))
		}
	}
	if r.Template.Kind() != tree.Map {
		return
	}
	params.CheckNames(&r.Inputs, r.diags, root.Get("Parameters"), r.Template.Get("Parameters"))
	if !r.Transformed && !slices.Contains(r.Pending, lang.LanguageExtensions) {
		r.checkAsWritten(r.Template, func() {
			sourcecheck.ReportMissingTransform(r.Template, r.missingTransformAdvice(), r.diags)
		})
	}

	r.Processed, r.macroFollows = r.Template, false
	if r.Policy == eval.Everything && r.Template != r.folded {
		r.fold(eval.Options{})
	}
	r.restoreTransformSection()
}

func (r *run) isLanguageExtensions(entry call) bool {
	return entry.name == lang.LanguageExtensions && !slices.Contains(r.Skip, entry.name)
}

// bind gives the parameters their values. It does so again if a macro has changed their declarations.
func (r *run) bind() {
	if section := r.Template.Get("Parameters"); r.Parameters == nil || section != r.bound {
		r.Parameters, r.bound = params.Rebind(r.document.bound.Load(), section, &r.Inputs, r.diags), section
		r.document.bound.Store(r.Parameters)
	}
}

// resetEvaluator makes an evaluator for the current template.
func (r *run) resetEvaluator(options eval.Options) {
	r.bind()
	options.Policy, options.Rewriter = r.Policy, r.Keeper
	options.RevealSecrets, options.IsListAttribute = r.RevealSecrets, isListAttribute
	options.Observations = r.observe()
	if r.Scenario != nil && r.Scenario.JSONAsMap && !r.macroFollows {
		options.TakesMap = takesMap
	}
	r.evaluated, r.options, r.recorded = r.Template, options, 0
	r.evaluator = eval.New(r.ctx, r.Template, r.Parameters, options, r.diags)
}

// record notes what the evaluator has read, and how Result.Trace can repeat its work.
func (r *run) record(work func(*eval.Evaluator)) {
	used := r.evaluator.UsedParameters()
	r.Reads.Inputs, r.recorded = append(r.Reads.Inputs, used[r.recorded:]...), len(used)
	template, parameters, options := r.evaluated, r.Parameters, r.options
	if r.Keeper != nil {
		options.Rewriter, options.Policy = nil, eval.Everything
	}
	r.passes = append(r.passes, func(ctx context.Context, trace *eval.Trace) {
		traced := options
		traced.Trace, traced.Observations = trace, nil
		work(eval.New(ctx, template, parameters, traced, &diag.Collector{}))
	})
}

func isListAttribute(resourceType, name string) bool {
	if t := schema.Lookup(resourceType); t != nil {
		attribute, ok := t.Attribute(name)
		return ok && attribute.Kinds == schema.List
	}
	return false
}

func takesMap(resourceType string, property tree.Path) bool {
	t := schema.Lookup(resourceType)
	return t != nil && t.TakesJSONAsMap(property)
}

func (r *run) fold(options eval.Options) {
	r.resetEvaluator(options)
	r.Template = r.evaluator.Template()
	r.folded, r.Conditions = r.Template, r.evaluator.Conditions()
	r.record(func(e *eval.Evaluator) { e.Template() })
}

func (r *run) languageExtensions(entry call) {
	r.noteOrder(entry)
	written, errors := r.Template, r.diags.Errors()
	r.fold(eval.Options{Transform: true})
	r.checkAsWritten(written, func() { sourcecheck.Check(written, r.Template, r.Keeper == nil, r.diags) })
	if r.Policy == eval.Everything || r.diags.Errors() > errors {
		return
	}
	if r.Keeper == nil {
		r.evaluator.NoteUnsupplied()
	}
	for _, left := range lang.UsesOfTransform(r.Template) {
		switch {
		case !lang.SectionNamed(left.Path[0].Key).Folded:
		case r.Keeper != nil:
			r.diags.Add(diag.Errorf(diag.CannotKeep, left.At.Span(),
				"%s needs the transform, and cannot be rewritten without it", left.What).At(left.Cursor))
		default:
			r.diags.Add(diag.Notef(diag.TransformStays, left.At.Span(), "the output still declares %s, "+
				"because the inputs do not settle %s", lang.LanguageExtensions, left.What).At(left.Cursor))
			r.staying = append(r.staying, entry)
			return
		}
	}
}

func (r *run) missingTransformAdvice() string {
	switch misspelt := diag.Closest(lang.LanguageExtensions, slices.Values(r.Pending)); {
	case misspelt != "":
		return "correct " + misspelt + " in Transform"
	case r.document.Root.Get("Transform") != nil:
		return "make Transform a list, and add " + lang.LanguageExtensions + " to it, " +
			"before " + sam.Transform + " if that is there"
	case r.document.Format == syntax.JSON:
		return `add this line at the top level: "Transform": "` + lang.LanguageExtensions + `",`
	}
	return "add this line at the top level: Transform: " + lang.LanguageExtensions
}
