package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Level is one stack of an application, with the way to it from the stack at the top.
type Level struct {
	// Expansion is empty if Unreached is set.
	*Expansion
	// Outer is the parent, and Resource is the entry that deploys the stack there. They are zero at the top.
	Outer    *Level
	Resource tree.Cursor
	// Inner are its nested stacks, also those that are switched off or were not found.
	Inner []*Level
	// Unreached says why the stack was not expanded.
	Unreached *diag.Diagnostic

	edges []*Edge
}

// Levels returns the stack at the top of an expansion that ExpandNested made.
func (x *Expansion) Levels() *Level { return (&Level{Expansion: x}).withInner() }

func (l *Level) withInner() *Level {
	edges := map[string][]*Edge{}
	for _, edge := range l.Nested {
		edges[edge.Resource] = append(edges[edge.Resource], edge)
	}
	for _, member := range l.Template.Get("Resources").Members() {
		if TemplateProperty(member.Value) == "" {
			continue
		}
		inner := &Level{Outer: l, edges: edges[member.Name()]}
		inner.Resource = tree.Cursor{Path: tree.PathOf("Resources")}.Into(member)
		if inner.Unreached = inner.obstacle(); inner.Unreached == nil {
			inner.Expansion = inner.edges[0].Child
		} else {
			inner.Expansion = &Expansion{Deployment: l.Deployment, Result: &engine.Result{}}
		}
		l.Inner = append(l.Inner, inner.withInner())
	}
	return l
}

// obstacle returns the reason why no one template is known for a nested stack, or nil.
func (l *Level) obstacle() *diag.Diagnostic {
	because := func(at *tree.Node, format string, args ...any) *diag.Diagnostic {
		return diag.Errorf(diag.NestedTemplate, at.Span(), "the nested stack %s %s", l.Name(),
			fmt.Sprintf(format, args...)).At(l.Resource)
	}
	const giveInputs = "give the inputs for which it is deployed; cfnx explain --path Conditions.%s tells which matter"
	address := l.Address()
	switch condition := l.Resource.Node.Get("Condition"); {
	case l.Outer.Conditions.IsOn(l.Resource.Node) == logic.False:
		return because(condition, "is switched off: its condition %s is false", condition.Text()).
			Helpf(giveInputs, condition.Text())
	case address == nil:
		return because(l.Resource.Key, "has no %s", TemplateProperty(l.Resource.Node))
	case l.edges == nil:
		return because(l.Resource.Key, "is not followed: the stacks before it are too many or too large")
	case len(l.edges) > 1:
		name, _, _ := address.If()
		return because(address, "has %d templates, and the inputs do not decide between them", len(l.edges)).
			Helpf(giveInputs, name)
	case l.edges[0].Child != nil:
		return nil
	case len(l.edges[0].Problems) > 0:
		problems := l.edges[0].Problems
		return problems[max(0, slices.IndexFunc(problems, (*diag.Diagnostic).StopsDeployment))].AsError()
	}
	return because(l.edges[0].Location.Node, "is not followed: its address has an error, or leads back to a parent")
}

// ID returns the logical id of the stack in its parent.
func (l *Level) ID() string { return l.Resource.Key.Text() }

// Name returns the logical ids from the top, with slashes between them.
func (l *Level) Name() string {
	if l.Outer == nil || l.Outer.Outer == nil {
		return l.ID()
	}
	return l.Outer.Name() + "/" + l.ID()
}

// All returns the stack and its nested stacks at any depth, each before its own.
func (l *Level) All() []*Level {
	all := []*Level{l}
	for _, inner := range l.Inner {
		all = append(all, inner.All()...)
	}
	return all
}

// Top returns the stack that has no parent.
func (l *Level) Top() *Level {
	for l.Outer != nil {
		l = l.Outer
	}
	return l
}

// Descend returns the nested stack that a name such as "Network/Subnets" leads to, with the problems on the way that
// bear on it. If those hold an error, there is no stack. The error is a name that leads nowhere.
func (l *Level) Descend(name string) (inner *Level, problems []*diag.Diagnostic, err error) {
	ids := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	if len(ids) == 0 && name != "" {
		return nil, nil, errors.New("--nested takes logical ids with slashes between them, as in Network/Subnets")
	}
	for _, id := range ids {
		at := slices.IndexFunc(l.Inner, func(inner *Level) bool { return inner.ID() == id })
		isSound := at >= 0 && !l.Inner[at].Resource.Node.HasFailure()
		isLost := !isSound && (l.Template == nil || l.Template.HasFailure())
		for _, d := range l.Advise(l.Diagnostics()) {
			if d.Code() == diag.ParameterUnknown && d.Span().File == nil && d.Help() == "" {
				d = d.Helpf("-p is for %s, which gives its nested stacks their values", l.Deployment.Source.File.Name)
			}
			isInput := d.Code() == diag.ParameterUnknown || d.Code() == diag.ParameterConstraint
			if isInput || isLost && d.Severity() == diag.Error {
				problems = append(problems, d)
			}
		}
		switch {
		case diag.HasErrors(problems):
			return nil, problems, nil
		case at < 0:
			return nil, nil, l.lacks(id)
		case l.Inner[at].Document == nil:
			return nil, append(problems, l.Inner[at].Unreached), nil
		}
		l = l.Inner[at]
	}
	return l, problems, nil
}

