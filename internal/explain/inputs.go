package explain

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// ancestors returns the members on the way to a cursor that inSource found, outermost first.
func (q *query) ancestors(c tree.Cursor) []tree.Member {
	if isFromMacro(c) {
		return slices.Collect(q.indexes.Along(q.Inlined, c.Path))
	}
	return slices.Collect(q.indexes.Along(q.Document.Root, c.Path))
}

// collectionsAround returns the collection of each loop around a cursor, by the loop's identifier.
func (q *query) collectionsAround(c tree.Cursor) map[string]*tree.Node {
	collections := map[string]*tree.Node{}
	for _, member := range q.ancestors(c) {
		if loop := lang.AsLoop(member.Key, member.Value); loop.Key != nil {
			collections[loop.Identifier.Text()] = loop.Collection
		}
	}
	return collections
}

// An inputSearch collects the parameters on which a location in the source depends.
type inputSearch struct {
	*query
	collections map[string]*tree.Node
	seen        map[*tree.Node]bool
	found       []*params.Parameter
}

// inputsOf returns the parameters on which a location depends: through its own functions, the conditions
// and loops around it, and the conditions of the resources that it refers to.
func (q *query) inputsOf(at location) []*params.Parameter {
	if p := q.Parameters.Lookup(at.Key.Text()); p != nil && hasShape(at.Path, "Parameters", "*") {
		return []*params.Parameter{p}
	}
	if !at.inSource || len(at.Path) < 2 {
		return nil
	}
	s := inputSearch{query: q, collections: q.collectionsAround(at.Cursor), seen: map[*tree.Node]bool{}}
	switch loop := lang.AsLoop(at.Key, at.Node); {
	case loop.Collection != nil:
		s.expression(loop.Collection)
	case at.Node == at.Key:
		_, names := lang.SplitKey(at.Key.Text())
		for _, name := range names {
			s.name(name)
		}
	case !at.Node.IsData() || at.Path[0].Key == "Conditions":
		s.expression(at.Node)
	}
	for _, member := range q.ancestors(at.Cursor)[:len(at.Path)-1] {
		s.condition(conditionOf(member.Value))
	}
	return s.found
}

func (s *inputSearch) expression(n *tree.Node) {
	if n == nil || isRepeat(s.seen, n) {
		return
	}
	for _, dependency := range logic.Dependencies(n, true) {
		switch dependency.Kind {
		case logic.OnName:
			s.name(dependency.Name)
		case logic.OnCondition:
			s.condition(dependency.Name)
		}
	}
}

func (s *inputSearch) name(name string) {
	const maxInputs = 100
	if p := s.Parameters.Lookup(name); p != nil && len(s.found) < maxInputs && !slices.Contains(s.found, p) {
		s.found = append(s.found, p)
	}
	s.expression(s.collections[name])
	s.condition(conditionOf(s.resources.Get(name)))
}

func (s *inputSearch) condition(name string) {
	s.expression(s.indexes.Member(s.Document.Root.Get("Conditions"), name).Value)
}

// conditionOf returns the condition of an Fn::If, or of any map with the key Condition.
func conditionOf(n *tree.Node) string {
	condition, _, _ := n.If()
	return cmp.Or(condition, n.Get("Condition").Text())
}

// describeInputs says what the inputs are in this run, and how to give those of the deployment.
func (q *query) describeInputs(inputs []*params.Parameter) string {
	var states, flags []string
	for _, p := range inputs {
		switch {
		case isHidden(q.Level, p):
			states = append(states, p.Name+" is NoEcho")
		case p.Known() && q.Passed(p).Node != nil:
			states = append(states, p.Name+" is "+show(p.Value)+" from the parent")
		case p.Known():
			states = append(states, p.Name+" is "+show(p.Value)+" from "+p.From())
		default:
			states = append(states, p.Name+" has no value")
		}
		flags = append(flags, q.Flags(p)...)
	}
	switch here := "here " + diag.List(states, "and"); {
	case flags != nil:
		return here + "\nif the deployment had other values, give them: " + diag.List(lists.Distinct(flags), "and")
	case q.Outer != nil && states != nil:
		return here
	}
	return ""
}
