package syntax_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "1500")
	testkit.RunSeeded(m)
}

var awkward = strings.Fields(`088888888888 012345670123 OFF yes No y N ~ null 4:16:30 16:00 08:00
	1e3 12e4567 1.10 .5 1_000 0x1F 0o17 0b1 .inf -.inf .nan 2012-10-17 2024-01-02T03:04:05Z
	= << - ? : # ! & * | > % @ ' " \ , [ ] { } --- ... ${A} a:b Ref Condition é 😀 _1`)

func texts() *rapid.Generator[string] {
	piece := rapid.OneOf(
		rapid.SampledFrom(awkward),
		rapid.SampledFrom([]string{" ", "  ", "\n", "\n", "\n\n", "\t", "\r", ": ", " #", "a", "word",
			"\u0085", "\u2028", "\ufeff", "\x1b", "\x7f", "\u00a0", "\x00"}),
		rapid.StringN(0, 3, -1),
	)
	return rapid.Custom(func(t *rapid.T) string {
		text := strings.Join(rapid.SliceOfN(piece, 0, 5).Draw(t, "pieces"), "")
		if rapid.IntRange(0, 200).Draw(t, "long") == 100 {
			text += strings.Repeat("k", 1100)
		}
		return text
	})
}

func nodes(depth int) *rapid.Generator[*tree.Node] {
	var at tree.Origin
	return rapid.Custom(func(t *rapid.T) *tree.Node {
		kind := rapid.IntRange(0, 7).Draw(t, "kind")
		switch {
		case kind == 0:
			return rapid.SampledFrom([]*tree.Node{
				tree.NewNull(at), tree.NewBool(true, at), tree.NewNumber("-12", at), tree.NewNumber("1.10", at),
				tree.NewNumber("9007199254740993", at),
			}).Draw(t, "scalar")
		case kind < 4 || depth == 0:
			return tree.NewString(texts().Draw(t, "text"), at)
		case kind < 6:
			return tree.NewList(rapid.SliceOfN(nodes(depth-1), 0, 3).Draw(t, "items"), at)
		case kind == 6:
			names := []string{"Ref", "Condition", "Fn::GetAtt", "Fn::Sub", "Fn::If", "Fn::Base64", "Fn::Length"}
			name := rapid.SampledFrom(names).Draw(t, "function")
			return tree.NewFunction(name, nodes(depth-1).Draw(t, "argument"), at)
		}
		return maps(depth).Draw(t, "map")
	})
}

func maps(depth int) *rapid.Generator[*tree.Node] {
	return rapid.Custom(func(t *rapid.T) *tree.Node {
		var members tree.Builder
		for _, key := range rapid.SliceOfN(rapid.OneOf(texts(), rapid.Just("Conditions")), 1, 3).Draw(t, "keys") {
			members.Set(tree.Member{Key: tree.NewString(key, tree.Origin{}), Value: nodes(depth-1).Draw(t, "value")})
		}
		return members.Map(tree.Origin{})
	})
}

var layouts = []syntax.Layout{
	{Format: syntax.YAML},
	{Format: syntax.YAML, Compact: true},
	{Format: syntax.YAML, Comment: func(key, _ *tree.Node) []string { return []string{key.Text(), ""} }},
	{Format: syntax.JSON},
	{Format: syntax.JSON, Compact: true},
}

type failer interface{ Fatalf(string, ...any) }

