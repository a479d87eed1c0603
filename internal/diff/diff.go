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
	// Template is the name of the new file, or of the old one if the template was deleted.
	Template    string
	Environment string
	// Name is the stack's name in CloudFormation, if that is known.
	Name string
	// MovedFrom is the template's old path, if it has moved.
	MovedFrom string
	// Instances are the stack set instances that have these changes, or the old or new address of a moved stack.
	Instances []string
	// Added and Deleted say that the template exists on one side only.
	Added, Deleted bool
	// Changes has the riskiest first. If there are Errors, it is empty because the changes are not known.
	Changes []Change
	// Errors come from the sides that failed. The caller reports them.
	Errors []*diag.Diagnostic
	// Findings are the validation errors that only the new side has. Warnings are its possible errors.
	Findings, Warnings []*diag.Diagnostic
	// Gaps say what the comparison has left out.
	Gaps []*diag.Diagnostic

	// Root and Nested are set for a nested stack: the template at the top, and the logical ids that lead from there.
	Root   string
	Nested []string
	// Children are the nested stacks that have something to show, at any depth. Flatten lists them beside their root.
	Children []Stack
	// NestedFiles has, for the old side and the new, the absolute path of each template that it nests.
	NestedFiles [2][]string
}

// IsEmpty reports whether there is nothing to show of a stack, other than gaps.
func (s Stack) IsEmpty() bool {
	return len(s.Changes)+len(s.Errors)+len(s.Findings)+len(s.Warnings) == 0 && s.MovedFrom == "" && !s.Added &&
		!s.Deleted && !slices.ContainsFunc(s.Children, func(child Stack) bool { return !child.IsEmpty() })
}

// Clone returns a copy whose changes, and those of its children, can be marked without touching the original's.
func (s Stack) Clone() Stack {
	s.Changes, s.Children = slices.Clone(s.Changes), slices.Clone(s.Children)
	for i, child := range s.Children {
		s.Children[i] = child.Clone()
	}
	return s
}

// Flatten returns each stack followed by its children.
func Flatten(stacks ...Stack) (flat []Stack) {
	for _, s := range stacks {
		children := s.Children
		s.Children, s.NestedFiles = nil, [2][]string{}
		flat = append(flat, s)
		for _, child := range children {
			if child.Root, child.Environment = s.Template, s.Environment; child.Instances == nil {
				child.Instances = s.Instances
			}
			flat = append(flat, child)
		}
	}
	return flat
}

// AnyChange stands for the changes of a stack that cfnx cannot see.
func AnyChange(at source.Span, cause string) Change {
	return Change{
		Section: "Template", Action: Modify, Span: at,
		Replacement: schema.ReplaceMaybe, Possible: true, MayBeRemoved: true,
		Details: []Detail{{Cause: cause + ", so anything may change", Span: at}},
	}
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
	// When has the values of the open inputs that show the change. It is empty if the defaults do.
	When diag.Witness
	// Type is set for a resource.
	Type        string
	Replacement schema.Replacement
	// Possible says that the text of the entry is the same, but something that it depends on may have changed.
	Possible bool
	// MayBeRemoved says that the entry's condition has changed, and the inputs do not decide it.
	MayBeRemoved bool
	// OldRetained says, for a rename, whether a DeletionPolicy keeps the old resource.
	OldRetained logic.Truth
	// IsGuessed says, for a rename, that another resource fits as well as the one that it is paired with.
	IsGuessed bool
	// Risks has the most serious first.
	Risks []Risk
	// Accepted is the reason that the project file gives for a change that is to trip no gate.
	Accepted string
	// Span is the entry's key, on the old side for a removal, and Loop the iteration that made it.
	Span source.Span
	Loop *tree.Iteration
	// Body is the whole entry, if it is added or removed.
	Body *tree.Node
	// Export says what happens to the export of an output, or is nil.
	Export *ExportChange
	// isUnseen marks a nested stack in which cfnx cannot see what the change does.
	isUnseen bool
	Details  []Detail
}

// A Detail is one difference within an entry.
type Detail struct {
	// Path starts at the entry and continues into JSON text. A list index is the new one, unless the item is removed.
	Path tree.Path
	// Before and After are nil where the value is absent.
	Before, After *tree.Node
	// Lines compares two texts of several lines.
	Lines []meaning.Line
	// Cause says why a value changes, or may change, although its text is the same.
	Cause       string
	Replacement schema.Replacement
	Span        source.Span
	// Loop is set if a loop within the entry made a key on the path.
	Loop *tree.Iteration
	// When is set if the detail needs other inputs than its change does. It is empty, and not nil, for the defaults.
	When diag.Witness

	// Entry is the new version of the whole entry, in which the path leads.
	Entry *tree.Node

	// source names the resource whose new value is the cause. isRevision says that each edit replaces that one.
	source     string
	isRevision bool
	// isGuess marks a detail that says only that something undecided has changed.
	isGuess bool
}

// Errors returns the diagnostics that stop a comparison.
func Errors(diagnostics []*diag.Diagnostic, strict bool) []*diag.Diagnostic {
	isTolerated := func(d *diag.Diagnostic) bool { return d.Severity() != diag.Error }
	return slices.DeleteFunc(diag.Strictly(diagnostics, strict), isTolerated)
}

func (c Change) hasRisk(kind RiskKind) bool {
	return slices.ContainsFunc(c.Risks, func(r Risk) bool { return r.Kind == kind })
}
