// Package eval is the one evaluator of CloudFormation's functions, for every command.
//
// Evaluating a node gives a node, which is one of four things:
//
//   - known: it has no function left in it;
//   - unknown: what is left of the expression, from which the reason can be read (see unknown.go);
//   - no value: a Ref to AWS::NoValue, which the list or map around it drops;
//   - failed: a tree.Failed, after the error has been reported. What depends on it fails silently.
package eval

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Policy says how much of a template gets rewritten.
type Policy uint8

const (
	// AsCloudFormation folds what the transform folds. An input that structure needs must be given.
	AsCloudFormation Policy = iota
	// Everything folds as far as the inputs allow; only a loop needs them.
	Everything
)

// Options configure an Evaluator.
type Options struct {
	Policy Policy
	// Transform is true to act as AWS::LanguageExtensions, and false to act as CloudFormation itself.
	// The two differ in their messages and in some special cases.
	Transform     bool
	RevealSecrets bool
	// IsListAttribute reports whether Fn::GetAtt gives a list. It may be nil.
	IsListAttribute func(resourceType, attribute string) bool
	// TakesMap, if set, reports whether a property takes a map as well as JSON text. An Fn::ToJsonString that is
	// the value of such a property then gives its argument.
	TakesMap func(resourceType string, property tree.Path) bool
	// Rewriter, if set, makes the parameters stay live.
	Rewriter Rewriter
	// Trace, if set, records each step of the evaluation.
	Trace *Trace
	// Observations, if set, records what each entry reads of the open inputs.
	Observations *Observations
}

// An Evaluator evaluates the expressions of one template with one set of inputs.
type Evaluator struct {
	Options
	Parameters *params.Set
	ctx        context.Context
	diags      *diag.Collector

	outline
	conditions *conditions

	position
	assumed *Assumption
	budget
	observer

	// tolerated counts the errors that became warnings because a deployment may never reach them.
	tolerated int
	// read lists the parameters whose values were asked for. isRead holds the same as a set.
	read              []*params.Parameter
	isRead            map[*params.Parameter]bool
	notedRetainExcept bool
}

