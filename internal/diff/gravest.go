package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// gravity orders the changes that one id can have. For its new id, a rename is like an addition.
func (c *Change) gravity() int {
	switch {
	case c.Action == Rename:
		return 1
	case c.Action == Remove:
		return 5
	case c.Replacement == schema.ReplaceYes:
		return 4
	case c.MayBeRemoved:
		return 3
	case c.Replacement == schema.ReplaceMaybe:
		return 2
	case !c.Possible:
		return 1
	}
	return 0
}

// gravest returns one change for each id, the riskiest first.
func (s *survey) gravest() (changes []Change) {
	for _, r := range s.order {
		if c := s.withUncertainty(r, s.changeOf(r)); c != nil {
			changes = append(changes, *c)
		}
	}
	changes = s.withEditedCalls(withoutRepeats(changes))
	s.nameUnstableMacros(changes)
	// The defaults give the order, and what only other inputs show comes after that.
	position := func(c Change) uint { return uint(s.records[entryID{c.Section, c.ID}].position - 1) }
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Rank(), b.Rank()), cmp.Compare(sectionOrder(a), sectionOrder(b)),
			cmp.Compare(position(a), position(b)))
	})
	return changes
}

func sectionOrder(c Change) uint { return uint(slices.Index(firstSections, c.Section)) }

// changeOf returns the gravest change of an entry's cases, with what its other cases add to that; or nil.
func (s *survey) changeOf(r *record) *Change {
	if len(r.cases) == 0 {
		if a := r.parts[gate]; a != nil && !a.isCompared {
			return r.first // nothing is known but what the defaults show
		}
		return nil
	}
	all := make([]*Change, len(r.cases))
	for i, o := range r.cases {
		if all[i] = new(*o.Change); o.path != nil {
			all[i].When = s.Witness(o.path)
		}
	}
	slices.SortStableFunc(all, func(a, b *Change) int {
		return cmp.Or(b.gravity()-a.gravity(), a.Rank()-b.Rank(), len(b.From)-len(a.From), len(a.When)-len(b.When))
	})
	c := all[0]
	if first := r.first; first != nil && c.When != nil && first.Action == c.Action && !first.Possible &&
		first.gravity() == c.gravity() && first.Rank() == c.Rank() && !hasGuess(first) && s.needsNoWitness(r) {
		c = new(*first)
	}
	for _, other := range all {
		c.absorb(other)
	}
	return c
}

// needsNoWitness reports whether the change that the defaults show is there for all values of the other inputs.
func (s *survey) needsNoWitness(r *record) bool {
	split := explore.Split{Explorer: s.Explorer}
	for _, o := range r.cases {
		if o.gravity() == r.first.gravity() {
			split.Faulty = append(split.Faulty, o.path)
		}
	}
	split.Clean = []*explore.Path{explore.Outside(split.Faulty)}
	return split.FollowsFromDefaults(true)
}

// hasGuess reports whether a change has a detail that only an input with no value gives it.
func hasGuess(c *Change) bool {
	return slices.ContainsFunc(c.Details, func(d Detail) bool { return d.isGuess })
}

// absorb adds the risks and the differences that another case of the entry has.
func (c *Change) absorb(other *Change) {
	c.MayBeRemoved = c.MayBeRemoved || other.MayBeRemoved && c.Action == Modify
	for _, risk := range other.Risks {
		if !c.hasRisk(risk.Kind) {
			c.addRisk(risk.Kind, risk.Message)
		}
	}
	if c.Action != other.Action || c.From != other.From || c.Section == "Conditions" || c == other {
		return
	}
	shown, isShownAt := shownPaths{}, map[source.Span]bool{}
	for _, d := range c.Details {
		shown.add(d.Path.WithoutBranches())
		isShownAt[d.Span] = d.After != nil
	}
	for _, d := range other.Details {
		if path := d.Path.WithoutBranches(); len(path) > 0 && !shown.overlap(path) && !isShownAt[d.Span] {
			if other.When.String() != c.When.String() {
				d.When = append(diag.Witness{}, other.When...)
			}
			c.Details = append(slices.Clip(c.Details), d)
		}
	}
}

// withUncertainty adds what may happen to the parts of an entry that could not be compared, or not for all inputs.
func (s *survey) withUncertainty(r *record, c *Change) *Change {
	for _, name := range slices.Sorted(maps.Keys(r.parts)) {
		a, cause := r.parts[name], "it reads too many inputs to try them all, so it may change"
		switch stuck := s.StuckCondition(&a.Unit); {
		case a.IsCut():
		case stuck != "" && r.section != "Conditions" && (c == nil || name == gate && r.mayBeRemoved):
			cause = "no value that was tried changes condition " + stuck + ", so it may change for other values"
		case a.hasFailed && !a.isCompared && r.id != "" && (name != gate || c == nil):
			cause = "it has a fault on both sides, so it is not compared, and may change"
		default:
			continue
		}
		e := &entry{Change: r.sample}
		e.Section, e.ID, e.Action, e.Possible = r.section, r.id, Modify, true
		part, _, _ := strings.Cut(name, " ")
		effect := min(e.effectOfPart(part), schema.ReplaceMaybe)
		mayBeRemoved := name == gate && r.section != "Conditions" && (r.mayBeRemoved || r.id == "")
		if name == gate && r.section == "Resources" && (c == nil || tree.IsLoop(r.id)) || r.id == "" {
			effect = schema.ReplaceMaybe
		}
		if c != nil && (c.Action != Modify || a.IsCut() && effect <= c.Replacement && !mayBeRemoved) {
			continue
		}
		if c != nil {
			e.Change = *c
			e.Details = slices.Clip(e.Details)
		}
		detail := Detail{Cause: cause, Replacement: effect}
		if part != gate && part != "" {
			detail.Path = tree.PathOf(part)
			if r.section == "Resources" && !slices.Contains(lang.ResourceAttributes, part) {
				detail.Path = tree.PathOf("Properties", part)
			}
		}
		e.add(detail)
		e.MayBeRemoved, c = e.MayBeRemoved || mayBeRemoved, &e.Change
	}
	return c
}

// withoutRepeats drops a change that another shows too: the removal of what is renamed for other inputs,
// and a change to an item that only a witness adds to a loop, if the usual items have one as grave.
func withoutRepeats(changes []Change) []Change {
	renamed, usual := map[string]bool{}, map[source.Span]int{}
	isExtraItem := func(c Change) bool { return c.When.GivesItemOf(c.Loop) }
	for _, c := range changes {
		renamed[c.From] = true
		if c.Loop != nil && !isExtraItem(c) {
			usual[c.Span] = max(usual[c.Span], 1+c.gravity())
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		return c.Section == "Resources" && renamed[c.ID] && c.Action != Rename ||
			isExtraItem(c) && usual[c.Span] > c.gravity()
	})
}
