package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/tree"
)

// varyingSections are those whose entries can depend on inputs.
var varyingSections = []string{"Conditions", "Globals", "Resources", "Outputs"}

// A trial is the comparison of the two sides of one stack for one set of inputs.
type trial struct {
	*survey
	*comparison
	*editFinder
	family *family
	values *explore.Trial
	// parent deploys the stack through its resource. context has the reads that decide whether it does.
	parent   *trial
	resource string
	context  []eval.Read
	children map[string][]nesting
	// mayBeSwitched says that for other inputs a side may lack the stack.
	mayBeSwitched bool
	// reads has, for each entry that may differ, the reads that its change depends on.
	reads map[entryID][]eval.Read
	// bodyReads has, for a resource that only one side deploys, the reads that its risks may depend on.
	bodyReads map[entryID][]eval.Read
	// criteria holds the answers of criteriaWith, by type and part. Only the first trial of a stack fills it.
	criteria memo.Map[[2]string, []string]
	// editedLoops has, by section, the reads of the loops that may make other entries on the two sides.
	editedLoops map[string]map[string][]eval.Read
	loopEdits   map[entryID]edit
	faultPaths  map[faultPlace]*explore.Path
	// unedited has the two keys of each resource that is the same on both sides, for all inputs that make it on both.
	unedited map[string][2]*tree.Node
	// losesData says that one of its changes has that risk.
	losesData bool
}

// examineEntries leaves out what cannot be compared in this trial, and plans the cases that follow from it.
func (t *trial) examineEntries() {
	t.reads, t.editedLoops = map[entryID][]eval.Read{}, map[string]map[string][]eval.Read{}
	t.loopEdits, t.faultPaths = map[entryID]edit{}, map[faultPlace]*explore.Path{}
	t.leftOut, t.bodyReads = map[entryID][]string{}, map[entryID][]eval.Read{}
	if t.values == nil {
		t.unedited = make(map[string][2]*tree.Node, t.new.Template.Get("Resources").Len())
	}
	if macros := slices.Concat(t.old.readsOfMacros(), t.new.readsOfMacros()); macros != nil {
		t.context = slices.Concat(t.context, macros)
		t.try(t.record(entryID{"Template", ""}), gate, edited, explore.NamedValues, t.context)
	}
	for _, section := range varyingSections {
		t.examineLoops(section)
		for _, id := range t.ids(section) {
			t.examineEntry(entryID{section, id})
		}
	}
}

// readsOfMacros returns the reads of the macros that may change any entry.
func (v *version) readsOfMacros() []eval.Read { return v.Resolve(v.Observed.Everywhere) }

// recordCases records the changes of this trial that a deployment can have.
func (t *trial) recordCases(changes []Change) {
	for i := range changes {
		change := &changes[i]
		id := entryID{change.Section, change.ID}
		r, from := t.record(id), entryID{change.Section, change.From}
		path := t.PathOf(t.values, t.context, t.reads[id], t.reads[from], t.readsOfRisks(r, change))
		if !path.CanBeTaken() || t.isOnlyRewritten(change) {
			continue
		}
		if r.cases = append(r.cases, outcome{change, path}); change.Action == Rename {
			// For other inputs, the new id may have a change that hides this one.
			old, from := t.old.side(id.section, change.From), t.record(entryID{id.section, change.From})
			removal := &Change{Section: id.section, ID: change.From, Action: Remove, Type: change.Type, Body: old.Value,
				Risks: change.Risks, Span: old.Key.Span(), Loop: old.Key.Origin().Loop}
			from.cases = append(from.cases, outcome{removal, path})
		}
	}
}

// recordFirst records what the defaults show. Unlike a case, that includes the entries with inputs that have no value.
func (f *family) recordFirst(changes [][]Change) {
	hasMore := false
	for _, t := range f.trials {
		before := len(t.leftOut)
		maps.DeleteFunc(t.leftOut, func(id entryID, _ []string) bool {
			return !t.old.entry(id.section, id.id).HasFailure() && !t.new.entry(id.section, id.id).HasFailure() &&
				!t.hasFailedLoop(id.section)
		})
		hasMore = hasMore || len(t.leftOut) < before
	}
	if hasMore {
		changes = f.changes()
	}
	for at, t := range f.trials {
		for i, change := range changes[at] {
			if id := (entryID{change.Section, change.ID}); !t.PathOf(nil, t.reads[id]).IsRefused() {
				t.record(id).first, t.record(id).position = &changes[at][i], i+1
			}
		}
	}
}

// ids returns those of a section on either side.
func (c *comparison) ids(section string) []string {
	was, now := c.old.section(section), c.new.section(section)
	ids := slices.AppendSeq(make([]string, 0, len(now.Members())), c.new.Template.Get(section).Keys())
	for _, member := range was.Members() {
		if now.Get(member.Name()) == nil {
			ids = append(ids, member.Name())
		}
	}
	return ids
}

// try plans the other cases of a part of an entry, and reports whether a deployment can have this one.
func (t *trial) try(r *record, part string, why edit, values explore.Values, reads ...[]eval.Read) bool {
	return t.tryPath(r.attempt(part), why, values, t.PathOf(t.values, reads...))
}

func (t *trial) tryPath(a *attempt, why edit, values explore.Values, path *explore.Path) bool {
	if why == newDefault {
		t.Branch(&a.Unit, t.WithAnyNotGiven(path, t.newDefaults), values)
	} else {
		t.Branch(&a.Unit, path, values)
	}
	return path.CanBeTaken()
}

// note records how a case has ended, and reports whether it can be compared.
func (a *attempt) note(isReal, fails bool) bool {
	a.isCompared, a.hasFailed = a.isCompared || isReal && !fails, a.hasFailed || isReal && fails
	return isReal && !fails
}

func (c *comparison) hasFailedLoop(section string) bool {
	return c.old.Template.Get(section).HasLoopKey() || c.new.Template.Get(section).HasLoopKey()
}

// examineLoops plans the cases of each loop of a section that has been edited, or that reads something that has.
func (t *trial) examineLoops(section string) {
	was, now := t.old.Inlined.Get(section), t.new.Inlined.Get(section)
	if !was.HasLoopKey() && !now.HasLoopKey() {
		return
	}
	t.editedLoops[section] = map[string][]eval.Read{}
	for _, member := range slices.Concat(now.Members(), was.Members()) {
		id := entryID{section, member.Name()}
		if _, isDone := t.loopEdits[id]; isDone || !tree.IsLoop(id.id) {
			continue
		}
		old, current := t.old.indexes.Member(was, id.id), t.new.indexes.Member(now, id.id)
		if t.loopEdits[id] = t.between(old.Value, current.Value); t.loopEdits[id] == unedited {
			continue
		}
		r, reads := t.record(id), slices.Concat(t.context, t.old.loopReads(old), t.new.loopReads(current))
		r.mayBeRemoved = old.Key != nil
		r.sample, t.editedLoops[section][id.id] = Change{Section: section, ID: id.id, Span: member.Key.Span()}, reads
		isReal := t.try(r, gate, t.loopEdits[id], explore.AllValues, reads)
		r.attempt(gate).note(isReal, cmp.Or(t.old.entry(section, id.id), t.new.entry(section, id.id)) != nil)
	}
}
