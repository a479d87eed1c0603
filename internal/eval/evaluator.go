// Package eval is the one evaluator of CloudFormation's functions, for every command.
//
// Evaluating a node gives a node, which is one of four things:
//
//   - known: it has no function left in it;
//   - unknown: what is left of the expression, from which the reason can be read (see unknown.go);
//   - no value: a Ref to AWS::NoValue, which the list or map around it drops;
//   - failed: a tree.Failed, after the fault has been reported. What depends on it fails silently.
package eval

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Policy says how much of a template gets rewritten.
type Policy uint8

const (
	// AsService folds what the transform folds. An input that structure needs must be given.
	AsService Policy = iota
	// Everything folds as far as the inputs allow; only a loop needs them.
	Everything
)

// Options configure an Evaluator.
type Options struct {
	Policy Policy
	// Transform says that the evaluation stands for AWS::LanguageExtensions rather than for the
	// plain engine. That decides whose messages and quirks apply.
	Transform     bool
	RevealSecrets bool
	// IsListAttribute reports whether Fn::GetAtt gives a list. It may be nil.
	IsListAttribute func(resourceType, attribute string) bool
	// Rewriter, if set, makes the parameters stay live.
	Rewriter Rewriter
	// Trace, if set, records each step of the evaluation.
	Trace *Trace
}

// An Evaluator evaluates the expressions of one template with one set of inputs.
type Evaluator struct {
	Options
	Parameters *params.Set
	ctx        context.Context
	diags      *diag.Collector

	outline
	conditions *conditions

	// Where the evaluator is, what it takes as settled there, and how much it has done.
	place
	assumed *Assumption
	budget

	findings
}

// findings are what an evaluation has come across so far.
type findings struct {
	// tolerated counts the faults that were let pass because they may never be reached.
	tolerated int
	// read lists the parameters whose values were asked for, and isRead holds the same.
	read              []*params.Parameter
	isRead            map[*params.Parameter]bool
	notedRetainExcept bool
}

// A place is where in the template the evaluator is.
type place struct {
	path  tree.Path
	loop  *tree.Iteration
	reach Reach
	// inArguments is set within a function's arguments, which have no path in the expanded template.
	inArguments bool
	inJSON      bool
}

// A Reach says whether a deployment will get to an expression.
type Reach uint8

const (
	// Reached is evaluated by every deployment.
	Reached Reach = iota
	// MaybeReached is under a condition that cannot be decided.
	MaybeReached
	// Unreached is in an entry whose condition is false.
	Unreached
)

// New returns an Evaluator for a template. Once ctx ends, everything that it evaluates fails at once.
func New(ctx context.Context, template *tree.Node, inputs *params.Set, options Options, diags *diag.Collector) *Evaluator {
	e := &Evaluator{
		Options: options, Parameters: inputs, ctx: ctx, diags: diags,
		outline: outline{template: template, mappings: template.Get("Mappings")},
		place:   place{path: make(tree.Path, 0, 16)},
	}
	if e.Rewriter != nil {
		e.Rewriter.Attach(e)
	}
	return e
}

// restore goes back to a place: defer e.restore(e.place).
func (e *Evaluator) restore(p place) { e.place = p }

func (e *Evaluator) origin(n *tree.Node) tree.Origin {
	return tree.Origin{Span: n.Span(), Loop: e.loop}
}

// Failed returns the placeholder for an expression whose fault has been reported.
func (e *Evaluator) Failed(n *tree.Node) *tree.Node { return tree.NewFailed(e.origin(n)) }

// Value evaluates any node. What holds no function is returned as it is, and so is shared.
func (e *Evaluator) Value(n *tree.Node) *tree.Node {
	switch {
	case !n.HasFunction():
		return n
	case !e.spend(n, 1, 0) || !e.Search(n, n.Len()):
		return e.Failed(n)
	case n.IsFunction():
		return e.function(n)
	case n.Kind() == tree.List:
		return e.Bounded(e.list(n))
	}
	return e.object(n, e.expandLoops(n, ""), func(member tree.Member) *tree.Node {
		if member.Name() == tree.MacroKey {
			return member.Value
		}
		return e.Value(member.Value)
	})
}

