package git

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/limit"
)

// Export writes the revision's files into an empty folder, so that programs among them can run. What only
// the work tree has, such as installed packages, is there too, as are its submodules.
func (s *Revision) Export(dir string) error {
	root, err := os.OpenRoot(dir) // which no name or link in the revision can lead out of
	if err != nil {
		return err
	}
	defer root.Close()
	for name, e := range s.entries {
		if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), s.exportEntry(root, name, e)); err != nil {
			return err
		}
	}
	ignored, err := s.repository.list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range slices.Concat(s.changes, ignored) {
		name = strings.TrimSuffix(name, "/")
		// Python would take the work tree's compiled modules for those of the old source, and overwrite them.
		if _, err := root.Lstat(name); errors.Is(err, fs.ErrNotExist) && !strings.Contains(name, "__pycache__") {
			// If the revision has a file in the way, it does without.
			_ = root.MkdirAll(path.Dir(name), 0o777)
			_ = s.borrow(root, name)
		}
	}
	return err
}

// borrow copies a small file from the work tree, since an interpreter looks for a module's neighbours
// where a link to it leads. To anything else it links.
func (s *Revision) borrow(root *os.Root, name string) error {
	original := filepath.Join(s.repository.Top, filepath.FromSlash(name))
	info, err := os.Lstat(original)
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit.FileSize {
		return root.Symlink(original, name)
	}
	content, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	return root.WriteFile(name, content, info.Mode().Perm())
}

func (s *Revision) exportEntry(root *os.Root, name string, e entry) error {
	permissions := fs.FileMode(0o666)
	switch e.mode {
	case modeSubmodule:
		return s.borrow(root, name)
	case modeLink:
		target, err := s.repository.objects.read(e.id)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	case modeExecutable:
		permissions = 0o777
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, permissions)
	if err != nil {
		return err
	}
	return errors.Join(s.repository.objects.copy(file, e.id, math.MaxInt64), file.Close())
}
