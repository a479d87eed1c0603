package lambda

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/process"
)

// A shim loads a handler and serves calls to it over two pipes, which leaves the standard streams to
// the handler. Its arguments are the module, the function, the pipe of calls and the pipe of answers.
//
// A call is two lines of JSON: the data for the context, and the event. An answer is one line, a word
// and some JSON: "ready" or "unloadable" at the start, and then "returned", "raised", "unwritable" or
// "silent" for each call, or "crashed" just before it exits.
var (
	//go:embed shims/python.py
	pythonShim string
	//go:embed shims/node.js
	nodeShim string
)

// A Language is one that a Script can be written in.
type Language uint8

// The languages.
const (
	Python Language = iota + 1
	Node
)

// A Script is a Lambda handler that runs in an interpreter from PATH. One process serves all calls,
// until it crashes, times out or is called for another region.
type Script struct {
	Language Language
	// Dir is the root of the function's code, and its working folder.
	Dir string
	// Code, if set, is the source of the module "index", and takes the place of Dir.
	Code             string
	Module, Function string
	Env              map[string]string

	running *interpreter
	// tempDir is the folder that holds Code.
	tempDir string
}

type interpreter struct {
	*process.Process
	calls, answers io.ReadWriteCloser
	lines          *bufio.Scanner
	region         string
}

// Invoke calls the handler, after starting the interpreter if necessary.
func (s *Script) Invoke(ctx context.Context, call Call) (Result, error) {
	if s.running != nil && (s.running.region != call.Region || s.running.hasExited()) {
		s.stop()
	}
	if s.running == nil {
		if err := s.start(call); err != nil {
			return Result{}, err
		}
		loading, cancel := withTimeLimit(ctx, call.StartLimit, "load")
		defer cancel()
		if word, text, err := s.running.exchange(loading, nil); word != "ready" {
			return Result{Output: s.stop()}, cmp.Or(err, raised("cannot load the handler: ", text))
		}
	}

	contextData, err := json.Marshal(map[string]any{
		"requestId": call.RequestID, "milliseconds": call.Limit.Milliseconds(),
		"arn": "arn:aws:lambda:" + call.Region + ":" + call.AccountID + ":function:" + call.Name,
	})
	if err != nil {
		return Result{}, err
	}
	ctx, cancel := withTimeLimit(ctx, call.Limit, "reply")
	defer cancel()
	switch word, text, err := s.running.exchange(ctx, slices.Concat(contextData, []byte("\n"), call.Event)); word {
	case "returned":
		return Result{Reply: text, Output: s.running.TakeOutput()}, nil
	case "raised":
		return Result{Output: s.running.TakeOutput()}, raised("the handler raised ", text)
	case "unwritable":
		return Result{Output: s.running.TakeOutput()}, raised("the handler's reply cannot be written as JSON: ", text)
	case "silent":
		return Result{Output: s.running.TakeOutput()}, raised("the handler never replied: ", text)
	default:
		return Result{Output: s.stop()}, cmp.Or(err, raised("the handler crashed with ", text))
	}
}

// Close ends the interpreter.
func (s *Script) Close() error {
	s.stop()
	tempDir := s.tempDir
	s.tempDir = ""
	return os.RemoveAll(tempDir)
}

func (s *Script) start(call Call) error {
	if s.Code != "" {
		s.Dir = ""
	}
	if err := checkCanRun(s.Dir); err != nil {
		return err
	}
	cmd, file := exec.Command("python3", "-u", "-c", pythonShim, s.Module, s.Function), "index.py"
	if s.Language == Node {
		cmd, file = exec.Command("node", "-e", nodeShim, "--", s.Module, s.Function), "index.js"
	}
	if err := s.writeCode(file); err != nil {
		return cannotStart(cmd, err)
	}
	cmd.Dir = cmp.Or(s.tempDir, s.Dir)
	cmd.Env = environment(call, s.Env, "_HANDLER="+s.Module+"."+s.Function, "LAMBDA_RUNTIME_DIR=/var/runtime")
	defer func() {
		for _, theirs := range cmd.ExtraFiles {
			theirs.Close()
		}
	}()
	calls, err := process.AddPipe(cmd, true)
	if err != nil {
		return cannotStart(cmd, err)
	}
	answers, err := process.AddPipe(cmd, false)
	if err != nil {
		calls.Close()
		return cannotStart(cmd, err)
	}
	p, err := process.Start(cmd)
	if err != nil {
		calls.Close()
		answers.Close()
		return cannotStart(cmd, err)
	}
	s.running = &interpreter{p, calls, answers, bufio.NewScanner(answers), call.Region}
	s.running.lines.Buffer(nil, len("returned \n")+limit.MacroReply)
	return nil
}

func (s *Script) writeCode(file string) (err error) {
	if s.Code == "" || s.tempDir != "" {
		return nil
	}
	if s.tempDir, err = os.MkdirTemp("", "cfnx-"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.tempDir, file), []byte(s.Code), 0o600)
}

// stop ends the interpreter, if there is one, and returns its last lines of output.
func (s *Script) stop() string {
	running := s.running
	if running == nil {
		return ""
	}
	s.running = nil
	defer running.calls.Close()
	defer running.answers.Close()
	return running.Stop()
}

func (i *interpreter) hasExited() bool {
	select {
	case <-i.Exited:
		return true
	default:
		return false
	}
}

// exchange sends some lines and returns the two parts of the answer.
func (i *interpreter) exchange(ctx context.Context, lines []byte) (word, text string, err error) {
	answer, err := await(ctx, func() (string, error) {
		if len(lines) > 0 {
			_, _ = i.calls.Write(lines) // If the process has ended, the read below reports it.
		}
		scanned := i.lines.Scan()
		switch {
		case errors.Is(i.lines.Err(), bufio.ErrTooLong):
			return "", tooLarge()
		case scanned:
			return i.lines.Text(), nil
		}
		<-i.Exited
		return "", crashed(i.Process)
	})
	word, text, _ = strings.Cut(answer, " ")
	return word, text, err
}

// raised turns the JSON of a failed answer into a Failure.
func raised(prefix, text string) error {
	var report struct {
		Exception
		Help string `json:"help"`
	}
	if json.Unmarshal([]byte(text), &report) != nil {
		return failf(Broken, "the handler wrote to the pipe that carries its reply")
	}
	return report.failure(prefix).helpf("%s", report.Help)
}
