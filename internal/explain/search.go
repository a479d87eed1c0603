package explain

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/internal/validate"
)

// A search is the work on one pasted text, in a stack and all its nested stacks.
type search struct {
	ctx      context.Context
	paste    *Paste
	secrets  *secret.Redactor
	patterns []*pattern
	names    map[string]bool
	reports  func() []report
	// scope is the stack of --nested, or else top.
	top, scope *query
	queries    map[*deploy.Level]*query
	// isID has the logical id of each nested stack.
	isID map[string]bool
	// otherInputs has what validation finds in each stack for other values of the open inputs.
	otherInputs func() map[*deploy.Level][]*diag.Diagnostic
	// switches knows the inputs for what the defaults switch off, and told has those that were read from a message.
	switches *explore.Switches
	told     diag.Witness
	// byName remembers the answers of named, and ownRows is as for findOwnRows.
	byName  map[string][]*query
	ownRows func() []ownRow
	err     error
}

// A query is the part of a search that is in one stack.
type query struct {
	*search
	*deploy.Level
	// checked returns what validation finds, also in the nested stacks. Diagnostics returns what is the stack's own.
	// They are not folded, because CloudFormation names only one iteration.
	checked, diagnostics func() []*diag.Diagnostic
	resources            *tree.Index
	indexes              tree.Indexes
	loopKeys             func() []location
	// reply is the one that is being made.
	*reply
}

func newSearch(ctx context.Context, d *deploy.Deployment, paste *Paste, schemas *schema.Set) *search {
	s := &search{ctx: ctx, paste: paste, secrets: d.Snapshot().Secrets, patterns: newPatterns()}
	s.isID, s.reports = map[string]bool{}, sync.OnceValue(func() []report { return s.reportsIn(paste.events) })
	s.queries, s.byName, s.ownRows = map[*deploy.Level]*query{}, map[string][]*query{}, sync.OnceValue(s.findOwnRows)
	top := d.ExpandNested(ctx, nil).Levels()
	s.switches = explore.SwitchOn(ctx, top, func(*deploy.Level) bool { return true })
	for _, stack := range top.All() {
		q := &query{search: s, Level: stack, resources: tree.NewIndex(stack.Template.Get("Resources"))}
		q.loopKeys = sync.OnceValue(func() []location { return q.inSource(isLoopKey) })
		q.checked = sync.OnceValue(func() []*diag.Diagnostic {
			found, err := validate.Check(ctx, stack.Expansion, schemas)
			s.err = cmp.Or(s.err, err)
			return lists.Map(stack.Advise(slices.Concat(stack.InputProblems(), found)), q.withWitness)
		})
		q.diagnostics = sync.OnceValue(func() []*diag.Diagnostic { return lists.Filter(q.checked(), q.isOwn) })
		s.queries[stack], s.isID[stack.ID()] = q, stack.Outer != nil
	}
	s.top = s.queries[top]
	s.otherInputs = sync.OnceValue(func() map[*deploy.Level][]*diag.Diagnostic {
		byStack := map[*deploy.Level][]*diag.Diagnostic{}
		for _, found := range validate.OtherInputs(ctx, d, schemas) {
			stack, own := handDown(top, found)
			byStack[stack] = append(byStack[stack], own)
		}
		return byStack
	})
	return s
}

// handDown returns the stack that a finding is in, and the finding without the details that say so.
func handDown(stack *deploy.Level, d *diag.Diagnostic) (*deploy.Level, *diag.Diagnostic) {
	for _, inner := range stack.Inner {
		if ids := d.Nesting(); ids != nil && ids[0] == inner.ID() {
			return handDown(inner, d.Inside())
		}
	}
	return stack, d
}

// isOwn reports whether a finding is a fault of the stack itself. What a parent passes is the parent's business.
func (q *query) isOwn(d *diag.Diagnostic) bool {
	isPassed := d.Code() == diag.ParameterUnknown || d.Code() == diag.ValueNeeded
	return d.Nesting() == nil && (q.Outer == nil || !isPassed)
}

// withWitness adds the inputs that deploy the stack, if the defaults do not.
func (q *query) withWitness(d *diag.Diagnostic) *diag.Diagnostic {
	return d.When(q.switches.Witness(q.Level, ""))
}

// withNesting says which stack a diagnostic is in. The same line in two stacks is then two problems.
func (q *query) withNesting(d *diag.Diagnostic) *diag.Diagnostic {
	for stack := q.Level; stack.Outer != nil; stack = stack.Outer {
		d = d.Within(diag.NestedStack{ID: stack.ID(), Address: cmp.Or(stack.Address(), stack.Resource.Key).Span()})
	}
	return d.About(q.Name() + "/" + d.Subject())
}

// within returns the stacks with their nested stacks at any depth.
func (s *search) within(stacks ...*query) (all []*query) {
	for _, q := range stacks {
		for _, stack := range q.All() {
			all = append(all, s.queries[stack])
		}
	}
	return all
}

// contains reports whether a stack is this one, or is nested within it at any depth.
func (q *query) contains(other *query) bool {
	return q == other || other.Outer != nil && q.contains(q.queries[other.Outer])
}

