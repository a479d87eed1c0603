package transform_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
)

// usesOfAccount copy the account, compare it, name it, and take it apart.
var usesOfAccount = []string{
	"plain", "!Ref AWS::AccountId", `!Sub "a-${AWS::AccountId}"`, `!Sub "b-${AWS::AccountId}-${Stage}"`,
	`!Sub "Not Valid ${AWS::AccountId}"`, `!Join ["-", [a, !Ref AWS::AccountId]]`, "!If [IsMain, main, other]",
	`!FindInMap [Names, !Ref AWS::AccountId, Name, {DefaultValue: none}]`, "!Ref Owner", `!Sub "a-${Owner}"`,
	`{Fn::Base64: !Ref AWS::AccountId}`, `!Select [0, !Split ["2", !Ref AWS::AccountId]]`,
	`!Select [1, !Split ["-", !Sub "a-${AWS::AccountId}"]]`, `{Fn::ToJsonString: {Key: !Ref AWS::AccountId}}`,
	`!Sub '{"${AWS::AccountId}": "${Stage}"}'`,
	`!Sub "` + strings.Repeat("x", 115) + `${AWS::AccountId} "`,
}

var accounts = []string{"111111111111", "122222222222", "333323333333", "044444444444", "555555555555"}

func accountTemplate(t *rapid.T, named string) []byte {
	use := func() string { return rapid.SampledFrom(usesOfAccount).Draw(t, "use") }
	return fmt.Appendf(nil, `
Transform: AWS::LanguageExtensions
Parameters: {Stage: {Type: String, Default: dev, AllowedValues: [dev, prod]}, Owner: {Type: String}}
Mappings: {Names: {%[1]q: {Name: known}}}
Conditions: {IsMain: !Equals [!Ref AWS::AccountId, %[1]q]}
Resources:
  Bucket: {Type: AWS::S3::Bucket, Properties: {BucketName: %s}}
  Policy: {Type: AWS::Logs::ResourcePolicy, Properties: {PolicyName: p, PolicyDocument: %s}}
`, named, use(), use())
}

// TestAccountsShareWorkExactly compares a run over several environments with one run for each.
func TestAccountsShareWorkExactly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SampledFrom(append(slices.Clone(accounts), "999999999999", "999999999999"))
		named, config := some.Draw(t, "named"), "stacks:\n- template: '*.yaml'\n  environments:\n"
		owner := some.Draw(t, "owner")
		for _, account := range accounts {
			config += fmt.Sprintf("    e%s: {region: eu-west-1, account-id: '%[1]s', open-parameters: [Stage], "+
				"parameters: {Owner: '%s'}}\n", account, owner)
		}
		files := map[string][]byte{"cfnx.yaml": []byte(config)}
		files["a.yaml"], files["b.yaml"] = accountTemplate(t, named), accountTemplate(t, named)
		describe := func(environment string) (lines []string) {
			sources := transform.Sources{Memory: files, Environment: environment}
			snapshot := testkit.Must(transform.Open(sources, transform.Options{}))
			for _, stack := range testkit.Must(snapshot.Diff(t.Context(), "a.yaml", "b.yaml")).Stacks() {
				lines = append(lines, string(testkit.Must(json.Marshal(stack))))
			}
			return lines
		}
		var alone []string
		for _, account := range accounts {
			alone = append(alone, describe("e"+account)...)
		}
		if difference := cmp.Diff(alone, describe(""), cmpopts.SortSlices(strings.Compare)); difference != "" {
			t.Fatal(difference)
		}
	})
}
