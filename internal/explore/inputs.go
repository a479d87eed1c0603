package explore

import (
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
)

// An input is an open parameter or the region, with the values of it that matter.
type input struct {
	name     string
	position int
	// declarations has one for each version of the template in which the input is open.
	declarations []*params.Parameter
	// values starts with logic.NotGiven if there is a default. It ends with logic.OtherValue if there may be
	// other values.
	values []string
	// formulas has the formula that the input has a value, for each of the values.
	formulas             map[string]*logic.Formula
	refused              map[string]bool
	hasDefault, isListed bool
	// sample is the text for logic.OtherValue, once that is needed. A new value may take it.
	sample string
	// isInRules says that the Rules refuse some of its values.
	isInRules bool
}

func newInput(declarations []*params.Parameter) *input {
	in := &input{name: declarations[0].Name, declarations: declarations, formulas: map[string]*logic.Formula{}}
	in.hasDefault = !slices.ContainsFunc(declarations, func(p *params.Parameter) bool { return !p.HasDefault })
	in.isListed = slices.ContainsFunc(declarations, func(p *params.Parameter) bool { return p.Allowed() != nil })
	if in.hasDefault {
		in.insert(logic.NotGiven)
	}
	for _, p := range declarations {
		for _, value := range p.Allowed() {
			in.add(value)
		}
		if p.HasDefault && !in.hasDefault {
			in.add(p.Default())
		}
		if p.IsList && len(p.Allowed()) > 1 {
			in.add(strings.Join(p.Allowed(), ","))
		}
	}
	if in.isListed = in.isListed && len(in.values) > 0; !in.isListed {
		in.insert(logic.OtherValue)
	}
	return in
}

// add adds a value that every version accepts, and reports whether it is new.
func (in *input) add(value string) bool {
	isDefault := func(p *params.Parameter) bool { return p.HasDefault && p.Default() == value }
	isRefusedBy := func(p *params.Parameter) bool { return !isDefault(p) && !p.Accepts(value) }
	isInDefault := func(p *params.Parameter) bool {
		return isDefault(p) || p.IsList && p.HasDefault && !in.isListed && value != "" &&
			slices.Contains(strings.Split(p.Default(), ","), value)
	}
	switch {
	case in.formulas[value] != nil || in.refused[value]:
		return false
	case !slices.ContainsFunc(in.declarations, func(p *params.Parameter) bool { return !isInDefault(p) }):
		return false // logic.NotGiven stands for it
	case slices.ContainsFunc(in.declarations, isRefusedBy):
		if in.refused == nil {
			in.refused = map[string]bool{}
		}
		in.refused[value] = true
		return false
	}
	in.insert(value)
	return true
}

func (in *input) insert(value string) {
	at := len(in.values)
	if in.hasOther() {
		at--
	}
	in.values, in.formulas[value] = slices.Insert(in.values, at, value), logic.InputIs(in.name, value, false)
	in.sample = ""
}

// usual returns the value that the input has in a trial that does not choose one.
func (in *input) usual() string {
	if in.hasDefault || !in.hasOther() {
		return in.values[0]
	}
	return logic.OtherValue
}

func (in *input) hasOther() bool { return in.formulas[logic.OtherValue] != nil }

// dropOtherIfNone drops logic.OtherValue if the template names every whole number between the bounds of the input.
func (in *input) dropOtherIfNone() {
	p := in.declarations[0]
	if p.Type == "Number" && in.hasOther() && len(in.values) > 1 && !p.Accepts(in.choice(logic.OtherValue).Text) {
		delete(in.formulas, logic.OtherValue)
		in.values = in.values[:len(in.values)-1]
	}
}

func (in *input) hasBlankDefault() bool {
	return in.hasDefault && params.IsBlank(in.declarations[0].Default())
}

// choice returns a value other than logic.NotGiven as a parameter takes it.
func (in *input) choice(value string) params.Choice {
	if value != logic.OtherValue {
		return params.Choice{Text: value, IsSample: !in.isListed && eval.IsInvented(value)}
	}
	isTaken := func(text string) bool {
		rulesOut := func(p *params.Parameter) bool { return p.Default() == text || !p.Accepts(text) }
		return in.formulas[text] != nil || slices.ContainsFunc(in.declarations, rulesOut)
	}
	if in.sample == "" {
		in.sample = in.declarations[0].SampleValue(isTaken)
	}
	return params.Choice{Text: in.sample, IsSample: true}
}

// Refused are values of an open input that the old version of a template allows, and the new one does not.
type Refused struct {
	Parameter *params.Parameter
	Values    []string
}

// NewlyRefused returns those among the values that matter. No trial has had them.
func (x *Explorer) NewlyRefused() (all []Refused) {
	for _, name := range x.names {
		in := x.inputs[name]
		var values []string
		for _, value := range slices.Sorted(maps.Keys(in.refused)) {
			if len(in.declarations) == 2 && in.declarations[0].Accepts(value) {
				values = append(values, diag.Quote(value))
			}
		}
		if values != nil {
			all = append(all, Refused{in.declarations[1], values})
		}
	}
	return all
}

// declare finds the open inputs of the expansions.
func (x *Explorer) declare(expansions []*deploy.Expansion) {
	declarations := map[string][]*params.Parameter{}
	for _, e := range expansions {
		if e == nil || e.Parameters == nil {
			continue
		}
		x.revealsSecrets = e.Deployment.Settings.RevealSecrets
		for _, p := range append(slices.Clip(e.Parameters.Declared), e.Parameters.Lookup(params.Region)) {
			if p.Input == "" {
				continue
			}
			if declarations[p.Name] == nil {
				x.names = append(x.names, p.Name)
			}
			declarations[p.Name] = append(declarations[p.Name], p)
		}
	}
	for position, name := range x.names {
		x.inputs[name] = newInput(declarations[name])
		x.inputs[name].position = position
	}
}

// Learn adds the values that expansions name for the open inputs, and counts their size as work done.
func (x *Explorer) Learn(expansions ...*deploy.Expansion) {
	for _, e := range expansions {
		if e != nil {
			x.work += sizeOf(e)
			x.learn(e.Candidates())
			x.noteTruths(e)
		}
	}
}

func (x *Explorer) learn(candidates []eval.Candidate) {
	for _, c := range candidates {
		in, values := x.inputs[c.Parameter.Input], []string{c.Text}
		switch {
		case in == nil || in.isListed && c.Parameter.Allowed() != nil:
			continue
		case c.Parameter.Name != c.Parameter.Input:
			values = params.RegionsFor(c.Text)
		case in.name == params.Region && (!field.IsRegion(c.Text) || strings.Count(c.Text, "-") < 2):
			continue
		}
		for _, value := range values {
			x.hasNewValues = in.add(value) && len(x.branches) > 0 || x.hasNewValues
		}
	}
}

// sizeOf estimates the work that an expansion took, in bytes of template.
func sizeOf(e *deploy.Expansion) int {
	const perExpansion, shareIfSkipped = 1000, 8
	size := e.Template.Size() + len(e.Unfolded)*diagnosticWork
	if e.Observed.Observations != nil && e.Observed.Only != nil {
		size -= e.Template.Size() - e.Template.Size()/shareIfSkipped
		for _, reads := range e.Observed.Entries {
			size += reads.Written.Size()
		}
	}
	for _, edge := range e.Nested {
		if edge.Child != nil {
			size += sizeOf(edge.Child)
		}
	}
	return size + perExpansion
}
