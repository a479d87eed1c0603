package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/diff/render"
	"github.com/cfnx/cfnx/internal/tree"
)

// An outcome is the result for one instance, or for several that have the same.
type outcome struct {
	diff.Stack
	// key is equal for equal changes.
	key string
	// account and region are those that all its instances have, or "".
	account, region string
}

func newOutcome(p *pair, stack diff.Stack) outcome {
	o := outcome{Stack: stack}
	if p.name != "" {
		// Instances are alike if the fullest report cannot tell them apart.
		var report strings.Builder
		_ = render.Write(&report, []diff.Stack{stack}, render.JSON, false) // a Builder takes any write
		settings := &cmp.Or(p.after, p.before).Settings
		o.key = report.String()
		o.account = settings.AccountID
		o.region = settings.Region
		o.Instances = []string{p.name}
	}
	return o
}

// group returns one stack for the instances that failed, and then one for each distinct change.
func group(outcomes []outcome) (stacks []diff.Stack) {
	if len(outcomes) == 1 {
		return []diff.Stack{outcomes[0].Stack}
	}
	var failed diff.Stack
	var runs []diag.Run
	var sound []outcome
	for _, o := range outcomes {
		runs = append(runs, diag.Run{Name: o.Instances[0], Diagnostics: o.Errors})
		if len(o.Errors) > 0 {
			failed.Instances = append(failed.Instances, o.Instances...)
		} else {
			sound = append(sound, o)
		}
	}
	if failed.Instances != nil {
		failed.Errors = diag.Merge(runs, "instance")
		stacks = append(stacks, failed)
	}
	// A name that holds the account would otherwise make as many changes as there are accounts.
	var equal []outcome
	for _, members := range collect(sound, func(o outcome) string { return o.key }) {
		equal = append(equal, merge(members))
	}
	for _, members := range collect(equal, func(o outcome) string { return o.placeholders().Replace(o.key) }) {
		stack := merge(members).Stack
		if len(members) > 1 {
			stack.Changes = rewritten(stack.Changes, members[0].placeholders())
		}
		stacks = append(stacks, stack)
	}
	return stacks
}

// collect returns the outcomes that have each key, in order of first appearance.
func collect(outcomes []outcome, keyOf func(outcome) string) (groups [][]outcome) {
	positions := map[string]int{}
	for _, o := range outcomes {
		key := keyOf(o)
		if _, seen := positions[key]; !seen {
			positions[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], o)
	}
	return groups
}

func merge(members []outcome) outcome {
	merged := members[0]
	merged.Instances = nil
	for _, o := range members {
		merged.Instances = append(merged.Instances, o.Instances...)
		if o.account != merged.account {
			merged.account = ""
		}
		if o.region != merged.region {
			merged.region = ""
		}
	}
	return merged
}

// placeholders returns what replaces the outcome's account and region with their pseudo parameters.
func (o outcome) placeholders() *strings.Replacer {
	var pairs []string
	if o.account != "" {
		pairs = append(pairs, o.account, "${AWS::AccountId}")
	}
	if o.region != "" {
		pairs = append(pairs, o.region, "${AWS::Region}")
	}
	return strings.NewReplacer(pairs...)
}

// rewritten returns a copy of the changes, with the replacements made in their text.
func rewritten(changes []diff.Change, replacer *strings.Replacer) []diff.Change {
	var rewrite func(tree.Step, *tree.Node) *tree.Node
	rewrite = func(_ tree.Step, n *tree.Node) *tree.Node {
		switch text := replacer.Replace(n.Text()); {
		case n == nil:
			return nil
		case n.IsScalar() && text != n.Text():
			return tree.NewString(text, n.Origin())
		}
		return tree.Rewrite(n, rewrite)
	}
	changes = slices.Clone(changes)
	for i := range changes {
		c := &changes[i]
		c.ID, c.From = replacer.Replace(c.ID), replacer.Replace(c.From)
		c.Body = rewrite(tree.Step{}, c.Body)
		c.Risks = slices.Clone(c.Risks)
		c.Details = slices.Clone(c.Details)
		for j, risk := range c.Risks {
			c.Risks[j].Message = replacer.Replace(risk.Message)
		}
		for j := range c.Details {
			d := &c.Details[j]
			d.Before = rewrite(tree.Step{}, d.Before)
			d.After = rewrite(tree.Step{}, d.After)
			d.Lines = slices.Clone(d.Lines)
			for k, line := range d.Lines {
				d.Lines[k].Text = replacer.Replace(line.Text)
			}
		}
	}
	return changes
}
