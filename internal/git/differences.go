package git

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/source"
)

// A Tree is the files that git tracks or would add: those of a revision, or those of the work tree.
type Tree struct {
	Revision *Revision
	// IsWorkTree means the revision with its changes.
	IsWorkTree bool
}

// A listed file has no id if it may have been edited in the work tree.
type listed struct {
	entry
	name string
	in   Tree
}

// Differences returns, sorted, the files that differ between a folder of one tree and a folder of another, as paths
// from that folder. If the names are files, the path is ".". It follows symbolic links, as packaging does.
func Differences(trees [2]Tree, names [2]string) (paths []string) {
	sides := [2]map[string]listed{{}, {}}
	for i, t := range trees {
		start, inside := t.Revision.repository.Path(names[i])
		if !inside {
			return nil
		}
		t.list(start, ".", sides[i], map[string]bool{})
	}
	for path, was := range sides[0] {
		if now, isKept := sides[1][path]; isKept && sameContent(was, now) {
			delete(sides[1], path)
		} else {
			sides[1][path] = was
		}
	}
	return slices.Sorted(maps.Keys(sides[1]))
}

// list adds the files at or under a path, as if that were called top. It follows each link once.
func (t Tree) list(start, top string, files map[string]listed, followed map[string]bool) {
	s, start, err := t.Revision.follow(start)
	if err != nil {
		return
	}
	t.Revision = s
	for _, file := range s.PathsUnder(start) {
		rest, _ := source.Under(start, file)
		f, as := listed{s.entries[file], filepath.Join(s.repository.Top, file), t}, path.Join(top, rest)
		if _, isChanged := slices.BinarySearch(s.changes, file); isChanged && t.IsWorkTree {
			f.id = ""
		}
		switch {
		case t.IsWorkTree && s.deleted[file], !t.IsWorkTree && f.id == "":
		case f.mode != modeLink:
			files[as] = f
		case !followed[f.name]:
			followed[f.name] = true
			t.list(file, as, files, followed)
		}
	}
}

// PathsUnder returns those of Paths that are a path, or are under it.
func (s *Revision) PathsUnder(start string) []string {
	paths := s.Paths()
	if start == "." {
		return paths
	}
	at, isFile := slices.BinarySearch(paths, start)
	if isFile {
		return paths[at : at+1]
	}
	from, _ := slices.BinarySearch(paths, start+"/")
	to, _ := slices.BinarySearch(paths, start+"0") // 0 follows the slash
	return paths[from:to]
}

// sameContent is false if a side cannot be read. A file that was only saved again has not changed.
func sameContent(a, b listed) bool {
	if a.id != "" && b.id != "" {
		return a.entry == b.entry
	}
	was, oldErr := a.in.Load(a.name)
	now, newErr := b.in.Load(b.name)
	return oldErr == nil && newErr == nil && source.SameText(was.Text, now.Text)
}

// Load reads a file of the tree, and does not keep it.
func (t Tree) Load(name string) (*source.File, error) {
	files := source.Disk{}.Within(t.Revision.repository.Top)
	if !t.IsWorkTree {
		files = t.Revision.Files(files)
	}
	return source.Load(files, name)
}

// IsLink reports whether the revision has a symbolic link at a path.
func (s *Revision) IsLink(path string) bool { return s.entries[path].mode == modeLink }
