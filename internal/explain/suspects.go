package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// A finder returns the places that could cause a message, best first, though validation sees no fault in them.
type finder func(q *inquiry, m match) []site

func sitesIn(root *tree.Node, isWritten bool, matches func(tree.Cursor) bool) (sites []site) {
	tree.Root(root).Walk(func(c tree.Cursor) bool {
		if len(c.Path) > 0 && matches(c) {
			c.Path = slices.Clone(c.Path)
			sites = append(sites, site{Cursor: c, isWritten: isWritten})
		}
		return true
	})
	return sites
}

// written searches the source, and then what snippets and other inline macros put into it.
func (q *inquiry) written(matches func(tree.Cursor) bool) []site {
	sites := sitesIn(q.Document.Root, true, matches)
	if !q.Document.Root.HasMacro() {
		return sites
	}
	return append(sites, sitesIn(q.Inlined, true, func(c tree.Cursor) bool { return isFromMacro(c) && matches(c) })...)
}

func isFromMacro(c tree.Cursor) bool { return c.Node.Span().Call() != nil }

// expanded searches what came of the source.
func (q *inquiry) expanded(matches func(tree.Cursor) bool) []site {
	return sitesIn(q.Template, false, matches)
}

// orElse returns the first of two lists of sites that has any.
func orElse(sites []site, others func() []site) []site {
	if len(sites) > 0 {
		return sites
	}
	return others()
}

// mayGive reports whether an expression could come to a text.
func mayGive(n *tree.Node, text string) bool {
	if name, argument := n.Function(); name == "Fn::Sub" {
		pattern, _ := tree.SubArguments(argument)
		_, fits := fit(pattern.Text(), text)
		return fits
	}
	return n.IsFunction() || n.IsScalar() && n.AsText() == text
}

// calls finds the uses of a function, those with computed arguments first.
func calls(function string) finder {
	return func(q *inquiry, _ match) []site {
		sites := q.written(func(c tree.Cursor) bool { return c.Node.IsFunction() && c.Node.Get(function) != nil })
		computed := slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return !s.Node.Get(function).HasFunction() })
		return orElse(computed, func() []site { return sites })
	}
}

func callsOfNamed(q *inquiry, m match) []site { return calls(m.gap("function"))(q, m) }

func section(name string) finder {
	return func(q *inquiry, _ match) []site {
		return q.written(func(c tree.Cursor) bool { return len(c.Path) == 2 && c.Path[0].Key == name })
	}
}

func isComputedLoop(c tree.Cursor) bool {
	return lang.AsLoop(c.Key, c.Node).Collection.HasFunction()
}

// computedLoops finds the collections that depend on the inputs. A list parameter is a list whatever its value.
func computedLoops(q *inquiry, _ match) []site {
	var likely, unlikely []site
	for _, loop := range q.written(isComputedLoop) {
		loop.Cursor = loop.Item(1)
		if p := q.Parameters.Lookup(loop.Node.RefName()); p != nil && p.IsList {
			unlikely = append(unlikely, loop)
		} else {
			likely = append(likely, loop)
		}
	}
	return append(likely, unlikely...)
}

func loopsIn(section string) finder {
	return func(q *inquiry, _ match) []site {
		loops := q.written(func(c tree.Cursor) bool { return c.Path[0].Key == section && tree.IsLoop(c.Key.Text()) })
		computed := slices.DeleteFunc(slices.Clone(loops), func(s site) bool { return !isComputedLoop(s.Cursor) })
		return orElse(computed, func() []site { return loops })
	}
}

func keysThatGive(q *inquiry, m match) []site { return q.keysThatFit(m.gap("key")) }

func conditionKeys(q *inquiry, _ match) []site {
	return q.written(func(c tree.Cursor) bool {
		isData := len(c.Path) > 3 && c.Path[0].Key != "Conditions" && c.Key.Text() == "Condition"
		return isData && slices.ContainsFunc(c.Path, func(step tree.Step) bool {
			return tree.IsLoop(step.Key) || step.Key == "Fn::ToJsonString" || step.Key == "DependsOn"
		})
	})
}

func conditionUses(q *inquiry, m match) []site {
	name := m.gap("name")
	return q.written(func(c tree.Cursor) bool {
		condition, _, _ := c.Node.If()
		return condition == name || c.Key.Text() == "Condition" && mayGive(c.Node, name)
	})
}

// selects finds the selections that could ask for an index. Those that spell it out come first, and
// those within an Fn::If last, since that is how a short list is guarded against.
func selects(q *inquiry, m match) []site {
	index, _ := strconv.Atoi(m.gap("n"))
	with := func(fits func(index *tree.Node) bool) []site {
		return q.written(func(c tree.Cursor) bool {
			arguments := lang.ArgumentsOf(c.Node, "Fn::Select")
			if len(arguments) != 2 || !fits(arguments[0]) {
				return false
			}
			list := arguments[1]
			mayBeShorter := list.IsFunction() || logic.FirstRemovable(list) != nil
			return mayBeShorter || index < 0 || index >= list.Len()
		})
	}
	var bare, guarded []site
	for _, s := range append(with(func(n *tree.Node) bool { return n.Text() == m.gap("n") }), with((*tree.Node).IsFunction)...) {
		if s.Path.HasKey("Fn::If") {
			guarded = append(guarded, s)
		} else {
			bare = append(bare, s)
		}
	}
	return append(bare, guarded...)
}

