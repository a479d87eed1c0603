package validate

import (
	"iter"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// dependsOn stands for the function of a reference that is an entry of DependsOn.
const dependsOn = "DependsOn"

// checkAsWritten makes the checks that CloudFormation makes on all of the processed template,
// whatever the conditions: in both branches of an Fn::If, and in entries that are switched off.
func (s *stack) checkAsWritten() {
	for top := range members(tree.Root(s.Processed)) {
		name := top.Key.Text()
		evaluated := lang.SectionNamed(name).HasFunctions
		top.Walk(func(at tree.Cursor) bool {
			switch n := at.Node; {
			case n.IsScalar():
				if name == "Resources" && isDependency(at.Path) {
					s.checkDefined(at, tree.Reference{Name: n.AsText(), Function: dependsOn})
				}
			case n.Kind() == tree.Null:
				s.checkNull(at)
			case tree.IsLoop(at.Key.Text()) || at.Key.Text() == tree.MacroKey || len(at.Path) > 1 && n.HasMacro() && lang.IsUnfinished(n):
				return false
			case !evaluated:
			case !n.IsFunction():
				s.checkSiblings(at)
			case s.faulted[n.Span()]:
				return false
			case len(at.Path) == 3 && name == "Resources" && at.Key.Text() == "Type":
				s.report(typeIsNoString(at))
			default:
				s.checkWrittenFunction(at)
				for reference := range n.References() {
					s.checkDefined(at, reference)
				}
			}
			return true
		})
	}
}

// isDependency reports whether a path within Resources leads to a name in a DependsOn.
func isDependency(path tree.Path) bool {
	return len(path) > 2 && path[2].Key == dependsOn && (len(path) == 3 || len(path) == 4 && path[3].Index >= 0)
}

func (s *stack) checkNull(at tree.Cursor) {
	// SAM takes a null for something that is not given.
	block := at.Path[0].Key
	if s.pending.serverless && (len(at.Path) == 1 || block == "Globals" || block == "Resources" && s.isServerless(s.byID[at.Path[1].Key])) {
		return
	}
	d := diag.Errorf(diag.NullValue, at.Node.Span(), "CloudFormation refuses null values").At(at).
		Helpf("remove it, or give it a value").AWS(diag.AWSNull, at.Path.Pointer())
	if at.Key != nil {
		d = d.WithSpan(at.Key.Span()).Rewordf("%s is null, which CloudFormation refuses", diag.Quote(at.Key.Text()))
	}
	if len(at.Path) > 3 && at.Path[2].Key == "Properties" {
		d = d.Helpf("remove it, or write !Ref AWS::NoValue")
	}
	s.report(d)
}

// checkDefined reports a reference, made by the node at the cursor, to a name that nothing declares.
func (s *stack) checkDefined(at tree.Cursor, reference tree.Reference) {
	name, block := reference.Name, at.Path[0].Key
	needsResource := reference.Function == dependsOn || reference.Function == "Fn::GetAtt" || reference.Attribute != ""
	isParameter := s.Parameters.Lookup(name) != nil || name == tree.NoValue || name == lang.NotificationARNs
	if isParameter && !needsResource || s.byID[name] != nil && block != "Rules" {
		return
	}
	d := diag.Errorf(diag.ReferenceUndefined, s.spanOf(at.Node, reference), "there is no resource or parameter %s", diag.Quote(name)).At(at)
	switch {
	case reference.Function == "Fn::Sub" && !tree.IsName(name+reference.Attribute, "_.:"):
		d = diag.Errorf(diag.FunctionLayout, d.Span(), "a variable of Fn::Sub may have only letters, digits, underscores, dots and colons").At(at).
			Helpf("to keep it as text, write ${! in place of ${").
			AWS(diag.AWSSubName)
		if s.pending.macro == "" {
			s.report(d)
		}
		return
	case block == "Rules" || block == "Conditions":
		d = d.Rewordf("there is no parameter %s", diag.Quote(name))
	case isParameter:
		d = d.Rewordf("%s is a parameter, and only a resource can be used here", name)
	case s.willExist(name):
		return
	case needsResource:
		d = d.Rewordf("there is no resource %s", diag.Quote(name))
	}
	if s.pending.names && !isParameter {
		return
	}
	switch {
	case reference.Function == "Fn::GetAtt":
		d = d.AWS(diag.AWSGetAttUndefined, name)
	case reference.Attribute == "" && (block == "Resources" || block == "Outputs"):
		d = withUnresolved(d, name, block)
	}
	s.report(s.suggestName(d, reference, needsResource))
}

// withUnresolved adds CloudFormation's message for a name that it cannot find in Resources or Outputs.
func withUnresolved(d *diag.Diagnostic, name, section string) *diag.Diagnostic {
	if section == "Outputs" {
		return d.AWS(diag.AWSUnresolvedInOutputs, name)
	}
	return d.AWS(diag.AWSUnresolved, name, section)
}

func (s *stack) suggestName(d *diag.Diagnostic, reference tree.Reference, needsResource bool) *diag.Diagnostic {
	name := reference.Name
	meant := s.diags.Suggest(name, s.namesInScope(d.Loop(), needsResource))
	var where source.Span
	if r := s.byID[meant]; r != nil {
		where = r.Key.Span()
	} else if p := s.Parameters.Lookup(meant); p != nil {
		where = p.Declaration.Key.Span()
	}
	switch id, _, dotted := strings.Cut(name, "."); {
	case reference.Function == "Ref" && dotted && s.byID[id] != nil:
		return d.Helpf("read an attribute with Fn::GetAtt")
	case s.Conditions.Has(name):
		return d.Helpf("%s is a condition, which only Fn::If and Condition can use", name)
	case strings.Contains(name, "${") && meant == "":
		return d.Helpf("a plain string keeps its placeholder; compute the name with Fn::Sub")
	case reference.Function == "Fn::Sub" && meant == "":
		return d.Helpf("to keep it as text, write ${! in place of ${")
	}
	return d.DidYouMean(meant, where)
}

// namesInScope yields what a reference within a loop may name.
func (s *stack) namesInScope(loop *tree.Iteration, onlyResources bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		var sources []iter.Seq[string]
		if !onlyResources {
			others := params.PseudoNames()
			for it := loop; it != nil; it = it.Outer {
				others = append(others, it.Identifier)
			}
			sources = append(sources, s.Template.Get("Parameters").Keys(), slices.Values(others))
		}
		for _, names := range append(sources, s.Template.Get("Resources").Keys()) {
			for name := range names {
				if !yield(name) {
					return
				}
			}
		}
	}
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
	case argument.Kind() == tree.List:
		return argument.Items()[0].Span()
	default:
		return argument.Span()
	}
}

// narrow is Span.Narrow until the stack has searched as much text as it may generate. Thousands of
// faults in one huge string would otherwise take quadratic time.
func (s *stack) narrow(span source.Span, text string) source.Span {
	s.searched += len(span.Text())
	if s.searched > limit.Text {
		return span
	}
	return span.Narrow(text)
}

// firstResourceIn returns the first resource that an expression refers to, or "".
func (s *stack) firstResourceIn(n *tree.Node) string {
	for reference := range n.AllReferences() {
		if s.byID[reference.Name] != nil {
			return reference.Name
		}
	}
	return ""
}
