package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// These lists start and end with a space, so that isIn can search them.
const (
	// stages are the usual names of environments, in the order in which a change passes through them.
	stages = " default local sandbox sbx dev devel develop development build test testing tst qa sit int integration " +
		"ref perf uat acc acceptance demo beta gamma nonprod stg stage staging preprod prod prd production live dr "
	// fillers say what kind of file or folder it is, and not which stack or environment it is for.
	fillers = " aws cf cfn cft cloudformation cloud formation sam samconfig template templates stack stacks main " +
		"param params parameter parameters override overrides cfg conf config configs configuration configurations " +
		"setting settings value values var vars env envs environment environments deploy deployment deployments " +
		"file files git sync gitsync src json yaml yml toml "
	// commonWords mark a file that every environment reads, and sampleWords one that no deployment does.
	commonWords = " common shared base global defaults "
	sampleWords = " example sample dist "
)

func isIn(list, word string) bool { return strings.Contains(list, " "+word+" ") }

func hasAny(list string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isIn(list, word) })
}

// isStage also accepts a numbered one, such as dev2.
func isStage(word string) bool { return isIn(stages, strings.TrimRight(word, "0123456789")) }

func compareEnvironments(a, b string) int {
	rank := func(name string) uint {
		first, _, _ := strings.Cut(name, "-")
		return uint(strings.Index(stages, " "+first+" ")) // an unknown name comes last
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// stem returns a file's name without its extension.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// words splits a text into words in lower case, also where a capital follows a small letter. A region is one word.
func words(text string) (all []string) {
	for _, word := range tree.Words(text) {
		all = append(all, word)
		if start := len(all) - 3; start >= 0 && isRegion(strings.Join(all[start:], "-")) {
			all = append(all[:start], strings.Join(all[start:], "-"))
		}
	}
	return all
}

func isRegion(word string) bool {
	const directions = " central north south east west northeast northwest southeast southwest "
	parts := strings.Split(word, "-")
	return len(parts) == 3 && isIn(" af ap ca cn eu il me mx sa us ", parts[0]) && isIn(directions, parts[1]) &&
		isIn(" 1 2 3 4 5 6 7 8 9 ", parts[2])
}

// withoutFillers returns the words that are not fillers.
func withoutFillers(words []string) []string {
	return lists.Filter(words, func(word string) bool { return !isIn(fillers, word) })
}

// without returns the words that none of the other lists has.
func without(words []string, others ...[]string) []string {
	unwanted := slices.Concat(others...)
	return lists.Filter(words, func(word string) bool { return !slices.Contains(unwanted, word) })
}

// hasInRow reports whether some words, of which there is at least one, appear in a row.
func hasInRow(words, row []string) bool {
	return len(row) > 0 && isIn(" "+strings.Join(words, " ")+" ", strings.Join(row, " "))
}

// sharedFolders returns how many folders two paths start with in common.
func sharedFolders(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			count++
		}
	}
	return count
}

func hasStage(words []string) bool { return slices.ContainsFunc(words, isStage) }
