package link

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project"
)

// Importers are the uses that a project makes of some stacks' offers.
type Importers struct {
	// Of has the links that lead to each offer. Offers that differ only in their instance share the slice.
	Of map[*Offer][]Link
	// Unread are the templates that may hold a use, and could not be read in full.
	Unread []*Stack
}

// FindImporters looks for the uses of some stacks, and of their children, in all the templates under their root and
// in all their environments. The stacks may come from another snapshot, such as the old side of a change: their offers
// then count in place of the snapshot's own. Give all the stacks in one call, since each call reads the project.
func FindImporters(ctx context.Context, snapshot *deploy.Snapshot, stacks ...*Stack) Importers {
	found := Importers{Of: map[*Offer][]Link{}}
	users := readProjects(ctx, snapshot, stacks, importValue, getStackOutput)
	// Many links share one slice of offers. Grouping them by its address keeps the work linear.
	links, _ := resolve(users, withVersions(users, stacks))
	links = lists.Filter(links, func(l Link) bool { return len(l.Offers) > 0 })
	for _, links := range lists.GroupBy(links, func(l Link) **Offer { return &l.Offers[0] }) {
		links = slices.Clip(links)
		for _, o := range links[0].Offers {
			if found.Of[o] == nil {
				found.Of[o] = links
			} else {
				found.Of[o] = append(found.Of[o], links...)
			}
		}
	}
	for s := range All(users...) {
		if len(s.Gaps) > 0 && s.Gaps[0].Resource == "" && mayUse(s.Source) {
			found.Unread = append(found.Unread, s)
		}
	}
	return found
}

// FindExporters returns the links of the uses in some stacks, to whatever the templates under their root offer.
func FindExporters(ctx context.Context, snapshot *deploy.Snapshot, stacks ...*Stack) []Link {
	return resolveAndSuggest(stacks, withVersions(readProjects(ctx, snapshot, stacks, "Outputs"), stacks))
}

// withVersions returns the stacks of a project, with some stacks in place of its own versions of them.
func withVersions(all, stacks []*Stack) []*Stack {
	isGiven, isReplaced := map[identity]bool{}, map[string]bool{}
	for _, s := range stacks {
		isGiven[s.id] = true
		if s.Replaces != nil && pathOf(s.Replaces) != s.id.template {
			isReplaced[pathOf(s.Replaces)] = true
		}
	}
	others := lists.Filter(all, func(s *Stack) bool { return !isGiven[s.id] && !isReplaced[s.id.template] })
	return slices.Concat(stacks, others)
}

// readProjects reads the templates around some stacks, unless none of them may have any of the wanted words.
func readProjects(ctx context.Context, snapshot *deploy.Snapshot, stacks []*Stack, wanted ...string) []*Stack {
	// The inputs and macros of the command line are meant for the templates that it names.
	given := snapshot.Options
	plain := snapshot.At(snapshot.Files)
	plain.Workspace = project.NewWorkspace(snapshot.WorkTree, project.Options{
		Config: given.Config, Root: given.Root, S3: given.S3, Defaults: given.Defaults, Standalone: given.Standalone,
	})
	var roots []string
	for _, s := range stacks {
		p := cmp.Or(s.Replaces, s.Deployment).Project
		root, err := filepath.Rel(plain.Absolute("."), plain.Absolute(p.Root))
		if p.Root != "" && err == nil && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	if roots == nil {
		return nil
	}
	g, err := plain.Plan(ctx, roots, true)
	if err != nil || !anyMayName(g, wanted...) {
		return nil
	}
	names := append([]string{importValue, getStackOutput, export}, otherFiles...)
	g.Deployments = slices.DeleteFunc(g.Deployments, func(d *deploy.Deployment) bool {
		return !slices.ContainsFunc(names, d.Source.MayName)
	})
	return ExpandAll(ctx, g, "looking for imports")
}
