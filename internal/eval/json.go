package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
	"github.com/cfnx/cfnx/tojson"
)

func (e *Evaluator) toJSONString(n, written *tree.Node) *tree.Node {
	defer e.restore(e.position)
	if at := e.path; e.TakesMap != nil && !e.inArguments && len(at) > 3 && at[0].Key == "Resources" &&
		at[2].Key == "Properties" && e.TakesMap(e.typeOf(at[1].Key), at[3:].WithoutBranches()) {
		return e.Argument(written)
	}
	e.inJSON = true
	tolerated := e.tolerated
	value := e.Argument(written)
	if value.HasFunction() && !value.HasFailure() {
		value = e.prepareJSON(value)
	}
	holdsFault := e.tolerated > tolerated && e.Rewriter == nil
	if value.HasFailure() || value.HasMacro() || holdsFault || e.FirstVarying(value) != nil {
		return e.remaining(n, value)
	}
	for _, outcome := range value.Outcomes() {
		if !e.isContainer(outcome) {
			return e.wrongArgument(e.remaining(n, value), written, outcome, "argument", "a map or a list")
		}
	}
	// Only the transform knows how to escape a text that may be anything. A comparison is better served by the JSON.
	if e.Policy != Everything && e.Rewriter == nil && len(e.FreeTextIn(value)) > 0 {
		return e.remaining(n, value)
	}
	if !e.spend(n, 0, 2*value.Size()) { // escaping can double it
		return e.Failed(n)
	}
	return e.Bounded((*tree.Node)(tojson.Encode((*macros.Value)(value.At(e.origin(n))), jsonEvaluator{e})))
}

// FreeTextIn returns the parameters whose text may be a part of a value, may need escaping, and cannot be listed.
func (e *Evaluator) FreeTextIn(value *tree.Node) (found []*params.Parameter) {
	tree.Root(value).Walk(func(c tree.Cursor) bool {
		for reference := range c.Node.References() {
			p := e.Parameters.Lookup(reference.Name)
			if p != nil && p.Choices() == nil && strings.ContainsFunc(tojson.Escapable, p.MayHold) {
				found = append(found, p)
			}
		}
		switch function, argument := c.Node.Function(); function {
		case "Fn::FindInMap":
			found = append(found, e.FreeTextIn(lang.LookupDefault(argument.Items()))...)
		case "", "Fn::If", "Fn::Join", "Fn::Select", "Fn::Split", "Fn::Sub", "Fn::ToJsonString":
			return c.Node.HasFunction()
		}
		return false
	})
	return found
}

// GivesList reports whether a function is sure to give a list of strings.
func (e *Evaluator) GivesList(function *tree.Node) bool {
	shape, _ := e.shape(function)
	return shape == tojson.Strings
}

// isContainer reports whether a value is a map or a list, or is sure to become a list.
func (e *Evaluator) isContainer(n *tree.Node) bool {
	if n.IsFunction() {
		return !n.IsNoValue() && e.GivesList(n)
	}
	return n.Kind() == tree.Map || n.Kind() == tree.List
}

// prepareJSON checks each function that is left in the argument of an Fn::ToJsonString.
func (e *Evaluator) prepareJSON(n *tree.Node) *tree.Node {
	switch condition, then, otherwise := n.If(); {
	case !n.HasFunction() || n.IsNoValue():
		return n
	case then != nil:
		return tree.NewIf(condition, e.Maybe(e.prepareJSON, then), e.Maybe(e.prepareJSON, otherwise), n.Origin())
	case !n.IsFunction():
		return rewriteDropping(n, e.prepareJSON)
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
	case n.RefName() == lang.NotificationARNs || lang.Named(function).Result == lang.List && e.IsLate(n):
		const message = "Fn::ToJsonString cannot hold a list that is known only at deployment"
		return diag.Errorf(diag.DeployTimeValue, n.Span(), message).
			Helpf("make a string of it with Fn::Join or Fn::Select")
	case function == "Fn::GetAtt" && e.IsListAttribute != nil:
		for reference := range n.References() {
			if e.IsListAttribute(e.typeOf(reference.Name), reference.Attribute) {
				const format = "%s.%s is a list, and Fn::ToJsonString can insert only strings at deployment"
				e.Report(diag.Warningf(diag.ListAttributeInJSON, n.Span(), format, reference.Name, reference.Attribute).
					Helpf("make a string of it with Fn::Join").Blocking(true).AWS(diag.AWSSubValue))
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
		this, fixed := e.shapeOfValue(value, function)
		if !fixed || i > 0 && this != shape {
			return shape, false
		}
		shape = this
	}
	return shape, true
}

// shapeOfValue is shape for one of the possible values of a function.
func (e *Evaluator) shapeOfValue(value, function *tree.Node) (shape tojson.Shape, fixed bool) {
	name, argument := value.Function()
	switch kind, p := value.Kind(), e.Parameters.Lookup(value.RefName()); {
	case kind == tree.Number || kind == tree.Bool || name == "Fn::Length":
		return tojson.Bare, value.Text() == value.AsText()
	case kind == tree.List:
		isOther := func(item *tree.Node) bool { return item.Kind() != tree.String }
		items := value.Items()
		return tojson.Strings, len(items) > 0 && e.Search(function, len(items)) && !slices.ContainsFunc(items, isOther)
	case name == "Fn::Split" || p != nil && p.IsList:
		return tojson.Strings, true
	case name == "Fn::Select": // it gives a string if its list, which is not known yet, has a fixed shape
		_, fixed = e.shape(argument.Item(1))
		return tojson.Text, fixed
	}
	return tojson.Text, !value.IsNoValue() && !value.IsData() && value.Kind() != tree.Null
}

// A jsonEvaluator answers the questions of package tojson.
type jsonEvaluator struct{ *Evaluator }

func (e jsonEvaluator) Shape(function *macros.Value) tojson.Shape {
	shape, _ := e.shape((*tree.Node)(function))
	return shape
}

// MustEscape follows the transform. The transform escapes the values of inputs, so cfnx must escape an input
// that it does not know at deployment. The transform inserts deploy-time values as they are.
func (e jsonEvaluator) MustEscape(function *macros.Value, character rune) bool {
	return e.MayHold((*tree.Node)(function), character) && !e.NeedsDeployment((*tree.Node)(function))
}

// NeedsDeployment reports whether a value depends on a resource, or on something else that no input gives.
func (e *Evaluator) NeedsDeployment(n *tree.Node) bool {
	return e.FirstUnknown(n, DeployTime).At != nil
}

// MayHold reports whether an expression may give a character of tojson.Escapable. It looks at the template's own text.
// A parameter with no AllowedValues counts only with a Rewriter, whose output must work for any value.
// The Rewriter makes it refuse the rare control characters, which it cannot do for a value from Parameter Store.
func (e *Evaluator) MayHold(n *tree.Node, character rune) bool {
	anyOf := func(nodes []*tree.Node) bool {
		return slices.ContainsFunc(nodes, func(n *tree.Node) bool { return e.MayHold(n, character) })
	}
	for reference := range n.References() {
		p := e.Parameters.Lookup(reference.Name)
		isFree := p != nil && e.Rewriter != nil && (p.IsSSM || !strings.ContainsRune(tojson.RareControls, character))
		if (isFree || p.Choices() != nil) && p.MayHold(character) {
			return true
		}
	}
	switch function, argument := n.Function(); function {
	case "Ref", "Fn::Base64":
		return false
	case "Fn::If", "Fn::FindInMap":
		if function == "Fn::FindInMap" && !e.mappingsHold(character) { // this saves a search for each lookup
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
