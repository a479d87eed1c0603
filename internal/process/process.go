// Package process runs outside programs so that none outlives cfnx, and keeps a bounded part of what they print.
package process

import (
	"os"
	"os/exec"
	"time"
)

// A Process is a running program, together with the processes that it starts.
type Process struct {
	// Exited is closed once the program has ended and what it started has been killed. Then State is set.
	Exited chan struct{}
	State  *os.ProcessState

	output *output
	kill   func()
}

// Start runs cmd. What it prints is collected, except standard output if cmd.Stdout is set.
func Start(cmd *exec.Cmd) (*Process, error) {
	printed, err := newOutput()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = printed.writer
	if cmd.Stdout == nil {
		cmd.Stdout = printed.writer
	}
	cmd.WaitDelay = time.Second // in case it leaves a process that holds its input or its output open
	kill, err := startGroup(cmd)
	if err != nil {
		printed.close()
		return nil, err
	}
	p := &Process{output: printed, kill: kill, Exited: make(chan struct{})}
	go func() {
		defer close(p.Exited)
		_ = cmd.Wait() // ProcessState has the result.
		p.State = cmd.ProcessState
		kill()
	}()
	return p, nil
}

// TakeOutput returns the last lines that were printed since it was last called.
func (p *Process) TakeOutput() string { return p.output.take() }

// Stop kills whatever still runs, and returns the last lines of output.
func (p *Process) Stop() string {
	p.kill()
	<-p.Exited
	defer p.output.close()
	return p.output.take()
}
