package diag

import (
	"fmt"
	"strings"
)

// An AWSText is a message of CloudFormation, word for word. A name in angle brackets is a variable part.
type AWSText string

// The prefixes, which say what step of a deployment failed.
const (
	transformFailed = "Transform AWS::LanguageExtensions failed with: "
	formatError     = "Template format error: "
	templateError   = "Template error: "
	includeFailed   = "Transform AWS::Include failed with: "
	functionError   = "Template Error: "
)

// The messages that the table of codes refers to.
const (
	AWSLoopLayout           AWSText = transformFailed + "Fn::ForEach layout is incorrect"
	AWSNoCollection         AWSText = transformFailed + "Could not find a collection or could not be resolved for Fn::ForEach"
	AWSKeyNotAlphanumeric   AWSText = transformFailed + "OutputKey '<key>' should be alphanumeric"
	AWSDuplicateKey         AWSText = transformFailed + "Duplicate key '<key>' when merging keys to parent object in Fn::ForEach"
	AWSConditionLayout      AWSText = transformFailed + "Condition layout is incorrect"
	AWSKeyMissing           AWSText = transformFailed + "Key <name> is missing in the map."
	AWSSelectRange          AWSText = transformFailed + "Fn::Select cannot select nonexistent value at index <n>"
	AWSLengthUnresolved     AWSText = transformFailed + "The Fn::Length value could not be resolved for properties"
	AWSConditionInJSON      AWSText = transformFailed + "Fn::ToJsonString does not support Condition intrinsic function for resource <owner>"
	AWSPolicyExpression     AWSText = transformFailed + "Unsupported expression for <policy> in resource <id>"
	AWSPolicyUnrecognized   AWSText = transformFailed + "Unrecognized <policy> <value> for resource <id>"
	AWSPolicyPseudo         AWSText = transformFailed + "<pseudo> is not supported for DeletionPolicy or UpdateReplacePolicy"
	AWSPolicyNotString      AWSText = transformFailed + "Every <policy> member must be a string"
	AWSMappingInType        AWSText = transformFailed + "Mappings not found in template for key /<top>/<second> on resourceType <type>"
	AWSMappingNotFound      AWSText = transformFailed + "Mappings not found in template for key /<top>/<second>"
	AWSIfLayout             AWSText = transformFailed + "Fn::If layout is incorrect"
	AWSFunctionLayout       AWSText = transformFailed + "<function> layout is incorrect"
	AWSInputType            AWSText = transformFailed + "Intrinsic function input type is invalid"
	AWSConditionsSection    AWSText = transformFailed + "Unable to resolve Conditions section"
	AWSParseError           AWSText = transformFailed + "Error parsing the template"
	AWSNullFragment         AWSText = "Fragment returned by transform AWS::LanguageExtensions is null"
	AWSIncludeLocation      AWSText = includeFailed + "The location parameter is not a valid S3 uri."
	AWSIncludeContent       AWSText = includeFailed + "The specified S3 object's content should be valid Yaml/JSON."
	AWSResourcesNotObjects  AWSText = "All 'Resources' must be Objects."
	AWSMalformedResponse    AWSText = "Received malformed response from transform <macro>"
	AWSMacroSilent          AWSText = "Transform <macro> failed without an error message."
	AWSMacroFailed          AWSText = "Transform <macro> failed with: <reason>"
	AWSMacroNameNotString   AWSText = "Key Name of transform definition must be a string."
	AWSMacroNameMissing     AWSText = "Transforms defined as maps require Name key."
	AWSMacroParameter       AWSText = "The value of parameter <name> under transform <macro> must resolve to a string, number, boolean or a list of any of these."
	AWSValuesMissing        AWSText = "Parameters: [<names>] must have values"
	AWSParametersUnknown    AWSText = "Parameters: [<names>] do not exist in the template"
	AWSNotAllowedValue      AWSText = "Parameter '<name>' must be one of AllowedValues"
	AWSPatternMismatch      AWSText = "Parameter '<name>' must match pattern <pattern>"
	AWSNotNumber            AWSText = "Parameter '<name>' must be a number."
	AWSDefaultTooLong       AWSText = formatError + "Parameter '<name>' default value '[****]' length is greater than 4096."
	AWSDefaultNotString     AWSText = formatError + "Every Default member must be a string."
	AWSParameterTypeMissing AWSText = formatError + "Every Parameters object must contain a Type member."
	AWSTooManyResources     AWSText = formatError + "Number of resources, <count>, is greater than maximum allowed, <quota>"
	AWSTooManyOutputs       AWSText = formatError + "Outputs count <count> is greater than max allowed <quota>"
	AWSTooLarge             AWSText = "Template may not exceed 1000000 bytes in size."
	AWSUnresolved           AWSText = formatError + "Unresolved resource dependencies [<names>] in the <section> block of the template"
	AWSUnresolvedInOutputs  AWSText = "Unresolved resource dependencies [<names>] in the Outputs block of the template"
	AWSGetAttUndefined      AWSText = templateError + "instance of Fn::GetAtt references undefined resource <name>"
	AWSResourceInCondition  AWSText = formatError + "Unresolved dependencies [<names>]. Cannot reference resources in the Conditions block of the template"
	AWSImportInCondition    AWSText = templateError + "Cannot use Fn::ImportValue in Conditions."
	AWSCycle                AWSText = "Circular dependency between resources: [<ids>]"
	AWSIfUnresolved         AWSText = templateError + "unresolved condition dependency <name> in Fn::If"
	AWSConditionUndefined   AWSText = formatError + "Condition <name> is not defined."
	AWSConditionCycle       AWSText = formatError + "Found circular condition dependency"
	AWSCommonNames          AWSText = templateError + "all resources and parameters must have unique names. Common name(s):[<names>]"
	AWSNoMapping            AWSText = templateError + "Unable to get mapping for <map>::<top>::<second>"
	AWSSubValue             AWSText = templateError + "every value of the context object of every Fn::Sub object must be a string or a function that returns a string"
	AWSSubName              AWSText = templateError + "variable names in Fn::Sub syntax must contain only alphanumeric characters, underscores, periods, and colons"
	AWSGetAttLayout         AWSText = templateError + "every Fn::GetAtt object requires two non-empty parameters, the resource name and the resource attribute"
	AWSEqualsLayout         AWSText = templateError + "every Fn::Equals object requires a list of 2 string parameters."
	AWSUnsupportedFunction  AWSText = functionError + "Encountered unsupported function: <function>"
	AWSResourceMalformed    AWSText = formatError + "[/Resources/<key>] resource definition is malformed"
	AWSIntrinsicInChangeSet AWSText = "Usage of {{IntrinsicFunction:<path>}} is not allowed."
	AWSNameNotAlphanumeric  AWSText = formatError + "<kind> name <name> is non alphanumeric."
	AWSNoResources          AWSText = formatError + "At least one Resources member must be defined."
	AWSInvalidSection       AWSText = "Invalid template property or properties [<names>]"
	AWSInvalidAttribute     AWSText = "Invalid template resource property '<key>'"
	AWSResourceNotObject    AWSText = formatError + "Any Resources member must be an object."
	AWSTypeMissing          AWSText = formatError + "[/Resources/<id>] Every Resources object must contain a Type member."
	AWSTypeNotString        AWSText = formatError + "[/Resources/<id>] Every Type member must be a string."
	AWSUnrecognizedTypes    AWSText = formatError + "Unrecognized resource types: [<names>]"
	AWSNoSnapshots          AWSText = templateError + "resource type <type> does not support deletion policy Snapshot"
	AWSOutputValueMissing   AWSText = formatError + "Every Outputs member must contain a Value object"
	AWSExportName           AWSText = formatError + "Output <name> is malformed. The Name field of every Export member must be specified and consist only of alphanumeric characters, colons, or hyphens."
	AWSMappingValue         AWSText = formatError + "Every Mappings attribute must be a String or a List."
	AWSMappingNotMap        AWSText = formatError + "Every Mappings member <name> must be a map"
	AWSMappingTopKey        AWSText = formatError + "Mappings element name '<key>' must be non-empty and can contain only alphanumerics, '-' or '.'"
	AWSMappingSecondKey     AWSText = formatError + "Mappings attribute name '<key>' must contain only alphanumeric characters."
	AWSNull                 AWSText = "[<path>] 'null' values are not allowed in templates"
	AWSNumericKey           AWSText = formatError + "[<path>] map keys must be strings; received numeric [<key>] instead"
	AWSYAMLAlias            AWSText = templateError + "YAML aliases are not allowed in CloudFormation templates"
	AWSBadYAML              AWSText = formatError + "YAML not well-formed."
	AWSBadJSON              AWSText = formatError + "JSON not well-formed. (line <line>, column <column>)"
	AWSStructure            AWSText = formatError + "unsupported structure."
	AWSRequiredProperty     AWSText = "Required property [<name>] not found"
	AWSRequiredKey          AWSText = "required key [<name>] not found"
	AWSExtraneousKey        AWSText = "extraneous key [<name>] is not permitted"
	AWSExpectedType         AWSText = "#/<property>: expected type:"
	AWSFailedConstraint     AWSText = "#/<property>: failed validation constraint for keyword [<keyword>]"
	AWSNoAttribute          AWSText = "Requested attribute <name> does not exist in schema for <type>"
	AWSResourceExists       AWSText = "Resource of type '<type>' with identifier '<key>' already exists."
	AWSAlreadyExists        AWSText = "already exists"
	AWSExportExists         AWSText = "Export with name <value> is already exported by stack"
	AWSExistenceCheck       AWSText = "AWS::EarlyValidation::ResourceExistenceCheck"
)

// Fill returns the message with the values in place of its variable parts, in order.
func (t AWSText) Fill(values ...any) string {
	filled, rest := "", string(t)
	for _, value := range values {
		if before, after, found := strings.Cut(rest, "<"); found {
			_, rest, _ = strings.Cut(after, ">")
			filled += before + fmt.Sprint(value)
		}
	}
	return filled + rest
}

// WithoutPrefix returns the part of the message that every tool shows.
func (t AWSText) WithoutPrefix() string {
	for _, prefix := range []string{transformFailed, includeFailed, formatError, templateError, functionError} {
		if rest, found := strings.CutPrefix(string(t), prefix); found && rest != "" {
			return rest
		}
	}
	return string(t)
}

// IsFromTransform reports whether only AWS::LanguageExtensions gives the message.
func (t AWSText) IsFromTransform() bool { return strings.HasPrefix(string(t), transformFailed) }
