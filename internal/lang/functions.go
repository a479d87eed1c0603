// Package lang describes CloudFormation's template language: its functions, sections, loops and macro calls.
// The other packages read these tables and views, and keep no lists of their own.
package lang

import (
	"iter"

	"github.com/cfnx/cfnx/internal/tree"
)

// A Kind is the type of an argument or a result.
type Kind uint8

// The kinds. A number or a boolean counts as a String.
const (
	Any Kind = iota
	String
	List
)

func (k Kind) String() string { return [...]string{"a value", "a string", "a list"}[k] }

// A Trait is a fact about a function.
type Trait uint8

const (
	// ShortTag marks a function that YAML can write as a tag, such as !Join.
	ShortTag Trait = 1 << iota
	// Pure marks a function whose result depends only on its arguments and on the template.
	// The result of any other function is known only at deployment.
	Pure
	// Extension marks a function that only AWS::LanguageExtensions evaluates.
	Extension
	// Bare marks a function whose one argument is not written in a list.
	Bare
)

// A Scope is the part of a template in which a function may be used.
type Scope uint8

// The scopes.
const (
	Anywhere Scope = iota
	InTests
	InRules
	OutsideConditions
)

// Allows reports whether the scope includes a section.
func (s Scope) Allows(section string) bool {
	return s == Anywhere || section == "Rules" || s != InRules && (section == "Conditions") == (s == InTests)
}

func (s Scope) String() string {
	return [...]string{"any section", "Conditions and Rules", "Rules", "Resources and Outputs"}[s]
}

// An Argument describes one argument of a function.
type Argument struct {
	// Role names the argument in messages.
	Role string
	// Kind is its type, and Items is the type of its items.
	Kind, Items Kind
	// ComputedBy lists the functions that may compute it without the transform. If it is nil, any function may.
	ComputedBy []string
}

// A Function is a row of the table of functions.
type Function struct {
	Name   string
	Traits Trait
	Scope  Scope
	Result Kind
	// Arguments are those with a fixed position, and Takes describes them all for a message.
	Arguments []Argument
	Takes     string
}

var (
	writtenOut  = []string{}
	writtenName = Argument{ComputedBy: writtenOut}
	text        = []Argument{{Role: "argument", Kind: String}}
	delimiter   = Argument{Role: "delimiter", Kind: String, ComputedBy: writtenOut}
	lookupKey   = Argument{Role: "keys", ComputedBy: []string{"Ref", "Fn::FindInMap"}}
)

