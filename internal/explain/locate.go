package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A location is a part of the template that a message leads to.
type location struct {
	// Cursor is in the expanded template, unless inSource is set.
	tree.Cursor
	inSource bool
	// note says how the location gives a name that is not written there. fix, if set, replaces the message's fix.
	note, fix string
	// part, if set, is the text to underline.
	part source.Span
	// fit, if set, says how well the name at the location fits that of the message.
	fit fitness
}

// span returns what to underline: a scalar or a function, or else the key.
func (l location) span() source.Span {
	if l.Key != nil && (!l.inSource || !l.Node.IsFunction() && !l.Node.IsScalar()) {
		return cmp.Or(l.part, l.Key.Span())
	}
	return cmp.Or(l.part, l.Node.Span())
}

// atValue returns the location with its value underlined, and not its key.
func (l location) atValue() location {
	l.part = l.Node.Span()
	return l
}

// locate finds the location that a report is about, and the name that the report gives it.
func (q *query) locate(r report) (at location, name string, found bool) {
	if q.Template.Kind() != tree.Map {
		return at, "", false
	}
	if path, err := tree.ParsePath(q.pointerIn(r)); err == nil && len(path) > 1 {
		if path[0].Key != "Resources" {
			at.Cursor, _ = tree.Root(q.Template).Find(path)
			return at, path[1].Key, len(at.Path) > 1
		}
		at, found = q.resource(path[1].Key, path[2:])
		return at, path[1].Key, found
	}
	e := r.event
	if len(r.all) > 0 { // a name within a message is not the name of the event's resource
		e.text = e.text[:r.all[0].start]
	}
	// The console and YAML output put each field of an event on a separate line.
	isOneEvent := len(r.all) == 1 && strings.Count(e.text, "_FAILED") == 1
	if r.isFromParent {
		e.resource, e.text = "", ""
	}
	name = cmp.Or(e.resource, q.wordAfter(r, "Properties validation failed for resource"))
	if name == "" && (e.failed || isOneEvent || len(r.all) == 0) {
		name = q.idIn(e)
	}
	var property tree.Path // a finding of a resource's schema starts with it, as in "#/Tags/0: ..."
	if path, err := tree.ParsePath(q.wordAfter(r, "#")); err == nil && len(path) > 0 {
		property = tree.PathOf("Properties").Then(path...)
	}
	if name != "" {
		at, found = q.resource(name, property)
	}
	return at, name, found
}

// wordAfter returns the word after the last mention of a phrase, up to the end of a report's message.
func (q *query) wordAfter(r report, phrase string) string {
	end, phrase := cmp.Or(r.end, len(r.event.text)), squeeze(phrase).text
	text := squeeze(r.event.text[max(0, end-maxGapLength):end])
	at := strings.LastIndex(text.text, phrase)
	if at < 0 || at+len(phrase) == len(text.text) {
		return ""
	}
	return q.wordAt(text.original[text.offsets[at+len(phrase)]:])
}

// pointerIn returns the ValidationPath of a report, or the path in its message. If the text has several paths,
// it takes the nearest one before or after the message, on the same side as for the first message.
func (q *query) pointerIn(r report) string {
	const prefix = "/Resources/"
	text, pointer := r.event.text, r.event.pointer
	for _, m := range r.all {
		pointer = cmp.Or(pointer, m.gap("path"))
	}
	start := strings.Index(text, prefix)
	if pointer != "" || start < 0 {
		return pointer
	}
	if r.message != nil && start+len(prefix) <= r.all[0].end {
		start = strings.LastIndex(text[:r.end], prefix)
	} else if next := strings.Index(text[r.end:], prefix); next >= 0 {
		start = r.end + next
	}
	return q.wordAt(text[start:])
}

// idIn finds the logical id in an event that is only text. It is the word after the type in a table's row,
// or else the first word that is a logical id of the template or is derived from one.
func (q *query) idIn(e event) string {
	isSeparator := func(r rune) bool { return r != ':' && r != '-' && !tree.IsAlphanumeric(string(r)) }
	head := ownWords(e.text)
	words := strings.FieldsFunc(head, isSeparator)
	at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "::") })
	if e.failed && at >= 0 && at+1 < len(words) {
		isStackItself := words[at] == "AWS::CloudFormation::Stack" && q.resources.Get(words[at+1]) == nil
		if _, ok := q.resource(words[at+1], nil); ok && !isStackItself {
			return words[at+1]
		}
	}
	for _, word := range words {
		if q.isNested(word) { // the ids in a nested stack's name are those of its parents
			continue
		}
		for part := range strings.SplitSeq(strings.Trim(word, ":"), "-") {
			if _, derived := q.serverlessOwner(part, false); derived || q.resources.Get(part) != nil {
				return q.unlessAnotherIsNamed(part, e, head)
			}
		}
	}
	if !e.failed && len(words) == 1 && tree.IsAlphanumeric(strings.TrimSpace(e.text)) {
		return words[0]
	}
	return ""
}

