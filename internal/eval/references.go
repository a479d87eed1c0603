package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

func (e *Evaluator) ref(n, written *tree.Node) *tree.Node {
	name := e.name(written, "the name in a Ref", false)
	if !name.IsScalar() {
		return e.remaining(n, name)
	}
	if item := e.unknownItem(name.AsText(), n); item != nil {
		return item
	}
	if value, bound := e.identifier(name.AsText()); bound {
		return tree.NewString(value, e.origin(n))
	}
	if value := e.resolve(name.AsText(), n); value != nil {
		return value.At(e.origin(n))
	}
	return e.remaining(n, name)
}

// identifier returns the value of a loop identifier in scope.
func (e *Evaluator) identifier(name string) (string, bool) {
	value, bound := e.loop.Lookup(name)
	if bound && e.Trace != nil {
		e.explain(e.loop.Find(name).Key.Span(), "the identifier of a loop")
	}
	return value, bound
}

// resolve returns the value of a parameter, or nil if it has none or must stay unknown.
func (e *Evaluator) resolve(name string, use *tree.Node) *tree.Node {
	p := e.Parameters.Lookup(name)
	if p == nil {
		return nil
	}
	if e.Trace != nil {
		e.explainParameter(p)
	}
	e.noteRead(p)
	if p.Input != "" {
		e.observe(Read{Parameter: p, At: use})
	}
	if p.Sample != nil || e.IsHidden(p) {
		e.hidden++
	}
	switch assumed := e.assumed.valueOf(p); {
	case assumed != nil:
		return assumed
	case p.Value.HasFailure():
		return p.Value
	case e.Rewriter != nil || e.IsHidden(p) && !e.assumed.revealsSecrets():
		return nil
	case p.Sample != nil && e.revealsSample():
		return p.Sample
	}
	return p.Value
}

// IsHidden reports whether a parameter's value must stay out of the output.
func (e *Evaluator) IsHidden(p *params.Parameter) bool { return p.Secret && !e.RevealSecrets }

// name evaluates an expression that must give a name. The result is a scalar, Failed, or a function that may stay.
// If the name is optional, it is the value of an attribute, and AWS::NoValue removes it.
func (e *Evaluator) name(written *tree.Node, what string, optional bool) *tree.Node {
	name := e.Require(written, Need{What: what})
	switch {
	case name.IsScalar() && optional && name == written:
		return name
	case name.IsScalar():
		return e.fillName(name, optional)
	case isUnresolved(name) || optional && name.IsNoValue():
		return name
	}
	const format = "%s must be a string, and this is %s"
	return e.fault(diag.Errorf(diag.FunctionArgument, written.Span(), format, what, name.Describe()), name)
}

// fillName fills in the placeholders that CloudFormation leaves in a name, because their meaning is clear. Package
// sourcecheck warns of them. In an attribute, ${} alone is not filled in, since it is known to stay and fail there.
func (e *Evaluator) fillName(name *tree.Node, inAttribute bool) *tree.Node {
	text := name.Text()
	if e.loop == nil || !strings.Contains(text, "&{") && (inAttribute || !strings.Contains(text, "${")) {
		return name
	}
	if !e.spend(name, 1, lang.MaxSubstituted(text, e.loop)) {
		return e.Failed(name)
	}
	text, _ = lang.Substitute(text, e.loop)
	return tree.NewString(text, e.origin(name))
}

func (e *Evaluator) getAtt(n, argument *tree.Node) *tree.Node {
	written := argument.Items()
	resource, attribute, dotted := strings.Cut(argument.Text(), ".")
	switch {
	case argument.HasMacro():
		return n
	case argument.IsFunction():
		const message = "one function cannot stand for the whole argument of Fn::GetAtt"
		return e.Fail(diag.Errorf(diag.FunctionLayout, argument.Span(), message).
			Helpf("write a list of two, where each may be a function: [resource, attribute]").
			AWS(diag.AWSFunctionLayout, "Fn::GetAtt"), n)
	case dotted && argument.Kind() == tree.String:
		at := argument.Origin()
		written = []*tree.Node{tree.NewString(resource, at), tree.NewString(attribute, at)}
	}
	isEmpty := func(part *tree.Node) bool { return part.Kind() == tree.String && part.Text() == "" }
	if len(written) < 2 || slices.ContainsFunc(written, isEmpty) {
		const message = "Fn::GetAtt takes a resource and an attribute, as in Bucket.Arn"
		d := diag.Errorf(diag.FunctionLayout, argument.Span(), message).AWS(diag.AWSFunctionLayout, "Fn::GetAtt")
		if !e.Transform {
			d = d.AWS(diag.AWSGetAttLayout)
		}
		return e.Fail(d, n)
	}
	parts := make([]*tree.Node, len(written))
	for i, part := range written {
		// CloudFormation itself accepts a parameter as the attribute, so its value need not be known.
		if p := e.Parameters.Lookup(part.RefName()); i > 0 && p != nil && !p.IsList {
			parts[i] = e.Argument(part)
		} else {
			parts[i] = e.name(part, "a name in Fn::GetAtt", false)
		}
	}
	return e.remainingCall(n, parts...)
}

