// Package diff finds what deploying one expanded template over another would change.
package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Stack is the outcome of comparing one template in one environment.
type Stack struct {
	// Template is the name of the new file, or of the old one if there is no other.
	Template    string
	Environment string
	// MovedFrom is the template's former path, if it has another.
	MovedFrom string
	// Instances are those of a stack set that share these changes, or the place that a stack leaves or moves to.
	Instances []string
	// Added and Deleted say that the template exists on one side only.
	Added, Deleted bool
	// Changes has the riskiest first. It is empty, and means nothing, if there are Errors.
	Changes []Change
	// Errors are those of the sides that failed. The caller reports them.
	Errors []*diag.Diagnostic
}

// An Action is what happens to an entry.
type Action string

// The actions.
const (
	Add    Action = "add"
	Remove Action = "remove"
	Modify Action = "modify"
	Rename Action = "rename"
)

// A Change is what happens to one entry of a section, such as a resource.
type Change struct {
	Section string
	// ID is empty for a section that has no entries, such as Description. From is the id before a rename.
	ID, From string
	Action   Action
	// Type is that of a resource.
	Type        string
	Replacement schema.Replacement
	// Possible says that the entry reads the same, but depends on something undecided that has changed.
	Possible bool
	// MayBeRemoved says that the entry's condition has changed, and the inputs do not decide it.
	MayBeRemoved bool
	// OldRetained says, for a rename, whether a DeletionPolicy leaves the resource of the old id in place.
	OldRetained logic.Truth
	// Risks has the gravest first.
	Risks []Risk
	// Span is the entry's key, on the old side for a removal, and Loop the iteration that made it.
	Span source.Span
	Loop *tree.Iteration
	// Body is the whole of an entry that is added or removed.
	Body    *tree.Node
	Details []Detail
}

// A Detail is one difference within an entry.
type Detail struct {
	// Path leads from the entry, and on into JSON text. A position in a list is the new one, unless the item is removed.
	Path tree.Path
	// Before and After are nil where the value is absent.
	Before, After *tree.Node
	// Lines compares two texts of several lines.
	Lines []meaning.Line
	// Cause says why a value that reads the same changes, or may.
	Cause       string
	Replacement schema.Replacement
	Span        source.Span
	// Loop is set if a loop within the entry made a key on the path.
	Loop *tree.Iteration
}

// A RiskKind is a reason to look at a change first.
type RiskKind string

// The kinds of risk, gravest first.
const (
	DataLoss RiskKind = "data-loss"
	IAM      RiskKind = "iam"
	Export   RiskKind = "export"
)

// A Risk says what could go wrong.
type Risk struct {
	Kind    RiskKind
	Message string
}

// A Gate is a kind of change that can fail a run.
type Gate string

// The gates. Each matches whatever those after it do.
const (
	OnChange  Gate = "change"
	OnReplace Gate = "replace"
	OnDelete  Gate = "delete"
)

// Matches reports whether any of the stacks has, or may have, a change of the gate's kind.
func (g Gate) Matches(stacks []Stack) bool {
	return slices.ContainsFunc(stacks, func(s Stack) bool { return slices.ContainsFunc(s.Changes, g.matches) })
}

func (g Gate) matches(c Change) bool {
	switch g {
	case OnChange:
		return true
	case OnReplace:
		return c.deletes() || c.Replacement != schema.ReplaceNo
	case OnDelete:
		return c.deletes()
	}
	return false
}

// deletes reports whether a logical id leaves the stack, or may.
func (c Change) deletes() bool {
	return c.Section == resources && (c.Action == Remove || c.Action == Rename || c.MayBeRemoved)
}
