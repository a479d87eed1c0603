package review

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/engine"
)

// matchGraphs pairs the deployments of one template on two sides. It returns a comparison for each environment:
// those of the new side, and then the removed ones. A side with no environments says nothing of where the
// template is deployed, so it stands for each of the other's.
func matchGraphs(before, after *deploy.Graph) (comparisons []*comparison) {
	byName := func(g *deploy.Graph) map[string][]*deploy.Deployment {
		index := map[string][]*deploy.Deployment{}
		for _, set := range g.Sets() {
			index[set[0].Environment] = set
		}
		return index
	}
	was, is := byName(before), byName(after)
	for _, set := range after.Sets() {
		if name := set[0].Environment; name != "" || len(was) == 0 || was[""] != nil {
			old, found := was[name]
			if !found {
				old = was[""]
			}
			comparisons = append(comparisons, &comparison{environment: name, pairs: pairUp(old, set)})
		}
	}
	for _, set := range before.Sets() {
		if name := set[0].Environment; is[name] == nil && (name != "" || len(is) == 0) {
			comparisons = append(comparisons, &comparison{environment: name, pairs: pairUp(set, is[""])})
		}
	}
	return comparisons
}

// hasBothSides reports whether the template is in the comparison's environment before and after.
func (c *comparison) hasBothSides() bool {
	return slices.ContainsFunc(c.pairs, func(p *pair) bool { return p.before != nil }) &&
		slices.ContainsFunc(c.pairs, func(p *pair) bool { return p.after != nil })
}

// pairUp matches the instances of two sides by where they are.
func pairUp(before, after []*deploy.Deployment) (pairs []*pair) {
	for _, p := range pairByName(before, after) {
		if p.isRelocated() {
			pairs = append(pairs, &pair{name: placeOf(p.after), after: p.after}, &pair{name: placeOf(p.before), before: p.before})
		} else {
			pairs = append(pairs, p)
		}
	}
	return pairs
}

func pairByName(before, after []*deploy.Deployment) (pairs []*pair) {
	byName := map[string]*pair{}
	named := func(name string) *pair {
		if byName[name] == nil {
			byName[name] = &pair{name: name}
			pairs = append(pairs, byName[name])
		}
		return byName[name]
	}
	for _, d := range after {
		named(d.Instance).after = d
	}
	for _, d := range before {
		named(d.Instance).before = d
	}
	// An instance that leaves its account or region open, or a side with no targets, stands for each that fits it.
	standsIn := map[*pair]bool{}
	for _, p := range pairs {
		account, region, _ := strings.Cut(p.name, "/")
		for _, name := range []string{account, region, ""} {
			switch open := byName[name]; {
			case open == nil:
			case p.before == nil && open.after == nil:
				p.before, standsIn[open] = placedLike(open.before, p.after), true
			case p.after == nil && open.before == nil:
				p.after, standsIn[open] = placedLike(open.after, p.before), true
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p *pair) bool { return standsIn[p] })
}

// placedLike returns a deployment in the account and region of another.
func placedLike(d, other *deploy.Deployment) *deploy.Deployment {
	return d.With(func(s *engine.Settings) { s.AccountID, s.Region = other.Settings.AccountID, other.Settings.Region })
}

// isRelocated reports whether the new side is another stack, because a part of its address has changed.
// Two templates of one project file are different stacks from the start, and whoever names them wants them compared.
func (p *pair) isRelocated() bool {
	if p.before == nil || p.after == nil || p.before.Project == p.after.Project {
		return false
	}
	fits := func(was, now string) bool { return was == now || was == "" || now == "" }
	return !slices.EqualFunc(p.before.Address(), p.after.Address(), fits)
}

// placeOf spells what is given of an address, as ACCOUNT/REGION/NAME.
func placeOf(d *deploy.Deployment) string {
	return strings.Join(slices.DeleteFunc(d.Address(), func(part string) bool { return part == "" }), "/")
}
