package source_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/source"
)

func TestEveryKindOfLineEndCounts(t *testing.T) {
	file := source.NewFile("f", "a\nb\r\nc\r\réd\r")
	for letter, want := range map[string]string{"a": "f:1:1", "b": "f:2:1", "c": "f:3:1", "d": "f:5:2"} {
		if got := file.Span(0, len(file.Text)).Narrow(letter); got.String() != want ||
			!strings.HasSuffix(got.WholeLine().Text(), letter) {
			t.Errorf("%s is at %s in %q, want %s", letter, got, got.WholeLine().Text(), want)
		}
	}
}

func TestByteOrderMarks(t *testing.T) {
	for _, data := range []string{"é", "\xef\xbb\xbfé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		if file, err := source.Read("f", strings.NewReader(data), 0); err != nil || file.Text != "é" {
			t.Errorf("%q: got %v, %v", data, file, err)
		}
	}
}

func TestRootConfines(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"root/sub/in.yaml", "root/.git/config", "out/secret", "rootless/x"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../out", "root/away"), os.Symlink("sub/in.yaml", "root/near")); err != nil {
		t.Skip(err)
	}
	for name, want := range map[string]error{
		"root/sub/in.yaml": nil, "root/near": nil, "root/missing": fs.ErrNotExist,
		"root/../out/secret": source.ErrOutsideRoot, "root/away/secret": source.ErrOutsideRoot,
		"root/away/../out/secret": source.ErrOutsideRoot,
		"root/.git/config":        source.ErrOutsideRoot, "rootless/x": source.ErrOutsideRoot,
		"out/missing": source.ErrOutsideRoot,
	} {
		if _, err := source.Load(source.Disk{}.Within("root"), name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}
