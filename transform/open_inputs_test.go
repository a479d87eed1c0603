package transform_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
	"pgregory.net/rapid"
)

// These tests compare the answer for open inputs with brute force: one run for each combination of the inputs.

var allowed = map[string][]string{"Stage": {"dev", "qa", "prod"}, "Big": {"no1", "yes1"}, "Tier": {"a", "b"}}

type inputs = map[string]string

func combinations() []inputs {
	all := []inputs{{}}
	for _, name := range slices.Sorted(maps.Keys(allowed)) {
		var longer []inputs
		for _, in := range all {
			for _, value := range allowed[name] {
				longer = append(longer, with(in, inputs{name: value}))
			}
		}
		all = longer
	}
	return all
}

func with(base, top inputs) inputs {
	both := maps.Clone(base)
	maps.Copy(both, top)
	return both
}

// A sketch is a random template, as lines by slot. Drawing a slot again is an edit.
type sketch map[string]string

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

func randomTest(t *rapid.T, conditions, depth int) string {
	switch kind := rapid.IntRange(0, 4+3*min(depth, 1)).Draw(t, "test"); {
	case kind == 0 && conditions > 0:
		return fmt.Sprint("!Condition C", rapid.IntRange(0, conditions-1).Draw(t, "condition"))
	case kind == 1:
		return `!Equals [!Sub "${Stage}-${Tier}", ` + oneOf(t, "prod-a", "dev-b") + "]"
	case kind == 5:
		return "!Not [" + randomTest(t, conditions, depth-1) + "]"
	case kind > 5:
		a, b := randomTest(t, conditions, depth-1), randomTest(t, conditions, depth-1)
		return oneOf(t, "!And", "!Or") + " [" + a + ", " + b + "]"
	}
	name := oneOf(t, "Stage", "Big", "Tier")
	return "!Equals [!Ref " + name + ", " + oneOf(t, allowed[name]...) + "]"
}

func randomValue(t *rapid.T, depth int, leaves ...string) string {
	if depth == 0 || rapid.IntRange(0, 2).Draw(t, "leaf") > 0 {
		return oneOf(t, leaves...)
	}
	a, b := randomValue(t, depth-1, leaves...), randomValue(t, depth-1, leaves...)
	return "!If [" + oneOf(t, "C0", "C1", "C2") + ", " + a + ", " + b + "]"
}

var slots = []string{"C0", "C1", "C2", "dev", "qa", "prod", "rule", "collection", "body", "R0", "R1", "R2", "output"}

// draw fills one slot. Only if withFaults is set does it write what fails for some inputs.
func (s sketch) draw(t *rapid.T, slot string, withFaults bool) {
	condition := oneOf(t, "", "", ", Condition: C0", ", Condition: C1", ", Condition: C2")
	names := []string{"one", "two", "!Ref Stage", `!Sub "q-${Tier}"`, "!FindInMap [Names, !Ref Stage, Name]",
		"!Ref AWS::NoValue"}
	delays := []string{"1", "2", "!FindInMap [Names, !Ref Stage, Delay]"}
	if withFaults {
		delays = append(delays, "1000", "!Select [1, !FindInMap [Names, !Ref Stage, Items]]")
	}
	switch slot {
	case "C0", "C1", "C2":
		s[slot] = randomTest(t, int(slot[1]-'0'), 2)
	case "dev", "qa", "prod":
		delay := oneOf(t, ", Delay: 5", ", Delay: 6")
		if withFaults {
			delay = oneOf(t, delay, ", Delay: 999", "")
		}
		s[slot] = "{Name: " + oneOf(t, "one", "two", "qa") + delay + ", Items: " +
			oneOf(t, "['1']", "['1', '2']", "['2', '3']") + "}"
	case "rule":
		s[slot] = oneOf(t, "!Equals [a, a]", "!Or [!Equals [!Ref Stage, dev], !Equals [!Ref Big, yes1]]",
			"!Contains [[qa, prod], !Ref Stage]")
	case "collection":
		s[slot] = randomValue(t, 1, "['1']", "['1', '3']", "!FindInMap [Names, !Ref Stage, Items]")
	case "body":
		s[slot] = "{Type: AWS::SQS::Queue" + condition + ", Properties: {DelaySeconds: " +
			randomValue(t, 1, delays...) + ", RedrivePolicy: {deadLetterTargetArn: " + randomValue(t, 1, names...) +
			", maxReceiveCount: " + randomValue(t, 1, delays...) + "}}}"
	case "output":
		s[slot] = "{Value: " + randomValue(t, 2, "x", "!Ref Tier", "!Ref R0", "!Ref Loop1") + condition + "}"
	default:
		others := []string{"!GetAtt R0.QueueName", "!GetAtt R1.QueueName", "!GetAtt R2.QueueName"}
		if !withFaults {
			others = others[:slot[1]-'0']
		}
		s[slot] = fmt.Sprintf("{Type: AWS::SQS::Queue%s, Properties: {QueueName: %s, DelaySeconds: %s}}",
			condition, randomValue(t, 2, append(names, others...)...), randomValue(t, 1, delays...))
	}
}

