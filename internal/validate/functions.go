package validate

import (
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkWrittenFunction checks what the evaluator passes over: functions in the wrong section, and
// the names of conditions and mappings in a branch that is not taken.
func (s *stack) checkWrittenFunction(at tree.Cursor) {
	name, argument := at.Node.Function()
	key := at.Node.Members()[0].Key.Span()
	switch f := lang.Named(name); {
	case f.Name == "":
		s.report(diag.Warningf(diag.FunctionUnknown, key, "%s is not a function that cfnx knows", name).
			AWS(diag.AWSUnsupportedFunction, name).At(at))
	case f.Scope == lang.InTests && at.Path.HasKey("Fn::And", "Fn::Or", "Fn::Not"): // the outer one is reported
	case !f.Scope.Allows(at.Path[0].Key) && f.Scope == lang.InTests:
		s.report(diag.Errorf(diag.FunctionMisplaced, key, "%s works only in %s; name it in Conditions, and use Fn::If here", name, f.Scope).At(at))
	case !f.Scope.Allows(at.Path[0].Key):
		s.report(diag.Errorf(diag.FunctionMisplaced, key, "%s works only in %s", name, f.Scope).At(at))
	case name == "Fn::GetAtt" && len(argument.Items()) > 2:
		s.report(diag.Errorf(diag.FunctionLayout, argument.Span(), "Fn::GetAtt takes a list of two; write a nested attribute with dots, as in [Db, Endpoint.Port]").
			At(at).AWS(diag.AWSGetAttLayout))
	case len(argument.Items()) != 3 || !argument.Item(0).IsScalar():
	case name == "Fn::If":
		s.checkConditionName(at, argument.Item(0))
	case name == "Fn::FindInMap":
		s.checkMappingName(at, argument.Item(0))
	}
}

// checkSiblings reports a function that shares its map with other keys, which is usually a slip of indentation.
func (s *stack) checkSiblings(at tree.Cursor) {
	for _, member := range at.Node.Members() {
		if strings.HasPrefix(member.Name(), "Fn::") && !lang.IsUnfinished(at.Node) {
			s.report(diag.Errorf(diag.FunctionLayout, member.Key.Span(), "%s must be the only key of its map", member.Name()).At(at))
			return
		}
	}
}

func (s *stack) checkConditionName(at tree.Cursor, name *tree.Node) {
	conditions := s.Template.Get("Conditions")
	if s.Conditions.Has(name.AsText()) || s.faulted[name.Span()] || s.pending.conditions {
		return
	}
	d := diag.Errorf(diag.ConditionUndefined, name.Span(), "there is no condition %s", diag.Quote(name.AsText())).At(at).
		AWS(diag.AWSIfUnresolved, name.AsText())
	s.report(s.diags.SuggestKey(d, name.AsText(), conditions))
}

func (s *stack) checkMappingName(at tree.Cursor, name *tree.Node) {
	if s.mappings.Get(name.AsText()) != nil || s.faulted[name.Span()] || s.pending.mappings {
		return
	}
	d := diag.Errorf(diag.MappingMissing, name.Span(), "there is no mapping %s", diag.Quote(name.AsText())).At(at)
	// The evaluator only warns where it cannot tell that a deployment gets to the lookup.
	if warning := s.warnings[name.Span()]; warning != nil && warning.Code() == diag.MappingMissing {
		s.revisions[warning.Key()] = func(d *diag.Diagnostic) *diag.Diagnostic {
			return d.Blocking(s.pending.macro == "").WithDetails()
		}
		return
	}
	s.report(s.diags.SuggestKey(d, name.AsText(), s.Template.Get("Mappings")))
}
