package eval

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

func (e *Evaluator) function(n *tree.Node) *tree.Node {
	e.begin(FunctionStep, nil, n)
	outside := e.site
	if !e.inArguments {
		e.site = n
	}
	result := e.apply(n)
	e.site = outside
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
			key := n.Members()[0].Key
			e.Report(diag.Warningf(diag.FunctionUnknown, key.Span(), "%s is not a function that cfnx knows", name).
				DidYouMean(meant, source.Span{}).Blocking(true))
		}
	}
	// CloudFormation itself evaluates the other functions, at deployment.
	return e.remaining(n, e.Argument(argument))
}

// functionMeant returns the function that an unknown name misspells, or "". It ignores the prefix Fn::,
// because all names share it, and a tag such as !Fn::Sub doubles it.
func functionMeant(name string) string {
	bare := func(name string) string { return strings.Trim(strings.ReplaceAll(name, "Fn::", ""), ":") }
	words, names := []string{"Condition"}, map[string]string{"Condition": "Condition"}
	for _, known := range lang.Functions {
		words, names[bare(known.Name)] = append(words, bare(known.Name)), known.Name
	}
	return cmp.Or(names[bare(name)], names[diag.Closest(bare(name), slices.Values(words))])
}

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

// isUnresolved reports whether an evaluated argument has failed or is not known, so that its function cannot be folded.
func isUnresolved(n *tree.Node) bool {
	return n.HasFailure() || n.IsFunction() && !n.IsNoValue() || n.HasMacroKey()
}

// typedArguments evaluates the arguments of a function whose row in the table gives the kind of each.
// If one is unknown or of the wrong kind, it returns no values, and left is the result of the function.
func (e *Evaluator) typedArguments(n *tree.Node) (values []*tree.Node, left *tree.Node) {
	f, written := lang.FunctionOf(n), n.Members()[0].Value.Items()
	if len(written) != len(f.Arguments) {
		return nil, e.malformedCall(n)
	}
	values = make([]*tree.Node, len(written))
	for i, argument := range written {
		values[i] = e.Argument(argument)
	}
	if f.Name == "Fn::Split" && values[0].IsScalar() && values[0].Text() == "" {
		return nil, e.malformed(n, written[0], "cannot split at an empty delimiter")
	}
	if slices.ContainsFunc(values, isUnresolved) {
		return nil, e.remainingCall(n, values...)
	}
	for i, want := range f.Arguments {
		v := values[i]
		if want.Kind == lang.String && !v.IsScalar() || want.Kind == lang.List && v.Kind() != tree.List {
			return nil, e.wrongArgument(e.remainingCall(n, values...), written[i], v, want.Role, want.Kind.String())
		}
	}
	return values, nil
}

func (e *Evaluator) join(n *tree.Node) *tree.Node {
	values, left := e.typedArguments(n)
	if values == nil {
		return left
	}
	delimiter, list := values[0], values[1]
	if !e.Search(n, list.Len()) {
		return e.Failed(n)
	}
	pieces := make([]string, list.Len())
	for i, item := range list.Items() {
		if !item.IsScalar() && !item.IsFunction() && !item.HasMacroKey() {
			return e.wrongArgument(e.remainingCall(n, values...), item, item, "items", "strings")
		}
		pieces[i] = item.AsText()
	}
	switch {
	case list.HasFunction():
		return e.remainingCall(n, values...)
	case !e.spend(n, list.Len()/16, list.Size()+list.Len()*len(delimiter.Text())):
		return e.Failed(n)
	}
	return tree.NewString(strings.Join(pieces, delimiter.AsText()), e.origin(n))
}

func (e *Evaluator) split(n *tree.Node) *tree.Node {
	values, left := e.typedArguments(n)
	if values == nil {
		return left
	}
	delimiter, text := values[0], values[1]
	if !e.spend(n, strings.Count(text.AsText(), delimiter.AsText())+1, len(text.Text())) {
		return e.Failed(n)
	}
	if delimiter.AsText() == "" || strings.ContainsAny(delimiter.AsText(), "0123456789") {
		e.Parameters.TakeApart(tree.NewList(values, tree.Origin{}))
	}
	var items []*tree.Node
	for piece := range strings.SplitSeq(text.AsText(), delimiter.AsText()) {
		items = append(items, tree.NewString(piece, e.origin(n)))
	}
	return tree.NewList(items, e.origin(n))
}

