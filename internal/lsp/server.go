// Package lsp is the language server. It keeps an editor's buffers, and asks package transform about them.
package lsp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/cfnx/cfnx/transform"
)

// Settings are those of the command line. Nothing that an editor sends can change them.
type Settings struct {
	Sources transform.Sources
	Options transform.Options
	Version string
}

// The protocol's own error codes.
const codeNotInitialized, codeCancelled = -32002, -32800

type server struct {
	Settings
	ctx  context.Context
	stop context.CancelFunc
	conn *jsonrpc2.Conn
	log  *log.Logger
	// wake tells the checker that there is work. searching lets one search of the root run at a time.
	wake      chan struct{}
	searching sync.Mutex
	scratch   scratchFolder

	// These are set once, by initialize.
	client   capabilities
	encoding encoding
	// drawsPreview says that the client asks for expansions by itself.
	drawsPreview bool

	mutex      sync.Mutex
	isShutDown bool
	// documents are the open ones, by file name. clock orders their changes.
	documents map[string]*document
	clock     int
	// borrowers has each analysis that is not closed, with the number of checks and requests that are using it.
	borrowers map[*analysis]int
	// cancelCheck ends the check that is running, and requests has the same for each request.
	cancelCheck context.CancelFunc
	requests    map[jsonrpc2.ID]context.CancelFunc
	environment string
	previews    map[string]*preview
}

// Serve answers one editor until that says "exit", the input ends or the context does.
// It reports whether the editor has asked it to shut down. Errors of its own go to errorLog.
func Serve(ctx context.Context, in io.Reader, out, errorLog io.Writer, settings Settings) (isOrderly bool) {
	s := &server{
		Settings: settings, log: log.New(errorLog, "cfnx: ", 0), wake: make(chan struct{}, 1), cancelCheck: func() {},
		documents: map[string]*document{}, requests: map[jsonrpc2.ID]context.CancelFunc{},
		previews: map[string]*preview{}, borrowers: map[*analysis]int{},
	}
	s.ctx, s.stop = context.WithCancel(ctx)
	s.mutex.Lock() // so that no message is handled before the connection is known
	s.conn = jsonrpc2.NewConn(s.ctx, &stream{in: bufio.NewReader(in), out: out}, s, jsonrpc2.SetLogger(s.log))
	s.mutex.Unlock()
	var workers sync.WaitGroup
	workers.Go(s.checkForever)
	workers.Go(s.watchDisk)
	select {
	case <-s.conn.DisconnectNotify():
	case <-s.ctx.Done():
	}
	s.stop()
	workers.Wait()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for a := range s.borrowers {
		a.close()
	}
	s.scratch.remove()
	return s.isShutDown
}

// Handle runs a notification at once, so that edits stay in order, and starts a request.
func (s *server) Handle(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) {
	defer s.survive(nil)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var p parameters
	var failure *jsonrpc2.Error
	if r.Params != nil && (notifications[r.Method] != nil || !r.Notif) {
		if err := json.Unmarshal(*r.Params, &p); err != nil {
			failure = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
	}
	switch {
	case r.Method == "exit":
		s.stop()
	case r.Notif:
		if handle := notifications[r.Method]; handle != nil && failure == nil && s.encoding != nil {
			handle(s, &p)
		}
	case r.Method == "initialize" && s.encoding == nil && failure == nil:
		s.reply(r.ID, s.initialize(&p), nil)
	case s.encoding == nil:
		s.reply(r.ID, nil, cmp.Or(failure, &jsonrpc2.Error{Code: codeNotInitialized, Message: "send initialize first"}))
	case r.Method == "shutdown":
		s.isShutDown = true
		s.reply(r.ID, nil, nil)
	case s.isShutDown:
		s.reply(r.ID, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is shut down"})
	default:
		work := s.prepare(r.Method, &p)
		if work == nil {
			failure = &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "there is no method " + r.Method}
		}
		if failure != nil {
			s.reply(r.ID, nil, failure)
		} else {
			s.start(r.ID, work)
		}
	}
}

// start runs a request beside the others.
func (s *server) start(id jsonrpc2.ID, work job) {
	// The context does not end with the request, since later ones reuse what it has worked out.
	ctx, cancel := context.WithCancel(context.Background())
	s.requests[id] = cancel
	go func() {
		result, err := func() (result any, err error) {
			defer s.survive(&err)
			return work(ctx)
		}()
		s.mutex.Lock()
		delete(s.requests, id)
		s.mutex.Unlock()
		switch {
		case ctx.Err() != nil:
			s.reply(id, nil, &jsonrpc2.Error{Code: codeCancelled, Message: "the request was cancelled"})
		case err != nil:
			s.reply(id, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()})
		default:
			s.reply(id, result, nil)
		}
	}()
}

