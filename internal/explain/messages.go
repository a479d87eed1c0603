package explain

import (
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
)

// A message is one thing that CloudFormation, or a tool in front of it, is known to say.
type message struct {
	// text has a <gap> for each variable part; see gapKinds. Reports differ in its ending, so that is not matched.
	text   diag.AWSText
	ending string
	// cause and fix may use the gaps of text.
	cause, fix string
	// suspects finds the places that could cause it with other inputs. It may be nil.
	suspects finder
	traits   traits
}

// pattern returns the part of the text that is looked for.
func (m *message) pattern() string { return strings.TrimSuffix(m.text.WithoutPrefix(), m.ending) }

type traits uint8

const (
	// outside marks a message whose cause is not in the template.
	outside traits = 1 << iota
	// vague marks a message that counts only if no other is found beside it.
	vague
	// anyError marks a message that any error of the template may bring about.
	anyError
	// echo marks a message that only follows from the failure of something else.
	echo
	// bare marks a message that counts only if no further words follow it on its line.
	bare
)

// A topic is a section of the troubleshooting page.
type topic struct {
	title, introduction string
	messages            []message
}

// topics is the table of all known messages. Of two that match the same words, the earlier wins unless only it is vague.
func topics() []topic {
	return []topic{
		{"The transform", "Most of these follow `Transform AWS::LanguageExtensions failed with:`.", transformMessages()},
		{"Macros and snippets", "CloudFormation calls your own macro `<account>::<macro>`, and a hosted transform by its plain name.", macroMessages()},
		{"The processed template", "Most of these follow `Template format error:` or `Template error:`. They speak of the template after its transforms, so a name in one may be a name that a loop made.", templateMessages()},
		{"Parameters and quotas", "", inputMessages()},
		{"Resources", "These come from pre-deployment validation, through `describe-events`, or in a stack event.", resourceMessages()},
		{"Not the template", "No change to the template helps with these.", outsideMessages()},
	}
}

