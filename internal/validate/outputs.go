package validate

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

func (s *stack) checkOutput(at tree.Cursor) {
	if lang.IsUnfinished(at.Node) {
		return
	}
	checkKeys(s.report, at, "an output", "Value", "Description", "Export", "Condition")
	on, _ := s.solver.GuardOf(at.Node)
	if lacks(at.Node, "Value") && on != logic.False {
		s.report(diag.Errorf(diag.OutputInvalid, at.Key.Span(), "output %s has no Value", at.Key.Text()).At(at).
			AWS(diag.AWSOutputValueMissing))
	}
	if value, found := at.Step(tree.Key("Value")); found {
		s.checkIsString(value, "the Value of an output")
	}
	if description, found := at.Step(tree.Key("Description")); found && description.Node.IsFunction() {
		s.checkIsString(description, "the Description of an output")
	} else if found {
		s.checkDescription(description, diag.OutputInvalid, 1024, len(description.Node.Text()), "byte")
	}
	if export, found := at.Step(tree.Key("Export")); found && on != logic.False {
		s.checkExport(export)
	}
}

func (s *stack) checkIsString(at tree.Cursor, what string) {
	for _, outcome := range at.Node.Outcomes() {
		if got := s.notA(lang.String, outcome); got != "" {
			d := diag.Errorf(diag.OutputInvalid, outcome.Span(), "%s must be a string, and this is %s", what, got).At(at)
			if outcome.Kind() == tree.List || s.resultOf(outcome) == lang.List {
				d = d.Helpf("make a string of it with Fn::Join")
			}
			s.report(d)
		}
	}
}

func (s *stack) checkExport(export tree.Cursor) {
	if export.Node.Kind() == tree.Null || export.Node.IsFunction() || lang.IsUnfinished(export.Node) {
		return
	}
	checkKeys(s.report, export, "an Export", "Name")
	if lacks(export.Node, "Name") {
		s.report(diag.Errorf(diag.OutputInvalid, export.Key.Span(), "an Export must be a map with a Name").At(export))
	}
	name, found := export.Step(tree.Key("Name"))
	if !found {
		return
	}
	s.checkIsString(name, "the Name of an export")
	text := name.Node.AsText()
	switch used := s.firstResourceIn(name.Node); {
	case used != "":
		s.report(diag.Errorf(diag.OutputInvalid, name.Node.Span(), "the Name of an export cannot depend on the resource %s", used).At(name))
	case !name.Node.IsFinal():
	case !tree.IsName(text, ":-") || len(text) > lang.MaxNameLength:
		s.report(diag.Errorf(diag.OutputInvalid, name.Node.Span(), "the export name %s must be 1 to %d letters, digits, colons and hyphens", diag.Quote(text), lang.MaxNameLength).At(name).
			AWS(diag.AWSExportName, name.Path[1].Key))
	}
}
