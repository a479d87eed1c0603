package diff

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
)

// A family is the stacks of one trial: the root, and each nested stack that either side deploys.
type family struct {
	values *explore.Trial
	// trials has each parent before its children.
	trials []*trial
	// old and new have the version of each stack on one side.
	old, new versions
}

// A stackKey identifies a nested stack over all trials. The template counts, since inputs may choose it.
type stackKey struct{ nesting, template, instances string }

// add adds a stack, and those that it nests.
func (f *family) add(s *survey, sides [2]*deploy.Expansion, parent *trial, resource string) *trial {
	t := &trial{survey: s, comparison: newComparison(sides, f, s.application), family: f, values: f.values}
	t.parent, t.resource = parent, resource
	f.trials = append(f.trials, t)
	if s.first == nil {
		if s.first = t; f.values == nil {
			s.base, s.byNesting[cmp.Or(sides[1], sides[0]).Deployment.Nesting] = t, s
		}
	}
	edges := map[string][2][]*deploy.Edge{}
	var order []string
	for _, side := range []int{1, 0} {
		for _, edge := range [...]*version{t.old, t.new}[side].Nested {
			both, isListed := edges[edge.Resource]
			if !isListed {
				order = append(order, edge.Resource)
			}
			both[side] = append(both[side], edge)
			edges[edge.Resource] = both
		}
	}
	for _, id := range order {
		was, now := edges[id][0], edges[id][1]
		for i := range max(len(was), len(now)) {
			t.addChild([2]*deploy.Edge{edgeAt(was, i), edgeAt(now, i)}, nil)
		}
		if was != nil && now != nil && was[0].IsStackSet {
			if lost := t.lostInstances(id); lost != nil {
				t.addChild([2]*deploy.Edge{was[0], nil}, lost)
			}
		}
	}
	return t
}

// edgeAt returns one of the templates among which an undecided condition chooses, or the last if there are fewer.
func edgeAt(edges []*deploy.Edge, i int) *deploy.Edge {
	if len(edges) == 0 {
		return nil
	}
	return edges[min(i, len(edges)-1)]
}

// A nesting is a nested stack in one trial. Its trial is nil if what is in it cannot be compared.
type nesting struct {
	*trial
	edges          [2]*deploy.Edge
	losesInstances bool
}

func (n nesting) isUnseen() bool { return n.trial == nil }

// addChild adds the nested stack of a resource. Its edge is nil on a side that does not deploy it.
// Instances, if set, are those of a stack set that this is about.
func (t *trial) addChild(edges [2]*deploy.Edge, instances []string) {
	latest := cmp.Or(edges[1], edges[0])
	id, child := latest.Resource, nesting{edges: edges}
	if edges[1] == nil && instances == nil && isRetained(t.old.entry("Resources", id)) == logic.True {
		return // the stack only leaves its parent
	}
	if instances == nil && (edges[0] == nil || edges[1] == nil) && t.mayBeFromFailedLoop("Resources", edges[0] == nil) {
		return // the other side may have it too
	}
	var sides [2]*deploy.Expansion
	isWhole := true
	for i, edge := range edges {
		if edge != nil {
			sides[i], isWhole = edge.Child, isWhole && edge.Child != nil && !edge.IsMisfit
		}
	}
	if isWhole {
		d, top := latest.Child.Deployment, cmp.Or(t.After, t.Before)
		if edges[1] == nil {
			top = t.Before
		}
		name, _ := filepath.Rel(filepath.Dir(top.Deployment.Source.Name), d.Source.Name)
		s := t.surveyOf(stackKey{d.Nesting, name, strings.Join(instances, " ")}, sides)
		s.stack.Template, s.stack.Nested, s.stack.Instances = d.Source.Name, d.Path(), instances
		s.isEdited = s.isEdited || !deploy.SameFiles(sides[0], sides[1])
		if s.stack.Errors == nil && !slices.ContainsFunc(sides[:], isUnusable) {
			child.trial = t.family.add(s, sides, t, id)
		}
	}
	child.losesInstances = instances != nil
	if t.children == nil {
		t.children = map[string][]nesting{}
	}
	t.children[id] = append(t.children[id], child)
}

// settle finds what differs between the sides of each stack, which may depend on any of the others.
func (f *family) settle() {
	inputsChanged := slices.ContainsFunc(f.trials, (*trial).inputsDiffer)
	for _, t := range f.trials {
		if t.inputsChanged = inputsChanged; inputsChanged {
			t.new.existingMappings = withoutAddedKeys(t.new.existingMappings, t.old.existingMappings)
			clear(t.new.lookupStates)
			clear(t.new.parameterStates)
		}
	}
	for _, t := range f.trials {
		if inputsChanged {
			t.findRenamedConditions()
		}
		if t.finder().worstParameter != unedited {
			t.isEdited = true
		}
	}
}

// changes returns those of each stack.
func (f *family) changes() [][]Change {
	entries := make([][]*entry, len(f.trials))
	for i, t := range f.trials {
		entries[i] = t.entries()
	}
	f.propagate(entries)
	f.refuseTakenNames(entries)
	changes := make([][]Change, len(f.trials))
	for i, t := range slices.Backward(f.trials) { // the risks of a nested stack follow from what is in it
		changes[i] = t.finish(entries[i])
	}
	return changes
}

// refuseMissingValues marks each new parameter that a stack which exists already has no value for.
func (t *trial) refuseMissingValues(entries []*entry) {
	if t.parent != nil || t.Before == nil || t.After == nil {
		return
	}
	for _, missing := range t.new.MissingParameters() {
		for _, e := range entries {
			if e.Section == "Parameters" && e.Action == Add && e.ID == missing.Subject() {
				e.refuse(schema.ReplaceYes, "it has no default, and this deployment gives it no value",
					diag.AWSValuesMissing.Fill(e.ID),
					"give it a value or a default, or list it under open-parameters if a pipeline supplies it")
			}
		}
	}
}

// finish adds the risks to the entries, and returns those that change.
func (t *trial) finish(entries []*entry) (changes []Change) {
	t.losesData = false
	t.addExportRisks(entries)
	t.refuseMissingValues(entries)
	for _, e := range entries {
		if children := t.children[e.ID]; children != nil && e.Section == "Resources" {
			t.finishNested(e, children)
		} else if e.Action != "" {
			t.addRisks(e)
		}
		if e.Action != "" {
			changes, t.losesData = append(changes, e.Change), t.losesData || e.hasRisk(DataLoss)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Rank(), b.Rank()) })
	return changes
}