func (e *Evaluator) selectItem(n, argument *tree.Node) *tree.Node {
	written := argument.Items()
	if len(written) != 2 {
		return e.malformedCall(n)
	}
	index, list := e.Argument(written[0]), written[1]
	if e.Transform || list.Kind() != tree.List {
		list = e.Argument(list)
	} else { // CloudFormation without the transform counts an item that is AWS::NoValue
		list = tree.Rewrite(list, func(_ tree.Step, item *tree.Node) *tree.Node { return e.Argument(item) })
	}
	at, err := strconv.Atoi(index.Text())
	left := func() *tree.Node { return e.remainingCall(n, index, list) }
	switch {
	case !isUnresolved(index) && err != nil && list.HasFailure():
		e.wrongArgument(n, written[0], index, "index", "a whole number")
		return left()
	case !isUnresolved(index) && err != nil:
		return e.wrongArgument(left(), written[0], index, "index", "a whole number")
	case isUnresolved(index) || isUnresolved(list):
		return left()
	case list.Kind() != tree.List:
		return e.wrongArgument(left(), written[1], list, "second argument", "a list")
	case at < 0 || at >= list.Len():
		d := diag.Errorf(diag.SelectOutOfRange, n.Span(), "Fn::Select has no item at index %d: the list has %s",
			at, diag.Count(list.Len(), "item")).AWS(diag.AWSSelectRange, at)
		if at == list.Len() && at > 0 {
			d = d.Helpf("indexes start at 0")
		}
		return e.fault(d.Blocking(true), left())
	case e.Transform && list.HasFunction() && slices.ContainsFunc(list.Items()[:at+1], logic.MayBeNoValue):
		return left()
	case list.Items()[at].IsScalar():
		return list.Items()[at].At(e.origin(n))
	}
	return list.Items()[at]
}

func (e *Evaluator) length(n, written *tree.Node) *tree.Node {
	obstacle := func(list *tree.Node) *tree.Node {
		if isUnresolved(list) {
			return list
		}
		return logic.FirstRemovable(list)
	}
	want := Need{What: "the list in Fn::Length", aws: diag.AWSLengthUnresolved, Obstacle: obstacle, Use: AsCount}
	list := e.Require(written, want)
	switch {
	case list.HasFailure() || obstacle(list) != nil:
		return e.remaining(n, list)
	case list.Kind() != tree.List:
		return e.wrongArgument(e.remaining(n, list), written, list, "argument", "a list")
	}
	e.warnOfBlankList(written, list, "its length is 1")
	return tree.NewNumber(strconv.Itoa(list.Len()), e.origin(n))
}

func (e *Evaluator) base64(n, written *tree.Node) *tree.Node {
	text := e.Argument(written)
	switch left := e.remaining(n, text); {
	case isUnresolved(text):
		return left
	case !text.IsScalar():
		return e.wrongArgument(left, written, text, "argument", "a string")
	// Encoding would hide a dynamic reference from CloudFormation, and a script from the readers of a kept template.
	case strings.Contains(text.Text(), tree.DynamicPrefix) || e.Rewriter != nil && !e.inArguments:
		return left
	case !e.spend(n, 0, base64.StdEncoding.EncodedLen(len(text.Text()))):
		return e.Failed(n)
	}
	e.Parameters.TakeApart(text)
	return tree.NewString(base64.StdEncoding.EncodeToString([]byte(text.AsText())), e.origin(n))
}

// malformedCall reports a function whose argument is not the list that it takes.
func (e *Evaluator) malformedCall(n *tree.Node) *tree.Node {
	want := lang.FunctionOf(n).Takes
	switch argument := n.Members()[0].Value; {
	case argument.HasFailure():
		return e.Failed(n)
	case argument.HasMacro():
		return n
	case argument.Kind() == tree.List:
		return e.malformed(n, n, "takes %s, and this one has %s", want, diag.Count(argument.Len(), "argument"))
	default:
		return e.malformed(n, n, "takes a list of %s, not %s", want, argument.Describe())
	}
}
