package syntax

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxNumberLength is the length past which CloudFormation's parser no longer tries to read a number.
const maxNumberLength = 1024

// plainScalar types an unquoted scalar as CloudFormation does: by SnakeYAML's reading of YAML 1.1,
// with dates left as strings.
func plainScalar(text string, at tree.Origin) *tree.Node {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return tree.NewNull(at)
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return tree.NewBool(true, at)
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return tree.NewBool(false, at)
	}
	if c := text[0]; c > '9' || c < '+' || len(text) > maxNumberLength {
		return tree.NewString(text, at)
	}
	if digits, ok := integer(text); ok {
		return tree.NewNumber(digits, at)
	}
	switch value, ok := float(text); {
	case !ok:
		return tree.NewString(text, at)
	case math.IsInf(value, 0) || math.IsNaN(value): // JSON has no such numbers
		return tree.NewString(tree.JavaFloat(value), at)
	case jsontext.Value(text).IsValid():
		return tree.NewYAMLFloat(text, at)
	default:
		return tree.NewYAMLFloat(tree.JavaFloat(value), at)
	}
}

const decimalDigits = "0123456789"

func allOf(text, characters string) bool { return strings.Trim(text, characters) == "" }
func isDigits(text string) bool          { return text != "" && allOf(text, decimalDigits) }

func cutSign(text string) (sign, rest string) {
	if strings.HasPrefix(text, "-") {
		return "-", text[1:]
	}
	return "", strings.TrimPrefix(text, "+")
}

// integer returns in decimal an integer written in base 2, 8, 10, 16 or 60.
func integer(text string) (string, bool) {
	sign, rest := cutSign(text)
	if rest == "" || !isDigits(rest[:1]) {
		return "", false
	}
	if text == "0" || rest[0] != '0' && isDigits(rest) {
		return sign + rest, true
	}
	base := 10
	switch {
	case strings.HasPrefix(rest, "0b"):
		base, rest = 2, rest[2:]
	case strings.HasPrefix(rest, "0x"):
		base, rest = 16, rest[2:]
	case rest[0] == '0':
		base = 8
	}
	value, ok := sexagesimal(rest, base)
	if !ok || base != 10 && strings.Contains(rest, ":") {
		return "", false
	}
	if sign != "" {
		value.Neg(value)
	}
	return value.String(), true
}

// sexagesimal reads digits in the given base, followed by any number of places in base 60, as in 4:16:30.
func sexagesimal(text string, base int) (*big.Int, bool) {
	places := strings.Split(text, ":")
	value, ok := new(big.Int).SetString(strings.ReplaceAll(places[0], "_", ""), base)
	if !ok || strings.ContainsAny(text, "+-") {
		return nil, false
	}
	for _, place := range places[1:] {
		sixtieths, _ := strconv.ParseInt(place, 10, 64)
		if !isDigits(place) || len(place) > 2 || sixtieths >= 60 {
			return nil, false
		}
		value.Mul(value, big.NewInt(60)).Add(value, big.NewInt(sixtieths))
	}
	return value, true
}

func float(text string) (float64, bool) {
	sign, rest := cutSign(text)
	switch {
	case rest == ".inf" || rest == ".Inf" || rest == ".INF":
		rest = "Inf"
	case text == ".nan" || text == ".NaN" || text == ".NAN":
		return math.NaN(), true
	case !allOf(rest, decimalDigits+"_.:eE+-") || !strings.ContainsAny(rest, ".eE"),
		lists.HasAnyPrefix(rest, "_", "+", "-"):
		return 0, false
	case strings.Contains(rest, ":"):
		whole, fraction, _ := strings.Cut(rest, ".")
		value, ok := sexagesimal(whole, 10)
		if !ok || !allOf(fraction, decimalDigits+"_") {
			return 0, false
		}
		rest = value.String() + "." + fraction
	}
	value, err := strconv.ParseFloat(sign+strings.ReplaceAll(rest, "_", ""), 64)
	return value, err == nil || math.IsInf(value, 0)
}

// retyped warns if typing a plain scalar has changed its text. For booleans and nulls, that is expected.
func retyped(text string, value *tree.Node) *diag.Diagnostic {
	switch {
	case value.Kind() == tree.Bool || value.Kind() == tree.Null:
		return nil
	case value.AsText() != text:
		return readAs(text, value)
	case value.Kind() == tree.String && text[0] == '0' && isDigits(text):
		asFloat, _ := strconv.ParseFloat(text, 64)
		return readAs(text, value).
			Rewordf("CloudFormation has been seen to read unquoted %s as the number %s", text, tree.JavaFloat(asFloat))
	}
	return nil
}

func readAs(text string, value *tree.Node) *diag.Diagnostic {
	return diag.Warningf(diag.ScalarRetyped, value.Span(),
		"CloudFormation reads unquoted %s as %s", text, value.AsText()).Helpf("write %q to keep the text", text)
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// isPrintable reports whether every character can be written in YAML without an escape, or is one of allowed.
func isPrintable(text, allowed string) bool {
	return isPrintableASCII(text) || utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return !strconv.IsGraphic(r) && !strings.ContainsRune(allowed, r)
	})
}

// isPlain is the one quoting rule: it reports whether every YAML 1.1 reader reads the unquoted text
// as that same string. Readers disagree on numbers and dates, so anything close to one is quoted.
func isPlain(text string, inFlow bool) bool {
	if text == "" || !startsPlain(text) {
		return false
	}
	ascii := true
	for i := range len(text) {
		c := text[i]
		if 'a' <= c && c <= 'z' { // as most are
			continue
		}
		switch c {
		case ':':
			if inFlow || i+1 == len(text) || text[i+1] == ' ' {
				return false
			}
		case ' ':
			if i+1 == len(text) || text[i+1] == '#' {
				return false
			}
		case ',', '?', '[', ']', '{', '}':
			if inFlow {
				return false
			}
		default:
			ascii = ascii && c >= ' ' && c <= '~'
		}
	}
	return ascii || isPrintable(text, "")
}

func startsPlain(text string) bool {
	switch c := text[0]; {
	case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z':
		return len(text) > len("false") || !isKeyword(text)
	case '0' <= c && c <= '9' || c == '_':
		return !allOf(text, decimalDigits+"abcdefABCDEF"+"oOxXtTzZ"+"_:.,+- ")
	case c == '.':
		return strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../")
	default:
		return c >= utf8.RuneSelf || strings.IndexByte("/$(^", c) >= 0
	}
}

func isKeyword(text string) bool {
	isText := func(keyword string) bool { return len(text) == len(keyword) && strings.EqualFold(text, keyword) }
	return slices.ContainsFunc([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, isText)
}

// appendYAMLString appends text on one line, with the lightest quoting that keeps it.
func appendYAMLString(buffer []byte, text string, inFlow bool) []byte {
	switch {
	case isPlain(text, inFlow):
		return append(buffer, text...)
	case strings.ContainsAny(text, `"\`) && isPrintable(text, ""):
		return append(append(append(buffer, '\''), strings.ReplaceAll(text, "'", "''")...), '\'')
	}
	return strconv.AppendQuoteToGraphic(buffer, text) // each of Go's escapes means the same in YAML
}

// isBlock reports whether text is best written as a literal block, and reads back the same from one.
func isBlock(text string) bool {
	return strings.IndexByte(text, '\n') >= 0 && strings.Trim(text, " \t\n") != "" && isPrintable(text, "\n\t")
}
