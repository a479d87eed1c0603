package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/tree"
)

// absent prints the headline of a path that leads to nothing.
func (e *explanation) absent(f origin.Finding, format string, args ...any) {
	e.headline("%s is absent: %s", f.FullPath(), fmt.Sprintf(format, args...))
}

// absence explains why a path leads to nothing.
func (e *explanation) absence(f origin.Finding) {
	it := "it"
	if len(f.Rest) > 0 {
		it = cmp.Or(f.Path.String(), "the template")
	}
	switch branch, candidates := untakenBranch(f), e.candidateLoops(f); {
	case f.Untaken:
		e.absent(f, "that branch is not taken")
	case branch != nil:
		e.absent(f, "it is only in a branch that is not taken%s", e.cite(branch.Span()))
	case f.Node.Kind() == tree.Failed && f.IsOff():
		e.absent(f, "the condition of %s is false", f.Path[1].Key)
	case f.Node.Kind() == tree.Failed:
		e.headline("%s has no value, because of an error", f.FullPath())
	case candidates != nil:
		e.missingLoopKey(f, slices.MinFunc(candidates, func(a, b candidate) int { return compareKeys(a.key, b.key) }))
		return
	case f.Node == nil && f.Step.Written.IsFunction():
		e.absent(f, "AWS::NoValue removes %s", it)
	case f.Node == nil && f.Step.Written.Kind() == tree.Null:
		e.absent(f, "%s is null, which counts as not written", it)
	case f.Node == nil:
		e.absent(f, "%s is empty, and so is dropped", it)
	case f.Node.IsFunction():
		e.unknownValue(f)
	case f.Node.Kind() == tree.List:
		e.absent(f, "%s is %s", it, describe(f.Node))
		e.missingItem(f.Place)
		return
	case f.Node.IsData():
		e.absent(f, "%s has no key %s", it, diag.Quote(cmp.Or(f.Rest[0].Key, f.Rest[:1].String())))
		e.missingKey(f)
		return
	default:
		e.absent(f, "%s is %s, which has nothing within it", it, f.Node.Describe())
	}
	e.context(f.Place)
	e.steps(f.Place)
	if f.Node == nil {
		for _, key := range origin.BodyKeys(f.Container()) {
			e.loops(f.Place, key.Loops)
		}
	}
}

