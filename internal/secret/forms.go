package secret

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// shortSecret is the length below which a secret counts only as a whole word. Any text may hold a shorter one.
	shortSecret = 4
	// resultRun and messageRun are how many bytes in a row reveal a secret. A second call clears a chance
	// match in a result, but in a message such a match would hide a word such as "password".
	resultRun, messageRun = 6, 10
	// maxFormLength is room for any form of the 4,096 bytes that CloudFormation allows a parameter.
	maxFormLength = 24 << 10
)

// A part is a piece of a text: a NoEcho value, or, if it has no parameter, what lies between such values.
type part struct {
	text      string
	parameter *params.Parameter
	// index is the position in a list parameter, or -1.
	index int
}

func (s part) isSecret() bool { return s.parameter != nil }

// find returns the offset of the secret in text, or -1.
func (s part) find(text string) int {
	isWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; ; at++ {
		skipped := strings.Index(text[at:], s.text)
		if skipped < 0 {
			return -1
		}
		at += skipped
		if len(s.text) >= shortSecret ||
			!isWord(utf8.DecodeLastRuneInString(text[:at])) && !isWord(utf8.DecodeRuneInString(text[at+len(s.text):])) {
			return at
		}
	}
}

// split cuts text into its secrets and the text between them. Where two overlap, the one listed first wins.
func split(text string, secrets []part) (parts []part) {
	switch {
	case text == "":
		return nil
	case len(secrets) == 0:
		return []part{{text: text}}
	}
	first := secrets[0]
	for at := first.find(text); at >= 0; at = first.find(text) {
		parts = append(append(parts, split(text[:at], secrets[1:])...), first)
		text = text[at+len(first.text):]
	}
	return append(parts, split(text, secrets[1:])...)
}

// A visitor is told which bytes of a text reveal a parameter.
type visitor func(start, end int, parameter *params.Parameter)

// eachSecret visits the secrets that a text holds exactly.
func eachSecret(text string, secrets []part, visit visitor) {
	at := 0
	for _, piece := range split(text, secrets) {
		if piece.isSecret() {
			visit(at, at+len(piece.text), piece.parameter)
		}
		at += len(piece.text)
	}
}

// A matcher finds secrets that were escaped, encoded, cut or changed in case.
// It looks for any run of width bytes from one of their forms.
type matcher struct {
	width int
	runs  map[string]*params.Parameter
	// unescaped are the whole secrets, some of which may be too short for a run.
	unescaped []part
}

func newMatcher(secrets []part, width int) *matcher {
	m := &matcher{width: width, runs: map[string]*params.Parameter{}}
	for _, s := range secrets {
		for _, form := range forms(s.text) {
			form = form[:min(len(form), maxFormLength)]
			m.addRuns(form, s.parameter)
			if plain, _ := unescape(form); plain != form && plain != "" {
				m.addRuns(plain, s.parameter)
			}
		}
		if s.text, _ = unescape(s.text); s.text != "" {
			m.unescaped = append(m.unescaped, s)
		}
	}
	return m
}

func (m *matcher) addRuns(form string, parameter *params.Parameter) {
	form = foldCase(form)
	for at, length := 0, min(len(form), m.width); at+length <= len(form); at++ {
		if run := form[at : at+length]; length < shortSecret || len(strings.TrimSpace(run)) >= shortSecret {
			m.runs[run] = parameter
		}
	}
}

