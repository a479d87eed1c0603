package eval

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Read is one thing that an evaluation learned about the open inputs: the value of a parameter, or the truth
// of a formula. An entry has the same result for all inputs that give the same answers to its reads.
type Read struct {
	Parameter *params.Parameter
	Formula   *logic.Formula
	Truth     logic.Truth
	// Decides is set for a value that chooses something, and is not only put into a result.
	// IsKey marks a part of a lookup's key, and MustBeNamed a value that works only if the template names it.
	Decides, IsKey, MustBeNamed bool
	// NeedsText marks a value that is of no use if it is blank.
	NeedsText bool
	// At is the expression that asked. Site is the function around it whose result goes into the entry, or nil.
	At, Site *tree.Node
	// Part is the property or other attribute of the entry that it is in, and Subpart is the key below that.
	Part, Subpart string
}

// EntryReads are those of one entry of a section.
type EntryReads struct {
	// Written is the entry before it was evaluated.
	Written *tree.Node
	// Loop decides whether the entry is made, Gate whether it is switched on, and Body its content.
	Loop, Gate, Body []Read
	// BodyMatters is unset if the entry is switched off, and nothing in it could fail all the same.
	// IsSkipped says that only its condition was evaluated.
	BodyMatters, IsSkipped bool
	// Formula is that of an entry of Conditions.
	Formula *logic.Formula
}

// A Candidate is a value that a template compares an open input with, or looks up by it.
type Candidate struct {
	Parameter *params.Parameter
	Text      string
}

// An Outcome is the truth of a condition in one evaluation.
type Outcome struct {
	Key   *tree.Node
	Truth logic.Truth
}

// IsOfAnyText reports whether a read decides something by the text of an input whose values cannot be listed.
func (r Read) IsOfAnyText() bool {
	return r.Parameter != nil && r.Decides && !r.IsKey && r.Parameter.Allowed() == nil
}

// Observations are what one evaluation read of the open inputs.
type Observations struct {
	// Only, if set, says which resources and outputs to evaluate. Of the others, only the condition is.
	Only func(section string, entry tree.Member) bool
	// Entries are by the node of their key. Structure has the reads that decide which entries there are.
	// Collections has the same reads, by the collection as it is written.
	Entries     map[*tree.Node]*EntryReads
	Structure   []Read
	Collections map[*tree.Node][]Read
	Candidates  []Candidate
	// OnAnyText has the conditions that work on the text of an input which may be any text.
	OnAnyText []Outcome

	// items has those of the collections that depend on open inputs.
	items           map[*tree.Node]openItem
	hasUnknownItems bool
}

// Skips reports whether an entry is one that was not wanted. A nil *Observations skips none.
func (o *Observations) Skips(section string, entry tree.Member) bool {
	return o != nil && o.Only != nil && !o.Only(section, entry)
}

// MayMake reports whether a loop of a section would make a name if its unknown item had the right value.
func (o *Observations) MayMake(section *tree.Node, name string) bool {
	if o == nil || !o.hasUnknownItems {
		return false
	}
	return slices.ContainsFunc(section.Members(), func(member tree.Member) bool {
		glob := member.Name()
		for it := member.Key.Origin().Loop; it != nil; it = it.Outer {
			if o.items[it.Item].unknown != nil {
				glob = strings.ReplaceAll(glob, tree.Alphanumeric(it.Value), "*")
			}
		}
		matches, _ := path.Match(glob, name) // a logical id has only letters and digits
		return matches
	})
}

// An observer is the state of an evaluator that fills in Observations.
type observer struct {
	// reads are those of the entry or the condition that is being evaluated.
	// spare is the memory that the last entry used for them.
	reads, spare []Read
	// formula is that of the latest test, over the open inputs. It is nil if something else leaves the test undecided.
	formula *logic.Formula
	site    *tree.Node
	// hidden counts the reads of samples and secrets.
	hidden     int
	unobserved EntryReads
	listedKeys map[listedKeys]bool
}

// An openItem is an item of a collection that depends on open inputs.
type openItem struct {
	reads []Read
	// unknown is the expression of an item that comes from a sample, and source is the parameter of that sample.
	unknown *tree.Node
	source  *params.Parameter
}

type listedKeys struct {
	parameter *params.Parameter
	within    *tree.Node
}

// TakeReads returns the reads that belong to no entry, since the last call.
func (e *Evaluator) TakeReads() (reads []Read) {
	reads, e.reads = e.reads, nil
	return reads
}

func (e *Evaluator) observe(read Read) {
	switch at := e.path; {
	case e.Observations == nil || read.Parameter == nil && (read.Formula == nil || read.Formula.IsConstant()):
		return
	case len(at) > 4 && at[2].Key == "Properties":
		read.Part, read.Subpart = at[3].Key, at[4].Key
	case len(at) > 3 && at[2].Key == "Properties":
		read.Part = at[3].Key
	case len(at) > 2:
		read.Part = at[2].Key
	}
	read.Site = e.site
	e.reads = append(e.reads, read)
}

// observeAgain repeats the reads of a condition or a loop for an expression that depends on it.
func (e *Evaluator) observeAgain(reads []Read, at *tree.Node) {
	for _, read := range reads {
		read.At = at
		e.observe(read)
	}
}

// observeDeciding marks the values that were read since a position in the reads.
func (e *Evaluator) observeDeciding(since int) {
	for i := range e.reads[since:] {
		e.reads[since+i].Decides = true
	}
}

