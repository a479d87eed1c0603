package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// A report is what text and Markdown show: the changes, with each repeated change listed once.
type report struct {
	Options
	blocks []*block
	// items are those of all blocks, the riskiest first.
	items        []*item
	hasCutBodies bool
}

const cutBodiesNotice = "Added and removed resources are cut to what identifies them; JSON has them whole."

func newReport(stacks []diff.Stack, options Options) report {
	r := report{Options: options}
	kindOf := func(s diff.Stack) string {
		if s.Nested == nil {
			return s.Template
		}
		return "\x00" + s.Template + strconv.FormatBool(s.Added) + strconv.FormatBool(s.Deleted)
	}
	for _, group := range lists.GroupBy(stacks, kindOf) {
		r.blocks = append(r.blocks, blocksOf(group)...)
	}
	slices.SortStableFunc(r.blocks, func(a, b *block) int { return cmp.Compare(a.rank(), b.rank()) })
	followers := 0
	for _, b := range r.blocks {
		followers += len(lists.Filter(b.items, (*item).OnlyFollows))
	}
	for _, b := range r.blocks {
		if followers > few {
			b.items = mergeFollowers(b.items)
		}
		r.items = append(r.items, b.items...)
	}
	slices.SortStableFunc(r.items, byRank)
	r.hasCutBodies = !r.Summary && cutBodies(r.items)
	return r
}

// A block is what some deployments of one template have in common.
type block struct {
	// stack is the first of them, and targets names the environment and instance of each.
	stack   *diff.Stack
	targets []string
	// places has each use of the template, as the paths from a root that have the same targets. Uses counts the paths.
	places []place
	uses   int
	// A block has errors or items, but not both.
	errors                   []*diag.Diagnostic
	items                    []*item
	gaps, refusals, warnings []*diag.Diagnostic
}

// A place is some names of a template that have the same targets. For a nested stack, a name is its path from the root.
type place struct{ names, targets []string }

func pathOf(s *diff.Stack) string {
	return strings.Join(append([]string{cmp.Or(s.Root, s.Template)}, s.Nested...), " > ")
}

// placesOf returns the places of some stacks of one template, and how many names they have.
func placesOf(stacks []*diff.Stack) (places []place, count int) {
	var each []place
	for _, same := range lists.GroupBy(stacks, pathOf) {
		p := place{names: []string{pathOf(same[0])}}
		for _, s := range same {
			p.targets = append(p.targets, targetsOf(s)...)
		}
		each = append(each, p)
	}
	for _, same := range lists.GroupBy(each, func(p place) string { return strings.Join(p.targets, "\n") }) {
		for _, other := range same[1:] {
			same[0].names = append(same[0].names, other.names...)
		}
		places = append(places, same[0])
	}
	return places, len(each)
}

func (b *block) rank() int {
	switch {
	case len(b.errors)+len(b.refusals)+len(b.warnings) > 0:
		return -1
	case len(b.items) == 0:
		return diff.Change{}.Rank()
	}
	return b.items[0].rank()
}

// A finding is a change, a gap, a new error or warning, or a failure, and the stacks that have it.
type finding struct {
	item         *item
	gap, refusal *diag.Diagnostic
	errors       []*diag.Diagnostic
	stacks       []int
}

// blocksOf makes a block for each set of one template's stacks that have findings in common.
func blocksOf(stacks []diff.Stack) (blocks []*block) {
	all := mergeVariants(findingsOf(stacks), stacks)
	for _, findings := range lists.GroupBy(all, func(f finding) string { return fmt.Sprint(f.stacks) }) {
		b := &block{stack: &stacks[findings[0].stacks[0]], errors: findings[0].errors}
		var members []*diff.Stack
		for _, at := range findings[0].stacks {
			b.targets, members = append(b.targets, targetsOf(&stacks[at])...), append(members, &stacks[at])
		}
		b.places, b.uses = placesOf(members)
		for _, f := range findings {
			switch {
			case f.item != nil:
				f.item.block = b
				b.items = append(b.items, f.item)
			case f.gap != nil:
				b.gaps = append(b.gaps, f.gap)
			case f.refusal != nil && f.refusal.Severity() == diag.Error:
				b.refusals = append(b.refusals, f.refusal)
			case f.refusal != nil:
				b.warnings = append(b.warnings, f.refusal)
			}
		}
		slices.SortStableFunc(b.items, byRank)
		b.items = mergeIterations(b.items)
		blocks = append(blocks, b)
	}
	if len(blocks) == 0 && stacks[0].MovedFrom != "" {
		return []*block{{stack: &stacks[0], places: []place{{names: []string{stacks[0].Template}}}}}
	}
	return blocks
}

func findingsOf(stacks []diff.Stack) (findings []finding) {
	positions, sources := map[string]int{}, &tree.Indexes{}
	add := func(at int, f finding, text func() string) {
		if len(stacks) > 1 {
			key := text()
			if same, seen := positions[key]; seen {
				findings[same].stacks = append(findings[same].stacks, at)
				return
			}
			positions[key] = len(findings)
		}
		f.stacks = []int{at}
		findings = append(findings, f)
	}
	for at, s := range stacks {
		if len(s.Errors) > 0 {
			add(at, finding{errors: s.Errors}, func() string { return fmt.Sprint(s.Errors) })
		}
		for _, d := range s.Gaps {
			add(at, finding{gap: d}, func() string { return describe(d) })
		}
		for _, d := range slices.Concat(s.Findings, s.Warnings) {
			add(at, finding{refusal: d}, func() string { return describe(d) })
		}
		for i := range s.Changes {
			it := newItem(&s.Changes[i], sources)
			add(at, finding{item: it}, func() string { return it.identity() + it.content() })
		}
	}
	return findings
}

func targetsOf(s *diff.Stack) (targets []string) {
	for _, instance := range s.Instances {
		targets = append(targets, strings.TrimSpace(s.Environment+" "+instance))
	}
	if targets == nil && s.Environment != "" {
		return []string{s.Environment}
	}
	return targets
}

// fileChange says what happened to the template's file.
func (b *block) fileChange() string {
	switch {
	case b.stack.MovedFrom != "":
		return "moved from " + b.stack.MovedFrom
	case b.stack.Added && b.stack.Nested != nil:
		return "added"
	case b.stack.Deleted && b.stack.Nested != nil:
		return "removed"
	case b.stack.Added:
		return "new"
	case b.stack.Deleted:
		return "deleted"
	}
	return ""
}
