package diff

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Sides are the two versions of a deployment, as their expansions in the first trial, with their nested stacks.
// Either may be nil. A parameter that is NoEcho on one side must be a secret in both.
type Sides struct {
	Before, After *deploy.Expansion
	// Calls are those of each side's macros.
	Calls [2]*deploy.Calls
	// ChangedFiles is nil unless the files of the sides have versions.
	ChangedFiles ChangedFiles
}

// separateTrials is how many trials of a round each serve one set of values, so that a change shows exactly the
// values that its witness gives. Further cases share trials.
const separateTrials = 8

// An application compares two versions of a deployment and of its nested stacks, for every value of the open inputs.
type application struct {
	*explore.Explorer
	Sides
	ctx    context.Context
	strict bool
	// surveys start with that of the root.
	surveys []*survey
	byKey   map[stackKey]*survey
	// byNesting has the survey of each nested stack that the defaults deploy.
	byNesting   map[string]*survey
	nestedFiles [2][]string
	// refusals are the errors for nested stacks that have no end.
	refusals []*diag.Diagnostic
	// needsAll says that a change reaches other resources, so that the trials must evaluate all of them.
	needsAll  bool
	documents memo.Map[*source.File, *tree.Node]
	// These have the outputs of nested stacks, as in "Jobs/Queue.Arn", that a trial has found edited, and those that
	// one has taken to be unedited. mustRestart says that this has turned out to be wrong.
	editedOutputs, assumedOutputs map[string]bool
	mustRestart                   bool
}

// Compare returns the changes from one side to the other: for each entry, the gravest over all open inputs.
// If strict is set, the warnings of a side count as errors.
func Compare(ctx context.Context, sides Sides, strict bool) Stack {
	editedOutputs := map[string]bool{}
	for {
		a := &application{Sides: sides, ctx: ctx, strict: strict, editedOutputs: editedOutputs}
		if stack := a.compare(); !a.mustRestart {
			return stack
		}
	}
}

func (a *application) compare() Stack {
	a.byKey, a.byNesting, a.assumedOutputs = map[stackKey]*survey{}, map[string]*survey{}, map[string]bool{}
	first := []*deploy.Expansion{a.Before, a.After}
	root := a.surveyOf(stackKey{}, [2]*deploy.Expansion(first))
	// A root that is compared only for what it nests has the same faults as before, and they are not this change's.
	root.isEdited = !deploy.SameFiles(a.Before, a.After) || a.After.Nested == nil
	if root.stack.Errors != nil {
		return root.result()
	}
	a.Explorer = explore.New(a.ctx, first, func(t *explore.Trial) []*deploy.Expansion {
		return a.expand(t, func(*survey) entryTest { return func(string, tree.Member) bool { return false } })
	})
	a.Separate = separateTrials
	if a.examine(nil, first); root.stack.Errors != nil || a.refusals != nil {
		return a.result()
	}
	expand := func(t *explore.Trial) []*deploy.Expansion {
		needed := a.stacksNeededBy(t)
		return a.expand(t, func(s *survey) entryTest { return s.mayDiffer(needed) })
	}
	expandIfNeeded := func(t *explore.Trial) []*deploy.Expansion {
		if a.mustRestart || len(t.Choices()) == 0 { // with no choices, it would repeat the first trial
			return nil
		}
		return expand(t)
	}
	explore.Run(a.Explorer, expandIfNeeded, func(t *explore.Trial, expansions []*deploy.Expansion) {
		a.Learn(expansions...)
		if lacksEntries := a.examine(t, expansions); lacksEntries {
			a.needsAll = true
			a.examine(t, expand(t))
		}
	})
	return a.result()
}

type entryTest = func(section string, entry tree.Member) bool

// expand returns the two sides for a trial. Only gives the test for the entries of each stack that it evaluates.
func (a *application) expand(t *explore.Trial, only func(*survey) entryTest) []*deploy.Expansion {
	sides := a.expandBoth(t, only, false)
	// If only one side cannot make a value for a nested stack, an unknown value there would look like a change.
	if a.Before != nil && a.After != nil && !slices.Equal(sides[0].FailedArguments(), sides[1].FailedArguments()) {
		return a.expandBoth(t, only, true)
	}
	return sides
}