// lacks returns the error for a logical id that is not one of a stack's nested stacks.
func (l *Level) lacks(id string) error {
	var ids, elsewhere []string
	for _, inner := range l.Inner {
		ids = append(ids, inner.ID())
	}
	for _, other := range l.Top().All()[1:] {
		if other.ID() == id {
			elsewhere = append(elsewhere, other.Name())
		}
	}
	problem := fmt.Sprintf("%s has no nested stack %s", l.Deployment.Source.File.Name, diag.Quote(id))
	if kind := l.Template.Get("Resources").Get(id).Get("Type").Text(); kind != "" {
		problem += ", which is of type " + kind
	}
	switch meant := diag.Closest(id, slices.Values(ids)); {
	case elsewhere != nil:
		return fmt.Errorf("%s; did you mean %s?", problem, diag.List(elsewhere, "or"))
	case meant != "":
		return fmt.Errorf("%s; did you mean %s?", problem, strings.TrimPrefix(l.Name()+"/"+meant, "/"))
	case ids != nil:
		return fmt.Errorf("%s; with these inputs it has %s", problem, diag.List(ids, "and"))
	}
	return fmt.Errorf("%s; with these inputs it has none", problem)
}

// Descend returns the graph of a nested stack of each deployment, and the first of those stacks. It leaves out
// the instances of a stack set that lack it, unless all do. The rest is as for Level.Descend.
func (g *Graph) Descend(ctx context.Context, name string) (*Graph, *Level, []*diag.Diagnostic, error) {
	var first *Level
	var problems []*diag.Diagnostic
	var err error
	isFault := func(d *diag.Diagnostic) bool { return d.Severity() == diag.Error && d.Code() != diag.NestedTemplate }
	inner := &Graph{Snapshot: g.Snapshot, Problems: g.Problems}
	for i, d := range g.Deployments {
		level, found, failure := d.ExpandNested(ctx, nil).Levels().Descend(name)
		if i == 0 || first == nil && level != nil {
			first, problems, err = level, found, failure
		}
		if level != nil {
			inner.Deployments = append(inner.Deployments, level.Deployment)
		} else if slices.ContainsFunc(found, isFault) {
			return nil, nil, found, nil
		}
	}
	return inner, first, problems, err
}

// Passed returns what the parent passes for a parameter. It has no node if that is nothing.
func (l *Level) Passed(p *params.Parameter) tree.Cursor {
	if l.Outer == nil || p.IsPseudo() {
		return tree.Cursor{}
	}
	if arguments := l.edges[0].Arguments; arguments.Node.IsFunction() {
		return arguments
	} else if argument, found := arguments.Step(tree.Key(p.Name)); found {
		return argument
	}
	return tree.Cursor{}
}

// Flags returns those that would give a parameter the value that it lacks. The flags are for the stack at the top,
// so a nested stack's parameter has those of the inputs from which it is made.
func (l *Level) Flags(p *params.Parameter) (flags []string) {
	switch {
	case p.Flag != "" && (l.Outer == nil || p.IsSSM && p.Source != params.NoSource):
		return []string{p.Flag}
	case p.IsPseudo() && l.Outer != nil && p.Name != "AWS::StackName" && !l.edges[0].IsStackSet:
		return l.Outer.Flags(p)
	}
	for reference := range l.Passed(p).Node.AllReferences() {
		switch outer := l.Outer.Parameters.Lookup(reference.Name); {
		case outer == nil:
		case outer.Secret && !l.Deployment.Settings.RevealSecrets:
			flags = append(flags, "--reveal-secrets")
		case !outer.Known():
			flags = append(flags, l.Outer.Flags(outer)...)
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// Advise rewords the diagnostics of a nested stack, which speak as if the user gave the values of its parameters.
func (l *Level) Advise(diagnostics []*diag.Diagnostic) []*diag.Diagnostic {
	if l.Outer == nil || l.Parameters == nil || len(diagnostics) == 0 {
		return diagnostics
	}
	pairs := []string{
		"from a parameter file", "from the parent",
		"--stack-name", "a parameter in place of AWS::StackName",
	}
	for _, p := range l.Parameters.Declared {
		advice := diag.List(l.Flags(p), "and")
		if advice == "" {
			advice = "a fixed value for " + p.Name + " (at " + l.Resource.Key.Span().String() + ")"
		}
		pairs = append(pairs, p.Flag, advice)
	}
	reword, advised := strings.NewReplacer(pairs...).Replace, make([]*diag.Diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		advised[i] = d.Redacted(reword, nil)
	}
	return advised
}
