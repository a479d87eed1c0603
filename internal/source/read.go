package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/memo"
)

// StdinName is what messages call standard input.
const StdinName = "<stdin>"

// ErrTooLarge is the cause when a file is past limit.FileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MB", limit.FileSize>>20)

// A ReadError says which file could not be read, and why.
type ReadError struct {
	Name string
	Err  error
}

func (e *ReadError) Error() string { return fmt.Sprintf("cannot read %s: %v", e.Name, e.Err) }
func (e *ReadError) Unwrap() error { return e.Err }

// Unreadable returns a *ReadError, or nil if err is nil. It drops the path that package os adds.
func Unreadable(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return &ReadError{Name: name, Err: err}
}

// A frozen is an FS that keeps each file that it has loaded.
type frozen struct {
	FS
	root   string
	loaded *memo.Map[[2]string, *File]
}

// Freeze returns an FS from which Load reads each file only once. So a run sees one version of it, even of a pipe.
func Freeze(files FS) FS { return frozen{FS: files, loaded: &memo.Map[[2]string, *File]{}} }

func (f frozen) Within(root string) FS { return frozen{f.FS.Within(root), root, f.loaded} }

// Loaded returns the names that Load has been asked for since Freeze, also those that it could not read.
func Loaded(files FS) []string {
	f, _ := files.(frozen)
	return lists.Map(f.loaded.Keys(), func(key [2]string) string { return key[1] })
}

// Load reads a whole file, and stops at the size limit.
func Load(files FS, name string) (*File, error) {
	if f, ok := files.(frozen); ok {
		return f.loaded.Get([2]string{f.root, name}, func() (*File, error) { return Load(f.FS, name) })
	}
	if g, ok := files.(Guarded); ok {
		return g.load(name)
	}
	return LoadStart(files, name, limit.FileSize+1)
}

// LoadStart reads no more than the first bytes of a file.
func LoadStart(files FS, name string, bytes int64) (*File, error) {
	opened, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	file, err := Read(opened.Name, io.LimitReader(opened, bytes), min(opened.Size, bytes))
	if err == nil && name != "-" {
		file.Path = name
	}
	return file, err
}

// Read makes a File of UTF-8, or of UTF-16 with a byte order mark. Size is the expected number of bytes, or 0.
func Read(name string, r io.Reader, size int64) (*File, error) {
	const chunkSize = 8 << 10
	var data strings.Builder
	data.Grow(int(min(size, limit.FileSize)))
	if _, err := io.CopyBuffer(&data, io.LimitReader(r, limit.FileSize+1), make([]byte, chunkSize)); err != nil {
		return nil, Unreadable(name, err)
	}
	if data.Len() > limit.FileSize {
		return nil, Unreadable(name, ErrTooLarge)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), data.String())
	if err != nil {
		return nil, Unreadable(name, err)
	}
	return NewFile(name, text), nil
}

// Mentions reports whether a file may have a word of each of two lists, without keeping the file. If it says no, that
// is certain. The buffer is for its own use. In a file larger than that, it looks only for the first list.
func Mentions(files FS, name string, buffer []byte, first, second []string) bool {
	opened, err := files.Open(name)
	if err != nil {
		return false
	}
	defer opened.Close()
	const overlap = 64 // more than any word, so that each is whole in some part
	start, _ := io.ReadFull(opened, buffer[:2])
	text := io.MultiReader(bytes.NewReader(bytes.Clone(buffer[:start])), opened)
	if buffer[0] >= 0xFE { // UTF-16; the decoder would make any other file slower to read
		text = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	}
	text = io.LimitReader(text, limit.FileSize)
	for kept := 0; err == nil && opened.Size <= limit.FileSize; kept = copy(buffer, buffer[len(buffer)-overlap:]) {
		var count int
		count, err = io.ReadFull(text, buffer[kept:])
		isThere := func(word string) bool { return bytes.Contains(buffer[:kept+count], []byte(word)) }
		if slices.ContainsFunc(first, isThere) {
			return kept > 0 || err == nil || slices.ContainsFunc(second, isThere)
		}
	}
	return false
}