// A position is where in the template the evaluator is.
type position struct {
	path  tree.Path
	loop  *tree.Iteration
	reach Reach
	// inArguments is set within a function's arguments, which have no path in the expanded template.
	inArguments bool
	inJSON      bool
	// inMapping is set within a list of Mappings, which must not look itself up.
	inMapping bool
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
func New(ctx context.Context, template *tree.Node, in *params.Set, options Options, diags *diag.Collector) *Evaluator {
	e := &Evaluator{
		Options: options, Parameters: in, ctx: ctx, diags: diags, isRead: map[*params.Parameter]bool{},
		outline:  outline{template: template, mappings: template.Get("Mappings")},
		position: position{path: make(tree.Path, 0, 16)}, budget: budget{parts: 1},
	}
	if e.Rewriter != nil {
		e.Rewriter.Attach(e)
	}
	if e.Observations != nil {
		e.Observations.Entries = make(map[*tree.Node]*EntryReads, template.Get("Resources").Len()+
			template.Get("Conditions").Len())
		e.Observations.Collections, e.skipped = map[*tree.Node][]Read{}, map[string]*EntryReads{}
		e.Observations.items, e.listedKeys = map[*tree.Node]openItem{}, map[listedKeys]bool{}
	}
	return e
}

// restore goes back to a position: defer e.restore(e.position).
func (e *Evaluator) restore(p position) { e.position = p }

func (e *Evaluator) origin(n *tree.Node) tree.Origin {
	return tree.Origin{Span: n.Span(), Loop: e.loop}
}

// Failed returns the placeholder for an expression whose error has been reported.
func (e *Evaluator) Failed(n *tree.Node) *tree.Node { return tree.NewFailed(e.origin(n)) }

// Value evaluates any node. A node with no function is returned as it is, so trees share it.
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

// object evaluates the members of map n, taking them from expanded, in which its loops are expanded.
// It drops the members that give nil or no value.
func (e *Evaluator) object(n, expanded *tree.Node, evaluate func(tree.Member) *tree.Node) *tree.Node {
	outside := e.position
	result := make([]tree.Member, 0, expanded.Len())
	e.begin(ContainerStep, nil, n)
	for _, member := range expanded.Members() {
		if e.exhausted {
			break
		}
		if loop := member.Key.Origin().Loop; loop != nil {
			e.loop = loop
		}
		e.enter(tree.Key(member.Name()))
		if !tree.IsLoop(member.Name()) { // a loop that is still here has failed
			e.begin(EntryStep, member.Key, member.Value)
			member.Value = e.end(evaluate(member))
		}
		e.position = outside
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
	// resources is the Resources section after its loops are expanded, before it is evaluated.
	resources *tree.Node

	indexes      tree.Indexes
	testedLists  map[string]bool
	mappingBytes *[256]bool
}

// writtenResource returns the key of a resource that no loop makes, or nil.
func (o *outline) writtenResource(id string) *tree.Node {
	return o.indexes.Member(o.indexes.Member(o.template, "Resources").Value, id).Key
}

// typeOf returns the type of a resource, or "".
func (o *outline) typeOf(id string) string {
	return o.indexes.Member(o.resources, id).Value.Get("Type").Text()
}

// testsItemsOf reports whether a condition reads the items of a list parameter, as a test for a blank list does.
func (o *outline) testsItemsOf(parameter string) bool {
	if o.testedLists == nil {
		o.testedLists = map[string]bool{}
		tree.Root(o.template.Get("Conditions")).Walk(func(c tree.Cursor) bool {
			if name, args := c.Node.Function(); (name == "Fn::Join" || name == "Fn::Select") && args.Len() == 2 {
				o.testedLists[args.Item(1).RefName()] = true
			}
			return true
		})
	}
	return o.testedLists[parameter]
}

// mappingsHold reports whether any value of any mapping has an ASCII character.
func (o *outline) mappingsHold(character rune) bool {
	if o.mappingBytes == nil {
		o.mappingBytes = new([256]bool)
		tree.Root(o.mappings).Walk(func(c tree.Cursor) bool {
			for _, b := range []byte(c.Node.Text()) {
				o.mappingBytes[b] = true
			}
			return true
		})
	}
	return o.mappingBytes[byte(character)]
}

// Report adds a diagnostic at the evaluator's position.
func (e *Evaluator) Report(d *diag.Diagnostic) {
	if e.exhausted || e.assumed.hasUsedSample() && d.Code() != diag.LimitExceeded {
		return
	}
	if e.assumed.revealsSecrets() && d.Code() != diag.LimitExceeded { // the message may quote a secret
		if d.Severity() != diag.Error {
			return
		}
		d = diag.Errorf(d.Code(), d.Span(), "this fails with the value of a NoEcho parameter").
			Helpf("--reveal-secrets shows why")
	}
	if !e.Transform && d.AWSText().IsFromTransform() {
		d = d.AWS("")
	}
	d = d.At(e.cursor())
	e.diags.Add(d)
	e.traceFault(d)
	e.nodes += reportCost
}

// Fail reports an error, and returns the placeholder for expression n.
func (e *Evaluator) Fail(d *diag.Diagnostic, n *tree.Node) *tree.Node {
	e.Report(d)
	return e.Failed(n)
}

// reportBug warns of something that only CloudFormation's own transform gets wrong.
func (e *Evaluator) reportBug(d *diag.Diagnostic) {
	if e.Transform && e.Rewriter == nil {
		e.Report(d)
	}
}

// malformed reports an error in how a function is written. It is an error even where no deployment reaches it.
func (e *Evaluator) malformed(n, at *tree.Node, format string, args ...any) *tree.Node {
	name := n.Members()[0].Name()
	d := diag.Errorf(diag.FunctionLayout, at.Span(), name+" "+format, args...)
	return e.Fail(d.AWS(diag.AWSFunctionLayout, name), n)
}

// fault reports an error that depends on values, so it counts only where a deployment reaches it.
// It returns left, the unfolded function, if a deployment may not reach it, and otherwise Failed.
// In an entry that is switched off, it warns only of blocking errors, on which the transform is known to fail.
func (e *Evaluator) fault(d *diag.Diagnostic, left *tree.Node) *tree.Node {
	failsAnyway := d.IsBlocking()
	d = d.Blocking(false)
	switch e.reach {
	case Reached:
		e.Report(d)
	case MaybeReached:
		const note = "this is an error if the condition around it, which the inputs do not decide, leads here"
		e.Report(d.AsPossibleError(note))
		e.tolerated++
		return left
	case Unreached:
		if failsAnyway {
			d = d.AsWarning().Blocking(d.Code() == diag.SelectOutOfRange).
				Rewordf("%s; the transform fails on this even though the entry is switched off", d.Message())
			e.reportBug(d.Helpf("wrap it in an Fn::If on the entry's own condition"))
		} else if e.Trace != nil {
			e.traceFault(d.AsNote().At(e.cursor()))
		}
	}
	return e.Failed(left)
}

// wrongArgument reports an argument whose value is of the wrong kind.
func (e *Evaluator) wrongArgument(left, written, value *tree.Node, role, want string) *tree.Node {
	name, _ := left.Function()
	if name == "" { // another argument has failed, and that is reported
		return left
	}
	found := value.Describe()
	if role == "index" && value.IsScalar() { // the value is wrong, not its kind
		found = diag.Quote(value.Text())
	}
	const format = "the %s of %s must be %s, and this is %s"
	d := diag.Errorf(diag.FunctionArgument, written.Span(), format, role, name, want, found)
	if p := e.Parameters.Lookup(written.RefName()); p != nil && !p.IsPseudo() {
		d = d.Helpf("parameter %s is a %s", p.Name, p.Type)
	}
	return e.fault(d.AWS(diag.AWSFunctionLayout, name), left)
}

func (e *Evaluator) cursor() tree.Cursor { return tree.Cursor{Path: e.path, Loop: e.loop} }
