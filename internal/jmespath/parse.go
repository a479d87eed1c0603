package jmespath

import (
	"errors"
	"fmt"
	"reflect"

	library "github.com/jmespath/go-jmespath"

	"github.com/cfnx/cfnx/internal/tree"
)

// An operation is the kind of an expr. It has the values of the library's own type, which is private.
type operation int

const (
	opCurrent   = operation(library.ASTCurrentNode)
	opLiteral   = operation(library.ASTLiteral)
	opField     = operation(library.ASTField)
	opIndex     = operation(library.ASTIndex)
	opSlice     = operation(library.ASTSlice)
	opPipe      = operation(library.ASTPipe)
	opFlatten   = operation(library.ASTFlatten)
	opValues    = operation(library.ASTValueProjection)
	opProject   = operation(library.ASTProjection)
	opFilter    = operation(library.ASTFilterProjection)
	opList      = operation(library.ASTMultiSelectList)
	opObject    = operation(library.ASTMultiSelectHash)
	opMember    = operation(library.ASTKeyValPair)
	opOr        = operation(library.ASTOrExpression)
	opAnd       = operation(library.ASTAndExpression)
	opNot       = operation(library.ASTNotExpression)
	opCompare   = operation(library.ASTComparator)
	opCall      = operation(library.ASTFunctionExpression)
	opReference = operation(library.ASTExpRef)
)

// An expr is a node of a parsed expression.
type expr struct {
	op operation
	// operands are in the order written.
	operands []*expr
	// value is a literal, or the key of a field or member.
	value *tree.Node
	// numbers holds an index, or the start, stop and step of a slice, which are nil if left out.
	numbers [3]*int
	// accepts says whether a comparison is true when its left side is less, equal and greater.
	accepts [3]bool
	// function and name are those of a call.
	function *function
	name     token
}

func parse(expression string) (parsed *expr, problem *Error) {
	s, problem := scanExpression(expression)
	if problem != nil {
		return nil, problem
	}
	// The scan refuses every input that is known to make the library panic. This catches any others.
	defer func() {
		if cause := recover(); cause != nil {
			parsed, problem = nil, errorAt(nowhere, "%s: %v", unreadable, cause)
		}
	}()
	ast, err := library.NewParser().Parse(string(s.masked))
	if syntaxError, ok := errors.AsType[library.SyntaxError](err); ok {
		return nil, s.unexpectedAt(syntaxError.Offset)
	} else if err != nil {
		return nil, errorAt(nowhere, "%s: %v", unreadable, err)
	}
	c := converter{scan: s}
	parsed = c.convert(reflect.ValueOf(ast), false)
	return parsed, c.err
}

const unreadable = "the expression cannot be read"

// A converter copies the library's syntax tree, whose fields are private, by read-only reflection.
// It visits nodes in the order written, so it finds literals and calls in the same order as the scan.
type converter struct {
	*scan
	firstError
}

func (c *converter) convert(ast reflect.Value, isArgument bool) *expr {
	value, children := ast.FieldByName("value").Elem(), ast.FieldByName("children")
	x := &expr{op: operation(ast.FieldByName("nodeType").Int()), operands: make([]*expr, children.Len())}
	switch x.op {
	case operation(library.ASTEmpty):
		c.fail(errorAt(nowhere, unreadable))
	case operation(library.ASTIdentity):
		x.op = opCurrent
	case operation(library.ASTSubexpression), operation(library.ASTIndexExpression):
		x.op = opPipe
	case opLiteral:
		x.value, c.literals = c.literals[0], c.literals[1:]
	case opField, opMember:
		x.value = tree.NewString(value.String(), tree.Origin{})
	case opIndex:
		x.numbers[0] = new(int(value.Int()))
	case opSlice:
		for i := range x.numbers {
			if part := value.Index(i); !part.IsNil() {
				x.numbers[i] = new(int(part.Elem().Int()))
			}
		}
	case opCompare:
		x.accepts = comparison(value)
	case opCall:
		var err *Error
		x.name, c.calls = c.calls[0], c.calls[1:]
		x.function, err = findFunction(x.name, children.Len())
		c.fail(err)
	case opReference:
		if !isArgument {
			c.fail(errorAt(nowhere, `"&" may only start an argument of a function`).withHelp(`write && for "and"`))
		}
	}
	for i := range x.operands {
		child := i
		if x.op == opFilter && i > 0 {
			child = 3 - i // The library puts the condition last.
		}
		x.operands[i] = c.convert(children.Index(child), x.op == opCall)
	}
	return x
}

// comparison decodes a comparator. The library's constants are private, but a copy of one prints its name.
func comparison(comparator reflect.Value) (accepts [3]bool) {
	name := fmt.Sprint(reflect.ValueOf(comparator.Int()).Convert(comparator.Type()).Interface())
	return [3]bool{
		name == "tLT" || name == "tLTE" || name == "tNE",
		name == "tEQ" || name == "tLTE" || name == "tGTE",
		name == "tGT" || name == "tGTE" || name == "tNE",
	}
}
