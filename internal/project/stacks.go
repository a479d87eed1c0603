package project

import (
	"fmt"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/paramfile"
)

// A template is all that the project file says of one, however many entries name it.
type template struct {
	path         string
	environments []*config.Environment
	byName       map[string]*config.Environment
}

func (p *Project) listStacks(stacks []config.Stack, diags *diag.Collector) {
	p.byPath = make(map[string]*template, len(stacks))
	for _, stack := range stacks {
		if err := p.confine(stack.Template.Path); err != nil {
			diags.Add(paramfile.NotRead(stack.Template.Span, err))
			continue
		}
		t := p.listed(stack.Template.Path)
		if t == nil {
			t = &template{path: p.typed(stack.Template.Path), byName: map[string]*config.Environment{}}
			p.byPath[p.absolute(t.path)] = t
			p.templates = append(p.templates, t)
		}
		for _, environment := range stack.Environments {
			if first := t.byName[environment.Name]; first != nil {
				diags.Add(diag.Errorf(diag.ProjectFile, environment.Span, "this template already has an environment %s", diag.Quote(environment.Name)).
					See(first.Span, "the first one"))
				continue
			}
			t.byName[environment.Name] = environment
			t.environments = append(t.environments, environment)
		}
	}
}

// listed returns what the project file says of a template, or nil. Standard input stands for its only template.
func (p *Project) listed(path string) *template {
	if path == "-" && p.Options.Env != "" && len(p.templates) == 1 {
		return p.templates[0]
	}
	return p.byPath[p.absolute(path)]
}

// environment returns the project file's settings for a stack, which are empty if it has none.
func (p *Project) environment(path, name string) *config.Environment {
	if t := p.listed(path); t != nil && t.byName[name] != nil {
		return t.byName[name]
	}
	return &config.Environment{}
}

// Environments returns those of a template, or only that of --env, which the template may lack.
// A template for which the project file has no environments has one, whose name is "".
func (p *Project) Environments(template string) (names []string) {
	t, chosen := p.listed(template), p.Options.Env
	if t == nil || len(t.environments) == 0 || t.byName[chosen] == nil && slices.Contains(p.samEnvironments(), chosen) {
		return []string{""}
	}
	for _, environment := range t.environments {
		if chosen == "" || chosen == environment.Name {
			names = append(names, environment.Name)
		}
	}
	return names
}

// ChosenEnvironment returns the environment of --env if the project file has it for a template, and otherwise "".
// It fails if nothing has that environment.
func (p *Project) ChosenEnvironment(path string) (string, error) {
	var candidates []*template
	if t := p.listed(path); t != nil {
		if t.byName[p.Options.Env] != nil {
			return p.Options.Env, nil
		}
		candidates = append(candidates, t)
	}
	err := p.checkEnvironment(candidates)
	switch {
	case err == nil:
		return "", nil
	case candidates == nil && p.config != nil:
		return "", fmt.Errorf("--env %s does not apply: %s does not list the template %s", diag.Quote(p.Options.Env), p.config.File.Name, path)
	}
	return "", fmt.Errorf("%s: %w", path, err)
}

// samEnvironments returns the environments of the samconfig files among those of --parameters.
func (p *Project) samEnvironments() []string {
	var names []string
	for _, document := range p.parameterFiles {
		names = append(names, document.Environments()...)
	}
	return names
}

// checkEnvironment returns an error if --env is that of none of the templates and of no samconfig file.
func (p *Project) checkEnvironment(templates []*template) error {
	// A broken file may well have the environment, and its own fault says more.
	if p.Options.Env == "" || p.configFaulty || slices.ContainsFunc(p.parameterFiles, (*paramfile.Document).Broken) {
		return nil
	}
	names := p.samEnvironments()
	for _, t := range templates {
		for _, environment := range t.environments {
			names = append(names, environment.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case slices.Contains(names, p.Options.Env):
		return nil
	case len(names) == 0:
		return fmt.Errorf("there is no environment %s: --env needs environments in a %s, or a samconfig file given to --parameters", diag.Quote(p.Options.Env), config.Name)
	}
	return fmt.Errorf("there is no environment %s: choose %s", diag.Quote(p.Options.Env), diag.List(names, "or"))
}
