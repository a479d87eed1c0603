package jmespath

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/tree"
)

// largeMap is the number of members above which a map gets an index.
const largeMap = 32

// An evaluator runs one search. Its methods never return nil.
type evaluator struct {
	budget
	document      *Document
	null, yes, no *tree.Node
	// indexes has an entry, nil until needed, for each large map that this search made. They are
	// kept apart so that the Document does not keep them in memory.
	indexes map[*tree.Node]*tree.Index
}

func newEvaluator(document *Document) *evaluator {
	return &evaluator{
		document: document,
		null:     tree.NewNull(tree.Origin{}),
		yes:      tree.NewBool(true, tree.Origin{}),
		no:       tree.NewBool(false, tree.Origin{}),
		indexes:  map[*tree.Node]*tree.Index{},
	}
}

func (e *evaluator) eval(x *expr, current *tree.Node) *tree.Node {
	if !e.spend(1) {
		return e.null
	}
	switch x.op {
	case opCurrent:
		return current
	case opLiteral:
		return x.value
	case opField:
		return cmp.Or(e.get(current, x.value), e.null)
	case opIndex:
		return e.item(current.Items(), *x.numbers[0])
	case opSlice:
		return e.slice(current, x.numbers)
	case opList, opObject:
		return e.multiselect(x, current)
	case opCall:
		return e.call(x, current)
	}
	left := e.eval(x.operands[0], current)
	switch x.op {
	case opPipe:
		return e.eval(x.operands[1], left)
	case opFlatten:
		return e.flatten(left)
	case opValues:
		return e.project(e.values(left), nil, x.operands[1])
	case opProject:
		return e.project(left, nil, x.operands[1])
	case opFilter:
		return e.project(left, x.operands[1], x.operands[2])
	case opOr, opAnd:
		if isTrue(left) == (x.op == opAnd) {
			return e.eval(x.operands[1], current)
		}
	case opNot:
		return e.boolean(!isTrue(left))
	case opCompare:
		return e.compare(left, e.eval(x.operands[1], current), x.accepts)
	}
	return left
}

func (e *evaluator) boolean(value bool) *tree.Node {
	if value {
		return e.yes
	}
	return e.no
}

func isTrue(n *tree.Node) bool {
	switch n.Kind() {
	case tree.Bool:
		return n.Text() == "true"
	case tree.Number, tree.String:
		return n.Text() != ""
	}
	return n.Len() > 0
}

// get returns a map's value at a key, or nil.
func (e *evaluator) get(object, key *tree.Node) *tree.Node {
	e.read(key)
	if len(object.Members()) <= largeMap {
		return object.Get(key.Text())
	}
	index, isOurs := e.indexes[object]
	if !isOurs {
		index = e.document.index(object)
	} else if index == nil {
		index = tree.NewIndex(object)
		e.indexes[object] = index
	}
	return index.Get(key.Text())
}

func (e *evaluator) set(object *tree.Builder, member tree.Member) {
	if e.spend(stepsPerMember) && e.read(member.Key) {
		object.Set(member)
	}
}

func (e *evaluator) newMap(members *tree.Builder) *tree.Node {
	object := members.Map(tree.Origin{})
	if object.Len() > largeMap {
		e.indexes[object] = nil
	}
	return e.track(object)
}

func (e *evaluator) item(items []*tree.Node, index int) *tree.Node {
	if index < 0 {
		index += len(items)
	}
	if index < 0 || index >= len(items) {
		return e.null
	}
	return items[index]
}

