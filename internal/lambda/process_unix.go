//go:build unix

package lambda

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// startGroup starts cmd in a process group of its own, and returns the function that kills the group.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// Kill only once, because another process may later get the same id.
	return sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Process.Kill() // It may have left its group.
	}), nil
}

// addPipe gives cmd an extra pipe, and its descriptor as the next argument.
// It returns our end; the other is in cmd.ExtraFiles.
func addPipe(cmd *exec.Cmd, childReads bool) (io.ReadWriteCloser, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if childReads {
		ours, theirs = theirs, ours
	}
	cmd.Args = append(cmd.Args, strconv.Itoa(3+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	return ours, nil
}
