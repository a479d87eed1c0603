package validate

import (
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
)

// A namespace is where a name must be unique. The zero namespace is one that is not known.
type namespace struct {
	partition, account, region string
	// These stand for what is not known, but is the same for all the instances of one stack set.
	template    *deploy.Template
	environment string
}

// namespaceOf returns where a claim holds. Files that are merely named together may be
// alternatives, so they share nothing unless they are given an account and a region.
func (v *verdict) namespaceOf(c *claim) (n namespace) {
	account, region, isInstance := v.Settings.AccountID, v.Settings.Region, v.Instance != ""
	known, withinSet := account != "" && region != "", c.extent != literal
	switch c.scope {
	case schema.ScopeGlobal:
		n.partition, known = v.partition, known || isInstance || v.Environment != ""
	case schema.ScopeAccount:
		n.partition, n.account, known = v.partition, account, isInstance || account != ""
		withinSet = withinSet || account == ""
	default:
		n.account, n.region = account, region
	}
	if !known || c.extent == inTemplate || c.extent == inStackSet && !isInstance {
		return namespace{}
	}
	if withinSet {
		n.template, n.environment = v.Source, v.Environment
	}
	return n
}

// isSameStack reports whether two deployments are known to be versions of one stack.
func (v *verdict) isSameStack(other *verdict) bool {
	a, b := &v.Settings, &other.Settings
	return a.StackName != "" && a.StackName == b.StackName && a.AccountID == b.AccountID && a.Region == b.Region
}

// nameBeside names a deployment by what tells it from another.
func (v *verdict) nameBeside(other *verdict) string {
	var parts []string
	if v.Source != other.Source {
		parts = append(parts, v.Source.Name)
	}
	if !v.InSameSet(other.Deployment) && v.Environment != "" {
		parts = append(parts, "environment "+v.Environment)
	}
	if v.Instance != "" {
		parts = append(parts, "instance "+v.Instance)
	}
	return strings.Join(parts, ", ")
}

// conflictsAmong returns an error for each place in the source that takes a name which another deployment has.
func conflictsAmong(verdicts []*verdict) (found []*diag.Diagnostic) {
	type name struct {
		namespace
		key string
	}
	type holder struct {
		*claim
		*verdict
	}
	holders, counts := map[name]holder{}, map[diag.Key]int{}
	for _, v := range verdicts {
		for i := range v.claims {
			c := &v.claims[i]
			taken := name{v.namespaceOf(c), c.key}
			first, isTaken := holders[taken]
			if !isTaken {
				holders[taken] = holder{c, v}
			} else if !v.isSameStack(first.verdict) {
				d := conflictAcross(*c, v, *first.claim, first.verdict)
				if counts[d.Key()]++; counts[d.Key()] == 1 {
					found = append(found, d)
				}
			}
		}
	}
	for i, d := range found {
		if more := counts[d.Key()] - 1; more > 0 {
			also := diag.Detail{Label: "also", Text: diag.Count(more, "more conflict") + " at this place"}
			found[i] = d.WithDetails(append([]diag.Detail{also}, d.Details()...)...)
		}
	}
	return found
}

func conflictAcross(c claim, in *verdict, earlier claim, earlierIn *verdict) *diag.Diagnostic {
	c.owner += " (" + in.nameBeside(earlierIn) + ")"
	d := conflict(c, earlier, earlier.owner+" ("+earlierIn.nameBeside(in)+")")
	switch {
	case c.scope == schema.ScopeGlobal:
		d = d.Helpf("such a name must be unique across all accounts and regions; put ${AWS::AccountId} and ${AWS::Region} in it, or leave it out")
	case c.scope == schema.ScopeAccount && in.Settings.Region != earlierIn.Settings.Region:
		d = d.Helpf("such a name holds in every region of an account; put ${AWS::Region} in it, or create the resource in one region with a Condition")
	default:
		d = d.Helpf("the two stacks are in one account and region")
	}
	return d
}
