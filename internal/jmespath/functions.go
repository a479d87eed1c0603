package jmespath

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

var functions = sync.OnceValue(func() map[string]*function {
	fixed := func(run func(*call) *tree.Node, types ...valueType) *function { return &function{run, types, false} }
	variadic := func(run func(*call) *tree.Node, types ...valueType) *function { return &function{run, types, true} }
	return map[string]*function{
		"abs":         fixed((*call).abs, aNumber),
		"avg":         fixed((*call).avg, numbers),
		"ceil":        fixed(rounding(math.Ceil), aNumber),
		"contains":    fixed((*call).contains, aString|aList, anything),
		"ends_with":   fixed(prefixOrSuffix(strings.HasSuffix), aString, aString),
		"floor":       fixed(rounding(math.Floor), aNumber),
		"join":        fixed((*call).join, aString, texts),
		"keys":        fixed((*call).keys, aMap),
		"length":      fixed((*call).length, aString|aList|aMap),
		"map":         fixed(func(c *call) *tree.Node { return c.mapItems(c.args[1]) }, aReference, aList),
		"max":         fixed(minOrMax(slices.MaxFunc), numbers|texts),
		"max_by":      fixed(minOrMax(slices.MaxFunc), aList, aReference),
		"merge":       variadic((*call).merge, aMap),
		"min":         fixed(minOrMax(slices.MinFunc), numbers|texts),
		"min_by":      fixed(minOrMax(slices.MinFunc), aList, aReference),
		"not_null":    variadic((*call).notNull, anything),
		"reverse":     fixed((*call).reverse, aString|aList),
		"sort":        fixed((*call).sort, numbers|texts),
		"sort_by":     fixed((*call).sort, aList, aReference),
		"starts_with": fixed(prefixOrSuffix(strings.HasPrefix), aString, aString),
		"sum":         fixed((*call).sum, numbers),
		"to_array":    fixed((*call).toArray, anything),
		"to_number":   fixed((*call).toNumber, anything),
		"to_string":   fixed((*call).toString, anything),
		"type":        fixed((*call).typeName, anything),
		"values":      fixed(func(c *call) *tree.Node { return c.values(c.args[0]) }, aMap),
	}
})

func (c *call) contains() *tree.Node {
	subject, wanted := c.args[0], c.args[1]
	if subject.Kind() == tree.String {
		isText := wanted.Kind() == tree.String
		return c.boolean(isText && c.read(subject) && strings.Contains(subject.Text(), wanted.Text()))
	}
	return c.boolean(slices.ContainsFunc(subject.Items(), func(item *tree.Node) bool { return c.equal(item, wanted) }))
}

func prefixOrSuffix(has func(text, part string) bool) func(*call) *tree.Node {
	return func(c *call) *tree.Node {
		return c.boolean(c.read(c.args[1]) && has(c.args[0].Text(), c.args[1].Text()))
	}
}

func (c *call) join() *tree.Node {
	separator, items := c.args[0].Text(), c.args[1].Items()
	parts, length := make([]string, len(items)), len(separator)*max(0, len(items)-1)
	for i, item := range items {
		parts[i] = item.Text()
		length += len(parts[i])
	}
	if !c.reserveText(length) {
		return c.null
	}
	return c.newString(strings.Join(parts, separator))
}

func (c *call) keys() *tree.Node {
	return collect(c.evaluator, c.args[0].Members(), func(member tree.Member) *tree.Node { return member.Key })
}

func (c *call) length() *tree.Node {
	subject := c.args[0]
	c.read(subject)
	return c.newNumber(strconv.Itoa(subject.Len() + utf8.RuneCountInString(subject.Text())))
}

// mapItems applies the call's reference to each item of a list.
func (c *call) mapItems(list *tree.Node) *tree.Node {
	return collect(c.evaluator, list.Items(), func(item *tree.Node) *tree.Node { return c.eval(c.reference, item) })
}

func (c *call) merge() *tree.Node {
	var merged tree.Builder
	for _, object := range c.args {
		for _, member := range object.Members() {
			c.set(&merged, member)
			if c.err != nil {
				return c.null
			}
		}
	}
	return c.newMap(&merged)
}

