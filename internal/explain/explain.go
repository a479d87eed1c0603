// Package explain answers three questions: what a diagnostic's code means (Code), how a value of the
// expanded template was computed (Path), and which line causes an error from CloudFormation (Error).
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxInline is about how many bytes of a value go on one line.
const maxInline = 80

// show returns a value or an expression on one line, and leaves out what does not fit.
func show(n *tree.Node) string {
	var w inlineWriter
	w.node(n, false)
	return w.String()
}

// ShowResult returns the result of a step on one line, and leaves out what does not fit.
func ShowResult(n *tree.Node) string {
	switch {
	case n == nil || n.IsNoValue():
		return "no value"
	case n.Kind() == tree.Failed:
		return "an error"
	}
	return show(n)
}

type inlineWriter struct {
	strings.Builder
	truncated bool
}

// node writes n. Within a function, a name has no quotes, as people write it.
func (w *inlineWriter) node(n *tree.Node, inFunction bool) {
	switch name, argument := n.Function(); {
	case name == "Fn::GetAtt" && argument.Len() == 2 && isPlainName(argument.Item(0)) && isPlainName(argument.Item(1)):
		w.WriteString("!GetAtt " + argument.Item(0).Text() + "." + argument.Item(1).Text())
	case inFunction && lang.ConditionName(n).IsScalar():
		w.WriteString("!Condition ")
		w.node(lang.ConditionName(n), true)
	case name != "":
		w.WriteString("!" + strings.TrimPrefix(name, "Fn::") + " ")
		w.node(argument, true)
	case n.Kind() == tree.List:
		w.entries("[", n.Len(), "]", func(i int) { w.node(n.Item(i), inFunction) })
	case n.Kind() == tree.Map:
		w.entries("{", n.Len(), "}", func(i int) {
			w.node(n.Members()[i].Key, true)
			w.WriteString(": ")
			w.node(n.Members()[i].Value, inFunction)
		})
	case n.Kind() == tree.Failed:
		w.WriteString("<error>")
	case len(n.Text()) <= maxInline && (n.Kind() != tree.String || inFunction && isPlainName(n)):
		w.WriteString(n.Text())
	default:
		quoted := diag.Quote(n.Text())
		w.truncated = w.truncated || strings.HasSuffix(quoted, "...")
		w.WriteString(quoted)
	}
}

func (w *inlineWriter) entries(open string, count int, end string, write func(int)) {
	w.WriteString(open)
	for i := range count {
		if i > 0 {
			w.WriteString(", ")
		}
		if w.Len() > maxInline {
			w.WriteString("...")
			w.truncated = true
			break
		}
		write(i)
	}
	w.WriteString(end)
}

func isPlainName(n *tree.Node) bool {
	return tree.IsName(n.Text(), ":._-") && tree.IsAlphanumeric(n.Text()[:1])
}

// literalLength counts the bytes of a pattern that are not in its placeholders.
func literalLength(pattern string) int {
	pieces, _ := lang.SplitKey(pattern)
	return len(strings.Join(pieces, ""))
}

// compareKeys sorts the key with more literal text first, because it is the more specific one.
func compareKeys(a, b *tree.Node) int { return literalLength(b.Text()) - literalLength(a.Text()) }

// fit reports whether the placeholders of a key can be filled in to give a name, and with which values.
func fit(key, name string) (values []string, fits bool) {
	pieces, _ := lang.SplitKey(key)
	return lists.Between(name, pieces)
}

// macroCalls returns the name in each call of a macro, in the Transform section or inline.
func macroCalls(root *tree.Node) (names []location) {
	tree.Root(root).Walk(func(c tree.Cursor) bool {
		if c.Key.Text() != tree.MacroKey && !hasShape(c.Path, "Transform") {
			return len(c.Path) == 0 || c.Node.HasMacro()
		}
		for _, call := range lang.Calls(c.Node) {
			name := tree.Cursor{Node: cmp.Or(call.Name, call.Written), Path: slices.Clone(c.Path)}
			names = append(names, location{Cursor: name, inSource: true})
		}
		return false
	})
	return names
}

// hasShape reports whether a path consists of the given keys. The key "*" stands for any step.
func hasShape(path tree.Path, keys ...string) bool {
	return slices.EqualFunc(path, keys, func(step tree.Step, key string) bool { return key == "*" || step.Key == key })
}

// otherErrorsNote returns the note that counts the errors which an answer leaves out.
func otherErrorsNote(others []*diag.Diagnostic) *diag.Diagnostic {
	return diag.Notef(diag.ErrorsElsewhere, others[0].Span(), "the template has %s elsewhere, starting here: %s",
		diag.Count(len(others), "error"), others[0].Message()).Helpf("cfnx validate shows them all")
}

// firstNonEmpty returns the first of the lists that has any items.
func firstNonEmpty[T any](choices ...[]T) []T {
	return choices[max(0, slices.IndexFunc(choices, func(list []T) bool { return len(list) > 0 }))]
}

// preferring returns the items that pass a test, or all of them if none does.
func preferring[T any](items []T, passes func(T) bool) []T {
	return firstNonEmpty(lists.Filter(items, passes), items)
}

// isRepeat adds a key to a set, and reports whether it was there already.
func isRepeat[K comparable](seen map[K]bool, key K) bool {
	repeated := seen[key]
	seen[key] = true
	return repeated
}
