package explore

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
)

// A Trial is one set of values for the open inputs. A nil *Trial is the first one, in which no input is given.
type Trial struct {
	// Units are those that need the trial.
	Units []*Unit

	chosen map[string]params.Choice
	// values has a value or unchosen for each input, by its position.
	values []string
	// unusual is a hash of the values that differ from the usual ones.
	// If isExact, there may be no more of those.
	unusual uint64
	isExact bool
}

// A setting is a value that a case needs.
type setting struct {
	*input
	value string
	// unusual is a hash of the input and the value, or 0 if the value is the usual one.
	unusual uint64
}

// addToTrial adds a case to the first planned trial that can take its values, or to a new one.
func (x *Explorer) addToTrial(u *Unit, values []logic.Value) {
	settings, unusual := make([]setting, 0, 16), uint64(0)
	for _, v := range values {
		s := setting{input: x.inputs[v.Subject], value: v.Text}
		if s.value != s.usual() {
			s.unusual = s.formulas[s.value].Hash()
			unusual += mix(s.unusual)
		}
		settings = append(settings, s)
	}
	// The region is put into many values without being a part of their paths, so cases must agree on it.
	if region := x.inputs[params.Region]; region != nil &&
		!slices.ContainsFunc(settings, func(s setting) bool { return s.input == region }) {
		settings = append(settings, setting{input: region, value: region.usual()})
	}
	isExact := u.NeedsOwnTrial || len(x.planned) < x.Separate
	x.work += len(x.planned) / trialsPerWork
	at := slices.IndexFunc(x.planned, func(t *Trial) bool {
		return (!isExact || t.unusual == unusual) && t.canTake(settings, isExact)
	})
	if at < 0 {
		at = len(x.planned)
		x.planned = append(x.planned, &Trial{values: slices.Repeat([]string{unchosen}, len(x.names))})
	}
	t := x.planned[at]
	for _, s := range settings {
		if t.values[s.position] == unchosen && s.unusual != 0 {
			t.unusual += mix(s.unusual)
		}
		t.values[s.position] = s.value
	}
	t.Units, t.isExact = append(t.Units, u), t.isExact || isExact
}

func (t *Trial) canTake(settings []setting, isExact bool) bool {
	return !slices.ContainsFunc(settings, func(s setting) bool {
		held := t.values[s.position]
		return held != s.value && (held != unchosen || s.unusual != 0 && (t.isExact || isExact))
	})
}

// setChoices sets the value of each input for a trial that is about to run.
func (x *Explorer) setChoices(t *Trial) {
	t.chosen = map[string]params.Choice{}
	for _, in := range x.inputs {
		if value, _ := t.valueOf(in); value != logic.NotGiven {
			t.chosen[in.name] = in.choice(value)
		}
	}
}

// Choices returns the values of the trial, for an engine.Scenario.
func (t *Trial) Choices() map[string]params.Choice {
	if t == nil {
		return nil
	}
	return t.chosen
}

// ChoicesOf returns the values of a witness, for an engine.Scenario.
func ChoicesOf(witness diag.Witness) map[string]params.Choice {
	chosen := map[string]params.Choice{}
	for _, s := range witness {
		chosen[s.Input] = params.Choice{Text: s.Value, IsSample: s.IsSample}
	}
	return chosen
}

// valueOf returns the value of an input. In the first trial, one that has no default has no value.
func (t *Trial) valueOf(in *input) (value string, hasValue bool) {
	if t == nil || t.values[in.position] == unchosen {
		return in.usual(), t != nil || in.hasDefault
	}
	return t.values[in.position], true
}
