package tree_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/tree"
)

var nowhere tree.Origin

// meaning returns an Fn::Sub's text with its variables marked.
func meaning(text string) string {
	var out strings.Builder
	for part := range tree.SubParts(text) {
		if part.Variable {
			part.Text = "«" + part.Text + "»"
		}
		out.WriteString(part.Text)
	}
	return out.String()
}

func TestSubParts(t *testing.T) {
	for text, want := range map[string]string{
		"a-${B.Arn}-c": "a-«B.Arn»-c", "${!A}${B}": "${A}«B»", "$${A}": "$«A»",
		"${open": "${open", "${!!A}": "${!A}", "$ {A}": "$ {A}",
	} {
		if got := meaning(text); got != want {
			t.Errorf("%s means %s, want %s", text, got, want)
		}
	}
}

func FuzzSubParts(f *testing.F) {
	f.Add("a${B}${!C}$", "{x}")
	f.Add("${", "${!")
	f.Fuzz(func(t *testing.T, text, inserted string) {
		parts := append(slices.Collect(tree.SubParts(text)), tree.SubPart{Text: inserted})
		if got, want := meaning(tree.JoinSubParts(parts)), meaning(text)+inserted; got != want {
			t.Errorf("joined again, it means %q, want %q", got, want)
		}
	})
}

func FuzzPath(f *testing.F) {
	f.Add("Resources", "a.b", 3)
	f.Add("/x", `"[`, 0)
	f.Fuzz(func(t *testing.T, first, second string, index int) {
		path := tree.Path{tree.Key(first), tree.Item(max(index, 0)), tree.Key(second)}
		if back, err := tree.ParsePath(path.String()); err != nil || !slices.Equal(back, path) {
			t.Errorf("%s reads back as %v, %v", path, back, err)
		}
	})
}

func TestFindTakesEverySpellingOfAPath(t *testing.T) {
	leaf := tree.NewString("x", nowhere)
	root := tree.NewFunction("a/b", tree.NewList([]*tree.Node{leaf}, nowhere), nowhere)
	for _, text := range []string{"a/b[0]", "a/b.0", `["a/b"][0]`, "/a~1b/0"} {
		path, _ := tree.ParsePath(text)
		if at, found := tree.Root(root).Find(path); !found || at.Node != leaf {
			t.Errorf("%s does not lead to the leaf", text)
		}
	}
}

func TestWhatCountsAsAFunction(t *testing.T) {
	x := tree.NewString("x", nowhere)
	for key, want := range map[string]bool{
		"Ref": true, "Fn::Sub": true, "Fn::New": true, "Condition": false, "Fn::ForEach::L": false,
	} {
		alone := tree.NewFunction(key, x, nowhere)
		if alone.IsFunction() != want || alone.With("Other", x).IsFunction() {
			t.Errorf("%s: alone %t, want %t; with a sibling %t",
				key, alone.IsFunction(), want, alone.With("Other", x).IsFunction())
		}
	}
}

func TestLargeMapsKeepOrderAndCompareInAnyOrder(t *testing.T) {
	var forward, backward tree.Builder
	member := func(i int) tree.Member {
		digits := strconv.Itoa(i)
		return tree.Member{Key: tree.NewString(digits, nowhere), Value: tree.NewNumber(digits, nowhere)}
	}
	for i := range 100 {
		forward.Set(member(i))
		backward.Set(member(99 - i))
	}
	_, replaced := forward.Set(member(50))
	if !replaced || forward.Members()[50].Name() != "50" || len(forward.Members()) != 100 {
		t.Error("setting a key again must replace it where it stands")
	}
	a, b := forward.Map(nowhere), backward.Map(nowhere)
	if !tree.Equal(a, b) || tree.Equal(a, b.With("7", member(8).Value)) {
		t.Error("maps are equal by their members, in any order")
	}
}
