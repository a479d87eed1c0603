package jmespath

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// A valueType is a set of the types that a function's parameter takes.
type valueType uint8

const (
	aNumber valueType = 1 << iota
	aString
	aList
	aMap
	numbers
	texts
	aReference
	anything
)

var kindTypes = map[tree.Kind]valueType{tree.Number: aNumber, tree.String: aString, tree.List: aList, tree.Map: aMap}

func (t valueType) String() string {
	var names []string
	for bit, name := range []string{
		"a number", "a string", "a list", "a map",
		"a list of numbers", "a list of strings", "an &expression", "a value",
	} {
		if t&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return diag.List(names, "or")
}

// A function is one of the specification's built-in functions.
type function struct {
	// run is called only with arguments of the right types.
	run        func(*call) *tree.Node
	parameters []valueType
	// variadic lets the last parameter repeat.
	variadic bool
}

// A call is one run of a function.
type call struct {
	*evaluator
	name token
	// args has nil at the position of an &expression, which is in reference.
	args      []*tree.Node
	reference *expr
}

func findFunction(name token, arguments int) (*function, *Error) {
	if f := functions()[name.text]; f != nil {
		return f, f.checkArity(name, arguments)
	}
	err := errorAt(name.offset, "there is no function %s", diag.Quote(name.text))
	if closest := diag.Closest(name.text, slices.Values(slices.Sorted(maps.Keys(functions())))); closest != "" {
		err.Help = fmt.Sprintf("did you mean %q?", closest)
	}
	return nil, err
}

func (f *function) checkArity(name token, arguments int) *Error {
	if arguments == len(f.parameters) || f.variadic && arguments > len(f.parameters) {
		return nil
	}
	takes := diag.Count(len(f.parameters), "argument")
	if f.variadic {
		takes = "at least " + takes
	}
	return errorAt(name.offset, "%s() takes %s, not %d", name.text, takes, arguments)
}

func (e *evaluator) call(x *expr, current *tree.Node) *tree.Node {
	c := &call{evaluator: e, name: x.name, args: make([]*tree.Node, len(x.operands))}
	for i, operand := range x.operands {
		if operand.op == opReference {
			c.reference = operand.operands[0]
		} else {
			c.args[i] = e.eval(operand, current)
		}
		if wanted := x.function.parameters[min(i, len(x.function.parameters)-1)]; !e.matches(c.args[i], wanted) {
			return c.failf("takes %s as argument %d, not %s", wanted, i+1, describe(c.args[i], wanted))
		}
	}
	if !e.spend(1 + len(c.args)) {
		return e.null
	}
	return x.function.run(c)
}

func (c *call) failf(format string, args ...any) *tree.Node {
	if c.err == nil {
		c.err = errorAt(c.name.offset, "%s() %s", c.name.text, fmt.Sprintf(format, args...))
	}
	return c.null
}

// matches reports whether an argument, or a reference if that is nil, is of a wanted type.
func (e *evaluator) matches(argument *tree.Node, wanted valueType) bool {
	if argument == nil {
		return wanted == aReference
	}
	found := anything | kindTypes[argument.Kind()]
	if found&aList != 0 && wanted&(numbers|texts) != 0 && e.spend(argument.Len()) {
		if firstOther(argument, tree.Number) < 0 {
			found |= numbers
		}
		if firstOther(argument, tree.String) < 0 {
			found |= texts
		}
	}
	return found&wanted != 0
}

// firstOther returns the index of the first item of a list that is not of the given kind, or -1.
func firstOther(list *tree.Node, kind tree.Kind) int {
	return slices.IndexFunc(list.Items(), func(item *tree.Node) bool { return item.Kind() != kind })
}

// describe names the type of an argument that is not of the wanted one.
func describe(argument *tree.Node, wanted valueType) string {
	if argument == nil {
		return aReference.String()
	}
	if wanted&(numbers|texts) == 0 || len(argument.Items()) == 0 {
		return argument.Kind().String()
	}
	first := argument.Items()[0].Kind()
	if other := firstOther(argument, first); other >= 0 {
		return fmt.Sprintf("a list with %s and %s", first, argument.Items()[other].Kind())
	}
	return "a list with " + first.String()
}