// untakenBranch returns the branch, of an Fn::If on the way, that has what a path asks for.
func untakenBranch(f origin.Finding) (branch *tree.Node) {
	if len(f.Rest) == 0 {
		return nil
	}
	for _, function := range f.Functions {
		// The path within the function starts at the first map or list that is a part of it.
		depth := slices.IndexFunc(f.Containers, func(container *eval.Step) bool {
			return container == nil || origin.Search(function, func(s *eval.Step) bool { return s == container }) != nil
		})
		if depth < 0 {
			depth = len(f.Path)
		}
		origin.Search(function, func(step *eval.Step) bool {
			_, other := origin.Branches(step)
			if other != nil && step.Result == function.Result && findInBranches(other, f.FullPath()[depth:]) != nil {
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

// unknownValue explains a path into a function that stays in the template.
func (e *explanation) unknownValue(f origin.Finding) {
	condition, then, otherwise := f.Node.If()
	if then == nil {
		e.headline("%s is not known: %s stays as %s", f.FullPath(), f.Path, show(f.Node))
		return
	}
	e.headline("%s depends on condition %s, which the inputs do not decide", f.FullPath(), condition)
	for i, branch := range []*tree.Node{then, otherwise} {
		values := lists.Map(findInBranches(branch, f.Rest), ShowResult)
		e.row(strconv.FormatBool(i == 0), "%s", cmp.Or(diag.List(values, "or"), "absent"))
	}
}

// containerContext prints what leads to a map or a list, and nothing that is within it.
func (e *explanation) containerContext(at origin.Place) {
	e.context(at)
	e.printed[at.Container()] = true
	if len(at.Functions) > 0 {
		at.Step = nil
		e.steps(at)
	}
}

// missingItem explains a list that is too short, with the items that AWS::NoValue removed from it.
func (e *explanation) missingItem(at origin.Place) {
	e.containerContext(at)
	if container := at.Container(); container != nil {
		removed := lists.Filter(container.Parts, func(item *eval.Step) bool { return item.Result.IsNoValue() })
		e.list(0, len(removed), func(i int) {
			e.row("removed", "AWS::NoValue removes the item at %s", removed[i].Written.Span().From(e.here))
			e.parts(removed[i], 1)
		})
	}
}

// missingKey explains a key that no loop could make.
func (e *explanation) missingKey(f origin.Finding) {
	e.containerContext(f.Place)
	e.suggestKey(f)
	if _, written := tree.Root(e.Document.Root).Find(f.Path.Then(f.Rest[0])); written && e.macrosThatRan() != "" {
		e.row("macro", "it is in the source, but not in the result of %s", e.macrosThatRan())
	} else if len(e.Pending) > 0 && (len(f.Path) < 2 || f.Node.HasMacro()) {
		e.row("macro", "%s did not run, and may make it", diag.List(e.Pending, "and"))
	}
}

func (e *explanation) suggestKey(f origin.Finding) {
	switch meant := diag.Closest(f.Rest[0].Key, f.Node.Keys()); {
	case meant != "":
		path := f.Path.Then(tree.Key(meant)).Then(f.Rest[1:]...)
		e.row("help", "did you mean %s%s?", path, e.cite(f.Node.Member(meant).Key.Span()))
	case f.Node.Get("Properties").Get(f.Rest[0].Key) != nil:
		e.row("help", "did you mean %s?", f.Path.Then(tree.Key("Properties")).Then(f.Rest...))
	case f.Node.Len() > 0:
		e.row("keys", "%s", diag.List(slices.Collect(f.Node.Keys()), "and"))
	}
}

// A candidate is a loop that would make a missing key if its collection had the right item.
type candidate struct {
	key  *tree.Node
	loop lang.Loop
	// collection belongs to the innermost loop that ran with items which fit the key. It is nil if none ran.
	collection *eval.Step
	// items are the values that the key's other placeholders would need.
	items []string
}

// candidateLoops returns the loops whose keys have the form of the missing key.
func (e *explanation) candidateLoops(f origin.Finding) (candidates []candidate) {
	if len(f.Rest) == 0 {
		return nil
	}
	for _, key := range origin.BodyKeys(f.Container()) {
		if _, fits := fit(key.Name(), f.Rest[0].Key); !fits {
			continue
		}
		best := candidate{key: key.Key, loop: key.Loops[0]}
		for _, loop := range key.Loops {
			for _, collection := range e.collectionsOf(f.Place, loop) {
				pattern, _ := lang.Substitute(key.Name(), collection.Loop)
				if items, fits := fit(pattern, f.Rest[0].Key); fits {
					best = candidate{key.Key, loop, collection, items}
					break
				}
			}
		}
		candidates = append(candidates, best)
	}
	return candidates
}

// missingLoopKey explains why a loop did not make a key.
func (e *explanation) missingLoopKey(f origin.Finding, c candidate) {
	e.here = c.key.Span()
	switch loop := c.loop.Key.Text(); {
	case c.collection == nil || c.collection.Result.HasFailure() || f.Node.Get(loop).HasFailure():
		e.absent(f, "%s has an error, and could not be expanded", loop)
		e.failed = true
	case c.collection.Result.Len() == 0:
		e.absent(f, "the collection of %s is empty", loop)
	case len(c.items) == 1 && c.items[0] != "":
		e.absent(f, "the collection of %s has no item %s", loop, diag.Quote(c.items[0]))
	default:
		e.absent(f, "no item in the collection of %s gives that name", loop)
	}
	e.row("at", "%s, where the key is %s", e.here, c.key.Text())
	if c.collection != nil {
		e.loop(c.loop, c.collection)
	}
	if diag.Closest(f.Rest[0].Key, f.Node.Keys()) != "" {
		e.suggestKey(f)
	}
}
