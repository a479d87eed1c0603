package meaning

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// A pair is a position in each of two lists.
type pair struct{ before, after int }

// align returns the positions of the equal keys that two lists have in the same order.
func align(before, after []string) []pair {
	// The library stops searching after this many edits, so longer lists are first cut at their unique keys.
	const maxEdits = 100
	var cuts []pair
	if len(before)+len(after) > maxEdits {
		cuts = uniqueInOrder(before, after)
	}
	return fillGaps(cuts, before, after, common)
}

// fillGaps adds the pairs that match finds in each gap between the given pairs.
func fillGaps[T any](pairs []pair, before, after []T, match func(before, after []T) []pair) []pair {
	all := make([]pair, 0, min(len(before), len(after))+1)
	var from pair
	for _, to := range append(pairs, pair{len(before), len(after)}) {
		if from.before < to.before && from.after < to.after {
			for _, p := range match(before[from.before:to.before], after[from.after:to.after]) {
				all = append(all, pair{from.before + p.before, from.after + p.after})
			}
		}
		all = append(all, to)
		from = pair{to.before + 1, to.after + 1}
	}
	return all[:len(all)-1]
}

func common(before, after []string) (pairs []pair) {
	var at pair
	for _, edit := range append(lcs.DiffLines(before, after), lcs.Diff{Start: len(before)}) {
		for ; at.before < edit.Start; at.before, at.after = at.before+1, at.after+1 {
			pairs = append(pairs, at)
		}
		at = pair{edit.End, edit.ReplEnd}
	}
	return pairs
}

// uniqueInOrder returns the longest increasing subsequence of the keys that each list has exactly once.
func uniqueInOrder(before, after []string) []pair {
	type occurrences struct{ old, new, position int }
	seen := make(map[string]occurrences, len(before))
	for i, key := range before {
		seen[key] = occurrences{old: seen[key].old + 1, position: i}
	}
	for _, key := range after {
		if s, ok := seen[key]; ok {
			s.new++
			seen[key] = s
		}
	}
	type link struct {
		pair
		previous *link
	}
	ends := []*link{nil} // ends[n] is the last link of the best subsequence of length n
	for i, key := range after {
		s := seen[key]
		if s.old != 1 || s.new != 1 {
			continue
		}
		length := 1 + sort.Search(len(ends)-1, func(n int) bool { return ends[n+1].before > s.position })
		if length == len(ends) {
			ends = append(ends, nil)
		}
		ends[length] = &link{pair{s.position, i}, ends[length-1]}
	}
	run := make([]pair, 0, len(ends))
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		run = append(run, l.pair)
	}
	slices.Reverse(run)
	return run
}

// pairItems pairs each item of the old list with its version in the new list, if it has one.
func pairItems(before, after []*tree.Node, key func(*tree.Node) string) []pair {
	if len(before) == 1 && len(after) == 1 {
		return []pair{{}}
	}
	equal := align(lists.Map(before, key), lists.Map(after, key))
	return fillGaps(equal, before, after, func(before, after []*tree.Node) []pair {
		const maxScored = 1024
		if len(before)*len(after) <= maxScored {
			return pairSimilar(before, after, key)
		}
		name := func(n *tree.Node) string {
			if at := slices.IndexFunc(n.Members(), namesItem); at >= 0 {
				n = n.Members()[at].Value
			}
			return key(n)
		}
		return fillGaps(align(lists.Map(before, name), lists.Map(after, name)), before, after, pairInOrder)
	})
}

// NameKeys are the keys that usually identify an item of a list, the likeliest first.
var NameKeys = []string{
	"Name", "Key", "Sid", "Id", "name", "id", "PolicyName", "IndexName", "AttributeName", "ParameterKey",
}

func namesItem(m tree.Member) bool { return slices.Contains(NameKeys, m.Name()) }

func pairInOrder(before, after []*tree.Node) []pair {
	pairs := make([]pair, min(len(before), len(after)))
	for i := range pairs {
		pairs[i] = pair{i, i}
	}
	return pairs
}

// pairSimilar returns the pairs, in order, that have the most in common.
func pairSimilar(before, after []*tree.Node, key func(*tree.Node) string) (pairs []pair) {
	featuresOf := func(n *tree.Node) map[string]int {
		features := map[string]int{}
		for _, m := range n.Members() {
			weight := 2
			if namesItem(m) {
				weight = 10
			}
			features[m.Name()+"="+key(m.Value)] = weight
		}
		return features
	}
	old, current := lists.Map(before, featuresOf), lists.Map(after, featuresOf)
	similarity := func(i, j int) (score int) {
		for feature, weight := range old[i] {
			score += min(weight, current[j][feature])
		}
		if !before[i].IsData() && !after[j].IsData() || len(before) == len(after) && i == j {
			score++
		}
		return score
	}
	// best[i][j] is the score of the best pairing of before[i:] and after[j:].
	best := make([][]int, len(before)+1)
	for i := len(before); i >= 0; i-- {
		best[i] = make([]int, len(after)+1)
		for j := len(after) - 1; j >= 0 && i < len(before); j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+similarity(i, j))
		}
	}
	for i, j := 0, 0; i < len(before) && j < len(after); {
		switch score := similarity(i, j); {
		case score > 0 && best[i][j] == best[i+1][j+1]+score:
			pairs = append(pairs, pair{i, j})
			i++
			j++
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// walkPairs visits two aligned lists in order. It gives -1 for the side that lacks an item.
func walkPairs(pairs []pair, oldLength, newLength int, visit func(before, after int)) {
	var at pair
	for _, p := range append(pairs, pair{oldLength, newLength}) {
		for ; at.before < p.before; at.before++ {
			visit(at.before, -1)
		}
		for ; at.after < p.after; at.after++ {
			visit(-1, at.after)
		}
		if p.before < oldLength {
			visit(p.before, p.after)
		}
		at = pair{p.before + 1, p.after + 1}
	}
}
