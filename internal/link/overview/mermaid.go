package overview

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
)

// A picture has one box for each template in each environment, however often it is nested there.
type picture struct {
	ids    map[box]int
	boxes  []box
	arrows []arrow
}

type box struct {
	environment, label string
	// isTemplate is false for a box that stands for what cfnx does not see.
	isTemplate bool
}

type arrow struct {
	route
	label string
}

// A route is what arrows must share to be drawn as one.
type route struct {
	from, to    int
	line, marks string
}

// Mermaid draws the stacks as a flowchart. A solid arrow leads to a child, and a dotted one to the source of an import.
func Mermaid(stacks []*Stack) string {
	p := &picture{ids: map[box]int{}}
	for _, s := range stacks {
		p.add(s, s.Environment)
	}
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	for i, together := range lists.GroupBy(p.boxes, func(b box) string { return b.environment }) {
		if boxes, environment := lists.Map(together, p.draw), together[0].environment; environment == "" {
			fmt.Fprintf(&text, "  %s\n", strings.Join(boxes, "\n  "))
		} else {
			fmt.Fprintf(&text, "  subgraph e%d[%s]\n", i, quote(environment))
			fmt.Fprintf(&text, "    %s\n  end\n", strings.Join(boxes, "\n    "))
		}
	}
	for _, same := range lists.GroupBy(p.arrows, func(a arrow) route { return a.route }) {
		a, labels := same[0], lists.Map(same, func(a arrow) string { return a.label })
		label := quote(shortList(labels, "and") + a.marks)
		fmt.Fprintf(&text, "  s%d %s|%s| s%d\n", a.from, a.line, label, a.to)
	}
	return text.String()
}

func (p *picture) id(b box) int {
	if p.ids[b] == 0 {
		p.ids[b], p.boxes = len(p.boxes)+1, append(p.boxes, b)
	}
	return p.ids[b]
}

func (p *picture) draw(b box) string {
	if b.isTemplate {
		return fmt.Sprintf("s%d[%s]", p.ids[b], quote(b.label))
	}
	return fmt.Sprintf("s%d([%s])", p.ids[b], quote(b.label))
}

func (p *picture) add(s *Stack, environment string) {
	own := p.id(box{environment, s.Template, true})
	connect := func(to box, line, label, marks string) {
		p.arrows = append(p.arrows, arrow{route{own, p.id(to), line, marks}, label})
	}
	for _, child := range s.Children {
		connect(box{environment, child.Template, true}, "-->", child.Resource, child.marks())
		p.add(child, environment)
	}
	for _, gap := range s.NotFollowed {
		connect(box{environment, "not followed: " + gap.Reason, false}, "-->", cmp.Or(gap.Resource, "a part"), "")
	}
	for _, imported := range s.Imports {
		if imported.Link != sure && imported.Link != probable {
			origin := strings.TrimPrefix(imported.origin(environment), "from ")
			connect(box{"", origin, false}, "-.->", imported.label(), "")
			continue
		}
		marks := (&Stack{Probable: imported.Link == probable}).marks()
		for _, from := range imported.From {
			connect(box{from.Environment, from.Template, true}, "-.->", imported.label(), marks)
		}
	}
}

// quote makes a label of any text. Mermaid reads #N; as the character with that number, and as nothing else.
func quote(text string) string {
	var label strings.Builder
	isInWord := false // where an underscore starts no emphasis
	for _, r := range diag.Printable(text) {
		isInWord = unicode.IsLetter(r) || unicode.IsDigit(r) || isInWord && r == '_'
		if isInWord || strings.ContainsRune(" -./,(){}", r) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return `"` + label.String() + `"`
}
