// Package secret keeps NoEcho values out of what cfnx prints.
//
// The evaluator never folds a NoEcho value into a template. That leaves three ways for one to get out: the
// source lines that declare it, text from other programs, and the results of macros. A Redactor handles the
// first two, and Call.Screen handles the third.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Mask stands for a NoEcho value, as it does in CloudFormation.
const Mask = "****"

// minOwnTextSecret is the length from which a value is masked in cfnx's own words too.
// A shorter one, such as "0" or "true", would match them by chance.
const minOwnTextSecret = 8

// Attributes are the entries of a NoEcho parameter's declaration that reveal its value.
var Attributes = []string{"Default", "AllowedValues"}

// A Redactor hides the secrets that were added to it. The zero Redactor is ready, and it is safe for concurrent use.
type Redactor struct {
	mutex  sync.Mutex
	values []part
	known  map[string]bool
	// declarations holds the NoEcho parameters of each file.
	declarations map[string]map[string]declaration
	// matcher is built from values when it is first needed.
	matcher *matcher
}

// A declaration is where a NoEcho parameter is written: all of it, and each of its Attributes.
type declaration struct {
	whole      source.Span
	attributes []source.Span
}

// Declare adds the declarations of the secret parameters of a set.
func (r *Redactor) Declare(parameters *params.Set) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, p := range parameters.Declared {
		if !p.Secret {
			continue
		}
		d := declaration{whole: p.Declaration.Key.Span()}
		d.whole.End = max(d.whole.End, p.Declaration.Value.Span().End)
		for _, name := range Attributes {
			d.attributes = append(d.attributes, p.Attribute(name).Span())
		}
		file := d.whole.FileName()
		r.declarations = put(r.declarations, file, put(r.declarations[file], p.Name, d))
	}
}

// put sets a key in a map that may be nil, and returns the map.
func put[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		return map[string]V{key: value}
	}
	m[key] = value
	return m
}

// AddValues adds the values of the secret parameters of a set, also those that were refused.
func (r *Redactor) AddValues(parameters *params.Set) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, p := range parameters.Declared {
		for _, text := range p.SecretTexts() {
			if !r.known[text] {
				r.known = put(r.known, text, true)
				r.values, r.matcher = append(r.values, part{text: text, parameter: p}), nil
			}
		}
	}
}

// prepared returns the values, longest first, and their matcher.
func (r *Redactor) prepared() ([]part, *matcher) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.matcher == nil {
		r.values = longestFirst(slices.Clone(r.values))
		r.matcher = newMatcher(r.values, messageRun)
	}
	return r.values, r.matcher
}

func longestFirst(secrets []part) []part {
	slices.SortStableFunc(secrets, func(a, b part) int { return cmp.Compare(len(b.text), len(a.text)) })
	return slices.DeleteFunc(secrets, func(s part) bool { return s.text == "" })
}

// WithoutWords returns a Redactor for the values that are not plain words. A plain word may also be part
// of a message's fixed text, so it must stay until the message has been recognised.
func (r *Redactor) WithoutWords() *Redactor {
	values, _ := r.prepared()
	isWord := func(s part) bool { return len(s.text) < shortSecret || tree.IsAlphanumeric(s.text) }
	return &Redactor{values: slices.DeleteFunc(slices.Clone(values), isWord)}
}

// Text masks the secrets in text from another program, in any letter case and in the common encodings.
func (r *Redactor) Text(text string) string { return r.Lines(text, len(text)) }

// Lines is Text, and also cuts each line at the given length. Cutting first could leave a piece of a secret.
func (r *Redactor) Lines(text string, maxLength int) string {
	hidden := make([]bool, len(text))
	hide := func(start, end int, _ *params.Parameter) {
		copy(hidden[start:], slices.Repeat([]bool{true}, end-start))
	}
	if values, matcher := r.prepared(); len(values) > 0 {
		matcher.each(text, hide)
		eachSecret(text, values, hide)
	}
	var shown strings.Builder
	lineStart, masking, cut := 0, false, false
	for i, character := range text {
		if character == '\n' {
			lineStart, cut = i+1, false
		}
		switch {
		case cut:
		case i-lineStart >= maxLength:
			shown.WriteString("...")
			cut = true
		case !hidden[i]:
			shown.WriteRune(character)
		case !masking:
			shown.WriteString(Mask)
		}
		masking = hidden[i]
	}
	return shown.String()
}

// Diagnostics returns the diagnostics as they may be shown. Each one passes through here on its way out of cfnx.
func (r *Redactor) Diagnostics(diagnostics []*diag.Diagnostic) (redacted []*diag.Diagnostic) {
	if len(diagnostics) == 0 {
		return nil
	}
	values, _ := r.prepared()
	var pairs []string
	for _, s := range values {
		if len(s.text) >= minOwnTextSecret && s.parameter.Source != params.FromDefault {
			pairs = append(pairs, s.text, Mask)
		}
	}
	mask := strings.NewReplacer(pairs...).Replace
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, d := range diagnostics {
		var concealed []source.Span
		for _, declared := range r.declarations[d.Span().FileName()] {
			concealed = append(concealed, declared.attributes[0])
			d = declared.redact(d)
		}
		redacted = append(redacted, d.Redacted(mask, concealed))
	}
	return redacted
}

func (declared declaration) redact(d *diag.Diagnostic) *diag.Diagnostic {
	if !declared.whole.Covers(d.Span()) {
		return d
	}
	isInValue := slices.ContainsFunc(declared.attributes, func(s source.Span) bool { return s.Covers(d.Span()) })
	if isInValue && d.Code().Has(diag.QuotesSource) {
		d = d.Rewordf("CloudFormation does not read this NoEcho value as it is written").
			Helpf("put it in quotes").AWS("")
	}
	return d.WithoutExcerpt()
}

// Declaration returns the declaration of a NoEcho parameter with Mask in place of its Attributes.
func Declaration(declaration *tree.Node) *tree.Node {
	for _, attribute := range Attributes {
		if value := declaration.Get(attribute); value != nil {
			declaration = declaration.With(attribute, tree.NewString(Mask, value.Origin()))
		}
	}
	return declaration
}

// Template returns a template in which the declarations of its secret parameters are masked.
func Template(template *tree.Node, parameters *params.Set) *tree.Node {
	masked := tree.Rewrite(template.Get("Parameters"), func(name tree.Step, n *tree.Node) *tree.Node {
		if p := parameters.Lookup(name.Key); p != nil && p.Secret {
			return Declaration(n)
		}
		return n
	})
	return template.With("Parameters", masked)
}
