package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file checks the contents of strings. In it, user is the resource that has the string, or nil for an output.

const partsOfARN = 6

// checkDynamicReferences checks the complete dynamic references in a string. An Fn::Join may complete the others.
func (s *stack) checkDynamicReferences(at tree.Cursor, user *resource) {
	if at.Node.IsFinal() {
		return
	}
	for _, rest := range strings.Split(at.Node.Text(), tree.DynamicPrefix)[1:] {
		body, after, closed := strings.Cut(rest, "}}")
		if !closed {
			continue
		}
		if strings.HasPrefix(after, "}") && strings.Contains(body, "${") { // the first brace ends a variable
			body += "}"
		}
		if !s.dynamic[body] {
			s.dynamic[body], s.dynamicLoops = true, append(s.dynamicLoops, at.Loop)
		}
		if d := dynamicProblem(body, at, user); d != nil {
			s.report(d.WithSpan(s.narrow(at.Node.Span(), tree.DynamicPrefix+body+"}}")))
		}
	}
}

func dynamicProblem(body string, at tree.Cursor, user *resource) *diag.Diagnostic {
	problem := func(format string, args ...any) *diag.Diagnostic {
		return errorAt(at, at.Node, diag.DynamicReference, format, args...)
	}
	services := []string{"ssm", "ssm-secure", "secretsmanager"}
	service, key, _ := strings.Cut(body, ":")
	parts := strings.Split(key, ":")
	if parts[0] == "arn" && len(parts) >= partsOfARN {
		parts = parts[partsOfARN-1:]
		if service == "secretsmanager" && len(parts) > 1 { // the ARN ends with secret:NAME
			parts = parts[1:]
		}
	}
	switch {
	case strings.Contains(service, "${"):
	case !slices.Contains(services, service):
		return problem("a dynamic reference reads from %s, not %s", diag.List(services, "or"), diag.Quote(service)).
			Suggesting(service, services)
	case service == "ssm-secure" && !takesSecureString(user, at.Path):
		d := problem("ssm-secure is documented to work only in a few password properties, and this is not one")
		if user == nil || user.schema == nil || !at.Path.HasKey("Properties") ||
			!user.schema.FreeForm && slices.ContainsFunc(at.Path, isPassword) && !at.Path.HasKey("Variables") {
			d = d.AsWarning() // AWS may have added this one
		}
		return d.Helpf("use secretsmanager, which works in any property")
	case strings.Contains(key, "${"):
	case parts[0] == "":
		return problem("this dynamic reference names nothing to read")
	case service == "secretsmanager":
		if len(parts) > 5 || len(parts) > 1 && parts[1] != "" && parts[1] != "SecretString" {
			return problem("a reference to a secret is {{resolve:secretsmanager:ID:SecretString:KEY:STAGE:VERSION}}, " +
				"where the parts after ID are optional")
		}
	case len(parts) > 2, !tree.IsName(parts[0], "_.-/"),
		len(parts) == 2 && (parts[1] == "" || strings.Trim(parts[1], "0123456789") != ""):
		return problem("a reference to Parameter Store is {{resolve:%s:NAME}} or {{resolve:%[1]s:NAME:VERSION}}, "+
			"where the version is a number", service)
	}
	return nil
}

func takesSecureString(user *resource, path tree.Path) bool {
	services := []string{"DirectoryService", "ElastiCache", "IAM", "KinesisFirehose", "OpsWorks", "RDS", "Redshift"}
	return user != nil && schema.IsInService(user.typeName, services...) && slices.ContainsFunc(path, isPassword)
}

func isPassword(step tree.Step) bool {
	return strings.HasSuffix(step.Key, "Password") || step.Key == "AuthToken" || step.Key == "SshKey"
}

// checkPlaceholders reports a string that has a variable of the template, but no Fn::Sub to fill it in.
func (s *stack) checkPlaceholders(at tree.Cursor, user *resource) {
	text, span := at.Node.Text(), at.Node.Span()
	if !strings.Contains(text, "${") || strings.Contains(span.Text(), "${!") || hasOwnVariables(at.Path, user) {
		return
	}
	for part := range tree.SubParts(text) {
		name, _, _ := strings.Cut(part.Text, ".")
		if !part.Variable || s.Parameters.Lookup(name) == nil && s.resource(name) == nil {
			continue
		}
		variable := "${" + part.Text + "}"
		switch key, isReported := s.schemaErrors[span]; {
		case !strings.Contains(span.Text(), variable):
		case isReported: // the schema error has the same cause
			s.edits[key] = func(d *diag.Diagnostic) *diag.Diagnostic {
				return d.Helpf("write !Sub before the string, to fill in %s", variable).NeedingSub(true)
			}
		default:
			d := diag.Warningf(diag.SubMissing, s.narrow(span, variable),
				"%s stays as it is in a plain string", variable)
			if before, _, _ := strings.Cut(text, variable); refusesPlaceholder(before, at.Path, user) {
				d = d.AsError()
			}
			s.report(d.Helpf("write !Sub before the string").NeedingSub(true).At(at))
		}
		return
	}
}

// hasOwnVariables reports whether a path leads to text whose own variables may be named like the template's.
func hasOwnVariables(path tree.Path, user *resource) bool {
	keys := []string{"Fn::Sub", "Metadata", "TemplateBody", "ZipFile", "InlineCode", "BuildSpec", "UserData", "Content"}
	return path.HasKey(keys...) || user != nil && user.Node.Get("Properties").Get("DefinitionSubstitutions") != nil
}

// refusesPlaceholder reports whether a deployment is sure to fail on a placeholder that follows the given text.
// It fails in a dynamic reference, and in the partition, region or account of an ARN that AWS parses.
// Other text may be filled in later, as an environment variable or a policy variable is.
func refusesPlaceholder(before string, path tree.Path, user *resource) bool {
	switch last := path[len(path)-1].Key; {
	case strings.HasPrefix(before, tree.DynamicPrefix):
		return !strings.Contains(before, "}}")
	case !strings.HasPrefix(before, "arn:"), strings.Count(before, ":") >= partsOfARN-1,
		user == nil, user.schema == nil, len(path) < 4:
		return false
	case len(path) == 4 && (strings.HasSuffix(strings.ToLower(last), "arn") || last == "Role"):
		return !user.schema.FreeForm
	}
	return schema.IsInService(user.typeName, "IAM") && path.HasKey("Resource")
}
