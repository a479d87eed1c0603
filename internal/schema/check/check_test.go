package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

func read(t testing.TB, text string) *tree.Node {
	t.Helper()
	var diags diag.Collector
	root := syntax.Read(source.NewFile("t.yaml", text), syntax.Template, &diags)
	if root == nil {
		t.Fatal(diags.Diagnostics())
	}
	return root
}

func resultOf(function *tree.Node) lang.Kind { return lang.FunctionOf(function).Result }

func run(t testing.TB, c Checker, resource *tree.Node) (found []*diag.Diagnostic) {
	t.Helper()
	c.Logic = logic.Conditions{}.Solver(nil)
	if c.ResultOf == nil {
		c.ResultOf = resultOf
	}
	c.Report = func(d *diag.Diagnostic) { found = append(found, d) }
	if err := c.Resource(tree.Root(resource)); err != nil {
		t.Fatal(err)
	}
	return found
}

func summary(found []*diag.Diagnostic) string {
	var lines []string
	for _, d := range found {
		path := strings.TrimPrefix(d.ExpandedPath().String(), "Properties.")
		lines = append(lines, strings.TrimSpace(fmt.Sprint(d.Severity(), " ", d.Code(), " ", path)))
	}
	return strings.Join(lines, "; ")
}

// Each line of cases.txt is a resource's type, its properties and the expected problems.
func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		resource, want, _ := strings.Cut(line, " => ")
		typ, properties, _ := strings.Cut(resource, " ")
		text := fmt.Sprintf("Type: %s\nCondition: Made\nProperties: %s", typ, properties)
		if got := summary(run(t, Checker{}, read(t, text))); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", resource, got, want)
		}
	}
}

func TestWording(t *testing.T) {
	for _, c := range []struct{ resource, underlined, message, help, aws string }{
		{
			"AWS::SQS::Queue\nProperties: {QueueNmae: a}", "QueueNmae",
			`AWS::SQS::Queue has no property "QueueNmae"`, `did you mean "QueueName"?`, "",
		},
		{
			"AWS::SQS::Queue\nProperties: {DelaySeconds: !If [C, 901, 0]}", "901",
			"DelaySeconds is 901, but must be from 0 to 900", "", "",
		},
		{
			"AWS::SQS::Queue\nProperties: {Tags: [{Value: a}]}", "{Value: a}",
			"Tags[0] lacks the required property Key", "", "Required property [Key] not found",
		},
		{
			"AWS::SQS::Queue\nProperties: {FifoQueue: maybe}", "maybe",
			`FifoQueue must be true or false, but is "maybe"`, "", "",
		},
		{
			"Custom::A\nProperties: {ServiceToken: !If [C, a, !Ref AWS::NoValue]}", "!If [C, a, !Ref AWS::NoValue]",
			"Custom::A lacks the required property ServiceToken in one branch of an Fn::If",
			"AWS::NoValue removes the property", "Required property [ServiceToken] not found",
		},
	} {
		found := run(t, Checker{}, read(t, "Type: "+c.resource))
		if len(found) != 1 {
			t.Fatalf("%s: %s", c.resource, summary(found))
		}
		if d := found[0]; d.Severity() != diag.Error || d.Span().Text() != c.underlined ||
			d.Message() != c.message || d.Help() != c.help || d.AWSMessage() != c.aws {
			t.Errorf("%s: %q is underlined in %+v", c.resource, d.Span().Text(), *d)
		}
	}
}

func TestFailedValuesPass(t *testing.T) {
	resource := read(t, "Type: AWS::IAM::Role")
	failed := tree.NewFailed(tree.Origin{})
	partly := read(t, "Path: /").With("AssumeRolePolicyDocument", failed).With("Tags", failed)
	for _, properties := range []*tree.Node{failed, partly} {
		if got := summary(run(t, Checker{}, resource.With("Properties", properties))); got != "" {
			t.Error(got)
		}
	}
}

func TestResultOf(t *testing.T) {
	c := Checker{ResultOf: func(*tree.Node) lang.Kind { return lang.List }}
	got := summary(run(t, c, read(t, "Type: AWS::SQS::Queue\nProperties: {QueueName: !Ref Names, Tags: !Ref Names}")))
	if want := "error property-type QueueName"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGivenSchemasMakeUnknownsErrors(t *testing.T) {
	dir := t.TempDir()
	widget := `{"typeName": "Acme::Shop::Widget", "additionalProperties": false,
		"properties": {"Size": {"enum": ["v1"]}}}`
	if err := os.WriteFile(filepath.Join(dir, "widget.json"), []byte(widget), 0o644); err != nil {
		t.Fatal(err)
	}
	set, err := schema.Load(source.Disk{}, dir)
	if err != nil {
		t.Fatal(err)
	}
	for resource, want := range map[string]string{
		"Type: Acme::Shop::Widget\nProperties: {Size: v2, Novelty: 1}": "error property-enum Size; " +
			"error property-unknown Novelty",
		"Type: Acme::Depot::Lorry": "error resource-type-unknown Type",
	} {
		if got := summary(run(t, Checker{Schemas: set}, read(t, resource))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func taggedRole(t testing.TB, tags int) *tree.Node {
	return read(t, "Type: AWS::IAM::Role\nProperties:\n  AssumeRolePolicyDocument: {}\n"+
		"  RoleName: orders-worker\n  Tags:\n"+
		strings.Repeat("  - {Key: cost-centre, Value: !If [C, platform, !Ref Team]}\n", tags))
}

func TestNoAllocationPerNode(t *testing.T) {
	c := Checker{Logic: logic.Conditions{}.Solver(nil), ResultOf: resultOf}
	c.Report = func(d *diag.Diagnostic) { t.Error(d) }
	role := tree.Root(taggedRole(t, 50))
	if n := testing.AllocsPerRun(5, func() { _ = c.Resource(role) }); n > 2 {
		t.Errorf("%v allocations for one resource", n)
	}
}

// Each resource has about 100 nodes, of which 22 meet a pattern.
func Benchmark500Resources(b *testing.B) {
	c := Checker{Logic: logic.Conditions{}.Solver(nil), ResultOf: resultOf}
	c.Report = func(d *diag.Diagnostic) { b.Fatal(d) }
	role := tree.Root(taggedRole(b, 10))
	b.ReportAllocs()
	for b.Loop() {
		for range 500 {
			_ = c.Resource(role)
		}
	}
}
