package explore

import (
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// A condition that takes an input's text apart may be true only for values that no trial has. If all the trials
// give it the same truth, it is stuck, and they prove nothing about what its other truth leads to.
type conditionID struct{ file, name string }

func idOf(name *tree.Node) conditionID { return conditionID{name.Span().FileName(), name.Text()} }

// noteTruths records which truths such conditions have had.
func (x *Explorer) noteTruths(e *deploy.Expansion) {
	if e.Observed.Observations != nil {
		for _, outcome := range e.Observed.OnAnyText {
			id := idOf(outcome.Key)
			if outcome.Truth != logic.Undecided && !slices.Contains(x.truths[id], outcome.Truth) {
				x.truths[id] = append(x.truths[id], outcome.Truth)
			}
		}
	}
	for _, edge := range e.Nested {
		if edge.Child != nil {
			x.noteTruths(edge.Child)
		}
	}
}

// noteConditions records the conditions on a path that may be stuck.
func (u *Unit) noteConditions(p *Path) {
	for _, s := range p.steps {
		if s.isOfAnyText && !slices.Contains(u.conditions, idOf(s.at)) {
			u.conditions = append(u.conditions, idOf(s.at))
		}
	}
}

// StuckCondition returns the name of a stuck condition that the unit depends on, or "".
func (x *Explorer) StuckCondition(u *Unit) (name string) {
	for _, id := range u.conditions {
		if len(x.truths[id]) == 1 {
			return id.name
		}
	}
	for _, part := range u.parts {
		name = max(name, x.StuckCondition(part))
	}
	return name
}
