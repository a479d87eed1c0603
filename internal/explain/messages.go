package explain

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
)

// A message is one thing that CloudFormation, or a deployment tool, is known to say.
type message struct {
	// text has a <gap> for each variable part; see gapExpression.
	text   diag.AWSText
	traits trait
	// suspects finds the locations that could cause the message with other inputs. It may be nil.
	suspects finder
	// cause may use the gaps of text.
	cause, fix string
}

type trait uint8

const (
	// outside marks a message whose cause is not in the template.
	outside trait = 1 << iota
	// vague marks a message that counts only if no other message is found with it.
	vague
	// anyError marks a message that any error of the template may cause.
	anyError
	// consequence marks a message that only follows from another failure.
	consequence
	// endsLine marks a message that counts only if no more words follow it on its line.
	endsLine
	// quotes marks a message that is followed by one from a nested stack.
	quotes
	// atSuspects marks a message whose words fit faults that it is not about, so its suspects choose among them.
	atSuspects
)

func (m *message) is(t trait) bool { return m.traits&t != 0 }

// optionalEndings are not matched, because real reports differ in them.
var optionalEndings = []string{
	" created: <reason>", " properties", " <reason>", " <pattern>", ", <quota>", " <quota>", " numeric [<key>] instead",
	" (line <line>, column <column>)",
}

// stem returns the part of the text that is searched for.
func (m *message) stem() string {
	text := m.text.WithoutPrefix()
	for _, ending := range optionalEndings {
		text = strings.TrimSuffix(text, ending)
	}
	return text
}

// allMessages adds to the table each other text that cfnx prints as CloudFormation's, in a diagnostic or a risk.
func allMessages() []message {
	all, seen := slices.Clone(messages), map[diag.AWSText]bool{"": true}
	for _, r := range schema.UpdateRules() {
		all = append(all, message{diag.AWSText(r.Message), 0, updated, "AWS refuses such an update", r.Remedy})
	}
	for _, text := range diag.AWSTexts() {
		all = append(all, message{text, 0, quoted, "a fault of the kind " + string(text.Codes()[0]), runValidate})
	}
	return slices.DeleteFunc(all, func(m message) bool { return isRepeat(seen, m.text) })
}

// The causes and fixes that several messages share.
const (
	noEntry     = "a mapping has no value at <top> and <second>"
	noProperty  = "a resource lacks the property <name>, or AWS::NoValue removes it"
	addEntry    = "add the entry, or give the lookup a fourth argument, {DefaultValue: ...}"
	runValidate = "run cfnx validate with the parameters that the deployment had"
	defineIt    = "define it, or correct the name"
	splitStack  = "move resources into nested stacks"
	freeName    = "choose another name or leave it out, delete the other, or import it with --import-existing-resources"
	giveEvents  = "give cfnx explain --error the output of aws cloudformation describe-events --stack-name NAME"
	grantAction = "grant the action to the caller or the stack's service role, and check the organization's policies"
	inUse       = "stack <stack> imports <value>, so the export can be neither changed nor removed"
	freeExport  = "keep this export as it is, add a new one, move the importers to that, and then remove the old"
	runMacro    = "run it offline with --macro NAME=SPEC or --macros-from TEMPLATE"

	noSSMKey     = "Parameter Store lacks the key, or the caller may not read it"
	lookAround   = "check the value, the account and the region"
	noSuchKey    = "the resource's type has no property <name> there"
	moveKey      = "correct its name or its indentation"
	wrongKind    = "is of the wrong kind, such as a list where a string belongs"
	convertValue = "check its parameters and attributes; Fn::Join makes a string of a list, and Fn::Split the reverse"

	restoreExport   = "keep the export until the importers have been deployed without it; " + listImports
	listImports     = "aws cloudformation list-imports --export-name NAME lists them"
	passAsParameter = "pass the value as a parameter"
)

