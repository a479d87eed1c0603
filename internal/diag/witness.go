package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Witness is the values of some open inputs for which a result shows, with defaults for the rest.
type Witness []Setting

// A Setting is a value for a parameter, the region or the account.
type Setting struct {
	Input, Value string
	// IsSample says that the value stands for any that the template does not name.
	IsSample bool
}

// HasSample reports whether one of the values is a sample.
func (w Witness) HasSample() bool {
	return slices.ContainsFunc(w, func(s Setting) bool { return s.IsSample })
}

// String returns the witness as in "Stage=prod, AWS::Region=eu-west-1".
func (w Witness) String() string {
	return strings.Join(lists.Map(w, func(s Setting) string { return s.Input + "=" + shellWord(s.Value) }), ", ")
}

// Flags returns the flags that give the values.
func (w Witness) Flags() string {
	pseudoFlags := map[string]string{"AWS::Region": "--region ", "AWS::AccountId": "--account-id "}
	parts := make([]string, len(w))
	for i, s := range w {
		parts[i] = cmp.Or(pseudoFlags[s.Input], "-p "+s.Input+"=") + shellWord(s.Value)
	}
	return strings.Join(parts, " ")
}

// Map returns the value of each input, or nil if there are none.
func (w Witness) Map() map[string]string {
	if len(w) == 0 {
		return nil
	}
	values := make(map[string]string, len(w))
	for _, s := range w {
		values[s.Input] = s.Value
	}
	return values
}

// GivesItemOf reports whether one of the values is the item of an iteration, or of one around it.
func (w Witness) GivesItemOf(it *tree.Iteration) bool {
	isItem := func(s Setting) bool { return s.Value == it.Value }
	return it != nil && (slices.ContainsFunc(w, isItem) || w.GivesItemOf(it.Outer))
}

// shellWord quotes a value unless a shell would read it as it is.
func shellWord(value string) string {
	if value != "" && tree.IsName(value, "_-.,:/@%+=") {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}

// When sets the inputs for which the problem arises. They become part of the Key.
func (d *Diagnostic) When(w Witness) *Diagnostic { return d.with(func(d *Diagnostic) { d.when = w }) }

// Witness returns the inputs for which the problem arises. It is empty if the defaults show it.
func (d *Diagnostic) Witness() Witness { return d.when }

// Fault returns the key without the severity and the witness, which may differ between values of the inputs.
func (k Key) Fault() Key {
	k.severity, k.when = "", ""
	return k
}
