package syntax

import (
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// AppendJSONString appends text in quotes, escaping only what JSON requires, as CloudFormation does.
func AppendJSONString(buffer []byte, text string) []byte {
	buffer, _ = jsontext.AppendQuote(buffer, text) // it replaces bad UTF-8, and says so in the error
	return buffer
}

// AppendJSON appends a node as CloudFormation's compact JSON.
func AppendJSON(buffer []byte, n *tree.Node) []byte {
	w := jsonWriter{output: output{buffer: buffer}, compact: true, exact: true}
	w.value(n, 0)
	return w.buffer
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// ExactJSON returns what AppendJSON appends.
func ExactJSON(n *tree.Node) string {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = AppendJSON((*buffer)[:0], n)
	return string(*buffer)
}

type jsonWriter struct {
	output
	compact bool
	// exact leaves alone the control characters that JSON allows; otherwise they are escaped, for the terminal's sake.
	exact bool
}

func (w *jsonWriter) value(n *tree.Node, indent int) {
	switch n.Kind() {
	case tree.String:
		w.string(n.Text())
	case tree.Bool, tree.Number:
		w.put(n.Text())
	case tree.List:
		w.put("[")
		for i, item := range n.Items() {
			w.entry(i, indent+2)
			w.value(item, indent+2)
		}
		w.close(n, "]", indent)
	case tree.Map:
		w.put("{")
		for i, member := range n.Members() {
			w.entry(i, indent+2)
			w.string(member.Name())
			if w.put(":"); !w.compact {
				w.put(" ")
			}
			w.value(member.Value, indent+2)
		}
		w.close(n, "}", indent)
	default:
		w.put("null")
	}
}

func (w *jsonWriter) entry(index, indent int) {
	if index > 0 {
		w.put(",")
	}
	if !w.compact {
		w.newLine(indent)
	}
}

func (w *jsonWriter) close(n *tree.Node, bracket string, indent int) {
	if !w.compact && n.Len() > 0 {
		w.newLine(indent)
	}
	w.put(bracket)
}

func (w *jsonWriter) string(text string) {
	if w.exact || isPrintableASCII(text) {
		w.buffer = AppendJSONString(w.buffer, text)
	} else {
		w.buffer = diag.AppendPrintableJSON(w.buffer, string(AppendJSONString(nil, text)))
	}
}
