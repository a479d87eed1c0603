package review

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
)

// A verdict is what can be told of a pair without expanding it.
type verdict uint8

const (
	different verdict = iota
	// sameButForMacros means that only the code of an outside macro may have changed.
	sameButForMacros
	same
)

// judge compares what goes into the two expansions.
func (b *branch) judge(ctx context.Context, before, after *deploy.Deployment) verdict {
	if before == nil || after == nil || !sameText(before.Source.File.Text, after.Source.File.Text) ||
		!sameInputs(&before.Settings.Inputs, &after.Settings.Inputs) || !failAlike(before.Problems, after.Problems) {
		return different
	}
	outside := slices.Concat(slices.Collect(maps.Keys(before.Settings.Macros)), slices.Collect(maps.Keys(after.Settings.Macros)))
	if !after.Source.MayName(include.Name) && !slices.ContainsFunc(outside, after.Source.MayName) {
		return same
	}
	reads := after.Reads(ctx)
	for location, file := range reads.Files {
		var old *source.File
		if name, files := before.Settings.Locate(before.Source.File, location); files != nil {
			old, _ = source.Load(files, name) // an expansion reports the error
		}
		if (old == nil) != (file == nil) || old != nil && !sameText(old.Text, file.Text) {
			return different
		}
	}
	if slices.ContainsFunc(outside, func(name string) bool { return reads.Macros[name] }) && b.base.codeMayDiffer() {
		return sameButForMacros
	}
	return same
}

// sameText allows for a checkout that has other line breaks than the repository.
func sameText(a, b string) bool {
	return a == b || strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}

func sameInputs(a, b *params.Inputs) bool {
	values := func(in *params.Inputs) params.Inputs {
		plain := *in
		plain.Parameters = nil
		for _, given := range in.Parameters {
			given.NameSpan, given.ValueSpan = source.Span{}, source.Span{}
			plain.Parameters = append(plain.Parameters, given)
		}
		slices.SortStableFunc(plain.Parameters, func(a, b params.Given) int { return cmp.Compare(a.Name, b.Name) })
		return plain
	}
	return reflect.DeepEqual(values(a), values(b))
}

// failAlike reports whether two sides have the same kinds of error about the same text, or none.
// The messages would not do, since they can name a revision.
func failAlike(a, b []*diag.Diagnostic) bool {
	errors := func(diagnostics []*diag.Diagnostic) (described []string) {
		for _, d := range diagnostics {
			if d.Severity() == diag.Error {
				described = append(described, string(d.Code())+" "+d.Span().Text())
			}
		}
		return described
	}
	return slices.EqualFunc(errors(a), errors(b), sameText)
}
