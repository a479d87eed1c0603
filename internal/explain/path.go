package explain

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Path tells how the value at a path came to be, or why there is none. It also returns the
// diagnostics that bear on that value.
func Path(ctx context.Context, g *deploy.Graph, path tree.Path, palette diag.Palette) (string, []*diag.Diagnostic) {
	x := g.Deployments[0].Evaluate(ctx)
	if x.Template.Kind() != tree.Map {
		return "", x.Diagnostics()
	}
	s := &story{subject: &subject{x, x.Diagnostics()}, palette: palette, told: map[*eval.Step]bool{}, blamed: map[*eval.Step]bool{}}
	origins := x.Origins(ctx)
	if s.trace = origins.Trace(); ctx.Err() != nil {
		return "", nil
	}
	if s.isLogicalID(path[0].Key) {
		path = tree.PathOf("Resources").Then(path...)
	}
	findings := origins.Find(path)
	if findings[0].Overruled {
		s.headline("%s is absent: a macro removes it", path)
		s.under("macro").say(0, "it is not in the result of %s; until then it was as follows", diag.List(s.macroNames(), "or"))
		s.text.WriteString("\n")
	}
	if len(findings) > 1 {
		s.here = findings[0].Span()
		s.headline("%s is in a loop, which makes it %d times", path, len(findings))
		s.under("makes").list(0, len(findings), func(i int) {
			f := findings[i]
			value := "absent"
			if f.Exists() {
				value = showResult(f.Node)
			}
			s.say(0, "%s is %s (%s)", f.Path.Then(f.Rest...), value, f.Loop)
		})
		s.text.WriteString("\n")
	}
	s.finding(findings[0])
	return s.text.String(), s.diagnosticsAt(findings[0])
}

func (s *story) finding(f origin.Finding) {
	s.here = f.Span()
	for _, container := range f.Passed {
		s.told[container] = true
	}
	switch {
	case f.Loops != nil:
		s.loopItself(f)
	case !f.Exists():
		s.absence(f)
	default:
		s.value(f.Place)
		s.context(f.Place)
		s.steps(f.Place)
		s.remarks(f.Place)
	}
}

