package keep

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// A keeper is the eval.Rewriter of one expansion.
type keeper struct {
	*eval.Evaluator
	diags   *diag.Collector
	indexes tree.Indexes
	// frozen has the frozen inputs in the order of their first use.
	frozen       frozenInputs
	frozenByName map[string]*frozenInput
	notedProbe   bool

	// generated has the keys of the conditions that were added to the current evaluator.
	generated []*tree.Node
	// onValues marks those that only tell a parameter's values apart.
	onValues map[string]bool
	// byMeaning finds the name of a condition from its definition.
	byMeaning map[string]string
	solver    *logic.Solver
}

func (k *keeper) Attach(e *eval.Evaluator) {
	k.Evaluator, k.generated, k.onValues, k.byMeaning = e, nil, map[string]bool{}, nil
	k.solver = logic.Conditions{}.Solver(new(meaning.Comparer).Key)
}

func (k *keeper) Finish(template *tree.Node) *tree.Node {
	return k.withLateMisses(k.withGeneratedConditions(template))
}

func (k *keeper) Policy(name string, value *tree.Node) *tree.Node {
	return k.lower(value, lowering{what: "a " + name, obstacle: lang.ComputedInPolicy})
}

func (k *keeper) InJSON(function *tree.Node) *tree.Node {
	return k.lower(function, lowering{what: "the JSON type of a value", obstacle: k.FirstVarying})
}

// Attribute folds the attributes that the transform computes, and that must be written out without it.
func (k *keeper) Attribute(section string, entry *tree.Node, attribute tree.Member) *tree.Node {
	var want eval.Need
	switch section + "." + attribute.Name() {
	case "Resources.Type":
		want.What = "the type of a resource"
	case "Outputs.Description":
		want.What = "the description of an output"
	case "Outputs.Export":
		want.What, want.Obstacle = "the presence of an export", func(export *tree.Node) *tree.Node {
			if export.IsFunction() {
				return export
			}
			return nil
		}
	case "Resources.Properties":
		if entry.Get("Type").Text() == sam.TypePrefix+"Api" && attribute.Value.Kind() != tree.Null {
			return k.withStageName(k.Value(attribute.Value))
		}
		fallthrough
	default:
		return nil
	}
	return k.Evaluator.Require(attribute.Value, want)
}

// withStageName folds the StageName of a serverless API as the transform would, since SAM builds a logical id from it.
func (k *keeper) withStageName(properties *tree.Node) *tree.Node {
	stage := properties.Get("StageName")
	if !stage.IsFunction() || k.FirstUnknown(stage, eval.DeployTime|eval.Secret).At != nil {
		return properties
	}
	want := eval.Need{What: "the logical id of a serverless API's stage"}
	return properties.With("StageName", k.Evaluator.Require(stage, want))
}

// unknowns leaves out the generated conditions on a parameter's values. It is better to split on the values.
func (k *keeper) unknowns(n *tree.Node, visit func(eval.Unknown) bool) {
	k.Unknowns(n, func(u eval.Unknown) bool { return u.Reason == eval.Undecided && k.onValues[u.Name] || visit(u) })
}
