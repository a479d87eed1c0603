package git_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/source"
)

func TestLoaderReadsTheRevision(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the repository has symbolic links")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	const odd = "-a b\t\"é\"\n:x.yaml"
	files := map[string]string{
		"plain": "old", odd: "old", "utf16": "\xff\xfeo\x00l\x00d\x00", "huge": strings.Repeat(" ", limit.FileSize+1),
	}
	var errs []error
	for name, text := range files {
		errs = append(errs, os.WriteFile(name, []byte(text), 0o666))
	}
	for name, target := range map[string]string{
		"link": "here/plain", "here": ".", "loop": "loop", "up": "../plain", "config": ".git/config",
	} {
		errs = append(errs, os.Symlink(target, name))
	}
	const commit = "git init && git add . && git -c user.name=test -c user.email=test@example.com commit -m first"
	errs = append(errs, exec.Command("sh", "-c", commit).Run())
	for _, name := range []string{"plain", odd, "utf16", "huge", "added"} {
		errs = append(errs, os.WriteFile(name, []byte("the new text"), 0o666))
	}
	repository, err := git.Open()
	if err := errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	defer repository.Close()
	revision, err := repository.At("HEAD")
	if err != nil {
		t.Fatal(err)
	}
	old := revision.Files(source.Disk{}).Within(".")

	for name, want := range map[string]error{
		"huge": source.ErrTooLarge, "added": fs.ErrNotExist, "plain/below": fs.ErrNotExist,
		"up": source.ErrOutsideRoot, "../plain": source.ErrOutsideRoot,
		"config": source.ErrOutsideRoot, ".git/config": source.ErrOutsideRoot,
	} {
		if _, err := source.Load(old, name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
	if _, err := source.Load(old, "loop"); err == nil || err.Error() != "cannot read HEAD:loop: too many links" {
		t.Errorf("loop: got %v", err)
	}
	// This comes last, to show that a refused read does not break later reads.
	for _, name := range []string{"plain", odd, "utf16", "link"} {
		file, err := source.Load(old, name)
		if err != nil || file.Text != "old" || file.Name != "HEAD:"+name || file.Path != name {
			t.Errorf("%q: got %+v, %v", name, file, err)
		}
	}
}
