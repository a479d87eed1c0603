package diff

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	resources  = "Resources"
	outputs    = "Outputs"
	parameters = "Parameters"
	mappings   = "Mappings"
	conditions = "Conditions"
	transform  = "Transform"
	globals    = "Globals"
)

// Compare returns the changes from one expansion to another, both made by Deployment.Evaluate. A nil expansion is a
// stack that does not exist on that side. What either side declares NoEcho must have been a secret in both.
// If strict is set, the warnings of a side count as errors.
func Compare(before, after *deploy.Expansion, strict bool) Stack {
	stack := Stack{Added: before == nil, Deleted: after == nil, Errors: failures(before, after, strict)}
	if len(stack.Errors) == 0 {
		stack.Changes = newComparison(before, after).changes()
	}
	return stack
}

type comparison struct {
	revealSecrets bool
	old, new      *version
	values        *meaning.Comparer
	// unsettled says that something has changed on which an undecided value can depend.
	unsettled bool
	// conditionNames has the new name of each undecided condition that is only renamed.
	conditionNames map[string]string
	// changedConditions remembers which conditions of the new side may hold for other inputs than before.
	changedConditions map[string]bool
}

func newComparison(before, after *deploy.Expansion) *comparison {
	c := &comparison{revealSecrets: cmp.Or(after, before).Deployment.Settings.RevealSecrets, values: &meaning.Comparer{}}
	c.old, c.new = newVersion(before, c.values), newVersion(after, c.values)
	c.changedConditions = map[string]bool{}
	c.values.OldDownloaded, c.values.NewDownloaded = c.old.downloaded, c.new.downloaded
	c.values.IsResource = func(name string) bool {
		return c.old.entry(resources, name) != nil || c.new.entry(resources, name) != nil
	}
	if region := c.new.region(); region == c.old.region() {
		c.values.Region = region
	}
	c.unsettled = c.inputsDiffer()
	if c.unsettled {
		c.new.establishedMappings = withoutAddedKeys(c.new.establishedMappings, c.old.establishedMappings)
		c.findRenamedConditions()
	}
	return c
}

func (c *comparison) changes() (changes []Change) {
	for _, section := range c.sections() {
		for _, e := range c.section(section) {
			if e.Action != "" {
				changes = append(changes, e.Change)
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Rank(), b.Rank()) })
	return changes
}

// sections lists the sections of both sides, starting with what gets deployed.
func (c *comparison) sections() []string {
	var names tree.Builder
	for _, name := range []string{resources, outputs, parameters, mappings, conditions, transform} {
		names.Set(tree.Member{Key: tree.NewString(name, tree.Origin{})})
	}
	for _, m := range slices.Concat(c.new.template.Members(), c.old.template.Members()) {
		if m.Name() != "AWSTemplateFormatVersion" {
			names.Set(m)
		}
	}
	return slices.Collect(tree.Names(names.Members()))
}

// An entry is a member of a section on either side or both. It has no Action until a change is found.
type entry struct {
	Change
	old, new tree.Member
}

func (c *comparison) section(section string) []*entry {
	if section == transform {
		return []*entry{c.compareTransforms()}
	}
	was, now := c.old.template.Member(section), c.new.template.Member(section)
	hasEntries := func(n *tree.Node) bool { return n.Kind() == tree.Map || n.Kind() == tree.Null }
	if !hasEntries(was.Value) || !hasEntries(now.Value) {
		e := &entry{Change: Change{Section: section}, old: was, new: now}
		c.compare(e)
		return []*entry{e}
	}
	entries := c.pair(section)
	if section == resources {
		entries = c.findRenames(entries)
	}
	for _, e := range entries {
		c.compare(e)
	}
	switch section {
	case resources:
		c.spreadReplacement(entries)
		for _, e := range entries {
			e.assessResource()
		}
	case globals:
		for _, e := range entries {
			e.assessPermissions(sam.TypePrefix + e.ID)
		}
	case outputs:
		c.assessExports(entries)
	}
	return entries
}

// pair returns the entries of a section that are switched on, or may be, on either side.
func (c *comparison) pair(section string) []*entry {
	was, now := c.old.section(section), c.new.section(section)
	entries := make([]*entry, 0, len(now.Members()))
	add := func(id string, old, current tree.Member) {
		old, current = c.old.ifOn(section, old), c.new.ifOn(section, current)
		if old.Key != nil || current.Key != nil {
			entries = append(entries, &entry{Change: Change{Section: section, ID: id}, old: old, new: current})
		}
	}
	for _, m := range now.Members() {
		add(m.Name(), was.Member(m.Name()), m)
	}
	for _, m := range was.Members() {
		if now.Get(m.Name()) == nil {
			add(m.Name(), m, tree.Member{})
		}
	}
	return entries
}

