package eval

import (
	"fmt"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Trace records how an expansion was computed, as trees of steps. The zero Trace is ready.
// It holds no NoEcho value unless secrets are revealed, since nothing under an assumption is recorded.
type Trace struct {
	// Passes has a step for each evaluation of the whole template.
	Passes []*Step
	// Collections has the evaluations of each loop's collection, and Arguments that of each
	// parameter of a macro call, by the node that was written.
	Collections map[*tree.Node][]*Step
	Arguments   map[*tree.Node]*Step

	open        []*Step
	definitions map[*condition]*Step
}

// A StepKind says what a Step evaluated.
type StepKind uint8

// The kinds of step.
const (
	FunctionStep StepKind = iota
	// VariableStep is a placeholder in the text of an Fn::Sub.
	VariableStep
	// TestStep is a part of a condition, and DefinitionStep a whole one.
	TestStep
	DefinitionStep
	CollectionStep
	// ContainerStep is a map or a list, whose Parts are each an EntryStep.
	ContainerStep
	EntryStep
)

// A Step is one piece of an evaluation.
type Step struct {
	Kind StepKind
	// Written is the expression, and Result is its value. Result is nil for an entry that is left out.
	Written, Result *tree.Node
	// Key is that of a map's entry or of a condition.
	Key  *tree.Node
	Loop *tree.Iteration
	// Parts are the steps that this one took, in order.
	Parts []*Step
	// Reason says which parameter or mapping entry gave the result, and See where that is.
	Reason string
	See    source.Span
	// Condition is the definition of the condition that the step consulted, if any.
	Condition *Step
	// Truth is the value of a test or a definition.
	Truth logic.Truth
	// Faults are the problems of this step itself. A note is an error that was ignored.
	Faults []*diag.Diagnostic
}

// begin opens a step, which end closes. Both are small enough to be inlined, and so cost nothing with no Trace.
func (e *Evaluator) begin(kind StepKind, key, written *tree.Node) {
	if e.Trace != nil {
		e.push(kind, key, written)
	}
}

func (e *Evaluator) end(result *tree.Node) *tree.Node {
	if e.Trace != nil {
		e.pop(result)
	}
	return result
}

func (e *Evaluator) push(kind StepKind, key, written *tree.Node) {
	t, step := e.Trace, &Step{Kind: kind, Key: key, Written: written, Loop: e.loop}
	if t.Collections == nil {
		t.Collections, t.Arguments = map[*tree.Node][]*Step{}, map[*tree.Node]*Step{}
		t.definitions = map[*condition]*Step{}
	}
	switch {
	case e.assumed != nil:
	case kind == DefinitionStep:
		t.definitions[e.conditions.byName[key.Text()]] = step
	case kind == CollectionStep:
		t.Collections[written] = append(t.Collections[written], step)
	case len(t.open) > 0:
		e.current().Parts = append(e.current().Parts, step)
	case written == e.template:
		t.Passes = append(t.Passes, step)
	default:
		t.Arguments[written] = step
	}
	t.open = append(t.open, step)
	e.nodes += traceCost
}

func (e *Evaluator) pop(result *tree.Node) {
	e.current().Result = result
	e.Trace.open = e.Trace.open[:len(e.Trace.open)-1]
}

// current returns the step that is being taken, or one that is thrown away if nothing may be recorded.
func (e *Evaluator) current() *Step {
	if open := e.Trace.open; len(open) > 0 && e.assumed == nil {
		return open[len(open)-1]
	}
	return &Step{}
}

func (e *Evaluator) endTest(folded *tree.Node, truth logic.Truth) {
	if e.Trace != nil {
		e.current().Truth = truth
		e.pop(folded)
	}
}

// tracedVariable calls subVariable, and records the placeholder as if it were a Ref.
func (e *Evaluator) tracedVariable(n, text *tree.Node, name string, variables *tree.Node) (string, variableKind) {
	if e.Trace == nil || e.indexes.Member(variables, name).Key != nil {
		return e.subVariable(n, text, name, variables)
	}
	result := tree.NewRef(name, text.Origin())
	e.push(VariableStep, nil, result)
	value, kind := e.subVariable(n, text, name, variables)
	if resource, attribute, isDotted := strings.Cut(name, "."); isDotted {
		at := text.Origin()
		result = tree.NewCall("Fn::GetAtt", at, tree.NewString(resource, at), tree.NewString(attribute, at))
	}
	switch kind {
	case knownVariable, identifierVariable:
		result = tree.NewString(value, text.Origin())
	case failedVariable:
		result = e.Failed(text)
	}
	e.pop(result)
	return value, kind
}

func (e *Evaluator) traceFault(d *diag.Diagnostic) {
	if e.Trace != nil {
		e.current().Faults = append(e.current().Faults, d)
	}
}

// explain gives the reason for the result of the current step.
func (e *Evaluator) explain(see source.Span, format string, args ...any) {
	step := e.current()
	step.Reason, step.See = fmt.Sprintf(format, args...), see
}

func (e *Evaluator) explainParameter(p *params.Parameter) {
	switch declared := p.Declaration.Key.Span(); {
	case e.IsHidden(p):
		e.explain(declared, "a NoEcho parameter, whose value is not shown")
	case p.Value.HasFailure():
		e.explain(declared, "a parameter whose value was refused")
	case p.Value == nil && p.Flag != "":
		e.explain(declared, "no value was given; %s gives one", p.Flag)
	case p.Value == nil:
		e.explain(declared, "known only at deployment")
	case p.IsPseudo():
		e.explain(declared, "a pseudo parameter, from %s", p.From())
	default:
		e.explain(p.Span, "a parameter, from %s", p.From())
	}
}

func (e *Evaluator) explainCondition(c *condition) {
	if e.Trace != nil {
		e.current().Condition = e.Trace.definitions[c]
	}
}
