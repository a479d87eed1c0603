package logic

import (
	"slices"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// A DependencyKind says what sort of thing a value depends on.
type DependencyKind uint8

const (
	// OnName is a parameter, a pseudo parameter, a loop identifier or a resource.
	OnName DependencyKind = iota
	// OnCondition is a condition.
	OnCondition
	// OnMapping is a mapping. Its Name is "" if that is computed.
	OnMapping
	// OnDeployment is a function that only a deployment can evaluate, such as Fn::ImportValue.
	OnDeployment
	// OnMacro is a macro that has yet to run.
	OnMacro
)

// A Dependency is something outside an expression that its value depends on.
type Dependency struct {
	Kind            DependencyKind
	Name, Attribute string
	// At is the function that reads it.
	At *tree.Node
}

// Direct visits the dependencies of this very node, and not those of its arguments. It reports whether
// the node's value is settled once they and its arguments are.
func Direct(n *tree.Node, inCondition bool, visit func(Dependency)) (settles bool) {
	function, argument := n.Function()
	switch condition, _, _ := n.If(); {
	case inCondition && lang.ConditionName(n) != nil:
		visit(Dependency{Kind: OnCondition, Name: lang.ConditionName(n).AsText(), At: n})
	case function == "":
	case function == "Ref" || function == "Fn::Sub" || function == "Fn::GetAtt":
		for reference := range n.References() {
			if reference.Name != tree.NoValue {
				visit(Dependency{OnName, reference.Name, reference.Attribute, n})
			}
		}
	case condition != "":
		visit(Dependency{Kind: OnCondition, Name: condition, At: n})
	case function == "Fn::FindInMap" && len(argument.Items()) >= lang.LookupKeys:
		visit(Dependency{Kind: OnMapping, Name: argument.Item(0).Text(), At: n})
	case function == tree.MacroKey:
		visit(Dependency{Kind: OnMacro, At: n})
		return false
	case !lang.Named(function).Has(lang.Pure):
		visit(Dependency{Kind: OnDeployment, At: n})
		return false
	}
	return true
}

// Dependencies returns those of an expression and of everything within it, in order.
func Dependencies(n *tree.Node, inCondition bool) (found []Dependency) {
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		Direct(c.Node, inCondition, func(d Dependency) { found = append(found, d) })
		return inCondition || c.Node.HasFunction()
	})
	return found
}

// Alternatives returns the expressions among which a function chooses, and whether it is such a function:
// the branches of an Fn::If, the items of a list in an Fn::Select, or the default of a lookup.
func Alternatives(n *tree.Node) (alternatives []*tree.Node, chooses bool) {
	name, argument := n.Function()
	switch arguments := argument.Items(); {
	case name == "Fn::If" && len(arguments) == 3:
		return arguments[1:], true
	case name == "Fn::Select" && len(arguments) == 2 && arguments[1].Kind() == tree.List:
		return arguments[1].Items(), true
	case name == "Fn::FindInMap" && lang.LookupDefault(arguments) != nil:
		return []*tree.Node{lang.LookupDefault(arguments)}, true
	}
	return nil, name == "Fn::FindInMap" && len(argument.Items()) >= lang.LookupKeys
}

// MayBeNoValue reports whether a value may turn out to be AWS::NoValue, which removes it from its list or map.
func MayBeNoValue(n *tree.Node) bool {
	if _, argument := n.Function(); !argument.HasFunction() {
		return n.IsNoValue()
	}
	alternatives, _ := Alternatives(n)
	return slices.ContainsFunc(alternatives, MayBeNoValue)
}

// FirstRemovable returns the first item of a list that may turn out to be AWS::NoValue, or nil.
func FirstRemovable(list *tree.Node) *tree.Node {
	if !list.HasFunction() {
		return nil
	}
	if at := slices.IndexFunc(list.Items(), MayBeNoValue); at >= 0 {
		return list.Items()[at]
	}
	return nil
}
