package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

const partsOfARN = 6

// checkDynamicReferences checks those that a string holds whole; an Fn::Join may finish the others.
func (s *stack) checkDynamicReferences(at tree.Cursor, user *resource) {
	for _, rest := range strings.Split(at.Node.Text(), tree.DynamicPrefix)[1:] {
		body, _, closed := strings.Cut(rest, "}}")
		if !closed {
			continue
		}
		if strings.HasPrefix(rest[len(body):], "}}}") && strings.Contains(body, "${") { // the first brace ends a variable
			body += "}"
		}
		if s.dynamic == nil {
			s.dynamic = map[string]bool{}
		}
		if !s.dynamic[body] {
			s.dynamic[body], s.dynamicLoops = true, append(s.dynamicLoops, at.Loop)
		}
		if d := dynamicFault(body, at, user); d != nil {
			d = d.WithSpan(s.narrow(at.Node.Span(), tree.DynamicPrefix+body+"}}"))
			s.report(d.At(at))
		}
	}
}

func dynamicFault(body string, at tree.Cursor, user *resource) *diag.Diagnostic {
	fault := func(format string, args ...any) *diag.Diagnostic {
		return diag.Errorf(diag.DynamicReference, source.Span{}, format, args...)
	}
	services := []string{"ssm", "ssm-secure", "secretsmanager"}
	service, key, _ := strings.Cut(body, ":")
	parts := strings.Split(key, ":")
	if parts[0] == "arn" && len(parts) >= partsOfARN {
		parts = parts[partsOfARN-1:]
		if service == "secretsmanager" && len(parts) > 1 { // its resource is secret:NAME
			parts = parts[1:]
		}
	}
	switch {
	case strings.Contains(service, "${"):
	case !slices.Contains(services, service):
		return fault("a dynamic reference reads from %s, not %s", diag.List(services, "or"), diag.Quote(service)).
			Suggesting(service, services)
	case service == "ssm-secure" && !takesSecureString(user, at.Path):
		d := fault("ssm-secure is documented to work only in a few password properties, and this is not one").Helpf("use secretsmanager, which works in any property")
		if user == nil || !hasAnyPrefix(user.typeName, "Custom::", "AWS::CloudFormation::CustomResource") {
			d = d.AsWarning() // AWS may have added to the properties; only custom resources are ruled out
		}
		return d
	case strings.Contains(key, "${"):
	case parts[0] == "":
		return fault("this dynamic reference names nothing to read")
	case service == "secretsmanager":
		if len(parts) > 5 || len(parts) > 1 && parts[1] != "" && parts[1] != "SecretString" {
			return fault("a reference to a secret is {{resolve:secretsmanager:ID:SecretString:KEY:STAGE:VERSION}}, where the parts after ID are optional")
		}
	case len(parts) > 2 || len(parts) == 2 && strings.Trim(parts[1], "0123456789") != "" || !tree.IsName(parts[0], "_.-/"):
		return fault("a reference to Parameter Store is {{resolve:%s:NAME}} or {{resolve:%[1]s:NAME:VERSION}}, where the version is a number", service)
	}
	return nil
}

func takesSecureString(user *resource, path tree.Path) bool {
	if user == nil {
		return false
	}
	service, _, _ := strings.Cut(strings.TrimPrefix(user.typeName, "AWS::"), "::")
	isSecret := func(step tree.Step) bool {
		return strings.HasSuffix(step.Key, "Password") || step.Key == "AuthToken" || step.Key == "SshKey"
	}
	return slices.ContainsFunc(path, isSecret) &&
		slices.Contains([]string{"DirectoryService", "ElastiCache", "IAM", "KinesisFirehose", "OpsWorks", "RDS", "Redshift"}, service)
}
