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

const canStartProcesses = true

// startGroup starts cmd in a process group of its own, and returns the function that kills the group.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// Only once, because the number may later belong to someone else.
	return sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Process.Kill() // in case it has left its group
	}), nil
}

// addPipe gives cmd a pipe beside the standard ones, and its descriptor as the next argument.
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
