package validate

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkAsWritten makes the checks that CloudFormation makes on all of the processed template,
// whatever the conditions are: in both branches of an Fn::If, and in entries that are switched off.
func (s *stack) checkAsWritten() {
	for top := range members(tree.Root(s.Processed)) {
		section := lang.SectionNamed(top.Key.Text())
		check := func(at tree.Cursor) bool {
			switch n, key := at.Node, at.Key.Text(); {
			case n.IsScalar():
				if isDependency(at.Path) {
					s.checkDefined(use{at: at, Reference: tree.Reference{Name: n.AsText(), Function: dependsOn}})
				}
			case n.Kind() == tree.Null:
				s.checkNull(at)
			case tree.IsLoop(key), key == tree.MacroKey, len(at.Path) > 1 && n.HasMacro() && lang.IsUnfinished(n):
				return false
			case key == "Transform" && len(at.Path) > 1 && isMacroCall(n):
				d := errorAt(at, at.Key, diag.MacroLayout, "below the top level, Transform is data and calls no macro")
				s.report(d.AsWarning().Helpf("write %s", tree.MacroKey))
			case !section.HasFunctions:
			case section.Name == "Rules" && isRefusedInRules(n) && !s.hasError[n.Span()]:
				name := n.Members()[0].Key
				s.report(errorAt(at, name, diag.FunctionMisplaced, "%s does not work in Rules", name.Text()).
					Helpf("a rule can only test parameters, with functions such as Fn::Equals and Fn::Contains"))
				return false
			case !n.IsFunction():
				s.checkSiblings(at)
			case s.hasError[n.Span()]:
				return false
			case len(at.Path) == 3 && section.Name == "Resources" && key == "Type":
				s.reportTypeNotString(at)
			default:
				s.checkWrittenFunction(at)
				s.checkAllDefined(at)
			}
			return true
		}
		if s.only == nil {
			s.buffer = top.WalkWith(s.buffer, check)
			continue
		}
		top.Path = slices.Grow(top.Path, 1)
		for _, member := range s.wantedMembers(s.Processed, top.Key.Text()) {
			s.buffer = top.Into(member).WalkWith(s.buffer, check)
		}
	}
}

// isMacroCall reports whether a value looks like that of an Fn::Transform.
func isMacroCall(n *tree.Node) bool {
	name := cmp.Or(n.Item(0), n).Get("Name").Text()
	return strings.HasPrefix(name, "AWS::") || name != "" && n.Len() == 2 && n.Get("Parameters") != nil
}

// isRefusedInRules reports whether a node is a function that the user guide does not list for Rules.
func isRefusedInRules(n *tree.Node) bool {
	f := lang.FunctionOf(n)
	return lang.ConditionName(n) != nil ||
		f.Name != "" && f.Scope != lang.InTests && f.Scope != lang.InRules && f.Name != "Ref" && f.Name != "Fn::If"
}

// isDependency reports whether a path leads to a name in the DependsOn of a resource.
func isDependency(path tree.Path) bool {
	return (len(path) == 3 || len(path) == 4 && path[3].Index >= 0) &&
		path[2].Key == dependsOn && path[0].Key == "Resources"
}

func (s *stack) checkNull(at tree.Cursor) {
	if s.hasSAM && (len(at.Path) == 1 || at.Path[0].Key == "Globals" ||
		at.Path[0].Key == "Resources" && s.isServerless(s.resource(at.Path[1].Key))) {
		return // SAM treats a null as a value that is not given
	}
	d := errorAt(at, at.Node, diag.NullValue, "CloudFormation refuses null values").
		Helpf("remove it, or give it a value").AWS(diag.AWSNull, at.Path.Pointer())
	if at.Key != nil {
		d = d.WithSpan(at.Key.Span()).Rewordf("%s is null, which CloudFormation refuses", diag.Quote(at.Key.Text()))
	}
	if len(at.Path) > 3 && at.Path[2].Key == "Properties" {
		d = d.Helpf("remove it, or write !Ref AWS::NoValue")
	}
	if s.Transformed && lang.SectionNamed(at.Path[0].Key).Folded {
		d = d.AsWarning().Detail("note", lang.LanguageExtensions+" may remove it first")
	}
	s.report(d)
}