func randomSketch(t *rapid.T, withFaults bool) sketch {
	s := sketch{"default": oneOf(t, ", Default: a", "")}
	for _, slot := range slots {
		s.draw(t, slot, withFaults)
	}
	return s
}

func (s sketch) text() []byte {
	text := `Transform: AWS::LanguageExtensions
Parameters:
  Stage: {Type: String, AllowedValues: [dev, qa, prod], Default: dev}
  Big: {Type: String, AllowedValues: [no1, yes1], Default: no1}
  Tier: {Type: String, AllowedValues: [a, b]<default>}
Rules:
  Rule: {Assertions: [{Assert: <rule>}]}
Mappings:
  Names:
    dev: <dev>
    qa: <qa>
    prod: <prod>
Conditions:
  C0: <C0>
  C1: <C1>
  C2: <C2>
Resources:
  R0: <R0>
  R1: <R1>
  R2: <R2>
  Fn::ForEach::Queues:
    - Item
    - <collection>
    - Loop${Item}: <body>
Outputs:
  Out: <output>
`
	for slot, line := range s {
		text = strings.Replace(text, "<"+slot+">", line, 1)
	}
	return []byte(text)
}

func openWith(files map[string][]byte, options transform.Options) *transform.Snapshot {
	return testkit.Must(transform.Open(transform.Sources{Memory: files}, options))
}

// A problem is a kind of finding at one place in the source.
type problem struct {
	code, file   string
	line, column int
}

func problemsOf(files map[string][]byte, name string, options transform.Options) map[problem][]transform.Diagnostic {
	found := map[problem][]transform.Diagnostic{}
	for _, d := range testkit.Must(openWith(files, options).Validate(context.Background(), name)).Diagnostics {
		p := problem{d.Code, d.File, d.Line, d.Column}
		found[p] = append(found[p], d)
	}
	return found
}

// givenOnly returns options with some inputs, and defaults for the rest. An input that has none stays open.
func (s sketch) givenOnly(in inputs) transform.Options {
	options := transform.Options{Parameters: in, Defaults: true}
	if s["default"] == "" {
		options.Open = []string{"Tier"}
	}
	return options
}

func isRefused(found map[problem][]transform.Diagnostic) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(found)), func(p problem) bool {
		return p.code == "rule-failed"
	})
}

func TestValidateAgreesWithTryingEveryInput(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := randomSketch(t, true)
		files := map[string][]byte{"t.yaml": s.text()}
		t.Logf("%s", files["t.yaml"])
		checkAgainstEveryInput(t, s, files, "t.yaml")
	})
}

// checkAgainstEveryInput compares what validation finds for open inputs with what it finds for each combination.
func checkAgainstEveryInput(t *rapid.T, s sketch, files map[string][]byte, name string) {
	withInputs := func(in inputs) map[problem][]transform.Diagnostic {
		return problemsOf(files, name, s.givenOnly(in))
	}
	want := map[problem]inputs{}
	for _, in := range combinations() {
		if found := withInputs(in); !isRefused(found) {
			for p := range found {
				want[p] = in
			}
		}
	}
	got := problemsOf(files, name, transform.Options{})
	for p, in := range want {
		if got[p] == nil {
			t.Errorf("missed %v, which shows with %v", p, in)
		}
	}
	for p, diagnostics := range got {
		if want[p] == nil {
			t.Errorf("invented %v: %v", p, diagnostics)
		}
		for _, d := range diagnostics {
			if withInputs(d.When)[p] == nil {
				t.Errorf("the witness %v does not show %v", d.When, p)
			}
		}
	}
}

// gravities orders what can happen to an entry. A rename counts as a removal and an addition.
func gravities(changes []transform.Change) map[string]int {
	found := map[string]int{}
	for _, c := range changes {
		gravity := map[string]int{"no": 1, "maybe": 2, "yes": 3}[c.Replacement]
		switch {
		case c.Section != "Resources" && c.Section != "Outputs":
			continue
		case c.Action == "rename":
			found[c.From], gravity = 4, 1
		case c.Action == "remove" || c.MayBeRemoved:
			gravity = 4
		}
		found[c.ID] = max(found[c.ID], gravity)
	}
	return found
}

