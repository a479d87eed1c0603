package config

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// An Exception is an entry of accept or ignore. It covers what passes all of its filters.
type Exception struct {
	Filters []Filter
	Reason  string
	Span    source.Span
	// IsIgnore says that it is for findings, not for changes.
	IsIgnore bool
}

// A Filter is a key of an exception, such as id, with its names or globs.
type Filter struct {
	Key      string
	Patterns []string
	globs    []Glob
}

// A Subject is something that an exception may cover. It has, for the key of each filter, the names that it goes by.
type Subject map[string][]string

// Covers reports whether the exception is for a subject.
func (e Exception) Covers(subject Subject) bool {
	stops := func(f Filter) bool { return !slices.ContainsFunc(subject[f.Key], f.passes) }
	return !slices.ContainsFunc(e.Filters, stops)
}

// Only returns the exception without the filters of other keys.
func (e Exception) Only(key string) Exception {
	e.Filters = lists.Filter(e.Filters, func(f Filter) bool { return f.Key == key })
	return e
}

func (f Filter) passes(name string) bool {
	return name != "" && slices.ContainsFunc(f.globs, func(g Glob) bool { return g.Matches(name) })
}

// Includes reports whether the exception is sure to cover all that another does.
func (e Exception) Includes(other Exception) bool {
	return e.IsIgnore == other.IsIgnore && !slices.ContainsFunc(e.Filters, func(f Filter) bool {
		isMore := func(p string) bool { return !slices.Contains(f.Patterns, p) && (IsGlob(p) || !f.passes(p)) }
		at := slices.IndexFunc(other.Filters, func(theirs Filter) bool { return theirs.Key == f.Key })
		return at < 0 || slices.ContainsFunc(other.Filters[at].Patterns, isMore)
	})
}

// exceptions reads a list of them. The last key of the section is the reason, and the others are filters.
func (r *reader) exceptions(list *tree.Node, name string, s section) (all []Exception) {
	r.Is(list, tree.List, name)
	filterKeys := s.keys[:len(s.keys)-1]
	for _, n := range list.Items() {
		before := r.Diags.Errors()
		r.section(n, s)
		e := Exception{Reason: r.Text(n.Get("reason"), "reason"), Span: n.Span(), IsIgnore: name == "ignore"}
		for _, key := range filterKeys {
			if n.Get(key) != nil {
				e.Filters = append(e.Filters, r.filter(key, n.Get(key)))
			}
		}
		switch {
		case r.Diags.Errors() > before:
		case e.Filters == nil:
			r.Failf(n, "%s needs at least one of %s", s.name, diag.List(filterKeys, "and"))
		case e.Reason == "":
			r.Failf(n, "%s needs a reason", s.name)
		default:
			all = append(all, e)
		}
	}
	return all
}

func (r *reader) filter(key string, n *tree.Node) Filter {
	f, items := Filter{Key: key}, n.Items()
	if len(items) == 0 {
		items = []*tree.Node{n}
	}
	for _, item := range items {
		text := r.Text(item, key)
		glob, err := parseGlob(text)
		if err != nil {
			r.Failf(item, "%s is not a well-formed glob", diag.Quote(text))
		}
		f.Patterns, f.globs = append(f.Patterns, text), append(f.globs, glob)
	}
	return f
}
