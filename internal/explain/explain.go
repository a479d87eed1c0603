// Package explain answers three questions: what a diagnostic's code means (Code), how a value of the
// expanded template came to be (Path), and which line is behind an error from CloudFormation (Error).
package explain

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// A subject is the one deployment of a graph, expanded as far as its inputs allow.
type subject struct {
	*deploy.Expansion
	// diagnostics are what the expansion found, and any checks after it.
	diagnostics []*diag.Diagnostic
}

// isOff reports whether a resource or an output has a condition that is false.
func (s *subject) isOff(entry *tree.Node) bool { return s.Conditions.IsOn(entry) == logic.False }

// isLogicalID reports whether the first key of a path is meant as a resource, present or not, rather than a section.
func (s *subject) isLogicalID(key string) bool {
	if s.Template.Get(key) != nil || s.Template.Get("Resources") == nil {
		return false
	}
	mayBeSection := lang.IsSection(key) || diag.Closest(key, s.Template.Keys()) != ""
	return s.Template.Get("Resources").Get(key) != nil || !mayBeSection
}

// macroNames lists the macros that ran, other than the transform itself.
func (s *subject) macroNames() (names []string) {
	for _, call := range macroCalls(s.Document.Root) {
		if name := call.Node.Text(); name != lang.LanguageExtensions && !slices.Contains(s.Pending, name) && !slices.Contains(names, name) {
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
		for _, call := range lang.Calls(c.Node) {
			names = append(names, tree.Cursor{Node: cmp.Or(call.Name, call.Written), Path: slices.Clone(c.Path)})
		}
		return false
	})
	return names
}
