// Package scaffold drafts a project file from the templates and parameter files under the working folder.
//
// It finds the templates and the files of values, pairs them, names an environment for each pair, and writes
// the result as shortly as shared environments and globs allow. All paths have slashes and start from that folder.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/source"
)

// A Draft is a project file, with an account of what is in it. See transform.ProjectDraft, which has the same fields.
type Draft struct {
	Text, Existing                            string
	Stacks, Nested, Environments, MacroStacks []string
	Unplaced                                  []Unplaced
}

// An Unplaced is a file, or a part of one, that the draft leaves out.
type Unplaced struct{ File, Reason string }

// A survey is what has been found so far.
type survey struct {
	*deploy.Snapshot
	// templates are sorted by path, and include those that are left out, since a glob must not match them.
	templates []*template
	byPath    map[string]*template
	*index
	unplaced []Unplaced
}

// Write drafts the project file of the working folder. It reads no project file, and runs no macro.
// If usesGit is set, it leaves out the files that git ignores, which other checkouts lack.
func Write(ctx context.Context, from *deploy.Snapshot, usesGit bool) (*Draft, error) {
	names, err := from.Files.Walk(".", 0)
	if err != nil {
		return nil, err
	}
	options := from.Options
	options.Standalone, options.Config, options.Env, options.Targets = true, "", "", ""
	options.Macros, options.Handlers, options.MacrosFrom, options.ParameterFiles = nil, nil, nil, nil
	options.Root = cmp.Or(options.Root, source.FindRoot(from.Files, "."))
	s := &survey{Snapshot: deploy.Open(from.Files, options, from.Progress)}
	others := s.findTemplates(ctx, lists.Map(names, filepath.ToSlash), versioned(usesGit))
	s.index = newIndex(s.templates)
	s.findNested(ctx)
	s.place(s.findValues(ctx, others))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	draft, environments := &Draft{MacroStacks: s.macroStacks()}, map[string]bool{}
	for _, t := range s.templates {
		t.nameEnvironments()
		for _, e := range t.environments {
			environments[e.name] = true
		}
		if t.isListed() {
			draft.Stacks = append(draft.Stacks, t.path)
		} else if t.isUsable {
			draft.Nested = append(draft.Nested, t.path)
		}
	}
	if len(draft.Stacks) == 0 {
		return nil, errors.New("there is no template that cfnx can read under the working folder")
	}
	slices.SortStableFunc(s.unplaced, func(a, b Unplaced) int { return strings.Compare(a.File, b.File) })
	draft.Environments, draft.Unplaced = slices.SortedFunc(maps.Keys(environments), compareEnvironments), s.unplaced
	draft.Text = s.text(draft)
	exists := func(name string) bool { return source.Exists(s.Files, name) }
	if existing := lists.Filter(config.Names(), exists); existing != nil {
		draft.Existing = existing[0]
	}
	return draft, nil
}

func (s *survey) leaveOut(file, reason string) {
	s.unplaced = append(s.unplaced, Unplaced{file, reason})
}

// versioned returns a test for the files that git does not ignore. Outside a repository, that is every file.
func versioned(usesGit bool) func(name string) bool {
	all := func(string) bool { return true }
	if !usesGit {
		return all
	}
	repository, err := git.Open()
	if err != nil {
		return all
	}
	defer repository.Close()
	staged, err := repository.At("")
	if err != nil {
		return all
	}
	known := map[string]bool{}
	for _, path := range staged.Paths() {
		known[filepath.ToSlash(repository.Name(path))] = true
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(known)), filepath.IsLocal) {
		return all // git ignores the working folder itself
	}
	return func(name string) bool { return known[name] }
}
