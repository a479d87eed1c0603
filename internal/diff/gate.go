package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/schema"
)

// A Gate is a kind of change that can fail a run: one of those below, or a RiskKind.
type Gate string

// The gates. Each gate also matches the changes of the gates below it.
const (
	OnChange  Gate = "change"
	OnReplace Gate = "replace"
	OnDelete  Gate = "delete"
)

// Matches reports whether any of the stacks has, or may have, a change of the gate's kind that is not accepted.
func (g Gate) Matches(stacks []Stack) bool {
	trips := func(c Change) bool { return c.Accepted == "" && g.matches(c) }
	return slices.ContainsFunc(stacks, func(s Stack) bool {
		return len(s.Errors) > 0 || len(s.Findings)+len(s.Warnings) > 0 && RiskKind(g) == Refused ||
			slices.ContainsFunc(s.Changes, trips)
	})
}

func (g Gate) matches(c Change) bool {
	switch {
	case g == OnReplace:
		return c.deletes() || c.Replacement != schema.ReplaceNo
	case g == OnDelete:
		return c.deletes()
	case slices.Contains(riskKinds, RiskKind(g)):
		return c.Section == "Template" || c.isUnseen || c.hasRisk(RiskKind(g)) // what cfnx cannot see may have any risk
	}
	return true
}

// deletes reports whether a logical id leaves the stack, or may leave it.
func (c Change) deletes() bool {
	return (c.Section == "Resources" || c.Section == "Template") &&
		(c.Action == Remove || c.Action == Rename || c.MayBeRemoved)
}
