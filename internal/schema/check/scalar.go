package check

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	numbers = schema.Integer | schema.Number
	scalars = schema.String | numbers | schema.Boolean
)

// scalar goes by a value's text alone, as CloudFormation turns every scalar into a
// string and then into the type that the schema asks for.
func (c *Checker) scalar(at tree.Cursor, s *schema.Shape) {
	text := at.Node.AsText()
	if strings.Contains(text, tree.DynamicPrefix) {
		return
	}
	if s.Kinds&numbers != 0 {
		if value, ok := parseNumber(text); ok && (s.Kinds&schema.Number != 0 || value == math.Trunc(value)) {
			c.number(at, s, value)
			return
		}
	}
	switch {
	case s.Kinds&schema.Boolean != 0 && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
	case at.Node.Kind() == tree.String && c.takesText(at, s):
	case s.Kinds.Allows(schema.String):
		c.text(at, s, text)
	default:
		c.wrongType(at, s, describeScalar(at.Node))
	}
}

func parseNumber(text string) (float64, bool) {
	// ParseFloat alone would take "inf" and hexadecimal too.
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// takesText reports whether a string can stand for the object that s describes:
// as JSON text, or as a local path that `aws cloudformation package` replaces.
func (c *Checker) takesText(at tree.Cursor, s *schema.Shape) bool {
	if s.Kinds&schema.Object == 0 {
		return false
	}
	if s.Kinds&schema.String != 0 || len(s.Properties) == 0 && s.Values == nil {
		return true
	}
	switch c.typeName + " " + c.subject(at) {
	case "AWS::ApiGateway::RestApi BodyS3Location", "AWS::ApiGatewayV2::Api BodyS3Location", "AWS::CodeCommit::Repository S3",
		"AWS::ElasticBeanstalk::ApplicationVersion SourceBundle", "AWS::Lambda::Function Code",
		"AWS::Lambda::LayerVersion Content", "AWS::StepFunctions::StateMachine DefinitionS3Location":
		return true
	}
	return false
}

func (c *Checker) number(at tree.Cursor, s *schema.Shape, value float64) {
	if !s.Range.Contains(value) {
		c.Report(diag.Errorf(diag.PropertyRange, at.Node.Span(), "%s is %s, but must be %s",
			c.subject(at), formatNumber(value), describeBounds(s.Range)).At(at))
	} else if len(s.Enum) > 0 && !slices.Contains(s.Enum, at.Node.Text()) {
		c.enum(at, s, formatNumber(value))
	}
}

func (c *Checker) text(at tree.Cursor, s *schema.Shape, text string) {
	var d *diag.Diagnostic
	switch {
	case len(s.Enum) > 0:
		c.enum(at, s, text)
		return
	case s.Length != schema.Bounds{} && !s.Length.Contains(float64(utf8.RuneCountInString(text))):
		d = diag.Errorf(diag.PropertyLength, at.Node.Span(), "%s has %s, but must have %s",
			c.subject(at), diag.Count(utf8.RuneCountInString(text), "character"), describeBounds(s.Length))
	case s.Pattern != "" && pattern.Rejects(s.Pattern, text):
		if allowed := alternatives(s.Pattern); allowed != nil {
			c.unknownValue(at, s, text, allowed)
			return
		}
		d = diag.Errorf(diag.PropertyPattern, at.Node.Span(), "%s is %s, which does not match the pattern %s",
			c.subject(at), diag.Quote(text), s.Pattern)
	default:
		return
	}
	// Many embedded limits come from the service's API, which may never see an empty value.
	if text == "" && c.optional && c.Schemas == nil {
		d = d.AsWarning().Helpf(leaveOutHelp)
	}
	c.Report(d.At(at))
}

func (c *Checker) enum(at tree.Cursor, s *schema.Shape, text string) {
	isAllowed := func(value string) bool {
		return slices.Contains(s.Enum, value) || c.ignoresCase(s) && spelling(value, s.Enum) != ""
	}
	if isAllowed(text) {
		return
	}
	if c.typeName == "AWS::AutoScaling::AutoScalingGroup" && c.subject(at) == "HealthCheckType" &&
		!slices.ContainsFunc(strings.Split(text, ","), func(value string) bool { return !isAllowed(value) }) {
		return // it takes several, between commas
	}
	c.unknownValue(at, s, text, s.Enum)
}

func (c *Checker) ignoresCase(s *schema.Shape) bool {
	// The CDK writes a classic load balancer's protocols in small letters.
	return s.IgnoreCase || c.typeName == "AWS::ElasticLoadBalancing::LoadBalancer"
}

// spelling returns the allowed value that is text but for case, or "".
func spelling(text string, allowed []string) string {
	if i := slices.IndexFunc(allowed, func(value string) bool { return strings.EqualFold(value, text) }); i >= 0 {
		return allowed[i]
	}
	return ""
}

// alternatives returns the words of a pattern that only lists some, as ^(none|all)$ does, or nil.
// Such a pattern ages as an enum does.
func alternatives(expression string) []string {
	listed := strings.Trim(expression, "^$()")
	if strings.ContainsFunc(listed, func(r rune) bool { return isPunctuation(r) && !strings.ContainsRune("|_-", r) }) {
		return nil
	}
	return strings.Split(listed, "|")
}
