package explain

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// holds reports whether a diagnostic is about the site's resource or output.
func (s site) holds(d *diag.Diagnostic) bool {
	return !s.isWritten && len(s.Path) >= 2 && d.ExpandedPath().HasPrefix(s.Path[:2])
}

// errorsAt returns what validation finds at a site, or else in its resource.
func (q *inquiry) errorsAt(at site) []*diag.Diagnostic {
	var within, around []*diag.Diagnostic
	for _, d := range q.unfolded {
		switch {
		case !at.holds(d) || d.Severity() == diag.Note:
		case d.ExpandedPath().HasPrefix(at.Path) && (d.StopsDeployment() || len(at.Path) > 3):
			within = append(within, d)
		case d.StopsDeployment() && at.Path.HasPrefix(d.ExpandedPath()):
			around = append(around, d)
		}
	}
	if within != nil {
		return within
	}
	return around
}

// causes returns the diagnostics that give the very message; or else those of its codes that have its names.
func (q *inquiry) causes(m match) []*diag.Diagnostic {
	whole := squeeze(strings.TrimSuffix(m.fill(m.pattern()), ".")).text
	codes := m.text.Codes()
	var exact, named, errors []*diag.Diagnostic
	for _, d := range q.unfolded {
		said := squeeze(strings.TrimSuffix(d.AWSMessage(), ".")).text
		switch {
		case strings.HasSuffix(said, whole) || strings.Contains(said, whole) && !strings.HasSuffix(m.pattern(), ">"):
			exact = append(exact, d)
		case d.Severity() == diag.Note:
		case slices.Contains(codes, d.Code()) && m.isNamedIn(d) && !m.isRuledOutBy(d):
			named = append(named, d)
		case m.traits&anyError != 0 && d.StopsDeployment() && d.Code() != diag.ValueNeeded && m.isNamedIn(d):
			errors = append(errors, d)
		}
	}
	for _, found := range [][]*diag.Diagnostic{exact, named} {
		if found != nil {
			return found
		}
	}
	return errors
}

// isRuledOutBy reports whether CloudFormation would have said something else of a diagnostic, and no
// name in the message says otherwise. Which message it gives for a loop, or for a key named Condition,
// is less certain.
func (m match) isRuledOutBy(d *diag.Diagnostic) bool {
	identifies := func(g gap) bool {
		_, identifies := gapKinds(g.name)
		return identifies
	}
	if d.AWSMessage() == "" || d.Code().Has(diag.UncertainText) || slices.ContainsFunc(m.gaps, identifies) {
		return false
	}
	pieces, _ := splitPattern(m.pattern())
	return !squeeze(d.AWSMessage()).holdsAll(pieces)
}

// isNamedIn reports whether a diagnostic speaks of the names in the message.
func (m match) isNamedIn(d *diag.Diagnostic) bool {
	text := d.Values()
	for _, g := range m.gaps {
		_, identifies := gapKinds(g.name)
		if identifies && !slices.ContainsFunc(splitList(g.text), func(name string) bool { return hasWord(text, name) }) {
			return false
		}
	}
	return true
}

func hasWord(text, word string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		if !tree.IsAlphanumeric(text[max(0, start-1):start]) && !tree.IsAlphanumeric(text[end:min(len(text), end+1)]) {
			return true
		}
		from = start + 1
	}
}
