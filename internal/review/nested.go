package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project"
)

// withParents plans the comparisons of the templates that nest one that may have changed, wherever they are.
func (b *branch) withParents(ctx context.Context, candidates []candidate) []candidate {
	changed, positions := map[*project.Project][]string{}, map[string]int{}
	var parents []*deploy.Template
	for i, c := range candidates {
		t := cmp.Or(c.after, c.before)
		if t == nil {
			continue
		}
		positions[b.pathOf(t.Name)] = i
		if !b.hasInScope(t) {
			continue
		}
		if len(b.scope) > 0 && t.MayNest() { // nothing is known of its children outside the scope
			parents = append(parents, t)
		}
		if p := b.after.projectOf(b.pathOf(t.Name)); c.before == nil || c.after == nil || c.comparisons != nil {
			changed[p] = append(changed[p], t.Name)
		}
	}
	for p, names := range changed {
		parents = append(parents, b.Parents(ctx, p, names)...)
		gone := slices.DeleteFunc(names, func(name string) bool { return !b.base.Deleted(b.pathOf(name)) })
		if len(gone) > 0 {
			parents = append(parents, b.before.Parents(ctx, b.before.projectOf(b.pathOf(gone[0])), gone)...)
		}
	}
	pathOf := func(t *deploy.Template) string { return b.pathOf(t.Name) }
	for _, path := range lists.Distinct(lists.Map(parents, pathOf)) {
		at, isListed := positions[path]
		if !isListed && b.base.Untouched(path) {
			before, after := b.read(path)
			at, isListed = len(candidates), true
			candidates = append(candidates, candidate{before: before, after: after})
		}
		if c := &candidates[at]; isListed && c.before != nil && c.after != nil {
			c.comparisons = b.match(ctx, c.before, c.after, true)
		}
	}
	return candidates
}

// withoutNested drops each stack that has no environment, if another stack nests its template on each side that
// has it. Its parent deploys it, and passes values that may differ from its defaults.
func (b *branch) withoutNested(stacks []diff.Stack) []diff.Stack {
	isNestedBefore := deploy.LeftToParents(stacks, func(s diff.Stack) deploy.Nester {
		path := b.Absolute(cmp.Or(s.MovedFrom, s.Template))
		return deploy.Nester{Path: path, Environment: s.Environment, Nested: s.NestedFiles[0]}
	})
	isNestedAfter := deploy.LeftToParents(stacks, func(s diff.Stack) deploy.Nester {
		return deploy.Nester{Path: b.Absolute(s.Template), Environment: s.Environment, Nested: s.NestedFiles[1]}
	})
	return slices.DeleteFunc(stacks, func(s diff.Stack) bool {
		return (s.Added || isNestedBefore(s)) && (s.Deleted || isNestedAfter(s))
	})
}

// splitNested sets apart the pairs that have no environment, and whose template another one may nest.
func (r *Review) splitNested(ctx context.Context, pairs []*pair) (roots, children []*pair) {
	if len(pairs) == 0 || pairs[0].comparison == pairs[len(pairs)-1].comparison {
		return pairs, nil
	}
	nesters := deploy.Map(ctx, pairs, deploy.Progress{}, func(p *pair) deploy.Nester {
		n := deploy.Nester{Path: r.Absolute(p.comparison.template), Environment: p.comparison.environment}
		if p.after != nil {
			n.Nested = r.NestedIn(ctx, p.after.Source)
		}
		return n
	})
	isChild := deploy.LeftToParents(nesters, func(n deploy.Nester) deploy.Nester { return n })
	for i, p := range pairs {
		if isChild(nesters[i]) {
			children = append(children, p)
		} else {
			roots = append(roots, p)
		}
	}
	return roots, children
}

// isComparedWithin returns a test for the pairs whose template some others have nested, on each side that has it.
func (r *Review) isComparedWithin(parents []*pair) func(*pair) bool {
	isNested := [2]map[string]bool{{}, {}}
	for _, p := range parents {
		for side, paths := range p.result.NestedFiles {
			for _, path := range paths {
				isNested[side][path] = true
			}
		}
	}
	return func(p *pair) bool {
		return (p.before == nil || isNested[0][r.Absolute(p.before.Source.Name)]) &&
			(p.after == nil || isNested[1][r.Absolute(p.after.Source.Name)])
	}
}
