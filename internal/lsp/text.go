package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cfnx/cfnx/transform"
)

// An encoding returns how many units of a position a character takes.
type encoding func(rune) int

var (
	inUTF8       encoding = utf8.RuneLen
	inUTF16      encoding = utf16.RuneLen
	inCodePoints encoding = func(rune) int { return 1 }
)

const byteOrderMark = "\ufeff"

// A text is one version of a file. It never changes.
type text struct {
	content string
	// starts are the offsets of the lines.
	starts []int
}

func newText(content string) *text {
	t := &text{content, make([]int, 1, strings.Count(content, "\n")+1)}
	for i := range len(content) {
		if content[i] == '\n' || content[i] == '\r' && !strings.HasPrefix(content[i+1:], "\n") {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

// offsetOf returns the byte at a position. Past the end of a line or of the text, it is that end.
func (t *text) offsetOf(p position, unitsOf encoding) int {
	if p.Line >= len(t.starts) {
		return len(t.content)
	}
	start := t.starts[max(p.Line, 0)]
	for at, character := range t.content[start:] {
		if p.Character -= unitsOf(character); p.Character < 0 || character == '\n' || character == '\r' {
			return start + at
		}
	}
	return len(t.content)
}

func (t *text) positionOf(offset int, unitsOf encoding) (p position) {
	p.Line = sort.SearchInts(t.starts, offset+1) - 1
	for _, character := range t.content[t.starts[p.Line]:offset] {
		p.Character += unitsOf(character)
	}
	return p
}

// marks returns 1 for a line that starts with a byte order mark. An editor may count that, and cfnx does not.
func (t *text) marks(line int) int {
	if line == 0 && strings.HasPrefix(t.content, byteOrderMark) {
		return 1
	}
	return 0
}

// offsetAt returns the byte at a line and a column as cfnx counts them.
func (t *text) offsetAt(line, column int) int {
	return t.offsetOf(position{line - 1, column - 1 + t.marks(line-1)}, inCodePoints)
}

// placeOf is the inverse of offsetAt.
func (t *text) placeOf(offset int) transform.Position {
	p := t.positionOf(offset, inCodePoints)
	return transform.Position{Line: p.Line + 1, Column: p.Character + 1 - t.marks(p.Line)}
}

// movesTo returns a function that gives, for an offset, that of the same text in another version.
// An offset within what was replaced goes to the start of the replacement. IsEnd says that it ends a range.
func (t *text) movesTo(other *text) func(offset int, isEnd bool) int {
	var edits []udiff.Edit
	if t != other {
		edits = udiff.Strings(t.content, other.content)
	}
	return func(offset int, isEnd bool) int {
		growth := 0
		for _, edit := range edits {
			if offset < edit.End || offset == edit.Start && isEnd {
				return min(offset, edit.Start) + growth
			}
			growth += len(edit.New) - (edit.End - edit.Start)
		}
		return offset + growth
	}
}
