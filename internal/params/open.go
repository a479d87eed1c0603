package params

import (
	"cmp"
	"path"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/source"
)

// Region is the name of the pseudo parameter, and of the open input that also gives the partition and the URL suffix.
const Region = "AWS::Region"

// Openness says which of the inputs that were not given are open: they may have any value that the template allows.
type Openness struct {
	// All opens every parameter. Otherwise the deployment is described, and only Patterns open parameters.
	All, Region bool
	Patterns    []string
	// Chosen gives values to some open inputs. The others take their defaults.
	Chosen map[string]Choice
}

// A Choice is a value for an open input.
type Choice struct {
	Text string
	// IsSample says that the text only stands for "any other value". It decides conditions, but is not put in values.
	IsSample bool
}

func (o *Openness) opens(name string) bool {
	isMatch := func(glob string) bool {
		matches, _ := path.Match(glob, name) // a malformed pattern has been refused
		return matches
	}
	return name == Region && o.Region || name != Region && o.All || slices.ContainsFunc(o.Patterns, isMatch)
}

// IsPattern reports whether a text is a well-formed name or glob.
func IsPattern(text string) bool {
	_, err := path.Match(text, "")
	return err == nil && text != ""
}

// choose gives a value that is known to meet the constraints.
func (p *Parameter) choose(choice Choice) {
	if choice.IsSample {
		p.Sample = p.ValueOf(choice.Text)
		return
	}
	p.Source, p.Text, p.Value = FromFlag, choice.Text, p.ValueOf(choice.Text)
}

// bindOpen binds an open parameter. A default that its own constraints refuse counts as no default.
func (p *Parameter) bindOpen() {
	if p.Input = p.Name; !p.IsList {
		p.Origin = p
	}
	fallback := p.Attribute("Default")
	text := p.textOf(fallback)
	if fallback.IsScalar() {
		problem := p.check(text, fallback.Span())
		switch p.HasDefault = problem == nil; {
		case problem == nil:
		case text == "": // a common way to make the user give a value
			p.problems = append(p.problems, problem.AsWarning().Detail("note", "a deployment must give it a value"))
		default:
			p.problems = append(p.problems, problem)
		}
	}
	if p.offer.isChosen {
		p.choose(p.offer.choice)
	} else if p.HasDefault {
		p.Source, p.Span, p.GivenText, p.Text, p.Value = FromDefault, fallback.Span(), text, text, p.ValueOf(text)
	}
}

// Default returns the text of the declared default, or "".
func (p *Parameter) Default() string { return p.textOf(p.Attribute("Default")) }

// IsBlank reports whether a value is empty, a list of empty items, or a blank to fill in, such as <your-domain>.
func IsBlank(text string) bool {
	return strings.Trim(text, ", ") == "" || strings.HasPrefix(text, "<") && strings.Index(text, ">") == len(text)-1
}

// Allowed returns the AllowedValues. For a list, those are the values that an item may have.
func (p *Parameter) Allowed() []string { return p.allowed }

// Accepts reports whether a value meets the parameter's constraints.
func (p *Parameter) Accepts(text string) bool { return p.check(text, source.Span{}) == nil }

// SampleValue returns a value that is not taken and that, if cfnx can find one, meets the constraints.
func (p *Parameter) SampleValue(isTaken func(string) bool) string {
	candidates := []string{"other", "another", "Other", "1", "2", "3", p.Attribute("MinValue").Text(),
		p.Attribute("MaxValue").Text()}
	if p.IsPseudo() {
		candidates = []string{"eu-west-1", "us-west-2", "ap-south-1", "ca-west-1", "mx-central-1", "eu-west-9"}
	}
	isUsable := func(text string) bool { return text != "" && !isTaken(text) && p.Accepts(text) }
	if at := slices.IndexFunc(candidates, isUsable); at >= 0 {
		return candidates[at]
	}
	for next := 0.0; next < maxSampleTries && p.isNumeric(); next++ {
		for _, number := range []float64{p.bound("MinValue") + next, p.bound("MaxValue") - next, next} {
			if text := strconv.FormatFloat(number, 'f', -1, 64); isUsable(text) {
				return text
			}
		}
	}
	expression, _ := pattern.Translate(cmp.Or(p.wholePattern(), "x+"), nil)
	if parsed, err := syntax.Parse(expression, syntax.Perl); err == nil {
		for _, repeats := range []int{1, 2, 8, int(min(max(0, p.bound("MinLength")), maxSampleLength))} {
			if text := matchOf(parsed, repeats); isUsable(text) {
				return text
			}
		}
	}
	return "other-value"
}

// maxSampleLength is CloudFormation's quota on the bytes of a value.
const maxSampleLength = 4096

// maxSampleTries is how many numbers are tried as a sample.
const maxSampleTries = 256

// matchOf returns a text that a pattern is likely to match. It repeats each part as often as asked, where it may.
func matchOf(expression *syntax.Regexp, repeats int) (text string) {
	switch count := max(repeats, 0); expression.Op {
	case syntax.OpLiteral:
		return string(expression.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCharClass:
		if at := strings.IndexFunc("xa1XA", func(r rune) bool { return canMatch(expression, r) }); at >= 0 {
			return "xa1XA"[at : at+1]
		}
		return string(expression.Rune[:min(1, len(expression.Rune))])
	case syntax.OpRepeat, syntax.OpStar, syntax.OpPlus:
		if count = max(count, expression.Min); expression.Op == syntax.OpRepeat && expression.Max >= 0 {
			count = min(count, expression.Max)
		}
		part := matchOf(expression.Sub[0], repeats)
		return strings.Repeat(part, min(count, maxSampleLength/max(1, len(part))))
	}
	for _, part := range expression.Sub {
		if text += matchOf(part, repeats); text != "" && expression.Op == syntax.OpAlternate {
			break
		}
	}
	return text
}
