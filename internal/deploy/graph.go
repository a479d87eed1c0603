package deploy

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/targets"
)

// A Deployment is a template with its inputs, at one address: an environment, and for a stack set an instance.
// The account, the region and the stack's name are among its Settings.
type Deployment struct {
	Source  *Template
	Project *project.Project
	// Environment is one that the project file has for the template, or "".
	Environment string
	// Instance is ACCOUNT/REGION, or the one of them that is known, for an instance of a stack set.
	Instance string
	Settings engine.Settings
	// Problems are those of its parameter files and targets. The instances of a stack set share them.
	Problems []*diag.Diagnostic
	// Parent is the deployment that has this one as a nested stack, or nil.
	// Nesting is then the logical ids from the top, each followed by a slash.
	Parent  *Deployment
	Nesting string
	// Earlier is the old side of a comparison, or nil. It tells which nested templates the change has deleted.
	Earlier *Deployment
	// IsUnchanged says that a branch does not affect it. Only its names, exports and imports need to be checked.
	IsUnchanged bool
	// PassesFailures makes a value that has an error fail in a nested stack too. Otherwise it is unknown there.
	PassesFailures bool

	snapshot *Snapshot
	// literals is set while the work on it may be shared.
	literals *literals
	// refusal is the limit that the template has passed in any of the environments and instances that were planned
	// together. It takes long to reach a limit, so the others are then not expanded.
	refusal *atomic.Pointer[diag.Diagnostic]
}

// With returns the deployment with edited settings. The edit must not change the maps and slices that they hold.
func (d *Deployment) With(edit func(*engine.Settings)) *Deployment {
	if d == nil {
		return nil
	}
	edited := *d
	edit(&edited.Settings)
	return &edited
}

// Snapshot returns the version of the files that the deployment is in.
func (d *Deployment) Snapshot() *Snapshot { return d.snapshot }

// Address returns the account, the region and the stack's name. One that is not known is "".
func (d *Deployment) Address() []string {
	return []string{d.Settings.AccountID, d.Settings.Region, d.Settings.StackName}
}

// InSameSet reports whether two deployments are the same template in the same environment.
func (d *Deployment) InSameSet(other *Deployment) bool {
	return d.Source == other.Source && d.Environment == other.Environment
}

// A Graph is the deployments that a command works on. Their nested stacks depend on their inputs,
// so those edges are found by expanding them: see Expansion.Nested.
type Graph struct {
	*Snapshot
	// Deployments are grouped by template, and then by environment.
	Deployments []*Deployment
	// Problems are those of the project files. Errors are the files and folders that could not be read.
	Problems []*diag.Diagnostic
	Errors   []error
}

// Add adds a template in each of the environments, and with every instance if it is a stack set there.
// An instance's account, region and overrides win over the environment's settings.
func (g *Graph) Add(t *Template, p *project.Project, environments ...string) {
	refusal := new(atomic.Pointer[diag.Diagnostic])
	for _, environment := range environments {
		var diags diag.Collector
		listed := p.Targets(t.Name, environment, &diags)
		set := g.deployment(t, p, environment, &diags)
		set.refusal = refusal
		instances := instancesOf(set, listed, &diags)
		problems := diags.Diagnostics()
		for _, instance := range instances {
			instance.Problems = problems
		}
		g.Deployments = append(g.Deployments, instances...)
	}
}

func (s *Snapshot) deployment(t *Template, p *project.Project, environment string, diags *diag.Collector) *Deployment {
	settings := p.Settings(t.Name, environment, diags)
	return &Deployment{
		Source: t, Project: p, Environment: environment, Settings: settings,
		snapshot: s, refusal: new(atomic.Pointer[diag.Diagnostic]),
	}
}

func instancesOf(set *Deployment, listed []targets.Target, diags *diag.Collector) (instances []*Deployment) {
	merged := map[*params.Given][]params.Given{} // by the first override, since targets share whole lists
	values := 0
	for _, target := range listed {
		instance := *set
		inputs := &instance.Settings.Inputs
		*inputs = project.Override(*inputs, params.Inputs{
			AccountID: target.Account, Region: target.Region, StackName: target.Stack.Name, StackID: target.Stack.ARN,
		})
		if len(target.Overrides) > 0 {
			first := &target.Overrides[0]
			if merged[first] == nil {
				merged[first] = slices.Concat(inputs.Parameters, target.Overrides)
				if values += len(merged[first]); values > limit.Nodes {
					diags.Add(targets.TooMany(target.Span))
					return []*Deployment{set}
				}
			}
			inputs.Parameters = merged[first]
		}
		instance.Instance = strings.Trim(inputs.AccountID+"/"+inputs.Region, "/")
		instances = append(instances, &instance)
	}
	if instances == nil {
		return []*Deployment{set}
	}
	return instances
}

// Sets splits the deployments into those of each template in each environment.
func (g *Graph) Sets() (sets [][]*Deployment) {
	for i, d := range g.Deployments {
		if i == 0 || !d.InSameSet(g.Deployments[i-1]) {
			sets = append(sets, nil)
		}
		sets[len(sets)-1] = append(sets[len(sets)-1], d)
	}
	return sets
}

// Run returns work's result for each deployment of a graph, in order, using every processor.
// The label says what is being done, as in "validating".
func Run[R any](ctx context.Context, g *Graph, label string, work func(*Deployment) R) []R {
	return Map(ctx, g.Deployments, Progress{g.Progress, label}, work)
}

// Merge returns each problem of the graph once, and says which environments and instances have it.
// Found has the diagnostics of each deployment. Those of its inputs are added here.
func (g *Graph) Merge(found [][]*diag.Diagnostic) (merged []*diag.Diagnostic) {
	var environments []diag.Run
	sets := g.Sets()
	for i, set := range sets {
		instances := make([]diag.Run, len(set))
		for j, d := range set {
			instances[j], found = diag.Run{Name: d.Instance, Diagnostics: found[0]}, found[1:]
		}
		first := set[0]
		all := slices.Concat(first.Problems, diag.Merge(instances, "instance"))
		environments = append(environments, diag.Run{Name: first.Environment, Diagnostics: all})
		if i+1 == len(sets) || sets[i+1][0].Source != first.Source {
			merged = append(append(merged, first.Source.knownProblems()...), diag.Merge(environments, "environment")...)
			environments = nil
		}
	}
	return diag.Distinct(slices.Concat(g.Problems, merged))
}
