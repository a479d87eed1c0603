package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

// A generator writes values in flow style. Every leaf has its own number, so that a test can edit it alone.
type generator struct {
	*rapid.T
	leaves int
}

func (g *generator) leaf() string {
	g.leaves++
	return fmt.Sprintf("9%d9", 1000+g.leaves)
}

func (g *generator) choose(depth int, forms ...func() string) string {
	if depth <= 0 {
		forms = forms[:2]
	}
	return rapid.SampledFrom(forms).Draw(g.T, "form")()
}

func (g *generator) text(depth int) string {
	inner := func() string { return g.text(depth - 1) }
	return g.choose(depth,
		func() string { return "w" + g.leaf() },
		func() string {
			names := []string{"Known", "Open", "Item", "Bucket.Arn", "!Literal", "AWS::Region"}
			name := rapid.SampledFrom(names).Draw(g.T, "name")
			return `{Fn::Sub: "w` + g.leaf() + `${` + name + `}"}`
		},
		func() string { return `"one\n` + g.leaf() + `\nthree\n"` },
		func() string { return `'{"a": [` + g.leaf() + `, "` + g.leaf() + `"]}'` },
		func() string { return `{Fn::Join: ["-", [` + inner() + ", " + inner() + "]]}" },
		func() string { return `{Fn::Sub: ["${V} ${V}", {V: ` + inner() + "}]}" },
		func() string { return "{Fn::Base64: " + inner() + "}" },
		func() string { return "{Fn::ImportValue: w" + g.leaf() + "}" },
		func() string { return "{Fn::If: [Undecided, " + inner() + ", " + inner() + "]}" },
		func() string { return "{Fn::ToJsonString: [" + g.value(depth-1) + ", " + g.value(depth-1) + "]}" },
	)
}

func (g *generator) value(depth int) string {
	several := func(format string) string {
		entries := make([]string, rapid.IntRange(1, 4).Draw(g.T, "length"))
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i, g.value(depth-1))
		}
		return strings.Join(entries, ", ")
	}
	return g.choose(depth, g.leaf,
		func() string { return g.text(depth) },
		func() string { return "[" + several("%[2]s") + "]" },
		func() string { return "{" + several("k%d: %s") + "}" },
		func() string { return "[{Fn::If: [Undecided, " + g.value(depth-1) + ", {Ref: AWS::NoValue}]}]" },
	)
}

func (g *generator) template() string {
	return `
Transform: AWS::LanguageExtensions
Description: w` + g.leaf() + `
Parameters:
  Known: {Type: String, Default: w` + g.leaf() + `}
  Open: {Type: String}
Conditions:
  Undecided: !Equals [!Ref Open, w` + g.leaf() + `]
  Decided: !Not [!Equals [!Ref Known, other]]
Resources:
  Bucket: {Type: AWS::S3::Bucket, Condition: Decided}
  Fn::ForEach::Things:
    - Item
    - [w` + g.leaf() + `, second]
    - Thing${Item}: {Type: Custom::Thing, Properties: {Value: ` + g.value(4) + `}}
`
}

func TestATemplateIsItsOwnExpansion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		template := (&generator{T: t}).template()
		forms := []string{template}
		for _, format := range []syntax.Format{syntax.YAML, syntax.JSON} {
			expanded := expand(t, template, eval.AsCloudFormation).Template
			forms = append(forms, syntax.Text(expanded, syntax.Layout{Format: format})+"\n")
		}
		for _, form := range forms {
			if changes := compare(t, template, form); len(changes) > 0 {
				t.Fatalf("%s\nagainst\n%s\ngives\n%s", template, form, describe(changes))
			}
		}
	})
}

func TestAnyChangedLeafIsReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{T: t}
		template := g.template()
		for i := range g.leaves {
			leaf := (&generator{leaves: i}).leaf()
			if len(compare(t, template, strings.Replace(template, leaf, "7", 1))) == 0 {
				t.Fatalf("no change for %s in\n%s", leaf, template)
			}
		}
	})
}

func listTemplate(items []int) string {
	list := strings.ReplaceAll(fmt.Sprint(items), " ", ", ")
	return "Resources: {A: {Type: Custom::A, Properties: {List: " + list + "}}}"
}

func TestDetailsTurnTheOldListIntoTheNew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.IntRange(0, rapid.SampledFrom([]int{2, 500}).Draw(t, "maxItem"))
		lists := rapid.SliceOfN(items, rapid.SampledFrom([]int{0, 200}).Draw(t, "minLength"), 300)
		before, after := lists.Draw(t, "before"), lists.Draw(t, "after")
		kept, replaced := slices.Clone(before), map[int]*tree.Node{}
		inserted := map[int]bool{}
		for _, change := range compare(t, listTemplate(before), listTemplate(after)) {
			for _, d := range change.Details {
				if at := d.Path[2].Index; d.After == nil {
					kept[at] = -1
				} else {
					replaced[at], inserted[at] = d.After, d.Before == nil
				}
			}
		}
		kept = slices.DeleteFunc(kept, func(item int) bool { return item < 0 })
		for i, want := range after {
			got := replaced[i].Text()
			if !inserted[i] {
				if got == "" {
					got = fmt.Sprint(kept[0])
				}
				kept = kept[1:]
			}
			if got != fmt.Sprint(want) {
				t.Fatalf("item %d is %s, want %d", i, got, want)
			}
		}
		if len(kept) > 0 {
			t.Fatalf("%v are not removed", kept)
		}
	})
}
