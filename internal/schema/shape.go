package schema

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
)

// Kinds is a set of JSON types.
type Kinds uint8

// The JSON types.
const (
	String Kinds = 1 << iota
	Integer
	Number
	Boolean
	List
	Object

	// Any is the set of a value that the schema does not restrict.
	Any Kinds = 0
)

// String names the types, as in "a string or a map".
func (k Kinds) String() string {
	if k&Number != 0 {
		k &^= Integer
	}
	var names []string
	for i, name := range [...]string{"a string", "an integer", "a number", "true or false", "a list", "a map"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return cmp.Or(diag.List(names, "or"), "any value")
}

// Allows reports whether k includes one of the types in other.
func (k Kinds) Allows(other Kinds) bool { return k == Any || k&other != 0 }

// Shape describes the values that are allowed. The zero Shape allows everything. Shapes can be recursive.
// Where a schema has alternatives, the Shape allows whatever any of them allows.
type Shape struct {
	Kinds Kinds
	// Closed reports that an object can have no keys besides Properties.
	Closed bool
	// IgnoreCase reports that Enum is compared without regard to case.
	IgnoreCase bool
	// UnsureCase and UnsurePattern mark an Enum whose case, or a Pattern, a service may not insist on.
	UnsureCase, UnsurePattern bool

	// Properties are an object's declared keys, sorted by name.
	Properties []Property
	// Rules relate the Properties to each other.
	Rules []Rule
	// Values is the shape under an object's other keys, or nil for anything.
	Values *Shape
	// KeyPattern is a regular expression for an object's other keys.
	KeyPattern string
	// Items is the shape of a list's items, or nil for anything.
	Items *Shape

	// Enum lists the allowed scalars as text; it is empty when all are allowed.
	Enum []string
	// Pattern is a regular expression, in Java's syntax, that must match somewhere in a string.
	// A string that matches OtherPattern, if there is one, passes too.
	Pattern, OtherPattern string

	Length Bounds // characters of a string
	Count  Bounds // items of a list or keys of an object
	Range  Bounds // value of a number
}

// Property is a declared key of an object.
type Property struct {
	Name     string
	Shape    *Shape
	Required bool
	// ReadOnly marks a top-level property that CloudFormation sets.
	ReadOnly bool
	// Recent marks a property that is newer than the Rules of its object.
	Recent bool
}

// Bounds is an inclusive range, either end of which may be open.
type Bounds struct {
	Min, Max       float64
	HasMin, HasMax bool
	// UnsureMin and UnsureMax mark an end that may be out of date, or a quota that AWS raises on request.
	UnsureMin, UnsureMax bool
}

// Doubts reports whether v, which is outside b, is beyond an end that is not sure.
func (b Bounds) Doubts(v float64) bool { return b.UnsureMin && v < b.Min || b.UnsureMax && v > b.Max }

// Contains reports whether v is within b.
func (b Bounds) Contains(v float64) bool {
	return (!b.HasMin || v >= b.Min) && (!b.HasMax || v <= b.Max)
}

// Rule relates the properties of one object.
type Rule struct {
	Kind  RuleKind
	Names []string
	// Unsure marks a rule that CloudFormation's own schema does not state.
	Unsure bool
}

// RuleKind is what a Rule requires.
type RuleKind uint8

// The kinds of Rule.
const (
	AtLeastOne RuleKind = iota // one or more of Names must be given
	Excludes                   // Names[0] and Names[1] cannot both be given
	Needs                      // with Names[0], Names[1] must be given too
)

// Index returns the position of name in s.Properties, or -1.
func (s *Shape) Index(name string) int {
	if i, found := s.search(name); found {
		return i
	}
	return -1
}

// AddProperty adds p, unless s has a property of that name. Use it only while building a Shape.
func (s *Shape) AddProperty(p Property) {
	if i, found := s.search(p.Name); !found {
		s.Properties = slices.Insert(s.Properties, i, p)
	}
}

func (s *Shape) search(name string) (int, bool) {
	return sort.Find(len(s.Properties), func(i int) int { return strings.Compare(name, s.Properties[i].Name) })
}
