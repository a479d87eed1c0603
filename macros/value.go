package macros

import (
	"encoding/json"

	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Value is immutable JSON data that keeps the order of its keys and the digits of its numbers.
// Parts of a fragment that a macro returns unchanged keep their place in the source, however the
// result was built.
type Value tree.Node

// ValueOf converts anything that encoding/json can marshal, which may itself hold a [*Value].
// Use a struct or a [json.RawMessage] where the order of keys matters.
func ValueOf(data any) (*Value, error) {
	text, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	node, err := syntax.ParseJSON(string(text), tree.Origin{})
	return (*Value)(node), err
}

// Get returns a map's value at key, or nil.
func (v *Value) Get(key string) *Value { return (*Value)((*tree.Node)(v).Get(key)) }

// Text returns a string's content or the text of another scalar, and "" for a list, a map or nil.
func (v *Value) Text() string { return (*tree.Node)(v).Text() }

// Decode stores the value in what target points to, as [json.Unmarshal] would.
func (v *Value) Decode(target any) error { return json.Unmarshal([]byte(v.String()), target) }

// String returns the value as compact JSON.
func (v *Value) String() string { return syntax.CompactJSON((*tree.Node)(v)) }

// MarshalJSON returns the value as compact JSON. It also serves a field whose type is Value and not *Value.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON sets v from JSON, and keeps the order of keys and the digits of numbers.
// Decode only into a Value of your own: the values in a macro's request are shared with the template.
func (v *Value) UnmarshalJSON(text []byte) error {
	node, err := syntax.ParseJSON(string(text), tree.Origin{})
	if err == nil {
		*v = Value(*node)
	}
	return err
}
