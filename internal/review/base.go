package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/source"
)

// A branch is the work tree and its merge base.
type branch struct {
	*Review
	base *revision
	root string
	// scope holds the paths that the user named, and is empty for the whole repository.
	scope         map[string]bool
	before, after *version
	// changedCode holds, for each withheld macro, a changed file of its code, or "".
	changedCode    memo.Map[config.Named, string]
	changedFolders func() map[string]bool
}

// A candidate is a path that may be a changed template.
type candidate struct {
	// before and after are nil on a side where the path is not a template.
	before, after *deploy.Template
	// comparisons are planned at once if the path is a template on both sides.
	comparisons []*comparison
}

// Base compares the work tree with its merge base with a revision, and returns the stacks that differ, sorted by
// template. If there are names, it looks only at those files and folders.
func (r *Review) Base(ctx context.Context, revision string, names []string) ([]diff.Stack, error) {
	b, candidates, stacks, err := r.readBranch(ctx, revision, names)
	if err != nil {
		return nil, err
	}
	compared := r.compare(ctx, b.gather(ctx, candidates))
	b.addConflicts(ctx, compared)
	b.noteOtherInputs(ctx, candidates, compared)
	r.learnSecrets(ctx, candidates)
	compared = slices.DeleteFunc(b.withoutNested(compared), diff.Stack.IsEmpty)
	return slices.Concat(stacks, compared, b.unusedParameterFiles(), b.scopeWithoutTemplates(candidates)), nil
}

// learnSecrets reads the parameters of the templates if a value has been shown, since one that has not changed
// may declare its name NoEcho.
func (r *Review) learnSecrets(ctx context.Context, candidates []candidate) {
	if r.Secrets.HasExposed() {
		deploy.Map(ctx, candidates, deploy.Progress{}, func(c candidate) *params.Set {
			if t := cmp.Or(c.after, c.before); t != nil && t.MayDeclareSecret() {
				return t.Parameters()
			}
			return nil
		})
	}
}

// readBranch finds the templates that may have changed. It returns a failed stack for each newly broken project file.
func (r *Review) readBranch(
	ctx context.Context, revision string, names []string,
) (*branch, []candidate, []diff.Stack, error) {
	if err := r.openRepository(); err != nil {
		return nil, nil, nil, err
	}
	commit, err := r.repository.MergeBase(revision)
	if err != nil {
		return nil, nil, nil, err
	}
	r.guardIgnored(ctx, commit)
	b := &branch{Review: r, base: r.newRevision(commit), root: cmp.Or(r.Options.Root, r.repository.Name("."))}
	b.before, b.after = &version{Snapshot: b.base.snapshot, revision: b.base}, &version{Snapshot: r.Snapshot}
	b.changedFolders = sync.OnceValue(b.foldersWithChanges)
	r.compareFilesOf(b.base, nil)
	if err := b.setScope(names); err != nil {
		return nil, nil, nil, err
	}
	stacks, err := b.openProjects()
	if err != nil {
		return nil, nil, nil, err
	}
	// A listed template counts even if git ignores it, and a named one even if it is behind a link.
	paths := slices.Clone(commit.Paths())
	for _, more := range []iter.Seq[string]{maps.Keys(b.scope), maps.Keys(b.before.listed), maps.Keys(b.after.listed)} {
		paths = slices.AppendSeq(paths, more)
	}
	// A template may have moved into or out of the scope.
	isIrrelevant := func(path string) bool { return commit.Untouched(path) && !b.inScope(path) }
	paths = lists.SortedSet(slices.DeleteFunc(paths, isIrrelevant))
	progress := deploy.Progress{To: r.Progress, Label: "reading"}
	candidates := deploy.Map(ctx, paths, progress, func(path string) (c candidate) {
		if c.before, c.after = b.read(path); c.before != nil && c.after != nil {
			c.comparisons = b.match(ctx, c.before, c.after, false)
		}
		return c
	})
	return b, b.withParents(ctx, candidates), stacks, nil
}

