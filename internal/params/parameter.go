package params

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Source is where the value of a parameter came from.
type Source uint8

// The sources.
const (
	NoSource Source = iota
	FromDefault
	FromFlag
	FromFile
	FromInputs
)

const ssmPrefix = "AWS::SSM::Parameter::Value<"

// A Parameter is a declared parameter or a pseudo parameter, with its value if that is known.
type Parameter struct {
	Name string
	// Declaration is the parameter's entry in the template, and zero for a pseudo parameter.
	Declaration tree.Member
	// Type is the type of what Ref gives: for AWS::SSM::Parameter::Value<T> it is T.
	Type                  string
	IsList, IsSSM, Secret bool

	// Value is a string or a list of strings; nil if it is not known; or Failed if it was refused.
	Value *tree.Node
	// Text is the value as one string, before a list is split.
	Text string
	// Source says where the value came from, and Span gives the place, if that is in a file.
	Source Source
	Span   source.Span
	// Flag is the command line flag that would supply the value, if there is one.
	Flag string

	// Input names the open input that gives the value, or is "". IsPassed says that a parent stack makes the value
	// from its own open inputs. HasDefault is set for an open parameter whose default meets its constraints.
	Input                string
	IsPassed, HasDefault bool
	// Sample is set in place of Value if an open input has "any other value".
	Sample *tree.Node

	// GivenText is the text that it was given, even if that was refused or is a key of Parameter Store.
	GivenText string
	// allowed are the AllowedValues.
	allowed  []string
	patterns *pattern.Budget // shared by its set
}

// IsPseudo reports whether the parameter is one of CloudFormation's own.
func (p *Parameter) IsPseudo() bool { return p.Declaration.Key == nil }

// IsNoEcho reports whether the template itself declares the parameter a secret.
func (p *Parameter) IsNoEcho() bool { return isNoEcho(p.Declaration.Value) }

// isNoEcho also accepts a misspelt key or value, so that a typing mistake shows no secret.
func isNoEcho(declaration *tree.Node) bool {
	value := declaration.Get("NoEcho")
	if value == nil {
		value = declaration.Get(diag.Closest("NoEcho", declaration.Keys()))
	}
	return value != nil && !strings.EqualFold(value.Text(), "false")
}

// From says in words where the value came from.
func (p *Parameter) From() string {
	from := [...]string{"", "its default", "-p", "a parameter file", "the inputs"}[p.Source]
	if p.IsSSM && p.Known() {
		return "Parameter Store at " + p.shownKey() + ", which is from " + from
	}
	return from
}

// shownKey is the parameter's key in Parameter Store, as a message may show it.
func (p *Parameter) shownKey() string {
	if p.Secret {
		return "KEY"
	}
	return p.GivenText
}

// SecretTexts returns each form in which a message may quote the value of a secret, also one that was refused.
func (p *Parameter) SecretTexts() []string {
	if !p.Secret {
		return nil
	}
	return slices.Concat([]string{p.Text, p.GivenText}, p.members(p.Text), p.members(p.GivenText))
}

// IsGiven reports whether the value, even if it was refused, comes from outside the template.
func (p *Parameter) IsGiven() bool {
	return p.Value != nil && (p.Source != FromDefault || p.IsSSM) && (p.Input == "" || p.IsPassed)
}

// Known reports whether the parameter has a usable value.
func (p *Parameter) Known() bool { return p.Value != nil && !p.Value.HasFailure() }

// Attribute returns an entry of the declaration, such as AllowedValues, or nil.
func (p *Parameter) Attribute(name string) *tree.Node { return p.Declaration.Value.Get(name) }

// Choices returns every value that Ref can give, or nil if they cannot be listed. The caller must not change them.
func (p *Parameter) Choices() []string {
	if p == nil || p.IsList || p.IsSSM {
		return nil
	}
	return p.allowed
}

// textOf returns a scalar of the declaration as a value. A Number keeps its digits.
func (p *Parameter) textOf(n *tree.Node) string {
	if p.isNumeric() {
		return n.Text()
	}
	return n.AsText()
}

func (p *Parameter) isNumeric() bool {
	return !p.IsSSM && (p.Type == "Number" || p.Type == "List<Number>")
}

