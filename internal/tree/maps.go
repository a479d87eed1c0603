package tree

import (
	"iter"
	"slices"
)

// Member returns the member with the given key, or the zero Member. It scans; see Index.
func (n *Node) Member(key string) Member {
	for _, member := range n.Members() {
		if member.Key.text == key {
			return member
		}
	}
	return Member{}
}

// Get returns the value at the given key, or nil. It scans; see Index.
func (n *Node) Get(key string) *Node { return n.Member(key).Value }

// Keys yields the keys of a map in order.
func (n *Node) Keys() iter.Seq[string] { return Names(n.Members()) }

// Names yields the keys of members in order.
func Names(members []Member) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, member := range members {
			if !yield(member.Key.text) {
				return
			}
		}
	}
}

// With returns the map with key set to value, in the key's old place or else at the end.
// A nil value removes the key.
func (n *Node) With(key string, value *Node) *Node { return n.WithBefore(key, key, value) }

// WithBefore is With, but puts a new key before the key next, if the map has that.
func (n *Node) WithBefore(next, key string, value *Node) *Node {
	at := position(n.Members(), key)
	if at < 0 && value == nil {
		return n
	}
	members := slices.Clone(n.Members())
	switch {
	case at < 0:
		if at = position(members, next); at < 0 {
			at = len(members)
		}
		members = slices.Insert(members, at, Member{NewString(key, value.Origin()), value})
	case value == nil:
		members = slices.Delete(members, at, at+1)
	default:
		members[at].Value = value
	}
	return NewMap(members, n.Origin())
}

func position(members []Member, key string) int {
	return slices.IndexFunc(members, func(m Member) bool { return m.Key.text == key })
}

// scanLimit is the size up to which scanning members is faster than hashing.
const scanLimit = 16

// An Index is an ordered set of members with fast lookup. The zero Index is empty.
type Index struct {
	members   []Member
	positions map[string]int
}

// NewIndex indexes the members of a map.
func NewIndex(n *Node) *Index {
	index := &Index{members: slices.Clip(n.Members())}
	index.hash()
	return index
}

func (x *Index) hash() {
	if len(x.members) > scanLimit {
		x.positions = make(map[string]int, cap(x.members))
		for i, member := range x.members {
			x.positions[member.Name()] = i
		}
	}
}

func (x *Index) find(key string) int {
	if x.positions == nil {
		return position(x.members, key)
	}
	if at, ok := x.positions[key]; ok {
		return at
	}
	return -1
}

// Member returns the member with the given key, or the zero Member.
func (x *Index) Member(key string) Member {
	if at := x.find(key); at >= 0 {
		return x.members[at]
	}
	return Member{}
}

// Get returns the value at the given key, or nil.
func (x *Index) Get(key string) *Node { return x.Member(key).Value }

// Members returns the members in order.
func (x *Index) Members() []Member { return x.members }

// A Builder collects the members of a new map. The zero Builder is empty.
type Builder struct{ Index }

// NewBuilder returns a Builder with room for the given number of members.
func NewBuilder(room int) Builder { return Builder{Index{members: make([]Member, 0, room)}} }

// Set adds a member. If its key is taken, it takes the place of the old member, which it returns.
func (b *Builder) Set(member Member) (old Member, replaced bool) {
	if at := b.find(member.Name()); at >= 0 {
		old, b.members[at] = b.members[at], member
		return old, true
	}
	b.members = append(b.members, member)
	if b.positions == nil {
		b.hash()
	} else {
		b.positions[member.Name()] = len(b.members) - 1
	}
	return Member{}, false
}

// Map returns the finished map. The Builder must not be used again.
func (b *Builder) Map(at Origin) *Node { return NewMap(b.members, at) }

// Indexes keeps the Index of each map that is searched many times. The zero Indexes is ready.
type Indexes struct{ byMap map[*Node]*Index }

// Of returns the Index of a map.
func (x *Indexes) Of(n *Node) *Index {
	if x.byMap == nil {
		x.byMap = map[*Node]*Index{}
	}
	index := x.byMap[n]
	if index == nil {
		index = NewIndex(n)
		x.byMap[n] = index
	}
	return index
}

// Member finds a member of a map, and keeps an index only if the map is large.
func (x *Indexes) Member(in *Node, key string) Member {
	if in.Len() <= 2*scanLimit {
		return in.Member(key)
	}
	return x.Of(in).Member(key)
}

// Equal reports whether two nodes hold the same data. Origins and key order do not count.
func Equal(a, b *Node) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || a.kind != b.kind || a.size != b.size || a.text != b.text || a.Len() != b.Len() {
		return false
	}
	var reordered *Index
	for i, member := range a.Members() {
		other := b.Members()[i].Value
		if b.Members()[i].Name() != member.Name() {
			if reordered == nil {
				reordered = NewIndex(b)
			}
			other = reordered.Get(member.Name())
		}
		if !Equal(member.Value, other) {
			return false
		}
	}
	return slices.EqualFunc(a.Items(), b.Items(), Equal)
}