// reply and notify ignore errors: if the editor has gone, the input ends too.
func (s *server) reply(id jsonrpc2.ID, result any, failure *jsonrpc2.Error) {
	if failure != nil {
		_ = s.conn.ReplyWithError(s.ctx, id, failure)
	} else {
		_ = s.conn.Reply(s.ctx, id, result)
	}
}

func (s *server) notify(method string, arguments any) { _ = s.conn.Notify(s.ctx, method, arguments) }

// ask sends a request whose answer does not matter.
func (s *server) ask(method string, arguments any) {
	_, _ = s.conn.DispatchCall(s.ctx, method, arguments)
}

// survive is deferred, so that a bug ends only one piece of work. It sets the error, if there is one to set.
func (s *server) survive(err *error) {
	if cause := recover(); cause != nil {
		s.log.Printf("%v\n%s", cause, debug.Stack())
		if err != nil {
			*err = fmt.Errorf("cfnx failed: %v; this is a bug, please report it", cause)
		}
	}
}

var notifications = map[string]func(*server, *parameters){
	"initialized":                     (*server).registerWatcher,
	"$/cancelRequest":                 (*server).cancelRequest,
	"textDocument/didOpen":            (*server).didOpen,
	"textDocument/didChange":          (*server).didChange,
	"textDocument/didClose":           (*server).didClose,
	"workspace/didChangeWatchedFiles": (*server).didChangeFiles,
}

func (s *server) cancelRequest(p *parameters) {
	var id jsonrpc2.ID
	if json.Unmarshal(p.ID, &id) == nil && s.requests[id] != nil {
		s.requests[id]()
	}
}

func (s *server) initialize(p *parameters) any {
	if len(p.WorkspaceFolders) > 0 {
		p.RootURI = p.WorkspaceFolders[0].URI
	}
	if folder, isFile := pathOf(p.RootURI); isFile {
		_ = os.Chdir(folder) // which makes it the root of files that are not in git, and the start of short names
	}
	var options struct{ DrawsPreview bool }
	_ = json.Unmarshal(p.InitializationOptions, &options) // they may be missing, or be meant for another server
	s.client, s.encoding, s.drawsPreview = p.Capabilities, inUTF16, options.DrawsPreview
	encodingName := "utf-16"
	if slices.Contains(s.client.General.PositionEncodings, "utf-8") {
		s.encoding, encodingName = inUTF8, "utf-8"
	}
	const incrementalSync = 2
	return object{
		"serverInfo": object{"name": "cfnx", "version": s.Version},
		"capabilities": object{
			"positionEncoding":       encodingName,
			"textDocumentSync":       object{"openClose": true, "change": incrementalSync},
			"hoverProvider":          true,
			"definitionProvider":     true,
			"referencesProvider":     true,
			"documentSymbolProvider": true,
			"inlayHintProvider":      true,
			"codeLensProvider":       object{},
			"codeActionProvider":     object{"codeActionKinds": []string{quickFix, sourceAction}},
			"completionProvider":     object{"triggerCharacters": []string{".", "{"}},
			"executeCommandProvider": object{"commands": []string{showExpansion, chooseEnvironment}},
		},
	}
}
