// Package foreach implements Fn::ForEach for cfnx's engine. Programs expand templates through package transform.
//
// A loop is never copied or edited. Expanding it yields a new key for each iteration, whose origin
// is that iteration, beside the body as it was written; the evaluator then reads the body in that scope.
package foreach

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	codeLayout       diag.Code = "loop-layout"
	codeCollection   diag.Code = "loop-collection"
	codeNameConflict diag.Code = "loop-name-conflict"
	codeTooDeep      diag.Code = "loop-too-deep"
	codeKeyInvalid   diag.Code = "loop-key-invalid"
	codeKeyDuplicate diag.Code = "loop-key-duplicate"
)

// maxNesting is CloudFormation's limit on loops within loops.
const maxNesting = 5

// An Evaluator is what a loop needs from the rest of the engine.
type Evaluator interface {
	// Identifier and Collection return the value of that part of a loop with no function left in it,
	// or Failed after saying why there is none.
	Identifier(n *tree.Node, scope *tree.Iteration) *tree.Node
	Collection(n *tree.Node, scope *tree.Iteration) *tree.Node
	// Declaration returns the key that declares a parameter or a resource of this name, and which of the two it is.
	Declaration(name string) (key *tree.Node, kind string)
	// Declare is told of each entry of a section as soon as it is made.
	Declare(section string, entry tree.Member)
	// Charge counts one generated key or iteration against the limits, and reports whether work may go on.
	Charge(loop *tree.Node, text int) bool
	// ReportIn reports a problem that arose in the given scope.
	ReportIn(scope *tree.Iteration, d *diag.Diagnostic)
}

// Expand returns the members of a map with each loop replaced by the members that it generates, whose
// values are still to be evaluated. A loop that cannot be expanded stays, with a Failed value.
// If the map is a whole section of the template, section is its name.
func Expand(e Evaluator, object *tree.Node, scope *tree.Iteration, section string) []tree.Member {
	if !slices.ContainsFunc(object.Members(), func(m tree.Member) bool { return tree.IsLoop(m.Name()) }) {
		return object.Members()
	}
	x := expansion{Evaluator: e, outer: scope, section: section, object: tree.NewIndex(object)}
	x.members(object, scope)
	return x.result.Members()
}

// An expansion is the work on one map.
type expansion struct {
	Evaluator
	outer   *tree.Iteration
	section string
	object  *tree.Index
	result  tree.Builder
	stopped bool
	// repeated is the last iteration that made a key which an earlier one had made.
	repeated *tree.Iteration
}

func (x *expansion) members(object *tree.Node, scope *tree.Iteration) {
	identifiers := writtenIdentifiers(object)
	for _, member := range object.Members() {
		complete := true
		switch {
		case x.stopped:
			return
		case tree.IsLoop(member.Name()):
			complete = x.loop(member, scope, identifiers)
		case scope == x.outer:
			x.add(member, member.Key, scope)
		default:
			complete = x.generate(member, scope)
		}
		if !complete {
			key := member.Key
			if !tree.IsLoop(key.Text()) {
				key = scope.Key
			}
			x.result.Set(tree.Member{Key: key, Value: tree.NewFailed(key.Origin())})
		}
	}
}

func (x *expansion) charge(loop *tree.Node, text int) bool {
	x.stopped = !x.Charge(loop, text)
	return !x.stopped
}

// loop generates the members of one loop, and reports whether it could.
func (x *expansion) loop(loop tree.Member, scope *tree.Iteration, siblings map[string]*tree.Node) bool {
	if problem := x.checkLayout(loop); problem != nil {
		x.ReportIn(scope, problem)
		return false
	}
	parts := loop.Value.Items()
	identifier := x.Identifier(parts[0], scope)
	if identifier.HasFailure() {
		return false
	}
	if problem := x.checkNames(loop.Key, identifier.At(parts[0].Origin()), scope, siblings); problem != nil {
		x.ReportIn(scope, problem)
		return false
	}
	collection := x.Collection(parts[1], scope)
	if collection.HasFailure() {
		return false
	}
	if problem := checkCollection(parts[1], collection); problem != nil {
		x.ReportIn(scope, problem)
		return false
	}
	for _, item := range collection.Items() {
		if x.stopped || !x.charge(loop.Key, 0) {
			return false
		}
		x.members(parts[2], &tree.Iteration{Outer: scope, Key: loop.Key, Identifier: identifier.Text(), Value: item.AsText()})
	}
	return !x.stopped
}

func layoutError(at *tree.Node, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(codeLayout, at.Span(), format, args...).TransformFailsf("Fn::ForEach layout is incorrect")
}

