package diag

import (
	"slices"
	"strings"
)

// A Code names a kind of problem. Each has an entry under docs/diagnostics.
type Code string

// The table of codes. Each row has the code's traits, and the messages that CloudFormation gives for that problem.
var (
	LimitExceeded      = newCode("limit-exceeded", 0)
	TooManyDiagnostics = newCode("too-many-diagnostics", 0)
	InternalError      = newCode("internal-error", 0)

	// Reading files.
	Syntax        = newCode("syntax", 0, AWSBadYAML, AWSBadJSON)
	NotText       = newCode("not-text", 0, AWSBadYAML, AWSBadJSON)
	DuplicateKey  = newCode("duplicate-key", 0)
	ScalarRetyped = newCode("scalar-retyped", 0)
	KeyNotString  = newCode("key-not-string", 0, AWSNumericKey)
	YAMLAlias     = newCode("yaml-alias", AboutDeployment, AWSYAMLAlias)
	SplitTag      = newCode("split-tag", 0)
	NoShortForm   = newCode("no-short-form", 0, AWSBadYAML)
	GitRepository = newCode("git-repository", 0)
	GitRevision   = newCode("git-revision", 0)
	GitShallow    = newCode("git-shallow", 0)
	Usage         = newCode("usage", 0)
	FileAccess    = newCode("file-access", 0)
	TargetsDiffer = newCode("targets-differ", 0)

	// The inputs of a deployment.
	ParameterUnknown     = newCode("parameter-unknown", UnknownName, AWSParametersUnknown)
	ParameterDeclaration = newCode("parameter-declaration", 0, AWSDefaultNotString, AWSParameterTypeMissing)
	ParameterConstraint  = newCode("parameter-constraint", 0, AWSNotAllowedValue, AWSPatternMismatch, AWSNotNumber,
		AWSConstraintFailed)
	ProjectFile          = newCode("project-file", 0)
	ProjectVersion       = newCode("project-version", 0)
	IgnoreUnused         = newCode("ignore-unused", 0)
	Targets              = newCode("targets", 0)
	TargetsIncomplete    = newCode("targets-incomplete", 0)
	ParameterFile        = newCode("parameter-file", 0)
	AWSError             = newCode("aws-error", 0)
	OverrideIgnored      = newCode("override-ignored", 0)
	OverrideChanged      = newCode("override-changed", 0)
	LineIsOneValue       = newCode("line-is-one-value", 0)
	EnvironmentNotChosen = newCode("environment-not-chosen", 0)
	FileNotRead          = newCode("file-not-read", 0)
	ParameterMissing     = newCode("parameter-missing", 0)
	BlankDefault         = newCode("blank-default", 0)
	NotAllTried          = newCode("not-all-tried", AboutDeployment)
	NotCompared          = newCode("not-compared", 0)

	// Loops.
	LoopLayout       = newCode("loop-layout", UncertainText, AWSLoopLayout)
	LoopCollection   = newCode("loop-collection", UncertainText, AWSLoopLayout, AWSNoCollection)
	LoopNameConflict = newCode("loop-name-conflict", UncertainText)
	LoopTooDeep      = newCode("loop-too-deep", UncertainText)
	LoopKeyInvalid   = newCode("loop-key-invalid", UncertainText, AWSKeyNotAlphanumeric)
	LoopKeyDuplicate = newCode("loop-key-duplicate", UncertainText, AWSDuplicateKey)

	// Functions and conditions.
	FunctionLayout = newCode("function-layout", 0, AWSIfLayout, AWSFunctionLayout, AWSSubName, AWSGetAttLayout,
		AWSEqualsLayout, AWSFunctionNeeds)
	FunctionArgument = newCode("function-argument", 0, AWSFunctionLayout, AWSInputType, AWSEqualsLayout,
		AWSFunctionNeeds)
	FunctionUnknown   = newCode("function-unknown", UnknownName, AWSUnsupportedFunction)
	FunctionMisplaced = newCode("function-misplaced", 0, AWSImportInCondition, AWSParseError,
		AWSUnsupportedFunction, AWSNameNotAlphanumeric, AWSOutputInCondition)
	EntryMalformed  = newCode("entry-malformed", 0, AWSResourceMalformed, AWSResourceNotObject)
	ValueNeeded     = newCode("value-needed", 0)
	DeployTimeValue = newCode("deploy-time-value", 0, AWSLengthUnresolved, AWSPolicyExpression, AWSPolicyPseudo,
		AWSResourceInCondition)
	SecretValue        = newCode("secret-value", 0, AWSNoCollection)
	LeftSymbolic       = newCode("left-symbolic", 0)
	MappingMissing     = newCode("mapping-missing", 0, AWSMappingInType, AWSMappingNotFound, AWSNoMapping)
	MappingKeyMissing  = newCode("mapping-key-missing", 0, AWSMappingInType, AWSMappingNotFound, AWSNoMapping)
	DefaultHidesKey    = newCode("default-hides-key", 0)
	SelectOutOfRange   = newCode("select-out-of-range", 0, AWSSelectRange)
	ConditionUndefined = newCode("condition-undefined", UnknownName, AWSKeyMissing, AWSConditionsSection,
		AWSIfUnresolved, AWSConditionUndefined)
	ConditionCycle          = newCode("condition-cycle", 0, AWSConditionsSection, AWSConditionCycle)
	ConditionInputUndefined = newCode("condition-input-undefined", UnknownName, AWSConditionsSection,
		AWSResourceInCondition)
	PolicyInvalid    = newCode("policy-invalid", 0, AWSPolicyUnrecognized, AWSPolicyPseudo, AWSPolicyNotString)
	TransformMissing = newCode("transform-missing", 0, AWSResourcesNotObjects, AWSUnsupportedFunction,
		AWSResourceMalformed, AWSNameNotAlphanumeric, AWSUnrecognizedTypes)
	ConditionKeyFirst    = newCode("condition-key-first", UncertainText, AWSConditionLayout)
	ConditionKeyInJSON   = newCode("condition-key-in-json", UncertainText, AWSConditionLayout, AWSConditionInJSON)
	ContainerDependency  = newCode("container-dependency", 0, AWSNullFragment)
	PlaceholderLeft      = newCode("placeholder-left", 0, AWSKeyMissing, AWSUnresolved)
	PlaceholderInName    = newCode("placeholder-in-name", 0, AWSUnresolved, AWSGetAttUndefined)
	SubMixesIdentifier   = newCode("sub-mixes-identifier", 0, AWSUnresolved)
	BlankList            = newCode("blank-list", 0)
	PolicyOnConditional  = newCode("policy-on-conditional", 0, AWSPolicyExpression)
	RetainExceptOnCreate = newCode("retain-except-on-create", 0, AWSPolicyUnrecognized)
	ListAttributeInJSON  = newCode("list-attribute-in-json", 0, AWSSubValue)
	JSONInListBranch     = newCode("json-in-list-branch", 0, AWSUnsupportedFunction)
	NullProperty         = newCode("null-property", 0, AWSNull)
	StageIDChanges       = newCode("stage-id-changes", 0, AWSUnresolved)

	// Macros, transforms and kept parameters.
	NotATemplate         = newCode("not-a-template", 0, AWSNoResources, AWSStructure)
	MacroLayout          = newCode("macro-layout", 0, AWSMacroNameNotString, AWSMacroNameMissing)
	MacroNotRun          = newCode("macro-not-run", AboutDeployment)
	MacroFailed          = newCode("macro-failed", 0, AWSMalformedResponse, AWSMacroSilent, AWSMacroFailed)
	MacroMapArgument     = newCode("macro-map-argument", 0, AWSMacroParameter)
	MacroUsesIdentifier  = newCode("macro-uses-identifier", 0, AWSMacroParameter)
	MacroInputsMissing   = newCode("macro-inputs-missing", 0)
	MacroCallLeft        = newCode("macro-call-left", 0, AWSIncludeContent)
	MacroSecret          = newCode("macro-secret", 0)
	TransformOrder       = newCode("transform-order", 0, AWSResourcesNotObjects)
	TransformStays       = newCode("transform-stays", 0)
	InputFrozen          = newCode("input-frozen", 0)
	CannotKeep           = newCode("cannot-keep", 0)
	TemplateLarge        = newCode("template-large", 0)
	IncludeSnippet       = newCode("include-snippet", 0, AWSIncludeContent)
	IncludeOverrides     = newCode("include-overrides", 0)
	MacrosNotFound       = newCode("macros-not-found", 0)
	MacroNameUnknown     = newCode("macro-name-unknown", 0)
	MacroVariableUnknown = newCode("macro-variable-unknown", 0)
	MacroCodeNotCompared = newCode("macro-code-not-compared", 0)

	// Checks on the processed template.
	SectionInvalid  = newCode("section-invalid", 0, AWSNoResources, AWSInvalidSection)
	LogicalID       = newCode("logical-id", 0, AWSCommonNames, AWSNameNotAlphanumeric)
	ResourceInvalid = newCode("resource-invalid", 0, AWSNoSnapshots, AWSResourceMalformed, AWSTypeMissing,
		AWSTypeNotString)
	OutputInvalid  = newCode("output-invalid", 0, AWSExportName, AWSOutputValueMissing)
	MappingInvalid = newCode("mapping-invalid", 0, AWSMappingTopKey, AWSMappingSecondKey, AWSMappingValue,
		AWSMappingNotMap)
	KeyUnknown         = newCode("key-unknown", UnknownName, AWSInvalidSection, AWSInvalidAttribute)
	NullValue          = newCode("null-value", 0, AWSNull)
	ReferenceUndefined = newCode("reference-undefined", UnknownName, AWSUnresolvedInOutputs, AWSUnresolved,
		AWSGetAttUndefined)
	ReferenceSwitchedOff = newCode("reference-switched-off", 0, AWSUnresolvedInOutputs, AWSUnresolved)
	DependencyCycle      = newCode("dependency-cycle", 0, AWSCycle)
	DynamicReference     = newCode("dynamic-reference", 0)
	RuleInvalid          = newCode("rule-invalid", 0)
	RuleFailed           = newCode("rule-failed", 0)
	PropertyValue        = newCode("property-value", 0)
	SubMissing           = newCode("sub-missing", 0)
	Quota                = newCode("quota", 0, AWSDefaultTooLong, AWSTooManyResources, AWSTooManyOutputs, AWSTooLarge)
	NameConflict         = newCode("name-conflict", 0, AWSResourceExists, AWSAlreadyExists, AWSExportExists,
		AWSExistenceCheck)
	NestedTemplate      = newCode("nested-template", AboutDeployment)
	NestedParameter     = newCode("nested-parameter", 0, AWSValuesMissing, AWSParametersUnknown, AWSNoParameters)
	NestedOutput        = newCode("nested-output", 0, AWSNoOutput)
	NestedChangeSet     = newCode("nested-change-set", 0, AWSIntrinsicInChangeSet)
	ResourceTypeUnknown = newCode("resource-type-unknown", UnknownName, AWSUnrecognizedTypes)
	PropertyUnknown     = newCode("property-unknown", UnknownName, AWSExtraneousKey, AWSUnsupportedProperty)
	PropertyReadOnly    = newCode("property-read-only", 0, AWSExtraneousKey)
	PropertyRequired    = newCode("property-required", 0, AWSRequiredProperty, AWSRequiredKey)
	PropertyConflict    = newCode("property-conflict", 0)
	PropertyType        = newCode("property-type", 0, AWSExpectedType, AWSPropertyKind)
	PropertyEnum        = newCode("property-enum", 0, AWSFailedConstraint)
	PropertyPattern     = newCode("property-pattern", 0, AWSFailedConstraint)
	PropertyLength      = newCode("property-length", 0)
	PropertyCount       = newCode("property-count", 0)
	PropertyRange       = newCode("property-range", 0)
	AttributeUnknown    = newCode("attribute-unknown", UnknownName, AWSNoAttribute, AWSAttributeUnsupported)

	// Checks between stacks.
	ImportUnknown = newCode("import-unknown", 0, AWSNoExport, AWSNoOutput)
	ImportOrder   = newCode("import-order", 0, AWSNoExport)
	StackCycle    = newCode("stack-cycle", 0, AWSNoExport)

	// Scanners. A scanner's own findings have codes of the form SCANNER/RULE, which are not in this table.
	ScannerFailed = newCode("scanner-failed", 0)
	NotScanned    = newCode("not-scanned", 0)

	// The answers of explain.
	PossibleCause   = newCode("possible-cause", 0)
	ReportedHere    = newCode("reported-here", 0)
	NotTheTemplate  = newCode("not-the-template", 0)
	CauseNotFound   = newCode("cause-not-found", 0)
	MessageUnknown  = newCode("message-unknown", 0)
	ErrorsElsewhere = newCode("errors-elsewhere", 0)
)

