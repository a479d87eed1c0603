package lsp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cfnx/cfnx/internal/cli/clitest"
	"github.com/cfnx/cfnx/internal/testkit"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// TestScripts drives the server as an editor does. "start ENCODING FLAG..." starts it. Each of the actions takes a file
// and then its own arguments, in which \n is a line break and ^ is the cursor. It prints its result for stdout and cmp.
func TestScripts(t *testing.T) {
	type command = func(*testscript.TestScript, bool, []string)
	current := func(ts *testscript.TestScript) **editor { return ts.Value("editor").(**editor) }
	commands := map[string]command{"start": func(ts *testscript.TestScript, _ bool, args []string) {
		*current(ts) = startEditor(ts, args[0], args[1:])
	}}
	for name, act := range actions {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			e := *current(ts)
			e.mutex.Lock()
			defer e.mutex.Unlock()
			for i := range args {
				args[i] = strings.ReplaceAll(args[i], `\n`, "\n")
			}
			act(e, e.uriOf(args[0]), append(args[1:], ""), ts.Stdout())
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: testkit.Updating(), Cmds: commands, Condition: testkit.Has,
		Setup: func(env *testscript.Env) error {
			env.Values["editor"] = new(*editor)
			env.Setenv("MANUAL", testkit.Must(filepath.Abs("../../docs/editors.md")))
			return nil
		},
	})
}

// await prints a text once it matches a pattern. The caller holds the mutex.
func (e *editor) await(out io.Writer, pattern string, text func() string) {
	for deadline := time.Now().Add(20 * time.Second); !regexp.MustCompile(pattern).MatchString(text()); {
		if time.Now().After(deadline) {
			e.ts.Fatalf("this never matches %s:\n%s", pattern, text())
		}
		e.mutex.Unlock()
		time.Sleep(2 * time.Millisecond)
		e.mutex.Lock()
	}
	fmt.Fprint(out, text())
}

type codeAction struct {
	Title   string
	Command object
	Edit    struct{ Changes map[string][]textEdit }
}

type symbol struct {
	Name, Detail string
	Children     []symbol
}

func printSymbols(out io.Writer, symbols []symbol, indent string) {
	for _, s := range symbols {
		fmt.Fprintln(out, indent+strings.TrimSpace(s.Name+" "+s.Detail))
		printSymbols(out, s.Children, indent+"  ")
	}
}

func printLocations(method string) func(*editor, string, []string, io.Writer) {
	return func(e *editor, uri string, args []string, out io.Writer) {
		var found []location
		e.ask(method, uri, e.find(uri, args[0]), &found)
		for _, at := range found {
			fmt.Fprint(out, e.describe(at), " ")
		}
		fmt.Fprintln(out)
	}
}

var everything = textRange{End: position{Line: 1 << 20}}

