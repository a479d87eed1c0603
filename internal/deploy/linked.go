package deploy

import (
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// OutputPrefix starts the attributes of a nested stack that are its outputs.
const OutputPrefix = "Outputs."

// toParent is the step up in the path of a name. It has no dot, since that starts an attribute.
const toParent = "<parent>"

// sharedNames mean the same in a stack and in its nested stacks. The last two do not in a stack set.
var sharedNames = [...]string{
	tree.NoValue, instance, "AWS::Partition", "AWS::URLSuffix", "AWS::Region", "AWS::AccountId",
}

// maxPassedSize keeps stacks that each repeat a value from multiplying it. A larger one is passed on as unknown.
// CloudFormation's quota on a parameter is a quarter of this.
const maxPassedSize = 16 << 10

// Linked returns an expression of the expansion with what other stacks give it put in: the values that its parent
// passes, and the outputs of its nested stacks. A name of another stack is then a path from this one, as in
// <parent>/Bucket or Data/Table; see Owner.
func (x *Expansion) Linked(n *tree.Node) *tree.Node {
	if !x.hasLinks() {
		return n
	}
	x.linking.Lock()
	defer x.linking.Unlock()
	return x.link(n)
}

func (x *Expansion) link(n *tree.Node) *tree.Node {
	if !x.hasLinks() {
		return n
	}
	for reference := range n.AllReferences() { // most expressions have none, and this costs less than rewriting
		if x.valueFromOutside(reference) != nil {
			return tree.Substitute(x.withKnownValues(n), x.valueFromOutside)
		}
	}
	return n
}

// LinkedReferences returns those that Linked would give, for each branch of an expression that is not evaluated yet.
func (x *Expansion) LinkedReferences(n *tree.Node) (references []tree.Reference) {
	if !x.hasLinks() {
		return slices.Collect(n.AllReferences())
	}
	x.linking.Lock()
	defer x.linking.Unlock()
	for reference := range n.AllReferences() {
		if value := x.valueFromOutside(reference); value != nil {
			references = slices.AppendSeq(references, value.AllReferences())
		} else {
			references = append(references, reference)
		}
	}
	return references
}

// LinkedTemplate returns the template with each entry that can refer to other stacks linked.
func (x *Expansion) LinkedTemplate() *tree.Node {
	if !x.hasLinks() {
		return x.Template
	}
	return tree.Rewrite(x.Template, func(section tree.Step, entries *tree.Node) *tree.Node {
		if section.Key != "Resources" && section.Key != "Outputs" && section.Key != "Globals" {
			return entries
		}
		keys := tree.NewIndex(entries)
		return tree.Rewrite(entries, func(id tree.Step, entry *tree.Node) *tree.Node {
			if x.isSkipped(keys.Member(id.Key).Key) { // it must stay as it is written, with every branch
				return entry
			}
			return x.Linked(entry)
		})
	})
}

func (x *Expansion) hasLinks() bool {
	isUnknown := func(p *params.Parameter) bool { return p.Value == nil }
	return len(x.children) > 0 ||
		x.passed.parent != nil && x.Parameters != nil && slices.ContainsFunc(x.Parameters.Declared, isUnknown)
}

// Owner returns the stack that a name in a linked expression belongs to, and its name there.
func (x *Expansion) Owner(name string) (*Expansion, string) {
	for {
		step, rest, isPath := strings.Cut(name, "/")
		next := x.children[step]
		if step == toParent {
			next = x.passed.parent
		}
		if !isPath || next == nil {
			return x, name
		}
		x, name = next, rest
	}
}

// FromTop returns a name in a linked expression of a nested stack as a path from the stack at the top.
func FromTop(nesting, name string) string {
	return path.Join(nesting, strings.ReplaceAll(name, toParent, ".."))
}

// FromTop returns a linked expression with its names as paths from the stack at the top.
func (x *Expansion) FromTop(n *tree.Node) *tree.Node {
	if x.passed.parent == nil {
		return n
	}
	return tree.Rename(n, func(name string, _ tree.Namespace) string {
		if slices.Contains(sharedNames[:], name) {
			return name
		}
		return FromTop(x.Deployment.Nesting, name)
	})
}

// StackSet returns the nesting of the innermost stack set that the stack is in, or "".
func (x *Expansion) StackSet() string {
	if x.passed.parent == nil {
		return ""
	} else if x.passed.edge.IsStackSet {
		return x.Deployment.Nesting
	}
	return x.passed.parent.StackSet()
}

// Parent returns the stack that has this one as a nested stack, and the edge from there; or nils.
func (x *Expansion) Parent() (*Expansion, *Edge) { return x.passed.parent, x.passed.edge }

// Child returns the nested stack of a resource, or nil unless that is known to be one template.
func (x *Expansion) Child(resource string) *Expansion { return x.children[resource] }

// folder returns an evaluator for what is left of the expansion's expressions.
func (x *Expansion) folder() *eval.Evaluator {
	if x.evaluator == nil {
		x.evaluator = x.Evaluator(x.ctx, &diag.Collector{})
	}
	return x.evaluator
}

// withKnownValues puts in the outputs of nested stacks that are known, and folds what that settles.
func (x *Expansion) withKnownValues(n *tree.Node) *tree.Node {
	if len(x.children) == 0 {
		return n
	}
	return tree.ReplaceFunctions(n, func(function *tree.Node) *tree.Node {
		known := tree.Substitute(function, func(reference tree.Reference) *tree.Node {
			if reference.Attribute == "" {
				return nil
			}
			if value := x.valueFromOutside(reference); value.IsFinal() {
				return value
			}
			return nil
		})
		if known == function {
			return function
		}
		if folded := x.folder().Argument(known); !folded.HasFailure() {
			return folded
		}
		return known
	})
}

// valueFromOutside returns the linked value of a parameter that is passed or of an output of a nested stack, or nil.
func (x *Expansion) valueFromOutside(reference tree.Reference) *tree.Node {
	if reference.Attribute == "" && x.passed.parent == nil || reference.Attribute != "" && len(x.children) == 0 {
		return nil
	}
	reference.Function = ""
	value, isKnown := x.linked[reference]
	if isKnown {
		return value
	}
	if p := x.Parameters.Lookup(reference.Name); p != nil && !p.IsSSM && reference.Attribute == "" {
		if value = x.argument(p.Name); value != nil && p.Secret && !x.Deployment.Settings.RevealSecrets {
			value = withoutText(p, value)
		} else if value != nil && p.IsList {
			value = tree.NewCall("Fn::Split", value.Origin(), tree.NewString(",", value.Origin()), value)
		}
	} else if child, output := x.outputAt(reference); output.Key != nil {
		value = child.moved(child.link(output.Value.Get("Value")), reference.Name, toParent)
	}
	if x.linked == nil {
		x.linked = map[tree.Reference]*tree.Node{}
	}
	x.linked[reference] = value
	return value
}

// withoutText returns an expression for a secret that has the references of what is passed to it, so that a change
// of those can be followed, but not the text around them.
func withoutText(p *params.Parameter, value *tree.Node) *tree.Node {
	if !p.IsList && (value.RefName() != "" || value.Get("Fn::GetAtt") != nil) {
		return value
	}
	at := value.Origin()
	items := []*tree.Node{tree.NewRef(p.Name, at)}
	for reference := range value.AllReferences() {
		name := strings.TrimSuffix(reference.Name+"."+reference.Attribute, ".")
		items = append(items, tree.NewSub("${"+name+"}", nil, at))
	}
	if len(items) == 1 {
		return nil
	}
	return tree.NewCall("Fn::Select", at, tree.NewNumber("0", at), tree.NewList(items, at))
}

// Argument returns the linked expression that the parent passes for a parameter, or nil if the stack has a value of
// its own for it. It has one if that is known, since the value may be a secret there.
func (x *Expansion) Argument(name string) *tree.Node {
	if !x.hasLinks() {
		return nil
	}
	x.linking.Lock()
	defer x.linking.Unlock()
	return x.argument(name)
}

func (x *Expansion) argument(name string) *tree.Node {
	parent, edge := x.Parent()
	if p := x.Parameters.Lookup(name); parent == nil || p == nil || p.IsPseudo() || p.Value != nil {
		return nil
	}
	value := edge.Arguments.Node.Get(name)
	if all := edge.Arguments.Node; value.HasFailure() {
		return nil
	} else if all.IsFunction() {
		value = tree.NewCall("Fn::Select", all.Origin(), tree.NewString(name, all.Origin()), all)
	}
	value = tree.Substitute(parent.link(value), func(reference tree.Reference) *tree.Node {
		if reference.Name == tree.NoValue { // in a branch that passes nothing
			return x.Parameters.Lookup(name).Attribute("Default")
		}
		return nil
	})
	return x.moved(value, toParent, edge.Resource)
}

// outputAt returns the nested stack and the output that a reference reads. The output has no key if it is not known.
func (x *Expansion) outputAt(reference tree.Reference) (*Expansion, tree.Member) {
	name, isOutput := strings.CutPrefix(reference.Attribute, OutputPrefix)
	child := x.children[reference.Name]
	if !isOutput || child == nil || child.passed.edge.IsStackSet || child.PendingMacro() != "" {
		return nil, tree.Member{}
	}
	output := child.indexes.Member(child.Template.Get("Outputs"), name)
	if output.Value.HasFailure() || child.Conditions.IsOn(output.Value) == logic.False {
		return child, tree.Member{}
	}
	return child, output
}

// moved returns an expression that crosses the edge above the stack, with its names as paths from the other side.
// From there, toHere is the step back across the edge, and from here, toThere is the step over it.
func (x *Expansion) moved(n *tree.Node, toHere, toThere string) *tree.Node {
	switch {
	case n.Size() > maxPassedSize:
		digest := fnv.New128a()
		_, _ = digest.Write([]byte(syntax.CompactJSON(n))) // a hash cannot fail
		return tree.NewRef(fmt.Sprintf("%s/LongValue%x", toHere, digest.Sum(nil)), n.Origin())
	case n.IsScalar():
		return tree.NewString(n.AsText(), n.Origin())
	}
	shared := sharedNames[:]
	if x.passed.edge.IsStackSet {
		shared = shared[:len(shared)-2]
	}
	return tree.Rename(n, func(name string, _ tree.Namespace) string {
		if rest, comesBack := strings.CutPrefix(name, toThere+"/"); comesBack {
			return rest
		} else if slices.Contains(shared, name) {
			return name
		}
		return toHere + "/" + name
	})
}
