package check

import (
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

func (c *Checker) function(at tree.Cursor, s *schema.Shape) {
	if isIf(at.Node) {
		arguments := at.Into(at.Node.Members()[0])
		c.branches(at.Node, func(i int, _ *tree.Node) { c.value(arguments.Item(i), s) })
		return
	}
	switch c.yields(at.Node) {
	case lang.List:
		if !s.Kinds.Allows(schema.List) {
			c.wrongType(at, s, at.Node.Describe()+" that gives a list")
		}
	case lang.String:
		if !s.Kinds.Allows(scalars) && !c.takesText(at, s) {
			c.wrongType(at, s, at.Node.Describe()+" that gives a string")
		}
	}
}

// yields tells what a function gives.
func (c *Checker) yields(function *tree.Node) lang.Kind {
	if c.ResultOf != nil {
		return c.ResultOf(function)
	}
	return lang.FunctionOf(function).Result
}

func isIf(n *tree.Node) bool {
	_, then, _ := n.If()
	return then != nil
}

// branches visits each branch of an Fn::If that the conditions around it leave possible, by its position.
func (c *Checker) branches(function *tree.Node, visit func(int, *tree.Node)) {
	outside, arguments := c.within, lang.ArgumentsOf(function, "Fn::If")
	for i := 1; i <= 2; i++ {
		if c.within = c.Logic.Enter(outside, arguments[0].Text(), i == 1); c.within != nil {
			visit(i, arguments[i])
		}
	}
	c.within = outside
}

// presence tells whether a value will be there once AWS::NoValue has done its work.
// As bits, the presence of several branches is that of each combined.
type presence uint8

const (
	present presence = 1 << iota
	absent
	uncertain
)

func (c *Checker) presence(n *tree.Node) presence {
	switch {
	case n == nil, n.IsNoValue():
		return absent
	case isIf(n):
		var p presence
		c.branches(n, func(_ int, branch *tree.Node) { p |= c.presence(branch) })
		return p
	case n.Kind() == tree.Null, lang.IsUnfinished(n), n.Get("Fn::If") != nil, logic.MayBeNoValue(n):
		return uncertain
	}
	return present
}
