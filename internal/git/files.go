package git

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/source"
)

// maxLinks is how many symbolic links one name may lead through, as on Linux.
const maxLinks = 40

// follow resolves the symbolic links in a path, and returns the revision that it ends in: s or a submodule's.
func (s *Revision) follow(name string) (*Revision, string, error) {
	done, rest := ".", name
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, part)
		switch e, known := s.entries[next]; {
		case next == ".." || strings.EqualFold(part, ".git"):
			return nil, "", source.ErrOutsideRoot
		case e.mode == modeSubmodule && rest != "":
			submodule, err := s.submodules[next]()
			if err != nil {
				return nil, "", err
			}
			return submodule.follow(rest)
		case e.mode == modeLink:
			target, err := s.repository.objects.read(e.id)
			links++
			switch {
			case err != nil:
				return nil, "", err
			case links > maxLinks:
				return nil, "", errors.New("too many links")
			case path.IsAbs(string(target)):
				return nil, "", source.ErrOutsideRoot
			}
			rest = strings.TrimSuffix(string(target)+"/"+rest, "/")
		case known && rest != "":
			return nil, "", fs.ErrNotExist
		default:
			done = next
		}
	}
	return s, done, nil
}

// isUnversioned reports whether git knows neither a path nor any file above it, in the revision or the work tree.
func (s *Revision) isUnversioned(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if s.changedLower[strings.ToLower(name)] || s.entries[name].id != "" {
			return false
		}
	}
	return true
}

// Files returns the revision's files. Each is named REV:PATH in messages.
// A file that git ignores, or that is outside the repository, has no versions and is read from the work tree.
func (s *Revision) Files(workTree source.FS) source.FS { return files{Revision: s, workTree: workTree} }

type files struct {
	*Revision
	workTree source.FS
	// root is "" if the files are not confined. It has no symbolic link in it, like the names that it is compared with.
	root string
}

func (f files) Within(root string) source.FS {
	root = f.repository.absolute(root)
	if target, err := filepath.EvalSymlinks(root); err == nil {
		root = target
	}
	return files{f.Revision, f.workTree.Within(root), root}
}

func (f files) Walk(dir string, _ int) ([]string, error) {
	names := make([]string, 0, len(f.entries))
	for path, e := range f.entries {
		if e.mode != modeLink && e.mode != modeSubmodule {
			names = append(names, f.repository.Name(path))
		}
	}
	return source.Select(dir, slices.Values(names)), nil
}

func (f files) Stat(name string) (fs.FileMode, error) {
	opened, err := f.Open(name)
	if err == nil {
		err = opened.Close()
	}
	if path, inside := f.repository.Path(name); inside && !errors.Is(err, source.ErrOutsideRoot) && f.folders()[path] {
		return fs.ModeDir, nil
	}
	return 0, err
}

func (f files) Open(name string) (*source.Opened, error) {
	path, inside := f.repository.Path(name)
	if !inside {
		return f.workTree.Open(name)
	}
	shown := f.Label + ":" + path
	opened, err := f.open(path)
	if cause, ok := errors.AsType[*source.ReadError](err); ok {
		return nil, source.Unreadable(shown, cause.Err)
	} else if errors.Is(err, source.ErrOutsideRoot) {
		return nil, source.Outside(shown, cmp.Or(f.root, f.repository.Top))
	} else if err != nil {
		return nil, source.Unreadable(shown, err)
	}
	opened.Name = shown
	return opened, nil
}

func (f files) open(path string) (*source.Opened, error) {
	owner, path, err := f.follow(path)
	if err != nil {
		return nil, err
	}
	name := filepath.Join(owner.repository.Top, filepath.FromSlash(path))
	if f.root != "" && !source.IsUnder(f.root, name) {
		return nil, source.ErrOutsideRoot
	}
	if owner.isUnversioned(path) {
		return f.workTree.Open(name)
	}
	// The checkout has passed through the user's filters, such as Git LFS or git-crypt, but the blob has not.
	if owner.Untouched(path) {
		// What a sparse checkout leaves out is missing on both sides of a branch, or it would seem to be deleted.
		opened, err := (source.Disk{}).Within(owner.repository.Top).Open(name)
		if err == nil || f.isMergeBase && errors.Is(err, fs.ErrNotExist) {
			return opened, err
		}
	}
	e := owner.entries[path]
	if e.id == "" || e.mode == modeSubmodule {
		return nil, fs.ErrNotExist
	}
	content, err := owner.repository.objects.read(e.id)
	if err == nil {
		err = owner.checkUnfiltered(path, content)
	}
	return source.OpenBytes(name, content), err
}

// Export writes the revision's files into an empty folder, so that programs among them can run. It adds the
// submodules, and the files that only the work tree has, such as installed packages.
func (s *Revision) Export(dir string) error {
	root, err := os.OpenRoot(dir) // no name or link in the revision can lead out of it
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
		// Python would use the work tree's compiled modules for the old source, and overwrite them.
		if _, err := root.Lstat(name); errors.Is(err, fs.ErrNotExist) && !strings.Contains(name, "__pycache__") {
			// If a file of the revision is in the way, this one is left out.
			_ = root.MkdirAll(path.Dir(name), 0o777)
			_ = s.copyFromWorkTree(root, name)
		}
	}
	return err
}

// copyFromWorkTree copies a small file, and links to anything else. A link would not work for a module,
// since an interpreter looks for its imports next to the link's target.
func (s *Revision) copyFromWorkTree(root *os.Root, name string) error {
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
		return s.copyFromWorkTree(root, name)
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
