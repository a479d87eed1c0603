//go:build !unix && !windows

package lambda

import (
	"errors"
	"io"
	"os/exec"
)

// canStartProcesses is false here, as in WebAssembly, so checkCanRun stops a call before it reaches these functions.
const canStartProcesses = false

func startGroup(*exec.Cmd) (kill func(), err error)       { return nil, errors.ErrUnsupported }
func addPipe(*exec.Cmd, bool) (io.ReadWriteCloser, error) { return nil, errors.ErrUnsupported }