func (b *branch) setScope(names []string) error {
	b.scope = map[string]bool{}
	for _, name := range names {
		path, inside := b.repository.Path(name)
		if !inside {
			return &source.ReadError{Name: name, Err: errors.New("it is outside the repository")}
		}
		switch _, err := b.Files.Stat(name); {
		case len(b.base.PathsUnder(path)) > 0 || path == "." || b.base.Has(path):
			b.scope[path] = true
		case err != nil:
			return source.Unreadable(name, fmt.Errorf("neither the work tree nor %s has it", b.base.Label))
		default:
			return fmt.Errorf("%s has no old version to compare with: git ignores it, or tracks nothing in it", name)
		}
	}
	return nil
}

func (b *branch) inScope(path string) bool {
	if b.Options.Root != "" && !source.IsUnder(b.Options.Root, b.repository.Name(path)) {
		return false
	}
	for within := range git.Upwards(path) {
		if b.scope[within] {
			return true
		}
	}
	return len(b.scope) == 0
}

// read returns a path's template on each side, or nil where it has none.
func (b *branch) read(path string) (before, after *deploy.Template) {
	name := b.repository.Name(path)
	// A named or listed file is a template, whatever it looks like.
	named := b.scope[path] && !source.IsFolder(b.Files, name)
	listedBefore, listedAfter := b.before.listed[path] != nil, b.after.listed[path] != nil
	if b.base.Untouched(path) {
		if !named && !listedBefore && !listedAfter && !deploy.IsTemplateFile(b.Files, name) {
			return nil, nil
		}
		if after = b.Template(b.Files, name); after.Err != nil {
			return nil, nil // left out of a sparse checkout
		}
		old := *after.File
		old.Name = b.base.Label + ":" + path
		return b.before.TemplateOf(name, &old), after
	}
	before, after = b.templateOn(b.before, name), b.templateOn(b.after, name)
	existed, isMissing := !errors.Is(before.Err, fs.ErrNotExist), errors.Is(after.Err, fs.ErrNotExist)
	// A missing file is an error if git does not know that it was deleted, or if the change starts to list it.
	isGone := b.base.Deleted(path) || isMissing && !existed && (listedBefore || !listedAfter)
	// What git cannot give was a template if it is one now, and may have been one if it is deleted.
	mayHaveBeen := errors.Is(before.Err, git.ErrNoContent) &&
		(listedAfter || deploy.LooksLikeTemplate(name, after.File.Text) || isGone && hasTemplateName(name))
	if git.IsEncoded(after.File.Text) && hasTemplateName(name) && b.inScope(path) {
		b.remark(diag.Warningf(diag.NotCompared, source.Span{}, "%s has changed and may be a template, but the "+
			"checkout holds it as Git LFS or git-crypt stores it", name))
	}
	if !existed || !named && !listedBefore && !mayHaveBeen && !deploy.LooksLikeTemplate(name, before.File.Text) {
		before = nil
	}
	isTemplate := named || listedAfter || before != nil || deploy.LooksLikeTemplate(name, after.File.Text)
	if after.Err != nil && isGone || !isTemplate {
		after = nil
	}
	return before, after
}

func (b *branch) templateOn(side *version, name string) *deploy.Template {
	return side.Template(side.Files.Within(b.root), name)
}

// isOnlySavedAgain reports whether a file that git lists as changed has the same text on both sides.
func (b *branch) isOnlySavedAgain(name string) bool {
	was, oldErr := source.Load(b.before.Files.Within(b.root), name)
	now, newErr := source.Load(b.after.Files.Within(b.root), name)
	return oldErr == nil && newErr == nil && source.SameText(was.Text, now.Text)
}

// hasTemplateName reports whether a file's name says YAML or JSON, so that it counts as a template if its text is one.
func hasTemplateName(name string) bool {
	return deploy.LooksLikeTemplate(name, "Anything:\nAWSTemplateFormatVersion:")
}

