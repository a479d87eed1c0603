package tree

import (
	"iter"
	"strings"
)

// Keys that have a meaning of their own.
const (
	// LoopPrefix starts the key of a loop; the rest is the loop's name.
	LoopPrefix = "Fn::ForEach::"
	// MacroKey is the key of an inline macro call.
	MacroKey = "Fn::Transform"
	// RainPrefix starts the key of a directive of the tool rain, as in !Rain::Embed. It counts as a macro call.
	RainPrefix = "Fn::Rain::"
	// NoValue is the pseudo parameter that removes whatever refers to it.
	NoValue = "AWS::NoValue"
)

// keyFlags is the one place that decides whether a map is a function: it has a single key, and that
// is Ref or Fn::*. Condition is a function only within a condition, and only the evaluator knows where that is.
func keyFlags(key string, alone bool) (found flags) {
	if key != "Ref" && !strings.HasPrefix(key, "Fn::") {
		return 0
	}
	if key == MacroKey || strings.HasPrefix(key, RainPrefix) {
		found = hasFunction | hasMacro | hasMacroKey
	}
	switch {
	case IsLoop(key):
		found = hasFunction | hasLoopKey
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

// HasComputation reports whether the node is, or holds, a loop or a function that is more than a plain reference:
// a Ref, an Fn::GetAtt or an Fn::Sub with no function in its argument.
func (n *Node) HasComputation() bool { return n.has(hasComputation) }

// HasMacro reports whether the node or a map within it has an Fn::Transform key.
func (n *Node) HasMacro() bool { return n.has(hasMacro) }

// HasLoopKey reports whether one of a map's own members is a loop.
func (n *Node) HasLoopKey() bool { return n.has(hasLoopKey) }

// HasMacroKey reports whether one of a map's own members is an Fn::Transform.
func (n *Node) HasMacroKey() bool { return n.has(hasMacroKey) }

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

// A SubPart is a piece of the text of an Fn::Sub: literal text, or the name of a variable.
type SubPart struct {
	Text     string
	Variable bool
}

// SubParts splits the text of an Fn::Sub. The escape ${! comes out as the literal ${, and a ${
// that is never closed is literal too.
func SubParts(text string) iter.Seq[SubPart] {
	return func(yield func(SubPart) bool) {
		for rest := text; rest != ""; {
			var part SubPart
			part, rest = cutSubPart(rest)
			if !yield(part) {
				return
			}
		}
	}
}

func cutSubPart(text string) (part SubPart, rest string) {
	switch open := strings.Index(text, "${"); {
	case open < 0:
		return SubPart{Text: text}, ""
	case strings.HasPrefix(text[open:], "${!"):
		return SubPart{Text: text[:open+2]}, text[open+3:]
	case open > 0:
		return SubPart{Text: text[:open]}, text[open:]
	}
	name, rest, closed := strings.Cut(text[2:], "}")
	if !closed {
		return SubPart{Text: text}, ""
	}
	return SubPart{Text: name, Variable: true}, rest
}

// JoinSubParts is the inverse of SubParts: it returns the text of an Fn::Sub that has these parts.
func JoinSubParts(parts []SubPart) string {
	// Neighbouring literals are escaped as one, since "$" and "{" may meet between them.
	var text, literal strings.Builder
	flush := func() {
		text.WriteString(strings.ReplaceAll(literal.String(), "${", "${!"))
		literal.Reset()
	}
	for _, part := range parts {
		if part.Variable {
			flush()
			text.WriteString("${" + part.Text + "}")
		} else {
			literal.WriteString(part.Text)
		}
	}
	flush()
	return text.String()
}

// SubArguments returns the text and the variable map (or nil) from the argument of an Fn::Sub.
func SubArguments(argument *Node) (text, variables *Node) {
	if items := argument.Items(); len(items) == 1 || len(items) == 2 {
		return items[0], argument.Item(1)
	}
	return argument, nil
}

// NewSub returns an Fn::Sub, in the one-argument form if there are no variables.
func NewSub(text string, variables []Member, at Origin) *Node {
	if text, variables = closeEscapes(text, variables, at); len(variables) == 0 {
		return NewFunction("Fn::Sub", NewString(text, at), at)
	}
	return NewCall("Fn::Sub", at, NewString(text, at), NewMap(variables, at))
}

// A Reference is a use of a parameter, pseudo parameter or resource by its literal name.
type Reference struct {
	Name string
	// Attribute is set for Fn::GetAtt and ${Name.Attribute}; it is "" if it is itself a function.
	Attribute string
	// Function is Ref, Fn::GetAtt or Fn::Sub.
	Function string
}

// AllReferences yields, in document order, what the node and everything within it refer to.
func (n *Node) AllReferences() iter.Seq[Reference] {
	return func(yield func(Reference) bool) { n.yieldAllReferences(yield) }
}

func (n *Node) yieldAllReferences(yield func(Reference) bool) (more bool) {
	if !n.HasFunction() {
		return true
	}
	more = n.yieldReferences(yield)
	for _, item := range n.Items() {
		more = more && item.yieldAllReferences(yield)
	}
	for _, member := range n.Members() {
		more = more && member.Value.yieldAllReferences(yield)
	}
	return more
}

// References yields what the node itself refers to, if it is a Ref, an Fn::GetAtt or an Fn::Sub.
func (n *Node) References() iter.Seq[Reference] {
	return func(yield func(Reference) bool) { n.yieldReferences(yield) }
}

func (n *Node) yieldReferences(yield func(Reference) bool) (more bool) {
	switch function, argument := n.Function(); {
	case function == "Ref" && argument.IsScalar():
		return yield(Reference{Name: argument.text, Function: function})
	case function == "Fn::GetAtt" && argument.IsScalar():
		name, attribute, _ := strings.Cut(argument.text, ".")
		return yield(Reference{name, attribute, function})
	case function == "Fn::GetAtt" && len(argument.Items()) >= 2 && argument.Items()[0].IsScalar():
		return yield(Reference{argument.Items()[0].text, argument.Items()[1].text, function})
	case function == "Fn::Sub":
		text, variables := SubArguments(argument)
		local := Index{members: variables.Members()}
		local.hash()
		for part := range SubParts(text.Text()) {
			variable := strings.TrimSpace(part.Text)
			name, attribute, _ := strings.Cut(variable, ".")
			if part.Variable && local.Get(variable) == nil && !yield(Reference{name, attribute, function}) {
				return false
			}
		}
	}
	return true
}
