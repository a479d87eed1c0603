package review

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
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
	of            *comparison
	// ofMany says that the flags are for other templates too.
	ofMany bool
}

func (r *Review) comparePair(ctx context.Context, p *pair) diff.Stack {
	if p.verdict == same {
		return diff.Stack{}
	}
	before, after := p.expandBoth(ctx)
	// A macro can declare parameters, so only an expansion tells which are secret.
	secrets := oneSidedSecrets(parametersOf(before, p.of.before), parametersOf(after, p.of.after))
	if secrets != nil && !r.Options.RevealSecrets {
		hide := func(s *engine.Settings) { s.Secrets = secrets }
		p.before, p.after = p.before.With(hide), p.after.With(hide)
		before, after = p.expandBoth(ctx)
	}
	if ctx.Err() != nil {
		return diff.Stack{}
	}
	if p.verdict == sameButForMacros && diag.HasErrors(after.Diagnostics()) && failAlike(before.Diagnostics(), after.Diagnostics()) {
		r.remark(diag.Notef(diag.MacroCodeNotCompared, source.Span{}, "%s cannot be expanded on either side, so a change to the code of its macros would not show", p.after.Source.Name).
			Helpf("cfnx expand says what it lacks"))
		return diff.Stack{}
	}
	return diff.Compare(before, after, r.Strict)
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

// parametersOf goes by the template as it is written if the side has failed or does not have the stack,
// since the other side could still show a value.
func parametersOf(x *deploy.Expansion, t *deploy.Template) *params.Set {
	if x != nil && x.Parameters != nil {
		return x.Parameters
	}
	return t.Parameters()
}

func (p *pair) expandBoth(ctx context.Context) (before, after *deploy.Expansion) {
	roles := [][2]*deploy.Deployment{{p.before, p.after}, {p.after, p.before}}
	sides := deploy.Map(ctx, roles, deploy.Progress{}, func(role [2]*deploy.Deployment) *deploy.Expansion {
		return p.expand(ctx, role[0], role[1])
	})
	return sides[0], sides[1]
}

func (p *pair) expand(ctx context.Context, own, other *deploy.Deployment) *deploy.Expansion {
	if own == nil {
		return nil
	}
	x := *own.Evaluate(ctx)
	if !p.ofMany {
		return &x
	}
	isForOthers := func(d *diag.Diagnostic) bool { return d.Code() == diag.ParameterUnknown && d.Span().File == nil }
	x.Unfolded = slices.DeleteFunc(slices.Clone(x.Unfolded), isForOthers)
	// The change that first lists a template in the project file must not fail for lack of that listing.
	if own.Environment == "" && other != nil && other.Environment != "" && diag.HasErrors(x.Diagnostics()) {
		return p.expand(ctx, withInputsOf(own, other), nil)
	}
	return &x
}

func withInputsOf(own, other *deploy.Deployment) *deploy.Deployment {
	return own.With(func(s *engine.Settings) { s.Inputs = other.Settings.Inputs })
}
