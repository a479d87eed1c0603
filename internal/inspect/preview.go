package inspect

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Expansion returns, as YAML, what cfnx expand makes of the first stack that reads the file in an environment.
// If loop is the key of a loop, it has only what that makes. It is "" if the stack cannot be expanded at all.
func (f *File) Expansion(ctx context.Context, environment, loop string) string {
	views := f.viewsIn(ctx, environment)
	if len(views) == 0 {
		return ""
	}
	v := views[0]
	x := v.Deployment.Expand(ctx, engine.Options{}, &diag.Collector{})
	if x.Template.Kind() != tree.Map || ctx.Err() != nil {
		return ""
	}
	template, title := x.Template, "The expansion of "+v.Document.File.Name
	if loop != "" {
		template, title = madeByLoop(template, loop), "What "+loop+" makes in "+v.Document.File.Name
	}
	if v.name() != "" {
		title += " (" + v.name() + ")"
	}
	text := "# " + diag.Printable(title) + "\n"
	for _, d := range f.Graph.Secrets.Diagnostics(x.Diagnostics()) {
		if d.Severity() == diag.Error {
			text += "# It is not complete: " + diag.Printable(d.Error()) + "\n"
			break
		}
	}
	if loop != "" && template.Len() == 0 {
		return text + "# The template has no such loop, or it makes nothing.\n"
	}
	return text + syntax.Text(template, syntax.Layout{Format: syntax.YAML, Comment: origin.Annotation}) + "\n"
}

// madeByLoop returns the entries that a loop has made, within the maps and lists that lead to them.
func madeByLoop(n *tree.Node, loop string) *tree.Node {
	keys := tree.NewIndex(n)
	return tree.Rewrite(n, func(step tree.Step, child *tree.Node) *tree.Node {
		iterations := keys.Member(step.Key).Key.Origin().Loop.Chain()
		if slices.ContainsFunc(iterations, func(it *tree.Iteration) bool { return it.Key.Text() == loop }) {
			return child
		}
		if child = madeByLoop(child, loop); child.Len() > 0 {
			return child
		}
		return nil
	})
}
