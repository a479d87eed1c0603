package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
)

// failures returns the errors of both sides, and one that they share only once.
func failures(before, after *deploy.Expansion, strict bool) (errors []*diag.Diagnostic) {
	for _, pair := range [][2]*deploy.Expansion{{before, after}, {after, before}} {
		side, other := pair[0], pair[1]
		if side == nil {
			continue
		}
		for _, d := range Errors(side.Diagnostics(), strict) {
			// An input is for both sides, so it is enough that one of them declares it.
			if d.Code() != diag.ParameterUnknown || lacksParameter(other, d.Subject()) {
				errors = append(errors, d)
			}
		}
	}
	return diag.Distinct(errors)
}

// lacksParameter is true of a side that does not exist, since that declares nothing.
func lacksParameter(x *deploy.Expansion, name string) bool {
	return x == nil || slices.ContainsFunc(x.Unfolded, func(d *diag.Diagnostic) bool {
		return d.Code() == diag.ParameterUnknown && d.Subject() == name
	})
}

// Errors returns the diagnostics that stop a comparison.
func Errors(diagnostics []*diag.Diagnostic, strict bool) []*diag.Diagnostic {
	isTolerated := func(d *diag.Diagnostic) bool { return d.Severity() != diag.Error }
	return slices.DeleteFunc(diag.Strictly(diagnostics, strict), isTolerated)
}
