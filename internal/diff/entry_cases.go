package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// examineEntry leaves out what cannot be compared of an entry in this trial, and plans the entry's other cases.
func (t *trial) examineEntry(id entryID) {
	if t.isSkipped(id) {
		return
	}
	was, now := t.old.side(id.section, id.id), t.new.side(id.section, id.id)
	if id.section == "Resources" && (deploy.HasTemplate(was.Member) || deploy.HasTemplate(now.Member)) {
		t.examineNested(id.id, was, now)
	}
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
	if !isOneSided && id.section == "Resources" {
		for _, name := range t.partsWithOtherFiles(id.id, was, now) {
			parts = slices.DeleteFunc(parts, func(p part) bool { return p.name == name })
			parts = append(parts, part{name: name, edit: edited})
		}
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
	context := slices.Concat(t.context, was.Loop, now.Loop, t.readsOfAbsence(id.section, was, now), was.Gate, now.Gate)
	if t.reads[id] = context; !t.examineGate(r, was, now, why, parts) {
		t.leftOut[id] = []string{""}
	}
}

func (t *trial) noteUnedited(id entryID, was, now side) {
	if t.values == nil && !t.mayBeSwitched && id.section == "Resources" && sameIterations(was, now) {
		t.unedited[id.id] = [2]*tree.Node{was.Key, now.Key}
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
		if now.isOn && r.section == "Resources" {
			t.examineBody(r, now, t.old)
		} else if was.isOn && r.section == "Resources" {
			t.examineBody(r, was, t.new)
		}
		return true
	}
	policies := slices.Concat(context, now.readsIn("UpdateReplacePolicy"))
	t.reads[r.entryID] = policies
	for _, p := range t.withFailedParts(r.section, was, now, parts) {
		reads := slices.Concat(was.readsIn(p.name), now.readsIn(p.name), t.readsBeside(r.entryID, p.name, was, now))
		fails := was.valueOf(p.name).HasFailure() || now.valueOf(p.name).HasFailure()
		if p.edit != unedited && !fails && !r.attempt(p.name).hasFailed {
			reads = t.withoutUneditedMembers(p, was, now, reads)
		}
		if p.edit != unedited && r.attempt(p.name).note(t.tryPart(r, p, was, now, policies, reads), fails) {
			t.reads[r.entryID] = append(slices.Clip(t.reads[r.entryID]), reads...)
		} else {
			t.leftOut[r.entryID] = append(t.leftOut[r.entryID], p.name)
		}
	}
	return true
}

// withoutUneditedMembers drops the reads of those members of a property that are the same on both sides, such as the
// other parameters of a nested stack. It keeps those that a risk may depend on.
func (t *trial) withoutUneditedMembers(p part, was, now side, reads []eval.Read) []eval.Read {
	isInMember := func(read eval.Read) bool { return read.Part == p.name && read.Subpart != "" }
	if !slices.ContainsFunc(reads, isInMember) || !isPlain(p.was) || !isPlain(p.now) || !sameIterations(was, now) ||
		t.ofMacros(was, now) != unedited {
		return reads
	}
	matters := map[string]bool{}
	for name := range p.now.Keys() {
		matters[name] = t.between(p.was.Get(name), p.now.Get(name)) != unedited || t.bearsOnRisks(p, name, now)
	}
	return lists.Filter(reads, func(read eval.Read) bool {
		isWanted, isOnNewSide := matters[read.Subpart]
		return !isInMember(read) || isWanted || !isOnNewSide
	})
}

// tryPart is try for an edited part. Once that is known to differ, its gravest change is known too. If its inputs then
// have many combinations, each of its expressions is tried by itself, which still shows each difference.
func (t *trial) tryPart(r *record, p part, was, now side, context, reads []eval.Read) bool {
	a, path, values := r.attempt(p.name), t.PathOf(t.values, context, reads), explore.AllValues
	old, current := was.valueOf(p.name), now.valueOf(p.name)
	if !old.HasFailure() && !current.HasFailure() && !t.comparison.values.Same(old, current) {
		if (&entry{Change: r.sample}).effectOfPart(p.name) != schema.ReplaceMaybe {
			values = explore.UsualValues // other values would show the same difference
		}
		isText := p.now.IsFunction() && lang.FunctionOf(p.now).Result == lang.String // so no path within it is graver
		a.differs = a.differs || path.CanBeTaken() && (values == explore.UsualValues || isText)
	}
	if !a.differs || !t.NeedsEachSite(&a.Unit, path) {
		return t.tryPath(a, p.edit, values, path)
	}
	t.BranchEachSite(&a.Unit, t.values, context, reads, explore.UsualValues)
	return path.CanBeTaken()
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
