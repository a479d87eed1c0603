package schema

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// Replacement tells whether a change makes CloudFormation replace a resource. Values
// are ordered, so max gives the effect of several changes.
type Replacement uint8

// The effects of a change.
const (
	ReplaceNo Replacement = iota
	ReplaceMaybe
	ReplaceYes
)

// String returns "no", "maybe" or "yes".
func (r Replacement) String() string { return [...]string{"no", "maybe", "yes"}[r] }

// CreateOnly is a property whose change can replace its resource.
type CreateOnly struct {
	// Path starts below Properties. Its steps are joined by slashes, and * stands for every list item.
	Path   string
	Effect Replacement
}

// Steps returns Path as a tree.Path, in which each * is a key.
func (c CreateOnly) Steps() tree.Path { return tree.PathOf(strings.Split(c.Path, "/")...) }

// Replacement returns the effect of a change at path, which starts below Properties. A change at or inside a
// create-only property has that property's effect. A change to a value that contains such a property is
// ReplaceMaybe; [Type.ReplacementOf] is more exact, because it has the values.
func (t *Type) Replacement(path tree.Path) Replacement {
	return t.replacement(path, func(CreateOnly, string) Replacement { return ReplaceMaybe })
}

// ReplacementOf is [Type.Replacement] for a value that changed from before to after,
// either of which is nil if absent. If the value holds create-only properties, only
// those that differ count, and those that a function hides are ReplaceMaybe.
func (t *Type) ReplacementOf(path tree.Path, before, after *tree.Node) Replacement {
	return t.replacement(path, func(c CreateOnly, below string) Replacement {
		was, hiddenBefore := valuesAt(before, below)
		now, hiddenAfter := valuesAt(after, below)
		switch {
		case hiddenBefore || hiddenAfter:
			return ReplaceMaybe
		case slices.EqualFunc(was, now, tree.Equal):
			return ReplaceNo
		}
		return c.Effect
	})
}

func (t *Type) replacement(path tree.Path, ifContains func(c CreateOnly, below string) Replacement) Replacement {
	effect := ReplaceNo
	for _, c := range t.CreateOnly {
		switch below, related := c.below(path); {
		case !related:
		case below == "":
			effect = max(effect, c.Effect)
		default:
			effect = max(effect, ifContains(c, below))
		}
	}
	return effect
}

// below returns the part of c.Path that is left after following path, and whether one path starts with the other.
func (c CreateOnly) below(path tree.Path) (rest string, related bool) {
	rest = c.Path
	for _, step := range path {
		if rest == "" {
			break
		}
		var want string
		want, rest, _ = strings.Cut(rest, "/")
		if want != step.Key && want != "*" {
			return "", false
		}
	}
	return rest, true
}

// valuesAt returns the values at path, and whether a function hides any of them.
func valuesAt(n *tree.Node, path string) (values []*tree.Node, hidden bool) {
	switch {
	case n == nil || n.IsNoValue():
		return nil, false
	case path == "":
		return []*tree.Node{n}, false
	case n.IsFunction():
		return nil, true
	}
	step, rest, _ := strings.Cut(path, "/")
	children := slices.Clip(n.Items())
	for _, member := range n.Members() {
		if step == "*" || step == member.Name() {
			children = append(children, member.Value)
		}
	}
	for _, child := range children {
		more, behindFunction := valuesAt(child, rest)
		values = append(values, more...)
		hidden = hidden || behindFunction
	}
	return values, hidden
}
