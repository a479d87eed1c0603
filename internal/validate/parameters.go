package validate

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

var parameterKeys = []string{
	"Type", "Default", "Description", "NoEcho", "AllowedValues", "AllowedPattern", "ConstraintDescription",
	"MinLength", "MaxLength", "MinValue", "MaxValue",
}

// checkParameter checks a declaration. The package params has already checked the value against the constraints.
func (s *stack) checkParameter(at tree.Cursor) {
	p := s.Parameters.Lookup(at.Key.Text())
	if p == nil || !at.Node.IsData() || at.Node.HasMacro() {
		return
	}
	for attribute := range members(at) {
		switch name, n := attribute.Key.Text(), attribute.Node; {
		case !slices.Contains(parameterKeys, name):
			s.report(unknownKey(attribute, "a parameter", parameterKeys))
		case name == "Description":
			length := utf8.RuneCountInString(n.Text())
			s.checkDescription(attribute, diag.ParameterDeclaration, 4000, length, "character")
		case name == "Type":
			s.checkParameterType(attribute, p.Type)
		case n.Kind() != tree.Null:
			s.checkParameterAttribute(attribute, p)
		}
	}
	const tooLong = "the %s of parameter %s is longer than the quota of %d bytes"
	if n := p.Attribute("Default"); len(n.Text()) > maxValue {
		s.report(errorAt(at, n, diag.Quota, tooLong, "Default", p.Name, maxValue).AWS(diag.AWSDefaultTooLong, p.Name))
	} else if len(p.Text) > maxValue && !p.IsSSM {
		s.errorf(at, at.Key, diag.Quota, tooLong, "value", p.Name, maxValue)
	}
}

func (s *stack) checkParameterAttribute(at tree.Cursor, p *params.Parameter) {
	name, n, typeName := at.Key.Text(), at.Node, p.Attribute("Type").Text()
	mustBe := func(what string) {
		s.errorf(at, n, diag.ParameterDeclaration, "the %s of parameter %s must be %s", name, p.Name, what)
	}
	switch _, notNumber := strconv.ParseFloat(n.Text(), 64); {
	case name == "AllowedValues" && (n.Kind() != tree.List || n.Depth() > 1):
		mustBe("a list of strings")
	case name == "NoEcho" && !strings.EqualFold(n.Text(), "true") && !strings.EqualFold(n.Text(), "false"):
		mustBe("true or false")
	case (name == "AllowedPattern" || name == "ConstraintDescription") && !n.IsScalar():
		mustBe("a string")
	case lists.HasAnyPrefix(name, "Min", "Max") && notNumber != nil:
		mustBe("a number")
	case typeName == "String" && strings.HasSuffix(name, "Value"),
		typeName == "Number" && (strings.HasSuffix(name, "Length") || name == "AllowedPattern"):
		const format = "%s does not apply to the %s parameter %s, and CloudFormation may refuse it"
		s.report(errorAt(at, at.Key, diag.ParameterDeclaration, format, name, typeName, p.Name).AsWarning())
	}
}

// itemTypes are the types of parameter that can also be the T of List<T>.
var itemTypes = []string{
	"String", "Number", "AWS::Route53::HostedZone::Id", "AWS::EC2::AvailabilityZone::Name", "AWS::EC2::Image::Id",
	"AWS::EC2::Instance::Id", "AWS::EC2::KeyPair::KeyName", "AWS::EC2::SecurityGroup::GroupName",
	"AWS::EC2::SecurityGroup::Id", "AWS::EC2::Subnet::Id", "AWS::EC2::Volume::Id", "AWS::EC2::VPC::Id",
}

func (s *stack) checkParameterType(at tree.Cursor, name string) {
	if at.Node.Kind() != tree.String || slices.Contains(itemTypes, name) {
		return
	}
	types := slices.Clone(itemTypes)
	for _, item := range itemTypes {
		types = append(types, "List<"+item+">")
	}
	if types = append(types, "CommaDelimitedList", "AWS::SSM::Parameter::Name"); slices.Contains(types, name) {
		return
	}
	d := errorAt(at, at.Node, diag.ParameterDeclaration, "%s is not a type of parameter", diag.Quote(at.Node.Text())).
		Helpf("use String, Number, CommaDelimitedList, List<Number> or one of the AWS-specific types")
	if strings.Contains(name, "AWS::") && diag.Closest(name, slices.Values(types)) == "" {
		d = d.AsWarning() // the type may be newer than cfnx
	}
	s.report(d.Suggesting(name, types))
}

// checkRules checks the layout of each rule, and the parameter values against its assertions.
func (s *stack) checkRules() {
	evaluator := sync.OnceValue(func() *eval.Evaluator { return s.Evaluator(s.ctx, &s.diags) })
	for rule := range s.wanted(s.Template, "Rules") {
		if rule.Node.HasMacro() || rule.Node.HasFailure() || rule.Node.Kind() == tree.Null {
			continue
		}
		// Published templates have other keys here, so those matter only if Assertions is missing.
		checkKeys(func(d *diag.Diagnostic) { s.report(d.AsWarning().Blocking(rule.Node.Get("Assertions") == nil)) },
			rule, "a rule", "RuleCondition", "Assertions")
		assertions := get(rule, "Assertions")
		if lacks(rule.Node, "Assertions") || assertions.Node != nil && assertions.Node.Kind() != tree.List {
			s.errorf(rule, rule.Key, diag.RuleInvalid, "rule %s must have a list of Assertions", rule.Key.Text())
		}
		for i := range assertions.Node.Items() {
			item := assertions.Item(i)
			checkKeys(s.report, item, "an assertion", "Assert", "AssertDescription")
			if lacks(item.Node, "Assert") {
				s.errorf(item, item.Node, diag.RuleInvalid, "an assertion must be a map with the key Assert")
			}
		}
		for _, assertion := range evaluator().Assertions(rule) {
			if s.borrow(assertion.Cursor, s.Resolve(assertion.Reads)); assertion.Fails {
				s.reportFailedAssertion(assertion.Cursor, assertion.Description)
			}
		}
	}
}

func (s *stack) reportFailedAssertion(at tree.Cursor, description string) {
	d := errorAt(at, at.Key, diag.RuleFailed, "rule %s fails", at.Path[1].Key)
	if words := strings.Fields(description); len(words) > 0 {
		d = d.Rewordf("%s: %s", d.Message(), strings.Join(words, " "))
	}
	var values []string
	for reference := range at.Node.AllReferences() {
		switch p := s.Parameters.Lookup(reference.Name); {
		case p == nil || !p.Known():
		case p.Secret: // the source line may compare the secret with its value
			d = d.WithoutExcerpt()
		case len(values) < maxDetails:
			value := p.Name + " is " + diag.Quote(p.Text) + " (from " + p.From() + ")"
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	s.report(d.Detail("note", diag.List(values, "and")))
}
