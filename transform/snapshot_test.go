package transform_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
	"github.com/google/go-cmp/cmp"
)

const queues = `Transform: AWS::LanguageExtensions
Parameters:
  Stage: {Type: String, Default: dev}
  Unused: {Type: String, Default: x}
Mappings:
  Sizes:
    dev: {Delay: 5, Zones: [a, b]}
Resources:
  Fn::ForEach::Queues:
    - Name
    - [Red, Blue]
    - ${Name}Queue:
        Type: AWS::SQS::Queue
        Metadata:
          Stage: !Ref Stage
          Delay: !FindInMap [Sizes, !Ref Stage, Delay]
          Zones: !FindInMap [Sizes, dev, Zones]
          List: [!Ref AWS::NoValue, !Ref Name]
          Fn::Transform: {Name: AWS::Include, Parameters: {Location: snippet.yaml}}
`

func TestOriginsGoBothWays(t *testing.T) {
	s := inMemory(t, transform.Options{}, "t.yaml", queues, "snippet.yaml", "\nOwner: me")
	root := testkit.Must(s.Expand(t.Context(), "t.yaml")).Root()
	for path, want := range map[string]string{
		"Type":              "t.yaml:13 t.yaml:13 map[Name:Blue] ",
		"Metadata.Stage":    "t.yaml:15 t.yaml:3 map[Name:Blue] ",
		"Metadata.Delay":    "t.yaml:16 t.yaml:7 map[Name:Blue] ",
		"Metadata.Zones[1]": "t.yaml:17 t.yaml:7 map[Name:Blue] ",
		"Metadata.List[0]":  "t.yaml:18 t.yaml:9 map[Name:Blue] ",
		"Metadata.Owner":    "snippet.yaml:2 snippet.yaml:2 map[Name:Blue] AWS::Include",
	} {
		o := root.Find("Resources.BlueQueue." + path).Origin()
		use, definition := o.Use, o.Definition
		got := fmt.Sprintf("%s:%d %s:%d %v %s", use.File, use.Line, definition.File, definition.Line, o.Bindings,
			o.Macro)
		if got != want {
			t.Errorf("%s comes from %q, want %q", path, got, want)
		}
	}
	for place, want := range map[[2]int]string{
		{16, 20}: "Resources.RedQueue.Metadata.Delay Resources.BlueQueue.Metadata.Delay",
		{3, 35}:  "Parameters.Stage.Default Resources.RedQueue.Metadata.Stage Resources.BlueQueue.Metadata.Stage",
		{7, 18}:  "Mappings.Sizes.dev.Delay Resources.RedQueue.Metadata.Delay Resources.BlueQueue.Metadata.Delay",
	} {
		var paths []string
		for _, n := range root.MadeFrom("t.yaml", place[0], place[1]) {
			paths = append(paths, n.Path())
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%v makes %q, want %q", place, got, want)
		}
	}
}

func TestAnExpansionRecordsWhatItRead(t *testing.T) {
	s := inMemory(t, transform.Options{}, "t.yaml", queues, "snippet.yaml", "Region: {Ref: 'AWS::Region'}")
	want := transform.Reads{
		Files:  []string{"snippet.yaml"},
		Inputs: []string{"AWS::Region", "Stage"},
		Macros: []string{"AWS::Include", "AWS::LanguageExtensions"},
	}
	if diff := cmp.Diff(want, testkit.Must(s.Expand(t.Context(), "t.yaml")).Reads()); diff != "" {
		t.Error(diff)
	}
}