// value gives the headline, and under it a value that is too long for that.
func (s *story) value(at origin.Place) {
	const mostShown, mostSize = 16, 1 << 13
	var line sketch
	line.node(at.Node, false)
	switch n := at.Node; {
	case at.IsOff():
		s.headline("%s is absent from the stack: the condition of %s is false", at.Path, at.Path[1].Key)
		return
	case n.Kind() == tree.Failed:
		s.headline("%s has no value, because of an error", at.Path)
		return
	case at.Step != nil && at.Path[0].Key == "Conditions" && at.Step.Condition != nil:
		s.headline("%s is %s", at.Path, at.Step.Condition.Truth)
		return
	case !line.cut && line.Len() <= lineRoom:
		s.headline("%s is %s", at.Path, line.String())
		return
	case n.Kind() == tree.String && !strings.Contains(n.Text(), "\n") && n.Size() < mostSize:
		s.headline("%s is %s", at.Path, strconv.Quote(n.Text()))
		return
	}
	s.headline("%s is %s", at.Path, describe(at.Node))
	s.under("value")
	if at.Node.Size() > mostSize || at.Node.HasFailure() {
		if at.Node.IsData() {
			s.say(0, "its keys are %s", diag.List(slices.Collect(at.Node.Keys()), "and"))
		} else {
			s.say(0, "%s", line.String())
		}
		return
	}
	text := at.Node.Text()
	if !at.Node.IsScalar() {
		text = syntax.Text(at.Node, syntax.Layout{Format: syntax.YAML, Compact: true})
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for _, text := range lines[:min(len(lines), mostShown)] {
		s.say(0, "%s", text)
	}
	if len(lines) > mostShown {
		s.say(0, "... and %s", diag.Count(len(lines)-mostShown, "more line"))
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

// context says where a place is written, and through which macro, loops and condition it is reached.
func (s *story) context(at origin.Place) {
	if s.here.File != nil {
		s.under("at").say(0, "%s", s.here)
	}
	s.macro(at)
	for _, it := range at.Loop.Chain() {
		s.under("loop").say(0, "%s=%s, in %s%s", it.Identifier, it.Value, it.Key.Text(), s.cite(it.Key.Span()))
		if collection := s.collectionOf(at, it); collection != nil {
			s.collection(collection)
		}
	}
	if at.Entry != nil && at.Entry.Condition != nil {
		consequence := [...]string{logic.Undecided: "may or may not be", logic.True: "is", logic.False: "is not"}[at.Entry.Condition.Truth]
		s.under("if").condition(at.Entry.Condition, 0, ", so "+at.Path[1].Key+" "+consequence+" in the stack")
	}
}

// macro names the call that made a place.
func (s *story) macro(at origin.Place) {
	for _, span := range []source.Span{s.here, at.Written().Span(), at.Key.Span()} {
		if span.Call() != nil {
			s.under("macro").call(span, 0)
			return
		}
	}
}

// call names the macro from which a span comes, with its parameters.
func (s *story) call(span source.Span, depth int) {
	call := span.Call()
	if span.FileName() != call.Span.FileName() {
		s.say(depth, "from a snippet, which %s brings in%s", call.Macro, s.cite(call.Span))
	} else {
		s.say(depth, "made by %s%s", call.Macro, s.cite(call.Span))
	}
	tree.Root(s.Document.Root).Walk(func(c tree.Cursor) bool {
		if name := c.Node.Get("Name"); name.Span() == call.Span {
			arguments := c.Node.Get("Parameters").Members()
			s.list(depth+1, len(arguments), func(i int) {
				if step := s.trace.Arguments[arguments[i].Value]; step != nil && step.Kind == eval.FunctionStep {
					s.tell(step, depth+1, arguments[i].Name()+": ")
				} else {
					s.say(depth+1, "%s: %s", arguments[i].Name(), show(arguments[i].Value))
				}
			})
		}
		return true
	})
}

// steps tells of the functions that lead to a place, and then of its own.
func (s *story) steps(at origin.Place) {
	own, container := at.Function(), at.Container()
	wasPassed := func(part *eval.Step) bool { return slices.Contains(at.Passed, part) }
	s.under("steps")
	for _, gate := range at.Gates {
		s.told[own] = true // which comes last
		s.tell(gate, 0, "")
		s.told[gate] = true
		if own == nil && container == nil && origin.Search(gate, wasPassed) == nil {
			s.blame(gate)
		}
	}
	if own != nil && !slices.Contains(at.Gates, own) {
		s.tell(own, 0, "")
	}
	if at.Step != nil && at.Step != at.Entry && at.Step.Kind == eval.EntryStep && at.Step.Condition != nil {
		s.condition(at.Step.Condition, 0, "")
	} else if own == nil && at.Step != nil && at.Node != nil {
		s.summary(at)
	}
	s.blame(at.Step)
	s.blame(own)
	s.failing = s.failing || at.Node.HasFailure()
	if s.label != "" && at.Node != nil && !s.failing && s.here.Call() == nil && at.Path[0].Key != "Parameters" {
		s.say(0, "none: it is written that way")
	}
	s.label = ""
}

// summary gives one line for each function within a map or a list.
func (s *story) summary(at origin.Place) {
	parts := s.computedIn(at.Step, nil)
	s.list(0, len(parts), func(i int) {
		part := parts[i]
		where := part.path.String()
		if part.Result.IsNoValue() && !isKeyOf(at.Step, part.Step) {
			where = strings.TrimSuffix("an item of "+where, " of ")
		}
		if where == "" {
			where = "Condition"
		}
		s.say(0, "%s: %s%s -> %s", where, show(part.Written), s.cite(part.Written.Span()), s.outcome(&eval.Step{Written: part.Written, Result: part.Result}))
	})
}

// isKeyOf reports whether a function within a step is the value of a map's key, rather than an item of a list.
func isKeyOf(within, function *eval.Step) bool {
	return origin.Search(within, func(s *eval.Step) bool { return s.Key != nil && s.Written == function.Written }) != nil
}
