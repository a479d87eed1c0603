package diag

import (
	"fmt"
	"slices"

	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// with returns an edited copy.
func (d *Diagnostic) with(edit func(*Diagnostic)) *Diagnostic {
	edited := *d
	edit(&edited)
	return &edited
}

// AsError makes the diagnostic an error.
func (d *Diagnostic) AsError() *Diagnostic { return d.WithSeverity(Error) }

// AsWarning makes the diagnostic a warning.
func (d *Diagnostic) AsWarning() *Diagnostic { return d.WithSeverity(Warning) }

// AsPossibleError makes a warning of an error that stops only some deployments, or that rests on a guess.
// The note, if any, says when it is an error.
func (d *Diagnostic) AsPossibleError(note string) *Diagnostic {
	return d.Detail("note", note).with(func(d *Diagnostic) {
		d.severity, d.blocking, d.isPossibleError = Warning, false, true
	})
}

// AsNote makes the diagnostic a note.
func (d *Diagnostic) AsNote() *Diagnostic { return d.WithSeverity(Note) }

// WithSeverity sets the severity.
func (d *Diagnostic) WithSeverity(severity Severity) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.severity = severity })
}

// Blocking says whether CloudFormation refuses the template because of this, though its meaning is clear.
func (d *Diagnostic) Blocking(blocking bool) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.blocking = blocking })
}

// About names the parameter or other thing that the problem is about. The name becomes part of the Key.
func (d *Diagnostic) About(subject string) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.subject = subject })
}

// Rewordf sets the message.
func (d *Diagnostic) Rewordf(format string, args ...any) *Diagnostic {
	message := fmt.Sprintf(format, args...)
	return d.with(func(d *Diagnostic) { d.message, d.values = message, slices.Concat(d.values, args) })
}

// Helpf sets the advice.
func (d *Diagnostic) Helpf(format string, args ...any) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.help = fmt.Sprintf(format, args...) })
}

// DidYouMean sets the advice to a suggestion, unless that is "". The span may be zero.
func (d *Diagnostic) DidYouMean(suggestion string, where source.Span) *Diagnostic {
	if suggestion == "" {
		return d
	}
	if d = d.with(func(d *Diagnostic) { d.remedy = Remedy{Meant: suggestion} }); where.File == nil {
		return d.Helpf("did you mean %s?", Quote(suggestion))
	}
	return d.Helpf("did you mean %s (%s)?", Quote(suggestion), where.From(d.span))
}

// NeedingSub says whether the problem ends if its string is put in an Fn::Sub.
func (d *Diagnostic) NeedingSub(needs bool) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.remedy = Remedy{NeedsSub: needs} })
}

// NeedingEscape advises to keep a variable of an Fn::Sub as text.
func (d *Diagnostic) NeedingEscape() *Diagnostic {
	d = d.Helpf("to keep it as text, write ${! in place of ${")
	return d.with(func(d *Diagnostic) { d.remedy = Remedy{NeedsEscape: true} })
}

// Suggesting advises the candidate that is closest to a misspelt word, if one is close.
func (d *Diagnostic) Suggesting(word string, candidates []string) *Diagnostic {
	return d.DidYouMean(Closest(word, slices.Values(candidates)), source.Span{})
}

// AWS sets CloudFormation's message, with the values for its variable parts. The text "" removes the message.
func (d *Diagnostic) AWS(text AWSText, values ...any) *Diagnostic {
	return d.with(func(d *Diagnostic) {
		d.awsText, d.awsMessage, d.values = text, text.Fill(values...), slices.Concat(d.values, values)
	})
}

// Detail adds a labelled line, unless the text is "".
func (d *Diagnostic) Detail(label, text string) *Diagnostic {
	if text == "" {
		return d
	}
	return d.WithDetails(append(d.Details(), Detail{Label: label, Text: text})...)
}

// See adds another place to look at.
func (d *Diagnostic) See(span source.Span, format string, args ...any) *Diagnostic {
	return d.WithDetails(append(d.Details(), Detail{"see", fmt.Sprintf(format, args...), span})...)
}

// Details returns the labelled lines: other places, a traceback.
func (d *Diagnostic) Details() []Detail { return slices.Clip(d.details) }

// WithDetails sets the labelled lines.
func (d *Diagnostic) WithDetails(details ...Detail) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.details = details })
}

// WithSpan sets the text to underline.
func (d *Diagnostic) WithSpan(span source.Span) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.span = span })
}

// At places the diagnostic in the expanded template.
func (d *Diagnostic) At(cursor tree.Cursor) *Diagnostic {
	return d.with(func(d *Diagnostic) { d.path, d.loop = slices.Clone(cursor.Path), cursor.Loop })
}

// Within returns a diagnostic of a nested stack as its parent reports it.
func (d *Diagnostic) Within(stack NestedStack) *Diagnostic {
	const maxDetails = 20
	if len(d.details) < maxDetails {
		d = d.Detail("in", stack.describe(d.span))
	}
	return d.with(func(d *Diagnostic) { d.nesting = append([]NestedStack{stack}, d.nesting...) })
}

// Inside undoes the last Within.
func (d *Diagnostic) Inside() *Diagnostic {
	line := Detail{Label: "in", Text: d.nesting[0].describe(d.span)}
	return d.with(func(d *Diagnostic) {
		if at := slices.Index(d.details, line); at >= 0 {
			d.details = slices.Delete(slices.Clone(d.details), at, at+1)
		}
		d.nesting = d.nesting[1:]
	})
}

// OfRule makes the diagnostic a scanner's finding.
func (d *Diagnostic) OfRule(rule *Rule) *Diagnostic {
	return d.Detail("link", rule.Link).with(func(d *Diagnostic) { d.rule = rule })
}

// WithoutExcerpt keeps source lines from being quoted.
func (d *Diagnostic) WithoutExcerpt() *Diagnostic {
	return d.with(func(d *Diagnostic) { d.noExcerpt = true })
}

// Redacted passes each of the diagnostic's texts through mask, and hides the given spans in its quoted lines.
func (d *Diagnostic) Redacted(mask func(string) string, concealed []source.Span) *Diagnostic {
	return d.with(func(d *Diagnostic) {
		d.message, d.help, d.awsMessage = mask(d.message), mask(d.help), mask(d.awsMessage)
		d.concealed, d.details = concealed, slices.Clone(d.details)
		for i := range d.details {
			d.details[i].Text = mask(d.details[i].Text)
		}
	})
}
