package review

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
)

// noteOtherInputs names an edit that changes no resource in the environments of its template, but does for other
// inputs. The project file may lack an environment, such as one that only a pipeline deploys.
func (b *branch) noteOtherInputs(ctx context.Context, candidates []candidate, compared []diff.Stack) {
	isShown := map[string]bool{}
	for _, s := range compared {
		isShown[s.Template] = isShown[s.Template] || s.Errors != nil || firstChange(s) != nil
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		return len(c.comparisons) == 0 || c.comparisons[0].environment == "" || isShown[c.after.Name] ||
			b.Options.Env != ""
	})
	deploy.Map(ctx, candidates, deploy.Progress{}, func(c candidate) bool {
		path := b.pathOf(c.after.Name)
		before := b.plan(b.base, c.before, b.before.projectOf(path), "")
		for _, open := range matchGraphs(before, b.plan(nil, c.after, b.after.projectOf(path), "")) {
			p := open.pairs[0]
			open.before, open.after = c.before, c.after
			p.comparison, p.sharesFlags, p.skipsFindings = open, true, true
			if !p.after.Settings.Open.All { // the flags describe a deployment
				break
			}
			if change := firstChange(b.comparePair(ctx, p)); change != nil {
				const format = "no environment shows this edit, but for other inputs it changes %s"
				b.remark(diag.Notef(diag.NotCompared, change.Span, format, change.ID).When(change.When).
					Helpf("if a stack has those inputs, describe its environment in cfnx.yaml"))
			}
		}
		return true
	})
}

// firstChange returns the riskiest change to a resource of a stack, or else of one of its nested stacks; or nil.
func firstChange(root diff.Stack) *diff.Change {
	for _, s := range diff.Flatten(root) {
		if at := slices.IndexFunc(s.Changes, func(c diff.Change) bool { return c.Section == "Resources" }); at >= 0 {
			return &s.Changes[at]
		}
	}
	return nil
}
