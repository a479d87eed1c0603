package git

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Ignores reports whether git does not track a file, and ignores it by the rules of the work tree or of the revision.
// The revision's rules count because a branch can remove a rule.
func (s *Revision) Ignores(name string) bool {
	file, inside := s.repository.Path(name)
	if !inside || s.entries[file].id != "" {
		return false
	}
	var rules []string
	for dir := range Upwards(path.Dir(file)) {
		if open := s.submodules[dir]; open != nil {
			submodule, err := open()
			return err == nil && submodule.Ignores(name)
		}
		rules = append(rules, path.Join(dir, ".gitignore"))
	}
	checkIgnore := func(options ...string) bool {
		_, err := s.repository.run(append(options, "check-ignore", "-q", "./"+file)...)
		return err == nil
	}
	if _, isChanged := slices.BinarySearch(s.changes, file); !isChanged && checkIgnore() {
		return true
	}
	if !slices.ContainsFunc(rules, func(rule string) bool { return s.changedLower[strings.ToLower(rule)] }) {
		return false
	}
	// Git reads rules only from a work tree, so the old ones get one of their own.
	top, err := os.MkdirTemp("", "cfnx-")
	defer os.RemoveAll(top)
	for _, rule := range rules {
		if id := s.entries[rule].id; id != "" && err == nil && filepath.IsLocal(rule) {
			text, readErr := s.repository.objects.read(id)
			copied := filepath.Join(top, rule)
			err = errors.Join(readErr, os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, text, 0o600))
		}
	}
	return err != nil || checkIgnore("--git-dir", filepath.Join(s.repository.Top, ".git"), "-C", top)
}
