// Package diag describes the problems of a run, merges them and prints them.
package diag

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cfnx/cfnx/internal/lists"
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

// A Diagnostic is one problem at one place. It never changes, so any number of runs can share it.
// Each method that adds something returns a new Diagnostic.
type Diagnostic struct {
	severity Severity
	code     Code
	subject  string
	span     source.Span
	path     tree.Path
	loop     *tree.Iteration
	repeats  []*tree.Iteration
	when     Witness
	rule     *Rule
	remedy   Remedy
	// nesting has the nested stacks that it is in, outermost first.
	nesting []NestedStack

	message, help, awsMessage string
	awsText                   AWSText
	details                   []Detail
	// values are those that were put into the messages.
	values []any

	blocking, isPossibleError bool
	noExcerpt                 bool
	// concealed are the parts of the source that a quoted line shows as stars.
	concealed []source.Span
	// dropped, if set, counts the later diagnostics of this kind that a Collector did not keep.
	dropped *atomic.Int64
}

// A Detail is a labelled addition to a diagnostic, with text (of any number of lines), a place, or both.
type Detail struct {
	// Label is a word of at most five letters.
	Label string
	Text  string
	Span  source.Span
}

// A Rule is what a scanner says about one of its rules. SecuritySeverity is the score by which GitHub ranks it.
type Rule struct{ Summary, Link, SecuritySeverity string }

// A Remedy is what an editor needs to know to mend a problem, besides its code and its place.
type Remedy struct {
	// Meant is the name that a word of the text is a misspelling of.
	Meant string
	// NeedsSub says that the text must be in an Fn::Sub.
	NeedsSub bool
	// NeedsEscape says that a variable of an Fn::Sub is meant as text.
	NeedsEscape bool
}

// A Key is the identity of a problem. Two diagnostics with the same key are the same problem, though their
// messages may name the values of different loop iterations or environments.
type Key struct {
	code                Code
	severity            Severity
	subject, file, when string
	start, end          uint32
	// countsOthers keeps a diagnostic that counts dropped ones from being merged away.
	countsOthers bool
}

// Errorf returns an error at span. The message is one line, in lower case, with no full stop.
func Errorf(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{severity: Error, code: code, span: span, message: fmt.Sprintf(format, args...), values: args}
}

// Warningf returns a warning at span.
func Warningf(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return Errorf(code, span, format, args...).AsWarning()
}

// Notef returns a note at span.
func Notef(code Code, span source.Span, format string, args ...any) *Diagnostic {
	return Errorf(code, span, format, args...).AsNote()
}

// Crash returns the error for a panic that was recovered while working on the given place.
func Crash(span source.Span, cause any, stack []byte) *Diagnostic {
	return Errorf(InternalError, span, "cfnx failed: %v", cause).Detail("trace", string(stack)).WithoutExcerpt().
		Helpf("this is a bug in cfnx; please report it, with the template if you can")
}

// Key returns the problem's identity.
func (d *Diagnostic) Key() Key {
	return Key{
		d.code, d.severity, d.subject, d.span.FileName(), d.when.String(), d.span.Start, d.span.End, d.dropped != nil,
	}
}

// Severity says how bad the problem is.
func (d *Diagnostic) Severity() Severity { return d.severity }

// Code names the kind of problem.
func (d *Diagnostic) Code() Code { return d.code }

// Message says what is wrong. It is for people: logic goes by the code, the subject and the place.
func (d *Diagnostic) Message() string { return d.message }

// Subject is the name that was given to About, or "".
func (d *Diagnostic) Subject() string { return d.subject }

// Span is the text to underline. It is zero for a problem with a flag.
func (d *Diagnostic) Span() source.Span { return d.span }

// Path is the place in the source document.
func (d *Diagnostic) Path() tree.Path { return tree.PathAt(d.span) }

// ExpandedPath is the place in the expanded template.
func (d *Diagnostic) ExpandedPath() tree.Path { return d.path }

// A NestedStack is the logical id of one, with the address of its template in the parent if that is known.
type NestedStack struct {
	ID      string
	Address source.Span
}

func (n NestedStack) describe(from source.Span) string {
	if n.Address.File == nil {
		return "the nested stack " + n.ID
	}
	return "the nested stack " + n.ID + " (" + n.Address.From(from) + ")"
}

// Nesting returns the logical ids that lead to the nested stack which has the problem.
func (d *Diagnostic) Nesting() []string {
	return lists.Map(d.nesting, func(n NestedStack) string { return n.ID })
}

// Through returns the places in other files that lead to the problem: the addresses of its nested stacks,
// and the call of the macro that brought in its text.
func (d *Diagnostic) Through() []source.Span {
	places := lists.Map(d.nesting, func(n NestedStack) source.Span { return n.Address })
	if call := d.span.Call(); call != nil {
		places = append(places, call.Span)
	}
	return slices.DeleteFunc(places, func(place source.Span) bool { return place.File == nil })
}

// Loop is the iteration in which the problem first arose.
func (d *Diagnostic) Loop() *tree.Iteration { return d.loop }

// Repeats are the other iterations that have the problem.
func (d *Diagnostic) Repeats() []*tree.Iteration { return d.repeats }

// Help says how to put it right.
func (d *Diagnostic) Help() string { return d.help }

// Remedy is the part of Help that a program can follow.
func (d *Diagnostic) Remedy() Remedy { return d.remedy }

// AWSMessage is what CloudFormation says, where its words are known.
func (d *Diagnostic) AWSMessage() string { return d.awsMessage }

// AWSText is the row of the table of codes from which AWSMessage was made.
func (d *Diagnostic) AWSText() AWSText { return d.awsText }

// StopsDeployment reports whether this is an error, or a warning about something that CloudFormation refuses.
func (d *Diagnostic) StopsDeployment() bool { return d.severity == Error || d.blocking }

// IsBlocking reports whether Blocking was set, whatever the severity is.
func (d *Diagnostic) IsBlocking() bool { return d.blocking }

// IsPossibleError reports whether AsPossibleError has made this warning.
func (d *Diagnostic) IsPossibleError() bool { return d.isPossibleError && d.severity == Warning }

// Values returns, as text, the names and values that the diagnostic is about.
func (d *Diagnostic) Values() string { return fmt.Sprintln(d.values...) + d.path.String() }

// Error lets a Diagnostic travel as an error.
func (d *Diagnostic) Error() string {
	if d.span.File == nil {
		return d.message
	}
	return d.span.String() + ": " + d.message
}

// HasErrors reports whether any of the diagnostics is an error.
func HasErrors(diagnostics []*Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d *Diagnostic) bool { return d.severity == Error })
}

// Strictly returns a copy of the list. If strict is set, the warnings in it are errors.
func Strictly(diagnostics []*Diagnostic, strict bool) []*Diagnostic {
	diagnostics = slices.Clone(diagnostics)
	for i, d := range diagnostics {
		if strict && d.severity == Warning {
			diagnostics[i] = d.AsError()
		}
	}
	return diagnostics
}
