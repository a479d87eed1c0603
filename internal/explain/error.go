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
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/internal/validate"
)

const (
	// mostFindings is how many messages of one text are answered, and mostSuspects how many guesses each gets.
	mostFindings = 50
	mostSuspects = 5
)

// An inquiry is the work on one pasted text.
type inquiry struct {
	*subject
	// unfolded has a diagnostic for each iteration, since CloudFormation names only one.
	unfolded  []*diag.Diagnostic
	redactor  *secret.Redactor
	matcher   *matcher
	resources *tree.Index
	indexes   tree.Indexes
	names     map[string]bool
	loopKeys  func() []site

	answer []*diag.Diagnostic
	// understood is set once a message is known, and showAll once only all of validation's findings can help.
	understood, showAll bool
}

// Error answers what CloudFormation or a deployment tool said with the places that cause it, best first.
// Schemas are as for validate. The error is a schema that could not be read.
func Error(ctx context.Context, g *deploy.Graph, paste *Paste, schemas *schema.Set) ([]*diag.Diagnostic, error) {
	x := g.Deployments[0].With(func(s *engine.Settings) { s.Inputs = paste.Complete(s.Inputs) }).ExpandNested(ctx)
	found, err := validate.Check(ctx, x, schemas)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	q := &inquiry{unfolded: slices.Concat(x.InputProblems(), found), redactor: g.Secrets}
	q.subject, q.resources = &subject{x, validate.Findings(diag.Fold(q.unfolded))}, tree.NewIndex(x.Template.Get("Resources"))
	q.matcher = newMatcher(q.isName)
	q.loopKeys = sync.OnceValue(func() []site { return q.written(isLoopKey) })
	reports := q.reportsIn(paste.events)
	for _, r := range reports[:min(len(reports), mostFindings)] {
		q.answerReport(r)
	}
	if len(reports) > mostFindings {
		q.add(diag.Notef(diag.LimitExceeded, source.Span{}, "only the first %d findings of the text are answered", mostFindings))
	}
	if !q.understood {
		q.showAll = !diag.HasErrors(q.answer)
		q.add(q.unknown(len(paste.events) == 0))
	}
	return diag.FoldInOrder(q.withOtherErrors()), nil
}

// isName reports whether a word is a key or a value anywhere in the template, or a path that ends in one.
func (q *inquiry) isName(word string) bool {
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
	return q.names[word] || macro != "" && q.names[macro] || strings.HasPrefix(word, "/") && q.names[word[strings.LastIndex(word, "/")+1:]]
}

// reportsIn lists what the events report, once each, and leaves out what only follows from the rest.
func (q *inquiry) reportsIn(events []event) []report {
	var reports, echoes []report
	seen := map[event]bool{}
	early := q.redactor.WithoutWords() // taking a text apart could cut the others in two
	for _, e := range events {
		if len(reports) > 2*mostFindings { // enough to fill the answer, and to say that there are more
			break
		}
		if seen[e] || isCancellation(e) {
			continue
		}
		seen[e] = true
		e.text = early.Text(e.text)
		matches := q.matcher.find(e.text)
		for _, m := range matches {
			for _, single := range m.forEachName() {
				if r := (report{single, e, matches}); m.traits&echo != 0 {
					echoes = append(echoes, r)
				} else {
					reports = append(reports, r)
				}
			}
		}
		switch {
		case len(matches) > 0:
		case e.failed || e.pointer != "":
			reports = append(reports, report{event: e})
		case e.resource == "" && len(events) == 1:
			echoes = append(echoes, report{event: e})
		}
	}
	isSpecific := func(r report) bool { return r.message != nil && r.traits&vague == 0 || r.event.resource != "" }
	if slices.ContainsFunc(reports, isSpecific) {
		reports = slices.DeleteFunc(reports, func(r report) bool { return r.message != nil && !isSpecific(r) && !r.event.failed })
	}
	if len(reports) == 0 {
		return echoes
	}
	return reports
}

