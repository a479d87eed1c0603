package validate_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/validate"
)

// application draws a root and a child that may use their account and their stack's name in several ways.
func application(t *rapid.T) map[string][]byte {
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	value := func() string {
		return oneOf("plain", "plain", "plain", "!Ref Stage", "!Ref Stage", "!Ref AWS::AccountId",
			"!Ref AWS::StackName", `{Ref: !Sub "AWS::${Word}"}`, "!If [IsBig, !Ref AWS::AccountId, plain]",
			"!ImportValue plain", `!Sub "a-${AWS::AccountId}"`, `!Sub "A ${AWS::AccountId}"`, `"333333333333"`,
			"{Fn::Base64: !Ref AWS::AccountId}")
	}
	template := func(more string) []byte {
		return fmt.Appendf(nil, `
Transform: AWS::LanguageExtensions
Parameters:
  Stage: {Type: String, AllowedValues: [dev, prod], Default: dev}
  Word: {Type: String, AllowedValues: [AccountId], Default: AccountId}
  Big: {Type: String, AllowedValues: [a, b], Default: a}
Mappings: {Days: {dev: {N: 1}, plain: {N: 1}, "111111111111": {N: 1}, one: {N: 1}}}
Conditions: {IsBig: !Equals [!Ref Big, b]}
Rules: {R: {Assertions: [Assert: !Not [!Equals [%s, "222222222222"]]]}}
Outputs: {Out: {Value: x, Export: {Name: %s}}}
Resources:
  Bucket: {Type: AWS::S3::Bucket, Properties: {BucketName: %s}}
  Logs: {Type: AWS::Logs::LogGroup, Properties: {RetentionInDays: !FindInMap [Days, %s, N]}}
  %s`, oneOf("a", "b", "c", "!Ref AWS::AccountId"), value(), value(), value(), more)
	}
	config := "stacks:\n- template: root.yaml\n  environments:\n"
	for i := range rapid.IntRange(2, 5).Draw(t, "environments") {
		config += fmt.Sprintf("    e%d: {region: %s, account-id: %q, stack-name: %s, open-parameters: [Big], "+
			"parameters: {%s}}\n", i, oneOf("eu-west-1", "eu-west-1", "us-east-1"),
			oneOf("111111111111", "222222222222", "333333333333", "444444444444", "555555555555"), oneOf("one", "two"),
			oneOf("Stage: dev", "Stage: dev", "Stage: prod", "Stage: bad", "Unknown: x"))
	}
	root := template(oneOf("", "Child: {Type: AWS::CloudFormation::Stack, "+
		"Properties: {TemplateURL: child.yaml, Parameters: {Big: !Ref Big}}}"))
	return map[string][]byte{"cfnx.yaml": []byte(config), "child.yaml": template(""), "root.yaml": root}
}

func TestSharedChecksFindWhatSeparateOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := application(t)
		report := func(isShared bool) string {
			s := deploy.Open(source.Memory(files), project.Options{}, nil)
			g := testkit.Must(s.Plan(t.Context(), nil, false))
			if len(g.Deployments) < 2 {
				t.Fatalf("the project file was not read: %v", g.Problems)
			}
			for i, d := range g.Deployments {
				if !isShared { // this changes nothing, but makes the settings differ
					d.Settings.Secrets = []string{"Absent" + strconv.Itoa(i)}
				}
			}
			var text strings.Builder
			for _, d := range validate.Findings(g.Report(validate.Graph(t.Context(), g, nil).Found)) {
				text.WriteString(d.Text(false))
			}
			return text.String()
		}
		if difference := cmp.Diff(report(false), report(true)); difference != "" {
			t.Fatal(difference)
		}
	})
}
