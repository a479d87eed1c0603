package secret

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Arguments are the Parameters of a macro call, evaluated.
type Arguments struct {
	// All has every argument, and Secret has those that a NoEcho value went into.
	// Public has every argument as far as it can be evaluated without such values.
	All, Secret, Public *tree.Node
	// Parameter is one of those NoEcho parameters, if there are any.
	Parameter *params.Parameter
}

// A Call holds the secrets that one call of a macro receives. The zero Call has none.
type Call struct {
	Arguments Arguments
	secrets   []part
}

// InCall returns the secrets of a call.
func InCall(parameters *params.Set, arguments Arguments) Call {
	c := Call{Arguments: arguments}
	for _, p := range parameters.Declared {
		if p.Secret && p.Known() && !p.IsList {
			c.secrets = append(c.secrets, part{p.Text, p, -1})
		} else if p.Secret {
			for i, item := range p.Value.Items() {
				c.secrets = append(c.secrets, part{item.Text(), p, i})
			}
		}
	}
	c.secrets = longestFirst(c.secrets)
	return c
}

// HasSecrets reports whether the call receives any.
func (c Call) HasSecrets() bool { return len(c.secrets) > 0 }

// Redactor returns the Redactor for what the macro prints.
func (c Call) Redactor() *Redactor {
	r := &Redactor{values: slices.Clone(c.secrets)}
	// An argument may be a part or an encoding of a secret that no known form covers.
	for _, text := range scalarTexts(c.Arguments.Secret) {
		if c.HasSecrets() && !slices.ContainsFunc(split(text, c.secrets), part.isSecret) {
			r.values = append(r.values, part{text: text, parameter: c.Arguments.Parameter})
		}
	}
	return r
}

// Screen returns a macro's result with each secret replaced by a reference, which gives the same value at deployment.
// If something else in it is made from a secret, it also returns that parameter.
//
// Text can look like a secret by chance: a password "lambda" is in every function's role. So before anything
// is replaced or refused, Screen calls control, which returns the macro's result for other secret values, or nil.
func (c Call) Screen(result *tree.Node, made source.Span, control func() *tree.Node) (*tree.Node, *params.Parameter) {
	if !c.HasSecrets() {
		return result, nil
	}
	public := syntax.CompactJSON(c.Arguments.Public)
	s := screening{Call: c, made: made, matcher: newMatcher(c.secrets, resultRun), public: public}
	screened := s.node(result, nil, false)
	if screened != result || s.leaked != nil {
		if other := control(); other != nil {
			s.leaked = nil
			screened = s.node(result, other, false)
		}
	}
	return screened, s.leaked
}

// StandIns returns arguments and parameter values for a second call, in which each character of a secret is different.
func StandIns(parameters *params.Set, given Arguments) (arguments *tree.Node, values map[string]string) {
	arguments, values = given.All, map[string]string{}
	for name := range given.Secret.Keys() {
		arguments = arguments.With(name, standInValue(tree.Key(name), arguments.Get(name)))
	}
	for _, p := range parameters.Declared {
		if p.Secret && p.Known() {
			values[p.Name] = standIn(p.Text, p.IsList)
		}
	}
	return arguments, values
}

func standInValue(_ tree.Step, n *tree.Node) *tree.Node {
	if n.IsScalar() {
		return tree.NewString(standIn(n.Text(), false), tree.Origin{})
	}
	return tree.Rewrite(n, standInValue)
}

// standIn returns a different text of a different length. Digits stay digits, for a macro that reads a number.
func standIn(text string, isList bool) string {
	if text == "" {
		return text
	}
	other := strings.Map(func(r rune) rune {
		switch {
		case r == ',' && isList:
			return r
		case '0' <= r && r <= '9':
			return '1' + (r-'0')%9
		case unicode.ToLower(r) == 'x':
			return 'y'
		}
		return 'x'
	}, text)
	return other + other[len(other)-1:]
}

// A screening is a search of one result.
type screening struct {
	Call
	// made is the span of what the macro made. Everything else is the author's text.
	made    source.Span
	matcher *matcher
	// public is the text of the arguments without their secrets.
	public string
	leaked *params.Parameter
}

// node screens n. If the control has the same text at the same path, that text does not come from a secret.
func (s *screening) node(n, control *tree.Node, inSub bool) *tree.Node {
	if n.IsScalar() {
		if n.Span() != s.made || control.IsScalar() && control.Text() == n.Text() {
			return n
		}
		return s.scalar(n, control.Text(), inSub)
	}
	index, position := tree.NewIndex(control), -1
	return tree.Rewrite(n, func(step tree.Step, child *tree.Node) *tree.Node {
		position++
		if n.Kind() == tree.List {
			return s.node(child, control.Item(position), inSub && position == 0)
		}
		other := index.Get(step.Key)
		if other == nil && n.Members()[position].Key.Span() == s.made {
			s.checkKey(step.Key)
		}
		if other == nil && len(control.Members()) == n.Len() { // the key may hold a hash, or be random
			other = control.Members()[position].Value
		}
		return s.node(child, other, step.Key == "Fn::Sub")
	})
}

func (s *screening) scalar(n *tree.Node, control string, inSub bool) *tree.Node {
	parts := split(n.Text(), s.secrets)
	if !slices.ContainsFunc(parts, part.isSecret) {
		s.check(n.Text(), s.Arguments.Parameter)
		return n
	}
	var pieces []*tree.Node
	var subText strings.Builder
	at := n.Origin()
	for _, part := range parts {
		if !part.isSecret() {
			if !strings.Contains(control, part.text) {
				s.check(part.text, nil)
			}
			subText.WriteString(part.text)
			pieces = append(pieces, tree.NewString(part.text, at))
			continue
		}
		subText.WriteString("${" + part.parameter.Name + "}")
		reference := tree.NewRef(part.parameter.Name, at)
		if part.index >= 0 {
			reference = tree.NewCall("Fn::Select", at, tree.NewNumber(strconv.Itoa(part.index), at), reference)
			if inSub {
				s.leaked = part.parameter
			}
		}
		pieces = append(pieces, reference)
	}
	switch {
	case inSub:
		return tree.NewString(subText.String(), at)
	case len(pieces) == 1:
		return pieces[0]
	}
	return tree.NewCall("Fn::Join", at, tree.NewString("", at), tree.NewList(pieces, at))
}

// checkKey looks for secrets in a new key, where a reference cannot replace them.
func (s *screening) checkKey(key string) {
	for _, part := range split(key, s.secrets) {
		s.leaked = cmp.Or(s.leaked, part.parameter)
	}
	s.check(key, s.Arguments.Parameter)
}

// check records a leak if new text matches a secret, or if a secret was passed as an argument, because the macro
// may have made anything from that. Text that the other arguments hold is not a leak.
func (s *screening) check(text string, passed *params.Parameter) {
	var matched *params.Parameter
	s.matcher.each(text, func(_, _ int, p *params.Parameter) { matched = cmp.Or(matched, p) })
	if suspect := cmp.Or(matched, passed); s.leaked == nil && suspect != nil && !strings.Contains(s.public, text) {
		s.leaked = suspect
	}
}
