package check

import (
	"cmp"
	"strconv"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

const leaveOutHelp = "to leave a property out, give it a Ref to " + tree.NoValue

// broken reports a broken limit at the cursor's path. If the limit is not sure, that is only a warning.
func (c *Checker) broken(at tree.Cursor, isUnsure bool, d *diag.Diagnostic) {
	if isUnsure {
		d = d.AsWarning().Detail("note", "CloudFormation's own schema does not say so, and AWS may allow this")
	}
	c.Report(d.At(at))
}

// subject names a value for a message, by its key and any list positions. Properties itself is named by its type.
func (c *Checker) subject(at tree.Cursor) string {
	if c.isProperties(at) {
		return c.resourceType.Name
	}
	path := c.propertyPath(at)
	last := len(path) - 1
	for last > 0 && path[last].Index >= 0 {
		last--
	}
	return diag.Printable(path[last:].String())
}

func (c *Checker) isProperties(at tree.Cursor) bool { return len(c.propertyPath(at)) == 0 }

// propertyPath returns the path from Properties, without the steps through Fn::If.
func (c *Checker) propertyPath(at tree.Cursor) tree.Path {
	return at.Path[min(c.depth+1, len(at.Path)):].WithoutBranches()
}

// heading returns what to underline for a problem with a whole list or map.
func heading(at tree.Cursor) *tree.Node { return cmp.Or(at.Key, at.Node) }

func (c *Checker) wrongType(at tree.Cursor, s *schema.Shape, found string) {
	subject := c.subject(at)
	if c.isProperties(at) {
		subject = "Properties"
	}
	d := diag.Errorf(diag.PropertyType, at.Node.Span(), "%s must be %s, but is %s",
		subject, s.Kinds.String(), found)
	switch {
	case s.Kinds == schema.String && at.Node.IsData():
		d = d.Helpf("if it is meant as JSON text, wrap it in Fn::ToJsonString")
	case at.Node.IsScalar() && at.Node.Text() == "":
		d = d.Helpf(leaveOutHelp)
	}
	c.Report(d.At(at))
}

func describeBounds(b schema.Bounds) string {
	switch {
	case !b.HasMax:
		return "at least " + formatNumber(b.Min)
	case !b.HasMin:
		return "at most " + formatNumber(b.Max)
	case b.Min == b.Max:
		return "exactly " + formatNumber(b.Max)
	}
	return "from " + formatNumber(b.Min) + " to " + formatNumber(b.Max)
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
