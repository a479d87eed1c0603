package validate

import (
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deduce"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// mostNestedResources is CloudFormation's quota on one operation over nested stacks. Each nested stack
// is itself a resource, so this also bounds the work on templates that fan out.
const mostNestedResources = 2500

// A templateCache holds the nested templates of one project, each read once. It is safe for concurrent use.
type templateCache struct{ byName sync.Map }

type loaded struct {
	document    *engine.Document
	diagnostics []*diag.Diagnostic
	err         error
}

// load reads a file. A path and an S3 address may name one file, and yet only one of them be allowed to read it.
func (t *templateCache) load(name string, files source.Loader, inS3 bool) loaded {
	type key struct {
		name string
		inS3 bool
	}
	read, _ := t.byName.LoadOrStore(key{name, inS3}, sync.OnceValue(func() loaded {
		file, err := files.Load(name)
		if err != nil {
			return loaded{err: err}
		}
		var diags diag.Collector
		document := engine.Load(file, &diags)
		return loaded{document: document, diagnostics: Findings(&diags)}
	}))
	return read.(func() loaded)()
}

// A child is what its parent needs to know of a nested stack.
type child struct {
	file string
	// outputs has the key of each output, and off those whose condition is false.
	outputs *tree.Index
	off     map[string]bool
}

func (s *stack) checkNestedStacks() {
	for _, r := range s.resources {
		property := "TemplateURL"
		if r.typeName == sam.TypePrefix+"Application" {
			property = "Location"
		} else if r.typeName != "AWS::CloudFormation::Stack" {
			continue
		}
		location, found := r.Find(tree.PathOf("Properties", property))
		if found && r.on != eval.False && s.pending.macro == "" {
			s.checkNestedAt(r, location, r.guard)
		}
	}
}

// checkNestedAt checks each template that a location may turn out to name.
func (s *stack) checkNestedAt(r *resource, location tree.Cursor, within *deduce.Guard) {
	if s.stopped || s.ctx.Err() != nil {
		return
	}
	if s.logic.EachBranch(location, within, func(branch tree.Cursor, within *deduce.Guard) { s.checkNestedAt(r, branch, within) }) {
		r.child = nil // which outputs it has is undecided too
	} else if document := s.loadChild(location); document != nil {
		s.checkChild(r, location, document, within)
	}
}

// inS3Form returns the s3:// address of an object that is given by its URL, and any other location as it is.
func inS3Form(location string) string {
	address, err := url.Parse(location)
	if err != nil || !strings.Contains(location, "://") || address.Scheme == "s3" || !strings.Contains(address.Host, ".amazonaws.") {
		return location
	}
	// The bucket is in the host or else in the path, and may itself be named "s3".
	host := "." + address.Host
	end := max(strings.LastIndex(host, ".s3."), strings.LastIndex(host, ".s3-"))
	if end < 0 {
		return location
	}
	return "s3://" + strings.TrimLeft(host[:end]+address.Path, "./")
}

func (s *stack) loadChild(location tree.Cursor) *engine.Document {
	locator := include.Macro{Template: s.document.File, Files: s.settings.Files, Buckets: s.settings.Buckets}
	name, files := locator.Locate(inS3Form(location.Node.Text()))
	if files == nil || strings.Contains(location.Node.Text(), tree.DynamicPrefix) {
		return nil
	}
	inS3 := strings.Contains(location.Node.Text(), "://")
	read := s.templates.load(name, files, inS3)
	if read.err != nil {
		d := diag.Errorf(codeNestedTemplate, location.Node.Span(), "%v", read.err).At(location)
		if errors.Is(read.err, source.ErrOutsideRoot) {
			d.Severity, d.Message = diag.Warning, "the nested stack is not checked: "+d.Message
			d.Helpf("if you trust the template, widen the root with --root")
		} else if errors.Is(read.err, fs.ErrNotExist) && !inS3 {
			d.Helpf("a relative path starts from the template's folder")
		}
		s.report(d)
	}
	for _, d := range read.diagnostics {
		own := *d // the original is shared with other runs
		own.Details = slices.Clip(own.Details)
		s.diags.Add(&own)
	}
	return read.document
}

func (s *stack) checkChild(r *resource, location tree.Cursor, document *engine.Document, within *deduce.Guard) {
	arguments, _ := r.Find(tree.PathOf("Properties", "Parameters"))
	if arguments.Key.Text() != "Parameters" {
		arguments = tree.Cursor{}
	}
	nested := &stack{operation: s.operation, parent: s, document: document, settings: s.settings, diags: &diag.Collector{}}
	nested.settings.StackName, nested.settings.StackID = "", ""
	nested.settings.Parameters = givenTo(document, arguments.Node)
	if !s.mayDescend(location, nested, within == nil) {
		return
	}
	s.nestedFiles = append(s.nestedFiles, document.File)
	nested.run()
	for _, d := range Findings(nested.diags) {
		if d.Code == params.CodeUnknown {
			continue // checkChildParameters says it as an error
		}
		if d.Code == eval.CodeValueNeeded {
			d.Severity = diag.Warning
			d.Help = "cfnx cannot tell what the parent passes, so what depends on it is not checked"
		}
		if len(d.Details) < mostLinks {
			d.Details = append(d.Details, diag.Detail{Label: "in", Text: "the nested stack " + r.id() + " (" + location.Node.Span().From(d.Span) + ")"})
		}
		s.diags.Add(d)
	}
	if nested.byID == nil || nested.pending.macro != "" {
		return
	}
	s.checkChildParameters(r, arguments, nested, within)
	r.child = nested.asChild()
	for _, c := range nested.names.sure {
		c.owner = r.id() + "." + c.owner
		if c.meaning == literal {
			s.take(c, within)
		}
	}
}

// givenTo returns the values that a parent passes. Those that are not known before deployment are Missing.
func givenTo(document *engine.Document, arguments *tree.Node) (given []params.Given) {
	if arguments.IsFunction() || isUnfinished(arguments) {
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

// mayDescend reports whether a nested stack is to be expanded: not if it repeats one around it, or the operation is too large.
func (s *stack) mayDescend(location tree.Cursor, nested *stack, isCertain bool) bool {
	sameValue := func(a, b params.Given) bool { return a.Name == b.Name && a.Value == b.Value }
	depth := 0
	for outer := s; outer != nil; outer, depth = outer.parent, depth+1 {
		if outer.document == nested.document && slices.EqualFunc(outer.settings.Parameters, nested.settings.Parameters, sameValue) {
			if isCertain {
				s.report(diag.Errorf(codeNestedTemplate, location.Node.Span(), "%s is nested within itself without end", nested.document.File.Name).At(location))
			}
			return false
		}
	}
	switch {
	case s.resourceCount > mostNestedResources:
		s.report(diag.Errorf(codeQuota, location.Node.Span(), "the nested stacks have more than %s resources, which is the quota for one operation; the rest are not checked",
			grouped(mostNestedResources)).At(location))
	case s.size > limit.Text || depth > limit.Depth:
		s.report(diag.Errorf(diag.LimitExceeded, location.Node.Span(), "the nested stacks pass the limit of %d MB or %d levels", limit.Text>>20, limit.Depth).At(location))
	default:
		return true
	}
	s.stopped = true
	return false
}

func (s *stack) checkChildParameters(r *resource, arguments tree.Cursor, nested *stack, within *deduce.Guard) {
	declared, file := nested.Template.Get("Parameters"), nested.document.File.Name
	if arguments.Node != nil && !arguments.Node.IsData() || isUnfinished(arguments.Node) || isUnfinished(declared) {
		return
	}
	passed, warned, given := map[string]bool{}, false, s.logic.Given(within)
	for at := range members(arguments) {
		if given.Choose(at.Node).IsNoValue() {
			continue
		}
		name := at.Key.Text()
		passed[name] = true
		if nested.Parameters.Lookup(name) == nil {
			d := diag.Errorf(codeNestedParameter, at.Key.Span(), "%s has no parameter %s", file, diag.Quote(name)).At(at).
				AWSf("Parameters: [%s] do not exist in the template", name)
			meant := s.diags.Suggest(name, declared.Keys())
			passed[meant] = true
			s.report(d.DidYouMean(meant, declared.Member(meant).Key.Span()))
		} else if id := s.firstResourceIn(at.Node); nested.Transformed && id != "" && !warned {
			warned = true
			s.report(diag.Warningf(codeNestedChangeSet, at.Node.Span(), "a change set that includes nested stacks fails here: %s has %s, and %s is not known until %s exists",
				file, engine.LanguageExtensions, name, id).At(at).
				Helpf("create the change set without nested stacks, or nest the output of cfnx expand --keep-parameters").
				AWSf("Usage of {{IntrinsicFunction:<path>}} is not allowed."))
		}
	}
	missing := map[string]bool{}
	for _, p := range nested.Parameters.Declared {
		if !passed[p.Name] && p.Attribute("Default") == nil {
			missing[p.Name] = true
		}
	}
	if names := slices.Sorted(maps.Keys(missing)); len(names) > 0 {
		s.report(diag.Errorf(codeNestedParameter, r.Key.Span(), "%s passes no value for %s, which %s needs", r.id(), diag.List(names, "and"), file).
			At(r.Cursor).AWSf("Parameters: [%s] must have values", strings.Join(names, ", ")))
	}
}

func (s *stack) asChild() *child {
	outputs := s.Template.Get("Outputs")
	if isUnfinished(outputs) {
		return nil
	}
	c := &child{file: s.document.File.Name, outputs: tree.NewIndex(outputs), off: map[string]bool{}}
	for _, output := range outputs.Members() {
		on, _ := s.entryCondition(output.Value)
		c.off[output.Name()] = on == eval.False
	}
	return c
}

func (s *stack) checkChildOutput(at tree.Cursor, reference tree.Reference, target *resource, name string, within *deduce.Guard) {
	c := target.child
	d := diag.Errorf(codeNestedOutput, s.spanOf(at.Node, reference), "%s has no output %s", c.file, diag.Quote(name)).At(at)
	switch output := c.outputs.Member(name); {
	case output.Key == nil:
		meant := s.diags.Suggest(name, tree.Names(c.outputs.Members()))
		s.report(d.DidYouMean(meant, c.outputs.Member(meant).Key.Span()))
	case c.off[name] && within == nil:
		d.Message = "output " + name + " of " + c.file + " is switched off"
		s.report(d.See(output.Value.Get("Condition").Span(), "its condition"))
	}
}
