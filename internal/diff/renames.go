package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// unpaired stands for the id of any resource whose partner, if it has one, is yet to be found.
const unpaired = "?"

// A renaming pairs the resources that are removed with those that are added.
type renaming struct {
	*comparison
	removed, added []*entry
	// oldNames and newNames give the id by which each of them is known for now.
	oldNames, newNames map[string]string
}

// findRenames makes one entry of each removed and added resource that have the same body, or nearly.
func (c *comparison) findRenames(entries []*entry) []*entry {
	r := renaming{comparison: c, oldNames: map[string]string{}, newNames: map[string]string{}}
	for _, e := range entries {
		// One that the other side has, switched off, is not renamed.
		if e.new.Key == nil && c.new.entry(resources, e.ID) == nil {
			r.removed = append(r.removed, e)
			r.oldNames[e.ID] = unpaired
		} else if e.old.Key == nil && c.old.entry(resources, e.ID) == nil {
			r.added = append(r.added, e)
			r.newNames[e.ID] = unpaired
		}
	}
	if len(r.removed) == 0 || len(r.added) == 0 {
		return entries
	}
	// Each round tells apart the equal bodies that refer to those of the round before.
	const rounds = 4
	for round := 1; round <= rounds; round++ {
		if left := r.pairEqual(round == rounds); !left {
			break
		}
	}
	r.pairSimilar()
	for _, e := range r.removed {
		delete(r.oldNames, e.ID)
	}
	for _, e := range entries {
		if e.Action == Rename {
			e.old.Value = renameReferences(e.old.Value, r.oldNames)
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.old.Key == nil && e.new.Key == nil })
}

func (r *renaming) join(removed, added *entry) {
	added.Action, added.From, added.Replacement = Rename, removed.ID, schema.ReplaceYes
	added.OldRetained = isRetained(removed.old.Value)
	added.old, removed.old = removed.old, tree.Member{}
	r.oldNames[removed.ID] = added.ID
	delete(r.newNames, added.ID)
}

// isRetained returns whether a resource outlives its logical id.
func isRetained(body *tree.Node) logic.Truth {
	outcomes := body.Get("DeletionPolicy").Outcomes()
	switch {
	case !slices.ContainsFunc(outcomes, func(policy *tree.Node) bool { return !retains(policy) }):
		return logic.True
	case slices.ContainsFunc(outcomes, func(policy *tree.Node) bool { return retains(policy) || policy.IsFunction() }):
		return logic.Undecided
	}
	return logic.False
}

func (r *renaming) dropJoined() {
	r.removed = slices.DeleteFunc(r.removed, func(e *entry) bool { return e.old.Key == nil })
	r.added = slices.DeleteFunc(r.added, func(e *entry) bool { return e.old.Key != nil })
}

// A candidate is a resource on the one side that has it.
type candidate struct {
	*entry
	body *tree.Node
	// loop has the values of the iteration that made it.
	loop string
}

// candidates returns what is yet to be paired.
func (r *renaming) candidates() *group {
	one := func(e *entry, m tree.Member) candidate {
		var values []string
		for _, it := range m.Key.Origin().Loop.Chain() {
			values = append(values, it.Value)
		}
		return candidate{e, m.Value, strings.Join(values, "\x00")}
	}
	var all group
	for _, e := range r.removed {
		all.removed = append(all.removed, one(e, e.old))
	}
	for _, e := range r.added {
		all.added = append(all.added, one(e, e.new))
	}
	return &all
}

// followRenames gives the bodies one spelling, with their references renamed as far as is known.
func (r *renaming) followRenames(g *group) {
	for i, c := range g.removed {
		g.removed[i].body = plain(renameReferences(c.body, r.oldNames))
	}
	for i, c := range g.added {
		g.added[i].body = plain(renameReferences(c.body, r.newNames))
	}
}

// outline is a cheap text that equal bodies have in common: the type, and the properties that are literals.
func (r *renaming) outline(c candidate) string {
	var literals []string
	for _, m := range c.body.Get("Properties").Members() {
		if m.Value.IsScalar() && syntax.Detect(m.Value.Text()) != syntax.JSON {
			literals = append(literals, r.values.Key(m.Value))
		}
	}
	slices.Sort(literals)
	return c.body.Get("Type").Text() + strings.Join(literals, "")
}

// pairEqual pairs equal bodies. Until the last time, it leaves those that their references may yet
// tell apart, and reports whether there are any.
func (r *renaming) pairEqual(last bool) (left bool) {
	var possible group
	for _, g := range r.candidates().split(r.outline) {
		possible.removed = append(possible.removed, g.removed...)
		possible.added = append(possible.added, g.added...)
	}
	r.followRenames(&possible)
	for key, g := range possible.split(func(c candidate) string { return r.values.Key(c.body) }) {
		switch {
		case len(g.removed) == 1 && len(g.added) == 1:
			r.join(g.removed[0].entry, g.added[0].entry)
		case last || !strings.Contains(key, "${"+unpaired):
			r.pairAlike(g)
		default:
			left = true
		}
	}
	r.dropJoined()
	return left
}

// pairAlike pairs resources that have the same body: those of the same iteration, and the rest in order.
func (r *renaming) pairAlike(all *group) {
	for loop, g := range all.split(func(c candidate) string { return c.loop }) {
		if loop != "" {
			r.pairInOrder(g)
		}
	}
	all.removed = slices.DeleteFunc(all.removed, func(c candidate) bool { return c.old.Key == nil })
	all.added = slices.DeleteFunc(all.added, func(c candidate) bool { return c.old.Key != nil })
	// Resources that are only a type have nothing to be known by, but their number.
	if len(all.removed) == len(all.added) || len(all.added) > 0 && all.added[0].body.Get("Properties") != nil {
		r.pairInOrder(all)
	}
}

func (r *renaming) pairInOrder(g *group) {
	for i := range min(len(g.removed), len(g.added)) {
		r.join(g.removed[i].entry, g.added[i].entry)
	}
}

type group struct{ removed, added []candidate }

// split returns the groups that have the same key, if they have both sides.
func (g *group) split(key func(candidate) string) map[string]*group {
	groups := map[string]*group{}
	of := func(c candidate) *group {
		k := key(c)
		if groups[k] == nil {
			groups[k] = &group{}
		}
		return groups[k]
	}
	for _, c := range g.removed {
		part := of(c)
		part.removed = append(part.removed, c)
	}
	for _, c := range g.added {
		part := of(c)
		part.added = append(part.added, c)
	}
	maps.DeleteFunc(groups, func(_ string, part *group) bool { return len(part.removed) == 0 || len(part.added) == 0 })
	return groups
}
