package review

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
)

// warnOfWithheldCode says so if a template calls a macro of the project file whose code has changed, but may not run.
func (b *branch) warnOfWithheldCode(ctx context.Context, d *deploy.Deployment) {
	for name, macro := range d.Settings.Withheld {
		changed, _ := b.changedCode.Get(macro, func() (string, error) { return b.firstChangeIn(d.Project.CodeOf(macro)), nil })
		if changed != "" && d.Source.MayName(name) && d.Reads(ctx).Macros[name] {
			b.remark(diag.Warningf(diag.MacroCodeNotCompared, macro.NameSpan, "macro %s did not run, so the report does not show what the change to %s does", name, changed).
				Helpf("if you trust this branch, give --allow-macros"))
		}
	}
}

// firstChangeIn returns a file, among or under the given ones, that may be code and has changed; or "".
func (b *branch) firstChangeIn(code []string) string {
	for _, path := range b.base.Changes() {
		name := b.repository.Name(path)
		if slices.ContainsFunc(code, func(dir string) bool { return source.IsUnder(dir, name) }) && b.base.mayBeCode(path) {
			// A file that was only saved again has not changed.
			was, oldErr := source.Load(b.base.snapshot.Files.Within(b.root), name)
			is, newErr := source.Load(b.Files.Within(b.root), name)
			if oldErr != nil || newErr != nil || !sameText(was.Text, is.Text) {
				return name
			}
		}
	}
	return ""
}
