package explain

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A value shorter than shortestSecret is in any text, and counts only as a word.
const shortestSecret = 4

// safe masks the NoEcho values in words from the pasted text, since CloudFormation sometimes quotes one.
func (q *inquiry) safe(text string) string {
	for _, secret := range q.secrets() {
		if len(secret) >= shortestSecret || hasWord(text, secret) {
			text = strings.ReplaceAll(text, secret, params.Mask)
		}
	}
	return text
}

// maskEarly masks, before a text is taken apart, the NoEcho values that this could cut in two.
// A plain word is left, since it may be one of the message's own.
func (q *inquiry) maskEarly(text string) string {
	for _, secret := range q.secrets() {
		if !tree.IsAlphanumeric(secret) && len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, params.Mask)
		}
	}
	return text
}

// secrets returns the NoEcho values, and the items of those that are lists, longest first.
func (q *inquiry) secrets() (values []string) {
	if q.Parameters == nil {
		return nil
	}
	for _, p := range q.Parameters.Declared {
		if q.isHidden(p.Name) {
			values = append(values, p.Texts()...)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}
