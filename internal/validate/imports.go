package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	stacklink "github.com/cfnx/cfnx/internal/link"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
)

// An importCheck checks the imports and exports of the stacks of one run.
type importCheck struct {
	// found has the findings by the stack at the root.
	found   map[*stacklink.Stack][]*diag.Diagnostic
	earlier map[stackResource]map[string]bool
}

type stackResource struct {
	*stacklink.Stack
	id string
}

// checkImports adds what is wrong between the stacks to the findings of each.
func checkImports(results []*result) {
	c := &importCheck{map[*stacklink.Stack][]*diag.Diagnostic{}, map[stackResource]map[string]bool{}}
	var roots []*stacklink.Stack
	for _, r := range results {
		if r.record != nil {
			roots = append(roots, r.record)
			c.checkRepeatedExports(r)
		}
	}
	links := stacklink.Resolve(roots)
	for _, l := range links {
		c.checkName(l)
		c.checkOrder(l)
	}
	c.checkCycles(links)
	for _, r := range results {
		r.findings = append(r.findings, c.found[r.record]...)
	}
}

func (c *importCheck) report(at stacklink.Site, d *diag.Diagnostic) {
	root := at.Stack.Root()
	if root != at.Stack {
		d = d.Within(diag.NestedStack{ID: nameOf(at.Stack)})
	}
	if at.Stack.IsGuess {
		d = d.AsWarning()
	}
	c.found[root] = append(c.found[root], d.At(at.At))
}

// nameOf names a stack alike in all environments and instances, so that their findings are merged.
func nameOf(s *stacklink.Stack) string {
	if s.Outer == nil {
		return s.Source.Name
	}
	return strings.TrimSuffix(s.Nesting, "/")
}

// failure returns the warning for a use that finds nothing when it is deployed.
func failure(u *stacklink.Use, code diag.Code, format string, args ...any) *diag.Diagnostic {
	d := diag.Warningf(code, u.Span, format, args...)
	if u.Kind == stacklink.Export && u.Name.IsKnown() {
		return d.AWS(diag.AWSNoExport, u.Name.Text)
	}
	return d
}

func (c *importCheck) checkName(l stacklink.Link) {
	switch name, stack := diag.Quote(l.Name.Text), l.StackName.Text; {
	case l.Meant != nil:
		c.report(l.Site, failure(l.Use, diag.ImportUnknown, "no stack here exports %s", name).
			DidYouMean(l.Meant.Name.Text, l.Meant.Span))
	case l.Lacking != nil && !l.Lacking.IsPartial:
		outputs := lists.Map(l.Lacking.Offers, (*stacklink.Offer).Entry)
		d := failure(l.Use, diag.ImportUnknown, "stack %s (%s) has no output %s", stack, nameOf(l.Lacking), name).
			AWS(diag.AWSNoOutput, l.Name.Text, stack).Suggesting(l.Name.Text, outputs)
		if l.IsBeside(l.Lacking) && !l.IsConditional {
			d = d.AsError()
		}
		c.report(l.Site, d)
	}
}

// checkOrder checks that an export of a stack's own family is there before it is imported.
func (c *importCheck) checkOrder(l stacklink.Link) {
	if len(l.Offers) != 1 || l.IsProbable || l.Offers[0].Stack.Top() != l.Stack.Top() {
		return
	}
	offer, name := l.Offers[0], diag.Quote(l.Name.Text)
	// Both climb to the stack that holds them, where each is then a resource. One that is the stack itself has no id.
	user, maker := stackResource{Stack: l.Stack}, stackResource{Stack: offer.Stack}
	for user.Stack != maker.Stack {
		if len(user.Nesting) >= len(maker.Nesting) {
			user = stackResource{user.Outer, user.Resource}
		} else {
			maker = stackResource{maker.Outer, maker.Resource}
		}
	}
	if user.id == "" && l.At.Path[0].Key == "Resources" {
		user.id = l.Entry()
	}
	var d *diag.Diagnostic
	switch {
	case maker.id == "" && l.IsConditional: // it may be switched on in a later update
		return
	case maker.id == "":
		d = failure(l.Use, diag.StackCycle, "%s comes from %s, which cannot be created before this import is",
			name, nameOf(offer.Stack)).AsError().Helpf("refer to the value itself, or pass it down as a parameter")
	case user.id == "" || c.waitsFor(user)[maker.id]:
		return
	case c.waitsFor(maker)[user.id] && !l.IsConditional:
		d = failure(l.Use, diag.StackCycle, "%s imports %s from %s, which is created after it",
			user.id, name, maker.id).AsError().
			Helpf("remove what makes %s wait for %s, or move the export to a third stack", maker.id, user.id)
	default:
		d = failure(l.Use, diag.ImportOrder, "%s imports %s from %s, but does not wait for it",
			user.id, name, maker.id).
			Helpf("add DependsOn: %s to %s in %s, or pass it as a parameter", maker.id, user.id, user.Source.Name)
	}
	if offer.Stack.IsGuess {
		d = d.AsWarning()
	}
	c.report(l.Site, d.See(offer.Span, "where it comes from"))
}

