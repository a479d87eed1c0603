package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Path explains how the value at a path was computed, or why there is none. It also returns the
// diagnostics that concern that value.
func Path(ctx context.Context, x *deploy.Level, path tree.Path, palette diag.Palette) (string, []*diag.Diagnostic) {
	if x.Template.Kind() != tree.Map {
		return "", x.Diagnostics()
	}
	e := &explanation{Level: x, palette: palette, printed: map[*eval.Step]bool{}, collected: map[*eval.Step]bool{}}
	origins := x.Origins(ctx)
	if e.trace = origins.Trace(); ctx.Err() != nil {
		return "", nil
	}
	if isLogicalID(x.Template, path[0].Key) {
		path = tree.PathOf("Resources").Then(path...)
	}
	findings := origins.Find(path)
	f := findings[0]
	e.here = f.Span()
	if f.RemovedByMacro {
		e.headline("%s is absent: a macro removes it", path)
		e.row("macro", "it is not in the result of %s; until then it was as follows", e.macrosThatRan())
		e.text.WriteString("\n")
	}
	if len(findings) > 1 {
		e.headline("%s is in a loop, which makes it %d times", path, len(findings))
		e.under("makes").list(0, len(findings), func(i int) {
			value := "absent"
			if findings[i].Exists() {
				value = ShowResult(findings[i].Node)
			}
			e.line(0, "%s is %s (%s)", findings[i].FullPath(), value, findings[i].Loop)
		})
		e.text.WriteString("\n")
	}
	for _, container := range f.Containers {
		e.printed[container] = true
	}
	switch {
	case f.Loops != nil:
		e.loopResult(f)
	case !f.Exists():
		e.absence(f)
	default:
		e.value(f.Place)
		e.context(f.Place)
		e.steps(f.Place)
		e.notes(f.Place)
	}
	diagnostics := e.diagnosticsAt(f)
	e.parents(ctx)
	return e.text.String(), diagnostics
}

// Step explains how one step of a stack's evaluation got its result, for an editor.
func Step(x *deploy.Level, trace *eval.Trace, step *eval.Step) string {
	e := &explanation{Level: x, trace: trace, printed: map[*eval.Step]bool{}, collected: map[*eval.Step]bool{}}
	if e.inEditor, e.here = true, step.Written.Span(); step.Kind == eval.DefinitionStep {
		e.condition(step, 0, "")
	} else {
		e.step(step, 0, "")
	}
	const margin = "           " // where the labels of a whole explanation stand
	return strings.ReplaceAll("\n"+e.text.String(), "\n"+margin, "\n")[1:]
}

// isLogicalID reports whether the first key of a path means a resource, present or not, rather than a section.
func isLogicalID(template *tree.Node, key string) bool {
	resources := template.Get("Resources")
	mayBeSection := lang.IsSection(key) || diag.Closest(key, template.Keys()) != ""
	return resources != nil && template.Get(key) == nil && (resources.Get(key) != nil || !mayBeSection)
}

// macrosThatRan names those other than the transform itself, as in "A or B". It returns "" if there are none.
func (e *explanation) macrosThatRan() string {
	called := lists.Map(macroCalls(e.Document.Root), func(call location) string { return call.Node.Text() })
	hasRun := func(name string) bool { return name != lang.LanguageExtensions && !slices.Contains(e.Pending, name) }
	return diag.List(lists.Filter(lists.Distinct(called), hasRun), "or")
}

