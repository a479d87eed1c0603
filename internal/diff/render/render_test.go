package render_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/diff/render"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

func write(stacks []diff.Stack, format render.Format) string {
	var out strings.Builder
	_ = render.Options{Format: format}.Write(&out, stacks) // a Builder cannot fail
	return out.String()
}

func text(s string) *tree.Node { return tree.NewString(s, tree.Origin{}) }

func edit(id, after string) diff.Change {
	detail := diff.Detail{Path: tree.PathOf("Size"), Before: text("old"), After: text(after)}
	return diff.Change{Section: "Resources", ID: id, Action: diff.Modify, Details: []diff.Detail{detail}}
}

// everywhere returns stacks that have the given text wherever a user's text can be.
func everywhere(s string) []diff.Stack {
	span := source.NewFile(s, "x").Span(0, 1)
	lines := []meaning.Line{{Mark: '+', Text: s}, {Mark: ' ', Text: s}}
	change := diff.Change{
		Section: "Resources", ID: s, From: s, Type: s, Action: diff.Rename, Span: span,
		Accepted: s,
		Loop:     &tree.Iteration{Identifier: s, Value: s},
		Risks:    []diff.Risk{{Kind: diff.IAM, Message: "a risk of " + diag.Quote(s)}},
		Details:  []diff.Detail{{Path: tree.PathOf(s), After: text(s)}, {Cause: s}, {Lines: lines}},
	}
	added := diff.Change{Section: s, ID: s, Action: diff.Add, Body: text(s)}
	return []diff.Stack{
		{Template: s, Environment: s, MovedFrom: s, Instances: []string{s}, Changes: []diff.Change{change, added}},
		{Template: s + "3", Findings: []*diag.Diagnostic{diag.Errorf("code", span, "%s", s).Helpf("%s", s)}},
		{Template: s + "2", Errors: []*diag.Diagnostic{diag.Errorf("code", span, "%s", s)}},
	}
}

// prose returns what is left of Markdown without its code, by CommonMark's rules for fences and spans.
func prose(markdown string) string {
	htmlCode, ticks := regexp.MustCompile(`<code>[^<>]*</code>`), regexp.MustCompile("`+")
	var left strings.Builder
	fence := ""
	for line := range strings.Lines(markdown) {
		switch {
		case fence != "":
			if strings.HasPrefix(strings.TrimSpace(line), fence) {
				fence = ""
			}
		case strings.HasPrefix(line, "```"):
			fence = ticks.FindString(line)
		case strings.HasPrefix(line, "<details>"):
			left.WriteString(htmlCode.ReplaceAllString(line, ""))
		default:
			cells := []string{line}
			if strings.HasPrefix(line, "|") {
				cells = strings.Split(strings.ReplaceAll(line, `\|`, "x"), "|")
			}
			for _, cell := range cells {
				open, from := "", 0
				for _, at := range ticks.FindAllStringIndex(cell, -1) {
					if run := cell[at[0]:at[1]]; open == "" {
						left.WriteString(cell[from:at[0]])
						open, from = run, at[0]
					} else if run == open {
						open, from = "", at[1]
					}
				}
				left.WriteString(cell[from:])
			}
		}
	}
	return left.String() + fence
}

func TestUsersTextStaysText(t *testing.T) {
	pieces := []string{
		"`", "```", "|", `\`, "\n", "\r", "\n\n", "</code>", "</details>", "<!--",
		"@", "#1", "[a](b)", "*", " ", "\x1b[2J", "\u202e", "é",
	}
	want := prose(write(everywhere("plain"), render.Markdown))
	rapid.Check(t, func(t *rapid.T) {
		stacks := everywhere(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "text"), ""))
		markdown := write(stacks, render.Markdown)
		if difference := cmp.Diff(want, prose(markdown)); difference != "" {
			t.Fatalf("%s in\n%s", difference, markdown)
		}
		out := markdown + write(stacks, render.Text)
		if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && diag.IsHidden(r) }) {
			t.Fatalf("a control character in %q", out)
		}
	})
}

func TestMarkdownIsCutToFit(t *testing.T) {
	var many []diff.Change
	for i := range 2000 {
		many = append(many, edit(fmt.Sprint("Queue", i), "new"))
	}
	for name, changes := range map[string][]diff.Change{
		"many changes": many,
		"a long line":  {edit("First", strings.Repeat("é", 100_000)), edit("Queue1", "new")},
		"many lines":   {edit("First", strings.Repeat("line\n", 100_000)), edit("Queue1", "new")},
		"backticks":    {edit("First", strings.Repeat("`", 100_000)), edit("Queue1", "new")},
	} {
		t.Run(name, func(t *testing.T) {
			out := write([]diff.Stack{{Template: "t.yaml", Changes: changes}}, render.Markdown)
			left := prose(out)
			switch {
			case len(out) >= 65_536 || !utf8.ValidString(out):
				t.Errorf("%d bytes, or not UTF-8", len(out))
			case !strings.Contains(left, "cut short"):
				t.Error("no notice")
			case strings.Count(left, "<details>") != strings.Count(left, "</details>") || strings.Contains(left, "`"):
				t.Error("something is left open")
			case !strings.Contains(out, "<code>Queue1</code>"):
				t.Error("one change leaves no room for the next")
			}
		})
	}
}

func TestAChangeInSeveralPlacesIsShownOnce(t *testing.T) {
	changes := func(own string) []diff.Change { return []diff.Change{edit("Shared", "new"), edit("Own", own)} }
	got := write([]diff.Stack{
		{Template: "t.yaml", Environment: "dev", Changes: changes("small")},
		{Template: "t.yaml", Environment: "prod", Instances: []string{"1/eu", "2/us"}, Changes: changes("large")},
		{Template: "t.yaml", Environment: "test"},
		{Template: "same.yaml"},
		{Template: "here.yaml", MovedFrom: "there.yaml"},
	}, render.Text)
	const want = `t.yaml in dev, prod 1/eu, prod 2/us

~ modified Shared
    ~ Size: old → new

t.yaml in dev

~ modified Own
    ~ Size: old → small

t.yaml in prod 1/eu, prod 2/us

~ modified Own
    ~ Size: old → large

here.yaml (moved from there.yaml)

3 resources modified.
`
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestManyInstancesAreCounted(t *testing.T) {
	stack := diff.Stack{Template: "t.yaml", Changes: []diff.Change{{Section: "Resources", ID: "A", Action: diff.Add}}}
	for i := range 1000 {
		stack.Instances = append(stack.Instances, fmt.Sprintf("%012d/eu-west-1", i))
	}
	for _, format := range []render.Format{render.Text, render.Markdown} {
		if out := write([]diff.Stack{stack}, format); len(out) > 1000 || !strings.Contains(out, "and 992 more") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}
