package overview

import (
	"fmt"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
)

// shortList lists as many different words as fit on a line, and counts the rest.
func shortList(words []string, conjunction string) string {
	const width = 70
	words = lists.Distinct(words)
	for i, length := 0, 0; i < len(words)-1; i++ {
		if length += len(words[i] + ", "); i > 0 && length > width {
			words = append(words[:i], diag.Number(len(words)-i)+" more")
			break
		}
	}
	return diag.List(words, conjunction)
}

// draw returns a line with branches under it, each of which may have several lines.
func draw(line string, branches ...string) string {
	var text strings.Builder
	text.WriteString(diag.Printable(line))
	for i, branch := range branches {
		first, rest := "\n├─ ", "\n│  "
		if i == len(branches)-1 {
			first, rest = "\n└─ ", "\n   "
		}
		text.WriteString(first + strings.ReplaceAll(branch, "\n", rest))
	}
	return text.String()
}

// Text draws the stacks as trees. Environments, and children, that would read the same are drawn once.
func Text(stacks []*Stack) string {
	drawn := func(s *Stack) [2]string { return [2]string{s.Template, draw("", branchesOf(s, s.Environment)...)} }
	var text strings.Builder
	for _, alike := range lists.GroupBy(stacks, drawn) {
		var places []string
		for _, s := range alike {
			if place := s.place(); place != "" {
				places = append(places, draw(place))
			}
		}
		s := alike[0]
		text.WriteString(draw(s.Template, append(places, branchesOf(s, s.Environment)...)...) + "\n")
	}
	return text.String()
}

// place says where a stack is deployed, as far as that is known.
func (s *Stack) place() string {
	var facts []string
	for _, fact := range [][2]string{{"account ", s.Account}, {"region ", s.Region}, {"stack ", s.StackName}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	if s.Instances != nil {
		facts = append(facts, diag.Count(len(s.Instances), "instance"))
	}
	if s.Environment == "" {
		return strings.Join(facts, ", ")
	}
	return strings.TrimSuffix("environment "+s.Environment+": "+strings.Join(facts, ", "), ": ")
}

func branchesOf(s *Stack, environment string) (branches []string) {
	if s.Exports != nil {
		branches = append(branches, draw("exports "+shortList(s.Exports, "and")))
	}
	originOf := func(i Import) string { return i.origin(environment) }
	for _, same := range lists.GroupBy(s.Imports, originOf) {
		names := shortList(lists.Map(same, Import.label), "and")
		branches = append(branches, draw("imports "+originOf(same[0])+": "+names))
	}
	type child struct{ resource, drawn string }
	children := lists.Map(s.Children, func(c *Stack) child {
		return child{c.Resource, draw(c.Template+c.marks(), branchesOf(c, environment)...)}
	})
	for _, same := range lists.GroupBy(children, func(c child) string { return c.drawn }) {
		resources := lists.Map(same, func(c child) string { return c.resource })
		branches = append(branches, draw(shortList(resources, "and"))+": "+same[0].drawn)
	}
	for _, gap := range s.NotFollowed {
		line := "not followed: " + gap.Reason
		if gap.Resource != "" && !strings.Contains(gap.Reason, gap.Resource) {
			line = "not followed: " + gap.Resource + ": " + gap.Reason
		}
		if gap.File != "" {
			line += fmt.Sprintf(" (%s:%d)", gap.File, gap.Line)
		}
		branches = append(branches, draw(line))
	}
	return branches
}

func (s *Stack) marks() (marks string) {
	if s.StackSet {
		marks += " (stack set)"
	}
	if s.Probable {
		marks += " (probable)"
	}
	if s.Conditional {
		marks += " (conditional)"
	}
	return marks
}

func (i Import) label() string {
	if i.Stack != "" {
		return "output " + i.Name + " of " + i.Stack
	}
	return i.Name
}

// origin says where an import comes from, for a stack in an environment.
func (i Import) origin(environment string) string {
	var names []string
	for _, from := range i.From {
		name := from.Template
		if from.Root != "" {
			name = from.Root + " > " + strings.Join(from.Nested, " > ")
		}
		if from.Environment != environment && from.Environment != "" {
			name += " in " + from.Environment
		}
		names = append(names, name)
	}
	switch i.Link {
	case unknown:
		return "by a name that is not known"
	case elsewhere:
		return "from elsewhere"
	case ambiguous:
		return "from one of several templates"
	case probable:
		return "from " + shortList(names, "or") + " (probable)"
	}
	return "from " + shortList(names, "or")
}
