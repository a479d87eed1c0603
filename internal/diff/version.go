package diff

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A version is a side that has not failed. A side that does not exist has an empty template.
type version struct {
	*deploy.Expansion
	// Template is linked to the other stacks, whose versions are in all.
	Template *tree.Node
	all      versions
	solver   *logic.Solver
	// existingMappings are the Mappings without the keys that the change adds.
	existingMappings *tree.Node

	values       *meaning.Comparer
	indexes      tree.Indexes
	lookupStates map[lookup]string
	arguments    memo.Map[*tree.Node, *tree.Node]
	// These are kept only for a parent or a child, whose reads and values take long to translate.
	sides           map[*tree.Node]side
	parameterStates map[*params.Parameter]string
	attributes      map[string]bool
	// parts has the files that isPartOfTemplate accepts, and types has those of the resources.
	parts, types map[string]bool
}

// versions has the version of each stack on one side of a trial.
type versions map[*deploy.Deployment]*version

func (all versions) add(x *deploy.Expansion, values *meaning.Comparer) *version {
	if x == nil {
		empty := &engine.Result{Parameters: &params.Set{}}
		x = &deploy.Expansion{Deployment: &deploy.Deployment{}, Document: &engine.Document{}, Result: empty}
	}
	v := &version{Expansion: x, Template: x.LinkedTemplate(), all: all, values: values}
	if v.lookupStates = map[lookup]string{}; x.Deployment.Parent != nil || x.Nested != nil {
		v.sides, v.parameterStates = map[*tree.Node]side{}, map[*params.Parameter]string{}
	}
	v.solver, v.existingMappings = x.Conditions.Solver(v.identify), x.Template.Get("Mappings")
	all[x.Deployment] = v
	return v
}

// owner returns the stack that a name belongs to, and the name there.
func (v *version) owner(name string) (*version, string) {
	x, name := v.Owner(name)
	if owner := v.all[x.Deployment]; owner != nil {
		return owner, name
	}
	return v.all.add(x, v.values), name
}

func (v *version) isResource(name string) bool {
	owner, name := v.owner(name)
	return owner.entry("Resources", name) != nil
}

func (v *version) section(name string) *tree.Index { return v.indexes.Of(v.Template.Get(name)) }

func (v *version) entry(section, id string) *tree.Node { return v.section(section).Get(id) }

// ifOn returns an entry unless its condition is false.
func (v *version) ifOn(section string, m tree.Member) tree.Member {
	if lang.SectionNamed(section).Switchable && v.solver.IsOn(m.Value) == logic.False {
		return tree.Member{}
	}
	return m
}

// A lookup is the part of the mappings that an Fn::FindInMap can reach.
type lookup struct {
	// keys start with the mapping's name.
	keys       [lang.LookupKeys]lookupKey
	hasDefault bool
}

type lookupKey struct {
	text  string
	known bool
}

func lookupOf(arguments []*tree.Node) lookup {
	l := lookup{hasDefault: len(arguments) > lang.LookupKeys}
	for i := range l.keys {
		l.keys[i] = lookupKey{arguments[i].AsText(), arguments[i].IsScalar()}
	}
	return l
}

func describeCause(d logic.Dependency) string {
	if d.Name == "" {
		return "depends on a mapping, which has changed"
	}
	nouns := [...]string{logic.OnName: "parameter", logic.OnCondition: "condition", logic.OnMapping: "mapping"}
	return "depends on " + nouns[d.Kind] + " " + d.Name + ", which has changed"
}

// state returns a text that is the same on both sides if a dependency has not changed.
func (v *version) state(d logic.Dependency) string {
	switch owner, name := v.owner(d.Name); d.Kind {
	case logic.OnName:
		return owner.parameterState(owner.Parameters.Lookup(name))
	case logic.OnCondition:
		return v.formula(d.Name).Key()
	case logic.OnMapping:
		return owner.lookupState(name, lang.ArgumentsOf(d.At, "Fn::FindInMap"))
	}
	return ""
}

func (v *version) formula(condition string) *logic.Formula {
	owner, name := v.owner(condition)
	return owner.solver.Formula(name)
}

// identify returns a text that is the same on both sides for an expression with the same value.
func (v *version) identify(n *tree.Node) string {
	states := lists.Map(logic.Dependencies(n, false), v.state)
	return v.values.Key(n) + strings.Join(lists.SortedSet(states), "")
}

func (v *version) lookupState(mapping string, arguments []*tree.Node) string {
	l := lookupOf(arguments)
	l.keys[0].text = mapping
	if _, known := v.lookupStates[l]; !known {
		v.lookupStates[l] = meaning.Digest(v.values.Key(v.found(l)))
	}
	return v.lookupStates[l]
}

// found returns what a lookup can find in a stack that exists already.
// Without a default, one that finds an added key could not be deployed before.
func (v *version) found(l lookup) *tree.Node {
	if l.hasDefault {
		return v.reachable(v.Template.Get("Mappings"), l.keys[:])
	}
	return v.reachable(v.existingMappings, l.keys[:])
}

func (v *version) parameterState(p *params.Parameter) string {
	if p == nil || p.IsPseudo() {
		return ""
	}
	if p.Known() {
		return p.Attribute("Type").Text() + "\x00" + p.Text
	}
	if state, isKnown := v.parameterStates[p]; isKnown {
		return state
	}
	state := p.Attribute("Type").Text() + "\x00unknown\x00" + p.GivenText // GivenText is its key in Parameter Store
	if argument := v.Argument(p.Name); argument != nil {
		state += meaning.Digest(v.identify(argument))
		v.parameterStates[p] = state
	}
	return state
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

// reachable returns the part of a mapping that a lookup can reach.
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
		return !tree.Equal(c.old.Template.Get(section), c.new.Template.Get(section))
	}
	// A resource may now have the name of a removed parameter.
	declared := slices.Concat(c.new.Parameters.Declared, c.old.Parameters.Declared)
	changed := func(p *params.Parameter) bool { return c.changed(logic.Dependency{Name: p.Name}) }
	return differs("Mappings") || differs("Conditions") || slices.ContainsFunc(declared, changed)
}

func (c *comparison) changed(d logic.Dependency) bool {
	if d.Kind != logic.OnCondition {
		return c.old.state(d) != c.new.state(d)
	}
	if _, known := c.changedConditions[d.Name]; !known {
		c.changedConditions[d.Name] = !logic.Equivalent(c.old.formula(d.Name), c.new.formula(d.Name))
	}
	return c.changedConditions[d.Name]
}

// addUndecided adds the values that have the same text, but depend on something that has changed.
func (c *comparison) addUndecided(e *entry) {
	certain, known := e.Action != "", len(e.Details)
	if name := e.new.Value.Get("Condition"); name.IsScalar() && tree.Equal(name, e.old.Value.Get("Condition")) {
		if d := (logic.Dependency{Kind: logic.OnCondition, Name: name.Text()}); c.changed(d) {
			e.addCaused(tree.Cursor{Node: name, Path: tree.PathOf("Condition")}, describeCause(d), schema.ReplaceNo)
		}
	}
	visitFunctions(e.new.Value, func(at tree.Cursor, dependencies []logic.Dependency) {
		if i := slices.IndexFunc(dependencies, c.changed); i >= 0 {
			effect := min(e.effectAt(at.Path.WithoutBranches()), schema.ReplaceMaybe)
			e.addCaused(at, describeCause(dependencies[i]), effect)
		}
	})
	for i := range e.Details[known:] {
		e.Details[known+i].isGuess = true
	}
	e.Possible = !certain && e.Action != ""
}
