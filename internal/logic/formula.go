package logic

import (
	"hash/fnv"
	"hash/maphash"
	"slices"
	"strconv"
	"sync/atomic"
)

// A Formula is a condition as a statement about the inputs that are not known. It never changes.
type Formula struct {
	operator operator
	operands []*Formula
	*comparison
	// hash is equal for formulas that differ only in the order of their operands, or in repeated ones.
	hash uint64
	// bits has the bitOf each of its subjects, so it is sure not to depend on one whose bit it lacks.
	bits uint64
	// negation is kept once it is made, because each entry that a false condition switches off needs it.
	negation atomic.Pointer[Formula]
}

// A comparison says that subject equals text.
type comparison struct {
	subject, text string
	// choices lists the values of the subject, if they are few.
	choices []string
	// isDefault says that the comparison also holds if the subject is NotGiven.
	isDefault bool
}

type operator uint8

const (
	opAnd operator = iota
	opNot
	opEquals
)

var (
	// The seed is random, so that no template can be written to make two hashes collide.
	seed   = maphash.MakeSeed()
	always = &Formula{}
	never  = &Formula{operator: opNot, operands: []*Formula{always}, hash: 1}
)

func equals(subject, text string, choices []string) *Formula {
	hash := maphash.Comparable(seed, [2]string{subject, text})
	c := &comparison{subject, text, choices, false}
	return &Formula{operator: opEquals, comparison: c, hash: hash, bits: bitOf(subject)}
}

// bitOf has no random seed, so that a search takes the same number of steps in every run.
func bitOf(subject string) uint64 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(subject)) // a hash cannot fail
	return 1 << (hash.Sum32() % 64)
}

// Not returns the negation of a formula.
func Not(f *Formula) *Formula {
	switch {
	case f.operator == opNot:
		return f.operands[0]
	case f == always:
		return never
	}
	if f.negation.Load() == nil {
		f.negation.Store(&Formula{operator: opNot, operands: []*Formula{f}, hash: ^f.hash, bits: f.bits})
	}
	return f.negation.Load()
}

func and(operands ...*Formula) *Formula {
	operands = slices.DeleteFunc(operands, func(f *Formula) bool { return f == always })
	switch {
	case slices.Contains(operands, never):
		return never
	case len(operands) == 0:
		return always
	}
	hashes := make([]uint64, 0, 8)
	for _, operand := range operands {
		hashes = append(hashes, operand.hash)
	}
	slices.Sort(hashes)
	if hashes = slices.Compact(hashes); len(hashes) == 1 {
		return operands[0]
	}
	f := &Formula{operands: operands}
	for _, hash := range hashes {
		f.hash = maphash.Comparable(seed, [2]uint64{f.hash, hash})
	}
	for _, operand := range operands {
		f.bits |= operand.bits
	}
	return f
}

func or(operands ...*Formula) *Formula {
	for i, operand := range operands {
		operands[i] = Not(operand)
	}
	return Not(and(operands...))
}

// Key returns a text that is the same for formulas of the same structure, within this run.
func (f *Formula) Key() string { return strconv.FormatUint(f.hash, 16) }

// Equivalent reports whether two formulas are sure to hold for the same inputs.
func Equivalent(a, b *Formula) bool {
	return a.hash == b.hash || !satisfiable(or(and(a, Not(b)), and(Not(a), b)))
}

// These stand for a value of an open input: its default, and any value that the template does not name.
const (
	NotGiven   = "\x00default"
	OtherValue = "\x00other"
)

// InputIs returns the formula that an open input has a value. Two versions of a template may have different
// defaults, so isDefault says whether the value is the default in this one.
func InputIs(input, value string, isDefault bool) *Formula {
	f := equals(input, value, nil)
	if f.isDefault = isDefault; isDefault {
		f.hash++
	}
	return f
}

// Constant returns the formula that always, or never, holds. It is nil if the truth is Undecided.
func Constant(truth Truth) *Formula { return [...]*Formula{nil, always, never}[truth] }

// IsConstant reports whether the formula is one that Constant returns.
func (f *Formula) IsConstant() bool { return f == always || f == never }

// Hash is Key as a number.
func (f *Formula) Hash() uint64 { return f.hash }

// And returns the formula that holds if all of the operands do.
func And(operands ...*Formula) *Formula { return and(slices.Clone(operands)...) }

// Or returns the formula that holds if any of the operands does.
func Or(operands ...*Formula) *Formula { return or(slices.Clone(operands)...) }

// Subjects appends the subjects of the formula's comparisons that the list lacks.
func (f *Formula) Subjects(subjects []string) []string {
	return f.subjects(subjects, map[*Formula]bool{})
}

func (f *Formula) subjects(found []string, seen map[*Formula]bool) []string {
	if f.operator == opEquals && !slices.Contains(found, f.subject) {
		return append(found, f.subject)
	}
	if len(f.operands) > 0 && !seen[f] {
		seen[f] = true
		for _, operand := range f.operands {
			found = operand.subjects(found, seen)
		}
	}
	return found
}
