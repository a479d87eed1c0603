package diag

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// Without returns the diagnostics of one version of the files that another version lacks. Lines may have moved between
// them, so it goes by the text at each place. An entry that has only been renamed keeps its diagnostics.
func Without(found, others []*Diagnostic) []*Diagnostic {
	// What CloudFormation says tells apart two faults at one place. It may name the entry, so a rename changes it.
	type sameFault struct {
		Likeness
		said, witness string
	}
	found, others = withoutPairs(found, others, func(d *Diagnostic) sameFault {
		return sameFault{d.Likeness(), d.AWSMessage(), d.Witness().String()}
	}, func(_, _ *Diagnostic) bool { return true })
	// The same value may be spelt in another way.
	found, others = withoutPairs(found, others, func(d *Diagnostic) [3]string {
		return [...]string{d.placeInResult(len(d.path)), d.Message(), d.Witness().String()}
	}, func(a, _ *Diagnostic) bool { return len(a.path) > 0 })
	found, _ = withoutPairs(found, others, func(d *Diagnostic) Likeness {
		l := d.Likeness()
		l.entry = ""
		return l
	}, func(a, b *Diagnostic) bool {
		return a.Likeness() != b.Likeness() && !a.hasEntryOf(b) && !b.hasEntryOf(a)
	})
	return found
}

// NotAtPlacesOf returns the diagnostics of one version that another version lacks at the same place, for any inputs.
func NotAtPlacesOf(found, others []*Diagnostic) []*Diagnostic {
	const propertyDepth = 4
	// An item may have moved within its list, so the same text in the same property is the same place too.
	byText := func(d *Diagnostic) string { return d.placeInResult(propertyDepth) + d.Likeness().text }
	isOld := map[string]bool{}
	for _, d := range others {
		isOld[byText(d)], isOld[d.placeInResult(len(d.path))] = true, len(d.path) > 0
	}
	return slices.DeleteFunc(slices.Clone(found), func(d *Diagnostic) bool {
		return isOld[byText(d)] || isOld[d.placeInResult(len(d.path))]
	})
}

// placeInResult returns the kind of a diagnostic with its nested stack, and with its path down to a depth.
func (d *Diagnostic) placeInResult(depth int) string {
	path := d.path[:min(len(d.path), depth)]
	return strings.Join(append(d.Nesting(), string(d.code), d.subject, path.String()), " ") + "\n"
}

// withoutPairs returns what is left of two lists after each diagnostic is paired with the first that has its key,
// if the two fit.
func withoutPairs[K comparable](
	found, others []*Diagnostic, keyOf func(*Diagnostic) K, fit func(a, b *Diagnostic) bool,
) (_, _ []*Diagnostic) {
	unpaired, isPaired := map[K][]*Diagnostic{}, map[*Diagnostic]bool{}
	for _, d := range others {
		unpaired[keyOf(d)] = append(unpaired[keyOf(d)], d)
	}
	found = slices.DeleteFunc(slices.Clone(found), func(d *Diagnostic) bool {
		like := unpaired[keyOf(d)]
		if len(like) == 0 || !fit(d, like[0]) {
			return false
		}
		unpaired[keyOf(d)], isPaired[like[0]] = like[1:], true
		return true
	})
	return found, slices.DeleteFunc(slices.Clone(others), func(d *Diagnostic) bool { return isPaired[d] })
}

// hasEntryOf reports whether the file of a diagnostic spells out the entry that another is in.
func (d *Diagnostic) hasEntryOf(other *Diagnostic) bool {
	path := other.ExpandedPath()
	if d.Span().File == nil || len(path) < 2 {
		return false
	}
	root, _ := d.Span().File.Tree.(*tree.Node)
	return root.Get(path[0].Key).Get(path[1].Key) != nil
}

// A Likeness is the same for a diagnostic in two versions of a template.
type Likeness struct{ code, subject, text, entry string }

// Likeness returns that of the diagnostic.
func (d *Diagnostic) Likeness() Likeness {
	path, text := d.ExpandedPath(), strings.Join(strings.Fields(d.Span().Text()), " ")
	return Likeness{string(d.Code()), d.Subject(), text, path[:min(len(path), 2)].String()}
}
