package eval

import (
	"slices"

	"github.com/cfnx/cfnx/foreach"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// inspect warns of CloudFormation's bugs and surprises that show in how a template is written.
// It reads the source once, so a loop's body is not read again for each item.
func (e *Evaluator) inspect() {
	e.reportMisplacedExtensions()
	for _, section := range e.template.Members() {
		if isFolded(section.Name()) {
			inspector{Evaluator: e, section: section.Name()}.entries(section.Value)
		}
	}
}

// An inspector knows what surrounds the node that it looks at. It is passed by value.
type inspector struct {
	*Evaluator
	section string
	// owner is what CloudFormation calls the entry: its key, or that of the loop that makes it.
	owner       string
	entryKey    *tree.Node
	identifiers []string
	around      surroundings
}

type surroundings uint8

const (
	inProperties surroundings = 1 << iota
	inJSONString
	// inName is within what computes a name, and inReference too if that is for Ref or Fn::GetAtt.
	inName
	inReference
	inListBranch
	inContainerDependency
)

func (i inspector) within(more surroundings) inspector {
	i.around |= more
	return i
}

// loop inspects the head of a loop, and returns its body with the inspector for that.
func (i inspector) loop(loop tree.Member) (inspector, *tree.Node) {
	parts := loop.Value.Items()
	if len(parts) != 3 {
		return i, nil
	}
	collection := i
	collection.around &^= inProperties | inJSONString
	collection.value(parts[1])
	i.identifiers = append(slices.Clip(i.identifiers), parts[0].Text())
	return i, parts[2]
}

func (i inspector) reportMisspeltLoop(member tree.Member) bool {
	meant := foreach.KeyMeant(member)
	if meant != "" {
		i.report(diag.Errorf(CodeUnknownFunction, member.Key.Span(), "%s is not how a loop is spelled", member.Name()).Helpf("write %s", meant))
	}
	return meant != ""
}

func (i inspector) entries(section *tree.Node) {
	for position, entry := range section.Members() {
		i.entryKey = entry.Key
		if len(i.identifiers) == 0 {
			i.owner = entry.Name()
		}
		switch {
		case tree.IsLoop(entry.Name()):
			inner, body := i.loop(entry)
			inner.entries(body)
		case entry.Name() == tree.MacroKey || i.reportMisspeltLoop(entry):
		case i.section == "Conditions":
			i.value(entry.Value)
		default:
			i.entry(entry, position)
		}
	}
}

func (i inspector) entry(entry tree.Member, position int) {
	attributes := entry.Value.Members()
	if len(i.identifiers) > 0 && len(attributes) > 0 && attributes[0].Name() == "Condition" {
		d := diag.Warningf(codeConditionFirst, attributes[0].Key.Span(), "in a loop, CloudFormation takes an entry whose first key is Condition for a function").
			Helpf("put another attribute first, such as %s", attributes[len(attributes)-1].Name()).
			TransformFailsf("Condition layout is incorrect")
		if i.section == "Resources" {
			// The refusal has been seen only for the resource that opens a loop's body; the rest is inferred.
			d.Helpf("put Type first").StopsDeployment = position == 0
		}
		i.reportQuirk(d)
	}
	for _, attribute := range attributes {
		switch name := attribute.Name(); {
		case name == "Condition" && !attribute.Value.IsFunction(): // an undefined name is an error of its own
		case name == "Condition" || name == "DependsOn":
			i.within(inName).value(attribute.Value)
		case name == "Properties" && attribute.Value.Kind() != tree.Null:
			i.within(inProperties).value(attribute.Value)
		default:
			i.member(attribute, false)
		}
	}
	if entry.Value.Get("Type").Text() == "AWS::Serverless::Api" {
		i.stageName(entry)
	}
}

// stageName warns if the template uses the logical id that SAM gives a stage whose name is a function.
// Once the name is folded, the id holds the name.
func (i inspector) stageName(api tree.Member) {
	stage, id := api.Value.Get("Properties").Get("StageName"), api.Name()+"Stage"
	if !stage.IsFunction() {
		return
	}
	d := diag.Notef(codeStageRenamed, stage.Span(), "the transform folds StageName, so SAM calls the stage %s<name>Stage and not %s", api.Name(), id).
		Helpf("refer to the stage as !Ref %s.Stage, or by its new logical id", api.Name())
	if declared, _ := i.Declaration(id); declared == nil && i.mentions(id) {
		d.Severity = diag.Warning
		d.AWSf("Template format error: Unresolved resource dependencies [%s] in the Resources block of the template", id)
	}
	i.reportQuirk(d)
}

func (i inspector) value(n *tree.Node) {
	switch n.Kind() {
	case tree.String:
		if len(i.identifiers) > 0 {
			i.placeholders(n, "a plain string", "write !Sub before it")
		}
	case tree.Null:
		if i.around&(inProperties|inJSONString) == inProperties {
			i.reportQuirk(diag.Warningf(CodeNullProperty, n.Span(), "the transform used to delete a null, but is thought to keep it now, and CloudFormation refuses null values").
				Helpf("remove it, or write !Ref AWS::NoValue"))
		}
	case tree.List:
		for _, item := range n.Items() {
			if _, then, _ := item.If(); then != nil && i.around&inJSONString == 0 {
				i.within(inListBranch).value(item)
			} else {
				i.value(item)
			}
		}
	case tree.Map:
		if name, argument := n.Function(); name != "" && foreach.KeyMeant(n.Members()[0]) == "" {
			i.function(n, name, argument)
		} else {
			i.object(n, false)
		}
	}
}

func (i inspector) function(n *tree.Node, name string, argument *tree.Node) {
	if len(i.identifiers) > 0 {
		i.attributesOfIdentifiers(n)
	}
	switch name {
	case tree.MacroKey:
	case "Ref", "Fn::GetAtt":
		i.around &^= inProperties // as among any arguments
		i.within(inName | inReference).value(argument)
	case "Fn::If":
		if _, then, otherwise := n.If(); then != nil {
			i.value(then)
			i.value(otherwise)
		}
	case "Fn::Sub":
		text, variables := tree.SubArguments(argument)
		i.subText(text)
		i.around &^= inProperties // as among any arguments
		for _, variable := range variables.Members() {
			i.value(variable.Value)
		}
	case "Fn::ToJsonString":
		if i.around&inListBranch != 0 {
			i.reportQuirk(diag.Warningf(codeJSONInListBranch, functionKey(n).Span(), "in 2023 CloudFormation left Fn::ToJsonString unexpanded within an Fn::If that is an item of a list").
				Helpf("if it still does, move the Fn::If inside the Fn::ToJsonString, or out of the list").
				AWSf("Template Error: Encountered unsupported function: Fn::ToJsonString"))
		}
		i.around &^= inListBranch
		i.within(inJSONString).value(argument)
	default:
		i.around &^= inProperties // a null among arguments is an error of its own
		for _, item := range argument.Items() {
			i.value(item)
		}
		if argument.Kind() != tree.List {
			i.value(argument)
		}
	}
}

// object inspects a map. The keys of a loop's own body are filled in, and are never taken for functions.
func (i inspector) object(n *tree.Node, isBody bool) {
	for position, member := range n.Members() {
		if member.Name() == "Condition" && !isBody && i.section != "Conditions" {
			i.conditionKey(member, position)
		}
		i.member(member, isBody)
	}
}

func (i inspector) member(member tree.Member, inBody bool) {
	switch name := member.Name(); {
	case tree.IsLoop(name):
		inner, body := i.loop(member)
		inner.object(body, true)
		return
	case name == tree.MacroKey || i.reportMisspeltLoop(member):
		return
	case name == "DependsOn" && i.around&inProperties != 0:
		i.around |= inContainerDependency
	case name == "Condition" && i.section == "Conditions":
		i.around |= inName
		if !member.Value.IsFunction() {
			return
		}
	case len(i.identifiers) > 0 && !inBody:
		i.placeholders(member.Key, "a key below the loop's own", "to compute this key, make it the key of an inner loop")
	}
	i.value(member.Value)
}

func (i inspector) conditionKey(member tree.Member, position int) {
	switch span := member.Key.Span(); {
	case i.around&inJSONString != 0:
		d := diag.Warningf(codeConditionInJSON, span, "within Fn::ToJsonString CloudFormation takes the key Condition for a function, and refuses it").
			Helpf("write this JSON as an Fn::Sub, or give the map itself if the property takes JSON").
			TransformFailsf("Condition layout is incorrect")
		if member.Value.IsScalar() {
			d.TransformFailsf("Fn::ToJsonString does not support Condition intrinsic function for resource %s", i.owner)
		}
		i.reportQuirk(d.Blocking())
	case position > 0:
	case i.around&inContainerDependency != 0:
		i.reportQuirk(diag.Warningf(codeContainerCondition, span, "the transform crashes on a container dependency whose first key is Condition").
			Helpf("put ContainerName first").AWSf("Fragment returned by transform AWS::LanguageExtensions is null").Blocking())
	default:
		i.reportQuirk(diag.Warningf(codeConditionFirst, span, "CloudFormation may take a map whose first key is Condition for a function").
			Helpf("put another key first").TransformFailsf("Condition layout is incorrect"))
	}
}
