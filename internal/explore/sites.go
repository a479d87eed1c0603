package explore

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/source"
)

// BranchEachSite is Branch for each expression of an entry by itself. The cases of an expression keep the reads
// of the context, and those of each Fn::If that the expression is in. The combinations of separate expressions
// are not tried, so a unit that has several counts as cut.
func (x *Explorer) BranchEachSite(u *Unit, t *Trial, context, body []eval.Read, values Values) {
	if x.work > maxWork {
		u.isCut = true
		return
	}
	x.Branch(u.part(source.Span{}), x.PathOf(t, context), values)
	u.isCut = u.isCut || slices.ContainsFunc(body, func(read eval.Read) bool { return read.Site != body[0].Site })
	EachSite(body, func(site source.Span, reads []eval.Read) {
		x.Branch(u.part(site), x.PathOf(t, context, reads), values)
	})
}

// NeedsEachSite reports whether a unit is to be tried with BranchEachSite. Once it has been, that must go on, since
// the next case of an expression may follow from a path that is not wide.
func (x *Explorer) NeedsEachSite(u *Unit, p *Path) bool { return u.parts != nil || x.IsWide(p) }

// EachSite visits each expression of an entry, with its reads and those of each Fn::If that it is in.
func EachSite(body []eval.Read, visit func(site source.Span, reads []eval.Read)) {
	body = slices.Clone(body)
	slices.SortStableFunc(body, func(a, b eval.Read) int {
		at, other := a.Site.Span(), b.Site.Span()
		return cmp.Or(cmp.Compare(at.FileName(), other.FileName()), cmp.Compare(at.Start, other.Start),
			cmp.Compare(other.End, at.End))
	})
	var open []eval.Read
	for i, read := range body {
		for n := len(open); n > 0 && open[n-1].Site != nil && !open[n-1].Site.Span().Covers(read.Site.Span()); n-- {
			open = open[:n-1]
		}
		if open = append(open, read); i+1 == len(body) || body[i+1].Site.Span() != read.Site.Span() {
			visit(read.Site.Span(), open)
		}
	}
}

// part returns the unit of one expression. Its trials are its own, so that the other expressions keep their defaults.
func (u *Unit) part(at source.Span) *Unit {
	key := [2]uint32{at.Start, at.End}
	if u.parts == nil {
		u.parts = map[[2]uint32]*Unit{}
	}
	if u.parts[key] == nil {
		u.parts[key] = &Unit{Owner: u.Owner, NeedsOwnTrial: true}
	}
	return u.parts[key]
}
