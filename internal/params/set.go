package params

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Set holds the parameters of one template.
type Set struct {
	// Declared are the template's own parameters, in order.
	Declared []*Parameter
	// all has the pseudo parameters and then the declared ones, and positions says where each is in it.
	all       []*Parameter
	positions map[string]int
	section   *tree.Node
	patterns  *pattern.Budget
	onUse     func(string)
}

// Lookup returns a declared or pseudo parameter, or nil. AWS::NoValue and AWS::NotificationARNs are
// not among them, since neither ever has a value before deployment.
func (s *Set) Lookup(name string) *Parameter {
	p := s.find(name)
	if p != nil && p.IsPseudo() && s.onUse != nil {
		s.onUse(name)
	}
	return p
}

func (s *Set) find(name string) *Parameter {
	if s != nil {
		if at, isKnown := s.positions[name]; isKnown {
			return s.all[at]
		}
	}
	return nil
}

// TakeApart is told of a value whose single characters decide something. See AccountDigits.
func (s *Set) TakeApart(value *tree.Node) {
	if account := s.find(Account); s.onUse != nil && account.Text != "" {
		tree.Root(value).Walk(func(at tree.Cursor) bool {
			if strings.Contains(at.Node.Text(), account.Text) {
				s.onUse(AccountDigits)
			}
			return true
		})
	}
}

// SentToMacros returns the parameters and pseudo parameters that a macro's request holds.
func (s *Set) SentToMacros() []*Parameter {
	return append(slices.Clone(s.Declared), s.Lookup(Region), s.Lookup(Account))
}

// Declared returns the parameters of a section with their defaults, and ignores its errors.
func Declared(section *tree.Node) *Set { return Bind(section, &Inputs{}, &diag.Collector{}) }

// CheckNames reports the given values whose names none of the sections declares.
func CheckNames(in *Inputs, diags *diag.Collector, sections ...*tree.Node) {
	if len(in.Parameters) == 0 {
		return
	}
	var declared tree.Builder
	for _, section := range sections {
		for _, member := range section.Members() {
			declared.Set(member)
		}
	}
	var secret Given // the latest declared value, if that is a secret
	for _, g := range joinLines(in.Parameters, declared.Get, &diag.Collector{}) {
		if declaration := declared.Get(g.Name); declaration != nil {
			if secret = (Given{}); isNoEcho(declaration) || slices.Contains(in.Secrets, g.Name) {
				secret = g
			}
		}
		if declared.Get(g.Name) != nil || g.IsShared {
			continue
		}
		in.Use(AnyInput)
		d := diag.Warningf(diag.ParameterUnknown, g.NameSpan, "the template has no parameter %s", diag.Quote(g.Name))
		subject := g.Name
		if g.NameSpan.File == nil {
			d = d.AsError().AWS(diag.AWSParametersUnknown, g.Name)
		} else if g.mayContinue(secret) {
			const format = "the template has no parameter of this name, which may be a part of the secret %s before it"
			subject, d = secret.Name, diag.Warningf(diag.ParameterUnknown, g.NameSpan, format, secret.Name).
				Helpf("put a value with spaces in quotes; a value of several lines needs a JSON or YAML file")
		}
		for _, p := range in.pseudoParameters() {
			if p.name == g.Name && p.flag != "" {
				d = d.Helpf("give it with %s", p.flag)
			}
		}
		diags.Add(diags.SuggestKey(d.About(subject), g.Name, tree.NewMap(declared.Members(), tree.Origin{})))
	}
}
