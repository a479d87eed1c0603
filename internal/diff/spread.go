package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A target is what a reference reads: one attribute of a resource, or with none, anything of it.
type target struct{ id, attribute string }

// A spreading holds the targets that get a new value, by how sure that is.
type spreading [schema.ReplaceYes + 1][]target

// note records what a change with some effect, at a path of a resource, does to the references to it.
func (s *spreading) note(e *entry, path tree.Path, effect schema.Replacement) {
	if effect != schema.ReplaceNo {
		s[effect] = append(s[effect], target{id: e.ID})
		return
	}
	if path = path.WithoutBranches(); len(path) < 2 || path[0].Key != "Properties" {
		return
	}
	if t := schema.Lookup(e.Type); t != nil {
		for _, attribute := range t.AttributesChangedBy(path[1].Key) {
			s[schema.ReplaceMaybe] = append(s[schema.ReplaceMaybe], target{e.ID, attribute})
		}
	}
}

// spreadReplacement replaces each resource whose create-only property reads a replaced one, or an attribute
// that an update in place changes, and so on.
func (c *comparison) spreadReplacement(entries []*entry) {
	var pending spreading
	for _, e := range entries {
		if e.Action == Modify {
			for _, d := range e.Details {
				pending.note(e, d.Path, d.Replacement)
			}
		}
	}
	if len(pending[schema.ReplaceYes])+len(pending[schema.ReplaceMaybe]) == 0 {
		return
	}
	users := referencesAmong(entries)
	shown := map[*entry]*shownPaths{}
	// What is certain goes first, so that each target is visited once.
	for _, level := range []schema.Replacement{schema.ReplaceYes, schema.ReplaceMaybe} {
		for i := 0; i < len(pending[level]); i++ {
			changed := pending[level][i]
			for _, u := range users[changed] {
				if shown[u.entry] == nil {
					shown[u.entry] = new(shownPaths)
				}
				pending.note(u.entry, u.site.path, u.follow(changed, level, shown[u.entry]))
			}
			delete(users, changed)
		}
	}
}

// A use is a place where a resource refers to another.
type use struct {
	*entry
	site site
}

func referencesAmong(entries []*entry) map[target][]use {
	users := map[target][]use{}
	for _, e := range entries {
		if e.Action != "" && e.Action != Modify {
			continue
		}
		visitSites(e.new.Value, func(s site) {
			for _, d := range s.dependencies() {
				if d.Kind != logic.OnName {
					continue
				}
				u := use{e, site{s.node, slices.Clone(s.path)}}
				for _, read := range slices.Compact([]target{{id: d.Name}, {d.Name, d.Attribute}}) {
					users[read] = append(users[read], u)
				}
			}
		})
	}
	return users
}

// follow records what a target's new value does at a use of it, and returns that.
func (u use) follow(changed target, level schema.Replacement, shown *shownPaths) schema.Replacement {
	property := u.site.path.WithoutBranches()
	effect := min(u.effectAt(property), level)
	if effect == schema.ReplaceNo {
		return effect
	}
	inBranch := len(property) < len(u.site.path)
	if inBranch {
		effect = schema.ReplaceMaybe
	}
	u.Possible = (u.Possible || u.Action == "") && (level == schema.ReplaceMaybe || inBranch)
	u.addCaused(u.site, changed.cause(level), effect, shown)
	return effect
}

func (t target) cause(level schema.Replacement) string {
	switch {
	case t.attribute != "":
		return t.id + "." + t.attribute + " may change"
	case level == schema.ReplaceMaybe:
		return t.id + " may be replaced"
	}
	return t.id + " is replaced"
}
