package link

import (
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/sam"
)

// The words without which a template's own text ties it to no other stack.
const (
	importValue    = "ImportValue"
	getStackOutput = "GetStackOutput"
	export         = "Export"
)

// otherFiles are the words with which a template brings in text from other files.
var otherFiles = []string{"AWS::CloudFormation::Stack", sam.TypePrefix + "Application", "AWS::Include"}

func mayUse(t *deploy.Template) bool { return t.MayName(importValue) || t.MayName(getStackOutput) }

func anyMayName(g *deploy.Graph, names ...string) bool {
	return slices.ContainsFunc(g.Sets(), func(set []*deploy.Deployment) bool {
		return slices.ContainsFunc(names, set[0].Source.MayName)
	})
}

// Screen returns a test for the expansions of a graph that are worth reading. It only searches the templates' text.
func Screen(g *deploy.Graph) func(*deploy.Expansion) bool {
	// Any stack has outputs. An import needs an export, and an export needs an import or a child with its name.
	readsOutputs := anyMayName(g, getStackOutput)
	isWanted := anyMayName(g, importValue) && anyMayName(g, export) || anyMayName(g, otherFiles...)
	takesPart := func(x *deploy.Expansion) bool {
		t := x.Deployment.Source
		return x.HasOtherText() || isWanted && (mayUse(t) || t.MayName(export))
	}
	return func(x *deploy.Expansion) bool { return readsOutputs || slices.ContainsFunc(x.Family(), takesPart) }
}
