package diff

import (
	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A version is a side that has not failed. One that does not exist is an empty template.
type version struct {
	template, written *tree.Node
	parameters        *params.Set
	solver            *logic.Solver
	downloaded        bool
	diagnostics       []*diag.Diagnostic
	// pending names the transforms that have not run.
	pending []string
	// establishedMappings are the Mappings without the keys that the change adds.
	establishedMappings *tree.Node

	values       *meaning.Comparer
	indexes      tree.Indexes
	lookupStates map[lookup]string
}

func newVersion(x *deploy.Expansion, values *meaning.Comparer) *version {
	v := &version{parameters: &params.Set{}, values: values, lookupStates: map[lookup]string{}}
	var conditions logic.Conditions
	if x != nil {
		v.template, v.parameters, conditions = x.Template, x.Parameters, x.Conditions
		v.establishedMappings = v.template.Get(mappings)
		v.diagnostics, v.pending = x.Unfolded, x.Pending
		v.written, v.downloaded = x.Document.Root, x.Document.Downloaded
	}
	v.solver = conditions.Solver(v.identify)
	return v
}

func (v *version) section(name string) *tree.Index { return v.indexes.Of(v.template.Get(name)) }

func (v *version) entry(section, id string) *tree.Node { return v.section(section).Get(id) }

func (v *version) region() string {
	if p := v.parameters.Lookup("AWS::Region"); p != nil {
		return p.Text
	}
	return ""
}

// ifOn returns an entry unless its condition is false.
func (v *version) ifOn(section string, m tree.Member) tree.Member {
	if lang.SectionNamed(section).Switchable && v.solver.IsOn(m.Value) == logic.False {
		return tree.Member{}
	}
	return m
}
