package diag

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/tree"
)

// A Format is a way of printing diagnostics.
type Format string

// The formats.
const (
	FormatText   Format = "text"
	FormatJSON   Format = "json"
	FormatGitHub Format = "github"
	FormatSARIF  Format = "sarif"
)

// A Printer writes diagnostics in one format.
type Printer struct {
	Format  Format
	Palette Palette
	// Version is the version of cfnx, which SARIF records.
	Version string
	// Root is the top of the repository, from which GitHub finds the files that annotations and SARIF name.
	Root string
}

// Print writes all the diagnostics of a run. Call it once: SARIF is a single document.
func (p Printer) Print(w io.Writer, diagnostics []*Diagnostic) error {
	if p.Format == FormatSARIF {
		return WriteJSON(w, p.sarifLog(diagnostics), "  ")
	}
	if len(diagnostics) == 0 {
		return nil
	}
	out := bufio.NewWriter(w)
	for i, d := range diagnostics {
		var err error
		switch {
		case p.Format == FormatJSON:
			err = WriteJSON(out, d.record(), "")
		case p.Format == FormatGitHub:
			_, err = out.WriteString(p.annotation(d))
		case i > 0 && d.repeatsName(diagnostics[i-1]):
			heading, _, _ := strings.Cut(d.Text(p.Palette), "\n")
			_, err = out.WriteString(heading + "\n")
		case i > 0:
			_, err = out.WriteString("\n" + d.Text(p.Palette))
		default:
			_, err = out.WriteString(d.Text(p.Palette))
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// repeatsName reports whether two diagnostics say the same of one unknown name in one file, apart from their places.
func (d *Diagnostic) repeatsName(other *Diagnostic) bool {
	said := func(d *Diagnostic) []Detail {
		return slices.DeleteFunc(d.Lines(), func(line Detail) bool { return line.Label == "at" })
	}
	return d.code.Has(UnknownName) && d.message == other.message && d.span.FileName() == other.span.FileName() &&
		slices.Equal(said(d), said(other))
}

// WriteJSON writes a value and a line break as JSON that is safe on a terminal.
func WriteJSON(w io.Writer, value any, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(AppendPrintableJSON(make([]byte, 0, text.Len()), Inert(text.String())))
	return err
}

// AppendPrintableJSON appends JSON text, escaping the control characters that JSON allows as they are.
func AppendPrintableJSON(buffer []byte, text string) []byte {
	for _, r := range text {
		if r > '~' && IsHidden(r) {
			buffer = fmt.Appendf(buffer, `\u%04x`, r)
		} else {
			buffer = utf8.AppendRune(buffer, r)
		}
	}
	return buffer
}

type record struct {
	Severity     Severity            `json:"severity"`
	Code         Code                `json:"code"`
	Message      string              `json:"message"`
	File         string              `json:"file,omitempty"`
	Line         int                 `json:"line,omitempty"`
	Column       int                 `json:"column,omitempty"`
	Path         string              `json:"path,omitempty"`
	ExpandedPath string              `json:"expandedPath,omitempty"`
	When         map[string]string   `json:"when,omitempty"`
	Bindings     map[string]string   `json:"bindings,omitempty"`
	Repeats      []map[string]string `json:"repeats,omitempty"`
	Details      []detailRecord      `json:"details,omitempty"`
	Help         string              `json:"help,omitempty"`
	AWSMessage   string              `json:"awsMessage,omitempty"`
}

type detailRecord struct {
	Label  string `json:"label"`
	Text   string `json:"text"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (d *Diagnostic) record() record {
	r := record{
		Severity: d.severity, Code: d.code, Message: d.message,
		File: d.span.FileName(), Line: d.span.Line(), Column: d.span.Column(),
		Path: d.Path().String(), ExpandedPath: d.path.String(), Bindings: Bindings(d.loop),
		When: d.when.Map(), Help: d.help, AWSMessage: d.awsMessage,
	}
	for _, it := range d.repeats {
		r.Repeats = append(r.Repeats, Bindings(it))
	}
	for _, detail := range d.Related() {
		at := detail.Span
		r.Details = append(r.Details, detailRecord{detail.Label, detail.Text, at.FileName(), at.Line(), at.Column()})
	}
	return r
}

// Bindings returns the value of each identifier in force, or nil outside all loops.
func Bindings(it *tree.Iteration) map[string]string {
	if it == nil {
		return nil
	}
	bindings := map[string]string{}
	for ; it != nil; it = it.Outer {
		bindings[it.Identifier] = it.Value
	}
	return bindings
}

// Related returns the details, after the macro call that made the diagnostic's place, if one did.
func (d *Diagnostic) Related() []Detail {
	if call := d.span.Call(); call != nil {
		return append([]Detail{{"from", "the call of " + call.Macro, call.Span}}, d.details...)
	}
	return d.Details()
}
