package render

import (
	"io"
	"strconv"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// An object is a JSON object that is being built. Its methods leave out what is absent or empty.
type object struct{ tree.Builder }

func (o *object) set(key string, value *tree.Node) {
	if value != nil {
		o.Set(tree.Member{Key: text(key), Value: value})
	}
}

func (o *object) text(key, value string) {
	if value != "" {
		o.set(key, text(value))
	}
}

func (o *object) flag(key string, value bool) {
	if value {
		o.set(key, tree.NewBool(true, tree.Origin{}))
	}
}

func (o *object) list(key string, items *tree.Node) {
	if items.Len() > 0 {
		o.set(key, items)
	}
}

func (o *object) location(span source.Span, loop *tree.Iteration) {
	if span.File != nil {
		o.text("file", span.FileName())
		o.set("line", tree.NewNumber(strconv.Itoa(span.Line()), tree.Origin{}))
	}
	var bindings object
	for _, it := range loop.Chain() {
		bindings.set(it.Identifier, text(it.Value))
	}
	o.list("bindings", bindings.node())
}

func (o *object) node() *tree.Node { return o.Map(tree.Origin{}) }

func text(value string) *tree.Node { return tree.NewString(value, tree.Origin{}) }

func listOf[T any](values []T, convert func(T) *tree.Node) *tree.Node {
	return tree.NewList(lists.Map(values, convert), tree.Origin{})
}

func writeJSON(w io.Writer, stacks []diff.Stack, newAccepts []config.Exception) error {
	var o object
	o.list("newAccepts", listOf(newAccepts, acceptJSON))
	o.set("stacks", listOf(stacks, stackJSON))
	return syntax.Write(w, o.node(), syntax.Layout{Format: syntax.JSON})
}

func acceptJSON(e config.Exception) *tree.Node {
	var o object
	o.flag("ignore", e.IsIgnore)
	for _, f := range e.Filters {
		if len(f.Patterns) == 1 {
			o.text(f.Key, f.Patterns[0])
		} else {
			o.list(f.Key, listOf(f.Patterns, text))
		}
	}
	o.text("reason", e.Reason)
	o.location(e.Span, nil)
	return o.node()
}

func stackJSON(s diff.Stack) *tree.Node {
	var o object
	o.set("template", text(s.Template))
	o.text("root", s.Root)
	o.list("nested", listOf(s.Nested, text))
	o.text("environment", s.Environment)
	o.text("movedFrom", s.MovedFrom)
	o.list("instances", listOf(s.Instances, text))
	o.flag("added", s.Added)
	o.flag("deleted", s.Deleted)
	if len(s.Errors) > 0 {
		// A script would read an empty list as "no changes", and would crash on a missing list.
		s.Changes = []diff.Change{diff.AnyChange(s.Errors[0].Span(), "the stack could not be compared")}
		s.Changes[0].Details[0].Span = source.Span{}
	}
	o.set("changes", listOf(s.Changes, changeJSON))
	o.list("errors", listOf(s.Errors, errorJSON))
	o.list("findings", listOf(s.Findings, errorJSON))
	o.list("warnings", listOf(s.Warnings, errorJSON))
	o.list("leftOut", listOf(s.Gaps, errorJSON))
	return o.node()
}

func errorJSON(d *diag.Diagnostic) *tree.Node {
	var o object
	o.text("code", string(d.Code()))
	o.text("message", d.Message())
	o.list("when", witnessJSON(d.Witness()))
	o.location(d.Span(), d.Loop())
	return o.node()
}

func changeJSON(c diff.Change) *tree.Node {
	var o object
	o.text("section", c.Section)
	o.set("id", text(c.ID))
	o.text("action", string(c.Action))
	o.text("from", c.From)
	o.list("when", witnessJSON(c.When))
	o.text("type", c.Type)
	o.text("replacement", c.Replacement.String())
	o.flag("possible", c.Possible)
	o.flag("mayBeRemoved", c.MayBeRemoved)
	o.list("risks", listOf(c.Risks, riskJSON))
	o.text("accepted", c.Accepted)
	o.location(c.Span, c.Loop)
	o.set("body", c.Body)
	o.set("details", listOf(c.Details, detailJSON))
	return o.node()
}

func witnessJSON(w diag.Witness) *tree.Node {
	var o object
	for _, s := range w {
		o.set(s.Input, text(s.Value))
	}
	return o.node()
}

func riskJSON(r diff.Risk) *tree.Node {
	var o object
	o.text("kind", string(r.Kind))
	o.text("message", r.Message)
	return o.node()
}

func detailJSON(d diff.Detail) *tree.Node {
	var o object
	o.set("path", text(d.Path.String()))
	o.set("before", d.Before)
	o.set("after", d.After)
	o.text("cause", d.Cause)
	if d.When != nil {
		o.set("when", witnessJSON(d.When))
	}
	if d.Replacement != schema.ReplaceNo {
		o.text("replacement", d.Replacement.String())
	}
	o.location(d.Span, d.Loop)
	return o.node()
}
