package engine

import (
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

const jmesPath = "JMESPath"

// A call is one use of a macro: an entry of the Transform section, or of an Fn::Transform.
type call struct {
	name string
	lang.Call
	// site is what the nodes that the macro makes remember of the call.
	site *source.Call
}

func (c call) span() source.Span { return c.Name.Span() }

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
			r.diags.Add(r.diags.SuggestKey(diag.Errorf(diag.MacroLayout, c.Written.Span(), "this macro call has no Name"), "Name", c.Written).
				AWS(diag.AWSMacroNameMissing))
		case c.Name.Kind() != tree.String:
			r.diags.Add(diag.Errorf(diag.MacroLayout, c.span(), "the name of a macro must be a plain string, not %s", c.Name.Describe()).
				AWS(diag.AWSMacroNameNotString))
		case kind != tree.Map && kind != tree.Null:
			r.diags.Add(diag.Errorf(diag.MacroLayout, c.Parameters.Span(), "the Parameters of a macro call must be a map, not %s", kind))
		default:
			c.name = c.Name.Text()
			c.site = &source.Call{Macro: c.name, Span: c.span()}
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
		return include.Macro{Locator: r.Locator, Call: c.site, Template: r.document.File, Read: r.Reads.Files, Diags: r.diags}
	case c.name == jmesPath:
		if r.jmespath == nil {
			r.jmespath = macros.JMESPath()
		}
		return r.jmespath
	}
	return nil
}

// mayStay reports on a call that has no handler, and says whether the expansion can go on without it.
// It cannot if the transform comes later, since that would see another template than in CloudFormation.
func (r *run) mayStay(c call, site tree.Cursor, beforeExtensions bool) bool {
	d := diag.Notef(diag.MacroNotRun, c.span(), "macro %s has no handler, so its call stays in the template", c.name).
		Helpf("to run it, give --macro %s=SPEC or --macros-from TEMPLATE", c.name)
	meant := diag.Closest(c.name, slices.Values(slices.Concat(hostedTransforms(), []string{jmesPath}, slices.Sorted(maps.Keys(r.Macros)))))
	where, withheld := r.Withheld[c.name]
	switch {
	case slices.Contains(r.Skip, c.name) || slices.Contains(hostedTransforms(), c.name) && !withheld:
		d = nil
		if r.Keeper != nil {
			d = diag.Notef(diag.TransformStays, c.span(), "%s stays in the template, so a service-managed stack set still refuses it", c.name)
		}
	case withheld:
		d = d.AsError().Rewordf("macro %s is set up in the project file, whose macros run only with --allow-macros", c.name)
		d = d.See(where.NameSpan, "the entry").Helpf("if you trust this branch, give --allow-macros; to leave the call in place, give --skip-macro %s", c.name)
	case isHosted(c.name) && meant != "":
		d = d.AsWarning().Rewordf("cfnx does not know the transform %s, so it stays in the template", c.name)
		d = d.DidYouMean(meant, source.Span{})
	case beforeExtensions && !isHosted(c.name):
		d = d.AsError().Rewordf("macro %s has no handler, and it runs before %s", c.name, lang.LanguageExtensions).
			Helpf("%s; to go on without it, give --skip-macro %s", d.Help(), c.name)
		if meant != "" {
			d = d.Helpf("did you mean %s? Otherwise, %s", meant, d.Help())
		}
	}
	if !slices.Contains(r.Pending, c.name) {
		r.Pending = append(r.Pending, c.name)
	} else if d != nil && d.Severity() == diag.Note {
		return true // one note for each macro is enough
	}
	if d != nil {
		r.diags.Add(d.At(site))
	}
	return d == nil || d.Severity() != diag.Error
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
			expanded := r.inline(tree.Root(r.Template).Into(section))
			r.Template = r.Template.With(section.Name(), expanded)
		}
	}
	r.Template = r.callsAt(tree.Root(r.Template))
	if kind := r.Template.Kind(); kind != tree.Map && kind != tree.Failed {
		r.diags.Add(diag.Errorf(diag.MacroFailed, r.Template.Span(), "a macro turned the whole template into %s", kind).AWS(diag.AWSStructure))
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
	if len(at.Path) > 0 && at.Path[0].Key == "Parameters" && slices.ContainsFunc(calls, func(c call) bool { return c.name == include.Name }) {
		r.diags.Add(diag.Errorf(diag.MacroLayout, written.Key.Span(), "%s cannot be used in the Parameters section", include.Name))
	}
	result := at.Node.With(tree.MacroKey, nil)
	for i, c := range calls {
		if c.name == lang.LanguageExtensions {
			r.diags.Add(diag.Errorf(diag.MacroLayout, c.span(), "%s works only as an entry of the Transform section", c.name))
		}
		if r.diags.Errors() > errors || result.Kind() == tree.Failed {
			break
		}
		if macro := r.handler(c); macro != nil {
			result = r.invoke(macro, c, at, result)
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
	if from == 0 {
		return original
	}
	if result.Kind() != tree.Map {
		r.diags.Add(diag.Errorf(diag.MacroNotRun, calls[from].span(), "macro %s cannot be left for later, since the one before it returned %s", calls[from].name, result.Kind()))
		return tree.NewFailed(original.Origin())
	}
	written := original.Get(tree.MacroKey)
	return result.With(tree.MacroKey, tree.NewList(written.Items()[from:], written.Origin()))
}
