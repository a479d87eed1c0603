package explain

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/tree"
)

// isWithin reports whether a scope is outer, or one inside it.
func isWithin(scope, outer *tree.Iteration) bool {
	for scope != nil && scope != outer {
		scope = scope.Outer
	}
	return scope == outer
}

// collectionsOf returns each evaluation of the collection of a loop in the map at a place.
func (s *story) collectionsOf(at origin.Place, loop lang.Loop) []*eval.Step {
	return slices.DeleteFunc(slices.Clone(s.trace.Collections[loop.Collection]), func(step *eval.Step) bool { return !isWithin(step.Loop, at.Loop) })
}

// collectionOf returns the evaluation of the collection that an iteration on the way to a place is over.
func (s *story) collectionOf(at origin.Place, it *tree.Iteration) *eval.Step {
	for _, container := range at.Passed {
		if container == nil {
			continue
		}
		for _, key := range origin.BodyKeys(container.Written, nil) {
			i := slices.IndexFunc(key.Loops, func(loop lang.Loop) bool { return loop.Key == it.Key })
			if i < 0 {
				continue
			}
			steps := s.trace.Collections[key.Loops[i].Collection]
			i = slices.IndexFunc(steps, func(step *eval.Step) bool { return step.Loop == it.Outer })
			if i >= 0 {
				return steps[i]
			}
		}
	}
	return nil
}

// collection tells how a loop came by its items.
func (s *story) collection(step *eval.Step) {
	if !step.Written.IsFunction() {
		s.say(1, "over %s", showResult(step.Result))
	}
	if span := step.Written.Span(); span.Call() != nil && span.Call() != s.here.Call() {
		s.call(span, 1)
	}
	s.parts(step, 1)
	s.blame(step)
	s.failing = s.failing || step.Result.HasFailure()
}

// loopOver names a loop, and tells of its collection in one scope.
func (s *story) loopOver(loop lang.Loop, collection *eval.Step) {
	scope := ""
	if collection.Loop != nil {
		scope = ", with " + collection.Loop.String()
	}
	s.under("loop").say(0, "%s%s%s", loop.Key.Text(), s.cite(loop.Key.Span()), scope)
	s.collection(collection)
}

// tellLoops tells of the first evaluation of each of the loops in the map at a place.
func (s *story) tellLoops(at origin.Place, loops []lang.Loop) {
	for _, loop := range loops {
		if steps := s.collectionsOf(at, loop); len(steps) > 0 && !s.told[steps[0]] {
			s.told[steps[0]] = true
			s.loopOver(loop, steps[0])
		}
	}
}

// loopItself tells what a loop makes.
func (s *story) loopItself(f origin.Finding) {
	loop := f.Loops[len(f.Loops)-1]
	made := slices.DeleteFunc(slices.Clone(f.Container().Parts), func(entry *eval.Step) bool {
		return !slices.ContainsFunc(entry.Key.Origin().Loop.Chain(), func(it *tree.Iteration) bool { return it.Key == loop.Key })
	})
	s.here, s.failing = loop.Key.Span(), f.Node.Get(loop.Key.Text()).HasFailure()
	s.headline("%s makes %s in %s", loop.Key.Text(), diag.Count(len(made), "key"), f.Path)
	s.context(f.Place)
	s.tellLoops(f.Place, f.Loops)
	s.under("makes").list(0, len(made), func(i int) { s.say(0, "%s (%s)", made[i].Key.Text(), made[i].Loop) })
}
