package paramfile

import (
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

const blanks = " \t\r\n"

// isName accepts more than a parameter's name, so that the engine can suggest a fix for a misspelt one.
func isName(text string) bool { return tree.IsName(text, "_-") && text[0] != '-' }

// A word is KEY=VALUE or ParameterKey=KEY,ParameterValue=VALUE. One that is neither has no name.
type word struct {
	name string
	// written is the value with its quotes and escapes.
	written string
	// long marks the second form, and previous its variant with UsePreviousValue.
	long, previous bool
}

// splitWord cuts text at the end of its name, and takes all the rest for the value.
func splitWord(text string) (w word) {
	name, value, found := strings.Cut(text, "=")
	if key, form, _ := strings.Cut(value, ","); name == "ParameterKey" {
		if rest, ok := strings.CutPrefix(form, "ParameterValue="); ok {
			name, value, w.long = key, rest, true
		} else if rest, ok := strings.CutPrefix(form, "UsePreviousValue="); ok {
			name, value, w.previous = key, rest, true
		}
	}
	name = unquote(name)
	if !found || !isName(name) {
		return word{written: text}
	}
	w.name, w.written = name, value
	return w
}

// cutWord returns the first word of text, which starts with one.
func cutWord(text string) (w word, rest string) {
	length := indexUnescaped(text, blanks)
	w = splitWord(text[:length])
	start := length - len(w.written)
	end := start + max(len(w.written), quotedEnd(text[start:]))
	if w.name == "" && end > len(w.written) { // all of "KEY=VALUE" is in quotes
		return splitWord(text[1 : end-1]), strings.TrimLeft(text[end:], blanks)
	}
	w.written = text[start:end]
	return w, strings.TrimLeft(text[end:], blanks)
}

// indexUnescaped returns the offset of the first of the characters that no backslash escapes, or len(text).
func indexUnescaped(text, characters string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(characters, text[i]) >= 0 {
			return i
		}
	}
	return len(text)
}

// quotedEnd returns the length of the quoted string that text starts with, or 0 if there is none.
func quotedEnd(text string) int {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return 0
	}
	if closing := 1 + indexUnescaped(text[1:], text[:1]); closing < len(text) {
		return closing + 1
	}
	return 0
}

func unquote(text string) string {
	// Without the second test, a backslash at the end of a Windows path would hide the closing quote.
	if len(text) >= 2 && (quotedEnd(text) == len(text) ||
		text[0] == '\'' && strings.IndexByte(text[1:], '\'') == len(text)-2) {
		return text[1 : len(text)-1]
	}
	return text
}

// unescape undoes the escapes that the SAM CLI knows. Any other backslash is part of the value.
func unescape(text string) string {
	for _, escape := range []string{`\ `, `\"`, `\'`} {
		text = strings.ReplaceAll(text, escape, escape[1:])
	}
	return text
}

// A finder locates the successive parts of a string in its source, where escapes may have changed them.
type finder struct{ rest source.Span }

// find returns the next occurrence of text, or else an empty span at the current position.
func (f *finder) find(text string) source.Span {
	const maxDistance = 4096 // keeps many failed searches cheap
	window := f.rest
	window.End = min(window.End, window.Start+uint32(len(text))+maxDistance)
	found := window.Narrow(text)
	if found.Text() != text {
		found.End = found.Start
	}
	f.rest.Start = found.End
	return found
}

// entry returns a word in the form that the API has for a parameter.
func (f *finder) entry(w word, value string) *tree.Node {
	nameAt := tree.Origin{Span: f.find(w.name)}
	valueKey := "ParameterValue"
	if w.previous {
		valueKey = "UsePreviousValue"
	}
	f.find("=")
	valueAt := tree.Origin{Span: f.find(w.written)}
	return tree.NewMap([]tree.Member{
		{Key: tree.NewString("ParameterKey", nameAt), Value: tree.NewString(w.name, nameAt)},
		{Key: tree.NewString(valueKey, valueAt), Value: tree.NewString(value, valueAt)},
	}, nameAt)
}

// bareLine drops what may surround the words of a line that was copied from a script.
func bareLine(line string) string {
	for _, prefix := range []string{"export", "--parameter-overrides", "--parameters"} {
		if rest, ok := strings.CutPrefix(line, prefix); ok && indexUnescaped(rest, blanks) == 0 {
			line = rest
		}
	}
	if rest, ok := strings.CutSuffix(line, `\`); ok && strings.TrimRight(rest, blanks) != rest {
		line = rest
	}
	return strings.Trim(line, blanks)
}

func isAssignment(line string) bool {
	line = bareLine(line)
	return line == "" || wordsOfLine(line) != nil
}

// isComment reports whether the rest of a line is a comment. The sign before a number, as in "Team #1", is text.
func isComment(rest string) bool {
	return rest[0] == '#' && (len(rest) == 1 || rest[1] < '0' || rest[1] > '9')
}

// wordsOfLine reads a line as several words if each has a name, and otherwise as one whose value has spaces.
func wordsOfLine(line string) (words []word) {
	for rest := line; rest != "" && !isComment(rest) && len(words) <= maxValues; {
		var w word
		w, rest = cutWord(rest)
		if w.name == "" {
			return wholeLine(line)
		}
		words = append(words, w)
	}
	return words
}

func wholeLine(line string) []word {
	name, value, found := strings.Cut(line, "=")
	value = strings.TrimLeft(value, blanks)
	for i := max(1, quotedEnd(value)); i < len(value); i++ {
		if value[i-1] == ' ' && isComment(value[i:]) {
			value = strings.TrimRight(value[:i], blanks)
		}
	}
	if w := splitWord(strings.TrimRight(name, blanks) + "=" + value); found && w.name != "" {
		return []word{w}
	}
	return nil
}

// wholeLineKey is the member of an entry that holds params.Given.WholeLine.
const wholeLineKey = "whole line"

// readLines reads KEY=VALUE lines as a list of entries.
func readLines(file *source.File, diags *diag.Collector) *tree.Node {
	var entries []*tree.Node
	for line := range lines(file) {
		text := bareLine(line.Text())
		words := wordsOfLine(text)
		if text != "" && words == nil {
			diags.Add(diag.Errorf(diag.ParameterFile, line, "this line is not KEY=VALUE, as the first one is").
				Helpf("a value of several lines needs a JSON or YAML file"))
			return nil
		}
		places, whole := finder{line}, (*tree.Node)(nil)
		// Quotes, the long form and the syntax of a script each show that spaces separate the words.
		if len(words) > 1 && text == line.Text() && strings.HasPrefix(text, words[0].name+"=") &&
			quotedEnd(words[0].written) == 0 {
			for _, w := range wholeLine(text) {
				whole = tree.NewString(w.written, tree.Origin{Span: line})
			}
		}
		for i, w := range words {
			if len(entries) == maxValues {
				diags.Add(tooManyValues(line))
				return nil
			}
			entry := places.entry(w, lineValue(w))
			if i > 0 {
				entry = entry.With(wholeLineKey, whole)
			}
			entries = append(entries, entry)
		}
	}
	return tree.NewList(entries, tree.Origin{Span: file.Span(0, 0)})
}

func lineValue(w word) string {
	value := unquote(w.written)
	if value != w.written && w.written[0] == '"' {
		value = unescape(value)
	}
	if w.long { // the AWS CLI's shorthand needs commas escaped, and a shell needs that escape escaped
		value = strings.ReplaceAll(strings.ReplaceAll(value, `\\,`, ","), `\,`, ",")
	}
	return value
}
