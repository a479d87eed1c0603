package params

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A violation is a constraint that a value breaks.
type violation struct {
	constraint *tree.Node
	// complaint follows the value in the message.
	complaint string
	aws       diag.AWSText
}

// check returns the first constraint that a value breaks, as an error at the value or, if that is
// not in a file, at the constraint. For an SSM type the value is the key.
func (p *Parameter) check(text string, span source.Span) *diag.Diagnostic {
	members := []string{text}
	if !p.IsSSM {
		members = p.members(text)
	}
	allowed := make(map[string]bool, len(p.allowed))
	for _, value := range p.allowed {
		allowed[p.canonical(value)] = true
	}
	for _, member := range members {
		if broken := p.violation(member, allowed); broken != nil {
			return p.describe(broken, member, span)
		}
	}
	return nil
}

func (p *Parameter) describe(broken *violation, value string, span source.Span) *diag.Diagnostic {
	shown := diag.Quote(value)
	if p.Secret {
		shown = "the NoEcho value"
	}
	d := diag.Errorf(diag.ParameterConstraint, span, "parameter %s: %s %s", p.Name, shown, broken.complaint)
	if span.File == nil {
		d = d.WithSpan(broken.constraint.Span())
	} else if !p.Secret {
		d = d.See(broken.constraint.Span(), "the constraint")
	}
	if broken.aws != "" {
		d = d.AWS(broken.aws, p.Name, broken.constraint.Text())
	}
	isBool := func(n *tree.Node) bool { return n.Kind() == tree.Bool && n.Span().Text() == value }
	switch description := p.Attribute("ConstraintDescription").Text(); {
	case p.Secret:
		d = d.Helpf("%s", description)
	case slices.ContainsFunc(broken.constraint.Items(), isBool):
		d = d.Helpf("unquoted, that entry of AllowedValues is a boolean; put it in quotes")
	default:
		d = d.Helpf("%s", description)
		d = d.Suggesting(value, p.allowed)
	}
	return d
}

func (p *Parameter) violation(value string, allowed map[string]bool) *violation {
	number, isNumber := parseNumber(value)
	if p.isNumeric() && !isNumber {
		return &violation{p.Attribute("Type"), "is not a number", diag.AWSNotNumber}
	}
	if len(allowed) > 0 && !allowed[p.canonical(value)] {
		complaint := "is not one of AllowedValues"
		if !p.Secret {
			complaint += " (" + diag.List(p.allowed, "or") + ")"
		}
		return &violation{p.Attribute("AllowedValues"), complaint, diag.AWSNotAllowedValue}
	}
	if whole := p.wholePattern(); whole != "" && pattern.Rejects(whole, value) {
		text := p.Attribute("AllowedPattern")
		return &violation{text, "does not match AllowedPattern " + text.Text(), diag.AWSPatternMismatch}
	}
	switch {
	case p.isNumeric():
		return p.outOfBounds(number, "MinValue", "is less than", "MaxValue", "is more than")
	case !p.IsList:
		return p.outOfBounds(float64(utf8.RuneCountInString(value)), "MinLength", "is shorter than", "MaxLength", "is longer than")
	}
	return nil
}

func (p *Parameter) outOfBounds(amount float64, least, tooLittle, most, tooMuch string) *violation {
	broken := func(name, complaint string) *violation {
		return &violation{constraint: p.Attribute(name), complaint: fmt.Sprintf("%s %s %s", complaint, name, p.Attribute(name).Text())}
	}
	if bound, ok := parseNumber(p.Attribute(least).Text()); ok && amount < bound {
		return broken(least, tooLittle)
	}
	if bound, ok := parseNumber(p.Attribute(most).Text()); ok && amount > bound {
		return broken(most, tooMuch)
	}
	return nil
}

func parseNumber(text string) (float64, bool) {
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsInf(number, 0)
}

// canonical is the same for two spellings of one value, such as 1 and 1.0 for a Number.
func (p *Parameter) canonical(value string) string {
	if number, ok := parseNumber(value); ok && p.isNumeric() {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return value
}

// wholePattern returns AllowedPattern as it must match a whole value, or "" if none applies.
func (p *Parameter) wholePattern() string {
	text := p.Attribute("AllowedPattern").Text()
	if text == "" || p.isNumeric() {
		return ""
	}
	return `^(?:` + text + `)\z`
}
