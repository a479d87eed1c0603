package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// followReplacements plans the cases of each resource that refers to one whose value changes in this trial.
// They start with the reads of that change, since it may replace them only for some of their own inputs.
func (t *trial) followReplacements(changes []Change) {
	var queue []string
	replaced := map[string]bool{}
	for _, c := range changes {
		var pending worklist
		for _, d := range c.Details {
			pending.add(&entry{Change: c}, d.Path, d.Replacement)
		}
		if c.Section == "Resources" && c.Action == Modify && pending.hasAny() {
			// The walk starts at those that change by their own edits.
			isOwn := func(d Detail) bool { return d.Cause == "" }
			replaced[c.ID] = true
			if slices.ContainsFunc(c.Details, isOwn) || t.reads[entryID{c.Section, c.ID}] != nil {
				queue = append(queue, c.ID)
			}
		}
	}
	if queue == nil || t.values == nil && len(t.reads) == 0 && !t.new.readsInputs() {
		return
	}
	users, queued := t.writtenUsers(), map[string]bool{}
	for i := 0; i < len(queue); i++ {
		cause := t.reads[entryID{"Resources", queue[i]}]
		for _, u := range slices.Concat(users[queue[i]], users[""]) {
			id := entryID{"Resources", u.id}
			if t.isSkipped(id) {
				t.lacksFollowers = true
				return
			}
			was, now := t.old.side(id.section, id.id), t.new.side(id.section, id.id)
			reads := slices.Concat(cause, now.Loop, was.Gate, now.Gate)
			if was.isOn && now.isOn {
				reads = slices.Concat(reads, now.readsIn(u.part, "UpdateReplacePolicy"))
			}
			r := t.record(id)
			t.Branch(&r.attempt(u.part+" after "+queue[i]).Unit, t.PathOf(t.values, reads), explore.UsualValues)
			if t.reads[id] = append(slices.Clip(t.reads[id]), reads...); len(t.reads[id]) > maxReads {
				t.reads[id] = eval.DistinctReads(t.reads[id])
			}
			if replaced[u.id] && !queued[u.id] && u.id != queue[i] {
				queue, queued[u.id] = append(queue, u.id), true
			}
		}
	}
}

// maxReads is how many reads an entry collects before the repeats among them are dropped.
const maxReads = 16

func (v *version) readsInputs() bool {
	return slices.ContainsFunc(v.section("Resources").Members(), func(m tree.Member) bool {
		return !v.side("Resources", m.Name()).readsNothing()
	})
}

// A user is a part of a resource that a new value may replace the resource through.
type user struct{ id, part string }

// writtenUsers returns, by resource, the parts that refer to it for any inputs. Under "" are those with computed names.
func (t *trial) writtenUsers() map[string][]user {
	users := map[string][]user{}
	for _, member := range t.new.section("Resources").Members() {
		now := t.new.side("Resources", member.Name())
		if t.old.entry("Resources", member.Name()) == nil {
			continue
		}
		parts, ok := partsOf("Resources", now.Written)
		if !ok {
			parts = []tree.Member{{Value: now.Written}}
		}
		e := &entry{Change: Change{Section: "Resources", Type: member.Value.Get("Type").Text()}}
		for _, p := range parts {
			if !p.Value.HasFunction() || e.effectOfPart(p.Name()) == schema.ReplaceNo {
				continue
			}
			names := map[string]bool{}
			for _, n := range []*tree.Node{p.Value, now.valueOf(p.Name())} {
				for reference := range n.AllReferences() {
					names[reference.Name] = true
				}
			}
			isComputed := func(name string, argument *tree.Node) bool {
				return (name == "Ref" || name == "Fn::GetAtt") && argument.HasFunction()
			}
			names[""] = (now.IsSkipped || !now.readsNothing()) && tree.FirstFunction(p.Value, isComputed) != nil
			for name, isUsed := range names {
				if isUsed {
					users[name] = append(users[name], user{member.Name(), p.Name()})
				}
			}
		}
	}
	return users
}