func (e *Evaluator) enter(step tree.Step) {
	if !e.inArguments {
		e.path = append(e.path, step)
	}
}

func (e *Evaluator) list(n *tree.Node) *tree.Node {
	outside, kept := e.path, 0
	e.begin(ContainerStep, nil, n)
	return e.end(tree.Rewrite(n, func(_ tree.Step, item *tree.Node) *tree.Node {
		e.enter(tree.Item(kept))
		e.begin(EntryStep, nil, item)
		item = e.end(e.Value(item))
		e.path = outside
		if item.IsNoValue() {
			return nil
		}
		kept++
		return item
	}))
}

// object evaluates the members of n, each in its own place. It drops those that give nil or no value.
func (e *Evaluator) object(n *tree.Node, members []tree.Member, evaluate func(tree.Member) *tree.Node) *tree.Node {
	outside := e.place
	result := make([]tree.Member, 0, len(members))
	e.begin(ContainerStep, nil, n)
	for _, member := range members {
		if e.exhausted {
			break
		}
		if loop := member.Key.Origin().Loop; loop != nil {
			e.loop = loop
		}
		e.enter(tree.Key(member.Name()))
		if !tree.IsLoop(member.Name()) { // one that is still here has failed
			e.begin(EntryStep, member.Key, member.Value)
			member.Value = e.end(evaluate(member))
		}
		e.place = outside
		if member.Value != nil && !member.Value.IsNoValue() {
			result = append(result, member)
		}
	}
	switch {
	case e.exhausted:
		return e.end(e.Failed(n))
	case slices.Equal(result, n.Members()):
		return e.end(n)
	}
	return e.end(e.Bounded(tree.NewMap(result, e.origin(n))))
}

// Argument evaluates an argument of a function.
func (e *Evaluator) Argument(n *tree.Node) *tree.Node {
	outside := e.inArguments
	e.inArguments = true
	n = e.Value(n)
	e.inArguments = outside
	return n
}

// An outline answers questions about the template as it is written. It builds each index when that is first needed.
type outline struct {
	template, mappings *tree.Node
	// resources are the section's members after their loops are expanded, before they are evaluated.
	resources []tree.Member

	indexes       tree.Indexes
	resourceIndex *tree.Index
	tested        map[string]bool
	held          map[rune]bool
}

// writtenResource returns the key of a resource that no loop makes, or nil.
func (o *outline) writtenResource(id string) *tree.Node {
	return o.indexes.Member(o.indexes.Member(o.template, "Resources").Value, id).Key
}

// typeOf returns the type of a resource, or "".
func (o *outline) typeOf(resource string) string {
	if o.resources == nil {
		return ""
	}
	if o.resourceIndex == nil {
		o.resourceIndex = tree.NewIndex(tree.NewMap(o.resources, tree.Origin{}))
	}
	return o.resourceIndex.Get(resource).Get("Type").Text()
}

// testsItemsOf reports whether a condition looks at the items of a list parameter, as one that tells a blank list does.
func (o *outline) testsItemsOf(parameter string) bool {
	if o.tested == nil {
		o.tested = map[string]bool{}
		tree.Root(o.template.Get("Conditions")).Walk(func(c tree.Cursor) bool {
			if name, argument := c.Node.Function(); (name == "Fn::Join" || name == "Fn::Select") && len(argument.Items()) == 2 {
				o.tested[argument.Items()[1].RefName()] = true
			}
			return true
		})
	}
	return o.tested[parameter]
}

// mappingsHold reports whether any value of any mapping has a character.
func (o *outline) mappingsHold(character rune) bool {
	if o.held == nil {
		o.held = map[rune]bool{}
	}
	if _, known := o.held[character]; !known {
		found := false
		tree.Root(o.mappings).Walk(func(c tree.Cursor) bool {
			found = found || strings.ContainsRune(c.Node.Text(), character)
			return !found
		})
		o.held[character] = found
	}
	return o.held[character]
}
