package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/source"
)

// A Style is an ANSI text attribute.
type Style string

// The styles that cfnx uses.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// A Palette styles text if it is true.
type Palette bool

// Paint returns text in the given style.
func (p Palette) Paint(style Style, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// IsHidden reports whether a character would act on a terminal, or reorder text, instead of being shown.
func IsHidden(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Printable returns text as one line that is safe on a terminal: control characters become escapes.
func Printable(text string) string { return escaped(text, IsHidden) }

func escaped(text string, needsEscape func(rune) bool) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// maxRepeats is how many further iterations the text form lists.
const maxRepeats = 5

// Text returns the diagnostic as a person reads it, ending in a line break.
func (d *Diagnostic) Text(palette Palette) string {
	w := textWriter{palette: palette, style: Cyan, concealed: d.concealed}
	switch d.severity {
	case Error:
		w.style = Red
	case Warning:
		w.style = Yellow
	}
	place := "cfnx"
	if d.span.File != nil {
		place = Printable(d.span.String())
	}
	fmt.Fprintf(&w, "%s %s %s %s\n", palette.Paint(Bold, place+":"), palette.Paint(w.style, string(d.severity)+":"),
		palette.Paint(Bold, Printable(d.message)), palette.Paint(Dim, "["+string(d.code)+"]"))
	if !d.noExcerpt && d.severity != Note {
		w.excerpt(d.span)
	}
	for _, detail := range d.Lines() {
		w.labelled(detail.Label, detail.Text)
		if !d.noExcerpt {
			w.excerpt(detail.Span)
		}
	}
	return Inert(w.String())
}

// Lines returns everything that is said under the diagnostic's first line, in order.
func (d *Diagnostic) Lines() []Detail {
	var lines []Detail
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, Detail{Label: label, Text: text})
		}
	}
	if len(d.path) > 0 {
		add("at", d.path.String())
	}
	if len(d.when) > 0 {
		add("when", Printable(d.when.String()+" (to see it: "+d.when.Flags()+")"))
	}
	var bindings []string
	for _, it := range d.loop.Chain() {
		bindings = append(bindings, fmt.Sprintf("%s=%s (%s)", it.Identifier, it.Value, it.Key.Span().From(d.span)))
	}
	add("loop", Printable(strings.Join(bindings, ", ")))
	var repeats []string
	for _, it := range d.repeats[:min(len(d.repeats), maxRepeats)] {
		repeats = append(repeats, Printable(it.String()))
	}
	if more := len(d.repeats) - maxRepeats; more > 0 {
		repeats = append(repeats, "and "+Count(more, "more iteration"))
	}
	add("also", strings.Join(repeats, "\n"))
	if call := d.span.Call(); call != nil {
		add("from", fmt.Sprintf("the call of %s (%s)", call.Macro, call.Span.From(d.span)))
	}
	for _, detail := range d.details {
		if detail.Span.File != nil {
			detail.Text += " (" + detail.Span.From(d.span) + ")"
		}
		lines = append(lines, detail)
	}
	add("help", d.help)
	add("aws", Printable(d.awsMessage))
	return lines
}

type textWriter struct {
	strings.Builder
	palette   Palette
	style     Style
	concealed []source.Span
}

func (w *textWriter) labelled(label, text string) {
	for line := range strings.Lines(text) {
		line = Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		w.WriteString(strings.TrimRight("   "+w.palette.Paint(Cyan, fmt.Sprintf("%-5s", label))+" "+line, " ") + "\n")
		label = ""
	}
}

// excerptReach is how many bytes of a long line are shown before, in and after the span.
const excerptReach = 100

// excerpt quotes the first line of the span and underlines the span.
func (w *textWriter) excerpt(span source.Span) {
	if span.File == nil || span.File.Sensitive {
		return
	}
	line := span.WholeLine()
	start := min(int(span.Start), int(line.End))
	from := max(int(line.Start), start-excerptReach)
	end := min(max(start, int(span.End)), int(line.End), start+excerptReach)
	to := min(int(line.End), end+excerptReach)
	isElsewhere := func(hidden source.Span) bool { return hidden.FileName() != span.FileName() }
	concealed := slices.DeleteFunc(slices.Clone(w.concealed), isElsewhere)
	show := func(from, to int) string {
		part := []byte(span.File.Text[from:to])
		for _, hidden := range concealed {
			for i := max(from, int(hidden.Start)); i < min(to, int(hidden.End)); i++ {
				part[i-from] = '*'
			}
		}
		return Printable(strings.ReplaceAll(strings.ToValidUTF8(string(part), ""), "\t", "    "))
	}
	before, within, after := show(from, start), show(start, end), show(end, to)
	if before+within+after == "" {
		return
	}
	if from > int(line.Start) {
		before = "..." + before
	}
	if to < int(line.End) {
		after += "..."
	}
	number := fmt.Sprintf("%5d", span.Line())
	fmt.Fprintf(w, "%s %s\n", w.palette.Paint(Dim, number+" |"), before+within+after)
	fmt.Fprintf(w, "%s %s%s\n", w.palette.Paint(Dim, strings.Repeat(" ", len(number))+" |"),
		strings.Repeat(" ", utf8.RuneCountInString(before)),
		w.palette.Paint(w.style, strings.Repeat("^", max(1, utf8.RuneCountInString(within)))))
}
