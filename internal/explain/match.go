package explain

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// Tools wrap a message anywhere, even within a word, and draw boxes around it.
// So text and patterns are compared with all white space and box drawing squeezed out.

func isFiller(r rune) bool {
	return unicode.IsSpace(r) || r == '|' || '\u2500' <= r && r <= '\u259f' || r == '\u200b'
}

// A squeezed is a text in lower case with no filler, which remembers the way back.
type squeezed struct {
	original, text string
	offsets        []int32 // in original, for each byte of text
}

func squeeze(original string) squeezed {
	text, offsets := make([]byte, 0, len(original)), make([]int32, 0, len(original))
	for at, r := range original {
		switch {
		case isFiller(r):
			continue
		case r == '‘' || r == '’':
			r = '\''
		case r >= utf8.RuneSelf:
			r = '?'
		}
		text = append(text, byte(unicode.ToLower(r)))
		offsets = append(offsets, int32(at))
	}
	return squeezed{original, string(text), offsets}
}

func (s squeezed) holdsAll(pieces []string) bool {
	return !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(s.text, piece) })
}

// between returns the original of text[start:end], with its lines joined.
func (s squeezed) between(start, end int) string {
	if start == end {
		return ""
	}
	_, size := utf8.DecodeRuneInString(s.original[s.offsets[end-1]:])
	var joined strings.Builder
	for line := range strings.Lines(s.original[s.offsets[start] : int(s.offsets[end-1])+size]) {
		joined.WriteString(strings.TrimFunc(line, isFiller))
	}
	return joined.String()
}

// gapKinds gives the expression for a gap, and whether the gap's text tells one fault from another of its kind.
func gapKinds(name string) (expression string, identifies bool) {
	const word = `[\w:./&${}*-]`
	switch name {
	case "n":
		return `-?\d+`, true
	case "count":
		return `\d+`, false
	case "function":
		return `fn::[a-z0-9]+|ref`, true
	case "pseudo":
		return `aws::[a-z]+`, true
	case "policy":
		return `deletionpolicy|updatereplacepolicy`, true
	case "kind":
		return `resource|parameter|outputs?|mappings?|condition`, false
	case "key":
		return `[^']*`, true
	case "names", "ids":
		return `[^\]]+`, true
	case "path":
		return `[^\[\]]+`, false
	case "top", "second", "map":
		return `[\w.*-]*`, true
	case "macro":
		return `(?:\d{12}::|aws::|::)?[\w-]+`, true
	case "type", "section", "property", "keyword", "owner", "verb", "action":
		return word + `+`, false
	}
	return word + `+`, true
}

// longestGap bounds what a gap may hold.
const longestGap = 8000

// A match is a known message with its gaps filled in.
type match struct {
	*message
	gaps []gap
	// start and end are its first and last byte in pasted, the text that it was found in.
	pasted     string
	start, end int
}

type gap struct{ name, text string }

// gap returns the text of the first of the named gaps that the message has.
func (m match) gap(names ...string) string {
	for _, g := range m.gaps {
		if slices.Contains(names, g.name) {
			return g.text
		}
	}
	return ""
}

