// Package source holds input files as text, and places within them.
package source

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// A File is an input as UTF-8 text with no byte order mark.
type File struct {
	// Name is the file as messages show it. Path is where it is, from which the files that it names are found.
	// They differ for a file at a git revision.
	Name, Path string
	Text       string
	// Sensitive files may hold secrets, so messages never quote their lines.
	Sensitive bool
	// Call is the macro call through which this text entered the template, or nil.
	Call *Call
	// Tree is the parsed text, a *tree.Node, if spans in this file belong to one. tree.PathAt reads it.
	Tree any

	lineStarts, checkpoints func() []int
}

// A Call is one use of a macro.
type Call struct {
	Macro string
	Span  Span
}

// NewFile returns a file with the given text.
func NewFile(name, text string) *File {
	return &File{
		Name: name, Path: name, Text: text,
		lineStarts:  sync.OnceValue(func() []int { return findLines(text) }),
		checkpoints: sync.OnceValue(func() []int { return findCheckpoints(text) }),
	}
}

// Through returns the same file as seen through a macro call, so that spans in it remember the call.
func (f *File) Through(call *Call) *File {
	view := *f
	view.Call = call
	return &view
}

// Span returns the bytes of the file from start up to, but not including, end.
func (f *File) Span(start, end int) Span {
	return Span{File: f, Start: uint32(start), End: uint32(end)}
}

// A Span is a range of bytes in a file. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End uint32
}

// Text returns the source text that the span covers.
func (s Span) Text() string {
	if s.File == nil {
		return ""
	}
	return s.File.Text[s.Start:s.End]
}

// Narrow returns the first occurrence of text within the span, or the whole span if there is none.
func (s Span) Narrow(text string) Span {
	if at := strings.Index(s.Text(), text); at >= 0 && text != "" {
		s.Start += uint32(at)
		s.End = s.Start + uint32(len(text))
	}
	return s
}

// Offset returns the byte at a line and a column, which count from 1. Past the end of a line, it is that end.
func (f *File) Offset(line, column int) int {
	starts := f.lineStarts()
	if line > len(starts) {
		return len(f.Text)
	}
	whole := f.Span(starts[max(line, 1)-1], 0).WholeLine()
	for at := range whole.Text() {
		if column--; column <= 0 {
			return int(whole.Start) + at
		}
	}
	return int(whole.End)
}

// Covers reports whether inner lies within the span.
func (s Span) Covers(inner Span) bool {
	return s.FileName() == inner.FileName() && s.File != nil && s.Start <= inner.Start && inner.End <= s.End
}

// AtEnd returns the empty span that follows the span.
func (s Span) AtEnd() Span { return Span{s.File, s.End, s.End} }

// Call returns the macro call through which the span's text entered the template, or nil.
func (s Span) Call() *Call {
	if s.File == nil {
		return nil
	}
	return s.File.Call
}

// FileName returns the name of the span's file, or "".
func (s Span) FileName() string {
	if s.File == nil {
		return ""
	}
	return s.File.Name
}

// Line returns the line on which the span starts, counting from 1, or 0 for the zero Span.
func (s Span) Line() int {
	if s.File == nil {
		return 0
	}
	return sort.SearchInts(s.File.lineStarts(), int(s.Start)+1)
}

// Column returns the character at which the span starts, counting from 1, or 0 for the zero Span.
func (s Span) Column() int {
	if s.File == nil {
		return 0
	}
	return s.File.charactersBetween(int(s.WholeLine().Start), int(s.Start)) + 1
}

// WholeLine returns the line on which the span starts, without its line break.
func (s Span) WholeLine() Span {
	starts, line := s.File.lineStarts(), s.Line()
	start, end := starts[line-1], len(s.File.Text)
	if line < len(starts) {
		end = starts[line]
	}
	return s.File.Span(start, start+len(strings.TrimRight(s.File.Text[start:end], "\r\n")))
}

// String returns file:line:column.
func (s Span) String() string {
	return fmt.Sprintf("%s:%d:%d", s.FileName(), s.Line(), s.Column())
}

// From names the span's line for a reader who is looking at other: "line 5", or "file:5" in another file.
func (s Span) From(other Span) string {
	if s.FileName() == other.FileName() {
		return fmt.Sprintf("line %d", s.Line())
	}
	return fmt.Sprintf("%s:%d", s.FileName(), s.Line())
}

func findLines(text string) []int {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	end := 0
	for line := range strings.Lines(text) {
		// A carriage return that no line feed follows ends a line too.
		for rest := strings.TrimSuffix(line, "\r\n"); strings.Contains(rest, "\r"); {
			at := strings.IndexByte(rest, '\r') + 1
			starts, line, rest, end = append(starts, end+at), line[at:], rest[at:], end+at
		}
		end += len(line)
		if strings.HasSuffix(line, "\n") {
			starts = append(starts, end)
		}
	}
	return starts
}

// checkpointGap keeps a column cheap to find even when the whole file is one line.
const checkpointGap = 1024

// findCheckpoints returns the number of characters before each multiple of checkpointGap.
func findCheckpoints(text string) []int {
	checkpoints := []int{0}
	for end, count := checkpointGap, 0; end <= len(text); end += checkpointGap {
		count += countCharacters(text[end-checkpointGap : end])
		checkpoints = append(checkpoints, count)
	}
	return checkpoints
}

func (f *File) charactersBetween(start, end int) int {
	if end-start < checkpointGap {
		return countCharacters(f.Text[start:end])
	}
	before := func(offset int) int {
		block := offset / checkpointGap
		return f.checkpoints()[block] + countCharacters(f.Text[block*checkpointGap:offset])
	}
	return before(end) - before(start)
}

// countCharacters counts first bytes, so text may begin or end inside a character.
func countCharacters(text string) (count int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// SameText reports whether two texts are equal but for the kind of line break, which a checkout can change.
func SameText(a, b string) bool {
	return a == b || strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}
