package eval

import (
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// PossibleValues returns what an unknown expression may turn out to be, looking through Fn::If,
// lookups, and selections from a literal list.
func (e *Evaluator) PossibleValues(n *tree.Node) []*tree.Node { return e.appendValues(nil, n) }

func (e *Evaluator) appendValues(values []*tree.Node, n *tree.Node) []*tree.Node {
	alternatives, chooses := logic.Alternatives(n)
	if !chooses {
		return append(values, n)
	}
	if keys := lang.ArgumentsOf(n, "Fn::FindInMap"); keys != nil {
		values = e.appendEntries(values, e.mappings, keys[:lang.LookupKeys])
	}
	if e.Search(n, len(alternatives)) {
		for _, alternative := range alternatives {
			values = e.appendValues(values, alternative)
		}
	}
	return values
}

// PossibleEntries returns the values that the keys may lead to; a key that is not known may be any.
func (e *Evaluator) PossibleEntries(within *tree.Node, keys []*tree.Node) []*tree.Node {
	return e.appendEntries(nil, within, keys)
}

func (e *Evaluator) appendEntries(entries []*tree.Node, within *tree.Node, keys []*tree.Node) []*tree.Node {
	switch {
	case within.Kind() == tree.Null || len(keys) == 0 && within.HasFunction():
		return entries
	case len(keys) == 0:
		return append(entries, within)
	case keys[0].IsScalar():
		return e.appendEntries(entries, e.indexes.Member(within, keys[0].AsText()).Value, keys[1:])
	case e.Search(keys[0], within.Len()):
		for _, member := range within.Members() {
			entries = e.appendEntries(entries, member.Value, keys[1:])
		}
	}
	return entries
}
