package transform_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/transform"
	"pgregory.net/rapid"
)

// A resource with many switches is tried one expression at a time. That must still find each fault of one expression.
func TestEachExpressionOfAWideResourceIsTriedForItsInputs(t *testing.T) {
	checkFewer(t, "30")
	const switches = 8
	rapid.Check(t, func(t *rapid.T) {
		condition := func() string { return fmt.Sprint("C", rapid.IntRange(0, switches-1).Draw(t, "switch")) }
		var value func(depth int) string
		value = func(depth int) string {
			if depth == 0 {
				return oneOf(t, "1", "1", "99999")
			}
			return "!If [" + condition() + ", " + value(depth-1) + ", " + value(depth-1) + "]"
		}
		var parameters, conditions strings.Builder
		for i := range switches {
			fmt.Fprintf(&parameters, "  P%d: {Type: String, AllowedValues: [a, b], Default: a}\n", i)
			test := oneOf(t, "[!Ref P%d, b]", "[!Sub 'is-${P%d}', is-b]")
			fmt.Fprintf(&conditions, "  C%d: !Equals "+test+"\n", i, i)
		}
		pair := func() string {
			return oneOf(t, "!And", "!Or") + " [!Condition " + condition() + ", !Not [!Condition " + condition() + "]]"
		}
		files := map[string][]byte{"t.yaml": []byte("Parameters:\n" + parameters.String() +
			"Conditions:\n" + conditions.String() + "  IsOn: !Or [" + pair() + ", " + pair() + `]
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Condition: IsOn
    Properties:
      DelaySeconds: ` + value(3) + `
      VisibilityTimeout: ` + value(3) + `
      ReceiveMessageWaitTimeSeconds: ` + value(2) + "\n")}
		t.Logf("%s", files["t.yaml"])
		addFaults := func(faults map[problem]bool, given inputs) map[problem]bool {
			for p := range problemsOf(files, "t.yaml", transform.Options{Parameters: given}) {
				if p.code == "property-range" {
					faults[p] = true
				}
			}
			return faults
		}
		want := map[problem]bool{}
		for combination := range 1 << switches {
			given := inputs{}
			for i := range switches {
				given[fmt.Sprint("P", i)] = []string{"a", "b"}[combination>>i&1]
			}
			addFaults(want, given)
		}
		if got := addFaults(map[problem]bool{}, nil); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