// nestedAt returns the stack that the resource at a location deploys, or nil.
func (q *query) nestedAt(at location) *query {
	for _, inner := range q.Inner {
		if !at.inSource && slices.Equal(at.Path, inner.Resource.Path) {
			return q.queries[inner]
		}
	}
	return nil
}

// answerAll answers the reports. It leaves out what is only a consequence of the rest.
func (s *search) answerAll(reports []report) []*reply {
	var replies []*reply
	ends := s.otherEndsOf(reports)
	for _, r := range reports {
		if s.ctx.Err() != nil {
			break
		}
		found := s.repliesTo(r, reports)
		replies = append(replies, found...)
		if answer := found[0].answer; r.message != nil && answer != nil {
			answer[0] = ends.addTo(answer[0], r.match)
			if r.event.isQuoted && len(s.queries) > 1 && !s.isNested(r.event.stack) && s.scope == s.top {
				const remark = "the stack in the message is none of the nested stacks that these inputs make"
				answer[0] = answer[0].Detail("note", remark)
			}
		}
	}
	// Of the resources that one message lists, those with a fault go first.
	for start := 0; start < len(replies); {
		end := start + 1
		for end < len(replies) && replies[end].isSummary && replies[start].isSummary &&
			replies[end].number == replies[start].number {
			end++
		}
		slices.SortStableFunc(replies[start:end], func(a, b *reply) int { return int(b.fit - a.fit) })
		start = end
	}
	return lists.Filter(replies, func(summary *reply) bool {
		return !summary.isSummary || !slices.ContainsFunc(replies, summary.isSettledBy)
	})
}

// isSettledBy reports whether another reply says more about the failure that a summary is about.
func (r *reply) isSettledBy(other *reply) bool {
	isDeeper := other.about != r.about
	switch {
	case other.answer == nil || !r.about.contains(other.about):
		return false
	case !other.isSummary:
		return true
	case r.isOfWholeStack:
		return isDeeper || !other.isOfWholeStack
	}
	return isDeeper && other.number != r.number
}

// repliesTo returns the replies of the stacks that fit a report best.
func (s *search) repliesTo(r report, all []report) []*reply {
	if outer, id := s.madeByOtherItems(r.event.stack); outer != nil {
		r.event.resource, r.event.pointer = id, ""
		return []*reply{outer.try(r)}
	}
	named, groups := s.stacksFor(r, all)
	for _, group := range groups {
		var replies []*reply
		for _, q := range group {
			if at, _, found := q.locate(r); found && q.nestedAt(at) != nil {
				replies = append(replies, q.nestedAt(at).answerAsWhole(r)...)
			} else if found {
				replies = append(replies, q.try(r))
			}
		}
		if replies = best(replies); replies != nil {
			return limited(preferring(replies, func(found *reply) bool { return found.about == s.scope }))
		}
	}
	if named[0] != s.scope && named[0].Unreached == nil && r.event.resource != "" {
		return []*reply{named[0].try(r)} // which says that there is no such resource
	}
	var replies []*reply
	for _, q := range named {
		if q.Outer != nil {
			replies = append(replies, q.answerAsWhole(r)...)
		}
	}
	if replies != nil {
		return limited(best(replies))
	}
	for _, group := range groups {
		if found := best(tryEach(group, r)); replies == nil || found != nil && found[0].fit > replies[0].fit {
			replies = found
		}
	}
	return limited(replies)
}

// answerAsWhole answers a report on a nested stack as a whole. The cause may be in its parent, or anywhere within it.
func (q *query) answerAsWhole(r report) []*reply {
	outer := r
	outer.event.resource, r.isFromParent = q.ID(), true
	replies := []*reply{q.queries[q.Outer].try(outer)}
	if r.message == nil || !r.is(outside) {
		replies = append(replies, tryEach(q.within(q), r)...)
	}
	for _, found := range replies {
		found.about, found.isOfWholeStack = q, true
	}
	return replies
}

func tryEach(stacks []*query, r report) []*reply {
	return lists.Map(stacks, func(q *query) *reply { return q.try(r) })
}

// try answers a report as if it were about this stack.
func (q *query) try(r report) *reply {
	q.reply = &reply{about: q, number: r.event.number, isSummary: r.isConsequence()}
	if q.answerReport(r); q.Outer != nil {
		for i, d := range q.answer {
			q.answer[i] = q.withNesting(d)
		}
	}
	return q.reply
}

// best returns the replies that fit best. Of those that fit equally well, the ones that need no other inputs win.
// Of those that found no exact place, one is enough.
func best(replies []*reply) []*reply {
	if len(replies) == 0 {
		return nil
	}
	first := slices.MaxFunc(replies, func(a, b *reply) int { return int(a.fit - b.fit) })
	replies = preferring(lists.Filter(replies, func(r *reply) bool { return r.fit == first.fit }), func(r *reply) bool {
		return r.answer == nil || r.answer[0].Witness() == nil
	})
	if first.fit <= fitsSection {
		return replies[:1]
	}
	return replies
}

// limited cuts short a list of replies that fit equally well.
func limited(replies []*reply) []*reply {
	if len(replies) > maxSuspects {
		replies[maxSuspects-1].add(note(diag.LimitExceeded, "the text fits %s equally well; --nested ID chooses one",
			diag.Count(len(replies)-maxSuspects, "more nested stack")))
	}
	return replies[:min(len(replies), maxSuspects)]
}