func (a *application) expandBoth(
	t *explore.Trial, only func(*survey) entryTest, passesFailures bool,
) []*deploy.Expansion {
	return deploy.Map(a.ctx, []int{0, 1}, deploy.Progress{}, func(i int) *deploy.Expansion {
		first := [...]*deploy.Expansion{a.Before, a.After}[i]
		if first == nil {
			return nil
		}
		top := first.Deployment
		if passesFailures {
			top = new(*top)
			top.PassesFailures = true
		}
		return top.ExpandNested(a.ctx, func(d *deploy.Deployment) *engine.Scenario {
			s := a.byNesting[d.Nesting]
			if s != nil && (s.sides[i] == nil || s.sides[i].Deployment.Source != d.Source) {
				s = nil // other inputs have chosen another template
			}
			return &engine.Scenario{Chosen: t.Choices(), Only: only(s), Calls: a.Calls[i].Of(d)}
		})
	})
}

// surveyOf returns the survey of a stack that a trial has.
func (a *application) surveyOf(key stackKey, sides [2]*deploy.Expansion) *survey {
	s := a.byKey[key]
	if s == nil {
		s = &survey{application: a, sides: sides, faults: faultsOf(sides, a.strict), records: map[entryID]*record{}}
		s.usersOf = map[string][]partID{}
		if slices.ContainsFunc(s.faults, func(f fault) bool { return f.isFatal }) {
			s.stack.Errors = errorsOf(s.faults)
		}
		a.byKey[key], a.surveys = s, append(a.surveys, s)
	}
	s.hasSide = [2]bool{s.hasSide[0] || sides[0] != nil, s.hasSide[1] || sides[1] != nil}
	return s
}

// examine compares the sides of one trial, records the changes, and plans the cases that follow from it.
// It reports whether a change may reach a resource which the trial has not evaluated.
func (a *application) examine(values *explore.Trial, sides []*deploy.Expansion) (lacksEntries bool) {
	if a.ctx.Err() != nil || sides == nil || slices.ContainsFunc(sides, isUnusable) {
		return false
	}
	f := &family{values: values, old: versions{}, new: versions{}}
	f.add(a.surveys[0], [2]*deploy.Expansion(sides), nil, "")
	if slices.ContainsFunc(f.trials, (*trial).hasSkippedTooMuch) {
		return true
	}
	f.settle()
	for _, t := range f.trials {
		t.examineEntries()
		if values != nil {
			t.checkAssumedOutputs()
		}
	}
	changes := f.changes()
	if f.followReplacements(changes) {
		return true
	}
	for i, t := range f.trials {
		t.recordCases(changes[i])
	}
	if values == nil {
		f.recordFirst(changes)
	}
	for _, t := range f.trials {
		if values != nil {
			t.noteNewFaults()
		} else if t.isEdited {
			t.stack.Errors = t.stoppingErrors()
		}
	}
	for i, x := range sides {
		if x != nil && x.Nested != nil {
			a.nestedFiles[i] = lists.SortedSet(append(a.nestedFiles[i], x.NestedFiles()...))
		}
	}
	return false
}

// result returns the root, with the nested stacks that have something to show.
func (a *application) result() Stack {
	root := a.surveys[0].result()
	if a.refusals != nil {
		return Stack{Errors: a.refusals}
	} else if root.Errors != nil {
		return root
	}
	for _, s := range a.surveys[1:] {
		child := s.result()
		if child.Errors != nil && !s.isEdited {
			first := child.Errors[0]
			child.Errors, child.Gaps = nil, []*diag.Diagnostic{diag.Notef(diag.NotCompared, first.Span(),
				"this template is the same on both sides, and cannot be expanded: %s", first.Message())}
		}
		if len(child.Changes)+len(child.Errors)+len(child.Gaps) > 0 {
			root.Children = append(root.Children, child)
		}
	}
	if old := a.Before; old != nil && old.Nested != nil &&
		(old.Document.Downloaded || old.Deployment.Source.Name == "-") {
		root.Gaps = append(root.Gaps, diag.Warningf(diag.NotCompared, a.Before.Nested[0].Location.Node.Span(),
			"the old side has no nested templates of its own, so an edit of one of them does not show").
			Helpf("compare with a revision, as in cfnx diff REV:PATH PATH"))
	}
	root.NestedFiles = a.nestedFiles
	return root
}
