package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
	"github.com/cfnx/cfnx/tojson"
)

func (e *Evaluator) toJSONString(n, written *tree.Node) *tree.Node {
	defer e.restore(e.place)
	e.inJSON = true
	tolerated := e.tolerated
	value := e.Argument(written)
	if value.HasFunction() && !value.HasFailure() {
		value = e.settleShapes(value)
	}
	left := func() *tree.Node { return e.remaining(n, value) }
	holdsFault := e.tolerated > tolerated && e.Rewriter == nil
	if value.HasFailure() || value.HasMacro() || holdsFault || e.FirstVarying(value) != nil {
		return left()
	}
	for _, outcome := range value.Outcomes() {
		if !e.isContainer(outcome) {
			return e.wrongArgument(left(), written, outcome, "argument", "a map or a list")
		}
	}
	if !e.spend(n, 0, 2*value.Size()) { // escaping can double it
		return e.Failed(n)
	}
	return e.Bounded((*tree.Node)(tojson.Encode((*macros.Value)(value.At(e.origin(n))), jsonOracle{e})))
}

// isContainer reports whether a value is a map or a list, or is sure to become a list.
func (e *Evaluator) isContainer(n *tree.Node) bool {
	if n.IsFunction() {
		return !n.IsNoValue() && jsonOracle{e}.Shape((*macros.Value)(n)) == tojson.Strings
	}
	return n.Kind() == tree.Map || n.Kind() == tree.List
}

// settleShapes checks each function that is left in the argument of an Fn::ToJsonString.
func (e *Evaluator) settleShapes(n *tree.Node) *tree.Node {
	switch condition, then, otherwise := n.If(); {
	case !n.HasFunction() || n.IsNoValue():
		return n
	case then != nil:
		branch := func(n *tree.Node) *tree.Node { return e.Maybe(func() *tree.Node { return e.settleShapes(n) }) }
		return tree.NewIf(condition, branch(then), branch(otherwise), n.Origin())
	case !n.IsFunction():
		return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node {
			return unlessNoValue(e.settleShapes(child))
		})
	}
	if problem := e.checkInJSON(n); problem != nil {
		return e.fault(problem, n)
	}
	if e.Rewriter != nil {
		return e.Rewriter.InJSON(n)
	}
	return n
}

func (e *Evaluator) checkInJSON(n *tree.Node) *diag.Diagnostic {
	switch function, _ := n.Function(); {
	case lang.Named(function).Scope == lang.InTests:
		return diag.Errorf(diag.FunctionArgument, n.Span(), "Fn::ToJsonString does not take %s", function).
			Helpf("define a condition, and write !If [Name, true, false]")
	case n.RefName() == lang.NotificationARNs,
		lang.Named(function).Result == lang.List && e.FirstUnknown(n, DeployTime|Secret).At != nil:
		return diag.Errorf(diag.DeployTimeValue, n.Span(), "Fn::ToJsonString cannot hold a list that is known only at deployment").
			Helpf("make a string of it with Fn::Join or Fn::Select")
	case function == "Fn::GetAtt" && e.IsListAttribute != nil:
		for reference := range n.References() {
			if e.IsListAttribute(e.typeOf(reference.Name), reference.Attribute) {
				e.Report(diag.Warningf(diag.ListAttributeInJSON, n.Span(), "%s.%s is a list, and Fn::ToJsonString can insert only strings at deployment", reference.Name, reference.Attribute).
					Helpf("make a string of it with Fn::Join").Blocking(true).
					AWS(diag.AWSSubValue))
			}
		}
	}
	return nil
}

// FirstVarying returns the first function in a value whose JSON type depends on the inputs, or nil.
func (e *Evaluator) FirstVarying(n *tree.Node) (first *tree.Node) {
	if !n.HasFunction() {
		return nil
	}
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if _, then, _ := c.Node.If(); first != nil || then != nil || !c.Node.IsFunction() {
			return first == nil && c.Node.HasFunction()
		}
		if _, fixed := e.shape(c.Node); !fixed && !c.Node.IsNoValue() {
			first = c.Node
		} else if e.Rewriter != nil {
			first = e.Rewriter.VariesInJSON(c.Node)
		}
		return false
	})
	return first
}

