//go:build !unix && !windows

package process

import (
	"errors"
	"io"
	"os/exec"
)

func startGroup(*exec.Cmd) (kill func(), err error) { return nil, errors.ErrUnsupported }

// AddPipe fails, since this platform cannot start processes.
func AddPipe(*exec.Cmd, bool) (io.ReadWriteCloser, error) { return nil, errors.ErrUnsupported }
