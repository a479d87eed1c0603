package check

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/tree"
)

func (c *Checker) object(at tree.Cursor, s *schema.Shape) {
	var (
		count    sizeRange
		misspelt []string // properties that are missing only because of a typo
		hasNewer bool     // whether a key may be newer than the rules
	)
	for _, member := range at.Node.Members() {
		p := c.presence(member.Value)
		count.add(p, nil)
		switch i := s.Index(member.Name()); {
		case p == absent:
		case i >= 0 && s.Properties[i].ReadOnly:
			d := diag.Warningf(diag.PropertyReadOnly, member.Key.Span(), "%s is a read-only property of %s",
				member.Name(), c.resourceType.Name).At(at.Into(member))
			c.Report(d.Helpf("CloudFormation sets it; remove it, and read it with Fn::GetAtt"))
		case i >= 0:
			hasNewer = hasNewer || s.Properties[i].Recent
			c.optional = !s.Properties[i].Required
			c.value(at.Into(member), s.Properties[i].Shape)
		case s.Closed:
			hasNewer = true
			if meant := c.unknownProperty(at, member, s); meant != "" && !slices.Contains(misspelt, meant) {
				misspelt = append(misspelt, meant)
			}
		default:
			if s.KeyPattern != "" && pattern.Rejects(s.KeyPattern, member.Name()) {
				const format = "the key %s of %s does not match the pattern %s"
				c.Report(diag.Errorf(diag.PropertyPattern, member.Key.Span(), format,
					diag.Quote(member.Name()), c.subject(at), s.KeyPattern).At(at.Into(member)))
			}
			c.optional = false
			c.value(at.Into(member), s.Values)
		}
	}
	c.count(at, s, count, "key")
	for i := range s.Properties {
		if p := &s.Properties[i]; p.Required && !slices.Contains(misspelt, p.Name) {
			c.required(at, p.Name)
		}
	}
	for _, rule := range s.Rules {
		if rule.Kind == schema.Excludes || !hasNewer {
			c.rule(at, rule)
		}
	}
}

func (c *Checker) required(at tree.Cursor, name string) {
	member := at.Node.Member(name)
	p := c.presence(member.Value)
	if p&absent == 0 {
		return
	}
	d := diag.Errorf(diag.PropertyRequired, heading(at).Span(), "%s lacks the required property %s",
		c.subject(at), name)
	if member.Value != nil {
		d = d.WithSpan(member.Value.Span()).Helpf("%s removes the property", tree.NoValue)
	}
	if p != absent {
		d = d.Rewordf("%s in one branch of an Fn::If", d.Message())
		// The conditions that lead here may rule that branch out.
		if c.within != nil {
			d = d.AsWarning()
		}
	}
	c.Report(d.AWS(diag.AWSRequiredProperty, name).At(at))
}

func (c *Checker) rule(at tree.Cursor, rule schema.Rule) {
	isGiven := func(name string) bool { return c.presence(at.Node.Get(name)) != absent }
	if rule.Kind == schema.AtLeastOne {
		if !slices.ContainsFunc(rule.Names, isGiven) {
			c.broken(at, rule.Unsure, diag.Errorf(diag.PropertyRequired, heading(at).Span(), "%s needs %s",
				c.subject(at), diag.List(rule.Names, "or")))
		}
		return
	}
	first, second := at.Node.Member(rule.Names[0]), at.Node.Member(rule.Names[1])
	switch {
	case !c.inEffect(first.Value):
	case rule.Kind == schema.Needs && !isGiven(rule.Names[1]):
		c.broken(at.Into(first), rule.Unsure, diag.Errorf(diag.PropertyRequired, first.Key.Span(),
			"%s needs %s beside it", first.Name(), rule.Names[1]))
	case rule.Kind == schema.Excludes && c.inEffect(second.Value):
		if members := at.Node.Members(); slices.Index(members, second) < slices.Index(members, first) {
			first, second = second, first
		}
		c.broken(at.Into(second), rule.Unsure, diag.Errorf(diag.PropertyConflict, second.Key.Span(),
			"%s cannot be given together with %s", second.Name(), first.Name()))
	}
}

// inEffect reports whether a property is sure to count as given. AWS services often ignore an empty or false value.
func (c *Checker) inEffect(n *tree.Node) bool {
	all := c.presence(n) == present
	if !all || c.branches(n, func(_ int, branch *tree.Node) { all = all && c.inEffect(branch) }) {
		return all
	}
	return n.Kind() == tree.Map || n.Len() > 0 || n.Text() != "" && !strings.EqualFold(n.Text(), "false")
}
