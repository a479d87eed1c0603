// Package explore chooses the values to try for a deployment's open inputs.
//
// The evaluator records what each entry reads of the inputs, in order: that is the entry's Path. Changing one answer
// of a path, and keeping those before it, leads to another case of the entry. So an entry is tried only with the
// inputs that it reads, and the cases of different entries share one Trial where their values agree. A trial is an
// ordinary expansion, so the checks and the comparison need know nothing of open inputs.
package explore

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/secret"
)

const (
	// MaxCases bounds the cases of one unit. Past it, only a case that gives some read a new answer is tried.
	MaxCases = 256
	// maxWork bounds the work on one deployment, in bytes of template that are expanded.
	maxWork = 100 << 20
	// These are the work of a step of the solver, of a read, and of a diagnostic, which is kept until the end.
	stepWork, readWork, diagnosticWork = 2, 16, 1000
	// trialsPerWork is how many planned trials one unit of work can search.
	trialsPerWork = 8
	// batchSize is how many trials run between checks of the work.
	batchSize = 16
)

// An Explorer plans the trials of one deployment, or of two versions of it. It is not safe for concurrent use.
type Explorer struct {
	// Separate is how many trials of a round serve only cases that need the same values. Such a trial shows
	// exactly what its witness does.
	Separate int

	ctx    context.Context
	names  []string
	inputs map[string]*input
	rules  []rule
	truths map[conditionID][]logic.Truth

	// seen holds the hash of each part of a path that has been reached or planned, combined with its unit.
	seen     map[uint64]struct{}
	branches []branch
	planned  []*Trial
	// hasNewValues says that the branches must be looked at again.
	hasNewValues, revealsSecrets bool
	units, trials, work          int
	// solution is the memory for the values of the latest solution.
	solution [16]logic.Value
}

// A Unit is something whose cases are tried, such as an entry of a template. The zero Unit is ready.
type Unit struct {
	// Owner is for the caller.
	Owner any
	// NeedsOwnTrial says that the values of other units' cases must not be in its trials.
	NeedsOwnTrial bool

	isCut      bool
	parts      map[[2]uint32]*Unit
	conditions []conditionID
	seed       uint64
	cases      int
}

// New returns an Explorer for expansions of the first trial. Expand makes them for another, and may skip all entries.
func New(ctx context.Context, first []*deploy.Expansion, expand func(*Trial) []*deploy.Expansion) *Explorer {
	x := &Explorer{ctx: ctx, inputs: map[string]*input{}, seen: map[uint64]struct{}{}}
	x.truths = map[conditionID][]logic.Truth{}
	x.declare(first)
	x.Learn(first...)
	for _, in := range x.inputs {
		in.dropOtherIfNone()
	}
	x.findRules(first, expand)
	return x
}

// Run runs the planned trials, using every processor, and hands each result to record, which may plan more.
// It reports whether there were any.
func Run[R any](x *Explorer, run func(*Trial) R, record func(*Trial, R)) (ranAny bool) {
	for trials := x.next(); len(trials) > 0; trials = x.next() {
		results := deploy.Map(x.ctx, trials, deploy.Progress{}, run)
		if x.ctx.Err() != nil {
			break
		}
		for i, result := range results {
			record(trials[i], result)
		}
		ranAny = true
	}
	return ranAny
}

// next takes some of the planned trials.
func (x *Explorer) next() []*Trial {
	if len(x.planned) == 0 && x.hasNewValues {
		x.hasNewValues = false
		for _, b := range x.branches {
			x.follow(b)
		}
	}
	if x.work > maxWork {
		for _, t := range x.planned {
			for _, u := range t.Units {
				u.isCut = true
			}
		}
		x.planned = nil
	}
	const largeWork = maxWork / batchSize // large trials run a few at a time, so as not to go far past the bound
	trials := x.planned[:min(len(x.planned), batchSize, 2+largeWork*x.trials/max(x.work, 1))]
	x.planned, x.trials = x.planned[len(trials):], x.trials+len(trials)
	for _, t := range trials {
		x.setChoices(t)
	}
	return trials
}

// CountDiagnostics counts those that a trial has given as work done.
func (x *Explorer) CountDiagnostics(count int) { x.work += count * diagnosticWork }

// IsExhausted reports whether there is no room even to weigh the results of the trials.
func (x *Explorer) IsExhausted() bool { return x.work > 2*maxWork }

// Start plans a case of a unit along a path, which may be nil.
func (x *Explorer) Start(u *Unit, p *Path) { x.plan(u, p.formulas(), p == nil) }

// plan finds values for which the terms hold, and adds them to a trial.
func (x *Explorer) plan(u *Unit, terms []*logic.Formula, isNovel bool) {
	isPastBound := !isNovel && u.cases >= MaxCases || x.work > maxWork
	if isPastBound && u.isCut {
		return
	}
	values, truth := x.solve(terms)
	if truth == logic.False {
		return
	}
	if isPastBound || truth == logic.Undecided {
		u.isCut = true
		return
	}
	u.cases++
	x.addToTrial(u, values)
}

// solve looks for values, as close to the defaults as it can, that meet the terms and the template's Rules.
// The next call overwrites them.
func (x *Explorer) solve(terms []*logic.Formula) ([]logic.Value, logic.Truth) {
	values, truth, steps := logic.Solve(x.withRules(terms), x.valuesOf, x.solution[:])
	x.work += steps * stepWork
	return values, truth
}

func (x *Explorer) valuesOf(name string) []string {
	if in := x.inputs[name]; in != nil {
		return in.values
	}
	return nil
}

// Possible reports whether some allowed inputs may lead along all of the paths.
func (x *Explorer) Possible(paths ...*Path) bool {
	var terms []*logic.Formula
	for _, p := range paths {
		terms = append(terms, p.formulas()...)
	}
	_, truth := x.solve(terms)
	return truth != logic.False
}

// Witness returns the values that lead along a path, with defaults for the rest.
func (x *Explorer) Witness(p *Path) diag.Witness {
	if p == nil {
		return nil
	}
	if !p.hasWitness {
		p.witness, p.hasWitness = x.findWitness(p), true
	}
	return p.witness
}

func (x *Explorer) findWitness(p *Path) (witness diag.Witness) {
	values, _ := x.solve(p.formulas())
	deciding := p.deciding()
	for _, v := range values {
		in := x.inputs[v.Subject]
		isLikeNoValue := v.Text == logic.OtherValue && !in.hasDefault && !slices.Contains(deciding, in.name)
		if v.Text == logic.NotGiven || isLikeNoValue {
			continue
		}
		text := in.choice(v.Text).Text
		isSecret := slices.ContainsFunc(in.declarations, func(p *params.Parameter) bool { return p.Secret })
		if isSecret && !x.revealsSecrets && v.Text != logic.OtherValue && text != "" {
			text = secret.Mask
		}
		witness = append(witness, diag.Setting{Input: in.name, Value: text, IsSample: v.Text == logic.OtherValue})
	}
	position := func(s diag.Setting) int { return slices.Index(x.names, s.Input) }
	slices.SortFunc(witness, func(a, b diag.Setting) int { return position(a) - position(b) })
	return witness
}
