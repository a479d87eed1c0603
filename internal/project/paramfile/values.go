package paramfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// mostValues bounds the values of one file and those that it includes. A template has at most 200 parameters.
const mostValues = 10_000

func tooManyValues(span source.Span) *diag.Diagnostic {
	return diag.Errorf(diag.LimitExceeded, span, "a parameter file may give at most %d values", mostValues)
}

// A reader gathers the values of one file and of those that it includes.
type reader struct {
	field.Checker
	options Options
	inputs  params.Inputs
	// open holds the paths of the files being read, outermost first.
	open []string
	// included counts the files that have been included, and their bytes.
	included, includedBytes int
	// stopped says that a limit has been met.
	stopped bool
	// sam says that strings and nulls mean what they do to the SAM CLI.
	sam bool
}

// Values reads the parameters that a part of a file gives: a map of names to values, or a list of the
// API's entries or of KEY=VALUE strings. It includes no files.
func Values(n *tree.Node, check field.Checker) []params.Given {
	r := reader{Checker: check}
	r.values(n)
	return r.inputs.Parameters
}

func (r *reader) add(given params.Given) {
	if len(r.inputs.Parameters) < mostValues {
		r.inputs.Parameters = append(r.inputs.Parameters, given)
	} else {
		r.stop(tooManyValues(given.NameSpan))
	}
}

func (r *reader) stop(problem *diag.Diagnostic) {
	if !r.stopped {
		r.Diags.Add(problem)
	}
	r.stopped = true
}

func (r *reader) values(n *tree.Node) {
	switch {
	case r.stopped || n.Kind() == tree.Null:
	case n.Kind() == tree.List:
		for _, item := range n.Items() {
			if item.Len() == 2 && item.Get("Value") != nil && cmp.Or(item.Get("Key"), item.Get("Name")) != nil {
				r.Diags.Add(r.Errorf(item, "this entry has no ParameterKey").Helpf("the keys of an entry are ParameterKey and ParameterValue"))
				continue
			}
			r.values(item)
		}
	case cmp.Or(n.Get("ParameterKey"), n.Get("ParameterValue")) != nil:
		r.entry(n)
	case n.Kind() == tree.Map:
		r.pairs(n)
	case strings.HasPrefix(n.Text(), "file://"):
		r.include(n)
	case r.sam:
		r.samWords(n)
	default:
		r.assignment(n)
	}
}

// entry reads the API's form of a parameter.
func (r *reader) entry(n *tree.Node) {
	key, value := n.Get("ParameterKey"), n.Get("ParameterValue")
	if key == nil {
		r.lacks(n, "ParameterKey", "this entry")
		return
	}
	given := params.Given{Name: r.Text(key, "ParameterKey"), NameSpan: key.Span(), ValueSpan: cmp.Or(value, key).Span()}
	previous := strings.EqualFold(n.Get("UsePreviousValue").Text(), "true")
	switch {
	case given.Name == "":
		return
	case value.Text() == secret.Mask, previous && (value.Kind() == tree.Null || value.Text() == ""):
		given.Missing = true
	case value == nil:
		r.lacks(n, "ParameterValue", "parameter "+diag.Quote(given.Name))
		return
	default:
		var ok bool
		if given.Value, ok = r.text(given.Name, value); !ok {
			return
		}
	}
	if resolved := n.Get("ResolvedValue"); resolved.IsScalar() && resolved.Text() != secret.Mask {
		given.Resolved = new(resolved.Text())
	}
	r.add(given)
}

func (r *reader) lacks(entry *tree.Node, key, what string) {
	problem := r.Errorf(entry, "%s has no %s", what, key)
	if near := r.Diags.Suggest(key, entry.Keys()); near != "" {
		problem = problem.Helpf("is %s a misspelling of it?", diag.Quote(near))
	}
	r.Diags.Add(problem)
}

// pairs reads a map of names to values. What the map says itself wins over what it includes.
func (r *reader) pairs(n *tree.Node) {
	const includeKey = "$include"
	for _, name := range n.Get(includeKey).OneOrMany() {
		r.include(name)
	}
	for _, member := range n.Members() {
		if member.Name() == includeKey {
			continue
		}
		if value, ok := r.text(member.Name(), member.Value); ok {
			r.add(params.Given{Name: member.Name(), Value: value, NameSpan: member.Key.Span(), ValueSpan: member.Value.Span()})
		}
	}
}

// assignment reads one KEY=VALUE string. No shell has been at it, so quotes are part of the value.
func (r *reader) assignment(n *tree.Node) {
	w := splitWord(n.Text())
	if w.name == "" {
		r.Failf(n, "expected KEY=VALUE, a map of names to values, or entries with ParameterKey and ParameterValue")
		return
	}
	r.entry((&finder{n.Span()}).entry(w, w.written))
}

// Text returns a value as the text that CloudFormation would get, or false after reporting that it has none.
func Text(name string, value *tree.Node, check field.Checker) (string, bool) {
	return (&reader{Checker: check}).text(name, value)
}

func (r *reader) text(name string, value *tree.Node) (string, bool) {
	switch value.Kind() {
	case tree.Map:
		r.Diags.Add(r.Errorf(value, "the value of %s must be text or a list, not a map", diag.Quote(name)).
			Helpf("put it in quotes if it is JSON, or starts with { or !"))
		return "", false
	case tree.Null:
		return r.null(name, value)
	case tree.List:
		var members []string
		for _, item := range value.Items() {
			member, ok := r.text(name, item)
			if !ok {
				return "", false
			}
			members = append(members, member)
		}
		if r.sam {
			members = slices.DeleteFunc(members, func(member string) bool { return member == "" })
		}
		return strings.Join(members, ","), true
	}
	return value.Text(), true
}

// null keeps the text of a YAML null like that of any other scalar. In JSON it is no value at all.
func (r *reader) null(name string, value *tree.Node) (string, bool) {
	switch {
	case r.sam:
		return "", true
	case isJSON(value.Span()):
		r.Diags.Add(r.Errorf(value, "the value of %s is null", diag.Quote(name)).Helpf(`write "" for an empty value, or leave the entry out`))
		return "", false
	}
	return strings.TrimSpace(value.Span().Text()), true
}

func isJSON(span source.Span) bool { return syntax.Detect(span.File.Text) == syntax.JSON }
