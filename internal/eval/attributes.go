package eval

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// entryCondition evaluates the Condition attribute of a resource or an output. With none, the entry is on.
func (e *Evaluator) entryCondition(attributes []tree.Member) (*tree.Node, Truth) {
	at := slices.IndexFunc(attributes, func(m tree.Member) bool { return m.Name() == "Condition" })
	if at < 0 || attributes[at].Value.Kind() == tree.Null {
		return nil, True
	}
	defer e.restore(e.place)
	e.enter(tree.Key("Condition"))
	written := attributes[at].Value
	name := e.name(written, "the name of a condition", true)
	switch {
	case name.IsNoValue():
		return nil, True
	case !name.IsScalar():
		return name, Undecided
	}
	return name, e.decide(name.AsText(), written, "")
}

// resourceAttribute evaluates an attribute of a resource whose condition has the given truth. A null counts as absent.
func (e *Evaluator) resourceAttribute(resource *tree.Node, attribute tree.Member, on Truth) *tree.Node {
	switch name := attribute.Name(); {
	case attribute.Value.Kind() == tree.Null:
		return nil
	case name == "Properties" && e.Policy == Minimal && resource.Get("Type").Text() == "AWS::Serverless::Api":
		return e.withStageName(e.value(attribute.Value))
	case name == "DependsOn":
		return e.dependsOn(attribute.Value)
	case isPolicy(name):
		return e.policy(attribute, on)
	}
	return e.value(attribute.Value)
}

func (e *Evaluator) dependsOn(written *tree.Node) *tree.Node {
	const what = "the name of a resource in DependsOn"
	names := written
	if written.IsFunction() {
		names = e.require(written, need{what: what})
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

// withStageName folds the StageName of a serverless API as the transform would, since SAM builds a logical id from it.
func (e *Evaluator) withStageName(properties *tree.Node) *tree.Node {
	stage := properties.Get("StageName")
	if !stage.IsFunction() || e.firstUnknown(stage, deployTime|secret).at != nil {
		return properties
	}
	return properties.With("StageName", e.require(stage, need{what: "the logical id of a serverless API's stage"}))
}

func isPolicy(attribute string) bool {
	return attribute == "DeletionPolicy" || attribute == "UpdateReplacePolicy"
}

// policy evaluates a DeletionPolicy or an UpdateReplacePolicy, of a resource whose condition has the given truth.
func (e *Evaluator) policy(attribute tree.Member, on Truth) *tree.Node {
	name, written, resource := attribute.Name(), attribute.Value, e.path[1].Key
	value := e.value(written)
	if cause := e.firstUnknown(value, deployTime); cause.at != nil {
		d := diag.Errorf(codeDeployTime, cause.at.Span(), "%s must be known before deployment, and %s is not", name, cause)
		return e.fault(d.TransformFailsf("Unsupported expression for %s in resource %s", name, resource), value)
	}
	if e.Policy == Minimal {
		value = e.lower(value, lowering{what: "a " + name, obstacle: obstacleInPolicy})
	}
	if parameter := e.parameters.Lookup(written.RefName()); parameter != nil && on != True {
		d := diag.Warningf(codeConditionalPolicy, written.Span(), "CloudFormation has refused a %s that is a Ref on a resource whose condition is false", name).
			Helpf("write the policy out, or choose it with Fn::If").
			TransformFailsf("Unsupported expression for %s in resource %s", name, resource)
		d.StopsDeployment = on == False
		e.reportQuirk(d)
	}
	for _, outcome := range value.Outcomes() {
		switch problem := e.checkPolicy(name, resource, written, outcome); {
		case problem == nil:
		case outcome == value:
			return e.fault(problem, value)
		default: // a branch of an Fn::If that is not decided
			return e.maybe(func() *tree.Node { return e.fault(problem, value) })
		}
	}
	return value
}

func (e *Evaluator) checkPolicy(name, resource string, written, value *tree.Node) *diag.Diagnostic {
	policies := []string{"Delete", "Retain", "Snapshot", "RetainExceptOnCreate"}
	if name != "DeletionPolicy" {
		policies = policies[:3]
	}
	const unrecognized = "Unrecognized %s %s for resource %s"
	switch {
	case value.IsNoValue():
		e.reportQuirk(diag.Warningf(CodePolicy, value.Span(), "AWS::NoValue is documented as not allowed in %s; cfnx drops the attribute", name).
			Helpf("name the policy that you want, such as Delete").
			TransformFailsf("AWS::NoValue is not supported for DeletionPolicy or UpdateReplacePolicy"))
	case value.IsFunction() || value.HasFailure():
	case value.Kind() != tree.String:
		return diag.Errorf(CodePolicy, written.Span(), "%s must be a string, not %s", name, value.Kind()).
			TransformFailsf("Every %s member must be a string", name)
	case !slices.Contains(policies, value.Text()):
		return diag.Errorf(CodePolicy, written.Span(), "%s is not a %s", diag.Quote(value.Text()), name).
			Helpf("use %s", diag.List(policies, "or")).
			DidYouMean(diag.Closest(value.Text(), slices.Values(policies)), source.Span{}).
			TransformFailsf(unrecognized, name, value.Text(), resource)
	case value.Text() == "RetainExceptOnCreate":
		d := diag.Warningf(codeRetainExcept, written.Span(), "the transform refused RetainExceptOnCreate in 2023").
			Helpf("if it still does, use Retain, or deploy the output of cfnx expand --keep-parameters").
			TransformFailsf(unrecognized, name, value.Text(), resource)
		// Maintained templates write it out under the transform, which suggests that much is fixed.
		if !written.IsFunction() {
			if e.notedRetainExcept {
				return nil
			}
			d.Severity, e.notedRetainExcept = diag.Note, true
		}
		e.reportQuirk(d)
	}
	return nil
}

// plainAttribute returns the need of an entry's attribute that the transform folds and the plain engine
// takes only written out. For any other it returns the zero need.
func plainAttribute(section, name string) need {
	switch {
	case section == "Resources" && name == "Type":
		return need{what: "the type of a resource"}
	case section == "Outputs" && name == "Description":
		return need{what: "the description of an output"}
	case section == "Outputs" && name == "Export":
		return need{what: "the presence of an export", obstacle: func(export *tree.Node) *tree.Node {
			if export.IsFunction() {
				return export
			}
			return nil
		}}
	}
	return need{}
}
