package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/sam"
)

// This file has facts that the published schemas lack.

// freeFormType returns the Type of a resource that no schema describes, or nil.
func freeFormType(name string) *Type {
	t := &Type{Name: name, FreeForm: true, Properties: &Shape{Kinds: Object}}
	switch {
	case strings.HasPrefix(name, "Custom::"), name == "AWS::CloudFormation::CustomResource":
		seconds := Bounds{Min: 1, Max: 3600, HasMin: true, HasMax: true}
		t.Properties.Properties = []Property{
			{Name: "ServiceTimeout", Shape: &Shape{Kinds: Integer, Range: seconds}},
			{Name: "ServiceToken", Shape: &Shape{Kinds: String}, Required: true},
		}
		t.CreateOnly = []CreateOnly{{"ServiceToken", ReplaceYes}}
	case name == "AWS::Serverless::Function":
		t.CreateOnly = []CreateOnly{{"FunctionName", ReplaceYes}, {"PackageType", ReplaceYes}}
		t.Naming.Properties = []string{"FunctionName"}
	case name == "AWS::Serverless::SimpleTable":
		t.CreateOnly = []CreateOnly{{"PrimaryKey", ReplaceYes}, {"TableName", ReplaceYes}}
		t.Naming.Properties, t.Stateful = []string{"TableName"}, true
	case name == "AWS::Serverless::StateMachine":
		t.CreateOnly = []CreateOnly{{"Name", ReplaceYes}, {"Type", ReplaceYes}}
		t.Naming.Properties = []string{"Name"}
	case name == "AWS::Serverless::LayerVersion":
		t.CreateOnly = []CreateOnly{{"ContentUri", ReplaceYes}}
	case name == "AWS::Serverless::Application":
		t.Stateful = true
	case strings.HasPrefix(name, sam.TypePrefix), strings.HasSuffix(name, "::MODULE"), name == "AWS::CDK::Metadata":
	default:
		return nil
	}
	return t
}

// typesWithOutputs have an attribute Outputs.NAME for each output of their stack.
var typesWithOutputs = []string{"AWS::CloudFormation::Stack", "AWS::ServiceCatalog::CloudFormationProvisionedProduct"}

func addFacts(t *Type) {
	name := strings.TrimPrefix(t.Name, "AWS::")
	t.Stateful = t.Stateful || HasWord(moreStatefulTypes, name)
	for _, rule := range namingRules {
		if HasWord(rule.types, name) {
			properties := strings.ReplaceAll(rule.properties, "*", name[strings.LastIndex(name, ":")+1:])
			t.Naming = Naming{Properties: strings.Fields(properties), Qualifiers: strings.Fields(rule.qualifiers)}
		}
	}
	for i, rule := range updateRules {
		if HasWord(rule.Types, name) {
			t.Updates = append(t.Updates, &updateRules[i])
		}
	}
	switch {
	case t.Name == "AWS::DynamoDB::Table", t.Name == "AWS::DynamoDB::GlobalTable":
		// The schemas call this conditional, but DynamoDB cannot change a table's key.
		t.CreateOnly = append(t.CreateOnly, CreateOnly{"KeySchema", ReplaceYes})
	case t.Name == "AWS::S3::Bucket":
		t.Naming.Scope = ScopeGlobal
	case strings.HasPrefix(t.Name, "AWS::IAM::"), strings.HasPrefix(t.Name, "AWS::CloudFront::"),
		t.Name == "AWS::CloudWatch::Dashboard":
		t.Naming.Scope = ScopeAccount
	}
	for _, limit := range nameLimits {
		if !HasWord(limit.types, name) {
			continue
		}
		if shape, isDeclared := t.Properties.At(limit.property); isDeclared && shape != nil && !shape.Length.HasMax {
			own := *shape // equal shapes are shared
			own.Length.Max, own.Length.HasMax, own.Pattern = limit.length, true, cmp.Or(own.Pattern, limit.pattern)
			t.Properties.Properties[t.Properties.Index(limit.property)].Shape = &own
		}
	}
}

const hyphenatedName = "^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?$"

