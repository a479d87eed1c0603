package schema

import "strings"

// chosenName gives the naming of types whose primary identifier hides it, by being an ARN
// that holds the name or an id that AWS makes up. Both results are lists of words.
func chosenName(name string) (properties, qualifiers string) {
	switch name = strings.TrimPrefix(name, "AWS::"); name {
	case "CloudFront::Function", "CodeBuild::Project", "ElasticLoadBalancingV2::TargetGroup", "Glue::Workflow",
		"IAM::SAMLProvider", "SecretsManager::Secret":
		return "Name", ""
	case "AmazonMQ::Broker", "AppRunner::Service", "Batch::ComputeEnvironment", "Batch::JobQueue", "CodeCommit::Repository",
		"EC2::LaunchTemplate", "Elasticsearch::Domain", "IAM::ManagedPolicy", "MSK::Cluster", "OpenSearchService::Domain",
		"SNS::Topic", "SQS::Queue", "StepFunctions::StateMachine":
		return lastPart(name) + "Name", ""
	case "CloudFront::CachePolicy", "CloudFront::KeyGroup", "CloudFront::OriginAccessControl",
		"CloudFront::OriginRequestPolicy", "CloudFront::PublicKey", "CloudFront::ResponseHeadersPolicy":
		return lastPart(name) + "Config.Name", ""
	case "WAFv2::IPSet", "WAFv2::RegexPatternSet", "WAFv2::RuleGroup", "WAFv2::WebACL":
		return "Name", "Scope"
	case "Glue::Connection", "Glue::Database":
		return lastPart(name) + "Input.Name", "CatalogId"
	case "Glue::Table":
		return "DatabaseName TableInput.Name", "CatalogId"
	case "ApiGatewayV2::Stage":
		return "ApiId StageName", ""
	case "EC2::SecurityGroup":
		return "GroupName", "VpcId"
	case "ECS::Service":
		return "ServiceName", "Cluster"
	case "EKS::Nodegroup":
		return "ClusterName NodegroupName", ""
	case "ElastiCache::CacheCluster":
		return "ClusterName", ""
	case "ElasticLoadBalancingV2::LoadBalancer":
		return "Name", "Type"
	case "Events::Rule":
		return "Name", "EventBusName"
	case "IAM::OIDCProvider":
		return "Url", ""
	case "IAM::ServiceLinkedRole":
		return "AWSServiceName", "CustomSuffix"
	case "Lambda::Alias":
		return "FunctionName Name", ""
	case "Organizations::OrganizationalUnit":
		return "ParentId Name", ""
	case "SSO::PermissionSet":
		return "InstanceArn Name", ""
	case "Scheduler::Schedule":
		return "Name", "GroupName"
	}
	return "", ""
}

func lastPart(typeName string) string { return typeName[strings.LastIndex(typeName, ":")+1:] }
