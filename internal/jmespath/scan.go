package jmespath

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	maxLength = 1 << 20
	// maxTokens also bounds recursion that needs no brackets, as in !!!a and a[*][*][*].
	maxTokens = 10_000
)

const (
	digits       = "0123456789"
	quotes       = "\"'`"
	openers      = "([{"
	closers      = ")]}"
	operators    = ".*,:@|&!<>=?"
	quoteKeyHelp = `put a key in double quotes unless it is a plain name: "my-key"`
)

// A token is a name, a number, quoted text or one character of punctuation.
type token struct {
	text   string
	offset int
}

func (t token) startsWith(chars string) bool {
	return t.text != "" && strings.IndexByte(chars, t.text[0]) >= 0
}

func (t token) isName() bool   { return t.text != "" && isLetter(t.text[0]) }
func (t token) isNumber() bool { return t.startsWith("-" + digits) }
func (t token) isAtom() bool   { return t.isName() || t.isNumber() || t.startsWith(quotes+"@") }

func isLetter(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// A scan is the result of one pass over an expression before the library parses it. The pass refuses input on
// which the library would overflow the stack, panic, parse wrongly or give an error without a position. It also
// keeps the details that the library's syntax tree drops.
type scan struct {
	tokens []token
	// masked is the expression with each literal blanked out, at the same length.
	masked []byte
	// literals and calls (the names of functions) are in the order written.
	literals []*tree.Node
	calls    []token
	open     []token
}

func scanExpression(expression string) (*scan, *Error) {
	if len(expression) > maxLength {
		return nil, errorAt(nowhere, "the expression is longer than the limit of %d MB", maxLength>>20)
	}
	s := &scan{masked: []byte(expression)}
	var previous token
	for rest := expression; ; rest = rest[len(previous.text):] {
		rest = strings.TrimLeft(rest, " \t\r\n")
		if rest == "" {
			break
		}
		offset := len(expression) - len(rest)
		length, closed := tokenLength(rest)
		switch {
		case !closed:
			return nil, errorAt(offset, "the quote %c is never closed", rest[0])
		case len(s.tokens) == maxTokens:
			return nil, errorAt(offset, "the expression has more than the limit of %d tokens", maxTokens)
		}
		next := token{rest[:length], offset}
		if err := s.add(previous, next); err != nil {
			return nil, err
		}
		previous = next
	}
	if len(s.tokens) == 0 {
		return nil, errorAt(nowhere, "the expression is empty").withHelp(`"@" selects the whole document`)
	}
	if len(s.open) > 0 {
		last := s.open[len(s.open)-1]
		return nil, errorAt(last.offset, "%q is never closed", last.text)
	}
	return s, nil
}

// tokenLength measures the token at the start of text; closed is false if a quote has no end.
func tokenLength(text string) (length int, closed bool) {
	start := token{text: text}
	_, length = utf8.DecodeRuneInString(text)
	switch {
	case start.startsWith(quotes):
		for ; length < len(text) && text[length] != text[0]; length++ {
			if text[length] == '\\' {
				length++
			}
		}
		return length + 1, length < len(text)
	case start.isName() || start.isNumber():
		for length < len(text) && (isDigit(text[length]) || start.isName() && isLetter(text[length])) {
			length++
		}
	}
	return length, true
}

func (s *scan) add(previous, t token) *Error {
	s.tokens = append(s.tokens, t)
	switch {
	case t.text == "(" && previous.isName():
		s.calls = append(s.calls, previous)
	case (t.isAtom() || t.startsWith("({")) && (previous.isAtom() || previous.startsWith(closers+"*")),
		t.text == ")" && previous.text == ",":
		return unexpected(previous, t)
	}
	switch {
	case t.startsWith(quotes):
		return s.addQuoted(t)
	case t.startsWith(openers):
		s.open = append(s.open, t)
		if len(s.open) > limit.Depth {
			return errorAt(t.offset, "the expression nests deeper than the limit of %d levels", limit.Depth)
		}
	case t.startsWith(closers):
		last := len(s.open) - 1
		if last < 0 || strings.Index(openers, s.open[last].text) != strings.Index(closers, t.text) {
			return unexpected(previous, t)
		}
		s.open = s.open[:last]
	case t.isNumber():
		if _, err := strconv.Atoi(t.text); err != nil {
			return unexpected(previous, t)
		}
	case !t.isName() && !t.startsWith(operators):
		return unexpected(previous, t)
	}
	return nil
}

func (s *scan) addQuoted(t token) *Error {
	quote, content := t.text[:1], t.text[1:len(t.text)-1]
	if quote == `"` {
		_, err := syntax.ParseJSON(t.text, tree.Origin{})
		return notJSON(t, "the quoted key", err, "")
	}
	copy(s.masked[t.offset+1:], strings.Repeat(" ", len(content)))
	content = strings.ReplaceAll(content, `\`+quote, quote)
	if quote == "'" {
		s.literals = append(s.literals, tree.NewString(content, tree.Origin{}))
		return nil
	}
	value, err := syntax.ParseJSON(content, tree.Origin{})
	s.masked[t.offset+1] = '0'
	s.literals = append(s.literals, value)
	return notJSON(t, "the literal", err, "backticks hold JSON; write a string as 'text'")
}

func notJSON(t token, what string, err error, help string) *Error {
	if problem, ok := errors.AsType[*syntax.JSONError](err); ok {
		return errorAt(t.offset, "%s is not valid JSON: %s", what, problem.Reason).withHelp(help)
	}
	return nil
}

// unexpectedAt reports the token at which the library's parser stopped.
func (s *scan) unexpectedAt(offset int) *Error {
	var previous token
	for _, t := range s.tokens {
		if offset < t.offset+len(t.text) {
			return unexpected(previous, t)
		}
		previous = t
	}
	return errorAt(previous.offset, "the expression ends too early, after %s", diag.Quote(previous.text))
}

func unexpected(previous, t token) *Error {
	err := errorAt(t.offset, "unexpected %s", diag.Quote(t.text))
	switch {
	case t.text == "$" && previous.text == "":
		err.Help = `JMESPath starts at the top of the document: write a.b, not $.a.b`
	case t.text == "=":
		err.Help = "compare with =="
	case t.isNumber() && previous.startsWith("=<>(,|&"):
		err.Help = "put a number in backticks: `1`"
	case t.isNumber() && previous.text == ".":
		err.Help = `write [0] for an item of a list, and "0" for a key`
	case previous.isName() && t.offset == previous.offset+len(previous.text) && !t.startsWith(closers+quotes+","):
		err.Help = quoteKeyHelp
	}
	return err
}
