package deploy

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/schema"
)

// PlanOne returns the graph of one template in the environment of --env, or in none. Unless withTargets is set,
// it has one deployment, also for a stack set. An error is wrong usage or an unreadable file.
func (s *Snapshot) PlanOne(t *Template, withTargets bool) (*Graph, error) {
	if t.Err != nil {
		return nil, t.Err
	}
	p, err := s.projectOf(t.Name)
	if err != nil {
		return nil, err
	}
	environment, err := p.ChosenEnvironment(t.Name)
	g := &Graph{Snapshot: s, Problems: p.Problems}
	if withTargets {
		g.Add(t, p, environment)
	} else {
		var diags diag.Collector
		g.Deployments = []*Deployment{s.deployment(t, p, environment, &diags)}
		g.Deployments[0].Problems = diags.Diagnostics()
	}
	return g, err
}

// projectOf returns the project that a template is in. It must have the environment of --env.
func (s *Snapshot) projectOf(template string) (*project.Project, error) {
	p, err := s.Project(filepath.Dir(template))
	if err != nil {
		return nil, err
	}
	return p, p.LacksEnvironment()
}

// Plan returns the graph of the templates that some files and folders stand for, each in all of its environments.
// It adds the templates that have those as nested stacks.
// With no paths, those are the templates of the project file. If skipOthers is set, it passes over a named file
// that is not a template. An error is wrong usage, or an unreadable file that all templates need.
func (s *Snapshot) Plan(ctx context.Context, paths []string, skipOthers bool) (*Graph, error) {
	return s.plan(paths, skipOthers, func(names []string) []string { return s.parentsOf(ctx, names) })
}

// PlanExactly is Plan for some templates whose parents are among them already.
func (s *Snapshot) PlanExactly(names []string) (*Graph, error) {
	return s.plan(names, false, func([]string) []string { return nil })
}

// RunPlan returns what work gives for the graph of Plan. Most templates have no parent that is not named too, so it
// searches for those during the work, and repeats the work if it finds any.
func RunPlan[R any](
	ctx context.Context, s *Snapshot, paths []string, skipOthers bool, work func(*Graph) R,
) (result R, err error) {
	var named, parents []string
	g, err := s.plan(paths, skipOthers, func(names []string) []string {
		named = names
		return nil
	})
	Both(ctx, func() {
		if err == nil {
			result = work(g)
		}
	}, func() {
		if err == nil && len(g.Deployments) > 0 {
			// The work waits for the parse, and a large file needs this processor for that. So the rest comes after it.
			g.Deployments[0].Source.Parse()
			schema.Preload(g.Deployments[0].Source.File.Text)
		}
		parents = s.parentsOf(ctx, named)
	})
	isNew := func(parent string) bool {
		return !slices.ContainsFunc(named, func(name string) bool { return s.Absolute(name) == s.Absolute(parent) })
	}
	if slices.ContainsFunc(parents, isNew) || err != nil && parents != nil {
		if g, err = s.plan(paths, skipOthers, func([]string) []string { return parents }); err == nil {
			result = work(g)
		}
	}
	return result, err
}

func (s *Snapshot) plan(paths []string, skipOthers bool, parentsOf func(names []string) []string) (*Graph, error) {
	g := &Graph{Snapshot: s}
	if len(paths) == 0 {
		return g, g.addListed()
	}
	var names []string
	for _, path := range paths {
		names = append(names, g.templatesAt(path, skipOthers)...)
	}
	names = append(names, parentsOf(names)...)
	seen, opened := map[string]bool{}, map[*project.Project]bool{}
	for _, name := range names {
		if seen[s.Absolute(name)] {
			continue
		}
		seen[s.Absolute(name)] = true
		p, err := s.projectOf(name)
		if err == nil && slices.Equal(names, paths[:1]) && !skipOthers {
			_, err = p.ChosenEnvironment(name) // which fails if --env does not apply
		}
		if err != nil {
			return nil, err
		}
		if !opened[p] {
			opened[p], g.Problems = true, append(g.Problems, p.Problems...)
		}
		g.addFile(name, p)
	}
	return g, nil
}

// parentsOf returns the templates that have any of the named ones as a nested stack. If the options give values
// to parameters or name targets, those are for the named templates themselves, and it returns none.
func (s *Snapshot) parentsOf(ctx context.Context, names []string) (parents []string) {
	if len(s.Options.Inputs.Parameters)+len(s.Options.ParameterFiles) > 0 || s.Options.Targets != "" ||
		len(names) == 0 || names[0] == "-" {
		return nil
	}
	if p, err := s.Project(filepath.Dir(names[0])); err == nil { // an error is reported with the template
		for _, t := range s.Parents(ctx, p, names) {
			parents = append(parents, t.Name)
		}
	}
	return parents
}

func (g *Graph) addListed() error {
	p, err := g.projectOf(".")
	if err != nil {
		return err
	}
	g.Problems = p.Problems
	for _, name := range p.Templates() {
		g.addFile(name, p)
	}
	if len(g.Deployments)+len(g.Errors) == 0 && !diag.HasErrors(g.Problems) {
		return errors.New("name a template or a folder, or list stacks in " + config.Name)
	}
	return nil
}

// addFile adds a template, unless it lacks the environment of --env.
func (g *Graph) addFile(name string, p *project.Project) {
	environments := p.Environments(name)
	if len(environments) == 0 {
		return
	}
	if t := g.Template(g.Files, name); t.Err != nil {
		g.Errors = append(g.Errors, t.Err)
	} else {
		g.Add(t, p, environments...)
	}
}

func (g *Graph) templatesAt(path string, skipOthers bool) []string {
	switch mode, err := g.Files.Stat(path); {
	case err != nil || path == "-": // reading it will tell
	case mode.IsDir():
		names, err := g.Files.Walk(path, 0)
		names = slices.DeleteFunc(names, func(name string) bool { return !IsTemplateFile(g.Files, name) })
		if err == nil && len(names) == 0 && !skipOthers {
			err = fmt.Errorf("there are no templates in %s", path)
		}
		if err != nil {
			g.Errors = append(g.Errors, err)
		}
		return names
	case skipOthers && mode.IsRegular() && !IsTemplateFile(g.Files, path):
		return nil
	}
	return []string{path}
}
