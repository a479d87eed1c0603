package eval

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Need is a place where the structure of the template depends on a value.
type Need struct {
	// What names the value, and aws is what the transform says if it does not resolve, where that is known.
	What string
	aws  diag.AWSText
	// Obstacle returns the part of a value that has yet to be known, or nil. By default that is all of it.
	Obstacle func(*tree.Node) *tree.Node
	// always is set if even the policy Everything cannot go on without the value.
	always bool
	Use    ListUse
}

// Unmet returns the part of a value that keeps it from meeting the need, or nil.
func (want Need) Unmet(value *tree.Node) *tree.Node {
	if want.Obstacle != nil {
		value = want.Obstacle(value)
	}
	if !value.HasFunction() || value.IsNoValue() {
		return nil
	}
	return value
}

// Require evaluates what structure depends on. It returns the value; or Failed after saying why
// there is none; or, where the work can go on without it, what is left of the expression.
func (e *Evaluator) Require(written *tree.Node, want Need) *tree.Node {
	if !written.HasFunction() {
		return written
	}
	tolerated := e.tolerated
	value := e.Argument(written)
	obstacle := want.Unmet(value)
	if obstacle == nil || value.HasFailure() {
		return value
	}
	cause := e.FirstUnknown(obstacle, AnyInput|DeployTime|Pending)
	if e.Rewriter != nil {
		if result := e.Rewriter.Require(written, value, want, cause); result != nil {
			return result
		}
	}
	// No input helps against a deploy-time value, unless it is in a branch that an input can avoid.
	if hopeless := e.FirstUnknown(obstacle, DeployTime); hopeless.At != nil && e.FirstUnknown(obstacle, Undecided).At == nil {
		cause = hopeless
	}
	holdsFault := cause.At == nil || e.tolerated > tolerated // one that was let pass, and has had its warning
	mayWait := cause.Reason == Pending || e.Policy == Everything && cause.Reason != DeployTime
	if (holdsFault || mayWait) && !want.always {
		return value
	}
	d := e.DescribeNeed(written, want.What, obstacle, cause)
	if want.aws != "" && cause.Reason == DeployTime {
		d = d.AWS(want.aws)
	}
	if e.reach == MaybeReached && (want.always || cause.Reason != DeployTime) {
		e.Report(d)
		return e.Failed(written)
	}
	return e.fault(d, value)
}

// DescribeNeed says why what is needed at written is not known.
func (e *Evaluator) DescribeNeed(written *tree.Node, what string, obstacle *tree.Node, cause Unknown) *diag.Diagnostic {
	switch cause.Reason {
	case Unsupplied:
		inputs := []*params.Parameter{cause.Parameter}
		e.Unknowns(obstacle, func(u Unknown) bool {
			if u.Reason == Unsupplied && u.Parameter.Value == nil && u.Parameter.Flag != "" && !slices.Contains(inputs, u.Parameter) {
				inputs = append(inputs, u.Parameter)
			}
			return len(inputs) < 100
		})
		names, flags := describeInputs(inputs)
		d := diag.Errorf(diag.ValueNeeded, written.Span(), "%s depends on %s, for which no value was given", what, names)
		if flags != "" {
			d = d.Helpf("give %s", flags)
		}
		return d
	case Secret:
		return diag.Errorf(diag.SecretValue, written.Span(), "%s depends on the NoEcho %s, and would give its value away", what, cause).
			Helpf("if that is acceptable, give %s and --reveal-secrets", cause.Parameter.Flag)
	case DeployTime:
		return e.suggestInput(diag.Errorf(diag.DeployTimeValue, written.Span(), "%s must be known before deployment, and %s is not", what, cause), cause)
	case Pending:
		return diag.Errorf(diag.ValueNeeded, written.Span(), "%s depends on a macro that did not run", what)
	}
	return diag.Errorf(diag.ValueNeeded, written.Span(), "%s cannot be worked out", what)
}

// A ListUse says which aspects of a list matter to a use of it. Uses combine into sets.
type ListUse uint8

const (
	// InOrder is a use to which everything matters.
	InOrder ListUse = 1 << iota
	// AsSet is a loop, to which order is nothing and which fails on a repeated member.
	AsSet
	// AsCount is a use of the length alone.
	AsCount
)
