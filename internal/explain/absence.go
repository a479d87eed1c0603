package explain

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/tree"
)

// absence tells why a path leads to nothing.
func (s *story) absence(f origin.Finding) {
	asked := f.Path.Then(f.Rest...)
	absent := func(format string, args ...any) {
		s.headline("%s is absent: "+format, append([]any{asked}, args...)...)
	}
	it := "it"
	if len(f.Rest) > 0 {
		it = f.Path.String()
	}
	makers := s.makersOf(f)
	switch branch := untakenBranch(f); {
	case f.Untaken:
		absent("that branch is not taken")
	case branch != nil:
		absent("it is only in a branch that is not taken%s", s.cite(branch.Span()))
	case f.Node.Kind() == tree.Failed && f.IsOff():
		absent("the condition of %s is false", f.Path[1].Key)
	case f.Node.Kind() == tree.Failed:
		s.headline("%s has no value, because of an error", asked)
	case makers != nil:
		s.unmade(f, makers, asked)
		return
	case f.Node == nil && f.Step.Written.IsFunction():
		absent("AWS::NoValue removes %s", it)
	case f.Node == nil && f.Step.Written.Kind() == tree.Null:
		absent("%s is null, which counts as not written", it)
	case f.Node == nil:
		absent("%s is empty, and so is dropped", it)
	case f.Node.IsFunction():
		s.unsettled(f, asked)
		return
	case f.Node.Kind() == tree.List:
		absent("%s is %s", it, describe(f.Node))
		s.context(f.Place)
		s.removedItems(f.Place)
		return
	case f.Node.IsData():
		absent("%s has no key %s", cmp.Or(it, "the template"), diag.Quote(cmp.Or(f.Rest[0].Key, f.Rest[:1].String())))
		s.missingKey(f)
		return
	default:
		absent("%s is %s, which has nothing within it", it, f.Node.Describe())
	}
	s.context(f.Place)
	s.steps(f.Place)
	if container := f.Container(); f.Node == nil && container != nil {
		for _, key := range origin.BodyKeys(container.Written, nil) {
			s.tellLoops(f.Place, key.Loops)
		}
	}
}

// untakenBranch returns the branch, of an Fn::If on the way, that would have had what a path asks for.
func untakenBranch(f origin.Finding) (branch *tree.Node) {
	if len(f.Rest) == 0 {
		return nil
	}
	asked := f.Path.Then(f.Rest...)
	for _, gate := range f.Gates {
		// The path from the gate on is what follows the maps and lists that were passed before it.
		depth := slices.IndexFunc(f.Passed, func(container *eval.Step) bool {
			return container == nil || origin.Search(gate, func(part *eval.Step) bool { return part == container }) != nil
		})
		if depth < 0 {
			depth = len(f.Path)
		}
		origin.Search(gate, func(step *eval.Step) bool {
			if _, other := origin.Branches(step); other != nil && step.Result == gate.Result && len(findInBranches(other, asked[depth:])) > 0 {
				branch = other
			}
			return branch != nil
		})
	}
	return branch
}

// findInBranches returns what a path leads to in each outcome of an expression.
func findInBranches(n *tree.Node, path tree.Path) (found []*tree.Node) {
	if len(path) == 0 {
		return []*tree.Node{n}
	}
	for _, outcome := range n.Outcomes() {
		if next, ok := tree.Root(outcome).Step(path[0]); ok {
			found = append(found, findInBranches(next.Node, path[1:])...)
		}
	}
	return found
}

// unsettled tells of a path into a function that stays in the template.
func (s *story) unsettled(f origin.Finding, asked tree.Path) {
	condition, then, otherwise := f.Node.If()
	if then == nil {
		s.headline("%s is not known: %s stays as %s", asked, f.Path, show(f.Node))
	} else {
		s.headline("%s depends on condition %s, which the inputs do not decide", asked, condition)
		for i, branch := range []*tree.Node{then, otherwise} {
			values := []string{"absent"}
			for j, value := range findInBranches(branch, f.Rest) {
				values = append(values[:j], showResult(value))
			}
			s.under([]string{"true", "false"}[i]).say(0, "%s", diag.List(values, "or"))
		}
	}
	s.context(f.Place)
	s.steps(f.Place)
}

