package targets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
)

// accounts lets the cases write @1 and @2 for account ids.
var accounts = []string{"@1", "011111111111", "@2", "222222222222"}

func describe(text string) string {
	var diags diag.Collector
	document := paramfile.Parse("f", source.NewFile("f", strings.NewReplacer(accounts...).Replace(text)))
	document.Report(&diags)
	var parts []string
	for _, target := range Read(document.Root, document.File.Span(0, 0), &diags) {
		part := strings.TrimSpace(target.Account + "/" + target.Region + " " + target.Stack.Name)
		for _, given := range target.Overrides {
			part += " " + given.Name + "=" + given.Value
		}
		parts = append(parts, part)
	}
	for _, d := range diags.Diagnostics() {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s: %s %s", d.Severity(), d.Message(), d.Help())))
	}
	return strings.Join(parts, "; ")
}

func TestRead(t *testing.T) {
	const (
		summary  = `{"Account": "@1", "Region": "eu", "Status": "CURRENT", "New": 1}`
		instance = `{"StackInstance": {"Account": "@1", "Region": "eu",
			"StackId": "arn:aws:cloudformation:eu:@1:stack/S/1",
			"ParameterOverrides": [{"ParameterKey": "A", "ParameterValue": "b"}]}}`
	)
	for _, c := range []struct{ name, text, want string }{
		{"listing", `{"Summaries": [` + summary + `]}`, "@1/eu"},
		{"listing with few fields",
			`{"Summaries": [{"Account": "@1", "Region": "eu", "LastOperationId": "x"}]}`, "@1/eu"},
		{"queried listing", `[` + summary + `]`, "@1/eu"},
		{"one page", `{"Summaries": [` + summary + `], "NextToken": "x"}`,
			"@1/eu; warning: this listing is one page of several, so some instances are left out " +
				"run list-stack-instances again without --max-items or --no-paginate"},
		{"all pages", `[{"Summaries": [` + summary + `], "NextToken": "x"}, {"Summaries": [], "NextToken": null}]`,
			"@1/eu"},
		{"instance", instance, "@1/eu S A=b"},
		{"listing and instance", `[` + summary + `,` + instance + `]`, "@1/eu S A=b"},
		{"product", "- {accounts: [@1, @2], regions: [eu, us], parameters: {A: 1.10}}",
			"@1/eu A=1.10; @1/us A=1.10; @2/eu A=1.10; @2/us A=1.10"},
		{"exception", "- {accounts: [@1, @2], region: eu, overrides: {A: a}}\n" +
			"- {account-id: @2, Region: eu, parameter_overrides: [A=b]}", "@1/eu A=a; @2/eu A=a A=b"},
		{"wrapped", "targets:\n- {AccountIds: @1, regions: eu}", "@1/eu"},
		{"one entry", "accounts: [@1]\nregions: [eu]", "@1/eu"},
		{"names", "- @1/eu", "@1/eu"},
		{"regions alone", "- regions: [eu, us]", "/eu; /us"},
		{"none", `{"Summaries": []}`, "error: no stack instances are listed list at least one account or region"},
		{"misspelt", "- {acounts: [@1], regions: [eu]}",
			`error: a target has no key "acounts" did you mean "accounts"?`},
		{"beside targets", "targets: [@1/eu]\nparameters: {A: b}",
			`error: a targets file has no key "parameters" its keys are targets`},
		{"no place", "- parameters: {A: b}", "error: a target needs an account or a region"},
		{"no regions", "- {account: @1, regions: []}", `error: "regions" is empty`},
		{"short account", "- {account: 1234, regions: [eu, us]}",
			"error: an account id must be 12 digits, with any zeros at the start"},
		{"other output", `{"Stacks": []}`, "error: this output lists no stack instances " +
			"give it to --parameters, and that of list-stack-instances to --targets"},
	} {
		if got, want := describe(c.text), strings.NewReplacer(accounts...).Replace(c.want); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", c.name, got, want)
		}
	}
}

func TestEachAdvisedKeyIsRead(t *testing.T) {
	for _, key := range EntryKeys {
		if got := describe(fmt.Sprintf("- {%s: x}", key)); strings.Contains(got, "has no key") {
			t.Errorf("%s: %s", key, got)
		}
	}
}

func TestAHugeProductIsRefused(t *testing.T) {
	var ids, regions []string
	for i := range 20_000 {
		ids, regions = append(ids, fmt.Sprintf("%012d", i)), append(regions, fmt.Sprint("r", i))
	}
	got := describe("- {accounts: [" + strings.Join(ids, ",") + "], regions: [" + strings.Join(regions, ",") + "]}")
	if !strings.HasPrefix(got, "error: a stack set may have at most 100000 instances") {
		t.Errorf("got %.200s", got)
	}
}
