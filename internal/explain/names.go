package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file decides which expressions could give a name that a message has.

// mayGive reports whether an expression could evaluate to a text.
func mayGive(n *tree.Node, text string) bool { return closeness(n, text) >= 0 }

// closeness returns how many bytes of one of the texts an expression spells out, or -1 if it can give none of them.
func closeness(n *tree.Node, texts ...string) int {
	most := -1
	for _, outcome := range n.Outcomes() {
		for _, text := range texts {
			if outcome.IsScalar() && outcome.AsText() == text {
				return len(text)
			} else if _, fits := unknownsIn(outcome, text); fits {
				most = max(most, literalLength(patternOf(outcome)))
			}
		}
	}
	return most
}

// unknownsIn reports whether a function could give a text, and returns the value that each unknown part then has.
func unknownsIn(n *tree.Node, text string) (values map[string]string, fits bool) {
	if !n.IsFunction() || n.IsNoValue() {
		return nil, false
	}
	if _, fits = fit(patternOf(n), text); !fits { // this is much faster than the regular expression
		return nil, false
	}
	forms := map[string]string{params.Account: `\d{12}`, params.Region: `[a-z]+-[a-z-]+-\d+`}
	expression, names := "", []string{}
	for _, part := range new(meaning.Comparer).Parts(n) {
		if part.Variable {
			expression, names = expression+"("+cmp.Or(forms[part.Text], ".*")+")", append(names, part.Text)
		} else {
			expression += regexp.QuoteMeta(part.Text)
		}
	}
	pattern, err := regexp.Compile("(?s)^" + expression + "$")
	if err != nil || !pattern.MatchString(text) {
		return nil, false
	}
	values = map[string]string{}
	for i, value := range pattern.FindStringSubmatch(text)[1:] {
		values[names[i]] = value
	}
	return values, true
}

// patternOf returns the text that an expression gives, with a placeholder for each part that is not known.
func patternOf(n *tree.Node) (pattern string) {
	for _, part := range new(meaning.Comparer).Parts(n) {
		if part.Variable {
			part.Text = "${Part}"
		}
		pattern += part.Text
	}
	return pattern
}

// withName finds the places whose name is one of some texts with these inputs, or else those where other inputs could
// make it so. NameAt returns nil for a place of another kind.
func (q *query) withName(nameAt func(tree.Cursor) *tree.Node, texts ...string) []location {
	// Of the names that fit, the one with most text of its own is the likeliest. One with none says nothing.
	ownText := func(at location) int { return closeness(nameAt(at.Cursor), texts...) }
	isCandidate := func(c tree.Cursor) bool { return nameAt(c) != nil && ownText(location{Cursor: c}) >= 0 }
	found, most := q.inResult(isCandidate), 1
	for _, at := range found {
		most = max(most, ownText(at))
	}
	if found = lists.Filter(found, func(at location) bool { return ownText(at) == most }); found == nil {
		found = q.inSource(isCandidate)
		slices.SortStableFunc(found, func(a, b location) int { return ownText(b) - ownText(a) })
	}
	for i, at := range found {
		switch {
		case ownText(at) == 0:
			found[i].fit = fitsAnyName
		case at.inSource:
			found[i].fit = fitsSource
		case nameAt(at.Cursor).IsScalar():
			found[i].fit = fitsName
		}
	}
	return found
}

// nameBefore matches the last word of a text if that is a name. It then has more than letters, or has a capital after
// a small letter, or stands where a sentence would have a capital.
var nameBefore = lazyRegexp(`(?:([^\s"'\[(]*(?:[\d_./-]|[a-z][A-Z])[^\s"'\])]*)|` +
	`(?:^|["':]|\bnamed?\s)\s*([a-z]+))["'\])]*\s*$`)

// takenNames returns the ways to read the name before "already exists". A terminal may have broken it in the middle,
// and it may be the end of an ARN.
func takenNames(before string) (names []string) {
	for _, text := range []string{before, unwrapped(before)} {
		if found := nameBefore().FindStringSubmatch(text); found != nil && !hasWord(commonWords, found[1]+found[2]) {
			name := found[1] + found[2]
			names = append(names, name, name[strings.LastIndex(name, ":")+1:], name[strings.LastIndex(name, "/")+1:])
		}
	}
	return lists.Distinct(names)
}
