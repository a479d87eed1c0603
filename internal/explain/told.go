package explain

import (
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/secret"
)

// A message about a mapping has the keys of the lookup. This file reads the deployment's inputs from those keys.

// withToldInputs returns a search with the inputs that are read from a message, if they cause it; or else s.
func (s *search) withToldInputs(start func(params.Inputs) *search) *search {
	for _, r := range s.reports() {
		if r.message == nil || r.gap("top") == "" {
			continue
		}
		isCaused := func(q *query) bool {
			exact, _, _ := r.causesAmong(q.diagnostics())
			return exact != nil
		}
		stacks := s.within(s.named(r.event.stack)...)
		if slices.ContainsFunc(stacks, isCaused) {
			break
		}
		var readings []diag.Witness
		for _, q := range stacks {
			for _, at := range q.suspectsOf(r.match) {
				if told := q.toldAt(at, r.match); told != nil {
					readings = append(readings, told)
				}
			}
		}
		// If several inputs could give the key, each of them is only a guess.
		if readings = lists.DistinctBy(readings, diag.Witness.String); len(readings) == 1 {
			next := start(withValues(s.top.Deployment.Settings.Inputs, readings[0]))
			hasCause := func(q *query) bool { return len(q.causes(r.match)) > 0 }
			if next.told = readings[0]; slices.ContainsFunc(next.within(next.top), hasCause) {
				return next
			}
			break
		}
	}
	return s
}

// toldAt returns the values that open inputs must have, for a lookup to have the keys of a message.
func (q *query) toldAt(lookup location, m match) (told diag.Witness) {
	for i, key := range lang.ArgumentsOf(lookup.Node, "Fn::FindInMap") {
		text := m.gap([...]string{"map", "top", "second"}[i])
		values, _ := unknownsIn(key, text)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if input := q.inputBehind(name, values[name]); input != "" && text != "" {
				told = append(told, diag.Setting{Input: input, Value: values[name]})
			}
		}
	}
	return told
}

// inputBehind returns the input of the top stack that gives a parameter its value, if nobody has said what that is
// and it may be this value. Otherwise it returns "".
func (q *query) inputBehind(name, value string) string {
	switch p, open := q.Parameters.Lookup(name), q.top.Deployment.Settings.Open; {
	case p == nil || p.Secret || p.IsSSM || p.Known() && p.Text == value || strings.Contains(value, secret.Mask):
	case p.IsPseudo():
		if !p.Known() && (name == params.Region || name == params.Account) {
			return name
		}
	case q.Passed(p).Node != nil:
		if step := stepOf(q.Outer.Origins(q.ctx), q.Level, p); step != nil {
			return q.queries[q.Outer].inputBehind(step.Written.RefName(), value)
		}
	case q.Outer == nil && p.Accepts(value) && (!p.Known() || open.All && p.Source == params.FromDefault):
		return name
	}
	return ""
}

func withValues(inputs params.Inputs, values diag.Witness) params.Inputs {
	for _, s := range values {
		switch s.Input {
		case params.Region:
			inputs.Region = s.Value
		case params.Account:
			inputs.AccountID = s.Value
		default:
			inputs.Parameters = append(slices.Clip(inputs.Parameters), params.Given{Name: s.Input, Value: s.Value})
		}
	}
	return inputs
}

// withTold says which inputs were taken from the message.
func (s *search) withTold(d *diag.Diagnostic) *diag.Diagnostic {
	if s.told == nil || d.Severity() == diag.Note {
		return d
	}
	return d.When(slices.Concat(s.told, d.Witness()))
}
