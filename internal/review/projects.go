package review

import (
	"cmp"
	"iter"
	"path"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/source"
)

// projects are those of one side. A repository may have a project file in any number of folders.
type projects struct {
	byFolder map[string]*project.Project
	// listed has the project that gives each template environments or lists it, which need not be the nearest.
	listed map[string]*project.Project
}

// upwards yields a path and each folder above it, ending with ".".
func upwards(start string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := start; yield(at) && at != "."; {
			at = path.Dir(at)
		}
	}
}

func (p *projects) nearest(template string) *project.Project {
	for folder := range upwards(template) {
		if v := p.byFolder[folder]; v != nil {
			return v
		}
	}
	return nil
}

func (p *projects) of(template string) *project.Project {
	return cmp.Or(p.listed[template], p.nearest(template))
}

// projectFolders returns the top, and each folder that has a project file on either side.
func (b *branch) projectFolders(paths []string) []string {
	folders := []string{"."}
	for _, file := range paths {
		if b.Options.Config == "" && slices.Contains(config.Names(), path.Base(file)) && path.Dir(file) != "." {
			if source.IsUnder(b.root, b.repository.Name(file)) {
				folders = append(folders, path.Dir(file))
			}
		}
	}
	return folders
}

// openProjects opens every project on both sides. It returns a failed stack for each project file that the change has broken.
func (b *branch) openProjects(paths []string) (broken []diff.Stack, err error) {
	folders := b.projectFolders(paths)
	for _, side := range []*projects{&b.before, &b.after} {
		side.byFolder, side.listed = map[string]*project.Project{}, map[string]*project.Project{}
	}
	for _, folder := range folders {
		after, err := b.Project(b.repository.Name(folder))
		if err != nil {
			return nil, err
		}
		before, err := b.base.snapshot.Project(b.repository.Name(folder))
		if err != nil {
			return nil, err
		}
		b.before.byFolder[folder], b.after.byFolder[folder] = before, after
		if diag.HasErrors(after.Problems) && !failAlike(before.Problems, after.Problems) {
			stack := diff.Stack{Errors: diff.Errors(after.Problems, b.Strict)}
			stack.Template = stack.Errors[0].Span().FileName()
			if !slices.ContainsFunc(broken, func(s diff.Stack) bool { return s.Template == stack.Template }) {
				broken = append(broken, stack)
			}
		}
	}
	hasEnv := false
	for _, side := range []*projects{&b.before, &b.after} {
		for _, folder := range folders {
			v := side.byFolder[folder]
			hasEnv = hasEnv || v.LacksEnvironment() == nil
			for _, name := range v.Templates() {
				if file, inside := b.repository.Path(name); inside && (side.listed[file] == nil || side.nearest(file) == v) {
					side.listed[file] = v
				}
			}
		}
	}
	if !hasEnv {
		// The top often has no project file, and then says least.
		return nil, b.after.byFolder[folders[len(folders)-1]].LacksEnvironment()
	}
	return broken, nil
}
