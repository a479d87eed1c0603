package scan

import (
	"slices"

	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxAssumptions bounds the copies of one expansion that cover its undecided conditions.
const maxAssumptions = 100

// assumptionsFor returns a few sets of truths for the conditions that no input decides, such as one on an SSM value.
// Together they reach every branch of the entries, unless isCut is set. A scanner would pass over an Fn::If.
func assumptionsFor(solver *logic.Solver, template *tree.Node) (all []*logic.Guard, isCut bool) {
	all = []*logic.Guard{nil}
	isReached := map[*logic.Guard]bool{nil: true}
	reach := func(wanted *logic.Guard) {
		if isReached[wanted] {
			return
		}
		isReached[wanted] = true
		switch at := slices.IndexFunc(all, func(held *logic.Guard) bool { return solver.Possible(held, wanted) }); {
		case at >= 0:
			all[at] = both(all[at], wanted)
		case len(all) < maxAssumptions:
			all = append(all, wanted)
		default:
			isCut = true
		}
	}
	var visit func(tree.Cursor, *logic.Guard)
	visit = func(top tree.Cursor, within *logic.Guard) {
		reach(within)
		top.Walk(func(at tree.Cursor) bool { return at.Node.HasFunction() && !solver.EachBranch(at, within, visit) })
	}
	for _, section := range sections {
		for _, entry := range template.Get(section).Members() {
			truth, guard := solver.GuardOf(entry.Value)
			if truth != logic.False {
				visit(tree.Root(entry.Value), guard)
			}
			if guard != nil && guard.Condition != "" { // a rule about another resource may need this one
				reach(solver.Enter(nil, guard.Condition, false))
			}
		}
	}
	return all, isCut
}

func both(a, b *logic.Guard) *logic.Guard {
	if b == nil {
		return a
	}
	return &logic.Guard{Outer: both(a, b.Outer), Condition: b.Condition, Value: b.Value}
}

// A chooser takes the branches of one set of truths. Where those leave a choice, it takes the first.
type chooser struct {
	*logic.Solver
	assumed *logic.Guard
	truths  map[string]bool
	// used has the assumed truths that the latest entry depends on.
	used *logic.Guard
}

func (c *chooser) holds(condition string) bool {
	if truth := c.Truth(condition); truth != logic.Undecided {
		return truth == logic.True
	}
	holds, isKnown := c.truths[condition]
	if !isKnown {
		holds = c.Given(c.assumed, condition) != logic.False
		c.truths[condition], c.assumed = holds, &logic.Guard{Outer: c.assumed, Condition: condition, Value: holds}
	}
	for g := c.used; g != nil; g = g.Outer {
		if g.Condition == condition {
			return holds
		}
	}
	c.used = &logic.Guard{Outer: c.used, Condition: condition, Value: holds}
	return holds
}

// entry returns a resource or an output without any condition, or nil if it is switched off.
func (c *chooser) entry(entry *tree.Node) *tree.Node {
	c.used = nil
	if name := entry.Get("Condition"); name.IsScalar() {
		if !c.holds(name.Text()) {
			return nil
		}
		entry = entry.With("Condition", nil)
	}
	return c.value(entry)
}

// value returns nil for a branch that is AWS::NoValue.
func (c *chooser) value(n *tree.Node) *tree.Node {
	condition, branch, otherwise := n.If()
	switch {
	case !n.HasFunction():
		return n
	case branch == nil:
		return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return c.value(child) })
	case !c.holds(condition):
		branch = otherwise
	}
	if branch.IsNoValue() {
		return nil
	}
	return c.value(branch)
}