func (x *expansion) checkLayout(loop tree.Member) *diag.Diagnostic {
	parts := loop.Value.Items()
	switch {
	case loopName(loop.Key) == "":
		return diag.Errorf(codeLayout, loop.Key.Span(), "this loop has no name").Helpf("write %sName", tree.LoopPrefix)
	case loop.Value.Kind() != tree.List:
		return layoutError(loop.Key, "a loop takes a list of an identifier, a collection and a body, not %s", loop.Value.Describe())
	case len(parts) != 3:
		problem := layoutError(loop.Key, "a loop takes an identifier, a collection and a body, and this one has %s", diag.Count(len(parts), "item"))
		if len(parts) > 3 && parts[2].IsData() && parts[3].IsData() {
			problem.Helpf("the body is one map, so only its first key has a dash")
		}
		return problem
	case parts[2].Kind() != tree.Map:
		return layoutError(parts[2], "the body of a loop must be a map, not %s", parts[2].Kind()).
			Helpf("a loop adds keys to the map that holds it; it cannot fill a list")
	case parts[2].Len() == 0:
		return layoutError(parts[2], "the body of this loop is empty")
	}
	if attribute := parts[2].Member("Type"); x.section == "Resources" && attribute.Value.Kind() == tree.String {
		return diag.Errorf(codeLayout, attribute.Key.Span(), "Type stands where the loop expects the logical id of a resource").
			Helpf("indent the resource under a key such as Name${%s}", parts[0].Text())
	}
	if attribute := parts[2].Member("Value"); x.section == "Outputs" && attribute.Key != nil && !attribute.Value.IsData() {
		return diag.Errorf(codeLayout, attribute.Key.Span(), "Value stands where the loop expects the name of an output").
			Helpf("indent the output under a key such as Name${%s}", parts[0].Text())
	}
	return nil
}

func checkCollection(written, collection *tree.Node) *diag.Diagnostic {
	if collection.Kind() != tree.List {
		problem := diag.Errorf(codeCollection, written.Span(), "the collection of a loop must be a list, and this is %s", collection.Describe()).
			TransformFailsf("Fn::ForEach layout is incorrect")
		if written.IsFunction() {
			problem.TransformFailsf("Could not find a collection or could not be resolved for Fn::ForEach")
		}
		if collection.Kind() == tree.String {
			problem.Helpf(`a string is not split; use a list, a CommaDelimitedList parameter or !Split [",", ...]`)
		}
		return problem
	}
	for i, item := range collection.Items() {
		if !item.IsScalar() {
			return diag.Errorf(codeCollection, item.Span(), "item %d of the collection is %s, and a loop takes only strings, numbers and booleans", i, item.Kind()).
				Helpf("loop over names, and look the rest up with Fn::FindInMap")
		}
	}
	return nil
}

func loopName(key *tree.Node) string {
	return key.Text()[min(len(tree.LoopPrefix), len(key.Text())):]
}

// writtenIdentifiers returns the identifiers of a map's loops that could be mistaken for the name of another of them.
func writtenIdentifiers(object *tree.Node) (identifiers map[string]*tree.Node) {
	for _, member := range object.Members() {
		parts := member.Value.Items()
		if object.Len() > 1 && tree.IsLoop(member.Name()) && len(parts) > 0 && parts[0].Text() != loopName(member.Key) {
			if identifiers == nil {
				identifiers = map[string]*tree.Node{}
			}
			identifiers[parts[0].Text()] = parts[0]
		}
	}
	return identifiers
}

func (x *expansion) checkNames(key, identifier *tree.Node, scope *tree.Iteration, siblings map[string]*tree.Node) *diag.Diagnostic {
	switch {
	case identifier.Kind() != tree.String:
		return layoutError(identifier, "the identifier of a loop must be a name, and this is %s", identifier.Describe())
	case identifier.Text() == "":
		return layoutError(identifier, "the identifier of a loop must be a name, and this is empty")
	}
	name := loopName(key)
	conflict := func(at *tree.Node, role, text, other string, where *tree.Node) *diag.Diagnostic {
		return diag.Errorf(codeNameConflict, at.Span(), "the loop's %s %s is also %s", role, diag.Quote(text), other).
			See(where.Span(), "the other").Helpf("rename one of them")
	}
	depth := 1
	for outer := scope; outer != nil; outer, depth = outer.Outer, depth+1 {
		switch outerName := loopName(outer.Key); {
		case name == outerName:
			return conflict(key, "name", name, "the name of a loop around it", outer.Key)
		case name == outer.Identifier:
			return conflict(key, "name", name, "the identifier of a loop around it", outer.Key)
		case identifier.Text() == outer.Identifier:
			return conflict(identifier, "identifier", outer.Identifier, "the identifier of a loop around it", outer.Key)
		case identifier.Text() == outerName:
			return conflict(identifier, "identifier", outerName, "the name of a loop around it", outer.Key)
		}
	}
	if depth > maxNesting {
		return diag.Errorf(codeTooDeep, key.Span(), "loops nest at most %d deep, and this is one more", maxNesting)
	}
	if declared, kind := x.Declaration(name); declared != nil {
		return conflict(key, "name", name, "the name of a "+kind, declared)
	}
	if declared, kind := x.Declaration(identifier.Text()); declared != nil {
		return conflict(identifier, "identifier", identifier.Text(), "the name of a "+kind, declared)
	}
	if other := siblings[name]; other != nil {
		return conflict(key, "name", name, "the identifier of another loop", other)
	}
	if other := x.object.Member(name); x.section != "" && other.Key != nil {
		return conflict(key, "name", name, "a name in "+x.section, other.Key)
	}
	return nil
}
