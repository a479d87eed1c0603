// Package foreach implements Fn::ForEach.
//
// [Expand] expands the loops of one map. To evaluate a whole template, use package transform.
//
// A loop's body is never copied or edited. Expanding a loop makes a new key for each iteration, and puts the body
// beside it as it was written. [Entries] tells which iteration made each key.
package foreach

import (
	"errors"
	"fmt"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// maxNesting is CloudFormation's limit on loops within loops.
const maxNesting = 5

// An Iteration is one pass through a loop. Its fields Identifier and Value are the loop's identifier and its item,
// and Outer is the iteration around it, or nil. Its method Lookup finds the value of any identifier in scope.
type Iteration = tree.Iteration

// A Host is what a loop needs from the template around it.
type Host interface {
	// Identifier and Collection return that part of a loop with no function left in it.
	// If they cannot, they report why themselves, and return nil.
	Identifier(written *macros.Value, scope *Iteration) *macros.Value
	Collection(written *macros.Value, scope *Iteration) *macros.Value
	// Declaration returns the key that declares a parameter or a resource of this name, and which of the two it is.
	Declaration(name string) (key *macros.Value, kind string)
	// Declare is told of each entry of a section as soon as it is made.
	Declare(section string, key, value *macros.Value)
	// Charge counts an iteration, or a key with so many bytes, against the limits. It reports whether work may go on.
	Charge(loop *macros.Value, bytes int) bool
	// Report is told of a problem that arose in the given scope.
	Report(scope *Iteration, problem error)
}

// ExpandWith returns a map with each loop replaced by the members that it generates, whose values are still to be
// evaluated. A loop that cannot be expanded stays, without its value. Scope is the iteration that the map is in, or
// nil. If the map is a whole section of a template, section is its name.
func ExpandWith(host Host, object *macros.Value, scope *Iteration, section string) *macros.Value {
	written := (*tree.Node)(object)
	if !lang.HasLoop(written) {
		return object
	}
	x := expansion{Host: host, outer: scope, section: section, object: tree.NewIndex(written)}
	x.members(written, scope)
	return (*macros.Value)(x.result.Map(written.Origin()))
}

// An expansion is the work on one map.
type expansion struct {
	Host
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
	x.stopped = !x.Charge((*macros.Value)(loop), text)
	return !x.stopped
}

// loop generates the members of one loop, and reports whether it could.
func (x *expansion) loop(loop tree.Member, scope *tree.Iteration, siblings map[string]*tree.Node) bool {
	if problem := x.checkLayout(loop); problem != nil {
		x.Report(scope, problem)
		return false
	}
	parts := lang.AsLoop(loop.Key, loop.Value)
	identifier := (*tree.Node)(x.Identifier((*macros.Value)(parts.Identifier), scope))
	if identifier == nil || identifier.HasFailure() {
		return false
	}
	if problem := x.checkNames(loop.Key, identifier.At(parts.Identifier.Origin()), scope, siblings); problem != nil {
		x.Report(scope, problem)
		return false
	}
	collection := (*tree.Node)(x.Collection((*macros.Value)(parts.Collection), scope))
	if collection == nil || collection.HasFailure() {
		return false
	}
	if problem := checkCollection(parts.Collection, collection); problem != nil {
		x.Report(scope, problem)
		return false
	}
	for _, item := range collection.Items() {
		if x.stopped || !x.charge(loop.Key, 0) {
			return false
		}
		x.members(parts.Body, &tree.Iteration{Outer: scope, Key: loop.Key, Identifier: identifier.Text(), Value: item.AsText()})
	}
	return !x.stopped
}

func layoutError(at *tree.Node, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.LoopLayout, at.Span(), format, args...).AWS(diag.AWSLoopLayout)
}

func (x *expansion) checkLayout(loop tree.Member) *diag.Diagnostic {
	parts := loop.Value.Items()
	switch {
	case loopName(loop.Key) == "":
		return diag.Errorf(diag.LoopLayout, loop.Key.Span(), "this loop has no name").Helpf("write %sName", tree.LoopPrefix)
	case loop.Value.Kind() != tree.List:
		return layoutError(loop.Key, "a loop takes a list of an identifier, a collection and a body, not %s", loop.Value.Describe())
	case len(parts) != 3:
		problem := layoutError(loop.Key, "a loop takes an identifier, a collection and a body, and this one has %s", diag.Count(len(parts), "item"))
		if len(parts) > 3 && parts[2].IsData() && parts[3].IsData() {
			problem = problem.Helpf("the body is one map, so only its first key has a dash")
		}
		return problem
	case parts[2].Kind() != tree.Map:
		return layoutError(parts[2], "the body of a loop must be a map, not %s", parts[2].Kind()).
			Helpf("a loop adds keys to the map that holds it; it cannot fill a list")
	case parts[2].Len() == 0:
		return layoutError(parts[2], "the body of this loop is empty")
	}
	if attribute := parts[2].Member("Type"); x.section == "Resources" && attribute.Value.Kind() == tree.String {
		return diag.Errorf(diag.LoopLayout, attribute.Key.Span(), "Type stands where the loop expects the logical id of a resource").
			Helpf("indent the resource under a key such as Name${%s}", parts[0].Text())
	}
	if attribute := parts[2].Member("Value"); x.section == "Outputs" && attribute.Key != nil && !attribute.Value.IsData() {
		return diag.Errorf(diag.LoopLayout, attribute.Key.Span(), "Value stands where the loop expects the name of an output").
			Helpf("indent the output under a key such as Name${%s}", parts[0].Text())
	}
	return nil
}

