package check

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A guess is the known name nearest to an unknown one.
type guess struct {
	nearest string
	// isTypo is false if the unknown name may well be one that AWS has added since.
	isTypo bool
}

// A question is an unknown name and where it stands. A loop asks the same many times.
type question struct {
	code  diag.Code
	shape *schema.Shape
	word  string
}

// unknown completes and reports a diagnostic about a name that is not among known().
func (c *Checker) unknown(d *diag.Diagnostic, s *schema.Shape, word string, known func() []string, mayBeNew func(word, nearest string, known []string) bool) guess {
	q := question{d.Code(), s, word}
	g, asked := c.guesses[q]
	if !asked {
		names := known()
		g.nearest = diag.Closest(word, slices.Values(names))
		g.isTypo = g.nearest != "" && !mayBeNew(word, g.nearest, names)
		if c.guesses == nil {
			c.guesses = map[question]guess{}
		}
		c.guesses[q] = g
	}
	d = d.DidYouMean(g.nearest, source.Span{})
	if !g.isTypo && c.Schemas == nil {
		d = d.AsWarning()
		d = d.Helpf("%s", strings.TrimSpace(d.Help()+" if it is newer than cfnx's schemas, give current ones with --schemas"))
	}
	c.Report(d)
	return g
}

func (c *Checker) unknownType(at tree.Cursor) {
	name := at.Node.Text()
	d := diag.Errorf(diag.ResourceTypeUnknown, at.Node.Span(), "unknown resource type %s", diag.Quote(name)).At(at)
	if parts := strings.Split(name, "::"); len(parts) < 3 || slices.Contains(parts, "") {
		// No schema, however new, has such a name.
		d = d.Helpf("%s", "a type is named Vendor::Service::Resource or Custom::Name")
		c.Report(d.DidYouMean(diag.Closest(name, slices.Values(c.knownTypes())), source.Span{}))
		return
	}
	c.unknown(d, nil, name, c.knownTypes, mayBeNewType)
}

func (c *Checker) knownTypes() []string {
	if c.typeNames == nil {
		c.typeNames = c.Schemas.Names()
	}
	return c.typeNames
}

// unknownProperty returns the property that the member's key is a typo of, or "".
func (c *Checker) unknownProperty(at tree.Cursor, member tree.Member, s *schema.Shape) string {
	d := diag.Errorf(diag.PropertyUnknown, member.Key.Span(), "%s has no property %s", c.subject(at), diag.Quote(member.Name())).At(at.Into(member))
	writable := func() (names []string) {
		for _, p := range s.Properties {
			if !p.ReadOnly {
				names = append(names, p.Name)
			}
		}
		return names
	}
	if c.isProperties(at) && slices.Contains(lang.ResourceControls, member.Name()) {
		c.Report(d.Helpf("%s belongs beside Properties, not within it", member.Name()))
	} else if g := c.unknown(d, s, member.Name(), writable, mayBeNewName); g.isTypo {
		return g.nearest
	}
	return ""
}

func (c *Checker) unknownValue(at tree.Cursor, s *schema.Shape, text string, allowed []string) {
	d := diag.Errorf(diag.PropertyEnum, at.Node.Span(), "%s is %s, which is not one of %s",
		c.subject(at), diag.Quote(text), diag.List(allowed, "or")).At(at)
	if meant := spelling(text, allowed); meant != "" && c.Schemas == nil && mayIgnoreCase(c.typeName) {
		d = d.AsWarning()
		c.Report(d.Helpf("write %s, though this service takes some values in any case", diag.Quote(meant)))
		return
	}
	c.unknown(d, s, text, func() []string { return allowed }, mayBeNewName)
}

// mayIgnoreCase reports whether a type's service is known to take, in any case, values
// that its API lists in one. Many of the embedded enums come from those lists.
func mayIgnoreCase(typeName string) bool {
	service, _, _ := strings.Cut(strings.TrimPrefix(typeName, "AWS::"), "::")
	return slices.Contains([]string{"Batch", "EC2", "ECS", "ElastiCache", "RDS"}, service)
}

// UnknownAttribute reports that the function at the cursor reads, at span, an attribute that t lacks.
func (c *Checker) UnknownAttribute(at tree.Cursor, span source.Span, t *schema.Type, name string) {
	d := diag.Errorf(diag.AttributeUnknown, span, "%s has no attribute %s", t.Name, diag.Quote(name)).At(at)
	if names := t.AttributeNames(); len(names) > 0 {
		d = d.Detail("note", "it has "+diag.List(names, "and"))
	}
	c.unknown(d, t.Properties, name, t.AttributeNames, mayBeNewName)
}
