package check

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	numbers = schema.Integer | schema.Number
	scalars = schema.String | numbers | schema.Boolean
)

// scalar checks only a value's text, because CloudFormation converts every scalar to a string,
// and then to the type that the schema asks for.
func (c *Checker) scalar(at tree.Cursor, s *schema.Shape) {
	text := at.Node.AsText()
	if strings.Contains(text, tree.DynamicPrefix) {
		return
	}
	if s.Kinds&numbers != 0 {
		if n, ok := params.ParseNumber(text); ok && (s.Kinds&schema.Number != 0 || n == math.Trunc(n)) {
			c.number(at, s, n)
			return
		}
	}
	switch {
	case s.Kinds&schema.Boolean != 0 && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
	case at.Node.Kind() == tree.String && c.takesText(at, s):
	case s.Kinds.Allows(schema.String):
		c.text(at, s, text)
	case at.Node.Kind() == tree.String:
		c.wrongType(at, s, diag.Quote(text))
	default:
		c.wrongType(at, s, at.Node.Text())
	}
}

// takesText reports whether a string can replace the object that s describes, as JSON text or as a local path.
func (c *Checker) takesText(at tree.Cursor, s *schema.Shape) bool {
	takesJSON := s.Kinds&schema.String != 0 || len(s.Properties) == 0 && s.Values == nil
	return s.Kinds&schema.Object != 0 && (takesJSON || c.resourceType.TakesLocalPath(c.subject(at)))
}

func (c *Checker) number(at tree.Cursor, s *schema.Shape, value float64) {
	if !s.Range.Contains(value) {
		c.broken(at, s.Range.Doubts(value), diag.Errorf(diag.PropertyRange, at.Node.Span(), "%s is %s, but must be %s",
			c.subject(at), formatNumber(value), describeBounds(s.Range)))
	} else if len(s.Enum) > 0 && !slices.Contains(s.Enum, at.Node.Text()) {
		c.enum(at, s, formatNumber(value))
	}
}

func (c *Checker) text(at tree.Cursor, s *schema.Shape, text string) {
	var d *diag.Diagnostic
	isUnsure := s.UnsurePattern
	switch {
	case len(s.Enum) > 0:
		c.enum(at, s, text)
		return
	case s.Length != schema.Bounds{} && !s.Length.Contains(float64(utf8.RuneCountInString(text))):
		d = diag.Errorf(diag.PropertyLength, at.Node.Span(), "%s has %s, but must have %s",
			c.subject(at), diag.Count(utf8.RuneCountInString(text), "character"), describeBounds(s.Length))
		isUnsure = s.Length.Doubts(float64(utf8.RuneCountInString(text)))
	case s.Pattern != "" && pattern.Rejects(s.Pattern, text) &&
		(s.OtherPattern == "" || pattern.Rejects(s.OtherPattern, text)):
		if allowed := alternatives(s.Pattern); allowed != nil {
			c.unknownValue(at, s, text, allowed)
			return
		}
		d = diag.Errorf(diag.PropertyPattern, at.Node.Span(), "%s is %s, which does not match the pattern %s",
			c.subject(at), diag.Quote(text), s.Pattern)
	default:
		return
	}
	// Many embedded limits come from the API of an AWS service, which may never see an empty value.
	if text == "" && c.optional && c.Schemas == nil {
		d, isUnsure = d.AsWarning().Helpf(leaveOutHelp), false
	}
	c.broken(at, isUnsure, d)
}

func (c *Checker) enum(at tree.Cursor, s *schema.Shape, text string) {
	ignoresCase := s.IgnoreCase || c.resourceType.IgnoresCase()
	isUnknown := func(value string) bool {
		return !slices.Contains(s.Enum, value) && (!ignoresCase || findFold(value, s.Enum) == "")
	}
	if !isUnknown(text) {
		return
	}
	if !c.resourceType.TakesSeveralValues(c.subject(at)) || slices.ContainsFunc(strings.Split(text, ","), isUnknown) {
		c.unknownValue(at, s, text, s.Enum)
	}
}

// findFold returns the allowed value that equals text if case is ignored, or "".
func findFold(text string, allowed []string) string {
	if i := slices.IndexFunc(allowed, func(value string) bool { return strings.EqualFold(value, text) }); i >= 0 {
		return allowed[i]
	}
	return ""
}

// alternatives returns the words of a pattern that only lists some, as ^(none|all)$ does, or nil.
// AWS may add words to such a pattern, as it does to an enum.
func alternatives(expression string) []string {
	listed := strings.Trim(expression, "^$()")
	isOperator := func(r rune) bool { return tree.IsPunctuation(r) && !strings.ContainsRune("|_-", r) }
	if strings.ContainsFunc(listed, isOperator) {
		return nil
	}
	return strings.Split(listed, "|")
}
