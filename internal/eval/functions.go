package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

func (e *Evaluator) function(n *tree.Node) *tree.Node {
	e.begin(FunctionStep, nil, n)
	result := e.apply(n)
	if e.Rewriter != nil && result.IsFunction() {
		result = e.Rewriter.Function(result)
	}
	return e.end(result)
}

func (e *Evaluator) apply(n *tree.Node) *tree.Node {
	name, argument := n.Function()
	if argument.HasFailure() {
		return e.Failed(n)
	}
	switch name {
	case "Ref":
		return e.ref(n, argument)
	case "Fn::GetAtt":
		return e.getAtt(n, argument)
	case "Fn::Sub":
		return e.sub(n, argument)
	case "Fn::If":
		return e.choose(n, e.Value)
	case "Fn::FindInMap":
		return e.findInMap(n, argument)
	case "Fn::Join":
		return e.join(n)
	case "Fn::Split":
		return e.split(n)
	case "Fn::Select":
		return e.selectItem(n, argument)
	case "Fn::Base64":
		return e.base64(n, argument)
	case "Fn::Length":
		return e.length(n, argument)
	case "Fn::ToJsonString":
		return e.toJSONString(n, argument)
	case tree.MacroKey:
		return n
	}
	if lang.Named(name).Name == "" {
		if meant := functionMeant(name); meant != "" {
			e.Report(diag.Warningf(diag.FunctionUnknown, functionKey(n).Span(), "%s is not a function that cfnx knows", name).Helpf("did you mean %s?", meant).Blocking(true))
		}
	}
	// The rest are the plain engine's to evaluate, at deployment.
	return e.remaining(n, e.Argument(argument))
}

// functionMeant returns the function that an unknown name is a misspelling of, or "". It compares what
// follows Fn::, which all share, and which a tag such as !Fn::Sub doubles.
func functionMeant(name string) string {
	bare := func(name string) string { return strings.Trim(strings.ReplaceAll(name, "Fn::", ""), ":") }
	words, names := []string{"Condition"}, map[string]string{"Condition": "Condition"}
	for _, known := range lang.Functions {
		words, names[bare(known.Name)] = append(words, bare(known.Name)), known.Name
	}
	return cmp.Or(names[bare(name)], names[diag.Closest(bare(name), slices.Values(words))])
}

func functionKey(n *tree.Node) *tree.Node { return n.Members()[0].Key }

// remaining returns function n with its evaluated argument, for when it cannot be folded away.
func (e *Evaluator) remaining(n, argument *tree.Node) *tree.Node {
	switch function := n.Members()[0]; {
	case argument.HasFailure():
		return e.Failed(n)
	case argument == function.Value:
		return n
	default:
		return e.Bounded(tree.NewMap([]tree.Member{{Key: function.Key, Value: argument}}, e.origin(n)))
	}
}

// remainingCall is remaining for a function that takes a list.
func (e *Evaluator) remainingCall(n *tree.Node, arguments ...*tree.Node) *tree.Node {
	written := n.Members()[0].Value
	if slices.Equal(arguments, written.Items()) && !written.HasFailure() {
		return n
	}
	return e.remaining(n, tree.NewList(slices.Clone(arguments), e.origin(written)))
}
