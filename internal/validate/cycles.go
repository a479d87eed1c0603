package validate

import (
	"math"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// A link is a reason for one resource to wait for another.
type link struct {
	to        *resource
	node      *tree.Node
	reference tree.Reference
	within    *logic.Guard
}

// mostLinks is how many links of a cycle are shown.
const mostLinks = 20

// checkCycles reports one cycle for each knot of resources that wait for each other: first among
// the links that are sure, and then among those that undecided conditions may add.
func (s *stack) checkCycles() {
	reported := map[*resource]bool{}
	for _, counts := range []func(link) bool{
		func(l link) bool { return l.within == nil },
		func(link) bool { return true },
	} {
		for _, knot := range knots(s.resources, counts) {
			if slices.ContainsFunc(knot, func(r *resource) bool { return reported[r] }) {
				continue
			}
			for _, r := range knot {
				reported[r] = true
			}
			s.reportCycle(knot, shortestCycle(knot, counts))
		}
	}
}

// knots returns the strongly connected components that hold a cycle, by Tarjan's algorithm.
func knots(resources []*resource, counts func(link) bool) (found [][]*resource) {
	const unvisited, finished = 0, math.MaxInt
	order := make([]int, len(resources))
	var open []*resource
	var visit func(r *resource) int
	visit = func(r *resource) int {
		open = append(open, r)
		position := len(open)
		order[r.index] = position
		lowest, waitsForItself := position, false
		for _, l := range r.links {
			switch {
			case !counts(l):
			case order[l.to.index] == unvisited:
				lowest = min(lowest, visit(l.to))
			default:
				lowest, waitsForItself = min(lowest, order[l.to.index]), waitsForItself || l.to == r
			}
		}
		if lowest < position {
			return lowest
		}
		knot := open[position-1:]
		for _, member := range knot {
			order[member.index] = finished
		}
		open = open[:position-1]
		if len(knot) > 1 || waitsForItself {
			found = append(found, slices.SortedFunc(slices.Values(knot), func(a, b *resource) int { return a.index - b.index }))
		}
		return finished
	}
	for _, r := range resources {
		if order[r.index] == unvisited {
			visit(r)
		}
	}
	return found
}

// shortestCycle returns the fewest links that lead from the first resource of a knot back to it.
func shortestCycle(knot []*resource, counts func(link) bool) (cycle []link) {
	type arrival struct {
		from *resource
		by   link
	}
	arrivals := make(map[*resource]*arrival, len(knot))
	for _, r := range knot {
		arrivals[r] = nil
	}
	start := knot[0]
	for queue := []*resource{start}; arrivals[start] == nil; queue = queue[1:] {
		for _, l := range queue[0].links {
			if earlier, inKnot := arrivals[l.to]; inKnot && earlier == nil && counts(l) {
				arrivals[l.to] = &arrival{queue[0], l}
				queue = append(queue, l.to)
			}
		}
	}
	for at := start; at != start || cycle == nil; at = arrivals[at].from {
		cycle = append(cycle, arrivals[at].by)
	}
	slices.Reverse(cycle)
	return cycle
}

func (s *stack) reportCycle(knot []*resource, cycle []link) {
	var guards []*logic.Guard
	var terms []string
	for _, l := range cycle {
		guards = append(guards, l.within)
		terms = append(terms, l.within.Terms()...)
	}
	if !s.solver.Possible(guards...) {
		return
	}
	start := knot[0]
	var links []diag.Detail
	chain, from := []string{start.id()}, start
	for _, l := range cycle[:min(len(cycle), mostLinks)] {
		verb := "refers to"
		if l.reference.Function == dependsOn {
			verb = "depends on"
		}
		links = append(links, diag.Detail{Label: "link", Text: from.id() + " " + verb + " " + l.to.id(), Span: s.spanOf(l.node, l.reference)})
		chain = append(chain, l.to.id())
		from = l.to
	}
	if more := len(cycle) - mostLinks; more > 0 {
		chain = append(chain, "("+diag.Count(more, "more link")+")", start.id())
	}
	d := diag.Errorf(diag.DependencyCycle, start.Key.Span(), "circular dependency: %s", strings.Join(chain, " -> ")).
		At(start.Cursor).WithDetails(links...)
	slices.Sort(terms)
	terms = slices.Compact(terms)
	if len(terms) > 0 {
		d = d.Detail("note", "the cycle closes if "+diag.List(terms, "and"))
	}
	if len(terms) > 1 { // which may never hold together
		d = d.AsWarning()
	}
	ids := make([]string, len(knot))
	for i, r := range knot {
		ids[i] = r.id()
	}
	const mostListed = 500 // and CloudFormation lists no more, since it refuses a larger template first
	s.report(d.AWS(diag.AWSCycle, strings.Join(ids[:min(len(ids), mostListed)], ", ")))
}
