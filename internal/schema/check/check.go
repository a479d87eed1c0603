// Package check judges a resource's type and Properties against its schema, as
// CloudFormation does before it deploys. It reports only what is certain from the template:
// a value that is known only at deployment passes.
package check

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Checker checks resources. Set Report and Logic, and use one Checker for a whole template.
// It is not safe for concurrent use, but several may share their Schemas.
type Checker struct {
	// Schemas is the set given with --schemas, which makes every unknown type,
	// property and enum value an error. Nil means the embedded table, with which
	// only a near miss of a known name is an error, and the rest are warnings.
	Schemas *schema.Set
	// Report receives each fault; Span is the key or
	// value at fault, and ExpandedPath leads to it, through Fn::If if need be. For
	// something missing, both point at the object that lacks it.
	Report func(*diag.Diagnostic)
	// ResultOf, if set, tells what a function gives. It knows more of a Ref or an Fn::GetAtt than the language does.
	ResultOf func(function *tree.Node) lang.Kind
	// Logic tells which branches of an Fn::If the conditions around it rule out.
	Logic *logic.Solver

	typeName  string
	depth     int          // length of the path to the resource
	optional  bool         // whether the value in hand is that of an optional property
	within    *logic.Guard // the conditions that lead to it
	guesses   map[question]guess
	typeNames []string
}

// Resource checks one entry of Resources, folded as far as the inputs allow. The
// cursor must have come from the template's root, for paths and loop values to be
// right. It returns the resource's type, or nil if that is unknown (reported here) or
// is not a string (left to the caller). The error is a schema file that cannot be read.
func (c *Checker) Resource(resource tree.Cursor) (*schema.Type, error) {
	name := resource.Node.Member("Type")
	if name.Value.Kind() != tree.String {
		return nil, nil
	}
	resource.Path = slices.Grow(slices.Clip(resource.Path), resource.Node.Depth())
	t, err := c.Schemas.Lookup(name.Value.Text())
	switch {
	case err != nil:
		return nil, err
	case lang.IsUnfinished(resource.Node):
		return t, nil
	case t == nil:
		c.unknownType(resource.Into(name))
		return nil, nil
	}

	c.typeName, c.depth, c.within = t.Name, len(resource.Path), nil
	if condition := resource.Node.Get("Condition"); condition.IsScalar() {
		_, c.within = c.Logic.GuardOf(resource.Node)
	}
	if properties := resource.Node.Member("Properties"); properties.Value.Kind() == tree.Null || properties.Value.IsNoValue() {
		resource.Node = nil
		c.object(resource, t.Properties)
	} else {
		c.value(resource.Into(properties), t.Properties)
	}
	return t, nil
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
	var count tally
	for i, item := range at.Node.Items() {
		c.optional = false
		c.value(at.Item(i), s.Items)
		count.add(c.presence(item), item)
	}
	c.count(at, s, count, "item")
}

// A tally is the range in which the size of a list or map will be.
type tally struct {
	least, most int
	unbounded   bool
}

func (t *tally) add(p presence, entry *tree.Node) {
	t.unbounded = t.unbounded || lang.IsUnfinished(entry)
	if p == present {
		t.least++
	}
	if p != absent {
		t.most++
	}
}

func (c *Checker) count(at tree.Cursor, s *schema.Shape, t tally, noun string) {
	size := t.least
	switch {
	case s.Count.HasMax && float64(t.least) > s.Count.Max:
	case s.Count.HasMin && float64(t.most) < s.Count.Min && !t.unbounded:
		size = t.most
	default:
		return
	}
	c.Report(diag.Errorf(diag.PropertyCount, heading(at), "%s has %s, but must have %s",
		c.subject(at), diag.Count(size, noun), describeBounds(s.Count)).At(at))
}
