package inspect

import (
	"context"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explain"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Hover says what a place gives.
type Hover struct {
	Span source.Span
	// Summary is a few sentences. Rows has a value for each stack and iteration.
	Summary string
	Rows    []Row
	// Steps tells how the first value came to be.
	Steps string
}

// A Row is a value in one stack, as in "prod, Network", and in one iteration, as in "Name=logs".
type Row struct{ Stack, Iteration, Value string }

// Hover describes what is at an offset, or returns nil. The stacks of the environment come first.
func (f *File) Hover(ctx context.Context, offset int, environment string) *Hover {
	views, way := f.viewsIn(ctx, environment), cursorsAt(f.root(ctx), offset)
	at := way[len(way)-1]
	if at.Key != nil && f.isAt(at.Key.Span(), offset) {
		if h := f.hoverOnKey(views, way); h != nil {
			return h
		}
	}
	var innermost *Hover
	for _, v := range views {
		for _, e := range v.steps().expressions {
			span := f.spanAt(e, offset)
			if span.File == nil || innermost != nil && span.End-span.Start > innermost.Span.End-innermost.Span.Start {
				continue
			}
			if innermost == nil || span.End-span.Start < innermost.Span.End-innermost.Span.Start {
				innermost = &Hover{Span: span, Steps: explain.Step(v.Level, v.steps().trace, e.Step)}
				if v.when != nil {
					innermost.Summary = "The parent deploys this stack when " + v.when.String() + "."
				}
			}
			innermost.Rows = append(innermost.Rows, Row{v.name(), e.Loop.String(), valueOf(v, e.Step)})
		}
	}
	if innermost != nil {
		innermost.Rows = condensed(innermost.Rows)
	}
	return innermost
}

// spanAt returns the text of an expression that is at an offset, or the zero Span. A variable may be written twice.
func (f *File) spanAt(e expression, offset int) source.Span {
	if text := e.Written.Span(); e.Kind == eval.VariableStep && f.isAt(text, offset) {
		text.Start = uint32(max(int(text.Start), offset-len(e.span.Text())))
		if next := text.Narrow(e.span.Text()); next.Text() == e.span.Text() {
			e.span = next
		}
	}
	if !f.isAt(e.span, offset) {
		return source.Span{}
	}
	return e.span
}

func valueOf(v *view, step *eval.Step) string {
	if isTest(step) {
		return step.Truth.String()
	}
	if p := v.Parameters.Lookup(step.Result.RefName()); p != nil && p.Secret {
		return secret.Mask
	}
	return explain.ShowResult(v.Linked(step.Result))
}

// condensed leaves out the stack or the iteration if it makes no difference, and then the rows that repeat.
func condensed(rows []Row) []Row {
	rows = withoutIdle(rows, func(r *Row) *string { return &r.Stack })
	return withoutIdle(rows, func(r *Row) *string { return &r.Iteration })
}

// withoutIdle empties a column if each of its values has the same rows.
func withoutIdle(rows []Row, column func(*Row) *string) []Row {
	rows = lists.Distinct(rows)
	shorter := lists.Distinct(lists.Map(rows, func(r Row) Row {
		*column(&r) = ""
		return r
	}))
	if groups := lists.GroupBy(rows, func(r Row) string { return *column(&r) }); len(shorter)*len(groups) == len(rows) {
		return shorter
	}
	return rows
}

func (f *File) hoverOnKey(views []*view, way []tree.Cursor) *Hover {
	at := way[len(way)-1]
	h := &Hover{Span: at.Key.Span(), Summary: describeProperty(way)}
	for _, v := range views {
		made := v.madeBy(at.Key)
		if h.Summary == "" && (made != nil || tree.IsLoop(at.Key.Text())) {
			h.Summary = "It " + v.makes(at.Key, at.Path) + "."
		}
		for _, entry := range made {
			h.Rows = append(h.Rows, Row{v.name(), entry.Key.Origin().Loop.String(), entry.Key.Text()})
		}
		p := v.Parameters.Lookup(at.Key.Text())
		if p != nil && f.extentOf(p.Declaration.Key.Span()) == f.extentOf(h.Span) {
			value := explain.ShowResult(p.Value)
			if p.Secret {
				value = secret.Mask
			}
			h.Rows = append(h.Rows, Row{Stack: v.name(), Value: value})
		}
	}
	if h.Summary == "" && h.Rows == nil {
		return nil
	}
	h.Rows = condensed(h.Rows)
	return h
}

// makes says how many entries the loop or key at a path makes, as in "makes 12 resources".
func (v *view) makes(key *tree.Node, path tree.Path) string {
	noun := map[string]string{"Resources": "resource", "Outputs": "output", "Conditions": "condition"}[path[0].Key]
	if noun == "" || len(withoutLoops(path[:len(path)-1])) > 1 {
		noun = "key"
	}
	count := len(v.madeBy(key))
	if count == 0 && v.Template.Get(path[0].Key).HasFailure() {
		return "cannot be expanded with these inputs"
	}
	return "makes " + diag.Count(count, noun)
}

// withoutLoops returns a path of the source without the steps into loops and their bodies.
func withoutLoops(path tree.Path) (plain tree.Path) {
	for i := 0; i < len(path); i++ {
		if tree.IsLoop(path[i].Key) {
			i++
		} else {
			plain = append(plain, path[i])
		}
	}
	return plain
}

// propertyAt returns the type of the resource that a way leads into, and the rest of the way below its Properties.
func propertyAt(way []tree.Cursor) (t *schema.Type, path tree.Path) {
	for _, at := range way[:len(way)-1] {
		whole := way[len(way)-1].Path
		if t = schema.Lookup(at.Node.Get("Type").Text()); t != nil && whole[len(at.Path)].Key == "Properties" {
			return t, withoutLoops(whole[len(at.Path)+1:]).WithoutBranches()
		}
	}
	return nil, nil
}

// describeProperty says what a property takes and what a change to it does, or returns "".
func describeProperty(way []tree.Cursor) string {
	t, path := propertyAt(way)
	shape := t.ShapeAt(path)
	if shape == nil || len(path) == 0 || way[len(way)-1].Key.Text() != path[len(path)-1].Key {
		return ""
	}
	return "The property " + path.String() + " of " + t.Name + " takes " + describeShape(shape) + ". " + [...]string{
		schema.ReplaceNo:    "A change does not replace the resource.",
		schema.ReplaceMaybe: "A change may replace the resource.",
		schema.ReplaceYes:   "A change replaces the resource.",
	}[t.Replacement(path)]
}

func describeShape(shape *schema.Shape) string {
	if len(shape.Enum) > 0 {
		return shape.Kinds.String() + ": " + diag.List(shape.Enum, "or")
	}
	return shape.Kinds.String()
}
