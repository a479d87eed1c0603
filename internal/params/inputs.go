// Package params binds a template's parameters and pseudo parameters to the values that the user gave.
package params

import (
	"strings"

	"github.com/cfnx/cfnx/internal/source"
)

// Inputs are what a deployment supplies. An empty field is not known, and is never guessed.
type Inputs struct {
	// Parameters may repeat a name. The last value for a name wins.
	Parameters []Given
	// SSM is what Parameter Store holds at each key.
	SSM map[string]string
	// Secrets names parameters to treat as NoEcho, whatever the template declares.
	Secrets []string

	Region, AccountID, StackName, StackID string
}

// A Given is a value for a parameter.
type Given struct {
	Name, Value string
	// Resolved is the stored value of an SSM-typed parameter, if the source has it. Inputs.SSM overrides it.
	Resolved *string
	// Missing says that the stack has a value that the source does not show (**** or UsePreviousValue).
	// The parameter then stays unknown instead of taking its default, unless another Given has its value.
	Missing bool
	// NameSpan and ValueSpan are the places in a file, and zero for a flag. A name that the template
	// lacks is an error from a flag, and a warning from a file.
	NameSpan, ValueSpan source.Span
}

// pseudoParameters returns those that can be known before deployment, each with its Text if the inputs have it.
func (in *Inputs) pseudoParameters() []Parameter {
	partition, suffix := partitionOf(in.Region)
	return []Parameter{
		{Name: "AWS::Region", Text: in.Region, Flag: "--region"},
		{Name: "AWS::Partition", Text: partition, Flag: "--region"},
		{Name: "AWS::URLSuffix", Text: suffix, Flag: "--region"},
		{Name: "AWS::AccountId", Text: in.AccountID, Flag: "--account-id"},
		{Name: "AWS::StackName", Text: in.StackName, Flag: "--stack-name"},
		{Name: "AWS::StackId", Text: in.StackID},
	}
}

// PseudoNames lists the pseudo parameters.
func PseudoNames() []string {
	return []string{
		"AWS::AccountId", "AWS::NotificationARNs", "AWS::NoValue", "AWS::Partition",
		"AWS::Region", "AWS::StackId", "AWS::StackName", "AWS::URLSuffix",
	}
}

// partitionOf returns the partition and the URL suffix of a region, or "" for both if it is "".
func partitionOf(region string) (partition, suffix string) {
	if region == "" {
		return "", ""
	}
	for _, p := range [...]struct{ prefix, partition, suffix string }{
		{"cn-", "aws-cn", "amazonaws.com.cn"},
		{"us-gov-", "aws-us-gov", "amazonaws.com"},
		{"eusc-", "aws-eusc", "amazonaws.eu"},
		{"us-iso-", "aws-iso", "c2s.ic.gov"},
		{"us-isob-", "aws-iso-b", "sc2s.sgov.gov"},
		{"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"},
		{"us-isof-", "aws-iso-f", "csp.hci.ic.gov"},
	} {
		if strings.HasPrefix(region, p.prefix) {
			return p.partition, p.suffix
		}
	}
	return "aws", "amazonaws.com"
}
