package diff

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/tree"
)

// Sides are the two versions of a deployment, and their expansions in the first trial. Either may be nil.
// A parameter that is NoEcho on one side must be a secret in both.
type Sides struct {
	Before, After *deploy.Expansion
	// Calls are those of each side's macros.
	Calls *[2]engine.CallLog
}

// Compare returns the changes from one side to the other: for each entry, the gravest over all open inputs.
// If strict is set, the warnings of a side count as errors.
func Compare(ctx context.Context, sides Sides, strict bool) Stack {
	stack := Stack{Added: sides.Before == nil, Deleted: sides.After == nil}
	faults := faultsOf(sides, strict)
	if slices.ContainsFunc(faults, func(f fault) bool { return f.isFatal }) {
		stack.Errors = errorsOf(faults)
		return stack
	}
	s := &survey{ctx: ctx, Sides: sides, records: map[entryID]*record{}}
	first := []*deploy.Expansion{sides.Before, sides.After}
	s.Explorer = explore.New(ctx, first, func(t *explore.Trial) []*deploy.Expansion {
		return s.expand(t, func(string, tree.Member) bool { return false })
	})
	s.Separate = separateTrials
	base := s.examine(nil, first)
	if stack.Errors = s.stoppingErrors(base, faults); stack.Errors != nil {
		return stack
	}
	expand := func(t *explore.Trial) []*deploy.Expansion { return s.expand(t, s.mayDiffer(base)) }
	explore.Run(s.Explorer, expand, func(t *explore.Trial, expansions []*deploy.Expansion) {
		s.Learn(expansions...)
		examined := s.examine(t, expansions)
		if examined != nil && examined.lacksFollowers {
			s.needsAll = true
			examined = s.examine(t, s.expand(t, nil))
		}
		s.noteNewFaults(examined)
	})
	if stack.Errors = s.unavoidableErrors(faults); stack.Errors == nil {
		stack.Changes, stack.Gaps = s.gravest(), s.describeGaps(base, faults)
	}
	return stack
}

// separateTrials is how many trials of a round each serve one set of values, so that a change shows exactly the
// values that its witness gives. Further cases share trials.
const separateTrials = 8

// A survey compares two versions of a deployment for every value of their open inputs.
type survey struct {
	*explore.Explorer
	Sides
	ctx     context.Context
	order   []*record
	records map[entryID]*record
	// newFaults are those that only the new side has, for inputs other than the defaults.
	newFaults []*diag.Diagnostic
	// needsAll says that a change reaches other resources, so that the trials must evaluate all of them.
	needsAll bool
}

// mayDiffer returns a test for the entries that a trial must evaluate, or nil if that is all of them.
// A resource that the first trial found unedited is the same for all inputs, unless it refers to one that changes.
func (s *survey) mayDiffer(base *trial) func(string, tree.Member) bool {
	if base == nil || s.needsAll || base.old.Observed.Everywhere != nil || base.new.Observed.Everywhere != nil {
		return nil
	}
	return func(section string, entry tree.Member) bool {
		return section != "Resources" || entry.Key.Origin().Loop != nil || !base.unedited[entry.Name()] ||
			s.records[entryID{section, entry.Name()}] != nil
	}
}

// A record is what is known of one entry, or of one loop.
type record struct {
	entryID
	// first is the change that the defaults show. Cases are those that a deployment can have.
	first *Change
	cases []outcome
	// position is that of first in its report, counting from 1.
	position int
	// sample describes the entry, for a change that could not be worked out.
	// If mayBeRemoved, what decides whether it exists has been edited.
	sample       Change
	mayBeRemoved bool
	// parts has what has been tried of the entry's condition, under gate, and of each part that may differ.
	parts map[string]*attempt
}

// gate is the name under which the loops and the condition of an entry are tried.
const gate = "Condition"

type attempt struct {
	explore.Unit
	// isCompared says that there has been a case in which neither side failed, and hasFailed one in which a side did.
	isCompared, hasFailed bool
}

// An outcome is the change of an entry in one case.
type outcome struct {
	*Change
	path *explore.Path
}

func (s *survey) expand(t *explore.Trial, only func(string, tree.Member) bool) []*deploy.Expansion {
	return deploy.Map(s.ctx, []int{0, 1}, deploy.Progress{}, func(i int) *deploy.Expansion {
		first := [...]*deploy.Expansion{s.Before, s.After}[i]
		if first == nil {
			return nil
		}
		return first.Deployment.Evaluate(s.ctx, &engine.Scenario{Chosen: t.Choices(), Only: only, Calls: &s.Calls[i]})
	})
}

func (s *survey) record(id entryID) *record {
	if s.records[id] == nil {
		s.records[id] = &record{entryID: id}
		s.order = append(s.order, s.records[id])
	}
	return s.records[id]
}

func (r *record) attempt(part string) *attempt {
	if r.parts == nil {
		r.parts = map[string]*attempt{}
	}
	if r.parts[part] == nil {
		r.parts[part] = &attempt{}
	}
	return r.parts[part]
}
