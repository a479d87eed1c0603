// Package params binds a template's parameters and pseudo parameters to the values that the user gave.
package params

import (
	"slices"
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
	Open    Openness

	Region, AccountID, StackName, StackID string

	// OnUse, if set, gets the name of each pseudo parameter that is looked up, or AnyInput. Calls may be concurrent.
	OnUse func(input string)
}

// AnyInput is used by work that holds for no other deployment: it runs a macro, or reports where a value is written.
const AnyInput = ""

// Account is the name of the pseudo parameter.
const Account = "AWS::AccountId"

// AccountDigits is used by work that takes a text with the account apart, or encodes it. To any other work,
// one account is like another: it only copies the id, or compares it as a whole.
const AccountDigits = "the digits of " + Account

// Use reports to OnUse.
func (in *Inputs) Use(input string) {
	if in.OnUse != nil {
		in.OnUse(input)
	}
}

// Differ reports whether two deployments may differ in an input that OnUse was given.
func (in *Inputs) Differ(other *Inputs, input string) bool {
	if input == AccountDigits {
		input = Account
	}
	own, others := in.pseudoParameters(), other.pseudoParameters()
	at := slices.IndexFunc(own[:], func(p pseudoParameter) bool { return p.name == input })
	return at < 0 || own[at].text != others[at].text
}

// A Given is a value for a parameter.
type Given struct {
	Name, Value string
	// Resolved is the stored value of an SSM-typed parameter, if the source has it. Inputs.SSM overrides it.
	Resolved *string
	// Missing says that the stack has a value that the source does not show (**** or UsePreviousValue).
	// The parameter then stays unknown instead of taking its default, unless another Given has its value.
	Missing bool
	// Varies says that a parent stack makes the value from its open inputs. If it is Missing, Sample may stand for it.
	// IsLeftOut says that for these inputs the parent passes nothing.
	Varies, IsLeftOut bool
	Sample            *string
	// HasFailed says that the parent has an error where it makes the value.
	HasFailed bool
	// From is the parameter of the parent stack, if the parent passes just that for all inputs.
	From *Parameter
	// IsShared says that many stacks get the value, so that a template need not have the parameter.
	IsShared bool
	// WholeLine is set for a later word of a line of a KEY=VALUE file, if the line may also be one value with spaces.
	// It is that value.
	WholeLine string
	// NameSpan and ValueSpan are the places in a file, and zero for a flag. A name that the template
	// lacks is an error from a flag, and a warning from a file.
	NameSpan, ValueSpan source.Span
}

// A pseudoParameter is one that can be known before deployment. It has a text if the inputs have that.
type pseudoParameter struct{ name, text, flag, input string }

func (in *Inputs) pseudoParameters() [6]pseudoParameter {
	region, input := in.Region, ""
	if region == "" && in.Open.opens(Region) {
		region, input = in.Open.Chosen[Region].Text, Region
	}
	partition, suffix := partitionOf(region)
	return [...]pseudoParameter{
		{Region, region, "--region", input},
		{"AWS::Partition", partition, "--region", input},
		{"AWS::URLSuffix", suffix, "--region", input},
		{Account, in.AccountID, "--account-id", ""},
		{"AWS::StackName", in.StackName, "--stack-name", ""},
		{"AWS::StackId", in.StackID, "", ""},
	}
}

// PseudoNames lists the pseudo parameters.
func PseudoNames() []string {
	return []string{
		"AWS::AccountId", "AWS::NotificationARNs", "AWS::NoValue", "AWS::Partition",
		"AWS::Region", "AWS::StackId", "AWS::StackName", "AWS::URLSuffix",
	}
}

// partitions has the commercial partition last, since its regions have no prefix in common.
var partitions = [...]struct{ prefix, name, suffix, region string }{
	{"cn-", "aws-cn", "amazonaws.com.cn", "cn-north-1"},
	{"us-gov-", "aws-us-gov", "amazonaws.com", "us-gov-west-1"},
	{"eusc-", "aws-eusc", "amazonaws.eu", "eusc-de-east-1"},
	{"us-iso-", "aws-iso", "c2s.ic.gov", "us-iso-east-1"},
	{"us-isob-", "aws-iso-b", "sc2s.sgov.gov", "us-isob-east-1"},
	{"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk", "eu-isoe-west-1"},
	{"us-isof-", "aws-iso-f", "csp.hci.ic.gov", "us-isof-south-1"},
	{"", "aws", "amazonaws.com", "us-east-1"},
}

// partitionOf returns the partition and the URL suffix of a region, or "" for both if it is "".
func partitionOf(region string) (partition, suffix string) {
	for _, p := range partitions {
		if region != "" && strings.HasPrefix(region, p.prefix) {
			return p.name, p.suffix
		}
	}
	return "", ""
}

// RegionsFor returns regions on both sides of a test for a partition or a URL suffix, or nil for any other text.
func RegionsFor(text string) []string {
	for _, p := range partitions {
		switch commercial := partitions[len(partitions)-1]; text {
		case commercial.name, commercial.suffix:
			return []string{commercial.region, partitions[0].region}
		case p.name, p.suffix:
			return []string{p.region, commercial.region}
		}
	}
	return nil
}
