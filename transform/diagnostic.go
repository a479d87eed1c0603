package transform

import (
	"fmt"

	"github.com/cfnx/cfnx/internal/diag"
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
	// Path is the dotted path in the source, and ExpandedPath that in the result.
	Path, ExpandedPath string
	// Bindings are the loop values of the first iteration that has the problem.
	Bindings map[string]string
	// Help says how to put it right, and AWSMessage what CloudFormation says, where those are known.
	Help, AWSMessage string

	full *diag.Diagnostic
}

// String returns the diagnostic as the command prints it, with the source line.
func (d Diagnostic) String() string {
	if d.full == nil {
		return d.Message
	}
	return d.full.Text(false)
}

func publish(diagnostics []*diag.Diagnostic) (published []Diagnostic) {
	for _, d := range diagnostics {
		published = append(published, Diagnostic{
			Severity: Severity(d.Severity), Code: string(d.Code), Message: d.Message,
			File: d.Span.FileName(), Line: d.Span.Line(), Column: d.Span.Column(),
			Path: d.Path().String(), ExpandedPath: d.ExpandedPath.String(), Bindings: diag.Bindings(d.Loop),
			Help: d.Help, AWSMessage: d.AWSMessage, full: d,
		})
	}
	return published
}

// An Error says that a template or its inputs have errors.
type Error struct {
	// Diagnostics are the errors, warnings and notes, in source order.
	Diagnostics []Diagnostic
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
