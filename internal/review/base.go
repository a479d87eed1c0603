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
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/memo"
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
	before, after projects
	// changedCode holds, for each withheld macro, a changed file of its code, or "".
	changedCode memo.Map[config.Named, string]
}

// A candidate is what became of one path.
type candidate struct {
	// before and after are nil on a side where the path is not a template. Both are once it has its comparisons.
	before, after *deploy.Template
	comparisons   []*comparison
	// templates are both versions, also once they have their comparisons.
	templates []*deploy.Template
}

// Base compares the work tree with its merge base with a revision, and returns the stacks that differ, sorted by
// template. If there are names, it looks only at those files and folders.
func (r *Review) Base(ctx context.Context, revision string, names []string) ([]diff.Stack, error) {
	if err := r.openRepository(); err != nil {
		return nil, err
	}
	commit, err := r.repository.MergeBase(revision)
	if err != nil {
		return nil, err
	}
	b := &branch{Review: r, base: r.newRevision(commit), root: cmp.Or(r.Options.Root, r.repository.Name("."))}
	paths := commit.Paths()
	if err := b.setScope(names, paths); err != nil {
		return nil, err
	}
	stacks, err := b.openProjects(paths)
	if err != nil {
		return nil, err
	}
	// A listed template counts even if git ignores it, and a named one even if it is behind a link.
	for _, more := range []iter.Seq[string]{maps.Keys(b.scope), maps.Keys(b.before.listed), maps.Keys(b.after.listed)} {
		paths = slices.AppendSeq(paths, more)
	}
	slices.Sort(paths)
	// A template may have moved into or out of the scope.
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return commit.Untouched(path) && !b.inScope(path) })
	candidates := deploy.Map(ctx, paths, deploy.Progress{To: r.Progress, Label: "reading"}, func(path string) candidate { return b.examine(ctx, path) })
	compared := r.compare(ctx, b.gather(ctx, candidates))
	return append(stacks, slices.DeleteFunc(compared, isUnchanged)...), nil
}

func isUnchanged(s diff.Stack) bool {
	return len(s.Changes)+len(s.Errors) == 0 && s.MovedFrom == "" && !s.Added && !s.Deleted
}

func (b *branch) setScope(names, paths []string) error {
	b.scope = map[string]bool{}
	for _, name := range names {
		path, inside := b.repository.Path(name)
		if !inside {
			return &source.ReadError{Name: name, Err: errors.New("it is outside the repository")}
		}
		_, isFile := slices.BinarySearch(paths, path)
		next, _ := slices.BinarySearch(paths, path+"/")
		isFolder := next < len(paths) && strings.HasPrefix(paths[next], path+"/")
		switch _, err := b.Files.Stat(name); {
		case isFile || isFolder || path == "." || b.base.Has(path):
			b.scope[path] = true
		case err != nil:
			return &source.ReadError{Name: name, Err: errors.New("neither the work tree nor " + b.base.Label + " has it")}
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
	for within := range upwards(path) {
		if b.scope[within] {
			return true
		}
	}
	return len(b.scope) == 0
}

// examine reads a path on both sides, and plans its comparisons if it is a template on both.
func (b *branch) examine(ctx context.Context, path string) (c candidate) {
	c.before, c.after = b.read(path)
	c.templates = []*deploy.Template{c.after, c.before}
	if c.before != nil && c.after != nil {
		c.comparisons = b.match(ctx, c.before, c.after)
		c.before, c.after = nil, nil
	}
	return c
}

// read returns a path's template on each side, or nil where it has none.
func (b *branch) read(path string) (before, after *deploy.Template) {
	name := b.repository.Name(path)
	// A file that is said to be a template is one, whatever it looks like.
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
		return b.base.snapshot.TemplateOf(name, &old), after
	}
	before = b.base.snapshot.Template(b.base.snapshot.Files.Within(b.root), name)
	after = b.Template(b.Files.Within(b.root), name)
	existed, isMissing := !errors.Is(before.Err, fs.ErrNotExist), errors.Is(after.Err, fs.ErrNotExist)
	// A file that the disk lacks is an error if git does not know it as deleted, or if the change newly lists it.
	isGone := b.base.Deleted(path) || isMissing && !existed && (listedBefore || !listedAfter)
	if !existed || !named && !listedBefore && !deploy.LooksLikeTemplate(name, before.File.Text) {
		before = nil
	}
	isTemplate := named || listedAfter || before != nil || deploy.LooksLikeTemplate(name, after.File.Text)
	if after.Err != nil && isGone || !isTemplate {
		after = nil
	}
	return before, after
}

// gather adds the comparisons of the added, deleted and moved templates to the others.
func (b *branch) gather(ctx context.Context, candidates []candidate) []*comparison {
	var comparisons []*comparison
	var deleted, added []*deploy.Template
	var templates []*deploy.Template
	for _, c := range candidates {
		comparisons = append(comparisons, c.comparisons...)
		switch {
		case c.before != nil:
			deleted = append(deleted, c.before)
		case c.after != nil:
			added = append(added, c.after)
		}
		templates = append(templates, c.templates...)
	}
	for _, given := range b.Options.Inputs.Parameters {
		declares := func(t *deploy.Template) bool {
			return t != nil && t.MayName(given.Name) && t.Parameters().Lookup(given.Name) != nil
		}
		if !slices.ContainsFunc(templates, declares) {
			b.remark(diag.Warningf(diag.ParameterUnknown, source.Span{}, "no template has a parameter %s", diag.Quote(given.Name)))
		}
	}
	for _, m := range matchMoves(ctx, deleted, added) {
		comparisons = append(comparisons, b.match(ctx, m.from, m.to)...)
	}
	slices.SortStableFunc(comparisons, func(a, b *comparison) int { return cmp.Compare(a.template, b.template) })
	return comparisons
}

// match returns a comparison for each environment in which a template may differ. One side may be nil.
func (b *branch) match(ctx context.Context, before, after *deploy.Template) (comparisons []*comparison) {
	inScope := func(t *deploy.Template) bool { return t != nil && b.inScope(b.pathOf(t.Name)) }
	if !inScope(after) && !inScope(before) {
		return nil
	}
	for _, c := range matchGraphs(b.graphOf(before, &b.before, b.base), b.graphOf(after, &b.after, nil)) {
		c.template, c.before, c.after = cmp.Or(after, before).Name, before, after
		if c.hasBothSides() && before.Name != after.Name {
			c.movedFrom = before.Name
		}
		if first := c.pairs[0].after; first != nil {
			b.warnOfWithheldCode(ctx, first)
		}
		for _, p := range c.pairs {
			p.verdict, p.ofMany = b.judge(ctx, p.before, p.after), true
		}
		if c.movedFrom == "" {
			c.pairs = slices.DeleteFunc(c.pairs, func(p *pair) bool { return p.verdict == same })
		}
		if len(c.pairs) > 0 {
			comparisons = append(comparisons, c)
		}
	}
	return comparisons
}

func (b *branch) pathOf(name string) string {
	path, _ := b.repository.Path(name)
	return path
}

// graphOf returns a template in each of its environments on one side.
func (b *branch) graphOf(t *deploy.Template, side *projects, at *revision) *deploy.Graph {
	if t == nil {
		return &deploy.Graph{}
	}
	path := b.pathOf(t.Name)
	p := side.of(path)
	if diag.HasErrors(p.Problems) && !failAlike(b.before.of(path).Problems, b.after.of(path).Problems) {
		return b.plan(at, t, p, "") // what a broken project file seems to lack has not been deleted
	}
	return b.plan(at, t, p, p.Environments(t.Name)...)
}
