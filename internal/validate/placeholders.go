package validate

import (
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkPlaceholders reports a string that has a variable of the template, but no Fn::Sub to fill it in.
func (s *stack) checkPlaceholders(at tree.Cursor, user *resource) {

	text, written := at.Node.Text(), at.Node.Span().Text()
	if !strings.Contains(text, "${") || strings.Contains(written, "${!") || hasOwnVariables(at.Path, user) {
		return
	}
	for part := range tree.SubParts(text) {
		name, _, _ := strings.Cut(part.Text, ".")
		if !part.Variable || s.Parameters.Lookup(name) == nil && s.byID[name] == nil {
			continue
		}
		placeholder := "${" + part.Text + "}"
		if !strings.Contains(written, placeholder) {
			return
		}
		if key, refused := s.refused[at.Node.Span()]; refused { // which is the same fault
			s.revisions[key] = func(d *diag.Diagnostic) *diag.Diagnostic {
				return d.Helpf("write !Sub before the string, to fill in %s", placeholder)
			}
			return
		}
		d := diag.Warningf(diag.SubMissing, s.narrow(at.Node.Span(), placeholder), "%s stays as it is in a plain string", placeholder)
		if before, _, _ := strings.Cut(text, placeholder); refusesPlaceholder(before, at.Path, user) {
			d = d.AsError()
		}
		s.report(d.Helpf("write !Sub before the string").At(at))
		return
	}
}

// hasOwnVariables reports whether a place holds text with variables of its own, which may be named like the template's.
func hasOwnVariables(path tree.Path, user *resource) bool {
	return path.HasKey("Fn::Sub", "Metadata", "TemplateBody", "ZipFile", "InlineCode", "BuildSpec", "UserData", "Content") ||
		user != nil && user.Node.Get("Properties").Get("DefinitionSubstitutions") != nil
}

// refusesPlaceholder reports whether a deployment is sure to fail on a placeholder that follows the given
// text: in a dynamic reference, or where an ARN that AWS will parse has its partition, region or account.
// Other text may be filled in later, as an environment variable or a policy variable is.
func refusesPlaceholder(before string, path tree.Path, user *resource) bool {
	if strings.HasPrefix(before, tree.DynamicPrefix) {
		return !strings.Contains(before, "}}")
	}
	if !strings.HasPrefix(before, "arn:") || strings.Count(before, ":") >= partsOfARN-1 || user == nil || user.schema == nil || len(path) < 4 {
		return false
	}
	if last := path[len(path)-1]; len(path) == 4 && (strings.HasSuffix(strings.ToLower(last.Key), "arn") || last.Key == "Role") {
		return !user.schema.FreeForm
	}
	return strings.HasPrefix(user.typeName, "AWS::IAM::") && path.HasKey("Resource")
}