func (c *comparison) compare(e *entry) {
	latest := e.new
	if latest.Value == nil {
		latest = e.old
	}
	e.Span, e.Loop = latest.Key.Span(), latest.Key.Origin().Loop
	if e.Section == resources {
		e.Type = latest.Value.Get("Type").Text()
	}
	if c.isSecret(e.ID) { // in any section, since a slip of the pen can put a parameter in another
		latest.Value = secret.Declaration(latest.Value)
	}
	switch {
	case e.old.Value == nil:
		e.Action, e.Body = Add, latest.Value
		c.explainSwitch(e, c.old, "was false")
	case e.new.Value == nil:
		e.Action, e.Body = Remove, latest.Value
		c.explainSwitch(e, c.new, "is now false")
	case e.Section == conditions:
		c.compareCondition(e)
	case e.Section == parameters && c.isSecret(e.ID):
		c.compareSecret(e)
	case lang.SectionNamed(e.Section).Switchable:
		c.compareDeployed(e)
	default:
		e.addDifferences(c.values.Compare(e.old.Value, e.new.Value))
		if e.Section == globals && c.unsettled {
			c.addUndecided(e)
		}
	}
}

// explainSwitch says why an entry is added or removed although the other side has it too.
func (c *comparison) explainSwitch(e *entry, other *version, state string) {
	if !lang.SectionNamed(e.Section).Switchable {
		return
	}
	if name := other.entry(e.Section, e.ID).Get("Condition"); name != nil {
		e.Details = append(e.Details, Detail{Path: tree.PathOf("Condition"), Cause: "condition " + name.Text() + " " + state, Span: name.Span()})
	}
}

// compareDeployed compares a resource or an output.
func (c *comparison) compareDeployed(e *entry) {
	was, now := e.old.Value, e.new.Value
	if !tree.Equal(was, now) {
		alwaysOn := c.old.solver.IsOn(was) == logic.True && c.new.solver.IsOn(now) == logic.True
		was, now = plain(c.withRenamedConditions(was)), plain(now)
		if alwaysOn {
			was, now = was.With("Condition", nil), now.With("Condition", nil)
		}
		e.addDifferences(c.values.Compare(withProperties(was, now), withProperties(now, was)))
	}
	e.MayBeRemoved = c.new.solver.IsOn(now) == logic.Undecided && !logic.Equivalent(c.old.solver.Gate(e.old.Value), c.new.solver.Gate(now))
	if c.unsettled {
		c.addUndecided(e)
	}
}

// plain gives a resource or an output one spelling: DependsOn is a sorted list, and what is empty is absent.
func plain(body *tree.Node) *tree.Node {
	if names := body.Get("DependsOn"); names.IsScalar() {
		body = body.With("DependsOn", tree.NewList([]*tree.Node{names}, names.Origin()))
	} else if names.Kind() == tree.List && !names.HasFunction() {
		sorted := slices.SortedFunc(slices.Values(names.Items()), func(a, b *tree.Node) int { return cmp.Compare(a.Text(), b.Text()) })
		body = body.With("DependsOn", tree.NewList(slices.CompactFunc(sorted, tree.Equal), names.Origin()))
	}
	for _, attribute := range []string{"Properties", "DependsOn", "Metadata"} {
		if n := body.Get(attribute); n.Len() == 0 && !n.IsScalar() && n != nil {
			body = body.With(attribute, nil)
		}
	}
	return body
}

// withProperties gives a resource empty Properties if only the other has any, so that each is a detail of its own.
func withProperties(body, other *tree.Node) *tree.Node {
	if body.Get("Properties") == nil && other.Get("Properties").IsData() {
		return body.With("Properties", tree.NewMap(nil, body.Origin()))
	}
	return body
}

func (e *entry) addDifferences(differences []meaning.Difference) {
	for _, d := range differences {
		if !d.Respaced || e.effectAt(d.Property) == schema.ReplaceYes {
			e.add(Detail{Path: d.Path, Before: d.Before, After: d.After, Lines: d.Lines, Span: d.Span, Loop: d.Loop, Replacement: e.effectOf(d)})
		}
	}
}

func (e *entry) add(d Detail) {
	if d.Span.File == nil {
		d.Span = e.Span
	}
	e.Action = cmp.Or(e.Action, Modify)
	e.Details = append(e.Details, d)
	e.Replacement = max(e.Replacement, d.Replacement)
}
