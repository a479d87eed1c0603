package macros_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/macros"
)

// python returns a handler that runs some statements and then returns the variable f, which starts as the fragment.
func python(statements ...string) macros.Handler {
	return macros.Handler{Spec: "python:index.handler", Code: "import json, os, subprocess, sys, time\ncalls = []\n" +
		"def handler(event, context):\n    f = event['fragment']\n    " + strings.Join(statements, "\n    ") +
		"\n    return {'requestId': event['requestId'], 'status': 'success', 'fragment': f}\n"}
}

// node is like python, but for JavaScript.
func node(statements string) macros.Handler {
	return macros.Handler{Spec: "node:index.handler", Code: "let calls = 0;\n" +
		"exports.handler = async (event, context) => {\nlet f = event.fragment;\n" +
		statements + "\nreturn {requestId: event.requestId, status: 'success', fragment: f};\n};\n"}
}

func openHandler(t *testing.T, h macros.Handler) macros.Macro {
	t.Helper()
	switch kind, _, _ := strings.Cut(h.Spec, ":"); kind {
	case "python", "exec":
		testkit.Require(t, "python3")
	case "node", "sam":
		testkit.Require(t, kind)
	}
	macro, err := macros.Open(h)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := macro.(io.Closer).Close(); err != nil {
			t.Error(err)
		}
	})
	return macro
}

func requestFor(t *testing.T, fragment string) *macros.Request {
	t.Helper()
	value, err := macros.ValueOf(json.RawMessage(fragment))
	if err != nil {
		t.Fatal(err)
	}
	empty, _ := macros.ValueOf(struct{}{})
	return &macros.Request{
		Region: "eu-west-1", AccountID: "111122223333", TransformID: "111122223333::M", RequestID: "id-1",
		Fragment: value, Params: empty, TemplateParameterValues: empty,
	}
}

func wantFragment(t *testing.T, macro macros.Macro, request *macros.Request, want string) {
	t.Helper()
	if got, err := macro.Transform(t.Context(), request); err != nil || got.String() != want {
		t.Errorf("got %v and error %#v\nwant %s", got, err, want)
	}
}

func wantFailure(t *testing.T, macro macros.Macro, request *macros.Request, message string) macros.Error {
	t.Helper()
	got, err := macro.Transform(t.Context(), request)
	failure, ok := errors.AsType[*macros.Error](err)
	if !ok || !strings.Contains(failure.Message, message) {
		t.Fatalf("got %v and error %#v\nwant a failure with %q", got, err, message)
	}
	return *failure
}

func TestOpenChecksSyntax(t *testing.T) {
	for _, spec := range []string{
		"", "ruby:a.b", "python:", "python:index", "python:dir.d/index", "python:index.py", "node:index.mjs",
		"node:.handler", "node:index.", "exec:", "exec:''", `exec:a "b`,
		"https://localhost", "http://", "http://user@localhost", "sam:x",
	} {
		if _, err := macros.Open(macros.Handler{Spec: spec}); err == nil {
			t.Errorf("%q was accepted", spec)
		}
	}
}

