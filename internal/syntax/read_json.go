package syntax

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// ParseJSON reads JSON that is not a file, such as a macro's reply. Every node gets the same origin.
// An error is a *JSONError.
func ParseJSON(text string, at tree.Origin) (*tree.Node, error) {
	if at := pastEntries(text, ""); at >= 0 {
		return nil, &JSONError{Offset: at, Reason: tooManyEntries(source.Span{}).Message()}
	}
	r := jsonReader{text: text, diags: new(diag.Collector), origin: func(int, int) tree.Origin { return at }}
	return r.document()
}

// A JSONError says where and why text is not JSON.
type JSONError struct {
	Offset int
	Reason string

	tooDeep bool
}

func (e *JSONError) Error() string { return fmt.Sprintf("%s, at byte %d", e.Reason, e.Offset+1) }

type jsonReader struct {
	text    string
	diags   *diag.Collector
	origin  func(start, end int) tree.Origin
	decoder *jsontext.Decoder
	// pending holds the children of the open lists and maps, so that each gets a slice of its exact size.
	pending []*tree.Node
}

func (r *jsonReader) document() (*tree.Node, error) {
	r.decoder = jsontext.NewDecoder(strings.NewReader(r.text), jsontext.AllowDuplicateNames(true))
	root, err := r.value()
	if invalid, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, &JSONError{Offset: min(int(invalid.ByteOffset), len(r.text)), Reason: invalid.Err.Error()}
	}
	_, isOurs := errors.AsType[*JSONError](err)
	switch rest := strings.TrimLeft(r.text[r.offset():], blanks); {
	case isOurs:
		return nil, err
	case err != nil:
		end := len(strings.TrimRight(r.text, blanks))
		return nil, &JSONError{Offset: end, Reason: "the text ends before the document does"}
	case rest != "":
		return nil, &JSONError{Offset: len(r.text) - len(rest), Reason: "more text follows the end of the document"}
	}
	return root, nil
}

func (r *jsonReader) offset() int { return int(r.decoder.InputOffset()) }

func (r *jsonReader) value() (*tree.Node, error) {
	kind := r.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return r.container(kind)
	}
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	end := r.offset()
	text, at := r.text[end-len(raw):end], r.origin(end-len(raw), end)
	switch {
	case kind == 'n':
		return tree.NewNull(at), nil
	case kind == 't' || kind == 'f':
		return tree.NewBool(kind == 't', at), nil
	case kind == '0':
		return tree.NewNumber(text, at), nil
	case strings.IndexByte(text, '\\') < 0:
		return tree.NewString(text[1:len(text)-1], at), nil
	}
	content, err := jsontext.AppendUnquote(nil, raw)
	return tree.NewString(string(content), at), err
}

func (r *jsonReader) container(kind jsontext.Kind) (*tree.Node, error) {
	if _, err := r.decoder.ReadToken(); err != nil {
		return nil, err
	}
	start, base := r.offset()-1, len(r.pending)
	if r.decoder.StackDepth() > limit.Depth {
		return nil, &JSONError{Offset: start, Reason: tooDeep(source.Span{}).Message(), tooDeep: true}
	}
	for next := r.decoder.PeekKind(); next != '}' && next != ']'; next = r.decoder.PeekKind() {
		child, err := r.value()
		if err != nil {
			return nil, err
		}
		r.pending = append(r.pending, child)
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return nil, err
	}
	children, at := r.pending[base:], r.origin(start, r.offset())
	r.pending = r.pending[:base]
	if kind == '[' {
		return tree.NewList(slices.Clone(children), at), nil
	}
	members := tree.NewBuilder(len(children) / 2)
	for i := 0; i < len(children); i += 2 {
		addMember(&members, tree.Member{Key: children[i], Value: children[i+1]}, r.diags)
	}
	return members.Map(at), nil
}

func jsonProblem(file *source.File, err *JSONError) *diag.Diagnostic {
	span := file.Span(err.Offset, min(err.Offset+1, len(file.Text)))
	if err.tooDeep {
		return tooDeep(span)
	}
	problem := diag.Errorf(diag.Syntax, span, "not valid JSON: %s", ShownReason(span, err.Reason)).
		AWS(diag.AWSBadJSON, span.Line(), span.Column())
	rest := file.Text[err.Offset:]
	afterComma := strings.TrimLeft(strings.TrimPrefix(rest, ","), blanks)
	switch {
	case lists.HasAnyPrefix(rest, "//", "/*", "#"):
		return problem.Helpf("JSON has no comments")
	case strings.HasPrefix(rest, ",") && lists.HasAnyPrefix(afterComma, "]", "}"):
		return problem.Helpf("JSON allows no comma after the last entry")
	case strings.HasPrefix(rest, `"`) && strings.Contains(err.Reason, "expecting ','"):
		return problem.Helpf("a comma is missing before this")
	case strings.Contains(err.Reason, "at start of"):
		return problem.Helpf("a file that starts with { or [ is read as JSON, " +
			"where keys and strings need double quotes")
	}
	return problem
}
