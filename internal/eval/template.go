package eval

import (
	"slices"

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

// entryCondition evaluates the Condition attribute of a resource or an output. With none, the entry is on.
func (e *Evaluator) entryCondition(attributes []tree.Member) (*tree.Node, logic.Truth) {
	at := slices.IndexFunc(attributes, func(m tree.Member) bool { return m.Name() == "Condition" })
	if at < 0 || attributes[at].Value.Kind() == tree.Null {
		return nil, logic.True
	}
	defer e.restore(e.place)
	e.enter(tree.Key("Condition"))
	written := attributes[at].Value
	name := e.name(written, "the name of a condition", true)
	switch {
	case name.IsNoValue():
		return nil, logic.True
	case !name.IsScalar():
		return name, logic.Undecided
	}
	return name, e.decide(name.AsText(), written, false)
}

// resourceAttribute evaluates an attribute of a resource whose condition has the given truth. A null counts as absent.
func (e *Evaluator) resourceAttribute(attribute tree.Member, on logic.Truth) *tree.Node {
	switch name := attribute.Name(); {
	case attribute.Value.Kind() == tree.Null:
		return nil
	case name == "DependsOn":
		return e.dependsOn(attribute.Value)
	case lang.IsPolicy(name):
		return e.policy(attribute, on)
	}
	return e.Value(attribute.Value)
}

func (e *Evaluator) dependsOn(written *tree.Node) *tree.Node {
	const what = "the name of a resource in DependsOn"
	names := written
	if written.IsFunction() {
		names = e.Require(written, Need{What: what})
	}
	one := func(n *tree.Node) *tree.Node {
		if names != written && n.Kind() == tree.String {
			return e.fillName(n, true)
		}
		return e.name(n, what, true)
	}
	if names.Kind() != tree.List {
		return one(names)
	}
	return tree.Rewrite(names, func(_ tree.Step, item *tree.Node) *tree.Node {
		return unlessNoValue(one(item))
	})
}

// unlessNoValue returns nil for AWS::NoValue, which makes tree.Rewrite drop the entry.
func unlessNoValue(n *tree.Node) *tree.Node {
	if n.IsNoValue() {
		return nil
	}
	return n
}

// policy evaluates a DeletionPolicy or an UpdateReplacePolicy, of a resource whose condition has the given truth.
func (e *Evaluator) policy(attribute tree.Member, on logic.Truth) *tree.Node {
	name, written, resource := attribute.Name(), attribute.Value, e.path[1].Key
	value := e.Value(written)
	if cause := e.FirstUnknown(value, DeployTime); cause.At != nil {
		d := diag.Errorf(diag.DeployTimeValue, cause.At.Span(), "%s must be known before deployment, and %s is not", name, cause)
		return e.fault(d.AWS(diag.AWSPolicyExpression, name, resource), value)
	}
	if e.Rewriter != nil {
		value = e.Rewriter.Policy(name, value)
	}
	if parameter := e.Parameters.Lookup(written.RefName()); parameter != nil && on != logic.True {
		d := diag.Warningf(diag.PolicyOnConditional, written.Span(), "CloudFormation has refused a %s that is a Ref on a resource whose condition is false", name).
			Helpf("write the policy out, or choose it with Fn::If").
			AWS(diag.AWSPolicyExpression, name, resource)
		e.reportBug(d.Blocking(on == logic.False))
	}
	for _, outcome := range value.Outcomes() {
		switch problem := e.checkPolicy(name, resource, written, outcome); {
		case problem == nil:
		case outcome == value:
			return e.fault(problem, value)
		default: // a branch of an Fn::If that is not decided
			return e.Maybe(func() *tree.Node { return e.fault(problem, value) })
		}
	}
	return value
}

func (e *Evaluator) checkPolicy(name, resource string, written, value *tree.Node) *diag.Diagnostic {
	policies := []string{"Delete", "Retain", "Snapshot", "RetainExceptOnCreate"}
	if name != "DeletionPolicy" {
		policies = policies[:3]
	}
	switch {
	case value.IsNoValue():
		e.reportBug(diag.Warningf(diag.PolicyInvalid, value.Span(), "AWS::NoValue is documented as not allowed in %s; cfnx drops the attribute", name).
			Helpf("name the policy that you want, such as Delete").
			AWS(diag.AWSPolicyPseudo, tree.NoValue))
	case value.IsFunction() || value.HasFailure():
	case value.Kind() != tree.String:
		return diag.Errorf(diag.PolicyInvalid, written.Span(), "%s must be a string, not %s", name, value.Kind()).
			AWS(diag.AWSPolicyNotString, name)
	case !slices.Contains(policies, value.Text()):
		return diag.Errorf(diag.PolicyInvalid, written.Span(), "%s is not a %s", diag.Quote(value.Text()), name).
			Helpf("use %s", diag.List(policies, "or")).
			Suggesting(value.Text(), policies).
			AWS(diag.AWSPolicyUnrecognized, name, value.Text(), resource)
	case value.Text() == "RetainExceptOnCreate":
		d := diag.Warningf(diag.RetainExceptOnCreate, written.Span(), "the transform refused RetainExceptOnCreate in 2023").
			Helpf("if it still does, use Retain, or deploy the output of cfnx expand --keep-parameters").
			AWS(diag.AWSPolicyUnrecognized, name, value.Text(), resource)
		// Maintained templates write it out under the transform, which suggests that much is fixed.
		if !written.IsFunction() {
			if e.notedRetainExcept {
				return nil
			}
			d, e.notedRetainExcept = d.AsNote(), true
		}
		e.reportBug(d)
	}
	return nil
}
