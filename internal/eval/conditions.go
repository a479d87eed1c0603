package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// conditions is the Conditions section. Each is evaluated when it is first needed, and only once.
type conditions struct {
	section *tree.Node // with its loops expanded
	byName  map[string]*condition
	// open are the names of the conditions that are being evaluated, outermost first.
	open []string
	// incomplete says that a loop has failed or a macro has yet to run, so a missing name proves nothing.
	incomplete bool
}

type condition struct {
	tree.Member
	// folded is the definition as it appears in the output, and nil until it is evaluated.
	folded *tree.Node
	truth  logic.Truth
	// formula is the condition over the open inputs, for as long as its reads have the same answers.
	formula *logic.Formula
	reads   []Read
}

func (all *conditions) declare(member tree.Member) {
	if !strings.HasPrefix(member.Name(), "Fn::") && all.byName[member.Name()] == nil {
		all.byName[member.Name()] = &condition{Member: member}
	}
}

func (e *Evaluator) declareConditions() {
	if e.conditions != nil {
		return
	}
	section := e.template.Get("Conditions")
	e.conditions = &conditions{byName: make(map[string]*condition, section.Len())}
	e.conditions.incomplete = section.Kind() == tree.Failed
	for _, member := range section.Members() { // before the loops, whose collections may use them
		e.conditions.declare(member)
	}
	defer e.restore(e.position)
	e.position = position{path: tree.PathOf("Conditions")}
	e.conditions.section = e.expandLoops(section, "Conditions")
	e.conditions.incomplete = e.conditions.incomplete || len(e.conditions.byName) < e.conditions.section.Len()
}

// Conditions returns the conditions as far as they have been evaluated.
func (e *Evaluator) Conditions() logic.Conditions {
	e.declareConditions()
	byName := make(map[string]logic.Condition, len(e.conditions.byName))
	for name, c := range e.conditions.byName {
		byName[name] = logic.Condition{Truth: c.truth, Definition: cmp.Or(c.folded, c.Value)}
	}
	return logic.Conditions{ByName: byName, Parameters: e.Parameters}
}

// definition returns a member of the Conditions section as it appears in the output.
func (e *Evaluator) definition(member tree.Member) *tree.Node {
	c := e.conditions.byName[member.Name()]
	if c == nil || e.Observations.Skips("Conditions", member) { // it is then evaluated only if something uses it
		return member.Value
	}
	e.truth(c, c.Key)
	e.explainCondition(c)
	if e.Observations != nil {
		e.Observations.Entries[c.Key] = &EntryReads{
			Written: c.Value, Loop: e.loopReads(c.Key.Origin().Loop), Body: c.reads, BodyMatters: true,
			Formula: c.formula,
		}
	}
	return c.folded
}

// decide returns the truth of a condition that is used at the given node. An undefined name is an error.
func (e *Evaluator) decide(name string, use *tree.Node, isInIf bool) logic.Truth {
	e.declareConditions()
	if c := e.conditions.byName[name]; c != nil {
		truth := e.truth(c, use)
		e.explainCondition(c)
		e.observeAgain(c.reads, use)
		e.formula = c.formula
		return truth
	}
	if e.formula = nil; e.Observations != nil { // a loop may make it for other inputs
		e.observeAgain(e.Observations.Structure, use)
	}
	if e.mayLackCondition(name) {
		return logic.Undecided
	}
	d := diag.Errorf(diag.ConditionUndefined, use.Span(), "there is no condition %s", diag.Quote(name)).
		AWS(diag.AWSKeyMissing, name)
	if isInIf && !e.Transform {
		d = d.AWS(diag.AWSIfUnresolved, name)
	}
	switch _, placeholder, _ := lang.CutPlaceholder(name); {
	case placeholder != "" && isInIf:
		d = d.Helpf("Fn::If cannot name a condition for each item; " +
			"use Fn::FindInMap with a default, or a Condition attribute with !Sub")
	case placeholder != "":
		d = d.Helpf("a plain string keeps its placeholder; write !Sub %s", name).NeedingSub(true)
	default:
		if meant := e.diags.Suggest(name, e.conditions.section.Keys()); e.conditions.byName[meant] != nil {
			d = d.DidYouMean(meant, e.conditions.byName[meant].Key.Span())
		}
	}
	e.Report(d)
	return logic.Undecided
}

func (e *Evaluator) mayLackCondition(name string) bool {
	return e.conditions.incomplete || e.Observations.MayMake(e.conditions.section, name)
}

func (e *Evaluator) truth(c *condition, use *tree.Node) logic.Truth {
	if c.folded == nil {
		e.define(c, use)
	}
	if c.truth != logic.Undecided || e.assumed == nil || c.folded.HasFailure() {
		return c.truth
	}
	for a := e.assumed; a != nil; a = a.outer {
		if a.Condition == c.Name() {
			return a.Truth
		}
	}
	return e.retest(c).truth
}

