package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// effectOf returns whether a difference replaces its resource.
func (e *entry) effectOf(d meaning.Difference) schema.Replacement {
	effect := e.effectAt(d.Property)
	if effect == schema.ReplaceMaybe && !d.Within && len(d.Property) > 0 {
		if t := schema.Lookup(e.Type); t != nil { // the values may settle it
			effect = t.ReplacementOf(d.Property[1:], d.Before, d.After)
		}
	}
	if d.Uncertain {
		return min(effect, schema.ReplaceMaybe)
	}
	return effect
}

// effectAt returns whether a change of an unknown sort at a path replaces the resource.
func (e *entry) effectAt(path tree.Path) schema.Replacement {
	switch {
	case e.Section != resources || e.Action == Rename || len(path) == 0:
	case path[0].Key == "Type":
		return schema.ReplaceYes
	case path[0].Key == "Properties":
		if t := schema.Lookup(e.Type); t != nil {
			return t.Replacement(path[1:])
		}
		return schema.ReplaceMaybe
	}
	return schema.ReplaceNo
}

// A site is a function that stands for a value of an entry, or for a branch of an Fn::If that does.
type site struct {
	node *tree.Node
	path tree.Path
}

// visitSites visits the sites of an entry, whose paths last only as long as the visit.
func visitSites(body *tree.Node, visit func(site)) {
	tree.Root(body).Walk(func(at tree.Cursor) bool {
		if !at.Node.IsFunction() {
			return at.Node.HasFunction()
		}
		visit(site{at.Node, at.Path})
		_, then, _ := at.Node.If()
		return then != nil
	})
}

// dependencies leaves out those of an Fn::If's branches, which are sites of their own.
func (s site) dependencies() []logic.Dependency {
	if condition, then, _ := s.node.If(); then != nil {
		return []logic.Dependency{{Kind: logic.OnCondition, Name: condition}}
	}
	return logic.Dependencies(s.node, false)
}

// shownPaths are the paths of an entry's details, and false for each that only leads to one.
type shownPaths map[string]bool

func (shown shownPaths) add(path tree.Path) {
	for length := 1; length <= len(path); length++ {
		shown[path[:length].String()] = shown[path[:length].String()] || length == len(path)
	}
}

func (shown shownPaths) overlap(path tree.Path) bool {
	for length := 1; length < len(path); length++ {
		if shown[path[:length].String()] {
			return true
		}
	}
	_, found := shown[path.String()]
	return found
}

// addCaused records that a value changes although it reads the same, unless a detail shows it already.
func (e *entry) addCaused(s site, cause string, effect schema.Replacement, shown *shownPaths) {
	if *shown == nil {
		*shown = shownPaths{}
		for _, d := range e.Details {
			if d.After != nil {
				shown.add(d.Path)
			}
		}
	}
	if !shown.overlap(s.path) || effect > e.Replacement {
		shown.add(s.path)
		e.add(Detail{Path: slices.Clone(s.path), Before: s.node, After: s.node, Cause: cause, Replacement: effect, Span: s.node.Span()})
	}
}
