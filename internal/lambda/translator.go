package lambda

import (
	"context"
	_ "embed"
	"strings"
)

//go:embed shims/sam.py
var samHandler string

// A Translator is AWS's aws-sam-translator, in the version that is installed for python3.
type Translator struct{ Script }

// NewTranslator returns a Translator with additions to its environment.
func NewTranslator(env map[string]string) *Translator {
	return &Translator{Script{Language: Python, Code: samHandler, Module: "index", Function: "handler", Env: env}}
}

// Invoke translates the event's fragment. The call must have a region.
func (t *Translator) Invoke(ctx context.Context, call Call) (Result, error) {
	result, err := t.Script.Invoke(ctx, call)
	if err != nil && strings.HasSuffix(err.Error(), "No module named 'samtranslator'") {
		err = failf(Unreachable, "aws-sam-translator is not installed for the python3 on PATH").
			helpf("install it with `python3 -m pip install aws-sam-translator`")
	}
	return result, err
}
