package explain

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// The finders of what a message names: a property, a resource, a parameter or a macro.

// longestName is how far before a message its subject may start.
const longestName = 600

func propertiesNamed(q *inquiry, m match) []site {
	return q.written(func(c tree.Cursor) bool { return c.Path[0].Key == "Resources" && c.Key.Text() == m.gap("name") })
}

// propertiesAt finds, in any resource, the property that a schema's message points to.
func propertiesAt(q *inquiry, m match) []site {
	return q.expanded(func(c tree.Cursor) bool {
		return len(c.Path) > 3 && c.Path[0].Key == "Resources" && c.Path[2].Key == "Properties" && c.Path[3:].Pointer() == "/"+m.gap("property")
	})
}

func resourcesThatMayLack(q *inquiry, m match) []site {
	return slices.DeleteFunc(propertiesNamed(q, m), func(s site) bool { return !logic.MayBeNoValue(s.Node) })
}

func namedResource(q *inquiry, m match) (sites []site) {
	for _, id := range splitList(m.gap("id", "ids")) {
		if at, ok := q.resource(id); ok {
			sites = append(sites, at)
		}
	}
	return sites
}

func resourcesOfType(types ...string) finder {
	return func(q *inquiry, _ match) []site {
		return q.written(func(c tree.Cursor) bool {
			return c.Path[0].Key == "Resources" && slices.Contains(types, c.Node.Get("Type").Text())
		})
	}
}

func resourcesOfNamedType(q *inquiry, m match) []site {
	return resourcesOfType(m.gap("names", "type"))(q, m)
}

// holdersOfName finds the property or export that has a physical name, or else those that could have it.
func holdersOfName(q *inquiry, m match) []site {
	name, wanted := m.gap("key", "value"), m.gap("type")
	holds := func(c tree.Cursor) bool {
		if wanted == "" {
			return len(c.Path) == 4 && c.Path[0].Key == "Outputs" && c.Path[2].Key == "Export"
		}
		if len(c.Path) != 4 || c.Path[0].Key != "Resources" || c.Path[2].Key != "Properties" {
			return false
		}
		resourceType := q.resources.Get(c.Path[1].Key).Get("Type").Text()
		return resourceType == wanted || strings.HasPrefix(resourceType, sam.TypePrefix)
	}
	exact := q.expanded(func(c tree.Cursor) bool {
		text := c.Node.Text()
		endsARN := isNameProperty(c) && (strings.HasSuffix(name, ":"+text) || strings.HasSuffix(name, "/"+text))
		return c.Node.Kind() == tree.String && (text == name || endsARN) && holds(c)
	})
	return orElse(exact, func() []site {
		computed := q.written(func(c tree.Cursor) bool {
			if !c.Node.IsFunction() || !isNameProperty(c) || !mayGive(c.Node, name) {
				return false
			}
			return wanted == "" && c.Path[0].Key == "Outputs" || wanted != "" && q.typeAround(c) == wanted
		})
		return orElse(computed, func() []site { return resourcesOfNamedType(q, m) })
	})
}

// isNameProperty reports whether a place looks like the physical name of a resource, or the name of an export.
func isNameProperty(c tree.Cursor) bool {
	if len(c.Path) < 4 || c.Path[len(c.Path)-2].Key != "Properties" && c.Path[len(c.Path)-2].Key != "Export" {
		return false
	}
	return strings.HasSuffix(c.Key.Text(), "Name") || strings.HasSuffix(c.Key.Text(), "Identifier")
}

// namedByHand finds the resources that choose their own physical names: those whose name is in the text, if any is.
func namedByHand(q *inquiry, m match) []site {
	isOwnName := func(c tree.Cursor, typeOf func(tree.Cursor) string) bool {
		thing := strings.TrimSuffix(strings.TrimSuffix(c.Key.Text(), "Name"), "Identifier")
		return c.Path[0].Key == "Resources" && isNameProperty(c) && strings.HasSuffix(typeOf(c), thing)
	}
	words := strings.FieldsFunc(m.pasted[max(0, m.start-longestName):m.start], func(r rune) bool {
		return isFiller(r) || strings.ContainsRune(`"'[](),:`, r)
	})
	mentioned := q.expanded(func(c tree.Cursor) bool {
		return slices.Contains(words, c.Node.Text()) &&
			isOwnName(c, func(c tree.Cursor) string { return q.resources.Get(c.Path[1].Key).Get("Type").Text() })
	})
	return orElse(mentioned, func() []site { return q.written(func(c tree.Cursor) bool { return isOwnName(c, q.typeAround) }) })
}

func imports(q *inquiry, m match) []site {
	return q.written(func(c tree.Cursor) bool {
		return c.Node.IsFunction() && mayGive(c.Node.Get("Fn::ImportValue"), m.gap("value"))
	})
}

func namedParameter(q *inquiry, m match) []site {
	return slices.DeleteFunc(section("Parameters")(q, m), func(s site) bool { return s.Key.Text() != m.gap("name", "names") })
}

func parametersSection(q *inquiry, m match) []site {
	if q.Parameters.Lookup(m.gap("names")) != nil {
		return nil
	}
	return q.written(func(c tree.Cursor) bool { return len(c.Path) == 1 && c.Key.Text() == "Parameters" })
}

// firstKey finds the section to whose name a client has added the file's byte order mark.
func firstKey(q *inquiry, m match) []site {
	return q.written(func(c tree.Cursor) bool { return len(c.Path) == 1 && strings.HasSuffix(m.gap("names"), c.Key.Text()) })
}

func allMacros(q *inquiry, _ match) (sites []site) {
	for _, name := range macroCalls(q.Document.Root) {
		sites = append(sites, site{Cursor: name, isWritten: true})
	}
	return sites
}

func namedMacro(q *inquiry, m match) []site {
	return slices.DeleteFunc(allMacros(q, m), func(s site) bool { return s.Node.Text() != m.gap("macro") })
}

// includes finds the Location of each AWS::Include that could be in the message's bucket.
func includes(q *inquiry, m match) (sites []site) {
	for _, call := range q.written(func(c tree.Cursor) bool { return c.Node.Get("Name").Text() == include.Name }) {
		location, found := call.Find(tree.PathOf("Parameters", "Location"))
		if found && (location.Node.IsFunction() || strings.Contains(location.Node.Text(), m.gap("name"))) {
			sites = append(sites, site{Cursor: location, isWritten: true})
		}
	}
	return sites
}

func localIncludes(q *inquiry, m match) []site {
	return slices.DeleteFunc(includes(q, m), func(s site) bool { return strings.HasPrefix(s.Node.Text(), "s3://") })
}
