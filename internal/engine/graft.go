package engine

import (
	"hash/maphash"
	"slices"

	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// graft gives origins to a macro's result. Each value that the macro kept or only moved is replaced by
// the fragment's own node, so that later errors point at the author's lines. The rest points at made.
func graft(result, fragment *tree.Node, made source.Span) *tree.Node {
	return (&grafter{fragment: fragment, made: tree.Origin{Span: made}}).node(result, fragment)
}

type grafter struct {
	fragment *tree.Node
	made     tree.Origin

	// These index the fragment by content, and are built only if the macro has changed something.
	seed     maphash.Seed
	hashes   map[*tree.Node]uint64
	subtrees map[uint64]*tree.Node
	// members holds the zero Member where several are equal, because then the source is not known.
	members map[uint64]tree.Member
}

// node grafts n. The fragment has old at the same path.
func (g *grafter) node(n, old *tree.Node) *tree.Node {
	switch {
	case n.Span().File != nil:
		return n
	case unchanged(n, old):
		return old
	case n.Len() == 0:
		return n.At(g.made)
	}
	g.index()
	if len(g.subtrees) > 0 && unchanged(n, g.subtrees[g.hash(n)]) {
		return g.subtrees[g.hash(n)]
	}
	origin := g.made
	if old.Kind() == n.Kind() && old.Len() > 0 {
		origin = old.Origin()
	}
	if n.Kind() == tree.List {
		graftItem := func(step tree.Step, item *tree.Node) *tree.Node { return g.node(item, old.Item(step.Index)) }
		return tree.Rewrite(n, graftItem).At(origin)
	}
	members, index := slices.Clone(n.Members()), tree.NewIndex(old)
	for i, member := range members {
		before := index.Member(member.Name())
		if before.Key == nil && len(g.members) > 0 {
			before = g.members[g.hashMember(member)]
		}
		members[i].Key = before.Key
		if before.Key == nil || before.Name() != member.Name() {
			members[i].Key = member.Key.At(g.made)
		}
		members[i].Value = g.node(member.Value, before.Value)
	}
	return tree.NewMap(members, origin)
}

// unchanged reports whether a macro has left a value as it was: equal, and with its keys in the same order.
func unchanged(n, old *tree.Node) bool {
	sameMember := func(a, b tree.Member) bool { return a.Name() == b.Name() && unchanged(a.Value, b.Value) }
	return n == old || old != nil && n.Kind() == old.Kind() && n.Size() == old.Size() && n.Text() == old.Text() &&
		slices.EqualFunc(n.Items(), old.Items(), unchanged) && slices.EqualFunc(n.Members(), old.Members(), sameMember)
}

func (g *grafter) index() {
	if g.hashes != nil {
		return
	}
	g.seed, g.hashes = maphash.MakeSeed(), map[*tree.Node]uint64{}
	g.subtrees, g.members = map[uint64]*tree.Node{}, map[uint64]tree.Member{}
	tree.Root(g.fragment).Walk(func(c tree.Cursor) bool {
		if hash := g.hash(c.Node); c.Node.Len() > 0 && g.subtrees[hash] == nil {
			g.subtrees[hash] = c.Node
		}
		if member := (tree.Member{Key: c.Key, Value: c.Node}); c.Key != nil {
			hash := g.hashMember(member)
			if other, seen := g.members[hash]; seen && other.Key.Span() != c.Key.Span() {
				member = tree.Member{}
			}
			g.members[hash] = member
		}
		return true
	})
}

func (g *grafter) mix(a, b uint64) uint64 { return maphash.Comparable(g.seed, [2]uint64{a, b}) }

func (g *grafter) hashMember(member tree.Member) uint64 {
	return g.mix(g.hash(member.Key), g.hash(member.Value))
}

func (g *grafter) hash(n *tree.Node) uint64 {
	if n.Len() == 0 {
		return maphash.String(g.seed, n.Text()) + uint64(n.Kind())
	}
	hash, known := g.hashes[n]
	if !known {
		for _, item := range n.Items() {
			hash = g.mix(hash, g.hash(item))
		}
		for _, member := range n.Members() {
			hash = g.mix(hash, g.hashMember(member))
		}
		g.hashes[n] = hash
	}
	return hash
}
