// Package tojson implements Fn::ToJsonString, of CloudFormation's AWS::LanguageExtensions transform.
// It does not evaluate functions or expand loops. To evaluate a whole template, use package transform.
//
// A value with no functions becomes a string. A value with functions becomes an expression, usually an Fn::Sub,
// that gives the JSON text when the stack is deployed.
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

// An Evaluator tells [Encode] what the functions in a value, such as {"Ref": "Name"}, will give at deployment.
type Evaluator interface {
	// Shape returns the JSON type of a function's result. For an Fn::If, it is asked about the branches instead.
	Shape(function *macros.Value) Shape
	// MustEscape reports whether the result may hold a character of [Escapable] that has to be escaped at deployment.
	MustEscape(function *macros.Value, character rune) bool
}

// Encode returns an expression for the compact JSON of any value. A nil value is null. A member or an item that is
// a Ref to AWS::NoValue is left out. The Evaluator may be nil. Then a function that always gives a list, such as
// Fn::Split, is a list of strings, and any other function is a string that needs no escaping.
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
	text := tree.JoinSubParts(append(w.parts, tree.SubPart{Text: string(w.pending)}))
	return tree.NewSub(text, w.members.Members(), w.at)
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
	case n.IsNoValue(): // only at the top, where there is no entry to leave out
		w.text("null")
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
	return !slices.ContainsFunc(n.Outcomes(), func(v *tree.Node) bool {
		return v.Kind() != tree.String && (!v.IsFunction() || v.IsNoValue() || w.shape(v) != Text)
	})
}

func isOptional(entry tree.Member) bool {
	return entry.Value.IsFunction() && slices.ContainsFunc(entry.Value.Outcomes(), (*tree.Node).IsNoValue)
}

// entries writes the members of a map, or the items of a list as members with no key.
func (w *writer) entries(open string, entries []tree.Member, closing, label string) {
	w.text(open)
	defer w.text(closing)
	// An optional entry brings its own comma, on the side that faces the first entry that is always there.
	firstFixed := slices.IndexFunc(entries, func(entry tree.Member) bool { return !isOptional(entry) })
	if firstFixed < 0 {
		items := make([]*tree.Node, len(entries))
		for i, entry := range entries {
			items[i] = w.optional(entry, "", "", tree.NewRef(tree.NoValue, w.at), label)
		}
		w.insert(w.join(",", tree.NewList(items, w.at)), nil, label)
		return
	}
	for i, entry := range entries {
		before, after := ",", ""
		if i <= firstFixed {
			before, after = "", ","
		}
		if isOptional(entry) {
			expression := w.optional(entry, before, after, tree.NewString("", w.at), label)
			w.insert(expression, entry.Value, cmp.Or(entry.Key.Text(), label))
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

// optional returns an expression for an entry between before and after. It gives absent if the entry has no value.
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
	text := syntax.ExactJSON(expression)
	if name, ok := v.byExpression[text]; ok {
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
	v.byExpression[text] = name
	v.members.Set(tree.Member{Key: tree.NewString(name, expression.Origin()), Value: expression})
	return name
}

// subjectName names the first thing that an expression refers to, or returns "". An Fn::If or a lookup has no
// single subject. A pseudo parameter within a longer text, such as the partition of an ARN, does not count.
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
