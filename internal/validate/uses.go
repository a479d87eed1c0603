package validate

import (
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// dependsOn is the Function of a reference that is an entry of DependsOn.
const dependsOn = "DependsOn"

// A use is a reference, with the node that makes it and the undecided conditions around that node.
type use struct {
	tree.Reference
	at     tree.Cursor
	within *logic.Guard
}

// checkUses checks what a deployment may really evaluate, and records the dependencies among resources.
func (s *stack) checkUses() {
	for _, r := range s.resources {
		if r.on != logic.False {
			s.walkUses(r.Cursor, r, r.guard)
		}
	}
	for at := range s.wanted(s.Template, "Outputs") {
		if on, within := s.solver.GuardOf(at.Node); on != logic.False {
			s.walkUses(at, nil, within)
		}
	}
}

// walkUses walks a part of the resource user, or of an output if user is nil.
func (s *stack) walkUses(start tree.Cursor, user *resource, within *logic.Guard) {
	buffer := s.buffer
	s.buffer = nil // the walk of a branch needs its own
	s.buffer = start.WalkWith(buffer, func(at tree.Cursor) bool {
		switch n := at.Node; {
		case n.IsScalar():
			if isDependency(at.Path) {
				s.checkUse(use{tree.Reference{Name: n.AsText(), Function: dependsOn}, at, within}, user)
			}
			if strings.Contains(n.Text(), "{") {
				s.checkDynamicReferences(at, user)
				s.checkPlaceholders(at, user)
			}
		case n.HasMacro() && lang.IsUnfinished(n):
			return false
		case isPolicyDocument(at, user):
			s.checkPolicyDocument(at, user)
		case s.solver.EachBranch(at, within, func(branch tree.Cursor, g *logic.Guard) { s.walkUses(branch, user, g) }):
			return false
		case n.IsFunction():
			s.checkArguments(at)
			s.checkAccountRows(at)
			for reference := range n.References() {
				s.checkUse(use{reference, at, within}, user)
			}
		}
		return true
	})
}

func (s *stack) checkUse(u use, user *resource) {
	target, p := s.resource(u.Name), s.Parameters.Lookup(u.Name)
	if target == nil && u.Function == "Fn::Sub" && p != nil && p.IsList && p.Value == nil {
		s.reportListInSub(u, "parameter "+p.Name)
	}
	if target == nil || p != nil { // a name that is both a resource and a parameter is ambiguous
		return
	}
	s.borrowPresence(u.at, target, true)
	if u.Attribute != "" {
		s.checkAttribute(u, target)
	}
	if target.on != logic.True {
		s.checkSwitchedOn(u, target)
	}
	// A dotted name on a SAM resource may mean another resource that SAM generates from it.
	isOwn := !s.isServerless(target) || u.Attribute == "" || u.Attribute == "Arn"
	if user != nil && target.on != logic.False && isOwn && user.waitsFor(u.at.Path) {
		user.links = append(user.links, link{user, target, u.at.Node, u.Reference, u.within})
	}
}

func (s *stack) checkAttribute(u use, target *resource) {
	_, argument := u.at.Node.Function()
	if argument.Len() > 2 { // checkWrittenFunction reports this
		return
	}
	if target.child != nil && s.checkChildOutput(u, target) || target.schema == nil {
		return
	}
	switch attribute, known := target.schema.Attribute(u.Attribute); {
	case !known && u.Function == "Fn::GetAtt" && argument.Len() == 2:
		s.checker.UnknownAttribute(u.at, argument.Item(1).Span(), target.schema, u.Attribute)
	case !known:
		s.checker.UnknownAttribute(u.at, s.spanOf(u.at.Node, u.Reference), target.schema, u.Attribute)
	case u.Function == "Fn::Sub" && attribute.Kinds == schema.List:
		s.reportListInSub(u, target.id+"."+u.Attribute)
	}
}

func (s *stack) reportListInSub(u use, what string) {
	d := s.useError(u, diag.FunctionArgument, "%s is a list, and Fn::Sub inserts only strings", what)
	s.report(d.Helpf("pass an Fn::Join of it in the variable map"))
}

// checkSwitchedOn reports a use of a resource that is sure not to exist where the use is evaluated.
func (s *stack) checkSwitchedOn(u use, target *resource) {
	condition, reason := target.Node.Get("Condition"), "is false"
	switch {
	case target.on == logic.False && s.solver.Possible(u.within):
	case u.within != nil && s.solver.Given(u.within, condition.Text()) == logic.False:
		reason = "is false wherever this is used"
	default:
		return
	}
	d := s.useError(u, diag.ReferenceSwitchedOff, "resource %s is switched off: its condition %s %s",
		target.id, condition.Text(), reason).
		Helpf("put the same condition on this entry, or wrap the reference in an Fn::If")
	if u.Function == dependsOn {
		d = d.Helpf("put the same condition on this resource; or replace DependsOn with an entry in its Metadata, "+
			"such as After: !If [%s, !Ref %s, none]", condition.Text(), u.Name)
	}
	if terms := diag.List(u.within.Terms(), "and"); u.within != nil && target.on == logic.False {
		d = d.AsPossibleError("this is an error if " + terms + ", which the inputs do not decide")
	} else if u.within != nil {
		d = d.Detail("note", "it is used where "+terms)
	}
	s.report(withUnresolved(d, target.id, u.at.Path[0].Key).See(condition.Span(), "the condition of %s", target.id))
}

// checkArguments checks a function that is left for the deployment to evaluate.
func (s *stack) checkArguments(at tree.Cursor) {
	name, argument := at.Node.Function()
	check := func(kind lang.Kind, role string, n *tree.Node) {
		if got := s.mismatch(kind, n); got != "" {
			s.errorf(at, n, diag.FunctionArgument, "the %s of %s must be %s, and this is %s", role, name, kind, got)
		}
	}
	for want, value := range lang.Arguments(at.Node) {
		check(want.Kind, want.Role, value)
		for _, item := range value.Items() {
			check(want.Items, "items", item)
		}
	}
	switch name {
	case "Fn::ImportValue":
		if id := s.firstResourceIn(argument); id != "" {
			s.errorf(at, argument, diag.FunctionArgument, "the name in %s cannot depend on the resource %s", name, id)
		}
	case "Fn::Cidr":
		if items := argument.Items(); len(items) == 2 || len(items) == 3 {
			s.checkCidr(at, items)
		} else if !argument.IsFunction() {
			s.errorf(at, at.Node, diag.FunctionLayout, "Fn::Cidr takes a list of %s", lang.Named(name).Takes)
		}
	case "Fn::Sub":
		for _, variable := range argument.Item(1).Members() {
			check(lang.String, "variable "+variable.Name(), variable.Value)
		}
	}
}

// mismatch describes a node that is sure not to give the wanted kind. For any other node, it returns "".
func (s *stack) mismatch(want lang.Kind, n *tree.Node) string {
	if want == lang.Any || isSkipped(n) {
		return ""
	}
	switch got := s.resultOf(n); {
	case got != lang.Any && got != want:
		return n.Describe() + " that gives " + got.String()
	case n.IsData(), n.IsScalar() && want == lang.List, n.Kind() == tree.List && want == lang.String:
		return n.Describe()
	}
	return ""
}

func (s *stack) checkCidr(at tree.Cursor, arguments []*tree.Node) {
	for i, n := range arguments {
		refuse := func(role, want string) {
			found := n.Describe()
			if n.IsScalar() {
				found = diag.Quote(n.Text())
			}
			s.errorf(at, n, diag.FunctionArgument, "the %s of Fn::Cidr must be %s, and this is %s", role, want, found)
		}
		switch number, _ := strconv.Atoi(n.Text()); {
		case s.mismatch(lang.String, n) == "" && !n.IsFinal(): // the value is not known yet
		case i == 0 && !isAddressBlock(n.Text()):
			refuse("address block", "like 10.0.0.0/16")
		case i == 1 && (number < 1 || number > 256):
			refuse("count", "from 1 to 256")
		case i == 2 && (number < 1 || number > 128):
			refuse("number of bits", "from 1 to 128")
		}
	}
}

// useError returns an error that underlines a reference.
func (s *stack) useError(u use, code diag.Code, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(code, s.spanOf(u.at.Node, u.Reference), format, args...).At(u.at)
}

// spanOf returns where a node makes a reference.
func (s *stack) spanOf(n *tree.Node, reference tree.Reference) source.Span {
	switch _, argument := n.Function(); {
	case argument == nil:
		return n.Span()
	case reference.Function == "Fn::Sub" && reference.Attribute != "":
		return s.narrow(n.Span(), "${"+reference.Name+"."+reference.Attribute+"}")
	case reference.Function == "Fn::Sub":
		return s.narrow(n.Span(), "${"+reference.Name+"}")
	default:
		return argument.OneOrMany()[0].Span()
	}
}

// narrow is Span.Narrow with a limit on the text that one stack searches.
// Without the limit, thousands of errors in one huge string would take quadratic time.
func (s *stack) narrow(span source.Span, text string) source.Span {
	if s.searched += len(span.Text()); s.searched > limit.Text {
		return span
	}
	return span.Narrow(text)
}

// firstResourceIn returns the first resource that an expression refers to, or "".
func (s *stack) firstResourceIn(n *tree.Node) string {
	for reference := range n.AllReferences() {
		if s.resource(reference.Name) != nil {
			return reference.Name
		}
	}
	return ""
}