func TestCodePaths(t *testing.T) {
	for spec, want := range map[string][]string{
		"python:../src/app/index.handler": {filepath.FromSlash("../src/app")},
		"node:index.handler":              {"."},
		`exec:ruby "my dir/run.rb" -v`:    {"ruby", "my dir/run.rb", "-v"},
		`exec:run "unclosed`:              nil,
		"python:src/index":                nil,
		"http://localhost:9000/a/b":       nil,
		"sam":                             nil,
	} {
		if got := (macros.Handler{Spec: spec, Dir: "base", Packaged: true}).CodePaths(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestHandlerResults(t *testing.T) {
	const lossy = `{"z":1.10,"443":9007199254740993,"80":[1.0,1,1e3,-0.0,0.1,1.1,1.10],` +
		`"a":{"__proto__":"é<&>😀","2":1E+2,"1":100},"big":9007199254740992}`
	for name, c := range map[string]struct {
		handler        macros.Handler
		fragment, want string
	}{
		"python keeps digits and order": {python("f = json.loads(json.dumps(f))"), lossy, lossy},
		"node keeps digits and order":   {node("f = JSON.parse(JSON.stringify(f))"), lossy, lossy},
		"python moves a number": {python("f = {'B': f['A'], 'C': f['A']['v']}"),
			`{"A":{"v":1.10}}`, `{"B":{"v":1.10},"C":1.10}`},
		"node moves a number": {node("f = {B: f.A, C: f.A.v}"),
			`{"A":{"v":9007199254740993}}`, `{"B":{"v":9007199254740993},"C":9007199254740993}`},
		"python's own changes stay": {python("f = {'a': int(f['a']), 'b': f['b'] - 1}"),
			`{"a":1.0,"b":9007199254740993}`, `{"a":1,"b":9007199254740992}`},
		"node's own integers stay": {node("f.count = 1; f.list = [1]"),
			`{"a":[1.0]}`, `{"a":[1.0],"count":1,"list":[1]}`},
		"python numbers are plain": {python("f = type(f['a']) is float"), `{"a":1.10}`, `true`},
		"python decimal":           {python("import decimal", "f = decimal.Decimal('2.5')"), `{}`, `2.5`},
		"python prints": {python("print('x' * 300000)", "os.write(1, b'{')",
			"subprocess.run([sys.executable, '-c', 'print(input)'])", "f = sys.stdin.read()"), `{}`, `""`},
		"node prints": {node("console.log('x'.repeat(300000)); " +
			"require('child_process').execFileSync(process.execPath, ['-p', '1'], {stdio: 'inherit'})"), `{}`, `{}`},
		"node forks": {node("require('fs').writeFileSync('child.js', 'process.send(7)'); " +
			"f = await new Promise((done) => require('child_process').fork('child.js').on('message', done))"),
			`{}`, `7`},
		"python context": {python("f = [context.function_name, context.aws_request_id, " +
			"context.invoked_function_arn, context.get_remaining_time_in_millis() > 0]"),
			`{}`, `["M","id-1","arn:aws:lambda:eu-west-1:111122223333:function:M",true]`},
		"node context": {node("f = [context.functionName, context.awsRequestId, " +
			"context.getRemainingTimeInMillis() > 0]"), `{}`, `["M","id-1",true]`},
		"status in any case": {python("return {'requestId': 'id-1', 'status': 'SUCCESS', " +
			"'fragment': 1, 'errorMessage': 'ignored'}"), `{}`, `1`},
		"an event larger than the pipes": {node("f = f.a.length"),
			`{"a":"` + strings.Repeat("é", 300000) + `"}`, `300000`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantFragment(t, openHandler(t, c.handler), requestFor(t, c.fragment), c.want)
		})
	}
}

func TestHandlerLayouts(t *testing.T) {
	const response = `{"requestId": "id-1", "status": "success", "fragment": "ok"}`
	dir := t.TempDir()
	files := map[string]string{
		"py/logging.py":   "print('importing')\nimport sibling\ndef handler(e, c): return sibling.response",
		"py/sibling.py":   "response = " + response,
		"py/pkg/inner.py": "import sibling\ndef handler(e, c): return sibling.response",
		"js/callback.js":  "exports.a = {b: (e, c, done) => { setTimeout(() => done(null, " + response + "), 1) }}",
		"js/succeed.cjs":  "module.exports = Object.assign({}, {handler: (e, c) => c.succeed(" + response + ")})",
		"js/module.mjs": "await null; export const handler = async () => " +
			"typeof require === 'undefined' && (" + response + ")",
		"esm/package.json":  `{"type": "module"}`,
		"esm/index.js":      "export async function handler() { return " + response + " }",
		"with space/run.py": "print('" + response + "')",
	}
	for name, text := range files {
		name = filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, h := range []macros.Handler{
		{Spec: "python:py/logging.handler"}, {Spec: "python:py/pkg.inner.handler"},
		{Spec: "python:pkg/inner.handler", Dir: "py", Packaged: true},
		{Spec: "node:js/callback.a.b"}, {Spec: "node:js/succeed.handler"},
		{Spec: "node:js/module.handler", Packaged: true}, {Spec: "node:esm/index.handler"},
		{Spec: `exec:python3 "with space/run.py"`},
	} {
		t.Run(h.Spec, func(t *testing.T) {
			h.Dir = filepath.Join(dir, h.Dir)
			macro := openHandler(t, h)
			for range 2 {
				wantFragment(t, macro, requestFor(t, `{}`), `"ok"`)
			}
		})
	}
	if leftovers, _ := filepath.Glob(filepath.Join(dir, "*", "__pycache__")); leftovers != nil {
		t.Errorf("left behind: %v", leftovers)
	}
}

func TestHandlerFailures(t *testing.T) {
	const malformed = "Received malformed response from transform 111122223333::M"
	inline := func(spec, code string) macros.Handler { return macros.Handler{Spec: spec, Code: code} }
	for name, c := range map[string]struct {
		handler macros.Handler
		// Each field of the error must contain the same field of want, but AWSMessage must equal it.
		want macros.Error
	}{
		"failed status": {python("print('last')", "return {'status': 'failed', 'errorMessage': 'one\\ntwo'}"),
			macros.Error{Message: "one", Reply: "two", Output: "last",
				AWSMessage: "Transform 111122223333::M failed with: one\ntwo"}},
		"failed without a message": {python("return {'status': 'failure'}"),
			macros.Error{Message: `"failure"`,
				AWSMessage: "Transform 111122223333::M failed without an error message."}},
		"python exception": {python("import logging", "logging.warning('last')", "f['x']"),
			macros.Error{Message: "KeyError: 'x'", Trace: `"index.py", line 7`,
				Output: "[WARNING] last", AWSMessage: malformed}},
		"python syntax": {python("if"),
			macros.Error{Message: "cannot load the handler: SyntaxError", Trace: "line 5", AWSMessage: malformed}},
		"python import": {inline("python:index.handler", "import absent_module"),
			macros.Error{Message: "'absent_module'", Help: "installed for", AWSMessage: malformed}},
		"python set": {python("f = {1}"),
			macros.Error{Message: "cannot be written as JSON: it holds a value of type set", AWSMessage: malformed}},
		"python exit": {python("print('last', end='')", "os._exit(3)"),
			macros.Error{Message: "exit status 3", Output: "last", AWSMessage: malformed}},
		"node exception": {node("console.error('last'); f.a.b"),
			macros.Error{Message: "TypeError", Trace: "index.js:4", Output: "last", AWSMessage: malformed}},
		"node string": {node("throw 'text'"),
			macros.Error{Message: "raised text", AWSMessage: malformed}},
		"node late throw": {node("await new Promise(() => setTimeout(() => { throw new RangeError('late') }))"),
			macros.Error{Message: "crashed with RangeError: late", AWSMessage: malformed}},
		"node never settles": {node("await new Promise(() => {})"),
			macros.Error{Message: "never replied", AWSMessage: malformed}},
		"node not async": {inline("node:index.handler", "exports.handler = () => ({})"),
			macros.Error{Message: "never replied", Help: "async", AWSMessage: malformed}},
		"node cycle": {node("f.f = f"),
			macros.Error{Message: "cannot be written as JSON: TypeError", AWSMessage: malformed}},
		"node callback": {inline("node:index.handler", "exports.handler = (e, c, done) => done(new Error('no'))"),
			macros.Error{Message: "Error: no", AWSMessage: malformed}},
		"node no export": {inline("node:index.other", "exports.handler = 1"),
			macros.Error{Message: "index.js exports no function other", AWSMessage: malformed}},
		"node no file": {inline("node:main.handler", "1"),
			macros.Error{Message: "there is no main.js", AWSMessage: malformed}},
		"no status": {python("return {'Status': 'success'}"),
			macros.Error{Message: `no "status"`, Reply: `{"Status":"success"}`, AWSMessage: malformed}},
		"wrong id": {python("event['requestId'] = 'other'"),
			macros.Error{Message: `is "other"`, AWSMessage: malformed}},
		"no fragment": {python("f = None"),
			macros.Error{Message: `no "fragment"`, AWSMessage: malformed}},
		"large reply": {python("f = 'x' * (17 << 20)"),
			macros.Error{Message: "limit of 16 MB", AWSMessage: malformed}},
		"endless reply": {inline(`exec:python3 -c "while True: print('x' * 65536)"`, ""),
			macros.Error{Message: "limit of 16 MB", AWSMessage: malformed}},
		"exec not JSON": {inline(`exec:python3 -c "print('hello')"`, ""),
			macros.Error{Message: "not JSON", Reply: "hello", AWSMessage: malformed}},
		"exec empty": {inline(`exec:python3 -c pass`, ""),
			macros.Error{Message: "empty", AWSMessage: malformed}},
		"exec status": {inline(`exec:python3 -c "print(1); exit('last')"`, ""),
			macros.Error{Message: "exit status 1", Reply: "1", Output: "last", AWSMessage: malformed}},
		"no program": {inline("exec:cfnx-absent-program", ""),
			macros.Error{Message: "not on PATH"}},
		"no folder": {inline("python:absent/index.handler", ""),
			macros.Error{Message: "no folder absent"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			macro := openHandler(t, c.handler)
			for range 2 { // The macro must still work after a failure.
				got := wantFailure(t, macro, requestFor(t, `{}`), c.want.Message)
				if !strings.Contains(got.Reply, c.want.Reply) || !strings.Contains(got.Trace, c.want.Trace) ||
					!strings.Contains(got.Output, c.want.Output) || !strings.Contains(got.Help, c.want.Help) ||
					got.AWSMessage != c.want.AWSMessage {
					t.Errorf("got %#v\nwant %#v", got, c.want)
				}
			}
		})
	}
}

func TestNumbersThatCannotBeKeptAreRefused(t *testing.T) {
	macro := openHandler(t, node("f = {c: f.a}"))
	wantFailure(t, macro, requestFor(t, `{"a":9007199254740993,"b":9007199254740992}`), "rounds several numbers")
	wantFailure(t, macro, requestFor(t, `{"a":1e400}`), "fragment.a is too large")
}

func TestOutputIsCutOnlyBetweenLines(t *testing.T) {
	macro := openHandler(t, python("for i in range(50000): print('line', i)",
		"print('secret' * 400000)", "print('end')", "return None"))
	got := wantFailure(t, macro, requestFor(t, `{}`), "null").Output
	if got != "...\nend" {
		t.Errorf("got %.100q", got)
	}
}

func TestOneProcessServesConcurrentCalls(t *testing.T) {
	for _, h := range []macros.Handler{
		python("calls.append(1)", "f = f or len(calls)"), node("calls++; if (!f.n) f = calls"),
	} {
		macro := openHandler(t, h)
		var calls sync.WaitGroup
		for i := range 50 {
			fragment := fmt.Sprintf(`{"n":%d}`, i+1)
			calls.Go(func() { wantFragment(t, macro, requestFor(t, fragment), fragment) })
		}
		calls.Wait()
		wantFragment(t, macro, requestFor(t, `{}`), "51")
	}
}

func TestHandlerRestartsAfterTimeout(t *testing.T) {
	h := python("print('waiting')", "time.sleep(f['sleep'])")
	h.Timeout = time.Second
	macro := openHandler(t, h)
	if got := wantFailure(t, macro, requestFor(t, `{"sleep":600}`), "timed out"); got.Output != "waiting" {
		t.Errorf("got output %q", got.Output)
	}
	wantFragment(t, macro, requestFor(t, `{"sleep":0}`), `{"sleep":0}`)
}

func TestHandlerEnvironment(t *testing.T) {
	for _, name := range []string{
		"AWS_ACCESS_KEY_ID", "AWS_PROFILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_REGION", "INHERITED",
	} {
		t.Setenv(name, "ours")
	}
	h := python("f = [os.environ.get(name) for name in f['names']]")
	h.Env = map[string]string{"OWN": "own", "AWS_EC2_METADATA_DISABLED": "false"}
	macro := openHandler(t, h)
	request := requestFor(t, `{"names":["AWS_ACCESS_KEY_ID","AWS_PROFILE","AWS_CONTAINER_AUTHORIZATION_TOKEN",
		"INHERITED","OWN","AWS_EC2_METADATA_DISABLED","AWS_SHARED_CREDENTIALS_FILE","AWS_REGION"]}`)
	start := `[null,null,null,"ours","own","true","` + os.DevNull + `",`
	wantFragment(t, macro, request, start+`"eu-west-1"]`)
	request.Region = ""
	wantFragment(t, macro, request, start+`null]`)
}

func TestClosedOrCancelledMacroStartsNothing(t *testing.T) {
	macro := openHandler(t, python("pass"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := macro.Transform(ctx, requestFor(t, `{}`)); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	macro.(io.Closer).Close()
	if _, err := macro.Transform(t.Context(), requestFor(t, `{}`)); err == nil {
		t.Error("a closed macro ran")
	}
}
