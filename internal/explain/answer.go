package explain

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
)

// add puts diagnostics at the end of the answer.
func (q *inquiry) add(diagnostics ...*diag.Diagnostic) { q.answer = append(q.answer, diagnostics...) }

// addErrors adds what validation found as the cause of a report, and says whether there was any.
// Since CloudFormation did refuse it, a warning among them is an error.
func (q *inquiry) addErrors(causes []*diag.Diagnostic, r report) bool {
	var sure, likely []*diag.Diagnostic
	for _, cause := range causes {
		d := cause.AsError()
		if d.Help() == "" && r.message != nil && r.traits&anyError == 0 {
			d = d.Helpf("%s", r.fix)
		}
		if cause.StopsDeployment() {
			sure = append(sure, d)
		} else {
			likely = append(likely, d)
		}
	}
	q.add(append(diag.Fold(sure), diag.Fold(likely)...)...)
	return len(causes) > 0
}

// addSuspects adds the places that could cause a message, and says whether there are any.
func (q *inquiry) addSuspects(m match) bool {
	if m.suspects == nil || q.Document == nil {
		return false
	}
	seen := map[source.Span]bool{}
	sites := slices.DeleteFunc(m.suspects(q, m), func(s site) bool {
		repeated := seen[s.span()]
		seen[s.span()] = true
		return repeated
	})
	for i, s := range sites[:min(len(sites), mostSuspects)] {
		d := q.at(s, diag.Warningf(diag.PossibleCause, s.span(), "this may be the place: %s", q.cause(m))).Helpf("%s", cmp.Or(s.fix, m.fix))
		if left := len(sites) - mostSuspects; i == mostSuspects-1 && left > 0 {
			d = d.Detail("note", "and so may "+diag.Count(left, "more place"))
		}
		q.add(d)
	}
	return len(sites) > 0
}

// reportedAt returns the diagnostic for a place that the text itself names.
func (q *inquiry) reportedAt(s site, name, reason string) *diag.Diagnostic {
	return q.at(s, diag.Warningf(diag.ReportedHere, s.span(), "the failure is at %s: %s", shorten(q.redactor.Text(name)), reason))
}

// at adds to a diagnostic what is known of its site.
func (q *inquiry) at(s site, d *diag.Diagnostic) *diag.Diagnostic {
	if !s.isWritten {
		d = d.At(s.Cursor)
	}
	return d.Detail("note", q.redactor.Text(s.how)).Detail("input", q.describeInputs(q.inputsOf(s)))
}

// cause returns the cause of a message, with the names that the text gave.
func (q *inquiry) cause(m match) string {
	m.gaps = slices.Clone(m.gaps)
	for i := range m.gaps {
		m.gaps[i].text = q.redactor.Text(m.gaps[i].text)
	}
	return m.fill(m.cause)
}

// unknown returns the note for a text in which no message is known.
func (q *inquiry) unknown(reportsNothing bool) *diag.Diagnostic {
	opening, found := "cfnx does not know this message", "nothing with these inputs"
	if reportsNothing {
		opening = "the text reports no failure"
	}
	if !q.showAll {
		found = "the above in the resource that it names"
	} else if len(q.diagnostics) > 0 {
		found = "what follows"
	}
	d := diag.Notef(diag.MessageUnknown, source.Span{}, "%s; validation finds %s", opening, found)
	if len(q.answer) == 0 {
		d = d.Helpf("the first failed event of a deployment says most: give --error the output of aws cloudformation describe-stack-events")
	}
	return d
}

// withOtherErrors returns the answer and, after it, what else validation finds or a note that counts it.
func (q *inquiry) withOtherErrors() []*diag.Diagnostic {
	told := map[source.Span]bool{}
	for _, d := range q.answer {
		if d.Span().File != nil && d.Severity() == diag.Error {
			told[d.Span()] = true
		}
	}
	others := slices.DeleteFunc(slices.Clone(q.diagnostics), func(d *diag.Diagnostic) bool { return told[d.Span()] })
	if q.showAll || q.Parameters == nil { // which it is if the template or its inputs could not be read
		return append(q.answer, others...)
	}
	var counted []*diag.Diagnostic
	for _, d := range others {
		switch {
		case d.Severity() != diag.Error || d.Code() == diag.ValueNeeded: // an input that is missing here was not missing there
		case d.Span().File == nil: // a fault in this run's flags
			q.add(d)
		default:
			counted = append(counted, d)
		}
	}
	if len(counted) > 0 {
		q.add(elsewhere(counted))
	}
	return q.answer
}
