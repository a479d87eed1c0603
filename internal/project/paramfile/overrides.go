package paramfile

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// overrides reads parameter_overrides exactly as `sam deploy` does, and warns where that is surely not what was meant.
func (r *reader) overrides(n *tree.Node) {
	switch {
	case r.stopped || n.Kind() == tree.Null || n.IsScalar() && n.Text() == "":
	case n.Kind() == tree.List:
		for _, item := range n.Items() {
			r.overrides(item)
		}
	case n.Get("ParameterKey") != nil:
		r.Diags.Add(diag.Warningf(diag.OverrideIgnored, n.Member("ParameterKey").Key.Span(),
			"the SAM CLI takes ParameterKey for the name of a parameter, so this entry gives no value").
			Helpf("write NAME: VALUE"))
	case n.Kind() == tree.Map:
		for _, member := range n.Members() {
			if member.Name() == includeKey {
				r.overrides(member.Value)
			} else {
				r.member(member, r.override)
			}
		}
	case strings.HasPrefix(n.Text(), "file://"):
		r.include(n)
	default:
		r.overrideWords(n)
	}
}

// override adds a value. The SAM CLI removes quotes and escapes once for each file that the value passes through.
func (r *reader) override(given params.Given) {
	unwrap := func(text string) string {
		if text != "" && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
			text = text[1:max(1, len(text)-1)]
		}
		return unescape(text)
	}
	given.Value = strings.ReplaceAll(given.Value, "\r\n", "\n") // as Python reads a file
	for range r.open {
		given.Name, given.Value = unwrap(given.Name), unwrap(given.Value)
	}
	r.add(given)
}

// wordForms are the two forms of a word. In each string, the SAM CLI reads only the first form that it finds.
var wordForms = sync.OnceValue(func() [2]*regexp.Regexp {
	const name, value = `([A-Za-z0-9"']+)`, `("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:[^ "\\]|\\.)+)`
	return [2]*regexp.Regexp{
		regexp.MustCompile("ParameterKey=" + name + ",ParameterValue=" + value),
		regexp.MustCompile(" " + name + "=" + value),
	}
})

func (r *reader) overrideWords(n *tree.Node) {
	text := " " + strings.TrimSpace(n.Text())
	words := wordForms()[0].FindAllStringSubmatchIndex(text, maxValues+1)
	if words == nil {
		words = wordForms()[1].FindAllStringSubmatchIndex(text, maxValues+1)
	}
	if words == nil {
		r.Diags.Add(r.Errorf(n, "parameter_overrides must be words of the form KEY=VALUE").
			Helpf("the name of a file starts with file://"))
		return
	}
	places, end := finder{n.Span()}, 0
	skipTo := func(next int) { // what is skipped may be a part of a secret, so it is not quoted
		if skipped := strings.Trim(text[end:next], `\`+blanks); skipped != "" {
			r.Diags.Add(diag.Warningf(diag.OverrideIgnored, places.find(skipped[:indexUnescaped(skipped, blanks)]),
				"the SAM CLI ignores this part of parameter_overrides").
				Helpf(`quote a value that is empty or holds a space or a ", and write all words in one form`))
		}
	}
	for _, at := range words {
		skipTo(at[0])
		given := params.Given{Name: text[at[2]:at[3]], Value: text[at[4]:at[5]]}
		given.NameSpan, _, given.ValueSpan = places.find(given.Name), places.find("="), places.find(given.Value)
		if quotedEnd(given.Value) == 0 && strings.ContainsAny(given.Value, "\n\t") {
			r.Diags.Add(diag.Warningf(diag.OverrideChanged, given.ValueSpan,
				"the SAM CLI ends a value only at a space, so that of %s runs on past a line break or a tab",
				diag.Quote(given.Name)).Helpf("write parameter_overrides as a list"))
		}
		r.override(given)
		end = at[1]
	}
	skipTo(len(text))
}

// typedText returns a scalar of a map as the SAM CLI sends it: an unquoted boolean or number as Python prints it.
func (r *reader) typedText(name string, value *tree.Node) string {
	text, written := value.Text(), value.Span().Text()
	if text == "" || !strings.HasSuffix(written, text) || strings.ContainsAny(written[:1], "|>!") {
		return text
	}
	sent := pythonText(text)
	if sent != text {
		r.Diags.Add(diag.Warningf(diag.OverrideChanged, value.Span(),
			"the SAM CLI changes the unquoted value of %s, as it makes True of true and 1.1 of 1.10", diag.Quote(name)).
			Helpf("put the value in quotes"))
	}
	return sent
}

// pythonText types a plain scalar by the rules of YAML 1.2, which include those of TOML.
func pythonText(text string) string {
	switch text {
	case "true", "TRUE", "false", "FALSE":
		return strings.ToUpper(text[:1]) + strings.ToLower(text[1:])
	}
	const maxDigits = 4300 // Python refuses more
	digits, base := strings.ReplaceAll(text, "_", ""), 10
	if strings.ContainsAny(digits, "box") {
		base = 0 // the prefix gives it
	}
	if text[0] == '_' || len(text) > maxDigits {
		return text
	} else if whole, ok := new(big.Int).SetString(digits, base); ok {
		return whole.String()
	}
	switch number, ok := params.ParseNumber(digits); {
	case !ok:
		return text
	case number != 0 && math.Abs(number) < 1e-4 || math.Abs(number) >= 1e16:
		return strconv.FormatFloat(number, 'e', -1, 64)
	case number == math.Trunc(number):
		return strconv.FormatFloat(number, 'f', 1, 64)
	default:
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
}
