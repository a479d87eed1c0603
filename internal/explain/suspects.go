package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A finder returns the locations that could cause a message although validation accepts them, the most likely first.
type finder func(q *query, m match) []location

func (q *query) suspectsOf(m match) []location {
	if m.suspects == nil || q.Document == nil {
		return nil
	}
	return m.suspects(q, m)
}

func findAll(root *tree.Node, inSource bool, matches func(tree.Cursor) bool) (found []location) {
	tree.Root(root).Walk(func(c tree.Cursor) bool {
		if len(c.Path) > 0 && matches(c) {
			c.Path = slices.Clone(c.Path)
			found = append(found, location{Cursor: c, inSource: inSource})
		}
		return true
	})
	return found
}

// inSource searches the source, and then what snippets and other inline macros put into it.
func (q *query) inSource(matches func(tree.Cursor) bool) []location {
	if q.Document == nil {
		return nil
	}
	found := findAll(q.Document.Root, true, matches)
	if !q.Document.Root.HasMacro() {
		return found
	}
	return append(found, findAll(q.Inlined, true, func(c tree.Cursor) bool { return isFromMacro(c) && matches(c) })...)
}

func isFromMacro(c tree.Cursor) bool { return c.Node.Span().Call() != nil }

// inResult searches the expanded template.
func (q *query) inResult(matches func(tree.Cursor) bool) []location {
	return findAll(q.Template, false, matches)
}

// moveLast moves the unlikely locations to the end of a list.
func moveLast(all []location, isUnlikely func(location) bool) []location {
	return append(slices.DeleteFunc(slices.Clone(all), isUnlikely), lists.Filter(all, isUnlikely)...)
}

// calls finds the calls of a function that have computed arguments, or else all of them.
func (q *query) calls(function string) []location {
	all := q.inSource(func(c tree.Cursor) bool { return c.Node.IsFunction() && c.Node.Get(function) != nil })
	return preferring(all, func(at location) bool { return at.Node.Get(function).HasFunction() })
}

func namedCalls(q *query, m match) []location  { return q.calls(m.gap("function")) }
func equalsCalls(q *query, _ match) []location { return q.calls("Fn::Equals") }
func ifCalls(q *query, _ match) []location     { return q.calls("Fn::If") }
func lengthCalls(q *query, _ match) []location { return q.calls("Fn::Length") }
func jsonCalls(q *query, _ match) []location   { return q.calls("Fn::ToJsonString") }

// atShape finds the locations in the source whose path has the given keys; see hasShape.
func (q *query) atShape(keys ...string) []location {
	return q.inSource(func(c tree.Cursor) bool { return hasShape(c.Path, keys...) })
}

func allConditions(q *query, _ match) []location { return q.atShape("Conditions", "*") }

func isComputedLoop(c tree.Cursor) bool { return lang.AsLoop(c.Key, c.Node).Collection.HasFunction() }

// computedLoops finds the collections that depend on the inputs. A list parameter is a list whatever its value.
func computedLoops(q *query, _ match) []location {
	collections := q.inSource(isComputedLoop)
	for i, loop := range collections {
		collections[i].Cursor = loop.Item(1)
	}
	return moveLast(collections, func(at location) bool {
		p := q.Parameters.Lookup(at.Node.RefName())
		return p != nil && p.IsList
	})
}

// loopsIn finds the loops of a section that have computed collections, or else all of them.
func (q *query) loopsIn(section string) []location {
	all := q.inSource(func(c tree.Cursor) bool { return c.Path[0].Key == section && tree.IsLoop(c.Key.Text()) })
	return preferring(all, func(at location) bool { return isComputedLoop(at.Cursor) })
}

func resourceLoops(q *query, _ match) []location { return q.loopsIn("Resources") }
func outputLoops(q *query, _ match) []location   { return q.loopsIn("Outputs") }
func loopKeys(q *query, m match) []location      { return q.keysThatFit(m.gap("key")) }

func conditionKeys(q *query, _ match) []location {
	return q.inSource(func(c tree.Cursor) bool {
		isData := len(c.Path) > 3 && c.Path[0].Key != "Conditions" && c.Key.Text() == "Condition"
		return isData && slices.ContainsFunc(c.Path, func(step tree.Step) bool {
			return tree.IsLoop(step.Key) || step.Key == "Fn::ToJsonString" || step.Key == "DependsOn"
		})
	})
}

func conditionUses(q *query, m match) []location {
	return q.inSource(func(c tree.Cursor) bool {
		condition, _, _ := c.Node.If()
		return condition == m.gap("name") || c.Key.Text() == "Condition" && mayGive(c.Node, m.gap("name"))
	})
}

