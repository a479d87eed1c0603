package render

import (
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
)

// summary counts the changes in a sentence or two. It holds no text from the user.
func (r report) summary() string {
	counts, others, accepted, failed, refusals, warnings, gaps := map[verb]int{}, 0, 0, 0, 0, 0, 0
	for _, b := range r.blocks {
		refusals, warnings, gaps = refusals+len(b.refusals), warnings+len(b.warnings), gaps+len(b.gaps)
		if len(b.errors) > 0 {
			failed += max(len(b.targets), 1)
		}
		for _, it := range b.items {
			if it.Accepted != "" {
				accepted += len(it.members) * b.uses
			}
			if it.Section == "Resources" {
				counts[it.verb] += len(it.members) * b.uses
			} else {
				others += len(it.members) * b.uses
			}
		}
	}
	var parts, sentences []string
	for _, v := range []verb{removed, renamed, replaced, maybeRemoved, maybeReplaced, added, modified, maybeModified} {
		if n := counts[v]; n > 0 && parts == nil {
			parts = append(parts, diag.Count(n, "resource")+" "+v.text)
		} else if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+v.text)
		}
	}
	if failed > 0 {
		sentences = append(sentences, diag.Count(failed, "stack")+" could not be compared.")
	}
	if refusals > 0 {
		sentences = append(sentences, "The new side has "+diag.Count(refusals, "new error")+".")
	}
	if warnings > 0 {
		sentences = append(sentences, "The new side has "+diag.Count(warnings, "new warning")+".")
	}
	switch {
	case parts != nil && others > 0:
		sentences = append(sentences, strings.Join(parts, ", ")+"; "+diag.Count(others, "other change")+".")
	case parts != nil:
		sentences = append(sentences, strings.Join(parts, ", ")+".")
	case others > 0:
		sentences = append(sentences, diag.Count(others, "change")+" outside Resources.")
	case sentences == nil && gaps == 0:
		return "No changes."
	case sentences == nil:
		sentences = append(sentences, "No changes in what was compared.")
	}
	if accepted > 0 {
		sentences = append(sentences, diag.Count(accepted, "change")+" accepted.")
	}
	if gaps > 0 {
		sentences = append(sentences, "The comparison has "+diag.Count(gaps, "gap")+".")
	}
	return strings.Join(sentences, " ")
}