// gather adds the comparisons of the added, deleted and moved templates to the others.
func (b *branch) gather(ctx context.Context, candidates []candidate) []*comparison {
	var comparisons []*comparison
	var deleted, added []*deploy.Template
	for _, c := range candidates {
		comparisons = append(comparisons, c.comparisons...)
		switch {
		case c.before != nil && c.after == nil:
			deleted = append(deleted, c.before)
		case c.before == nil && c.after != nil:
			added = append(added, c.after)
		}
	}
	for _, given := range b.Options.Inputs.Parameters {
		declares := func(t *deploy.Template) bool {
			return t != nil && t.MayName(given.Name) && t.Parameters().Lookup(given.Name) != nil
		}
		if !slices.ContainsFunc(candidates, func(c candidate) bool { return declares(c.after) || declares(c.before) }) {
			b.remark(diag.Warningf(diag.ParameterUnknown, source.Span{},
				"no template has a parameter %s", diag.Quote(given.Name)))
		}
	}
	for _, m := range matchMoves(ctx, deleted, added, b.movesByAddress(deleted, added)) {
		comparisons = append(comparisons, b.match(ctx, m.from, m.to, false)...)
	}
	slices.SortStableFunc(comparisons, func(a, b *comparison) int { return cmp.Compare(a.template, b.template) })
	return comparisons
}

// movesByAddress pairs the deleted and the added templates that the project file gives the same stack.
func (b *branch) movesByAddress(deleted, added []*deploy.Template) (moves []move) {
	if len(deleted) == 0 {
		return nil
	}
	owners := map[string]*deploy.Template{}
	for _, t := range deleted {
		for _, d := range b.graphOf(t, b.before).Deployments {
			owners[addressOf(d)] = t
		}
	}
	for _, t := range added {
		for _, d := range b.graphOf(t, b.after).Deployments {
			if old := owners[addressOf(d)]; old != nil && d.Environment != "" && hasWholeAddress(d) {
				moves = append(moves, move{old, t})
			}
		}
	}
	return moves
}

// match returns a comparison for each environment in which a template may differ. One side may be nil.
// If it nests a template that has changed, that is each of them.
func (b *branch) match(ctx context.Context, before, after *deploy.Template, nestsChange bool) (found []*comparison) {
	if !b.hasInScope(after) && !b.hasInScope(before) && !nestsChange {
		return nil
	}
	for _, c := range matchGraphs(b.graphOf(before, b.before), b.graphOf(after, b.after)) {
		c.template, c.before, c.after = cmp.Or(after, before).Name, before, after
		if c.hasBothSides() && before.Name != after.Name {
			c.movedFrom = before.Name
		}
		if first := c.pairs[0].after; first != nil {
			b.warnOfWithheldCode(ctx, first)
		}
		for _, p := range c.pairs {
			if p.sharesFlags = true; !nestsChange {
				p.verdict = b.precheck(ctx, p.before, p.after)
			}
		}
		if c.movedFrom == "" {
			c.pairs = slices.DeleteFunc(c.pairs, func(p *pair) bool { return p.verdict == same })
		}
		if len(c.pairs) > 0 {
			found = append(found, c)
		}
	}
	return found
}

func (b *branch) hasInScope(t *deploy.Template) bool { return t != nil && b.inScope(b.pathOf(t.Name)) }

// graphOf returns a template in each of its environments on one side.
func (b *branch) graphOf(t *deploy.Template, side *version) *deploy.Graph {
	if t == nil {
		return &deploy.Graph{}
	}
	path := b.pathOf(t.Name)
	p := side.projectOf(path)
	if diag.HasErrors(p.Problems) && !sameErrors(b.before.projectOf(path).Problems, b.after.projectOf(path).Problems) {
		return b.plan(side.revision, t, p, "") // a broken project file has no environments, but they were not deleted
	}
	return b.plan(side.revision, t, p, p.Environments(t.Name)...)
}
