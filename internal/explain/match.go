package explain

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// Tools wrap a message anywhere, even within a word, and draw boxes around it.
// So texts and patterns are compared without their white space and box drawing.

func isFiller(r rune) bool {
	return unicode.IsSpace(r) || r == '|' || '\u2500' <= r && r <= '\u259f' || r == '\u200b'
}

// A squeezed is a text in lower case with no filler, which keeps its positions in the original.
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

func (s squeezed) contains(pieces ...string) bool {
	return !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(s.text, piece) })
}

// between returns the original of text[start:end], with its lines joined.
func (s squeezed) between(start, end int) string {
	if start == end {
		return ""
	}
	_, size := utf8.DecodeRuneInString(s.original[s.offsets[end-1]:])
	return unwrapped(s.original[s.offsets[start] : int(s.offsets[end-1])+size])
}

// unwrapped joins the lines of a text, without the filler at their ends.
func unwrapped(text string) string {
	trim := func(line string) string { return strings.TrimFunc(line, isFiller) }
	return strings.Join(lists.Map(strings.Split(text, "\n"), trim), "")
}

// A gap is a variable part of a message, such as <name>, with the text that fills it.
type gap struct{ name, text string }

// maxGapLength limits the text of a gap.
const maxGapLength = 8000

// identifies reports whether the gap's text tells one fault from another of the same kind.
func (g gap) identifies() bool {
	general := []string{
		"count", "kind", "path", "type", "section", "property", "keyword", "owner", "verb", "action", "stack",
	}
	return !slices.Contains(general, g.name)
}

// gapExpression returns the regular expression for a gap's text.
func gapExpression(name string) string {
	switch name {
	case "n":
		return `-?\d+`
	case "count":
		return `\d+`
	case "function":
		return `fn::[a-z0-9]+|ref`
	case "pseudo":
		return `aws::[a-z]+`
	case "policy":
		return `deletionpolicy|updatereplacepolicy`
	case "kind":
		return `resource|parameter|outputs?|mappings?|condition`
	case "key":
		return `[^']*`
	case "names", "ids":
		return `[^\]]+`
	case "path":
		return `[^\[\]]+`
	case "top", "second", "map":
		return `[\w.*-]*`
	case "macro":
		return `(?:\d{12}::|aws::|::)?[\w-]+`
	}
	return `[\w:./&${}*-]+`
}

// A match is a known message with its gaps filled in.
type match struct {
	pattern
	gaps []gap
	// start and end are its first and last byte in pasted, the text that it was found in.
	pasted     string
	start, end int
}

// gap returns the text of the first of the named gaps that the message has.
func (m match) gap(names ...string) string {
	for _, g := range m.gaps {
		if slices.Contains(names, g.name) {
			return g.text
		}
	}
	return ""
}

// after returns the start of the text that follows the message.
func (m match) after(maxLength int) string {
	return m.pasted[m.end+1 : min(len(m.pasted), m.end+maxLength)]
}

// fill puts the gaps' texts, passed through format, into one of the message's strings.
func (m match) fill(text string, format func(string) string) string {
	var pairs []string
	for _, g := range m.gaps {
		pairs = append(pairs, "<"+g.name+">", format(g.text))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func shorten(text string) string { return diag.Shorten(text, lang.MaxNameLength, "...") }

// A pattern is a known message, split into its literal pieces (squeezed) and the names of the gaps between them.
type pattern struct {
	*message
	pieces, names []string
	// regexp is compiled only when a text contains all of the pieces.
	regexp *regexp.Regexp
}

func newPatterns() (patterns []*pattern) {
	for _, m := range allMessages() {
		parts := strings.Split(strings.TrimSuffix(m.stem(), "."), "<")
		p := &pattern{message: &m, pieces: []string{squeeze(parts[0]).text}}
		for _, part := range parts[1:] {
			name, piece, _ := strings.Cut(part, ">")
			p.names, p.pieces = append(p.names, name), append(p.pieces, squeeze(piece).text)
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// isLast reports whether a gap ends the pattern.
func (p *pattern) isLast(gap int) bool { return gap == len(p.names)-1 && p.pieces[gap+1] == "" }

// findAll returns the positions of the pattern and its gaps in a text.
func (p *pattern) findAll(text squeezed) [][]int {
	if !text.contains(p.pieces...) {
		return nil
	}
	if p.regexp == nil {
		expression := regexp.QuoteMeta(p.pieces[0])
		for i, name := range p.names {
			gap := gapExpression(name)
			if p.isLast(i) { // only white space ends it, and the text has none
				gap = "."
			}
			expression += "((?U)" + gap + ")" + regexp.QuoteMeta(p.pieces[i+1])
		}
		p.regexp = regexp.MustCompile(expression)
	}
	return p.regexp.FindAllStringSubmatchIndex(text.text, maxReports)
}

// findMessages returns the known messages in a text, in order: either those that quote a nested stack, or the others.
func (s *search) findMessages(pasted string, quoting bool) (found []match) {
	text := squeeze(pasted)
	for _, p := range s.patterns {
		if p.is(quotes) != quoting {
			continue
		}
		for _, at := range p.findAll(text) {
			m := match{pattern: *p, pasted: pasted, start: int(text.offsets[at[0]]), end: int(text.offsets[at[1]-1])}
			overlaps := func(other match) bool {
				return (p.is(vague) || !other.is(vague)) && other.start <= m.end && m.start <= other.end
			}
			continues := p.is(endsLine) && at[1] < len(text.text) && tree.IsAlphanumeric(text.text[at[1]:at[1]+1]) &&
				!strings.Contains(pasted[m.end:text.offsets[at[1]]], "\n")
			if at[1]-at[0] <= maxGapLength && !continues && !slices.ContainsFunc(found, overlaps) {
				m.gaps = s.gapsAt(p, text, at)
				found = append(found, m)
			}
		}
	}
	specific := lists.Filter(found, func(m match) bool { return !m.is(vague) })
	slices.SortStableFunc(specific, func(a, b match) int { return a.start - b.start })
	return firstNonEmpty(specific, found[:min(len(found), 1)])
}

func (s *search) gapsAt(p *pattern, text squeezed, at []int) (gaps []gap) {
	for i, name := range p.names {
		value := text.between(at[2*i+2], at[2*i+3])
		if p.isLast(i) {
			value = s.wordAt(text.original[text.offsets[at[2*i+2]]:])
		}
		if account, macro, ok := strings.Cut(value, "::"); ok && name == "macro" && account != "AWS" {
			value = macro
		}
		gaps = append(gaps, gap{name, value})
	}
	return gaps
}

// wordAt returns the word that starts a text. It continues past a line break if that makes a known name.
func (s *search) wordAt(text string) string {
	const maxLines = 8
	isSeparator := func(r rune) bool { return isFiller(r) || strings.ContainsRune(`"',;()[]\`, r) }
	word, joined := "", ""
	for range maxLines {
		end := strings.IndexFunc(text+" ", isSeparator)
		joined += text[:end]
		whole := strings.TrimRight(joined, ".:")
		if word == "" || s.isName(whole) || strings.HasSuffix(word, "-") ||
			strings.Contains(word, "::") && strings.HasSuffix(joined, ".") {
			word = whole
		}
		after := text[end:min(len(text), end+maxGapLength)]
		text = strings.TrimLeftFunc(after, isFiller)
		if !strings.Contains(after[:len(after)-len(text)], "\n") {
			break
		}
	}
	return word
}
