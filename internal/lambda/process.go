package lambda

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
)

// A process is a running program, together with the processes that it starts.
type process struct {
	output *output
	kill   func()
	// exited is closed once the program has ended and what it started has been killed. Then state is set.
	exited chan struct{}
	state  *os.ProcessState
}

// start runs cmd. What it prints is collected, except standard output if cmd.Stdout is set.
func start(cmd *exec.Cmd) (*process, error) {
	printed, err := newOutput()
	if err != nil {
		return nil, cannotStart(cmd, err)
	}
	cmd.Stderr = printed.writer
	if cmd.Stdout == nil {
		cmd.Stdout = printed.writer
	}
	kill, err := startGroup(cmd)
	if err != nil {
		printed.close()
		return nil, cannotStart(cmd, err)
	}
	p := &process{output: printed, kill: kill, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState has the result.
		p.state = cmd.ProcessState
		kill()
	}()
	return p, nil
}

// stop kills whatever still runs, and returns the last lines of output.
func (p *process) stop() string {
	p.kill()
	<-p.exited
	defer p.output.close()
	return p.output.take()
}

func (p *process) crashed() *Failure {
	return failf(Broken, "the handler ended without a reply (%s)", p.state)
}

func cannotStart(cmd *exec.Cmd, err error) *Failure {
	if errors.Is(err, exec.ErrNotFound) {
		return failf(Unreachable, "cannot run the handler: %s is not on PATH", cmd.Args[0]).
			helpf("install %s, or add its folder to PATH", cmd.Args[0])
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return failf(Unreachable, "cannot run %s: %v", cmd.Args[0], err)
}

// checkCanRun finds the problems that starting a process would report badly. For a missing folder, it would
// say that the program is missing.
func checkCanRun(dir string) error {
	if runtime.GOARCH == "wasm" {
		return failf(Unreachable, "cannot run the handler: cfnx cannot start processes in WebAssembly")
	}
	if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		return failf(Unreachable, "cannot run the handler: there is no folder %s", dir)
	}
	return nil
}