func transformMessages() []message {
	return []message{
		{text: diag.AWSLoopLayout, suspects: computedLoops,
			cause: "a loop is not a list of an identifier, a collection and a body, or its collection is a string",
			fix:   "make the collection a list, a CommaDelimitedList parameter or an Fn::Split"},
		{text: diag.AWSNoCollection, suspects: computedLoops,
			cause: "the collection of a loop does not come to a list before deployment",
			fix:   "build it from parameters and mappings alone, and see that the mapping has a list for these inputs"},
		{text: diag.AWSKeyNotAlphanumeric, suspects: keysThatGive,
			cause: "an item of a loop puts something other than letters and digits into the name <key>",
			fix:   "write &{Name} in the key instead of ${Name}, which drops the other characters"},
		{text: diag.AWSDuplicateKey, suspects: keysThatGive,
			cause: "a loop makes the key <key> twice, or makes a key that the map has already",
			fix:   "remove the repeated item, or put every identifier in the key; a loop cannot fill a list"},
		{text: diag.AWSConditionLayout, suspects: conditionKeys,
			cause: "the transform takes a key named Condition for a function",
			fix:   "put another key first; within Fn::ToJsonString, write the JSON in an Fn::Sub instead"},
		{text: diag.AWSKeyMissing, suspects: conditionUses,
			cause: "there is no condition <name>",
			fix:   "define it; in a loop, compute the name with Fn::Sub, since a plain string keeps its placeholder"},
		{text: diag.AWSSelectRange, suspects: selects,
			cause: "a list has no item at index <n>, which fails even in a resource that is switched off",
			fix:   "give a longer list, or guard the Fn::Select with an Fn::If"},
		{text: diag.AWSLengthUnresolved, ending: " properties", suspects: calls("Fn::Length"),
			cause: "the argument of an Fn::Length does not come to a list before deployment",
			fix:   "count a list that is made of parameters and mappings"},
		{text: diag.AWSConditionInJSON, suspects: calls("Fn::ToJsonString"),
			cause: "the transform takes a key named Condition within Fn::ToJsonString for a function",
			fix:   "write the JSON in an Fn::Sub, or give the object itself if the property takes JSON"},
		{text: "Fn::ToJsonString resolve value type mismatch", suspects: calls("Fn::ToJsonString"),
			cause: "an Fn::ToJsonString has a list where the property wants an object, which the transform refused in 2022",
			fix:   "give the property the object itself"},
		{text: diag.AWSPolicyExpression, suspects: policies,
			cause: "the <policy> of <id> does not come to a string, or is a Ref on a resource that is switched off",
			fix:   "write the policy out, or choose it with Fn::If"},
		{text: diag.AWSPolicyUnrecognized, suspects: policies,
			cause: "the transform does not accept <value> as a <policy>",
			fix:   "use Delete, Retain or Snapshot"},
		{text: diag.AWSPolicyPseudo, suspects: policies,
			cause: "a policy uses <pseudo>",
			fix:   "name a policy in each branch, such as Delete"},
		{text: diag.AWSPolicyNotString, suspects: policies,
			cause: "a <policy> comes to a list or a map",
			fix:   "give one of Delete, Retain and Snapshot"},
		{text: diag.AWSMappingInType, suspects: lookups,
			cause: "a mapping has no value at <top> and <second>",
			fix:   "add the entry, or give the lookup a fourth argument, {DefaultValue: ...}"},
		{text: diag.AWSMappingNotFound, suspects: lookups,
			cause: "a mapping has no value at <top> and <second>",
			fix:   "add the entry, or give the lookup a fourth argument, {DefaultValue: ...}"},
		{text: diag.AWSIfLayout, suspects: calls("Fn::If"),
			cause: "an Fn::If does not have three arguments, or the name of its condition is a function",
			fix:   "write the name out; to vary it in a loop, use Fn::FindInMap with a default, or a Condition attribute with !Sub"},
		{text: diag.AWSFunctionLayout, suspects: callsOfNamed,
			cause: "the arguments of <function> have the wrong shape, such as a string where a list belongs",
			fix:   "check the number of arguments, and the types of the parameters that go into them"},
		{text: diag.AWSInputType, suspects: calls("Fn::Equals"),
			cause: "an Fn::Equals compares a map or a list",
			fix:   "compare strings; Fn::Join makes one of a list"},
		{text: diag.AWSConditionsSection, suspects: section("Conditions"), traits: anyError,
			cause: "a condition cannot be evaluated",
			fix:   "build conditions from parameters and mappings alone, with no cycle among them"},
		{text: "Error resolving resource <id> in template", suspects: namedResource, traits: anyError,
			cause: "a function in resource <id> fails",
			fix:   "run cfnx validate with the parameters that the deployment had"},
		{text: diag.AWSParseError, traits: anyError,
			cause: "the transform cannot read a section, as when there is a loop in Mappings",
			fix:   "keep loops within Conditions, Resources and Outputs"},
		{text: diag.AWSNullFragment, suspects: conditionKeys,
			cause: "the transform crashed, as it does on a container dependency whose first key is Condition",
			fix:   "put ContainerName first"},
		{text: "Invalid input passed to the AWS::LanguageExtensions Transform", traits: anyError,
			cause: "the transform was handed something that it does not take for a template",
			fix:   "check the layout of the sections, and what the macros before the transform return"},
		{text: "Internal Failure", traits: anyError | vague,
			cause: "CloudFormation crashed, and does not say on what",
			fix:   "try again; if the transform is at fault, deploy the output of cfnx expand instead"},
	}
}