// value prints the headline. A value that is too long for the headline goes under it.
func (e *explanation) value(at origin.Place) {
	const maxValueLines, maxSize = 16, 1 << 13
	var inline inlineWriter
	inline.node(at.Node, false)
	switch n := at.Node; {
	case at.IsOff():
		e.headline("%s is absent from the stack: the condition of %s is false", at.Path, at.Path[1].Key)
	case n.Kind() == tree.Failed:
		e.headline("%s has no value, because of an error", at.Path)
	case at.Step != nil && at.Path[0].Key == "Conditions" && at.Step.Condition != nil:
		e.headline("%s is %s", at.Path, at.Step.Condition.Truth)
	case !inline.truncated && inline.Len() <= maxInline:
		e.headline("%s is %s", at.Path, inline.String())
	case n.Kind() == tree.String && !strings.Contains(n.Text(), "\n") && n.Size() < maxSize:
		e.headline("%s is %q", at.Path, n.Text())
	case n.Size() <= maxSize && !n.HasFailure():
		e.headline("%s is %s", at.Path, describe(n))
		text := n.Text()
		if !n.IsScalar() {
			text = syntax.Text(n, syntax.Layout{Format: syntax.YAML, Compact: true})
		}
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		e.under("value")
		for _, line := range lines[:min(len(lines), maxValueLines)] {
			e.line(0, "%s", line)
		}
		if len(lines) > maxValueLines {
			e.line(0, "... and %s", diag.Count(len(lines)-maxValueLines, "more line"))
		}
	case n.IsData():
		e.headline("%s is %s", at.Path, describe(n))
		e.row("value", "its keys are %s", diag.List(slices.Collect(n.Keys()), "and"))
	default:
		e.headline("%s is %s", at.Path, describe(n))
		e.row("value", "%s", inline.String())
	}
}

// describe says what kind of value a node is, and how large.
func describe(n *tree.Node) string {
	switch {
	case n.IsData():
		return "a map of " + diag.Count(n.Len(), "key")
	case n.Kind() == tree.List:
		return "a list of " + diag.Count(n.Len(), "item")
	}
	return n.Describe()
}

// context prints where a place is written, and the macro, the loops and the condition that lead to it.
func (e *explanation) context(at origin.Place) {
	if e.here.File != nil {
		e.row("at", "%s", e.here)
	}
	spans := []source.Span{e.here, at.Written().Span(), at.Key.Span()}
	if i := slices.IndexFunc(spans, func(span source.Span) bool { return span.Call() != nil }); i >= 0 {
		e.under("macro").macroCall(spans[i], 0)
	}
	for _, it := range at.Loop.Chain() {
		e.row("loop", "%s=%s, in %s%s", it.Identifier, it.Value, it.Key.Text(), e.cite(it.Key.Span()))
		if collection := e.collectionOf(at, it); collection != nil {
			e.collection(collection)
		}
	}
	if at.Entry != nil && at.Entry.Condition != nil {
		verbs := [...]string{logic.Undecided: "may or may not be", logic.True: "is", logic.False: "is not"}
		consequence := ", so " + at.Path[1].Key + " " + verbs[at.Entry.Condition.Truth] + " in the stack"
		e.under("if").condition(at.Entry.Condition, 0, consequence)
	}
}

// macroCall prints the macro from which a span comes, with its parameters.
func (e *explanation) macroCall(span source.Span, depth int) {
	call := span.Call()
	if span.FileName() != call.Span.FileName() {
		e.line(depth, "from a snippet, which %s brings in%s", call.Macro, e.cite(call.Span))
	} else {
		e.line(depth, "made by %s%s", call.Macro, e.cite(call.Span))
	}
	isCall := func(c tree.Cursor) bool { return c.Node.Get("Name").Span() == call.Span }
	for _, written := range findAll(e.Document.Root, true, isCall) {
		arguments := written.Node.Get("Parameters").Members()
		e.list(depth+1, len(arguments), func(i int) {
			if step := e.trace.Arguments[arguments[i].Value]; step != nil && step.Kind == eval.FunctionStep {
				e.step(step, depth+1, arguments[i].Name()+": ")
			} else {
				e.line(depth+1, "%s: %s", arguments[i].Name(), show(arguments[i].Value))
			}
		})
	}
}

