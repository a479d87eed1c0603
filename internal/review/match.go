package review

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/engine"
)

// matchGraphs pairs the deployments of one template on two sides. It returns a comparison for each environment:
// those of the new side, and then the removed ones. A side with no environments does not say where the
// template is deployed, so it is paired with each environment of the other side.
func matchGraphs(before, after *deploy.Graph) (comparisons []*comparison) {
	byName := func(g *deploy.Graph) map[string][]*deploy.Deployment {
		index := map[string][]*deploy.Deployment{}
		for _, set := range g.Sets() {
			index[set[0].Environment] = set
		}
		return index
	}
	was, is := byName(before), byName(after)
	// An environment that is only renamed still has the same stack.
	for _, set := range after.Sets() {
		for name, old := range was {
			if was[set[0].Environment] == nil && is[name] == nil && isSameStack(old[0], set[0]) {
				was[set[0].Environment], is[name] = old, set
			}
		}
	}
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

// isSameStack reports whether two deployments have the same account, region and stack name, all of them known.
func isSameStack(a, b *deploy.Deployment) bool {
	return slices.Equal(a.Address(), b.Address()) && hasWholeAddress(a)
}

func hasWholeAddress(d *deploy.Deployment) bool { return !slices.Contains(d.Address(), "") }

// mayBeSameAddress reports whether two addresses agree in the parts that both of them have.
func mayBeSameAddress(a, b []string) bool {
	return slices.EqualFunc(a, b, func(a, b string) bool { return a == b || a == "" || b == "" })
}

// hasBothSides reports whether the template is in the comparison's environment before and after.
func (c *comparison) hasBothSides() bool {
	return slices.ContainsFunc(c.pairs, func(p *pair) bool { return p.before != nil }) &&
		slices.ContainsFunc(c.pairs, func(p *pair) bool { return p.after != nil })
}

// pairUp matches the instances of two sides by their address.
func pairUp(before, after []*deploy.Deployment) (pairs []*pair) {
	for _, p := range pairByName(before, after) {
		if p.isRelocated() {
			pairs = append(pairs, &pair{name: addressOf(p.after), after: p.after})
			p = &pair{name: addressOf(p.before), before: p.before}
		} else if p.after != nil {
			p.after.Earlier = p.before
		}
		pairs = append(pairs, p)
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
	// An instance with no account or no region, or a side with no targets, is paired with each one that matches.
	isWildcard := map[*pair]bool{}
	for _, p := range pairs {
		account, region, _ := strings.Cut(p.name, "/")
		for _, name := range []string{account, region, ""} {
			switch wildcard := byName[name]; {
			case wildcard == nil:
			case p.before == nil && wildcard.after == nil:
				p.before, isWildcard[wildcard] = atAddressOf(wildcard.before, p.after), true
			case p.after == nil && wildcard.before == nil:
				p.after, isWildcard[wildcard] = atAddressOf(wildcard.after, p.before), true
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p *pair) bool { return isWildcard[p] })
}

// atAddressOf returns a deployment in the account and region of another.
func atAddressOf(d, other *deploy.Deployment) *deploy.Deployment {
	return d.With(func(s *engine.Settings) { s.AccountID, s.Region = other.Settings.AccountID, other.Settings.Region })
}

// isRelocated reports whether the new side is another stack, because a part of its address has changed.
// Two templates of one project file are always different stacks, but a user who names both wants a comparison.
func (p *pair) isRelocated() bool {
	return p.before != nil && p.after != nil && p.before.Project != p.after.Project &&
		!mayBeSameAddress(p.before.Address(), p.after.Address())
}

// addressOf formats the known parts of an address, as ACCOUNT/REGION/NAME.
func addressOf(d *deploy.Deployment) string {
	return strings.Join(slices.DeleteFunc(d.Address(), func(part string) bool { return part == "" }), "/")
}