// checkSiblings reports a function that shares its map with other keys. The usual cause is wrong indentation.
func (s *stack) checkSiblings(at tree.Cursor) {
	for _, member := range at.Node.Members() {
		if strings.HasPrefix(member.Name(), "Fn::") && !lang.IsUnfinished(at.Node) {
			s.errorf(at, member.Key, diag.FunctionLayout, "%s must be the only key of its map", member.Name())
			return
		}
	}
}

// checkWrittenFunction checks what the evaluator skips: functions in the wrong section, and
// the names of conditions and mappings in a branch that is not taken.
func (s *stack) checkWrittenFunction(at tree.Cursor) {
	name, argument := at.Node.Function()
	f, key, first := lang.Named(name), at.Node.Members()[0].Key, argument.Item(0)
	switch {
	case strings.HasPrefix(name, tree.RainPrefix):
	case f.Name == "":
		d := errorAt(at, key, diag.FunctionUnknown, "%s is not a function that cfnx knows", name)
		s.report(d.AsWarning().AWS(diag.AWSUnsupportedFunction, name))
	case f.Scope == lang.InTests && at.Path.HasKey("Fn::And", "Fn::Or", "Fn::Not"): // the outer one is reported
	case !f.Scope.Allows(at.Path[0].Key) && f.Scope == lang.InTests:
		s.errorf(at, key, diag.FunctionMisplaced, "%s works only in %s; name it in Conditions, and use Fn::If here",
			name, f.Scope)
	case !f.Scope.Allows(at.Path[0].Key):
		s.errorf(at, key, diag.FunctionMisplaced, "%s works only in %s", name, f.Scope)
	case name == "Fn::Sub":
		for _, variable := range argument.Item(1).Members() {
			if variable.Value.IsNoValue() {
				s.report(errorAt(at, variable.Value, diag.FunctionArgument, "a variable of Fn::Sub cannot be %s",
					tree.NoValue).Helpf(`write "" to insert nothing`).AWS(diag.AWSSubValue))
			}
		}
	case name == "Fn::GetAtt" && len(argument.Items()) > 2:
		const message = "Fn::GetAtt takes a list of two; write a nested attribute with dots, as in [Db, Endpoint.Port]"
		s.report(errorAt(at, argument, diag.FunctionLayout, message).AWS(diag.AWSGetAttLayout))
	case argument.Len() != 3 || !first.IsScalar() || s.hasError[first.Span()]:
	case name == "Fn::If" && !s.mayLackConditions && !s.Conditions.Has(first.AsText()) &&
		!s.Observed.MayMake(s.Template.Get("Conditions"), first.AsText()):
		d := errorAt(at, first, diag.ConditionUndefined, "there is no condition %s", diag.Quote(first.AsText())).
			AWS(diag.AWSIfUnresolved, first.AsText())
		s.report(s.diags.SuggestKey(d, first.AsText(), s.Template.Get("Conditions")))
	case name == "Fn::FindInMap" && !s.mayLackMappings && s.entry("Mappings", first.AsText()) == nil:
		s.reportMissingMapping(at, first)
	}
}

func (s *stack) reportMissingMapping(at tree.Cursor, name *tree.Node) {
	// The evaluator gives only a warning if it cannot tell that a deployment reaches the lookup.
	if warning := s.warnings[name.Span()]; warning != nil && warning.Code() == diag.MappingMissing {
		s.edits[warning.Key()] = func(d *diag.Diagnostic) *diag.Diagnostic { return d.Blocking(true).WithDetails() }
		return
	}
	d := errorAt(at, name, diag.MappingMissing, "there is no mapping %s", diag.Quote(name.AsText()))
	s.report(s.diags.SuggestKey(d, name.AsText(), s.Template.Get("Mappings")))
}

func (s *stack) checkAllDefined(function tree.Cursor) {
	for reference := range function.Node.References() {
		s.checkDefined(use{at: function, Reference: reference})
	}
}

