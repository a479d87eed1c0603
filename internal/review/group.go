package review

import (
	"cmp"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/lists"
)

// An outcome is the result for one instance, or for several that have the same.
type outcome struct {
	diff.Stack
	// key is equal for equal changes.
	key string
	// account and region are "" unless all its instances have the same one.
	account, region string
}

func newOutcome(p *pair) outcome {
	stack := p.result
	if p.name == "" {
		return outcome{Stack: stack}
	}
	key := stack.Fingerprint()
	stack.Instances = []string{p.name}
	settings := &cmp.Or(p.after, p.before).Settings
	return outcome{stack, key, settings.AccountID, settings.Region}
}

// group returns one stack for the instances that failed, and then one for each distinct change.
func group(outcomes []outcome) (stacks []diff.Stack) {
	if len(outcomes) == 1 {
		return []diff.Stack{outcomes[0].Stack}
	}
	var failed diff.Stack
	var runs []diag.Run
	var succeeded []outcome
	for _, o := range outcomes {
		runs = append(runs, diag.Run{Name: o.Instances[0], Diagnostics: o.Errors})
		if len(o.Errors) > 0 {
			failed.Instances = append(failed.Instances, o.Instances...)
		} else {
			succeeded = append(succeeded, o)
		}
	}
	if failed.Instances != nil {
		failed.Errors = diag.Merge(runs, "instance")
		stacks = append(stacks, failed)
	}
	// A name that holds the account would otherwise make as many changes as there are accounts.
	equal := lists.Map(lists.GroupBy(succeeded, func(o outcome) string { return o.key }), merge)
	for _, members := range lists.GroupBy(equal, func(o outcome) string { return o.withPlaceholders(o.key) }) {
		stack := merge(members).Stack
		if len(members) > 1 {
			stack = stack.Rewritten(members[0].withPlaceholders)
		}
		stacks = append(stacks, stack)
	}
	return stacks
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

// withPlaceholders returns a text with the pseudo parameters in place of the outcome's account and region.
func (o outcome) withPlaceholders(text string) string {
	if o.account != "" {
		text = strings.ReplaceAll(text, o.account, "${AWS::AccountId}")
	}
	if o.region != "" {
		text = strings.ReplaceAll(text, o.region, "${AWS::Region}")
	}
	return text
}