// sub inserts the variables that are known. If any variable is left, the Fn::Sub stays.
func (e *Evaluator) sub(n, argument *tree.Node) *tree.Node {
	text, written := tree.SubArguments(argument)
	switch {
	case argument.HasMacro():
		return n
	case text == argument && argument.Kind() == tree.List:
		return e.malformedCall(n)
	case !text.IsScalar():
		const format = "takes a string, or a list of a string and a map of variables, not %s"
		return e.malformed(n, text, format, text.Describe())
	case written != nil && written.Kind() != tree.Map:
		return e.malformed(n, written, "takes a map of variables after its text, not %s", written.Describe())
	}
	variables := e.withUnknownItems(e.subVariables(n, written), n, text)
	if variables.HasFailure() {
		return e.Failed(n)
	}

	var buffer [16]tree.SubPart
	parts := buffer[:0]
	var size int
	var inserted, open bool
	var identifier, deployTime string
	for part := range tree.SubParts(text.AsText()) {
		if part.Variable {
			name := strings.TrimSpace(part.Text)
			value, kind := e.tracedVariable(n, text, name, variables)
			switch kind {
			case failedVariable:
				return e.Failed(n)
			case deployTimeVariable:
				open, deployTime = true, name
			case unknownVariable:
				open = true
			case identifierVariable:
				identifier = name
				fallthrough
			default:
				part, inserted = tree.SubPart{Text: value}, true
			}
		}
		parts, size = append(parts, part), size+len(part.Text)
	}
	switch {
	case !e.spend(n, len(parts)/16, size):
		return e.Failed(n)
	case !open:
		return tree.NewString(concatenate(parts, size), e.origin(n))
	case identifier != "" && deployTime != "":
		e.reportBug(diag.Warningf(diag.SubMixesIdentifier, text.Span().Narrow("${"+identifier+"}"),
			"in 2023 CloudFormation left ${%s} unreplaced in an Fn::Sub that also has a deploy-time value, here ${%s}",
			identifier, deployTime).
			Helpf("if it still does, pass the identifier in the variable map, or use Fn::Join").
			AWS(diag.AWSUnresolved, identifier, e.path[0].Key))
	case !inserted && variables == written:
		return n
	}
	isKnown := func(variable tree.Member) bool { return !variable.Value.IsFunction() }
	left := slices.DeleteFunc(slices.Clone(variables.Members()), isKnown)
	return tree.NewSub(tree.JoinSubParts(parts), left, e.origin(n))
}

// withUnknownItems adds a variable for each loop identifier in a text whose item is not known.
func (e *Evaluator) withUnknownItems(variables, n, text *tree.Node) *tree.Node {
	if !e.hasItems() || variables.HasFailure() {
		return variables
	}
	for part := range tree.SubParts(text.AsText()) {
		if name := strings.TrimSpace(part.Text); part.Variable && variables.Get(name) == nil {
			if item := e.unknownItem(name, n); item != nil {
				member := tree.Member{Key: tree.NewString(name, e.origin(n)), Value: item}
				variables = tree.NewMap(append(slices.Clone(variables.Members()), member), e.origin(n))
			}
		}
	}
	return variables
}

func concatenate(parts []tree.SubPart, size int) string {
	var text strings.Builder
	text.Grow(size)
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

// subVariables evaluates a variable map. Its keys are names, so it is never itself a function.
func (e *Evaluator) subVariables(n, written *tree.Node) *tree.Node {
	if written == nil {
		return nil
	}
	defer e.restore(e.position)
	e.inArguments = true
	return e.object(written, e.expandLoops(written, ""), func(variable tree.Member) *tree.Node {
		value := e.Value(variable.Value)
		if value.IsNoValue() { // CloudFormation itself inserts nothing
			return tree.NewString("", value.Origin())
		}
		if value.IsScalar() || value.IsFunction() || value.HasFailure() {
			return value
		}
		return e.wrongArgument(n, variable.Value, value, "variable "+variable.Name(), "a string")
	})
}

// A variableKind is the result of looking up a variable of an Fn::Sub.
type variableKind uint8

const (
	knownVariable variableKind = iota
	identifierVariable
	// unknownVariable is a parameter, or an entry of the variable map, that is not known.
	unknownVariable
	deployTimeVariable
	failedVariable
)

func (e *Evaluator) subVariable(n, text *tree.Node, name string, variables *tree.Node) (string, variableKind) {
	if value := e.indexes.Member(variables, name).Value; value.IsFunction() {
		return "", unknownVariable
	} else if value != nil {
		return value.AsText(), knownVariable
	}
	if strings.Contains(name, "${") {
		at := text.Span().Narrow("${" + name + "}")
		e.Report(diag.Errorf(diag.FunctionLayout, at, "placeholders in Fn::Sub do not nest").
			Helpf("compute the name in the variable map, as in {Value: {Ref: !Sub Name${Item}}}").AWS(diag.AWSSubName))
		return "", failedVariable
	}
	if value, bound := e.identifier(name); bound {
		return value, identifierVariable
	}
	switch value := e.resolve(name, n); {
	case name == tree.NoValue:
		return "", knownVariable
	case value == nil && e.Parameters.Lookup(name) == nil:
		return "", deployTimeVariable
	case value == nil:
		return "", unknownVariable
	case value.Kind() == tree.String:
		return value.Text(), knownVariable
	case value.Kind() == tree.List:
		d := diag.Errorf(diag.FunctionArgument, text.Span().Narrow("${"+name+"}"),
			"parameter %s is a list, and Fn::Sub inserts only strings", name)
		if !e.fault(d.Helpf("pass an Fn::Join of it in the variable map"), n).HasFailure() {
			return "", unknownVariable
		}
	}
	return "", failedVariable
}

func (e *Evaluator) noteRead(p *params.Parameter) {
	if !e.isRead[p] {
		e.isRead[p], e.read = true, append(e.read, p)
	}
}
