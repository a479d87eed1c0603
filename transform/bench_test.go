package transform_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnx/cfnx/internal/bench/workload"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
)

func expandToYAML(tb testing.TB, source []byte) []byte {
	template, err := transform.Expand(tb.Context(), "t.yaml", source, transform.Options{Region: "eu-west-1"})
	if err != nil {
		tb.Error(err)
		return nil
	}
	return template.YAML()
}

func TestEqualInputGivesEqualOutputFromManyGoroutines(t *testing.T) {
	source := []byte(workload.Service(10, 0))
	want := expandToYAML(t, source)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if !bytes.Equal(expandToYAML(t, source), want) {
				t.Error("the output differs")
			}
		})
	}
	all.Wait()
}

// A large template is evaluated in parts. That must not show, whichever part has a fault or reads an input first.
func TestTheNumberOfProcessorsDoesNotChangeAnExpansion(t *testing.T) {
	const warned = "!FindInMap [Sizes, Small, Name, {DefaultValue: a}]"
	const head = `Transform: AWS::LanguageExtensions
Parameters:
  Name: {Type: String, AllowedPattern: "[a-z]{1,9}"}
  Late: {Type: String}
Mappings: {Sizes: {small: {Name: a}}}
Resources:
`
	// It comes last, so that each part evaluates the condition, and finds its warning.
	const conditions = "Conditions: {IsOn: !Equals [a, " + warned + "], IsBroken: !Equals [a]}\n"
	const queue = "  Queue#: {Type: AWS::SQS::Queue, Condition: IsOn, Metadata: {Fn::ToJsonString: [#, !Ref Name]}}\n"
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, last := range []string{"!Ref Late", warned, "!FindInMap [No, such, key]", "!If [IsBroken, a, b]"} {
		text := head + workload.Repeat(1000, queue) + "  Last: {Type: AWS::SQS::Queue, Metadata: " + last + "}\n"
		if text += conditions; !strings.Contains(last, "IsBroken") {
			text = strings.Replace(text, ", IsBroken: !Equals [a]", "", 1)
		}
		expandOn := func(processors int) string {
			runtime.GOMAXPROCS(processors)
			template, err := transform.Expand(t.Context(), "t.yaml", []byte(text), transform.Options{})
			if failure, hasFailed := errors.AsType[*transform.Error](err); hasFailed {
				return fmt.Sprint(failure.Diagnostics, string(testkit.Must(json.Marshal(failure.Partial.Value()))))
			}
			return fmt.Sprint(template.Diagnostics, string(template.YAML()))
		}
		if difference := cmp.Diff(expandOn(1), expandOn(4)); difference != "" {
			t.Errorf("with %s:\n%s", last, difference)
		}
	}
}

// BenchmarkSnapshot opens a snapshot of files in memory, and uses it for one call.
func BenchmarkSnapshot(b *testing.B) {
	for _, size := range []int{20, 200} {
		sources := transform.Sources{Memory: map[string][]byte{
			"old.yaml": []byte(workload.Service(size, 0)),
			"new.yaml": []byte(workload.Service(size, 1)),
			// These have as many resources: 14 in each nested stack, and two for each switch.
			"old-parent.yaml": []byte(workload.Parent(size*5/14, 0)),
			"parent.yaml":     []byte(workload.Parent(size*5/14, 1)),
			"switches.yaml":   []byte(workload.Switches(size*5/2, 0)),
		}}
		for i := range size * 5 / 14 {
			sources.Memory[fmt.Sprintf("child%d.yaml", i)] = []byte(workload.Service(4, i))
		}
		run := func(name string, call func(*transform.Snapshot)) {
			b.Run(fmt.Sprintf("%s-%d", name, 5*size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					s := testkit.Must(transform.Open(sources, transform.Options{Region: "eu-west-1"}))
					call(s)
					s.Close()
				}
			})
		}
		run("Validate", func(s *transform.Snapshot) { testkit.Must(s.Validate(b.Context(), "new.yaml")) })
		run("Diff", func(s *transform.Snapshot) { testkit.Must(s.Diff(b.Context(), "old.yaml", "new.yaml")) })
		run("ValidateSwitches", func(s *transform.Snapshot) { testkit.Must(s.Validate(b.Context(), "switches.yaml")) })
		run("ValidateNested", func(s *transform.Snapshot) { testkit.Must(s.Validate(b.Context(), "parent.yaml")) })
		run("DiffNested", func(s *transform.Snapshot) {
			testkit.Must(s.Diff(b.Context(), "old-parent.yaml", "parent.yaml"))
		})
		run("Stacks", func(s *transform.Snapshot) { testkit.Must(s.Stacks(b.Context(), "parent.yaml")) })
		run("InspectValues", func(s *transform.Snapshot) {
			testkit.Must(s.Inspect("new.yaml", nil)).Values(b.Context(), "")
		})
		run("ExplainPath", func(s *transform.Snapshot) {
			testkit.Must(s.ExplainPath(b.Context(), "new.yaml", "Outputs", false))
		})
	}
}

// BenchmarkExpand reads, expands and writes a template, from as many goroutines as -cpu says.
func BenchmarkExpand(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"typical-100", workload.Service(20, 0)},
		{"typical-1000", workload.Service(200, 0)},
		{"loops-500", workload.Loops(10, 0)},
		{"loops-5000", workload.Loops(100, 0)},
		{"flat-460", workload.Flat(460, 0)},
	} {
		b.Run(c.name, func(b *testing.B) {
			source := []byte(c.source)
			b.ReportAllocs()
			b.RunParallel(func(each *testing.PB) {
				for each.Next() {
					expandToYAML(b, source)
				}
			})
		})
	}
}
