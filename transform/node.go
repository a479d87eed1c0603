package transform

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// A Kind is the type of a [Node].
type Kind string

// The kinds. A function is a map with one member, such as Ref. KindFailed stands where an error left no value.
const (
	KindNull   Kind = "null"
	KindBool   Kind = "boolean"
	KindNumber Kind = "number"
	KindString Kind = "string"
	KindList   Kind = "list"
	KindMap    Kind = "map"
	KindFailed Kind = "failed"
)

// A Node is one value of an expanded template. It never changes.
// A nil *Node stands for a value that is absent: it is of KindNull, and has no members and no origin.
type Node struct {
	template *Template
	at       tree.Cursor
}

func (n *Node) cursor() tree.Cursor {
	if n == nil {
		return tree.Cursor{}
	}
	return n.at
}

// Kind returns the node's type.
func (n *Node) Kind() Kind {
	return [...]Kind{KindNull, KindBool, KindNumber, KindString, KindList, KindMap, KindFailed}[n.cursor().Node.Kind()]
}

// Text returns a string's content or the spelling of another scalar, and otherwise "".
func (n *Node) Text() string { return n.cursor().Node.Text() }

// Value returns the node as data. A value of KindFailed reads as null.
func (n *Node) Value() *macros.Value { return (*macros.Value)(n.cursor().Node) }

// Path returns the dotted path of the node in the expanded template.
func (n *Node) Path() string { return n.cursor().Path.String() }

// Members yields the keys and values of a map in order.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for _, member := range n.cursor().Node.Members() {
			if !yield(member.Name(), n.other(n.cursor().Into(member))) {
				return
			}
		}
	}
}

// Items returns those of a list.
func (n *Node) Items() (items []*Node) {
	for i := range n.cursor().Node.Items() {
		items = append(items, n.other(n.cursor().Item(i)))
	}
	return items
}

// Find follows a path, dotted or as a JSON pointer. It returns nil if nothing is there.
func (n *Node) Find(path string) *Node {
	steps, err := tree.ParsePath(path)
	if at, found := n.cursor().Find(steps); found && err == nil && at.Node != nil {
		return n.other(at)
	}
	return nil
}

// other returns another node of the template. Its path is clipped, so that the nodes within it share no memory.
func (n *Node) other(at tree.Cursor) *Node {
	at.Path = slices.Clip(at.Path)
	return &Node{n.template, at}
}

// An Origin says where a value came from.
type Origin struct {
	// Use is the expression that put the value there. Definition is where the value itself is written, such as a
	// parameter's default, an entry of a mapping, or the loop of an identifier. For a literal, they are the same.
	Use, Definition Range
	// Bindings are the values of the loops that made it, and Macro is the macro that made it, if any did.
	Bindings map[string]string
	Macro    string
}

// Origin returns where the node came from. The first call for a template evaluates it once more, to find that out.
func (n *Node) Origin() Origin {
	if n.cursor().Node == nil {
		return Origin{}
	}
	o := n.template.origins.Of(n.cursor().Path)
	published := Origin{Use: rangeOf(o.Use), Definition: rangeOf(o.Definition), Bindings: diag.Bindings(o.Loop)}
	if call := o.Use.Call(); call != nil {
		published.Macro = call.Macro
	}
	return published
}

// MadeFrom returns the nodes, in the whole template, that come from the innermost expression at a place in the
// source: one for each iteration of a loop, and one for each use of a default or of a mapping's entry.
func (n *Node) MadeFrom(file string, line, column int) (nodes []*Node) {
	if n.cursor().Node == nil {
		return nil
	}
	file = filepath.Clean(file)
	isAt := func(span source.Span) bool {
		r := rangeOf(span)
		hasStarted := cmp.Or(r.Line-line, r.Column-column) <= 0
		return filepath.Clean(r.File) == file && hasStarted && cmp.Or(r.EndLine-line, r.EndColumn-column) > 0
	}
	for _, o := range n.template.origins.Results(isAt) {
		nodes = append(nodes, n.other(o.Cursor))
	}
	return nodes
}

// A Range is a part of a file. Lines and columns count from 1, and a column is a Unicode code point.
// The end is just after the last character.
type Range struct {
	File                             string
	Line, Column, EndLine, EndColumn int
}

func rangeOf(span source.Span) Range {
	return Range{span.FileName(), span.Line(), span.Column(), span.AtEnd().Line(), span.AtEnd().Column()}
}
