package transform_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// A referenceEngine deploys a template as CloudFormation does with no transform. It shares nothing with
// cfnx's evaluator, and panics on whatever only the transform would accept.
type referenceEngine struct {
	template object
	values   map[string]string
}

func function(n any) (name string, argument any) {
	if m, ok := n.(object); ok && len(m) == 1 {
		for name, argument := range m {
			if name == "Ref" || strings.HasPrefix(name, "Fn::") {
				return name, argument
			}
		}
	}
	return "", nil
}

func section(n any, name string) object {
	m, _ := n.(object)[name].(object)
	return m
}

// refuses reports whether a rule of the template fails.
func (p referenceEngine) refuses() bool {
	for _, rule := range section(p.template, "Rules") {
		for _, assertion := range rule.(object)["Assertions"].([]any) {
			if !p.holds(assertion.(object)["Assert"]) {
				return true
			}
		}
	}
	return false
}

// deploy returns the resources and outputs that exist, with every function evaluated.
func (p referenceEngine) deploy() object {
	deployed := object{}
	for _, condition := range section(p.template, "Conditions") { // even one that nothing uses can fail
		p.holds(condition)
	}
	for _, name := range []string{"Resources", "Outputs"} {
		for id, body := range section(p.template, name) {
			entry := body.(object)
			for _, literal := range []string{"Type", "Condition", "DependsOn", "Description", "Export"} {
				p.allow(entry[literal])
			}
			if condition, ok := entry["Condition"]; !ok || p.holds(object{"Condition": condition}) {
				p.allow(entry["DeletionPolicy"], "Ref", "Fn::If", "Fn::FindInMap")
				deployed[name+"."+id] = p.value(entry)
			}
		}
	}
	return deployed
}

func (p referenceEngine) allow(n any, functions ...string) any {
	if name, _ := function(n); name != "" && !slices.Contains(functions, name) {
		panic(fmt.Sprintf("the reference engine does not take %v there", n))
	}
	return n
}

func (p referenceEngine) holds(n any) bool {
	if truth, ok := n.(bool); ok {
		return truth
	}
	if name, ok := n.(object)["Condition"]; ok {
		return p.holds(section(p.template, "Conditions")[name.(string)])
	}
	name, argument := function(n)
	a := argument.([]any)
	switch name {
	case "Fn::Equals":
		if strings.Contains(fmt.Sprint(a), "Fn::If") {
			panic("Fn::If in a condition")
		}
		return p.text(a[0]) == p.text(a[1])
	case "Fn::Not":
		return !p.holds(a[0])
	case "Fn::Or", "Fn::And": // neither stops at the operand that decides it
		failing := len(slices.DeleteFunc(slices.Clone(a), p.holds))
		return failing == 0 || name == "Fn::Or" && failing < len(a)
	case "Fn::Contains":
		return slices.Contains(p.list(a[0]), p.value(a[1]))
	case "Fn::EachMemberIn":
		return !slices.ContainsFunc(p.list(a[0]), func(n any) bool { return !slices.Contains(p.list(a[1]), n) })
	}
	panic("not a condition: " + name)
}

type noValue struct{}

func (p referenceEngine) list(n any) []any { return p.value(n).([]any) }

func (p referenceEngine) text(n any) string {
	switch value := p.value(n).(type) {
	case string, float64, bool:
		return fmt.Sprint(value)
	default:
		panic(fmt.Sprintf("%v is not a string", value))
	}
}

func split(text, delimiter string) (items []any) {
	for item := range strings.SplitSeq(text, delimiter) {
		items = append(items, item)
	}
	return items
}

var subVariable = regexp.MustCompile(`\$\{(!|[^}]*\})`)

func (p referenceEngine) value(n any) any {
	name, argument := function(n)
	a, _ := argument.([]any)
	switch name {
	case "":
		return p.data(n)
	case "Ref":
		return p.ref(argument.(string))
	case "Fn::GetAtt":
		return p.ref(a[0].(string) + "." + a[1].(string))
	case "Fn::If":
		if p.holds(object{"Condition": a[0]}) {
			return p.value(a[1])
		}
		return p.value(a[2])
	case "Fn::Base64":
		return base64.StdEncoding.EncodeToString([]byte(p.text(argument)))
	case "Fn::Split":
		return split(p.text(a[1]), a[0].(string))
	case "Fn::Select":
		if items, ok := a[1].([]any); ok && len(items) != len(p.list(items)) {
			panic("AWS::NoValue in the list of an Fn::Select")
		}
		index, _ := strconv.Atoi(p.text(p.allow(a[0], "Ref", "Fn::FindInMap")))
		return p.list(a[1])[index]
	case "Fn::Join":
		var pieces []string
		for _, item := range p.list(a[1]) {
			pieces = append(pieces, p.text(item))
		}
		return strings.Join(pieces, a[0].(string))
	case "Fn::FindInMap":
		found := p.template["Mappings"]
		for _, key := range a[:3] {
			within, _ := found.(object)
			found = within[p.text(p.allow(key, "Ref", "Fn::FindInMap"))]
		}
		if found == nil {
			return p.value(a[3].(object)["DefaultValue"])
		}
		return found
	case "Fn::Sub":
		if a == nil {
			a = []any{argument, object{}}
		}
		return subVariable.ReplaceAllStringFunc(a[0].(string), func(placeholder string) string {
			if placeholder == "${!" {
				return "${"
			}
			name := placeholder[2 : len(placeholder)-1]
			if value, ok := a[1].(object)[name]; ok {
				return p.text(value)
			}
			return p.ref(name).(string)
		})
	}
	panic("the reference engine has no " + name)
}

func (p referenceEngine) ref(name string) any {
	value, given := p.values[name]
	declared, _ := section(p.template, "Parameters")[name].(object)
	switch {
	case name == "AWS::NoValue":
		return noValue{}
	case !given:
		return "<" + name + ">"
	case declared["Type"] != "CommaDelimitedList":
		return value
	}
	items := split(value, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item.(string))
	}
	return items
}

func (p referenceEngine) data(n any) any {
	switch n := n.(type) {
	case []any:
		items := []any{}
		for _, item := range n {
			if value := p.value(item); value != (noValue{}) {
				items = append(items, value)
			}
		}
		return items
	case object:
		members := object{}
		for key, member := range n {
			if value := p.value(member); value != (noValue{}) {
				members[key] = value
			}
		}
		return members
	}
	return n
}
