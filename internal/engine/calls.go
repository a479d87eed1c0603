package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

const jmesPath = "JMESPath"

// A call is one use of a macro: an entry of the Transform section, or of an Fn::Transform.
type call struct {
	name string
	lang.Call
	// origin goes into the span of each node that the macro makes.
	origin *source.Call
}

func (c call) span() source.Span { return c.Name.Span() }

func badLayout(at *tree.Node, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.MacroLayout, at.Span(), format, args...)
}

// parseCalls reads a name, a map with Name and Parameters, or a list of those. It leaves out what it reports.
func (r *run) parseCalls(written *tree.Node) (calls []call) {
	entries := lang.Calls(written)
	if written != nil && written.Kind() == tree.Null {
		entries = []lang.Call{{Written: written, Name: written}}
	}
	for _, entry := range entries {
		c := call{Call: entry}
		switch kind := c.Parameters.Kind(); {
		case c.Name == nil:
			d := badLayout(c.Written, "this macro call has no Name")
			r.diags.Add(r.diags.SuggestKey(d, "Name", c.Written).AWS(diag.AWSMacroNameMissing))
		case c.Name.Kind() != tree.String:
			r.diags.Add(badLayout(c.Name, "the name of a macro must be a plain string, not %s", c.Name.Describe()).
				AWS(diag.AWSMacroNameNotString))
		case kind != tree.Map && kind != tree.Null:
			r.diags.Add(badLayout(c.Parameters, "the Parameters of a macro call must be a map, not %s", kind))
		default:
			c.name, c.origin = c.Name.Text(), &source.Call{Macro: c.Name.Text(), Span: c.span()}
			calls, r.Reads.Macros[c.name] = append(calls, c), true
		}
	}
	return calls
}

// handler returns what serves a call, or nil.
func (r *run) handler(c call) macros.Macro {
	switch {
	case slices.Contains(r.Skip, c.name):
		return nil
	case r.Macros[c.name] != nil:
		return r.Macros[c.name]
	case c.name == include.Name:
		return include.Macro{Locator: r.Locator, Call: c.origin, From: r.document.File, Read: r.Reads.Files,
			Diags: r.diags}
	case c.name == jmesPath:
		if r.jmespath == nil {
			r.jmespath = macros.JMESPath()
		}
		return r.jmespath
	}
	return nil
}

// mayStay reports on a call that has no handler, and says whether the expansion can go on without it.
// It cannot if the transform comes later, because the transform would not get the template that it gets in AWS.
func (r *run) mayStay(c call, at tree.Cursor, beforeExtensions bool) bool {
	d := diag.Notef(diag.MacroNotRun, c.span(), "macro %s has no handler, so its call stays in the template", c.name).
		Helpf("to run it, give --macro %s=SPEC or --macros-from TEMPLATE", c.name)
	known := slices.Concat(hostedTransforms, []string{jmesPath}, slices.Sorted(maps.Keys(r.Macros)))
	meant := diag.Closest(c.name, slices.Values(known))
	isFirst := !slices.Contains(r.Pending, c.name)
	if isFirst {
		r.Pending = append(r.Pending, c.name)
	}
	switch where, withheld := r.Withheld[c.name]; {
	case slices.Contains(r.Skip, c.name) || slices.Contains(hostedTransforms, c.name) && !withheld:
		if r.Keeper == nil {
			return true
		}
		d = diag.Notef(diag.TransformStays, c.span(),
			"%s stays in the template, so a service-managed stack set still refuses it", c.name)
	case withheld:
		d = d.Rewordf("macro %s is set up in the project file, whose macros run only with --allow-macros", c.name).
			Helpf("if you trust this branch, give --allow-macros; to leave the call in place, give --skip-macro %s",
				c.name).See(where.NameSpan, "the entry").AsError()
	case isHosted(c.name) && meant != "":
		d = d.AsWarning().Rewordf("cfnx does not know the transform %s, so it stays in the template", c.name).
			DidYouMean(meant, source.Span{})
	case beforeExtensions && !isHosted(c.name):
		d = d.AsError().Rewordf("macro %s has no handler, and it runs before %s", c.name, lang.LanguageExtensions).
			Helpf("%s; to go on without it, give --skip-macro %s", d.Help(), c.name)
		if meant != "" {
			d = d.Helpf("did you mean %s? Otherwise, %s", meant, d.Help())
		}
	}
	if isFirst || d.Severity() != diag.Note { // one note for each macro is enough
		r.diags.Add(d.At(at))
	}
	return d.Severity() != diag.Error
}