func (c *call) notNull() *tree.Node {
	if i := slices.IndexFunc(c.args, func(n *tree.Node) bool { return n.Kind() != tree.Null }); i >= 0 {
		return c.args[i]
	}
	return c.null
}

func (c *call) reverse() *tree.Node {
	subject := c.args[0]
	if subject.Kind() == tree.List {
		return c.slice(subject, [3]*int{2: new(-1)})
	}
	if !c.reserveText(len(subject.Text())) {
		return c.null
	}
	var reversed strings.Builder
	reversed.Grow(len(subject.Text()))
	for rest := subject.Text(); rest != ""; {
		_, width := utf8.DecodeLastRuneInString(rest)
		reversed.WriteString(rest[len(rest)-width:])
		rest = rest[:len(rest)-width]
	}
	return c.newString(reversed.String())
}

// A sortKey is the string or number that orders an item, with the position of that item.
type sortKey struct {
	position int
	text     string
	number   decimal
}

func byKey(a, b *sortKey) int {
	return cmp.Or(strings.Compare(a.text, b.text), a.number.compare(b.number))
}

// sortKeys returns the keys of the first argument's items. It spends the steps to compare each key that many times.
func (c *call) sortKeys(comparisons int) []*sortKey {
	values := c.args[0]
	if c.reference != nil {
		values = c.mapItems(values)
		if !c.matches(values, numbers|texts) {
			c.failf("needs its expression to give %s, not %s", numbers|texts, describe(values, numbers|texts))
		}
	}
	if !c.reserveItems(values.Len()) || !c.spend(values.Size()/bytesPerStep*comparisons) {
		return nil
	}
	keys := make([]*sortKey, values.Len())
	for i, value := range values.Items() {
		keys[i] = &sortKey{position: i}
		if value.Kind() == tree.Number {
			keys[i].number = c.decimal(value)
		} else {
			keys[i].text = value.Text()
		}
	}
	return keys
}

func (c *call) sort() *tree.Node {
	items := c.args[0].Items()
	keys := c.sortKeys(bits.Len(uint(len(items))))
	slices.SortFunc(keys, func(a, b *sortKey) int { return cmp.Or(byKey(a, b), a.position-b.position) })
	return collect(c.evaluator, keys, func(key *sortKey) *tree.Node { return items[key.position] })
}

func minOrMax(pick func([]*sortKey, func(a, b *sortKey) int) *sortKey) func(*call) *tree.Node {
	return func(c *call) *tree.Node {
		if keys := c.sortKeys(1); len(keys) > 0 {
			return c.args[0].Items()[pick(keys, byKey).position]
		}
		return c.null
	}
}

func (c *call) toArray() *tree.Node {
	if c.args[0].Kind() == tree.List {
		return c.args[0]
	}
	return c.newList(c.args)
}

func (c *call) toString() *tree.Node {
	subject := c.args[0]
	if subject.Kind() == tree.String {
		return subject
	}
	// Writing JSON is slower than reading text, and takes several times the result's size in memory.
	const bytesWrittenPerStep = 2
	if length := c.maxJSONLength(subject); !c.reserveText(length) || !c.spend(length/bytesWrittenPerStep) {
		return c.null
	}
	return c.newString(syntax.CompactJSON(subject))
}

// maxJSONLength returns the maximum length of a node as compact JSON. Size is too low, because
// escapes can make text six times as long.
func (c *call) maxJSONLength(n *tree.Node) int {
	length := len(`"",`) + len(n.Text())
	if !c.read(n) {
		return length
	}
	for _, b := range []byte(n.Text()) {
		switch {
		case b < ' ' || b == 0x7f:
			length += len(`\u0000`) - 1
		case b == '"' || b == '\\' || b >= utf8.RuneSelf:
			length += 2
		}
	}
	for _, item := range n.Items() {
		length += c.maxJSONLength(item)
	}
	for _, member := range n.Members() {
		length += c.maxJSONLength(member.Key) + c.maxJSONLength(member.Value)
	}
	return length
}

func (c *call) typeName() *tree.Node {
	names := [...]string{
		tree.Null: "null", tree.Bool: "boolean", tree.Number: "number", tree.String: "string",
		tree.List: "array", tree.Map: "object", tree.Failed: "null",
	}
	return c.newString(names[c.args[0].Kind()])
}
