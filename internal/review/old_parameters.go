package review

import (
	"path"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/source"
)

// giveOldParameters gives the values of --old-parameters to each pair at the address that the files name, if any.
func (r *Review) giveOldParameters(pairs []*pair) {
	if r.Options.OldParameterFiles == nil {
		return
	}
	isUsed := false
	for _, p := range pairs {
		if p.before == nil || p.after == nil {
			continue
		}
		var diags diag.Collector
		var old params.Inputs
		if workTree, err := r.Project(p.before.Project.Dir); err == nil { // planning has reported the error
			old = workTree.OldInputs(p.comparison.environment, p.before.Settings.StackName, &diags)
		}
		if mayBeSameAddress([]string{old.AccountID, old.Region, old.StackName}, p.before.Address()) {
			p.startFrom(old)
			p.before.Problems, isUsed = slices.Concat(p.before.Problems, diags.Diagnostics()), true
		}
	}
	if !isUsed {
		r.remark(diag.Errorf(diag.ParameterFile, source.Span{},
			"--old-parameters describes no stack that is on both sides").
			Helpf("the account, the region and the name of its stack must be those of the old side"))
	}
}

// startFrom gives the old side its own values. The new side is the same stack, so it gets the address.
func (p *pair) startFrom(old params.Inputs) {
	address := old
	address.Parameters = nil
	atAddress := func(s *engine.Settings) {
		known := project.Override(address, s.Inputs)
		s.AccountID, s.Region, s.StackName, s.StackID = known.AccountID, known.Region, known.StackName, known.StackID
	}
	p.before, p.after = p.before.With(atAddress), p.after.With(atAddress)
	was, now := &p.before.Settings, &p.after.Settings
	was.Parameters = append(p.before.Project.WithoutParameterFiles(p.before.Environment, was.Inputs), old.Parameters...)
	var kept []params.Given
	for _, given := range old.Parameters {
		if keepsValue(now.Inputs, given.Name) {
			given.IsShared = true // the new template need not have the parameter
			kept = append(kept, given)
		}
	}
	now.Parameters = append(kept, now.Parameters...)
}

// keepsValue reports whether an update keeps the value of a parameter that it gives no other: if nothing
// describes the update, as with "aws cloudformation deploy", or if a file says UsePreviousValue.
func keepsValue(update params.Inputs, name string) bool {
	opens := func(glob string) bool {
		matches, _ := path.Match(glob, name) // it is known to be well-formed
		return matches
	}
	return update.Open.All && !slices.ContainsFunc(update.Open.Patterns, opens) ||
		slices.ContainsFunc(update.Parameters, func(g params.Given) bool { return g.Name == name && g.Missing })
}
