package deploy

import (
	"slices"

	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A passing is what a nested stack gets from its parent.
type passing struct {
	parent *Expansion
	edge   *Edge
	// context has the reads that decide whether the stack is deployed, and from which template.
	context []eval.Read
	// arguments has the reads that give each parameter. Plain has the input of each that is just a Ref.
	arguments map[string][]eval.Read
	plain     map[string]*params.Parameter
}

// passingOf returns what the nested stack of a resource gets, and how that depends on the open inputs.
func (x *Expansion) passingOf(resource tree.Member, edge *Edge) passing {
	reads := x.ownReads("Resources", resource.Key)
	p := passing{parent: x, edge: edge, context: slices.Concat(reads.Loop, reads.Gate)}
	passed := tree.NewIndex(edge.Arguments.Node)
	var inList map[*tree.Node]string
	if edge.IsStackSet && edge.Arguments.Node.IsData() {
		inList = parametersByNode(reads.Written.Get("Properties").Get("Parameters"))
	}
	for _, read := range slices.Concat(reads.Body, x.readsOfOutputsIn(resource.Value)) {
		if edge.IsStackSet {
			read.Subpart = inList[read.At]
		}
		switch {
		case read.Part == "Parameters" && read.Subpart != "":
			if p.arguments == nil {
				p.arguments, p.plain = map[string][]eval.Read{}, map[string]*params.Parameter{}
			}
			p.arguments[read.Subpart] = append(p.arguments[read.Subpart], read)
			if read.At.Get("Ref") != nil && read.At.Span() == passed.Get(read.Subpart).Span() {
				p.plain[read.Subpart] = read.Parameter
			}
		case IsPassedOn(read.Part):
			read.IsInAddress = read.Part == TemplateProperty(resource.Value) && !read.Decides
			p.context = append(p.context, read)
		}
	}
	// Each stack may repeat a read, which would multiply it.
	for name, reads := range p.arguments {
		p.arguments[name] = eval.DistinctReads(reads)
	}
	p.context = eval.DistinctReads(p.context)
	return p
}

// parametersByNode returns the parameter whose value each node is a part of, in the list of a stack set as it is
// written. A node that an alias uses in several places has none.
func parametersByNode(list *tree.Node) map[*tree.Node]string {
	names := map[*tree.Node]string{}
	tree.Root(list).Walk(func(at tree.Cursor) bool {
		_, isRepeated := names[at.Node]
		if names[at.Node] = ""; !isRepeated && len(at.Path) > 1 && at.Path[0].Index >= 0 &&
			at.Path[1].Key == "ParameterValue" {
			names[at.Node] = list.Item(at.Path[0].Index).Get("ParameterKey").Text()
		}
		return true
	})
	return names
}

// IsPassedOn reports whether a part of the resource of a nested stack bears on what is in that stack.
func IsPassedOn(part string) bool {
	return slices.Contains([]string{
		"Properties", "Parameters", "StackInstancesGroup", "TemplateURL", "TemplateBody", "Location",
	}, part)
}

// given returns the values that the parent passes. Those that are not known before deployment are Missing.
func (p passing) given(child *engine.Document) (given []params.Given) {
	arguments := p.parent.withKnownValues(p.edge.Arguments.Node)
	if arguments.IsFunction() || lang.IsUnfinished(arguments) {
		for name := range child.Root.Get("Parameters").Keys() {
			given = append(given, params.Given{Name: name, Missing: true})
		}
		return given
	}
	given = make([]params.Given, 0, arguments.Len())
	for _, member := range arguments.Members() {
		name, value := member.Name(), member.Value
		g := params.Given{Name: name, Value: value.AsText(), NameSpan: member.Key.Span(), ValueSpan: value.Span()}
		reads := p.arguments[name]
		g.Missing, g.Varies = !isPassable(value), reads != nil
		g.HasFailed = value.HasFailure() && p.parent.Deployment.PassesFailures
		if len(reads) == 1 && p.plain[name] != nil {
			g.From = p.parent.Parameters.Lookup(reads[0].At.RefName())
		}
		if g.Varies && g.Missing {
			if sample := p.parent.folder().WithSamples(value); isPassable(sample) {
				g.Sample = new(sample.AsText())
			}
		}
		given = append(given, g)
	}
	var leftOut []string // which a condition has made AWS::NoValue
	passed := tree.NewIndex(arguments)
	for name := range p.arguments {
		if passed.Get(name) == nil {
			leftOut = append(leftOut, name)
		}
	}
	for _, name := range lists.SortedSet(leftOut) {
		given = append(given, params.Given{Name: name, Varies: true, IsLeftOut: true})
	}
	return given
}

// FailedArguments returns the paths of the parameters whose values have errors, at any depth. x may be nil.
func (x *Expansion) FailedArguments() (paths []string) {
	if x == nil {
		return nil
	}
	for _, stack := range x.Family()[1:] {
		for _, argument := range stack.passed.edge.Arguments.Node.Members() {
			if argument.Value.HasFailure() {
				paths = append(paths, stack.Deployment.Nesting+argument.Name())
			}
		}
	}
	return lists.SortedSet(paths)
}

// lacksMost reports whether a template lacks more than half of the parameters that it is passed.
func lacksMost(template *engine.Document, arguments *tree.Node) bool {
	declared := tree.NewIndex(template.Root.Get("Parameters"))
	isDeclared := func(name string) bool { return declared.Get(name) != nil }
	lacking := slices.DeleteFunc(slices.Collect(arguments.Keys()), isDeclared)
	return arguments.IsData() && 2*len(lacking) > arguments.Len()
}

func isPassable(value *tree.Node) bool { return value.IsFinal() && value.Size() <= maxPassedSize }

// ArgumentsOf returns the parameters that a resource passes, as a map. In a stack set, one that some instances
// override has a choice among its values. If the names are not known, the result is a function.
func ArgumentsOf(resource *tree.Node) *tree.Node {
	properties := resource.Get("Properties")
	if resource.Get("Type").Text() != stackSetType {
		return properties.Get("Parameters")
	}
	lists := []*tree.Node{properties.Get("Parameters")}
	for _, group := range properties.Get("StackInstancesGroup").Items() {
		lists = append(lists, group.Get("ParameterOverrides"))
	}
	var arguments tree.Builder
	at := properties.Origin()
	for i, list := range lists {
		for _, item := range list.OneOrMany() {
			key, value := item.Get("ParameterKey"), item.Get("ParameterValue")
			if !key.IsScalar() || value == nil {
				return tree.NewCall("Fn::Select", at, tree.NewRef(instance, at), tree.NewList(
					slices.DeleteFunc(lists, func(n *tree.Node) bool { return n == nil }), at))
			}
			if i > 0 {
				choices := []*tree.Node{value}
				if earlier := arguments.Get(key.Text()); earlier != nil {
					choices = []*tree.Node{earlier, value}
				}
				value = tree.NewCall("Fn::Select", value.Origin(), tree.NewRef(instance, at), tree.NewList(choices, at))
			}
			arguments.Set(tree.Member{Key: key, Value: value})
		}
	}
	return arguments.Map(at)
}

// instance stands for the instance of a stack set, which chooses among the values of a parameter.
const instance = "StackSet::Instance"
