package tree

import (
	"iter"
	"slices"
	"sort"

	"github.com/cfnx/cfnx/internal/source"
)

// AllReferences yields, in document order, what the node and everything within it refer to.
func (n *Node) AllReferences() iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		if !n.HasFunction() {
			return
		}
		more := true
		Root(n).Walk(func(c Cursor) bool {
			for reference := range c.Node.References() {
				more = more && yield(reference)
			}
			return more && c.Node.HasFunction()
		})
	}
}

// OneOrMany returns the items of a list, nothing for null, and any other value alone.
// The caller must not change the result.
func (n *Node) OneOrMany() []*Node {
	if n.Kind() == Null || n.Kind() == List {
		return n.Items()
	}
	return []*Node{n}
}

// Indexes keeps the Index of each map that is searched again and again. The zero Indexes is ready.
type Indexes struct{ byMap map[*Node]*Index }

// Of returns the Index of a map.
func (x *Indexes) Of(n *Node) *Index {
	index := x.byMap[n]
	if index == nil {
		if x.byMap == nil {
			x.byMap = map[*Node]*Index{}
		}
		index = NewIndex(n)
		x.byMap[n] = index
	}
	return index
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

// Member finds a member of a map, and keeps an index only if the map is large.
func (x *Indexes) Member(in *Node, key string) Member {
	if in.Len() <= 2*scanLimit {
		return in.Member(key)
	}
	return x.Of(in).Member(key)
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
		switch at := n.EntryAt(span); {
		case at < 0:
			return path
		case n.Kind() == List:
			path, n = append(path, Item(at)), n.Items()[at]
		default:
			path, n = append(path, Key(n.Members()[at].Name())), n.Members()[at].Value
		}
	}
}

// EntryAt returns the position of the item or member that holds a span, or -1.
func (n *Node) EntryAt(span source.Span) int {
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
