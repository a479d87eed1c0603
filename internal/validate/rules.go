package validate

import (
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

func (s *stack) checkRules() {
	evaluator := sync.OnceValue(func() *eval.Evaluator { return s.Evaluator(s.ctx, s.diags) })
	for rule := range entries(s.Template, "Rules") {
		if rule.Node.HasMacro() || rule.Node.HasFailure() || rule.Node.Kind() == tree.Null {
			continue
		}
		checkKeys(s.report, rule, "a rule", "RuleCondition", "Assertions")
		applies := logic.True
		if condition, found := rule.Step(tree.Key("RuleCondition")); found {
			applies = evaluator().Assert(condition.Node, condition.Path)
		}
		assertions, found := rule.Step(tree.Key("Assertions"))
		if lacks(rule.Node, "Assertions") || found && assertions.Node.Kind() != tree.List {
			s.report(diag.Errorf(diag.RuleInvalid, rule.Key.Span(), "rule %s must have a list of Assertions", rule.Key.Text()).At(rule))
			continue
		}
		for i := range assertions.Node.Items() {
			s.checkAssertion(assertions.Item(i), applies, evaluator())
		}
	}
}

func (s *stack) checkAssertion(assertion tree.Cursor, applies logic.Truth, evaluator *eval.Evaluator) {
	checkKeys(s.report, assertion, "an assertion", "Assert", "AssertDescription")
	if lacks(assertion.Node, "Assert") {
		s.report(diag.Errorf(diag.RuleInvalid, assertion.Node.Span(), "an assertion must be a map with the key Assert").At(assertion))
	}
	at, found := assertion.Step(tree.Key("Assert"))
	if !found || applies != logic.True || evaluator.Assert(at.Node, at.Path) != logic.False {
		return
	}
	d := diag.Errorf(diag.RuleFailed, at.Key.Span(), "rule %s fails", at.Path[1].Key).At(at)
	if description := strings.Join(strings.Fields(assertion.Node.Get("AssertDescription").Text()), " "); description != "" {
		d = d.Rewordf("%s: %s", d.Message(), description)
	}
	const mostValues = 20
	var values []string
	for reference := range at.Node.AllReferences() {
		p := s.Parameters.Lookup(reference.Name)
		if p == nil || !p.Known() {
			continue
		}
		value := p.Name + " is " + diag.Quote(p.Text) + " (from " + p.From() + ")"
		if p.Secret { // the line may compare it with its value
			d = d.WithoutExcerpt()
		} else if len(values) < mostValues && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	s.report(d.Detail("note", diag.List(values, "and")))
}
