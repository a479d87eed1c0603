package explore

import (
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// A rule is what one assertion of the Rules section allows.
type rule struct {
	allows *logic.Formula
	inputs []string
}

// An assertion collects the cases of one Assert.
type assertion struct {
	Unit
	refused []*logic.Formula
}

// findRules tries each assertion for all that it reads. An assertion that no inputs meet, or none together with the
// assertions before it, rules nothing out: its failure is a fault of the template.
func (x *Explorer) findRules(first []*deploy.Expansion, expand func(*Trial) []*deploy.Expansion) {
	type identity struct {
		version int
		path    string
	}
	var assertions []*assertion
	byIdentity := map[identity]*assertion{}
	record := func(t *Trial, expansions []*deploy.Expansion) {
		for version, e := range expansions {
			if e == nil || e.Template.Get("Rules").Len() == 0 {
				continue
			}
			evaluator := e.Evaluator(x.ctx, &diag.Collector{})
			rules, _ := tree.Root(e.Template).Step(tree.Key("Rules"))
			for _, member := range rules.Node.Members() {
				for _, evaluated := range evaluator.Assertions(rules.Into(member)) {
					id := identity{version, evaluated.Path.String()}
					if byIdentity[id] == nil {
						byIdentity[id] = &assertion{}
						assertions = append(assertions, byIdentity[id])
					}
					a, p := byIdentity[id], x.PathOf(t, evaluated.Reads)
					if evaluated.Fails && p != nil && p.isReal {
						a.refused = append(a.refused, logic.And(p.formulas()...))
					}
					x.learn(evaluator.Observations.Candidates)
					evaluator.Observations.Candidates = nil
					x.Branch(&a.Unit, p, NamedValues)
				}
			}
		}
	}
	record(nil, first)
	Run(x, expand, func(t *Trial, expansions []*deploy.Expansion) {
		x.Learn(expansions...)
		record(t, expansions)
	})
	x.branches = nil
	for _, a := range assertions {
		allows := logic.Not(logic.Or(a.refused...))
		if _, truth := x.solve([]*logic.Formula{allows}); a.refused != nil && truth == logic.True {
			r := rule{allows, allows.Subjects(nil)}
			for _, name := range r.inputs {
				x.inputs[name].isInRules = true
			}
			x.rules = append(x.rules, r)
		}
	}
}

// withRules returns the terms with the rules that bear on their inputs, directly or through other rules.
func (x *Explorer) withRules(terms []*logic.Formula) []*logic.Formula {
	if x.rules == nil {
		return terms
	}
	var names []string
	for _, term := range terms {
		names = term.Subjects(names)
	}
	terms, left := slices.Clip(terms), slices.Clone(x.rules)
	for i := 0; i < len(names); i++ {
		x.work += len(left)
		left = slices.DeleteFunc(left, func(r rule) bool {
			bears := slices.Contains(r.inputs, names[i])
			if bears {
				terms, names = append(terms, r.allows), r.allows.Subjects(names)
			}
			return bears
		})
	}
	return terms
}
