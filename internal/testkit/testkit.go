// Package testkit holds what the tests of several packages need.
package testkit

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
)

// RunSeeded is the TestMain of a package with property tests, which then try the same cases in every run.
// The command line may still choose another seed.
func RunSeeded(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // which fails only in a package that has no such tests
	m.Run()
}

// Updating reports whether CFNX_UPDATE asks the tests to rewrite what they expect.
func Updating() bool { return os.Getenv("CFNX_UPDATE") != "" }

// Must returns the value, or panics with the error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var found sync.Map

// Has reports whether a tool works here: a program such as "python3", or "sam" for aws-sam-translator.
// With CFNX_TEST_REQUIRE_TOOLS set, a missing one is an error.
func Has(tool string) (bool, error) {
	has, known := found.Load(tool)
	if !known {
		_, err := exec.LookPath(tool)
		switch tool {
		case "sam":
			err = exec.Command("python3", "-c", "import samtranslator").Run()
		case "python3": // on Windows and macOS, that name may only offer to install it
			err = exec.Command(tool, "--version").Run()
		}
		has, _ = found.LoadOrStore(tool, err == nil)
	}
	if has == false && os.Getenv("CFNX_TEST_REQUIRE_TOOLS") != "" {
		return false, fmt.Errorf("%s is missing, and CFNX_TEST_REQUIRE_TOOLS is set", tool)
	}
	return has == true, nil
}

// Require skips the test unless [Has] finds the tool.
func Require(t testing.TB, tool string) {
	t.Helper()
	switch has, err := Has(tool); {
	case err != nil:
		t.Fatal(err)
	case !has:
		t.Skipf("%s is not installed", tool)
	}
}