// Functions is the table of functions. A function that only a deployment can evaluate needs nothing but its row.
var Functions = []Function{
	{Name: "Ref", Traits: ShortTag | Bare, Arguments: []Argument{writtenName}},
	{Name: "Fn::Sub", Traits: ShortTag | Pure, Result: String, Takes: "a string and a map of variables"},
	{Name: "Fn::GetAtt", Traits: ShortTag, Arguments: []Argument{writtenName, {ComputedBy: []string{"Ref"}}}},
	{Name: "Fn::If", Traits: ShortTag | Pure, Takes: "a condition's name and two values"},
	{Name: "Fn::FindInMap", Traits: ShortTag | Pure, Takes: "a mapping's name and two keys",
		Arguments: []Argument{lookupKey, lookupKey, lookupKey}},
	{Name: "Fn::Join", Traits: ShortTag | Pure, Result: String, Takes: "a delimiter and a list",
		Arguments: []Argument{delimiter, {Role: "second argument", Kind: List, Items: String}}},
	{Name: "Fn::Split", Traits: ShortTag | Pure, Result: List, Takes: "a delimiter and a string",
		Arguments: []Argument{delimiter, {Role: "second argument", Kind: String}}},
	{Name: "Fn::Select", Traits: ShortTag | Pure, Takes: "an index and a list",
		Arguments: []Argument{{Role: "index", Kind: String}, {Role: "second argument", Kind: List}}},
	{Name: "Fn::Base64", Traits: ShortTag | Pure | Bare, Result: String, Arguments: text},
	{Name: "Fn::Length", Traits: Extension | Pure | Bare, Arguments: []Argument{{Role: "argument", Kind: List}}},
	{Name: "Fn::ToJsonString", Traits: Extension | Pure, Result: String},
	{Name: "Fn::GetAZs", Traits: ShortTag | Bare, Result: List, Arguments: text},
	{Name: "Fn::Cidr", Traits: ShortTag, Result: List, Takes: "an address block, a count and a number of bits"},
	{Name: "Fn::ImportValue", Traits: ShortTag | Bare, Scope: OutsideConditions, Arguments: text},
	{Name: "Fn::GetStackOutput", Scope: OutsideConditions},
	{Name: "Fn::Equals", Traits: ShortTag | Pure, Scope: InTests, Takes: "two values"},
	{Name: "Fn::And", Traits: ShortTag | Pure, Scope: InTests, Takes: "2 to 10 conditions"},
	{Name: "Fn::Or", Traits: ShortTag | Pure, Scope: InTests, Takes: "2 to 10 conditions"},
	{Name: "Fn::Not", Traits: ShortTag | Pure, Scope: InTests, Takes: "one condition"},
	{Name: "Fn::Contains", Scope: InRules, Takes: "two values"},
	{Name: "Fn::EachMemberEquals", Scope: InRules, Takes: "two values"},
	{Name: "Fn::EachMemberIn", Scope: InRules, Takes: "two values"},
	{Name: "Fn::RefAll", Scope: InRules},
	{Name: "Fn::ValueOf", Scope: InRules},
	{Name: "Fn::ValueOfAll", Scope: InRules},
	{Name: tree.MacroKey},
}

// CloudFormation's bounds on the operands of Fn::And and Fn::Or.
const (
	MinOperands = 2
	MaxOperands = 10
)

var unknownFunction Function

// Named returns a function's row. For a name that is not in the table, it returns a row with no Name.
func Named(name string) *Function {
	for i := 0; i < len(Functions) && name != ""; i++ {
		if Functions[i].Name == name {
			return &Functions[i]
		}
	}
	return &unknownFunction
}

// FunctionOf returns the row of the function that a node is.
func FunctionOf(n *tree.Node) *Function {
	name, _ := n.Function()
	return Named(name)
}

// Has reports whether the function has a trait.
func (f *Function) Has(trait Trait) bool { return f.Traits&trait != 0 }

// Arguments yields the arguments of a function that have a fixed position, each with its description.
func Arguments(function *tree.Node) iter.Seq2[Argument, *tree.Node] {
	return func(yield func(Argument, *tree.Node) bool) {
		name, written := function.Function()
		f := Named(name)
		for i, argument := range f.Arguments {
			value := written
			if !f.Has(Bare) {
				value = written.Item(i)
			}
			if value == nil || !yield(argument, value) {
				return
			}
		}
	}
}

// ArgumentsOf returns the list of arguments of a node if it is the named function, and otherwise nil.
func ArgumentsOf(n *tree.Node, function string) []*tree.Node {
	if name, argument := n.Function(); name == function {
		return argument.Items()
	}
	return nil
}

// LookupKeys is the number of keys in an Fn::FindInMap: the mapping's name, the top key and the second key.
const LookupKeys = 3

// LookupDefault returns the DefaultValue among the arguments of an Fn::FindInMap, or nil.
func LookupDefault(arguments []*tree.Node) *tree.Node {
	if len(arguments) <= LookupKeys {
		return nil
	}
	return arguments[LookupKeys].Get("DefaultValue")
}

// ConditionName returns the argument of a Condition function, or nil. Call it only within a
// condition: anywhere else, a key named Condition is data.
func ConditionName(n *tree.Node) *tree.Node {
	if n.Len() != 1 {
		return nil
	}
	return n.Get("Condition")
}
