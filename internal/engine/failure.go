package engine

import (
	"cmp"
	"errors"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// These bound each text that a message quotes from a macro.
const (
	mostLines     = 20
	maxLineLength = 2000
)

// describeFailure says why a call failed, as far as that gives no secret away.
func (r *run) describeFailure(c call, fragment *tree.Node, err error, secrets secret.Call) *diag.Diagnostic {
	failure, ok := errors.AsType[*macros.Error](err)
	switch {
	case !ok:
		failure = &macros.Error{Message: err.Error()}
	case r.isBuiltIn(c) && secrets.HasSecrets(): // it would quote pieces of its arguments, however small
		failure = &macros.Error{Parameter: failure.Parameter, Help: "--reveal-secrets shows why",
			Message: "it cannot use the value of the NoEcho parameter " + secrets.Arguments.Parameter.Name}
	}
	redactor := secrets.Redactor()
	show := func(text string) string { return redactor.Lines(text, maxLineLength) }
	cause, _, _ := strings.Cut(show(firstLines(strings.TrimLeft(failure.Message, "\r\n"))), "\n")
	at := cmp.Or(c.Parameters.Get(failure.Parameter), c.Name).Span()
	awsMessage := show(firstLines(failure.AWSMessage))
	if r.AccountID == "" { // which leaves a gap in CloudFormation's name for the macro
		awsMessage = strings.Replace(awsMessage, " ::"+c.name, " <account>::"+c.name, 1)
	}
	d := diag.Errorf(diag.MacroFailed, at, "macro %s failed: %s", c.name, cause).
		Detail("reply", show(firstLines(failure.Reply))).Detail("trace", show(lastLines(failure.Trace))).
		Detail("log", show(lastLines(failure.Output))).Helpf("%s", show(failure.Help)).AWS(diag.AWSText(awsMessage))
	if c.Parameters == nil && c.Written.IsData() && c.Written.Len() > 1 {
		return d.Helpf("a macro gets only what is under the key Parameters of its call")
	}
	if names, flags := r.valuesLacking(fragment); failure.Help == "" && len(names) > 0 && !r.isBuiltIn(c) {
		return d.Helpf("the macro got no value for %s; if that is the cause, give %s",
			diag.List(names, "or"), diag.List(flags, "and"))
	}
	return d
}

func firstLines(text string) string {
	lines := strings.SplitN(strings.TrimRight(text, "\r\n"), "\n", mostLines+1)
	if len(lines) > mostLines {
		lines[mostLines] = "..."
	}
	return joinLines(lines)
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	if len(lines) > mostLines {
		lines = lines[len(lines)-mostLines-1:]
		lines[0] = "..."
	}
	return joinLines(lines)
}

// joinLines leaves a long line enough for show to recognise a secret that the final cut runs through, even an escaped one.
func joinLines(lines []string) string {
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line[:min(len(line), 2*maxLineLength)], "\r")
	}
	return strings.Join(lines, "\n")
}