// messages is the table of known messages.
// If two match the same words, the earlier one wins, unless only the earlier one is vague.
var messages = []message{
	// The transform
	{diag.AWSLoopLayout, 0, computedLoops,
		"a loop is not a list of an identifier, a collection and a body, or its collection is a string",
		"make the collection a list, a CommaDelimitedList parameter or an Fn::Split"},
	{diag.AWSNoCollection, 0, computedLoops, "the collection of a loop does not evaluate to a list before deployment",
		"build it from parameters and mappings alone, and check that the mapping has a list for these inputs"},
	{diag.AWSKeyNotAlphanumeric, 0, loopKeys,
		"an item of a loop puts something other than letters and digits into the name <key>",
		"write &{Name} in the key instead of ${Name}, which drops the other characters"},
	{diag.AWSDuplicateKey, 0, loopKeys, "a loop makes the key <key> twice, or makes a key that the map has already",
		"remove the repeated item, or put every identifier in the key; a loop cannot fill a list"},
	{diag.AWSConditionLayout, 0, conditionKeys, "the transform takes a key named Condition for a function",
		"put another key first; within Fn::ToJsonString, write the JSON in an Fn::Sub instead"},
	{diag.AWSKeyMissing, 0, conditionUses, "there is no condition <name>",
		"define it; in a loop, compute the name with Fn::Sub, since a plain string keeps its placeholder"},
	{diag.AWSSelectRange, 0, selects,
		"a list has no item at index <n>, which fails even in a resource that is switched off",
		"give a longer list, or guard the Fn::Select with an Fn::If"},
	{diag.AWSLengthUnresolved, 0, lengthCalls,
		"the argument of an Fn::Length does not evaluate to a list before deployment",
		"count a list that is made of parameters and mappings"},
	{diag.AWSConditionInJSON, 0, jsonCalls,
		"the transform takes a key named Condition within Fn::ToJsonString for a function",
		"write the JSON in an Fn::Sub, or give the object itself if the property takes JSON"},
	{"Fn::ToJsonString resolve value type mismatch", 0, jsonCalls,
		"an Fn::ToJsonString has a list where the property wants an object, which the transform refused in 2022",
		"give the property the object itself"},
	{diag.AWSPolicyExpression, 0, policies,
		"the <policy> of <id> does not evaluate to a string, or is a Ref on a resource that is switched off",
		"write the policy out, or choose it with Fn::If"},
	{diag.AWSPolicyUnrecognized, 0, policies, "the transform does not accept <value> as a <policy>",
		"use Delete, Retain or Snapshot"},
	{diag.AWSPolicyPseudo, 0, policies, "a policy uses <pseudo>", "name a policy in each branch, such as Delete"},
	{diag.AWSPolicyNotString, 0, policies, "a <policy> evaluates to a list or a map",
		"give one of Delete, Retain and Snapshot"},
	{diag.AWSMappingInType, 0, lookups, noEntry, addEntry},
	{diag.AWSMappingNotFound, 0, lookups, noEntry, addEntry},
	{diag.AWSIfLayout, 0, ifCalls,
		"an Fn::If does not have three arguments, or the name of its condition is a function",
		"write the name out; in a loop, use Fn::FindInMap with a default, or a Condition attribute with !Sub"},
	{diag.AWSFunctionLayout, 0, namedCalls,
		"the arguments of <function> have the wrong shape, such as a string where a list belongs",
		"check the number of arguments, and the types of the parameters that go into them"},
	{diag.AWSInputType, 0, equalsCalls, "an Fn::Equals compares a map or a list",
		"compare strings; Fn::Join makes one of a list"},
	{diag.AWSConditionsSection, anyError, allConditions, "a condition cannot be evaluated",
		"build conditions from parameters and mappings alone, with no cycle among them"},
	{"Error resolving resource <id> in template", anyError, namedResource, "a function in resource <id> fails",
		runValidate},
	{diag.AWSParseError, anyError, nil, "the transform cannot read a section, as when there is a loop in Mappings",
		"keep loops within Conditions, Resources and Outputs"},
	{diag.AWSNullFragment, 0, conditionKeys,
		"the transform crashed, as it does on a container dependency whose first key is Condition",
		"put ContainerName first"},
	{"Invalid input passed to the AWS::LanguageExtensions Transform", anyError, nil,
		"the transform received something that is not a template",
		"check the layout of the sections, and what the macros before the transform return"},
	{"Internal Failure", anyError | vague, nil, "CloudFormation crashed, and does not say on what",
		"try again; if the transform is at fault, deploy the output of cfnx expand instead"},

	// Macros and snippets
	{diag.AWSIncludeLocation, 0, localIncludes,
		"the Location of an AWS::Include is a local path, which only the deployment tools understand",
		"run aws cloudformation package or sam package first, or write s3://bucket/key"},
	{"S3 bucket [<name>] does not exist.", 0, includes,
		"the bucket <name>, in the Location of an AWS::Include, does not exist",
		"correct the Location, or create the bucket and upload the snippet"},
	{diag.AWSIncludeContent, 0, includes,
		"a snippet is not a map in YAML or JSON, uses short tags such as !Ref, or includes another",
		"write its functions in the long form; with --s3, cfnx reads the snippet and names the line"},
	{diag.AWSResourcesNotObjects, 0, resourceLoops, "the serverless transform met a loop that was not expanded yet",
		"list AWS::LanguageExtensions before AWS::Serverless-2016-10-31"},
	{"'list' object has no attribute 'get'", 0, resourceLoops,
		"the AWS CLI or the SAM CLI, not CloudFormation, takes a loop for a resource as it packages the template",
		"package the output of cfnx expand --keep-parameters, which has no loops, or try a newer version of the tool"},
	{"Resource with id [<id>] is invalid.", 0, namedResource,
		"the serverless transform refuses <id>, for the reason that follows in the message",
		"with --macro AWS::Serverless-2016-10-31=sam, cfnx runs that transform offline"},
	{"No transform named <macro> found.", 0, namedMacro, "the account has no macro <macro> in this region",
		"check the name, and deploy the stack with the AWS::CloudFormation::Macro there first"},
	{diag.AWSMalformedResponse, 0, namedMacro,
		"the handler of <macro> raised an error, timed out, or left out requestId, status or fragment",
		runMacro + ", which shows its traceback"},
	{diag.AWSMacroSilent, 0, namedMacro,
		"the handler of <macro> answered with a status other than success, and no errorMessage",
		runMacro + ", which shows its reply and log"},
	{"Transform AWS::LanguageExtensions failed with:", anyError | vague, nil,
		"the transform failed with a message that cfnx does not know", runValidate},
	{diag.AWSMacroFailed, vague, namedMacro, "<macro> refused the template; the rest of the message is its own",
		runMacro},
	{diag.AWSMacroParameter, 0, namedMacro,
		"the parameter <name> of a call of <macro> is a map, or is not known before deployment",
		"build it from the template's parameters; an import, a resource or a loop's identifier has no value yet"},
	{"Transformation data limit exceeded", 0, allMacros,
		"the template grew too large on its way from one macro to the next", splitStack},

	// The processed template
	{diag.AWSUnresolved, 0, references,
		"something refers to <names>, which does not exist or is switched off by its condition",
		"correct the name, or guard the reference with an Fn::If on the same condition"},
	{diag.AWSGetAttUndefined, 0, references, "an Fn::GetAtt names <name>, which is not a resource",
		"correct the name; if a loop makes it, check that the collection has the item"},
	{diag.AWSResourceInCondition, 0, references, "a condition refers to <names>, which is not a parameter",
		"declare the parameter; a condition cannot depend on a resource"},
	{diag.AWSCycle, 0, namedResource, "some of the listed resources wait for each other; the rest only wait for those",
		"move one link into a resource of its own, such as a policy, or build the ARN from a name"},
	{diag.AWSIfUnresolved, 0, conditionUses, "an Fn::If names <name>, which is not a condition", defineIt},
	{diag.AWSConditionUndefined, 0, conditionUses, "a Condition attribute names <name>, which is not a condition",
		defineIt},
	{diag.AWSCommonNames, 0, namedParameter, "<names> is the name of both a parameter and a resource",
		"rename the parameter, since renaming a resource replaces it"},
	{diag.AWSNoMapping, 0, lookups, "mapping <map> has no value at <top> and <second>", addEntry},
	{diag.AWSSubValue, 0, attributesInText,
		"a list goes into an Fn::Sub, perhaps the one that Fn::ToJsonString turns into",
		"make a string of it with Fn::Join"},
	{diag.AWSEqualsLayout, 0, equalsCalls, "an Fn::Equals does not have two operands, or one is a list",
		"compare two strings; Fn::Join makes one of a list"},
	{diag.AWSFunctionNeeds, vague, namedCalls, "the arguments of <function> have the wrong shape",
		"check their number, and that no list stands where a string belongs"},
	{diag.AWSUnsupportedFunction, 0, namedCalls,
		"<function> is misspelled, or needs a transform that is missing or that left it alone",
		"add Transform: AWS::LanguageExtensions; if that is there, move the function out of the Fn::If in the list"},
	{diag.AWSIntrinsicInChangeSet, 0, nestedStacks,
		"a change set hands a nested stack a value that is not known yet, and its transform needs that value",
		"pass a value that is known before deployment, or run cfnx expand --keep-parameters on the nested template"},
	{diag.AWSNoResources, 0, resourceLoops,
		"the processed template has no resources, perhaps since a collection is empty",
		"add one, such as an AWS::CloudFormation::WaitConditionHandle"},
	{diag.AWSInvalidSection, 0, namedSection,
		"<names> is not a section of a template; ??? before a name is a byte order mark",
		"correct its name or indentation, or save the file with no byte order mark"},
	{diag.AWSTypeMissing, 0, namedResource, "resource <id> has no Type", "add one, and check the indentation"},
	{diag.AWSUnrecognizedTypes, 0, namedType,
		"the type <names> is misspelled, needs a transform, or is not offered or activated in this region",
		"correct it, declare its transform, or switch the resource off in that region"},
	{diag.AWSOutputValueMissing, 0, removableOutputs, "an output has no Value, or AWS::NoValue removes it",
		"give it one; to leave an output out, give it a Condition"},
	{diag.AWSNumericKey, 0, numericKeys, "a key within <path> reads as a number, as an account id does",
		"put it in quotes"},
	{diag.AWSBadYAML, 0, nil, "the file is not YAML, or has a tag that CloudFormation lacks, such as !Length",
		"correct the syntax; Fn::Length and Fn::ToJsonString have only a long form"},
	{diag.AWSStructure, 0, allMacros,
		"CloudFormation got a string, not a template: a file's name, or what a macro returned",
		"write file:// before the name in --template-body; a macro in Transform must return a whole template"},

	// Parameters and quotas
	{diag.AWSValuesMissing, 0, unsetParameter, "parameter <names> has no default, and the deployment gave it no value",
		"pass a value, or add a Default"},
	{diag.AWSParametersUnknown, 0, parametersSection,
		"the deployment gives a value for <names>, which the template does not declare",
		"correct the name, or stop passing it"},
	{diag.AWSNotAllowedValue, 0, namedParameter, "the value of <name> is not among its AllowedValues",
		"pass one of them; in the list, quote what YAML would change, such as yes or 012"},
	{diag.AWSPatternMismatch, 0, namedParameter, "the AllowedPattern of <name> does not match the whole of its value",
		"correct the value or the pattern"},
	{diag.AWSConstraintFailed, 0, namedParameter, "the value of <name> breaks a constraint", "correct the value"},
	{"for parameter name <name> does not exist", 0, namedParameter, "the account has no such thing", lookAround},
	{"Unable to fetch parameters", 0, ssmParameters, noSSMKey, lookAround},
	{"Parameters: [<key>] cannot be found", 0, quoted, noSSMKey, lookAround},
	{diag.AWSNotNumber, 0, namedParameter, "the value of <name> is not a number",
		"pass digits, or make the parameter a String"},
	{diag.AWSDefaultTooLong, 0, namedParameter, "the value of <name> is longer than 4,096 bytes",
		"keep the text in S3 or Parameter Store, and pass its name"},
	{diag.AWSTooManyResources, 0, resourceLoops, "the processed template has <count> resources, and the limit is 500",
		"shorten the collections, or move a loop into a nested stack"},
	{diag.AWSTooManyOutputs, 0, outputLoops, "the processed template has <count> outputs, and the limit is 200",
		"shorten the collections, or join the values into one output"},
	{diag.AWSTooLarge, 0, resourceLoops, "the processed template is larger than 1,000,000 bytes", splitStack},

	// Resources
	{diag.AWSRequiredProperty, 0, removableProperty, noProperty, "give it a value for these inputs"},
	{diag.AWSRequiredKey, 0, removableProperty, noProperty, "give it a value for these inputs"},
	{diag.AWSExtraneousKey, 0, namedProperty, noSuchKey, moveKey},
	{diag.AWSUnsupportedProperty, 0, namedProperty, noSuchKey, moveKey},
	{diag.AWSExpectedType, 0, propertyAtPath, "the value of <property> " + wrongKind, convertValue},
	{diag.AWSPropertyKind, 0, namedProperty, "the value of <name> " + wrongKind, convertValue},
	{diag.AWSFailedConstraint, 0, propertyAtPath,
		"the value of <property> does not fit the <keyword> in the resource's schema",
		"correct the value; a Ref often gives a name or an id where an ARN is wanted"},
	{diag.AWSResourceExists, 0, physicalName,
		"the account has a resource named <key> already, perhaps one that an earlier stack retained", freeName},
	{diag.AWSAlreadyExists, vague, customNames,
		"a name in the template is taken in the account, perhaps by a resource that an earlier stack retained",
		freeName},
	{diag.AWSCustomNamed, 0, customNames, "the update replaces a resource, and the old one still has its name",
		"change the name in the same update, or undo the change that cfnx diff shows as the replacement"},
	{diag.AWSTypeChanged, 0, quoted, "a logical id has another type than before", "give it another logical id"},
	{"The role defined for the function cannot be assumed by Lambda", 0, lambdaFunctions,
		"the function's role does not trust Lambda, or does not exist",
		"in the role's AssumeRolePolicyDocument, allow the service lambda.amazonaws.com"},
	{"BUCKET_EMPTINESS_VALIDATION", vague, buckets, "the change would delete a bucket that still holds objects",
		"empty the bucket, or deploy it with DeletionPolicy: Retain before you remove it"},
	{diag.AWSExistenceCheck, vague, customNames,
		"a resource has a name that is taken in the account, and the message does not say which", giveEvents},
	{"The following hook(s)/validation failed", vague | anyError, nil,
		"a hook or pre-deployment validation refused the change, and the message does not say why", giveEvents},
	{"The following resource(s) failed to <verb>: [<ids>]", vague | consequence, quoted,
		"a resource has failed, and the reason is in its own event",
		"give cfnx explain --error the output of aws cloudformation describe-stack-events --stack-name NAME"},

	// Between stacks
	{diag.AWSEmbeddedStack, quotes | consequence, nil, "the nested stack failed, and its own events say why",
		"give cfnx explain --error the output of aws cloudformation describe-stack-events for the ARN in the message"},
	{diag.AWSNestedChangeSet, quotes | consequence, nil, "the change set of the nested stack failed, and it says why",
		"give cfnx explain --error the output of aws cloudformation describe-change-set for the ARN in the message"},
	{diag.AWSNoParameters, atSuspects, passedInVain, "a template that has no parameters is given values",
		"remove the values, or declare the parameters"},
	{diag.AWSNoOutput, atSuspects, outputUses, "the other stack has no output <name>, or its condition switches it off",
		"correct the name, or add the output and deploy that template first"},
	{diag.AWSExportExists, 0, exports, "another stack of the account and region exports <value>",
		"put ${AWS::StackName} in the export's name"},
	{diag.AWSNoExport, 0, imports, "no stack of the account and region exports <value>",
		"deploy the exporting stack first, with DependsOn if both are nested stacks, or correct the name"},
	{diag.AWSExportNotUpdated, 0, exports, inUse, freeExport},
	{diag.AWSCannotUpdateExport, 0, exports, inUse, freeExport},
	{diag.AWSExportNotDeleted, 0, removedExports, inUse, restoreExport},
	{diag.AWSCannotDeleteExport, 0, removedExports, inUse, restoreExport},
	{diag.AWSImportInCondition, 0, otherStacksInConditions, "a condition reads an export", passAsParameter},
	{diag.AWSOutputInCondition, 0, otherStacksInConditions, "a condition reads an output of another stack",
		passAsParameter},

	// Not the template
	{"Requires capabilities : [<ids>]", outside, nil, "the request did not acknowledge <ids>",
		"add it to --capabilities; CAPABILITY_AUTO_EXPAND is for a transform that runs with no change set"},
	{"Transform is not supported in SERVICE_MANAGED permission model", outside, nil,
		"a service-managed stack set refuses every transform, whatever the capabilities",
		"deploy the output of cfnx expand --keep-parameters, which has no transform"},
	{"or delegated admin account of an organization before operating a SERVICE_MANAGED stack set", outside, nil,
		"the caller is not the management account, and did not say that it acts as a delegated administrator",
		"give --call-as DELEGATED_ADMIN (CallAs, call_as), on the stack set and on its instances"},
	{"Account used is not a delegated administrator", outside, nil,
		"the caller acts as a delegated administrator, but is not one or may not check that it is",
		"grant organizations:ListDelegatedAdministrators; in the management account, " +
			"leave out --call-as (CallAs, call_as)"},
	{"at 'templateBody' failed to satisfy constraint: Member must have length less than or equal to 51200",
		outside, nil, "a template that is sent in the request may have only 51,200 bytes",
		"send it through S3, with --s3-bucket or --template-url; " +
			"cfnx expand --format json --compact also makes it smaller"},
	{"is not authorized to perform: <action>", outside, nil, "the credentials may not do <action>", grantAction},
	{"AccessDenied", outside | vague, nil,
		"the credentials lack a permission, perhaps the one to read the template or a snippet in S3", grantAction},
	{"is invalid or cannot be assumed", outside, nil,
		"CloudFormation cannot assume the service role that the request or the stack names",
		"check --role-arn, and that the role trusts cloudformation.amazonaws.com"},
	{"The security token included in the request is", outside, nil, "the credentials have expired or are not valid",
		"sign in again"},
	{"is in ROLLBACK_COMPLETE state and can not be updated", outside, nil,
		"the stack's first creation failed, and it can only be deleted",
		"give cfnx explain --error its events to find out why, then delete it and deploy again"},
	{"_IN_PROGRESS state and can not be updated", outside, nil, "another operation on the stack is still running",
		"wait for it to end"},
	{"is in UPDATE_ROLLBACK_FAILED state and can not be updated", outside, nil,
		"an earlier update failed, and so did its rollback",
		"fix what its events name, then run aws cloudformation continue-update-rollback"},
	{"_FAILED state and can not be updated", outside, nil, "an earlier operation left the stack broken",
		"give cfnx explain --error its events to find out why"},
	{"Stack [<name>] already exists", outside, nil, "the request creates a stack, and the name <name> is taken",
		"update that stack, as aws cloudformation deploy does, or choose another name"},
	{"No updates are to be performed", outside, nil, "the processed template and its parameters are as they were",
		"if a parameter that the transform uses has changed, send the original template, not --use-previous-template"},
	{"The submitted information didn't contain changes", outside, nil, "the change set is empty",
		"if that is expected, give --no-fail-on-empty-changeset"},
	{"'Status'", outside | vague | endsLine, nil,
		"an older AWS CLI prints this in place of the real error, " +
			"most often that cloudformation:DescribeChangeSet was denied",
		"grant that action; --debug, or a newer CLI, shows the real message"},
}
