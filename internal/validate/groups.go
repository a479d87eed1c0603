package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/logic"
)

// ties are the names that the entries of one stack took in one trial, and the references between them.
type ties struct {
	nesting string
	claims  []*claim
	links   [][2]string
	// paths has the path of each entry that has a claim.
	paths map[place]*explore.Path
	// shared are the cycles and conflicts that the trial of the defaults found.
	shared []groupFinding
}

type groupFinding struct {
	finding
	claim string
}

// A group is entries that may take the same name or form a cycle, though perhaps not for the same inputs.
// They are judged together, over all that they read.
type group struct {
	members []place
	// claims has the keys of the names, and is nil for a cycle.
	claims map[string]bool
}

func (g *group) owns(f groupFinding) bool {
	// For other inputs, two members may have the same name although no earlier trial has shown that name.
	isCycleGroup, isCycle := g.claims == nil, f.claim == ""
	return g.claims[f.claim] || isCycleGroup == isCycle && slices.Contains(g.members, f.owner)
}

func linksOf(s *stack) (links [][2]string) {
	for _, r := range s.resources {
		for _, l := range r.links {
			links = append(links, [2]string{l.from.id, l.to.id})
		}
	}
	return links
}

func (s *stack) sharedFindings() (findings []groupFinding) {
	for _, d := range s.diags.All() {
		if shared, isShared := s.shared[d]; isShared && s.forTop(d) != nil {
			findings = append(findings, groupFinding{finding{s.forTop(d), shared.owner}, shared.claim})
		}
	}
	return findings
}

// startGroups finds the groups from all the cases so far, and plans a first trial of each.
func (v *survey) startGroups() {
	for _, g := range append(v.nameGroups(), v.cycleGroups()...) {
		u := &subject{group: g, place: g.members[0]}
		u.Owner = u
		for _, t := range v.ties {
			for _, f := range t.shared {
				if g.owns(f) {
					u.first = append(u.first, f.finding)
				}
			}
		}
		v.subjects = append(v.subjects, u)
		v.Start(&u.Unit, nil)
	}
}

func (v *survey) nameGroups() (groups []*group) {
	type claimant struct {
		place
		path *explore.Path
	}
	type name struct{ nesting, key string }
	var contested []name
	claimants := map[name][]claimant{}
	for _, t := range v.ties {
		for _, c := range t.claims {
			n := name{key: c.key}
			if c.extent != everywhere {
				n.nesting = c.nesting
			}
			if claimants[n] = append(claimants[n], claimant{c.owner(), t.paths[c.owner()]}); len(claimants[n]) == 2 {
				contested = append(contested, n)
			}
		}
	}
	groupOf := map[place]*group{}
	for _, n := range contested {
		const maxPairs = 1000 // past this, they are taken to meet
		members, isMember, pairs, mayMeet := []place{}, map[place]bool{}, 0, false
		for i, c := range claimants[n] {
			if !isMember[c.place] {
				members, isMember[c.place] = append(members, c.place), true
			}
			mayMeet = mayMeet || len(members) > 1 && slices.ContainsFunc(claimants[n][:i], func(other claimant) bool {
				pairs++
				return other.place != c.place && (pairs > maxPairs || v.Possible(c.path, other.path))
			})
		}
		if !mayMeet {
			continue
		}
		merged := &group{claims: map[string]bool{n.key: true}}
		for _, member := range members {
			merged = join(merged, member, groupOf)
		}
		groups = append(groups, merged)
	}
	isListed := map[*group]bool{}
	return slices.DeleteFunc(groups, func(g *group) bool {
		isRepeat := isListed[g]
		isListed[g] = true
		return isRepeat || groupOf[g.members[0]] != g
	})
}

// join adds an entry to a group. If the entry already has one, it merges the smaller group into the larger.
func join(g *group, member place, groupOf map[place]*group) *group {
	other := cmp.Or(groupOf[member], &group{members: []place{member}, claims: map[string]bool{}})
	if other == g {
		return g
	}
	if len(other.members) > len(g.members) {
		g, other = other, g
	}
	maps.Copy(g.claims, other.claims)
	g.members, groupOf[member] = append(g.members, other.members...), g
	for _, moved := range other.members {
		groupOf[moved] = g
	}
	return g
}

// cycleGroups returns the resources that form a cycle if the references of all cases are taken together.
func (v *survey) cycleGroups() (groups []*group) {
	var resources []*resource
	var places []place
	byPlace := map[place]*resource{}
	resourceAt := func(at place) *resource {
		if byPlace[at] == nil {
			byPlace[at] = &resource{index: len(resources)}
			resources, places = append(resources, byPlace[at]), append(places, at)
		}
		return byPlace[at]
	}
	// A cycle needs a resource that both refers to one and is referred to.
	isUser := map[[2]string]bool{}
	for _, t := range v.ties {
		for _, ids := range t.links {
			isUser[[2]string{t.nesting, ids[0]}] = true
		}
	}
	for _, t := range v.ties {
		for _, ids := range t.links {
			if !isUser[[2]string{t.nesting, ids[1]}] {
				continue
			}
			from := resourceAt(place{t.nesting, "Resources", ids[0]})
			to := resourceAt(place{t.nesting, "Resources", ids[1]})
			if !slices.ContainsFunc(from.links, func(l link) bool { return l.to == to }) {
				from.links = append(from.links, link{from: from, to: to})
			}
		}
	}
	for _, component := range cyclicComponents(resources, func(link) bool { return true }) {
		g := &group{}
		for _, r := range component {
			g.members = append(g.members, places[r.index])
		}
		groups = append(groups, g)
	}
	return groups
}

// recordGroup adds the case that a trial gives a group.
func (v *survey) recordGroup(t *explore.Trial, top *stack, u *subject) {
	var o outcome
	var reads [][]eval.Read
	stacks := map[string]*stack{}
	top.each(func(s *stack) {
		stacks[s.Deployment.Nesting] = s
		for _, f := range s.sharedFindings() {
			if u.group.owns(f) {
				o.findings = append(o.findings, f.finding)
			}
		}
	})
	for _, at := range u.group.members {
		// If its stack is not deployed, the resource that would deploy it says why.
		member := at
		for stacks[member.nesting] == nil {
			member = resourceOf(member.nesting)
		}
		s := stacks[member.nesting]
		entry := s.indexes.Member(s.Template.Get(member.section), member.id)
		own := s.readsOf(member, entry, false)
		if entry.Key == nil {
			own.Loop = s.StructureReads()
		}
		if entry.Key == nil || member != at || s.isOn(at.section, entry) == logic.False {
			o.off = append(o.off, at)
		}
		if u.group.claims != nil && member == at {
			own.Body = slices.DeleteFunc(slices.Clone(own.Body), func(read eval.Read) bool {
				return !s.isPartOfName(at, read.Part)
			})
		}
		reads = append(reads, own.Loop, own.Gate, own.Body)
	}
	slices.SortFunc(o.off, comparePlaces)
	o.path = v.PathOf(t, reads...)
	u.add(t, o, func(values explore.Values) { v.Branch(&u.Unit, o.path, values) })
}

// isPartOfName reports whether a property or an attribute of an entry may bear on the name that it claims.
func (s *stack) isPartOfName(at place, part string) bool {
	if at.section != "Resources" {
		return part == "Export"
	}
	naming := s.resource(at.id).naming()
	isIn := func(property string) bool { return strings.HasPrefix(property+".", part+".") }
	return part == "Properties" || slices.ContainsFunc(naming.Properties, isIn) ||
		slices.ContainsFunc(naming.Qualifiers, isIn)
}
