package render

import (
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
)

// width is where lists of ids wrap. Values never do.
const width = 100

// maxTargets limits a list of environments and instances. JSON has them all.
const maxTargets = 8

type terminalWriter struct {
	strings.Builder
	Options
}

func terminal(r report) string {
	w := terminalWriter{Options: r.Options}
	for _, e := range r.NewAccepts {
		w.paint(diag.Yellow, "! newly accepted ")
		w.paint(diag.Bold, describeAccept(e, printable))
		w.paint(diag.Dim, "  "+lineOf(e.Span))
		w.WriteString("\n")
		w.field("why", diag.Cyan, e.Reason)
		w.WriteString("\n")
	}
	for _, b := range r.blocks {
		w.heading(b)
		w.diagnostics(diag.Red, "! could not be compared: "+diag.Count(len(b.errors), "error"), "error", b.errors)
		w.diagnostics(diag.Red, "! refused: "+diag.Count(len(b.refusals), "new error"), "error", b.refusals)
		title := "? possibly refused: " + diag.Count(len(b.warnings), "new warning")
		w.diagnostics(diag.Yellow, title, "warn", b.warnings)
		for i, it := range b.items {
			w.item(it)
			if !r.Summary || i == len(b.items)-1 {
				w.WriteString("\n")
			}
		}
		w.diagnostics(diag.Yellow, "? not compared", "gap", b.gaps)
	}
	if r.hasCutBodies {
		w.WriteString(r.Palette.Paint(diag.Dim, cutBodiesNotice) + "\n")
	}
	w.paint(diag.Bold, r.summary())
	return w.String() + "\n"
}

func (w *terminalWriter) diagnostics(style diag.Style, title, label string, all []*diag.Diagnostic) {
	if len(all) == 0 {
		return
	}
	w.WriteString(w.Palette.Paint(style, title) + "\n")
	for _, d := range all {
		w.line(label, style, describe(d))
		if d.Help() != "" && !w.Summary {
			w.line("help", diag.Cyan, d.Help())
		}
	}
	w.WriteString("\n")
}

func (w *terminalWriter) heading(b *block) {
	remarks := b.fileChange()
	if b.stack.Nested != nil {
		remarks = strings.TrimSuffix(b.stack.Template+", "+remarks, ", ")
	}
	for i, p := range b.places {
		if i == maxTargets {
			w.plain("and " + diag.Count(len(b.places)-i, "more place"))
			w.WriteString("\n")
			break
		}
		w.paint(diag.Bold, firstOf(p.names, maxNamed))
		if len(p.targets) > 0 {
			w.plain(" in " + firstOf(p.targets, maxTargets))
		}
		if remarks != "" {
			w.plain(" (" + remarks + ")")
		}
		w.WriteString("\n")
	}
	w.WriteString("\n")
}

// printable keeps the tabs of a script as indentation.
func printable(text string) string { return diag.Printable(strings.ReplaceAll(text, "\t", "⇥   ")) }

func (w *terminalWriter) plain(text string) { w.WriteString(printable(text)) }

func (w *terminalWriter) paint(style diag.Style, text string) {
	w.WriteString(w.Palette.Paint(style, printable(text)))
}

func styleOf(mark byte) diag.Style {
	switch mark {
	case '+':
		return diag.Green
	case '-', '!':
		return diag.Red
	case ' ':
		return diag.Dim
	}
	return diag.Yellow
}

func (w *terminalWriter) item(it *item) {
	noun, name := it.subject()
	w.paint(styleOf(it.verb.mark), string(it.verb.mark)+" "+it.verb.text+" ")
	w.paint(diag.Bold, strings.TrimSpace(noun+" "+name))
	if it.Type != "" {
		w.plain("  " + it.Type)
	}
	if source := lineOf(it.Span); source != "" {
		w.paint(diag.Dim, "  "+source)
	}
	if when := it.when(); when != "" {
		w.paint(diag.Cyan, "  "+when)
	}
	if w.Summary && len(it.members) > 1 {
		w.plain("  " + firstOf(it.names(), maxNamed))
	}
	if it.Accepted != "" {
		w.paint(diag.Green, "  (accepted: "+it.Accepted+")")
	}
	w.WriteString("\n")
	for _, risk := range it.Risks {
		w.field("risk", diag.Red, risk.Message)
	}
	if w.Summary {
		return
	}
	for _, note := range it.notes() {
		w.field(note.label, diag.Cyan, note.text)
	}
	for _, r := range it.rows() {
		w.WriteString("    ")
		if line := string(r.mark) + " " + r.text; r.mark == '~' {
			w.plain(line)
		} else {
			w.paint(styleOf(r.mark), line)
		}
		if r.effect != "" {
			w.paint(diag.Red, "  # "+r.effect)
		}
		if r.location != "" {
			w.paint(diag.Dim, "  ("+r.location+")")
		}
		w.WriteString("\n")
	}
}

// column is where the text of a labelled line starts.
const column = len("    error ")

func (w *terminalWriter) line(label string, style diag.Style, text string) {
	w.paint(style, "    "+label+strings.Repeat(" ", column-len("    ")-len(label)))
	w.plain(text)
	w.WriteString("\n")
}

// field is like line, but wraps a long text.
func (w *terminalWriter) field(label string, style diag.Style, text string) {
	for _, line := range wrap(text, width-column) {
		w.line(label, style, line)
		label = ""
	}
}

// wrap breaks a list after its commas.
func wrap(text string, width int) (lines []string) {
	start, end, used := 0, 0, 0
	for piece := range strings.SplitAfterSeq(text, ", ") {
		length := utf8.RuneCountInString(piece)
		if used > 0 && used+length > width {
			lines = append(lines, text[start:end-1])
			start, used = end, 0
		}
		end, used = end+len(piece), used+length
	}
	return append(lines, text[start:])
}
