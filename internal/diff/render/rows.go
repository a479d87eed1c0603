package render

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A row is one line of what changes in an entry.
type row struct {
	// mark is one of + - ~ and space.
	mark byte
	text string
	// effect and place are remarks for the end of the line.
	effect, place string
}

func rowsOf(c *diff.Change) (rows []row) {
	for _, d := range c.Details {
		first := len(rows)
		rows = appendDetail(rows, d)
		switch d.Replacement {
		case schema.ReplaceYes:
			rows[first].effect = "forces replacement"
		case schema.ReplaceMaybe:
			rows[first].effect = "may force replacement"
		}
		if d.Span.File != c.Span.File || d.Span.Line() != c.Span.Line() {
			rows[first].place = d.Span.From(c.Span)
		}
		if d.Loop != nil && d.Loop != c.Loop {
			rows[first].place = strings.TrimPrefix(rows[first].place+", "+d.Loop.String(), ", ")
		}
	}
	body := c.Body
	if body != nil && c.Type != "" { // which the heading has
		body = body.With("Type", nil)
		if body.Len() == 0 {
			return rows
		}
	}
	if c.Action == diff.Add {
		return appendLines(rows, '+', "", yamlLines(body))
	}
	return appendLines(rows, '-', "", yamlLines(body))
}

func appendDetail(rows []row, d diff.Detail) []row {
	const mostInline = 72
	label, indent := "", ""
	if len(d.Path) > 0 {
		label, indent = d.Path.String()+": ", "  "
	}
	if d.Cause != "" {
		return append(rows, row{mark: '~', text: label + d.Cause})
	}
	var before, after []string
	if d.Lines == nil {
		before, after = yamlLines(d.Before), yamlLines(d.After)
	}
	fitsAfterLabel := func(n *tree.Node, lines []string) bool {
		return len(lines) == 1 && (n.Len() == 0 || strings.HasPrefix(lines[0], "!"))
	}
	switch wasWord, isWord := fitsAfterLabel(d.Before, before), fitsAfterLabel(d.After, after); {
	case wasWord && isWord && len(before[0])+len(after[0]) <= mostInline:
		return append(rows, row{mark: '~', text: label + before[0] + " → " + after[0]})
	case wasWord && d.After == nil:
		return append(rows, row{mark: '-', text: label + before[0]})
	case isWord && d.Before == nil:
		return append(rows, row{mark: '+', text: label + after[0]})
	case label != "":
		heading := row{mark: '~', text: strings.TrimSuffix(label, " ")}
		if d.Before == nil {
			heading.mark = '+'
		} else if d.After == nil {
			heading.mark = '-'
		}
		rows = append(rows, heading)
	}
	rows = appendLines(rows, '-', indent, before)
	rows = appendLines(rows, '+', indent, after)
	return appendHunks(rows, indent, d.Lines)
}

func appendLines(rows []row, mark byte, indent string, lines []string) []row {
	rows = slices.Grow(rows, len(lines))
	for _, line := range lines {
		rows = append(rows, row{mark: mark, text: indent + line})
	}
	return rows
}

// appendHunks adds the lines that differ, and a few around them.
func appendHunks(rows []row, indent string, lines []meaning.Line) []row {
	const context = 2
	skipping := false
	for i, line := range lines {
		near := false
		for _, neighbour := range lines[max(0, i-context):min(len(lines), i+context+1)] {
			near = near || neighbour.Mark != ' '
		}
		if near {
			rows = append(rows, row{mark: line.Mark, text: indent + line.Text})
		} else if !skipping {
			rows = append(rows, row{mark: ' ', text: indent + "…"})
		}
		skipping = !near
	}
	return rows
}

// yamlLines writes a value as a template would have it.
func yamlLines(n *tree.Node) []string {
	if n == nil {
		return nil
	}
	// As an item of a list, a value gets its short tag and a string its block.
	text := syntax.Text(tree.NewList([]*tree.Node{readable(n)}, tree.Origin{}), syntax.Layout{Format: syntax.YAML, Compact: true})
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = line[min(len(line), len("- ")):]
	}
	return lines
}

// readable undoes the folding of Fn::Base64, and lays out JSON that would be one long line.
func readable(n *tree.Node) *tree.Node {
	const longJSON = 160 // in the units of Size
	if n.Size() > longJSON {
		if document := meaning.Document(n); document != nil {
			return tree.NewFunction("Fn::ToJsonString", document, n.Origin())
		}
	}
	switch function, _ := n.Function(); {
	case function == "Fn::Sub" || function == "Fn::Join": // whose arguments are only pieces of text
		return n
	case !n.IsScalar():
		return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return readable(child) })
	}
	if decoded := meaning.Decoded(n); decoded != nil {
		return tree.NewFunction("Fn::Base64", readable(decoded), n.Origin())
	}
	return n
}
