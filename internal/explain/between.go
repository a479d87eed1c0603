package explain

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// These are the finders for the messages about exports, imports and the outputs of other stacks.

func exports(q *query, m match) []location {
	return q.withName(func(c tree.Cursor) *tree.Node {
		if c.Path[0].Key == "Outputs" && len(c.Path) >= 4 && hasShape(c.Path[len(c.Path)-2:], "Export", "Name") {
			return c.Node
		}
		return nil
	}, m.gap("value"))
}

// removedExports finds an export that is switched off or goes with its stack, or else the place of one that is gone.
func removedExports(q *query, m match) []location {
	if found := exports(q, m); len(found) > 0 {
		return found
	}
	renamed := q.inResult(func(c tree.Cursor) bool {
		return hasShape(c.Path, "Outputs", "*", "Export", "Name") &&
			diag.Closest(m.gap("value"), slices.Values([]string{c.Node.Text()})) != ""
	})
	found := firstNonEmpty(renamed, q.atShape("Outputs"), q.atShape("Resources"))
	for i := range found {
		found[i].note = "no output has this export any more, so the update removes or renames it"
	}
	return found
}

func imports(q *query, m match) []location {
	imported := func(c tree.Cursor) *tree.Node { return c.Node.Get("Fn::ImportValue") }
	return lists.Map(q.withName(imported, m.gap("value")), location.atValue)
}

// outputUses finds what reads an output of the stack in the message, or else of any other stack.
func outputUses(q *query, m match) []location {
	name, stack := m.gap("name"), stackName(m.gap("stack"))
	find := func(isStack func(id string) bool, stackName string) []location {
		return lists.Map(q.inResult(func(c tree.Cursor) bool {
			for reference := range c.Node.References() {
				if strings.TrimPrefix(reference.Attribute, deploy.OutputPrefix) == name && isStack(reference.Name) {
					return true
				}
			}
			call := c.Node.Get("Fn::GetStackOutput")
			return mayGive(call.Get("OutputName"), name) &&
				(stackName == "" || mayGive(call.Get("StackName"), stackName))
		}), location.atValue)
	}
	found := find(func(id string) bool {
		return slices.ContainsFunc(q.named(stack), func(s *query) bool { return s.Outer == q.Level && s.ID() == id })
	}, stack)
	if found != nil || q.isNested(stack) {
		return found
	}
	return find(func(string) bool { return true }, "")
}

// passedInVain finds the values for a nested stack that has no parameters or is not known, or else a template's start.
func passedInVain(q *query, _ match) (found []location) {
	for _, inner := range q.Inner {
		at, passes := inner.Resource.Find(tree.PathOf("Properties", "Parameters"))
		isOff := q.Conditions.IsOn(inner.Resource.Node) == logic.False
		if passes && !isOff && inner.Template.Get("Parameters").Len() == 0 {
			found = append(found, location{Cursor: at})
		}
	}
	if found == nil && q.Outer == nil && q.Template.Get("Parameters").Len() == 0 {
		return q.atShape("Resources")
	}
	return found
}

func otherStacksInConditions(q *query, m match) []location {
	return q.inSource(func(c tree.Cursor) bool {
		function, _ := c.Node.Function()
		return c.Path[0].Key == "Conditions" && function != "" && strings.Contains(m.stem(), function+" ")
	})
}