func macroMessages() []message {
	return []message{
		{text: diag.AWSIncludeLocation, suspects: localIncludes,
			cause: "the Location of an AWS::Include is a local path, which only the deployment tools understand",
			fix:   "run aws cloudformation package or sam package first, or write s3://bucket/key"},
		{text: "S3 bucket [<name>] does not exist.", suspects: includes,
			cause: "the bucket <name>, in the Location of an AWS::Include, does not exist",
			fix:   "correct the Location, or create the bucket and upload the snippet"},
		{text: diag.AWSIncludeContent, suspects: includes,
			cause: "a snippet is not a map in YAML or JSON, uses short tags such as !Ref, or includes another",
			fix:   "write its functions in the long form; with --s3, cfnx reads the snippet and names the line"},
		{text: diag.AWSResourcesNotObjects, suspects: loopsIn("Resources"),
			cause: "the serverless transform met a loop that was not expanded yet",
			fix:   "list AWS::LanguageExtensions before AWS::Serverless-2016-10-31"},
		{text: "'list' object has no attribute 'get'", suspects: loopsIn("Resources"),
			cause: "the AWS CLI or the SAM CLI, not CloudFormation, takes a loop for a resource as it packages the template",
			fix:   "package the output of cfnx expand --keep-parameters, which has no loops, or try a newer version of the tool"},
		{text: "Resource with id [<id>] is invalid.", suspects: namedResource,
			cause: "the serverless transform refuses <id>, for the reason that follows in the message",
			fix:   "with --macro AWS::Serverless-2016-10-31=sam, cfnx runs that transform offline"},
		{text: "No transform named <macro> found.", suspects: namedMacro,
			cause: "the account has no macro <macro> in this region",
			fix:   "check the name, and deploy the stack with the AWS::CloudFormation::Macro there first"},
		{text: diag.AWSMalformedResponse, suspects: namedMacro,
			cause: "the handler of <macro> raised an error, timed out, or left out requestId, status or fragment",
			fix:   "run it offline with --macro NAME=SPEC or --macros-from TEMPLATE, which shows its traceback"},
		{text: diag.AWSMacroSilent, suspects: namedMacro,
			cause: "the handler of <macro> answered with a status other than success, and no errorMessage",
			fix:   "run it offline with --macro NAME=SPEC or --macros-from TEMPLATE, which shows its reply and log"},
		{text: "Transform AWS::LanguageExtensions failed with:", traits: anyError | vague,
			cause: "the transform failed with a message that cfnx does not know",
			fix:   "run cfnx validate with the parameters that the deployment had"},
		{text: diag.AWSMacroFailed, ending: " <reason>", suspects: namedMacro, traits: vague,
			cause: "<macro> refused the template; the rest of the message is its own",
			fix:   "run it offline with --macro NAME=SPEC or --macros-from TEMPLATE"},
		{text: diag.AWSMacroNameNotString,
			cause: "the Name of a macro call is a function",
			fix:   "write the name out"},
		{text: diag.AWSMacroNameMissing,
			cause: "a macro call is a map with no Name",
			fix:   "write it as {Name: ..., Parameters: {...}}"},
		{text: diag.AWSMacroParameter, suspects: namedMacro,
			cause: "the parameter <name> of a call of <macro> is a map, or is not known before deployment",
			fix:   "build it from the template's parameters; an import, a resource or a loop's identifier has no value yet"},
		{text: "Transformation data limit exceeded", suspects: allMacros,
			cause: "the template grew too large on its way from one macro to the next",
			fix:   "move resources into nested stacks"},
	}
}

func inputMessages() []message {
	return []message{
		{text: diag.AWSValuesMissing, suspects: namedParameter,
			cause: "parameter <names> has no default, and the deployment gave it no value",
			fix:   "pass a value, or add a Default"},
		{text: diag.AWSParametersUnknown, suspects: parametersSection,
			cause: "the deployment gives a value for <names>, which the template does not declare",
			fix:   "correct the name, or stop passing it"},
		{text: diag.AWSNotAllowedValue, suspects: namedParameter,
			cause: "the value of <name> is not among its AllowedValues",
			fix:   "pass one of them; in the list, quote what YAML would change, such as yes or 012"},
		{text: diag.AWSPatternMismatch, ending: " <pattern>", suspects: namedParameter,
			cause: "the AllowedPattern of <name> does not match the whole of its value",
			fix:   "correct the value or the pattern"},
		{text: diag.AWSNotNumber, suspects: namedParameter,
			cause: "the value of <name> is not a number",
			fix:   "pass digits, or make the parameter a String"},
		{text: diag.AWSDefaultTooLong, suspects: namedParameter,
			cause: "the value of <name> is longer than 4,096 bytes",
			fix:   "keep the text in S3 or Parameter Store, and pass its name"},
		{text: diag.AWSDefaultNotString,
			cause: "the Default of a parameter is a list, a map or a function",
			fix:   "write a list as one string with commas"},
		{text: diag.AWSParameterTypeMissing,
			cause: "a parameter has no Type",
			fix:   "add one, and check the indentation"},
		{text: diag.AWSTooManyResources, ending: ", <quota>", suspects: loopsIn("Resources"),
			cause: "the processed template has <count> resources, and the limit is 500",
			fix:   "shorten the collections, or move a loop into a nested stack"},
		{text: diag.AWSTooManyOutputs, ending: " <quota>", suspects: loopsIn("Outputs"),
			cause: "the processed template has <count> outputs, and the limit is 200",
			fix:   "shorten the collections, or join the values into one output"},
		{text: diag.AWSTooLarge, suspects: loopsIn("Resources"),
			cause: "the processed template is larger than 1,000,000 bytes",
			fix:   "move resources into nested stacks"},
	}
}
