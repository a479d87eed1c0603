// Package check checks a resource's type and Properties against its schema, as CloudFormation does before it deploys.
// It reports only what is certain from the template: a value that is known only at deployment passes.
package check

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Checker checks resources. Set Report, ResultOf and Logic, and use one Checker for a whole template.
// It is not safe for concurrent use, but several may share their Schemas.
type Checker struct {
	// Schemas is the set given with --schemas, which makes every unknown type, property and enum value an error.
	// Nil means the embedded table. Then only a misspelt name is an error, and other unknown names are warnings.
	Schemas *schema.Set
	// Report receives each problem. Its Span is the wrong key or value, and its ExpandedPath leads there,
	// through any Fn::If. For something that is missing, both point at the object that lacks it.
	Report func(*diag.Diagnostic)
	// ResultOf returns the kind of a function's result.
	ResultOf func(function *tree.Node) lang.Kind
	// Logic tells which branches of an Fn::If the conditions around it rule out.
	Logic *logic.Solver

	resourceType *schema.Type
	depth        int          // the length of the path to the resource
	optional     bool         // whether the current value is that of an optional property
	within       *logic.Guard // the conditions that lead to the current value
	buffer       tree.Path    // for the paths of all resources
	guesses      map[unknownName]guess
	typeNames    []string
}

// Resource checks one entry of Resources, evaluated as far as the inputs allow. The cursor must come from the
// template's root, so that paths and loop values are right. The caller must report a Type that is not a string.
// The error is a schema file that cannot be read.
func (c *Checker) Resource(resource tree.Cursor) error {
	name := resource.Node.Member("Type")
	if name.Value.Kind() != tree.String {
		return nil
	}
	t, err := c.Schemas.Lookup(name.Value.Text())
	if err != nil || lang.IsUnfinished(resource.Node) {
		return err
	}
	c.buffer = slices.Grow(append(c.buffer[:0], resource.Path...), resource.Node.Depth())
	resource.Path = c.buffer
	c.resourceType, c.depth, c.within = t, len(resource.Path), nil
	if resource.Node.Get("Condition").IsScalar() {
		_, c.within = c.Logic.GuardOf(resource.Node)
	}
	switch properties := resource.Node.Member("Properties"); {
	case t == nil:
		c.unknownType(resource.Into(name))
	case properties.Value.Kind() == tree.Null || properties.Value.IsNoValue():
		resource.Node = nil
		c.object(resource, t.Properties)
	default:
		c.value(resource.Into(properties), t.Properties)
	}
	return nil
}

func (c *Checker) value(at tree.Cursor, s *schema.Shape) {
	switch n := at.Node; {
	case s == nil:
	case n.IsScalar():
		c.scalar(at, s)
	case n.IsFunction():
		c.function(at, s)
	case n.Kind() == tree.List && s.Kinds.Allows(schema.List):
		c.list(at, s)
	case n.Kind() == tree.Null, lang.IsUnfinished(n):
	case n.Kind() == tree.Map && s.Kinds.Allows(schema.Object):
		c.object(at, s)
	default:
		c.wrongType(at, s, n.Describe())
	}
}

func (c *Checker) list(at tree.Cursor, s *schema.Shape) {
	var count sizeRange
	for i, item := range at.Node.Items() {
		c.optional = false
		c.value(at.Item(i), s.Items)
		count.add(c.presence(item), item)
	}
	c.count(at, s, count, "item")
}

// A sizeRange bounds the size that a list or a map will have at deployment.
type sizeRange struct {
	min, max  int
	unbounded bool
}

func (r *sizeRange) add(p presence, entry *tree.Node) {
	r.unbounded = r.unbounded || lang.IsUnfinished(entry)
	if p == present {
		r.min++
	}
	if p != absent {
		r.max++
	}
}

func (c *Checker) count(at tree.Cursor, s *schema.Shape, r sizeRange, noun string) {
	size := r.min
	switch {
	case s.Count.HasMax && float64(r.min) > s.Count.Max:
	case s.Count.HasMin && float64(r.max) < s.Count.Min && !r.unbounded:
		size = r.max
	default:
		return
	}
	c.broken(at, s.Count.Doubts(float64(size)), diag.Errorf(diag.PropertyCount, heading(at).Span(),
		"%s has %s, but must have %s", c.subject(at), diag.Count(size, noun), describeBounds(s.Count)))
}

func (c *Checker) function(at tree.Cursor, s *schema.Shape) {
	if c.branches(at.Node, func(i int, _ *tree.Node) { c.value(at.Into(at.Node.Members()[0]).Item(i), s) }) {
		return
	}
	kind := c.ResultOf(at.Node)
	if kind == lang.List && !s.Kinds.Allows(schema.List) ||
		kind == lang.String && !s.Kinds.Allows(scalars) && !c.takesText(at, s) {
		c.wrongType(at, s, at.Node.Describe()+" that gives "+kind.String())
	}
}

// branches reports whether n is an Fn::If. If so, it visits each branch that the conditions around it leave possible,
// with the branch's position among the arguments.
func (c *Checker) branches(n *tree.Node, visit func(int, *tree.Node)) bool {
	condition, then, otherwise := n.If()
	if then == nil {
		return false
	}
	outside := c.within
	for i, branch := range []*tree.Node{then, otherwise} {
		if c.within = c.Logic.Enter(outside, condition, i == 0); c.within != nil {
			visit(i+1, branch)
		}
	}
	c.within = outside
	return true
}

// A presence says whether a value is there after AWS::NoValue has been removed. Several branches combine their bits.
type presence uint8

const (
	present presence = 1 << iota
	absent
	uncertain
)

func (c *Checker) presence(n *tree.Node) (p presence) {
	switch {
	case n == nil, n.IsNoValue():
		return absent
	case c.branches(n, func(_ int, branch *tree.Node) { p |= c.presence(branch) }):
		return p
	case n.Kind() == tree.Null, lang.IsUnfinished(n), n.Get("Fn::If") != nil, logic.MayBeNoValue(n):
		return uncertain
	}
	return present
}
