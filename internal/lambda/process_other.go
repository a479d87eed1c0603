//go:build !unix && !windows

package lambda

import (
	"errors"
	"io"
	"os/exec"
)

// This platform cannot start processes. In WebAssembly, checkCanRun reports that before these functions are called.

func startGroup(*exec.Cmd) (kill func(), err error)       { return nil, errors.ErrUnsupported }
func addPipe(*exec.Cmd, bool) (io.ReadWriteCloser, error) { return nil, errors.ErrUnsupported }
