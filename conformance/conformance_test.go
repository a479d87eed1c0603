// Package conformance runs the cases under cases/ against the cfnx command. README.md gives their format.
package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/cli/clitest"
)

var command = flag.String("command", "cfnx", "the absolute path of a program to test in place of this tree's")

func TestMain(m *testing.M) { clitest.Main(m) }

// A testCase is the content of a case.json.
type testCase struct {
	About, Evidence, Source string

	Command, Template string
	Args              []string
	Needs             []string
	Links             map[string]string
	Expect            expectation
}

// An outcome is what one run of the command did.
type outcome struct {
	exit           int
	stdout, stderr string
}

func TestCases(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join("cases", "*", "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, folder := range folders {
		t.Run(strings.TrimPrefix(filepath.ToSlash(folder), "cases/"), func(t *testing.T) {
			t.Parallel()
			c := load(t, folder)
			got := c.run(t, folder)
			c.Expect.check(t, c.Command, folder, got)
			if t.Failed() {
				t.Logf("%s\n(%s: %s)\n%s", c.About, c.Evidence, c.Source, got.stderr)
			}
		})
	}
}

func read(t *testing.T, folder, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// decode keeps the digits of numbers, and refuses unknown members so that a misspelt expectation cannot pass.
func decode(t *testing.T, text string, into any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
}

func load(t *testing.T, folder string) (c testCase) {
	decode(t, read(t, folder, "case.json"), &c)
	if c.About == "" || !strings.HasPrefix(c.Source, "https://") ||
		!slices.Contains([]string{"observed", "documented", "inferred"}, c.Evidence) {
		t.Fatal("a case needs about, a public source, and evidence that is observed, documented or inferred")
	}
	c.Command = cmp.Or(c.Command, "expand")
	if c.Template == "" {
		names, _ := filepath.Glob(filepath.Join(folder, "template.*"))
		if len(names) != 1 {
			t.Fatalf("want one template, found %q", names)
		}
		c.Template = filepath.Base(names[0])
	}
	return c
}

// run runs the case in a copy of its folder, so that the checkout around it plays no part.
func (c testCase) run(t *testing.T, folder string) outcome {
	for _, program := range c.Needs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH", program)
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	for name, target := range c.Links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skipf("cannot make a symbolic link: %v", err)
		}
	}
	var stdout, stderr bytes.Buffer
	args := map[string][]string{
		"expand":   {"expand", c.Template, "--format", "json"},
		"diff":     {"diff", "old" + filepath.Ext(c.Template), c.Template, "--format", "json"},
		"validate": {"validate", c.Template},
	}[c.Command]
	args = slices.Concat(args, []string{"--diagnostics", "json"}, c.Args)
	process := exec.CommandContext(t.Context(), *command, args...)
	process.Dir, process.Stdout, process.Stderr = dir, &stdout, &stderr
	if c.Command == "validate" { // its diagnostics are its output
		process.Stdout = &stderr
	}
	if err := process.Run(); process.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}
