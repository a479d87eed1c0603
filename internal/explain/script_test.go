package explain_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cfnx/cfnx/internal/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata/script"}) }
