package eval

import "github.com/cfnx/cfnx/internal/diag"

// The codes of this package's diagnostics. Those that other packages also give, or sift by, are exported.
const (
	CodeLayout            diag.Code = "function-layout"
	CodeArgument          diag.Code = "function-argument"
	CodeUnknownFunction   diag.Code = "function-unknown"
	CodeMisplaced         diag.Code = "function-misplaced"
	codeEntry             diag.Code = "entry-malformed"
	CodeValueNeeded       diag.Code = "value-needed"
	codeDeployTime        diag.Code = "deploy-time-value"
	codeSecret            diag.Code = "secret-value"
	codeSymbolic          diag.Code = "left-symbolic"
	CodeMappingMissing    diag.Code = "mapping-missing"
	codeMappingKeyMissing diag.Code = "mapping-key-missing"
	codeDefaultHidesKey   diag.Code = "default-hides-key"
	codeSelectRange       diag.Code = "select-out-of-range"
	CodeConditionMissing  diag.Code = "condition-undefined"
	codeConditionCycle    diag.Code = "condition-cycle"
	codeConditionInput    diag.Code = "condition-input-undefined"
	CodePolicy            diag.Code = "policy-invalid"
	CodeTransformMissing  diag.Code = "transform-missing"

	// CloudFormation's own bugs and surprises.
	codeConditionFirst     diag.Code = "condition-key-first"
	codeConditionInJSON    diag.Code = "condition-key-in-json"
	codeContainerCondition diag.Code = "container-dependency"
	codePlaceholderLeft    diag.Code = "placeholder-left"
	codePlaceholderInName  diag.Code = "placeholder-in-name"
	codeSubMixesIdentifier diag.Code = "sub-mixes-identifier"
	codeBlankList          diag.Code = "blank-list"
	codeConditionalPolicy  diag.Code = "policy-on-conditional"
	codeRetainExcept       diag.Code = "retain-except-on-create"
	codeListInJSON         diag.Code = "list-attribute-in-json"
	codeJSONInListBranch   diag.Code = "json-in-list-branch"
	CodeNullProperty       diag.Code = "null-property"
	codeStageRenamed       diag.Code = "stage-id-changes"
)
