package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

func (s *stack) checkNestedStacks() {
	for _, edge := range s.Nested {
		for _, d := range Findings(edge.Problems) {
			s.report(d)
		}
		if r := s.byID[edge.Resource]; edge.Child != nil && r != nil {
			s.checkChild(r, edge)
		}
	}
}

func (s *stack) checkChild(r *resource, edge *deploy.Edge) {
	nested := checkStack(s.ctx, edge.Child, s.schemas)
	s.err = cmp.Or(nested.err, s.err)
	for _, d := range Findings(diag.Fold(nested.diagnostics())) {
		if d.Code() == diag.ParameterUnknown {
			continue // checkChildParameters reports it as an error
		}
		if d.Code() == diag.ValueNeeded {
			d = d.AsWarning().Helpf("cfnx cannot tell what the parent passes, so what depends on it is not checked")
		}
		if len(d.Details()) < mostLinks {
			d = d.Detail("in", "the nested stack "+r.id()+" ("+edge.Location.Node.Span().From(d.Span())+")")
		}
		s.diags.Add(d)
	}
	if nested.byID == nil || nested.pending.macro != "" {
		return
	}
	s.checkChildParameters(r, edge.Arguments, nested, edge.Guard)
	// If a condition chooses the template, it is not known which outputs there are.
	if outputs := nested.Template.Get("Outputs"); !edge.Location.Path.HasKey("Fn::If") && !lang.IsUnfinished(outputs) {
		r.child = &child{edge.Child, tree.NewIndex(outputs)}
	}
	for _, c := range nested.names.sure {
		c.owner = r.id() + "." + c.owner
		if c.extent == literal {
			s.take(c, edge.Guard)
		}
	}
}

// A child is a nested stack whose outputs are known.
type child struct {
	*deploy.Expansion
	outputs *tree.Index
}

func (s *stack) checkChildParameters(r *resource, arguments tree.Cursor, nested *stack, within *logic.Guard) {
	declared, file := nested.Template.Get("Parameters"), nested.Document.File.Name
	if arguments.Node != nil && !arguments.Node.IsData() || lang.IsUnfinished(arguments.Node) || lang.IsUnfinished(declared) {
		return
	}
	passed, warned := map[string]bool{}, false
	for at := range members(arguments) {
		if s.solver.Choose(within, at.Node).IsNoValue() {
			continue
		}
		name := at.Key.Text()
		passed[name] = true
		if nested.Parameters.Lookup(name) == nil {
			d := diag.Errorf(diag.NestedParameter, at.Key.Span(), "%s has no parameter %s", file, diag.Quote(name)).At(at).
				AWS(diag.AWSParametersUnknown, name)
			meant := s.diags.Suggest(name, declared.Keys())
			passed[meant] = true
			s.report(d.DidYouMean(meant, declared.Member(meant).Key.Span()))
		} else if id := s.firstResourceIn(at.Node); nested.Transformed && id != "" && !warned {
			warned = true
			s.report(diag.Warningf(diag.NestedChangeSet, at.Node.Span(), "a change set that includes nested stacks fails here: %s has %s, and %s is not known until %s exists",
				file, lang.LanguageExtensions, name, id).At(at).
				Helpf("create the change set without nested stacks, or nest the output of cfnx expand --keep-parameters").
				AWS(diag.AWSIntrinsicInChangeSet))
		}
	}
	missing := map[string]bool{}
	for _, p := range nested.Parameters.Declared {
		if !passed[p.Name] && p.Attribute("Default") == nil {
			missing[p.Name] = true
		}
	}
	if names := slices.Sorted(maps.Keys(missing)); len(names) > 0 {
		s.report(diag.Errorf(diag.NestedParameter, r.Key.Span(), "%s passes no value for %s, which %s needs", r.id(), diag.List(names, "and"), file).
			At(r.Cursor).AWS(diag.AWSValuesMissing, strings.Join(names, ", ")))
	}
}

func (s *stack) checkChildOutput(at tree.Cursor, reference tree.Reference, target *resource, name string, within *logic.Guard) {
	c := target.child
	d := diag.Errorf(diag.NestedOutput, s.spanOf(at.Node, reference), "%s has no output %s", c.Document.File.Name, diag.Quote(name)).At(at)
	switch output := c.outputs.Member(name); {
	case output.Key == nil:
		meant := s.diags.Suggest(name, tree.Names(c.outputs.Members()))
		s.report(d.DidYouMean(meant, c.outputs.Member(meant).Key.Span()))
	case c.Conditions.IsOn(output.Value) == logic.False && within == nil:
		d = d.Rewordf("output %s of %s is switched off", name, c.Document.File.Name)
		s.report(d.See(output.Value.Get("Condition").Span(), "its condition"))
	}
}
