package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// An openItem is an item of a collection that depends on open inputs.
type openItem struct {
	reads []Read
	// unknown is the expression of an item that comes from a sample, and source is the parameter of that sample.
	unknown *tree.Node
	source  *params.Parameter
}

// observeItems ties the items of a collection to the reads since a position.
func (e *Evaluator) observeItems(since int, written, collection *tree.Node) *tree.Node {
	if len(e.reads) == since {
		return collection
	}
	reads := slices.Clone(e.reads[since:])
	if len(e.path) == 1 {
		e.Observations.Structure = append(e.Observations.Structure, reads...)
		e.Observations.Collections[written] = append(e.Observations.Collections[written], reads...)
	}
	return tree.Rewrite(collection, func(_ tree.Step, item *tree.Node) *tree.Node {
		own, open := new(*item), e.Observations.items[item] // a literal list shares its items between iterations
		open.reads = reads
		e.Observations.items[own] = open
		return own
	})
}

func (e *Evaluator) hasItems() bool { return e.Observations != nil && len(e.Observations.items) > 0 }

// loopReads returns the reads that decide whether an iteration is made.
func (e *Evaluator) loopReads(it *tree.Iteration) []Read {
	if it == nil || !e.hasItems() {
		return nil
	}
	if outer := e.loopReads(it.Outer); outer != nil {
		return slices.Concat(outer, e.Observations.items[it.Item].reads)
	}
	return e.Observations.items[it.Item].reads
}

// WithSamples evaluates what is left of an expression with the samples in place. It reports nothing about them.
func (e *Evaluator) WithSamples(n *tree.Node) (value *tree.Node) {
	e.Assume(&Assumption{samples: true}, func() { value = e.Argument(n) })
	return value
}

// sampleCollection returns the items of a collection that is unknown only because of samples, or else nil.
func (e *Evaluator) sampleCollection(written, value *tree.Node) *tree.Node {
	p := e.FindUnknown(value, func(u Unknown) bool { return u.Parameter != nil && u.Parameter.Sample != nil }).Parameter
	if p == nil {
		return nil
	}
	list, sample := e.WithSamples(value), p.Sample.OneOrMany()[0].Text()
	switch {
	case list.HasFailure():
		const format = "this loop is not checked for the values of %s that the template does not name"
		return e.Fail(diag.Warningf(diag.NotAllTried, written.Span(), format, p.Name), written)
	case list.HasFunction():
		return nil
	}
	for i, item := range list.Items() {
		if at := e.origin(written); strings.Contains(item.Text(), sample) {
			unknown := tree.NewCall("Fn::Select", at, tree.NewNumber(strconv.Itoa(i), at), value)
			e.Observations.items[item] = openItem{unknown: unknown, source: p}
			e.Observations.hasUnknownItems = true
		}
	}
	return list
}

// unknownItem returns the expression of a loop identifier whose item comes from a sample, or nil.
func (e *Evaluator) unknownItem(name string, use *tree.Node) *tree.Node {
	if !e.hasItems() || e.loop.Find(name) == nil {
		return nil
	}
	item := e.Observations.items[e.loop.Find(name).Item]
	if item.unknown == nil || e.revealsSample() {
		return nil
	}
	e.hidden++
	e.observe(Read{Parameter: item.source, At: use})
	return item.unknown.At(e.origin(use))
}

// revealsSample reports whether samples count as values now, and notes that one has been used.
func (e *Evaluator) revealsSample() bool {
	for a := e.assumed; a != nil; a = a.outer {
		if a.samples {
			a.usedSample = true
			return true
		}
	}
	return false
}

func (a *Assumption) hasUsedSample() bool {
	return a != nil && (a.usedSample || a.outer.hasUsedSample())
}
