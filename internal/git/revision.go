package git

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/lists"
)

// The modes of a tree's entries, besides that of a plain file.
const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

type entry struct{ mode, id string }

// A Revision is the files of one revision, and how the work tree differs from them. It is safe for concurrent use.
type Revision struct {
	// Label names the revision in messages.
	Label string

	repository *Repository
	// commit is "" for the index.
	commit      string
	isMergeBase bool
	entries     map[string]entry
	// submodules are opened when a path first leads into them.
	submodules map[string]func() (*Revision, error)

	// changes are the paths that may differ in the work tree, and deleted has those that it lacks.
	changes []string
	deleted map[string]bool
	// changedLower holds the changes in lower case, since some disks find a file by any case.
	changedLower map[string]bool
	folders      func() map[string]bool
	paths        func() []string
	// filterKeys are git's settings for filters, and filtered has the changes that pass through one.
	filterKeys []string
	filtered   func() map[string]bool
}

func (r *Repository) load(commit, label string) (*Revision, error) {
	s := &Revision{Label: label, repository: r, commit: commit}
	s.folders = sync.OnceValue(func() map[string]bool {
		folders := map[string]bool{}
		for name := range s.entries {
			for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
		return folders
	})
	s.paths, s.filtered = sync.OnceValue(s.listPaths), sync.OnceValue(s.listFiltered)
	var group sync.WaitGroup
	var untracked []string
	var errs [3]error
	group.Go(func() { errs[0] = s.listEntries() })
	group.Go(func() { errs[1] = s.listChanges() })
	group.Go(func() { untracked, errs[2] = r.list("ls-files", "-z", "--others", "--exclude-standard") })
	group.Wait()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for _, path := range untracked {
		// A name that ends in a slash is a repository of its own.
		if !strings.HasSuffix(path, "/") {
			s.changes = append(s.changes, path)
			delete(s.deleted, path) // it was removed only from the index
		}
	}
	s.changes = lists.SortedSet(s.changes)
	s.changedLower = make(map[string]bool, len(s.changes))
	for _, path := range s.changes {
		s.changedLower[strings.ToLower(path)] = true
	}
	return s, nil
}

func (s *Revision) listEntries() error {
	command, idField := []string{"ls-tree", "-r", "-z", s.commit}, 2
	if s.commit == "" {
		command, idField = []string{"ls-files", "--stage", "-z"}, 1
	}
	records, err := s.repository.list(command...)
	s.entries = make(map[string]entry, len(records))
	s.submodules = map[string]func() (*Revision, error){}
	for _, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		e := entry{fields[0], fields[idField]}
		s.entries[path] = e
		if e.mode == modeSubmodule {
			s.submodules[path] = sync.OnceValues(func() (*Revision, error) {
				submodule, err := s.repository.submodule(path)
				if err != nil {
					return nil, err
				}
				return submodule.At(e.id)
			})
		}
	}
	return err
}

// listChanges uses plumbing, because git diff and git status rewrite the index.
func (s *Revision) listChanges() error {
	// Git compares a recently saved file by content, through whichever filter .gitattributes selects.
	filters, err := s.repository.list("config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	if err != nil && !errors.Is(err, errNo) {
		return err
	}
	s.filterKeys = filters
	var command []string
	for _, key := range filters {
		command = append(command, "-c", key+"=")
	}
	options := []string{"-z", "--name-status", "--no-renames", "--ignore-submodules=dirty"}
	if s.commit == "" {
		command = slices.Concat(command, []string{"diff-files"}, options)
	} else {
		command = slices.Concat(command, []string{"diff-index"}, options, []string{s.commit, "--"})
	}
	records, err := s.repository.list(command...)
	s.deleted = map[string]bool{}
	for pair := range slices.Chunk(records, 2) {
		status, path := pair[0], pair[len(pair)-1]
		s.changes = append(s.changes, path)
		if status == "D" {
			s.deleted[path] = true
		}
	}
	return err
}

// Changes returns the sorted paths at which the work tree may differ from the revision: those that were added,
// deleted or saved again, whether committed or not. Files that git ignores are not among them.
func (s *Revision) Changes() []string { return s.changes }

// Paths returns, sorted, the files of the revision and of the work tree. The caller must not change them.
func (s *Revision) Paths() []string { return s.paths() }

func (s *Revision) listPaths() []string {
	return lists.SortedSet(slices.AppendSeq(slices.Clone(s.changes), maps.Keys(s.entries)))
}

// Has reports whether a path leads to a file of the revision.
func (s *Revision) Has(path string) bool {
	owner, path, err := s.follow(path)
	return err == nil && owner.entries[path].id != "" && owner.entries[path].mode != modeSubmodule
}

// Deleted reports whether a file was deleted from the work tree, and not just left out of a sparse checkout.
func (s *Revision) Deleted(path string) bool { return s.deleted[path] }

// Untouched reports whether git is sure that a path is the same regular file in the work tree.
func (s *Revision) Untouched(path string) bool {
	e, ok := s.entries[path]
	return ok && e.mode != modeLink && e.mode != modeSubmodule && !s.changedLower[strings.ToLower(path)]
}

// IsInHistory reports whether the revision is HEAD, one of its ancestors, or the index.
func (s *Revision) IsInHistory() bool {
	if s.commit == "" {
		return true
	}
	_, err := s.repository.run("merge-base", "--is-ancestor", s.commit, "HEAD")
	return err == nil
}