// A Trait is a fact about every diagnostic of a code. Commands choose a diagnostic's severity from its traits.
type Trait uint8

const (
	// UnknownName marks a name that nothing declares. A macro that did not run may declare it.
	UnknownName Trait = 1 << iota
	// UncertainText marks a problem for which CloudFormation may give any of several messages.
	UncertainText
	// AboutDeployment marks a note about something that was not checked, or that CloudFormation may refuse.
	AboutDeployment
)

type codeRow struct {
	code   Code
	traits Trait
	texts  []AWSText
}

// codeTable is filled as the package starts, and does not change after that.
var codeTable = make([]codeRow, 0, 128)

func newCode(code Code, traits Trait, texts ...AWSText) Code {
	codeTable = append(codeTable, codeRow{code, traits, texts})
	return code
}

// IsOfScanner reports whether the code is that of a scanner's rule.
func (c Code) IsOfScanner() bool { return strings.Contains(string(c), "/") }

// Has reports whether the code has a trait.
func (c Code) Has(trait Trait) bool {
	return slices.ContainsFunc(codeTable, func(row codeRow) bool { return row.traits&trait != 0 && row.code == c })
}

// Codes returns the codes under which cfnx reports the cause of one of CloudFormation's messages.
func (t AWSText) Codes() (codes []Code) {
	for _, row := range codeTable {
		if slices.Contains(row.texts, t) {
			codes = append(codes, row.code)
		}
	}
	return codes
}

// AWSTexts returns the messages in the table of codes.
func AWSTexts() (texts []AWSText) {
	for _, row := range codeTable {
		texts = append(texts, row.texts...)
	}
	return texts
}

// Codes returns every code, sorted.
func Codes() (codes []string) {
	for _, row := range codeTable {
		codes = append(codes, string(row.code))
	}
	slices.Sort(codes)
	return codes
}
