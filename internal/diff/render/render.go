// Package render writes the outcome of comparisons for a terminal, a pull request or a program.
package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project/config"
)

// A Format is a way of writing changes.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
	Refactor Format = "refactor"
)

// Options say how a report is written.
type Options struct {
	Format Format
	// Palette is for Text.
	Palette diag.Palette
	// Summary leaves the details of each change out of Text and Markdown.
	Summary bool
	// NewAccepts are the entries of accept that the new side adds or widens. They come first.
	NewAccepts []config.Exception
}

// Write writes the report of some stacks.
func (o Options) Write(w io.Writer, stacks []diff.Stack) (err error) {
	switch o.Format {
	case JSON:
		err = writeJSON(w, stacks, o.NewAccepts)
	case Refactor:
		err = writeRefactor(w, stacks)
	case Markdown:
		_, err = io.WriteString(w, markdown(newReport(stacks, o)))
	default:
		_, err = io.WriteString(w, terminal(newReport(stacks, o)))
	}
	return err
}

// describeAccept returns the filters of an entry of accept, as in "type X, id Y".
func describeAccept(e config.Exception, quote func(string) string) string {
	describe := func(f config.Filter) string { return f.Key + " " + quote(strings.Join(f.Patterns, " or ")) }
	filters := strings.Join(lists.Map(e.Filters, describe), ", ")
	if e.IsIgnore {
		return "findings with " + filters
	}
	return filters
}

func describe(d *diag.Diagnostic) string {
	text := d.Error()
	if when := d.Witness(); len(when) > 0 {
		text += " (when " + when.String() + ")"
	}
	return text + " [" + string(d.Code()) + "]"
}

// firstOf lists some of the names, and counts the rest.
func firstOf(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
