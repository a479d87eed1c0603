package lambda

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime"

	"github.com/cfnx/cfnx/internal/process"
)

func crashed(p *process.Process) *Failure {
	return failf(Broken, "the handler ended without a reply (%s)", p.State)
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
