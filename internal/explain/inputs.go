package explain

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// rootOf returns the tree in which written found a place.
func (q *inquiry) rootOf(c tree.Cursor) *tree.Node {
	if isFromMacro(c) {
		return q.Inlined
	}
	return q.Document.Root
}

// ancestors returns the nodes on the way to a place that written found, outermost first.
func (q *inquiry) ancestors(c tree.Cursor) (nodes []*tree.Node) {
	for member := range q.indexes.Along(q.rootOf(c), c.Path) {
		nodes = append(nodes, member.Value)
	}
	return nodes
}

// collectionsAround returns the collection of each loop around a place, by its identifier.
func (q *inquiry) collectionsAround(c tree.Cursor) map[string]*tree.Node {
	collections := map[string]*tree.Node{}
	for _, loop := range lang.LoopsAround(q.rootOf(c), c.Path, &q.indexes) {
		collections[loop.Identifier.Text()] = loop.Collection
	}
	return collections
}

// A dependence is a search for the parameters that decide a place of the source.
type dependence struct {
	*inquiry
	collections map[string]*tree.Node
	seen        map[*tree.Node]bool
	parameters  []*params.Parameter
}

// inputsOf returns the parameters on which a place depends: through its own functions, the conditions
// and loops around it, and the conditions of the resources that it refers to.
func (q *inquiry) inputsOf(s site) []*params.Parameter {
	if len(s.Path) == 2 && s.Path[0].Key == "Parameters" && q.Parameters.Lookup(s.Key.Text()) != nil {
		return []*params.Parameter{q.Parameters.Lookup(s.Key.Text())}
	}
	if !s.isWritten || len(s.Path) < 2 {
		return nil
	}
	d := dependence{inquiry: q, collections: q.collectionsAround(s.Cursor), seen: map[*tree.Node]bool{}}
	switch loop := lang.AsLoop(s.Key, s.Node); {
	case loop.Collection != nil:
		d.expression(loop.Collection)
	case s.Node == s.Key:
		_, placeholder, rest := lang.CutPlaceholder(s.Key.Text())
		for placeholder != "" {
			d.name(lang.PlaceholderName(placeholder))
			_, placeholder, rest = lang.CutPlaceholder(rest)
		}
	case !s.Node.IsData() || s.Path[0].Key == "Conditions":
		d.expression(s.Node)
	}
	for _, n := range q.ancestors(s.Cursor)[:len(s.Path)-1] {
		d.conditionsOf(n)
	}
	return d.parameters
}

func (d *dependence) expression(n *tree.Node) {
	if n == nil || d.seen[n] {
		return
	}
	d.seen[n] = true
	for _, dependency := range logic.Dependencies(n, true) {
		switch dependency.Kind {
		case logic.OnName:
			d.name(dependency.Name)
		case logic.OnCondition:
			d.condition(dependency.Name)
		}
	}
}

func (d *dependence) name(name string) {
	const mostInputs = 100
	if p := d.Parameters.Lookup(name); p != nil && len(d.parameters) < mostInputs && !slices.Contains(d.parameters, p) {
		d.parameters = append(d.parameters, p)
	}
	d.expression(d.collections[name])
	d.conditionsOf(d.resources.Get(name))
}

// conditionsOf follows the condition of an Fn::If, or of anything with the key Condition.
func (d *dependence) conditionsOf(n *tree.Node) {
	condition, _, _ := n.If()
	d.condition(cmp.Or(condition, n.Get("Condition").Text()))
}

func (d *dependence) condition(name string) {
	d.expression(d.indexes.Member(d.Document.Root.Get("Conditions"), name).Value)
}

// describeInputs says what the inputs are in this run, and how to give those of the deployment.
func (q *inquiry) describeInputs(inputs []*params.Parameter) string {
	var states, flags []string
	for _, p := range inputs {
		switch {
		case q.isHidden(p.Name):
			states = append(states, p.Name+" is NoEcho")
		case p.Known():
			states = append(states, p.Name+" is "+show(p.Value)+" from "+p.From())
		default:
			states = append(states, p.Name+" has no value")
		}
		if p.Flag != "" && !slices.Contains(flags, p.Flag) {
			flags = append(flags, p.Flag)
		}
	}
	if len(flags) == 0 {
		return ""
	}
	return "here " + diag.List(states, "and") + "\nif the deployment had other values, give them: " + diag.List(flags, "and")
}

func (s *subject) isHidden(parameter string) bool {
	p := s.Parameters.Lookup(parameter)
	return p != nil && p.Secret && !s.Deployment.Settings.RevealSecrets
}