// members returns the members of a list value, or else the value alone. An empty list has one empty member.
func (p *Parameter) members(text string) []string {
	if !p.IsList {
		return []string{text}
	}
	members := strings.Split(text, ",")
	for i, member := range members {
		members[i] = strings.TrimSpace(member)
	}
	return members
}

// ValueOf returns what Ref would give if the parameter held text.
func (p *Parameter) ValueOf(text string) *tree.Node {
	if p.Known() && text == p.Text { // this avoids splitting a long list again
		return p.Value
	}
	at := p.Declaration.Key.Origin()
	if !p.IsList {
		return tree.NewString(text, at)
	}
	var items []*tree.Node
	for _, member := range p.members(text) {
		items = append(items, tree.NewString(member, at))
	}
	return tree.NewList(items, at)
}

// A Set holds the parameters of one template.
type Set struct {
	// Declared are the template's own parameters, in order.
	Declared []*Parameter
	byName   map[string]*Parameter
	patterns pattern.Budget
	onUse    func(string)
}

// Lookup returns a declared or pseudo parameter, or nil. AWS::NoValue and AWS::NotificationARNs are
// not among them, since neither ever has a value before deployment.
func (s *Set) Lookup(name string) *Parameter {
	if s == nil {
		return nil
	}
	p := s.byName[name]
	if p != nil && p.IsPseudo() && s.onUse != nil {
		s.onUse(name)
	}
	return p
}

// TakeApart is told of a value whose single characters decide something. See AccountDigits.
func (s *Set) TakeApart(value *tree.Node) {
	if account := s.byName[Account]; s.onUse != nil && account.Text != "" {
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

// Bind reads a template's Parameters section and gives each parameter its value.
func Bind(section *tree.Node, in *Inputs, diags *diag.Collector) *Set {
	set := &Set{byName: make(map[string]*Parameter, section.Len()+8), onUse: in.OnUse}
	pseudo := in.pseudoParameters()
	for i := range pseudo {
		p := &pseudo[i]
		choice := Choice{p.Text, p.Input != "" && in.Open.Chosen[Region].IsSample}
		if p.Type, p.Text = "String", ""; choice.Text != "" {
			p.choose(choice)
		}
		p.Source = FromInputs
		set.byName[p.Name] = p
	}
	if kind := section.Kind(); kind != tree.Map && kind != tree.Null && kind != tree.Failed {
		diags.Add(diag.Errorf(diag.ParameterDeclaration, section.Span(), "Parameters must be a map, not %s", kind))
	}
	reported, items := len(diags.All()), 0
	given := make(map[string]Given, len(in.Parameters))
	for _, g := range joinLines(in.Parameters, section.Get, diags) {
		if _, earlier := given[g.Name]; !g.Missing || !earlier {
			given[g.Name] = g
		}
	}
	for _, member := range section.Members() {
		if strings.HasPrefix(member.Name(), "Fn::") {
			continue // a loop or a macro call, which other checks report
		}
		p, unanswered := declare(member, in, diags), set.patterns.Unanswered.Load()
		if p.patterns = &set.patterns; p.IsList {
			for _, text := range [...]string{given[p.Name].Value, p.Default()} {
				items += strings.Count(text, ",") + strings.Count(in.SSM[text], ",")
			}
			items += strings.Count(*cmp.Or(given[p.Name].Resolved, new("")), ",")
		}
		switch g, isGiven := given[p.Name]; {
		case p.Value != nil:
		case p.IsList && items > limit.Entries:
			p.refuse(diag.Errorf(diag.LimitExceeded, member.Key.Span(),
				"the list parameters have more items than the limit of %s", diag.Number(limit.Entries)), diags)
		case (!isGiven || g.Missing && !g.Varies) && !p.IsSSM && !member.Value.HasMacro() && in.Open.opens(p.Name):
			p.bindOpen(in.Open.Chosen, diags)
		default:
			p.bind(g, isGiven, in.SSM, diags)
		}
		if set.patterns.Unanswered.Load() > unanswered {
			diags.Add(diag.Notef(diag.NotAllTried, p.Attribute("AllowedPattern").Span(), "parameter %s: "+
				"AllowedPattern was not checked, since cfnx cannot read it or the patterns take too long", p.Name))
		}
		set.Declared, set.byName[p.Name] = append(set.Declared, p), p
	}
	if len(diags.All()) > reported {
		in.Use(AnyInput)
	}
	return set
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
			if p.Name == g.Name && p.Flag != "" {
				d = d.Helpf("give it with %s", p.Flag)
			}
		}
		diags.Add(diags.SuggestKey(d.About(subject), g.Name, tree.NewMap(declared.Members(), tree.Origin{})))
	}
}

