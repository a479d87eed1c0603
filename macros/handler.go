package macros

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/process"
)

const (
	defaultTimeout  = time.Minute
	timeoutVariable = "CFNX_MACRO_TIMEOUT"
)

// A Handler describes a macro whose code is outside cfnx.
type Handler struct {
	// Spec says what to run:
	//
	//	python:DIR/MODULE.FUNCTION   a Lambda handler, with python3 from PATH
	//	node:DIR/MODULE.FUNCTION     the same with node
	//	exec:COMMAND ARGS            a program that reads the event and prints the response
	//	http://HOST:PORT/PATH        a server of the Lambda Invoke API
	//	sam                          aws-sam-translator, with python3 from PATH
	Spec string
	// Dir is what relative paths in Spec start from; "" is the working folder.
	Dir string
	// Packaged says that Dir is the root of the function's code, and that the rest of Spec is its
	// Handler setting in Lambda. Otherwise the root is the folder that holds the module.
	Packaged bool
	// Code is the source of a python: or node: handler that has no folder. It is the module "index".
	Code string
	// Env is added to the handler's environment, which is this process's without AWS credentials.
	Env map[string]string
	// UserEnv wins over Env and over all that cfnx sets. It can point the AWS SDKs at a mock, or give them
	// credentials, so never fill it from a template.
	UserEnv map[string]string
	// Timeout is the time that one call may take; 0 means one minute.
	// The environment variable CFNX_MACRO_TIMEOUT, in seconds, overrides both.
	Timeout time.Duration
}

// Open returns the macro that h describes. It checks only the syntax of h.Spec: nothing starts before
// the first call. Calls run one at a time. The macro is an [io.Closer]; close it to end its processes.
func Open(h Handler) (Macro, error) {
	function, err := h.function()
	if err != nil {
		return nil, err
	}
	m := &lambdaMacro{function: function, timeout: h.Timeout, userEnv: h.UserEnv, lock: make(chan struct{}, 1)}
	m.code = sync.OnceValue(func() string { return lambda.CodeOf(function) })
	m.open, m.markClosed = context.WithCancel(context.Background())
	switch function := function.(type) {
	case *lambda.Script:
		m.language = function.Language
	case *lambda.Translator:
		m.language, m.reordersKeys = function.Language, true
		return samMacro{m}, nil
	}
	return m, nil
}

// CodePaths returns the parts of h.Spec that may name the handler's code: the folder of a python: or node: handler,
// or the words of an exec: command. They are not joined to h.Dir. It returns nil if [Open] would refuse h.Spec.
func (h Handler) CodePaths() []string {
	function, _ := Handler{Spec: h.Spec}.function()
	switch function := function.(type) {
	case *lambda.Script:
		return []string{filepath.Clean(function.Dir)}
	case *lambda.Command:
		return function.Words
	}
	return nil
}

// function is the only place that splits h.Spec.
func (h Handler) function() (lambda.Function, error) {
	if h.Spec == "sam" {
		return lambda.NewTranslator(h.Env), nil
	}
	switch kind, rest, _ := strings.Cut(h.Spec, ":"); kind {
	case "http":
		return lambda.NewEndpoint(h.Spec)
	case "python":
		return h.script(lambda.Python, rest)
	case "node":
		return h.script(lambda.Node, rest)
	case "exec":
		words, err := process.SplitWords(rest)
		if len(words) == 0 || words[0] == "" {
			return nil, cmp.Or(err, errors.New("exec: needs a command"))
		}
		return &lambda.Command{Words: words, Dir: h.Dir, Env: h.Env}, nil
	}
	return nil, fmt.Errorf("%q is not python:DIR/MODULE.FUNCTION, node:DIR/MODULE.FUNCTION, exec:COMMAND, "+
		"http://HOST:PORT or sam", h.Spec)
}

