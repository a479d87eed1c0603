package eval

import (
	"runtime"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/tree"
)

// minPart is the fewest resources that are worth another processor.
const minPart = 200

// A part is a run of resources that another evaluator works on ahead of time.
type part struct {
	*Evaluator
	done sync.WaitGroup
	// values are those of the resources, in order. They are nil if there was an error.
	values []*tree.Node
}

// allResources evaluates the Resources section. It uses every processor for a large one, unless steps are recorded.
// The result is the same either way, since a part with an error is evaluated again in its turn.
func (e *Evaluator) allResources(body *tree.Node) *tree.Node {
	all := e.resources.Members()
	count := min(len(all)/minPart, runtime.GOMAXPROCS(0))
	if count < 2 || e.Trace != nil || e.Rewriter != nil || e.Observations != nil || e.resources.HasLoopKey() {
		return e.object(body, e.resources, e.entry)
	}
	parts, size := map[*tree.Node]*part{}, len(all)/count+1
	for members := range slices.Chunk(all[size:], size) {
		p := e.startPart(tree.NewMap(members, body.Origin()), count)
		defer p.done.Wait()
		parts[members[0].Key] = p
	}
	var ready []*tree.Node
	return e.object(body, e.resources, func(entry tree.Member) (value *tree.Node) {
		if p := parts[entry.Key]; p != nil {
			ready = e.adopt(p)
		}
		if len(ready) == 0 {
			return e.entry(entry)
		}
		value, ready = ready[0], ready[1:]
		return value
	})
}

// startPart gives the part its share of the limits, so that all of them together take no more memory than one.
func (e *Evaluator) startPart(resources *tree.Node, count int) *part {
	p := &part{Evaluator: New(e.ctx, e.template, e.Parameters, e.Options, &diag.Collector{})}
	p.resources, p.path, p.parts = e.resources, append(p.path, e.path...), count
	p.conditions = &conditions{section: e.conditions.section, incomplete: e.conditions.incomplete}
	p.conditions.byName = make(map[string]*condition, len(e.conditions.byName))
	for name, c := range e.conditions.byName {
		p.conditions.byName[name] = new(*c)
	}
	p.done.Go(func() {
		defer func() { _ = recover() }() // it happens again in its turn, where the caller can report it
		values := make([]*tree.Node, 0, resources.Len())
		p.object(resources, resources, func(entry tree.Member) *tree.Node {
			values = append(values, p.entry(entry))
			return nil
		})
		if p.diags.Errors() == 0 && !p.exhausted {
			p.values = values
		}
	})
	return p
}

// adopt waits for a part, and returns its values if they can be used.
func (e *Evaluator) adopt(p *part) []*tree.Node {
	if p.done.Wait(); p.values == nil ||
		e.nodes+p.nodes > limit.Nodes || e.text+p.text > limit.Text || e.steps+p.steps > limit.Steps {
		return nil
	}
	e.nodes, e.text, e.steps = e.nodes+p.nodes, e.text+p.text, e.steps+p.steps
	e.diags.Add(p.diags.All()...)
	for _, parameter := range p.read {
		e.noteRead(parameter)
	}
	return p.values
}
