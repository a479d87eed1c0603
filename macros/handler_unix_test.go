//go:build unix

package macros_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/cfnx/cfnx/macros"
)

// A grandchild holds a named pipe open, so the pipe closes only when it ends. Otherwise the test hangs.
func TestNoProcessOutlivesItsMacro(t *testing.T) {
	const hold = `sleep 3600 > "$PIPE"`
	handlers := map[string]macros.Handler{
		"python": python(fmt.Sprintf("subprocess.run(%q, shell=True)", hold)),
		"node":   node(fmt.Sprintf("require('child_process').execSync(%q)", hold)),
		"exec":   {Spec: "exec:sh -c '" + hold + "; true'"},
	}
	for name, h := range handlers {
		for _, how := range []string{"cancel", "close"} {
			t.Run(name+"/"+how, func(t *testing.T) {
				h.Env = map[string]string{"PIPE": filepath.Join(t.TempDir(), "pipe")}
				if err := syscall.Mkfifo(h.Env["PIPE"], 0o600); err != nil {
					t.Fatal(err)
				}
				macro, request := openHandler(t, h), requestFor(t, `{}`)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				failed := make(chan error)
				go func() {
					_, err := macro.Transform(ctx, request)
					failed <- err
				}()
				pipe, err := os.Open(h.Env["PIPE"])
				if err != nil {
					t.Fatal(err)
				}
				defer pipe.Close()
				if how == "cancel" {
					cancel()
				} else {
					macro.(io.Closer).Close()
				}
				if err := <-failed; err == nil {
					t.Error("the call succeeded")
				}
				if _, err := io.ReadAll(pipe); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