// each visits the matches in a text, as it is written and with its escapes decoded. They may overlap.
func (m *matcher) each(text string, visit visitor) {
	m.eachRun(text, visit)
	if strings.Contains(text, `\`) {
		plain, offsets := unescape(text)
		visitInText := func(start, end int, p *params.Parameter) { visit(offsets[start], offsets[end], p) }
		eachSecret(plain, m.unescaped, visitInText)
		m.eachRun(plain, visitInText)
	}
}

// eachRun visits the runs in a text. A short form counts only if it is all of the text.
func (m *matcher) eachRun(text string, visit visitor) {
	folded := foldCase(text)
	for start := range len(folded) {
		for end := start + min(shortSecret, len(folded)); end <= min(start+m.width, len(folded)); end++ {
			if p := m.runs[folded[start:end]]; p != nil {
				visit(start, end, p)
			}
		}
	}
}

// foldCase lowers only ASCII letters, so that offsets do not change.
func foldCase(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// forms returns a secret, what programs often make of it, and those of its parts that are secrets themselves.
func forms(text string) []string {
	reversed := []rune(text)
	slices.Reverse(reversed)
	all := []string{
		text, strings.ToUpper(text), strings.ToLower(text), string(reversed), url.QueryEscape(text),
		url.PathEscape(text), hex.EncodeToString([]byte(text)),
		strings.ReplaceAll(text, `\`, `\\`), // for the backslashes at its end, which unescape drops
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(text)))
		// Within a longer text, such as USER:PASSWORD, a group of three bytes can start at any of the first three.
		for skipped := range min(3, len(text)) {
			rest := text[skipped:]
			all = append(all, encoding.EncodeToString([]byte(rest))[:len(rest)*4/3])
		}
	}
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimSpace(line))
	}
	// If a secret is JSON, as those of Secrets Manager are, each of its values is a secret too.
	if parsed, err := syntax.ParseJSON(text, tree.Origin{}); err == nil {
		return append(all, scalarTexts(parsed)...)
	}
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(":,;@=", r) }) {
		if len(field) >= resultRun {
			all = append(all, field)
		}
	}
	return all
}

// scalarTexts returns the strings and numbers within n.
func scalarTexts(n *tree.Node) (texts []string) {
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if kind := c.Node.Kind(); (kind == tree.String || kind == tree.Number) && c.Node.Text() != "" {
			texts = append(texts, c.Node.Text())
		}
		return true
	})
	return texts
}

// unescape decodes the escapes of a text and drops its backslashes. The result does not depend on how often, or by
// which language, the text was quoted. For each byte of the result, and for its end, offsets has the offset in text.
func unescape(text string) (plain string, offsets []int) {
	var bytes []byte
	end := len(strings.TrimRight(text, `\`))
	for at := 0; at < end; {
		r, length := firstCharacter(text[at:end])
		for bytes = utf8.AppendRune(bytes, r); len(offsets) < len(bytes); {
			offsets = append(offsets, at)
		}
		at += length
	}
	return string(bytes), append(offsets, end)
}

// firstCharacter joins the units of a character that is written in UTF-16 or, byte by byte, in UTF-8.
func firstCharacter(text string) (r rune, length int) {
	first, length := firstUnit(text)
	if utf16.IsSurrogate(first) {
		second, more := firstUnit(text[length:])
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, length + more
		}
	}
	var encoded []byte
	for unit, end := first, length; utf8.RuneSelf <= unit && unit <= 0xFF && !utf8.FullRune(encoded); {
		encoded = append(encoded, byte(unit))
		if utf8.Valid(encoded) {
			r, _ = utf8.DecodeRune(encoded)
			return r, end
		}
		next, more := firstUnit(text[end:])
		unit, end = next, end+more
	}
	return first, length
}

// firstUnit reads a character or an escape. Quoting again only adds backslashes, so their number does not count.
func firstUnit(text string) (unit rune, length int) {
	rest := strings.TrimLeft(text, `\`)
	backslashes := len(text) - len(rest)
	if backslashes > 0 {
		if len(rest) >= len("uFFFF") && rest[0] == 'u' { // UnquoteChar refuses half of a pair
			if code, err := strconv.ParseUint(rest[1:len("uFFFF")], 16, 16); err == nil {
				return rune(code), backslashes + len("uFFFF")
			}
		}
		if unit, _, tail, err := strconv.UnquoteChar(text[backslashes-1:], 0); err == nil {
			return unit, len(text) - len(tail)
		}
	}
	unit, length = utf8.DecodeRuneInString(rest)
	return unit, backslashes + length
}
