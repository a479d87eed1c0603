package validate

import (
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkAccountRows reports each account of a mapping for which a lookup fails. No trial gives the account a value.
func (s *stack) checkAccountRows(at tree.Cursor) {
	keys := lang.ArgumentsOf(at.Node, "Fn::FindInMap")
	if len(keys) != lang.LookupKeys || keys[1].RefName() != params.Account || !keys[2].IsScalar() {
		return
	}
	// If an input chooses the key, each account may be deployed with another one.
	if isLiteral := strings.Trim(keys[2].Span().Text(), `"'`) == keys[2].Text(); !isLiteral || !s.isInEveryAccount(at) {
		return
	}
	name, key := keys[0].Text(), keys[2].AsText()
	for _, row := range s.entry("Mappings", name).Members() {
		if field.IsAccount(row.Name()) && row.Value.IsData() && !row.Value.HasMacro() && row.Value.Get(key) == nil {
			d := errorAt(at, keys[2], diag.MappingKeyMissing, "mapping %s has no key %s under %s",
				name, diag.Quote(key), diag.Quote(row.Name())).See(row.Key.Span(), "the account")
			s.report(d.About(row.Name()).AsPossibleError("this is an error if the stack is deployed in that account"))
		}
	}
}

// isInEveryAccount reports whether nothing can keep a deployment in some account from evaluating an expression.
func (s *stack) isInEveryAccount(at tree.Cursor) bool {
	for reference := range s.Template.Get("Rules").AllReferences() {
		if reference.Name == params.Account {
			return false
		}
	}
	span := at.Node.Span()
	return s.Deployment.Parent == nil && s.entry(at.Path[0].Key, at.Path[1].Key).Get("Condition") == nil &&
		span.File == s.Document.File && !tree.PathAt(span).HasKey("Fn::If", "DefaultValue")
}
