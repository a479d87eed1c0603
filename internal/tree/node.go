// Package tree is cfnx's one representation of a document: immutable nodes that keep their order,
// their exact text and their origin. Since nodes never change, trees share subtrees freely.
package tree

import (
	"math"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/source"
)

// A Kind is the type of a node.
type Kind uint8

// The kinds. Failed stands where a value could not be made; its fault has been reported already.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
	Failed
)

// String returns the kind as a message would name it.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map", "a failed value"}[k]
}

type flags uint8

const (
	// These three hold for a node if they hold for anything within it, which lets a pass skip whole subtrees.
	hasFunction flags = 1 << iota
	hasMacro
	hasFailure

	isFunction
	isYAMLFloat

	inherited = hasFunction | hasMacro | hasFailure
)

// nodeOverhead is what each node adds to Size beyond its text.
const nodeOverhead = 16

// A Node is one value of a document. A nil *Node means "absent": its accessors return zero values.
type Node struct {
	kind   Kind
	flags  flags
	depth  uint16
	size   uint32
	text   string
	origin Origin
	// Most nodes are scalars, and with pointers in place of these slices one fits in 64 bytes.
	items   *[]*Node
	members *[]Member
}

// A container is a list or a map together with the slice that it points to, in one allocation.
type container[E any] struct {
	Node
	entries []E
}

// A Member is one entry of a map. Its key is a String node, and no two keys of a map are equal.
type Member struct {
	Key, Value *Node
}

// Name returns the text of the member's key.
func (m Member) Name() string { return m.Key.text }

func newScalar(kind Kind, text string, at Origin) *Node {
	return &Node{kind: kind, text: text, size: saturate(len(text) + nodeOverhead), origin: at}
}

// NewNull returns a null.
func NewNull(at Origin) *Node { return newScalar(Null, "null", at) }

// NewBool returns a boolean.
func NewBool(value bool, at Origin) *Node { return newScalar(Bool, strconv.FormatBool(value), at) }

// NewString returns a string.
func NewString(text string, at Origin) *Node { return newScalar(String, text, at) }

// NewNumber returns a number. The digits are a JSON number, and are kept as they are.
func NewNumber(digits string, at Origin) *Node { return newScalar(Number, digits, at) }

// NewYAMLFloat returns a number that CloudFormation holds as a float, which matters to AsText.
func NewYAMLFloat(digits string, at Origin) *Node {
	n := NewNumber(digits, at)
	n.flags = isYAMLFloat
	return n
}

// NewFailed returns the placeholder for a value whose fault has been reported.
func NewFailed(at Origin) *Node {
	n := newScalar(Failed, "", at)
	n.flags = hasFailure
	return n
}

// NewList returns a list, which takes ownership of items.
func NewList(items []*Node, at Origin) *Node {
	list := &container[*Node]{Node{kind: List, size: nodeOverhead, depth: 1, origin: at}, items}
	n := &list.Node
	n.items = &list.entries
	for _, item := range items {
		n.absorb(item)
	}
	return n
}

// NewMap returns a map, which takes ownership of members.
func NewMap(members []Member, at Origin) *Node {
	object := &container[Member]{Node{kind: Map, size: nodeOverhead, depth: 1, origin: at}, members}
	n := &object.Node
	n.members = &object.entries
	for _, member := range members {
		n.absorb(member.Key)
		n.absorb(member.Value)
		n.flags |= keyFlags(member.Name(), len(members) == 1)
	}
	return n
}

func (n *Node) absorb(child *Node) {
	n.flags |= child.flags & inherited
	n.size = saturate(int(n.size) + int(child.size))
	n.depth = max(n.depth, min(child.depth, math.MaxUint16-1)+1)
}

func saturate(size int) uint32 { return uint32(min(size, math.MaxInt32)) }

// Kind returns the node's type. An absent node is Null.
func (n *Node) Kind() Kind {
	if n == nil {
		return Null
	}
	return n.kind
}

// IsScalar reports whether the node is a string, a number or a boolean.
func (n *Node) IsScalar() bool { return n.Kind() >= Bool && n.Kind() <= String }

// Text returns a string's content, a number's digits, "true", "false" or "null", and otherwise "".
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// AsText returns a scalar as CloudFormation spells it where it needs a string. That is Text, except
// that a float written in YAML has lost its spelling by then: 1.10 is "1.1".
func (n *Node) AsText() string {
	if n.has(isYAMLFloat) {
		value, _ := strconv.ParseFloat(n.text, 64)
		return JavaFloat(value)
	}
	return n.Text()
}

// JavaFloat spells a float as CloudFormation does, which is as Java's Double.toString does.
func JavaFloat(value float64) string {
	withPoint := func(digits string) string {
		if strings.Contains(digits, ".") {
			return digits
		}
		return digits + ".0"
	}
	switch magnitude := math.Abs(value); {
	case math.IsNaN(value):
		return "NaN"
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	case magnitude == 0 || magnitude >= 1e-3 && magnitude < 1e7:
		return withPoint(strconv.FormatFloat(value, 'f', -1, 64))
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return withPoint(mantissa) + "E" + strconv.Itoa(power)
}

// Items returns a list's items, which the caller must not change.
func (n *Node) Items() []*Node {
	if n == nil || n.items == nil {
		return nil
	}
	return *n.items
}

// Item returns an item of a list, or nil if there is none at that index.
func (n *Node) Item(index int) *Node {
	if items := n.Items(); index < len(items) {
		return items[index]
	}
	return nil
}

// Members returns a map's members in order, which the caller must not change.
func (n *Node) Members() []Member {
	if n == nil || n.members == nil {
		return nil
	}
	return *n.members
}

// Len returns the number of a list's items or a map's members.
func (n *Node) Len() int { return len(n.Items()) + len(n.Members()) }

// Size estimates the bytes that the node takes when written: its text, and 16 for each node in it.
// A shared subtree counts each time that it appears, so Size is what limits are checked against.
func (n *Node) Size() int {
	if n == nil {
		return 0
	}
	return int(n.size)
}

// Depth returns how many levels of lists and maps the node has.
func (n *Node) Depth() int { return int(n.depth) }

// HasFailure reports whether the node is, or holds, a Failed node.
func (n *Node) HasFailure() bool { return n.has(hasFailure) }

func (n *Node) has(f flags) bool { return n != nil && n.flags&f != 0 }

// Origin returns where the node came from.
func (n *Node) Origin() Origin {
	if n == nil {
		return Origin{}
	}
	return n.origin
}

// Span returns the source text that the node was read or computed from.
func (n *Node) Span() source.Span { return n.Origin().Span }

// At returns the same value with another origin. What it holds keeps its own.
func (n *Node) At(origin Origin) *Node {
	moved := *n
	moved.origin = origin
	return &moved
}
