package transform_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
	"pgregory.net/rapid"
)

// These tests split a random template into a root and two nested stacks, which read each other through outputs.

var nestingSlots = []string{"gate", "stage", "tier", "address"}

func (s sketch) drawNesting(t *rapid.T, slot string) {
	switch slot {
	case "gate":
		s["kind"] = cmp.Or(s["kind"], oneOf(t, "Stack", "Stack", "StackSet")) // an edit keeps the kind
		s[slot] = oneOf(t, "", "Condition: C0", "Condition: C2")
	case "stage":
		s[slot] = randomValue(t, 1, "!Ref Stage", "!Ref Stage", "prod", "!GetAtt First.Outputs.Stage")
	case "tier":
		s[slot] = randomValue(t, 1, "!Ref Tier", "b")
	case "address":
		s[slot] = randomValue(t, 1, "first.yaml", "first.yaml", "other.yaml")
	default:
		s.draw(t, slot, false)
	}
}

// split adds the files of the application to a folder.
func (s sketch) split(files map[string][]byte, folder string) {
	head, _, _ := strings.Cut(string(s.text()), "Resources:")
	start, end := strings.Index(head, "Rules:"), strings.Index(head, "Mappings:")
	childHead := head[:start] + head[end:]
	inRoot := strings.NewReplacer("R0.QueueName", "First.Outputs.Name", "R1.QueueName", "Second.Outputs.Name")
	if s["gate"] != "" || s["kind"] == "StackSet" { // nothing may read such a stack
		inRoot = strings.NewReplacer("R0.QueueName", "First.Outputs.Name", "R1.QueueName", "First.Outputs.Stage")
	}
	_, head, _ = strings.Cut(head, "\n") // without the transform, a trial can tell which stacks it needs
	argument := "\n        %s: %s"
	if s["kind"] == "StackSet" {
		argument = "\n        - {ParameterKey: %s, ParameterValue: %s}"
	}
	arguments := fmt.Sprintf(strings.Repeat(argument, 4), "Stage", cmp.Or(s["stage"], "!Ref Stage"), "Big", "!Ref Big",
		"Tier", cmp.Or(s["tier"], "!Ref Tier"), "Earlier", "!GetAtt First.Outputs.Name")
	if s["kind"] == "StackSet" {
		arguments += "\n      StackSetName: second\n      PermissionModel: SELF_MANAGED"
	}
	files[folder+"/root.yaml"] = []byte(head + `Resources:
  R2: ` + inRoot.Replace(s["R2"]) + `
  Second:
    Type: AWS::CloudFormation::` + cmp.Or(s["kind"], "Stack") + `
    ` + s["gate"] + `
    Properties:
      TemplateURL: second.yaml
      Parameters:` + arguments + `
  First:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: ` + cmp.Or(s["address"], "first.yaml") + `
      Parameters: {Stage: !Ref Stage, Big: !Ref Big, Tier: !Ref Tier}
`)
	files[folder+"/first.yaml"] = []byte(childHead + `Resources:
  R0: ` + s["R0"] + `
Outputs:
  Name: {Value: !GetAtt R0.QueueName}
  Stage: {Value: !If [C1, qa, !Ref Stage]}
`)
	files[folder+"/other.yaml"] = []byte(childHead + `Resources:
  R0: {Type: AWS::SQS::Queue, Properties: {QueueName: !If [C2, one, two], DelaySeconds: 1}}
Outputs:
  Name: {Value: !GetAtt R0.QueueName}
  Stage: {Value: !If [C0, dev, !Ref Stage]}
`)
	childHead = strings.Replace(childHead, "Parameters:", "Parameters:\n  Earlier: {Type: String}", 1)
	files[folder+"/second.yaml"] = []byte(childHead + `Resources:
  R1: ` + strings.ReplaceAll(s["R1"], "!GetAtt R0.QueueName", "!Ref Earlier") + `
  Fn::ForEach::Queues:
    - Item
    - ` + s["collection"] + `
    - Loop${Item}: ` + s["body"] + `
Outputs:
  Name: {Value: !GetAtt R1.QueueName}
`)
}

// queueChanges returns the changes to the queues of all stacks, whose ids are distinct.
func queueChanges(t *rapid.T, files map[string][]byte, name string, options transform.Options) []transform.Change {
	comparison := testkit.Must(openWith(files, options).Diff(context.Background(), "old/"+name, "new/"+name))
	if transform.HasErrors(comparison.Diagnostics) {
		t.Fatalf("with %v: %v", options.Parameters, comparison.Diagnostics)
	}
	var changes []transform.Change
	for _, s := range comparison.Stacks() {
		changes = append(changes, s.Changes...)
	}
	return slices.DeleteFunc(changes, func(c transform.Change) bool { return c.Type != "AWS::SQS::Queue" })
}

