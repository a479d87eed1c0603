package eval

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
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

// An MacroValue is one of the Parameters of a macro call, evaluated.
type MacroValue struct {
	// Value has no function left in it, or is Failed.
	Value *tree.Node
	// Secret is a NoEcho parameter that went into the value, if one did; Public is then the
	// expression as far as it can be evaluated without such parameters.
	Secret *params.Parameter
	Public *tree.Node
}

// MacroArgument evaluates one of the Parameters of a macro call that is at the given path.
func (e *Evaluator) MacroArgument(written *tree.Node, path tree.Path, what string, withAWSText func(*diag.Diagnostic) *diag.Diagnostic) (argument MacroValue) {
	defer e.restore(e.place)
	e.place = place{path: path.Then()}
	refuse := func(d *diag.Diagnostic) MacroValue {
		e.Report(withAWSText(d))
		return MacroValue{Value: e.Failed(written)}
	}
	if late := tree.FirstFunction(written, func(name string, _ *tree.Node) bool { return lang.Named(name).Has(lang.Extension) }); late != nil {
		return refuse(diag.Errorf(diag.FunctionMisplaced, late.Span(), "%s cannot use %s, since macros run before the transform", what, late.Describe()))
	}
	public := e.Argument(written)
	if cause := e.FirstUnknown(public, DeployTime); cause.At != nil {
		return refuse(e.DescribeNeed(written, what, public, cause))
	}
	want := Need{What: what, always: true}
	cause := e.FirstUnknown(public, Secret)
	if cause.At == nil || e.Rewriter != nil {
		return MacroValue{Value: e.Require(written, want)}
	}
	if missing := e.firstMissing(public); missing.At != nil { // which could not be told once secrets are in play
		e.Report(e.DescribeNeed(written, what, public, missing))
		return MacroValue{Value: e.Failed(written)}
	}
	argument = MacroValue{Secret: cause.Parameter, Public: public}
	e.Assume(&Assumption{secrets: true}, func() { argument.Value = e.Require(written, want) })
	return argument
}

// firstMissing returns the first parameter, NoEcho or not, for which no value was given; or the zero unknown.
func (e *Evaluator) firstMissing(n *tree.Node) (first Unknown) {
	e.Unknowns(n, func(u Unknown) bool {
		if u.Parameter != nil && u.Parameter.Value == nil {
			first = u
			first.Reason = Unsupplied
		}
		return first.At == nil
	})
	return first
}

func (e *Evaluator) recordRead(p *params.Parameter) {
	if e.isRead == nil {
		e.isRead = map[*params.Parameter]bool{}
	}
	if !e.isRead[p] {
		e.isRead[p], e.read = true, append(e.read, p)
	}
}

// Read returns the parameters whose values the evaluation has asked for, in order.
func (e *Evaluator) Read() []*params.Parameter { return e.read }

// NoteUnsupplied adds the one note that lists the inputs that were used but not given.
func (e *Evaluator) NoteUnsupplied() {
	unsupplied := slices.DeleteFunc(slices.Clone(e.read), func(p *params.Parameter) bool {
		return p.Value != nil || p.Flag == "" || e.IsHidden(p)
	})
	if len(unsupplied) == 0 {
		return
	}
	names, flags := describeInputs(unsupplied)
	verb := "they stay"
	if len(unsupplied) == 1 {
		verb = "it stays"
	}
	d := diag.Notef(diag.LeftSymbolic, e.template.Span(), "no value was given for %s, so %s symbolic", names, verb)
	if at := slices.IndexFunc(unsupplied, func(p *params.Parameter) bool { return !p.IsPseudo() }); at >= 0 {
		d = d.WithSpan(unsupplied[at].Declaration.Key.Span())
	}
	e.diags.Add(d.Helpf("give %s", flags))
}

// describeInputs lists parameters, and the flags that would supply them.
func describeInputs(inputs []*params.Parameter) (names, flags string) {
	var nameList, flagList []string
	for _, p := range inputs {
		nameList = append(nameList, p.Name)
		if len(flagList) < 100 && !slices.Contains(flagList, p.Flag) {
			flagList = append(flagList, p.Flag)
		}
	}
	return diag.List(nameList, "and"), diag.List(flagList, "and")
}
