package diff

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A target is what a reference reads: one attribute of a resource, or any part of it if attribute is "".
type target struct {
	stack         *version
	id, attribute string
}

// anyOutput is the attribute that stands for each output of a nested stack whose template is not known.
const anyOutput = "Outputs"

// splitMade reads what SAM makes of a resource as an attribute of it, as in a Ref to Function.Version.
func splitMade(name, attribute string) (resource, part string) {
	if resource, found := strings.CutSuffix(name, ".Version"); found {
		return resource, "Version"
	} else if strings.HasPrefix(attribute, "Version.") {
		return name, "Version"
	}
	return name, attribute
}

// eachTarget visits the targets of a reference, if it is to a resource.
func (v *version) eachTarget(name, attribute string, visit func(target)) {
	name, attribute = splitMade(name, attribute)
	owner, id := v.owner(name)
	if owner.entry("Resources", id) == nil {
		return
	}
	if visit(target{owner, id, ""}); strings.HasPrefix(attribute, deploy.OutputPrefix) {
		visit(target{owner, id, anyOutput})
	} else if attribute != "" {
		visit(target{owner, id, attribute})
	}
}

// mayRead reports whether the template may read an attribute of that name, for any inputs.
func (v *version) mayRead(attribute string) bool {
	type attributesRead struct{}
	if v.attributes == nil && v.HasOtherText() {
		v.attributes = attributesIn(v.Inlined, v.Expansion.Template)
	} else if v.attributes == nil { // they are the same in every trial
		kept, _ := v.Document.Kept.Get(attributesRead{}, func() (any, error) { return attributesIn(v.Inlined), nil })
		v.attributes = kept.(map[string]bool)
	}
	return v.attributes[attribute] || v.attributes[""] || attribute == "Version" // which a computed Ref can read
}

// attributesIn returns the attributes that some templates read. One that is computed is "".
func attributesIn(templates ...*tree.Node) map[string]bool {
	attributes := map[string]bool{}
	for _, template := range templates {
		for reference := range template.AllReferences() {
			if _, read := splitMade(reference.Name, reference.Attribute); strings.Contains(read, "{") {
				attributes[""] = true
			} else if read != "" || reference.Function == "Fn::GetAtt" {
				attributes[read] = true
			}
		}
	}
	return attributes
}

// A worklist holds the targets that get a new value, grouped by how certain that is.
type worklist [schema.ReplaceYes + 1][]target

func (w *worklist) hasAny() bool { return len(w[schema.ReplaceYes])+len(w[schema.ReplaceMaybe]) > 0 }

// add records the targets that get a new value because of one detail of a change.
func (w *worklist) add(stack *version, c *Change, d Detail, isCertain bool) {
	path := d.Path.WithoutBranches()
	t := schema.Lookup(c.Type)
	isSeldom := d.Replacement == schema.ReplaceMaybe && t != nil && len(path) > 1 && t.IsSeldomReplacedBy(path[1].Key)
	switch {
	case c.Section != "Resources" || c.Action != Modify:
	case d.Replacement != schema.ReplaceNo && !isSeldom:
		w[d.Replacement] = append(w[d.Replacement], target{stack, c.ID, ""})
	case len(path) < 2 || path[0].Key != "Properties":
	case deploy.TemplateProperty(stack.entry(c.Section, c.ID)) != "":
		if deploy.IsPassedOn(path[1].Key) {
			w[schema.ReplaceMaybe] = append(w[schema.ReplaceMaybe], target{stack, c.ID, anyOutput})
		}
	case t != nil && path[1].Key != "Arn" && path[1].Key != "Id": // those never change
		// Fn::GetAtt can read many a property that the schema does not list as an attribute.
		for _, attribute := range append(t.AttributesChangedBy(path[1].Key), path[1].Key) {
			level := schema.ReplaceMaybe
			if isCertain && attribute == path[1].Key && !t.FreeForm && len(path) == len(d.Path) {
				level = schema.ReplaceYes
			}
			if stack.mayRead(attribute) {
				w[level] = append(w[level], target{stack, c.ID, attribute})
			}
		}
	}
}

// propagate updates each resource and output that reads a replaced resource, or an attribute that an update changes,
// in whatever stack. That replaces a resource if the property is create-only. It repeats this for what it updates.
func (f *family) propagate(entries [][]*entry) {
	var pending worklist
	for i, t := range f.trials {
		for _, e := range entries[i] {
			for _, d := range e.Details {
				pending.add(t.new, &e.Change, d, !d.isGuess)
			}
		}
	}
	if !pending.hasAny() {
		return
	}
	users := map[target][]use{}
	for i, t := range f.trials {
		t.new.addUses(users, entries[i])
	}
	// What is certain goes first, so that each target is visited once.
	for _, level := range []schema.Replacement{schema.ReplaceYes, schema.ReplaceMaybe} {
		for i := 0; i < len(pending[level]); i++ {
			changed := pending[level][i]
			for _, u := range users[changed] {
				u.follow(changed, level, &pending)
			}
			delete(users, changed)
		}
	}
}

// A use is a function in an entry that refers to a resource, which it calls by name.
type use struct {
	*entry
	stack *version
	at    tree.Cursor
	name  string
}

func (v *version) addUses(users map[target][]use, entries []*entry) {
	for _, e := range entries {
		if e.Action != "" && e.Action != Modify || !slices.Contains(varyingSections[1:], e.Section) {
			continue
		}
		visitFunctions(e.new.Value, func(at tree.Cursor, dependencies []logic.Dependency) {
			at.Path = slices.Clone(at.Path)
			for _, d := range dependencies {
				if d.Kind == logic.OnName {
					name, attribute := splitMade(d.Name, d.Attribute)
					v.eachTarget(name, attribute, func(read target) {
						users[read] = append(users[read], use{e, v, at, name})
					})
				}
			}
		})
	}
}

// follow records the effect of a target's new value on an entry that uses it, and adds what that changes in turn.
func (u use) follow(changed target, level schema.Replacement, pending *worklist) {
	property := u.at.Path.WithoutBranches()
	isCertain := level == schema.ReplaceYes && len(property) == len(u.at.Path)
	effect := u.effectAt(property)
	if !isCertain || changed.attribute != "" {
		effect = min(effect, schema.ReplaceMaybe)
	}
	cause := u.name + " is replaced"
	switch {
	case changed.attribute == anyOutput:
		cause = "the outputs of " + u.name + " may change"
	case changed.attribute != "" && level == schema.ReplaceYes:
		cause = u.name + "." + changed.attribute + " changes"
	case changed.attribute != "":
		cause = u.name + "." + changed.attribute + " may change"
	case level == schema.ReplaceMaybe:
		cause = u.name + " may be replaced"
	}
	u.Possible = (u.Possible || u.Action == "") && !isCertain
	known := len(u.Details)
	if u.addCaused(u.at, cause, effect); len(u.Details) > known {
		read := changed.stack.entry("Resources", changed.id).Get("Type").Text()
		u.Details[known].source, u.Details[known].isRevision = u.name, schema.IsRevision(read)
	}
	pending.add(u.stack, &u.Change, Detail{Path: u.at.Path, Replacement: effect}, isCertain)
}
