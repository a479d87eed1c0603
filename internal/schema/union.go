package schema

import "slices"

// Union returns a Shape that allows whatever one of the alternatives allows. It may allow more, such as a mix of
// the properties of two alternatives.
func Union(alternatives ...*Shape) *Shape { return newUnionBuilder().union(alternatives) }

type unionBuilder struct {
	// done has the union of each pair so far, because shapes can be recursive.
	done map[[2]*Shape]*Shape
	// unfinished shapes belong to a recursive definition that is still being read.
	unfinished map[*Shape]bool
}

func newUnionBuilder() *unionBuilder { return &unionBuilder{map[[2]*Shape]*Shape{}, map[*Shape]bool{}} }

func (u *unionBuilder) union(alternatives []*Shape) *Shape {
	if len(alternatives) == 0 {
		return &Shape{}
	}
	result := alternatives[0]
	for _, next := range alternatives[1:] {
		result = u.pair(result, next)
	}
	return result
}

func (u *unionBuilder) pair(a, b *Shape) *Shape {
	switch {
	case a == b:
		return a
	case a == nil || b == nil || u.unfinished[a] || u.unfinished[b]:
		return &Shape{}
	}
	if s := u.done[[2]*Shape{a, b}]; s != nil {
		return s
	}
	s := &Shape{}
	u.done[[2]*Shape{a, b}] = s
	if a.Kinds != Any && b.Kinds != Any {
		s.Kinds = a.Kinds | b.Kinds
	}
	// The limits of a kind come only from the alternatives that allow that kind.
	relevant := func(kinds Kinds) (*Shape, *Shape) {
		switch {
		case !a.Kinds.Allows(kinds):
			return b, b
		case !b.Kinds.Allows(kinds):
			return a, a
		}
		return a, b
	}

	x, y := relevant(String | Integer | Number | Boolean)
	if len(x.Enum) > 0 && len(y.Enum) > 0 {
		s.Enum, s.IgnoreCase = SortedUnion(x.Enum, y.Enum), x.IgnoreCase || y.IgnoreCase
	}
	s.Pattern = eitherPattern(x.Pattern, y.Pattern)
	s.Length, s.Range = x.Length.widen(y.Length), x.Range.widen(y.Range)

	x, y = relevant(List | Object)
	s.Count = x.Count.widen(y.Count)
	x, y = relevant(List)
	s.Items = u.pair(x.Items, y.Items)
	x, y = relevant(Object)
	u.objects(s, x, y)
	return s
}

func (u *unionBuilder) objects(s, a, b *Shape) {
	s.Closed = a.Closed && b.Closed
	s.Values = u.pair(a.Values, b.Values)
	s.KeyPattern = eitherPattern(a.KeyPattern, b.KeyPattern)
	if a == b {
		s.Properties, s.Rules = slices.Clone(a.Properties), a.Rules
		return
	}
	for _, sides := range [][2]*Shape{{a, b}, {b, a}} {
		other := sides[1]
		for _, p := range sides[0].Properties {
			if s.Index(p.Name) >= 0 {
				continue
			}
			if i := other.Index(p.Name); i >= 0 {
				p.Required = p.Required && other.Properties[i].Required
				p.Shape = u.pair(p.Shape, other.Properties[i].Shape)
			} else {
				p.Required = false
			}
			s.AddProperty(p)
		}
	}
}

// SortedUnion returns the distinct strings of a and b, sorted.
func SortedUnion(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func eitherPattern(a, b string) string {
	switch {
	case a == b:
		return a
	case a == "" || b == "":
		return ""
	}
	return a + "|" + b
}

func (b Bounds) widen(other Bounds) Bounds {
	var wide Bounds
	if b.HasMin && other.HasMin {
		wide.Min, wide.HasMin = min(b.Min, other.Min), true
	}
	if b.HasMax && other.HasMax {
		wide.Max, wide.HasMax = max(b.Max, other.Max), true
	}
	return wide
}
