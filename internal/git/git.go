// Package git reads a repository's revisions through the git program. It writes nothing to the
// repository, and keeps git from running the programs that a repository's files can select.
package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	// environment is nil, unless ours describes another repository.
	environment []string
	objects     objects

	mutex      sync.Mutex
	submodules []*Repository
}

// Open returns the repository that the working folder is in. Close it when done.
// What the user can put right comes as a *diag.Diagnostic, here and elsewhere.
func Open() (*Repository, error) { return open(".", nil) }

func open(dir string, environment []string) (*Repository, error) {
	r := &Repository{Top: dir, environment: environment}
	answer, err := r.run("rev-parse", "--is-shallow-repository", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, diag.Errorf(diag.GitRepository, source.Span{}, "reading a revision needs git, which is not on PATH").
			Helpf("install git, or compare two files")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, diag.Errorf(diag.GitRepository, source.Span{}, "the working folder is not in a git repository").
			Helpf("run cfnx in a checkout, or compare two files")
	case err != nil:
		return nil, err
	}
	shallow, top, _ := strings.Cut(strings.TrimSuffix(answer, "\n"), "\n")
	r.shallow, r.Top = shallow == "true", filepath.FromSlash(top)
	r.objects.command = r.command("cat-file", "--batch")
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
	var environment []string
	for _, variable := range os.Environ() {
		// In a hook, these describe the outer repository.
		if name, _, _ := strings.Cut(variable, "="); name != "GIT_DIR" && name != "GIT_WORK_TREE" && name != "GIT_INDEX_FILE" {
			environment = append(environment, variable)
		}
	}
	submodule, err := open(dir, environment)
	if err == nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.submodules = append(r.submodules, submodule)
	}
	return submodule, err
}

func (r *Repository) command(args ...string) *exec.Cmd {
	// A folder of a branch can pose as a bare repository, with a configuration of its own.
	safe := []string{"-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"}
	command := exec.Command("git", append(safe, args...)...)
	command.Dir, command.Env = r.Top, r.environment
	command.Env = append(command.Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return command
}

// errNo is the answer of a git command that fails without a word, which is how git says no.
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

// failure passes on git's own complaint.
func failure(stderr []byte, err error) error {
	first, rest, _ := strings.Cut(string(bytes.TrimSpace(stderr)), "\n")
	return diag.Errorf(diag.GitRepository, source.Span{}, "git failed: %s", cmp.Or(strings.TrimPrefix(first, "fatal: "), err.Error())).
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

// Path returns what git calls a file, and whether the file is in the work tree. It need not exist.
func (r *Repository) Path(name string) (string, bool) {
	name = r.absolute(name)
	path, inside := source.Under(r.Top, name)
	for dir := name; !inside && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// The way to the work tree may lead through a link.
		if target, err := filepath.EvalSymlinks(dir); err == nil && target == r.Top {
			path, inside = source.Under(dir, name)
		}
	}
	return filepath.ToSlash(path), inside
}

// Name returns the way from the working folder to a path.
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
