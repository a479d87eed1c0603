package scan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// choices rewrites each unknown value that has only a few outcomes as a chain of Fn::If. Those are a lookup by a key
// that only a deployment knows, such as the account, and a parameter for which the parent passes such a value.
type choices struct {
	*deploy.Expansion
	// conditions are those of the stack, and those that the chains need.
	conditions logic.Conditions
}

// withChoices returns the template of a stack in that form, with its conditions.
func withChoices(x *deploy.Expansion) (*tree.Node, logic.Conditions) {
	c := choicesOf(x)
	return tree.Rewrite(x.Template, func(section tree.Step, entries *tree.Node) *tree.Node {
		if !slices.Contains(sections, section.Key) {
			return entries
		}
		return c.rewrite(entries)
	}), c.conditions
}

func choicesOf(x *deploy.Expansion) *choices {
	c := &choices{x, logic.Conditions{ByName: map[string]logic.Condition{}, Parameters: x.Parameters}}
	maps.Copy(c.conditions.ByName, x.Conditions.ByName)
	return c
}

func (c *choices) rewrite(n *tree.Node) *tree.Node {
	return tree.ReplaceFunctions(n, func(function *tree.Node) *tree.Node {
		if arguments := lang.ArgumentsOf(function, "Fn::FindInMap"); len(arguments) >= lang.LookupKeys {
			return c.ofLookup(arguments)
		}
		return c.ofParameter(function)
	})
}

// ofLookup returns nil unless exactly one key is unknown.
func (c *choices) ofLookup(arguments []*tree.Node) (chain *tree.Node) {
	keys := arguments[:lang.LookupKeys]
	at := slices.IndexFunc(keys, (*tree.Node).IsFunction)
	if at < 0 || slices.ContainsFunc(keys[at+1:], (*tree.Node).IsFunction) {
		return nil
	}
	for reference := range keys[at].AllReferences() {
		if p := c.Parameters.Lookup(reference.Name); p != nil && p.Input != "" && !p.IsPassed {
			return nil // the trials give an open input each of the keys
		}
	}
	find := func(within *tree.Node, keys []*tree.Node) *tree.Node {
		for _, key := range keys {
			within = within.Get(key.AsText())
		}
		return within
	}
	chain = lang.LookupDefault(arguments)
	rows := find(c.Template.Get("Mappings"), keys[:at]).Members()
	rows = rows[:min(len(rows), maxAssumptions+1)] // one too many, so that the scan says what it leaves out
	for _, row := range slices.Backward(rows) {
		chain = c.prepend(keys[at], row.Name(), find(row.Value, keys[at+1:]), chain)
	}
	return chain
}

// ofParameter returns nil unless the parent passes a value that has a known outcome.
func (c *choices) ofParameter(ref *tree.Node) (chain *tree.Node) {
	parent, edge := c.Parent()
	p := c.Parameters.Lookup(ref.RefName())
	if parent == nil || p == nil || p.Value != nil || p.Secret || p.IsSSM || edge.Arguments.Node.Get(p.Name) == nil {
		return nil
	}
	outcomes := choicesOf(parent).rewrite(edge.Arguments.Node.Get(p.Name)).Outcomes()
	if slices.ContainsFunc(outcomes, func(n *tree.Node) bool { return !n.IsScalar() }) {
		chain = ref
	}
	for _, outcome := range slices.Backward(outcomes) {
		if outcome.IsScalar() {
			chain = c.prepend(ref, outcome.AsText(), p.ValueOf(outcome.AsText()).At(ref.Origin()), chain)
		}
	}
	return chain
}

// prepend returns a chain that gives a value if an expression equals a text. The value and the rest may be nil.
func (c *choices) prepend(expression *tree.Node, text string, value, rest *tree.Node) *tree.Node {
	if value == nil || rest == nil {
		return cmp.Or(value, rest)
	}
	name := cmp.Or(expression.RefName(), syntax.CompactJSON(expression)) + "=" + text
	c.conditions.ByName[name] = logic.Condition{Definition: tree.NewEquals(expression, text)}
	return tree.NewIf(name, value, rest, expression.Origin())
}
