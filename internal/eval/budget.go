package eval

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/tree"
)

// The memory that a trace step, a loop iteration or generated key, and a diagnostic take, counted in nodes.
const (
	traceCost     = 1
	iterationCost = 2
	reportCost    = 8
)

// A budget counts what an evaluation has generated and searched. Once it is exhausted, everything fails at once.
type budget struct {
	nodes, text, steps, checks int
	exhausted                  bool
	// parts is how many evaluators share the limits on memory.
	parts int
}

// spend counts nodes and text that are about to be made, and reports whether they may be.
func (e *Evaluator) spend(at *tree.Node, nodes, text int) bool {
	e.nodes += nodes
	e.text += text
	switch {
	case e.exhausted:
	case e.nodes*e.parts > limit.Nodes:
		e.exhaust(at, "the expansion generates more than the limit of %d values", limit.Nodes)
	case e.text*e.parts > limit.Text:
		e.exhaustText(at)
	}
	return e.mayContinue()
}

// Search counts values that are about to be read, and reports whether they may be. A loop can
// repeat a search that generates nothing, which spend alone would let run for hours.
func (e *Evaluator) Search(at *tree.Node, steps int) bool {
	e.steps += steps
	if e.steps > limit.Steps {
		e.exhaust(at, "the expansion takes more than the limit of %d steps", limit.Steps)
	}
	return e.mayContinue()
}

// mayContinue reports whether the evaluation is within its limits and has not been cancelled.
func (e *Evaluator) mayContinue() bool {
	const checksBetweenPolls = 256
	if !e.exhausted && e.checks%checksBetweenPolls == 0 && e.ctx.Err() != nil {
		e.exhausted = true
	}
	e.checks++
	return !e.exhausted
}

// Bounded checks the size and depth of a new list or map. It is cheap to make, but may repeat a lot of shared text.
func (e *Evaluator) Bounded(n *tree.Node) *tree.Node {
	switch {
	case n.Size() > limit.Text+e.template.Size():
		e.exhaustText(n)
	case n.Depth() > limit.Depth:
		e.exhaust(n, "the expansion nests deeper than the limit of %d levels", limit.Depth)
	default:
		return n
	}
	return e.Failed(n)
}

func (e *Evaluator) exhaustText(at *tree.Node) {
	e.exhaust(at, "the expansion generates more than the limit of %d MB of text", limit.Text>>20)
}

func (e *Evaluator) exhaust(at *tree.Node, format string, bound int) {
	e.Report(diag.Errorf(diag.LimitExceeded, at.Span(), format, bound))
	e.exhausted = true
}
