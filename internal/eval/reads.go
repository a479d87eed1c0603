package eval

import (
	"path"
	"slices"
	"strings"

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
	// IsInAddress marks a value that is only put into the address of a nested template.
	IsInAddress bool
}

// EntryReads are those of one entry of a section.
type EntryReads struct {
	// Written is the entry before it was evaluated. It is not set for one that is skipped.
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
