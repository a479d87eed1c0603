// Package logic answers what follows from a template's conditions, what a value depends on, and whether a
// value may be AWS::NoValue. Every command asks here, so they all agree.
package logic

import (
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Truth is the value of a condition.
type Truth uint8

// The truths. A condition is Undecided if the inputs do not settle it, or if it has an error.
const (
	Undecided Truth = iota
	True
	False
)

func (t Truth) String() string { return [...]string{"undecided", "true", "false"}[t] }

// TruthOf converts a boolean.
func TruthOf(value bool) Truth {
	if value {
		return True
	}
	return False
}

// Not is Fn::Not.
func (t Truth) Not() Truth { return [...]Truth{Undecided, False, True}[t] }

// And is Fn::And.
func (t Truth) And(other Truth) Truth {
	switch {
	case t == False || other == False:
		return False
	case t == True && other == True:
		return True
	}
	return Undecided
}

// Or is Fn::Or.
func (t Truth) Or(other Truth) Truth { return t.Not().And(other.Not()).Not() }

// Conditions are the conditions of an expanded template. They never change. The zero Conditions are empty.
type Conditions struct {
	// ByName holds each condition.
	ByName map[string]Condition
	// Parameters tell which values a comparison may meet.
	Parameters *params.Set
}

// A Condition is a truth, with the definition that is left after the known inputs were put in.
type Condition struct {
	Truth      Truth
	Definition *tree.Node
}

// Truth returns the truth of a condition. One that does not exist is Undecided.
func (c Conditions) Truth(name string) Truth { return c.ByName[name].Truth }

// Has reports whether there is a condition of that name.
func (c Conditions) Has(name string) bool { return c.ByName[name].Definition != nil }

// IsOn returns whether a resource or an output is switched on.
func (c Conditions) IsOn(entry *tree.Node) Truth {
	if name := entry.Get("Condition"); name != nil {
		return c.Truth(name.AsText())
	}
	return True
}