func (c *importCheck) waitsFor(r stackResource) map[string]bool {
	if c.earlier[r] == nil {
		c.earlier[r] = r.WaitsFor(r.id)
	}
	return c.earlier[r]
}

// checkRepeatedExports finds the exports of a family of stacks that have one name which is not known.
// The claims of names find those whose name is known.
func (c *importCheck) checkRepeatedExports(r *result) {
	type name struct {
		top  *stacklink.Stack
		text string
	}
	first := map[name]*stacklink.Offer{}
	for s := range stacklink.All(r.record) {
		for _, o := range s.Offers {
			if o.Name.IsKnown() || !o.Name.IsExact() || o.IsConditional {
				continue
			}
			isReported := func(d *diag.Diagnostic) bool {
				return d.Code() == diag.NameConflict && slices.Equal(d.ExpandedPath(), o.At.Path)
			}
			key := name{s.Top(), o.Name.Text}
			if other := first[key]; other == nil {
				first[key] = o
			} else if other.Stack != s && !slices.ContainsFunc(r.findings, isReported) {
				claimOf := func(o *stacklink.Offer) claim {
					id := strings.ReplaceAll(o.Stack.Nesting, "/", ".") + o.Entry()
					return claim{kind: exportKind, name: o.Name.Text, id: id, span: o.Span}
				}
				c.report(o.Site, conflict(claimOf(o), claimOf(other)))
			}
		}
	}
}

// checkCycles reports the stacks that import from each other. An import under a condition does not count,
// since that is how such stacks are created in two steps.
func (c *importCheck) checkCycles(links []stacklink.Link) {
	var nodes []*resource
	nodeOf, reasons := map[*stacklink.Stack]*resource{}, map[link]stacklink.Link{}
	node := func(s *stacklink.Stack) *resource {
		if s = s.Top(); nodeOf[s] == nil {
			nodeOf[s] = &resource{index: len(nodes), id: nameOf(s)}
			nodes = append(nodes, nodeOf[s])
		}
		return nodeOf[s]
	}
	isSure := func(l stacklink.Link) bool { return !l.IsProbable && l.IsBeside(l.Offers[0].Stack) }
	for _, l := range links {
		if len(l.Offers) != 1 || l.IsConditional || l.Offers[0].Stack.Top() == l.Stack.Top() {
			continue
		}
		edge := link{from: node(l.Stack), to: node(l.Offers[0].Stack)}
		if other, isKnown := reasons[edge]; !isKnown {
			edge.from.links, reasons[edge] = append(edge.from.links, edge), l
		} else if !isSure(other) && isSure(l) {
			reasons[edge] = l
		}
	}
	isCertain := len(cyclicComponents(nodes, func(edge link) bool { return isSure(reasons[edge]) })) > 0
	follow := func(edge link) bool { return !isCertain || isSure(reasons[edge]) }
	for _, component := range cyclicComponents(nodes, follow) {
		cycle := shortestCycle(component, follow)
		chain, details := describeCycle(cycle, func(edge link) (string, source.Span) {
			return "imports " + diag.Quote(reasons[edge].Name.Text) + " from", reasons[edge].Span
		})
		first := reasons[cycle[0]]
		d := failure(first.Use, diag.StackCycle, "none of these stacks can be created first: %s", chain).
			WithDetails(details...).Helpf("move what they share into a stack of its own")
		if isCertain {
			d = d.AsError()
		} else {
			d = d.Detail("note", "this is an error if they share an account and region, and the links are as shown")
		}
		c.report(first.Site, d)
	}
}
