package params

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/schema/pattern"
	"github.com/cfnx/cfnx/internal/tree"
)

// An offer is what the inputs have for one parameter. With its declaration and Parameter Store, it decides the value.
type offer struct {
	given  Given
	choice Choice
	// isPastLimit says that the list parameters so far have too many items.
	isGiven, isChosen, isOpen, isSecret, isPastLimit bool
}

// Bind reads a template's Parameters section and gives each parameter its value.
func Bind(section *tree.Node, in *Inputs, diags *diag.Collector) *Set {
	return Rebind(nil, section, in, diags)
}

// Rebind is Bind, but shares with an earlier set the parameters that get the same values. That set may be nil.
func Rebind(earlier *Set, section *tree.Node, in *Inputs, diags *diag.Collector) *Set {
	if earlier != nil && (earlier.section != section || len(in.SSM) > 0) {
		earlier = nil
	}
	if kind := section.Kind(); kind != tree.Map && kind != tree.Null && kind != tree.Failed {
		diags.Add(diag.Errorf(diag.ParameterDeclaration, section.Span(), "Parameters must be a map, not %s", kind))
	}
	reported := len(diags.All())
	set := &Set{section: section, onUse: in.OnUse, patterns: &pattern.Budget{}}
	set.all = make([]*Parameter, 0, section.Len()+8)
	set.bindPseudo(earlier, in)
	pseudo, given, items := len(set.all), byName(joinLines(in.Parameters, section.Get, diags)), 0
	for _, member := range section.Members() {
		if strings.HasPrefix(member.Name(), "Fn::") {
			continue // a loop or a macro call, which other checks report
		}
		var p *Parameter
		offered := in.offerFor(member.Name(), given[member.Name()])
		if earlier != nil {
			p = earlier.all[len(set.all)]
		} else {
			p = declare(member, offered.isSecret)
		}
		items += p.countItems(offered.given, in.SSM)
		offered.isPastLimit = p.IsList && items > limit.Entries
		if earlier == nil {
			set.accept(p, offered, in.SSM)
		} else if p.offer != offered {
			p = declare(member, offered.isSecret)
			set.accept(p, offered, in.SSM)
		}
		diags.Add(p.problems...)
		set.all = append(set.all, p)
	}
	set.Declared = slices.Clip(set.all[pseudo:])
	if earlier != nil {
		set.positions = earlier.positions
	} else {
		set.positions = make(map[string]int, len(set.all))
		for i, p := range set.all {
			set.positions[p.Name] = i
		}
	}
	if len(diags.All()) > reported {
		in.Use(AnyInput)
	}
	return set
}

func (s *Set) bindPseudo(earlier *Set, in *Inputs) {
	for i, pseudo := range in.pseudoParameters() {
		isOpen := pseudo.input != ""
		offered := offer{choice: Choice{pseudo.text, isOpen && in.Open.Chosen[Region].IsSample}, isOpen: isOpen}
		if earlier != nil && earlier.all[i].offer == offered {
			s.all = append(s.all, earlier.all[i])
			continue
		}
		p := &Parameter{Name: pseudo.name, Type: "String", Flag: pseudo.flag, Input: pseudo.input, offer: offered}
		if pseudo.text != "" {
			p.choose(offered.choice)
		}
		if p.Source = FromInputs; p.Input == p.Name {
			p.Origin = p
		}
		s.all = append(s.all, p)
	}
}

// byName returns the value that wins for each name.
func byName(all []Given) map[string]*Given {
	given := make(map[string]*Given, len(all))
	for i, g := range all {
		if !g.Missing || given[g.Name] == nil {
			given[g.Name] = &all[i]
		}
	}
	return given
}

func (in *Inputs) offerFor(name string, given *Given) offer {
	o := offer{isGiven: given != nil, isSecret: slices.Contains(in.Secrets, name)}
	if o.isGiven {
		o.given = *given
	}
	if o.isOpen = (!o.isGiven || given.Missing && !given.Varies) && in.Open.opens(name); o.isOpen {
		o.choice, o.isChosen = in.Open.Chosen[name]
	}
	return o
}

