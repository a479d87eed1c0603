package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// sub inserts the variables that are known. If any is left, so is the Fn::Sub.
func (e *Evaluator) sub(n, argument *tree.Node) *tree.Node {
	text, written := tree.SubArguments(argument)
	if len(argument.Items()) == 1 {
		text = argument.Items()[0]
	}
	switch {
	case argument.HasMacro():
		return n
	case text == argument && argument.Kind() == tree.List:
		return e.malformedCall(n)
	case !text.IsScalar():
		return e.malformed(n, text, "takes a string, or a list of a string and a map of variables, not %s", text.Describe())
	case written != nil && written.Kind() != tree.Map:
		return e.malformed(n, written, "takes a map of variables after its text, not %s", written.Describe())
	}
	variables := e.subVariables(n, written)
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
			case openVariable:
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
			"in 2023 CloudFormation left ${%s} unreplaced in an Fn::Sub that also has a deploy-time value, here ${%s}", identifier, deployTime).
			Helpf("if it still does, pass the identifier in the variable map, or use Fn::Join").
			AWS(diag.AWSUnresolved, identifier, e.path[0].Key))
	case !inserted && variables == written:
		return n
	}
	left := slices.DeleteFunc(slices.Clone(variables.Members()), func(m tree.Member) bool { return !m.Value.IsFunction() })
	return tree.NewSub(tree.JoinSubParts(parts), left, e.origin(n))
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
	defer e.restore(e.place)
	e.inArguments = true
	return e.object(written, e.expandLoops(written, ""), func(variable tree.Member) *tree.Node {
		value := e.Value(variable.Value)
		if value.IsNoValue() { // the plain engine inserts nothing
			return tree.NewString("", value.Origin())
		}
		if value.IsScalar() || value.IsFunction() || value.HasFailure() {
			return value
		}
		return e.wrongArgument(n, variable.Value, value, "variable "+variable.Name(), "a string")
	})
}

// A variableKind says what came of looking up a variable of an Fn::Sub.
type variableKind uint8

const (
	knownVariable variableKind = iota
	identifierVariable
	// openVariable is a parameter that stays, or an entry of the variable map that does.
	openVariable
	deployTimeVariable
	failedVariable
)

func (e *Evaluator) subVariable(n, text *tree.Node, name string, variables *tree.Node) (string, variableKind) {
	if value := e.indexes.Member(variables, name).Value; value.IsFunction() {
		return "", openVariable
	} else if value != nil {
		return value.AsText(), knownVariable
	}
	if strings.Contains(name, "${") {
		e.Report(diag.Errorf(diag.FunctionLayout, text.Span().Narrow("${"+name+"}"), "placeholders in Fn::Sub do not nest").
			Helpf("compute the name in the variable map, as in {Value: {Ref: !Sub Name${Item}}}").
			AWS(diag.AWSSubName))
		return "", failedVariable
	}
	if value, bound := e.identifier(name); bound {
		return value, identifierVariable
	}
	switch value := e.resolve(name); {
	case name == tree.NoValue:
		return "", knownVariable
	case value == nil && e.Parameters.Lookup(name) == nil:
		return "", deployTimeVariable
	case value == nil:
		return "", openVariable
	case value.Kind() == tree.String:
		return value.Text(), knownVariable
	case value.Kind() == tree.List:
		d := diag.Errorf(diag.FunctionArgument, text.Span().Narrow("${"+name+"}"), "parameter %s is a list, and Fn::Sub inserts only strings", name).
			Helpf("pass an Fn::Join of it in the variable map")
		if !e.fault(d, n).HasFailure() {
			return "", openVariable
		}
	}
	return "", failedVariable
}
