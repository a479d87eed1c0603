package diff_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/diff/render"
	"github.com/cfnx/cfnx/internal/eval"
)

// A workload makes two templates that grow with n, and says how many changes and details they give.
type workload struct {
	name string
	n    int
	make func(n int) (before, after string, changes, details int)
}

// repeated writes format for each number below n that keep, if given, accepts.
func repeated(n int, format string, keep func(int) bool) string {
	var text strings.Builder
	for i := range n {
		if keep == nil || keep(i) {
			fmt.Fprintf(&text, format, i, i+1)
		}
	}
	return text.String()
}

func workloads() []workload {
	const head, list = "Resources:\n", "Resources:\n  A:\n    Type: Custom::A\n    Properties:\n      V:\n"
	const job = "  Old%[1]d: {Type: Custom::Job, Properties: {Name: n%[1]d, A: 1, B: 2, C: 3, Size: small}}\n"
	edit := func(before string, changes, details int, pairs ...string) (string, string, int, int) {
		return before, strings.NewReplacer(pairs...).Replace(before), changes, details
	}
	thinned := func(opening, item string, n, details int) (string, string, int, int) {
		before := opening + repeated(n, item, func(i int) bool { return i%20 != 0 })
		return before, opening + repeated(n, item, func(i int) bool { return i%20 != 10 }), 1, details
	}
	return []workload{
		{"equal", 500, func(n int) (string, string, int, int) { return edit(head+repeated(n, job, nil), 0, 0) }},
		{"modified", 500, func(n int) (string, string, int, int) {
			return edit(head+repeated(n, job, nil), n, n, "small", "large")
		}},
		{"renamed", 500, func(n int) (string, string, int, int) {
			return edit(head+repeated(n, job, nil), n, 0, "Old", "New")
		}},
		{"renamed-and-edited", 500, func(n int) (string, string, int, int) {
			return edit(head+repeated(n, job, nil), n, n, "Old", "New", "Name: n", "Name: m")
		}},
		{"replaced-chain", 500, func(n int) (string, string, int, int) {
			topics := repeated(n, "  T%[2]d: {Type: AWS::SNS::Topic, Properties: {TopicName: !Ref T%[1]d}}\n", nil)
			topics += "  T0: {Type: AWS::SNS::Topic, Properties: {TopicName: old}}\n"
			return edit(head+topics, n+1, n+1, "old", "new")
		}},
		{"list", 5000, func(n int) (string, string, int, int) { return thinned(list, "        - v%[1]d\n", n, n/10) }},
		{"list-all-edited", 5000, func(n int) (string, string, int, int) {
			const gone = "        - {Key: gone}\n"
			items := repeated(n, "        - {Key: k%[1]d, Value: old}\n", nil)
			return edit(list+gone+items, 1, n+1, "old", "new", gone, "")
		}},
		{"script", 5000, func(n int) (string, string, int, int) {
			return thinned(list+"        |\n", "        echo %[1]d\n", n, 1)
		}},
		{"doubling-variables", 6, func(n int) (string, string, int, int) {
			nested := strings.Repeat("!Sub ['${V}${V}${V}', {V: ", n) + "!ImportValue old" + strings.Repeat("}]", n)
			return edit(list+"        "+nested, 1, 1, "old", "new")
		}},
		{"nested-json", 4, func(n int) (string, string, int, int) {
			nested := strings.Repeat(`!Sub ['["\"", ${V}]', {V: !If [C, '1', `, n) +
				"!ImportValue old" + strings.Repeat("]}]", n)
			return edit("Conditions: {C: !Equals [!Ref AWS::Region, a]}\n"+list+"        "+nested, 1, 1, "old", "new")
		}},
	}
}

func TestLargeInputs(t *testing.T) {
	for _, w := range workloads() {
		t.Run(w.name, func(t *testing.T) {
			before, after, wantChanges, wantDetails := w.make(10 * w.n)
			changes, details := compare(t, before, after), 0
			for _, c := range changes {
				details += len(c.Details)
			}
			if len(changes) != wantChanges || details != wantDetails {
				t.Errorf("%d changes with %d details, want %d with %d", len(changes), details, wantChanges, wantDetails)
			}
		})
	}
}

// BenchmarkCompare compares and writes each workload at two sizes, which shows how the time grows.
func BenchmarkCompare(b *testing.B) {
	for _, w := range workloads() {
		for _, n := range []int{w.n, 10 * w.n} {
			b.Run(fmt.Sprintf("%s/%d", w.name, n), func(b *testing.B) {
				before, after, _, _ := w.make(n)
				old, current := expand(b, before, eval.Everything), expand(b, after, eval.Everything)
				for b.Loop() {
					stacks := []diff.Stack{diff.Compare(b.Context(), diff.Sides{Before: old, After: current}, false)}
					if err := (render.Options{Format: render.Text}).Write(io.Discard, stacks); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
