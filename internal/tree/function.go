package tree

import "strings"

// Keys that have a meaning of their own.
const (
	// LoopPrefix starts the key of a loop; the rest is the loop's name.
	LoopPrefix = "Fn::ForEach::"
	// MacroKey is the key of an inline macro call.
	MacroKey = "Fn::Transform"
	// NoValue is the pseudo parameter that removes whatever refers to it.
	NoValue = "AWS::NoValue"
)

// keyFlags is the one place that decides whether a map is a function: it has a single key, and that
// is Ref or Fn::*. Condition is one only within a condition, which is for the evaluator to know.
func keyFlags(key string, alone bool) flags {
	if key != "Ref" && !strings.HasPrefix(key, "Fn::") {
		return 0
	}
	var found flags
	if key == MacroKey {
		found = hasFunction | hasMacro
	}
	switch {
	case IsLoop(key):
		found = hasFunction
	case alone:
		found |= hasFunction | isFunction
	}
	return found
}

// IsLoop reports whether a key starts a loop. A loop that lacks its name counts, so that it can be reported.
func IsLoop(key string) bool { return strings.HasPrefix(key, LoopPrefix) || key == "Fn::ForEach" }

// Function returns the name and argument of a function, or "" and nil if the node is not one.
func (n *Node) Function() (name string, argument *Node) {
	if !n.has(isFunction) {
		return "", nil
	}
	return n.Members()[0].Key.text, n.Members()[0].Value
}

// IsFunction reports whether the node is a function.
func (n *Node) IsFunction() bool { return n.has(isFunction) }

// IsData reports whether the node is a map that is not a function.
func (n *Node) IsData() bool { return n.Kind() == Map && !n.IsFunction() }

// HasFunction reports whether the node is, or holds, a function, a loop or a macro call.
func (n *Node) HasFunction() bool { return n.has(hasFunction) }

// HasMacro reports whether the node or a map within it has an Fn::Transform key.
func (n *Node) HasMacro() bool { return n.has(hasMacro) }

// RefName returns the name that a Ref refers to, or "" if the node is not a Ref to a literal name.
func (n *Node) RefName() string {
	if name, argument := n.Function(); name == "Ref" && argument.IsScalar() {
		return argument.text
	}
	return ""
}

// IsNoValue reports whether the node is a Ref to AWS::NoValue.
func (n *Node) IsNoValue() bool { return n.RefName() == NoValue }

// NewFunction returns the map {name: argument}.
func NewFunction(name string, argument *Node, at Origin) *Node {
	return NewMap([]Member{{NewString(name, at), argument}}, at)
}

// NewCall returns a function whose argument is a list.
func NewCall(name string, at Origin, arguments ...*Node) *Node {
	return NewFunction(name, NewList(arguments, at), at)
}

// NewEquals returns the Fn::Equals of a value and a text.
func NewEquals(value *Node, text string) *Node {
	return NewCall("Fn::Equals", value.Origin(), value, NewString(text, value.Origin()))
}

// NewRef returns a Ref to name.
func NewRef(name string, at Origin) *Node { return NewFunction("Ref", NewString(name, at), at) }

// Describe names what a node is, for a message: "a list", "an Fn::GetAtt".
func (n *Node) Describe() string {
	switch name, _ := n.Function(); {
	case n.IsNoValue():
		return NoValue
	case name == "Ref":
		return "a Ref"
	case name != "":
		return "an " + name
	}
	return n.Kind().String()
}

// If returns the condition's name and the two branches of a well-formed Fn::If, or "" and nils.
func (n *Node) If() (condition string, then, otherwise *Node) {
	if name, argument := n.Function(); name == "Fn::If" && len(argument.Items()) == 3 {
		return argument.Items()[0].text, argument.Items()[1], argument.Items()[2]
	}
	return "", nil, nil
}

// NewIf returns an Fn::If.
func NewIf(condition string, then, otherwise *Node, at Origin) *Node {
	return NewCall("Fn::If", at, NewString(condition, at), then, otherwise)
}

// Outcomes returns what a node can turn out to be: itself, or the outcomes of both branches of an Fn::If.
func (n *Node) Outcomes() []*Node {
	if _, then, otherwise := n.If(); then != nil {
		return append(then.Outcomes(), otherwise.Outcomes()...)
	}
	return []*Node{n}
}