// runInlineCalls runs each Fn::Transform, deepest first. What a macro returns is not searched again.
func (r *run) runInlineCalls() {
	if !r.Template.HasMacro() {
		return
	}
	// Mappings go first, so that the parameters of later calls can look things up in them.
	sections := slices.Clone(r.Template.Members())
	if at := slices.IndexFunc(sections, func(m tree.Member) bool { return m.Name() == "Mappings" }); at > 0 {
		sections[0], sections[at] = sections[at], sections[0]
	}
	for _, section := range sections {
		if section.Value.HasMacro() && section.Name() != tree.MacroKey {
			r.Template = r.Template.With(section.Name(), r.inline(tree.Root(r.Template).Into(section)))
		}
	}
	r.Template = r.callsAt(tree.Root(r.Template))
	if kind := r.Template.Kind(); kind != tree.Map && kind != tree.Failed {
		r.diags.Add(diag.Errorf(diag.MacroFailed, r.Template.Span(), "a macro turned the whole template into %s", kind).
			AWS(diag.AWSStructure))
	}
}

func (r *run) inline(at tree.Cursor) *tree.Node {
	at.Node = tree.Rewrite(at.Node, func(step tree.Step, child *tree.Node) *tree.Node {
		if !child.HasMacro() {
			return child
		}
		return r.inline(tree.Cursor{Node: child, Path: at.Path.Then(step)})
	})
	return r.callsAt(at)
}

// callsAt runs the calls of one map, each on the result of the one before.
func (r *run) callsAt(at tree.Cursor) *tree.Node {
	written := at.Node.Member(tree.MacroKey)
	if written.Key == nil {
		return at.Node
	}
	errors := r.diags.Errors()
	calls := r.parseCalls(written.Value)
	isInclude := func(c call) bool { return c.name == include.Name }
	if len(at.Path) > 0 && at.Path[0].Key == "Parameters" && slices.ContainsFunc(calls, isInclude) {
		r.diags.Add(badLayout(written.Key, "%s cannot be used in the Parameters section", include.Name))
	}
	result := at.Node.With(tree.MacroKey, nil)
	for i := 0; i < len(calls); i++ {
		c := calls[i]
		if c.name == lang.LanguageExtensions {
			r.diags.Add(badLayout(c.Name, "%s works only as an entry of the Transform section", c.name))
		}
		if r.diags.Errors() > errors || result.Kind() == tree.Failed {
			break
		}
		if macro := r.handler(c); macro != nil && isInclude(c) && r.isBuiltIn(c) {
			// A row of includes is merged at once, so that the map is not copied for each.
			parts, empty := []*tree.Node{result}, tree.NewMap(nil, result.Origin())
			for ; i < len(calls) && isInclude(calls[i]) && r.diags.Errors() == errors; i++ {
				parts = append(parts, r.runCall(r.handler(calls[i]), calls[i], at, empty))
			}
			result, i = include.Merge(parts, r.diags), i-1
		} else if macro != nil {
			result = r.runCall(macro, c, at, result)
		} else if r.mayStay(c, at, r.Transformed) {
			return r.leaveCalls(at.Node, result, calls, i)
		}
	}
	if r.diags.Errors() > errors {
		return tree.NewFailed(at.Node.Origin())
	}
	return result
}

// leaveCalls returns a map that still holds the calls from the given one on.
func (r *run) leaveCalls(original, result *tree.Node, calls []call, from int) *tree.Node {
	switch {
	case from == 0:
		return original
	case result.Kind() != tree.Map:
		return r.fail(original, diag.Errorf(diag.MacroNotRun, calls[from].span(),
			"macro %s cannot be left for later, since the one before it returned %s", calls[from].name, result.Kind()))
	}
	written := original.Get(tree.MacroKey)
	return result.With(tree.MacroKey, tree.NewList(written.Items()[from:], written.Origin()))
}

// hostedTransforms are the transforms that AWS runs itself.
var hostedTransforms = []string{
	lang.LanguageExtensions, sam.Transform, include.Name, "AWS::SecretsManager-2020-07-23",
	"AWS::SecretsManager-2024-09-16", "AWS::CodeDeployBlueGreen", "AWS::ServiceCatalog",
}

func isHosted(name string) bool { return strings.HasPrefix(name, "AWS::") }

// runEntry runs an entry of the Transform section on the whole template, or lets it stay.
func (r *run) runEntry(entry call, beforeExtensions bool) {
	switch macro := r.handler(entry); {
	case macro != nil:
		r.noteOrder(entry)
		r.Template = r.asTemplate(entry, r.runCall(macro, entry, tree.Root(r.Template), r.Template))
	case r.mayStay(entry, tree.Root(r.Template), beforeExtensions):
		r.staying = append(r.staying, entry)
	default:
		r.Template = tree.NewFailed(r.Template.Origin())
	}
}

