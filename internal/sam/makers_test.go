package sam_test

import (
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestMakerOf(t *testing.T) {
	const text = `
Named: {Properties: {Events: {Get: {Type: Api, Properties: {RestApiId: Other}}}}}
Web: {Properties: {Events: {Get: {Type: Api}}}}
WebHook: {Properties: {Events: {Post: {Type: Api}}}}
WebHookRefused: {}
Fn::ForEach::Jobs: [Item, [A, B], {"Job${Item}Worker": {}}]
`
	resources := syntax.Read(source.NewFile("t.yaml", text), syntax.Snippet, &diag.Collector{})
	mayMake := func(m tree.Member) bool { return m.Name() != "WebHookRefused" }
	for id, want := range map[string]string{
		"Web":                        "Web",
		"WebRole":                    "Web",
		"WebHookRefusedRole":         "WebHook",
		"ServerlessRestApiProdStage": "Web",
		"ServerlessHttpApi":          "",
		"JobAWorkerRole":             "Job${Item}Worker",
		"JobARole":                   "",
	} {
		if got := sam.MakerOf(id, resources, mayMake).Name(); got != want {
			t.Errorf("the maker of %s is %q, want %q", id, got, want)
		}
	}
}
