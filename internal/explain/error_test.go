package explain_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfnx/cfnx/internal/cli"
	"github.com/cfnx/cfnx/internal/explain"
	"github.com/cfnx/cfnx/internal/testkit"
)

// run runs cfnx explain on a template.
func run(t testing.TB, template, stdin string, args ...string) (status int, stdout, stderr string) {
	name := filepath.Join(t.TempDir(), "template.yaml")
	testkit.Must(0, os.WriteFile(name, []byte(template), 0o666))
	var out, errs strings.Builder
	status = cli.Main(append([]string{"explain", name}, args...), strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

type messageCase struct {
	name, says, code, template string
	args                       []string
	line                       int
}

func messageCases() (cases []messageCase) {
	for _, file := range testkit.Must(txtar.ParseFile("testdata/messages.txtar")).Files {
		says, rest, _ := strings.Cut(string(file.Data), "\n=== ")
		header, template, _ := strings.Cut(rest, "\n")
		words := strings.Fields(header)
		isMarked := func(line string) bool { return strings.HasSuffix(line, " # here") }
		line := 1 + slices.IndexFunc(strings.Split(template, "\n"), isMarked)
		template = strings.ReplaceAll(template, " # here", "")
		cases = append(cases, messageCase{file.Name, says, words[0], template, words[1:], line})
	}
	return cases
}

// wrap breaks text at a width, in the middle of words, and joins the pieces.
func wrap(text string, width int, joint string) string {
	var pieces []string
	for piece := range slices.Chunk([]byte(text), width) {
		pieces = append(pieces, strings.TrimSpace(string(piece)))
	}
	return strings.Join(pieces, joint)
}

// printedForms returns a message as each tool shows it.
func printedForms(says string) map[string]string {
	quoted := string(testkit.Must(json.Marshal(says)))
	return map[string]string{
		"bare": says,
		"aws": "\nFailed to create the changeset: Waiter ChangeSetCreateComplete failed: " +
			"Waiter encountered a terminal failure state: " +
			"For expression \"Status\" we matched expected path: \"FAILED\" Status: FAILED. Reason: " + says + "\n",
		"cdk": "\x1b[31m ❌  app failed: Error: The stack named app failed creation, " +
			"it may need to be manually deleted from the AWS console: ROLLBACK_COMPLETE: " +
			says + "\x1b[39m\r\n    at deployStack (/app/index.js:1:2)\r\n",
		"rain": "Deploying template 'template.yaml' as stack 'app' in eu-west-1.\n" +
			"error creating changeset: " + wrap(says, 57, "\n"),
		"terraform": "╷\n│ Error: waiting for CloudFormation Stack (app) create: " +
			"failed to create CloudFormation stack, rollback requested (ROLLBACK_COMPLETE): [\"" +
			wrap(says+". Rollback requested by user.", 31, "\n│ ") +
			"\"]\n│\n│   with aws_cloudformation_stack.app,\n╵\n",
		"sam": fmt.Sprintf("%-26s%-26s%-26s%s\n%-26s%-26s%-26s%s\n%s\n",
			"ROLLBACK_IN_PROGRESS", "AWS::CloudFormation::Sta", "app", says[:min(len(says), 23)],
			"", "ck", "", wrap(says[min(len(says), 23):], 23, "\n"+strings.Repeat(" ", 78)),
			strings.Repeat("-", 100)),
		"console": "2027-01-02 10:00:00 UTC+0000\tapp\tROLLBACK_IN_PROGRESS\t-\t" +
			says + ". Rollback requested by user.\n",
		"change set": `{"StackName": "app", "ChangeSetId": "id", "Status": "FAILED", "StatusReason": ` + quoted + `}`,
		"events": `{"StackEvents": [{"StackName": "app", "LogicalResourceId": "app", ` +
			`"ResourceStatus": "ROLLBACK_IN_PROGRESS", "ResourceStatusReason": ` + quoted + `}]}`,
	}
}

func TestMessages(t *testing.T) {
	type first struct {
		Code, Severity string
		Line           int
	}
	for _, c := range messageCases() {
		t.Run(c.name, func(t *testing.T) {
			args := append([]string{"--error", "-", "--diagnostics", "json"}, c.args...)
			for form, text := range printedForms(c.says) {
				status, stdout, stderr := run(t, c.template, text, args...)
				var got first
				testkit.Must(0, json.NewDecoder(strings.NewReader(stdout)).Decode(&got))
				if got.Code != c.code || got.Line != c.line || stderr != "" {
					t.Fatalf("as %s: want %s at line %d first, got\n%s%s", form, c.code, c.line, stdout, stderr)
				}
				if hasError := strings.Contains(stdout, `"severity":"error"`); hasError != (status == 1) {
					t.Fatalf("as %s: exit status %d after\n%s", form, status, stdout)
				}
			}
		})
	}
}

func TestEveryMessageHasACase(t *testing.T) {
	var found []string
	for _, c := range messageCases() {
		found = append(found, explain.MessagesIn(c.says)...)
	}
	for _, text := range explain.KnownMessages() {
		if !slices.Contains(found, text) {
			t.Errorf("no case has the message %q", text)
		}
	}
}

func FuzzError(f *testing.F) {
	cases := messageCases()
	for i, c := range cases {
		f.Add(uint8(i), printedForms(c.says)["sam"])
		f.Add(uint8(i+1), c.says+" /Resources/Queue/Properties/0")
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		_, stdout, stderr := run(t, cases[int(which)%len(cases)].template, text, "--error", "-")
		if stdout+stderr == "" || strings.Contains(stdout, "[internal-error]") {
			t.Fatalf("got %q", stdout+stderr)
		}
	})
}

func TestAnEmptyTransformCallsNoMacro(t *testing.T) {
	const template = "Transform:\nResources: {Topic: {Type: AWS::SNS::Topic}}\n"
	_, out, _ := run(t, template, "", "--error", "Transformation data limit exceeded")
	if strings.Contains(out, "[possible-cause]") || !strings.Contains(out, "[macro-layout]") {
		t.Errorf("want the fault of the section, and no suspect:\n%s", out)
	}
}