// define evaluates a condition at its own path, with no assumptions.
func (e *Evaluator) define(c *condition, use *tree.Node) {
	open := e.conditions.open
	if at := slices.Index(open, c.Name()); at >= 0 {
		chain := strings.Join(append(slices.Clone(open[at:]), c.Name()), " -> ")
		d := diag.Errorf(diag.ConditionCycle, use.Span(), "condition %s depends on itself: %s", c.Name(), chain)
		c.folded = e.Fail(d, c.Value)
		return
	}
	if len(open) >= limit.Depth {
		e.exhaust(use, "conditions refer to each other deeper than the limit of %d levels", limit.Depth)
		c.folded = e.Failed(c.Value)
		return
	}
	outside, assumed := e.position, e.assumed
	e.position, e.assumed = position{path: tree.PathOf("Conditions", c.Name()), loop: c.Key.Origin().Loop}, nil
	e.conditions.open = append(e.conditions.open, c.Name())
	e.begin(DefinitionStep, c.Key, c.Value)
	outerReads := e.reads
	e.reads = slices.Clip(e.loopReads(e.loop))
	folded, truth := e.testFully(c.Value)
	if c.folded == nil { // it is already set if the condition is part of a cycle
		c.folded, c.truth, c.formula = folded, truth, e.formula
	}
	c.reads, e.reads = DistinctReads(e.reads), outerReads
	if slices.ContainsFunc(c.reads, Read.IsOfAnyText) {
		e.Observations.OnAnyText = append(e.Observations.OnAnyText, Outcome{c.Key, c.truth})
	}
	e.endTest(c.folded, c.truth)
	e.position, e.assumed, e.conditions.open = outside, assumed, open
}

// choose evaluates an Fn::If, and uses evaluate for its branches.
func (e *Evaluator) choose(n *tree.Node, evaluate func(*tree.Node) *tree.Node) *tree.Node {
	written := n.Members()[0].Value.Items()
	switch {
	case len(written) != 3:
		return e.malformedCall(n)
	case written[0].HasMacro():
		return n
	case !written[0].IsScalar():
		const format = "the condition of Fn::If must be a plain name, not %s"
		return e.Fail(diag.Errorf(diag.FunctionLayout, written[0].Span(), format, written[0].Describe()).
			Helpf("use Fn::FindInMap with a default, or compute the Condition attribute of the resource").
			AWS(diag.AWSIfLayout), n)
	}
	name := written[0].AsText()
	truth := e.decide(name, written[0], true)
	e.observe(Read{Formula: e.formula, Truth: truth, At: written[0]})
	switch c := e.conditions.byName[name]; {
	case truth == logic.True:
		return evaluate(written[1])
	case truth == logic.False:
		return evaluate(written[2])
	case c == nil && !e.mayLackCondition(name) || c != nil && c.folded.HasFailure():
		return e.Failed(n)
	}
	return e.remainingCall(n, written[0], e.Maybe(evaluate, written[1]), e.Maybe(evaluate, written[2]))
}

// Maybe evaluates an expression that a deployment may never reach.
func (e *Evaluator) Maybe(evaluate func(*tree.Node) *tree.Node, n *tree.Node) *tree.Node {
	defer e.restore(e.position)
	e.reach = max(e.reach, MaybeReached)
	return evaluate(n)
}

// An Assumption makes the evaluator treat one unknown thing as known: a parameter's value, a condition's truth,
// or all the NoEcho values. A nil *Assumption assumes nothing.
type Assumption struct {
	Parameter *params.Parameter
	Value     *tree.Node
	Condition string
	Truth     logic.Truth
	secrets   bool
	// samples makes those of the open inputs known. Once one is used, a fault says nothing about a real value.
	samples, usedSample bool

	outer *Assumption
	// retested holds the conditions that have been evaluated again under this assumption.
	retested map[*condition]*condition
}

// Assume runs work under one more assumption.
func (e *Evaluator) Assume(a *Assumption, work func()) {
	a.outer, e.assumed = e.assumed, a
	work()
	e.assumed = a.outer
}

func (a *Assumption) valueOf(p *params.Parameter) *tree.Node {
	for ; a != nil; a = a.outer {
		if a.Parameter == p {
			return a.Value
		}
	}
	return nil
}

func (a *Assumption) revealsSecrets() bool {
	return a != nil && (a.secrets || a.outer.revealsSecrets())
}

// retest returns what is left of an undecided condition under the assumptions.
func (e *Evaluator) retest(c *condition) *condition {
	a := e.assumed
	if a == nil {
		return c
	}
	if a.retested[c] == nil {
		if a.retested == nil {
			a.retested = map[*condition]*condition{}
		}
		again := &condition{}
		a.retested[c] = again
		defer e.restore(e.position)
		e.position = position{path: tree.PathOf("Conditions", c.Name()), loop: c.Key.Origin().Loop, reach: e.reach}
		again.folded, again.truth = e.Test(c.folded)
	}
	return a.retested[c]
}
