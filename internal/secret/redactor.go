// Package secret keeps the values that were given for NoEcho parameters out of what cfnx prints.
//
// The evaluator never folds such a value into a template, and a macro never gets one. That leaves the messages
// that quote a value, a source line or a pasted error, and the templates that have the same name without NoEcho.
package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Mask stands for a NoEcho value, as it does in CloudFormation.
const Mask = "****"

// minOwnTextSecret is the length from which a value is masked in cfnx's own words too.
// A shorter one, such as "0" or "true", would match them by chance.
const minOwnTextSecret = 8

// A Redactor learns the secrets of a run, and hides them. It is safe for concurrent use.
type Redactor struct {
	mutex sync.Mutex
	// names are declared NoEcho by some template. Exposed are those whose values an expansion has used openly.
	names, exposed map[string]bool
	values         map[string]bool
	// concealed are the places in templates where a secret is written.
	concealed map[source.Span]bool
	// unparsed are the texts of templates that do not parse. They may declare any name that they hold.
	unparsed []string
	// forms is made from values when it is first needed.
	forms []string
}

// NewRedactor returns a Redactor that knows no secret yet.
func NewRedactor() *Redactor {
	return &Redactor{
		names: map[string]bool{}, exposed: map[string]bool{},
		values: map[string]bool{}, concealed: map[source.Span]bool{},
	}
}

// Declare makes a name a secret in every template. The span is where a value is written for it, if anywhere.
func (r *Redactor) Declare(name string, value source.Span) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.names[name] = true; value.File != nil {
		r.concealed[value] = true
	}
}

// DeclareAnyIn makes a secret of each name that a template holds, because it has NoEcho in it and does not parse.
func (r *Redactor) DeclareAnyIn(text string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unparsed = append(r.unparsed, text)
}

func (r *Redactor) isSecret(name string) bool {
	return r.names[name] ||
		slices.ContainsFunc(r.unparsed, func(text string) bool { return syntax.MayHold(text, name) })
}

// DeclareAll declares the NoEcho parameters of a set.
func (r *Redactor) DeclareAll(parameters *params.Set) {
	for _, p := range parameters.Declared {
		if p.Secret {
			r.Declare(p.Name, p.Attribute("Default").Span())
		}
	}
}

// Among returns the names of the given values that are secrets, and learns those values.
func (r *Redactor) Among(given []params.Given) (names []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, g := range given {
		if r.isSecret(g.Name) {
			names = append(names, g.Name)
			r.add(g.Value, g.WholeLine)
		}
	}
	return names
}

func (r *Redactor) add(values ...string) {
	for _, value := range values {
		if value != "" && !r.values[value] {
			r.values[value], r.forms = true, nil
		}
	}
}

// Learn adds the given values of a set's secrets, also those that were refused. If the values came from the user,
// and not from a parent stack, it notes which of them are used openly.
func (r *Redactor) Learn(parameters *params.Set, fromUser bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, p := range parameters.Declared {
		switch {
		case !p.IsGiven():
		case p.Secret:
			r.add(p.SecretTexts()...)
		case fromUser && p.Source != params.FromDefault && p.Input == "": // a trial's value is from the template
			r.exposed[p.Name] = true
		}
	}
}

// HasExposed reports whether any given value has been used openly.
func (r *Redactor) HasExposed() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.exposed) > 0
}

// Settled returns the result of some work. Which templates a run has shows only as it goes, so the work is done again
// if it has used a value openly and then found that its name is a secret.
func Settled[R any](r *Redactor, work func() (R, error)) (R, error) {
	for {
		before := r.Corrections()
		if result, err := work(); r.Corrections() == before {
			return result, err
		}
	}
}

// Corrections counts the names that have turned out to be secrets after their values were used openly.
// What was worked out before the latest of them must not be shown.
func (r *Redactor) Corrections() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(lists.Filter(slices.Collect(maps.Keys(r.exposed)), r.isSecret))
}

// WithoutWords returns a Redactor for the values that are not plain words. A plain word may also be part
// of a message's fixed text, so it must stay until the message has been recognised.
func (r *Redactor) WithoutWords() *Redactor {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	values := maps.Clone(r.values)
	maps.DeleteFunc(values, func(s string, _ bool) bool { return len(s) < shortSecret || tree.IsAlphanumeric(s) })
	return &Redactor{values: values}
}

// Text masks the secrets in text from another program, in any letter case or URL encoding.
func (r *Redactor) Text(text string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.values) == 0 {
		return text
	}
	if r.forms == nil {
		for value := range r.values {
			r.forms = append(r.forms, forms(value)...)
		}
		r.forms = lists.SortedSet(r.forms)
	}
	return masked(text, r.forms, maxEncodings)
}

// Diagnostics returns the diagnostics as they may be shown. Each one passes through here on its way out of cfnx.
func (r *Redactor) Diagnostics(diagnostics []*diag.Diagnostic) (redacted []*diag.Diagnostic) {
	if len(diagnostics) == 0 {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, value := range slices.SortedFunc(maps.Keys(r.values), longestFirst) {
		if len(value) >= minOwnTextSecret {
			pairs = append(pairs, value, Mask)
		}
	}
	mask, concealed := strings.NewReplacer(pairs...).Replace, slices.Collect(maps.Keys(r.concealed))
	for _, d := range diagnostics {
		redacted = append(redacted, d.Redacted(mask, concealed))
	}
	return redacted
}
