package review

import (
	"context"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
)

// Brought checks what a branch may have changed, at its merge base with a revision and in the work tree.
// It returns the graph of the work tree, and the findings that only it has. Names are as for Base.
// IsTied, if set, adds the unchanged deployments whose findings may depend on other ones, as those of an import do.
func (r *Review) Brought(
	ctx context.Context, base string, names []string,
	check func(before, after *deploy.Graph) (old, found []deploy.Finding), isTied func(*deploy.Deployment) bool,
) (*deploy.Graph, []deploy.Finding, error) {
	b, candidates, _, err := r.readBranch(ctx, base, names)
	if err != nil {
		return nil, nil, err
	}
	hasTies := func(t *deploy.Template, side *version) bool {
		return isTied != nil && slices.ContainsFunc(b.graphOf(t, side).Deployments, isTied)
	}
	reachesOthers := slices.ContainsFunc(candidates, func(c candidate) bool {
		isChanged := c.comparisons != nil || c.before == nil || c.after == nil
		return isChanged && (hasTies(c.before, b.before) || hasTies(c.after, b.after))
	})
	for i, c := range candidates {
		if reachesOthers && c.before != nil && b.hasInScope(c.after) && hasTies(c.after, b.after) {
			candidates[i].comparisons = b.match(ctx, c.before, c.after, true)
			if c.comparisons == nil {
				markUnchanged(candidates[i].comparisons)
			}
		}
	}
	before, after := &deploy.Graph{Snapshot: b.before.Snapshot}, &deploy.Graph{Snapshot: r.Snapshot}
	var pairs []*pair
	isAdded := map[*deploy.Deployment]bool{nil: true}
	add := func(g *deploy.Graph, d *deploy.Deployment) {
		if !isAdded[d] && d.Source.Err != nil {
			g.Errors = append(g.Errors, d.Source.Err)
		} else if !isAdded[d] {
			g.Deployments = append(g.Deployments, d)
		}
		isAdded[d] = true
	}
	for _, c := range b.gather(ctx, candidates) {
		for _, p := range c.pairs {
			add(before, p.before)
			add(after, p.after)
		}
		pairs = append(pairs, c.pairs...)
	}
	after.Problems = b.newProjectProblems(after)
	defer r.learnSecrets(ctx, candidates)
	old, found := check(before, after)
	return after, onlyNew(old, found, pairs), nil
}

func markUnchanged(comparisons []*comparison) {
	for _, c := range comparisons {
		for _, p := range c.pairs {
			if p.before != nil && p.after != nil {
				p.before.IsUnchanged, p.after.IsUnchanged = true, true
			}
		}
	}
}

// newProjectProblems returns what the branch breaks in project files. An old error counts too if it keeps one of
// the graph's deployments from being checked.
func (b *branch) newProjectProblems(g *deploy.Graph) (problems []*diag.Diagnostic) {
	for _, folder := range slices.Sorted(maps.Keys(b.after.byFolder)) {
		p := b.after.byFolder[folder]
		isInUse := slices.ContainsFunc(g.Deployments, func(d *deploy.Deployment) bool { return d.Project == p })
		if isInUse && diag.HasErrors(p.Problems) {
			problems = append(problems, p.Problems...)
		} else {
			problems = append(problems, diag.Without(p.Problems, b.before.byFolder[folder].Problems)...)
		}
	}
	return problems
}

// onlyNew drops the findings that the old side of a pair has, and those that have moved, with their entry,
// out of another template. A warning that has become an error is new.
func onlyNew(old, found []deploy.Finding, pairs []*pair) []deploy.Finding {
	type group struct {
		in      *deploy.Deployment
		isError bool
	}
	grouped := map[group][]*diag.Diagnostic{}
	for _, f := range slices.Concat(found, old) {
		grouped[group{f.In, f.StopsDeployment()}] = append(grouped[group{f.In, f.StopsDeployment()}], f.Diagnostic)
	}
	type movable struct {
		diag.Likeness
		environment, witness string
		isError              bool
	}
	isNew, gone := map[deploy.Finding]bool{}, map[movable]int{}
	for _, p := range pairs {
		for _, isError := range []bool{true, false} {
			has, had := grouped[group{p.after, isError}], grouped[group{p.before, isError}]
			for _, d := range diag.Without(has, had) {
				isNew[deploy.Finding{Diagnostic: d, In: p.after}] = true
			}
			for _, d := range diag.Without(had, has) {
				gone[movable{d.Likeness(), p.before.Environment, d.Witness().String(), isError}]++
			}
		}
	}
	return slices.DeleteFunc(found, func(f deploy.Finding) bool {
		if !isNew[deploy.Finding{Diagnostic: f.Diagnostic, In: f.In}] {
			return true
		}
		m := movable{f.Likeness(), f.In.Environment, f.Witness().String(), f.StopsDeployment()}
		gone[m]--
		return gone[m] >= 0
	})
}