func TestDiffAgreesWithTryingEveryInput(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		old := randomSketch(t, false)
		edited := maps.Clone(old)
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			edited.draw(t, oneOf(t, slots...), false)
		}
		files := map[string][]byte{"old.yaml": old.text(), "new.yaml": edited.text()}
		t.Logf("%s\n%s", files["old.yaml"], files["new.yaml"])
		changesWith := func(options transform.Options) []transform.Change {
			comparison := testkit.Must(openWith(files, options).Diff(context.Background(), "old.yaml", "new.yaml"))
			if transform.HasErrors(comparison.Diagnostics) {
				t.Fatalf("with %v: %v", options.Parameters, comparison.Diagnostics)
			}
			return comparison.Stacks()[0].Changes
		}
		want := map[string]int{}
		for _, in := range combinations() {
			given := old.givenOnly(in)
			if !isRefused(problemsOf(files, "old.yaml", given)) && !isRefused(problemsOf(files, "new.yaml", given)) {
				for id, gravity := range gravities(changesWith(given)) {
					want[id] = max(want[id], gravity)
				}
			}
		}
		changes := changesWith(transform.Options{})
		if got := gravities(changes); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		for _, c := range changes {
			shown := gravities(changesWith(old.givenOnly(c.When)))
			id := cmp.Or(c.From, c.ID)
			if shown[id] != gravities([]transform.Change{c})[id] {
				t.Errorf("the witness %v does not show the change to %s", c.When, id)
			}
		}
	})
}

// switches returns a template with forty switches, and a queue whose name has a part for each of them.
func switches(last string) []byte {
	var parameters, conditions, parts strings.Builder
	for i := range 40 {
		fmt.Fprintf(&parameters, "  S%d: {Type: String, Default: a, AllowedValues: [a, b]}\n", i)
		fmt.Fprintf(&conditions, "  C%d: !Equals [!Ref S%[1]d, b]\n", i)
		fmt.Fprintf(&parts, "!If [C%d, x, z], ", i)
	}
	const format = "Parameters:\n%sConditions:\n%sResources:\n" +
		"  Q: {Type: AWS::SQS::Queue, Properties: {QueueName: !Join ['', [%s%s]]}}\n"
	return fmt.Appendf(nil, format, &parameters, &conditions, &parts, last)
}

func TestPastTheBoundTheAnswerIsPossibly(t *testing.T) {
	files := map[string][]byte{"old.yaml": switches("a"), "new.yaml": switches("!If [C0, a, a]")}
	s := openWith(files, transform.Options{})
	found := testkit.Must(s.Validate(t.Context(), "old.yaml")).Diagnostics
	if len(found) != 1 || found[0].Code != "not-all-tried" {
		t.Errorf("validate finds %v", found)
	}
	changes := testkit.Must(s.Diff(t.Context(), "old.yaml", "new.yaml")).Stacks()[0].Changes
	if len(changes) != 1 || !changes[0].Possible || changes[0].Replacement != "maybe" {
		t.Errorf("diff finds %v", changes)
	}
}

func TestDiffFindsTheErrorsThatValidateFindsOnlyOnTheNewSide(t *testing.T) {
	checkFewer(t, "150")
	rapid.Check(t, func(t *rapid.T) {
		old := randomSketch(t, false)
		edited, slot := maps.Clone(old), oneOf(t, "R0", "R1", "R2")
		edit := oneOf(t, "DelaySeconds: 1>DelaySeconds: 1000", "one>two", "two>one")
		from, to, _ := strings.Cut(edit, ">")
		edited[slot] = strings.Replace(old[slot], from, to, 1)
		files := map[string][]byte{"old.yaml": old.text(), "new.yaml": edited.text()}
		t.Logf("%s\n%s", files["old.yaml"], files["new.yaml"])
		s := openWith(files, transform.Options{})
		hasErrors := func(name string) bool {
			return transform.HasErrors(testkit.Must(s.Validate(context.Background(), name)).Diagnostics)
		}
		findings := testkit.Must(s.Diff(context.Background(), "old.yaml", "new.yaml")).Stacks()[0].Findings
		if want := hasErrors("new.yaml"); !hasErrors("old.yaml") && want != (len(findings) > 0) {
			t.Errorf("validate finds errors: %v; diff finds %v", want, findings)
		}
	})
}
