package syntax

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// A locator finds the bytes that each YAML node covers; the library gives only a starting line and
// column. Nodes arrive in document order, so it passes over the text once.
type locator struct {
	text                 string
	offset, line, column int
	// end is the end of the last thing that was read.
	end int
}

// start returns the offset of a node, which is that of its tag or anchor if it has one.
func (l *locator) start(n *yaml.Node) int {
	text, at := l.text, l.offset
	for ; l.line < n.Line && at < len(text); at++ {
		if c := text[at]; (c <= '\r' || c >= utf8.RuneSelf) && endsLine(text, at) {
			l.line, l.column = l.line+1, 1
		}
	}
	for ; l.line == n.Line && l.column < n.Column && at < len(text); l.column++ {
		for at++; at < len(text) && !utf8.RuneStart(text[at]); {
			at++
		}
	}
	l.offset = at
	return at
}

// endsLine reports whether the byte at i is the last of a line break, as YAML 1.1 defines one.
func endsLine(text string, i int) bool {
	before := text[:i+1]
	return text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") ||
		strings.HasSuffix(before, "\u0085") || strings.HasSuffix(before, "\u2028") ||
		strings.HasSuffix(before, "\u2029")
}

const blanks = " \t\r\n"

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// skip passes blanks, comments, and words that start with one of the given characters.
func (l *locator) skip(at int, starts string) int {
	for at < len(l.text) {
		switch c := l.text[at]; {
		case isBlank(c) || c == ',':
			at++
		case c == '#':
			at = l.next(at, "\r\n")
		case strings.IndexByte(starts, c) >= 0:
			at = l.next(at, blanks)
		default:
			return at
		}
	}
	return at
}

// next returns the offset of the next of the given characters, or of the end of the text.
func (l *locator) next(at int, characters string) int {
	if found := strings.IndexAny(l.text[at:], characters); found >= 0 {
		return at + found
	}
	return len(l.text)
}

// loneTag is a tag with no name. The library's node does not record it.
const loneTag = "! "

// passScalar moves end past a scalar.
func (l *locator) passScalar(n *yaml.Node, start int) {
	text, at := l.text, start
	if n.Value == "" && n.Style == yaml.TaggedStyle {
		l.end = l.next(at, blanks)
		return
	}
	if n.Style&yaml.TaggedStyle != 0 || n.Anchor != "" || strings.HasPrefix(text[at:], loneTag) {
		at = l.skip(at, "!&")
	}
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		for at++; at < len(text) && text[at] != '"'; at++ {
			if text[at] == '\\' {
				at++
			}
		}
		at++
	case n.Style&yaml.SingleQuotedStyle != 0:
		for at < len(text) && text[at] == '\'' { // a doubled quote ends one stretch and starts the next
			at = l.next(at+1, "'") + 1
		}
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = l.passWords(l.next(at, "\r\n"), n.Value)
	case strings.HasPrefix(text[at:], n.Value):
		at += len(n.Value)
	default:
		at = l.passWords(at, n.Value)
	}
	l.end = min(at, len(text))
}

// passWords passes text that equals value, except for its blanks.
func (l *locator) passWords(at int, value string) int {
	for i := range len(value) {
		if !isBlank(value[i]) {
			for at < len(l.text) && isBlank(l.text[at]) {
				at++
			}
			at++
		}
	}
	return at
}

// open moves end into a list or map, and returns the bracket that will close it, or 0 if none will.
func (l *locator) open(n *yaml.Node, start int) (closer byte) {
	l.end = start
	if n.Style&yaml.FlowStyle == 0 {
		return 0
	}
	brackets := "{}"
	if n.Kind == yaml.SequenceNode {
		brackets = "[]"
	}
	// A single pair in a list, as in [a: b], is a map with no brackets.
	if at := l.skip(start, "!&"); at < len(l.text) && l.text[at] == brackets[0] {
		l.end = at + 1
		return brackets[1]
	}
	return 0
}

// close moves end past a closing bracket.
func (l *locator) close(closer byte) {
	if closer == 0 {
		return
	}
	if at := l.skip(l.end, ""); at < len(l.text) && l.text[at] == closer {
		l.end = at + 1
	}
}
