package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxValues is how many different values of one expression a scanner gets. Each may cost it another document.
const maxValues = 8

// An expression is a part of the source, as one entry has it. With no entry, it is that part in any of them.
type expression struct {
	place
	at source.Span
	// detail tells apart what has no place of its own in the source.
	detail string
}

// sights are what the documents so far show a scanner: the values that each expression has had.
type sights struct {
	values map[expression][]string
	// overflow is the first entry in which an expression has had more than maxValues. current is the latest entry.
	overflow, current source.Span
}

// note records a value, and reports whether that is new.
func (s *sights) note(e expression, value string) bool {
	if slices.Contains(s.values[e], value) {
		return false
	}
	if len(s.values[e]) >= maxValues {
		s.overflow = cmp.Or(s.overflow, s.current)
		return false
	}
	s.values[e] = append(s.values[e], value)
	return true
}

// has reports whether an entry has been switched on.
func (s *sights) has(entry place) bool {
	return slices.Contains(s.values[expression{place: entry}], "on")
}

// add records an entry, and reports whether anything in it is new. The body is nil if the entry is switched off.
func (s *sights) add(entry place, key, body *tree.Node, mappings source.Span) (isNew bool) {
	s.current = key.Span()
	if body == nil {
		return s.note(expression{place: entry}, "off") && entry.section == "Resources"
	}
	isNew = s.note(expression{place: entry}, "on")
	tree.Root(body).Walk(func(at tree.Cursor) bool {
		e := expression{place: entry, at: at.Node.Span()}
		s.note(expression{at: e.at}, "")
		if mappings.Covers(e.at) { // the rows of a mapping are the values of one lookup
			e.at, e.detail = source.Span{}, at.Path.String()
		}
		if at.Node.Len() > 0 { // a branch may also be that something is left out
			e.detail = fmt.Sprint(e.detail, at.Node.Len(), slices.Collect(at.Node.Keys()))
		}
		isNew = s.note(e, at.Node.Text()) || isNew
		return true
	})
	return isNew
}

// addSample is add for what a loop makes of an item that the template does not name.
// That is new only if it has a part of the source which no other iteration has.
func (s *sights) addSample(body *tree.Node) (isNew bool) {
	tree.Root(body).Walk(func(at tree.Cursor) bool {
		isNew = body != nil && s.note(expression{at: at.Node.Span()}, "") || isNew
		return !at.Node.IsFunction()
	})
	return isNew
}
