package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/project/targets"
)

// Settings returns what a template is expanded with in an environment;
// the caller must not change its maps and slices.
// In rising precedence, values come from the environment's files, the environment itself, the files of
// --parameters, and the other flags. Every fault of those files, a missing one included, goes to diags.
func (p *Project) Settings(template, environmentName string, diags *diag.Collector) engine.Settings {
	environment := p.environment(template, environmentName)
	options := paramfile.Options{
		Environment: cmp.Or(environmentName, p.Options.Env),
		StackName:   cmp.Or(p.Options.Inputs.StackName, environment.Inputs.StackName),
		Load:        p.document,
	}
	var inputs params.Inputs
	for _, file := range environment.ParameterFiles {
		if document := p.declaredDocument(file, diags); document != nil {
			inputs = Over(inputs, paramfile.Read(document, options, diags))
		}
	}
	inputs = Over(inputs, environment.Inputs)
	for _, document := range p.parameterFiles {
		inputs = Over(inputs, paramfile.Read(document, options, diags))
	}
	inputs = Over(inputs, p.Options.Inputs)
	inputs.Parameters = slices.Clip(inputs.Parameters) // instances share them
	return engine.Settings{
		Inputs: inputs,
		Macros: p.macros, Withheld: p.withheld, Skip: p.Options.SkipMacros,
		Locator:       include.Locator{Files: p.Files, Buckets: p.buckets},
		RevealSecrets: p.Options.RevealSecrets,
	}
}

// declaredDocument returns a file that the project file names, or nil after reporting why it cannot.
func (p *Project) declaredDocument(file config.File, diags *diag.Collector) *paramfile.Document {
	document, err := p.document(p.typed(file.Path))
	if err != nil {
		diags.Add(paramfile.NotRead(file.Span, err))
	}
	return document
}

// Over returns base with what top gives laid over it. It may append to base's Parameters.
func Over(base, top params.Inputs) params.Inputs {
	base.Parameters = append(base.Parameters, top.Parameters...)
	if len(top.SSM) > 0 {
		stored := make(map[string]string, len(base.SSM)+len(top.SSM))
		maps.Copy(stored, base.SSM)
		maps.Copy(stored, top.SSM)
		base.SSM = stored
	}
	base.Region = cmp.Or(top.Region, base.Region)
	base.AccountID = cmp.Or(top.AccountID, base.AccountID)
	base.StackName = cmp.Or(top.StackName, base.StackName)
	base.StackID = cmp.Or(top.StackID, base.StackID)
	if id := paramfile.ParseStackID(base.StackID); id.Region != base.Region || id.Account != base.AccountID || id.Name != base.StackName {
		base.StackID = "" // it is another stack's
	}
	return base
}

// Targets returns the instances of --targets, or else of the environment. It is nil if there are none or they have faults.
func (p *Project) Targets(template, environmentName string, diags *diag.Collector) []targets.Target {
	environment, document := p.environment(template, environmentName), p.targetsFile
	switch {
	case document != nil:
	case environment.Targets != nil:
		return targets.Read(environment.Targets, environment.Targets.Span(), diags)
	case environment.TargetsFile.Path != "":
		document = p.declaredDocument(environment.TargetsFile, diags)
	}
	if document == nil {
		return nil
	}
	document.Report(diags)
	if document.Broken() {
		return nil
	}
	return targets.Read(document.Root, document.File.Span(0, 0), diags)
}
