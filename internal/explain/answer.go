package explain

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A reply is an answer to one report, or to all of them.
type reply struct {
	answer []*diag.Diagnostic
	// understood is set when a message is known. showAll is set when only the full list of diagnostics can help.
	understood, showAll bool
	fit                 fitness

	// about is the stack that the report was taken to be about, and number is that of its event.
	about  *query
	number int
	// isSummary is set if the report only follows from another failure, and isOfWholeStack if it names no resource.
	isSummary, isOfWholeStack bool
}

// A fitness says how well a reply fits its report, to choose among stacks.
type fitness int

const (
	_ fitness = iota // no place is found
	// fitsStack is the resource that deploys a nested stack, and fitsSection is a whole section of a template.
	fitsStack
	fitsSection
	// fitsAnyName is a name that is all unknowns, and fitsName is the very name that the message has.
	// fitsSource is a place that other inputs may make fit, and fitsResult is one that these inputs do.
	fitsAnyName
	fitsSource
	fitsResult
	fitsName
	fitsOtherInputs
	fitsFault
	// perMention is added for each value of the resource that the text repeats, such as its type or its name.
	perMention
)

func (r *reply) add(diagnostics ...*diag.Diagnostic) { r.answer = append(r.answer, diagnostics...) }

// note returns a note with no position.
func note(code diag.Code, format string, args ...any) *diag.Diagnostic {
	return diag.Notef(code, source.Span{}, format, args...)
}

// display makes a name from the pasted text safe to print.
func (q *query) display(name string) string { return shorten(q.secrets.Text(name)) }

func (q *query) answerReport(r report) {
	at, name, located := q.locate(r)
	if located {
		q.fit = q.fitnessOf(at)
		defer func() { q.fit += perMention * fitness(q.mentions(at, r.event.text)) }()
	}
	if r.message == nil {
		q.answerLocation(r, at, name, located)
		return
	}
	q.understood = true
	cause := r.fill(r.cause, q.display)
	if r.is(outside) {
		d := note(diag.NotTheTemplate, "this is not about the template: %s", cause).Helpf("%s", r.fix)
		if located {
			d = d.See(at.span(), "it came up at %s", q.display(name))
		}
		q.add(d)
		return
	}
	findCauses := q.causesOf
	if r.isConsequence() {
		findCauses = q.faultsBehind
	}
	switch {
	case q.addErrors(findCauses(r, at, located), r):
	case located && r.isConsequence() && r.gap("ids") == name:
		q.addSuspect(q.narrow(at, r.match), r.match, cause)
	case located:
		at = q.narrow(at, r.match)
		q.add(q.warning(diag.ReportedHere, at, "the failure is at %s: %s", q.display(name), cause).
			Helpf("%s", cmp.Or(at.fix, r.fix)))
	case !q.addSuspects(r.match, cause):
		q.showAll = true
		hint := "if it is not here, look at a nested stack, a macro's result, or the version that was deployed"
		unreached := lists.Filter(q.within(q), func(q *query) bool { return q.Unreached != nil })
		if len(unreached) > 0 {
			hint += "\n" + unreached[0].Unreached.Message()
		}
		q.add(note(diag.CauseNotFound, "cfnx finds no place in this template for the message, which means: %s", cause).
			Helpf("%s\n%s", r.fix, hint))
	}
}

// causesOf returns the faults that give the message of a report, and that fit its location if it has one.
func (q *query) causesOf(r report, at location, located bool) []*diag.Diagnostic {
	suspects := sync.OnceValue(func() []location { return q.suspectsOf(r.match) })
	return slices.DeleteFunc(q.causes(r.match), func(d *diag.Diagnostic) bool {
		inOtherResource := !at.concerns(d) && d.ExpandedPath() != nil && d.Span().FileName() == at.span().FileName()
		inOtherProperty := r.gap("property") != "" && !d.ExpandedPath().HasPrefix(at.Path)
		holdsIt := func(suspect location) bool { return d.ExpandedPath().HasPrefix(suspect.Path) }
		return located && (inOtherResource || inOtherProperty) ||
			r.is(atSuspects) && d.Witness() == nil && !slices.ContainsFunc(suspects(), holdsIt)
	})
}

