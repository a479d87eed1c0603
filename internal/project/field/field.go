// Package field checks the parts that the project file and targets files have in common.
// Its messages name keys and kinds but never a value, which might be a secret in the wrong place.
package field

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// These describe a valid account id and a valid region in messages.
const (
	AccountForm = "12 digits, with any zeros at the start"
	RegionForm  = "a name such as eu-west-1"
)

// IsAccount reports whether text is an AWS account id.
func IsAccount(text string) bool { return len(text) == 12 && strings.Trim(text, "0123456789") == "" }

// IsRegion reports whether text could name a region, including one that does not exist yet.
func IsRegion(text string) bool {
	return text != "" && text[0] >= 'a' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// A Checker reports values of the wrong shape under one code.
type Checker struct {
	Code  diag.Code
	Diags *diag.Collector
}

// Errorf returns an error at a node.
func (c Checker) Errorf(at *tree.Node, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(c.Code, at.Span(), format, args...)
}

// Failf reports an error at a node.
func (c Checker) Failf(at *tree.Node, format string, args ...any) {
	c.Diags.Add(c.Errorf(at, format, args...))
}

// Is reports whether n is of the given kind. Any other kind is an error, but a null or absent value is not.
func (c Checker) Is(n *tree.Node, kind tree.Kind, what string) bool {
	if n.Kind() != kind && n.Kind() != tree.Null {
		c.Failf(n, "%s must be %s, not %s", what, kind, n.Kind())
	}
	return n.Kind() == kind
}

// Text returns the text of a scalar, which must not be empty. It is "" after an error, or if n is absent.
func (c Checker) Text(n *tree.Node, what string) string {
	switch {
	case n == nil:
	case n.Kind() == tree.List || n.Kind() == tree.Map:
		c.Failf(n, "%s must be a string, not %s", what, n.Kind())
	case n.Kind() == tree.Null || n.Text() == "":
		c.Failf(n, "%s is empty", what)
	default:
		return n.Text()
	}
	return ""
}

// Account is Text for an account id.
func (c Checker) Account(n *tree.Node) string {
	return c.validText(n, "an account id", AccountForm, IsAccount)
}

// Region is Text for a region.
func (c Checker) Region(n *tree.Node) string { return c.validText(n, "a region", RegionForm, IsRegion) }

func (c Checker) validText(n *tree.Node, what, form string, valid func(string) bool) string {
	text := c.Text(n, what)
	if text != "" && !valid(text) {
		c.Failf(n, "%s must be %s", what, form)
		return ""
	}
	return text
}

// UnknownKey returns the error for a key that is not one of known, with the one that was likely meant.
func (c Checker) UnknownKey(key *tree.Node, in string, known []string) *diag.Diagnostic {
	return c.Errorf(key, "%s has no key %s", in, diag.Quote(key.Text())).
		Helpf("its keys are %s", diag.List(known, "and")).
		DidYouMean(c.suggest(key.Text(), known), source.Span{})
}

// suggest also knows shortened and lengthened keys, such as "account" for "account-id".
func (c Checker) suggest(word string, known []string) string {
	if near := c.Diags.Suggest(word, slices.Values(known)); near != "" {
		return near
	}
	word = strings.ToLower(word)
	for _, key := range known {
		if len(word) >= 3 && (strings.HasPrefix(key, strings.TrimSuffix(word, "s")) || strings.HasPrefix(word, key)) {
			return key
		}
	}
	return ""
}
