package keep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
)

// describeSplits returns an error for each frozen input on which the instances disagree.
func describeSplits(file *source.File, outcomes []outcome) (problems []*diag.Diagnostic) {
	// A group is the instances that agree on one input.
	type group struct {
		*frozenInput
		instances []string
		differs   bool
	}
	var inputs [][]*group
	groups := map[string]*group{}
	for _, o := range outcomes {
		for _, frozen := range o.frozen {
			name, key := frozen.Parameter.Name, frozen.Key()
			if groups[key] == nil {
				at := slices.IndexFunc(inputs, func(in []*group) bool { return in[0].Parameter.Name == name })
				if at < 0 {
					at = len(inputs)
					inputs = append(inputs, nil)
				}
				groups[key] = &group{frozenInput: frozen}
				inputs[at] = append(inputs[at], groups[key])
			}
			groups[key].instances = append(groups[key].instances, o.instance)
			groups[key].differs = groups[key].differs || o.differs
		}
	}
	for _, in := range inputs {
		if len(in) == 1 {
			continue
		}
		const mostValues = 8
		// Many values may give the first template, and must not crowd out all those that do not.
		if at := slices.IndexFunc(in, func(c *group) bool { return c.differs }); at >= mostValues {
			in[mostValues-1] = in[at]
		}
		var lines []string
		for _, c := range in[:min(len(in), mostValues)] {
			lines = append(lines, c.String()+" in "+diag.List(c.instances, "and"))
		}
		if more := len(in) - mostValues; more > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", more))
		}
		d := diag.Errorf(diag.TargetsDiffer, in[0].Span, "no one template serves all %d instances: %s depends on %s, which has %d values among them",
			len(outcomes), in[0].What, in[0].Parameter.Name, len(in)).
			Helpf("make a stack set for each value; or loop over all the items, and switch each on with a Condition")
		problems = append(problems, d.Detail("has", strings.Join(lines, "\n")))
	}
	if problems == nil {
		problems = append(problems, diag.Errorf(diag.TargetsDiffer, file.Span(0, 0), "no one template serves all %d instances: a macro answers them differently", len(outcomes)))
	}
	return problems
}
