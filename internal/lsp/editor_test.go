package lsp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cfnx/cfnx/internal/lsp/lsptest"
)

type object = lsptest.Object

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type textEdit struct {
	Range   textRange
	NewText string
}

type location struct {
	URI   string
	Range textRange
}

type published struct {
	URI         string
	Version     int
	Diagnostics []struct {
		Range              textRange
		Severity           int
		Code, Message      string
		CodeDescription    struct{ Href string }
		RelatedInformation []struct{ Location location }
	}
}

// An editor keeps buffers as a real one does. It counts positions by itself, so that it checks those of the server.
type editor struct {
	*lsptest.Client
	ts     *testscript.TestScript
	server *exec.Cmd
	isUTF8 bool

	mutex     sync.Mutex
	buffers   map[string]string
	versions  map[string]int
	published map[string]published
	// shown is the document that the server has last asked to show, and asked has the methods of its requests.
	shown string
	asked []string
}

func startEditor(ts *testscript.TestScript, encoding string, flags []string) *editor {
	e := &editor{ts: ts, isUTF8: encoding == "utf-8"}
	e.server = exec.Command("cfnx", append([]string{"lsp"}, flags...)...)
	e.buffers, e.versions, e.published = map[string]string{}, map[string]int{}, map[string]published{}
	e.server.Stderr = os.Stderr
	yes := object{"refreshSupport": true, "support": true}
	capabilities := object{
		"general": object{"positionEncodings": []string{encoding}}, "window": object{"showDocument": yes},
		"workspace": object{"applyEdit": true, "inlayHint": yes},
	}
	var err error
	e.Client, err = lsptest.Start(e.server, object{"rootUri": e.uriOf("."), "capabilities": capabilities}, e.receive)
	ts.Check(err)
	ts.Defer(func() {
		if e.server.ProcessState == nil {
			ts.Check(e.Stop())
			ts.Check(e.server.Wait())
		}
	})
	return e
}

func (e *editor) receive(method string, params json.RawMessage) any {
	var message struct {
		published
		Actions []object
		Edit    struct{ Changes map[string][]textEdit }
	}
	_ = json.Unmarshal(params, &message) // some have no parameters
	e.mutex.Lock()
	defer e.mutex.Unlock()
	switch e.asked = append(e.asked, method); method {
	case "textDocument/publishDiagnostics":
		e.published[message.URI] = message.published
	case "window/showDocument":
		e.shown = message.URI
	case "window/showMessageRequest":
		return message.Actions[len(message.Actions)-1]
	case "workspace/applyEdit":
		for uri, edits := range message.Edit.Changes {
			e.buffers[uri] = e.applied(uri, edits[0])
		}
	}
	return nil
}

func (e *editor) uriOf(name string) string {
	if name == "preview" {
		return e.shown
	}
	return "file://" + filepath.ToSlash(e.ts.MkAbs(name))
}

func (e *editor) textOf(uri string) string {
	if text, isOpen := e.buffers[uri]; isOpen {
		return text
	}
	text, _ := os.ReadFile(strings.TrimPrefix(uri, "file://"))
	return string(text)
}

func (e *editor) positionOf(before string) position {
	line := before[strings.LastIndex(before, "\n")+1:]
	if e.isUTF8 {
		return position{strings.Count(before, "\n"), len(line)}
	}
	return position{strings.Count(before, "\n"), len(utf16.Encode([]rune(line)))}
}

func (e *editor) offsetOf(text string, p position) int {
	for offset := range text {
		if e.positionOf(text[:offset]) == p {
			return offset
		}
	}
	return len(text)
}

func (e *editor) applied(uri string, edit textEdit) string {
	text := e.textOf(uri)
	return text[:e.offsetOf(text, edit.Range.Start)] + edit.NewText + text[e.offsetOf(text, edit.Range.End):]
}

// find returns the range of the first occurrence of a text. A ^ in it marks a position within that.
func (e *editor) find(uri, marked string) textRange {
	before, after, isMarked := strings.Cut(marked, "^")
	text := e.textOf(uri)
	start := strings.Index(text, before+after)
	if start < 0 {
		e.ts.Fatalf("%s lacks %q", uri, marked)
	}
	if end := e.positionOf(text[:start+len(before)]); isMarked {
		return textRange{end, end}
	}
	return textRange{e.positionOf(text[:start]), e.positionOf(text[:start+len(before)])}
}

// describe returns a place as its file, its line and the start of its text.
func (e *editor) describe(at location) string {
	text := e.textOf(at.URI)
	covered, _, _ := strings.Cut(text[e.offsetOf(text, at.Range.Start):e.offsetOf(text, at.Range.End)], "\n")
	return fmt.Sprintf("%s:%d <%s>", filepath.Base(at.URI), at.Range.Start.Line+1, strings.TrimSuffix(covered, "\r"))
}

func (e *editor) edit(uri string, edit textEdit) {
	e.buffers[uri] = e.applied(uri, edit)
	e.versions[uri]++
	e.ts.Check(e.Edit(uri, e.versions[uri], edit.Range, edit.NewText))
}

// ask sends a request about a place. The caller holds the mutex, which the server's own requests need meanwhile.
func (e *editor) ask(method, uri string, at textRange, result any) {
	e.mutex.Unlock()
	defer e.mutex.Lock()
	params := object{"textDocument": object{"uri": uri}, "position": at.Start, "range": at}
	e.ts.Check(e.Ask(method, params, result))
}

// diagnostics returns those of a file, or "waiting" if they are not those of its present version.
func (e *editor) diagnostics(uri string) string {
	p, isKnown := e.published[uri]
	if !isKnown || p.Version != e.versions[uri] {
		return "waiting\n"
	}
	var text strings.Builder
	for _, d := range p.Diagnostics {
		fmt.Fprintf(&text, "%s %d %s: %s\n", e.describe(location{uri, d.Range}), d.Severity, d.Code, d.Message)
		for _, related := range d.RelatedInformation {
			fmt.Fprintf(&text, "   related %s\n", e.describe(related.Location))
		}
		if !strings.HasPrefix(e.textOf(d.CodeDescription.Href), d.Code+"\n") {
			text.WriteString("   no explanation\n")
		}
	}
	return text.String() + "end\n"
}
