// Package explain answers three questions: what a diagnostic's code means (Code), how a value of the
// expanded template came to be (Path), and which line is behind an error from CloudFormation (Error).
package explain

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Subject is a template that has been expanded under the policy Everything.
type Subject struct {
	Document *engine.Document
	*engine.Result
	// Trace is what Path needs.
	Trace *eval.Trace
	// Diagnostics are what the expansion found, and any checks after it.
	Diagnostics []*diag.Diagnostic
	// Unfolded is what Error needs: a diagnostic for each iteration, since CloudFormation names only one.
	Unfolded []*diag.Diagnostic
}

// fold makes one diagnostic of those that a loop repeats, and puts them in source order.
func fold(diagnostics []*diag.Diagnostic) []*diag.Diagnostic {
	var collector diag.Collector
	for _, d := range diagnostics {
		collector.Add(d)
	}
	return collector.Diagnostics()
}

// withPaths gives each diagnostic its path in the source, and leaves their order alone.
func (s *Subject) withPaths(diagnostics []*diag.Diagnostic) []*diag.Diagnostic {
	if s.Document == nil {
		return diagnostics
	}
	var collector diag.Collector
	collector.Register(s.Document.File, s.Document.Root)
	for _, d := range diagnostics {
		collector.Locate(d)
	}
	return diagnostics
}

// alone returns a copy of a diagnostic that speaks of its own iteration only.
func alone(d *diag.Diagnostic) *diag.Diagnostic {
	single := *d
	single.Repeats = nil
	return &single
}

// isOff reports whether a resource or an output has a condition that is false.
func (s *Subject) isOff(entry *tree.Node) bool {
	name := entry.Get("Condition")
	if !name.IsScalar() || s.Evaluator == nil {
		return false
	}
	truth, _ := s.Evaluator.Condition(name.AsText())
	return truth == eval.False
}

// macroNames lists the macros that ran, other than the transform itself.
func (s *Subject) macroNames() (names []string) {
	for _, call := range macroCalls(s.Document.Root) {
		if name := call.Node.Text(); name != engine.LanguageExtensions && !slices.Contains(s.Pending, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// macroCalls returns the name in each call of a macro, in the Transform section or inline.
func macroCalls(root *tree.Node) (names []tree.Cursor) {
	tree.Root(root).Walk(func(c tree.Cursor) bool {
		if c.Key.Text() != tree.MacroKey && (len(c.Path) != 1 || c.Key.Text() != "Transform") {
			return len(c.Path) == 0 || c.Node.HasMacro()
		}
		for _, call := range c.Node.OneOrMany() {
			if name := call.Get("Name"); name != nil {
				call = name
			}
			names = append(names, tree.Cursor{Node: call, Path: slices.Clone(c.Path)})
		}
		return false
	})
	return names
}