func isCancellation(e event) bool {
	text := squeeze(e.text[:min(len(e.text), longestGap)]).text
	return e.failed && (strings.Contains(text, "resourcecreationcancelled") || strings.Contains(text, "resourceupdatecancelled")) //nolint:misspell // CloudFormation's spelling
}

// forEachName splits a message that lists names, each of which is a fault of its own.
func (m match) forEachName() (singles []match) {
	at := slices.IndexFunc(m.gaps, func(g gap) bool { return g.name == "names" })
	if at < 0 {
		return []match{m}
	}
	for _, name := range splitList(m.gaps[at].text) {
		single := m
		single.gaps = slices.Clone(m.gaps)
		single.gaps[at].text = name
		singles = append(singles, single)
	}
	return singles
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func (q *inquiry) answerReport(r report) {
	var at site
	var name string
	var placed bool
	if q.Template.Kind() == tree.Map {
		at, name, placed = q.siteOf(r)
	}
	if r.message == nil {
		q.answerPlace(r, at, name, placed)
		return
	}
	q.understood = true
	if r.traits&outside != 0 {
		d := diag.Notef(diag.NotTheTemplate, source.Span{}, "this is not about the template: %s", q.cause(r.match)).Helpf("%s", r.fix)
		if placed {
			d = d.See(at.span(), "it came up at %s", shorten(q.redactor.Text(name)))
		}
		q.add(d)
		return
	}
	causes := q.causes(r.match)
	if placed {
		causes = slices.DeleteFunc(causes, func(d *diag.Diagnostic) bool {
			return !at.holds(d) && d.ExpandedPath() != nil && d.Span().FileName() == at.span().FileName()
		})
	}
	if r.gap("property") != "" && placed { // what is wrong with another property is beside the point
		causes = slices.DeleteFunc(causes, func(d *diag.Diagnostic) bool { return !d.ExpandedPath().HasPrefix(at.Path) })
	}
	switch {
	case q.addErrors(causes, r):
	case placed:
		q.add(q.reportedAt(q.narrow(at, r.match), name, q.cause(r.match)).Helpf("%s", r.fix))
	case !q.addSuspects(r.match):
		q.showAll = true
		q.add(diag.Notef(diag.CauseNotFound, source.Span{}, "cfnx finds no place in this template for the message, which means: %s", q.cause(r.match)).
			Helpf("%s\nif it is not here, look at a nested stack, a macro's result, or the version that was deployed", r.fix))
	}
}

// answerPlace answers a report whose words are not known, by the place that it names.
func (q *inquiry) answerPlace(r report, at site, name string, placed bool) {
	// An id or a path by itself has no words to know, and a ValidationPath with an error at it needs none.
	isOnlyPlace := placed && !r.event.failed && len(strings.Fields(r.event.text)) <= 1
	switch {
	case !placed && name != "" && r.event.failed:
		q.add(diag.Notef(diag.CauseNotFound, source.Span{}, "the template has no resource %s", diag.Quote(q.redactor.Text(name))).
			Helpf("it may be in a nested stack, or in an earlier version of the template"))
	case !placed:
	case q.addErrors(q.errorsAt(at), r):
		isOnlyPlace = isOnlyPlace || r.event.pointer != ""
	case r.event.failed:
		q.add(q.reportedAt(at, name, "validation finds no fault there"))
	default:
		q.add(q.at(at, diag.Warningf(diag.ReportedHere, at.span(), "the text names %s, which comes from here; validation finds no fault in it", shorten(q.redactor.Text(name)))))
	}
	q.understood = q.understood || isOnlyPlace
}

// narrow returns the suspect within a site, such as the property that holds a name, or else the site.
func (q *inquiry) narrow(at site, m match) site {
	if m.suspects != nil {
		for _, suspect := range m.suspects(q, m) {
			switch {
			case !suspect.isWritten && !at.isWritten && suspect.Path.HasPrefix(at.Path):
				suspect.how = at.how
				return suspect
			case suspect.isWritten && at.Node.Span().Covers(suspect.span()):
				at.part = suspect.span()
				return at
			}
		}
	}
	return at
}
