package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// A report is one thing to answer: a known message, a place that the text names, or both.
type report struct {
	match // with no message if the words are not known
	event event
	all   []match
}

// siteOf finds the place that a report is about, and the name that it gives that place.
func (q *inquiry) siteOf(r report) (at site, name string, found bool) {
	e, matches, pointer := r.event, r.all, r.event.pointer
	for _, m := range matches {
		if m.gap("path") != "" && pointer == "" {
			pointer = m.gap("path")
		}
	}
	if pointer == "" {
		pointer = q.pointerIn(r)
	}
	if path, err := tree.ParsePath(pointer); err == nil && len(path) > 1 {
		if path[0].Key != "Resources" {
			at.Cursor, _ = tree.Root(q.Template).Find(path)
			return at, path[1].Key, len(at.Path) > 1
		}
		at, found = q.resource(path[1].Key)
		return at.within(path[2:]), path[1].Key, found
	}
	// The console and YAML output put each field of an event on a line of its own.
	isOneEvent := len(matches) == 1 && strings.Count(e.text[:matches[0].start], "_FAILED") == 1
	name = cmp.Or(e.resource, q.resourceIn(r))
	if name == "" && (e.failed || isOneEvent || len(matches) == 0) {
		if len(matches) > 0 { // the names within a message are its own business
			e.text = e.text[:matches[0].start]
		}
		name = q.idIn(e)
	}
	if name != "" {
		at, found = q.resource(name)
	}
	return at.within(q.propertyIn(r)), name, found
}

// lead returns the text of a report's event up to the end of its message, or all of it if that is not known.
func (r report) lead() string {
	if r.message == nil {
		return r.event.text
	}
	return r.event.text[:r.end]
}

// wordAfter returns the word that follows the last mention of a phrase in a report's lead.
func (q *inquiry) wordAfter(r report, phrase string) string {
	lead, phrase := r.lead(), squeeze(phrase).text
	text := squeeze(lead[max(0, len(lead)-longestGap):])
	at := strings.LastIndex(text.text, phrase)
	if at < 0 || at+len(phrase) == len(text.text) {
		return ""
	}
	return q.matcher.wordAt(text.original[text.offsets[at+len(phrase)]:])
}

// pointerIn returns the ValidationPath in a report's text. Of several, it is the nearest on the side
// where the first message has its own.
func (q *inquiry) pointerIn(r report) string {
	const prefix = "/Resources/"
	text := r.event.text
	start := strings.Index(text, prefix)
	if start < 0 {
		return ""
	}
	if r.message != nil && start+len(prefix) <= r.all[0].end {
		start = strings.LastIndex(r.lead(), prefix)
	} else if next := strings.Index(text[r.end:], prefix); next >= 0 {
		start = r.end + next
	}
	return q.matcher.wordAt(text[start:])
}

// resourceIn returns the logical id that CloudFormation puts before the findings of a resource's schema.
func (q *inquiry) resourceIn(r report) string {
	return q.wordAfter(r, "Properties validation failed for resource")
}

// propertyIn returns the path, from the resource on, that a schema's finding starts with, as in "#/Tags/0: ...".
func (q *inquiry) propertyIn(r report) tree.Path {
	path, err := tree.ParsePath(q.wordAfter(r, "#"))
	if err != nil || len(path) == 0 {
		return nil
	}
	return tree.PathOf("Properties").Then(path...)
}

// idIn picks the logical id out of an event that is only text: the word after the type in a table's
// row, or else the first word that is one of the template's or is derived from one.
func (q *inquiry) idIn(e event) string {
	const mostText = 4000
	words := strings.FieldsFunc(e.text[:min(len(e.text), mostText)], func(r rune) bool { return r != ':' && !tree.IsAlphanumeric(string(r)) })
	if at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "::") }); e.failed && at >= 0 && at+1 < len(words) {
		if _, ok := q.resource(words[at+1]); ok && (words[at] != "AWS::CloudFormation::Stack" || q.resources.Get(words[at+1]) != nil) {
			return words[at+1]
		}
	}
	for _, word := range words {
		word = strings.Trim(word, ":")
		if _, derived := q.serverlessOwner(tree.Cursor{Path: tree.PathOf("Resources")}, word, false); derived || q.resources.Get(word) != nil {
			return word
		}
	}
	if !e.failed && len(words) == 1 && tree.IsAlphanumeric(strings.TrimSpace(e.text)) {
		return words[0]
	}
	return ""
}
