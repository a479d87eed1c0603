package review

import (
	"cmp"
	"path"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/source"
)

// A version is one side of a branch, with its projects. A repository may have a project file in any number of folders.
type version struct {
	*deploy.Snapshot
	// revision is nil for the work tree.
	revision *revision
	byFolder map[string]*project.Project
	// listed has the project that lists each template or gives it environments. It need not be the nearest one.
	listed map[string]*project.Project
}

func (v *version) nearest(template string) *project.Project {
	for folder := range git.Upwards(template) {
		if p := v.byFolder[folder]; p != nil {
			return p
		}
	}
	return nil
}

func (v *version) projectOf(template string) *project.Project {
	return cmp.Or(v.listed[template], v.nearest(template))
}

// projectFolders returns the top folder, and each folder that has a project file on either side.
func (b *branch) projectFolders() []string {
	folders := []string{"."}
	for _, file := range b.base.Paths() {
		isProjectFile := b.Options.Config == "" && slices.Contains(config.Names(), path.Base(file))
		if isProjectFile && path.Dir(file) != "." && source.IsUnder(b.root, b.repository.Name(file)) {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

// openProjects opens every project on both sides. It returns a failed stack for each newly broken project file.
func (b *branch) openProjects() (broken []diff.Stack, err error) {
	folders := b.projectFolders()
	b.before.byFolder, b.after.byFolder = map[string]*project.Project{}, map[string]*project.Project{}
	for _, folder := range folders {
		after, err := b.after.Project(b.repository.Name(folder))
		if err != nil {
			return nil, err
		}
		before, err := b.before.Project(b.repository.Name(folder))
		if err != nil {
			return nil, err
		}
		b.before.byFolder[folder], b.after.byFolder[folder] = before, after
		b.noteNewAccepts(before, after)
		if diag.HasErrors(after.Problems) && !sameErrors(before.Problems, after.Problems) {
			stack := diff.Stack{Errors: diff.Errors(after.Problems, b.Strict)}
			stack.Template = stack.Errors[0].Span().FileName()
			if !slices.ContainsFunc(broken, func(s diff.Stack) bool { return s.Template == stack.Template }) {
				broken = append(broken, stack)
			}
		}
	}
	hasEnv := false
	for _, side := range []*version{b.before, b.after} {
		side.listed = map[string]*project.Project{}
		for _, folder := range folders {
			p := side.byFolder[folder]
			hasEnv = hasEnv || p.LacksEnvironment() == nil
			for _, name := range p.Templates() {
				file, inside := b.repository.Path(name)
				if inside && (side.listed[file] == nil || side.nearest(file) == p) {
					side.listed[file] = p
				}
			}
		}
	}
	if !hasEnv {
		// The top folder often has no project file, so the last folder gives a more useful error.
		return nil, b.after.byFolder[folders[len(folders)-1]].LacksEnvironment()
	}
	return broken, nil
}
