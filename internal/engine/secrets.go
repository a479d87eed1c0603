package engine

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
	"github.com/cfnx/cfnx/macros"
)

// A secretGuard keeps NoEcho values, which a macro is given as in CloudFormation, out of what cfnx prints
// of one call. The zero guard lets everything through.
type secretGuard struct {
	// secrets are the values that the macro is given, longest first.
	secrets   []secret
	arguments arguments
}

func newSecretGuard(parameters *params.Set, given arguments) secretGuard {
	g := secretGuard{arguments: given}
	for _, p := range parameters.Declared {
		if !p.Secret || !p.Known() {
			continue
		}
		if !p.IsList {
			g.secrets = append(g.secrets, secret{p.Text, p, -1})
		}
		for i, item := range p.Value.Items() {
			g.secrets = append(g.secrets, secret{item.Text(), p, i})
		}
	}
	g.secrets = slices.DeleteFunc(g.secrets, func(s secret) bool { return s.text == "" })
	slices.SortStableFunc(g.secrets, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })
	return g
}

// screen returns a grafted result with references, which deploy the same, in place of its secrets.
// If something else in it is made from a secret, it also returns that parameter.
//
// Text can look like a secret by chance: a password "lambda" is in every function's role. So before
// anything is replaced or refused, control is asked for the macro's result without the secrets, or nil.
func (g secretGuard) screen(result *tree.Node, made source.Span, control func() *tree.Node) (*tree.Node, *params.Parameter) {
	if len(g.secrets) == 0 {
		return result, nil
	}
	s := screening{secretGuard: g, made: made, traces: newTraces(g.secrets, resultTrace), public: syntax.CompactJSON(g.arguments.public)}
	screened := s.node(result, nil, false)
	if screened != result || s.leaked != nil {
		if other := control(); other != nil {
			s.leaked = nil
			screened = s.node(result, other, false)
		}
	}
	return screened, s.leaked
}

// pinSecrets keeps the NoEcho parameters secret even if a macro rewrites their declarations.
func (r *run) pinSecrets() {
	for _, p := range r.Parameters.Declared {
		if p.Secret && !slices.Contains(r.Secrets, p.Name) {
			r.Secrets = append(slices.Clip(r.Secrets), p.Name) // other runs share the settings
		}
	}
}

// withStandIns returns a request in which no character of a secret is what it was.
func (r *run) withStandIns(request macros.Request, given arguments) *macros.Request {
	instead := map[string]string{}
	for _, p := range r.Parameters.Declared {
		if p.Secret && p.Known() {
			instead[p.Name] = standIn(p.Text, p.IsList)
		}
	}
	var replace func(tree.Step, *tree.Node) *tree.Node
	replace = func(_ tree.Step, n *tree.Node) *tree.Node {
		if n.IsScalar() {
			return tree.NewString(standIn(n.Text(), false), tree.Origin{})
		}
		return tree.Rewrite(n, replace)
	}
	request.TemplateParameterValues = (*macros.Value)(r.parameterValues(instead))
	request.Params = (*macros.Value)(tree.Rewrite(given.values, func(name tree.Step, value *tree.Node) *tree.Node {
		if given.secret.Get(name.Key) == nil {
			return value
		}
		return replace(name, value)
	}))
	return &request
}

// standIn returns other text of another length. Digits stay digits, for a macro that reads a number.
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
	secretGuard
	// made is the span of what the macro made. All else is the author's text.
	made   source.Span
	traces traces
	// public is the text of the arguments without their secrets.
	public string
	leaked *params.Parameter
}

// node screens n. What stands at the same place in the control owes nothing to a secret.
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
			return s.node(child, itemAt(control, position), inSub && position == 0)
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
	if !slices.ContainsFunc(parts, secret.isSecret) {
		s.check(n.Text(), s.arguments.parameter)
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

// checkKey looks for secrets in a new key, where no reference can stand.
func (s *screening) checkKey(key string) {
	for _, part := range split(key, s.secrets) {
		s.leaked = cmp.Or(s.leaked, part.parameter)
	}
	s.check(key, s.arguments.parameter)
}

// check notes a leak if new text holds a trace of a secret, or if the macro was handed one: it may have
// made anything of that. Text that the other arguments hold is no leak.
func (s *screening) check(text string, handed *params.Parameter) {
	suspect := handed
	for trace := range s.traces.in(text) {
		suspect = trace.parameter
		break
	}
	if s.leaked == nil && suspect != nil && !strings.Contains(s.public, text) {
		s.leaked = suspect
	}
}
