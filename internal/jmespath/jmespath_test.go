package jmespath

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

func read(t testing.TB, text string, at tree.Origin) *tree.Node {
	t.Helper()
	root, err := syntax.ParseJSON(text, at)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func search(t testing.TB, document, expression string) (string, error) {
	t.Helper()
	result, err := NewDocument(read(t, document, tree.Origin{})).Search(expression)
	if err != nil {
		return "", err
	}
	return syntax.CompactJSON(result), nil
}

// ticks lets an expression in a Go raw string spell a backtick as ~.
func ticks(expression string) string { return strings.ReplaceAll(expression, "~", "`") }

const sample = `{"m":{"z":1.10,"a":1e3,"k":9007199254740993},"big":[9007199254740993,9007199254740992,-1],
	"people":[{"n":"c","age":30},{"n":"a","age":20},{"n":"b","age":30}],"none":[],"s":"añb"}`

var results = []struct{ expression, want string }{
	// Order and digits.
	{`keys(m)`, `["z","a","k"]`},
	{`values(m)`, `[1.10,1e3,9007199254740993]`},
	{`m.*`, `[1.10,1e3,9007199254740993]`},
	{`m.*.to_string(@)`, `["1.10","1e3","9007199254740993"]`},
	{`to_string(m)`, `"{\"z\":1.10,\"a\":1e3,\"k\":9007199254740993}"`},
	{`to_string(['<&>'])`, `"[\"<&>\"]"`},
	{`{z: s, a: m.z, z: none}`, `{"z":[],"a":1.10}`},
	{`merge(m, ~{"b":2.50,"z":0}~)`, `{"z":0,"a":1e3,"k":9007199254740993,"b":2.50}`},
	// Each literal and call is matched to its own text.
	{`people[?age > ~25~ && starts_with(n, 'b')].[~1.0~, 'x', length(n)]`, `[[1.0,"x",1]]`},
	{`['~', ~"\~'"~, '\'', '\\', '', "~"]`, ticks(`["~","~'","'","\\\\","",null]`)},
	// Exact comparison.
	{`big[?@ > ~9007199254740992~]`, `[9007199254740993]`},
	{`big[0] == big[1]`, `false`},
	{`[m.z == ~1.1~, m.a == ~1000~, ~-0.0~ == ~0~, ~[{"a":1,"b":2}]~ == ~[{"b":2.0,"a":1}]~]`, `[true,true,true,true]`},
	{`[~{"a":null}~ == ~{"b":null}~, '1' == ~1~, 'a' < 'b']`, `[false,false,null]`},
	{`~1e999999999999~ > ~1e999999999998~`, `true`},
	{`[sort(big), max(big), min(big[:2])]`,
		`[[-1,9007199254740992,9007199254740993],9007199254740993,9007199254740992]`},
	// Arithmetic.
	{`[sum(big), sum(~[0.5,1]~), avg(none), abs(~-1.10~)]`, `[18014398509481984,1.5,null,1.10]`},
	{`[ceil(m.k), floor(m.z), ceil(~-0.5~), floor(m.a)]`, `[9007199254740993,1,0,1000]`},
	{`map(&to_number(@), ['1.10', '+007', '-.50', '1.e2', '9007199254740993'])`, `[1.10,7,-0.50,1e2,9007199254740993]`},
	{`map(&to_number(@), ['NaN', 'Inf', '0x1p4', '1_0', '', '-', '1e999', '1 '])`,
		`[null,null,null,null,null,null,null,null]`},
	// Sorting is stable and leaves its input alone.
	{`[sort_by(people, &age)[].n, people[].n]`, `[["a","c","b"],["c","a","b"]]`},
	{`[max_by(people, &age).n, min_by(none, &age)]`, `["c",null]`},
	// The library's own evaluator panics on these.
	{`contains(people, ~{"age":20,"n":"a"}~)`, `true`},
	{`big[1::9223372036854775807]`, `[9007199254740992]`},
	{`big[9223372036854775807:-9223372036854775808:-9223372036854775808]`, `[-1]`},
	{`[reverse(s), length(s), big[-9223372036854775808]]`, `["bña",3,null]`},
}

func TestResults(t *testing.T) {
	for _, c := range results {
		if got, err := search(t, sample, ticks(c.expression)); err != nil || got != c.want {
			t.Errorf("%s\n got %s, %v\nwant %s", c.expression, got, err, c.want)
		}
	}
}

var invalid = []struct {
	expression   string
	offset       int
	reason, help string
}{
	{` `, nowhere, `the expression is empty`, `"@"`},
	{`m.`, 1, `the expression ends too early, after "."`, ``},
	{`m..z`, 2, `unexpected "."`, ``},
	{`~[1, 2]~ | m.'z'`, 13, `unexpected "'z'"`, ``},
	{`my-key`, 2, `unexpected "-"`, `double quotes`},
	{`AWS::Region`, 3, `unexpected ":"`, `double quotes`},
	{`$.m`, 0, `unexpected "$"`, `not $.a.b`},
	{`big.0`, 4, `unexpected "0"`, `[0]`},
	{`people[?age = ~1~]`, 12, `unexpected "="`, `==`},
	{`people[?age > 1]`, 14, `unexpected "1"`, `backticks`},
	{`[0`, 0, `"[" is never closed`, ``},
	{`[0)`, 2, `unexpected ")"`, ``},
	{`s == 'x`, 5, `the quote ' is never closed`, ``},
	{`s == ~x~`, 5, `the literal is not valid JSON`, `'text'`},
	{`~~`, 0, `the literal is not valid JSON`, ``},
	{`m."\x"`, 2, `the quoted key is not valid JSON`, ``},
	{`big[99999999999999999999]`, 4, `unexpected "99999999999999999999"`, ``},
	{`@(a)`, 1, `unexpected "("`, ``},
	{`'abs'(a)`, 5, `unexpected "("`, ``},
	{"a\u0080", 1, `unexpected "\u0080"`, ``},
	{`join(s none)`, 7, `unexpected "none"`, ``},
	{`{a: s b: s}`, 6, `unexpected "b"`, ``},
	{`[&s]`, nowhere, `"&" may only start an argument`, ``},
	{`big[::0]`, nowhere, `the step of a slice cannot be 0`, ``},
	{`none[].lngth(@)`, 7, `there is no function "lngth"`, `"length"`},
	{`keys()`, 0, `keys() takes 1 argument, not 0`, ``},
	{`merge()`, 0, `merge() takes at least 1 argument, not 0`, ``},
	{`merge(m, missing)`, 0, `merge() takes a map as argument 2, not null`, ``},
	{`to_string(&s)`, 0, `to_string() takes a value as argument 1, not an &expression`, ``},
	{`sort_by(people, age)`, 0, `sort_by() takes an &expression as argument 2, not null`, ``},
	{`sort_by(people[:1], &x)`, 0,
		`sort_by() needs its expression to give a list of numbers or a list of strings, not a list with null`, ``},
	{`join(s, [s, m.z])`, 0, `join() takes a list of strings as argument 2, not a list with a string and a number`, ``},
	{`sum(~[1e308,1e308]~)`, 0, `sum() meets a number that is too large`, ``},
	// An error to the left of a projection is not lost, and names the right call.
	{`keys(s)[]`, 0, `keys() takes a map as argument 1, not a string`, ``},
	{`keys(s)[?@]`, 0, `keys() takes a map`, ``},
	{`keys(s).*`, 0, `keys() takes a map`, ``},
	{`people[?length(n)].length(age)`, 19, `length() takes a string, a list or a map as argument 1, not a number`, ``},
}

func TestErrors(t *testing.T) {
	for _, c := range invalid {
		_, err := search(t, sample, ticks(c.expression))
		got, ok := errors.AsType[*Error](err)
		if !ok || got.Offset != c.offset || !strings.HasPrefix(got.Reason, c.reason) ||
			!strings.Contains(got.Help, c.help) {
			t.Errorf("%s\n got %#v\nwant %+v", c.expression, err, c)
		}
	}
}

func TestOnlySelectedNodesHaveOrigins(t *testing.T) {
	at := tree.Origin{Span: source.NewFile("data.json", sample).Span(0, 1)}
	root := read(t, sample, at)
	result, err := NewDocument(root).Search(`[m.z, keys(m)[1], max_by(people, &age), length(s), 'x', missing]`)
	if err != nil {
		t.Fatal(err)
	}
	selected := []*tree.Node{root.Get("m").Get("z"), root.Get("m").Members()[1].Key, root.Get("people").Items()[0]}
	for i, want := range selected {
		if result.Items()[i] != want {
			t.Errorf("item %d is not the document's node", i)
		}
	}
	for _, made := range append([]*tree.Node{result}, result.Items()[3:]...) {
		if made.Origin() != (tree.Origin{}) {
			t.Errorf("%s has an origin", syntax.CompactJSON(made))
		}
	}
}

func TestNumbersCompareAsRationals(t *testing.T) {
	number := rapid.StringMatching(`-?(0|[19][019]{0,20})(\.[019]{1,3})?([eE][-+]?[0-2])?`)
	rapid.Check(t, func(r *rapid.T) {
		a, b := number.Draw(r, "a"), number.Draw(r, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		order := x.Cmp(y)
		want := fmt.Sprintf("[%t,%t,%t,%t,%t,%t]", order < 0, order <= 0, order == 0, order != 0, order >= 0, order > 0)
		got, err := search(t, `{"a":`+a+`,"b":`+b+`}`, `[a < b, a <= b, a == b, a != b, a >= b, a > b]`)
		if err != nil || got != want {
			r.Fatalf("got %s, %v, want %s", got, err, want)
		}
	})
}

func records(t testing.TB, count int) *Document {
	members := make([]string, count)
	for i := range members {
		members[i] = fmt.Sprintf(`"k%d":{"name":"n%d","size":%d}`, i, i, i*7919%count)
	}
	return NewDocument(read(t, "{"+strings.Join(members, ",")+"}", tree.Origin{}))
}

func TestDocumentIndexesOnlyItsOwnMaps(t *testing.T) {
	document := records(t, 100)
	result, err := document.Search(`[k99.name, merge(@, {k98: k1}).k98.name, k100]`)
	if err != nil || syntax.CompactJSON(result) != `["n99","n1",null]` {
		t.Fatalf("got %s, %v", syntax.CompactJSON(result), err)
	}
	var indexed []any
	for object := range document.indexes.Range {
		indexed = append(indexed, object)
	}
	if len(indexed) != 1 || indexed[0] != document.root {
		t.Errorf("%d maps are indexed, want only the root", len(indexed))
	}
}

func FuzzSearch(f *testing.F) {
	for _, c := range results {
		f.Add(sample, ticks(c.expression))
	}
	for _, c := range invalid {
		f.Add(sample, ticks(c.expression))
	}
	f.Fuzz(func(t *testing.T, document, expression string) {
		root, err := syntax.ParseJSON(document, tree.Origin{})
		if err != nil {
			root = read(t, sample, tree.Origin{})
		}
		result, err := NewDocument(root).Search(expression)
		if err == nil {
			read(t, syntax.CompactJSON(result), tree.Origin{})
			return
		}
		problem, ok := errors.AsType[*Error](err)
		if !ok || problem.Offset >= len(expression) || strings.HasPrefix(problem.Reason, unreadable) {
			t.Fatalf("%#v", err)
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	document := records(b, 10_000)
	for _, c := range []struct{ name, expression string }{
		{"lookup", `k9999.name`},
		{"filter", "values(@)[?size > `5000`].name"},
		{"sort", `sort_by(*, &size)[].{id: name}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := document.Search(c.expression); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
