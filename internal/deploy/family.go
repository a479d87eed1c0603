package deploy

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/lists"
)

// Family returns the expansion and those of its nested stacks at any depth, each parent before its children.
func (x *Expansion) Family() []*Expansion {
	family := []*Expansion{x}
	for _, edge := range x.Nested {
		if edge.Child != nil {
			family = append(family, edge.Child.Family()...)
		}
	}
	return family
}

// A Nester is a deployment, with the absolute paths of its template and of those that it nests.
type Nester struct {
	Path, Environment string
	Nested            []string
}

// AsNester describes an expansion that ExpandNested has made.
func (x *Expansion) AsNester() Nester {
	d := x.Deployment
	return Nester{Path: d.snapshot.Absolute(d.Source.Name), Environment: d.Environment, Nested: x.NestedFiles()}
}

// LeftToParents returns a test for the deployments that have no environment, and whose template another one nests.
// The parent deploys such a template, and passes values that may differ from its defaults.
func LeftToParents[T any](all []T, describe func(T) Nester) func(T) bool {
	nestedIn := func(isParent func(Nester) bool) map[string]bool {
		paths := map[string]bool{}
		for _, item := range all {
			n := describe(item)
			for _, path := range n.Nested {
				paths[path] = paths[path] || path != n.Path && isParent(n)
			}
		}
		return paths
	}
	// Templates that only nest each other have no parent that deploys them.
	isNested := nestedIn(func(Nester) bool { return true })
	hasParent := nestedIn(func(n Nester) bool { return !isNested[n.Path] || n.Environment != "" })
	return func(item T) bool {
		return len(hasParent) > 0 && describe(item).Environment == "" && hasParent[describe(item).Path]
	}
}

// RunParentsFirst is Run for work that follows nested stacks. It also says which deployments are left to their
// parents. Where it can tell that in time, it does no work for those.
func RunParentsFirst[R any](
	ctx context.Context, g *Graph, label string, work func(*Deployment) (R, Nester),
) (results []R, isLeft []bool) {
	type job struct {
		*Deployment
		Nester
		result R
		isDone bool
	}
	jobs := lists.Map(g.Deployments, func(d *Deployment) *job {
		return &job{Deployment: d, Nester: Nester{Path: g.Absolute(d.Source.Name), Environment: d.Environment}}
	})
	for {
		isChild := LeftToParents(jobs, func(j *job) Nester { return j.Nester })
		waiting := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.isDone || isChild(j) })
		if len(waiting) == 0 || ctx.Err() != nil {
			return lists.Map(jobs, func(j *job) R { return j.result }), lists.Map(jobs, isChild)
		}
		mayBeChild := g.likelyChildren(ctx, lists.Map(waiting, func(j *job) *Deployment { return j.Deployment }))
		waiting = slices.DeleteFunc(waiting, func(j *job) bool { return mayBeChild(j.Deployment) })
		Map(ctx, waiting, Progress{g.Progress, label}, func(j *job) bool {
			j.result, j.Nester = work(j.Deployment)
			j.isDone = true
			return true
		})
	}
}

// likelyChildren returns a test for the deployments that others among them may nest. It never holds for all.
func (s *Snapshot) likelyChildren(ctx context.Context, all []*Deployment) func(*Deployment) bool {
	templates := lists.Distinct(lists.Map(all, func(d *Deployment) *Template { return d.Source }))
	if len(templates) == 1 || !slices.ContainsFunc(all, func(d *Deployment) bool { return d.Environment == "" }) {
		return func(*Deployment) bool { return false }
	}
	isNamed := map[string]bool{}
	for _, paths := range Map(ctx, templates, Progress{}, func(t *Template) []string { return s.NestedIn(ctx, t) }) {
		for _, path := range paths {
			isNamed[path] = true
		}
	}
	isLikely := func(d *Deployment) bool { return d.Environment == "" && isNamed[s.Absolute(d.Source.Name)] }
	hasTop := slices.ContainsFunc(all, func(d *Deployment) bool { return !isLikely(d) })
	return func(d *Deployment) bool { return hasTop && isLikely(d) }
}
