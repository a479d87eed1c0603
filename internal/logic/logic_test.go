package logic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

// Stage allows three values. Free allows any, and "z" stands for those that no condition names.
var values = map[string][]string{"Stage": {"a", "b", "c"}, "Free": {"a", "b", "c", "d", "z"}}

// randomCondition returns a condition expression, and a function that evaluates it for given inputs.
func randomCondition(t *rapid.T, depth int) (string, func(map[string]string) bool) {
	if depth == 0 || rapid.IntRange(0, 3).Draw(t, "leaf") == 0 {
		name := rapid.SampledFrom([]string{"Stage", "Free"}).Draw(t, "name")
		text := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "text")
		return fmt.Sprintf("!Equals [!Ref %s, %s]", name, text), func(in map[string]string) bool {
			return in[name] == text
		}
	}
	a, holdsA := randomCondition(t, depth-1)
	b, holdsB := randomCondition(t, depth-1)
	switch rapid.SampledFrom([]string{"Not", "And", "Or"}).Draw(t, "function") {
	case "Not":
		return "!Not [" + a + "]", func(in map[string]string) bool { return !holdsA(in) }
	case "And":
		return "!And [" + a + ", " + b + "]", func(in map[string]string) bool { return holdsA(in) && holdsB(in) }
	}
	return "!Or [" + a + ", " + b + "]", func(in map[string]string) bool { return holdsA(in) || holdsB(in) }
}

func read(text string) *tree.Node {
	return syntax.Read(source.NewFile("t.yaml", text), syntax.Template, &diag.Collector{})
}

func solverOf(definitions map[string]string) *logic.Solver {
	parameters := read("Stage: {Type: String, AllowedValues: [a, b, c]}\nFree: {Type: String}")
	conditions := logic.Conditions{ByName: map[string]logic.Condition{}, Parameters: params.Declared(parameters)}
	for name, definition := range definitions {
		conditions.ByName[name] = logic.Condition{Definition: read(definition)}
	}
	return conditions.Solver(syntax.ExactJSON)
}

func TestTheSolverAgreesWithTryingEveryInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, holdsA := randomCondition(t, 3)
		b, holdsB := randomCondition(t, 3)
		seen := map[[2]bool]bool{}
		for _, stage := range values["Stage"] {
			for _, free := range values["Free"] {
				in := map[string]string{"Stage": stage, "Free": free}
				seen[[2]bool{holdsA(in), holdsB(in)}] = true
			}
		}
		s := solverOf(map[string]string{"A": a, "B": b})
		for _, want := range [][2]bool{{true, true}, {true, false}, {false, true}, {false, false}} {
			both := &logic.Guard{Outer: &logic.Guard{Condition: "A", Value: want[0]}, Condition: "B", Value: want[1]}
			if s.Possible(both) != seen[want] {
				t.Fatalf("A and B being %v is possible: %v", want, seen[want])
			}
		}
		equivalent := !seen[[2]bool{true, false}] && !seen[[2]bool{false, true}]
		if logic.Equivalent(s.Formula("A"), s.Formula("B")) != equivalent {
			t.Fatalf("A and B are equivalent: %v", equivalent)
		}
	})
}

func TestPastItsBoundTheSolverConcludesNothing(t *testing.T) {
	definitions := map[string]string{"C0": "!Equals [!Ref Free, a]"}
	for i := 1; i <= 60; i++ { // written out, the last one has 2^60 comparisons
		const both = "!And [!Or [!Condition C%[1]d, !Equals [!Ref Free, b]], " +
			"!Or [!Condition C%[1]d, !Equals [!Ref Free, c]]]"
		definitions[fmt.Sprint("C", i)] = fmt.Sprintf(both, i-1)
	}
	if got := solverOf(definitions).Given(&logic.Guard{Condition: "C0", Value: true}, "C60"); got != logic.Undecided {
		t.Errorf("got %v", got)
	}
}

func TestMayBeNoValue(t *testing.T) {
	for text, want := range map[string]bool{
		"!Ref AWS::NoValue":                                          true,
		"!If [C, a, !If [D, !Ref AWS::NoValue, b]]":                  true,
		"!Select [!Ref I, [a, !Ref AWS::NoValue]]":                   true,
		"!FindInMap [M, !Ref K, v, DefaultValue: !Ref AWS::NoValue]": true,
		"!FindInMap [M, !Ref K, v]":                                  false,
		"!Join ['', [!Ref AWS::NoValue]]":                            false,
		"!If [C, [!Ref AWS::NoValue], b]":                            false,
	} {
		if got := logic.MayBeNoValue(read(text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestALargeConditionRulesOutItsOwnNegation(t *testing.T) {
	var terms []string
	for i := range 10 {
		const format = "!Or [!Equals [!Ref P%[1]d, a], !Equals [!Ref P%[1]d, b], !Equals [!Ref P%[1]d, c]]"
		terms = append(terms, fmt.Sprintf(format, i))
	}
	s := solverOf(map[string]string{"C": "!And [" + strings.Join(terms, ", ") + "]"})
	if got := s.Given(&logic.Guard{Condition: "C", Value: true}, "C"); got != logic.True {
		t.Errorf("got %v", got)
	}
}
