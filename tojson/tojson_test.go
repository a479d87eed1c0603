package tojson_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/macros"
	"github.com/cfnx/cfnx/tojson"
)

func parse(t *testing.T, text string) *macros.Value {
	t.Helper()
	value, err := macros.ValueOf(json.RawMessage(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// inputs are the values of the parameters at deployment. As an Evaluator, it knows their types and characters.
type inputs map[string]any

func (in inputs) Shape(function *macros.Value) tojson.Shape {
	switch name := function.Get("Ref").Text(); name {
	case "Count":
		return tojson.Bare
	case "List":
		return tojson.Strings
	}
	return tojson.Text
}

func (in inputs) MustEscape(function *macros.Value, character rune) bool {
	name := function.Get("Ref").Text()
	return (name == "Quoted" || name == "List") && strings.ContainsRune(tojson.Escapable, character)
}

// deploy evaluates an expression. The condition Yes is true, any other is false, and no value is nil.
func (in inputs) deploy(expression any) any {
	if list, ok := expression.([]any); ok {
		var items []string
		for _, item := range list {
			if value := in.deploy(item); value != nil {
				items = append(items, value.(string))
			}
		}
		return items
	}
	function, _ := expression.(map[string]any)
	for name, argument := range function {
		arguments, ok := argument.([]any)
		if !ok {
			arguments = []any{argument, map[string]any{}}
		}
		switch first := arguments[0].(string); name {
		case "Ref":
			return in[first]
		case "Fn::If":
			if first == "Yes" {
				return in.deploy(arguments[1])
			}
			return in.deploy(arguments[2])
		case "Fn::Join":
			return strings.Join(in.deploy(arguments[1]).([]string), first)
		case "Fn::Split":
			return strings.Split(in.deploy(arguments[1]).(string), first)
		case "Fn::Sub":
			var pairs []string
			for variable, value := range arguments[1].(map[string]any) {
				pairs = append(pairs, "${"+variable+"}", in.deploy(value).(string))
			}
			pairs = append(pairs, "${Name}", in["Name"].(string), "${!", "${")
			return strings.NewReplacer(pairs...).Replace(first)
		}
	}
	return expression
}

var deployment = inputs{"Name": "a,b", "Count": "3", "Quoted": "\"\\\n", "List": []string{`"x"`, "y"}}

// check encodes each source, and compares the text that a deployment gets.
func check(t *testing.T, e tojson.Evaluator, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		encoded := tojson.Encode(parse(t, source), e)
		var expression any
		if err := encoded.Decode(&expression); err != nil {
			t.Fatal(err)
		}
		if got := deployment.deploy(expression); got != want {
			t.Errorf("%s became %v, which gives %v; want %s", source, encoded, got, want)
		}
	}
}

func TestEncodeWithoutEvaluator(t *testing.T) {
	const absent = `{"Fn::If": ["No", 1, {"Ref": "AWS::NoValue"}]}`
	const present = `{"Fn::If": ["Yes", 1, {"Ref": "AWS::NoValue"}]}`
	check(t, nil, map[string]string{
		`{"b": 1.50, "a": [true, null, "\""]}`:        `{"b":1.50,"a":[true,null,"\""]}`,
		`{"a": {"Ref": "Count"}, "b": "${Name}"}`:     `{"a":"3","b":"${Name}"}`,
		`[{"Fn::Split": [",", {"Ref": "Name"}]}]`:     `[["a","b"]]`,
		`[{"Fn::Sub": "\"${Name}\""}]`:                `["\"a,b\""]`,
		`[{"Fn::Sub": ["x-${Name}"]}]`:                `["x-a,b"]`,
		`[{"Fn::If": ["No", "a", {"b": 1}]}]`:         `[{"b":1}]`,
		`{"a": {"Ref": "AWS::NoValue"}, "b": 2}`:      `{"b":2}`,
		`[` + absent + `, 2, ` + present + `]`:        `[2,1]`,
		`[` + present + `, 2, ` + absent + `]`:        `[1,2]`,
		`{"a": ` + absent + `, "b": ` + present + `}`: `{"b":1}`,
	})
}

func TestEncodeWithEvaluator(t *testing.T) {
	check(t, deployment, map[string]string{
		`{"a": {"Ref": "Count"}, "b": {"Ref": "Name"}}`: `{"a":3,"b":"a,b"}`,
		`[{"Ref": "Quoted"}]`:                           `["\"\\\n"]`,
		`[{"Fn::Sub": "<${Quoted}>"}]`:                  `["<\"\\\n>"]`,
		`{"a": {"Ref": "List"}}`:                        `{"a":["\"x\"","y"]}`,
		`[{"Fn::Join": ["\t", {"Ref": "List"}]}]`:       `["\"x\"\ty"]`,
		`[{"Fn::If": ["Yes", {"Ref": "Count"}, "a"]}]`:  `[3]`,
	})
}

func TestEncodeOtherThanMapOrList(t *testing.T) {
	for _, e := range []tojson.Evaluator{nil, deployment} {
		if got := tojson.Encode(nil, e).Text(); got != "null" {
			t.Errorf("nil became %q", got)
		}
		check(t, e, map[string]string{
			`null`:                    `null`,
			`7`:                       `7`,
			`"a"`:                     `"a"`,
			`{"Ref": "Name"}`:         `"a,b"`,
			`{"Ref": "AWS::NoValue"}`: `null`,
		})
	}
}

func TestEscapesByParts(t *testing.T) {
	for source, want := range map[string]bool{
		`{"Fn::Sub": "${Name}"}`:               true,
		`{"Fn::Select": [0, ["a"]]}`:           true,
		`{"Fn::Select": [0, {"Ref": "List"}]}`: false,
		`{"Fn::If": []}`:                       false,
		`"text"`:                               false,
	} {
		if got := tojson.EscapesByParts(parse(t, source)); got != want {
			t.Errorf("%s: got %t", source, got)
		}
	}
}
