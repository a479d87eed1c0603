package diff

import (
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/tree"
)

// A survey is what is known of one stack, the root or a nested one, over all the trials.
type survey struct {
	*application
	// sides are those of the first trial that has the stack, and faults are their errors.
	sides  [2]*deploy.Expansion
	faults []fault
	// first is that trial. Base is the same if that is the trial of the defaults, and else nil.
	first, base *trial
	// stack has what is known before the end. hasSide says on which sides any trial has had it.
	stack   Stack
	hasSide [2]bool
	// isEdited says that its template, or something that it is given, differs between the sides.
	isEdited bool

	order   []*record
	records map[entryID]*record
	// newFaults are those that only the new side has, for inputs other than the defaults.
	newFaults []*diag.Diagnostic
	// ways has, by resource, the inputs that have been tried to reach each of its nested stacks.
	// The Owner of each is the path of that stack.
	ways map[string]*explore.Unit
	// usersOf has the parts that some trial has found to read a changed resource, by the path of that resource.
	usersOf map[string][]partID
}

// stacksNeededBy returns the nestings that a trial must follow: those that its cases lead to, those in which
// something has been found to differ, and those above them.
func (a *application) stacksNeededBy(t *explore.Trial) map[string]bool {
	needed := map[string]bool{}
	add := func(path []string) {
		for depth := range path {
			needed[deploy.NestingOf(path[:depth+1])] = true
		}
	}
	for _, s := range a.surveys {
		if s.isEdited || s.order != nil {
			add(s.stack.Nested)
		}
	}
	for _, unit := range t.Units {
		path, _ := unit.Owner.([]string)
		add(path)
	}
	return needed
}

// mayDiffer returns a test for the entries that a trial must evaluate, or nil if that is all of them.
// A resource that the first trial found unedited is the same for all inputs, unless it refers to one that changes.
func (s *survey) mayDiffer(needed map[string]bool) entryTest {
	if s == nil || s.base == nil || s.needsAll || s.base.old.Observed.Everywhere != nil ||
		s.base.new.Observed.Everywhere != nil {
		return nil
	}
	d := s.base.new.Deployment
	isWanted := func(section string, entry tree.Member) bool {
		keys, isUnedited := s.base.unedited[entry.Name()]
		isSame := func(key *tree.Node) bool { // for other inputs, another part of a loop may make the same id
			return key.Span() == entry.Key.Span() || key.Origin().Loop == nil && entry.Key.Origin().Loop == nil
		}
		return section != "Resources" || !isUnedited || !slices.ContainsFunc(keys[:], isSame) ||
			s.records[entryID{section, entry.Name()}] != nil ||
			deploy.HasTemplate(entry) && needed[d.Nesting+entry.Name()+"/"]
	}
	// Both sides must follow the same stacks, or one would seem to be added or removed.
	mayBeRead := deploy.HasTemplate
	if deploy.SameFiles(s.sides[0], s.sides[1]) {
		mayBeRead = d.Source.StacksReadBy(isWanted)
	}
	return func(section string, entry tree.Member) bool { return isWanted(section, entry) || mayBeRead(entry) }
}

// hasSkippedTooMuch reports whether a resource was not evaluated, although the sides may make it differently:
// by their loops, or because one of them has another template than in the first trial.
func (t *trial) hasSkippedTooMuch() bool {
	if was, now := t.old.Observed.Observations, t.new.Observed.Observations; was != nil && now != nil &&
		(was.Only == nil) != (now.Only == nil) {
		return true
	}
	if t.values == nil || t.base == nil || len(t.base.editedLoops["Resources"]) == 0 {
		return false
	}
	return slices.ContainsFunc(t.ids("Resources"), func(id string) bool {
		was, now := t.old.side("Resources", id), t.new.side("Resources", id)
		return was.IsSkipped != now.IsSkipped || now.IsSkipped && !sameIterations(was, now)
	})
}

// result returns the outcome of all the trials.
func (s *survey) result() Stack {
	stack := s.stack
	stack.Added, stack.Deleted = !s.hasSide[0], !s.hasSide[1]
	if stack.Errors == nil {
		stack.Errors = s.unavoidableErrors()
	}
	if stack.Errors != nil {
		return stack
	}
	stack.Changes = s.gravest()
	if s.isEdited || stack.Changes != nil {
		stack.Gaps = append(s.describeGaps(), stack.Gaps...)
	}
	for _, id := range slices.Sorted(maps.Keys(s.ways)) {
		if s.ways[id].IsCut() {
			stack.Gaps = append(stack.Gaps, diag.Notef(diag.NotAllTried, s.first.new.side("Resources", id).Key.Span(),
				"%s reads too many inputs to try them all, so it may deploy what was not compared", id))
		}
	}
	if stack.Nested != nil {
		stack.Changes = slices.DeleteFunc(stack.Changes, stack.isOnlyPlumbing)
	}
	return stack
}

// isOnlyPlumbing reports whether a change in a nested stack would tell a reviewer nothing. An output that only passes
// a new value on shows where it is read, and of a stack that is added or removed, only what it deploys matters.
func (s Stack) isOnlyPlumbing(c Change) bool {
	switch {
	case c.Section == "Resources" || c.Section == "Template" || c.Risks != nil || c.Body.Get("Export") != nil:
		return false
	case c.Section == "Outputs" && c.Action == Modify:
		return !slices.ContainsFunc(c.Details, func(d Detail) bool { return d.Cause == "" })
	}
	return s.Added || s.Deleted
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
	// differs says that there has been one in which the sides differ.
	isCompared, hasFailed, differs bool
}

// An outcome is the change of an entry in one case.
type outcome struct {
	*Change
	path *explore.Path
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
