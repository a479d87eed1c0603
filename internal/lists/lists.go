// Package lists has the operations on slices that the standard library lacks.
// None of them changes its argument, and each returns nil in place of an empty slice.
package lists

import (
	"cmp"
	"slices"
	"strings"
)

// Map returns what convert gives for each item.
func Map[T, R any](items []T, convert func(T) R) []R {
	if len(items) == 0 {
		return nil
	}
	converted := make([]R, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Filter returns the items that pass a test.
func Filter[T any](items []T, passes func(T) bool) (passed []T) {
	for _, item := range items {
		if passes(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// GroupBy splits items into the groups that have equal keys. The groups are in order of first appearance.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := positions[key]; !seen {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], item)
	}
	return groups
}

// Distinct returns the first of each set of equal items.
func Distinct[T comparable](items []T) []T { return DistinctBy(items, func(item T) T { return item }) }

// DistinctBy returns the first item with each key, in order.
func DistinctBy[T any, K comparable](items []T, keyOf func(T) K) []T {
	seen := map[K]bool{}
	return Filter(items, func(item T) bool {
		before := len(seen)
		seen[keyOf(item)] = true
		return len(seen) > before
	})
}

// SortedSet returns the different items, sorted.
func SortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// HasAnyPrefix reports whether a text starts with any of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Between reports whether a text is some pieces in order with any text between them, and returns what is between.
func Between(text string, pieces []string) (gaps []string, fits bool) {
	text, fits = strings.CutPrefix(text, pieces[0])
	if !fits || len(pieces) == 1 {
		return nil, fits && text == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		gap, rest, found := strings.Cut(text, piece)
		gaps, text, fits = append(gaps, gap), rest, fits && found
	}
	last, ends := strings.CutSuffix(text, pieces[len(pieces)-1])
	return append(gaps, last), fits && ends
}
