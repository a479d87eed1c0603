package process

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startGroup starts cmd in a job of its own, and returns the function that kills the job.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	// The job then also ends if cfnx is killed.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err := cmd.Start(); err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	// This fails if the program has already ended, and then there is nothing to kill.
	_ = cmd.Process.WithHandle(func(h uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	return sync.OnceFunc(func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
		_ = cmd.Process.Kill()
	}), nil
}

// AddPipe gives cmd the name of a new pipe as its next argument, because a Windows process does not inherit
// numbered descriptors. It returns our end.
func AddPipe(cmd *exec.Cmd, _ bool) (io.ReadWriteCloser, error) {
	name := fmt.Sprintf(`\\.\pipe\cfnx-%016x%016x`, rand.Uint64(), rand.Uint64())
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(name),
		windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_REJECT_REMOTE_CLIENTS, 1, 64<<10, 64<<10, 0, nil)
	if err != nil {
		return nil, err
	}
	cmd.Args = append(cmd.Args, name)
	// A failure to connect shows in the read or write that follows.
	connect := sync.OnceFunc(func() { _ = windows.ConnectNamedPipe(handle, nil) })
	return &namedPipe{file: os.NewFile(uintptr(handle), name), connect: connect}, nil
}

// A namedPipe waits for the child to open it when it is first used.
type namedPipe struct {
	file    *os.File
	connect func()
}

func (p *namedPipe) Read(data []byte) (int, error) {
	p.connect()
	return p.file.Read(data)
}

func (p *namedPipe) Write(data []byte) (int, error) {
	p.connect()
	return p.file.Write(data)
}

func (p *namedPipe) Close() error {
	// If the child never opened the pipe, opening it here ends the wait.
	if client, err := os.Open(p.file.Name()); err == nil {
		client.Close()
	}
	return p.file.Close()
}
