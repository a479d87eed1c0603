package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/validate"
)

// A comparison is one stack of the report, before its instances are grouped.
type comparison struct {
	template, movedFrom, environment string
	pairs                            []*pair
	// before and after are the two versions of the file, either of which may be nil.
	before, after *deploy.Template
}

// A pair is a deployment on both sides. It is nil on a side that lacks it.
type pair struct {
	name          string
	before, after *deploy.Deployment
	verdict       verdict
	comparison    *comparison
	// sharesFlags says that the command line flags also apply to other templates.
	sharesFlags bool
	// skipsFindings says that only the changes are wanted, so the new side is not validated.
	skipsFindings bool
	calls         [2]*deploy.Calls
	result        diff.Stack
}

func (r *Review) comparePair(ctx context.Context, p *pair) diff.Stack {
	if p.verdict == same {
		return diff.Stack{}
	}
	if p.verdict == unseen {
		const cause = "a changed file has the name of one that it includes from S3, which --s3 would let cfnx read"
		return diff.Stack{Changes: []diff.Change{diff.AnyChange(p.after.Source.File.Span(0, 0), cause)}}
	}
	p.describeAlike()
	type kind struct {
		review                     *Review
		verdict                    verdict
		sharesFlags, skipsFindings bool
	}
	compare := func(versions []*deploy.Deployment) (diff.Stack, int) {
		own := *p
		own.before, own.after = versions[0], versions[1]
		stack, size := r.compareSides(ctx, &own)
		noteTexts(cmp.Or(own.after, own.before), stack)
		return stack, size
	}
	versions := []*deploy.Deployment{p.before, p.after}
	stack, accounts := deploy.Share(ctx, kind{r, p.verdict, p.sharesFlags, p.skipsFindings}, versions, compare)
	if accounts != nil {
		return stack.Rewritten(accounts.Replace)
	}
	return stack.Clone()
}

// noteTexts tells a deployment of the texts in which another account could not take the place of its own.
func noteTexts(d *deploy.Deployment, stack diff.Stack) {
	d.NoteMessages(slices.Concat(stack.Errors, stack.Findings, stack.Warnings, stack.Gaps))
	for _, c := range stack.Changes {
		for _, risk := range c.Risks {
			d.NoteText(risk.Message, false)
		}
		for _, detail := range c.Details {
			d.NoteText(detail.Cause, false)
			d.NoteText(detail.Path.String(), true) // JSON text may have the account in a key
		}
	}
}

// compareSides also returns the size of the expansions, to which the result may refer.
func (r *Review) compareSides(ctx context.Context, p *pair) (diff.Stack, int) {
	before, after := p.expandBoth(ctx)
	// A macro can declare parameters, so only an expansion tells which are secret.
	secrets := oneSidedSecrets(parametersOf(before, p.comparison.before), parametersOf(after, p.comparison.after))
	if secrets = append(secrets, oneSidedSecretsBelow(before, after)...); secrets != nil && !r.Options.RevealSecrets {
		hide := func(s *engine.Settings) { s.Secrets = secrets }
		p.before, p.after = p.before.With(hide), p.after.With(hide)
		before, after = p.expandBoth(ctx)
	}
	gaps := p.openRefusedValues(before, after)
	if gaps != nil {
		before, after = p.expandBoth(ctx)
	}
	if ctx.Err() != nil {
		return diff.Stack{}, 0
	}
	if p.verdict == sameButForMacros && diag.HasErrors(after.Diagnostics()) &&
		sameErrors(before.Diagnostics(), after.Diagnostics()) {
		r.remark(diag.Notef(diag.MacroCodeNotCompared, source.Span{},
			"%s cannot be expanded on either side, so a change to the code of its macros would not show",
			p.after.Source.Name).Helpf("cfnx expand says what it lacks"))
		return diff.Stack{}, 0
	}
	if after != nil {
		for _, d := range after.MissingParameters() {
			r.remark(d)
		}
	}
	var stack diff.Stack
	var findings []*diag.Diagnostic
	deploy.Both(ctx, func() {
		sides := diff.Sides{Before: before, After: after, Calls: p.calls, ChangedFiles: r.changedFiles}
		stack = diff.Compare(ctx, sides, r.Strict)
	}, func() {
		if after != nil && !p.skipsFindings {
			findings = validate.Introduced(ctx, before, after, p.calls)
		}
	})
	stack.Gaps = append(gaps, stack.Gaps...)
	return withFindings(stack, findings), before.Size() + after.Size()
}