// unlessAnotherIsNamed returns an id that may be only a word of a message, or else the id of the resource whose
// physical name the message has.
func (q *query) unlessAnotherIsNamed(id string, e event, text string) string {
	names := lists.Filter(wordsOf(text), func(word string) bool { return strings.Contains(word, "-") })
	if e.failed || names == nil {
		return id
	}
	owners := q.inResult(func(c tree.Cursor) bool {
		return len(c.Path) == 4 && c.Path[0].Key == "Resources" && strings.HasSuffix(c.Path[3].Key, "Name") &&
			slices.Contains(names, c.Node.Text())
	})
	if len(owners) == 1 && owners[0].Path[1].Key != id {
		return ""
	}
	return id
}

// resource finds the source of a logical id. That is a resource of the expanded template, in which it follows a
// path as far as it can; or the resource from which SAM derives the id; or a loop's key that other inputs would fit.
func (q *query) resource(id string, within tree.Path) (location, bool) {
	exact := q.resources.Member(id)
	if call := exact.Key.Span().Call(); exact.Key == nil || call != nil && call.Macro == sam.Transform {
		if owner, ok := q.serverlessOwner(id, exact.Key != nil); ok {
			return location{Cursor: owner, note: "the serverless transform derives " + id + " from this"}, true
		}
	}
	if exact.Key != nil {
		at, _ := tree.Cursor{Path: tree.PathOf("Resources")}.Into(exact).Find(within)
		return location{Cursor: at}, true
	}
	for _, key := range q.keysThatFit(id) {
		if key.Path[0].Key == "Resources" && tree.IsLoop(key.Path[1].Key) && !key.Path.HasKey("Properties") {
			return key, true
		}
	}
	return location{}, false
}

// serverlessOwner finds the resource, or the event of one, from which SAM makes a logical id.
// If SAM has run, its resources no longer have serverless types.
func (q *query) serverlessOwner(id string, hasRun bool) (tree.Cursor, bool) {
	maker := sam.MakerOf(id, q.Template.Get("Resources"), func(m tree.Member) bool {
		if hasRun {
			return m.Key.Span().Call() == nil
		}
		return strings.HasPrefix(m.Value.Get("Type").Text(), sam.TypePrefix)
	})
	if maker.Key == nil {
		return tree.Cursor{}, false
	}
	return eventOf(tree.Cursor{Path: tree.PathOf("Resources")}.Into(maker), id), true
}

// eventOf returns the event of a SAM resource that an id is made for, or else the resource. That is the one with the
// longest name that follows the resource's own in the id, or the first that needs the implicit API of that id.
func eventOf(owner tree.Cursor, id string) tree.Cursor {
	suffix, isOwn := strings.CutPrefix(id, owner.Key.Text())
	best, longest := owner, -1
	for _, event := range sam.Events(owner.Node) {
		name := event.Name()
		if isOwn && strings.HasPrefix(suffix, name) && len(name) > longest ||
			!isOwn && longest < 0 && sam.IsFromEvent(id, event.Value) {
			best, _ = owner.Find(tree.PathOf("Properties", "Events", name))
			longest = len(name)
		}
	}
	return best
}

// isLoopKey reports whether a cursor in the source is at a key that a loop fills in.
func isLoopKey(c tree.Cursor) bool {
	return c.Key != nil && len(c.Path) > 2 && tree.IsLoop(c.Path[len(c.Path)-3].Key) && !tree.IsLoop(c.Key.Text())
}

// keysThatFit finds the keys of loops that could be filled in to give a name, the most specific first.
func (q *query) keysThatFit(name string) (keys []location) {
	for _, key := range q.loopKeys() {
		items, fits := fit(key.Key.Text(), name)
		switch {
		case !fits:
			continue
		case len(items) == 1:
			key.note = "the item " + diag.Quote(items[0]) + " would make " + name + " of this key"
		case len(items) > 1:
			key.note = "other items would make " + name + " of this key"
		}
		key.Node = key.Key
		keys = append(keys, key)
	}
	slices.SortStableFunc(keys, func(a, b location) int { return compareKeys(a.Key, b.Key) })
	return keys
}
