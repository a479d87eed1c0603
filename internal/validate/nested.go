package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
)

func (s *stack) checkNestedStacks(selected *selection) {
	for _, edge := range s.Nested {
		for _, d := range Findings(edge.Problems) {
			s.report(d)
		}
		if r := s.resource(edge.Resource); edge.Child != nil && r != nil {
			s.checkChild(r, edge, selected)
		}
	}
}

// forParent returns a finding of a nested stack as its parent reports it, or nil if the parent does not.
func (s *stack) forParent(d *diag.Diagnostic) *diag.Diagnostic {
	switch d.Code() {
	case diag.ParameterUnknown:
		return nil // checkChildParameters reports it as an error
	case diag.ParameterConstraint:
		d = ifGuessed(s.edge, d)
	case diag.ValueNeeded:
		d = d.AsWarning().Helpf("cfnx cannot tell what the parent passes, so what depends on it is not checked")
	}
	return s.edge.Around(d)
}

// ifGuessed makes a mismatch between a parent and a child a warning, if the parent may mean another template.
func ifGuessed(edge *deploy.Edge, d *diag.Diagnostic) *diag.Diagnostic {
	if !edge.IsGuess || d.Severity() != diag.Error {
		return d
	}
	return d.AsPossibleError("the address of " + edge.Resource + " has only its file's name in common with " +
		edge.Child.Document.File.Name + ", so it may mean another template; --s3 makes the match sure")
}

func (s *stack) checkChild(r *resource, edge *deploy.Edge, selected *selection) {
	child := checkStack(s.ctx, edge.Child, s.schemas, selected)
	child.parent, child.edge = s, edge
	s.err, s.children = cmp.Or(child.err, s.err), append(s.children, child)
	if child.byID == nil || child.macro != "" {
		return
	}
	if s.checkChildParameters(r, edge); edge.IsStackSet {
		return
	}
	// If a condition chooses the template, it is not known which outputs there are.
	if !edge.Location.Path.HasKey("Fn::If") && !lang.IsUnfinished(child.Template.Get("Outputs")) {
		r.child = edge
	}
	for _, c := range child.claims.certain {
		if c.extent == everywhere {
			own := *c
			own.id = r.id + "." + c.id
			s.addClaim(&own, edge.Guard)
		}
	}
}

func (s *stack) checkChildParameters(r *resource, edge *deploy.Edge) {
	child, given := edge.Child, edge.Arguments.Node
	declared, file := child.Template.Get("Parameters"), child.Document.File.Name
	if given != nil && !given.IsData() || lang.IsUnfinished(given) || lang.IsUnfinished(declared) {
		return
	}
	passed, warned := map[string]bool{}, false
	for at := range members(edge.Arguments) {
		if s.solver.Choose(edge.Guard, at.Node).IsNoValue() {
			continue
		}
		name := at.Key.Text()
		passed[name] = true
		if child.Parameters.Lookup(name) == nil {
			meant := s.diags.Suggest(name, declared.Keys())
			passed[meant] = true
			d := errorAt(at, at.Key, diag.NestedParameter, "%s has no parameter %s", file, diag.Quote(name))
			s.report(ifGuessed(edge, d.AWS(diag.AWSParametersUnknown, name).
				DidYouMean(meant, declared.Member(meant).Key.Span())))
		} else if id := s.firstResourceIn(at.Node); child.Transformed && id != "" && !warned && !edge.IsStackSet {
			warned = true
			d := errorAt(at, at.Node, diag.NestedChangeSet, "a change set that includes nested stacks fails here: "+
				"%s has %s, and %s is not known until %s exists", file, lang.LanguageExtensions, name, id)
			s.report(d.AsWarning().AWS(diag.AWSIntrinsicInChangeSet).Helpf(
				"create the change set without nested stacks, or nest the output of cfnx expand --keep-parameters"))
		}
	}
	var missing []string
	for _, p := range child.Parameters.Declared {
		if !passed[p.Name] && p.Attribute("Default") == nil {
			missing = append(missing, p.Name)
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		d := errorAt(r.Cursor, r.Key, diag.NestedParameter, "%s passes no value for %s, which %s needs",
			r.id, diag.List(missing, "and"), file)
		s.report(ifGuessed(edge, d.AWS(diag.AWSValuesMissing, strings.Join(missing, ", "))))
	}
}

// checkChildOutput checks an attribute of a nested stack, and reports whether the schema check can be skipped.
func (s *stack) checkChildOutput(u use, target *resource) (done bool) {
	child := target.child.Child
	outputs, file := child.Template.Get("Outputs"), child.Document.File.Name
	name, hasPrefix := strings.CutPrefix(u.Attribute, deploy.OutputPrefix)
	member := s.indexes.Member(outputs, name)
	s.borrowOutput(u.at, child, member.Key)
	switch output := member.Value; {
	case hasPrefix && output == nil && !child.Observed.MayMake(outputs, name):
		d := s.useError(u, diag.NestedOutput, "%s has no output %s", file, diag.Quote(name))
		s.report(ifGuessed(target.child, s.diags.SuggestKey(d, name, outputs)))
	case hasPrefix && u.within == nil && child.Conditions.IsOn(output) == logic.False:
		d := s.useError(u, diag.NestedOutput, "output %s of %s is switched off", name, file)
		s.report(ifGuessed(target.child, d.See(output.Get("Condition").Span(), "its condition")))
	case hasPrefix || output == nil:
	case target.schema == nil || !slices.Contains(target.schema.AttributeNames(), name):
		d := s.useError(u, diag.NestedOutput, "%s is an output of %s, and not an attribute", name, file)
		s.report(d.Helpf("write %s.Outputs.%s", target.id, name))
		return true
	}
	return false
}
