package eval

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// CloudFormation's bounds on the operands of Fn::And and Fn::Or.
const (
	fewestOperands = 2
	mostOperands   = 10
)

// conditionName returns the argument of a Condition function, or nil. Call it only within a
// condition: anywhere else, a key named Condition is data.
func conditionName(n *tree.Node) *tree.Node {
	if n.Len() != 1 {
		return nil
	}
	return n.Get("Condition")
}

// Assert evaluates an expression of the Rules section, which is at the given path.
func (e *Evaluator) Assert(n *tree.Node, path tree.Path) Truth {
	defer e.restore(e.place)
	e.place = place{path: slices.Clone(path)}
	// A fault that shows without the NoEcho values can be told in full.
	folded, truth := e.test(n)
	if truth == Undecided && !folded.HasFailure() {
		e.assume(&assumption{secrets: true}, func() { _, truth = e.test(n) })
	}
	return truth
}

func (e *Evaluator) inRules() bool { return len(e.path) > 0 && e.path[0].Key == "Rules" }

// test evaluates a condition expression. As in CloudFormation, only the operands are folded; the logic stays.
func (e *Evaluator) test(n *tree.Node) (folded *tree.Node, truth Truth) {
	if !e.spend(n, 1, 0) {
		return e.failed(n), Undecided
	}
	e.begin(TestStep, nil, n)
	switch function, _ := n.Function(); {
	case conditionName(n) != nil:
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

func (e *Evaluator) testName(n *tree.Node) (*tree.Node, Truth) {
	written := conditionName(n)
	name := e.name(written, "the name of a condition", true)
	if !name.IsScalar() {
		return e.remaining(n, name), Undecided
	}
	errors := e.diags.Errors()
	truth := e.decide(name.AsText(), written, "")
	if c := e.conditions.byName[name.AsText()]; e.diags.Errors() > errors || c != nil && c.folded.HasFailure() {
		return e.failed(n), Undecided
	}
	return e.remaining(n, name), truth
}

// testChoice evaluates an Fn::If whose branches are conditions.
func (e *Evaluator) testChoice(n *tree.Node) (*tree.Node, Truth) {
	truth := Undecided
	folded := e.choose(n, func(branch *tree.Node) *tree.Node {
		branch, truth = e.test(branch)
		return branch
	})
	switch _, then, _ := folded.If(); {
	case folded.HasFailure():
		return folded, Undecided
	case then == nil:
		return folded, truth
	case e.Policy == Minimal:
		return e.lowerComparison(folded)
	}
	return folded, Undecided
}

// testValue accepts a boolean, written out or looked up.
func (e *Evaluator) testValue(n *tree.Node) (*tree.Node, Truth) {
	value := n
	if function, _ := n.Function(); function == "Fn::FindInMap" || function == tree.MacroKey || n.HasFailure() {
		value = e.argument(n)
		switch {
		case !isOpen(value):
		case e.Policy == Minimal && !value.HasMacro():
			return e.lowerComparison(equalsText(value, "true"))
		default:
			return value, Undecided
		}
	}
	if text := value.Text(); text == "true" || text == "false" {
		return value, truthOf(text == "true")
	}
	d := diag.Errorf(CodeArgument, n.Span(), "a condition is made of Fn::Equals, Fn::And, Fn::Or, Fn::Not and Condition, and this is %s", value.Describe())
	if name := cmp.Or(n.RefName(), n.Text()); n.IsFunction() && e.parameters.Lookup(name) != nil {
		d.Helpf(`compare it: !Equals [!Ref %s, "true"]`, name)
	} else if e.conditions != nil && e.conditions.byName[name] != nil {
		d.Helpf("write !Condition %s", name)
	}
	e.report(d)
	return e.failed(n), Undecided
}

func (e *Evaluator) combine(n *tree.Node, function string) (*tree.Node, Truth) {
	written := n.Members()[0].Value.Items()
	if function == "Fn::Not" && len(written) != 1 {
		return e.malformedCall(n, "one condition"), Undecided
	}
	if function != "Fn::Not" && (len(written) < fewestOperands || len(written) > mostOperands) {
		return e.malformedCall(n, strconv.Itoa(fewestOperands)+" to "+strconv.Itoa(mostOperands)+" conditions"), Undecided
	}
	operands, truths := make([]*tree.Node, len(written)), make([]Truth, len(written))
	for i, operand := range written {
		operands[i], truths[i] = e.test(operand)
	}
	folded, decisive := e.remainingCall(n, operands...), truthOf(function == "Fn::Or")
	switch {
	case folded.HasFailure():
		return folded, Undecided
	case function == "Fn::Not":
		return folded, truths[0].not()
	case slices.Contains(truths, decisive):
		return folded, decisive
	case slices.Contains(truths, Undecided):
		return folded, Undecided
	}
	return folded, decisive.not()
}
