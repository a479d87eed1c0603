package params

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/cfnx/cfnx/internal/source"
)

// SameInputs reports whether two deployments are given the same values, wherever those are written.
func SameInputs(a, b *Inputs) bool {
	values := func(in *Inputs) Inputs {
		plain := *in
		plain.Parameters, plain.OnUse = nil, nil
		for _, given := range in.Parameters {
			given.NameSpan, given.ValueSpan, given.IsShared, given.From = source.Span{}, source.Span{}, false, nil
			plain.Parameters = append(plain.Parameters, given)
		}
		slices.SortStableFunc(plain.Parameters, func(a, b Given) int { return cmp.Compare(a.Name, b.Name) })
		return plain
	}
	return reflect.DeepEqual(values(a), values(b))
}
