package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/lang"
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
	p.serverless, p.macro = slices.Contains(result.Pending, sam.Transform), result.PendingMacro()
	isOpen := func(section string) bool { return p.macro != "" || lang.IsUnfinished(result.Template.Get(section)) }
	p.names = isOpen("Resources") || isOpen("Parameters")
	p.conditions = isOpen("Conditions")
	p.mappings = isOpen("Mappings")
	return p
}

// adjust returns a diagnostic as it is worth giving, or nil. Before a macro that may change anything,
// a word that CloudFormation does not know may be the macro's, and no fault is certain.
func (p pending) adjust(d *diag.Diagnostic) *diag.Diagnostic {
	switch {
	case p.macro == "" || d.Code() == diag.RuleFailed:
		return d
	case d.Severity() != diag.Error || d.Code().Has(diag.UnknownName):
		return nil
	}
	return d.AsWarning().Detail("note", "this is an error unless "+p.macro+", which did not run, changes it")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