// countItems returns how many commas the values of a list parameter have.
func (p *Parameter) countItems(given Given, store map[string]string) (items int) {
	if !p.IsList {
		return 0
	}
	for _, text := range [...]string{given.Value, p.Default()} {
		items += strings.Count(text, ",") + strings.Count(store[text], ",")
	}
	return items + strings.Count(*cmp.Or(given.Resolved, new("")), ",")
}

// accept gives a parameter that has just been declared the value that it is offered.
func (s *Set) accept(p *Parameter, offered offer, store map[string]string) {
	p.offer, p.patterns = offered, s.patterns
	unanswered := s.patterns.Unanswered.Load()
	switch {
	case p.Value != nil:
	case offered.isPastLimit:
		p.refuse(diag.Errorf(diag.LimitExceeded, p.Declaration.Key.Span(),
			"the list parameters have more items than the limit of %s", diag.Number(limit.Entries)))
	case offered.isOpen && !p.IsSSM && !p.Declaration.Value.HasMacro():
		p.bindOpen()
	default:
		p.bind(offered.given, offered.isGiven, store)
	}
	if s.patterns.Unanswered.Load() > unanswered {
		const format = "parameter %s: AllowedPattern was not checked, " +
			"since cfnx cannot read it or the patterns take too long"
		note := diag.Notef(diag.NotAllTried, p.Attribute("AllowedPattern").Span(), format, p.Name)
		p.problems = append(p.problems, note)
	}
}

func declare(member tree.Member, isSecret bool) *Parameter {
	p := &Parameter{Name: member.Name(), Declaration: member, Flag: "-p " + member.Name() + "=VALUE"}
	p.Type = p.Attribute("Type").Text()
	if inner, ok := strings.CutPrefix(p.Type, ssmPrefix); ok {
		p.Type, p.IsSSM = strings.TrimSuffix(inner, ">"), true
	}
	p.IsList = p.Type == "CommaDelimitedList" || strings.HasPrefix(p.Type, "List<")
	p.Secret = p.IsNoEcho() || isSecret
	allowed := p.Attribute("AllowedValues").Items()
	p.allowed = slices.Grow(p.allowed, len(allowed))
	for _, item := range allowed {
		p.allowed = append(p.allowed, p.textOf(item))
	}

	switch value := p.Attribute("Default"); {
	case member.Value.HasMacro():
	case p.Attribute("Type").Kind() != tree.String:
		p.refuse(diag.Errorf(diag.ParameterDeclaration, member.Key.Span(), "parameter %s needs a Type, such as String",
			p.Name).AWS(diag.AWSParameterTypeMissing))
	case value.Kind() == tree.List || value.Kind() == tree.Map:
		d := diag.Errorf(diag.ParameterDeclaration, value.Span(),
			"the Default of parameter %s must be a string, not %s", p.Name, value.Describe())
		if value.Kind() == tree.List {
			d = d.Helpf("write a list as one string with commas")
		}
		p.refuse(d.AWS(diag.AWSDefaultNotString))
	}
	return p
}

func (p *Parameter) refuse(problem *diag.Diagnostic) {
	p.problems = append(p.problems, problem)
	p.Value = tree.NewFailed(p.Declaration.Key.Origin())
}

func (p *Parameter) bind(given Given, isGiven bool, store map[string]string) {
	fallback := p.Attribute("Default")
	text := p.textOf(fallback)
	if given.Varies {
		p.Input, p.IsPassed, isGiven = p.Name, true, !given.IsLeftOut
	}
	if given.From != nil && p.takesAllOf(given.From) {
		p.Origin = given.From.Origin
	}
	switch {
	case given.HasFailed:
		p.Value = tree.NewFailed(p.Declaration.Key.Origin())
		return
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
				p.problems = append(p.problems, problem.AsWarning().Blocking(isHeld))
			}
		}
		text, p.Source, p.Span = given.Value, FromFlag, given.ValueSpan
		if p.Span.File != nil {
			p.Source = FromFile
		}
	}
	p.GivenText = text
	if problem := p.check(text, p.Span); problem != nil {
		p.refuse(problem)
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