// removedItems tells of the items of a list that AWS::NoValue removed.
func (s *story) removedItems(at origin.Place) {
	container := at.Container()
	s.told[container] = true
	s.gates(at)
	if container == nil {
		return
	}
	removed := slices.DeleteFunc(slices.Clone(container.Parts), func(item *eval.Step) bool { return !item.Result.IsNoValue() })
	s.list(0, len(removed), func(i int) {
		s.under("removed").say(0, "AWS::NoValue removes the item at %s", removed[i].Written.Span().From(s.here))
		s.parts(removed[i], 1)
	})
}

// gates tells of the functions that lead to a place, and nothing of what is within it.
func (s *story) gates(at origin.Place) {
	at.Step = nil
	if len(at.Gates) > 0 {
		s.steps(at)
	}
}

// missingKey tells of a key that nothing would make.
func (s *story) missingKey(f origin.Finding) {
	s.context(f.Place)
	s.told[f.Container()] = true
	s.gates(f.Place)
	s.suggestKey(f)
	if _, written := tree.Root(s.Document.Root).Find(f.Path.Then(f.Rest[0])); written && len(s.macroNames()) > 0 {
		s.under("macro").say(0, "it is in the source, but not in the result of %s", diag.List(s.macroNames(), "or"))
	} else if len(s.Pending) > 0 && (len(f.Path) < 2 || f.Node.HasMacro()) {
		s.under("macro").say(0, "%s did not run, and may make it", diag.List(s.Pending, "and"))
	}
}

func (s *story) suggestKey(f origin.Finding) {
	key := f.Rest[0].Key
	switch meant := diag.Closest(key, f.Node.Keys()); {
	case meant != "":
		s.under("help").say(0, "did you mean %s%s?", f.Path.Then(tree.Key(meant)).Then(f.Rest[1:]...), s.cite(f.Node.Member(meant).Key.Span()))
	case f.Node.Get("Properties").Get(key) != nil:
		s.under("help").say(0, "did you mean %s?", f.Path.Then(tree.Key("Properties")).Then(f.Rest...))
	case f.Node.Len() > 0:
		s.under("keys").say(0, "%s", diag.List(slices.Collect(f.Node.Keys()), "and"))
	}
}

// A maker is a loop that would make a key if its collection had the right item.
type maker struct {
	origin.BodyKey
	// collection is that of the innermost loop that ran with items which fit the key, and is nil if none ran.
	collection *eval.Step
	loop       lang.Loop
	// item is the one that is lacking, if the key shows it.
	item string
}

// makersOf returns the loops whose keys have the form of the one that is missing, the most specific first.
func (s *story) makersOf(f origin.Finding) (makers []maker) {
	container := f.Container()
	if container == nil || len(f.Rest) == 0 {
		return nil
	}
	for _, key := range origin.BodyKeys(container.Written, nil) {
		if _, fits := fit(key.Name(), f.Rest[0].Key); !fits {
			continue
		}
		m := maker{BodyKey: key, loop: key.Loops[0]}
		for _, loop := range key.Loops {
			for _, collection := range s.collectionsOf(f.Place, loop) {
				pattern, _ := lang.Substitute(key.Name(), collection.Loop)
				if gaps, fits := fit(pattern, f.Rest[0].Key); fits {
					m.collection, m.loop, m.item = collection, loop, ""
					if len(gaps) == 1 {
						m.item = gaps[0]
					}
					break
				}
			}
		}
		makers = append(makers, m)
	}
	slices.SortStableFunc(makers, func(a, b maker) int { return literalLength(b.Name()) - literalLength(a.Name()) })
	return makers
}

// unmade tells of a key that a loop did not make.
func (s *story) unmade(f origin.Finding, makers []maker, asked tree.Path) {
	m := makers[0]
	s.here = m.Key.Span()
	switch loop := m.loop.Key.Text(); {
	case m.collection == nil || m.collection.Result.HasFailure() || f.Node.Get(loop).HasFailure():
		s.headline("%s is absent: %s has an error, and could not be expanded", asked, loop)
		s.failing = true
	case m.collection.Result.Len() == 0:
		s.headline("%s is absent: the collection of %s is empty", asked, loop)
	case m.item != "":
		s.headline("%s is absent: the collection of %s has no item %s", asked, loop, diag.Quote(m.item))
	default:
		s.headline("%s is absent: no item in the collection of %s gives that name", asked, loop)
	}
	s.under("at").say(0, "%s, where the key is %s", s.here, m.Name())
	if m.collection != nil {
		s.loopOver(m.loop, m.collection)
	}
	if diag.Closest(f.Rest[0].Key, f.Node.Keys()) != "" {
		s.suggestKey(f)
	}
}
