package syntax

import (
	"cmp"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Layout says how to write a tree.
type Layout struct {
	Format Format
	// Compact leaves out JSON's white space and YAML's blank lines.
	Compact bool
	// Comment, if set, gives the lines of YAML comment to put over a key. It also gets the nearest key around that one.
	Comment func(key, outerKey *tree.Node) []string
}

// Write writes a document, ending in a line break. Equal trees give equal bytes.
func Write(w io.Writer, root *tree.Node, layout Layout) error {
	out := output{to: w, buffer: make([]byte, 0, min(2*root.Size(), 2*flushSize))}
	if layout.Format == JSON {
		writer := jsonWriter{output: out, compact: layout.Compact}
		writer.value(root, 0)
		return writer.finish()
	}
	writer := yamlWriter{output: out, layout: layout}
	if root.Len() == 0 {
		writer.scalar(root, false)
	} else {
		writer.block(root, 0)
	}
	return writer.finish()
}

// Text returns what Write would write, without the last line break.
func Text(root *tree.Node, layout Layout) string {
	var text strings.Builder
	_ = Write(&text, root, layout) // a Builder cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

// CompactJSON returns a node as one line of JSON.
func CompactJSON(n *tree.Node) string { return Text(n, Layout{Format: JSON, Compact: true}) }

// flushSize keeps the buffer small: touching fresh memory costs more than a few more writes.
const flushSize = 8 << 10

// An output buffers text and remembers the first error.
type output struct {
	to     io.Writer
	buffer []byte
	err    error
}

func (o *output) put(text string) { o.buffer = append(o.buffer, text...) }

// newLine ends the line and indents the next.
func (o *output) newLine(indent int) {
	const spaces = "                                "
	if len(o.buffer) >= flushSize {
		o.flush()
	}
	o.put("\n")
	for ; indent > 0; indent -= len(spaces) {
		o.put(spaces[:min(indent, len(spaces))])
	}
}

func (o *output) flush() {
	if o.err == nil {
		_, o.err = o.to.Write(o.buffer)
	}
	o.buffer = o.buffer[:0]
}

func (o *output) finish() error {
	o.put("\n")
	o.flush()
	return o.err
}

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
	// exact keeps the control characters that JSON allows. Otherwise they are escaped, to protect the terminal.
	exact bool
}

func (w *jsonWriter) value(n *tree.Node, indent int) {
	switch n.Kind() {
	case tree.String:
		w.string(n.Text())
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
		w.put(cmp.Or(n.Text(), "null"))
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