var actions = map[string]func(e *editor, uri string, args []string, out io.Writer){
	"open": func(e *editor, uri string, args []string, _ io.Writer) {
		e.buffers[uri], e.versions[uri] = e.textOf(uri), 1
		if args[0] == "as-on-windows" {
			e.buffers[uri] = "\ufeff" + strings.ReplaceAll(e.buffers[uri], "\n", "\r\n")
		}
		e.ts.Check(e.Open(uri, e.buffers[uri]))
	},
	"close": func(e *editor, uri string, _ []string, _ io.Writer) {
		delete(e.buffers, uri)
		delete(e.versions, uri)
		e.ts.Check(e.Tell("textDocument/didClose", object{"textDocument": object{"uri": uri}}))
	},
	"replace": func(e *editor, uri string, args []string, _ io.Writer) {
		e.edit(uri, textEdit{e.find(uri, args[0]), args[1]})
	},
	"text": func(e *editor, uri string, args []string, out io.Writer) {
		e.await(out, args[0], func() string { return e.textOf(uri) })
	},
	"diagnostics": func(e *editor, uri string, args []string, out io.Writer) {
		e.await(out, "(?s)"+args[0]+".*end|^"+args[0]+"\n$", func() string { return e.diagnostics(uri) })
	},
	"asked": func(e *editor, _ string, args []string, out io.Writer) {
		e.await(out, args[0], func() string { return strings.Join(e.asked, "\n") })
	},
	"hover": func(e *editor, uri string, args []string, out io.Writer) {
		var hover struct{ Contents struct{ Value string } }
		e.ask("textDocument/hover", uri, e.find(uri, args[0]), &hover)
		fmt.Fprintln(out, hover.Contents.Value)
	},
	"hints": func(e *editor, uri string, _ []string, out io.Writer) {
		var hints []struct {
			Position position
			Label    string
		}
		e.ask("textDocument/inlayHint", uri, everything, &hints)
		for _, hint := range hints {
			line := textRange{position{Line: hint.Position.Line}, hint.Position}
			fmt.Fprintln(out, strings.Join(strings.Fields(e.describe(location{uri, line})), " "), hint.Label)
		}
	},
	"lenses": func(e *editor, uri string, _ []string, out io.Writer) {
		var lenses []struct {
			Range   textRange
			Command struct{ Title string }
		}
		e.ask("textDocument/codeLens", uri, everything, &lenses)
		for _, lens := range lenses {
			fmt.Fprintln(out, lens.Range.Start.Line+1, lens.Command.Title)
		}
	},
	"outline": func(e *editor, uri string, _ []string, out io.Writer) {
		var symbols []symbol
		e.ask("textDocument/documentSymbol", uri, everything, &symbols)
		printSymbols(out, symbols, "")
	},
	"definition": printLocations("textDocument/definition"),
	"references": printLocations("textDocument/references"),
	// complete types a text in place of another, prints what each offer would make of the line, and undoes that.
	"complete": func(e *editor, uri string, args []string, out io.Writer) {
		typed := strings.Replace(args[1], "^", "", 1)
		original := e.textOf(uri)
		start := e.find(uri, args[0])
		e.edit(uri, textEdit{start, typed})
		at := e.positionOf(e.textOf(uri)[:e.offsetOf(original, start.Start)+strings.Index(args[1], "^")])
		var items []struct{ TextEdit textEdit }
		e.ask("textDocument/completion", uri, textRange{at, at}, &items)
		for _, item := range items {
			fmt.Fprintln(out, strings.TrimSpace(strings.Split(e.applied(uri, item.TextEdit), "\n")[at.Line]))
		}
		e.edit(uri, textEdit{everything, original})
	},
	// act runs the code action at a place whose title starts with a text.
	"act": func(e *editor, uri string, args []string, _ io.Writer) {
		var offers []codeAction
		e.ask("textDocument/codeAction", uri, e.find(uri, args[0]), &offers)
		at := slices.IndexFunc(offers, func(offer codeAction) bool { return strings.HasPrefix(offer.Title, args[1]) })
		if at < 0 {
			e.ts.Fatalf("there is no such action among %+v", offers)
		}
		for _, edit := range offers[at].Edit.Changes[uri] {
			e.edit(uri, edit)
		}
		if offers[at].Command != nil {
			e.mutex.Unlock()
			defer e.mutex.Lock()
			e.ts.Check(e.Ask("workspace/executeCommand", offers[at].Command, nil))
		}
	},
	"actions": func(e *editor, uri string, args []string, out io.Writer) {
		var offers []codeAction
		e.ask("textDocument/codeAction", uri, e.find(uri, args[0]), &offers)
		for _, offer := range offers {
			fmt.Fprintln(out, offer.Title)
		}
	},
	// send writes a message as it is, with a right header, or any bytes with no header.
	"send": func(e *editor, _ string, args []string, _ io.Writer) {
		if args[1] != "raw" {
			args[0] = fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(args[0]), args[0])
		}
		testkit.Must(io.WriteString(e.Input, args[0]))
	},
	"fails": func(e *editor, _ string, args []string, out io.Writer) {
		e.mutex.Unlock()
		defer e.mutex.Lock()
		fmt.Fprintln(out, e.Ask(args[0], json.RawMessage(args[1]), nil))
	},
}
