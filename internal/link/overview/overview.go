// Package overview describes the stacks of a graph, with their children and imports, for `cfnx stacks`.
package overview

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/link"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
)

// A Stack is a template in one environment, or a nested stack. That of a stack set has what any instance has.
type Stack struct {
	Template    string `json:"template"`
	Environment string `json:"environment,omitempty"`
	// Account, Region and StackName are "" if they are not known, and if there are Instances.
	Account   string   `json:"account,omitempty"`
	Region    string   `json:"region,omitempty"`
	StackName string   `json:"stackName,omitempty"`
	Instances []string `json:"instances,omitempty"`

	// Resource is the logical id of a child. Conditional says that some inputs may switch it off.
	Resource    string `json:"resource,omitempty"`
	StackSet    bool   `json:"stackSet,omitempty"`
	Conditional bool   `json:"conditional,omitempty"`
	// Probable says that the child was found by the name of its file alone.
	Probable bool `json:"probable,omitempty"`

	Exports     []string `json:"exports,omitempty"`
	Imports     []Import `json:"imports,omitempty"`
	Children    []*Stack `json:"children,omitempty"`
	NotFollowed []Gap    `json:"notFollowed,omitempty"`
}

// An Import is the first use that a stack makes of a name. Stack is set for an Fn::GetStackOutput.
type Import struct {
	Name  string `json:"name"`
	Stack string `json:"stack,omitempty"`
	// Link is "sure", "probable", "ambiguous", "elsewhere" or "unknown". From is empty for the last two.
	Link string   `json:"link"`
	From []Source `json:"from,omitempty"`
	// Conditional says that some inputs switch every use of the name off.
	Conditional bool   `json:"conditional,omitempty"`
	File        string `json:"file"`
	Line        int    `json:"line"`
}

// The values of Link.
const (
	sure      = "sure"
	probable  = "probable"
	ambiguous = "ambiguous"
	elsewhere = "elsewhere"
	unknown   = "unknown"
)

// A Source is an output of a stack. For a nested stack, Nested has the logical ids from the template Root.
type Source struct {
	Template    string   `json:"template"`
	Environment string   `json:"environment,omitempty"`
	Root        string   `json:"root,omitempty"`
	Nested      []string `json:"nested,omitempty"`
	Output      string   `json:"output"`
}

