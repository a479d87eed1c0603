package check

import (
	"slices"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
)

func TestMayBeNewVersion(t *testing.T) {
	known := []string{"python3.13", "nodejs22.x", "m7g.large", "m7g.xlarge", "t3.large", "gp3", "STANDARD"}
	for word, want := range map[string]bool{
		"python3.15": true, "nodejs26.x": true, "m9gd.large": true, "m7g.48xlarge": true, "t3.xlarge": true,
		"gp4": true, "pyhton3.13": false, "Python3.13": false, "python313": false, "nodejs22": false,
		"t3.lrage": false, "STANDRAD": false,
	} {
		nearest := diag.Closest(word, slices.Values(known))
		if nearest == "" || mayBeNewVersion(word, nearest, known) != want {
			t.Errorf("%s beside %q: want %v", word, nearest, want)
		}
	}
}

func TestMisspelt(t *testing.T) {
	known := []string{
		"MaxCapacity", "GroupArn", "Policies", "Function", "QueueName", "VisibilityTimeout", "InputSchemas",
		"RoleArn", "STANDARD_IA",
	}
	for word, want := range map[string]string{
		"MinCapacity": "", "GroupName": "", "WebFunction": "", "OutputSchemas": "", "QueueType": "",
		"MaxCapcity": "MaxCapacity", "Policys": "Policies", "queue_name": "QueueName", "QueueNmae": "QueueName",
		"QueueName-x": "QueueName", "VisiblityTimout": "VisibilityTimeout", "RoleARN": "RoleArn",
		"StandardIA": "STANDARD_IA", "Functiom": "Function",
	} {
		if got := Misspelt(word, known); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
