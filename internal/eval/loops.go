package eval

import (
	"github.com/cfnx/cfnx/foreach"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// loopSteps is what it costs to check a loop, even one that then makes nothing.
const loopSteps = 16

// expandLoops returns the members of a map that is not a section, with its loops expanded.
// The exported methods in this file make an Evaluator the foreach.Evaluator that this takes.
func (e *Evaluator) expandLoops(object *tree.Node) []tree.Member {
	return foreach.Expand(e, object, e.loop, "")
}

// Identifier returns the value of a loop's identifier.
func (e *Evaluator) Identifier(n *tree.Node, scope *tree.Iteration) *tree.Node {
	defer e.restore(e.place)
	e.loop = scope
	return e.require(n, need{what: "the identifier of a loop", aws: "Fn::ForEach layout is incorrect", always: true})
}

// Collection returns the value of a loop's collection.
func (e *Evaluator) Collection(n *tree.Node, scope *tree.Iteration) *tree.Node {
	defer e.restore(e.place)
	e.loop = scope
	want := need{what: "the collection of a loop", aws: "Could not find a collection or could not be resolved for Fn::ForEach", always: true}
	if !e.inJSON { // where the order of keys shows
		want.use = asSet
	}
	e.begin(CollectionStep, nil, n)
	if p := e.parameters.Lookup(n.RefName()); p != nil && p.IsNoEcho() {
		e.report(diag.Errorf(codeSecret, n.Span(), "parameter %s is NoEcho, and CloudFormation refuses such a parameter as the collection of a loop", p.Name))
		return e.end(e.failed(n))
	}
	collection := e.require(n, want)
	if !e.search(n, loopSteps+collection.Len()) {
		return e.end(e.failed(n))
	}
	e.warnOfBlankList(n, collection, "the loop runs once, with an empty item")
	return e.end(collection)
}

func (e *Evaluator) warnOfBlankList(written, list *tree.Node, consequence string) {
	if name := written.RefName(); name != "" && len(list.Items()) == 1 && list.Items()[0].Text() == "" && !e.testsItemsOf(name) {
		e.report(diag.Warningf(codeBlankList, written.Span(), "parameter %s is blank, which is a list of one empty string, so %s", name, consequence).
			Helpf(`to tell that it is blank, use a condition: !Equals [!Join ["", !Ref %s], ""]`, name))
	}
}

// Declaration returns the key that declares a parameter or a resource, and which of the two it is.
func (e *Evaluator) Declaration(name string) (key *tree.Node, kind string) {
	if p := e.parameters.Lookup(name); p != nil {
		return p.Declaration.Key, "parameter"
	}
	return e.writtenResource(name), "resource"
}

// Declare makes a generated condition known at once, since the collection of a later loop may depend on it.
func (e *Evaluator) Declare(section string, entry tree.Member) {
	if section == "Conditions" {
		e.conditions.declare(entry)
	}
}

// Charge counts an iteration or a generated key against the limits.
func (e *Evaluator) Charge(loop *tree.Node, text int) bool { return e.spend(loop, iterationCost, text) }

// ReportIn reports a problem that arose in the given scope.
func (e *Evaluator) ReportIn(scope *tree.Iteration, d *diag.Diagnostic) {
	defer e.restore(e.place)
	e.loop = scope
	e.report(d)
}
