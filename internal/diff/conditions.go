package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// compareCondition reports a condition that was edited, or whose truth has changed. One that
// only has other values folded into it, to the same end, is no change.
func (c *comparison) compareCondition(e *entry) {
	was, now := c.old.definition(e.old), c.new.definition(e.new)
	oldTruth, newTruth := c.old.solver.Truth(e.ID), c.new.solver.Truth(e.ID)
	if !c.values.Same(e.old.Value, e.new.Value) {
		if was != nil && now != nil {
			e.addDifferences(c.values.Compare(was, now))
		} else if e.old.Value.Span().Text() != e.new.Value.Span().Text() {
			e.addDifferences(c.values.Compare(e.old.Value, e.new.Value))
		}
	}
	if oldTruth != newTruth {
		e.add(Detail{Before: truthNode(oldTruth), After: truthNode(newTruth)})
	}
}

// findRenamedConditions pairs the undecided conditions that only one side has, if they say the same.
func (c *comparison) findRenamedConditions() {
	onlyIn := func(own, other *version) []string {
		return slices.DeleteFunc(slices.Collect(own.template.Get(conditions).Keys()), func(name string) bool {
			return other.solver.Has(name) || own.solver.Truth(name) != logic.Undecided
		})
	}
	added := map[string]string{}
	for _, name := range onlyIn(c.new, c.old) {
		added[c.new.solver.Formula(name).Key()] = name
	}
	c.conditionNames = map[string]string{}
	for _, name := range onlyIn(c.old, c.new) {
		if renamed, ok := added[c.old.solver.Formula(name).Key()]; ok {
			c.conditionNames[name], c.changedConditions[renamed] = renamed, false
		}
	}
}

// withRenamedConditions returns an old resource or output with the new names of its conditions.
func (c *comparison) withRenamedConditions(body *tree.Node) *tree.Node {
	if len(c.conditionNames) == 0 {
		return body
	}
	var rename func(tree.Step, *tree.Node) *tree.Node
	rename = func(_ tree.Step, n *tree.Node) *tree.Node {
		n = tree.Rewrite(n, rename)
		if name, then, otherwise := n.If(); c.conditionNames[name] != "" {
			return tree.NewIf(c.conditionNames[name], then, otherwise, n.Origin())
		}
		return n
	}
	if name := body.Get("Condition"); c.conditionNames[name.Text()] != "" {
		body = body.With("Condition", tree.NewString(c.conditionNames[name.Text()], name.Origin()))
	}
	return tree.Rewrite(body, rename)
}

func truthNode(truth logic.Truth) *tree.Node {
	if truth == logic.Undecided {
		return tree.NewString(truth.String(), tree.Origin{})
	}
	return tree.NewBool(truth == logic.True, tree.Origin{})
}

// definition returns a condition as it is written, or nil if a loop or a macro made it.
func (v *version) definition(m tree.Member) *tree.Node {
	return v.indexes.Of(v.written.Get(conditions)).Get(m.Name())
}
