package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxHint is about how many characters of its values a hint shows.
const maxHint = 40

// Values returns a label for each whole expression whose value is known in an environment.
func (f *File) Values(ctx context.Context, environment string) (labels []Label) {
	for _, v := range first(f.viewsIn(ctx, environment)) {
		whole := lists.Filter(v.steps().expressions, func(e expression) bool { return !e.isInner && f.has(e.span) })
		for _, repeats := range lists.GroupBy(whole, func(e expression) uint32 { return e.span.Start }) {
			isKnown := func(e expression) bool {
				isPlain := !e.Result.HasFunction() && !e.Result.HasFailure() && !e.Result.IsData()
				return isPlain || e.Kind == eval.DefinitionStep || e.Result.IsNoValue()
			}
			values := lists.Distinct(lists.Map(lists.Filter(repeats, isKnown), func(e expression) string {
				return valueOf(v, e.Step)
			}))
			if values != nil {
				labels = append(labels, Label{Span: firstLine(repeats[0]), Text: shortened(values), Kind: KindValue})
			}
		}
	}
	slices.SortFunc(labels, func(a, b Label) int { return int(a.Span.Start) - int(b.Span.Start) })
	return labels
}

// first returns the view whose values are shown in the text, if there is any.
func first(views []*view) []*view { return views[:min(1, len(views))] }

// firstLine returns the part of an expression that is on the line where it starts.
func firstLine(e expression) source.Span {
	e.span.End = min(max(e.span.End, e.Written.Span().End), e.span.WholeLine().End)
	return e.span
}

func shortened(values []string) string {
	text := []rune(strings.Join(values[:min(len(values), maxHint)], ", "))
	if len(text) > maxHint {
		return string(text[:maxHint]) + "…"
	}
	return string(text)
}

// Loops returns a label for each loop. Its text says what the loop makes in an environment, and its detail is its key.
func (f *File) Loops(ctx context.Context, environment string) (labels []Label) {
	for _, v := range first(f.viewsIn(ctx, environment)) {
		tree.Root(f.root(ctx)).Walk(func(at tree.Cursor) bool {
			if key := at.Key.Text(); tree.IsLoop(key) {
				text := v.makes(at.Key, at.Path)
				labels = append(labels, Label{wholeEntry(at.Key, at.Node), text, key, KindLoop, nil})
			}
			return true
		})
	}
	return labels
}

func wholeEntry(key, value *tree.Node) source.Span {
	span := key.Span()
	span.End = max(span.End, value.Span().End)
	return span
}

// Outline returns the sections of a template with their entries and loops, and the ids that those make.
func (f *File) Outline(ctx context.Context, environment string) (labels []Label) {
	if f.template == nil {
		return nil
	}
	for _, v := range first(f.viewsIn(ctx, environment)) {
		for _, section := range f.root(ctx).Members() {
			label := Label{Span: wholeEntry(section.Key, section.Value), Text: section.Name(), Kind: KindSection}
			if lang.SectionNamed(section.Name()).IsMap {
				label.Inner = v.entries(tree.PathOf(section.Name()), section.Value)
			}
			labels = append(labels, label)
		}
	}
	return labels
}

func (v *view) entries(section tree.Path, body *tree.Node) (labels []Label) {
	for _, entry := range body.Members() {
		label := Label{
			Span: wholeEntry(entry.Key, entry.Value), Text: entry.Name(),
			Detail: entry.Value.Get("Type").Text(), Kind: Kind(section[0].Key),
		}
		if loop := lang.AsLoop(entry.Key, entry.Value); loop.Key != nil {
			label.Kind, label.Detail = KindLoop, v.makes(entry.Key, section)
			label.Inner = v.entries(section, loop.Body)
		} else {
			label.Inner = lists.Map(v.madeBy(entry.Key), func(step *eval.Step) Label {
				return Label{entry.Key.Span(), step.Key.Text(), step.Key.Origin().Loop.String(), label.Kind, nil}
			})
		}
		labels = append(labels, label)
	}
	return labels
}
