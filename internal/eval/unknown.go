package eval

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Reason says why an expression is not known. Reasons combine into sets.
type Reason uint8

const (
	// Unsupplied is a parameter with no value, or one that the policy leaves live.
	Unsupplied Reason = 1 << iota
	// Secret is a NoEcho parameter.
	Secret
	// DeployTime is a resource, or a function that only a deployment can evaluate.
	DeployTime
	// Undecided is the condition of an Fn::If. The reasons for that follow it.
	Undecided
	// Pending is a macro that has yet to run.
	Pending

	// AnyInput is any parameter.
	AnyInput = Unsupplied | Secret
)

// An Unknown is one of the things that keep an expression from being known.
type Unknown struct {
	Reason Reason
	// Name is that of the parameter, resource or condition; "" for a function such as Fn::ImportValue.
	Name      string
	attribute string
	Parameter *params.Parameter
	At        *tree.Node
}

func (u Unknown) String() string {
	switch {
	case u.Parameter != nil && !u.Parameter.IsPseudo():
		return "parameter " + u.Name
	case u.attribute != "":
		return u.Name + "." + u.attribute
	case u.Name != "":
		return u.Name
	}
	name, _ := u.At.Function()
	return "the result of " + name
}

// Unknowns calls visit for each unknown in an evaluated expression, in order, until visit returns false.
// Keeping the reasons in the expression itself costs the evaluation nothing.
func (e *Evaluator) Unknowns(n *tree.Node, visit func(Unknown) bool) {
	s := unknownSearch{Evaluator: e, visit: visit}
	s.expression(n, false)
}

type unknownSearch struct {
	*Evaluator
	visit   func(Unknown) bool
	seen    map[string]bool // conditions
	stopped bool
}

func (s *unknownSearch) found(u Unknown) { s.stopped = s.stopped || !s.visit(u) }

func (s *unknownSearch) expression(n *tree.Node, inCondition bool) {
	if !inCondition && !n.HasFunction() {
		return
	}
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if s.stopped || !s.Search(c.Node, 1+c.Node.Len()) {
			return false
		}
		return logic.Direct(c.Node, inCondition, s.dependency) && (inCondition || c.Node.HasFunction())
	})
}

func (s *unknownSearch) dependency(d logic.Dependency) {
	u := Unknown{Reason: DeployTime, Name: d.Name, attribute: d.Attribute, At: d.At}
	switch p := s.Parameters.Lookup(d.Name); {
	case d.Kind == logic.OnMapping:
		return
	case d.Kind == logic.OnCondition:
		s.condition(d.Name, d.At)
		return
	case d.Kind == logic.OnMacro:
		u.Reason = Pending
	case p == nil || d.Attribute != "":
	case s.IsHidden(p):
		u.Reason, u.Parameter = Secret, p
	default:
		u.Reason, u.Parameter = Unsupplied, p
	}
	s.found(u)
}

func (s *unknownSearch) condition(name string, at *tree.Node) {
	s.declareConditions()
	c := s.conditions.byName[name]
	if c == nil || c.folded == nil || s.seen[name] || s.truth(c, at) != logic.Undecided {
		return
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[name] = true
	s.found(Unknown{Reason: Undecided, Name: name, At: at})
	s.expression(s.assumedDefinition(c), true)
}

// FirstUnknown returns the first unknown that has one of the given reasons, or the zero unknown.
func (e *Evaluator) FirstUnknown(n *tree.Node, reasons Reason) Unknown {
	if !n.HasFunction() {
		return Unknown{}
	}
	var first Unknown
	e.Unknowns(n, func(u Unknown) bool {
		if u.Reason&reasons != 0 {
			first = u
		}
		return first.At == nil
	})
	return first
}

// suggestInput advises a parameter or an identifier, if a name that is neither may be a slip for one.
func (e *Evaluator) suggestInput(d *diag.Diagnostic, cause Unknown) *diag.Diagnostic {
	if cause.Name == "" || cause.attribute != "" || e.writtenResource(cause.Name) != nil || e.typeOf(cause.Name) != "" {
		return d
	}
	names := params.PseudoNames()
	for it := e.loop; it != nil; it = it.Outer {
		names = append(names, it.Identifier)
	}
	if !slices.Contains(names, cause.Name) {
		d = d.Helpf("the template has no parameter of that name")
	}
	d = d.DidYouMean(e.diags.Suggest(cause.Name, slices.Values(names)), source.Span{})
	return e.diags.SuggestKey(d, cause.Name, e.indexes.Member(e.template, "Parameters").Value)
}

// PossibleValues returns what an unknown expression may turn out to be, looking through Fn::If,
// lookups, and selections from a literal list.
func (e *Evaluator) PossibleValues(n *tree.Node) []*tree.Node { return e.appendValues(nil, n) }

func (e *Evaluator) appendValues(values []*tree.Node, n *tree.Node) []*tree.Node {
	alternatives, chooses := logic.Alternatives(n)
	if !chooses {
		return append(values, n)
	}
	if keys := lang.ArgumentsOf(n, "Fn::FindInMap"); keys != nil {
		values = e.appendEntries(values, e.mappings, keys[:lang.LookupKeys])
	}
	if e.Search(n, len(alternatives)) {
		for _, alternative := range alternatives {
			values = e.appendValues(values, alternative)
		}
	}
	return values
}

// PossibleEntries returns the values that the keys may lead to; a key that is not known may be any.
func (e *Evaluator) PossibleEntries(within *tree.Node, keys []*tree.Node) []*tree.Node {
	return e.appendEntries(nil, within, keys)
}

func (e *Evaluator) appendEntries(entries []*tree.Node, within *tree.Node, keys []*tree.Node) []*tree.Node {
	switch {
	case within.Kind() == tree.Null || len(keys) == 0 && within.HasFunction():
		return entries
	case len(keys) == 0:
		return append(entries, within)
	case keys[0].IsScalar():
		return e.appendEntries(entries, e.indexes.Member(within, keys[0].AsText()).Value, keys[1:])
	case e.Search(keys[0], within.Len()):
		for _, member := range within.Members() {
			entries = e.appendEntries(entries, member.Value, keys[1:])
		}
	}
	return entries
}
