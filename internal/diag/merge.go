package diag

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/tree"
)

// A variant is one wording of a problem.
type variant struct {
	Key
	message string
}

// A numbering tells apart the problems that have one key. The n-th of one iteration or run is the same
// problem as the n-th of another, whatever values their messages name.
type numbering map[Key]int

type numbered struct {
	Key
	nth int
}

func (n numbering) next(key Key) numbered {
	n[key]++
	return numbered{key, n[key]}
}

// Distinct drops each diagnostic that repeats an earlier one, as happens with a file that several templates use.
func Distinct(diagnostics []*Diagnostic) []*Diagnostic {
	seen := make(map[variant]bool, len(diagnostics))
	return slices.DeleteFunc(slices.Clone(diagnostics), func(d *Diagnostic) bool {
		v := variant{d.Key(), d.message}
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
}

// Fold returns each problem once, in source order with the notes last.
// A problem that several iterations of a loop have lists them as its Repeats.
func Fold(diagnostics []*Diagnostic) []*Diagnostic { return inSourceOrder(FoldInOrder(diagnostics)) }

// FoldInOrder is Fold, but keeps the order in which the problems first appear.
func FoldInOrder(diagnostics []*Diagnostic) (folded []*Diagnostic) {
	type inLoop struct {
		loop *tree.Iteration
		variant
	}
	seen, numberings, first := map[inLoop]bool{}, map[*tree.Iteration]numbering{}, map[numbered]*Diagnostic{}
	for _, d := range diagnostics {
		v := inLoop{d.loop, variant{d.Key(), d.message}}
		if seen[v] {
			continue
		}
		if seen[v] = true; numberings[d.loop] == nil {
			numberings[d.loop] = numbering{}
		}
		switch id := numberings[d.loop].next(v.Key); {
		case first[id] == nil:
			first[id] = d.with(func(own *Diagnostic) { own.repeats = slices.Clip(own.repeats) })
			folded = append(folded, first[id])
		case first[id].loop != nil && d.loop != nil:
			first[id].repeats = append(first[id].repeats, d.loop)
		}
	}
	return folded
}

func inSourceOrder(diagnostics []*Diagnostic) []*Diagnostic {
	fileOrder := map[string]int{}
	for _, d := range diagnostics {
		if _, seen := fileOrder[d.span.FileName()]; !seen {
			fileOrder[d.span.FileName()] = len(fileOrder)
		}
	}
	rank := func(d *Diagnostic) int {
		switch {
		case d.severity == Note && d.span.File == nil:
			return len(fileOrder) + 1
		case d.severity == Note:
			return len(fileOrder)
		}
		return fileOrder[d.span.FileName()]
	}
	slices.SortStableFunc(diagnostics, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.span.Start, b.span.Start))
	})
	return diagnostics
}

// A Run is the diagnostics of one of several environments or instances.
type Run struct {
	Name        string
	Diagnostics []*Diagnostic
}

// Merge returns each problem of the runs once. A problem that only some runs have names them, and says
// "(in 3 of 120 instances)" for the noun "instance". If its message differs between runs, the others are listed.
func Merge(runs []Run, noun string) []*Diagnostic {
	if len(runs) == 1 {
		return runs[0].Diagnostics
	}
	type group struct {
		first    *Diagnostic
		names    []string
		messages []string
		others   []Detail
	}
	const maxOthers = 5
	var ordered []*group
	groups := map[numbered]*group{}
	for _, run := range runs {
		numbers := numbering{}
		for _, d := range run.Diagnostics {
			id := numbers.next(d.Key())
			if groups[id] == nil {
				groups[id] = &group{first: d, messages: []string{d.message}}
				ordered = append(ordered, groups[id])
			}
			g := groups[id]
			g.names = append(g.names, run.Name)
			if len(g.others) < maxOthers && !slices.Contains(g.messages, d.message) {
				g.messages = append(g.messages, d.message)
				g.others = append(g.others, Detail{Label: "also", Text: run.Name + ": " + d.message})
			}
		}
	}
	merged := make([]*Diagnostic, len(ordered))
	for i, g := range ordered {
		merged[i] = g.first
		if len(g.names) < len(runs) || len(g.others) > 0 {
			in := []Detail{{Label: "in", Text: List(g.names, "and")}}
			merged[i] = g.first.Rewordf("%s (in %d of %s)", g.first.message, len(g.names), Count(len(runs), noun)).
				WithDetails(slices.Concat(in, g.others, g.first.details)...)
		}
	}
	return merged
}
