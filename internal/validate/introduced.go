package validate

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lists"
)

// Introduced returns the errors and possible errors that a new version of a deployment has for some allowed inputs,
// and that the old one lacks. Each side is the expansion of the defaults with its nested stacks and its macro calls.
// Before may be nil.
func Introduced(ctx context.Context, before, after *deploy.Expansion, calls [2]*deploy.Calls) []*diag.Diagnostic {
	edited := scopeOfEdits(before, after)
	found, v := edited.faultsOf(ctx, after, calls[1])
	report := func(f faults) []*diag.Diagnostic {
		all := slices.Concat(f.errors, v.mergeBlanks(f.possible))
		return diag.Fold(slices.DeleteFunc(all, after.Deployment.Ignores))
	}
	if before == nil { // a new stack has no deployment that could meet a possible error
		return report(faults{errors: found.errors})
	}
	// Most faults are old. So the old side is tried with the same inputs, then in the same entries, and then in all.
	if found.possible = newForSameInputs(ctx, found.possible, before, calls[0]); found.isEmpty() {
		return nil
	}
	if v != nil { // without a survey, checking all the entries takes only one trial
		if old, _ := v.scopeOf(found).faultsOf(ctx, before, calls[0]); found.without(old).isEmpty() {
			return nil
		}
	}
	old, _ := edited.faultsOf(ctx, before, calls[0])
	return report(found.without(old))
}

// newForSameInputs drops the possible errors that the old side has for the same inputs, if it allows those inputs.
func newForSameInputs(
	ctx context.Context, possible []*diag.Diagnostic, before *deploy.Expansion, calls *deploy.Calls,
) []*diag.Diagnostic {
	const maxTried = 64
	if before.Parameters == nil {
		return possible
	}
	var old []*diag.Diagnostic
	distinct := lists.DistinctBy(possible, func(d *diag.Diagnostic) string { return d.Witness().String() })
	for _, d := range distinct[:min(len(distinct), maxTried)] {
		x := before.Deployment.ExpandNested(ctx, func(stack *deploy.Deployment) *engine.Scenario {
			return &engine.Scenario{Chosen: explore.ChoicesOf(d.Witness()), Calls: calls.Of(stack)}
		})
		found := lists.Filter(Findings(checkStack(ctx, x, nil, nil).diagnostics()), isFault)
		breaksRule := func(d *diag.Diagnostic) bool { return d.Code() == diag.RuleFailed && d.Nesting() == nil }
		isRefused := func(s diag.Setting) bool {
			p := before.Parameters.Lookup(s.Input)
			return p != nil && !p.IsPseudo() && !p.Accepts(s.Value)
		}
		if !slices.ContainsFunc(found, breaksRule) && !slices.ContainsFunc(d.Witness(), isRefused) {
			old = append(old, found...)
		}
	}
	return diag.NotAtPlacesOf(possible, old)
}

func isFault(d *diag.Diagnostic) bool { return d.StopsDeployment() || d.IsPossibleError() }

// faults are the findings that stop a deployment, or that may.
type faults struct{ errors, possible []*diag.Diagnostic }

func (f faults) isEmpty() bool { return len(f.errors)+len(f.possible) == 0 }

func (f faults) without(old faults) faults {
	all := slices.Concat(old.errors, old.possible)
	return faults{diag.Without(f.errors, old.errors), diag.NotAtPlacesOf(diag.Without(f.possible, all), all)}
}

// A scope is what is checked of one side. The zero scope is everything.
type scope struct {
	// selection has the entries that are checked for all inputs.
	*selection
	// byDefaults, if set, chooses findings that the selection does not show. Those are looked for with the defaults.
	byDefaults func(*diag.Diagnostic) bool
}

// faultsOf checks one side. It also returns the survey, which is nil if no other inputs make a difference.
func (s scope) faultsOf(ctx context.Context, x *deploy.Expansion, calls *deploy.Calls) (f faults, v *survey) {
	first, v := (&survey{ctx: ctx, deployment: x.Deployment, calls: calls}).run(x, s.selection)
	found := v.findings(first)
	if s.byDefaults != nil {
		isFound := map[diag.Key]bool{}
		for _, d := range found {
			isFound[d.Key().Fault()] = true
		}
		isWanted := func(d *diag.Diagnostic) bool { return s.byDefaults(d) && !isFound[d.Key().Fault()] }
		found = slices.Concat(found, lists.Filter(checkStack(ctx, x, nil, nil).diagnostics(), isWanted))
	}
	for _, d := range Findings(found) {
		switch {
		case d.Code() == diag.ParameterUnknown: // a flag may be meant for the other side, or for another template
		case d.Severity() == diag.Error:
			f.errors = append(f.errors, d)
		case d.IsPossibleError():
			f.possible = append(f.possible, d)
		}
	}
	return f, v
}

// scopeOf returns the entries in which the survey has found some faults, and what is outside all entries.
func (v *survey) scopeOf(found faults) scope {
	s := scope{newSelection(), func(d *diag.Diagnostic) bool { return !isInEntry(d.ExpandedPath()) }}
	keys := map[diag.Key]bool{}
	for _, d := range slices.Concat(found.errors, found.possible) {
		keys[d.Key().Fault()] = true
	}
	isAmong := func(f finding) bool { return keys[f.Key().Fault()] }
	hasFault := func(o outcome) bool { return slices.ContainsFunc(o.findings, isAmong) }
	for _, u := range v.subjects {
		if u.section != "" && (slices.ContainsFunc(u.first, isAmong) || slices.ContainsFunc(u.cases, hasFault)) {
			s.addSubject(u)
		}
	}
	return s
}
