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
	result := e.object(e.template, e.template, e.section)
	if e.Rewriter != nil {
		return e.Rewriter.Finish(result)
	}
	return result
}

func (e *Evaluator) section(section tree.Member) *tree.Node {
	name, body := section.Name(), section.Value
	switch {
	case name == "Globals" && e.Policy == Everything && body.IsData():
		return e.object(body, e.expandLoops(body, ""), func(entry tree.Member) *tree.Node {
			return e.observeEntry(entry, func(*EntryReads) *tree.Node { return e.Value(entry.Value) })
		})
	case !lang.SectionNamed(name).Folded || body.Kind() == tree.Failed:
		return body
	case name != "Resources" && body.Kind() == tree.Null:
		return nil
	case body.Kind() != tree.Map:
		d := diag.Errorf(diag.EntryMalformed, section.Key.Span(), "%s must be a map, not %s", name, body.Kind())
		return e.Fail(d, body)
	case name == "Resources":
		return e.allResources(body)
	case name == "Outputs":
		body = e.object(body, e.expandLoops(body, name), e.entry)
	default:
		body = e.object(body, e.conditions.section, e.definition)
	}
	if body.Kind() == tree.Map && body.Len() == 0 {
		return nil
	}
	return body
}

// entry evaluates a resource or an output.
func (e *Evaluator) entry(entry tree.Member) *tree.Node {
	if e.skipsLikeEarlier(entry) {
		return entry.Value
	}
	return e.observeEntry(entry, func(reads *EntryReads) *tree.Node { return e.attributes(entry, reads) })
}

func (e *Evaluator) attributes(entry tree.Member, reads *EntryReads) *tree.Node {
	body, section := entry.Value, e.path[0].Key
	if entry.Name() == tree.MacroKey || body.Kind() == tree.Failed {
		return body
	}
	if e.Transform && lang.MisspeltLoop(entry) != "" { // package sourcecheck reports it
		return e.Failed(body)
	}
	if body.Kind() != tree.Map || body.IsFunction() && !body.HasMacro() {
		if e.template.Get(section).HasMacroKey() { // a macro that has not run may give it a meaning
			return body
		}
		const format = "%s in %s must be a map of attributes, not %s"
		d := diag.Errorf(diag.EntryMalformed, entry.Key.Span(), format, entry.Name(), section, body.Describe())
		if section == "Resources" && !e.Transform {
			d = d.AWS(diag.AWSResourceNotObject)
		}
		return e.Fail(d, body)
	}
	attributes := e.expandLoops(body, "")
	condition, truth := e.entryCondition(attributes.Get("Condition"))
	if reads.Gate = e.reads; e.Observations.Skips(section, entry) {
		reads.IsSkipped, reads.Written = true, nil
		if reads.Loop == nil && condition == body.Get("Condition") && !body.HasLoopKey() {
			e.skipped[condition.Text()] = reads
		}
		if condition != attributes.Get("Condition") {
			return attributes.With("Condition", condition)
		}
		return attributes
	}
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
		case section != "Resources":
		case attribute.Value.Kind() == tree.Null: // a null attribute of a resource counts as absent
			return nil
		case name == "DependsOn":
			return e.dependsOn(attribute.Value)
		case lang.IsPolicy(name):
			return e.policy(attribute, truth)
		}
		return e.Value(attribute.Value)
	})
	if truth == logic.False && len(e.reads) > len(reads.Gate) {
		reads.BodyMatters = e.Transform && e.mayFailWhenOff(body)
	}
	if truth == logic.False && e.diags.Errors() == errors {
		if result.Get("DependsOn").HasFailure() { // AWS::NoValue is not allowed there
			result = result.With("DependsOn", nil)
		}
		return withoutFailures(result)
	}
	return result
}

// withoutFailures replaces each failed value of a switched-off entry by AWS::NoValue.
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
func (e *Evaluator) entryCondition(written *tree.Node) (*tree.Node, logic.Truth) {
	if written.Kind() == tree.Null {
		return nil, logic.True
	}
	defer e.restore(e.position)
	e.enter(tree.Key("Condition"))
	name := e.name(written, "the name of a condition", true)
	switch {
	case name.IsNoValue():
		return nil, logic.True
	case !name.IsScalar():
		return name, logic.Undecided
	}
	truth := e.decide(name.AsText(), written, false)
	e.observe(Read{Formula: e.formula, Truth: truth, At: written})
	return name, truth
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
	return rewriteDropping(names, one)
}

// rewriteDropping changes each item or member of n, and drops those that become AWS::NoValue.
func rewriteDropping(n *tree.Node, change func(*tree.Node) *tree.Node) *tree.Node {
	return tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node {
		if child = change(child); child.IsNoValue() {
			return nil
		}
		return child
	})
}

// policy evaluates a DeletionPolicy or an UpdateReplacePolicy, of a resource whose condition has the given truth.
func (e *Evaluator) policy(attribute tree.Member, on logic.Truth) *tree.Node {
	name, written, resource := attribute.Name(), attribute.Value, e.path[1].Key
	value := e.Value(written)
	if cause := e.FirstUnknown(value, DeployTime); cause.At != nil {
		return e.fault(tooLate(cause.At, name, cause).AWS(diag.AWSPolicyExpression, name, resource), value)
	}
	if e.Rewriter != nil {
		value = e.Rewriter.Policy(name, value)
	}
	if parameter := e.Parameters.Lookup(written.RefName()); parameter != nil && on != logic.True {
		const format = "CloudFormation has refused a %s that is a Ref on a resource whose condition is false"
		e.reportBug(diag.Warningf(diag.PolicyOnConditional, written.Span(), format, name).
			Helpf("write the policy out, or choose it with Fn::If").
			AWS(diag.AWSPolicyExpression, name, resource))
	}
	for _, outcome := range value.Outcomes() {
		switch problem := e.checkPolicy(name, resource, written, outcome); {
		case problem == nil:
		case outcome == value:
			return e.fault(problem, value)
		default: // a branch of an Fn::If that is not decided
			return e.Maybe(func(n *tree.Node) *tree.Node { return e.fault(problem, n) }, value)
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
		const format = "AWS::NoValue is documented as not allowed in %s; cfnx drops the attribute"
		e.reportBug(diag.Warningf(diag.PolicyInvalid, value.Span(), format, name).
			Helpf("name the policy that you want, such as Delete").AWS(diag.AWSPolicyPseudo, tree.NoValue))
	case value.IsFunction() || value.HasFailure():
	case value.Kind() != tree.String:
		return diag.Errorf(diag.PolicyInvalid, written.Span(), "%s must be a string, not %s", name, value.Kind()).
			AWS(diag.AWSPolicyNotString, name)
	case !slices.Contains(policies, value.Text()):
		return diag.Errorf(diag.PolicyInvalid, written.Span(), "%s is not a %s", diag.Quote(value.Text()), name).
			Helpf("use %s", diag.List(policies, "or")).Suggesting(value.Text(), policies).
			AWS(diag.AWSPolicyUnrecognized, name, value.Text(), resource)
	case value.Text() == "RetainExceptOnCreate":
		const message = "the transform refused RetainExceptOnCreate in 2023"
		d := diag.Warningf(diag.RetainExceptOnCreate, written.Span(), message).
			Helpf("if it still does, use Retain, or deploy the output of cfnx expand --keep-parameters").
			AWS(diag.AWSPolicyUnrecognized, name, value.Text(), resource)
		// Maintained templates use the literal value with the transform, so that case is probably fixed.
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
