package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// An edit says why two expressions may have different values.
type edit uint8

const (
	// unedited expressions have the same value for all inputs, so none need be tried.
	unedited edit = iota
	// newDefault ones differ only if an input whose default has changed is not given.
	newDefault
	edited
)

// An editFinder compares the two sides as they are written.
type editFinder struct {
	*comparison
	// ofOutput is set for a stack that may have nested stacks.
	ofOutput func(resource, attribute string) edit
	// parameters and conditions hold the edit of each. The worst of each kind is what a computed name may lead to.
	parameters, conditions         map[string]edit
	worstParameter, worstCondition edit
	// newDefaults names the inputs whose edit is newDefault.
	newDefaults []string
	pairs       map[[2]*tree.Node]edit
	lookups     map[lookup]edit
}

// finder returns the trial's editFinder. It is made on first use, since it may need those of other stacks.
func (t *trial) finder() *editFinder {
	if t.editFinder != nil {
		return t.editFinder
	}
	c := t.comparison
	f := &editFinder{comparison: c, parameters: map[string]edit{}, conditions: map[string]edit{}}
	f.pairs, f.lookups, t.editFinder = map[[2]*tree.Node]edit{}, map[lookup]edit{}, f
	if slices.ContainsFunc(c.new.section("Resources").Members(), deploy.HasTemplate) {
		f.ofOutput = t.editOfOutput
	}
	var names []string
	// Looking a pseudo parameter up counts as a use of it, which keeps other deployments from sharing this work.
	if was, now := c.old.Deployment, c.new.Deployment; !slices.Equal(was.Address(), now.Address()) ||
		was.Settings.StackID != now.Settings.StackID || was.Settings.Open.Region != now.Settings.Open.Region ||
		was.Source == nil || now.Source == nil {
		names = params.PseudoNames()
	}
	for _, p := range slices.Concat(c.old.Parameters.Declared, c.new.Parameters.Declared) {
		names = append(names, p.Name)
	}
	for _, name := range names {
		was, now := c.old.Parameters.Lookup(name), c.new.Parameters.Lookup(name)
		switch {
		case was == nil && now == nil || f.parameters[name] != unedited:
		case was == nil || now == nil || was.Input != now.Input || was.Type != now.Type:
			f.parameters[name] = edited
		case t.parent != nil && !now.IsPseudo() && t.parent.editOfArgument(t.resource, name) != unedited:
			f.parameters[name] = edited
		case was.Text == now.Text && c.old.parameterState(was) == c.new.parameterState(now):
		case t.parent == nil && t.HasDefault(name):
			f.parameters[name], f.newDefaults = newDefault, append(f.newDefaults, name)
		default:
			f.parameters[name] = edited
		}
		f.worstParameter = max(f.worstParameter, f.parameters[name])
	}
	f.worstCondition = f.worstParameter
	if !tree.Equal(c.old.Template.Get("Mappings"), c.new.Template.Get("Mappings")) ||
		!tree.Equal(c.old.Inlined.Get("Conditions"), c.new.Inlined.Get("Conditions")) {
		f.worstCondition = edited
	}
	return f
}

// between returns the edit from one written expression to another, which are in the same iterations.
func (f *editFinder) between(was, now *tree.Node) edit {
	if was == nil && now == nil {
		return unedited
	}
	key := [2]*tree.Node{was, now}
	found, isKnown := f.pairs[key]
	if !isKnown {
		if found = edited; sameSource(was, now) && f.old.Transformed == f.new.Transformed {
			found = f.ofDependencies(now)
		}
		f.pairs[key] = found
	}
	return found
}

// sameSource is tree.Equal. What could not be read counts as equal if its text is.
func sameSource(was, now *tree.Node) bool {
	if was.HasFailure() || now.HasFailure() {
		return was != nil && now != nil && sameText(was, now)
	}
	return tree.Equal(was, now)
}

func sameText(was, now *tree.Node) bool {
	return slices.Equal(strings.Fields(was.Span().Text()), strings.Fields(now.Span().Text()))
}

func (f *editFinder) ofDependencies(n *tree.Node) (worst edit) {
	if f.worstCondition == unedited && f.ofOutput == nil { // which is the worst of all kinds
		return unedited
	}
	tree.Root(n).Walk(func(at tree.Cursor) bool {
		if name := at.Node.Get("Condition"); name.IsFunction() {
			worst = max(worst, f.worstCondition)
		} else if name.IsScalar() {
			worst = max(worst, f.ofCondition(name.AsText()))
		}
		if name := at.Node.Get("Ref"); name.IsFunction() || strings.Contains(name.Text(), "{") {
			worst = max(worst, f.worstParameter)
		}
		logic.Direct(at.Node, false, func(d logic.Dependency) {
			switch {
			case d.Kind == logic.OnName && d.Attribute != "" && f.ofOutput != nil:
				worst = max(worst, f.ofOutput(d.Name, d.Attribute))
			case d.Kind == logic.OnName:
				worst = max(worst, f.parameters[d.Name])
			case d.Kind == logic.OnCondition:
				worst = max(worst, f.ofCondition(d.Name))
			case d.Kind == logic.OnMapping:
				worst = max(worst, f.ofLookup(lang.ArgumentsOf(d.At, "Fn::FindInMap")))
			}
		})
		return worst != edited
	})
	return worst
}

