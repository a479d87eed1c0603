package params

import (
	"math"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// check returns an error for the first constraint that a value breaks. The error underlines the value or,
// if that is not in a file, the constraint. For an SSM type, the value is the key.
func (p *Parameter) check(text string, span source.Span) *diag.Diagnostic {
	members := []string{text}
	if p.IsList && !p.IsSSM && !slices.Contains(p.allowed, text) { // some templates allow whole lists
		members = p.members(text)
	}
	var allowed map[string]bool // a scan is faster for one value that is written as in the list
	if len(members) > 1 || !slices.Contains(p.allowed, members[0]) {
		allowed = make(map[string]bool, len(p.allowed))
		for _, value := range p.allowed {
			allowed[p.canonical(value)] = true
		}
	}
	for _, value := range members {
		if name, problem, aws := p.brokenConstraint(value, allowed); problem == pastLimit {
			return diag.Errorf(diag.LimitExceeded, p.Attribute(name).Span(), "parameter %s: %s", p.Name, problem)
		} else if name != "" {
			return p.constraintError(value, span, p.Attribute(name), problem, aws)
		}
	}
	return nil
}

// constraints are the attributes that may refuse a value.
var constraints = []string{"AllowedValues", "AllowedPattern", "MinValue", "MaxValue", "MinLength", "MaxLength"}

// MayRefuse reports whether a parameter may refuse what its parent stack passes for other inputs. A nil one does.
func (p *Parameter) MayRefuse() bool {
	isSet := func(name string) bool { return p.Attribute(name) != nil }
	return p == nil || p.Origin == nil && (p.isNumeric() || slices.ContainsFunc(constraints, isSet))
}

// takesAllOf reports whether the parameter is sure to accept each value of another one, and to keep its text.
func (p *Parameter) takesAllOf(other *Parameter) bool {
	isOwn := func(name string) bool {
		return p.Attribute(name) != nil && !tree.Equal(p.Attribute(name), other.Attribute(name))
	}
	return !p.IsList && !p.IsSSM && !p.Secret && !other.Secret && p.isNumeric() == other.isNumeric() &&
		!slices.ContainsFunc(constraints, isOwn)
}

const pastLimit = "to match the value with AllowedPattern would take more steps than the limit"

// brokenConstraint returns the name of the first attribute that refuses a value, or "".
// The problem is the text that follows the value in the message.
func (p *Parameter) brokenConstraint(value string, allowed map[string]bool) (name, problem string, aws diag.AWSText) {
	quoting := func(verb, name string, aws diag.AWSText) (string, string, diag.AWSText) {
		return name, verb + " " + name + " " + p.Attribute(name).Text(), aws
	}
	number, isNumber := ParseNumber(value)
	length, hasLength := float64(utf8.RuneCountInString(value)), !p.isNumeric() && !p.IsList
	var isRejected, isPastLimit bool
	if whole := p.wholePattern(); whole != "" {
		isRejected, isPastLimit = p.patterns.Judge(whole, value)
	}
	switch isAllowed := len(allowed) == 0 || allowed[p.canonical(value)]; {
	case p.isNumeric() && !isNumber:
		return "Type", "is not a number", diag.AWSNotNumber
	case !isAllowed && p.Secret:
		return "AllowedValues", "is not one of AllowedValues", diag.AWSNotAllowedValue
	case !isAllowed:
		values := diag.List(p.allowed, "or")
		return "AllowedValues", "is not one of AllowedValues (" + values + ")", diag.AWSNotAllowedValue
	case isPastLimit:
		return "AllowedPattern", pastLimit, ""
	case isRejected:
		return quoting("does not match", "AllowedPattern", diag.AWSPatternMismatch)
	case p.isNumeric() && number < p.bound("MinValue"):
		return quoting("is less than", "MinValue", "")
	case p.isNumeric() && number > p.bound("MaxValue"):
		return quoting("is more than", "MaxValue", "")
	case hasLength && length < p.bound("MinLength"):
		return quoting("is shorter than", "MinLength", "")
	case hasLength && length > p.bound("MaxLength"):
		return quoting("is longer than", "MaxLength", "")
	}
	return "", "", ""
}

// bound returns a numeric attribute. If there is none, it returns NaN, which makes every comparison false.
func (p *Parameter) bound(name string) float64 {
	if bound, ok := ParseNumber(p.Attribute(name).Text()); ok {
		return bound
	}
	return math.NaN()
}

func (p *Parameter) constraintError(
	value string, span source.Span, constraint *tree.Node, problem string, aws diag.AWSText,
) *diag.Diagnostic {
	shown := diag.Quote(value)
	if p.Secret {
		shown = "the NoEcho value"
	}
	d := diag.Errorf(diag.ParameterConstraint, span, "parameter %s: %s %s", p.Name, shown, problem).About(p.Name).
		Helpf("%s", p.Attribute("ConstraintDescription").Text())
	if span.File == nil {
		d = d.WithSpan(constraint.Span())
	} else if !p.Secret {
		d = d.See(constraint.Span(), "the constraint")
	}
	if aws != "" {
		d = d.AWS(aws, p.Name, constraint.Text())
	}
	isBool := func(n *tree.Node) bool { return n.Kind() == tree.Bool && n.Span().Text() == value }
	switch {
	case p.Secret:
		return d
	case slices.ContainsFunc(constraint.Items(), isBool):
		return d.Helpf("unquoted, that entry of AllowedValues is a boolean; put it in quotes")
	}
	return d.Suggesting(value, p.allowed)
}

// ParseNumber reads a decimal number. Unlike strconv.ParseFloat, it refuses "inf" and hexadecimal.
func ParseNumber(text string) (float64, bool) {
	if text == "" || text[0] > '9' || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// canonical is the same for two forms of one value, such as 1 and 1.0 for a Number.
func (p *Parameter) canonical(value string) string {
	if number, ok := ParseNumber(value); ok && p.isNumeric() {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return value
}

// wholePattern returns AllowedPattern, anchored to match a whole value, or "" if none applies.
func (p *Parameter) wholePattern() string {
	text := p.Attribute("AllowedPattern").Text()
	if text == "" || p.isNumeric() {
		return ""
	}
	return `^(?:` + text + `)\z`
}

// MayHold reports whether a value that the parameter accepts can hold the given character, which is
// punctuation or a control character. When in doubt, it returns true.
func (p *Parameter) MayHold(character rune) bool {
	isIdentifier := strings.Contains(p.Type, "AWS::") && !strings.Contains(p.Type, "KeyPair")
	switch {
	case p.IsPseudo() || p.isNumeric() || isIdentifier:
		return false
	case p.IsSSM: // The constraints apply to the key, not to the value.
		return true
	case len(p.allowed) > 0:
		return strings.ContainsRune(strings.Join(p.allowed, ""), character)
	case p.wholePattern() == "":
		return true
	}
	source, ok := pattern.Translate(p.wholePattern(), nil)
	parsed, err := syntax.Parse(source, syntax.Perl)
	return !ok || err != nil || canMatch(parsed, character)
}

func canMatch(expression *syntax.Regexp, character rune) bool {
	switch expression.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpAnyCharNotNL:
		return character != '\n' && character != '\r'
	case syntax.OpLiteral:
		return slices.Contains(expression.Rune, character)
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(expression.Rune, 2) {
			if bounds[0] <= character && character <= bounds[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(expression.Sub, func(part *syntax.Regexp) bool { return canMatch(part, character) })
}
