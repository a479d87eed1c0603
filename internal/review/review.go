// Package review chooses what cfnx diff compares: two named sides, or whatever a branch has changed.
// It plans a graph for each side, pairs their deployments, and leaves the comparing to package diff.
package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/config"
)

// A Review is one comparison. Call Sides or Base, and then Close.
type Review struct {
	// Snapshot is the work tree.
	*deploy.Snapshot
	// UsesGit says that the work tree is on disk, so a side may be a revision.
	UsesGit bool
	// Strict counts the warnings of a side as errors.
	Strict bool
	// AllowIgnored has the files and folders that a branch may read though git ignores them.
	AllowIgnored []string
	// NewAccepts has, after the comparison, the entries of accept and ignore that the new side adds or widens.
	NewAccepts []config.Exception

	// changedFiles is set if a side is a revision.
	changedFiles diff.ChangedFiles

	repository *git.Repository
	isGuarded  bool
	mutex      sync.Mutex
	remarks    []*diag.Diagnostic
	cleanups   []func()
}

// Remarks returns the warnings and notes about the review itself.
func (r *Review) Remarks() []*diag.Diagnostic {
	// They arrive in the order in which the workers finish.
	slices.SortFunc(r.remarks, func(a, b *diag.Diagnostic) int { return strings.Compare(a.Error(), b.Error()) })
	return diag.Distinct(r.remarks)
}

// Close ends the review's processes, and removes its temporary files.
func (r *Review) Close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

func (r *Review) onClose(cleanup func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cleanups = append(r.cleanups, cleanup)
}

func (r *Review) remark(d *diag.Diagnostic) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.remarks = append(r.remarks, d)
}

func (r *Review) openRepository() (err error) {
	if r.repository == nil {
		if r.repository, err = git.Open(); err == nil {
			r.onClose(r.repository.Close)
		}
	}
	return err
}

func (r *Review) pathOf(name string) string {
	path, _ := r.repository.Path(name)
	return path
}

// plan returns the graph of a template in some environments. A nil revision stands for the work tree.
func (r *Review) plan(at *revision, t *deploy.Template, p *project.Project, environments ...string) *deploy.Graph {
	g := &deploy.Graph{Snapshot: r.Snapshot}
	if at != nil {
		g.Snapshot = at.snapshot
	}
	g.Add(t, p, environments...)
	if at != nil && len(g.Deployments) > 0 {
		registry := at.macrosOf(p, g.Deployments[0].Settings.Macros)
		for _, d := range g.Deployments {
			d.Settings.Macros = registry
		}
	}
	return g
}

// compare returns the outcome of each comparison in order: one stack, or one for each group of its instances.
func (r *Review) compare(ctx context.Context, comparisons []*comparison) (stacks []diff.Stack) {
	var pairs []*pair
	for _, c := range comparisons {
		for _, p := range c.pairs {
			p.comparison, pairs = c, append(pairs, p)
		}
	}
	r.giveOldParameters(pairs)
	compareAll := func(pairs []*pair) {
		deploy.Map(ctx, pairs, deploy.Progress{To: r.Progress, Label: "comparing"}, func(p *pair) bool {
			p.result = r.comparePair(ctx, p)
			return true
		})
	}
	roots, children := r.splitNested(ctx, pairs)
	compareAll(roots)
	compareAll(slices.DeleteFunc(children, r.isComparedWithin(roots)))
	r.addImporters(ctx, pairs)
	r.addMisspeltImports(ctx, pairs)
	outcomes := deploy.Map(ctx, pairs, deploy.Progress{}, newOutcome)
	if ctx.Err() != nil {
		return nil
	}
	for _, c := range comparisons {
		for _, stack := range group(outcomes[:len(c.pairs)]) {
			stack.Template, stack.MovedFrom, stack.Environment = c.template, c.movedFrom, c.environment
			stack.Name = cmp.Or(c.pairs[0].after, c.pairs[0].before).Settings.StackName
			r.accept(&stack, c.pairs[0])
			stacks = append(stacks, stack)
		}
		outcomes = outcomes[len(c.pairs):]
	}
	return stacks
}
