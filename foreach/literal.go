package foreach

import (
	"errors"
	"fmt"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// Expand expands the loops of a map. Their identifiers and collections must be written out, with no functions.
func Expand(object *macros.Value) (*macros.Value, error) {
	var host literalHost
	expanded := ExpandWith(&host, object, nil, "")
	if len(host.problems) > 0 {
		return nil, errors.Join(host.problems...)
	}
	return expanded, nil
}

// An Entry is a member of an expanded map.
type Entry struct {
	Key   string
	Value *macros.Value
	// Iteration made the key. It is nil for a key that was written outside all loops.
	Iteration *Iteration
}

// Entries returns the members of an expanded map in order.
func Entries(expanded *macros.Value) (entries []Entry) {
	for _, member := range (*tree.Node)(expanded).Members() {
		entries = append(entries, Entry{member.Name(), (*macros.Value)(member.Value), member.Key.Origin().Loop})
	}
	return entries
}

// A literalHost has no template around the loops.
type literalHost struct {
	problems     []error
	values, text int
}

func (h *literalHost) Identifier(written *macros.Value, _ *Iteration) *macros.Value { return written }
func (h *literalHost) Collection(written *macros.Value, _ *Iteration) *macros.Value { return written }
func (h *literalHost) Declaration(string) (*macros.Value, string)                   { return nil, "" }
func (h *literalHost) Declare(string, *macros.Value, *macros.Value)                 {}
func (h *literalHost) Report(_ *Iteration, problem error)                           { h.problems = append(h.problems, problem) }

func (h *literalHost) Charge(_ *macros.Value, bytes int) bool {
	if h.values, h.text = h.values+1, h.text+bytes; h.values > limit.Nodes || h.text > limit.Text {
		h.Report(nil, fmt.Errorf("the loops pass the limit of %d values or %d MB", limit.Nodes, limit.Text>>20))
	}
	return len(h.problems) == 0
}
