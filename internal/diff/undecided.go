package diff

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A lookup is the part of the mappings that an Fn::FindInMap can get to.
type lookup struct {
	// keys start with the mapping's name.
	keys       [lang.LookupKeys]lookupKey
	hasDefault bool
}

type lookupKey struct {
	text  string
	known bool
}

func describeCause(d logic.Dependency) string {
	what := "a mapping"
	if d.Name != "" {
		what = [...]string{logic.OnName: "parameter", logic.OnCondition: "condition", logic.OnMapping: "mapping"}[d.Kind]
		what += " " + d.Name
	}
	return "depends on " + what + ", which has changed"
}

// state returns a text that is the same on both sides if a dependency is.
func (v *version) state(d logic.Dependency) string {
	switch d.Kind {
	case logic.OnName:
		return v.parameterState(v.parameters.Lookup(d.Name))
	case logic.OnCondition:
		return v.solver.Formula(d.Name).Key()
	case logic.OnMapping:
		return v.lookupState(lang.ArgumentsOf(d.At, "Fn::FindInMap"))
	}
	return ""
}

// identify returns a text that is the same on both sides for an expression with the same value.
func (v *version) identify(n *tree.Node) string {
	var states []string
	for _, d := range logic.Dependencies(n, false) {
		states = append(states, v.state(d))
	}
	slices.Sort(states)
	return v.values.Key(n) + strings.Join(slices.Compact(states), "")
}

func (v *version) lookupState(arguments []*tree.Node) string {
	l := lookup{hasDefault: len(arguments) > lang.LookupKeys}
	for i := range l.keys {
		l.keys[i] = lookupKey{arguments[i].AsText(), arguments[i].IsScalar()}
	}
	if _, known := v.lookupStates[l]; !known {
		within := v.establishedMappings // with no default, a lookup that finds an added key could not be deployed before
		if l.hasDefault {
			within = v.template.Get(mappings)
		}
		v.lookupStates[l] = meaning.Digest(v.values.Key(v.reachable(within, l.keys[:])))
	}
	return v.lookupStates[l]
}

func (v *version) parameterState(p *params.Parameter) string {
	if p == nil || p.IsPseudo() {
		return ""
	}
	if p.Known() {
		return p.Attribute("Type").Text() + "\x00" + p.Text
	}
	return p.Attribute("Type").Text() + "\x00unknown\x00" + p.Offered // which is its key in Parameter Store
}

// withoutAddedKeys returns mappings with only the keys that an older version has too.
func withoutAddedKeys(now, was *tree.Node) *tree.Node {
	if !now.IsData() || !was.IsData() || now.Get(tree.MacroKey) != nil || was.Get(tree.MacroKey) != nil {
		return now
	}
	old := tree.NewIndex(was)
	return tree.Rewrite(now, func(step tree.Step, child *tree.Node) *tree.Node {
		if old.Get(step.Key) == nil {
			return nil
		}
		return withoutAddedKeys(child, old.Get(step.Key))
	})
}

// reachable returns the part of a mapping that a lookup can get to.
func (v *version) reachable(within *tree.Node, keys []lookupKey) *tree.Node {
	switch {
	case len(keys) == 0 || within.Kind() != tree.Map || within.HasMacro():
		return within
	case keys[0].known:
		return v.reachable(v.indexes.Of(within).Get(keys[0].text), keys[1:])
	}
	return tree.Rewrite(within, func(_ tree.Step, child *tree.Node) *tree.Node { return v.reachable(child, keys[1:]) })
}

// inputsDiffer reports whether any dependency can have another state on the new side.
func (c *comparison) inputsDiffer() bool {
	differs := func(section string) bool {
		return !tree.Equal(c.old.template.Get(section), c.new.template.Get(section))
	}
	// The name of a parameter that is gone may live on as that of a resource.
	declared := slices.Concat(c.new.parameters.Declared, c.old.parameters.Declared)
	return differs(mappings) || differs(conditions) || slices.ContainsFunc(declared, func(p *params.Parameter) bool {
		return c.changed(logic.Dependency{Name: p.Name})
	})
}

func (c *comparison) changed(d logic.Dependency) bool {
	if d.Kind != logic.OnCondition {
		return c.old.state(d) != c.new.state(d)
	}
	if _, known := c.changedConditions[d.Name]; !known {
		c.changedConditions[d.Name] = !logic.Equivalent(c.old.solver.Formula(d.Name), c.new.solver.Formula(d.Name))
	}
	return c.changedConditions[d.Name]
}

// addUndecided adds the places that read the same, but depend on something that has changed.
func (c *comparison) addUndecided(e *entry) {
	certain := e.Action != ""
	var shown shownPaths
	if name := e.new.Value.Get("Condition"); name.IsScalar() && tree.Equal(name, e.old.Value.Get("Condition")) {
		if d := (logic.Dependency{Kind: logic.OnCondition, Name: name.Text()}); c.changed(d) {
			e.addCaused(site{node: name, path: tree.PathOf("Condition")}, describeCause(d), schema.ReplaceNo, &shown)
		}
	}
	visitSites(e.new.Value, func(s site) {
		for _, d := range s.dependencies() {
			if c.changed(d) {
				e.addCaused(s, describeCause(d), min(e.effectAt(s.path.WithoutBranches()), schema.ReplaceMaybe), &shown)
				break
			}
		}
	})
	e.Possible = !certain && e.Action != ""
}
