package lambda

import (
	"bytes"
	"context"
	"os"
	"os/exec"

	"github.com/cfnx/cfnx/internal/process"
)

// A Command is a program that reads the event on standard input and replies on standard output.
// The end of the input marks the end of the event, so each call needs a new process.
type Command struct {
	// Words are the program and its arguments. A program with no folder in its name is looked for on PATH.
	Words []string
	// Dir is the working folder, or "" for that of cfnx.
	Dir string
	Env map[string]string
}

// Invoke runs the program once.
func (c *Command) Invoke(ctx context.Context, call Call) (Result, error) {
	if err := checkCanRun(c.Dir); err != nil {
		return Result{}, err
	}
	cmd := exec.Command(c.Words[0], c.Words[1:]...)
	cmd.Dir, cmd.Env = c.Dir, environment(call, c.Env)
	// cmd.StdoutPipe would be closed when the program ends, with the reply still in it.
	replies, stdout, err := os.Pipe()
	if err != nil {
		return Result{}, cannotStart(cmd, err)
	}
	defer replies.Close()
	defer stdout.Close()
	cmd.Stdin, cmd.Stdout = bytes.NewReader(call.Event), stdout
	p, err := process.Start(cmd)
	if err != nil {
		return Result{}, cannotStart(cmd, err)
	}
	stdout.Close()

	ctx, cancel := withTimeLimit(ctx, call.Limit, "reply")
	defer cancel()
	reply, err := await(ctx, func() (string, error) {
		reply, err := readReply(replies)
		if err == nil {
			<-p.Exited
		}
		return reply, err
	})
	result := Result{Reply: reply, Output: p.Stop()}
	switch {
	case err != nil || p.State.Success():
		return result, err
	case reply == "":
		return result, crashed(p)
	}
	return result, failf(Broken, "the handler ended with %s", p.State)
}

// Close does nothing, because each call ends its process.
func (c *Command) Close() error { return nil }

// await returns the result of wait, unless ctx ends first. The caller must then make wait return.
func await(ctx context.Context, wait func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = wait()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", contextError(ctx)
	}
}
