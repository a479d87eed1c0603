package transform_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cfnx/cfnx/internal/cli"
	"github.com/cfnx/cfnx/internal/testkit"
)

// expandForTargets returns the one template that serves the instances, or nil if they need several.
func expandForTargets(t *rapid.T, targetsFile string, source []byte, instances []map[string]string) (output object) {
	var targets []object
	for i, inputs := range instances {
		parameters := maps.Clone(inputs)
		delete(parameters, "AWS::Region")
		targets = append(targets, object{"account": fmt.Sprintf("%012d", i+1), "region": inputs["AWS::Region"],
			"parameters": parameters})
	}
	if err := os.WriteFile(targetsFile, testkit.Must(json.Marshal(targets)), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	if cli.Main([]string{"expand", "-", "--keep-parameters", "--targets", targetsFile}, bytes.NewReader(source),
		&stdout, &stderr) != 0 {
		if !strings.Contains(stderr.String(), "among them [targets-differ]") {
			t.Fatalf("%s\nwith %q, in %s", &stderr, instances, strings.Join(strings.Fields(string(source)), ""))
		}
		return nil
	}
	if err := json.Unmarshal(stdout.Bytes(), &output); err != nil {
		t.Fatal(err)
	}
	return output
}

// The output for a stack set accepts every instance, and no mix of their values for which it is wrong.
func TestKeptParametersServeAllInstances(t *testing.T) {
	t.Parallel()
	targetsFile, united := filepath.Join(t.TempDir(), "targets.json"), 0
	rapid.Check(t, func(t *rapid.T) {
		source, first := generateTemplate(t), drawInputs(t, nil)
		instances := []map[string]string{first}
		for range rapid.IntRange(1, 2).Draw(t, "others") {
			instances = append(instances, drawInputs(t, first))
		}
		output := expandForTargets(t, targetsFile, source, instances)
		if output == nil {
			return
		}
		alone, _ := expandWith(t, source, first, true)
		for _, inputs := range instances {
			if (referenceEngine{output, inputs}).refuses() {
				t.Fatalf("the instance %q is refused", inputs)
			}
			checkDeployment(t, source, output, inputs)
			if (referenceEngine{alone, inputs}).refuses() {
				united++
			}
		}
		for range 4 {
			mix := map[string]string{}
			for _, name := range slices.Sorted(maps.Keys(first)) {
				mix[name] = rapid.SampledFrom(instances).Draw(t, "from")[name]
			}
			if !(referenceEngine{output, mix}).refuses() {
				checkDeployment(t, source, output, mix)
			}
		}
	})
	if t.Logf("%d instances were served that the first one's own rules refuse", united); united == 0 {
		t.Error("no rule was widened")
	}
}
