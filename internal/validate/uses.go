package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkUses checks what a deployment may really evaluate, and records the dependencies among resources.
func (s *stack) checkUses() {
	for _, r := range s.resources {
		if r.on != logic.False {
			s.walkUses(r.Cursor, r, r.guard)
		}
	}
	for at := range entries(s.Template, "Outputs") {
		if on, within := s.solver.GuardOf(at.Node); on != logic.False {
			s.walkUses(at, nil, within)
		}
	}
}

// walkUses walks a part of the resource user, or of an output if that is nil.
func (s *stack) walkUses(start tree.Cursor, user *resource, within *logic.Guard) {
	start.Walk(func(at tree.Cursor) bool {
		switch n := at.Node; {
		case n.IsScalar():
			if user != nil && isDependency(at.Path) {
				s.use(at, tree.Reference{Name: n.AsText(), Function: dependsOn}, user, within)
			}
			if strings.Contains(n.Text(), "{") {
				s.checkDynamicReferences(at, user)
				s.checkPlaceholders(at, user)
			}
		case n.HasMacro() && lang.IsUnfinished(n):
			return false
		case isPolicyDocument(at, user):
			s.checkPolicyDocument(at, user)
		case n.IsFunction():
			if s.solver.EachBranch(at, within, func(branch tree.Cursor, within *logic.Guard) { s.walkUses(branch, user, within) }) {
				return false
			}
			s.checkArguments(at)
			for reference := range n.References() {
				s.use(at, reference, user, within)
			}
		}
		return true
	})
}

func (s *stack) use(at tree.Cursor, reference tree.Reference, user *resource, within *logic.Guard) {
	target := s.byID[reference.Name]
	if target == nil {
		if p := s.Parameters.Lookup(reference.Name); reference.Function == "Fn::Sub" && p != nil && p.IsList && p.Value == nil {
			s.reportListInSub(at, reference, "parameter "+p.Name)
		}
		return
	}
	if s.Parameters.Lookup(reference.Name) != nil { // which of the two is meant, nobody knows
		return
	}
	if reference.Attribute != "" {
		s.checkAttribute(at, reference, target, within)
	}
	if target.on != logic.True {
		s.checkSwitchedOn(at, reference, target, within)
	}
	// A dotted name on a SAM resource may stand for another resource that SAM makes of it.
	isOwn := !s.isServerless(target) || reference.Attribute == "" || reference.Attribute == "Arn"
	if user != nil && target.on != logic.False && isOwn && s.holdsUp(user, at.Path) {
		user.links = append(user.links, link{to: target, node: at.Node, reference: reference, within: within})
	}
}

func (s *stack) checkAttribute(at tree.Cursor, reference tree.Reference, target *resource, within *logic.Guard) {
	name := reference.Attribute
	_, argument := at.Node.Function()
	if argument.Len() > 2 { // which is a fault of its own
		return
	}
	if output, isOutput := strings.CutPrefix(name, "Outputs."); isOutput && target.child != nil {
		s.checkChildOutput(at, reference, target, output, within)
	} else if target.child != nil && target.child.outputs.Get(name) != nil && !target.hasAttribute(name) {
		s.report(diag.Errorf(diag.NestedOutput, s.spanOf(at.Node, reference), "%s is an output of %s, and not an attribute", name, target.child.Document.File.Name).
			Helpf("write %s.Outputs.%s", target.id(), name).At(at))
		return
	}
	if target.schema == nil {
		return
	}
	attribute, known := target.schema.Attribute(name)
	switch {
	case !known:
		span := s.spanOf(at.Node, reference)
		if reference.Function == "Fn::GetAtt" && argument.Len() == 2 {
			span = argument.Items()[1].Span()
		}
		s.checker.UnknownAttribute(at, span, target.schema, name)
	case reference.Function == "Fn::Sub" && attribute.Kinds == schema.List:
		s.reportListInSub(at, reference, target.id()+"."+name)
	}
}

func (r *resource) hasAttribute(name string) bool {
	return r.schema != nil && slices.Contains(r.schema.AttributeNames(), name)
}

func (s *stack) reportListInSub(at tree.Cursor, reference tree.Reference, what string) {
	s.report(diag.Errorf(diag.FunctionArgument, s.spanOf(at.Node, reference), "%s is a list, and Fn::Sub inserts only strings", what).
		Helpf("pass an Fn::Join of it in the variable map").At(at))
}

// checkSwitchedOn reports a use of a resource that is sure not to exist where the use is evaluated.
func (s *stack) checkSwitchedOn(at tree.Cursor, reference tree.Reference, target *resource, within *logic.Guard) {
	condition := target.Node.Get("Condition")
	reason := "is false"
	switch {
	case target.on == logic.False && s.solver.Possible(within):
	case within != nil && s.solver.Given(within, condition.Text()) == logic.False:
		reason = "is false wherever this is used"
	default:
		return
	}
	d := diag.Errorf(diag.ReferenceSwitchedOff, s.spanOf(at.Node, reference), "resource %s is switched off: its condition %s %s", target.id(), condition.Text(), reason).
		See(condition.Span(), "the condition of %s", target.id()).At(at).
		Helpf("put the same condition on this entry, or wrap the reference in an Fn::If")
	if reference.Function == dependsOn {
		d = d.Helpf("put the same condition on this resource, or refer to %s in its Metadata, within an Fn::If", target.id())
	}
	d = withUnresolved(d, target.id(), at.Path[0].Key)
	if within != nil && target.on == logic.False {
		note := "this is an error if " + diag.List(within.Terms(), "and") + ", which the inputs do not decide"
		d = d.AsWarning().WithDetails(diag.Detail{Label: "note", Text: note}, d.Details()[0])
	}
	s.report(d)
}
