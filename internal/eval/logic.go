package eval

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// Assert evaluates an expression of the Rules section, which is at the given path.
func (e *Evaluator) Assert(n *tree.Node, path tree.Path) logic.Truth {
	defer e.restore(e.place)
	e.place = place{path: slices.Clone(path)}
	// A fault that shows without the NoEcho values can be told in full.
	folded, truth := e.Test(n)
	if truth == logic.Undecided && !folded.HasFailure() {
		e.Assume(&Assumption{secrets: true}, func() { _, truth = e.Test(n) })
	}
	return truth
}

func (e *Evaluator) inRules() bool { return len(e.path) > 0 && e.path[0].Key == "Rules" }

// Test evaluates a condition expression. As in CloudFormation, only the operands are folded; the logic stays.
func (e *Evaluator) Test(n *tree.Node) (folded *tree.Node, truth logic.Truth) {
	if !e.spend(n, 1, 0) {
		return e.Failed(n), logic.Undecided
	}
	e.begin(TestStep, nil, n)
	switch function, _ := n.Function(); {
	case lang.ConditionName(n) != nil:
		folded, truth = e.testName(n)
	case function == "Fn::Equals":
		folded, truth = e.equals(n)
	case function == "Fn::And" || function == "Fn::Or" || function == "Fn::Not":
		folded, truth = e.combine(n, function)
	case function == "Fn::If":
		folded, truth = e.testChoice(n)
	case e.inRules() && (function == "Fn::Contains" || function == "Fn::EachMemberEquals" || function == "Fn::EachMemberIn"):
		folded, truth = e.testMembers(n, function)
	default:
		folded, truth = e.testValue(n)
	}
	e.endTest(folded, truth)
	return folded, truth
}

func (e *Evaluator) testName(n *tree.Node) (*tree.Node, logic.Truth) {
	written := lang.ConditionName(n)
	name := e.name(written, "the name of a condition", true)
	if !name.IsScalar() {
		return e.remaining(n, name), logic.Undecided
	}
	errors := e.diags.Errors()
	truth := e.decide(name.AsText(), written, false)
	if c := e.conditions.byName[name.AsText()]; e.diags.Errors() > errors || c != nil && c.folded.HasFailure() {
		return e.Failed(n), logic.Undecided
	}
	return e.remaining(n, name), truth
}

// testChoice evaluates an Fn::If whose branches are conditions.
func (e *Evaluator) testChoice(n *tree.Node) (*tree.Node, logic.Truth) {
	truth := logic.Undecided
	folded := e.choose(n, func(branch *tree.Node) *tree.Node {
		branch, truth = e.Test(branch)
		return branch
	})
	switch _, then, _ := folded.If(); {
	case folded.HasFailure():
		return folded, logic.Undecided
	case then == nil:
		return folded, truth
	case e.Rewriter != nil:
		return e.Rewriter.Comparison(folded)
	}
	return folded, logic.Undecided
}

// testValue accepts a boolean, written out or looked up.
func (e *Evaluator) testValue(n *tree.Node) (*tree.Node, logic.Truth) {
	value := n
	if function, _ := n.Function(); function == "Fn::FindInMap" || function == tree.MacroKey || n.HasFailure() {
		value = e.Argument(n)
		switch {
		case !isOpen(value):
		case e.Rewriter != nil && !value.HasMacro():
			return e.Rewriter.Comparison(tree.NewEquals(value, "true"))
		default:
			return value, logic.Undecided
		}
	}
	if text := value.Text(); text == "true" || text == "false" {
		return value, logic.TruthOf(text == "true")
	}
	d := diag.Errorf(diag.FunctionArgument, n.Span(), "a condition is made of Fn::Equals, Fn::And, Fn::Or, Fn::Not and Condition, and this is %s", value.Describe())
	if name := cmp.Or(n.RefName(), n.Text()); n.IsFunction() && e.Parameters.Lookup(name) != nil {
		d = d.Helpf(`compare it: !Equals [!Ref %s, "true"]`, name)
	} else if e.conditions != nil && e.conditions.byName[name] != nil {
		d = d.Helpf("write !Condition %s", name)
	}
	e.Report(d)
	return e.Failed(n), logic.Undecided
}

func (e *Evaluator) combine(n *tree.Node, function string) (*tree.Node, logic.Truth) {
	written := n.Members()[0].Value.Items()
	if isNot := function == "Fn::Not"; isNot && len(written) != 1 ||
		!isNot && (len(written) < lang.MinOperands || len(written) > lang.MaxOperands) {
		return e.malformedCall(n), logic.Undecided
	}
	operands, all, some := make([]*tree.Node, len(written)), logic.True, logic.False
	for i, operand := range written {
		var truth logic.Truth
		operands[i], truth = e.Test(operand)
		all, some = all.And(truth), some.Or(truth)
	}
	switch folded := e.remainingCall(n, operands...); {
	case folded.HasFailure():
		return folded, logic.Undecided
	case function == "Fn::Not":
		return folded, all.Not()
	case function == "Fn::Or":
		return folded, some
	default:
		return folded, all
	}
}
