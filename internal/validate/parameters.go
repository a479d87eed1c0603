package validate

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

const longestValue = 4096

// checkParameter checks a declaration. Its value has met the constraints already.
func (s *stack) checkParameter(at tree.Cursor) {
	p := s.Parameters.Lookup(at.Key.Text())
	if p == nil || !at.Node.IsData() || at.Node.HasMacro() {
		return
	}
	known := []string{"Type", "Default", "Description", "NoEcho", "AllowedValues", "AllowedPattern", "ConstraintDescription", "MinLength", "MaxLength", "MinValue", "MaxValue"}
	for attribute := range members(at) {
		switch name, n := attribute.Key.Text(), attribute.Node; {
		case !slices.Contains(known, name):
			s.report(unknownKey(attribute, "a parameter", known))
		case name == "Description":
			s.checkDescription(attribute, diag.ParameterDeclaration, 4000, utf8.RuneCountInString(n.Text()), "character")
		case n.Kind() != tree.Null:
			if d := attributeFault(p, name, n); d != nil {
				s.report(d.At(attribute))
			}
		}
	}
	if fallback := p.Attribute("Default"); len(fallback.Text()) > longestValue {
		s.report(diag.Errorf(diag.Quota, fallback.Span(), "the Default of parameter %s is longer than the quota of %d bytes", p.Name, longestValue).At(at).
			AWS(diag.AWSDefaultTooLong, p.Name))
	} else if len(p.Text) > longestValue && !p.IsSSM {
		s.report(diag.Errorf(diag.Quota, at.Key.Span(), "the value of parameter %s is longer than the quota of %d bytes", p.Name, longestValue).At(at))
	}
}

func attributeFault(p *params.Parameter, name string, n *tree.Node) *diag.Diagnostic {
	must := func(be string) *diag.Diagnostic {
		return diag.Errorf(diag.ParameterDeclaration, n.Span(), "the %s of parameter %s must be %s", name, p.Name, be)
	}
	_, notNumber := strconv.ParseFloat(n.Text(), 64)
	written := p.Attribute("Type").Text()
	switch name {
	case "Type":
		return typeFault(p, n)
	case "AllowedValues":
		if n.Kind() != tree.List || n.Depth() > 1 {
			return must("a list of strings")
		}
	case "NoEcho":
		if !p.Secret && !strings.EqualFold(n.Text(), "false") {
			return must("true or false")
		}
	case "AllowedPattern", "ConstraintDescription":
		if !n.IsScalar() {
			return must("a string")
		}
	case "MinLength", "MaxLength", "MinValue", "MaxValue":
		if notNumber != nil {
			return must("a number")
		}
	}
	if written == "String" && strings.HasSuffix(name, "Value") || written == "Number" && (strings.HasSuffix(name, "Length") || name == "AllowedPattern") {
		return diag.Warningf(diag.ParameterDeclaration, p.Declaration.Value.Member(name).Key.Span(), "%s does not apply to the %s parameter %s, and CloudFormation may refuse it", name, written, p.Name)
	}
	return nil
}

func parameterTypes() []string {
	types := []string{"String", "Number", "AWS::Route53::HostedZone::Id"}
	for _, name := range []string{
		"AvailabilityZone::Name", "Image::Id", "Instance::Id", "KeyPair::KeyName", "SecurityGroup::GroupName",
		"SecurityGroup::Id", "Subnet::Id", "Volume::Id", "VPC::Id",
	} {
		types = append(types, "AWS::EC2::"+name)
	}
	for _, name := range types {
		types = append(types, "List<"+name+">")
	}
	return append(types, "CommaDelimitedList", "AWS::SSM::Parameter::Name")
}

// typeFault reports an unknown type. One in AWS's own style that is near no other may be newer than cfnx.
func typeFault(p *params.Parameter, written *tree.Node) *diag.Diagnostic {
	if p.Type == "String" || written.Kind() != tree.String || slices.Contains(parameterTypes(), p.Type) {
		return nil
	}
	d := diag.Errorf(diag.ParameterDeclaration, written.Span(), "%s is not a type of parameter", diag.Quote(written.Text()))
	meant := diag.Closest(p.Type, slices.Values(parameterTypes()))
	if meant == "" && strings.Contains(p.Type, "AWS::") {
		d = d.AsWarning()
	}
	return d.Helpf("use String, Number, CommaDelimitedList, List<Number> or one of the AWS-specific types").DidYouMean(meant, source.Span{})
}
