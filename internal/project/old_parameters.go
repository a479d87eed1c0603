package project

import (
	"cmp"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
)

// OldInputs returns what the files of --old-parameters say of a stack.
func (p *Project) OldInputs(environment, stackName string, diags *diag.Collector) params.Inputs {
	return p.readFiles(p.oldParameterFiles, environment, stackName, diags)
}

// WithoutParameterFiles returns the values of a stack, without those from the files of --parameters.
func (p *Project) WithoutParameterFiles(environment string, in params.Inputs) []params.Given {
	isFromFile := map[source.Span]bool{}
	for _, given := range p.readFiles(p.parameterFiles, environment, in.StackName, &diag.Collector{}).Parameters {
		isFromFile[given.NameSpan] = true
	}
	return lists.Filter(in.Parameters, func(g params.Given) bool { return !isFromFile[g.NameSpan] })
}

func (p *Project) readFiles(files []*paramfile.Document, env, stack string, diags *diag.Collector) (in params.Inputs) {
	options := paramfile.Options{Environment: cmp.Or(env, p.Options.Env), StackName: stack, Load: p.document}
	for _, document := range files {
		in = Override(in, paramfile.Read(document, options, diags))
	}
	return in
}
