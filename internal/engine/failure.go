package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// These bound each text that a message quotes from a macro.
const (
	mostLines   = 20
	longestLine = 2000
)

// describeFailure says why a call failed, as far as that gives no secret away.
func (r *run) describeFailure(c call, fragment *tree.Node, err error, guard secretGuard) *diag.Diagnostic {
	failure, ok := errors.AsType[*macros.Error](err)
	switch {
	case !ok:
		failure = &macros.Error{Message: err.Error()}
	case r.isBuiltIn(c) && len(guard.secrets) > 0: // it would quote pieces of its arguments, however small
		failure = &macros.Error{Parameter: failure.Parameter, Help: "--reveal-secrets shows why",
			Message: "it cannot use the value of the NoEcho parameter " + guard.arguments.parameter.Name}
	}
	show := guard.mask().show
	cause, _, _ := strings.Cut(show(firstLines(strings.TrimLeft(failure.Message, "\r\n"))), "\n")
	d := diag.Errorf(codeFailed, c.span(), "macro %s failed: %s", c.name, cause)
	if argument := c.parameters.Get(failure.Parameter); argument != nil {
		d.Span = argument.Span()
	}
	for _, detail := range []diag.Detail{
		{Label: "reply", Text: firstLines(failure.Reply)}, {Label: "trace", Text: lastLines(failure.Trace)}, {Label: "log", Text: lastLines(failure.Output)},
	} {
		detail.Text = show(detail.Text)
		if detail.Text != "" {
			d.Details = append(d.Details, detail)
		}
	}
	d.Help, d.AWSMessage = show(failure.Help), show(firstLines(failure.AWSMessage))
	if c.parameters == nil && c.written.IsData() && c.written.Len() > 1 {
		d.Helpf("a macro gets only what is under the key Parameters of its call")
	}
	if names, flags := r.valuesLacking(fragment); d.Help == "" && len(names) > 0 && !r.isBuiltIn(c) {
		d.Helpf("the macro got no value for %s; if that is the cause, give %s", diag.List(names, "or"), diag.List(flags, "and"))
	}
	if r.AccountID == "" { // which leaves a gap in CloudFormation's name for the macro
		d.AWSMessage = strings.Replace(d.AWSMessage, " ::"+c.name, " <account>::"+c.name, 1)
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
		lines[i] = strings.TrimSuffix(line[:min(len(line), 2*longestLine)], "\r")
	}
	return strings.Join(lines, "\n")
}

// A mask hides secrets in a message.
type mask struct {
	secrets []secret
	traces  traces
}

func (g secretGuard) mask() mask {
	secrets := slices.Clip(g.secrets)
	if len(secrets) > 0 {
		// An argument may be a part or an encoding of a secret, which no form foresees.
		for _, text := range scalarTexts(g.arguments.secret) {
			if !slices.ContainsFunc(split(text, g.secrets), secret.isSecret) {
				secrets = append(secrets, secret{text: text, parameter: g.arguments.parameter})
			}
		}
	}
	return mask{secrets, newTraces(secrets, messageTrace)}
}

// show returns text with **** for its secrets, and with its long lines cut.
func (m mask) show(text string) string {
	hidden := make([]bool, 0, len(text))
	for _, part := range split(text, m.secrets) {
		hidden = append(hidden, slices.Repeat([]bool{part.isSecret()}, len(part.text))...)
	}
	for found := range m.traces.in(text) {
		for i := found.start; i < found.end; i++ {
			hidden[i] = true
		}
	}
	var shown strings.Builder
	lineStart, masking, cut := 0, false, false
	for i, r := range text {
		if r == '\n' {
			lineStart, cut = i+1, false
		}
		switch {
		case cut:
		case i-lineStart >= longestLine:
			shown.WriteString("...")
			cut = true
		case !hidden[i]:
			shown.WriteRune(r)
		case !masking:
			shown.WriteString(params.Mask)
		}
		masking = hidden[i]
	}
	return shown.String()
}