// notes prints useful facts about a list's item, a resource or a parameter.
func (e *explanation) notes(at origin.Place) {
	if at.Dropped > 0 {
		e.row("note", "AWS::NoValue removes %s before it", diag.Count(at.Dropped, "item"))
	}
	switch p := e.Parameters.Lookup(at.Path[len(at.Path)-1].Key); {
	case hasShape(at.Path, "Resources", "*") && !at.IsOff():
		e.expressMode(at.Path[1].Key)
	case !hasShape(at.Path, "Parameters", "*") || p == nil:
	case isHidden(e.Level, p):
		e.row("given", "not shown, since the parameter is NoEcho")
	case e.Passed(p).Node != nil && p.Known():
		e.row("given", "%s, %s", show(p.Value), strings.TrimPrefix(e.passedBy(p), "a parameter, "))
	case e.Outer != nil && p.Value == nil:
		e.row("given", "no value: %s", e.passedBy(p))
	case p.Known():
		e.row("given", "%s, from %s%s", show(p.Value), p.From(), e.cite(p.Span))
	case p.Value == nil:
		e.row("given", "no value; %s gives one", p.Flag)
	default:
		e.failed = true
	}
}

// expressMode says whether express mode waits for a resource. It does if an output reads an attribute of it.
func (e *explanation) expressMode(resource string) {
	var byAttribute, byRef []string
	for _, output := range e.Template.Get("Outputs").Members() {
		for reference := range output.Value.AllReferences() {
			switch {
			case reference.Name != resource || e.Conditions.IsOn(output.Value) == logic.False:
			case reference.Attribute != "" || reference.Function == "Fn::GetAtt":
				byAttribute = append(byAttribute, output.Name()+e.cite(output.Key.Span()))
			default:
				byRef = append(byRef, output.Name()+e.cite(output.Key.Span()))
			}
		}
	}
	switch outputs := diag.List(slices.Compact(firstNonEmpty(byAttribute, byRef)), "and"); {
	case byAttribute != nil:
		e.row("note", "express mode still waits for it, since an attribute of it feeds output %s", outputs)
	case byRef != nil:
		e.row("note", "express mode may not wait for it: output %s has a Ref to it, "+
			"but only an attribute is documented to make it wait", outputs)
	default:
		e.row("note", "express mode does not wait for it to be ready, since no output reads an attribute of it")
	}
}

// diagnosticsAt returns the problems that concern a finding, and a note if the template has other errors.
func (e *explanation) diagnosticsAt(f origin.Finding) []*diag.Diagnostic {
	chosen := slices.DeleteFunc(e.faults, func(d *diag.Diagnostic) bool { return d.Severity() == diag.Note })
	reported := map[source.Span]bool{}
	for _, d := range chosen {
		reported[d.Span()] = true
	}
	var others []*diag.Diagnostic
	for _, d := range e.Diagnostics() {
		within := f.Rest == nil && f.Loops == nil && f.Written().Span().Covers(d.Span()) && d.Loop() == nil
		switch {
		case reported[d.Span()] || d.Severity() == diag.Note:
		case within && f.Loop != nil: // its path is that of the first iteration, and this may be another
			chosen = append(chosen, d.At(tree.Cursor{}))
		case within || d.Span().File == nil:
			chosen = append(chosen, d)
		case d.Severity() == diag.Error:
			others = append(others, d)
		}
	}
	if e.failed && !f.IsOff() && !diag.HasErrors(chosen) { // no step has the cause, so any error may be it
		chosen = append(chosen, others...)
	} else if len(others) > 0 {
		chosen = append(chosen, otherErrorsNote(others))
	}
	return diag.Fold(chosen)
}

// loopResult explains a path that names a loop, with the keys that the loop makes.
func (e *explanation) loopResult(f origin.Finding) {
	key := f.Loops[len(f.Loops)-1].Key
	made := lists.Filter(f.Container().Parts, func(entry *eval.Step) bool {
		iterations := entry.Key.Origin().Loop.Chain()
		return slices.ContainsFunc(iterations, func(it *tree.Iteration) bool { return it.Key == key })
	})
	e.here, e.failed = key.Span(), f.Node.Get(key.Text()).HasFailure()
	e.headline("%s makes %s in %s", key.Text(), diag.Count(len(made), "key"), f.Path)
	e.context(f.Place)
	e.loops(f.Place, f.Loops)
	e.under("makes").list(0, len(made), func(i int) { e.line(0, "%s (%s)", made[i].Key.Text(), made[i].Loop) })
}
