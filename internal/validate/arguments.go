package validate

import (
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkArguments checks a function that is left for the deployment to evaluate.
func (s *stack) checkArguments(at tree.Cursor) {
	name, argument := at.Node.Function()
	check := func(kind lang.Kind, role string, n *tree.Node) {
		if got := s.notA(kind, n); got != "" {
			s.report(diag.Errorf(diag.FunctionArgument, n.Span(), "the %s of %s must be %s, and this is %s", role, name, kind, got).At(at))
		}
	}
	for want, value := range lang.Arguments(at.Node) {
		check(want.Kind, want.Role, value)
		for _, item := range value.Items() {
			check(want.Items, "items", item)
		}
	}
	switch name {
	case "Fn::ImportValue":
		if id := s.firstResourceIn(argument); id != "" {
			s.report(diag.Errorf(diag.FunctionArgument, argument.Span(), "the name in Fn::ImportValue cannot depend on the resource %s", id).At(at))
		}
	case "Fn::Cidr":
		s.checkCidr(at, argument)
	case "Fn::Sub":
		for _, variable := range argument.Item(1).Members() {
			check(lang.String, "variable "+variable.Name(), variable.Value)
		}
	}
}

// notA describes a node that is sure not to give the wanted kind, which is String or List. Otherwise it returns "".
func (s *stack) notA(want lang.Kind, n *tree.Node) string {
	if want == lang.Any {
		return ""
	}
	switch got := s.resultOf(n); {
	case n.Kind() == tree.Null || lang.IsUnfinished(n):
	case got != lang.Any && got != want:
		return n.Describe() + " that gives " + got.String()
	case n.IsData(), n.IsScalar() && want == lang.List, n.Kind() == tree.List && want == lang.String:
		return n.Describe()
	}
	return ""
}

func (s *stack) checkCidr(at tree.Cursor, argument *tree.Node) {
	items := argument.Items()
	if len(items) != 2 && len(items) != 3 {
		if !argument.IsFunction() {
			s.report(diag.Errorf(diag.FunctionLayout, at.Node.Span(), "Fn::Cidr takes a list of %s", lang.FunctionOf(at.Node).Takes).At(at))
		}
		return
	}
	for i, item := range items {
		must, text := "", item.Text()
		number, _ := strconv.Atoi(text)
		switch {
		case s.notA(lang.String, item) == "" && !item.IsScalar(), strings.Contains(text, tree.DynamicPrefix):
		case i == 0 && !isAddressBlock(text):
			must = "the address block of Fn::Cidr must be like 10.0.0.0/16"
		case i == 1 && (number < 1 || number > 256):
			must = "the count of Fn::Cidr must be from 1 to 256"
		case i == 2 && (number < 1 || number > 128):
			must = "the number of bits of Fn::Cidr must be from 1 to 128"
		}
		if must != "" {
			s.report(diag.Errorf(diag.FunctionArgument, item.Span(), "%s", must).At(at))
		}
	}
}
