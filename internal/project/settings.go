package project

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/project/targets"
	"github.com/cfnx/cfnx/internal/source"
)

// listed returns a template's environments, or nil if the project file does not list it.
// Standard input stands for the only template of the file.
func (p *Project) listed(path string) *environments {
	if path == "-" && p.Options.Env != "" && len(p.Templates()) == 1 {
		path = p.Templates()[0]
	}
	return p.byPath[p.Absolute(path)]
}

// layers returns what the project file says of a stack, with {dir} and {name} filled in. A later layer wins.
func (p *Project) layers(path, name string) (layers []config.Environment) {
	t := p.listed(path)
	if t == nil {
		return nil
	}
	fill := func(file config.File) config.File {
		if file.Written != "" {
			file.Path = source.Beside(p.config.File.Path, config.Fill(file.Written, t.dir, t.name))
		}
		return file
	}
	for _, written := range t.byName[name] {
		layer := *written
		layer.TargetsFile, layer.ParameterFiles = fill(written.TargetsFile), lists.Map(written.ParameterFiles, fill)
		// A stack's name cannot hold a slash, so there {dir} is the folder's own name.
		folder := filepath.Base(p.Absolute(source.Beside(p.config.File.Path, t.dir)))
		layer.Inputs.StackName = config.Fill(written.Inputs.StackName, folder, t.name)
		layers = append(layers, layer)
	}
	return layers
}

// Environments returns those of a template, or only that of --env, which the template may lack.
// A template for which the project file has no environments has one, whose name is "".
func (p *Project) Environments(template string) []string {
	switch t, chosen := p.listed(template), p.Options.Env; {
	case t == nil || len(t.names) == 0 || t.byName[chosen] == nil && slices.Contains(p.samEnvironments, chosen):
		return []string{""}
	case chosen == "":
		return slices.Clone(t.names)
	case t.byName[chosen] != nil:
		return []string{chosen}
	}
	return nil
}

// ChosenEnvironment returns the environment of --env if the project file has it for a template, and otherwise "".
// It fails if nothing has that environment.
func (p *Project) ChosenEnvironment(path string) (string, error) {
	t := p.listed(path)
	if t != nil && t.byName[p.Options.Env] != nil {
		return p.Options.Env, nil
	}
	switch err := p.checkEnvironment(t); {
	case err == nil:
		return "", nil
	case t == nil && p.config != nil:
		return "", fmt.Errorf("--env %s does not apply: %s does not list the template %s",
			diag.Quote(p.Options.Env), p.config.File.Name, path)
	default:
		return "", fmt.Errorf("%s: %w", path, err)
	}
}

// checkEnvironment returns an error if neither the given templates nor a samconfig file has the environment of --env.
func (p *Project) checkEnvironment(templates ...*environments) error {
	// A file with errors may have the environment, and those errors are more useful than this one.
	if p.Options.Env == "" || p.configFaulty || slices.ContainsFunc(p.parameterFiles, (*paramfile.Document).HasErrors) {
		return nil
	}
	names := slices.Clone(p.samEnvironments)
	for _, t := range templates {
		if t != nil {
			names = append(names, t.names...)
		}
	}
	switch names = lists.SortedSet(names); {
	case slices.Contains(names, p.Options.Env):
		return nil
	case len(names) == 0:
		return fmt.Errorf("there is no environment %s: --env needs environments in a %s, "+
			"or a samconfig file given to --parameters", diag.Quote(p.Options.Env), config.Name)
	}
	return fmt.Errorf("there is no environment %s: choose %s", diag.Quote(p.Options.Env), diag.List(names, "or"))
}