// DistinctReads drops the repeats, which conditions that refer to each other would multiply.
func DistinctReads(reads []Read) []Read {
	if len(reads) < 2 {
		return reads
	}
	seen := map[Read]bool{}
	return slices.DeleteFunc(slices.Clone(reads), func(read Read) bool {
		read.At, read.Site = nil, nil
		isRepeat := seen[read]
		seen[read] = true
		return isRepeat
	})
}

// readOf returns the parameter that an expression is a plain Ref to, if the given reads hold nothing else.
func readOf(reads []Read, written *tree.Node) *params.Parameter {
	if len(reads) == 1 && reads[0].At == written && written.Get("Ref") != nil {
		return reads[0].Parameter
	}
	return nil
}

// observeKey notes that the reads since a position gave a key of a lookup.
func (e *Evaluator) observeKey(since int, written *tree.Node, hasDefault bool) *params.Parameter {
	for i := range e.reads[since:] {
		e.reads[since+i].Decides, e.reads[since+i].IsKey = true, true
	}
	p := readOf(e.reads[since:], written)
	if p != nil {
		e.reads[since].MustBeNamed = !hasDefault
	}
	return p
}

// observeKeysOf makes candidates of the keys that a lookup may find at one level.
func (e *Evaluator) observeKeysOf(p *params.Parameter, keysAbove []*tree.Node) {
	for _, within := range e.AppendEntries(nil, e.mappings, keysAbove) {
		if key := (listedKeys{p, within}); !e.listedKeys[key] {
			e.listedKeys[key] = true
			for name := range within.Keys() {
				e.Observations.Candidates = append(e.Observations.Candidates, Candidate{p, name})
			}
		}
	}
}

// observeComparison sets the formula of a comparison, given the reads of its operands. A comparison of an input
// with a literal reads no value, so that all the other values of the input count as one.
func (e *Evaluator) observeComparison(since int, n, folded *tree.Node) {
	reads, written, operands := e.reads[since:], n.Members()[0].Value.Items(), folded.Get(n.Members()[0].Name()).Items()
	for i := 0; i < len(operands) && len(reads) > 0; i++ {
		other, p := operands[1-i], readOf(reads, written[i])
		if p != nil && p.Name == p.Input && !p.IsList && !p.IsPassed && other.IsScalar() && n.Get("Fn::Equals") != nil {
			e.Observations.Candidates = append(e.Observations.Candidates, Candidate{p, other.AsText()})
			e.formula = logic.InputIs(p.Input, other.AsText(), p.HasDefault && p.Default() == other.AsText())
			e.reads = e.reads[:since]
			return
		}
		for _, read := range reads {
			if read.Parameter == nil || read.IsKey || written[1-i].Span().Covers(read.At.Span()) || e.assumed != nil {
				continue
			}
			for _, value := range other.OneOrMany() {
				text := "another" // two inputs with the same sample must also be tried with different values
				if count, err := strconv.Atoi(value.Text()); err == nil && written[i].Get("Fn::Length") != nil {
					text = itemsOf(count)
				} else if value.IsScalar() {
					text = value.AsText()
				}
				e.Observations.Candidates = append(e.Observations.Candidates, Candidate{read.Parameter, text})
			}
		}
	}
}

// itemsOf returns a list of different items as the value of a parameter.
func itemsOf(count int) string {
	const maxItems = 100
	items := make([]string, max(1, min(count, maxItems)))
	for i := range items {
		items[i] = "item" + strconv.Itoa(i+1)
	}
	return strings.Join(items, ",")
}

// observeCombination sets the formula of Fn::And, Fn::Or or Fn::Not. If an operand has none, each other one is a read.
func (e *Evaluator) observeCombination(function string, operands []Read) {
	formulas := make([]*logic.Formula, len(operands))
	for i, operand := range operands {
		formulas[i] = operand.Formula
	}
	switch e.formula = nil; {
	case slices.Contains(formulas, nil):
		e.observeAgain(operands, nil)
	case function == "Fn::And":
		e.formula = logic.And(formulas...)
	case function == "Fn::Or":
		e.formula = logic.Or(formulas...)
	default:
		e.formula = logic.Not(formulas[0])
	}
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

// observeEntry runs the evaluation of one entry, and records its reads.
func (e *Evaluator) observeEntry(entry tree.Member, evaluate func(*EntryReads) *tree.Node) *tree.Node {
	if e.Observations == nil {
		return evaluate(&e.unobserved)
	}
	outside := e.reads
	own := &EntryReads{Written: entry.Value, Loop: e.loopReads(entry.Key.Origin().Loop), BodyMatters: true}
	e.reads = e.spare[:0]
	result := evaluate(own)
	if e.spare = e.reads; len(e.reads) > 0 {
		all := slices.Clone(e.reads)
		own.Gate, own.Body = slices.Clip(all[:len(own.Gate)]), slices.Clip(all[len(own.Gate):])
	}
	e.reads, e.Observations.Entries[entry.Key] = outside, own
	return result
}

// mayFailWhenOff reports whether some branch of an entry may fail even if the entry is switched off. The transform
// evaluates a selection all the same, and CloudFormation then looks up every name that is left.
func (e *Evaluator) mayFailWhenOff(n *tree.Node) bool {
	if !n.HasFunction() {
		return false
	}
	for reference := range n.References() {
		_, isIdentifier := e.loop.Lookup(reference.Name)
		isDeclared := e.Parameters.Lookup(reference.Name) != nil || e.writtenResource(reference.Name) != nil
		if !isIdentifier && !isDeclared && reference.Name != tree.NoValue {
			return true
		}
	}
	return n.Get("Fn::Select") != nil || slices.ContainsFunc(n.Items(), e.mayFailWhenOff) ||
		slices.ContainsFunc(n.Members(), func(member tree.Member) bool { return e.mayFailWhenOff(member.Value) })
}