// ofLookup returns the edit of the values that an Fn::FindInMap, as it is written, can find.
func (f *editFinder) ofLookup(arguments []*tree.Node) edit {
	l := lookupOf(arguments)
	for i, key := range l.keys {
		l.keys[i].known = key.known && !strings.Contains(key.text, "{") // a loop may fill it in
	}
	if _, isKnown := f.lookups[l]; !isKnown {
		f.lookups[l] = unedited
		if was, now := f.old.found(l), f.new.found(l); !tree.Equal(was, now) {
			f.lookups[l] = edited
		} else if now.HasFunction() { // those in a list are evaluated where the list is used
			f.lookups[l] = f.ofDependencies(now)
		}
	}
	return f.lookups[l]
}

func (f *editFinder) ofCondition(name string) edit {
	if _, isKnown := f.conditions[name]; !isKnown {
		f.conditions[name] = unedited // while it is looked at, in case it refers to itself
		was, now := f.old.side("Conditions", name), f.new.side("Conditions", name)
		switch {
		case was.Key == nil && now.Key == nil: // a loop may make it for other inputs
			f.conditions[name] = f.worstCondition
		case !sameIterations(was, now):
			f.conditions[name] = edited
		default:
			f.conditions[name] = f.between(was.Written, now.Written)
		}
	}
	return f.conditions[name]
}

// A side is an entry in one version, with its reads. It has no Key if the version lacks it.
type side struct {
	tree.Member
	eval.EntryReads
	isOn bool
}

func (v *version) side(section, id string) side {
	s := side{Member: v.section(section).Member(id)}
	if known, isKnown := v.sides[s.Key]; isKnown {
		return known
	}
	if s.EntryReads = v.ReadsOf(section, s.Key); s.IsSkipped {
		s.Written = s.Value
	}
	s.isOn = v.ifOn(section, s.Member).Key != nil
	if v.sides != nil && s.Key != nil {
		v.sides[s.Key] = s
	}
	return s
}

func sameIterations(was, now side) bool {
	a, b := was.Key.Origin().Loop, now.Key.Origin().Loop
	for a != nil && b != nil && a.Identifier == b.Identifier && a.Value == b.Value {
		a, b = a.Outer, b.Outer
	}
	return a == nil && b == nil && was.Key != nil && now.Key != nil
}

// isPlain reports whether a node is a map whose keys are known before it is evaluated.
func isPlain(n *tree.Node) bool { return n.IsData() && !n.HasLoopKey() && !n.HasMacroKey() }

// partsOf returns the attributes and properties of an entry, other than its condition.
// It fails if they cannot be told apart before the entry is evaluated.
func partsOf(section string, written *tree.Node) (parts []tree.Member, ok bool) {
	if section == "Conditions" || !isPlain(written) {
		return nil, false
	}
	for _, attribute := range written.Members() {
		switch name := attribute.Name(); {
		case name == "Properties" && isPlain(attribute.Value):
			parts = append(parts, attribute.Value.Members()...)
		case name == "Properties" && attribute.Value.Kind() != tree.Null:
			return nil, false
		case name != "Condition":
			parts = append(parts, attribute)
		}
	}
	return parts, true
}

// A part is an attribute or a property of an entry, as it is written on each side. Its name is "" for the whole entry.
type part struct {
	name     string
	was, now *tree.Node
	edit     edit
}

// parts returns those of an entry that both sides have.
func (f *editFinder) parts(section string, was, now side) (parts []part) {
	oldParts, oldOK := partsOf(section, was.Written)
	newParts, newOK := partsOf(section, now.Written)
	parts = []part{{was: was.Written, now: now.Written}}
	if oldOK && newOK {
		parts = nil
		positions := make(map[string]int, len(newParts))
		for i, member := range slices.Concat(newParts, oldParts) {
			at, isListed := positions[member.Name()]
			if !isListed {
				at, parts = len(parts), append(parts, part{name: member.Name()})
				positions[member.Name()] = at
			}
			held := &parts[at].now
			if i >= len(newParts) {
				held = &parts[at].was
			}
			if *held != nil { // a property with the name of an attribute
				member.Value = tree.NewList([]*tree.Node{*held, member.Value}, member.Value.Origin())
			}
			*held = member.Value
		}
	}
	for i, p := range parts {
		parts[i].edit = f.between(p.was, p.now)
		if !sameIterations(was, now) && (p.was.HasFunction() || p.now.HasFunction()) {
			parts[i].edit = edited
		}
	}
	return parts
}

// readsIn returns the reads of some parts of an entry.
func (s side) readsIn(parts ...string) []eval.Read {
	if slices.Contains(parts, "") {
		return s.Body
	}
	return lists.Filter(s.Body, func(read eval.Read) bool { return slices.Contains(parts, read.Part) })
}

// valueOf returns what a part of an entry has become.
func (s side) valueOf(part string) *tree.Node {
	if part == "" {
		return s.Value
	}
	return cmp.Or(s.Value.Get("Properties").Get(part), s.Value.Get(part))
}

// loopReads returns the reads of the collections of a loop as it is written, and of the loops within it.
func (v *version) loopReads(loop tree.Member) (reads []eval.Read) {
	parts := lang.AsLoop(loop.Key, loop.Value)
	if parts.Key == nil || v.Observed.Observations == nil {
		return nil
	}
	reads = slices.Clip(v.Resolve(v.Observed.Collections[parts.Collection]))
	for _, member := range parts.Body.Members() {
		reads = append(reads, v.loopReads(member)...)
	}
	return reads
}
