package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/internal/validate"
)

const (
	// maxReports is how many messages of one text are answered, and maxSuspects is how many guesses each gets.
	maxReports  = 50
	maxSuspects = 5
)

// A report is one thing to answer: a known message, a location that the text names, or both.
type report struct {
	match // has no message if the words are not known
	event event
	// all are the matches in the event.
	all []match
	// isFromParent says that the event is about a stack's resource in its parent, and so names no resource of its own.
	isFromParent bool
}

func (r report) isConsequence() bool { return r.message != nil && r.is(consequence) }

// Error finds the causes of an error from CloudFormation or a deployment tool, the most likely first. Nested, if set,
// is the stack that the text is about where it does not say. Schemas are as for validate.
// The error is a schema that could not be read, or a nested stack that does not exist.
func Error(
	ctx context.Context, g *deploy.Graph, nested string, paste *Paste, schemas *schema.Set,
) ([]*diag.Diagnostic, error) {
	s := searchFor(ctx, g, paste, schemas)
	scope, onTheWay, err := s.top.Descend(nested)
	if scope == nil || ctx.Err() != nil {
		return onTheWay, err
	}
	s.scope = s.queries[scope]
	reports := s.reports()
	all := &reply{}
	for _, found := range s.answerAll(reports[:min(len(reports), maxReports)]) {
		all.add(found.answer...)
		all.understood, all.showAll = all.understood || found.understood, all.showAll || found.showAll
	}
	if len(reports) > maxReports {
		all.add(note(diag.LimitExceeded, "only the first %d findings of the text are answered", maxReports))
	}
	findings := validate.Findings(diag.Fold(s.scope.checked()))
	if !all.understood {
		all.showAll, findings = !diag.HasErrors(all.answer), lists.Filter(findings, all.mayExplain)
		all.addUnknownNote(len(paste.events) > 0, len(findings) > 0)
	}
	all.showAll = all.showAll || scope.Parameters == nil // the template or its inputs could not be read
	all.addOthers(findings)
	return diag.FoldInOrder(lists.Map(all.answer, s.withTold)), s.err
}

// searchFor expands the stacks with what the text tells of their inputs.
func searchFor(ctx context.Context, g *deploy.Graph, paste *Paste, schemas *schema.Set) *search {
	start := func(inputs params.Inputs) *search {
		return newSearch(ctx, g.Deployments[0].With(func(s *engine.Settings) { s.Inputs = inputs }), paste, schemas)
	}
	// The values in a nested stack's change set are not those of the stack at the top.
	name, given := paste.stackOfInputs(), g.Deployments[0].Settings.Inputs
	s := start(paste.Complete(given, isGenerated(name)))
	if isGenerated(name) && !s.isNested(name) {
		s = start(paste.Complete(given, false))
	}
	return s.withToldInputs(start)
}

// isName reports whether a word is a key or a value anywhere in the templates, or a path that ends in one.
func (s *search) isName(word string) bool {
	if s.names == nil {
		s.names = map[string]bool{}
		add := func(c tree.Cursor) bool {
			s.names[c.Key.Text()], s.names[c.Node.Text()] = true, true
			return true
		}
		for stack := range s.queries {
			if stack.Document != nil {
				tree.Root(stack.Document.Root).Walk(add)
				tree.Root(stack.Template).Walk(add)
			}
		}
	}
	_, macro, _ := strings.Cut(word, "::")
	lastKey := word[strings.LastIndex(word, "/")+1:]
	return s.names[word] || macro != "" && s.names[macro] || strings.HasPrefix(word, "/") && s.names[lastKey]
}

// reportsIn lists what the events report, once each.
func (s *search) reportsIn(events []event) (reports []report) {
	seen := map[event]bool{}
	early := s.secrets.WithoutWords() // these are masked first, because splitting the text could cut one in two
	for i, e := range events {
		if len(reports) > 4*maxReports { // enough to fill the answer, and to say that there are more
			break
		}
		if isRepeat(seen, e) || e.isCancellation() {
			continue
		}
		e.text, e.number = early.Text(e.text), i
		e, ofNested := s.cutNested(e)
		own := s.reportsOf(e)
		if own == nil && ofNested == nil && (e.failed || e.pointer != "" || e.resource == "" && len(events) == 1) {
			own = []report{{event: e}}
		}
		reports = slices.Concat(reports, own, ofNested)
	}
	isSpecific := func(r report) bool {
		return !r.isConsequence() && (r.message != nil && !r.is(vague) || r.event.resource != "")
	}
	if !slices.ContainsFunc(reports, isSpecific) {
		return reports
	}
	return lists.Filter(reports, func(r report) bool {
		return r.message == nil || isSpecific(r) || r.event.failed || r.isConsequence() || r.event.stack != ""
	})
}

// reportsOf returns a report for each known message in an event.
func (s *search) reportsOf(e event) (reports []report) {
	matches := s.findMessages(e.text, false)
	for _, m := range matches {
		reports = append(reports, reportPerName(report{match: m, event: e, all: matches})...)
	}
	return reports
}

// cutNested takes from an event what it quotes from nested stacks, and returns that as reports of those stacks.
func (s *search) cutNested(e event) (rest event, reports []report) {
	quotes := s.findMessages(e.text, true)
	for i, quote := range slices.Backward(quotes) {
		name := stackName(quote.gap("stack"))
		quoted := event{text: e.text[quote.end+1:], stack: name, isQuoted: true, number: e.number}
		if e.text = e.text[:quote.start]; i == 0 {
			s.learnParent(name, e)
		}
		own := s.reportsOf(quoted)
		if own == nil {
			quote.start, quote.end = 0, 0
			own = []report{{match: quote, event: quoted, all: []match{quote}}}
		}
		reports = append(own, reports...)
	}
	return e, reports
}

func (e event) isCancellation() bool {
	const ending = "cancelled" //nolint:misspell // CloudFormation's spelling
	text := squeeze(e.text[:min(len(e.text), maxGapLength)])
	return e.failed && (text.contains("resourcecreation"+ending) || text.contains("resourceupdate"+ending))
}

// reportPerName splits a message that lists names or failed resources, because each is a separate fault.
func reportPerName(r report) (reports []report) {
	isList := func(g gap) bool { return g.name == "names" || r.isConsequence() && g.name == "ids" }
	at := slices.IndexFunc(r.gaps, isList)
	if at < 0 {
		return []report{r}
	}
	for _, name := range splitList(r.gaps[at].text) {
		r.gaps = slices.Clone(r.gaps)
		if r.gaps[at].text = name; r.isConsequence() {
			r.event.resource = name
		}
		reports = append(reports, r)
	}
	return reports
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}