func (h Handler) script(language lambda.Language, path string) (lambda.Function, error) {
	dir, name := filepath.Split(path)
	// Extra dots name packages in Python, and nested exports in Node.js.
	dot := strings.LastIndexByte(name, '.')
	if language == lambda.Node {
		dot = strings.IndexByte(name, '.')
	}
	isFileName := slices.Contains([]string{".py", ".js", ".mjs", ".cjs"}, filepath.Ext(name))
	if dot <= 0 || dot == len(name)-1 || isFileName {
		return nil, fmt.Errorf("%q must end in MODULE.FUNCTION, such as index.handler, with no file extension", h.Spec)
	}
	script := &lambda.Script{Language: language, Dir: h.Dir, Code: h.Code, Env: h.Env}
	script.Module, script.Function = name[:dot], name[dot+1:]
	switch {
	case h.Packaged && language == lambda.Python:
		script.Module = strings.ReplaceAll(filepath.ToSlash(filepath.Join(dir, script.Module)), "/", ".")
	case h.Packaged:
		script.Module = dir + script.Module
	case filepath.IsAbs(dir):
		script.Dir = dir
	default:
		script.Dir = filepath.Join(h.Dir, dir)
	}
	return script, nil
}

// A lambdaMacro is a macro that a Lambda function implements.
type lambdaMacro struct {
	function lambda.Function
	code     func() string
	jsonChanges
	timeout time.Duration
	userEnv map[string]string
	// lock is full while the function is in use. Unlike with a mutex, the wait for it can be cancelled.
	lock chan struct{}
	// open ends when the macro is closed.
	open       context.Context
	markClosed context.CancelFunc
}

func (m *lambdaMacro) Transform(ctx context.Context, request *Request) (*Value, error) {
	call, err := m.call(request)
	if err != nil {
		return nil, err
	}
	sent, err := recordSpellings(m.jsonChanges, request)
	if err != nil {
		return nil, err
	}
	result, err := m.invoke(ctx, call)
	fragment, err := readResponse(request, result, err)
	if err != nil {
		return nil, err
	}
	return sent.restore(fragment)
}

// Code returns the handler's source code, in which cfnx looks for values to try in place of a stand-in.
func (m *lambdaMacro) Code() string { return m.code() }

func (m *lambdaMacro) call(request *Request) (lambda.Call, error) {
	call := lambda.Call{
		Name:      strings.TrimPrefix(request.TransformID, request.AccountID+"::"),
		Region:    cmp.Or(request.HandlerRegion, request.Region),
		AccountID: request.AccountID, RequestID: request.RequestID,
		StartLimit: defaultTimeout, Limit: cmp.Or(m.timeout, defaultTimeout), Env: m.userEnv,
	}
	if text := os.Getenv(timeoutVariable); text != "" {
		limit, err := time.ParseDuration(text)
		if err != nil {
			limit, err = time.ParseDuration(text + "s")
		}
		if err != nil || limit <= 0 {
			return call, errorf("%s is %q, which is not a number of seconds above zero", timeoutVariable, text)
		}
		call.StartLimit, call.Limit = limit, limit
	}
	// If the "&" in a secret were escaped, the secret would not be masked in what a handler prints.
	var event bytes.Buffer
	encoder := json.NewEncoder(&event)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(request)
	call.Event = event.Bytes()
	return call, err
}

func (m *lambdaMacro) invoke(ctx context.Context, call lambda.Call) (lambda.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.open, cancel)()
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	case <-ctx.Done():
	}
	if m.open.Err() != nil {
		return lambda.Result{}, errors.New("the macro has been closed")
	}
	if err := ctx.Err(); err != nil {
		return lambda.Result{}, err
	}
	return m.function.Invoke(ctx, call)
}

// Close interrupts the call that is running, if there is one, and ends the handler's processes.
func (m *lambdaMacro) Close() error {
	m.markClosed()
	m.lock <- struct{}{}
	defer func() { <-m.lock }()
	return m.function.Close()
}
