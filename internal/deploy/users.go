package deploy

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
)

// Users returns the templates whose deployments read a file: as a nested stack, a snippet or a parameter file.
// It runs no outside macro.
func (s *Snapshot) Users(ctx context.Context, name string) (users []string) {
	p, err := s.Project(filepath.Dir(name))
	if err != nil {
		return nil
	}
	children := []string{name}
	if !IsTemplateFile(s.Files, name) {
		candidates, buffer := slices.Clone(p.Templates()), make([]byte, 32<<10)
		for _, l := range s.listings(p.Files, p.Root, name) {
			candidates = append(candidates, lists.Filter(l.names, func(other string) bool {
				return ctx.Err() == nil && hasDataExtension(other) &&
					source.Mentions(s.Files, other, buffer, []string{include.Name}, []string{include.Name}) &&
					IsTemplateFile(s.Files, other)
			})...)
		}
		users = lists.Filter(lists.Distinct(candidates), func(template string) bool {
			g, err := s.PlanExactly([]string{template})
			return err == nil && slices.ContainsFunc(g.Deployments, func(d *Deployment) bool {
				return ctx.Err() == nil && d.readsFile(ctx, name)
			})
		})
		children = users
	}
	for _, parent := range s.Parents(ctx, p, children) {
		users = append(users, parent.Name)
	}
	return users
}

// readsFile reports whether a file gives the deployment a value or a snippet, or would if it had no error.
func (d *Deployment) readsFile(ctx context.Context, name string) bool {
	isIt := func(file *source.File) bool { return d.snapshot.IsSameFile(file, name) }
	if slices.ContainsFunc(d.Settings.Parameters, func(g params.Given) bool { return isIt(g.NameSpan.File) }) ||
		slices.ContainsFunc(d.Problems, func(problem *diag.Diagnostic) bool { return isIt(problem.Span().File) }) {
		return true
	}
	return d.Source.MayName(include.Name) && slices.ContainsFunc(slices.Collect(maps.Values(d.Reads(ctx).Files)), isIt)
}

// IsSameFile reports whether a file, which may be nil, is the one that a name leads to.
func (s *Snapshot) IsSameFile(file *source.File, name string) bool {
	return file != nil && (file.Path == name || s.Absolute(file.Path) == s.Absolute(name))
}