// shape returns how a function's value appears in JSON, and whether that is the same for all inputs.
func (e *Evaluator) shape(function *tree.Node) (shape tojson.Shape, fixed bool) {
	if e.Rewriter != nil && e.Rewriter.AlwaysFails(function) {
		return tojson.Text, true
	}
	for i, value := range e.PossibleValues(function) {
		this := tojson.Text
		switch name, _ := value.Function(); {
		case value.IsNoValue() || value.IsData() || value.Kind() == tree.Null:
			return shape, false
		case value.Kind() == tree.Number && value.Text() != value.AsText():
			return shape, false
		case value.Kind() == tree.Number || value.Kind() == tree.Bool || name == "Fn::Length":
			this = tojson.Bare
		case value.Kind() == tree.List:
			if value.Len() == 0 || !e.Search(function, value.Len()) || slices.ContainsFunc(value.Items(), func(item *tree.Node) bool { return item.Kind() != tree.String }) {
				return shape, false
			}
			this = tojson.Strings
		case name == "Fn::Split":
			this = tojson.Strings
		case name == "Fn::Select" && !e.selectsText(value):
			return shape, false
		default:
			if p := e.Parameters.Lookup(value.RefName()); p != nil && p.IsList {
				this = tojson.Strings
			}
		}
		if i > 0 && this != shape {
			return shape, false
		}
		shape = this
	}
	return shape, true
}

// selectsText reports whether an Fn::Select from a list that is not known yet is sure to give a string.
func (e *Evaluator) selectsText(selection *tree.Node) bool {
	arguments := selection.Members()[0].Value.Items()
	_, fixed := e.shape(arguments[len(arguments)-1])
	return fixed
}

// A jsonOracle answers the questions of package tojson.
type jsonOracle struct{ *Evaluator }

func (e jsonOracle) Shape(function *macros.Value) tojson.Shape {
	shape, _ := e.shape((*tree.Node)(function))
	return shape
}

// MustEscape follows the transform, which escapes what it knows, so what waits only for
// an input must be escaped at deployment. It inserts deploy-time and NoEcho values as they are.
func (e jsonOracle) MustEscape(value *macros.Value, character rune) bool {
	function := (*tree.Node)(value)
	return e.MayHold(function, character) && e.FirstUnknown(function, DeployTime|Secret).At == nil
}

// MayHold goes by the template's own text. Only an output that must serve any value also allows for free-form input.
func (e *Evaluator) MayHold(n *tree.Node, character rune) bool {
	anyOf := func(nodes []*tree.Node) bool {
		return slices.ContainsFunc(nodes, func(n *tree.Node) bool { return e.MayHold(n, character) })
	}
	for reference := range n.References() {
		if p := e.Parameters.Lookup(reference.Name); p != nil && (e.Rewriter != nil || p.Choices() != nil) && p.MayHold(character) {
			return true
		}
	}
	switch function, argument := n.Function(); function {
	case "Ref", "Fn::Base64":
		return false
	case "Fn::If", "Fn::FindInMap":
		if function == "Fn::FindInMap" && !e.mappingsHold(character) { // which spares a search for each lookup
			return e.MayHold(lang.LookupDefault(argument.Items()), character)
		}
		values := e.PossibleValues(n)
		return len(values) > 0 && values[0] != n && anyOf(values)
	case "":
		return strings.ContainsRune(n.Text(), character) || anyOf(n.Items()) ||
			slices.ContainsFunc(n.Members(), func(m tree.Member) bool { return e.MayHold(m.Value, character) })
	default:
		return e.MayHold(argument, character)
	}
}
