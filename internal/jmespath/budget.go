package jmespath

import (
	"cmp"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// maxSteps bounds the work of one search. A step is one operation on one value.
	maxSteps = 10_000_000
	// bytesPerStep is how much text one step reads.
	bytesPerStep = 16
	// stepsPerMember is the cost of putting a member in a map, which may have to hash it.
	stepsPerMember = 8
)

// firstError keeps the first error that it is given.
type firstError struct{ err *Error }

func (f *firstError) fail(err *Error) { f.err = cmp.Or(f.err, err) }

// A budget counts the work and memory of one search. After an error nothing more can be spent, so
// evaluation stops at once, and the values that it returns have no meaning.
type budget struct {
	steps, nodes, text int
	firstError
}

// check fails the search if it has exceeded a limit, and reports whether the search may go on.
func (b *budget) check(exceeded bool, format string, maximum int) bool {
	if exceeded && b.err == nil {
		b.err = errorAt(nowhere, "the expression "+format, maximum)
	}
	return b.err == nil
}

// spend reports whether the search may take that many more steps.
func (b *budget) spend(steps int) bool {
	b.steps += steps
	return b.check(b.steps > maxSteps, "takes more than the limit of %d steps", maxSteps)
}

// read spends the steps for one pass over a scalar's text.
func (b *budget) read(n *tree.Node) bool { return b.spend(1 + len(n.Text())/bytesPerStep) }

// reserveText reports whether the search may make a string of that length.
func (b *budget) reserveText(length int) bool {
	b.text += length
	return b.checkSize(b.text) && b.spend(length/bytesPerStep)
}

// reserveItems reports whether the search may make a list of that length.
func (b *budget) reserveItems(length int) bool { return b.checkCount(length) && b.spend(length) }

func (b *budget) checkSize(size int) bool {
	return b.check(size > limit.Text, "generates more than the limit of %d MB", limit.Text>>20)
}

func (b *budget) checkCount(count int) bool {
	return b.check(count > limit.Nodes, "generates more than the limit of %d values", limit.Nodes)
}

// track counts a new node against the limits, and returns it.
func (b *budget) track(n *tree.Node) *tree.Node {
	b.nodes++
	b.checkCount(b.nodes)
	b.checkSize(n.Size())
	b.check(n.Depth() > limit.Depth, "nests lists and maps deeper than the limit of %d levels", limit.Depth)
	return n
}

func (b *budget) newList(items []*tree.Node) *tree.Node {
	return b.track(tree.NewList(items, tree.Origin{}))
}

func (b *budget) newString(text string) *tree.Node {
	return b.track(tree.NewString(text, tree.Origin{}))
}

func (b *budget) newNumber(text string) *tree.Node {
	return b.track(tree.NewNumber(text, tree.Origin{}))
}
