package eval

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// operands evaluates the two arguments of a comparison. It returns nil for both if either is not known.
func (e *Evaluator) operands(n *tree.Node) (folded, a, b *tree.Node) {
	written := n.Members()[0].Value.Items()
	if len(written) != 2 {
		return e.malformedCall(n), nil, nil
	}
	a, b = e.Argument(written[0]), e.Argument(written[1])
	folded = e.remainingCall(n, a, b)
	isKnown := func(n *tree.Node) bool { return !n.HasFailure() && (!n.HasFunction() || n.IsNoValue()) }
	if isKnown(a) && isKnown(b) {
		if !e.Search(n, a.Len()+b.Len()) {
			return e.Failed(n), nil, nil
		}
		return folded, a, b
	}
	e.warnOfImport(folded)
	if cause := e.FirstUnknown(folded, DeployTime); cause.Name != "" && cause.Name != lang.NotificationARNs && !e.inRules() {
		d := diag.Errorf(diag.DeployTimeValue, cause.At.Span(), "a condition must be known before deployment, and %s is not", cause).
			AWS(diag.AWSResourceInCondition, cause.Name)
		if e.Parameters.Lookup(cause.Name) != nil || e.writtenResource(cause.Name) != nil {
			e.Report(d)
			return e.Failed(n), nil, nil
		}
		// The transform lets a name that nothing declares pass, for the plain engine to refuse.
		d = diag.Warningf(diag.ConditionInputUndefined, d.Span(), "a condition refers to %s, which is not a parameter", cause.Name).
			AWS(diag.AWSResourceInCondition, cause.Name)
		e.Report(e.suggestInput(d, cause).Blocking(true))
	}
	return folded, nil, nil
}

// warnOfImport says why a comparison with another stack's value stays undecided. Under Everything
// that is left to the checks of the processed template.
func (e *Evaluator) warnOfImport(comparison *tree.Node) {
	imported := tree.FirstFunction(comparison, func(name string, _ *tree.Node) bool { return name == "Fn::ImportValue" })
	if imported != nil && e.Policy != Everything {
		e.Report(diag.Warningf(diag.FunctionMisplaced, imported.Span(), "a condition cannot use Fn::ImportValue").
			Helpf("pass the value as a parameter").Blocking(true).
			AWS(diag.AWSImportInCondition))
	}
}

func (e *Evaluator) equals(n *tree.Node) (*tree.Node, logic.Truth) {
	folded, a, b := e.operands(n)
	if a == nil {
		if e.Rewriter != nil {
			return e.Rewriter.Comparison(folded)
		}
		return folded, logic.Undecided
	}
	if isFlatList(a) && isFlatList(b) {
		return folded, logic.TruthOf(slices.EqualFunc(a.Items(), b.Items(), sameText))
	}
	for i, operand := range []*tree.Node{a, b} {
		if !operand.IsScalar() && !operand.IsNoValue() {
			d := diag.Errorf(diag.FunctionArgument, n.Members()[0].Value.Items()[i].Span(), "Fn::Equals compares strings, and this is %s", operand.Describe())
			d = d.AWS(diag.AWSInputType)
			if operand.Kind() == tree.List || !e.Transform {
				d = d.AWS(diag.AWSEqualsLayout)
			}
			if operand.Kind() == tree.List {
				d = d.Helpf("make a string of it with Fn::Join")
			}
			return e.fault(d, folded), logic.Undecided
		}
	}
	return folded, logic.TruthOf(sameText(a, b))
}

func isFlatList(n *tree.Node) bool { return n.Kind() == tree.List && n.Depth() == 1 }

func sameText(a, b *tree.Node) bool { return a.IsScalar() == b.IsScalar() && a.AsText() == b.AsText() }

// testMembers evaluates the functions on lists that only Rules have.
func (e *Evaluator) testMembers(n *tree.Node, function string) (*tree.Node, logic.Truth) {
	folded, list, other := e.operands(n)
	if list == nil {
		return folded, logic.Undecided
	}
	texts := func(n *tree.Node) map[string]bool {
		set := map[string]bool{}
		for _, item := range n.Items() {
			set[item.AsText()] = true
		}
		if n.IsScalar() {
			set[n.AsText()] = true
		}
		return set
	}
	members, wanted := texts(list), texts(other)
	if function == "Fn::Contains" {
		members, wanted = wanted, members
	}
	for member := range members {
		if !wanted[member] {
			return folded, logic.False
		}
	}
	return folded, logic.True
}
