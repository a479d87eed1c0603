package diag

import "iter"

// maxNameLength is the length past which a word is not compared; no name in a template may be longer.
const maxNameLength = 255

// Closest returns the candidate that word is most likely a misspelling of, or "" if none is near.
// Near means at most one edit for every three letters, and three in all; case is free.
func Closest(word string, candidates iter.Seq[string]) string {
	best, reach := "", min(3, max(1, len(word)/3))
	for candidate := range candidates {
		if candidate == word {
			continue
		}
		// Replacing every letter of a short word is no misspelling.
		if edits := Distance(word, candidate, reach); edits <= reach && edits < max(len(word), len(candidate)) {
			best, reach = candidate, edits-1
		}
		if reach < 0 {
			break
		}
	}
	return best
}

// Distance returns the number of insertions, deletions, replacements and swaps of neighbours that turn
// a into b, ignoring case. If that is more than reach, it returns some number above reach.
func Distance(a, b string, reach int) int {
	if max(len(a), len(b)) > maxNameLength || max(len(a)-len(b), len(b)-len(a)) > reach {
		return reach + 1
	}
	same := func(i, j int) bool { return lower(a[i]) == lower(b[j]) }
	if len(a) > 0 && len(b) > 0 && same(0, 0) {
		return Distance(a[1:], b[1:], reach)
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a) + len(b)
	}
	if reach <= 0 {
		return 1
	}
	reach--
	edits := min(Distance(a[1:], b, reach), Distance(a, b[1:], reach), Distance(a[1:], b[1:], reach))
	if len(a) > 1 && len(b) > 1 && same(0, 1) && same(1, 0) {
		edits = min(edits, Distance(a[2:], b[2:], reach))
	}
	return edits + 1
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
