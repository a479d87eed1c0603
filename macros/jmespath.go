package macros

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/jmespath"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	pathParameter     = "Path"
	documentParameter = "Document"
	jmesPathUsage     = "give Path, a JMESPath expression, and Document, which is JSON text or a value"
)

// JMESPath returns the macro that searches its parameter Document with the JMESPath expression in
// its parameter Path. A Document that is a string is JSON text; any other value is the document
// itself. Results are in document order, and numbers keep their digits.
//
// The macro remembers the documents that it has read, so make one for each run.
func JMESPath() Macro { return &jmesPath{documents: map[documentKey]documentReader{}} }

type jmesPath struct {
	mutex     sync.Mutex
	documents map[documentKey]documentReader
	// totalSize is the size of the documents.
	totalSize int
	// The latest document is found without hashing its text.
	latestKey documentKey
	latest    documentReader
}

// A documentKey identifies a document by its JSON text or, if it is a value, by its node.
type documentKey struct {
	text  string
	value *tree.Node
}

// A documentReader reads its document on the first call, and gives the same answer after that.
type documentReader func() (*jmespath.Document, error)

func (m *jmesPath) Transform(ctx context.Context, request *Request) (*Value, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	params := (*tree.Node)(request.Params)
	if err := checkJMESPathParameters(params); err != nil {
		return nil, err
	}
	document, err := m.reader(params.Get(documentParameter))()
	if err != nil {
		return nil, err
	}
	path := params.Get(pathParameter).Text()
	result, err := document.Search(path)
	if problem, ok := errors.AsType[*jmespath.Error](err); ok {
		message := fmt.Sprintf("in Path%s: %s", position(path, problem.Offset), problem.Reason)
		return nil, &Error{Parameter: pathParameter, Message: message, Help: problem.Help}
	}
	return (*Value)(result), err
}

func checkJMESPathParameters(params *tree.Node) error {
	names := []string{pathParameter, documentParameter}
	for name := range params.Keys() {
		if !slices.Contains(names, name) {
			err := &Error{Parameter: name, Message: "there is no parameter " + diag.Quote(name), Help: jmesPathUsage}
			if closest := diag.Closest(name, slices.Values(names)); closest != "" {
				err.Help = fmt.Sprintf("did you mean %q?", closest)
			}
			return err
		}
	}
	for _, name := range names {
		if params.Get(name) == nil {
			return &Error{Parameter: name, Message: "the parameter " + name + " is missing", Help: jmesPathUsage}
		}
	}
	if path := params.Get(pathParameter); path.Kind() != tree.String {
		err := &Error{Parameter: pathParameter, Message: "Path must be a string, not " + path.Describe()}
		if !path.IsFunction() {
			err.Help = "put the expression in quotes, so that YAML reads it as text"
		}
		return err
	}
	return nil
}

func (m *jmesPath) reader(document *tree.Node) documentReader {
	key := documentKey{value: document}
	if document.Kind() == tree.String {
		key = documentKey{text: document.Text()}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.latest != nil && key == m.latestKey {
		return m.latest
	}
	if m.documents[key] == nil {
		m.totalSize += document.Size()
		if m.totalSize > limit.FileSize {
			clear(m.documents)
			m.totalSize = document.Size()
		}
		m.documents[key] = sync.OnceValues(key.read)
	}
	m.latestKey, m.latest = key, m.documents[key]
	return m.latest
}

func (k documentKey) read() (*jmespath.Document, error) {
	if k.value != nil {
		return jmespath.NewDocument(k.value), nil
	}
	text := strings.TrimPrefix(k.text, "\ufeff")
	problem := &Error{Parameter: documentParameter}
	switch {
	case len(text) > limit.FileSize:
		problem.Message = fmt.Sprintf("Document is longer than the limit of %d MB", limit.FileSize>>20)
	case hasTooManyValues(text):
		problem.Message = fmt.Sprintf("Document has more than the limit of %d values", limit.Nodes)
	case strings.TrimSpace(text) == "":
		problem.Message = "Document is empty"
		problem.Help = `write "{}" for a document with nothing in it`
	default:
		root, err := syntax.ParseJSON(text, tree.Origin{})
		bad, failed := errors.AsType[*syntax.JSONError](err)
		if !failed {
			return jmespath.NewDocument(root), err
		}
		problem.Message = fmt.Sprintf("in Document%s: not valid JSON: %s", position(text, bad.Offset), bad.Reason)
		problem.Help = "a Document that is a string is read as JSON text; a list or a map can be given as it is"
	}
	return nil, problem
}

// hasTooManyValues counts the places in JSON text where a value can start, without allocating memory.
func hasTooManyValues(text string) bool {
	values, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	return values > limit.Nodes
}

// position describes a byte offset in a parameter's text for a message. It returns "" for a negative offset.
func position(text string, offset int) string {
	if offset < 0 {
		return ""
	}
	span := source.NewFile("", text).Span(offset, offset)
	if !strings.Contains(strings.TrimRight(text, "\r\n"), "\n") {
		return fmt.Sprintf(", at character %d", span.Column())
	}
	return fmt.Sprintf(", at line %d, column %d", span.Line(), span.Column())
}
