package diff

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// pairSimilar pairs the resources of a type that have most of their features in common.
func (r *renaming) pairSimilar() {
	types := r.split(func(c candidate) string { return c.body.Get("Type").Text() })
	for _, g := range types {
		g.removed, g.added = withoutOtherIterations(g.removed, g.added), withoutOtherIterations(g.added, g.removed)
		r.followRenames(g)
	}
	for _, g := range types {
		matches, ties := r.matches(g), map[match]int{} // by one end and the score
		for _, m := range matches {
			ties[match{m.removed, nil, m.score}]++
			ties[match{nil, m.added, m.score}]++
		}
		for _, m := range matches {
			if m.removed.old.Key != nil && m.added.old.Key == nil {
				r.join(m.removed, m.added)
				m.added.IsGuessed = ties[match{m.removed, nil, m.score}] > 1 || ties[match{nil, m.added, m.score}] > 1
			}
		}
	}
	r.dropJoined()
}

// withoutOtherIterations drops each candidate if all the others come from different loop values.
func withoutOtherIterations(candidates, others []candidate) []candidate {
	loops := map[string]bool{}
	for _, other := range others {
		loops[other.loop] = true
	}
	return lists.Filter(candidates, func(c candidate) bool { return c.loop == "" || loops[""] || loops[c.loop] })
}

// namesakes gives, for an added resource, the position of the only removed one that has its telling words. Those are
// the words of ids and loop values that both sides have equally often.
func (g *group) namesakes() map[*entry]int {
	words, surplus, positions := map[*entry][]string{}, map[string]int{}, map[*entry]int{}
	for side, candidates := range [][]candidate{g.removed, g.added} {
		for i, c := range candidates {
			numbers, texts := strings.FieldsFunc(c.ID, unicode.IsLetter), strings.FieldsFunc(c.ID, unicode.IsDigit)
			all := tree.Words(strings.Join(slices.Concat(numbers, texts, []string{c.loop}), " "))
			words[c.entry], positions[c.entry] = lists.SortedSet(all), i
			for _, word := range words[c.entry] {
				surplus[word] += 1 - 2*side
			}
		}
	}
	isUneven := func(word string) bool { return surplus[word] != 0 }
	telling := func(c candidate) string { return strings.Join(slices.DeleteFunc(words[c.entry], isUneven), " ") }
	found := map[*entry]int{}
	for name, same := range g.split(telling) {
		if name != "" && len(same.removed) == 1 && len(same.added) == 1 {
			found[same.added[0].entry] = positions[same.removed[0].entry]
		}
	}
	return found
}

type match struct {
	removed, added *entry
	score          float64
}

// matches returns the pairs that are similar enough, the best first. To avoid quadratic time, it scores only
// the pairs that share a rare feature, a loop iteration, their name or their position.
func (r *renaming) matches(g *group) (matches []match) {
	const maxHolders, maxPartners, tieBreak = 16, 64, 1e-6
	namesakes := g.namesakes()
	oldFeatures := make([]map[string]bool, len(g.removed))
	holders, byLoop := map[string][]int{}, map[string]int{}
	for i, c := range g.removed {
		oldFeatures[i], byLoop[c.loop] = map[string]bool{}, i
		for _, t := range r.features(c.body) {
			oldFeatures[i][t] = true
			holders[t] = append(holders[t], i)
		}
	}
	for j, c := range g.added {
		namesake, hasNamesake := namesakes[c.entry]
		features, partners := r.features(c.body), []int{min(j, len(g.removed)-1), byLoop[c.loop], namesake}
		for _, t := range features {
			if len(holders[t]) <= maxHolders && len(partners) < maxPartners {
				partners = append(partners, holders[t]...)
			}
		}
		for _, i := range lists.SortedSet(partners) {
			shared := 0
			for _, t := range features {
				if oldFeatures[i][t] {
					shared++
				}
			}
			if score := similarity(g.removed[i], c, shared, max(len(features), len(oldFeatures[i]))); score > 0 {
				if hasNamesake && i == namesake {
					score += tieBreak
				}
				matches = append(matches, match{g.removed[i].entry, c.entry, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

// similarity is 0 for resources that are not nearly the same. The threshold is lower if their ids are related.
func similarity(removed, added candidate, shared, all int) float64 {
	const enough, enoughIfRelated, minShared = 0.7, 0.5, 3
	share := float64(shared) / float64(max(all, 1))
	inLoops := removed.loop != "" && added.loop != ""
	related := inLoops || strings.Contains(added.ID, removed.ID) || strings.Contains(removed.ID, added.ID)
	switch {
	case inLoops && removed.loop != added.loop: // all iterations are similar, so this is no sign of a rename
	case related && share >= enoughIfRelated:
		return share + enough
	case share >= enough && shared >= minShared || shared == all && all > 0:
		return share
	}
	return 0
}

// features returns each distinct value in Properties with the keys that lead to it. They are in the order of the
// body and not sorted, because their text differs from run to run.
func (r *renaming) features(body *tree.Node) (features []string) {
	tree.Root(body.Get("Properties")).Walk(func(c tree.Cursor) bool {
		if c.Node.Len() > 0 && !c.Node.IsFunction() {
			return true
		}
		var keys strings.Builder
		for _, step := range c.Path { // an item may move within its list
			keys.WriteString(step.Key + "/")
		}
		features = append(features, keys.String()+"="+r.values.Key(c.Node))
		return false
	})
	return lists.Distinct(features)
}