func declare(member tree.Member, in *Inputs, diags *diag.Collector) *Parameter {
	p := &Parameter{Name: member.Name(), Declaration: member, Flag: "-p " + member.Name() + "=VALUE"}
	p.Type = p.Attribute("Type").Text()
	if inner, ok := strings.CutPrefix(p.Type, ssmPrefix); ok {
		p.Type, p.IsSSM = strings.TrimSuffix(inner, ">"), true
	}
	p.IsList = p.Type == "CommaDelimitedList" || strings.HasPrefix(p.Type, "List<")
	p.Secret = p.IsNoEcho() || slices.Contains(in.Secrets, p.Name)
	allowed := p.Attribute("AllowedValues").Items()
	p.allowed = slices.Grow(p.allowed, len(allowed))
	for _, item := range allowed {
		p.allowed = append(p.allowed, p.textOf(item))
	}

	switch value := p.Attribute("Default"); {
	case member.Value.HasMacro():
	case p.Attribute("Type").Kind() != tree.String:
		p.refuse(diag.Errorf(diag.ParameterDeclaration, member.Key.Span(), "parameter %s needs a Type, such as String",
			p.Name).AWS(diag.AWSParameterTypeMissing), diags)
	case value.Kind() == tree.List || value.Kind() == tree.Map:
		d := diag.Errorf(diag.ParameterDeclaration, value.Span(),
			"the Default of parameter %s must be a string, not %s", p.Name, value.Describe())
		if value.Kind() == tree.List {
			d = d.Helpf("write a list as one string with commas")
		}
		p.refuse(d.AWS(diag.AWSDefaultNotString), diags)
	}
	return p
}

func (p *Parameter) refuse(problem *diag.Diagnostic, diags *diag.Collector) {
	diags.Add(problem)
	p.Value = tree.NewFailed(p.Declaration.Key.Origin())
}

func (p *Parameter) bind(given Given, isGiven bool, store map[string]string, diags *diag.Collector) {
	fallback := p.Attribute("Default")
	text := p.textOf(fallback)
	if given.Varies {
		p.Input, p.IsPassed, isGiven = p.Name, true, !given.IsLeftOut
	}
	switch {
	case given.Sample != nil && !p.IsSSM:
		p.Sample = p.ValueOf(*given.Sample)
		return
	case isGiven && given.Missing, !isGiven && !fallback.IsScalar():
		return
	case !isGiven:
		p.Source, p.Span = FromDefault, fallback.Span()
	default:
		// An empty default passes, because it is a common way to make the user give a value. But CloudFormation
		// holds the default of a list to its pattern even then (aws/aws-sdk#632).
		if isHeld := p.IsList && p.wholePattern() != ""; fallback.IsScalar() && (text != "" || isHeld) {
			if problem := p.check(text, fallback.Span()); problem != nil {
				diags.Add(problem.AsWarning().Blocking(isHeld))
			}
		}
		text, p.Source, p.Span = given.Value, FromFlag, given.ValueSpan
		if p.Span.File != nil {
			p.Source = FromFile
		}
	}
	p.GivenText = text
	if problem := p.check(text, p.Span); problem != nil {
		p.refuse(problem, diags)
		return
	}
	if p.IsSSM {
		p.Flag = "--ssm " + p.shownKey() + "=VALUE"
		if stored, ok := store[text]; ok {
			text = stored
		} else if given.Resolved != nil {
			text = *given.Resolved
		} else {
			return
		}
	}
	p.Text, p.Value = text, p.ValueOf(text)
}
