package diff

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// permissionRisk says how an entry changes permissions, or returns "". The entry describes resources of a type.
func (e *entry) permissionRisk(resourceType string) string {
	if strings.HasPrefix(resourceType, "AWS::WAF") { // WAF statements are not about permissions
		return ""
	}
	g := grantFinder{resourceType: resourceType, isIAM: strings.HasPrefix(resourceType, "AWS::IAM::")}
	// Other policies are about scaling or caching.
	isPolicy := strings.HasSuffix(resourceType, "Policy") && (g.isIAM || g.holdsGrant(e.old.Value))
	g.isOnlyGrant = isPolicy || strings.HasSuffix(resourceType, "ResourcePolicy") ||
		slices.Contains(grantTypes, strings.TrimPrefix(resourceType, "AWS::"))
	isCondition := func(d Detail) bool { return len(d.Path) > 0 && d.Path[0].Key == "Condition" }
	switch changes := slices.ContainsFunc(e.Details, g.changesGrant); {
	case e.Action == Add && g.resourceGrants(e.new.Value):
		return "IAM permissions are added"
	case e.Action == Remove && g.resourceGrants(e.old.Value):
		return "IAM permissions are removed"
	case changes && !e.Possible:
		return "IAM permissions change"
	case changes, slices.ContainsFunc(e.Details, isCondition) && g.resourceGrants(e.new.Value):
		return "IAM permissions may change"
	}
	return ""
}

// grantTypes are the resource types, other than policies, that do nothing but grant permissions.
var grantTypes = []string{
	"Lambda::Permission", "Lambda::LayerVersionPermission", "IAM::UserToGroupAddition", "SSO::Assignment",
	"Serverless::Connector",
}

// labels are the properties that only name or describe a policy.
var labels = []string{"Description", "ManagedPolicyName", "Name", "Path", "PolicyName", "Tags"}

// A grantFinder knows where resources of one type grant permissions.
type grantFinder struct {
	resourceType string
	isIAM        bool
	// isOnlyGrant says that the resource does nothing but grant, so all its properties except labels matter.
	isOnlyGrant bool
}

func (g grantFinder) resourceGrants(body *tree.Node) bool {
	return g.isOnlyGrant || body.Get("Connectors") != nil || g.holdsGrant(body)
}

func (g grantFinder) changesGrant(d Detail) bool {
	path := d.Path.WithoutBranches()
	isLabel := len(path) > 1 && slices.Contains(labels, path[1].Key)
	if len(path) > 0 && (path[0].Key == "Connectors" || path[0].Key == "Properties" && g.isOnlyGrant && !isLabel) {
		return true
	}
	return slices.ContainsFunc(d.Path, func(step tree.Step) bool { return g.isGrant(step.Key) }) ||
		d.Lines == nil && (g.holdsGrant(d.Before) || g.holdsGrant(d.After))
}

// isGrant reports whether the value of a key, at any depth, is a grant.
func (g grantFinder) isGrant(key string) bool {
	switch key {
	case "Statement", "ManagedPolicyArns", "PermissionsBoundary", "PolicyDocument", "AssumeRolePolicyDocument",
		"KeyPolicy", "ResourcePolicy":
		return true
	case "ManagedPolicies", "CustomerManagedPolicyReferences", "InlinePolicy":
		return g.resourceType == "AWS::SSO::PermissionSet"
	case "Policies":
		return strings.HasPrefix(g.resourceType, sam.TypePrefix) || g.isIAM
	case "Roles", "Users", "Groups":
		return g.isIAM
	}
	return false
}

func (g grantFinder) holdsGrant(n *tree.Node) (found bool) {
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		found = found || g.isGrant(c.Key.Text()) || strings.Contains(c.Node.Text(), `"Statement"`)
		return !found
	})
	return found
}
