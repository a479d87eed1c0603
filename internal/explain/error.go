package explain

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/internal/validate"
)

const (
	// maxReports is how many messages of one text are answered, and maxSuspects is how many guesses each gets.
	maxReports  = 50
	maxSuspects = 5
)

// A query is the work on one pasted text.
type query struct {
	*deploy.Expansion
	// diagnostics are what validation finds. They are not folded, because CloudFormation names only one iteration.
	diagnostics []*diag.Diagnostic
	// otherInputs are what it finds for other values of the open inputs.
	otherInputs func() []*diag.Diagnostic
	secrets     *secret.Redactor
	patterns    []*pattern
	resources   *tree.Index
	indexes     tree.Indexes
	names       map[string]bool
	loopKeys    func() []location

	answer []*diag.Diagnostic
	// understood is set when a message is known. showAll is set when only the full list of diagnostics can help.
	understood, showAll bool
}

// A report is one thing to answer: a known message, a location that the text names, or both.
type report struct {
	match // has no message if the words are not known
	event event
	// all are the matches in the event.
	all []match
}

// Error finds the causes of an error from CloudFormation or a deployment tool, the most likely first.
// Schemas are as for validate. The error is a schema that could not be read.
func Error(ctx context.Context, g *deploy.Graph, paste *Paste, schemas *schema.Set) ([]*diag.Diagnostic, error) {
	d := g.Deployments[0].With(func(s *engine.Settings) { s.Inputs = paste.Complete(s.Inputs) })
	x := d.ExpandNested(ctx, nil)
	found, err := validate.Check(ctx, x, schemas)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	q := &query{Expansion: x, diagnostics: slices.Concat(x.InputProblems(), found), secrets: g.Secrets}
	q.patterns, q.resources = newPatterns(), tree.NewIndex(x.Template.Get("Resources"))
	q.loopKeys = sync.OnceValue(func() []location { return q.inSource(isLoopKey) })
	q.otherInputs = sync.OnceValue(func() []*diag.Diagnostic { return validate.OtherInputs(ctx, d, schemas) })
	reports := q.reportsIn(paste.events)
	for _, r := range reports[:min(len(reports), maxReports)] {
		q.answerReport(r)
	}
	if len(reports) > maxReports {
		q.add(note(diag.LimitExceeded, "only the first %d findings of the text are answered", maxReports))
	}
	findings := validate.Findings(diag.Fold(q.diagnostics))
	if !q.understood {
		q.showAll = !diag.HasErrors(q.answer)
		q.addUnknownNote(len(paste.events) > 0, len(findings) > 0)
	}
	q.addOthers(findings)
	return diag.FoldInOrder(q.answer), nil
}

// isName reports whether a word is a key or a value anywhere in the template, or a path that ends in one.
func (q *query) isName(word string) bool {
	if q.names == nil && q.Document != nil {
		q.names = map[string]bool{}
		for _, root := range []*tree.Node{q.Document.Root, q.Template} {
			tree.Root(root).Walk(func(c tree.Cursor) bool {
				q.names[c.Key.Text()], q.names[c.Node.Text()] = true, true
				return true
			})
		}
	}
	_, macro, _ := strings.Cut(word, "::")
	lastKey := word[strings.LastIndex(word, "/")+1:]
	return q.names[word] || macro != "" && q.names[macro] || strings.HasPrefix(word, "/") && q.names[lastKey]
}

// reportsIn lists what the events report, once each. It leaves out what is only a consequence of the rest.
func (q *query) reportsIn(events []event) []report {
	var reports, consequences []report
	seen := map[event]bool{}
	early := q.secrets.WithoutWords() // these are masked first, because splitting the text could cut one in two
	for _, e := range events {
		if len(reports) > 2*maxReports { // enough to fill the answer, and to say that there are more
			break
		}
		if isRepeat(seen, e) || e.isCancellation() {
			continue
		}
		e.text = early.Text(e.text)
		matches := q.findMessages(e.text)
		for _, m := range matches {
			if m.is(consequence) {
				consequences = append(consequences, reportPerName(report{m, e, matches})...)
			} else {
				reports = append(reports, reportPerName(report{m, e, matches})...)
			}
		}
		switch {
		case len(matches) > 0:
		case e.failed || e.pointer != "":
			reports = append(reports, report{event: e})
		case e.resource == "" && len(events) == 1:
			consequences = append(consequences, report{event: e})
		}
	}
	isSpecific := func(r report) bool { return r.message != nil && !r.is(vague) || r.event.resource != "" }
	if slices.ContainsFunc(reports, isSpecific) {
		reports = filter(reports, func(r report) bool { return r.message == nil || isSpecific(r) || r.event.failed })
	}
	return firstNonEmpty(reports, consequences)
}

func (e event) isCancellation() bool {
	const ending = "cancelled" //nolint:misspell // CloudFormation's spelling
	text := squeeze(e.text[:min(len(e.text), maxGapLength)])
	return e.failed && (text.contains("resourcecreation"+ending) || text.contains("resourceupdate"+ending))
}

// reportPerName splits a message that lists names, because each name is a separate fault.
func reportPerName(r report) (reports []report) {
	at := slices.IndexFunc(r.gaps, func(g gap) bool { return g.name == "names" })
	if at < 0 {
		return []report{r}
	}
	for _, name := range splitList(r.gaps[at].text) {
		r.gaps = slices.Clone(r.gaps)
		r.gaps[at].text = name
		reports = append(reports, r)
	}
	return reports
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}
