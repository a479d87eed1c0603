package git

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Split cuts REV:PATH in two. A colon within braces, as in main@{10:30}, belongs to the revision.
func Split(argument string) (revision, path string, ok bool) {
	if filepath.VolumeName(argument) != "" {
		return "", "", false
	}
	depth := 0
	for i, c := range argument {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ':' && depth == 0:
			return argument[:i], argument[i+1:], true
		}
	}
	return "", "", false
}

// At returns the files of a revision. As in git's :PATH, the empty revision is the index.
func (r *Repository) At(revision string) (*Revision, error) {
	if revision == "" {
		return r.load("", "")
	}
	commit, err := r.resolve(revision)
	if err != nil {
		return nil, err
	}
	return r.load(commit, revision)
}

// MergeBase returns the files of the commit at which HEAD left a revision.
func (r *Repository) MergeBase(revision string) (*Revision, error) {
	commit, err := r.resolve(revision)
	if err != nil {
		return nil, err
	}
	base, err := r.run("merge-base", commit, "HEAD")
	base = strings.TrimSpace(base)
	switch {
	case errors.Is(err, errNo) && r.shallow:
		return nil, problem(diag.GitShallow, "this shallow clone lacks the commit at which HEAD left %s",
			diag.Quote(revision)).Helpf("%s", fetchAdvice(""))
	case errors.Is(err, errNo):
		return nil, problem(diag.GitRevision, "HEAD and %s have no commit in common", diag.Quote(revision)).
			Helpf("to compare one template all the same, run cfnx diff REV:PATH PATH")
	case err != nil:
		return nil, err
	case base != commit: // the revision has newer commits, so its name would refer to other files
		revision = base[:10]
	}
	s, err := r.load(base, revision)
	if err == nil {
		s.isMergeBase = true
	}
	return s, err
}

// resolve returns the id of the commit that a revision names.
func (r *Repository) resolve(revision string) (string, error) {
	if id, ok := r.commit(revision); ok {
		return id, nil
	}
	unknown := problem(diag.GitRevision, "git knows no commit %s", diag.Quote(revision))
	if _, ok := r.commit("origin/" + revision); ok {
		return "", unknown.DidYouMean("origin/"+revision, source.Span{})
	}
	if r.shallow {
		return "", problem(diag.GitShallow, "this shallow clone has no commit %s", diag.Quote(revision)).
			Helpf("%s", fetchAdvice(revision))
	}
	return "", unknown.Helpf("check the spelling, or fetch it first")
}

func (r *Repository) commit(revision string) (id string, ok bool) {
	if strings.HasPrefix(revision, "-") { // git would read it as an option, and allows no such branch
		return "", false
	}
	// In two steps, since ^{commit} would become part of the text that :/TEXT searches for.
	id, err := r.run("rev-parse", "--verify", "--quiet", revision)
	if err != nil || strings.HasPrefix(id, "^") {
		return "", false
	}
	id, err = r.run("rev-parse", "--verify", "--quiet", strings.TrimSpace(id)+"^{commit}")
	return strings.TrimSpace(id), err == nil
}

// fetchAdvice says how to fetch a missing revision into a shallow clone, which often has only one branch.
func fetchAdvice(missing string) string {
	command := "git fetch --unshallow"
	branch, isRemote := strings.CutPrefix(missing, "origin/")
	if at := strings.IndexAny(branch, "~^"); at >= 0 {
		branch = branch[:at]
	}
	isPlain := tree.IsName(branch, "._/-") && !strings.HasPrefix(branch, "-")
	isID := len(branch) >= 7 && strings.Trim(branch, "0123456789abcdef") == ""
	switch {
	case branch == "HEAD" || !isPlain:
	case isID:
		command += " origin " + branch
	case isRemote:
		command += " origin " + branch + ":refs/remotes/origin/" + branch
	default:
		command += " origin " + branch + ":" + branch
	}
	return "run " + command + ", or give actions/checkout fetch-depth: 0"
}