func (q *query) fitnessOf(at location) fitness {
	switch {
	case at.fit != 0:
		return at.fit
	case q.nestedAt(at) != nil:
		return fitsStack
	case len(at.Path) == 1:
		return fitsSection
	case at.inSource:
		return fitsSource
	}
	return fitsResult
}

// mentions counts the words of a text that are values in the resource at a location.
func (q *query) mentions(at location, text string) (count int) {
	if len(q.queries) == 1 || at.inSource || len(at.Path) < 2 || q.nestedAt(at) != nil {
		return 0
	}
	said := quotationOf(ownWords(text))
	tree.Root(q.resources.Get(at.Path[1].Key)).Walk(func(c tree.Cursor) bool {
		if c.Node.Kind() == tree.String && said.weight(c.Node.Text()) > 0 {
			count++
			delete(said, plainWord(c.Node.Text()))
		}
		return !c.Node.IsFunction()
	})
	return count
}

// faultsBehind returns the faults that may be behind a report which gives no reason. They are those at its location,
// or all those of a nested stack that has failed.
func (q *query) faultsBehind(r report, at location, located bool) []*diag.Diagnostic {
	switch {
	case located:
		return q.errorsAt(at)
	case r.isFromParent:
		return lists.Filter(q.diagnostics(), (*diag.Diagnostic).StopsDeployment)
	}
	return nil
}

// answerLocation answers a report whose words are not known, by the location that it names.
func (q *query) answerLocation(r report, at location, name string, located bool) {
	// An id or a path alone has no words to understand. A ValidationPath with an error at it needs none.
	understood := located && !r.event.failed && len(strings.Fields(r.event.text)) <= 1
	places := q.quotedIn(strings.Replace(r.event.text, name, "", 1), func(c tree.Cursor) bool {
		return !understood && r.event.pointer == "" && len(c.Path) > len(at.Path) && c.Path.HasPrefix(at.Path)
	})
	switch {
	case !located && name != "" && r.event.failed:
		q.add(note(diag.CauseNotFound, "the template has no resource %s", diag.Quote(q.secrets.Text(name))).
			Helpf("it may be in a nested stack, or in an earlier version of the template"))
	case places != nil:
		for _, place := range places[:min(len(places), maxSuspects)] {
			code, opening := diag.PossibleCause, "this may be the place"
			if located && r.event.failed {
				code, opening = diag.ReportedHere, "the failure is at "+q.display(name)
			}
			if q.fit = max(q.fit, fitsSource); !q.addErrors(q.faultsIn(place), r) {
				q.add(q.warning(code, place, "%s: the text names this, or its value", opening))
			}
		}
	case (located || r.event.failed) && q.addErrors(q.faultsBehind(r, at, located), r):
		understood = understood || r.event.pointer != ""
	case !located:
	case r.event.failed:
		q.add(q.warning(diag.ReportedHere, at,
			"the failure is at %s: validation finds no fault there", q.display(name)))
	default:
		q.add(q.warning(diag.ReportedHere, at,
			"the text names %s, which comes from here; validation finds no fault in it", q.display(name)))
	}
	q.understood = q.understood || understood
}

// narrow returns the suspect within a location, such as the property that holds a name, or else the location.
func (q *query) narrow(at location, m match) location {
	for _, suspect := range q.suspectsOf(m) {
		switch {
		case !suspect.inSource && !at.inSource && suspect.Path.HasPrefix(at.Path):
			suspect.note, q.fit = cmp.Or(at.note, suspect.note), max(q.fit, q.fitnessOf(suspect))
			return suspect
		case suspect.inSource && at.Node.Span().Covers(suspect.span()):
			at.part, q.fit = suspect.span(), max(q.fit, fitsSource)
			return at
		}
	}
	return at
}

