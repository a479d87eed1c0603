package validate

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
)

// A survey checks one deployment for every value of its open inputs.
type survey struct {
	*explore.Explorer
	ctx        context.Context
	deployment *deploy.Deployment
	schemas    *schema.Set
	calls      *deploy.Calls

	subjects []*subject
	byPlace  map[place]*subject
	// listed has the stacks that are checked as a whole, each with the hashes of the paths that deploy it then.
	listed map[nestedStack][]uint64
	// inDoubt has the nested stacks whose condition the first trial cannot decide, because an input has no default.
	inDoubt map[string]bool
	// constant are the findings that depend on no input.
	constant []*diag.Diagnostic
	// blanks has the parameter whose blank default a warning needs.
	blanks map[*diag.Diagnostic]*params.Parameter
	// ties are the names and references of each case, from which the groups of entries are found.
	ties []ties
}

// A subject is what is judged over the inputs that it reads: one place, or a group of entries.
type subject struct {
	explore.Unit
	place
	group *group
	// first is what the trial of the defaults found. Cases are those that a deployment can have.
	first []finding
	cases []outcome
	// made has the paths for which its loops and parent stacks make it.
	made []*explore.Path
}

// A finding is a diagnostic of a case, with the entry that it is reported at.
type finding struct {
	*diag.Diagnostic
	owner place
}

// An outcome is one case of a subject.
type outcome struct {
	path     *explore.Path
	hash     uint64
	findings []finding
	// off has those of the subject's entries that are switched off, sorted.
	off []place
	// isPartial says that some lookup had no key, so the case does not show that a fault is absent.
	// isSplit says that its other cases are planned for each expression by itself.
	isPartial, isSplit bool
}

// checked is the stack that the defaults give, with the diagnostics for all inputs. Deployments may share it.
type checked struct {
	*stack
	found []*diag.Diagnostic
}

// checkAllInputs checks a deployment. The replacer is that of deploy.Share.
func checkAllInputs(ctx context.Context, d *deploy.Deployment, schemas *schema.Set) (checked, *strings.Replacer) {
	kind := [...]any{schemas, d.IsUnchanged}
	return deploy.Share(ctx, kind, []*deploy.Deployment{d}, func(watched []*deploy.Deployment) (checked, int) {
		if schemas != nil { // a user's pattern may admit only some accounts
			watched[0].Settings.Use(params.AccountDigits)
		}
		first, v := runSurvey(ctx, watched[0], schemas)
		found := slices.Clip(v.mergeBlanks(v.findings(first)))
		watched[0].NoteMessages(found)
		return checked{first, found}, first.Size()
	})
}

// findings returns those for all inputs. The survey may be nil.
func (v *survey) findings(first *stack) []*diag.Diagnostic {
	if v == nil {
		return first.diagnostics()
	}
	return v.judge(first)
}

// OtherInputs returns what the checks find for values of the open inputs other than the defaults. Unlike Graph, it
// has a finding for each case, with its witness and its own message, since CloudFormation may have met any of them.
func OtherInputs(ctx context.Context, d *deploy.Deployment, schemas *schema.Set) (found []*diag.Diagnostic) {
	_, v := runSurvey(ctx, d, schemas)
	if v == nil {
		return nil
	}
	for _, u := range v.subjects {
		for _, o := range u.cases {
			for _, f := range o.findings {
				if witness := v.Witness(o.path); witness != nil {
					found = append(found, f.When(witness))
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *diag.Diagnostic) int { return len(a.Witness()) - len(b.Witness()) })
	return found
}

// runSurvey returns the stack that the defaults give. The survey is nil if no other inputs make a difference.
func runSurvey(ctx context.Context, d *deploy.Deployment, schemas *schema.Set) (*stack, *survey) {
	v := &survey{ctx: ctx, deployment: d, schemas: schemas, calls: &deploy.Calls{}}
	return v.run(v.expand(nil, nil), nil)
}

// run is runSurvey for what is selected, starting from the expansion of the defaults.
func (v *survey) run(x *deploy.Expansion, selected *selection) (*stack, *survey) {
	ctx := v.ctx
	v.byPlace, v.listed, v.inDoubt = map[place]*subject{}, map[nestedStack][]uint64{}, map[string]bool{}
	v.blanks = map[*diag.Diagnostic]*params.Parameter{}
	first := checkStack(ctx, x, v.schemas, selected)
	if first.Parameters == nil || ctx.Err() != nil || v.deployment.IsUnchanged {
		return first, nil
	}
	v.Explorer = explore.New(ctx, []*deploy.Expansion{first.Expansion}, func(t *explore.Trial) []*deploy.Expansion {
		return []*deploy.Expansion{v.expand(t, newSelection())}
	})
	v.record(nil, first)
	ranAny := explore.Run(v.Explorer, v.check, v.recordTrial)
	if !ranAny && !slices.ContainsFunc(v.subjects, (*subject).IsCut) {
		return first, nil
	}
	v.startGroups()
	explore.Run(v.Explorer, v.check, v.recordTrial)
	return first, v
}

func (v *survey) subjectAt(at place) *subject {
	u := v.byPlace[at]
	if u == nil {
		u = &subject{place: at}
		u.Owner, u.NeedsOwnTrial = u, at.section == ""
		v.subjects, v.byPlace[at] = append(v.subjects, u), u
	}
	return u
}

func (v *survey) expand(t *explore.Trial, selected *selection) *deploy.Expansion {
	return v.deployment.ExpandNested(v.ctx, func(d *deploy.Deployment) *engine.Scenario {
		return &engine.Scenario{Chosen: t.Choices(), Only: selected.evaluatedIn(d), Calls: v.calls.Of(d)}
	})
}

// check runs one trial, on the entries that need it.
func (v *survey) check(t *explore.Trial) *stack {
	selected := newSelection()
	selected.listed = v.listed
	for _, unit := range t.Units {
		selected.addSubject(unit.Owner.(*subject))
	}
	return checkStack(v.ctx, v.expand(t, selected), v.schemas, selected)
}
