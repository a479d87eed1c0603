package validate

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// isPolicyDocument reports whether a map within a resource is sure to be read as an IAM policy.
func isPolicyDocument(at tree.Cursor, r *resource) bool {
	switch at.Key.Text() {
	case "PolicyDocument", "AssumeRolePolicyDocument", "KeyPolicy":
		return r != nil && at.Node.IsData() && len(at.Path) > 3 && at.Path[2].Key == "Properties" &&
			hasAnyPrefix(r.typeName, "AWS::IAM::", "AWS::KMS::", "AWS::S3::", "AWS::SNS::", "AWS::SQS::")
	}
	return false
}

// checkPolicyDocument checks the grammar of an IAM policy, and not its actions or principals.
func (s *stack) checkPolicyDocument(document tree.Cursor, r *resource) {
	report := func(d *diag.Diagnostic) {
		if !r.isStrict() {
			d = d.AsWarning()
		}
		s.report(d)
	}
	oneOf := func(in tree.Cursor, key string, allowed ...string) {
		if value := in.Node.Get(key); value.IsFinal() && !slices.Contains(allowed, value.Text()) {
			report(diag.Errorf(diag.PropertyValue, value.Span(), "the %s of a policy must be %s", key, diag.List(allowed, "or")).
				Suggesting(value.Text(), allowed).At(in))
		}
	}
	checkStatement := func(at tree.Cursor) {
		if at.Node.IsData() {
			oneOf(at, "Effect", "Allow", "Deny")
			checkKeys(report, at, "a statement", "Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition")
		}
	}
	oneOf(document, "Version", "2012-10-17", "2008-10-17")
	checkKeys(report, document, "a policy", "Version", "Id", "Statement")
	if statements, found := document.Step(tree.Key("Statement")); found {
		checkStatement(statements)
		for i := range statements.Node.Items() {
			checkStatement(statements.Item(i))
		}
	}
}