// A Gap is something that could not be followed. Resource is set if that is a nested stack.
type Gap struct {
	Resource string `json:"resource,omitempty"`
	Reason   string `json:"reason"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// A builder describes the stacks that package link has read.
type builder struct {
	graph *deploy.Graph
	links map[*link.Use]link.Link
	// sources has the result of sourcesOf for each slice of offers, by the address of its first item.
	sources map[**link.Offer][]Source
}

// Of expands the deployments of a graph, and describes those that are not only children of others.
func Of(ctx context.Context, g *deploy.Graph) (stacks []*Stack) {
	if diag.HasErrors(g.Problems) { // without its project file, a template's inputs are not known
		return nil
	}
	records := link.ExpandAll(ctx, g, "reading")
	b := builder{g, map[*link.Use]link.Link{}, map[**link.Offer][]Source{}}
	for _, l := range link.Resolve(records) {
		b.links[l.Use] = l
	}
	setOf := func(r *link.Stack) [2]any { return [2]any{r.Source, r.Environment} }
	for _, instances := range lists.GroupBy(records, setOf) {
		s := b.stackOf(instances)
		s.Environment = instances[0].Environment
		for _, r := range instances {
			if r.Instance != "" {
				s.Instances = append(s.Instances, r.Instance)
			} else {
				s.Account, s.Region, s.StackName = r.Settings.AccountID, r.Settings.Region, r.Settings.StackName
			}
		}
		stacks = append(stacks, s)
	}
	return stacks
}

// stackOf describes the instances of one stack together.
func (b *builder) stackOf(instances []*link.Stack) *Stack {
	s := &Stack{Template: nameOf(instances[0])}
	var all link.Stack
	for _, r := range instances {
		all.Offers, all.Uses = append(all.Offers, r.Offers...), append(all.Uses, r.Uses...)
		all.Gaps, all.Children = append(all.Gaps, r.Gaps...), append(all.Children, r.Children...)
	}
	exports := lists.Filter(all.Offers, func(o *link.Offer) bool { return o.Kind == link.Export })
	s.Exports = lists.Distinct(lists.Map(exports, func(o *link.Offer) string { return o.Name.Text }))

	importKey := func(i Import) [3]string { return [3]string{i.Name, i.Stack, i.Link} }
	for _, same := range lists.GroupBy(lists.Map(all.Uses, b.importOf), importKey) {
		same[0].Conditional = !slices.ContainsFunc(same, func(i Import) bool { return !i.Conditional })
		s.Imports = append(s.Imports, same[0])
	}
	gapKey := func(g Gap) Gap { return Gap{Resource: g.Resource, File: g.File, Line: g.Line} }
	for _, same := range lists.GroupBy(lists.Map(all.Gaps, b.gapOf), gapKey) {
		s.NotFollowed = append(s.NotFollowed, same[0])
	}
	childKey := func(c *link.Stack) [2]string { return [2]string{c.Resource, c.Source.Name} }
	for _, same := range lists.GroupBy(all.Children, childKey) {
		child, c := b.stackOf(same), same[0]
		child.Resource, child.StackSet = c.Resource, c.IsStackSet
		child.Conditional, child.Probable = c.IsConditional && !c.Outer.IsConditional, c.IsGuess && !c.Outer.IsGuess
		s.Children = append(s.Children, child)
	}
	return s
}

func (b *builder) gapOf(gap link.Gap) Gap {
	reason := b.graph.Secrets.Diagnostics([]*diag.Diagnostic{gap.Reason})[0]
	file, line := placeOf(reason.Span())
	return Gap{gap.Resource, reason.Message(), file, line}
}

func nameOf(s *link.Stack) string { return filepath.ToSlash(s.Source.Name) }

func placeOf(span source.Span) (file string, line int) {
	if span.File == nil {
		return "", 0
	}
	return filepath.ToSlash(span.FileName()), span.Line()
}

func (b *builder) importOf(u *link.Use) Import {
	l := b.links[u]
	imported := Import{Name: l.Name.Text, Stack: l.StackName.Text, Conditional: l.IsConditional}
	imported.File, imported.Line = placeOf(l.Span)
	switch {
	case l.IsAmbiguous:
		imported.Link, imported.From = ambiguous, b.sourcesOf(l.Alternatives)
	case l.IsProbable:
		imported.Link, imported.From = probable, b.sourcesOf(l.Offers)
	case l.Offers != nil:
		imported.Link, imported.From = sure, b.sourcesOf(l.Offers)
	case l.Name.IsOpaque():
		imported.Link = unknown
	default:
		imported.Link = elsewhere
	}
	return imported
}

// sourcesOf describes offers without their instances. It does so once for a slice that links share.
func (b *builder) sourcesOf(offers []*link.Offer) []Source {
	if b.sources[&offers[0]] != nil {
		return b.sources[&offers[0]]
	}
	var sources []Source
	for i, o := range offers {
		if earlier := offers[max(0, i-1)]; i > 0 && o.Stack.InSameSet(earlier.Stack.Deployment) &&
			o.Stack.Instance != earlier.Stack.Instance {
			continue
		}
		s := Source{Template: nameOf(o.Stack), Environment: o.Stack.Environment, Output: o.Entry()}
		if o.Stack.Outer != nil {
			s.Root, s.Nested = nameOf(o.Stack.Root()), o.Stack.Path()
		}
		sources = append(sources, s)
	}
	b.sources[&offers[0]] = slices.Clip(sources)
	return b.sources[&offers[0]]
}
