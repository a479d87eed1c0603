package review

import (
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
)

// unusedParameterFiles returns a gap for each changed parameter file that no stack is known to use.
func (b *branch) unusedParameterFiles() (stacks []diff.Stack) {
	for _, path := range b.base.Changes() {
		name, p := b.repository.Name(path), b.after.projectOf(path)
		if !slices.Contains([]string{".json", ".yaml", ".yml", ".toml"}, filepath.Ext(name)) || !b.inScope(path) ||
			!b.base.Has(path) || b.Options.ParameterFiles != nil {
			continue
		}
		now, err := source.Load(b.Files.Within(b.root), name)
		if err != nil || deploy.LooksLikeTemplate(name, now.Text) || !paramfile.LooksLikeOne(now.Text) ||
			p.Uses(name) || b.isOnlySavedAgain(name) {
			continue
		}
		const message = "this parameter file has changed, and no stack is known to use it"
		gap := diag.Notef(diag.NotCompared, now.Span(0, 0), message).
			Helpf("run cfnx init, or list it under parameter-files in cfnx.yaml").WithoutExcerpt()
		stacks = append(stacks, diff.Stack{Template: name, Gaps: []*diag.Diagnostic{gap}})
	}
	return stacks
}

// scopeWithoutTemplates returns a gap if the named paths have a change but no template. A template elsewhere may
// upload or include what has changed.
func (b *branch) scopeWithoutTemplates(candidates []candidate) []diff.Stack {
	hasTemplate := func(c candidate) bool { return b.hasInScope(c.before) || b.hasInScope(c.after) }
	at := slices.IndexFunc(b.base.Changes(), b.inScope)
	if len(b.scope) == 0 || at < 0 || slices.ContainsFunc(candidates, hasTemplate) {
		return nil
	}
	name := b.repository.Name(b.base.Changes()[at])
	const format = "%s has changed, but the named paths hold no template, so no stack that uses it is compared"
	gap := diag.Notef(diag.NotCompared, source.Span{}, format, name).Helpf("name the template too, or name no path")
	return []diff.Stack{{Template: name, Gaps: []*diag.Diagnostic{gap}}}
}
