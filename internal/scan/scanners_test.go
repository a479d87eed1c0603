package scan_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
)

func TestMain(m *testing.M) {
	testkit.Must(0, os.Setenv("CKV_SKIP_PACKAGE_UPDATE_CHECK", "true"))
	m.Run()
}

var scanners = []struct {
	name, offline string
	// direct runs it without cfnx. It prints its report, or writes it into the folder OUT.
	direct string
	// lines has the source line of each rule that does not point at the resource, and nothing skips every file.
	lines   map[string]int
	nothing string
}{
	{
		"checkov", "--skip-download", "-f CONTROL --framework cloudformation -o sarif --output-file-path OUT",
		nil, "--skip-path looped",
	},
	{
		"trivy", "--skip-check-update --skip-version-check --disable-telemetry", "config -f sarif CONTROL",
		map[string]int{"AWS-0092": 14}, "--skip-dirs testdata",
	},
	{
		"cfn-guard", "--rules testdata/rules.guard", "validate --structured -S none -o sarif -d CONTROL",
		map[string]int{"ENCRYPTED": 12, "PRIVATE": 14, "NO_WILDCARD": 23}, "",
	},
	{"cfn-lint", "", "-f sarif -t CONTROL", map[string]int{"E3045": 12, "W3045": 14}, ""},
}

func scan(t *testing.T, with, arguments string) *transform.ScanReport {
	snapshot := testkit.Must(transform.Open(transform.Sources{Disk: true}, transform.Options{}))
	request := transform.Scan{With: with, Arguments: strings.Fields(arguments), Paths: []string{"testdata/looped.yaml"}}
	return testkit.Must(snapshot.Scan(t.Context(), request))
}

// countDirectly returns how often a scanner reports each rule in the template that is written out.
func countDirectly(t *testing.T, command string) map[string]int {
	out := t.TempDir()
	words := strings.Fields(strings.NewReplacer("CONTROL", "testdata/control.yaml", "OUT", out).Replace(command))
	text, _ := exec.Command(words[0], words[1:]...).Output() // findings give a status other than 0
	if written, err := os.ReadFile(filepath.Join(out, "results_sarif.sarif")); err == nil {
		text = written
	}
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID       string
				Suppressions []any
			}
		}
	}
	testkit.Must(0, json.Unmarshal(text, &log))
	counts := map[string]int{}
	for _, result := range log.Runs[0].Results {
		if result.Suppressions == nil {
			counts[result.RuleID]++
		}
	}
	return counts
}

// TestRealScanners checks that each finds in a loop what it finds in the same resources written out.
func TestRealScanners(t *testing.T) {
	const bucketLine, policyLine = 9, 15
	for _, s := range scanners {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			testkit.Require(t, s.name)
			got := map[string]int{}
			for _, d := range scan(t, s.name, s.offline).Diagnostics {
				rule := strings.TrimPrefix(d.Code, s.name+"/")
				got[rule] += 1 + len(d.Repeats)
				want, isListed := s.lines[rule]
				if !isListed && d.Bindings != nil {
					want = bucketLine
				} else if !isListed {
					want = policyLine
				}
				if d.File != "testdata/looped.yaml" || d.Line != want {
					t.Errorf("want line %d for\n%s", want, d)
				}
			}
			want := countDirectly(t, s.name+" "+s.direct+" "+s.offline)
			if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
				t.Errorf("the findings of the control (-) and of the loop (+):\n%s", diff)
			}
		})
	}
}

func TestRealScannerThatScansNothing(t *testing.T) {
	for _, s := range scanners[:2] {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			testkit.Require(t, s.name)
			report := scan(t, s.name, s.offline+" "+s.nothing)
			if !report.HasFailed || !strings.Contains(report.Diagnostics[0].Message, "scanned nothing") {
				t.Errorf("got %v", report.Diagnostics)
			}
		})
	}
	t.Run("cfn-guard", func(t *testing.T) {
		testkit.Require(t, "cfn-guard")
		if report := scan(t, "cfn-guard", "--rules "+t.TempDir()); !report.HasFailed {
			t.Errorf("got %v", report.Diagnostics)
		}
	})
}
