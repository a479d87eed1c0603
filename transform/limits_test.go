package transform_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/transform"
)

// nest wraps inner in format the given number of times; %[1]s is what is inside, and %[2]d the level.
func nest(format, inner string, times int) string {
	for level := range times {
		inner = fmt.Sprintf(format, inner, level)
	}
	return inner
}

func withProperty(value string) string {
	return "Transform: AWS::LanguageExtensions\nResources:\n  R: {Type: Custom::R, Properties: {P: " + value + "}}\n"
}

func TestRunawayInputIsRefusedAtItsPlace(t *testing.T) {
	hundred := "[" + nest("%[1]s, %[2]d", "x", 99) + "]"
	loops := func(depth int, key, body string) string {
		return withProperty(nest(`{"Fn::ForEach::L%[2]d": [I%[2]d, `+hundred+", %[1]s]}", `{"`+key+`": `+body+"}",
			depth))
	}
	manyItems := strings.Repeat("x, ", 5000)
	for name, c := range map[string]struct{ template, limit string }{
		"five loops of 100":    {loops(5, "${I0}-${I1}-${I2}-${I3}-${I4}", "x"), "1000000 values"},
		"a large body, shared": {loops(2, "${I0}-${I1}", strings.Repeat("x", 1<<20)), "64 MB"},
		"a doubling Fn::Sub": {withProperty(nest(`!Sub ["${a}${a}", {a: %[1]s, n: %[2]d}]`, "xx",
			40)), "64 MB"},
		"a doubling Fn::Join": {withProperty(nest(`!Join [xx, !Split [x, %[1]s]]`, "x", 40)),
			"1000000 values"},
		"escapes of escapes": {withProperty(nest(`{"Fn::ToJsonString": [%[1]s, %[2]d]}`, "x", 40)),
			"64 MB"},
		"a doubling JMESPath": {withProperty(`{"Fn::Transform": {Name: JMESPath, Parameters: {Document: "1", Path: "` +
			strings.Repeat("[@,@]|", 40) + `@"}}}`), "64 MB"},
		"multiplying aliases": {withProperty(nest("[&a%[2]d %[1]s, *a%[2]d, *a%[2]d, *a%[2]d]", "x",
			20)), "16 MB"},
		"a list that is counted again and again": {loops(2, "${I0}-${I1}", `{"Fn::Length": [`+manyItems+"!Ref I0]}"),
			"5000000 steps"},
		"loops that make nothing": {loops(2, "${I0}-${I1}",
			"{"+nest(`%[1]s, "Fn::ForEach::Empty%[2]d": [J, [], {a: b}]`, "a: b", 200)+"}"), "5000000 steps"},
		"a mapping that is searched again and again": {
			loops(2, "${I0}-${I1}", `{"Fn::ToJsonString": [!FindInMap [M, !Ref "AWS::Region", v]]}`) +
				"Mappings:\n  M:\n" + nest("%[1]s    k%[2]d: {w: x}\n", "", 2000), "5000000 steps",
		},
		"deep nesting": {withProperty(nest("[%[1]s]", "x", 5000)), "256 levels"},
		"a chain of conditions": {
			withProperty("x") + "Conditions:\n" + nest("%[1]s%[2]d\n  C%[2]d: !Condition C", "  First: !Condition C",
				300) + "End\n  CEnd: !Equals [a, a]\n", "256 levels",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := transform.Expand(t.Context(), "t.yaml", []byte(c.template), transform.Options{})
			failure, _ := errors.AsType[*transform.Error](err)
			if failure == nil || len(failure.Diagnostics) != 1 || failure.Diagnostics[0].Line == 0 ||
				!strings.Contains(err.Error(), "limit of "+c.limit) {
				t.Errorf("got %.300v, want one error with a place and the limit of %s", err, c.limit)
			}
		})
	}
}

func TestALargeFileIsRefused(t *testing.T) {
	if _, err := transform.Expand(t.Context(), "t.yaml", make([]byte, 17<<20), transform.Options{}); err == nil ||
		!strings.Contains(err.Error(), "limit of 16 MB") {
		t.Errorf("got %v", err)
	}
}

func TestManyOpenLookupsInJSONStayWithinTheLimits(t *testing.T) {
	lookups := strings.Repeat(`!FindInMap [M, !Ref "AWS::Region", v], `, 5000)
	template := withProperty(`{"Fn::ToJsonString": [`+lookups+"x]}") + "Mappings:\n  M:\n" +
		nest("%[1]s    k%[2]d: {v: x}\n", "", 200)
	if _, err := transform.Expand(t.Context(), "t.yaml", []byte(template), transform.Options{}); err != nil {
		t.Errorf("%.300v", err)
	}
}
