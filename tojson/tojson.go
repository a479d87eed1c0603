// Package tojson implements Fn::ToJsonString. To evaluate a whole template, use package transform.
//
// A value that is wholly known becomes a string. One that still holds functions becomes an Fn::Sub
// that yields the same text when the stack is deployed.
package tojson

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// A Shape says how the value of a function appears in JSON.
type Shape uint8

const (
	// Text is a string.
	Text Shape = iota
	// Bare is a number or a boolean.
	Bare
	// Strings is a list of one or more strings.
	Strings
)

// An Evaluator knows what the functions that are left in a value will yield.
type Evaluator interface {
	// Shape is asked of every function but Fn::If.
	Shape(function *macros.Value) Shape
	// MustEscape reports whether the function may yield the character, and it has to be escaped if so.
	MustEscape(function *macros.Value, character rune) bool
}

// Encode returns an expression for the compact JSON of a value. With a nil Evaluator, a function gives a list
// if it always does, as Fn::Split does, and otherwise a string that needs no escaping.
func Encode(value *macros.Value, e Evaluator) *macros.Value {
	n := (*tree.Node)(value)
	if !n.HasFunction() {
		return (*macros.Value)(tree.NewString(syntax.ExactJSON(n), n.Origin()))
	}
	w := writer{evaluator: e, at: n.Origin()}
	w.value(n, "Value")
	return (*macros.Value)(w.expression())
}

func (w *writer) shape(function *tree.Node) Shape {
	switch {
	case w.evaluator != nil:
		return w.evaluator.Shape((*macros.Value)(function))
	case lang.FunctionOf(function).Result == lang.List:
		return Strings
	}
	return Text
}

// A writer builds one string expression.
type writer struct {
	evaluator Evaluator
	at        tree.Origin
	parts     []tree.SubPart
	pending   []byte // literal text that is not in parts yet
	variables
}

func (w *writer) text(text string) { w.pending = append(w.pending, text...) }

// insert adds the value of an expression. Its variable is named after what subject refers to, or else label.
func (w *writer) insert(expression, subject *tree.Node, label string) {
	name := w.name(expression, subject, label)
	w.parts = append(w.parts, tree.SubPart{Text: string(w.pending)}, tree.SubPart{Text: name, Variable: true})
	w.pending = w.pending[:0]
}

func (w *writer) expression() *tree.Node {
	if len(w.parts) == 0 {
		return tree.NewString(string(w.pending), w.at)
	}
	if len(w.parts) == 2 && w.parts[0].Text == "" && len(w.pending) == 0 {
		return w.members.Members()[0].Value
	}
	return tree.NewSub(tree.JoinSubParts(append(w.parts, tree.SubPart{Text: string(w.pending)})), w.members.Members(), w.at)
}

// nested returns the expression for what write adds to a fresh writer.
func (w *writer) nested(write func(*writer)) *tree.Node {
	inner := writer{evaluator: w.evaluator, at: w.at}
	write(&inner)
	return inner.expression()
}

// value writes n. The label is the nearest key, a last resort for naming a variable.
func (w *writer) value(n *tree.Node, label string) {
	switch condition, then, otherwise := n.If(); {
	case !n.HasFunction():
		w.pending = syntax.AppendJSON(w.pending, n)
	case n.Kind() == tree.List:
		entries := make([]tree.Member, n.Len())
		for i, item := range n.Items() {
			entries[i].Value = item
		}
		w.entries("[", entries, "]", label)
	case !n.IsFunction():
		w.entries("{", n.Members(), "}", label)
	case w.isText(n):
		w.text(`"`)
		w.insert(w.escape(n), n, label)
		w.text(`"`)
	case then != nil:
		branch := func(b *tree.Node) *tree.Node { return w.nested(func(inner *writer) { inner.value(b, label) }) }
		w.insert(tree.NewIf(condition, branch(then), branch(otherwise), w.at), n, label)
	case w.shape(n) == Bare:
		w.insert(n, n, label)
	default:
		w.text(`["`)
		w.insert(w.join(`","`, w.escapeItems(n)), n, label)
		w.text(`"]`)
	}
}

func (w *writer) isText(n *tree.Node) bool {
	return !slices.ContainsFunc(n.Outcomes(), func(outcome *tree.Node) bool {
		return outcome.Kind() != tree.String && (!outcome.IsFunction() || outcome.IsNoValue() || w.shape(outcome) != Text)
	})
}