// selects finds each Fn::Select that could ask for the missing index. Those with a literal index come first.
// Those within an Fn::If come last, because that is the usual guard against a short list.
func selects(q *query, m match) []location {
	index, _ := strconv.Atoi(m.gap("n"))
	found := q.inSource(func(c tree.Cursor) bool {
		arguments := lang.ArgumentsOf(c.Node, "Fn::Select")
		if len(arguments) != 2 || arguments[0].Text() != m.gap("n") && !arguments[0].IsFunction() {
			return false
		}
		list := arguments[1]
		return list.IsFunction() || logic.FirstRemovable(list) != nil || index < 0 || index >= list.Len()
	})
	found = moveLast(found, func(at location) bool { return at.Node.Get("Fn::Select").Item(0).IsFunction() })
	return moveLast(found, func(at location) bool { return at.Path.HasKey("Fn::If") })
}

// lookups finds each Fn::FindInMap that could ask for the missing entry. Those with more literal keys come first.
func lookups(q *query, m match) []location {
	mapping, top, second := m.gap("map"), m.gap("top"), m.gap("second")
	mappings := q.Template.Get("Mappings")
	ranks := map[*tree.Node]int{}
	found := q.inSource(func(c tree.Cursor) bool {
		keys := lang.ArgumentsOf(c.Node, "Fn::FindInMap")
		if len(keys) != lang.LookupKeys || !mayGive(keys[1], top) || !mayGive(keys[2], second) {
			return false
		}
		row := q.indexes.Member(q.indexes.Member(mappings, keys[0].Text()).Value, top).Value
		return (mapping == "" || mayGive(keys[0], mapping)) && q.indexes.Member(row, second).Value.Kind() == tree.Null
	})
	isConditional := func(member tree.Member) bool { return member.Value.Get("Condition").IsScalar() }
	for i, at := range found {
		if mapping == "" && slices.ContainsFunc(q.ancestors(at.Cursor), isConditional) { // only the transform omits it
			found[i].note = "in 2023 the transform failed on this even in a resource whose condition was false"
		}
		keys := lang.ArgumentsOf(at.Node, "Fn::FindInMap")
		isInType := m.gap("type") != "" && q.typeAround(at.Cursor) == m.gap("type")
		for _, fits := range []bool{keys[1].IsScalar(), keys[2].IsScalar(), isInType} {
			if fits {
				ranks[at.Node]++
			}
		}
	}
	slices.SortStableFunc(found, func(a, b location) int { return ranks[b.Node] - ranks[a.Node] })
	return found
}

// typeAround returns the type of the resource that holds a cursor in the source.
func (q *query) typeAround(c tree.Cursor) string {
	for _, member := range q.ancestors(c) {
		if name := member.Value.Get("Type").Text(); strings.Contains(name, "::") {
			return name
		}
	}
	return ""
}

func policies(q *query, m match) []location {
	found := q.inSource(func(c tree.Cursor) bool {
		name := c.Key.Text()
		return (name == m.gap("policy") || m.gap("policy") == "" && lang.IsPolicy(name)) && c.Node.IsFunction()
	})
	return lists.Filter(found, func(at location) bool {
		_, fits := fit(at.Path[max(0, len(at.Path)-2)].Key, m.gap("id"))
		return fits || m.gap("id") == ""
	})
}

// references finds what refers to a name, or else what could compute it.
func references(q *query, m match) []location {
	name, section := m.gap("names", "name"), m.gap("section")
	inSection := func(c tree.Cursor) bool { return section == "" || c.Path[0].Key == section }
	literal := q.inSource(func(c tree.Cursor) bool {
		for reference := range c.Node.References() {
			if reference.Name == name {
				return inSection(c)
			}
		}
		return inSection(c) && refersTo(c, func(n *tree.Node) bool { return n.Text() == name })
	})
	if len(literal) == 0 {
		mayBeName := func(n *tree.Node) bool { return mayGive(n, name) }
		return q.inSource(func(c tree.Cursor) bool { return inSection(c) && refersTo(c, mayBeName) })
	}
	for i, at := range literal {
		if at.Node.Get("Fn::Sub") != nil && q.collectionsAround(at.Cursor)[name] != nil {
			literal[i].note = "in 2023 CloudFormation left a loop's identifier in an Fn::Sub " +
				"that also had a value of the deployment"
			literal[i].fix = "pass " + name + " in the variable map of the Fn::Sub, or use Fn::Join"
		}
	}
	return literal
}