// lookups finds the lookups that could ask for the missing entry; the more keys one spells out, the better.
func lookups(q *inquiry, m match) []site {
	mappings := tree.NewIndex(q.Template.Get("Mappings"))
	has := map[string]bool{}
	sites := q.written(func(c tree.Cursor) bool {
		keys := lang.ArgumentsOf(c.Node, "Fn::FindInMap")
		if len(keys) != 3 || !mayGive(keys[1], m.gap("top")) || !mayGive(keys[2], m.gap("second")) || m.gap("map") != "" && !mayGive(keys[0], m.gap("map")) {
			return false
		}
		name := keys[0].Text()
		if _, known := has[name]; !known {
			has[name] = mappings.Get(name).Get(m.gap("top")).Get(m.gap("second")).Kind() != tree.Null
		}
		return !has[name]
	})
	ranks := map[*tree.Node]int{}
	for i, s := range sites {
		isConditional := func(n *tree.Node) bool { return n.Get("Condition").IsScalar() }
		if m.gap("map") == "" && slices.ContainsFunc(q.ancestors(s.Cursor), isConditional) { // the transform's message names no map
			sites[i].how = "in 2023 the transform failed on this even in a resource whose condition was false"
		}
		keys := lang.ArgumentsOf(s.Node, "Fn::FindInMap")
		for _, fits := range []bool{keys[1].IsScalar(), keys[2].IsScalar(), m.gap("type") != "" && q.typeAround(s.Cursor) == m.gap("type")} {
			if fits {
				ranks[s.Node]--
			}
		}
	}
	slices.SortStableFunc(sites, func(a, b site) int { return ranks[a.Node] - ranks[b.Node] })
	return sites
}

// typeAround returns the type of the resource in which a place of the source is.
func (q *inquiry) typeAround(c tree.Cursor) string {
	for _, n := range q.ancestors(c) {
		if name := n.Get("Type").Text(); strings.Contains(name, "::") {
			return name
		}
	}
	return ""
}

func policies(q *inquiry, m match) []site {
	sites := q.written(func(c tree.Cursor) bool {
		name := c.Key.Text()
		return (name == m.gap("policy") || m.gap("policy") == "" && lang.IsPolicy(name)) && c.Node.IsFunction()
	})
	return slices.DeleteFunc(sites, func(s site) bool {
		_, fits := fit(s.Path[max(0, len(s.Path)-2)].Key, m.gap("id"))
		return m.gap("id") != "" && !fits
	})
}

// references finds what refers to a name, or else what could compute it.
func references(q *inquiry, m match) []site {
	name, section := m.gap("names", "name"), m.gap("section")
	refers := func(c tree.Cursor, isName func(*tree.Node) bool) bool {
		function, argument := c.Node.Function()
		switch {
		case section != "" && c.Path[0].Key != section:
			return false
		case function == "Ref":
			return isName(argument)
		case function == "Fn::GetAtt" && len(argument.Items()) > 0:
			return isName(argument.Items()[0])
		}
		return c.Key.Text() == "DependsOn" && (isName(c.Node) || slices.ContainsFunc(c.Node.Items(), isName))
	}
	spelled := q.written(func(c tree.Cursor) bool {
		for reference := range c.Node.References() {
			if reference.Name == name && (section == "" || c.Path[0].Key == section) {
				return true
			}
		}
		return refers(c, func(n *tree.Node) bool { return n.Text() == name })
	})
	for i, s := range spelled {
		if s.Node.Get("Fn::Sub") != nil && q.collectionsAround(s.Cursor)[name] != nil {
			spelled[i].how = "in 2023 CloudFormation left a loop's identifier in an Fn::Sub that also had a value of the deployment"
			spelled[i].fix = "pass " + name + " in the variable map of the Fn::Sub, or use Fn::Join"
		}
	}
	return orElse(spelled, func() []site {
		return q.written(func(c tree.Cursor) bool { return refers(c, func(n *tree.Node) bool { return mayGive(n, name) }) })
	})
}

// numericKeys finds the unquoted keys, in the map that the message names, that read as numbers.
func numericKeys(q *inquiry, m match) []site {
	sites := q.written(func(c tree.Cursor) bool {
		if c.Key == nil {
			return false
		}
		_, err := strconv.ParseFloat(c.Key.Span().Text(), 64)
		return err == nil && c.Path[:len(c.Path)-1].Pointer() == m.gap("path")
	})
	for i, s := range sites {
		sites[i].part = s.Key.Span()
	}
	return sites
}

func insertedAttributes(q *inquiry, _ match) []site {
	return q.written(func(c tree.Cursor) bool {
		name, _ := c.Node.Function()
		return name == "Fn::GetAtt" && c.Path.HasKey("Fn::ToJsonString", "Fn::Sub") && !c.Path.HasKey("Fn::Join", "Fn::Select")
	})
}

func outputsThatMayVanish(q *inquiry, _ match) []site {
	return q.written(func(c tree.Cursor) bool {
		return c.Path[0].Key == "Outputs" && c.Key.Text() == "Value" && logic.MayBeNoValue(c.Node)
	})
}
