package review

import (
	"context"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/validate"
)

// addConflicts adds the findings for each name or export that a change gives to one stack of a project file, and that
// another of its stacks has already.
func (b *branch) addConflicts(ctx context.Context, stacks []diff.Stack) {
	var kinds []string
	var takers []*diff.Stack
	for i, root := range stacks {
		before := len(kinds)
		for _, s := range diff.Flatten(root) {
			for _, c := range s.Changes {
				if kind := c.TakesName(); kind != "" && s.Environment != "" {
					kinds = append(kinds, kind)
				}
			}
		}
		if len(kinds) > before {
			takers = append(takers, &stacks[i])
		}
	}
	if takers == nil {
		return
	}
	kinds = lists.SortedSet(kinds)
	found := b.conflictsOn(ctx, b.after, kinds)
	if found == nil {
		return
	}
	for _, d := range diag.Without(found, b.conflictsOn(ctx, b.before, kinds)) {
		isInvolved := func(s *diff.Stack) bool {
			isIn := func(place diag.Detail) bool { return place.Span.FileName() == s.Template }
			return d.Span().FileName() == s.Template || slices.ContainsFunc(d.Related(), isIn)
		}
		owner := takers[max(0, slices.IndexFunc(takers, isInvolved))]
		owner.Findings = append(slices.Clip(owner.Findings), d)
	}
}

// conflictsOn returns the conflicts between the listed stacks of one side that may take some kinds of name.
func (b *branch) conflictsOn(ctx context.Context, side *version, kinds []string) []*diag.Diagnostic {
	g := &deploy.Graph{Snapshot: side.Snapshot}
	for _, path := range slices.Sorted(maps.Keys(side.listed)) {
		t := b.templateOn(side, b.repository.Name(path))
		if t.Err == nil && (t.MayNest() || slices.ContainsFunc(kinds, t.MayName)) {
			g.Deployments = append(g.Deployments, b.graphOf(t, side).Deployments...)
		}
	}
	isWithin := func(f deploy.Finding) bool { return !f.IsBetween || f.Severity() != diag.Error }
	return g.Report(slices.DeleteFunc(validate.Graph(ctx, g, nil).Found, isWithin))
}
