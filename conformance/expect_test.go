package conformance

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// An expectation is the expect member of a case.
type expectation struct {
	Exit           int
	Keys, Order    map[string][]string
	Values         map[string]any
	Absent         []string
	Gone, Secret   []string
	Stdout, Stderr string
	Diagnostic     *struct {
		Severity string
		Lines    *[2]int
	}
	Diagnostics *[]map[string]any
}

func (e expectation) check(t *testing.T, command, folder string, got outcome) {
	if got.exit != e.Exit {
		t.Errorf("exit status %d, want %d", got.exit, e.Exit)
		return
	}
	if got.exit != 0 && got.stdout != "" && command == "expand" {
		t.Errorf("a template was printed after an error:\n%s", got.stdout)
	}
	for _, secret := range e.Secret {
		if strings.Contains(got.stdout+got.stderr, secret) {
			t.Errorf("the secret %q was printed", secret)
		}
	}
	if e.Stdout != "" {
		compare(t, "standard output", read(t, folder, e.Stdout), got.stdout)
	}
	if e.Stderr != "" {
		compare(t, "standard error", read(t, folder, e.Stderr), got.stderr)
	}
	e.checkTemplate(t, got.stdout)
	if e.Diagnostic != nil {
		e.checkOneDiagnostic(t, got.stderr)
	}
	if e.Diagnostics != nil {
		e.checkAllDiagnostics(t, got.stderr)
	}
}

func compare(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (e expectation) checkTemplate(t *testing.T, output string) {
	for pointer, want := range e.Keys {
		compare(t, "the keys of "+pointer, slices.Sorted(slices.Values(want)),
			slices.Sorted(slices.Values(keys(t, at(t, output, pointer)))))
	}
	for pointer, want := range e.Order {
		compare(t, "the order of "+pointer, want, keys(t, at(t, output, pointer)))
	}
	for pointer, want := range e.Values {
		var got any = struct{ Absent bool }{true}
		if text := at(t, output, pointer); text != "" {
			decode(t, text, &got)
		}
		compare(t, pointer, want, got)
	}
	for _, pointer := range e.Absent {
		compare(t, pointer, "", at(t, output, pointer))
	}
	for _, start := range e.Gone {
		if strings.Contains(output, `"`+start) {
			t.Errorf("%s is still in the output", start)
		}
	}
}

// at returns the JSON text at a JSON pointer, or "" if nothing is there.
func at(t *testing.T, text, pointer string) string {
	for _, step := range strings.Split(pointer, "/")[1:] {
		children := map[string]json.RawMessage{}
		switch {
		case strings.HasPrefix(text, "{"):
			decode(t, text, &children)
		case strings.HasPrefix(text, "["):
			var items []json.RawMessage
			decode(t, text, &items)
			for i, item := range items {
				children[strconv.Itoa(i)] = item
			}
		}
		text = string(children[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)])
	}
	return text
}

// keys returns the keys of a JSON object, in order.
func keys(t *testing.T, object string) []string {
	decoder := json.NewDecoder(strings.NewReader(object))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		t.Fatalf("want an object, got %q", object)
	}
	names := []string{}
	for decoder.More() {
		key, _ := decoder.Token()
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			t.Fatal(err)
		}
		names = append(names, key.(string))
	}
	return names
}

func diagnostics(t *testing.T, stderr string) []map[string]any {
	all := []map[string]any{}
	for line := range strings.Lines(stderr) {
		var d map[string]any
		decode(t, line, &d)
		all = append(all, d)
	}
	return all
}

func (e expectation) checkOneDiagnostic(t *testing.T, stderr string) {
	want := e.Diagnostic
	for _, d := range diagnostics(t, stderr) {
		number, _ := d["line"].(json.Number)
		line, _ := strconv.Atoi(number.String())
		if d["severity"] == want.Severity && line > 0 &&
			(want.Lines == nil || want.Lines[0] <= line && line <= want.Lines[1]) {
			return
		}
	}
	t.Errorf("no %s points at lines %v", want.Severity, want.Lines)
}

// checkAllDiagnostics compares only the members that the case names. Of message and help it names a part.
func (e expectation) checkAllDiagnostics(t *testing.T, stderr string) {
	wants, gots := *e.Diagnostics, diagnostics(t, stderr)
	for i := range min(len(wants), len(gots)) {
		got := maps.Clone(wants[i])
		for name, want := range wants[i] {
			part, _ := want.(string)
			whole, _ := gots[i][name].(string)
			if isProse := name == "message" || name == "help"; !isProse || part == "" ||
				!strings.Contains(whole, part) {
				got[name] = gots[i][name]
			}
		}
		gots[i] = got
	}
	compare(t, "the diagnostics", wants, gots)
}
