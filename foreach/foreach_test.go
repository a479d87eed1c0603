package foreach_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/foreach"
	"github.com/cfnx/cfnx/macros"
)

func parse(t *testing.T, text string) *macros.Value {
	t.Helper()
	value, err := macros.ValueOf(json.RawMessage(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// nest returns loops of the given depth, each over the same collection, around one key.
func nest(depth int, collection string) string {
	key := ""
	for i := range depth {
		key += fmt.Sprintf("${I%d}", i)
	}
	text := fmt.Sprintf(`{%q: 1}`, key)
	for i := range depth {
		text = fmt.Sprintf(`{"Fn::ForEach::L%d": ["I%d", %s, %s]}`, i, i, collection, text)
	}
	return text
}

func TestExpand(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"order": {`{"A": 0, "Fn::ForEach::L": ["X", ["b", 2, true], {"K${X}": 1}], "Z": 0}`,
			`{"A":0,"Kb":1,"K2":1,"Ktrue":1,"Z":0}`},
		"empty collection":   {`{"Fn::ForEach::L": ["X", [], {"K${X}": 1}]}`, `{}`},
		"letters and digits": {`{"Fn::ForEach::L": ["X", ["a-1"], {"K&{X}": 1, "K${X}": 2}]}`, `{"Ka1":1,"Ka-1":2}`},
		"values stay":        {`{"Fn::ForEach::L": ["X", ["a"], {"${X}": {"Ref": "X"}}]}`, `{"a":{"Ref":"X"}}`},
		"nested":             {nest(2, `["a", "b"]`), `{"aa":1,"ba":1,"ab":1,"bb":1}`},
		"deepest":            {nest(5, `["a"]`), `{"aaaaa":1}`},
	} {
		if got, err := foreach.Expand(parse(t, c.source)); err != nil || got.String() != c.want {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestValueWithNoLoopIsReturnedAsItIs(t *testing.T) {
	values := []*macros.Value{nil, new(macros.Value)}
	for _, text := range []string{`null`, `"text"`, `7`, `[` + nest(1, `["a"]`) + `]`, `{}`} {
		values = append(values, parse(t, text))
	}
	for _, value := range values {
		if got, err := foreach.Expand(value); got != value || err != nil {
			t.Errorf("Expand(%v) = %v, %v", value, got, err)
		}
		if got := foreach.ExpandWith(&host{}, value, nil, "Resources"); got != value {
			t.Errorf("ExpandWith(%v) = %v", value, got)
		}
		if entries := foreach.Entries(value); entries != nil {
			t.Errorf("Entries(%v) = %v", value, entries)
		}
	}
}

func TestExpandErrors(t *testing.T) {
	loop := func(parts string) string { return `{"Fn::ForEach::L": ` + parts + `}` }
	for source, want := range map[string]string{
		`{"Fn::ForEach::": ["X", ["a"], {"${X}": 1}]}`:          "has no name",
		`{"a": 0, "Fn::ForEach::L": ["X", ["a"], {"${X}": 1}]}`: "already has",
		`{"Fn::ForEach::L": ["X", ["a"], {"${X}": 1}], "a": 0}`: "already has",
		loop(`null`):                                  "takes a list",
		loop(`["X", ["a"]]`):                          "has 2 items",
		loop(`["X", ["a"], [1]]`):                     "must be a map",
		loop(`["X", ["a"], {}]`):                      "is empty",
		loop(`[{"Ref": "P"}, ["a"], {"K": 1}]`):       "must be a name",
		loop(`["X", {"Ref": "P"}, {"${X}": 1}]`):      "must be a list",
		loop(`["X", [["a"]], {"${X}": 1}]`):           "item 0 of the collection",
		loop(`["X", ["a"], {"${Y}": 1}]`):             "${Y} is not the identifier",
		loop(`["X", ["a", "a"], {"${X}": 1}]`):        `"a" twice`,
		loop(`["I0", ["a"], ` + nest(1, `[1]`) + `]`): "also the identifier of a loop around it",
		nest(6, `["a"]`):                              "at most 5 deep",
	} {
		got, err := foreach.Expand(parse(t, source))
		if got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want an error with %q", source, got, err, want)
		}
	}
}

func TestExpandStopsAtTheLimit(t *testing.T) {
	items := "[" + strings.Repeat(`"a",`, 999) + `"a"]`
	// These are a thousand million iterations, and the innermost loop makes no key.
	source := fmt.Sprintf(`{"Fn::ForEach::A": ["W", %[1]s, {"Fn::ForEach::B": ["X", %[1]s,
		{"Fn::ForEach::C": ["Y", %[1]s, {"Fn::ForEach::D": ["Z", [], {"K": 1}]}]}]}]}`, items)
	got, err := foreach.Expand(parse(t, source))
	if got != nil || err == nil || strings.Count(err.Error(), "limit") != 1 {
		t.Errorf("got %v, %v; want one error about the limit", got, err)
	}
}

func TestEntriesNameTheirIterations(t *testing.T) {
	expanded, err := foreach.Expand(parse(t, `{"Plain": 0,
		"Fn::ForEach::Outer": ["X", ["a"], {"Fn::ForEach::Inner": ["Y", ["b"], {"${X}${Y}": 1}]}]}`))
	entries := foreach.Entries(expanded)
	if err != nil || len(entries) != 2 {
		t.Fatalf("got %v, %v", entries, err)
	}
	if e := entries[0]; e.Key != "Plain" || e.Value.Text() != "0" || e.Iteration != nil {
		t.Errorf("the written entry is %v", e)
	}
	it := entries[1].Iteration
	if outer, _ := it.Lookup("X"); it.Identifier != "Y" || it.Value != "b" || outer != "a" || it.Outer.Outer != nil {
		t.Errorf("the iteration is %v", it)
	}
}

// A host has parameters that are lists. A Ref names one of them, directly or through a loop's identifier.
type host struct {
	parameters *macros.Value
	// maxCharges is the limit, or 0 for none.
	maxCharges, charges int
	declared, problems  []string
}

func (h *host) Identifier(written *macros.Value, _ *foreach.Iteration) *macros.Value { return written }

func (h *host) Collection(written *macros.Value, scope *foreach.Iteration) *macros.Value {
	name := written.Get("Ref").Text()
	if name == "" {
		return written
	}
	if item, found := scope.Lookup(name); found {
		name = item
	}
	if h.parameters.Get(name) == nil {
		h.problems = append(h.problems, "no parameter "+name)
	}
	return h.parameters.Get(name)
}

func (h *host) Declaration(name string) (*macros.Value, string) {
	return h.parameters.Get(name), "parameter"
}

func (h *host) Declare(section string, key, _ *macros.Value) {
	h.declared = append(h.declared, section+"."+key.Text())
}

func (h *host) Charge(*macros.Value, int) bool {
	h.charges++
	return h.maxCharges == 0 || h.charges <= h.maxCharges
}

func (h *host) Report(scope *foreach.Iteration, problem error) {
	h.problems = append(h.problems, fmt.Sprintf("[%v] %v", scope, problem))
}

func TestExpandWith(t *testing.T) {
	for name, c := range map[string]struct {
		loop, keys, problem string
		maxCharges          int
	}{
		"collections from the host": {
			loop: `["S", {"Ref": "Stages"}, {"Fn::ForEach::M": ["N", {"Ref": "S"}, {"${S}${N}": {}}]}]`,
			keys: "Dev1 Prod1 Prod2"},
		"no collection": {
			loop: `["S", {"Ref": "Missing"}, {"${S}": {}}]`, keys: "Fn::ForEach::L", problem: "no parameter Missing"},
		"name of a parameter": {
			loop: `["Dev", ["a"], {"${Dev}": {}}]`, keys: "Fn::ForEach::L", problem: "also the name of a parameter"},
		"key of a section": {
			loop: `["S", ["a", "b-c"], {"${S}": {}}]`, keys: "a Fn::ForEach::L",
			problem: `[S=b-c] the loop makes the name "b-c"`},
		"limit": {loop: `["S", ["a", "b", "c"], {"${S}": {}}]`, keys: "a Fn::ForEach::L", maxCharges: 2},
	} {
		t.Run(name, func(t *testing.T) {
			parameters := parse(t, `{"Stages": ["Dev", "Prod"], "Dev": [1], "Prod": [1, 2]}`)
			h := &host{parameters: parameters, maxCharges: c.maxCharges}
			expanded := foreach.ExpandWith(h, parse(t, `{"Fn::ForEach::L": `+c.loop+`}`), nil, "Resources")
			var keys, declared []string
			for _, entry := range foreach.Entries(expanded) {
				keys = append(keys, entry.Key)
				if entry.Iteration != nil {
					declared = append(declared, "Resources."+entry.Key)
				}
			}
			if got := strings.Join(keys, " "); got != c.keys {
				t.Errorf("the keys are %q, want %q", got, c.keys)
			}
			if !slices.Equal(h.declared, declared) {
				t.Errorf("declared %q, want %q", h.declared, declared)
			}
			got := strings.Join(h.problems, "\n")
			if !strings.Contains(got, c.problem) || c.problem == "" && got != "" {
				t.Errorf("the problems are %q, want %q", got, c.problem)
			}
			if c.maxCharges > 0 && h.charges != c.maxCharges+1 {
				t.Errorf("%d charges: the work went on after the host refused", h.charges)
			}
		})
	}
}

func TestExpandWithUsesTheOuterScope(t *testing.T) {
	outer, err := foreach.Expand(parse(t, `{"Fn::ForEach::L": ["X", ["a"],
		{"${X}": {"Fn::ForEach::M": ["Y", ["b"], {"${X}-${Y}": 1}]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	entry := foreach.Entries(outer)[0]
	if got := foreach.ExpandWith(&host{}, entry.Value, entry.Iteration, ""); got.String() != `{"a-b":1}` {
		t.Errorf("got %v", got)
	}
}