// refersTo reports whether a cursor is at a Ref, an Fn::GetAtt or a DependsOn whose target passes a test.
func refersTo(c tree.Cursor, isTarget func(*tree.Node) bool) bool {
	switch function, argument := c.Node.Function(); {
	case function == "Ref":
		return isTarget(argument)
	case function == "Fn::GetAtt" && argument.Item(0) != nil:
		return isTarget(argument.Item(0))
	}
	return c.Key.Text() == "DependsOn" && slices.ContainsFunc(c.Node.OneOrMany(), isTarget)
}

// numericKeys finds the unquoted keys that read as numbers, in the map that the message names.
func numericKeys(q *query, m match) []location {
	found := q.inSource(func(c tree.Cursor) bool {
		if c.Key == nil {
			return false
		}
		_, err := strconv.ParseFloat(c.Key.Span().Text(), 64)
		return err == nil && c.Path[:len(c.Path)-1].Pointer() == m.gap("path")
	})
	for i, at := range found {
		found[i].part = at.Key.Span()
	}
	return found
}

func attributesInText(q *query, _ match) []location {
	return q.inSource(func(c tree.Cursor) bool {
		return lang.FunctionOf(c.Node).Name == "Fn::GetAtt" && c.Path.HasKey("Fn::ToJsonString", "Fn::Sub") &&
			!c.Path.HasKey("Fn::Join", "Fn::Select")
	})
}

func removableOutputs(q *query, _ match) []location {
	return q.inSource(func(c tree.Cursor) bool {
		return c.Path[0].Key == "Outputs" && c.Key.Text() == "Value" && logic.MayBeNoValue(c.Node)
	})
}

func namedProperty(q *query, m match) []location {
	return q.inSource(func(c tree.Cursor) bool { return c.Path[0].Key == "Resources" && c.Key.Text() == m.gap("name") })
}

func removableProperty(q *query, m match) []location {
	return lists.Filter(namedProperty(q, m), func(at location) bool { return logic.MayBeNoValue(at.Node) })
}

// propertyAtPath finds, in any resource, the property that a schema's message points to.
func propertyAtPath(q *query, m match) []location {
	return q.inResult(func(c tree.Cursor) bool {
		return len(c.Path) > 3 && hasShape(c.Path[:3], "Resources", "*", "Properties") &&
			c.Path[3:].Pointer() == "/"+m.gap("property")
	})
}

func namedResource(q *query, m match) (found []location) {
	for _, id := range splitList(m.gap("id", "ids")) {
		if at, ok := q.resource(id, nil); ok {
			found = append(found, at)
		}
	}
	return found
}

func (q *query) resourcesOfType(types ...string) []location {
	return q.inSource(func(c tree.Cursor) bool {
		return c.Path[0].Key == "Resources" && slices.Contains(types, c.Node.Get("Type").Text())
	})
}

func namedType(q *query, m match) []location { return q.resourcesOfType(m.gap("names", "type")) }
func buckets(q *query, _ match) []location   { return q.resourcesOfType("AWS::S3::Bucket") }

func nestedStacks(q *query, _ match) []location {
	return q.resourcesOfType("AWS::CloudFormation::Stack", "AWS::Serverless::Application")
}

func lambdaFunctions(q *query, _ match) []location {
	return q.resourcesOfType("AWS::Lambda::Function", "AWS::Serverless::Function")
}

// physicalName finds the property that has the name in the message, or else those that could have it.
// The message may have an id that is no name, so the last suspects are all the resources of the type.
func physicalName(q *query, m match) []location {
	isOfType := func(c tree.Cursor) bool {
		return q.typeOf(c) == m.gap("type") || strings.HasPrefix(q.typeOf(c), sam.TypePrefix)
	}
	isName := func(c tree.Cursor) bool { return isNameProperty(c) && q.typeOf(c) == m.gap("type") }
	asGuess := func(at location) location {
		at.fit = fitsAnyName
		return at
	}
	quoted := q.quotedIn(m.gap("key"), func(c tree.Cursor) bool { return isProperty(c) && isOfType(c) })
	return firstNonEmpty(q.ownersOfName(isName, quoted, m.gap("key")), lists.Map(namedType(q, m), asGuess))
}

// ownersOfName finds the properties that pass a test and may give one of some names, those that are switched on first.
// Quoted are the places whose words the message repeats. They are likelier than a name that needs other values.
func (q *query) ownersOfName(passes func(tree.Cursor) bool, quoted []location, names ...string) []location {
	found := q.withName(func(c tree.Cursor) *tree.Node {
		if passes(c) {
			return c.Node
		}
		return nil
	}, names...)
	if len(found) == 0 || found[0].inSource {
		return firstNonEmpty(quoted, found)
	}
	isOff := func(at location) bool { return q.Conditions.IsOn(q.resources.Get(at.Path[1].Key)) == logic.False }
	for i, at := range found {
		if isOff(at) && q.switches.Witness(q.Level, at.Path[1].Key) == nil { // no open inputs deploy it
			found[i].fit = fitsAnyName
		}
	}
	return moveLast(found, isOff)
}

