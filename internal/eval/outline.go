package eval

import (
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// An outline answers questions about the template as it is written. It builds each index when that is first needed.
type outline struct {
	template, mappings *tree.Node
	// resources are the section's members after their loops are expanded, before they are evaluated.
	resources []tree.Member

	indexes       tree.Indexes
	resourceIndex *tree.Index
	tested        map[string]bool
	held          map[rune]bool
}

// writtenResource returns the key of a resource that no loop makes, or nil.
func (o *outline) writtenResource(id string) *tree.Node {
	return o.indexes.Member(o.indexes.Member(o.template, "Resources").Value, id).Key
}

// typeOf returns the type of a resource, or "".
func (o *outline) typeOf(resource string) string {
	if o.resources == nil {
		return ""
	}
	if o.resourceIndex == nil {
		o.resourceIndex = tree.NewIndex(tree.NewMap(o.resources, tree.Origin{}))
	}
	return o.resourceIndex.Get(resource).Get("Type").Text()
}

// testsItemsOf reports whether a condition looks at the items of a list parameter, as one that tells a blank list does.
func (o *outline) testsItemsOf(parameter string) bool {
	if o.tested == nil {
		o.tested = map[string]bool{}
		tree.Root(o.template.Get("Conditions")).Walk(func(c tree.Cursor) bool {
			if name, argument := c.Node.Function(); (name == "Fn::Join" || name == "Fn::Select") && len(argument.Items()) == 2 {
				o.tested[argument.Items()[1].RefName()] = true
			}
			return true
		})
	}
	return o.tested[parameter]
}

// mappingsHold reports whether any value of any mapping has a character.
func (o *outline) mappingsHold(character rune) bool {
	if o.held == nil {
		o.held = map[rune]bool{}
	}
	if _, known := o.held[character]; !known {
		found := false
		tree.Root(o.mappings).Walk(func(c tree.Cursor) bool {
			found = found || strings.ContainsRune(c.Node.Text(), character)
			return !found
		})
		o.held[character] = found
	}
	return o.held[character]
}