// openRefusedValues opens each parameter whose value from a file the old side refuses, and returns the gaps. No stack
// can have that value. If the new side refuses the same one, the fault is not this change's, so it is opened there too.
func (p *pair) openRefusedValues(before, after *deploy.Expansion) (gaps []*diag.Diagnostic) {
	if before == nil || after == nil {
		return nil
	}
	for _, d := range diff.Errors(before.Unfolded, false) {
		was, now := before.Parameters.Lookup(d.Subject()), after.Parameters.Lookup(d.Subject())
		if d.Code() != diag.ParameterConstraint || was == nil || was.Source != params.FromFile {
			continue
		}
		isRefused := func(g params.Given) bool { return g.Name == was.Name }
		open := func(s *engine.Settings) {
			s.Parameters = slices.DeleteFunc(slices.Clone(s.Parameters), isRefused)
			s.Open.Patterns = append(slices.Clip(s.Open.Patterns), was.Name)
		}
		gap := diag.Warningf(diag.NotCompared, d.Span(), "the old value counts as unknown: %s", d.Message())
		if now != nil && now.Source == params.FromFile && now.Value.HasFailure() && now.GivenText == was.GivenText {
			p.after = p.after.With(open)
			gap = gap.WithSpan(now.Span).Rewordf("the value counts as unknown on both sides: %s", d.Message()).
				Helpf("correct the value, or list the parameter under placeholders in cfnx.yaml")
		}
		p.before, gaps = p.before.With(open), append(gaps, gap)
	}
	return gaps
}

// withFindings gives each finding to the stack whose template has it, unless that has failed.
func withFindings(root diff.Stack, findings []*diag.Diagnostic) diff.Stack {
	for _, d := range findings {
		owner := &root
		isOwner := func(s diff.Stack) bool { return s.Template == d.Span().FileName() }
		if at := slices.IndexFunc(root.Children, isOwner); at >= 0 {
			owner = &root.Children[at]
		}
		switch {
		case owner.Errors != nil || root.Errors != nil:
		case d.Severity() == diag.Error:
			owner.Findings = append(owner.Findings, d)
		default:
			owner.Warnings = append(owner.Warnings, d)
		}
	}
	return root
}

// describeAlike gives a side with no environment the open inputs of the other. If the change only starts or stops
// describing a deployment, an input is then not open on one side and at its default on the other.
func (p *pair) describeAlike() {
	if p.before == nil || p.after == nil || p.before.Settings.Open.All == p.after.Settings.Open.All {
		return
	}
	described := p.after.Settings.Open
	if described.All {
		described = p.before.Settings.Open
	}
	describe := func(s *engine.Settings) { s.Open = described }
	p.before, p.after = p.before.With(describe), p.after.With(describe)
}

// oneSidedSecrets returns the parameters that both sides have, and only one declares NoEcho.
func oneSidedSecrets(before, after *params.Set) (names []string) {
	for _, p := range after.Declared {
		if was := before.Lookup(p.Name); was != nil && was.Secret != p.Secret {
			names = append(names, p.Name)
		}
	}
	return names
}

// oneSidedSecretsBelow returns those of the nested stacks that both sides have.
func oneSidedSecretsBelow(before, after *deploy.Expansion) (names []string) {
	if before == nil || after == nil {
		return nil
	}
	for _, edge := range after.Nested {
		if was, now := before.Child(edge.Resource), edge.Child; was != nil && now != nil && now.Parameters != nil {
			names = append(names, oneSidedSecrets(was.Parameters, now.Parameters)...)
			names = append(names, oneSidedSecretsBelow(was, now)...)
		}
	}
	return names
}

// parametersOf uses the template as it is written if the side has failed or does not have the stack,
// since the other side could still show a value.
func parametersOf(x *deploy.Expansion, t *deploy.Template) *params.Set {
	if x != nil && x.Parameters != nil {
		return x.Parameters
	}
	return t.Parameters()
}

func (p *pair) expandBoth(ctx context.Context) (before, after *deploy.Expansion) {
	both := [...]*deploy.Deployment{p.before, p.after}
	sides := deploy.Map(ctx, []int{0, 1}, deploy.Progress{}, func(i int) *deploy.Expansion {
		return p.expand(ctx, both[i], both[1-i], i)
	})
	return sides[0], sides[1]
}

func (p *pair) expand(ctx context.Context, own, other *deploy.Deployment, side int) *deploy.Expansion {
	if own == nil {
		return nil
	}
	p.calls[side] = &deploy.Calls{}
	x := *own.ExpandNested(ctx, func(d *deploy.Deployment) *engine.Scenario {
		return &engine.Scenario{Calls: p.calls[side].Of(d)}
	})
	if !p.sharesFlags {
		return &x
	}
	isForOthers := func(d *diag.Diagnostic) bool { return d.Code() == diag.ParameterUnknown && d.Span().File == nil }
	x.Unfolded = slices.DeleteFunc(slices.Clone(x.Unfolded), isForOthers)
	// If the change adds a template to the project file, the old side must not fail because it has no inputs.
	if own.Environment == "" && other != nil && other.Environment != "" && diag.HasErrors(x.Diagnostics()) {
		return p.expand(ctx, withInputsOf(own, other), nil, side)
	}
	return &x
}

func withInputsOf(own, other *deploy.Deployment) *deploy.Deployment {
	return own.With(func(s *engine.Settings) { s.Inputs = other.Settings.Inputs })
}
