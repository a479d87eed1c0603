//go:build unix

package process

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
	// The guard leads the group, and kills it when its input ends. That happens even if cfnx itself is killed.
	guard := exec.Command("/bin/sh", "-c", "read -r line; kill -s KILL 0")
	guard.SysProcAttr, cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}, &syscall.SysProcAttr{Setpgid: true}
	leader := cmd // on a system that has no shell
	if _, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		leader, cmd.SysProcAttr.Pgid = guard, guard.Process.Pid
	}
	// Kill only once, because another process may later get the same id.
	kill = sync.OnceFunc(func() {
		if leader.Process != nil {
			_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		}
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // It may have left its group.
		}
		_ = guard.Wait()
	})
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}

// AddPipe gives cmd an extra pipe, and its descriptor as the next argument.
// It returns our end; the other is in cmd.ExtraFiles.
func AddPipe(cmd *exec.Cmd, childReads bool) (io.ReadWriteCloser, error) {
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
