package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/cfnx/cfnx/internal/testkit"
)

// expandWith returns the command that expands one call of a macro with the given handler.
func expandWith(spec string, flags ...string) *exec.Cmd {
	cmd := exec.Command("cfnx", append([]string{"expand", "-", "--macro", "M=" + spec}, flags...)...)
	cmd.Stdin = strings.NewReader("Resources: {R: {Type: Custom::R, Properties: {Fn::Transform: M}}}")
	return cmd
}

func wantOutcome(t *testing.T, cmd *exec.Cmd, status int, texts ...string) {
	t.Helper()
	output, _ := cmd.CombinedOutput()
	for _, text := range texts {
		if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(output), text) {
			t.Errorf("want status %d and %q, got status %d and:\n%s", status, text, got, output)
		}
	}
}

func TestHandlerOverHTTP(t *testing.T) {
	functions := http.NewServeMux()
	functions.HandleFunc("POST /2015-03-31/functions/function/invocations",
		func(w http.ResponseWriter, r *http.Request) {
			var event struct{ RequestID string }
			if err := json.NewDecoder(r.Body).Decode(&event); err != nil {
				t.Error(err)
			}
			fmt.Fprintf(w, `{"requestId": %q, "status": "success", "fragment": {"Served": true}}`, event.RequestID)
		})
	functions.HandleFunc("POST /2015-03-31/functions/Raises/invocations", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"errorType": "KeyError", "errorMessage": "'Size'",`+
			` "stackTrace": ["  File \"index.py\", line 3\n"]}`)
	})
	server := httptest.NewServer(functions)
	defer server.Close()
	wantOutcome(t, expandWith(server.URL, "--region=eu-west-1", "--account-id=111122223333"), 0, "Served: true")
	wantOutcome(t, expandWith(server.URL), 1, "cannot read the code of macro M", "give --region and --account-id")
	wantOutcome(t, expandWith(server.URL+"/2015-03-31/functions/Raises/invocations"), 1,
		"the handler raised KeyError: 'Size'", `File "index.py", line 3`)
	wantOutcome(t, expandWith(server.URL+"/Other"), 1, "HTTP 404", "logical id")
	server.Close()
	wantOutcome(t, expandWith(server.URL), 1, "cannot connect to 127.0.0.1", "start the server")
}

func TestMissingInterpreter(t *testing.T) {
	for spec, program := range map[string]string{"python:index.handler": "python3", "node:index.handler": "node",
		"exec:jq": "jq"} {
		cmd := expandWith(spec)
		cmd.Env = append(os.Environ(), "PATH="+t.TempDir())
		wantOutcome(t, cmd, 1, program+" is not on PATH")
	}
}

// The handler's own child holds a connection open, so the end of that proves its death. If it lives, the test hangs.
func TestInterruptLeavesNoProcess(t *testing.T) { signalDuringCall(t, os.Interrupt, 130) }
func TestKillLeavesNoProcess(t *testing.T)      { signalDuringCall(t, os.Kill, -1) }

func signalDuringCall(t *testing.T, signal os.Signal, status int) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C here")
	}
	testkit.Require(t, "python3")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dir := t.TempDir()
	child := fmt.Sprintf("import socket; socket.create_connection(('127.0.0.1', %d)).recv(1)",
		listener.Addr().(*net.TCPAddr).Port)
	handler := fmt.Sprintf("import subprocess, sys\n"+
		"def handler(event, context): subprocess.run([sys.executable, '-c', %q])\n", child)
	if err := os.WriteFile(filepath.Join(dir, "index.py"), []byte(handler), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := expandWith("python:" + filepath.Join(dir, "index.handler"))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
		t.Errorf("got %v, want exit status %d", err, status)
	}
	if _, err := io.ReadAll(conn); err != nil {
		t.Error(err)
	}
}

func TestInterruptLeavesNoDraft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C here")
	}
	dir := t.TempDir()
	cmd := exec.Command("cfnx", "expand", "-", "--format", "yaml", "-o", filepath.Join(dir, "out.yaml"))
	cmd.Stdin = strings.NewReader(`{"Resources": {"R": {"Type": "Custom::R"}}, "Metadata": {"a": [` +
		strings.Repeat(`"some text",`, 200_000) + `1]}}`)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for files := []os.DirEntry{}; len(files) == 0; {
		files, _ = os.ReadDir(dir)
	}
	_ = cmd.Process.Signal(syscall.SIGTERM) // it may have finished
	_ = cmd.Wait()
	if drafts, _ := filepath.Glob(filepath.Join(dir, ".*")); len(drafts) > 0 {
		t.Errorf("%v is left", drafts)
	}
}
