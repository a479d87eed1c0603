// Package git reads a repository's revisions through the git program. It writes nothing to the
// repository, and keeps git from running the programs that a repository's files can select.
package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
)

// A Repository is a work tree and its history. It is safe for concurrent use.
//
// In this package a name is a file as the system knows it, from the working folder or absolute,
// and a path is a file as git knows it: from the top, with slashes.
type Repository struct {
	// Top is the work tree's folder, with no symbolic link in it.
	Top string

	workingDir string
	shallow    bool
	// environment is nil, unless the environment of this process describes another repository.
	environment []string
	objects     objects

	mutex      sync.Mutex
	submodules []*Repository
}

// Open returns the repository that the working folder is in. Close it when done.
// In this package, an error that the user can fix is a *diag.Diagnostic.
func Open() (*Repository, error) { return open(".", nil) }

func open(dir string, environment []string) (*Repository, error) {
	r := &Repository{Top: dir, environment: environment}
	answer, err := r.run("rev-parse", "--is-shallow-repository", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, problem(diag.GitRepository, "reading a revision needs git, which is not on PATH").
			Helpf("install git, or compare two files")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, problem(diag.GitRepository, "the working folder is not in a git repository").
			Helpf("run cfnx in a checkout, or compare two files")
	case err != nil:
		return nil, err
	}
	shallow, top, _ := strings.Cut(strings.TrimSuffix(answer, "\n"), "\n")
	r.shallow, r.Top = shallow == "true", filepath.FromSlash(top)
	r.objects.repository = r
	if r.workingDir, err = os.Getwd(); err == nil {
		r.workingDir, err = filepath.EvalSymlinks(r.workingDir)
	}
	return r, err
}

// Close ends the repository's git processes.
func (r *Repository) Close() {
	r.objects.close()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, submodule := range r.submodules {
		submodule.Close()
	}
}

// submodule returns the repository that is checked out at path.
func (r *Repository) submodule(path string) (*Repository, error) {
	dir := filepath.Join(r.Top, filepath.FromSlash(path))
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return nil, fmt.Errorf("the submodule %s is not checked out", path)
	}
	// In a hook, these variables describe the outer repository.
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	submodule, err := open(dir, environment)
	if err == nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.submodules = append(r.submodules, submodule)
	}
	return submodule, err
}

func (r *Repository) command(args ...string) *exec.Cmd {
	// A folder in a branch can look like a bare repository, and have its own configuration.
	safe := []string{"-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"}
	command := exec.Command("git", append(safe, args...)...)
	command.Dir, command.Env = r.Top, r.environment
	command.Env = append(command.Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return command
}

// errNo is the error of a git command that fails with no output, which is how git answers "no".
var errNo = errors.New("git found nothing")

// run returns what a git command prints.
func (r *Repository) run(args ...string) (string, error) {
	output, err := r.command(args...).Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case !exited:
		return string(output), err
	case exit.ExitCode() == 1 && len(output) == 0:
		return "", errNo
	}
	return "", failure(exit.Stderr, err)
}

func problem(code diag.Code, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(code, source.Span{}, format, args...)
}

// failure passes on git's own error message.
func failure(stderr []byte, err error) error {
	first, rest, _ := strings.Cut(string(bytes.TrimSpace(stderr)), "\n")
	return problem(diag.GitRepository, "git failed: %s", cmp.Or(strings.TrimPrefix(first, "fatal: "), err.Error())).
		Helpf("%s", strings.Join(strings.Fields(rest), " "))
}

// list returns the records that a git command prints with -z.
func (r *Repository) list(args ...string) ([]string, error) {
	output, err := r.run(args...)
	if output == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00"), err
}

func (r *Repository) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.workingDir, name)
}

// Path returns git's path for a file, and whether the file is in the work tree. It need not exist.
func (r *Repository) Path(name string) (string, bool) {
	name = r.absolute(name)
	path, inside := source.Under(r.Top, name)
	for dir := name; !inside && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// The path to the work tree may lead through a link.
		if target, err := filepath.EvalSymlinks(dir); err == nil && target == r.Top {
			path, inside = source.Under(dir, name)
		}
	}
	return filepath.ToSlash(path), inside
}

// Upwards yields a path and each folder above it, ending with ".".
func Upwards(start string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := start; yield(at) && at != "."; {
			at = path.Dir(at)
		}
	}
}

// Name returns the name of a path, relative to the working folder.
func (r *Repository) Name(path string) string {
	absolute := filepath.Join(r.Top, filepath.FromSlash(path))
	switch name, err := filepath.Rel(r.workingDir, absolute); {
	case err != nil:
		return absolute
	case name == "-": // a file of that name, not standard input
		return "." + string(filepath.Separator) + name
	default:
		return name
	}
}
