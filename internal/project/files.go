package project

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
)

// loadNamed reads a file that an option names, wherever it is. If this version of the tree lacks it,
// it comes from the work tree.
func (p *Project) loadNamed(name string) (*source.File, error) {
	if !p.isWorkTree && name != "-" {
		if file, err := source.Load(p.Files, name); !source.IsAbsent(err) {
			return file, err
		}
	}
	return source.Load(p.WorkTree, name)
}

// namedDocument parses a file that an option names. The AWS CLI's file:// may come before the name.
func (p *Project) namedDocument(name string) (*paramfile.Document, error) {
	name = strings.TrimPrefix(name, "file://")
	file, err := p.loadNamed(name)
	return p.parse(name, file, err)
}

// document parses a file that another file names, and that must therefore be inside the root.
func (p *Project) document(path string) (*paramfile.Document, error) {
	file, err := source.Load(p.Files, path)
	return p.parse(path, file, err)
}

func (p *Project) parse(path string, file *source.File, readErr error) (*paramfile.Document, error) {
	if readErr != nil {
		return nil, readErr
	}
	return p.documents.Get(file, func() (*paramfile.Document, error) { return paramfile.Parse(path, file), nil })
}

// confine returns an error if a path that the project file names leads out of the root. It need not exist.
func (p *Project) confine(path string) error {
	if p.isWorkTree {
		return p.confineOnDisk(path)
	}
	if !source.IsUnder(p.Root, path) { // a revision checks its links when a file is opened
		return source.Outside(path, p.Root)
	}
	return nil
}

func (p *Project) confineOnDisk(path string) error {
	if _, err := p.WorkTree.Within(p.Root).Stat(path); errors.Is(err, source.ErrOutsideRoot) {
		return err
	}
	return nil
}

// absolute returns the one spelling of a path, without a system call.
func (w *Workspace) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.workingDir, path)
}

// typed returns a path as the user would type it: from the working folder, unless it is elsewhere and
// they gave an absolute one.
func (p *Project) typed(path string) string {
	switch relative, err := filepath.Rel(p.workingDir, p.absolute(path)); {
	case err != nil || !filepath.IsLocal(relative) && filepath.IsAbs(p.Dir):
		return path
	case relative == "-": // a file of that name, not standard input
		return "." + string(filepath.Separator) + relative
	default:
		return relative
	}
}