func checkCollection(written, collection *tree.Node) *diag.Diagnostic {
	if collection.Kind() != tree.List {
		problem := diag.Errorf(diag.LoopCollection, written.Span(), "the collection of a loop must be a list, and this is %s", collection.Describe()).
			AWS(diag.AWSLoopLayout)
		if written.IsFunction() {
			problem = problem.AWS(diag.AWSNoCollection)
		}
		if collection.Kind() == tree.String {
			problem = problem.Helpf(`a string is not split; use a list, a CommaDelimitedList parameter or !Split [",", ...]`)
		}
		return problem
	}
	for i, item := range collection.Items() {
		if !item.IsScalar() {
			return diag.Errorf(diag.LoopCollection, item.Span(), "item %d of the collection is %s, and a loop takes only strings, numbers and booleans", i, item.Kind()).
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
		identifier := lang.AsLoop(member.Key, member.Value).Identifier
		if object.Len() > 1 && identifier != nil && identifier.Text() != loopName(member.Key) {
			if identifiers == nil {
				identifiers = map[string]*tree.Node{}
			}
			identifiers[identifier.Text()] = identifier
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
		return diag.Errorf(diag.LoopNameConflict, at.Span(), "the loop's %s %s is also %s", role, diag.Quote(text), other).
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
		return diag.Errorf(diag.LoopTooDeep, key.Span(), "loops nest at most %d deep, and this is one more", maxNesting)
	}
	if declared, kind := x.Declaration(name); declared != nil {
		return conflict(key, "name", name, "the name of a "+kind, (*tree.Node)(declared))
	}
	if declared, kind := x.Declaration(identifier.Text()); declared != nil {
		return conflict(identifier, "identifier", identifier.Text(), "the name of a "+kind, (*tree.Node)(declared))
	}
	if other := siblings[name]; other != nil {
		return conflict(key, "name", name, "the identifier of another loop", other)
	}
	if other := x.object.Member(name); x.section != "" && other.Key != nil {
		return conflict(key, "name", name, "a name in "+x.section, other.Key)
	}
	return nil
}

// Expand expands the loops of a map. Their identifiers and collections must be written out, with no functions.
func Expand(object *macros.Value) (*macros.Value, error) {
	var host literalHost
	expanded := ExpandWith(&host, object, nil, "")
	if len(host.problems) > 0 {
		return nil, errors.Join(host.problems...)
	}
	return expanded, nil
}

// An Entry is a member of an expanded map.
type Entry struct {
	Key   string
	Value *macros.Value
	// Iteration made the key. It is nil for a key that was written outside all loops.
	Iteration *Iteration
}

// Entries returns the members of an expanded map in order.
func Entries(expanded *macros.Value) (entries []Entry) {
	for _, member := range (*tree.Node)(expanded).Members() {
		entries = append(entries, Entry{member.Name(), (*macros.Value)(member.Value), member.Key.Origin().Loop})
	}
	return entries
}

// A literalHost has no template around the loops.
type literalHost struct {
	problems     []error
	values, text int
}

func (h *literalHost) Identifier(written *macros.Value, _ *Iteration) *macros.Value { return written }
func (h *literalHost) Collection(written *macros.Value, _ *Iteration) *macros.Value { return written }
func (h *literalHost) Declaration(string) (*macros.Value, string)                   { return nil, "" }
func (h *literalHost) Declare(string, *macros.Value, *macros.Value)                 {}
func (h *literalHost) Report(_ *Iteration, problem error)                           { h.problems = append(h.problems, problem) }

func (h *literalHost) Charge(_ *macros.Value, bytes int) bool {
	if h.values, h.text = h.values+1, h.text+bytes; h.values > limit.Nodes || h.text > limit.Text {
		h.Report(nil, fmt.Errorf("the loops pass the limit of %d values or %d MB", limit.Nodes, limit.Text>>20))
	}
	return len(h.problems) == 0
}