func randomEdit(t *rapid.T, more []string) (old sketch, files map[string][]byte) {
	old = randomSketch(t, false)
	for _, slot := range more {
		old.drawNesting(t, slot)
	}
	edited := maps.Clone(old)
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		edited.drawNesting(t, oneOf(t, slices.Concat(slots, more)...))
	}
	files = map[string][]byte{"old/whole.yaml": old.text(), "new/whole.yaml": edited.text()}
	old.split(files, "old")
	edited.split(files, "new")
	t.Logf("%v\n%v", old, edited)
	return old, files
}

// checkFewer makes a slow property run with fewer examples, unless the command line asks for a number.
func checkFewer(t *testing.T, count string) {
	if checks := flag.Lookup("rapid.checks").Value; checks.String() == usualChecks {
		_ = checks.Set(count)
		t.Cleanup(func() { _ = checks.Set(usualChecks) })
	}
}

func TestNestedStacksChangeAsOneTemplateDoes(t *testing.T) {
	checkFewer(t, "150")
	rapid.Check(t, func(t *rapid.T) {
		_, files := randomEdit(t, nil)
		options := transform.Options{Parameters: rapid.SampledFrom(combinations()).Draw(t, "inputs")}
		changesOf := func(name string) map[string]int {
			return gravities(queueChanges(t, files, name, options))
		}
		if isRefused(problemsOf(files, "old/whole.yaml", options)) ||
			isRefused(problemsOf(files, "new/whole.yaml", options)) {
			return
		}
		if got, want := changesOf("root.yaml"), changesOf("whole.yaml"); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestNestedDiffAgreesWithTryingEveryInput(t *testing.T) {
	checkFewer(t, "150")
	rapid.Check(t, func(t *rapid.T) {
		old, files := randomEdit(t, nestingSlots)
		want := map[string]int{}
		for _, in := range combinations() {
			given := old.givenOnly(in)
			if !isRefused(problemsOf(files, "old/whole.yaml", given)) &&
				!isRefused(problemsOf(files, "new/whole.yaml", given)) {
				for id, gravity := range gravities(queueChanges(t, files, "root.yaml", given)) {
					want[id] = max(want[id], gravity)
				}
			}
		}
		changes := queueChanges(t, files, "root.yaml", transform.Options{})
		if got := gravities(changes); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		for _, c := range changes {
			shown := gravities(queueChanges(t, files, "root.yaml", old.givenOnly(c.When)))
			if id := cmp.Or(c.From, c.ID); shown[id] != gravities([]transform.Change{c})[id] {
				t.Errorf("the witness %v does not show the change to %s", c.When, id)
			}
		}
	})
}

func TestNestedValidateAgreesWithTryingEveryInput(t *testing.T) {
	checkFewer(t, "150")
	rapid.Check(t, func(t *rapid.T) {
		s, files := randomSketch(t, false), map[string][]byte{}
		for _, slot := range nestingSlots {
			s.drawNesting(t, slot)
		}
		for _, slot := range []string{"dev", "qa", "prod", "body"} {
			s.draw(t, slot, true)
		}
		s.split(files, "app")
		// The first stack may refuse a value that the root allows, or take any text.
		const both = ", AllowedValues: [a, b]"
		tiers := oneOf(t, both, ", AllowedValues: [a]", "")
		files["app/first.yaml"] = bytes.Replace(files["app/first.yaml"], []byte(both), []byte(tiers), 1)
		t.Logf("%v\n%s", s, tiers)
		checkAgainstEveryInput(t, s, files, "app/root.yaml")
	})
}

func TestNestedDiffFindsTheErrorsThatValidateFindsOnlyOnTheNewSide(t *testing.T) {
	checkFewer(t, "150")
	rapid.Check(t, func(t *rapid.T) {
		old, files := randomSketch(t, false), map[string][]byte{}
		for _, slot := range nestingSlots {
			old.drawNesting(t, slot)
		}
		edited := maps.Clone(old)
		for range rapid.IntRange(1, 2).Draw(t, "edits") {
			slot := oneOf(t, "R0", "R1", "R2")
			from, to, _ := strings.Cut(oneOf(t, "DelaySeconds: 1>DelaySeconds: 1000", "Seconds: 2>Seconds: 3"), ">")
			edited[slot] = strings.Replace(edited[slot], from, to, 1)
		}
		old.split(files, "old")
		edited.split(files, "new")
		t.Logf("%v\n%v", old, edited)
		s := openWith(files, transform.Options{})
		countRanges := func(diagnostics []transform.Diagnostic) int {
			isOther := func(d transform.Diagnostic) bool { return d.Code != "property-range" }
			return len(slices.DeleteFunc(diagnostics, isOther))
		}
		got := 0
		for _, stack := range testkit.Must(s.Diff(context.Background(), "old/root.yaml", "new/root.yaml")).Stacks() {
			got += countRanges(slices.Concat(stack.Findings, stack.Warnings))
		}
		want := countRanges(testkit.Must(s.Validate(context.Background(), "new/root.yaml")).Diagnostics)
		if got != want {
			t.Errorf("validate finds %d values out of range; diff finds %d", want, got)
		}
	})
}
