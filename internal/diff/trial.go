package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// varyingSections are those whose entries can depend on inputs.
var varyingSections = []string{"Conditions", "Globals", "Resources", "Outputs"}

// A trial is the comparison of the two sides for one set of inputs.
type trial struct {
	*survey
	*editFinder
	values *explore.Trial
	// reads has, for each entry that may differ, the reads that its change depends on.
	reads map[entryID][]eval.Read
	// editedLoops has, by section, the reads of the loops that may make other entries on the two sides.
	editedLoops map[string]map[string][]eval.Read
	loopEdits   map[entryID]edit
	// unedited has the resources that no loop makes, and that are the same on both sides for all inputs.
	unedited map[string]bool
	// lacksFollowers says that a change reaches a resource which this trial has not evaluated.
	lacksFollowers bool
}

// examine compares the sides of one trial, records the changes, and plans the cases that follow from it.
func (s *survey) examine(values *explore.Trial, sides []*deploy.Expansion) *trial {
	if s.ctx.Err() != nil || slices.ContainsFunc(sides, isUnusable) {
		return nil
	}
	c := newComparison(sides[0], sides[1])
	t := &trial{survey: s, editFinder: newEditFinder(c, s.Explorer), values: values, reads: map[entryID][]eval.Read{}}
	t.editedLoops, t.loopEdits = map[string]map[string][]eval.Read{}, map[entryID]edit{}
	c.leftOut, t.unedited = map[entryID][]string{}, map[string]bool{}
	everywhere := slices.Concat(c.old.Observed.Everywhere, c.new.Observed.Everywhere)
	if everywhere != nil {
		t.try(t.record(entryID{"Template", ""}), gate, edited, explore.NamedValues, everywhere)
	}
	for _, section := range varyingSections {
		t.examineLoops(section)
		for _, id := range c.ids(section) {
			t.examineEntry(entryID{section, id})
		}
	}
	changes := c.changes()
	t.followReplacements(changes)
	for i := range changes {
		change := &changes[i]
		id := entryID{change.Section, change.ID}
		path := t.PathOf(values, everywhere, t.reads[id], t.reads[entryID{change.Section, change.From}])
		r := t.record(id)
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
	if values == nil {
		t.recordFirst(changes)
	}
	return t
}

// recordFirst records what the defaults show. Unlike a case, that includes the entries with inputs that have no value.
func (t *trial) recordFirst(changes []Change) {
	if before := len(t.leftOut); before > 0 {
		maps.DeleteFunc(t.leftOut, func(id entryID, _ []string) bool {
			return !t.old.entry(id.section, id.id).HasFailure() && !t.new.entry(id.section, id.id).HasFailure() &&
				!t.hasFailedLoop(id.section)
		})
		if len(t.leftOut) < before {
			changes = t.changes()
		}
	}
	for i, change := range changes {
		if id := (entryID{change.Section, change.ID}); !t.PathOf(nil, t.reads[id]).IsRefused() {
			t.record(id).first, t.record(id).position = &changes[i], i+1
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
	a, path := r.attempt(part), t.PathOf(t.values, reads...)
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
		r, reads := t.record(id), slices.Concat(t.old.loopReads(old), t.new.loopReads(current))
		r.mayBeRemoved = old.Key != nil
		r.sample, t.editedLoops[section][id.id] = Change{Section: section, ID: id.id, Span: member.Key.Span()}, reads
		isReal := t.try(r, gate, t.loopEdits[id], explore.AllValues, reads)
		r.attempt(gate).note(isReal, cmp.Or(t.old.entry(section, id.id), t.new.entry(section, id.id)) != nil)
	}
}

// examineEntry leaves out what cannot be compared of an entry in this trial, and plans the entry's other cases.
func (t *trial) examineEntry(id entryID) {
	if t.isSkipped(id) {
		return
	}
	was, now := t.old.side(id.section, id.id), t.new.side(id.section, id.id)
	present := cmp.Or(now.Key, was.Key)
	isOneSided := was.Key == nil || now.Key == nil
	fails := was.Value.HasFailure() || now.Value.HasFailure() || t.old.gateFails(was) || t.new.gateFails(now)
	switch {
	case tree.IsLoop(id.id), isOneSided && t.mayBeFromFailedLoop(id.section, was.Key == nil):
		t.leftOut[id] = []string{""}
		return
	case !fails && !isOneSided && was.readsNothing() && now.readsNothing():
		t.noteUnedited(id, was, now)
		return
	}
	why, parts := t.editOfGate(id.section, was, now), []part(nil)
	if !isOneSided && (!sameIterations(was, now) || t.between(was.Written, now.Written) != unedited) {
		parts = slices.DeleteFunc(t.parts(id.section, was, now), func(p part) bool { return p.edit == unedited })
	}
	if why == unedited && len(parts) == 0 {
		if fails {
			t.leftOut[id] = []string{""}
		}
		t.noteUnedited(id, was, now)
		return
	}
	r := t.record(id)
	r.sample = Change{Section: id.section, ID: id.id, Span: present.Span(), Loop: present.Origin().Loop}
	if id.section == "Resources" {
		r.sample.Type = cmp.Or(now.Value, was.Value).Get("Type").Text()
	}
	context := slices.Concat(was.Loop, now.Loop, t.readsOfAbsence(id.section, was, now), was.Gate, now.Gate)
	if t.reads[id] = context; !t.examineGate(r, was, now, why, parts) {
		t.leftOut[id] = []string{""}
	}
}

func (t *trial) noteUnedited(id entryID, was, now side) {
	if t.values == nil && id.section == "Resources" && was.Key.Origin().Loop == nil && now.Key.Origin().Loop == nil {
		t.unedited[id.id] = true
	}
}

// mayBeFromFailedLoop reports whether the side that lacks an entry has a loop that could not be expanded.
func (t *trial) mayBeFromFailedLoop(section string, isOld bool) bool {
	if isOld {
		return t.old.Template.Get(section).HasLoopKey()
	}
	return t.new.Template.Get(section).HasLoopKey()
}

func (s side) readsNothing() bool {
	return len(s.Loop)+len(s.Gate)+len(s.Body) == 0 && !s.testsInputs()
}

func (s side) testsInputs() bool { return s.Formula != nil && !s.Formula.IsConstant() }

// testOf returns the truth of an entry of Conditions as a read.
func (v *version) testOf(s side) []eval.Read {
	return []eval.Read{{Formula: s.Formula, Truth: v.Conditions.Truth(s.Key.Text()), At: s.Key}}
}

func (v *version) gateFails(s side) bool {
	name := s.Value.Get("Condition")
	return s.Value.Kind() == tree.Failed || name.HasFailure() ||
		name.IsScalar() && v.Conditions.ByName[name.AsText()].Definition.HasFailure()
}

// editOfGate returns why an entry may be made or switched on for other inputs than before.
func (t *trial) editOfGate(section string, was, now side) edit {
	if was.Key == nil || now.Key == nil {
		if loop := cmp.Or(now.Key, was.Key).Origin().Loop; loop != nil {
			return max(newDefault, t.loopEdits[entryID{section, loop.Chain()[0].Key.Text()}], t.ofMacros(was, now))
		}
		return edited
	}
	why := t.ofMacros(was, now)
	if old, current := was.Written.Get("Condition"), now.Written.Get("Condition"); old != nil || current != nil {
		switch {
		case !tree.Equal(old, current) || old.IsFunction() && !sameIterations(was, now):
			return edited
		case old.IsFunction():
			return max(why, t.worstCondition)
		}
		return max(why, t.ofCondition(old.AsText()))
	}
	return why
}

// ofMacros returns edited if a built-in macro, such as an include, makes some of the template from the inputs.
func (t *trial) ofMacros(was, now side) edit {
	for _, v := range []*version{t.old, t.new} {
		id := cmp.Or(now.Key, was.Key).Text()
		if v.Observed.Everywhere != nil || len(v.Observed.InEntry) > 0 &&
			len(v.Observed.InEntry[[2]string{"Resources", id}])+len(v.Observed.InEntry[[2]string{"Outputs", id}]) > 0 {
			return edited
		}
	}
	return unedited
}

// readsOfAbsence returns the reads of the loops that might have made an entry on the side that lacks it.
func (t *trial) readsOfAbsence(section string, was, now side) (reads []eval.Read) {
	loops := t.editedLoops[section]
	if was.Key != nil && now.Key != nil || len(loops) == 0 {
		return nil
	}
	if loop := cmp.Or(now.Key, was.Key).Origin().Loop; loop != nil {
		name := loop.Chain()[0].Key.Text()
		if t.old.indexes.Member(t.old.Inlined.Get(section), name).Key != nil &&
			t.new.indexes.Member(t.new.Inlined.Get(section), name).Key != nil {
			return loops[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(loops)) {
		reads = append(reads, loops[name]...)
	}
	return reads
}

// examineGate plans the cases of an entry's condition and then of its parts. It reports whether the entry can be
// compared in this trial.
func (t *trial) examineGate(r *record, was, now side, why edit, parts []part) bool {
	context := t.reads[r.entryID]
	r.mayBeRemoved = r.mayBeRemoved || why != unedited && was.Key != nil
	for _, p := range parts {
		why = max(why, p.edit)
	}
	switch {
	case was.isOn && !now.isOn: // how grave a removal is depends on these
		context = slices.Concat(context, was.readsIn("DeletionPolicy", "Export"))
	case r.section == "Conditions":
		context, parts = slices.Concat(context, was.Body, now.Body, t.old.testOf(was), t.new.testOf(now)), nil
	}
	t.reads[r.entryID] = context
	// Nothing graver can happen to an entry that is new, so its other cases are not needed.
	isReal := was.Key == nil && now.isOn && t.PathOf(t.values, context).CanBeTaken() ||
		t.try(r, gate, why, explore.AllValues, context)
	fails := t.old.gateFails(was) || t.new.gateFails(now) ||
		r.section == "Conditions" && (was.Value.HasFailure() || now.Value.HasFailure())
	if !r.attempt(gate).note(isReal, fails) {
		return false
	}
	if !was.isOn || !now.isOn {
		return true
	}
	policies := slices.Concat(context, now.readsIn("UpdateReplacePolicy"))
	t.reads[r.entryID] = policies
	for _, p := range t.withFailedParts(r.section, was, now, parts) {
		reads := slices.Concat(was.readsIn(p.name), now.readsIn(p.name))
		fails := was.valueOf(p.name).HasFailure() || now.valueOf(p.name).HasFailure()
		values := explore.AllValues
		if !fails && !t.comparison.values.Same(was.valueOf(p.name), now.valueOf(p.name)) &&
			(&entry{Change: r.sample}).effectOfPart(p.name) != schema.ReplaceMaybe {
			values = explore.UsualValues // other values would show the same difference
		}
		if p.edit != unedited && r.attempt(p.name).note(t.try(r, p.name, p.edit, values, policies, reads), fails) {
			t.reads[r.entryID] = append(slices.Clip(t.reads[r.entryID]), reads...)
		} else {
			t.leftOut[r.entryID] = append(t.leftOut[r.entryID], p.name)
		}
	}
	return true
}

// withFailedParts adds the parts that have not been edited, but have a fault.
func (t *trial) withFailedParts(section string, was, now side, parts []part) []part {
	if section == "Conditions" || !was.Value.HasFailure() && !now.Value.HasFailure() {
		return parts
	}
	return slices.DeleteFunc(t.parts(section, was, now), func(p part) bool {
		return p.edit == unedited && !was.valueOf(p.name).HasFailure() && !now.valueOf(p.name).HasFailure()
	})
}

// effectOfPart returns the gravest effect that a change to a part of the entry can have.
func (e *entry) effectOfPart(name string) schema.Replacement {
	switch {
	case e.Section != "Resources" || slices.Contains(lang.ResourceAttributes, name) && name != "Type":
		return schema.ReplaceNo
	case name == "" || name == "Type":
		return schema.ReplaceMaybe
	}
	return e.effectAt(tree.PathOf("Properties", name))
}

// isOnlyRewritten reports whether a change is to a condition on open inputs that has the same truth on both sides.
// If it works on the text of an input that may be any text, the values that are tried prove nothing.
func (t *trial) isOnlyRewritten(c *Change) bool {
	if c.Section != "Conditions" || c.Action != Modify {
		return false
	}
	was, now := t.old.side(c.Section, c.ID), t.new.side(c.Section, c.ID)
	isOfAnyText := slices.ContainsFunc(slices.Concat(was.Body, now.Body), eval.Read.IsOfAnyText)
	if was.readsNothing() && now.readsNothing() || isOfAnyText {
		return false
	}
	truth := t.old.Conditions.Truth(c.ID)
	return truth != logic.Undecided && truth == t.new.Conditions.Truth(c.ID)
}