// nameLimits are those that an API states only in its prose. A limit in the schema wins.
var nameLimits = []struct {
	types, property string
	length          float64
	pattern         string
}{
	// The source is CreateLoadBalancer and CreateTargetGroup in the APIs of Elastic Load Balancing.
	{"ElasticLoadBalancingV2::LoadBalancer ElasticLoadBalancingV2::TargetGroup", "Name", 32, hyphenatedName},
	{"ElasticLoadBalancing::LoadBalancer", "LoadBalancerName", 32, hyphenatedName},
}

// moreStatefulTypes store data, but are not in the published list of stateful types.
const moreStatefulTypes = `APS::Workspace AmazonMQ::Broker Backup::LogicallyAirGappedBackupVault
	BedrockAgentCore::Memory Cassandra::Table CloudFront::KeyValueStore CloudHSM::Cluster CloudTrail::EventDataStore
	CodeArtifact::Repository CodeCommit::Repository CustomerProfiles::Domain DSQL::Cluster
	DirectoryService::MicrosoftAD DirectoryService::SimpleAD DocDBElastic::Cluster ECR::PublicRepository
	ECR::Repository ElastiCache::ServerlessCache Events::Archive FSx::Volume HealthImaging::Datastore
	HealthLake::FHIRDatastore IoTAnalytics::Datastore Kendra::Index KinesisVideo::Stream Lightsail::Bucket
	Lightsail::Database Lightsail::Disk Location::GeofenceCollection Location::Tracker MSK::Cluster
	MSK::ServerlessCluster MemoryDB::Cluster NeptuneGraph::Graph ODB::AutonomousDatabase Omics::AnnotationStore
	Omics::ReferenceStore Omics::SequenceStore Omics::VariantStore OpenSearchServerless::Collection
	OpenSearchServerless::Index PaymentCryptography::Key QBusiness::Index RedshiftServerless::Namespace
	Rekognition::Collection S3Express::DirectoryBucket S3Outposts::Bucket S3Tables::Table S3Tables::TableBucket
	S3Vectors::Index S3Vectors::VectorBucket SES::ContactList SES::MailManagerArchive SageMaker::FeatureGroup
	Timestream::InfluxDBCluster Timestream::InfluxDBInstance Timestream::Table WorkspacesInstances::Volume`

// IsInService reports whether a type belongs to one of the AWS services, as AWS::S3::Bucket belongs to S3.
func IsInService(typeName string, services ...string) bool {
	rest, isAWS := strings.CutPrefix(typeName, "AWS::")
	service, _, hasResource := strings.Cut(rest, "::")
	return isAWS && hasResource && slices.Contains(services, service)
}

// TakesLocalPath reports whether a property may be a local path, which `aws cloudformation package` replaces.
func (t *Type) TakesLocalPath(property string) bool {
	return slices.Contains([]string{
		"ApiGateway::RestApi BodyS3Location", "ApiGatewayV2::Api BodyS3Location", "CodeCommit::Repository S3",
		"ElasticBeanstalk::ApplicationVersion SourceBundle", "Lambda::Function Code", "Lambda::LayerVersion Content",
		"StepFunctions::StateMachine DefinitionS3Location",
	}, strings.TrimPrefix(t.Name, "AWS::")+" "+property)
}

// TakesSeveralValues reports whether a property takes several values of its enum, separated by commas.
func (t *Type) TakesSeveralValues(property string) bool {
	return t.Name == "AWS::AutoScaling::AutoScalingGroup" && property == "HealthCheckType"
}

// Refuses reports whether a value that the service has is known to be refused in a template, and so is not a new one.
// The source is a report of CloudFormation's message, aws/aws-cdk#6039.
func (t *Type) Refuses(property, value string) bool {
	return t.Name == "AWS::SSM::Parameter" && property == "Type" && value == "SecureString"
}

// IgnoresCase reports whether all the type's enums ignore case. The CDK writes this type's protocols in lower case.
func (t *Type) IgnoresCase() bool { return t.Name == "AWS::ElasticLoadBalancing::LoadBalancer" }

// MayIgnoreCase reports whether the type's service is known to ignore the case of some values that its API lists.
// Many of the embedded enums come from those lists.
func (t *Type) MayIgnoreCase() bool {
	return IsInService(t.Name, "Batch", "EC2", "ECS", "ElastiCache", "RDS")
}
