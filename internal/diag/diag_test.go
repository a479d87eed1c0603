package diag_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestClosest(t *testing.T) {
	names := []string{"Prod", "BucketName", "Timeout", "a"}
	for word, want := range map[string]string{"Prd": "Prod", "prod": "Prod", "BukcetNmae": "BucketName", "Dev": "",
		"b": "", "Prod": "", "Memory": ""} {
		if got := diag.Closest(word, slices.Values(names)); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestQuoteEscapesWhatIsInvisible(t *testing.T) {
	const want = `"é \u00a0\u200b\ufeff\u3164\ufe0f"`
	if got := diag.Quote("é \u00a0\u200b\ufeff\u3164\ufe0f"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEachNodeIsFoundAtItsPath(t *testing.T) {
	for _, text := range []string{
		"A:\n  B:\n    - Ref: x\n    - [1, {c: d, e: f}]\n  G:\n    Fn::Sub: y\nH: 'z'\n",
		`{"A": {"B": [{"Ref": "x"}, [1, {}]]}, "H": "z"}`,
	} {
		var diags diag.Collector
		want := map[*diag.Diagnostic]string{}
		tree.Root(syntax.Read(source.NewFile("t", text), syntax.Template, &diags)).Walk(func(c tree.Cursor) bool {
			d := diag.Errorf("code", c.Node.Span(), "%s", c.Path)
			want[d] = c.Path.String()
			diags.Add(d)
			return true
		})
		for _, d := range diags.All() {
			if d.Path().String() != want[d] {
				t.Errorf("%q is at %s, want %s", d.Span().Text(), d.Path(), want[d])
			}
		}
	}
}

func TestALoopRepeatsAFaultInOneMessage(t *testing.T) {
	file := source.NewFile("t.yaml", "key: value\n")
	key := tree.NewString("Fn::ForEach::L", tree.Origin{Span: file.Span(0, 3)})
	var diags diag.Collector
	for _, item := range strings.Split("abcdefgh", "") {
		it := &tree.Iteration{Key: key, Identifier: "N", Value: item}
		for _, message := range []string{"first of " + item, "second of " + item, "first of " + item} {
			diags.Add(diag.Errorf("code", file.Span(5, 10), "%s", message).At(tree.Cursor{Loop: it}))
		}
	}
	all := diags.Diagnostics()
	const want = `t.yaml:1:6: error: second of a [code]
    1 | key: value
      |      ^^^^^
   loop  N=a (line 1)
   also  N=b
         N=c
         N=d
         N=e
         N=f
         and 2 more iterations
`
	if len(all) != 2 || all[1].Text(false) != want {
		t.Errorf("got %v, the last as\n%s", all, all[len(all)-1].Text(false))
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "x\x1b[2J\r\n::error::y\u009b\u202e\x7f"
	file := source.NewFile("a,b\n.yaml", hostile)
	d := diag.Errorf("code", file.Span(0, 4), "%s", hostile).
		Helpf("%s", hostile).At(tree.Cursor{Path: tree.PathOf(hostile)})
	for _, format := range []diag.Format{diag.FormatText, diag.FormatJSON, diag.FormatGitHub, diag.FormatSARIF} {
		var out strings.Builder
		if err := (diag.Printer{Format: format}).Print(&out, []*diag.Diagnostic{d}); err != nil {
			t.Fatal(err)
		}
		if strings.ContainsFunc(out.String(), func(r rune) bool { return diag.IsHidden(r) && r != '\n' }) {
			t.Errorf("%s prints a control character: %q", format, out.String())
		}
		if format == diag.FormatGitHub && strings.Count(out.String(), "\n") != 1 {
			t.Errorf("an annotation takes more than its line: %q", out.String())
		}
	}
}

func TestALongLineIsShownAroundTheFault(t *testing.T) {
	file := source.NewFile("t.json", strings.Repeat("é", 5000)+"FAULT"+strings.Repeat("é", 5000))
	text := diag.Errorf("code", file.Span(10000, 10005), "here").Text(false)
	if !strings.HasPrefix(text, "t.json:1:5001:") || !strings.Contains(text, "éFAULTé") || len(text) > 500 {
		t.Errorf("got %s", text)
	}
}

func TestMergeSaysWhichRunsHaveAFault(t *testing.T) {
	file := source.NewFile("t.yaml", "0123456789")
	fault := func(at int, message string) *diag.Diagnostic {
		return diag.Errorf("code", file.Span(at, at+1), "%s", message)
	}
	merged := diag.Merge([]diag.Run{
		{Name: "a", Diagnostics: []*diag.Diagnostic{fault(0, "everywhere"), fault(5, "no key a")}},
		{Name: "b", Diagnostics: []*diag.Diagnostic{fault(0, "everywhere"), fault(5, "no key b")}},
		{Name: "c", Diagnostics: []*diag.Diagnostic{fault(0, "everywhere")}},
	}, "instance")
	if len(merged) != 2 || merged[0].Message() != "everywhere" ||
		merged[1].Message() != "no key a (in 2 of 3 instances)" ||
		!strings.Contains(merged[1].Text(false), "in    a and b\n   also  b: no key b\n") {
		t.Errorf("got %v", merged)
	}
}

func TestADiagnosticNeverChanges(t *testing.T) {
	file := source.NewFile("t.yaml", "key: value")
	key := tree.NewString("Fn::ForEach::L", tree.Origin{})
	in := func(item string) tree.Cursor { return tree.Cursor{Loop: &tree.Iteration{Key: key, Value: item}} }
	d := diag.Warningf("code", file.Span(0, 3), "first").Detail("note", "one").At(in("a"))
	before := d.Text(false)
	edited := d.AsError().Helpf("help").Detail("note", "two").Redacted(strings.ToUpper, nil)
	folded := diag.Fold(diag.Strictly([]*diag.Diagnostic{d, d.At(in("b"))}, false))
	if d.Text(false) != before || edited.Text(false) == before || len(folded[0].Repeats()) != 1 {
		t.Errorf("got\n%s%s%s", d.Text(false), edited.Text(false), folded[0].Text(false))
	}
}