// addErrors adds the causes that validation found for a report, and reports whether there are any.
// CloudFormation did refuse the template, so a warning among them becomes an error.
func (q *query) addErrors(causes []*diag.Diagnostic, r report) bool {
	var sure, likely []*diag.Diagnostic
	for _, cause := range causes {
		d := cause.AsError()
		if d.Help() == "" && r.message != nil && !r.is(anyError|consequence) && r.fix != runValidate {
			d = d.Helpf("%s", r.fix)
		}
		if q.fit = max(q.fit, fitsOtherInputs); d.Witness() == nil {
			q.fit = fitsFault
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

// addSuspects adds the locations that could cause a message, and reports whether there are any.
func (q *query) addSuspects(m match, cause string) bool {
	seen := map[source.Span]bool{}
	suspects := slices.DeleteFunc(q.suspectsOf(m), func(at location) bool { return isRepeat(seen, at.span()) })
	for _, at := range suspects[:min(len(suspects), maxSuspects)] {
		q.addSuspect(at, m, cause)
	}
	if left := len(suspects) - maxSuspects; left > 0 {
		q.answer[maxSuspects-1] = q.answer[maxSuspects-1].Detail("note", "and so may "+diag.Count(left, "more place"))
	}
	return len(suspects) > 0
}

func (q *query) addSuspect(at location, m match, cause string) {
	q.fit = max(q.fit, q.fitnessOf(at))
	q.add(q.warning(diag.PossibleCause, at, "this may be the place: %s", cause).Helpf("%s", cmp.Or(at.fix, m.fix)))
}

// warning returns a warning at a location, with the inputs that the location depends on.
func (q *query) warning(code diag.Code, at location, format string, args ...any) *diag.Diagnostic {
	d := diag.Warningf(code, at.span(), format, args...)
	if !at.inSource {
		d = d.At(at.Cursor)
	}
	if inner := q.nestedAt(at); inner != nil && inner.Unreached != nil {
		d = d.Detail("note", strings.TrimSpace(inner.Unreached.Message()+"\n"+inner.Unreached.Help()))
	} else if inner != nil {
		d = d.Detail("note", "its template is "+inner.Document.File.Name)
	}
	// A function that is found only in the source may fail even in a resource that is switched off.
	id := ""
	if len(at.Path) > 1 && at.Path[0].Key == "Resources" && (!at.inSource || at.fit != 0) {
		id = at.Path[1].Key
	}
	d = d.When(q.switches.Witness(q.Level, id))
	return d.Detail("note", q.secrets.Text(at.note)).Detail("input", q.describeInputs(q.inputsOf(at)))
}

// mayExplain reports whether a finding is worth showing for a message that is not known. Once the text has led to
// a place, a warning about another entry is not.
func (r *reply) mayExplain(d *diag.Diagnostic) bool {
	isInSameEntry := func(a *diag.Diagnostic) bool {
		path := a.ExpandedPath()
		return len(path) > 1 && d.ExpandedPath().HasPrefix(path[:2]) && d.Span().FileName() == a.Span().FileName()
	}
	return d.Severity() != diag.Warning || r.answer == nil || slices.ContainsFunc(r.answer, isInSameEntry)
}

// addUnknownNote adds the note for a text that has no known message.
func (r *reply) addUnknownNote(hasEvents, hasFindings bool) {
	opening, found := "cfnx does not know this message", "no error with these inputs"
	if !hasEvents {
		opening = "the text reports no failure"
	}
	if !r.showAll {
		found = "the above in what it names"
	} else if hasFindings {
		found = "what follows"
	}
	d := note(diag.MessageUnknown, "%s; validation finds %s", opening, found)
	if len(r.answer) == 0 {
		d = d.Helpf("the first failed event of a deployment says most: " +
			"give --error the output of aws cloudformation describe-stack-events")
	}
	r.add(d)
}

// addOthers adds the other findings of validation, or a note that counts them.
func (r *reply) addOthers(findings []*diag.Diagnostic) {
	reported := map[source.Span]bool{}
	for _, d := range r.answer {
		if d.Span().File != nil && d.Severity() == diag.Error {
			reported[d.Span()] = true
		}
	}
	var counted []*diag.Diagnostic
	for _, d := range findings {
		switch {
		case reported[d.Span()]:
		case r.showAll:
			r.add(d)
		case d.Severity() != diag.Error || d.Code() == diag.ValueNeeded: // the deployment did have that input
		case d.Span().File == nil: // a fault in this run's flags
			r.add(d)
		default:
			counted = append(counted, d)
		}
	}
	if len(counted) > 0 {
		r.add(otherErrorsNote(counted))
	}
}

// concerns reports whether a diagnostic is about the location's resource or output.
func (l location) concerns(d *diag.Diagnostic) bool {
	return !l.inSource && len(l.Path) >= 2 && d.ExpandedPath().HasPrefix(l.Path[:2])
}

// errorsAt returns what validation finds at a location, or else in its resource.
func (q *query) errorsAt(at location) []*diag.Diagnostic {
	var within, around []*diag.Diagnostic
	for _, d := range q.diagnostics() {
		switch {
		case !at.concerns(d) || d.Severity() == diag.Note:
		case d.ExpandedPath().HasPrefix(at.Path) && (d.StopsDeployment() || len(at.Path) > 3):
			within = append(within, d)
		case d.StopsDeployment() && at.Path.HasPrefix(d.ExpandedPath()):
			around = append(around, d)
		}
	}
	return firstNonEmpty(within, around)
}

// causes returns the diagnostics that give exactly this message, or else those that have its code and its names.
// Of those that fit equally well, the ones that the defaults show go before the ones that need other inputs.
func (q *query) causes(m match) []*diag.Diagnostic {
	exact, named, errors := m.causesAmong(q.diagnostics())
	if exact != nil {
		return exact
	}
	otherExact, otherNamed, otherErrors := m.causesAmong(q.otherInputs()[q.Level])
	type problem struct {
		key  diag.Key
		path string
	}
	seen := map[problem]bool{}
	best := firstNonEmpty(otherExact, named, otherNamed, errors, otherErrors)
	return slices.DeleteFunc(best, func(d *diag.Diagnostic) bool {
		return d.Witness() != nil && isRepeat(seen, problem{d.Key().Fault(), d.ExpandedPath().String()})
	})
}

func (m match) causesAmong(diagnostics []*diag.Diagnostic) (exact, named, errors []*diag.Diagnostic) {
	wanted := squeeze(strings.TrimSuffix(m.fill(m.stem(), shorten), ".")).text
	codes, endsInGap := m.text.Codes(), strings.HasSuffix(m.stem(), ">")
	for _, d := range diagnostics {
		switch text := squeeze(strings.TrimSuffix(d.AWSMessage(), ".")).text; {
		case strings.HasSuffix(text, wanted) || strings.Contains(text, wanted) && !endsInGap:
			exact = append(exact, d)
		case d.Severity() == diag.Note:
		case d.AWSText() == diag.AWSParametersUnknown && m.text != diag.AWSParametersUnknown && !m.is(anyError):
			// A misspelt name also leaves the parameter that was meant with no value.
			if m.text == diag.AWSNoParameters || m.text == diag.AWSValuesMissing && hasWord(d.Help(), m.gap("names")) {
				named = append(named, d)
			}
		case slices.Contains(codes, d.Code()) && m.isNamedIn(d) && !m.isRuledOutBy(d):
			named = append(named, d)
		case m.is(anyError) && d.StopsDeployment() && d.Code() != diag.ValueNeeded && m.isNamedIn(d):
			errors = append(errors, d)
		}
	}
	return exact, named, errors
}

// isRuledOutBy reports whether CloudFormation would give a different message for a diagnostic.
// That does not count if the message names the fault, or if CloudFormation's text is not certain.
func (m match) isRuledOutBy(d *diag.Diagnostic) bool {
	return d.AWSMessage() != "" && !d.Code().Has(diag.UncertainText) && !slices.ContainsFunc(m.gaps, gap.identifies) &&
		!squeeze(d.AWSMessage()).contains(m.pieces...)
}

// isNamedIn reports whether a diagnostic mentions the names in the message.
func (m match) isNamedIn(d *diag.Diagnostic) bool {
	text := d.Values()
	isMentioned := func(name string) bool { return hasWord(text, name) }
	return !slices.ContainsFunc(m.gaps, func(g gap) bool {
		return g.identifies() && !slices.ContainsFunc(splitList(g.text), isMentioned)
	})
}

func hasWord(text, word string) bool {
	for i := range len(text) {
		after, found := strings.CutPrefix(text[i:], word)
		if found && !tree.IsAlphanumeric(text[max(0, i-1):i]) && !tree.IsAlphanumeric(after[:min(1, len(after))]) {
			return true
		}
	}
	return false
}
