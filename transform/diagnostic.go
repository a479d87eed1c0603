package transform

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
)

// A Severity says how bad a problem is.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// A Diagnostic is one problem at one place.
type Diagnostic struct {
	Severity Severity
	// Code names the kind of problem, as in "mapping-key-missing"; `cfnx explain CODE` describes it.
	Code    string
	Message string
	// File, Line and Column are the place in the source, counting from 1. A problem with an option has none.
	File         string
	Line, Column int
	// EndLine and EndColumn are the place just after the text at fault.
	EndLine, EndColumn int
	// Path is the dotted path in the source, and ExpandedPath that in the result.
	Path, ExpandedPath string
	// When has the values of the open inputs for which the problem arises. It is nil if the defaults show it.
	When map[string]string
	// Bindings are the loop values of the first iteration that has the problem.
	Bindings map[string]string
	// Repeats are those of the other iterations.
	Repeats []map[string]string
	// Details are other places to look at, and further text such as a traceback.
	Details []Detail
	// Through are the places that lead to it from other files: the addresses of nested stacks, and a macro's call.
	Through []Range
	// Help says how to put it right, and AWSMessage what CloudFormation says, where those are known.
	Help, AWSMessage string

	full *diag.Diagnostic
}

// String returns the diagnostic as the command prints it, with the source line. It ignores edits to the fields.
func (d Diagnostic) String() string {
	if d.full == nil {
		return d.Message
	}
	return d.full.Text(false)
}

// Body returns the message and the lines under it, without the place and the source line.
func (d Diagnostic) Body() string {
	if d.full == nil {
		return d.Message
	}
	return d.full.Body()
}

// A Detail is a labelled addition to a diagnostic, with text, a place, or both.
type Detail struct {
	Label, Text string
	Range
}

// HasErrors reports whether any of the diagnostics is an error.
func HasErrors(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Severity == SeverityError })
}

// publish is the way out for every diagnostic of a snapshot. It limits their number, and hides secrets.
func (s *Snapshot) publish(diagnostics []*diag.Diagnostic) []Diagnostic {
	return convert(s.snapshot.Secrets.Diagnostics(diag.Limited(diag.Strictly(diagnostics, s.options.Strict))))
}

func convert(diagnostics []*diag.Diagnostic) (converted []Diagnostic) {
	for _, d := range diagnostics {
		at := rangeOf(d.Span())
		public := Diagnostic{
			Severity: Severity(d.Severity()), Code: string(d.Code()), Message: d.Message(),
			File: at.File, Line: at.Line, Column: at.Column, EndLine: at.EndLine, EndColumn: at.EndColumn,
			Path: d.Path().String(), ExpandedPath: d.ExpandedPath().String(), Bindings: diag.Bindings(d.Loop()),
			When: d.Witness().Map(), Help: d.Help(), AWSMessage: d.AWSMessage(), full: d,
			Through: lists.Map(d.Through(), rangeOf),
		}
		for _, it := range d.Repeats() {
			public.Repeats = append(public.Repeats, diag.Bindings(it))
		}
		for _, detail := range d.Related() {
			public.Details = append(public.Details, Detail{detail.Label, detail.Text, rangeOf(detail.Span)})
		}
		converted = append(converted, public)
	}
	return converted
}

// WriteDiagnostics writes diagnostics in the format "text", "json", "github" or "sarif". Call it once for a run,
// since SARIF is a single document. Color is for a terminal, and version is that of the tool, which SARIF records.
// A diagnostic that the caller has made is written without a place.
//
// "github" and "sarif" name files from the top of the git work tree. GitHub refuses a SARIF result with no place,
// so that is put at the start of its File, or else of the first file that any diagnostic has.
func WriteDiagnostics(w io.Writer, diagnostics []Diagnostic, format string, color bool, version string) error {
	if err := checkFormat(format, "text", "json", "github", "sarif"); err != nil {
		return err
	}
	all := make([]*diag.Diagnostic, len(diagnostics))
	home := ProjectFileName
	if at := slices.IndexFunc(diagnostics, func(d Diagnostic) bool { return d.File != "" }); at >= 0 {
		home = diagnostics[at].File
	}
	for i, d := range diagnostics {
		if all[i] = d.full; d.full == nil {
			all[i] = diag.Errorf(diag.Code(d.Code), source.Span{}, "%s", d.Message).
				WithSeverity(diag.Severity(d.Severity)).Helpf("%s", d.Help)
			for _, detail := range d.Details {
				all[i] = all[i].Detail(detail.Label, detail.Text)
			}
		}
		if format == "sarif" && all[i].Span().File == nil {
			all[i] = all[i].WithSpan(source.NewFile(cmp.Or(d.File, home), "").Span(0, 0))
		}
	}
	printer := diag.Printer{Format: diag.Format(format), Palette: diag.Palette(color), Version: version}
	if format == "sarif" || format == "github" {
		printer.Root = source.FindRoot(source.Disk{}, ".")
	}
	return printer.Print(w, all)
}

// DiagnosticOf describes an error of this package that is about a file or about git. For any other it returns false.
func DiagnosticOf(err error) (Diagnostic, bool) {
	d, known := errors.AsType[*diag.Diagnostic](err)
	switch unread, isUnread := errors.AsType[*source.ReadError](err); {
	case known:
	case errors.Is(err, source.ErrTooLarge):
		d = diag.Errorf(diag.LimitExceeded, source.Span{}, "%v", err)
	case !isUnread:
		return Diagnostic{}, false
	case regexp.MustCompile(`^\s*[\[{]|^[^/\\]*(=|: )`).MatchString(unread.Name): // the name may hold a secret
		d = diag.Errorf(diag.FileAccess, source.Span{},
			"cannot read an argument that looks like parameter values as a file: %v", unread.Err).
			Helpf("give each value with its own -p KEY=VALUE; --parameters takes a file, or - for standard input")
	default:
		d = diag.Errorf(diag.FileAccess, source.Span{}, "%v", unread)
	}
	return convert([]*diag.Diagnostic{d})[0], true
}

// An Error says that a template or its inputs have errors.
type Error struct {
	// Diagnostics are the errors, warnings and notes, in source order.
	Diagnostics []Diagnostic
	// Partial is what could be expanded, with [KindFailed] in place of the rest. It is nil if nothing could be read.
	Partial *Node
}

// Error returns the first error on one line, and the number of others.
func (e *Error) Error() string {
	text, others := "", 0
	for _, d := range e.Diagnostics {
		switch {
		case d.Severity != SeverityError:
		case text != "":
			others++
		case d.File == "":
			text = d.Message
		default:
			text = fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message)
		}
	}
	if others > 0 {
		text += " (and " + diag.Count(others, "more error") + ")"
	}
	return text
}

// Crashed describes a panic that a caller has recovered from.
func Crashed(cause any, stack []byte) Diagnostic {
	return convert([]*diag.Diagnostic{diag.Crash(source.Span{}, cause, stack)})[0]
}
