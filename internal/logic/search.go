package logic

import (
	"cmp"
	"slices"
)

// maxSteps bounds one search. Past it, the formula counts as satisfiable, which is the careful answer.
const maxSteps = 20_000

// A search tries values for the subjects of some terms, one subject after another, until all the terms hold.
type search struct {
	terms []term
	// candidates gives the values to try for a subject, and values holds those that are being tried.
	candidates func(subject string) []string
	values     []Value
	steps      int
}

// A term has its truth for the values so far. If that is Undecided, subject is one that matters.
type term struct {
	*Formula
	truth   Truth
	subject string
}

// A Value is what one subject is in a solution.
type Value struct{ Subject, Text string }

// Solve looks for values that make all the terms hold, and tries the candidates of each subject in order. It gives
// values only to the subjects that it had to look at. The truth is Undecided if it ran out of steps.
// The values reuse the memory of the buffer, which may be nil.
func Solve(terms []*Formula, candidates func(string) []string, buffer []Value) (_ []Value, truth Truth, steps int) {
	s := search{candidates: candidates, values: buffer[:0]}
	for _, term := range terms { // this spares a search through a long list of candidates
		if term.operator == opEquals && !term.isDefault {
			if _, isSet := s.valueOf(term.subject); !isSet && slices.Contains(candidates(term.subject), term.text) {
				s.values = append(s.values, Value{term.subject, term.text})
			}
		}
	}
	switch isSolved := s.solveAll(terms); {
	case s.steps > maxSteps:
		return nil, Undecided, s.steps
	case !isSolved:
		return nil, False, s.steps
	}
	return s.values, True, s.steps
}

func (s *search) valueOf(subject string) (string, bool) {
	for _, value := range s.values {
		if value.Subject == subject {
			return value.Text, true
		}
	}
	return "", false
}

// satisfiable reports whether some values of the inputs may make a formula hold.
func satisfiable(f *Formula) bool {
	s, comparisons := search{}, map[string][]*Formula{}
	s.candidates = func(subject string) []string { return s.waysToDecide(comparisons[subject]) }
	s.collect(f, comparisons)
	return s.steps > maxSteps || !contradictsItself(f) && s.solveAll([]*Formula{f})
}

// contradictsItself reports whether a formula denies something that it also states, as "C and not C" does.
// That is the usual reason why a branch is never taken, and seeing it needs no search.
func contradictsItself(f *Formula) bool {
	terms := f.conjuncts(nil)
	isStated := func(f *Formula) bool {
		return slices.ContainsFunc(terms, func(term *Formula) bool { return term.hash == f.hash })
	}
	return slices.ContainsFunc(terms, func(term *Formula) bool {
		isOpen := func(part *Formula) bool { return !isStated(part) }
		return term.operator == opNot && !slices.ContainsFunc(term.operands[0].conjuncts(nil), isOpen)
	})
}

// conjuncts appends the parts that must all hold for the formula to hold.
func (f *Formula) conjuncts(terms []*Formula) []*Formula {
	if f.operator != opAnd {
		return append(terms, f)
	}
	for _, operand := range f.operands {
		terms = operand.conjuncts(terms)
	}
	return terms
}

func (s *search) collect(f *Formula, comparisons map[string][]*Formula) {
	if s.steps++; f.operator == opEquals {
		comparisons[f.subject] = append(comparisons[f.subject], f)
	}
	for i := 0; i < len(f.operands) && s.steps <= maxSteps; i++ {
		s.collect(f.operands[i], comparisons)
	}
}

func (s *search) solveAll(formulas []*Formula) bool {
	s.terms = make([]term, len(formulas))
	for i, f := range formulas {
		s.terms[i].Formula = f
		s.terms[i].truth, s.terms[i].subject = s.truth(f)
	}
	return s.solve()
}

func (s *search) solve() bool {
	open := -1
	s.steps += 1 + len(s.terms)/16
	for i := range s.terms {
		if truth := s.terms[i].truth; truth == False {
			return false
		} else if truth == Undecided && open < 0 {
			open = i
		}
	}
	if open < 0 || s.steps > maxSteps {
		return true
	}
	subject := s.terms[open].subject
	depth, bit := len(s.values), bitOf(subject)
	for _, value := range s.candidates(subject) {
		s.values = append(s.values[:depth], Value{subject, value})
		if s.update(bit); s.solve() {
			return true
		}
	}
	s.values = s.values[:depth]
	s.update(bit)
	return false
}

// update evaluates the terms that may depend on a subject again.
func (s *search) update(bit uint64) {
	for i := range s.terms {
		if t := &s.terms[i]; t.bits&bit != 0 {
			t.truth, t.subject = s.truth(t.Formula)
		}
	}
}

// truth evaluates a formula with the values so far. If that is not enough, it names a subject that matters.
func (s *search) truth(f *Formula) (truth Truth, subject string) {
	if s.steps++; s.steps > maxSteps {
		return Undecided, ""
	}
	switch f.operator {
	case opNot:
		truth, subject = s.truth(f.operands[0])
		return truth.Not(), subject
	case opEquals:
		if value, chosen := s.valueOf(f.subject); chosen {
			return TruthOf(value == f.text || value == NotGiven && f.isDefault), ""
		}
		return Undecided, f.subject
	}
	truth = True
	for i := 0; i < len(f.operands) && truth != False; i++ {
		next, open := s.truth(f.operands[i])
		if truth = truth.And(next); next == Undecided {
			subject = cmp.Or(subject, open)
		}
	}
	return truth, subject
}

// waysToDecide returns one value for each way in which a subject can decide its comparisons.
func (s *search) waysToDecide(comparisons []*Formula) (values []string) {
	compared, isListed := []string{}, true
	for _, f := range comparisons {
		compared, isListed = append(compared, f.text), isListed && f.choices != nil
	}
	if slices.Sort(compared); !isListed {
		return append(slices.Compact(compared), OtherValue)
	}
	for _, f := range comparisons { // two versions of a template may allow different values
		for _, choice := range f.choices {
			if !slices.Contains(compared, choice) {
				choice = OtherValue
			}
			if !slices.Contains(values, choice) {
				values = append(values, choice)
			}
		}
		s.steps += len(f.choices) / 16
	}
	return values
}
