package lsp

import "encoding/json"

// These are the parts of the Language Server Protocol 3.17 that the server uses more than once.

type object = map[string]any

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (p position) isBefore(other position) bool {
	return p.Line < other.Line || p.Line == other.Line && p.Character < other.Character
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

func (r textRange) touches(other textRange) bool {
	return !r.End.isBefore(other.Start) && !other.End.isBefore(r.Start)
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type command struct {
	Title     string `json:"title"`
	Command   string `json:"command"`
	Arguments []any  `json:"arguments"`
}

type diagnostic struct {
	Range           textRange `json:"range"`
	Severity        int       `json:"severity"`
	Code            string    `json:"code"`
	CodeDescription object    `json:"codeDescription,omitempty"`
	Source          string    `json:"source"`
	Message         string    `json:"message"`
	Related         []related `json:"relatedInformation,omitempty"`
}

type related struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

// parameters has those of every method. Their names do not clash, and each method reads only its own.
type parameters struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
	ContentChanges []struct {
		Range *textRange
		Text  string
	}
	Position position
	Range    *textRange
	Context  struct {
		IncludeDeclaration bool
		Only               []string
	}
	Changes   []struct{ URI string }
	Command   string
	Arguments []string
	// ID is that of a request to cancel.
	ID json.RawMessage
	// Loop is for cfnx/expansion.
	Loop string

	RootURI               string
	WorkspaceFolders      []struct{ URI string }
	InitializationOptions json.RawMessage
	Capabilities          capabilities
}

// capabilities are those of the client.
type capabilities struct {
	General   struct{ PositionEncodings []string }
	Window    struct{ ShowDocument struct{ Support bool } }
	Workspace struct {
		ApplyEdit             bool
		DidChangeWatchedFiles struct{ DynamicRegistration bool }
		InlayHint, CodeLens   struct{ RefreshSupport bool }
	}
}
