package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A member is an entry of one stack of a family.
type member struct {
	*trial
	entryID
}

// followReplacements plans the cases of each entry that refers to a resource whose value changes in this trial.
// They start with the reads of that change, since it may reach them only for some of their own inputs.
// It reports whether one of them has not been evaluated.
func (f *family) followReplacements(changes [][]Change) (lacksFollowers bool) {
	var queue []member
	newValues, isReplaced := map[member][]target{}, map[member]bool{}
	for i, t := range f.trials {
		for at := range changes[i] {
			var pending worklist
			c := &changes[i][at]
			for _, d := range c.Details {
				pending.add(t.new, c, d, false)
			}
			if m := (member{t, entryID{c.Section, c.ID}}); pending.hasAny() {
				newValues[m] = append(slices.Compact(slices.Concat(pending[:]...)), target{stack: t.new})
				isReplaced[m] = c.Replacement == schema.ReplaceYes
				// The walk starts at those that change by their own edits.
				isOwn := func(d Detail) bool { return d.Cause == "" || d.Before == nil }
				if slices.ContainsFunc(c.Details, isOwn) || t.reads[m.entryID] != nil {
					queue = append(queue, m)
				}
			}
		}
	}
	readsInputs := func(t *trial) bool { return len(t.context) > 0 || t.readsInputs() }
	if queue == nil || f.values == nil && !slices.ContainsFunc(f.trials, readsInputs) {
		return false
	}
	users, queued := map[target][]user{}, map[member]bool{}
	for _, t := range f.trials {
		t.addWrittenUsers(users)
	}
	for i := 0; i < len(queue); i++ {
		changed := queue[i]
		cause := eval.DistinctReads(slices.Concat(changed.context, changed.reads[changed.entryID]))
		name := changed.new.Deployment.Nesting + changed.id
		var reached []user
		for _, value := range newValues[changed] {
			reached = append(reached, users[value]...)
		}
		for _, u := range lists.Distinct(append(reached, f.earlierUsers(name)...)) {
			if u.isSkipped(u.entryID) {
				return true
			}
			u.follow(cause, name, isReplaced[changed])
			if newValues[u.member] != nil && !queued[u.member] && u.member != changed {
				queue, queued[u.member] = append(queue, u.member), true
			}
		}
	}
	return false
}

// earlierUsers returns those that other trials have found for a resource. This trial may hide the link to it,
// if that leads through a nested stack which is switched off.
func (f *family) earlierUsers(name string) (users []user) {
	for _, t := range f.trials {
		for _, at := range t.usersOf[name] {
			if t.old.entry(at.section, at.id) != nil && t.new.entry(at.section, at.id) != nil {
				users = append(users, user{member{t, at.entryID}, at.part})
			}
		}
	}
	return users
}

// A partID names a part of an entry in any trial.
type partID struct {
	entryID
	part string
}

// A user is a part of an entry that refers to a resource.
type user struct {
	member
	part string
}

// follow plans the cases of the user, given the reads of a change to the resource with a name.
func (u user) follow(cause []eval.Read, name string, isReplaced bool) {
	t, id := u.trial, u.entryID
	was, now := t.old.side(id.section, id.id), t.new.side(id.section, id.id)
	own, ofRisks := slices.Concat(now.Loop, was.Gate, now.Gate), []eval.Read(nil)
	if was.isOn && now.isOn {
		own = append(own, now.readsIn(u.part)...)
		ofRisks = append(t.readsBeside(id, u.part, was, now), now.readsIn("UpdateReplacePolicy")...)
	}
	reads := eval.DistinctReads(slices.Concat(cause, own, ofRisks))
	r := t.record(id)
	if r.sample.Span.File == nil {
		r.sample = Change{Section: id.section, ID: id.id, Span: now.Key.Span(), Type: now.Value.Get("Type").Text()}
	}
	if len(own)+len(ofRisks) > 0 { // otherwise the cases of the change are its own too
		if r.parts[u.part+" after "+name] == nil {
			t.usersOf[name] = append(t.usersOf[name], partID{id, u.part})
		}
		a, path := r.attempt(u.part+" after "+name), t.PathOf(t.values, reads)
		if len(ofRisks) > 0 || !t.IsWide(path) || !r.showsGravestOf(u.part, isReplaced) {
			t.Branch(&a.Unit, path, explore.UsualValues)
		}
	}
	t.reads[id] = eval.DistinctReads(slices.Concat(t.reads[id], reads))
}

// showsGravestOf reports whether some case already shows the worst that a part can come to by what it refers to.
func (r *record) showsGravestOf(part string, isReplaced bool) bool {
	worst := (&entry{Change: r.sample}).effectOfPart(part)
	if !isReplaced {
		worst = min(worst, schema.ReplaceMaybe)
	} else if worst == schema.ReplaceMaybe { // it may be sure for some path within the part
		worst = schema.ReplaceYes
	}
	isWorst := func(d Detail) bool {
		return d.Replacement >= worst && partAt(slices.Concat(tree.PathOf(r.section, r.id), d.Path)) == part
	}
	return slices.ContainsFunc(r.cases, func(o outcome) bool {
		return (!o.Possible || !isReplaced) && slices.ContainsFunc(o.Details, isWorst)
	})
}

// readsInputs reports whether any entry of the stack depends on an open input.
func (t *trial) readsInputs() bool {
	return slices.ContainsFunc(varyingSections[1:], func(section string) bool {
		return slices.ContainsFunc(t.new.section(section).Members(), func(m tree.Member) bool {
			return len(t.reads[entryID{section, m.Name()}]) > 0 || !t.new.side(section, m.Name()).readsNothing()
		})
	})
}

// addWrittenUsers adds, by what they read, the parts that refer to a resource for any inputs.
// Under no id are those that have computed names.
func (t *trial) addWrittenUsers(users map[target][]user) {
	for _, section := range varyingSections[1:] {
		for _, m := range t.new.section(section).Members() {
			now := t.new.side(section, m.Name())
			if !now.Written.HasFunction() || t.old.entry(section, m.Name()) == nil {
				continue
			}
			parts, ok := partsOf(section, now.Written)
			if !ok {
				parts = []tree.Member{{Key: tree.NewString("", tree.Origin{}), Value: now.Written}}
			}
			for _, p := range parts {
				u := user{member{t, entryID{section, m.Name()}}, p.Name()}
				t.new.eachTargetOf(now, p, func(used target) {
					if known := users[used]; known == nil || known[len(known)-1] != u {
						users[used] = append(known, u)
					}
				})
			}
		}
	}
}

// eachTargetOf visits what a part of an entry, as it is written, may read of the resources.
func (v *version) eachTargetOf(entry side, part tree.Member, visit func(target)) {
	if !part.Value.HasFunction() {
		return
	}
	references := v.LinkedReferences(part.Value)
	if evaluated := entry.valueOf(part.Name()); evaluated != part.Value {
		references = slices.AppendSeq(references, evaluated.AllReferences())
	}
	for _, reference := range references {
		v.eachTarget(reference.Name, reference.Attribute, visit)
	}
	isComputed := func(name string, argument *tree.Node) bool {
		return (name == "Ref" || name == "Fn::GetAtt") && argument.HasFunction()
	}
	if (entry.IsSkipped || !entry.readsNothing()) && tree.FirstFunction(part.Value, isComputed) != nil {
		visit(target{stack: v})
	}
}
