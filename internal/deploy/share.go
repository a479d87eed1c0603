package deploy

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// These bound what is kept for one template: how many results, and the size of their expansions.
const (
	maxShared     = 32
	maxSharedSize = 16 << 20
)

// Share returns what work gives for a deployment, or for two versions of one. It does the work only once for those
// that differ in nothing but their account, or a stack's name that no expansion uses. So work must not look at those
// itself, or at the environment and the instance. If the result has another deployment's account in its text,
// Share also returns the replacer that corrects that.
//
// Kind is equal for equal work. Work also returns the Size of the expansions that its result keeps in memory.
// Other callers may get the same result, so none may change it.
func Share[R any](
	ctx context.Context, kind any, versions []*Deployment, work func([]*Deployment) (R, int),
) (R, *strings.Replacer) {
	documents := documentsToShare(ctx, versions)
	defer runtime.KeepAlive(documents)
	if documents != nil && documents[0] != nil {
		key := [...]any{kind, versions[0].snapshot.Secrets.Corrections()}
		kept, _ := documents[0].Kept.Get(key, func() (any, error) { return &shelf[R]{}, nil })
		s := kept.(*shelf[R])
		shared, isNew := s.find(versions)
		if isNew {
			s.run(ctx, shared, work)
			return shared.result, nil
		}
		if holds, accounts := s.waitFor(shared, versions[0]); holds {
			return shared.result, accounts
		}
	}
	result, _ := work(versions)
	return result, nil
}

// documentsToShare returns those of some versions, or nil if their work is not shared. The first one keeps the work.
func documentsToShare(ctx context.Context, versions []*Deployment) []*engine.Document {
	isElsewhere := func(d *Deployment) bool {
		return d == nil || !slices.Equal(d.Address(), versions[0].Address()) ||
			d.Settings.StackID != versions[0].Settings.StackID
	}
	if slices.ContainsFunc(versions, isElsewhere) {
		return nil
	}
	documents := Map(ctx, versions, Progress{}, func(d *Deployment) *engine.Document {
		document, _ := d.Source.Parse()
		return document
	})
	return documents
}

// A shelf has the latest work of one kind on one template.
type shelf[R any] struct {
	mutex sync.Mutex
	all   []*sharedWork[R]
}

// A sharedWork is that of the first deployment with some settings. The shelf's mutex guards it until it is done.
type sharedWork[R any] struct {
	// first has its versions, and compared has the part of each that another deployment must have too.
	first, compared []*Deployment
	// used are the inputs that the work has looked at so far. changed announces each new one, and the end.
	used     []string
	changed  sync.Cond
	literals *literals

	isDone bool
	result R
	size   int
}

// comparedPart returns a deployment without its account, its stack, and the lines of its values.
func comparedPart(d *Deployment) *Deployment {
	return d.With(func(s *engine.Settings) {
		s.AccountID, s.StackName, s.StackID, s.Parameters = d.accountClass(), "", "", slices.Clone(s.Parameters)
		for i := range s.Parameters {
			given := &s.Parameters[i]
			given.NameSpan = source.Span{File: given.NameSpan.File}
			given.ValueSpan = source.Span{File: given.ValueSpan.File}
		}
	})
}

func areAlike(a, b *Deployment) bool {
	return a.Source == b.Source && a.Project == b.Project && slices.Equal(a.Problems, b.Problems) &&
		a.Settings.Region == b.Settings.Region && reflect.DeepEqual(&a.Settings, &b.Settings)
}

func (s *shelf[R]) find(versions []*Deployment) (w *sharedWork[R], isNew bool) {
	w = &sharedWork[R]{first: versions, changed: sync.Cond{L: &s.mutex}}
	for _, d := range versions {
		w.compared = append(w.compared, comparedPart(d))
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, earlier := range s.all {
		if slices.EqualFunc(earlier.compared, w.compared, areAlike) {
			return earlier, false
		}
	}
	w.literals, s.all = newLiterals(versions), append(s.all, w)
	return w, true
}

// run does the work of the first deployment.
func (s *shelf[R]) run(ctx context.Context, w *sharedWork[R], work func([]*Deployment) (R, int)) {
	onUse := func(input string) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if !slices.Contains(w.used, input) {
			w.used = append(w.used, input)
			w.changed.Broadcast()
		}
	}
	var watched []*Deployment
	for _, d := range w.first {
		d = d.With(func(s *engine.Settings) { s.OnUse = onUse })
		d.literals, watched = w.literals, append(watched, d)
	}
	size, hasReturned := 0, false
	defer func() { // also after a panic
		if !hasReturned || ctx.Err() != nil {
			onUse(params.AnyInput)
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		w.isDone, w.size = true, size
		w.changed.Broadcast()
		s.dropOldest()
	}()
	w.result, size = work(watched)
	hasReturned = true
}

func (s *shelf[R]) dropOldest() {
	size := 0
	for _, w := range s.all {
		size += w.size
	}
	for len(s.all) > maxShared || size > maxSharedSize {
		size -= s.all[0].size
		s.all = slices.Delete(s.all, 0, 1)
	}
}

// waitFor reports whether the work also holds for another deployment. It returns as soon as that is known.
func (s *shelf[R]) waitFor(w *sharedWork[R], d *Deployment) (holds bool, accounts *strings.Replacer) {
	first, own := &w.first[0].Settings.Inputs, &d.Settings.Inputs
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for ; ; w.changed.Wait() {
		usesAccount := slices.Contains(w.used, params.Account) && first.AccountID != own.AccountID
		rulesOut := func(input string) bool {
			return input != params.Account && (usesAccount || input != params.AccountDigits) && first.Differ(own, input)
		}
		switch {
		case slices.ContainsFunc(w.used, rulesOut):
			return false, nil
		case w.isDone && !usesAccount:
			return true, nil
		case w.isDone:
			written := w.literals.numbers()
			isNamed := strings.Contains(written, first.AccountID) || strings.Contains(written, own.AccountID)
			return !isNamed, strings.NewReplacer(first.AccountID, own.AccountID)
		}
	}
}

// Size adds up the templates of an expansion, which may be nil, and of its nested stacks.
func (x *Expansion) Size() (size int) {
	if x == nil {
		return 0
	}
	for _, edge := range x.Nested {
		size += edge.Child.Size()
	}
	return size + x.Template.Size()
}

// CopyFor returns the expansion and its nested stacks as those of a deployment that shares the work.
func (x *Expansion) CopyFor(ctx context.Context, d *Deployment) *Expansion {
	own := new(*x)
	own.Deployment, own.Nested, own.ctx = d, nil, ctx
	own.evaluator, own.indexes, own.linked = nil, tree.Indexes{}, nil
	if x.children != nil {
		own.children = make(map[string]*Expansion, len(x.children))
	}
	for _, original := range x.Nested {
		edge := new(*original)
		if own.Nested = append(own.Nested, edge); edge.Child == nil {
			continue
		}
		child := *edge.Child.Deployment
		child.Parent, child.Environment, child.Instance, child.Settings.OnUse = d, d.Environment, d.Instance, nil
		child.literals = nil
		if !edge.IsStackSet {
			child.Settings.AccountID = d.Settings.AccountID
		}
		edge.Child = edge.Child.CopyFor(ctx, &child)
		edge.Child.passed.parent, edge.Child.passed.edge = own, edge
		if x.children[edge.Resource] != nil {
			own.children[edge.Resource] = edge.Child
		}
	}
	return own
}
