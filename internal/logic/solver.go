package logic

import (
	"cmp"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Guard is an undecided condition that must have a value for a deployment to get somewhere,
// within the guards around it. A nil *Guard always lets the deployment through.
type Guard struct {
	Outer *Guard
	// Condition is "" if its name is not known.
	Condition string
	Value     bool
}

// Terms returns the guard and those around it in words, outermost first.
func (g *Guard) Terms() []string {
	if g == nil {
		return nil
	}
	return append(g.Outer.Terms(), cmp.Or(g.Condition, "its condition")+" is "+TruthOf(g.Value).String())
}

// A Solver draws the conclusions from conditions that hold whatever the unknown inputs are.
// It is not safe for concurrent use.
type Solver struct {
	Conditions
	identify func(*tree.Node) string
	formulas map[string]*Formula
	// guards holds one copy of each guard that has been asked for, or nil if no deployment gets past it.
	guards map[Guard]*Guard
}

// Solver returns a Solver of the conditions. Identify must give equal texts only for expressions with equal values.
func (c Conditions) Solver(identify func(*tree.Node) string) *Solver {
	return &Solver{c, identify, map[string]*Formula{}, map[Guard]*Guard{}}
}

// GuardOf returns whether a resource or an output is on and, if that is undecided, what it depends on.
// An entry that a macro has yet to change may get any condition.
func (s *Solver) GuardOf(entry *tree.Node) (Truth, *Guard) {
	name := entry.Get("Condition")
	if truth := s.IsOn(entry); truth != Undecided && (name != nil || entry.IsData() && !lang.IsUnfinished(entry)) {
		return truth, nil
	}
	if guard := s.Enter(nil, name.Text(), true); guard != nil {
		return Undecided, guard
	}
	return Undecided, &Guard{Condition: name.Text(), Value: true}
}

// Formula returns the formula of a condition.
func (s *Solver) Formula(name string) *Formula {
	if s.formulas[name] == nil {
		s.formulas[name] = equals("Condition "+name, "true", nil) // which stays if there is no definition
		if c := s.ByName[name]; c.Truth != Undecided {
			s.formulas[name] = Constant(c.Truth)
		} else if c.Definition != nil && !c.Definition.HasFailure() {
			s.formulas[name] = s.Convert(c.Definition)
		}
	}
	return s.formulas[name]
}

// Gate returns the formula that switches a resource or an output on.
func (s *Solver) Gate(entry *tree.Node) *Formula {
	if name := entry.Get("Condition"); name != nil {
		return s.Convert(tree.NewFunction("Condition", name, name.Origin()))
	}
	return always
}

// Convert returns the formula of a condition expression.
func (s *Solver) Convert(n *tree.Node) *Formula {
	function, argument := n.Function()
	operands := func() (formulas []*Formula) {
		for _, operand := range argument.Items() {
			formulas = append(formulas, s.Convert(operand))
		}
		return formulas
	}
	switch condition, then, otherwise := n.If(); {
	case n.IsScalar():
		return Constant(TruthOf(n.Text() == "true"))
	case lang.ConditionName(n).IsScalar():
		return s.Formula(lang.ConditionName(n).AsText())
	case then != nil:
		return or(and(s.Formula(condition), s.Convert(then)), and(Not(s.Formula(condition)), s.Convert(otherwise)))
	case argument.Kind() != tree.List:
	case function == "Fn::And":
		return and(operands()...)
	case function == "Fn::Or":
		return or(operands()...)
	case function == "Fn::Not":
		return Not(and(operands()...))
	case function == "Fn::Equals" && argument.Len() == 2:
		return s.comparison(argument.Item(0), argument.Item(1))
	}
	return equals(s.identify(n), "true", nil)
}

func (s *Solver) comparison(subject, other *tree.Node) *Formula {
	if subject.IsScalar() {
		subject, other = other, subject
	}
	switch {
	case subject.IsScalar():
		return Constant(TruthOf(subject.AsText() == other.AsText()))
	case other.IsScalar():
		return equals(s.identify(subject), other.AsText(), s.Parameters.Lookup(subject.RefName()).Choices())
	}
	a, b := s.identify(subject), s.identify(other)
	if a == b || !subject.HasFunction() && !other.HasFunction() {
		return Constant(TruthOf(a == b))
	}
	return equals(min(a, b)+" equals "+max(a, b), "true", nil)
}

// Possible reports whether a deployment may get past all of the guards.
func (s *Solver) Possible(guards ...*Guard) bool {
	var terms []*Formula
	for _, g := range guards {
		for ; g != nil; g = g.Outer {
			if g.Condition != "" && g.Value {
				terms = append(terms, s.Formula(g.Condition))
			} else if g.Condition != "" {
				terms = append(terms, Not(s.Formula(g.Condition)))
			}
		}
	}
	return satisfiable(and(terms...))
}

// Enter returns the guard of a branch of an Fn::If, or nil if the guards around it rule that branch out.
func (s *Solver) Enter(within *Guard, condition string, value bool) *Guard {
	key := Guard{within, condition, value}
	guard, known := s.guards[key]
	if !known {
		if guard = new(key); !s.Possible(guard) {
			guard = nil
		}
		s.guards[key] = guard
	}
	return guard
}

// Given returns the truth of a condition wherever a guard lets a deployment through.
func (s *Solver) Given(within *Guard, condition string) Truth {
	mayHold := s.Enter(within, condition, true) != nil
	if mayHold == (s.Enter(within, condition, false) != nil) {
		return Undecided
	}
	return TruthOf(mayHold)
}

// Choose returns the branch of an Fn::If that is sure to be taken within a guard, and any other node as it is.
func (s *Solver) Choose(within *Guard, n *tree.Node) *tree.Node {
	if condition, then, otherwise := n.If(); then != nil {
		switch s.Given(within, condition) {
		case True:
			return s.Choose(within, then)
		case False:
			return s.Choose(within, otherwise)
		}
	}
	return n
}

// EachBranch visits the branches of an Fn::If that the guards around it leave possible, each with its own guard.
// It reports whether there is an Fn::If.
func (s *Solver) EachBranch(at tree.Cursor, within *Guard, visit func(tree.Cursor, *Guard)) bool {
	condition, then, _ := at.Node.If()
	if then == nil {
		return false
	}
	arguments := at.Into(at.Node.Members()[0])
	for i, value := range []bool{true, false} {
		if guard := s.Enter(within, condition, value); guard != nil {
			visit(arguments.Item(i+1), guard)
		}
	}
	return true
}
