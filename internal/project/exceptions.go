package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Subject returns the names by which an exception of the project file may call an entry of a stack. Templates has the
// stack's own and its root's, nested the logical ids that lead from the root, and ids the entry's own.
func (p *Project) Subject(environment string, templates, nested []string, ids ...string) config.Subject {
	subject := config.Subject{"environment": {cmp.Or(environment, p.Options.Env)}}
	subject["template"] = lists.Map(templates, p.fromProjectFile)
	for _, id := range ids {
		subject["id"] = append(subject["id"], id, path.Join(path.Join(nested...), id))
	}
	return subject
}

// Folder returns that of the project file.
func (p *Project) Folder() string { return filepath.Dir(p.config.File.Path) }

// AcceptsMoreThan returns the entries of accept and ignore that may cover more than an older version of the project.
func (p *Project) AcceptsMoreThan(old *Project) []config.Exception {
	all, former := slices.Concat(p.Accept, p.Ignore), slices.Concat(old.Accept, old.Ignore)
	if len(all) == 0 {
		return nil
	}
	// A revision that lacks the project file has read that of the work tree, or of a folder above.
	if file := p.config.File.Path; !old.isWorkTree && source.IsUnder(old.Root, file) && !old.isFile(file) {
		return all
	}
	return slices.DeleteFunc(all, func(e config.Exception) bool {
		return slices.ContainsFunc(former, func(was config.Exception) bool { return was.Includes(e) })
	})
}

// Ignoring returns the entries of ignore that cover a finding. The template is the one at the top.
func (p *Project) Ignoring(d *diag.Diagnostic, template, environment string) []config.Exception {
	if p.Ignore == nil {
		return nil
	}
	var ids []string
	for _, path := range []tree.Path{d.ExpandedPath(), d.Path()} {
		if len(path) > 1 {
			ids = append(ids, path[1].Key)
		}
	}
	subject := p.Subject(environment, []string{template, cmp.Or(d.Span().FileName(), template)}, d.Nesting(), ids...)
	subject["code"] = []string{string(d.Code())}
	return lists.Filter(p.Ignore, func(e config.Exception) bool { return e.Covers(subject) })
}
