package review

import (
	"context"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/link"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
)

// An entryID names an entry of a stack or of one of its nested stacks.
type entryID struct{ nesting, section, id string }

func idOf(at link.Site) entryID { return entryID{at.Stack.Nesting, at.At.Path[0].Key, at.Entry()} }

// changesOf returns some of the changes of a stack and its nested stacks, or nil if there are none.
func changesOf(root diff.Stack, isWanted func(*diff.Change) bool) (found map[entryID]*diff.Change) {
	for _, s := range append([]diff.Stack{root}, root.Children...) {
		for i := range s.Changes {
			if c := &s.Changes[i]; isWanted(c) {
				if found == nil {
					found = map[entryID]*diff.Change{}
				}
				found[entryID{deploy.NestingOf(s.Nested), c.Section, c.ID}] = c
			}
		}
	}
	return found
}

func pairsWith(pairs []*pair, isWanted func(*diff.Change) bool) []*pair {
	return lists.Filter(pairs, func(p *pair) bool { return changesOf(p.result, isWanted) != nil })
}

// addMisspeltImports adds the risk of each new import that misses the name of an export by a slip of the hand.
func (r *Review) addMisspeltImports(ctx context.Context, pairs []*pair) {
	if pairs = pairsWith(pairs, (*diff.Change).MayAddImport); len(pairs) == 0 {
		return
	}
	users := deploy.Map(ctx, pairs, deploy.Progress{}, func(p *pair) *link.Stack { return link.Expand(ctx, p.after) })
	changes := map[*link.Stack]map[entryID]*diff.Change{}
	for i, s := range users {
		changes[s] = changesOf(pairs[i].result, (*diff.Change).MayAddImport)
	}
	if ctx.Err() != nil {
		return
	}
	for _, l := range link.FindExporters(ctx, r.Snapshot, users...) {
		if c := changes[l.Stack.Root()][idOf(l.Site)]; c != nil && l.Meant != nil {
			c.RefuseImport(l.Name.Text, l.Meant.Name.Text)
		}
	}
}

// addImporters adds the risks of the outputs that change while other stacks read them.
func (r *Review) addImporters(ctx context.Context, pairs []*pair) {
	mayBreakUsers := func(c *diff.Change) bool {
		return c.Section == "Outputs" && (c.Export != nil || c.Action == diff.Remove)
	}
	pairs = pairsWith(pairs, mayBreakUsers)
	if len(pairs) == 0 {
		return
	}
	exporters := deploy.Map(ctx, pairs, deploy.Progress{}, func(p *pair) *link.Stack {
		s := link.Expand(ctx, p.before)
		s.Replaces = p.after
		return s
	})
	if ctx.Err() != nil {
		return
	}
	now := link.FindImporters(ctx, r.Snapshot, exporters...)
	was := now
	if old := exporters[0].Snapshot(); old != r.Snapshot {
		was = link.FindImporters(ctx, old, exporters...)
	}
	for _, s := range now.Unread {
		r.remark(diag.Notef(diag.NotCompared, source.Span{},
			"%s could not be read in full, and may import an export that changes", s.Source.Name))
	}
	needsNewExport := sync.OnceValue(func() map[string]bool { return r.usersOfNewExports(ctx, pairs, exporters) })
	for at, exporter := range exporters {
		changes := changesOf(pairs[at].result, mayBreakUsers)
		for s := range link.All(exporter) {
			for _, offer := range s.Offers {
				if c := changes[idOf(offer.Site)]; c != nil {
					addUses(c, offer, was.Of[offer], now.Of[offer], needsNewExport)
				}
			}
		}
	}
}

// usersOfNewExports returns the labels of the stacks that import what the pairs export only on their new side.
// Such a stack cannot be deployed before the exporter.
func (r *Review) usersOfNewExports(ctx context.Context, pairs []*pair, old []*link.Stack) map[string]bool {
	existed, labels := map[string]bool{}, map[string]bool{}
	for s := range link.All(old...) {
		for _, offer := range s.Offers {
			existed[offer.Name.Text] = true
		}
	}
	var exporters []*link.Stack
	for _, p := range pairs {
		if p.after != nil {
			exporters = append(exporters, link.Expand(ctx, p.after))
		}
	}
	for offer, links := range link.FindImporters(ctx, r.Snapshot, exporters...).Of {
		for _, l := range links {
			labels[l.Stack.Label()] = labels[l.Stack.Label()] || offer.Kind == link.Export && !existed[offer.Name.Text]
		}
	}
	return labels
}

// addUses adds the risks of a change to an offer, given its uses before and after.
func addUses(c *diff.Change, offer *link.Offer, was, now []link.Link, needsNewExport func() map[string]bool) {
	var blocking, leaving []diff.Importer
	stays := map[string]bool{}
	for _, l := range now {
		stays[l.Stack.Label()] = true
		if offer.Kind == link.Output || c.Export != nil && c.Export.IsGone { // a new use cannot find it either
			blocking = append(blocking, importerOf(l))
		}
	}
	for _, l := range was {
		// Within one application, the exporter is updated before the stack that waits for it.
		isSibling := l.Stack.Root().Source.Name == offer.Stack.Root().Source.Name
		if stays[l.Stack.Label()] || offer.Kind == link.Export && (isSibling || needsNewExport()[l.Stack.Label()]) {
			blocking = append(blocking, importerOf(l))
		} else {
			leaving = append(leaving, importerOf(l))
		}
	}
	switch {
	case offer.Kind == link.Output && c.Action == diff.Remove && blocking != nil:
		c.BreakFor(blocking)
	case offer.Kind == link.Output || c.Export == nil:
	case blocking != nil:
		c.RefuseFor(blocking)
	case leaving != nil:
		c.OrderAfter(leaving)
	}
}

func importerOf(l link.Link) diff.Importer {
	return diff.Importer{
		Label: l.Stack.Label(), StackName: l.Stack.Settings.StackName, Name: l.Name.Text,
		IsCertain: !l.IsProbable && !l.IsConditional,
	}
}
