package lsp

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/cfnx/cfnx/transform"
)

// A scratchFolder holds the files that the server makes for the editor to show. It is made when first needed.
type scratchFolder struct {
	mutex     sync.Mutex
	path      string
	isRemoved bool
	// explanations has the file of each code that has been asked for.
	explanations sync.Map
}

// write replaces a file of the folder, and returns its path.
func (f *scratchFolder) write(name, content string) (path string, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.isRemoved {
		return "", os.ErrClosed
	}
	if f.path == "" {
		if f.path, err = os.MkdirTemp("", "cfnx-lsp-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(f.path, name)
	// An editor may read the file at any moment, so it must never be half written.
	return path, errors.Join(os.WriteFile(path+".new", []byte(content), 0o600), os.Rename(path+".new", path))
}

// has goes by the folder's own name, since an editor may resolve the links above it.
func (f *scratchFolder) has(name string) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.path != "" && filepath.Base(filepath.Dir(name)) == filepath.Base(f.path)
}

func (f *scratchFolder) remove() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.isRemoved = true
	_ = os.RemoveAll(f.path) // there is nobody left to tell
}

// explanation returns the path of a file with the manual's entry for a code, or "".
func (f *scratchFolder) explanation(code string) string {
	path, isKnown := f.explanations.Load(code)
	if !isKnown {
		path = ""
		if entry, err := transform.ExplainCode(code, false); err == nil {
			if written, err := f.write(code+".txt", entry); err == nil {
				path = written
			}
		}
		f.explanations.Store(code, path)
	}
	return path.(string)
}