// updated finds the properties whose update is refused with a message.
func updated(q *query, m match) []location {
	rules := lists.Filter(schema.UpdateRules(), func(r schema.UpdateRule) bool { return r.Message == string(m.text) })
	return q.inResult(func(c tree.Cursor) bool {
		return isProperty(c) && slices.ContainsFunc(rules, func(r schema.UpdateRule) bool {
			return hasWord(r.Properties, c.Key.Text()) && hasWord(r.Types, strings.TrimPrefix(q.typeOf(c), "AWS::"))
		})
	})
}

func isProperty(c tree.Cursor) bool { return hasShape(c.Path, "Resources", "*", "Properties", "*") }

// typeOf returns the type of the resource that holds a cursor, in the expanded template or else in the source.
func (q *query) typeOf(c tree.Cursor) string {
	if kind := q.resources.Get(c.Path[1].Key).Get("Type").Text(); kind != "" {
		return kind
	}
	return q.typeAround(c)
}

// isNameProperty reports whether a cursor seems to be at the physical name of a resource.
func isNameProperty(c tree.Cursor) bool {
	return len(c.Path) >= 4 && c.Path[len(c.Path)-2].Key == "Properties" &&
		(strings.HasSuffix(c.Key.Text(), "Name") || strings.HasSuffix(c.Key.Text(), "Identifier"))
}

// customNames finds the physical names that the template sets: those that fit the message, or all if it has no name.
func customNames(q *query, m match) []location {
	const maxDistance = 600
	isOwnName := func(c tree.Cursor) bool {
		kind := strings.TrimSuffix(strings.TrimSuffix(c.Key.Text(), "Name"), "Identifier")
		return c.Path[0].Key == "Resources" && isNameProperty(c) && strings.HasSuffix(q.typeOf(c), kind)
	}
	before := m.pasted[max(0, m.start-maxDistance):m.start]
	quoted := q.quotedIn(before+" "+m.pasted[m.end+1:], isOwnName)
	if names := takenNames(before); names != nil && m.text == diag.AWSAlreadyExists {
		return q.ownersOfName(isOwnName, quoted, names...)
	}
	return firstNonEmpty(quoted, q.inSource(isOwnName))
}

func namedParameter(q *query, m match) []location {
	name := m.gap("name", "names")
	return lists.Filter(q.atShape("Parameters", "*"), func(at location) bool { return at.Key.Text() == name })
}

// unsetParameter finds the named parameter, unless its default or the parent stack is sure to give it a value.
func unsetParameter(q *query, m match) []location {
	if p := q.Parameters.Lookup(m.gap("names")); p != nil {
		passed := q.Passed(p)
		if p.Attribute("Default") != nil || passed.Key.Text() == p.Name && !logic.MayBeNoValue(passed.Node) {
			return nil
		}
	}
	return namedParameter(q, m)
}

func parametersSection(q *query, m match) []location {
	passed := q.inResult(func(c tree.Cursor) bool {
		return hasShape(c.Path, "Resources", "*", "Properties", "Parameters", m.gap("names"))
	})
	if q.Outer != nil || q.Parameters.Lookup(m.gap("names")) != nil {
		return passed // for a nested stack, the parent's line is the better place
	}
	return append(q.atShape("Parameters"), passed...)
}

// namedSection also finds the section to whose name a client has added the file's byte order mark.
func namedSection(q *query, m match) []location {
	return lists.Filter(q.atShape("*"), func(at location) bool {
		return strings.HasSuffix(m.gap("names"), at.Key.Text())
	})
}

func allMacros(q *query, _ match) []location { return macroCalls(q.Document.Root) }

func namedMacro(q *query, m match) []location {
	return lists.Filter(allMacros(q, m), func(at location) bool { return at.Node.Text() == m.gap("macro") })
}

// includes finds the Location of each AWS::Include that could be in the message's bucket.
func includes(q *query, m match) (found []location) {
	for _, call := range q.inSource(func(c tree.Cursor) bool { return c.Node.Get("Name").Text() == include.Name }) {
		at, ok := call.Find(tree.PathOf("Parameters", "Location"))
		if ok && (at.Node.IsFunction() || strings.Contains(at.Node.Text(), m.gap("name"))) {
			found = append(found, location{Cursor: at, inSource: true})
		}
	}
	return found
}

func localIncludes(q *query, m match) []location {
	return lists.Filter(includes(q, m), func(at location) bool { return !strings.HasPrefix(at.Node.Text(), "s3://") })
}
