package origin

import (
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Place is a position in an expanded template, together with the steps of the trace that lead to it.
type Place struct {
	// Cursor has no Node where the value was removed.
	tree.Cursor
	// Step made the value, and is nil within a value whose parts were not evaluated separately.
	Step *eval.Step
	// Entry is the step of the resource or output that the place is in.
	Entry *eval.Step
	// Functions are the functions on the way whose results hold the place, outermost first.
	Functions []*eval.Step
	// Containers are the maps and lists on the way.
	Containers []*eval.Step
	// Dropped counts the items before this one that AWS::NoValue removed.
	Dropped int
}

// A Finding is where a path led.
type Finding struct {
	Place
	// Rest is the part of the path that leads nowhere.
	Rest tree.Path
	// Loops is set if the path names a loop of the source, or a key of its body that was never made:
	// it is that loop and those around it, outermost first.
	Loops []lang.Loop
	// Untaken is set if the path goes into a branch that was not taken.
	Untaken bool
	// RemovedByMacro is set if the place is in the result of the transform, but not in that of a later macro.
	RemovedByMacro bool
}

// Exists reports whether the path led to a value.
func (f Finding) Exists() bool { return f.Node != nil && f.Rest == nil && f.Loops == nil && !f.Untaken }

// FullPath returns the path that was followed, with the part that leads nowhere.
func (f Finding) FullPath() tree.Path { return f.Path.Then(f.Rest...) }

// Search returns the first step, this or one within it, that matches.
func Search(step *eval.Step, matches func(*eval.Step) bool) *eval.Step {
	if step == nil || matches(step) {
		return step
	}
	for _, part := range step.Parts {
		if found := Search(part, matches); found != nil {
			return found
		}
	}
	return nil
}

// Function returns the step of the function that is written at the place, if there is one.
func (p Place) Function() *eval.Step {
	if p.Step == nil || !p.Step.Written.IsFunction() {
		return nil
	}
	isIt := func(s *eval.Step) bool { return s.Kind == eval.FunctionStep && s.Written == p.Step.Written }
	if found := Search(p.Step, isIt); found != nil {
		return found
	}
	return Search(p.Entry, isIt) // a Condition attribute is evaluated ahead of the others
}

// Container returns the step that made the map or list at the place, if one did.
func (p Place) Container() *eval.Step {
	return Search(p.Step, func(s *eval.Step) bool {
		return s.Kind == eval.ContainerStep && (s.Result == p.Node || s.Written == p.Step.Written)
	})
}

// opened prepares a place for the next step. It moves past the function of the place, and into the argument
// of an Fn::ToJsonString, unless the step is into the Fn::Sub that the JSON text has become.
func (p Place) opened(next tree.Step) Place {
	function := p.Function()
	if function == nil {
		return p
	}
	p.Functions = append(slices.Clip(p.Functions), function)
	encoding := Search(function, func(s *eval.Step) bool {
		name, _ := s.Written.Function()
		return name == "Fn::ToJsonString" && s.Kind == eval.FunctionStep && s.Result == p.Node
	})
	if encoding != nil && !p.Node.HasFailure() && p.Node.Get(next.Key) == nil {
		_, p.Node = encoding.Written.Function()
		if len(encoding.Parts) > 0 {
			p.Node = encoding.Parts[0].Result
		}
	}
	return p
}

// enter returns the place of one entry of the container.
func (p Place) enter(container, entry *eval.Step, cursor tree.Cursor) Place {
	p.Cursor, p.Step, p.Dropped = cursor, entry, 0
	p.Containers = append(slices.Clip(p.Containers), container)
	if len(p.Path) == 2 && lang.SectionNamed(p.Path[0].Key).Switchable {
		p.Entry = entry
	}
	return p
}

// member is enter for an entry of a map, which may have been removed.
func (p Place) member(container, entry *eval.Step) Place {
	p.Path = slices.Clip(p.Path)
	cursor := p.Into(tree.Member{Key: entry.Key, Value: entry.Result})
	if cursor.Node.IsNoValue() {
		cursor.Node = nil
	}
	return p.enter(container, entry, cursor)
}

// down takes one step in the expanded template, from a place that is opened.
func (p Place) down(step tree.Step) (Place, bool) {
	cursor, found := p.Cursor.Step(step)
	container := p.Container()
	if container == nil {
		return p.enter(nil, nil, cursor), found
	}
	kept := 0
	for i, entry := range container.Parts {
		switch {
		case entry.Key != nil && entry.Key.Text() == step.Key && step.Index < 0:
			return p.member(container, entry), true
		case entry.Key != nil || entry.Result.IsNoValue():
		case found && kept == position(step):
			next := p.enter(container, entry, cursor)
			next.Dropped = i - kept
			return next, true
		default:
			kept++
		}
	}
	return p.enter(container, nil, cursor), found
}

// position returns the index that a step stands for, or -1.
func position(step tree.Step) int {
	if index, err := strconv.Atoi(step.Key); err == nil {
		return index
	}
	return step.Index
}

// locate follows a path. One that is written as in the source leads to a place for each iteration.
func locate(at Place, path tree.Path) []Finding {
	if len(path) == 0 {
		return []Finding{{Place: at}}
	}
	inside := at.opened(path[0])
	if next, ok := inside.down(path[0]); ok && !tree.IsLoop(path[0].Key) {
		return locate(next, path[1:])
	}
	if found := locateInArguments(at, path); found != nil {
		return found
	}
	if found := locateInLoops(inside, path); found != nil {
		return found
	}
	return []Finding{{Place: inside, Rest: path}}
}

// locateInArguments follows a path that names a function which the expansion has replaced by its result.
func locateInArguments(at Place, path tree.Path) []Finding {
	function := at.Function()
	if function == nil || function.Written.Get(path[0].Key) == nil {
		return nil
	}
	at.Functions = append(slices.Clip(at.Functions), function)
	if taken, _ := Branches(function); taken != nil && len(path) > 1 && position(path[1]) > 0 {
		if branch, _ := tree.Root(function.Written).Find(path[:2]); branch.Node != taken {
			at.Path = at.Path.Then(path...)
			return []Finding{{Place: at, Untaken: true}}
		}
		at.Step = &eval.Step{Kind: eval.EntryStep, Written: taken, Result: function.Result, Parts: function.Parts}
		return locate(at, path[2:])
	}
	argument, found := tree.Root(function.Written).Find(path)
	if !found {
		return nil
	}
	at.Cursor = tree.Cursor{Node: argument.Node, Path: at.Path.Then(path...), Loop: at.Loop}
	at.Step = Search(function, func(s *eval.Step) bool { return s.Written == argument.Node })
	if at.Step != nil {
		at.Node = at.Step.Result
	}
	return []Finding{{Place: at}}
}

// Branches returns the two branches of a step that is an Fn::If whose condition is decided, or else nils.
func Branches(function *eval.Step) (taken, other *tree.Node) {
	_, then, otherwise := function.Written.If()
	switch {
	case function.Condition == nil || function.Condition.Truth == logic.Undecided:
		return nil, nil
	case function.Condition.Truth == logic.True:
		return then, otherwise
	}
	return otherwise, then
}

// A BodyKey is a key within the body of a loop, with the loops around it, outermost first.
type BodyKey struct {
	tree.Member
	Loops []lang.Loop
}

// BodyKeys lists the keys in the loops of the maps that some steps made. A step may be nil.
func BodyKeys(containers ...*eval.Step) (keys []BodyKey) {
	for _, container := range containers {
		if container != nil {
			keys = append(keys, bodyKeys(container.Written, nil)...)
		}
	}
	return keys
}

func bodyKeys(written *tree.Node, around []lang.Loop) (keys []BodyKey) {
	for _, member := range written.Members() {
		switch loop := lang.AsLoop(member.Key, member.Value); {
		case loop.Key == nil && around != nil:
			keys = append(keys, BodyKey{member, around})
		case loop.Body != nil:
			keys = append(keys, bodyKeys(loop.Body, append(slices.Clip(around), loop))...)
		}
	}
	return keys
}

// locateInLoops follows a path that names a loop, or a key of its body as it is written.
func locateInLoops(at Place, path tree.Path) (found []Finding) {
	container, loop := at.Container(), ""
	for len(path) > 0 && (tree.IsLoop(path[0].Key) || loop != "" && position(path[0]) >= 0) {
		if tree.IsLoop(path[0].Key) {
			loop = path[0].Key
		}
		path = path[1:]
	}
	for _, key := range BodyKeys(container) {
		named := slices.IndexFunc(key.Loops, func(l lang.Loop) bool { return l.Key.Text() == loop })
		switch {
		case len(path) == 0 && named >= 0:
			return []Finding{{Place: at, Loops: key.Loops[:named+1]}}
		case len(path) == 0 || key.Name() != path[0].Key || named < 0 && loop != "":
			continue
		}
		for _, entry := range container.Parts {
			if entry.Key.Span() == key.Key.Span() && entry.Written == key.Value {
				found = append(found, locate(at.member(container, entry), path[1:])...)
			}
		}
		if found == nil {
			found = []Finding{{Place: at, Loops: key.Loops}}
		}
		break
	}
	return found
}

// Written returns the node of the source that gives the place its value.
func (p Place) Written() *tree.Node {
	if p.Step != nil {
		return p.Step.Written
	}
	return p.Node
}

// Span returns where the place is written.
func (p Place) Span() source.Span {
	written := p.Written()
	if p.Key != nil && (written.IsData() || written.Kind() == tree.List || written.Span().File == nil) {
		return p.Key.Span()
	}
	return written.Span()
}

// IsOff reports whether the place is in a resource or an output whose condition is false.
func (p Place) IsOff() bool {
	return p.Entry != nil && p.Entry.Condition != nil && p.Entry.Condition.Truth == logic.False
}
