package explain

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A site is a place that a message leads to.
type site struct {
	// Cursor is in the expanded template, unless isWritten is set.
	tree.Cursor
	isWritten bool
	// how says by what means the place gives a name that it does not spell out.
	how string
	// fix, if set, suits this place better than the message's own.
	fix string
	// part, if set, is the text within the place that matters.
	part source.Span
}

// span returns what to underline: a scalar or a function, or else the key.
func (s site) span() source.Span {
	if s.part.File != nil {
		return s.part
	}
	if s.Key != nil && (!s.isWritten || !s.Node.IsFunction() && !s.Node.IsScalar()) {
		return s.Key.Span()
	}
	return s.Node.Span()
}

// resource finds the source of a logical id: a resource of the expanded template, the one from which
// the serverless transform derives it, or a key of a loop that other inputs would fill in that way.
func (q *inquiry) resource(id string) (site, bool) {
	resources, _ := tree.Root(q.Template).Step(tree.Key("Resources"))
	resources.Path = slices.Clip(resources.Path)
	exact := q.resources.Member(id)
	call := exact.Key.Span().Call()
	if exact.Key != nil && (call == nil || call.Macro != sam.Transform) {
		return site{Cursor: resources.Into(exact)}, true
	}
	if owner, ok := q.serverlessOwner(resources, id, exact.Key != nil); ok {
		return site{Cursor: owner, how: "the serverless transform derives " + id + " from this"}, true
	}
	if exact.Key != nil {
		return site{Cursor: resources.Into(exact)}, true
	}
	for _, key := range q.keysThatFit(id) {
		if key.Path[0].Key == "Resources" && tree.IsLoop(key.Path[1].Key) && !key.Path.HasKey("Properties") {
			return key, true
		}
	}
	return site{}, false
}

// serverlessOwner finds the resource, or the event of one, from which SAM makes a logical id.
// If SAM has run, its resources have their plain types by now.
func (q *inquiry) serverlessOwner(resources tree.Cursor, id string, hasRun bool) (tree.Cursor, bool) {
	for end := min(len(id), lang.MaxNameLength) - 1; end > 0; end-- {
		member := q.resources.Member(id[:end])
		isOwner := strings.HasPrefix(member.Value.Get("Type").Text(), sam.TypePrefix)
		if hasRun {
			isOwner = member.Key != nil && member.Key.Span().Call() == nil
		}
		if isOwner {
			return eventBehind(resources.Into(member), id[end:]), true
		}
	}
	// An implicit API belongs to the events that name no other.
	for _, api := range sam.ImplicitAPIs() {
		if !strings.HasPrefix(id, api.ID) {
			continue
		}
		events := q.expanded(func(c tree.Cursor) bool {
			isEvent := len(c.Path) == 5 && c.Path[3].Key == "Events"
			return isEvent && c.Node.Get("Type").Text() == api.Event && c.Node.Get("Properties").Get(api.Property) == nil
		})
		if len(events) > 0 {
			return events[0].Cursor, true
		}
	}
	return tree.Cursor{}, false
}

// eventBehind returns the event of a SAM resource with the longest name that starts suffix, or else the resource.
func eventBehind(owner tree.Cursor, suffix string) tree.Cursor {
	events, found := owner.Find(tree.PathOf("Properties", "Events"))
	if !found {
		return owner
	}
	best, longest := owner, -1
	for name := range events.Node.Keys() {
		if strings.HasPrefix(suffix, name) && len(name) > longest {
			best, _ = events.Step(tree.Key(name))
			longest = len(name)
		}
	}
	return best
}

// isLoopKey reports whether a place of the source is a key that a loop fills in.
func isLoopKey(c tree.Cursor) bool {
	return c.Key != nil && len(c.Path) > 2 && tree.IsLoop(c.Path[len(c.Path)-3].Key) && !tree.IsLoop(c.Key.Text())
}

// keysThatFit finds the keys of loops that could be filled in to give a name, the most specific first.
func (q *inquiry) keysThatFit(name string) []site {
	var keys []site
	for _, key := range q.loopKeys() {
		if _, fits := fit(key.Key.Text(), name); fits {
			keys = append(keys, key)
		}
	}
	for i, key := range keys {
		keys[i].Node = key.Key
		if gaps, _ := fit(key.Key.Text(), name); len(gaps) == 1 {
			keys[i].how = "the item " + show(tree.NewString(gaps[0], tree.Origin{})) + " would make " + name + " of this key"
		} else if len(gaps) > 1 {
			keys[i].how = "other items would make " + name + " of this key"
		}
	}
	slices.SortStableFunc(keys, func(a, b site) int { return literalLength(b.Key.Text()) - literalLength(a.Key.Text()) })
	return keys
}

// within goes as far along a path as it can, if the site is the very resource that was named.
func (s site) within(path tree.Path) site {
	if s.Node != nil && s.how == "" && !s.isWritten {
		s.Cursor, _ = s.Find(path)
	}
	return s
}
