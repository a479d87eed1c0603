package tree

import (
	"slices"
	"strconv"
)

// A Cursor is a node together with its path.
type Cursor struct {
	Node *Node
	// Key is the node's key if it is the value of a map's member.
	Key *Node
	// Path shares its memory with the cursors around it; clone it to keep it.
	Path Path
	// Loop is the innermost iteration that generated a key on the way.
	Loop *Iteration
}

// Root returns a cursor at the top of a tree.
func Root(n *Node) Cursor { return Cursor{Node: n} }

// Into returns the cursor at one of the node's members.
func (c Cursor) Into(member Member) Cursor {
	if loop := member.Key.origin.Loop; loop != nil {
		c.Loop = loop
	}
	return Cursor{Node: member.Value, Key: member.Key, Path: append(c.Path, Key(member.Name())), Loop: c.Loop}
}

// Item returns the cursor at one of the node's items.
func (c Cursor) Item(index int) Cursor {
	return Cursor{Node: c.Node.Items()[index], Path: append(c.Path, Item(index)), Loop: c.Loop}
}

// Step returns the cursor one step down, with a Path of its own, or c and false if nothing is there.
func (c Cursor) Step(step Step) (Cursor, bool) {
	c.Path = slices.Clip(c.Path)
	index := step.Index
	if index < 0 {
		if member := c.Node.Member(step.Key); member.Key != nil {
			return c.Into(member), true
		}
		if number, err := strconv.Atoi(step.Key); err == nil {
			index = number
		}
	}
	if index < 0 || index >= len(c.Node.Items()) {
		return c, false
	}
	return c.Item(index), true
}

// Find follows a path. If it cannot, it returns the last cursor that it reached and false.
func (c Cursor) Find(path Path) (Cursor, bool) {
	found := true
	for i := 0; found && i < len(path); i++ {
		c, found = c.Step(path[i])
	}
	return c, found
}

// Walk visits the cursor and everything under it in document order. Where visit returns false,
// it skips what that node holds.
func (c Cursor) Walk(visit func(Cursor) bool) {
	if c.Node != nil {
		c.Path = slices.Grow(slices.Clip(c.Path), c.Node.Depth())
		c.walk(visit)
	}
}

// WalkWith is Walk, but keeps the paths in a buffer that serves many walks. It returns the buffer.
func (c Cursor) WalkWith(buffer Path, visit func(Cursor) bool) Path {
	if c.Path = slices.Grow(append(buffer[:0], c.Path...), c.Node.Depth()); c.Node != nil {
		c.walk(visit)
	}
	return c.Path
}

func (c Cursor) walk(visit func(Cursor) bool) {
	if !visit(c) {
		return
	}
	for i := range c.Node.Items() {
		c.Item(i).walk(visit)
	}
	for _, member := range c.Node.Members() {
		c.Into(member).walk(visit)
	}
}

// Rewrite returns n with change applied to each item or member value, or n itself if nothing
// changed. A change that returns nil removes the entry.
func Rewrite(n *Node, change func(Step, *Node) *Node) *Node {
	items, itemsChanged := rewriteAll(n.Items(), func(i int, item *Node) (*Node, bool) {
		item = change(Item(i), item)
		return item, item != nil
	})
	if itemsChanged {
		return NewList(items, n.origin)
	}
	members, membersChanged := rewriteAll(n.Members(), func(_ int, member Member) (Member, bool) {
		member.Value = change(Key(member.Name()), member.Value)
		return member, member.Value != nil
	})
	if membersChanged {
		return NewMap(members, n.origin)
	}
	return n
}

// rewriteAll copies entries only from the first change on.
func rewriteAll[E comparable](entries []E, change func(int, E) (E, bool)) (result []E, changed bool) {
	for i, entry := range entries {
		replacement, keep := change(i, entry)
		if !changed && replacement != entry {
			result, changed = append(make([]E, 0, len(entries)), entries[:i]...), true
		}
		if changed && keep {
			result = append(result, replacement)
		}
	}
	return result, changed
}

// FirstFunction returns the first function in n that matches, or nil.
func FirstFunction(n *Node, matches func(name string, argument *Node) bool) (first *Node) {
	Root(n).Walk(func(c Cursor) bool {
		if name, argument := c.Node.Function(); first == nil && name != "" && matches(name, argument) {
			first = c.Node
		}
		return first == nil && c.Node.HasFunction()
	})
	return first
}

// ReplaceFunctions returns n with what replace gives for each function in it. Where that is nil, it looks further in.
func ReplaceFunctions(n *Node, replace func(function *Node) *Node) *Node {
	if !n.HasFunction() {
		return n
	}
	if n.IsFunction() {
		if replacement := replace(n); replacement != nil {
			return replacement
		}
	}
	return Rewrite(n, func(_ Step, child *Node) *Node { return ReplaceFunctions(child, replace) })
}
