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
	// Unsupplied is a parameter with no value, or one that a Rewriter keeps live.
	Unsupplied Reason = 1 << iota
	// Secret is a NoEcho parameter.
	Secret
	// DeployTime is a resource, or a function that only a deployment can evaluate.
	DeployTime
	// Undecided is the condition of an Fn::If. The unknowns of the condition come after it.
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

// FindUnknown returns the first unknown in an evaluated expression that matches, or the zero Unknown.
// The reasons are read from the expression itself, so the evaluation does not have to track them.
func (e *Evaluator) FindUnknown(n *tree.Node, matches func(Unknown) bool) Unknown {
	s := unknownSearch{Evaluator: e, matches: matches}
	s.expression(n, false)
	return s.match
}

type unknownSearch struct {
	*Evaluator
	matches func(Unknown) bool
	match   Unknown
	seen    map[string]bool // conditions
}

func (s *unknownSearch) found(u Unknown) {
	if s.match.At == nil && s.matches(u) {
		s.match = u
	}
}

func (s *unknownSearch) expression(n *tree.Node, inCondition bool) {
	if !inCondition && !n.HasFunction() {
		return
	}
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		return s.match.At == nil && s.Search(c.Node, 1+c.Node.Len()) &&
			logic.Direct(c.Node, inCondition, s.dependency) && (inCondition || c.Node.HasFunction())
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
	s.expression(s.retest(c).folded, true)
}

// FirstUnknown returns the first unknown that has one of the given reasons, or the zero Unknown.
func (e *Evaluator) FirstUnknown(n *tree.Node, reasons Reason) Unknown {
	if !n.HasFunction() {
		return Unknown{}
	}
	return e.FindUnknown(n, func(u Unknown) bool { return u.Reason&reasons != 0 })
}

// IsLate reports whether the transform leaves a value to the deployment: it depends on a resource or a secret.
func (e *Evaluator) IsLate(n *tree.Node) bool { return e.FirstUnknown(n, DeployTime|Secret).At != nil }

// suggestInput suggests a parameter or an identifier, if the name of the cause may be a typo for one.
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
		values = e.AppendEntries(values, e.mappings, keys[:lang.LookupKeys])
	}
	if e.Search(n, len(alternatives)) {
		for _, alternative := range alternatives {
			values = e.appendValues(values, alternative)
		}
	}
	return values
}

// AppendEntries appends the values that the keys of a lookup may lead to. An unknown key may be any key.
func (e *Evaluator) AppendEntries(entries []*tree.Node, within *tree.Node, keys []*tree.Node) []*tree.Node {
	switch {
	case within.Kind() == tree.Null || len(keys) == 0 && within.HasFunction():
		return entries
	case len(keys) == 0:
		return append(entries, within)
	case keys[0].IsScalar():
		return e.AppendEntries(entries, e.indexes.Member(within, keys[0].AsText()).Value, keys[1:])
	case e.Search(keys[0], within.Len()):
		for _, member := range within.Members() {
			entries = e.AppendEntries(entries, member.Value, keys[1:])
		}
	}
	return entries
}