// Settings returns what a template is expanded with in an environment. The caller must not change its maps and slices.
// Values come from the files and then the own values of each layer of the environment, the files of --parameters, and
// the other flags. A later source wins. Every problem of those files, even a missing file, goes to diags.
func (p *Project) Settings(template, environmentName string, diags *diag.Collector) engine.Settings {
	layers := p.layers(template, environmentName)
	options := paramfile.Options{Environment: cmp.Or(environmentName, p.Options.Env), Load: p.document}
	var open, placeholders []string
	for _, layer := range layers {
		options.StackName = cmp.Or(layer.Inputs.StackName, options.StackName)
		open, placeholders = append(open, layer.OpenParameters...), append(placeholders, layer.Placeholders...)
	}
	options.StackName = cmp.Or(p.Options.Inputs.StackName, options.StackName)
	isPlaceholder := func(given params.Given) bool { return slices.Contains(placeholders, given.Name) }
	var inputs params.Inputs
	for _, layer := range layers {
		for _, file := range layer.ParameterFiles {
			if document := p.declaredDocument(file, diags); document != nil {
				read := paramfile.Read(document, options, diags)
				read.Parameters = slices.DeleteFunc(read.Parameters, isPlaceholder)
				inputs = Override(inputs, read)
			}
		}
		inputs = Override(inputs, layer.Inputs)
	}
	for _, document := range p.parameterFiles {
		inputs = Override(inputs, paramfile.Read(document, options, diags))
	}
	inputs = Override(inputs, p.Options.Inputs)
	inputs.Parameters = slices.Clip(inputs.Parameters) // instances share them
	inputs.Open = params.Openness{
		All:      environmentName == "" && len(p.parameterFiles) == 0 && !p.Options.Defaults,
		Region:   !p.Options.Defaults,
		Patterns: slices.Concat(open, placeholders, p.Options.Open),
	}
	return engine.Settings{
		Inputs: inputs,
		Macros: p.macros, Withheld: p.withheld, Skip: p.Options.SkipMacros,
		Locator:       include.Locator{Files: p.Files, Buckets: p.buckets},
		RevealSecrets: p.Options.RevealSecrets,
	}
}

// declaredDocument returns a file that the project file names, or nil after reporting why it cannot.
func (p *Project) declaredDocument(file config.File, diags *diag.Collector) *paramfile.Document {
	document, err := p.part(p.typed(file.Path), p.document)
	if err != nil {
		diags.Add(paramfile.NotRead(file.Span, err))
	}
	return document
}

// Override returns base, overridden by the values of top. It may append to base's Parameters.
func Override(base, top params.Inputs) params.Inputs {
	base.Parameters = append(base.Parameters, top.Parameters...)
	if len(top.SSM) > 0 {
		base.SSM = maps.Collect(maps.All(base.SSM)) // a copy that is never nil
		maps.Copy(base.SSM, top.SSM)
	}
	base.Region = cmp.Or(top.Region, base.Region)
	base.AccountID = cmp.Or(top.AccountID, base.AccountID)
	base.StackName = cmp.Or(top.StackName, base.StackName)
	base.StackID = cmp.Or(top.StackID, base.StackID)
	id := paramfile.ParseStackID(base.StackID)
	if id.Region != base.Region || id.Account != base.AccountID || id.Name != base.StackName {
		base.StackID = "" // it is another stack's
	}
	return base
}

// Targets returns the instances of --targets, or else of the environment. It is nil after an error.
func (p *Project) Targets(template, environmentName string, diags *diag.Collector) []targets.Target {
	var environment config.Environment
	for _, layer := range p.layers(template, environmentName) {
		if layer.Targets != nil || layer.TargetsFile.Path != "" {
			environment = layer
		}
	}
	document := p.targetsFile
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
	if document.HasErrors() {
		return nil
	}
	return targets.Read(document.Root, document.File.Span(0, 0), diags)
}

// Uses reports whether any environment of any template has a parameter file.
func (p *Project) Uses(file string) bool {
	isFile := func(named config.File) bool {
		path, _, _ := strings.Cut(named.Path, "#")
		return p.Absolute(path) == p.Absolute(file)
	}
	for _, template := range p.Templates() {
		for _, environment := range p.listed(template).names {
			for _, layer := range p.layers(template, environment) {
				if slices.ContainsFunc(layer.ParameterFiles, isFile) {
					return true
				}
			}
		}
	}
	return false
}