func isOptional(entry tree.Member) bool {
	return entry.Value.IsFunction() && slices.ContainsFunc(entry.Value.Outcomes(), (*tree.Node).IsNoValue)
}

// entries writes the members of a map, or the items of a list as members with no key.
func (w *writer) entries(open string, entries []tree.Member, closing, label string) {
	w.text(open)
	defer w.text(closing)
	// An entry that may vanish carries the comma that sets it off from the first one that cannot.
	firstFixed := slices.IndexFunc(entries, func(entry tree.Member) bool { return !isOptional(entry) })
	if firstFixed < 0 {
		items := make([]*tree.Node, len(entries))
		for i, entry := range entries {
			items[i] = w.optional(entry, "", "", tree.NewRef(tree.NoValue, w.at), label)
		}
		w.insert(tree.NewCall("Fn::Join", w.at, tree.NewString(",", w.at), tree.NewList(items, w.at)), nil, label)
		return
	}
	for i, entry := range entries {
		before, after := ",", ""
		if i <= firstFixed {
			before, after = "", ","
		}
		if isOptional(entry) {
			w.insert(w.optional(entry, before, after, tree.NewString("", w.at), label), entry.Value, cmp.Or(entry.Key.Text(), label))
		} else {
			w.text(before)
			w.entry(entry, label)
		}
	}
}

func (w *writer) entry(entry tree.Member, label string) {
	if entry.Key != nil {
		label = entry.Name()
		w.pending = append(syntax.AppendJSONString(w.pending, label), ':')
	}
	w.value(entry.Value, label)
}

// optional returns an expression for an entry between before and after, which is absent where the entry vanishes.
func (w *writer) optional(entry tree.Member, before, after string, absent *tree.Node, label string) *tree.Node {
	if entry.Value.IsNoValue() {
		return absent
	}
	if condition, then, otherwise := entry.Value.If(); isOptional(entry) {
		branch := func(value *tree.Node) *tree.Node {
			return w.optional(tree.Member{Key: entry.Key, Value: value}, before, after, absent, label)
		}
		return tree.NewIf(condition, branch(then), branch(otherwise), w.at)
	}
	return w.nested(func(inner *writer) {
		inner.text(before)
		inner.entry(entry, label)
		inner.text(after)
	})
}

// variables is the variable map of an Fn::Sub. Each is named after what it refers to, and numbered
// only on a clash, so that an edit to one does not rename the others.
type variables struct {
	members      tree.Builder
	byExpression map[string]string
	clashes      map[string]int
}

// name returns the variable that holds expression, and adds it if it is new.
func (v *variables) name(expression, subject *tree.Node, label string) string {
	spelling := syntax.ExactJSON(expression)
	if name, ok := v.byExpression[spelling]; ok {
		return name
	}
	if v.byExpression == nil {
		v.byExpression, v.clashes = map[string]string{}, map[string]int{}
	}
	base := cmp.Or(subjectName(subject), tree.CamelCase(label), "Value")
	name := base
	for v.members.Get(name) != nil {
		v.clashes[base]++
		name = base + strconv.Itoa(v.clashes[base]+1)
	}
	v.byExpression[spelling] = name
	v.members.Set(tree.Member{Key: tree.NewString(name, expression.Origin()), Value: expression})
	return name
}

// subjectName names the first thing that an expression refers to, or returns "". A choice or a lookup
// has no one subject, and a pseudo parameter within a longer text, such as the partition of an ARN, is not one.
func subjectName(subject *tree.Node) (name string) {
	if function, _ := subject.Function(); function == "Fn::If" || function == "Fn::FindInMap" {
		return ""
	}
	if pseudo, ok := strings.CutPrefix(subject.RefName(), "AWS::"); ok {
		return tree.Alphanumeric(pseudo)
	}
	tree.Root(subject).Walk(func(c tree.Cursor) bool {
		if function, argument := c.Node.Function(); name == "" && function == "Fn::ImportValue" {
			name = tree.CamelCase(argument.Text())
		}
		for reference := range c.Node.References() {
			if name == "" && !strings.HasPrefix(reference.Name, "AWS::") {
				name = tree.Alphanumeric(reference.Name) + tree.CamelCase(reference.Attribute)
			}
		}
		return name == "" && c.Node.HasFunction()
	})
	return name
}
