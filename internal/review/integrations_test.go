package review_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cfnx/cfnx/internal/cli/clitest"
	"github.com/cfnx/cfnx/internal/testkit"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// TestIntegrations runs the GitHub Action and the pre-commit hook. The scripts for cfnx diff itself are
// internal/cli/testdata/script/review_*.txtar.
// A condition is the name of a program, and $PROJECT is the module's folder.
func TestIntegrations(t *testing.T) {
	project, err := filepath.Abs("../..")
	check(t, err)
	// go test notices a change to a file only if the test's own process has looked at it.
	_, err = os.Stat(filepath.Join(project, ".github", "action", "review.sh"))
	check(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "PROJECT="+project, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
		Condition: testkit.Has,
	})
}
