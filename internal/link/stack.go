// Package link finds what ties stacks together: it links Fn::ImportValue to exports, and Fn::GetStackOutput to outputs.
//
// Read turns an expansion into a small record of what a stack offers and uses. Resolve links the uses of some stacks
// to their offers, and FindImporters looks for uses in a whole project.
package link

import (
	"iter"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Stack is what one deployment offers to other stacks and uses of them. It holds no expanded template.
type Stack struct {
	*deploy.Deployment
	// Outer is the stack that deploys this one through its resource Resource, or nil.
	Outer    *Stack
	Resource string
	// IsStackSet says that the resource is a stack set. IsConditional says that some inputs may switch it off.
	IsStackSet, IsConditional bool
	// IsGuess says that this stack, or one around it, was found by the name of its file alone.
	IsGuess bool

	Children []*Stack
	Offers   []*Offer
	Uses     []*Use
	// Gaps are the parts that could not be followed. IsPartial says that the stack may have more offers and uses.
	Gaps      []Gap
	IsPartial bool

	// Replaces is for FindImporters: the snapshot's deployment that this is a version of, if that has another file.
	Replaces *deploy.Deployment

	// top is the stack that is deployed together with this one and has no parent in the same account and region.
	top *Stack
	id  identity
	// waits has the resources that each resource refers to, if the stack has children.
	waits map[string][]string
}

// An identity is the same for a deployment in every version of the files.
type identity struct{ template, environment, instance, nesting string }

// A Gap is something that hides a part of a stack. Resource is "" unless that part is a nested stack.
type Gap struct {
	Resource string
	Reason   *diag.Diagnostic
}

// A Site is a place in a stack.
type Site struct {
	Stack *Stack
	// At has the path in the expanded template, which starts with a section and a logical id. It has no nodes.
	At   tree.Cursor
	Span source.Span
	// IsConditional says that it is there only for some values of the inputs that are open or not known.
	IsConditional bool
}

// Entry returns the logical id of the resource or the output.
func (s Site) Entry() string { return s.At.Path[1].Key }

// A Kind is a way for one stack to use a value of another.
type Kind uint8

const (
	// Export is Fn::ImportValue of an export. CloudFormation refuses to change or remove one that is in use.
	Export Kind = iota
	// Output is Fn::GetStackOutput of an output. Nothing protects it.
	Output
)

// An Offer is an output, or the export of one. An output with an export is two offers.
type Offer struct {
	Site
	Kind Kind
	Name Name
}

// A Use is an Fn::ImportValue or an Fn::GetStackOutput.
type Use struct {
	Site
	Kind Kind
	// Name is that of the export or the output. StackName is set for an output.
	Name, StackName Name

	// from is where it looks. isElsewhere says that it names a region or a role.
	from        address
	isElsewhere bool
}

func (s *Stack) address() address { return address{s.Settings.AccountID, s.Settings.Region} }

// Top returns the stack that this one is nested in at any depth, or the stack itself. It does not leave a stack set.
func (s *Stack) Top() *Stack { return s.top }

// Root returns the stack that deploys this one at any depth, or the stack itself.
func (s *Stack) Root() *Stack {
	for s.Outer != nil {
		s = s.Outer
	}
	return s
}

// Label names the stack for a message, as in "app.yaml > Network (prod, 111122223333/eu-west-1)".
func (s *Stack) Label() string {
	path := ""
	for ; s.Outer != nil; s = s.Outer {
		path = " > " + s.Resource + path
	}
	switch path = s.Source.Name + path; {
	case s.Environment != "" && s.Instance != "":
		return path + " (" + s.Environment + ", " + s.Instance + ")"
	case s.Environment+s.Instance != "":
		return path + " (" + s.Environment + s.Instance + ")"
	}
	return path
}

// All yields some stacks and those that they deploy, at any depth.
func All(stacks ...*Stack) iter.Seq[*Stack] {
	return func(yield func(*Stack) bool) { visit(stacks, yield) }
}

func visit(stacks []*Stack, yield func(*Stack) bool) bool {
	for _, s := range stacks {
		if !yield(s) || !visit(s.Children, yield) {
			return false
		}
	}
	return true
}

// WaitsFor returns the resources that are made before one of the stack's resources. The stack must have children.
func (s *Stack) WaitsFor(resource string) map[string]bool {
	earlier := map[string]bool{}
	for queue := []string{resource}; len(queue) > 0; queue = queue[1:] {
		for _, id := range s.waits[queue[0]] {
			if !earlier[id] {
				earlier[id], queue = true, append(queue, id)
			}
		}
	}
	return earlier
}

// Roots drops each stack that is only a child of another of the stacks.
func Roots(stacks []*Stack) []*Stack {
	return slices.DeleteFunc(slices.Clone(stacks), deploy.LeftToParents(stacks, func(s *Stack) deploy.Nester {
		n := deploy.Nester{Path: s.id.template, Environment: s.Environment}
		for child := range All(s.Children...) {
			n.Nested = append(n.Nested, child.id.template)
		}
		return n
	}))
}

// pathOf tells templates apart. It goes by the name, since a stack set's TemplateBody has the path of its parent.
func pathOf(d *deploy.Deployment) string { return d.Project.Absolute(d.Source.Name) }
