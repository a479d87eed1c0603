package diff

import (
	"strings"

	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// PointAtMakers corrects the place of each change to a resource that SAM has made. That place is at first the call of
// the transform, and becomes the written resource that SAM has made it from.
func (s *Stack) PointAtMakers() {
	isMade := func(span source.Span) bool { return span.Call() != nil && span.Call().Macro == sam.Transform }
	for i := range s.Changes {
		c := &s.Changes[i]
		if isMade(c.Span) && c.Section == "Resources" {
			template, _ := c.Span.File.Tree.(*tree.Node)
			if maker := sam.MakerOf(c.ID, template.Get("Resources"), mayMake); maker.Key != nil {
				c.Span = maker.Key.Span()
			}
		}
		for j, d := range c.Details {
			if isMade(d.Span) {
				c.Details[j].Span = c.Span
			}
		}
	}
}

// mayMake reports whether SAM may make resources from a written resource or loop.
func mayMake(m tree.Member) bool {
	return tree.IsLoop(m.Name()) || strings.HasPrefix(m.Value.Get("Type").Text(), sam.TypePrefix) ||
		m.Value.Get("Connectors") != nil
}
