package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// Rank orders changes by how much they need a reviewer's eye: the lower, the more.
func (c Change) Rank() int {
	kinds := []RiskKind{DataLoss, IAM, Export}
	rank := len(kinds)
	if len(c.Risks) > 0 {
		rank = slices.Index(kinds, c.Risks[0].Kind)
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

func (e *entry) assessResource() {
	if e.Action == "" {
		return
	}
	if message := e.dataLoss(); message != "" {
		e.Risks = append(e.Risks, Risk{DataLoss, message})
	}
	e.assessPermissions(e.Type)
}

func (e *entry) dataLoss() string {
	if !OnReplace.matches(e.Change) {
		return ""
	}
	t := schema.Lookup(e.old.Value.Get("Type").Text())
	if t == nil || !t.Stateful {
		return ""
	}
	// CloudFormation deletes by the policy that is deployed, and replaces by the one that it is deploying.
	onDelete, onReplace := lacking(t, e.old.Value, "DeletionPolicy"), lacking(t, e.new.Value, "UpdateReplacePolicy")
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

// lacking says how a resource's policy falls short, or returns "" if it is sure to keep the data.
func lacking(t *schema.Type, body *tree.Node, policy string) string {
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

// assessExports marks the outputs whose export no longer exists under its name.
func (c *comparison) assessExports(entries []*entry) {
	name := func(m tree.Member) *tree.Node { return m.Value.Get("Export").Get("Name") }
	var exported map[string]bool
	for _, e := range entries {
		if e.Action == "" || name(e.old) == nil {
			continue
		}
		if exported == nil {
			exported = map[string]bool{}
			for _, other := range entries {
				exported[c.values.Key(name(other.new))] = true
			}
		}
		const consequence = ", which fails while another stack imports it"
		switch gone := !exported[c.values.Key(name(e.old))]; {
		case gone && name(e.new) != nil:
			e.Risks = append(e.Risks, Risk{Export, "its export is renamed" + consequence})
		case gone:
			e.Risks = append(e.Risks, Risk{Export, "its export is removed" + consequence})
		case e.MayBeRemoved:
			e.Risks = append(e.Risks, Risk{Export, "its export may be removed" + consequence})
		case slices.ContainsFunc(e.Details, func(d Detail) bool { return d.Cause != "" && d.Path[0].Key == "Export" }):
			e.Risks = append(e.Risks, Risk{Export, "its export may be renamed" + consequence})
		}
	}
}
