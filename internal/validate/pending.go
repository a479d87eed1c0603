package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/sam"
)

// pending is what has yet to happen to the template.
type pending struct {
	serverless bool
	// macro is an entry of Transform that may change anything.
	macro string
	// These are set where entries may be missing, because a loop has failed or a macro would add them.
	// Names are those of resources and parameters.
	names, conditions, mappings bool
}

func pendingIn(result *engine.Result) (p pending) {
	for _, entry := range result.Template.Get("Transform").OneOrMany() {
		switch name := entry.Text() + entry.Get("Name").Text(); {
		case name == sam.Transform:
			p.serverless = true
		case name != "" && name != "AWS::CodeDeployBlueGreen" && !strings.HasPrefix(name, "AWS::SecretsManager-"):
			p.macro = name
		}
	}
	if isUnfinished(result.Template) && p.macro == "" && len(result.Pending) > 0 {
		p.macro = result.Pending[len(result.Pending)-1]
	}
	isOpen := func(section string) bool { return p.macro != "" || isUnfinished(result.Template.Get(section)) }
	p.names = isOpen("Resources") || isOpen("Parameters")
	p.conditions = isOpen("Conditions")
	p.mappings = isOpen("Mappings")
	return p
}

// weigh reports whether a diagnostic is still worth giving. Before a macro that may change anything,
// a word that CloudFormation does not know may be the macro's, and no fault is certain.
func (p pending) weigh(d *diag.Diagnostic) bool {
	switch {
	case p.macro == "" || d.Code == codeRuleFailed:
		return true
	case d.Severity != diag.Error || strings.HasSuffix(string(d.Code), "-unknown") || strings.HasSuffix(string(d.Code), "-undefined"):
		return false
	}
	d.Severity = diag.Warning
	d.Details = append(d.Details, diag.Detail{Label: "note", Text: "this is an error unless " + p.macro + ", which did not run, changes it"})
	return true
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
