package syntax

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// longestNumber is the length past which CloudFormation's parser no longer tries to read a number.
const longestNumber = 1024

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
	if c := text[0]; c > '9' || c < '+' || len(text) > longestNumber {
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
	case !allOf(rest, decimalDigits+"_.:eE+-") || !strings.ContainsAny(rest, ".eE") || strings.IndexAny(rest, "_+-") == 0:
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

// retyped warns if typing a plain scalar has changed its text. Booleans and nulls are meant to.
func retyped(text string, value *tree.Node) *diag.Diagnostic {
	switch {
	case value.Kind() == tree.Bool || value.Kind() == tree.Null:
		return nil
	case value.AsText() != text:
		return readAs(text, value)
	case value.Kind() == tree.String && text[0] == '0' && isDigits(text):
		asFloat, _ := strconv.ParseFloat(text, 64)
		return diag.Warningf(diag.ScalarRetyped, value.Span(), "CloudFormation has been seen to read unquoted %s as the number %s", text, tree.JavaFloat(asFloat)).
			Helpf("write %q to keep the text", text)
	}
	return nil
}

func readAs(text string, value *tree.Node) *diag.Diagnostic {
	return diag.Warningf(diag.ScalarRetyped, value.Span(), "CloudFormation reads unquoted %s as %s", text, value.AsText()).
		Helpf("write %q to keep the text", text)
}
