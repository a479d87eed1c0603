package eval

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// Template evaluates the whole template. The result holds Failed nodes where there were errors.
func (e *Evaluator) Template() *tree.Node {
	e.declareConditions()
	if resources := e.template.Get("Resources"); resources.Kind() == tree.Map {
		e.path = append(e.path, tree.Key("Resources"))
		e.resources = e.expandLoops(resources, "Resources")
		e.path = e.path[:0]
	}
	result := e.object(e.template, e.template.Members(), e.section)
	if e.Rewriter != nil {
		return e.Rewriter.Finish(result)
	}
	return result
}

func (e *Evaluator) section(section tree.Member) *tree.Node {
	name, body := section.Name(), section.Value
	switch {
	case name == "Globals" && e.Policy == Everything:
		return e.Value(body)
	case !lang.SectionNamed(name).Folded || body.Kind() == tree.Failed:
		return body
	case name != "Resources" && body.Kind() == tree.Null:
		return nil
	case body.Kind() != tree.Map:
		e.Report(diag.Errorf(diag.EntryMalformed, section.Key.Span(), "%s must be a map, not %s", name, body.Kind()))
		return e.Failed(body)
	case name == "Resources":
		return e.object(body, e.resources, e.entry)
	case name == "Outputs":
		body = e.object(body, e.expandLoops(body, name), e.entry)
	default:
		body = e.object(body, e.conditions.members, e.definition)
	}
	if body.Kind() == tree.Map && body.Len() == 0 {
		return nil
	}
	return body
}

// entry evaluates a resource or an output.
func (e *Evaluator) entry(entry tree.Member) *tree.Node {
	body, section := entry.Value, e.path[0].Key
	if entry.Name() == tree.MacroKey || body.Kind() == tree.Failed {
		return body
	}
	if e.Transform && lang.MisspeltLoop(entry) != "" { // which package sourcecheck has reported
		return e.Failed(body)
	}
	if body.Kind() != tree.Map || body.IsFunction() && !body.HasMacro() {
		d := diag.Errorf(diag.EntryMalformed, entry.Key.Span(), "%s in %s must be a map of attributes, not %s", entry.Name(), section, body.Describe())
		if section == "Resources" && !e.Transform {
			d = d.AWS(diag.AWSResourceNotObject)
		}
		e.Report(d)
		return e.Failed(body)
	}
	attributes := e.expandLoops(body, "")
	condition, truth := e.entryCondition(attributes)
	switch truth {
	case logic.False:
		e.reach = Unreached
	case logic.Undecided:
		e.reach = MaybeReached
	}
	errors := e.diags.Errors()
	result := e.object(body, attributes, func(attribute tree.Member) *tree.Node {
		if e.Rewriter != nil {
			if rewritten := e.Rewriter.Attribute(section, body, attribute); rewritten != nil {
				return rewritten
			}
		}
		switch name := attribute.Name(); {
		case name == "Condition":
			return condition
		case name == tree.MacroKey:
			return attribute.Value
		case section == "Resources":
			return e.resourceAttribute(attribute, truth)
		}
		return e.Value(attribute.Value)
	})
	if truth == logic.False && e.diags.Errors() == errors {
		if result.Get("DependsOn").HasFailure() { // where AWS::NoValue cannot stand
			result = result.With("DependsOn", nil)
		}
		return withoutFailures(result)
	}
	return result
}

// withoutFailures puts AWS::NoValue for what could not be evaluated in an entry that is switched off.
func withoutFailures(n *tree.Node) *tree.Node {
	if n.Kind() == tree.Failed {
		return tree.NewRef(tree.NoValue, n.Origin())
	}
	if !n.HasFailure() {
		return n
	}
	return tree.Rewrite(n, func(step tree.Step, child *tree.Node) *tree.Node {
		if tree.IsLoop(step.Key) || child.Kind() == tree.Failed && lang.IsPolicy(step.Key) {
			return nil
		}
		return withoutFailures(child)
	})
}
