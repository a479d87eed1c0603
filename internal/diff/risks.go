package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A RiskKind is a reason to look at a change first.
type RiskKind string

// The kinds of risk.
const (
	DataLoss   RiskKind = "data-loss"
	Refused    RiskKind = "refused"
	Exposure   RiskKind = "exposure"
	Protection RiskKind = "protection"
	IAM        RiskKind = "iam"
	Export     RiskKind = "export"
)

// riskKinds has the most serious first.
var riskKinds = []RiskKind{DataLoss, Refused, Exposure, Protection, IAM, Export}

// A Risk says what could go wrong.
type Risk struct {
	Kind    RiskKind
	Message string
}

// Rank orders changes for a reviewer. A lower rank is more important.
func (c Change) Rank() int {
	rank := len(riskKinds)
	if len(c.Risks) > 0 {
		rank = slices.Index(riskKinds, c.Risks[0].Kind)
	}
	const steps = 3
	switch {
	case c.deletes() && !c.MayBeRemoved || c.Replacement == schema.ReplaceYes:
		return rank * steps
	case OnReplace.matches(c):
		return rank*steps + 1
	}
	return rank*steps + 2
}

// addRisk keeps one risk of each kind, the most serious first. It does nothing if the message is empty.
func (c *Change) addRisk(kind RiskKind, message string) {
	if message == "" {
		return
	}
	at, found := slices.BinarySearchFunc(c.Risks, slices.Index(riskKinds, kind), func(r Risk, rank int) int {
		return slices.Index(riskKinds, r.Kind) - rank
	})
	if c.Risks = slices.Clone(c.Risks); found {
		c.Risks[at].Message += "; " + message
	} else {
		c.Risks = slices.Insert(c.Risks, at, Risk{kind, message})
	}
}

// addRisks adds the risks of an entry that changes, once its details are complete.
func (c *comparison) addRisks(e *entry) {
	switch e.Section {
	case "Resources":
		e.addRisk(DataLoss, cmp.Or(e.dataLoss(), e.lostReplica(), c.unseenDataLoss(e)))
		c.addRefusals(e)
		c.addSafetyRisks(e)
		e.addRisk(IAM, e.permissionRisk(e.Type))
	case "Globals":
		c.addSafetyRisks(e)
		e.addRisk(IAM, e.permissionRisk(sam.TypePrefix+e.ID))
	}
}

func (e *entry) dataLoss() string {
	if !OnReplace.matches(e.Change) {
		return ""
	}
	t := schema.Lookup(e.old.Value.Get("Type").Text())
	if t == nil || !t.Stateful || holdsDataOfAnother(e.old.Value) {
		return ""
	}
	// CloudFormation uses the old policy when it deletes, and the new policy when it replaces.
	onDelete := policyGap(t, withDefaultPolicy(e.old.Value), "DeletionPolicy")
	onReplace := policyGap(t, e.new.Value, "UpdateReplacePolicy")
	deleted := e.deletes() && onDelete != ""
	replaced := e.Action == Modify && e.Replacement != schema.ReplaceNo && onReplace != ""
	switch {
	case deleted && e.Action != Modify:
		return "it holds data, and is deleted with " + onDelete
	case replaced && e.Replacement == schema.ReplaceYes:
		return "it holds data, and is replaced with " + onReplace
	case deleted:
		return "it holds data, and may be deleted with " + onDelete
	case replaced:
		return "it holds data, and may be replaced with " + onReplace
	}
	return ""
}

// lostReplica says that a global table leaves a region. No policy keeps a replica.
func (e *entry) lostReplica() string {
	if e.Action != Modify || e.Type != "AWS::DynamoDB::GlobalTable" {
		return ""
	}
	was, now := e.valuesOf("Replicas")
	if left := len(itemsByName(now, "Region")); left == 0 || left >= len(itemsByName(was, "Region")) {
		return ""
	}
	return "a replica is deleted, with that region's copy of the data"
}

const mayHoldData = "what is in it is not known, and may hold data"

// unseenDataLoss is for the deletion of a module, or of a type that only a macro which did not run can know.
func (c *comparison) unseenDataLoss(e *entry) string {
	if e.Action != Remove && e.Action != Rename || isRetained(e.old.Value) == logic.True {
		return ""
	}
	name, macro := e.old.Value.Get("Type").Text(), cmp.Or(c.old.macroOverResources(), macroIn(e.old.Value, false))
	if strings.HasSuffix(name, "::MODULE") || macro != "" && schema.Lookup(name) == nil {
		return mayHoldData
	}
	return ""
}

// holdsDataOfAnother reports whether a resource is a member of a database cluster, or a read replica.
func holdsDataOfAnother(body *tree.Node) bool {
	return strings.HasSuffix(shortType(body), "::DBInstance") &&
		subjectOf(body, "").meets("!DBClusterIdentifier !SourceDBInstanceIdentifier") == logic.False
}

// withDefaultPolicy gives a resource the DeletionPolicy that its type has by default, unless that is Delete.
func withDefaultPolicy(body *tree.Node) *tree.Node {
	var policy string
	switch name := shortType(body); {
	case body.Get("DeletionPolicy") != nil:
		return body
	case name == "RDS::DBCluster",
		name == "RDS::DBInstance" && subjectOf(body, "").meets("DBClusterIdentifier") != logic.True:
		policy = "Snapshot"
	case name == "Organizations::Account":
		policy = "Retain"
	default:
		return body
	}
	return body.With("DeletionPolicy", tree.NewString(policy, body.Origin()))
}

// policyGap says why a resource's policy may lose the data, or returns "" if the policy always keeps it.
func policyGap(t *schema.Type, body *tree.Node, policy string) string {
	for _, outcome := range body.Get(policy).Outcomes() {
		switch {
		case retains(outcome):
		case outcome.Text() != "Snapshot":
			return "no " + policy + " of Retain or Snapshot"
		case !t.HasSnapshots():
			return "no " + policy + " of Retain, and its type is not known to have snapshots"
		}
	}
	return ""
}

func retains(policy *tree.Node) bool {
	return policy.Text() == "Retain" || policy.Text() == "RetainExceptOnCreate"
}
