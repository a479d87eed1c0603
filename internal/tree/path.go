package tree

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/source"
)

// A Path leads from a root to a node.
type Path []Step

// A Step is a key of a map or, if Index is not negative, a position in a list.
type Step struct {
	Key   string
	Index int
}

// Key returns the step to a map's member.
func Key(key string) Step { return Step{Key: key, Index: -1} }

// Item returns the step to a list's item.
func Item(index int) Step { return Step{Index: index} }

// PathOf returns the path through the given keys.
func PathOf(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Key(key)
	}
	return path
}

// Then returns a longer path that shares no memory with p.
func (p Path) Then(steps ...Step) Path { return slices.Concat(p, Path(steps)) }

// String returns the dotted form, which ParsePath reads back: Resources.Api.Tags[0]["a.b"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Index >= 0:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, ".[]\"\n") || i == 0 && step.Key[0] == '/':
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// Pointer writes the path as CloudFormation's messages do: /Resources/Api/Tags/0.
func (p Path) Pointer() (text string) {
	for _, step := range p {
		if step.Index >= 0 {
			step.Key = strconv.Itoa(step.Index)
		}
		text += "/" + step.Key
	}
	return text
}

// ParsePath reads the dotted form or a JSON pointer. A bare number, as in Tags.0, is read as a key,
// which Cursor.Step also accepts as a position in a list.
func ParsePath(text string) (Path, error) {
	if pointer, ok := strings.CutPrefix(text, "/"); ok {
		keys := strings.Split(pointer, "/")
		for i, key := range keys {
			keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
		}
		return PathOf(keys...), nil
	}
	var path Path
	for rest := text; rest != ""; {
		step, after, ok := cutStep(rest)
		if !ok {
			return nil, fmt.Errorf("%q is not a path: cannot read it from %q on", text, rest)
		}
		path, rest = append(path, step), strings.TrimPrefix(after, ".")
	}
	return path, nil
}

func cutStep(text string) (step Step, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		end := strings.IndexAny(text+".", ".[")
		return Key(text[:end]), text[end:], end > 0
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, _ := strconv.Unquote(quoted)
		rest, ok = strings.CutPrefix(inner[len(quoted):], "]")
		return Key(key), rest, ok
	}
	digits, rest, ok := strings.Cut(inner, "]")
	index, err := strconv.Atoi(digits)
	return Item(index), rest, ok && err == nil && index >= 0
}

// Along yields each member on a path from root. An item of a list comes as a member with no key.
func (x *Indexes) Along(root *Node, path Path) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		at := Member{Value: root}
		for _, step := range path {
			if step.Index >= 0 {
				at = Member{Value: at.Value.Item(step.Index)}
			} else {
				at = x.Member(at.Value, step.Key)
			}
			if !yield(at) {
				return
			}
		}
	}
}

// HasPrefix reports whether the path leads to or through what prefix leads to.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// HasKey reports whether the path goes through any of the keys.
func (p Path) HasKey(keys ...string) bool {
	return slices.ContainsFunc(p, func(step Step) bool { return slices.Contains(keys, step.Key) })
}

// WithoutBranches returns the path as a schema knows it: without the two steps into each Fn::If.
func (p Path) WithoutBranches() (plain Path) {
	for i := 0; i < len(p); i++ {
		if p[i].Key == "Fn::If" {
			i++
		} else {
			plain = append(plain, p[i])
		}
	}
	return plain
}

// PathAt returns the path of the innermost entry that holds a span, in the document that the span is in.
func PathAt(span source.Span) (path Path) {
	if span.File == nil {
		return nil
	}
	for n, _ := span.File.Tree.(*Node); ; {
		switch at := n.entryAt(span); {
		case at < 0:
			return path
		case n.Kind() == List:
			path, n = append(path, Item(at)), n.Items()[at]
		default:
			path, n = append(path, Key(n.Members()[at].Name())), n.Members()[at].Value
		}
	}
}

// entryAt returns the position of the item or member that holds a span, or -1.
func (n *Node) entryAt(span source.Span) int {
	extent := func(i int) source.Span {
		if n.Kind() == List {
			return n.Items()[i].Span()
		}
		whole := n.Members()[i].Key.Span()
		whole.End = max(n.Members()[i].Value.Span().End, whole.End+1)
		return whole
	}
	// The span of a whole member is that of a map with one member, so it is not within the member.
	holds := func(i int) bool { return extent(i).Covers(span) && (n.Kind() == List || !span.Covers(extent(i))) }
	if at := sort.Search(n.Len(), func(i int) bool { return extent(i).Start > span.Start }) - 1; at >= 0 && holds(at) {
		return at
	}
	for i := range n.Len() { // aliases and repeated keys are not in source order
		if holds(i) {
			return i
		}
	}
	return -1
}
