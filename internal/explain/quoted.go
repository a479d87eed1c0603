package explain

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// commonWords are keys and values of templates that messages also use as plain words.
const commonWords = "action amazon aws code description error id message name parameter properties " +
	"resource service status string template true false type value"

// boilerplate is what CloudFormation and the SDKs put around the message of a service. The first group has the
// status code, the error code, the request id and the like.
var boilerplate = lazyRegexp(`\((Service|RequestToken|SDK\s+Attempt\s+Count):[^()]*|` +
	`Resource\s+handler\s+returned\s+message|(?i:status\s*code:\s*\d+,\s*request\s*id:\s*[\w-]*)`)

// ownWords returns the start of a text without its boilerplate, whose words are keys and values in templates too.
func ownWords(text string) string {
	return boilerplate().ReplaceAllString(text[:min(len(text), maxHead)], " ")
}

// A quotation has the words of a text, their parts and each two in a row, with the position of the first mention.
type quotation map[string]int

func plainWord(word string) string { return strings.TrimRight(strings.ToLower(word), "s.:") }

func quotationOf(text string) quotation {
	said, words := quotation{}, wordsOf(text)
	for i, word := range slices.Backward(words) {
		parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(".:/#=`", r) })
		pair := strings.Join(words[i:min(i+2, len(words))], "")
		for _, form := range append(parts, word, pair, strings.TrimPrefix(word, "Amazon")) {
			said[plainWord(form)] = i
		}
	}
	for word := range strings.SplitSeq(commonWords+" ", " ") {
		delete(said, plainWord(word))
	}
	return said
}

// weight says how strongly the text points to a name. One that is no plain word counts most, and then an early one.
func (said quotation) weight(name string) int {
	const plain, distinctive = 1000, 4000
	switch at, isSaid := said[plainWord(name)]; {
	case !isSaid || len(name) < 3 || len(name) == 3 && unicode.IsDigit(rune(name[0])): // such as a status code
		return 0
	case strings.ContainsFunc(name[1:], func(r rune) bool { return !unicode.IsLower(r) }):
		return distinctive - at/4
	default:
		return plain - at/4
	}
}

// quotedIn returns the places of the result that pass a test, and whose keys and values a text repeats most.
// A value tells more than a key. A place gains from its entry's id, type and service, and from a fault that it has.
func (q *query) quotedIn(text string, passes func(tree.Cursor) bool) (best []location) {
	said, whole, most := quotationOf(ownWords(text)), quotationOf(text), 1
	names := lists.Filter(wordsOf(ownWords(text)), func(w string) bool {
		return strings.ContainsAny(strings.Trim(w, ":"), "-:/")
	})
	for _, at := range q.inResult(func(c tree.Cursor) bool { return len(c.Path) > 1 && passes(c) }) {
		entry := q.indexes.Member(q.Template.Get(at.Path[0].Key), at.Path[1].Key)
		kind := entry.Value.Get("Type").Text()
		service, _, _ := strings.Cut(strings.TrimPrefix(kind, "AWS::"), "::")
		score := 4*said.weight(at.Key.Text()) + 5*said.weight(valueAmong(names, at.Node))
		if len(at.Path) > 2 && (score == 0 || at.Node == entry.Value.Get("Type") || at.Path.HasKey("Ref")) ||
			len(at.Path) == 2 && score > 0 && !hasWord(text, entry.Name()) { // AWS keeps the letter case of an id
			continue
		}
		score += 2*said.weight(entry.Name()) + said.weight(kind) + whole.weight(service)/2
		if score > 0 && len(q.faultsIn(at)) > 0 {
			score += score / 2
		}
		if score > most {
			best, most = []location{at}, score
		} else if score == most {
			best = append(best, at)
		}
	}
	return best
}

// valueAmong returns a value's text, or the name that fits what is known of it or that its dynamic reference holds.
func valueAmong(names []string, value *tree.Node) string {
	if !value.IsFunction() && !strings.Contains(value.Text(), tree.DynamicPrefix) {
		return value.Text()
	}
	pattern := cmp.Or(value.Text(), patternOf(value))
	for _, name := range names {
		if _, fits := fit(pattern, name); fits && 3*literalLength(pattern) >= len(name) &&
			(value.IsScalar() || mayGive(value, name)) ||
			strings.Contains(pattern, name+"}}") || strings.Contains(pattern, name+":") {
			return name
		}
	}
	return ""
}

// faultsIn returns what validation finds within a location of the expanded template.
func (q *query) faultsIn(at location) []*diag.Diagnostic {
	return lists.Filter(q.diagnostics(), func(d *diag.Diagnostic) bool {
		return d.StopsDeployment() && (d.ExpandedPath().HasPrefix(at.Path) || at.Node.Span().Covers(d.Span()))
	})
}

// quoted finds what a message and the words after it name. A terminal may have broken those in the middle.
func quoted(q *query, m match) []location {
	after := m.after(maxHead / 4)
	text := m.gap("key", "name", "id") + " " + after + " " + unwrapped(after)
	return q.quotedIn(text, func(tree.Cursor) bool { return true })
}

// ssmParameters finds the values that have a key which the message lists, or else the parameters that take a key.
func ssmParameters(q *query, m match) []location {
	listed, _, _ := strings.Cut(m.after(maxHead), "]")
	keys := splitList(strings.TrimLeft(unwrapped(listed), " :["))
	hasKey := func(c tree.Cursor) bool { return slices.Contains(keys, valueAmong(keys, c.Node)) }
	return firstNonEmpty(q.inResult(hasKey), lists.Filter(q.atShape("Parameters", "*"), func(at location) bool {
		return strings.HasPrefix(at.Node.Get("Type").Text(), "AWS::SSM::")
	}))
}
