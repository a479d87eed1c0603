package secret

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// shortSecret is the length below which a secret counts only as a whole word: shorter ones are in any text.
	shortSecret = 4
	// resultTrace and messageTrace are how many bytes in a row give a secret away. A chance match in
	// a result is cleared by a second call, while in a message it would hide a word such as "password".
	resultTrace, messageTrace = 6, 10
	// longestForm is room for any form of the 4,096 bytes that CloudFormation allows a parameter.
	longestForm = 24 << 10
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
	for from := 0; ; {
		at := strings.Index(text[from:], s.text)
		if at < 0 {
			return -1
		}
		at += from
		if len(s.text) >= shortSecret || !isWord(utf8.DecodeLastRuneInString(text[:at])) && !isWord(utf8.DecodeRuneInString(text[at+len(s.text):])) {
			return at
		}
		from = at + 1
	}
}

// split cuts text into the secrets that it holds, earlier ones by preference, and what lies between them.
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

// traces recognises secrets that were escaped, encoded, cut or changed in case, by any run of width bytes from one of their forms.
type traces struct {
	width int
	runs  map[string]*params.Parameter
	// unescaped are the whole secrets, some of which may be too short for a run.
	unescaped []part
}

type trace struct {
	start, end int
	parameter  *params.Parameter
}

func newTraces(secrets []part, width int) traces {
	t := traces{width: width, runs: map[string]*params.Parameter{}}
	for _, s := range secrets {
		for _, form := range forms(s.text) {
			form = form[:min(len(form), longestForm)]
			t.addRuns(form, s.parameter)
			if plain, _ := unescape(form); plain != form && plain != "" {
				t.addRuns(plain, s.parameter)
			}
		}
		if s.text, _ = unescape(s.text); s.text != "" {
			t.unescaped = append(t.unescaped, s)
		}
	}
	return t
}

func (t traces) addRuns(form string, parameter *params.Parameter) {
	form = foldCase(form)
	for at, length := 0, min(len(form), t.width); at+length <= len(form); at++ {
		if run := form[at : at+length]; length < shortSecret || len(strings.TrimSpace(run)) >= shortSecret {
			t.runs[run] = parameter
		}
	}
}

// in yields the traces in a text, as it is written and with its escapes read. They may overlap.
func (t traces) in(text string) iter.Seq[trace] {
	return func(yield func(trace) bool) {
		if !t.eachRun(text, yield) || !strings.Contains(text, `\`) {
			return
		}
		plain, offsets := unescape(text)
		yieldInText := func(found trace) bool {
			return yield(trace{offsets[found.start], offsets[found.end], found.parameter})
		}
		at := 0
		for _, piece := range split(plain, t.unescaped) {
			if piece.isSecret() && !yieldInText(trace{at, at + len(piece.text), piece.parameter}) {
				return
			}
			at += len(piece.text)
		}
		t.eachRun(plain, yieldInText)
	}
}

// eachRun yields the runs in a text, and reports whether more are wanted. A short form counts only if it is all of the text.
func (t traces) eachRun(text string, yield func(trace) bool) bool {
	folded := foldCase(text)
	for start := range len(folded) {
		for end := start + min(shortSecret, len(folded)); end <= min(start+t.width, len(folded)); end++ {
			if p := t.runs[folded[start:end]]; p != nil && !yield(trace{start, end, p}) {
				return false
			}
		}
	}
	return true
}

// foldCase lowers only ASCII, so that offsets stay.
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
		text, strings.ToUpper(text), strings.ToLower(text), string(reversed), url.QueryEscape(text), url.PathEscape(text), hex.EncodeToString([]byte(text)),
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
	// A secret that is JSON, as Secrets Manager's are, is as good as given away by any of its values.
	parsed, err := syntax.ParseJSON(text, tree.Origin{})
	if err == nil {
		return append(all, scalarTexts(parsed)...)
	}
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(":,;@=", r) }) {
		if len(field) >= resultTrace {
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
