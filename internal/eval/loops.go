package eval

import (
	"errors"

	"github.com/cfnx/cfnx/foreach"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// loopSteps is what it costs to check a loop, even one that then makes nothing.
const loopSteps = 16

// expandLoops returns a map with its loops expanded. If the map is a whole section, section is its name.
func (e *Evaluator) expandLoops(object *tree.Node, section string) *tree.Node {
	return (*tree.Node)(foreach.ExpandWith(loopHost{e}, (*macros.Value)(object), e.loop, section))
}

// A loopHost is an Evaluator as package foreach uses it.
type loopHost struct{ *Evaluator }

func (e loopHost) Identifier(written *macros.Value, scope *tree.Iteration) *macros.Value {
	defer e.restore(e.position)
	e.loop = scope
	want := Need{What: "the identifier of a loop", aws: diag.AWSLoopLayout, always: true}
	return (*macros.Value)(e.Require((*tree.Node)(written), want))
}

func (e loopHost) Collection(written *macros.Value, scope *tree.Iteration) *macros.Value {
	defer e.restore(e.position)
	e.loop = scope
	e.begin(CollectionStep, nil, (*tree.Node)(written))
	items := e.collection((*tree.Node)(written))
	e.Parameters.TakeApart(items) // they become parts of names
	return (*macros.Value)(e.end(items))
}

func (e *Evaluator) collection(n *tree.Node) *tree.Node {
	want := Need{What: "the collection of a loop", aws: diag.AWSNoCollection, always: true, isCollection: true}
	if !e.inJSON { // in JSON text, the order of the keys matters
		want.Use = AsSet
	}
	if p := e.Parameters.Lookup(n.RefName()); p != nil && p.IsNoEcho() {
		const format = "parameter %s is NoEcho, and CloudFormation refuses such a parameter as the collection of a loop"
		return e.Fail(diag.Errorf(diag.SecretValue, n.Span(), format, p.Name), n)
	}
	since := len(e.reads)
	collection := e.observeItems(since, n, e.Require(n, want))
	if !e.Search(n, loopSteps+collection.Len()) {
		return e.Failed(n)
	}
	e.warnOfBlankList(n, collection, "the loop runs once, with an empty item")
	return collection
}

func (e *Evaluator) warnOfBlankList(written, list *tree.Node, consequence string) {
	name := written.RefName()
	if name != "" && len(list.Items()) == 1 && list.Item(0).Text() == "" && !e.testsItemsOf(name) {
		const format = "parameter %s is blank, which is a list of one empty string, so %s"
		e.Report(diag.Warningf(diag.BlankList, written.Span(), format, name, consequence).
			Helpf(`to tell that it is blank, use a condition: !Equals [!Join ["", !Ref %s], ""]`, name))
	}
}

func (e loopHost) Declaration(name string) (key *macros.Value, kind string) {
	if p := e.Parameters.Lookup(name); p != nil {
		return (*macros.Value)(p.Declaration.Key), "parameter"
	}
	return (*macros.Value)(e.writtenResource(name)), "resource"
}

// Declare makes a generated condition known at once, since the collection of a later loop may depend on it.
func (e loopHost) Declare(section string, key, value *macros.Value) {
	if section == "Conditions" {
		e.conditions.declare(tree.Member{Key: (*tree.Node)(key), Value: (*tree.Node)(value)})
	}
}

func (e loopHost) Charge(loop *macros.Value, text int) bool {
	return e.spend((*tree.Node)(loop), iterationCost, text)
}

func (e loopHost) Report(scope *tree.Iteration, problem error) {
	defer e.restore(e.position)
	e.loop = scope
	d, _ := errors.AsType[*diag.Diagnostic](problem)
	e.Evaluator.Report(d)
}
