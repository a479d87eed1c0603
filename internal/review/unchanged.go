package review

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
)

// A verdict is what is known about a pair without expanding it.
type verdict uint8

const (
	different verdict = iota
	// sameButForMacros means that only the code of an outside macro may have changed.
	sameButForMacros
	// unseen means that a changed file may be one that the template includes from an address which cfnx cannot read.
	unseen
	same
)

// precheck compares the inputs of the two expansions.
func (b *branch) precheck(ctx context.Context, before, after *deploy.Deployment) verdict {
	if b.Options.OldParameterFiles != nil {
		return different
	}
	if before == nil || after == nil || !source.SameText(before.Source.File.Text, after.Source.File.Text) ||
		!params.SameInputs(&before.Settings.Inputs, &after.Settings.Inputs) ||
		!sameErrors(before.Problems, after.Problems) || b.uploadsMayDiffer(before.Source, after.Source) {
		return different
	}
	outside := slices.AppendSeq(slices.Collect(maps.Keys(before.Settings.Macros)), maps.Keys(after.Settings.Macros))
	if !after.Source.MayName(include.Name) && !slices.ContainsFunc(outside, after.Source.MayName) {
		return same
	}
	reads := after.Reads(ctx)
	if reads.MacrosVary {
		return different // for other inputs, it may include other files
	}
	for location, file := range reads.Files {
		var old *source.File
		if name, files := before.Settings.Locate(before.Source.File, location); files != nil {
			old, _ = source.Load(files, name) // an expansion reports the error
		}
		if (old == nil) != (file == nil) || old != nil && !source.SameText(old.Text, file.Text) {
			return different
		}
		isIncluded := func(changed string) bool { return path.Base(changed) == path.Base(location) }
		if file == nil && strings.Contains(location, "://") && slices.ContainsFunc(b.base.Changes(), isIncluded) {
			return unseen
		}
	}
	if slices.ContainsFunc(outside, func(name string) bool { return reads.Macros[name] }) && b.base.codeMayDiffer() {
		return sameButForMacros
	}
	return same
}

// sameErrors reports whether two sides have the same kinds of error about the same text, or none.
// It ignores the messages, since they can name a revision.
func sameErrors(a, b []*diag.Diagnostic) bool {
	errors := func(diagnostics []*diag.Diagnostic) (described []string) {
		for _, d := range diagnostics {
			if d.Severity() == diag.Error {
				described = append(described, string(d.Code())+" "+d.Span().Text())
			}
		}
		return described
	}
	return slices.EqualFunc(errors(a), errors(b), source.SameText)
}

// warnOfWithheldCode warns if a template calls a macro whose code has changed, but which is not allowed to run.
func (b *branch) warnOfWithheldCode(ctx context.Context, d *deploy.Deployment) {
	for name, macro := range d.Settings.Withheld {
		find := func() (string, error) { return b.firstChangeIn(d.Project.CodeOf(macro)), nil }
		changed, _ := b.changedCode.Get(macro, find)
		if changed != "" && d.Source.MayName(name) && d.Reads(ctx).Macros[name] {
			b.remark(diag.Warningf(diag.MacroCodeNotCompared, macro.NameSpan,
				"macro %s did not run, so the report does not show what the change to %s does", name, changed).
				Helpf("if you trust this branch, give --allow-macros"))
		}
	}
}

// firstChangeIn returns the first changed file that may be code among the given files and folders, or "".
func (b *branch) firstChangeIn(code []string) string {
	for _, path := range b.base.Changes() {
		name := b.repository.Name(path)
		holdsIt := func(dir string) bool { return source.IsUnder(dir, name) }
		if slices.ContainsFunc(code, holdsIt) && b.base.mayBeCode(path) && !b.isOnlySavedAgain(name) {
			return name
		}
	}
	return ""
}