func checkRoundTrip(t failer, root *tree.Node) {
	for _, layout := range layouts {
		text := syntax.Text(root, layout) + "\n"
		if strings.ContainsFunc(text, func(r rune) bool { return diag.IsHidden(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("a control character is written raw: %q", text)
		}
		var diags diag.Collector
		back := syntax.Read(source.NewFile("t", text), syntax.Template, &diags)
		if back == nil {
			t.Fatalf("%s\ncannot be read: %v", text, diags.Diagnostics()[0])
		}
		// An exponent is respelled for YAML 1.1's sake, after which the text is stable.
		if got, want := syntax.Text(back, layouts[0]), syntax.Text(root, layouts[0]); got != want {
			t.Fatalf("%s\nreads back as\n%s", text, got)
		}
		if got, want := syntax.CompactJSON(back), syntax.CompactJSON(root); got != want && !hasExponent(root) {
			t.Fatalf("%s\nreads back as %s, want %s", text, got, want)
		}
	}
}

func hasExponent(root *tree.Node) (found bool) {
	tree.Root(root).Walk(func(c tree.Cursor) bool {
		found = found || c.Node.Kind() == tree.Number && strings.ContainsAny(c.Node.Text(), "eE")
		return true
	})
	return found
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkRoundTrip(t, maps(4).Draw(t, "document")) })
}

// PyYAML is the YAML 1.1 reader behind the AWS CLI's older releases, SAM and cfn-lint.
func TestPyYAMLReadsEachStringBack(t *testing.T) {
	if exec.Command("python3", "-c", "import yaml").Run() != nil {
		if os.Getenv("CFNX_TEST_REQUIRE_TOOLS") != "" {
			t.Fatal("python3 with PyYAML is required")
		}
		t.Skip("python3 with PyYAML is not on PATH")
	}
	var at tree.Origin
	var want [][]string
	var items []*tree.Node
	for i := range 5000 {
		text := texts().Example(i)
		n := tree.NewString(text, at)
		want = append(want, []string{text, text, text})
		value := tree.NewList([]*tree.Node{n, tree.NewCall("Fn::Not", at, n)}, at)
		items = append(items, tree.NewMap([]tree.Member{{Key: n, Value: value}}, at))
	}
	python := exec.Command("python3", "-c", `
import json, sys, yaml
yaml.SafeLoader.add_constructor("!Not", lambda loader, node: loader.construct_sequence(node))
rows = [[key, value[0], value[1][0]] for item in yaml.safe_load(sys.stdin.buffer) for key, value in item.items()]
json.dump(rows, sys.stdout)`)
	python.Stdin, python.Stderr = strings.NewReader(syntax.Text(tree.NewList(items, at), layouts[0])+"\n"), t.Output()
	output, err := python.Output()
	var got [][]string
	if err == nil {
		err = json.Unmarshal(output, &got)
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzReadAndWrite checks the readers on any text, and the writers on whatever that gives.
func FuzzReadAndWrite(f *testing.F) {
	for _, seed := range []string{
		"a: !Sub |\n  x ${y}\nb: &n [1, 'two', {c: \"d\\n\"}]\ne: *n\n", "<<: {a: 1}\n? k\n: >-\n  folded\n  text\n",
		`{"a": [1.10, "\u00e9\/", null], "a": {}}`, "%YAML 1.2\n---\n- !GetAtt A.B\n- !GetAZs\n- 0x1F\r\n",
		"a: [b\n\tc: 'd",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var diags diag.Collector
		root := syntax.Read(source.NewFile("t", text), syntax.Template, &diags)
		if (root == nil) != (diags.Errors() > 0) {
			t.Fatalf("a tree must come with no error, and no tree with one: %v", diags.Diagnostics())
		}
		for _, d := range diags.Diagnostics() {
			if strings.ContainsFunc(d.Text(false), func(r rune) bool { return diag.IsHidden(r) && r != '\n' }) {
				t.Fatalf("a control character is printed raw: %q", d.Text(false))
			}
		}
		tree.Root(root).Walk(func(c tree.Cursor) bool {
			if span := c.Node.Span(); span.File == nil || span.Start > span.End || int(span.End) > len(text) {
				t.Fatalf("%s has the span %d..%d", c.Path, span.Start, span.End)
			}
			return true
		})
		if root.Kind() == tree.Map && root.Len() > 0 && root.Depth() < 100 {
			checkRoundTrip(t, root)
		}
	})
}
