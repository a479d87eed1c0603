package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// An observer is the state of an evaluator that fills in Observations.
type observer struct {
	// reads are those of the entry or the condition that is being evaluated.
	// spare is the memory that the last entry used for them.
	reads, spare []Read
	// formula is that of the latest test, over the open inputs. It is nil if something else leaves the test undecided.
	formula *logic.Formula
	site    *tree.Node
	// hidden counts the reads of samples and secrets.
	hidden int
	// skipped has, by condition, the reads that all skipped entries with that condition share.
	skipped    map[string]*EntryReads
	unobserved EntryReads
	listedKeys map[listedKeys]bool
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

// DistinctReads keeps the first of the reads that ask the same thing, wherever they are. Conditions and stacks that
// refer to each other would multiply the others.
func DistinctReads(reads []Read) []Read {
	if len(reads) < 2 {
		return reads
	}
	type question struct {
		parameter *params.Parameter
		formula   uint64
		truth     logic.Truth
		flags     [5]bool
	}
	return lists.DistinctBy(reads, func(r Read) question {
		q := question{parameter: r.Parameter, truth: r.Truth}
		q.flags = [...]bool{r.Decides, r.IsKey, r.MustBeNamed, r.NeedsText, r.IsInAddress}
		if r.Formula != nil {
			q.formula = r.Formula.Hash()
		}
		return q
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
		if p != nil && p.Origin != nil && other.IsScalar() && n.Get("Fn::Equals") != nil {
			input, text := p.Origin, other.AsText()
			e.Observations.Candidates = append(e.Observations.Candidates, Candidate{p, text})
			e.formula = logic.InputIs(input.Name, text, input.HasDefault && input.Default() == text)
			e.reads = e.reads[:since]
			return
		}
		for _, read := range reads {
			if read.Parameter == nil || read.IsKey || written[1-i].Span().Covers(read.At.Span()) || e.assumed != nil {
				continue
			}
			for _, value := range other.OneOrMany() {
				text := anotherSample // two inputs with the same sample must also be tried with different values
				if count, err := strconv.Atoi(value.Text()); err == nil && written[i].Get("Fn::Length") != nil {
					text = itemsOf(count)
				} else if value.IsScalar() {
					text = value.AsText()
				} else if p := e.Parameters.Lookup(value.RefName()); p != nil && p.IsPseudo() {
					continue
				}
				e.Observations.Candidates = append(e.Observations.Candidates, Candidate{read.Parameter, text})
			}
		}
	}
}

const anotherSample = "another"

// IsInvented reports whether a candidate is one that the evaluator has made up, and so is a sample too.
func IsInvented(text string) bool {
	return text == anotherSample || text == itemsOf(strings.Count(text, ",")+1)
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

// skipsLikeEarlier records an entry that is not wanted, if an earlier one with the same condition has the same reads.
func (e *Evaluator) skipsLikeEarlier(entry tree.Member) bool {
	if len(e.skipped) == 0 || !entry.Value.IsData() || entry.Value.HasLoopKey() {
		return false
	}
	condition := entry.Value.Get("Condition")
	reads := e.skipped[condition.Text()]
	if reads == nil || condition.HasFunction() || e.loopReads(e.loop) != nil ||
		!e.Observations.Skips(e.path[0].Key, entry) {
		return false
	}
	e.Observations.Entries[entry.Key] = reads
	return true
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
