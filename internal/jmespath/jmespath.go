// Package jmespath evaluates JMESPath expressions (https://jmespath.org/specification.html) on trees.
//
// The go-jmespath library does the parsing. Its evaluator works on Go maps and floats, which lose order and
// digits, so this package has its own. A result is in document order, and reuses the nodes that it selects
// from the document. Nodes that an expression makes have the zero Origin.
package jmespath

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/cfnx/cfnx/internal/tree"
)

// nowhere is the Offset of an error in the expression as a whole.
const nowhere = -1

// An Error says why an expression has no result. It never quotes the document, which may be secret.
type Error struct {
	// Offset is the byte of the expression where the error is, or negative if it has no position.
	Offset int
	Reason string
	// Help says how to fix it, or is "".
	Help string
}

func (e *Error) Error() string { return e.Reason }

func errorAt(offset int, format string, args ...any) *Error {
	return &Error{Offset: offset, Reason: fmt.Sprintf(format, args...)}
}

func (e *Error) withHelp(help string) *Error {
	e.Help = help
	return e
}

// A Document is a tree to search. It indexes a large map when first asked for one of its keys, so
// keep it for further searches. It is safe for concurrent use.
type Document struct {
	root    *tree.Node
	indexes sync.Map // *tree.Node to *tree.Index
}

// NewDocument returns a Document of the given tree.
func NewDocument(root *tree.Node) *Document { return &Document{root: root} }

// Search returns the value of an expression. Where nothing matches, that is a null node.
// An error is an *Error.
func (d *Document) Search(expression string) (*tree.Node, error) {
	parsed, err := parse(expression)
	if err != nil {
		return nil, err
	}
	e := newEvaluator(d)
	result := e.eval(parsed, cmp.Or(d.root, e.null))
	if e.err != nil {
		return nil, e.err
	}
	return result, nil
}

func (d *Document) index(object *tree.Node) *tree.Index {
	index, ok := d.indexes.Load(object)
	if !ok {
		index, _ = d.indexes.LoadOrStore(object, tree.NewIndex(object))
	}
	return index.(*tree.Index)
}