// checkDefined reports a reference to a name that nothing declares.
func (s *stack) checkDefined(u use) {
	name, section := u.Name, u.at.Path[0].Key
	needsResource := u.Function == dependsOn || u.Function == "Fn::GetAtt" || u.Attribute != ""
	isParameter := s.Parameters.Lookup(name) != nil || name == tree.NoValue || name == lang.NotificationARNs
	if isParameter && !needsResource {
		return
	}
	if target := s.resource(name); target != nil && section != "Rules" {
		s.borrowPresence(u.at, target, false)
		return
	}
	s.borrow(u.at, s.StructureReads())
	d := s.useError(u, diag.ReferenceUndefined, "there is no resource or parameter %s", diag.Quote(name))
	switch {
	case u.Function == "Fn::Sub" && !tree.IsName(name+u.Attribute, "_.:"):
		if s.macro == "" {
			s.report(s.useError(u, diag.FunctionLayout, "a variable of Fn::Sub may have only letters, digits, "+
				"underscores, dots and colons").NeedingEscape().AWS(diag.AWSSubName))
		}
		return
	case s.mayLackNames && !isParameter:
		return
	case section == "Rules" || section == "Conditions":
		d = d.Rewordf("there is no parameter %s", diag.Quote(name))
	case isParameter:
		d = d.Rewordf("%s is a parameter, and only a resource can be used here", name)
	case s.mayBeGenerated(name) || s.Observed.MayMake(s.Template.Get("Resources"), name):
		return
	case needsResource:
		d = d.Rewordf("there is no resource %s", diag.Quote(name))
	}
	switch {
	case u.Function == "Fn::GetAtt":
		d = d.AWS(diag.AWSGetAttUndefined, name)
	case u.Attribute == "" && (section == "Resources" || section == "Outputs"):
		d = withUnresolved(d, name, section)
	}
	s.report(s.suggestName(d, u, needsResource))
}

// withUnresolved adds CloudFormation's message for a name that it cannot find in Resources or Outputs.
func withUnresolved(d *diag.Diagnostic, name, section string) *diag.Diagnostic {
	if section == "Outputs" {
		return d.AWS(diag.AWSUnresolvedInOutputs, name)
	}
	return d.AWS(diag.AWSUnresolved, name, section)
}

func (s *stack) suggestName(d *diag.Diagnostic, u use, needsResource bool) *diag.Diagnostic {
	meant := s.diags.Suggest(u.Name, s.namesInScope(u.at.Loop, needsResource))
	switch id, _, dotted := strings.Cut(u.Name, "."); {
	case u.Function == "Ref" && dotted && s.resource(id) != nil:
		return d.Helpf("read an attribute with Fn::GetAtt")
	case s.Conditions.Has(u.Name):
		return d.Helpf("%s is a condition, which only Fn::If and Condition can use", u.Name)
	case meant == "" && strings.Contains(u.Name, "${"):
		return d.Helpf("a plain string keeps its placeholder; compute the name with Fn::Sub").NeedingSub(true)
	case meant == "" && u.Function == "Fn::Sub":
		return d.NeedingEscape()
	case s.resource(meant) != nil:
		return d.DidYouMean(meant, s.resource(meant).Key.Span())
	case s.Parameters.Lookup(meant) != nil:
		return d.DidYouMean(meant, s.Parameters.Lookup(meant).Declaration.Key.Span())
	}
	return d.DidYouMean(meant, source.Span{})
}

// namesInScope yields the names that a reference within a loop can use.
func (s *stack) namesInScope(loop *tree.Iteration, onlyResources bool) iter.Seq[string] {
	groups := []iter.Seq[string]{s.Template.Get("Resources").Keys()}
	if !onlyResources {
		others := params.PseudoNames()
		for ; loop != nil; loop = loop.Outer {
			others = append(others, loop.Identifier)
		}
		groups = slices.Insert(groups, 0, s.Template.Get("Parameters").Keys(), slices.Values(others))
	}
	return func(yield func(string) bool) {
		for _, names := range groups {
			for name := range names {
				if !yield(name) {
					return
				}
			}
		}
	}
}
