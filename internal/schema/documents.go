package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// jsonProperties names the properties that take JSON although their shape does not show it: strings that a service
// parses, and the documents of SAM.
const jsonProperties = `AdditionalConfiguration AppTemplateBody AssumeRolePolicyDocument BrowserPolicy CedarJson
	DashboardBody DashboardDefinition Definition DefinitionBody DefinitionString EventPattern FilterPolicy
	InvestigationGroupPolicy LifecyclePolicyText ManagedServiceData ModelPolicy MonitorSpecification
	PipelineDefinitionBody Policy PolicyDocument ReplicationTaskSettings RuleBody RuleSetBody SecretStringTemplate
	TableMappings ThresholdExpression TransformationRules`

// eventProperties take JSON in the services that route events. Elsewhere these names mean other things.
const eventProperties = "Input Pattern"

// TakesJSON reports whether a service reads the value at a path as JSON, so that the layout of its text means nothing.
// The path starts below Properties.
func (t *Type) TakesJSON(path tree.Path) bool {
	return len(path) > 0 && t.documentDepth(path) == len(path)
}

// TakesJSONAsMap reports whether the JSON at a path may also be written as a map.
func (t *Type) TakesJSONAsMap(path tree.Path) bool {
	shape := t.ShapeAt(path)
	return shape != nil && shape.Kinds.Allows(Object) && t.TakesJSON(path)
}

// ShapeAt returns the shape at a path that starts below Properties. It is nil if t is, or does not declare the path.
func (t *Type) ShapeAt(path tree.Path) *Shape {
	if t == nil {
		return nil
	}
	steps := lists.Map(path, func(step tree.Step) string { return cmp.Or(step.Key, "*") })
	if shape, isDeclared := t.Properties.At(strings.Join(steps, "/")); isDeclared {
		return shape
	} else if len(path) == 0 {
		return t.Properties
	}
	return nil
}

// TellsTypesApart reports whether a path leads into a JSON document in which "5" is not 5.
func (t *Type) TellsTypesApart(path tree.Path) bool {
	depth := t.documentDepth(path)
	if depth == 0 || depth == len(path) || path.HasKey("Statement") { // IAM takes a value with or without quotes
		return false
	}
	// These are maps of strings, which the schemas call JSON.
	return !slices.ContainsFunc([]string{"Arguments", "Parameters", "Properties", "Settings", "Tags", "Variables"},
		func(suffix string) bool { return strings.HasSuffix(path[depth-1].Key, suffix) })
}

// documentDepth returns how many steps of a path lead to a JSON document, or 0.
func (t *Type) documentDepth(path tree.Path) int {
	isSAM := strings.HasPrefix(t.Name, sam.TypePrefix)
	if t.FreeForm && !isSAM || isSAM && path.HasKey("Variables", "Tags") {
		return 0
	}
	routesEvents := isSAM || IsInService(t.Name, "Events", "Lambda", "Pipes", "Scheduler")
	s := t.Properties
	for i, step := range path {
		at := s.Index(step.Key)
		isDeclared := at >= 0
		switch {
		case isDeclared:
			s = s.Properties[at].Shape
		case isSAM:
		case step.Key == "" && s.Items != nil:
			s = s.Items
		default:
			return 0
		}
		isNamed := HasWord(jsonProperties, step.Key) || routesEvents && HasWord(eventProperties, step.Key)
		isFree := len(s.Properties) == 0 && s.Values == nil && s.Items == nil
		isLast := i == len(path)-1
		if isSAM && isNamed || !isSAM && (isFree && (isNamed || s.Kinds.Allows(Object)) ||
			isLast && s.Kinds == String|Object) {
			return i + 1
		}
	}
	return 0
}

// HasWord reports whether a word is among those of a list that white space separates.
func HasWord(list, word string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