// asTemplate checks the result of an entry of the Transform section.
func (r *run) asTemplate(entry call, result *tree.Node) *tree.Node {
	if result.Kind() != tree.Map && result.Kind() != tree.Failed {
		return r.fail(result, diag.Errorf(diag.MacroFailed, entry.span(), "macro %s returned %s, and an entry of "+
			"Transform must return a whole template", entry.name, result.Kind()).AWS(diag.AWSStructure))
	}
	if result.Get("Transform") != nil {
		r.diags.Add(diag.Warningf(diag.MacroCallLeft, entry.span(),
			"macro %s returned a Transform section, which CloudFormation does not run", entry.name))
	}
	return result.With("Transform", nil)
}

// noteOrder reports an entry that runs although an earlier entry did not.
func (r *run) noteOrder(entry call) {
	if len(r.staying) == 0 {
		return
	}
	earlier := r.staying[0]
	hasLoop := r.Template.Get("Resources").HasLoopKey()
	if earlier.name == sam.Transform && entry.name == lang.LanguageExtensions && hasLoop && r.Keeper == nil {
		r.diags.Add(diag.Warningf(diag.TransformOrder, earlier.span(),
			"%s is listed first, so it would meet a loop in Resources, which it refuses", sam.Transform).
			Helpf("list %s before it", lang.LanguageExtensions).Blocking(true).AWS(diag.AWSResourcesNotObjects))
		return
	}
	r.diags.Add(diag.Notef(diag.TransformOrder, earlier.span(),
		"%s is listed before %s but did not run, so the output has them in the other order", earlier.name, entry.name))
}

// restoreTransformSection puts the entries that did not run back where the section was.
func (r *run) restoreTransformSection() {
	if len(r.staying) == 0 || r.Template.Kind() != tree.Map {
		return
	}
	section, next := r.document.Root.Get("Transform"), ""
	if section.Kind() == tree.List {
		var entries []*tree.Node
		for _, entry := range r.staying {
			entries = append(entries, entry.Written)
		}
		section = tree.NewList(entries, section.Origin())
	}
	names := slices.Collect(r.document.Root.Keys())
	for _, name := range slices.Backward(names[slices.Index(names, "Transform")+1:]) {
		if r.Template.Get(name) != nil {
			next = name
		}
	}
	r.Template = r.Template.WithBefore(next, "Transform", section)
}

// HasOtherText reports whether a macro or an include may have added to the template.
func (r *Result) HasOtherText() bool {
	for name := range r.Reads.Macros {
		if name != lang.LanguageExtensions && !slices.Contains(r.Pending, name) {
			return true
		}
	}
	return false
}

// PendingMacro returns the name of a macro that did not run and may change anything in the template, or "".
func (r *Result) PendingMacro() (name string) {
	for _, call := range lang.Calls(r.Template.Get("Transform")) {
		// AWS's other transforms change only their own resources.
		n := call.Name.Text()
		if n != sam.Transform && n != "AWS::CodeDeployBlueGreen" && !strings.HasPrefix(n, "AWS::SecretsManager-") {
			name = cmp.Or(n, name)
		}
	}
	if name == "" && lang.IsUnfinished(r.Template) && len(r.Pending) > 0 {
		return r.Pending[len(r.Pending)-1]
	}
	return cmp.Or(r.tool, name)
}

// noteTool looks for the mark of a tool that rewrites a template before CloudFormation gets it.
// Such a tool counts as a macro that did not run.
func (r *run) noteTool() {
	tool, mark := "rain", firstRainMark(r.Template)
	if version := r.Template.Get("AWSTemplateFormatVersion"); version.Text() == "2010-09-09-OC" {
		tool, mark = "org-formation", version
	}
	if mark == nil {
		return
	}
	// Most of rain's directives stand only for a value, as an inline macro does.
	if tool != "rain" || mark.Text() == "Rain" || strings.Contains(r.document.File.Text, "Rain::Module") {
		r.tool = tool
	}
	r.Pending = append(r.Pending, tool)
	r.diags.Add(diag.Notef(diag.MacroNotRun, mark.Span(), "%s must package this template first", tool).
		Helpf("to have it checked in full, give cfnx the packaged template"))
}

func firstRainMark(template *tree.Node) *tree.Node {
	mark := template.Member("Rain").Key
	tree.Root(template).Walk(func(c tree.Cursor) bool {
		if mark == nil && strings.HasPrefix(c.Key.Text(), tree.RainPrefix) {
			mark = c.Key
		}
		return mark == nil && c.Node.HasMacro()
	})
	return mark
}
