//go:build wasm

package lambda

import (
	"errors"
	"strings"
	"testing"
)

func TestProcessesAreRefused(t *testing.T) {
	for _, function := range []Function{&Command{Words: []string{"true"}}, &Script{Dir: "code"}, NewTranslator(nil)} {
		_, err := function.Invoke(t.Context(), Call{})
		failure, ok := errors.AsType[*Failure](err)
		if !ok || failure.Cause != Unreachable || !strings.Contains(failure.Message, "cannot start processes") {
			t.Errorf("%T gives %v", function, err)
		}
	}
}