func TestAnErrorLeavesThePartsThatCouldBeExpanded(t *testing.T) {
	s := inMemory(t, transform.Options{Parameters: map[string]string{"Stage": "prod"}},
		"t.yaml", queues, "snippet.yaml", "Owner: me")
	_, err := s.Expand(t.Context(), "t.yaml")
	failure, _ := errors.AsType[*transform.Error](err)
	var got []string
	for key, n := range failure.Partial.Find("/Resources/RedQueue/Metadata").Members() {
		got = append(got, fmt.Sprint(key, " ", n.Kind(), " ", n.Text(), len(n.Items())))
	}
	want := []string{"Stage string prod0", "Delay failed 0", "Zones list 2", "List list 1", "Owner string me0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	d := failure.Diagnostics[0]
	if got := fmt.Sprint(d.Line, d.Column, d.EndLine, d.EndColumn, d.Repeats); got != "16 37 16 47 [map[Name:Blue]]" {
		t.Errorf("the error is at %s", got)
	}
}

func TestFilesInMemoryHideThoseOnDisk(t *testing.T) {
	t.Chdir(t.TempDir())
	const parent = "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}}"
	testkit.Must(0, os.WriteFile("parent.yaml", []byte(parent), 0o666))
	testkit.Must(0, os.WriteFile("child.yaml", []byte("Resources: {A: {Type: AWS::SNS::Topic}}"), 0o666))
	unsaved := map[string][]byte{"child.yaml": []byte("Resources: {A: {Type: AWS::SNS::Topic, DependsOn: B}}")}
	for want, sources := range map[string]transform.Sources{
		"2 []":                    {Disk: true},
		"2 [reference-undefined]": {Disk: true, Memory: unsaved},
		"1 [nested-template]":     {Memory: map[string][]byte{"parent.yaml": []byte(parent)}},
	} {
		report := testkit.Must(testkit.Must(transform.Open(sources, transform.Options{})).Validate(t.Context(), "."))
		var codes []string
		for _, d := range report.Diagnostics {
			codes = append(codes, d.Code)
		}
		if got := fmt.Sprint(report.Stacks, codes); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASnapshotReadsEachFileOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(0, os.WriteFile("t.yaml", []byte(queues), 0o666))
	s := testkit.Must(transform.Open(transform.Sources{Disk: true}, transform.Options{}))
	for _, owner := range []string{"first", "second"} {
		testkit.Must(0, os.WriteFile("snippet.yaml", []byte("Owner: "+owner), 0o666))
		runtime.GC() // which drops the parsed template
		if got := testkit.Must(s.Expand(t.Context(), "t.yaml")).JSON(); !bytes.Contains(got, []byte(`"first"`)) {
			t.Errorf("got %s", got)
		}
	}
}

func TestMemoryIsConfinedToTheRoot(t *testing.T) {
	s := inMemory(t, transform.Options{Root: "app"},
		"app/t.yaml", strings.Replace(queues, "snippet.yaml", "../snippet.yaml", 1), "snippet.yaml", "Owner: me")
	if _, err := s.Expand(t.Context(), "app/t.yaml"); err == nil || !strings.Contains(err.Error(), "outside the root") {
		t.Errorf("got %v", err)
	}
}

// A countdown is a context that ends after it has been asked a number of times.
type countdown struct {
	context.Context
	left *atomic.Int64
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestEvaluationStopsWhenItsContextEnds(t *testing.T) {
	items := "[" + strings.Repeat("a, ", 49) + "a]"
	s := inMemory(t, transform.Options{}, "t.yaml",
		withProperty("["+strings.Repeat("!Join [x, "+items+"], ", 5000)+"]"))
	for name, run := range map[string]func(context.Context) error{
		"expand":   func(ctx context.Context) error { _, err := s.Expand(ctx, "t.yaml"); return err },
		"validate": func(ctx context.Context) error { _, err := s.Validate(ctx, "t.yaml"); return err },
		"diff":     func(ctx context.Context) error { _, err := s.Diff(ctx, "t.yaml", "t.yaml"); return err },
		"explain":  func(ctx context.Context) error { _, err := s.ExplainPath(ctx, "t.yaml", "A", false); return err },
	} {
		// A whole evaluation asks about 80 times, so a few more questions show that it did not go on.
		ctx := countdown{t.Context(), new(atomic.Int64)}
		ctx.left.Store(10)
		if err := run(ctx); !errors.Is(err, context.Canceled) || ctx.left.Load() < -15 {
			t.Errorf("%s gave %v, and asked %d more times", name, err, -ctx.left.Load())
		}
	}
}

const loop = `Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues: [Name, [Red, Blue], {"${Name}Queue": {Type: AWS::SQS::Queue}}]
`

func TestAnAbsentNodeIsEmpty(t *testing.T) {
	expanded := testkit.Must(transform.Expand(t.Context(), "t.yaml", []byte(loop), transform.Options{}))
	absent := expanded.Root().Find("Resources.Typo")
	if absent.Kind() != transform.KindNull || absent.Find("Type") != nil || absent.Items() != nil ||
		absent.Origin().Use.Line != 0 || absent.MadeFrom("t.yaml", 1, 1) != nil {
		t.Error("it has content")
	}
}

func TestTheKeyOfALoopsBodyLeadsToEachIteration(t *testing.T) {
	expanded := testkit.Must(transform.Expand(t.Context(), "./t.yaml", []byte(loop), transform.Options{}))
	var got []string
	for _, node := range expanded.Root().MadeFrom("t.yaml", 3, 47) {
		got = append(got, node.Path())
	}
	if want := []string{"Resources.RedQueue", "Resources.BlueQueue"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestASnapshotKeepsItsOwnCopyOfMemory(t *testing.T) {
	buffer := []byte(loop)
	sources := transform.Sources{Memory: map[string][]byte{"t.yaml": buffer}}
	s := testkit.Must(transform.Open(sources, transform.Options{}))
	clear(buffer)
	expanded := testkit.Must(s.Expand(t.Context(), "t.yaml"))
	if err := expanded.Write(io.Discard, transform.Layout{Format: "xml"}); err == nil {
		t.Error("an unknown format was accepted")
	}
}
