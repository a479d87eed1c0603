package validate

import (
	"iter"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// section returns the cursor at a section, which has no node if the template lacks it.
func section(template *tree.Node, name string) tree.Cursor {
	if at, found := tree.Root(template).Step(tree.Key(name)); found {
		return at
	}
	return tree.Cursor{}
}

// entries yields the members of a section.
func entries(template *tree.Node, name string) iter.Seq[tree.Cursor] {
	return members(section(template, name))
}

// members yields the members of a map, each with a path of its own, but for loops and macro calls that are left.
func members(at tree.Cursor) iter.Seq[tree.Cursor] {
	at.Path = slices.Clip(at.Path)
	return func(yield func(tree.Cursor) bool) {
		for _, member := range at.Node.Members() {
			if !strings.HasPrefix(member.Name(), "Fn::") && !yield(at.Into(member)) {
				return
			}
		}
	}
}
