// Package diag collects the problems of a run and prints them.
package diag

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Severity says how bad a problem is.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Code names a kind of problem. Each has an entry under docs/diagnostics.
type Code string

const (
	// LimitExceeded is the code for input past one of the bounds in package limit.
	LimitExceeded Code = "limit-exceeded"
	// Internal is the code for a fault in cfnx itself.
	Internal Code = "internal-error"
)

// A Diagnostic is one problem at one place.
type Diagnostic struct {
	Severity Severity
	Code     Code
	// Message is one line, in lower case, with no full stop.
	Message string
	// Span is the text to underline. It is zero for a problem with a flag.
	Span source.Span
	// ExpandedPath is the place in the expanded template.
	ExpandedPath tree.Path
	// Loop is the iteration in which the problem first arose, and Repeats has the others.
	Loop    *tree.Iteration
	Repeats []*tree.Iteration
	// Details are further labelled lines: another place, a traceback.
	Details []Detail
	Help    string
	// AWSMessage is what CloudFormation says, where its words are known.
	AWSMessage string
	// StopsDeployment marks a warning about a valid template that CloudFormation refuses all the same.
	StopsDeployment bool
	// Secret keeps the source line from being quoted.
	Secret bool

	document *document
}

// Path returns the place in the source document, which is worked out only if it is asked for.
func (d *Diagnostic) Path() tree.Path {
	if d.document == nil {
		return nil
	}
	return d.document.pathAt(d.Span)
}

// A Detail is a labelled addition to a diagnostic, with text (of any number of lines), a place, or both.
type Detail struct {
	// Label is a word of at most five letters.
	Label string
	Text  string
	Span  source.Span
}

// Errorf returns an error at span.
func Errorf(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at span.
func Warningf(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
}

// Notef returns a note at span.
func Notef(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Note, Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
}

// Crash returns the error for a panic that was recovered while working on the given place.
func Crash(span source.Span, cause any, stack []byte) *Diagnostic {
	d := Errorf(Internal, span, "cfnx failed: %v", cause).Helpf("this is a bug in cfnx; please report it, with the template if you can")
	d.Details, d.Secret = []Detail{{Label: "trace", Text: string(stack)}}, true
	return d
}

// Helpf sets the advice.
func (d *Diagnostic) Helpf(format string, args ...any) *Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// DidYouMean sets the advice to a suggestion, unless that is "". The span may be zero.
func (d *Diagnostic) DidYouMean(suggestion string, where source.Span) *Diagnostic {
	switch {
	case suggestion == "":
		return d
	case where.File == nil:
		return d.Helpf("did you mean %s?", Quote(suggestion))
	}
	return d.Helpf("did you mean %s (%s)?", Quote(suggestion), where.From(d.Span))
}

// AWSf sets CloudFormation's message.
func (d *Diagnostic) AWSf(format string, args ...any) *Diagnostic {
	d.AWSMessage = fmt.Sprintf(format, args...)
	return d
}

// TransformFailsf sets CloudFormation's message to a failure of AWS::LanguageExtensions.
func (d *Diagnostic) TransformFailsf(format string, args ...any) *Diagnostic {
	return d.AWSf("Transform AWS::LanguageExtensions failed with: "+format, args...)
}

// Blocking sets StopsDeployment.
func (d *Diagnostic) Blocking() *Diagnostic {
	d.StopsDeployment = true
	return d
}

// See adds another place to look at.
func (d *Diagnostic) See(span source.Span, format string, args ...any) *Diagnostic {
	d.Details = append(d.Details, Detail{Label: "see", Text: fmt.Sprintf(format, args...), Span: span})
	return d
}

// At places the diagnostic in the expanded template.
func (d *Diagnostic) At(cursor tree.Cursor) *Diagnostic {
	d.ExpandedPath, d.Loop = slices.Clone(cursor.Path), cursor.Loop
	return d
}

// Error lets a Diagnostic travel as an error.
func (d *Diagnostic) Error() string {
	if d.Span.File == nil {
		return d.Message
	}
	return d.Span.String() + ": " + d.Message
}

// HasErrors reports whether any of the diagnostics is an error.
func HasErrors(diagnostics []*Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d *Diagnostic) bool { return d.Severity == Error })
}

// Strict turns the warnings into errors.
func Strict(diagnostics []*Diagnostic) {
	for _, d := range diagnostics {
		if d.Severity == Warning {
			d.Severity = Error
		}
	}
}

// Quote returns a user's text in quotes for a message, shortened if it is long.
func Quote(text string) string {
	const most = 120
	if len(text) <= most {
		return strconv.Quote(text)
	}
	return strconv.Quote(Shorten(text, most, "")) + "..."
}

// List joins words for a message, as in "a, b and c", and cuts a long list short.
func List(words []string, conjunction string) string {
	const most = 12
	if len(words) > most {
		words = append(words[:most-1:most-1], fmt.Sprintf("%d more", len(words)-most+1))
	}
	text := ""
	for i, word := range words {
		switch i {
		case 0:
		case len(words) - 1:
			text += " " + conjunction + " "
		default:
			text += ", "
		}
		text += word
	}
	return text
}

// Count returns a number with its noun: "1 item", "3 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
