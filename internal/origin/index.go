// Package origin links the places of an expanded template and the places of its source, in both directions.
package origin

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// An Index holds the links of one expansion. It computes them when they are first needed,
// and is safe for concurrent use.
type Index struct {
	template *tree.Node
	// Trace returns the steps of the evaluation that made the template.
	Trace func() *eval.Trace

	once   sync.Once
	all    []Origin
	byPath map[string]int
}

// An Origin links one value of the result to the source.
type Origin struct {
	// Cursor is the place in the result.
	tree.Cursor
	// Use is the expression that put the value there. Definition is where the value itself is written, such as a
	// parameter's default or an entry of a mapping. For a literal, they are the same.
	Use, Definition source.Span
}

// NewIndex returns the index of an expanded template.
func NewIndex(template *tree.Node, trace func() *eval.Trace) *Index {
	return &Index{template: template, Trace: sync.OnceValue(trace)}
}

// Of returns the origin of the value at a path of the result, which must be there.
func (x *Index) Of(path tree.Path) Origin {
	x.once.Do(x.build)
	return x.all[x.byPath[path.String()]]
}

// Results returns the values of the result that use, or are defined by, the innermost expression or key at a place.
func (x *Index) Results(isAt func(source.Span) bool) (results []Origin) {
	x.once.Do(x.build)
	size := uint32(math.MaxUint32)
	for _, o := range x.all {
		for _, span := range slices.Compact([]source.Span{o.Use, o.Definition, o.Key.Span()}) {
			if span.End-span.Start > size || !isAt(span) {
				continue
			}
			if span.End-span.Start < size {
				size, results = span.End-span.Start, nil
			}
			results = append(results, o)
			break
		}
	}
	return results
}

func (x *Index) build() {
	x.byPath = map[string]int{}
	var first *eval.Step
	if passes := x.Trace().Passes; len(passes) > 0 {
		first = passes[0]
	}
	x.add(tree.Root(x.template), first, source.Span{})
}

// add records a value and all within it. Step made it, if that is known. If it is a part of
// a function's result, such as an item of a list from a mapping, function is that function.
func (x *Index) add(at tree.Cursor, step *eval.Step, function source.Span) {
	at.Path = slices.Clip(at.Path)
	o := Origin{at, cmp.Or(function, at.Node.Span()), at.Node.Span()}
	var parts []*eval.Step
	if step != nil {
		o.Use, o.Definition = step.Written.Span(), cmp.Or(x.definition(step), o.Definition)
		if container := (Place{Cursor: tree.Root(step.Result), Step: step}).Container(); container != nil {
			isRemoved := func(s *eval.Step) bool { return s.Result.IsNoValue() }
			parts = slices.DeleteFunc(slices.Clone(container.Parts), isRemoved)
		} else if step.Written.IsFunction() {
			function = o.Use
		}
	}
	x.byPath[at.Path.String()], x.all = len(x.all), append(x.all, o)
	byKey := map[string]*eval.Step{}
	for _, part := range parts {
		byKey[part.Key.Text()] = part
	}
	for _, member := range at.Node.Members() {
		part := byKey[member.Name()]
		if part != nil && member.Value.Span().Call() != part.Result.Span().Call() { // a later macro replaced it
			part = nil
		}
		x.add(at.Into(member), part, function)
	}
	for i := range at.Node.Items() {
		var part *eval.Step
		if len(parts) == at.Node.Len() {
			part = parts[i]
		}
		x.add(at.Item(i), part, function)
	}
}

// definition returns the parameter, loop or mapping entry that gave a step its result, or the zero Span.
func (x *Index) definition(step *eval.Step) source.Span {
	for _, part := range step.Parts {
		if part.Kind == eval.FunctionStep && part.Result == step.Result {
			return x.definition(part)
		}
	}
	if at := step.Result.Span(); at != step.Written.Span() { // a lookup gives the mapping's own node
		return at
	}
	return cmp.Or(step.See, x.template.Get("Parameters").Member(step.Written.RefName()).Key.Span())
}

// Find follows a path, which may be that of the result or of the source. A path into a loop's
// body leads to a place for each iteration.
func (x *Index) Find(path tree.Path) []Finding {
	passes := x.Trace().Passes
	if section := path[0].Key; len(passes) == 0 || !lang.SectionNamed(section).Folded && section != "Globals" {
		return locate(Place{Cursor: tree.Root(x.template)}, path)
	}
	in := func(pass *eval.Step) []Finding {
		return locate(Place{Cursor: tree.Root(pass.Result), Step: pass}, path)
	}
	last := in(passes[len(passes)-1])
	if len(passes) == 1 {
		return last
	}
	// A macro ran after the transform. The last pass saw only its result, so the first pass tells more.
	first := in(passes[0])
	switch before, after := first[0], last[0]; {
	case before.Exists() && !after.Exists():
		for i := range first {
			first[i].RemovedByMacro = true
		}
		return first
	case !after.Exists() && len(before.Path) >= len(after.Path), tree.Equal(before.Node, after.Node) && before.Exists():
		return first
	}
	if moved := last[0].Node; last[0].Exists() && moved.Span().Call() == nil {
		madeIt := func(s *eval.Step) bool {
			return s.Kind == eval.EntryStep && s.Result.Span() == moved.Span() && tree.Equal(s.Result, moved)
		}
		if step := Search(passes[0], madeIt); step != nil {
			last[0].Step, last[0].Loop = step, step.Loop
		}
	}
	return last
}

// FirstEntries maps each key of the source to the first resource, output or condition that it makes.
func FirstEntries(expanded *tree.Node) map[source.Span]tree.Path {
	entries := map[source.Span]tree.Path{}
	for _, section := range expanded.Members() {
		for _, entry := range slices.Backward(section.Value.Members()) {
			if !tree.IsLoop(entry.Name()) {
				entries[entry.Key.Span()] = tree.PathOf(section.Name(), entry.Name())
			}
		}
	}
	return entries
}

// Annotation says where a generated key came from, as the Comment of a syntax.Layout. A written key gets
// none, and what a macro made is marked only at its top.
func Annotation(key, outerKey *tree.Node) []string {
	at, detail := key.Span(), key.Origin().Loop.String()
	if call := at.Call(); call != nil && call != outerKey.Span().Call() {
		detail = strings.TrimPrefix(detail+", from "+call.Macro, ", ")
	}
	if detail == "" {
		return nil
	}
	return []string{fmt.Sprintf("%s:%d: %s", filepath.ToSlash(at.FileName()), at.Line(), detail)}
}