// fill puts the gaps' texts, each shortened, into one of the message's strings.
func (m match) fill(text string) string {
	var pairs []string
	for _, g := range m.gaps {
		pairs = append(pairs, "<"+g.name+">", shorten(g.text))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func shorten(text string) string {
	return diag.Shorten(text, lang.MaxNameLength, "...")
}

// splitPattern returns a message's literal pieces, squeezed, and the names of the gaps between them.
func splitPattern(text string) (pieces, gaps []string) {
	for rest, more := strings.TrimSuffix(text, "."), true; more; {
		var piece, name string
		piece, rest, more = strings.Cut(rest, "<")
		pieces = append(pieces, squeeze(piece).text)
		if more {
			name, rest, _ = strings.Cut(rest, ">")
			gaps = append(gaps, name)
		}
	}
	return pieces, gaps
}

// A matcher finds known messages. It compiles a pattern only when a text holds all of its pieces.
type matcher struct {
	patterns []*compiledMessage
	// isName reports whether the template has a name, which decides whether a line break is within one.
	isName func(string) bool
}

type compiledMessage struct {
	*message
	pieces, gaps []string
	compiled     *regexp.Regexp
}

func newMatcher(isName func(string) bool) *matcher {
	m := &matcher{isName: isName}
	for _, topic := range topics() {
		for i := range topic.messages {
			pieces, gaps := splitPattern(topic.messages[i].pattern())
			m.patterns = append(m.patterns, &compiledMessage{message: &topic.messages[i], pieces: pieces, gaps: gaps})
		}
	}
	return m
}

// isLast reports whether a gap ends the pattern.
func (p *compiledMessage) isLast(gap int) bool { return gap == len(p.gaps)-1 && p.pieces[gap+1] == "" }

func (p *compiledMessage) regexp() *regexp.Regexp {
	if p.compiled == nil {
		expression := regexp.QuoteMeta(p.pieces[0])
		for i, name := range p.gaps {
			kind, _ := gapKinds(name)
			if p.isLast(i) { // nothing but white space ends it, and that is gone
				kind = "."
			}
			expression += "((?U)" + kind + ")" + regexp.QuoteMeta(p.pieces[i+1])
		}
		p.compiled = regexp.MustCompile(expression)
	}
	return p.compiled
}

// find returns the known messages in a text, in order.
func (m *matcher) find(original string) (found []match) {
	text := squeeze(original)
	for _, p := range m.patterns {
		if !text.holdsAll(p.pieces) {
			continue
		}
		for _, at := range p.regexp().FindAllStringSubmatchIndex(text.text, mostFindings) {
			next := match{message: p.message, pasted: original, start: int(text.offsets[at[0]]), end: int(text.offsets[at[1]-1])}
			overlaps := func(other match) bool {
				return other.traits&vague <= p.traits&vague && other.start <= next.end && next.start <= other.end
			}
			goesOn := p.traits&bare != 0 && at[1] < len(text.text) && tree.IsAlphanumeric(text.text[at[1]:at[1]+1]) &&
				!strings.Contains(original[next.end:text.offsets[at[1]]], "\n")
			if at[1]-at[0] <= longestGap && !goesOn && !slices.ContainsFunc(found, overlaps) {
				next.gaps = m.gapsAt(p, text, at)
				found = append(found, next)
			}
		}
	}
	if slices.ContainsFunc(found, func(m match) bool { return m.traits&vague == 0 }) {
		found = slices.DeleteFunc(found, func(m match) bool { return m.traits&vague != 0 })
	} else if len(found) > 1 {
		return found[:1]
	}
	slices.SortStableFunc(found, func(a, b match) int { return a.start - b.start })
	return found
}

func (m *matcher) gapsAt(p *compiledMessage, text squeezed, at []int) (gaps []gap) {
	for i, name := range p.gaps {
		value := text.between(at[2*i+2], at[2*i+3])
		if p.isLast(i) {
			value = m.wordAt(text.original[text.offsets[at[2*i+2]]:])
		}
		if account, bare, ok := strings.Cut(value, "::"); ok && name == "macro" && account != "AWS" {
			value = bare
		}
		gaps = append(gaps, gap{name, value})
	}
	return gaps
}

// wordAt returns the word that starts a text. It goes on past a line break if that makes a known name.
func (m *matcher) wordAt(text string) string {
	const mostLines = 8
	word, joined := "", ""
	for range mostLines {
		end := strings.IndexFunc(text+" ", func(r rune) bool { return isFiller(r) || strings.ContainsRune(`"',;()[]\`, r) })
		joined += text[:end]
		if whole := strings.TrimRight(joined, ".:"); word == "" || m.isName(whole) || strings.Contains(word, "::") && strings.HasSuffix(joined, ".") {
			word = whole
		}
		rest := strings.TrimLeftFunc(text[end:min(len(text), end+longestGap)], isFiller)
		if !strings.Contains(text[end:min(len(text), end+longestGap)-len(rest)], "\n") {
			break
		}
		text = rest
	}
	return word
}