func (e *evaluator) slice(list *tree.Node, bounds [3]*int) *tree.Node {
	if list.Kind() != tree.List {
		return e.null
	}
	length, step := list.Len(), 1
	if bounds[2] != nil {
		step = min(max(*bounds[2], -length-1), length+1) // A larger step selects the same, and could overflow.
	}
	if step == 0 {
		e.fail(errorAt(nowhere, "the step of a slice cannot be 0"))
		return e.null
	}
	ends := [2]int{0, length}
	if step < 0 {
		ends = [2]int{length - 1, -1}
	}
	lowest, highest := slices.Min(ends[:]), slices.Max(ends[:])
	for i, bound := range bounds[:2] {
		if bound != nil && *bound < 0 {
			ends[i] = max(*bound+length, lowest)
		} else if bound != nil {
			ends[i] = min(*bound, highest)
		}
	}
	var items []*tree.Node
	for i := ends[0]; (step > 0 && i < ends[1] || step < 0 && i > ends[1]) && e.spend(1); i += step {
		items = append(items, list.Items()[i])
	}
	return e.newList(items)
}

func (e *evaluator) multiselect(x *expr, current *tree.Node) *tree.Node {
	if current.Kind() == tree.Null {
		return e.null
	}
	if x.op == opList {
		return collect(e, x.operands, func(operand *expr) *tree.Node { return e.eval(operand, current) })
	}
	object := tree.NewBuilder(len(x.operands))
	for _, member := range x.operands {
		e.set(&object, tree.Member{Key: member.value, Value: e.eval(member.operands[0], current)})
	}
	return e.newMap(&object)
}

// collect returns the list of the results of pick for each entry.
func collect[E any](e *evaluator, entries []E, pick func(E) *tree.Node) *tree.Node {
	if !e.reserveItems(len(entries)) {
		return e.null
	}
	items := make([]*tree.Node, len(entries))
	for i, entry := range entries {
		items[i] = pick(entry)
	}
	return e.newList(items)
}

func (e *evaluator) values(object *tree.Node) *tree.Node {
	if object.Kind() != tree.Map {
		return e.null
	}
	return collect(e, object.Members(), func(member tree.Member) *tree.Node { return member.Value })
}

func (e *evaluator) flatten(list *tree.Node) *tree.Node {
	if list.Kind() != tree.List {
		return e.null
	}
	length := 0
	for _, item := range list.Items() {
		length += max(1, len(item.Items()))
	}
	if !e.reserveItems(length) {
		return e.null
	}
	items := make([]*tree.Node, 0, length)
	for _, item := range list.Items() {
		if item.Kind() == tree.List {
			items = append(items, item.Items()...)
		} else {
			items = append(items, item)
		}
	}
	return e.newList(items)
}

// project applies an expression to each item that meets the condition, if there is one, and drops nulls.
func (e *evaluator) project(list *tree.Node, condition, each *expr) *tree.Node {
	if list.Kind() != tree.List {
		return e.null
	}
	var items []*tree.Node
	for _, item := range list.Items() {
		if condition == nil || isTrue(e.eval(condition, item)) {
			if result := e.eval(each, item); result.Kind() != tree.Null {
				items = append(items, result)
			}
		}
		if e.err != nil {
			return e.null
		}
	}
	return e.newList(items)
}

func (e *evaluator) compare(a, b *tree.Node, accepts [3]bool) *tree.Node {
	if onlyEquality := accepts[0] == accepts[2]; onlyEquality {
		return e.boolean(e.equal(a, b) == accepts[1])
	}
	if a.Kind() != tree.Number || b.Kind() != tree.Number {
		return e.null
	}
	return e.boolean(accepts[1+e.decimal(a).compare(e.decimal(b))])
}

// equal is like tree.Equal, but it compares numbers by value, so 1.0 is 1, and it counts its steps.
func (e *evaluator) equal(a, b *tree.Node) bool {
	switch {
	case !e.spend(1) || b == nil || a.Kind() != b.Kind() || a.Len() != b.Len():
		return false
	case a == b:
		return true
	case a.Kind() == tree.Number:
		return e.decimal(a).compare(e.decimal(b)) == 0
	case a.Kind() == tree.List:
		return slices.EqualFunc(a.Items(), b.Items(), e.equal)
	case a.Kind() == tree.Map:
		return !slices.ContainsFunc(a.Members(), func(m tree.Member) bool { return !e.equal(m.Value, e.get(b, m.Key)) })
	}
	return len(a.Text()) == len(b.Text()) && e.read(a) && a.Text() == b.Text()
}
