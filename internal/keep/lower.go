package keep

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
	"github.com/cfnx/cfnx/tojson"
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

// mostCases bounds the chain of Fn::If that one parameter may turn an expression into.
const mostCases = 50

// A lowering rewrites an expression that the plain engine would refuse as a choice between ones that
// it accepts. It splits on each input that has few values, and freezes any other.
type lowering struct {
	what string
	// obstacle returns the part of an expression that has to go, or nil.
	obstacle func(*tree.Node) *tree.Node
	// manyCases says to freeze an input rather than split on it.
	manyCases bool
	// eager says that the plain engine evaluates the cases that it does not choose too, so none may fail.
	eager bool
	// evaluate and choose are for conditions; a value has k.argument and Fn::If.
	evaluate func(*tree.Node) *tree.Node
	choose   func(condition string, then, otherwise *tree.Node, at tree.Origin) *tree.Node
}

// Function rewrites a function that has an argument which the plain engine does not take there.
func (k *keeper) Function(n *tree.Node) *tree.Node {
	name, _ := n.Function()
	if failure := k.certainFailure(n); failure != nil {
		return failure
	}
	if key := lang.ComputedArgument(n); name == "Fn::FindInMap" && key != nil && k.soleParameter(key) == nil && !k.hasFewCases(key) {
		if lowered := k.byKeys(n, key); lowered != nil {
			return lowered
		}
	}
	return k.lower(n, lowering{what: "an argument of " + name, obstacle: k.refusedArgument})
}

func (k *keeper) refusedArgument(n *tree.Node) *tree.Node {
	name, argument := n.Function()
	if name != "Fn::Select" || argument.Len() != 2 {
		return lang.ComputedArgument(n)
	}
	index, list := argument.Items()[0], argument.Items()[1]
	if lang.IsFunctionExcept(index, "Ref", "Fn::FindInMap") && k.FirstUnknown(index, eval.DeployTime|eval.Secret).At == nil {
		return index
	}
	// The transform drops a missing item before it counts, and the plain engine does not.
	return logic.FirstRemovable(list)
}

// soleParameter returns the Ref that an Fn::Sub of nothing but one parameter amounts to, or nil.
func (k *keeper) soleParameter(n *tree.Node) *tree.Node {
	if name, text := n.Function(); name == "Fn::Sub" {
		for reference := range n.References() {
			if p := k.Parameters.Lookup(reference.Name); p != nil && !p.IsList && text.Text() == "${"+p.Name+"}" {
				return tree.NewRef(p.Name, n.Origin())
			}
		}
	}
	return nil
}

func (k *keeper) lower(n *tree.Node, how lowering) *tree.Node {
	obstacle := how.obstacle(n)
	if obstacle == nil || n.HasFailure() {
		return n
	}
	if how.evaluate == nil {
		how.evaluate, how.choose = k.Argument, tree.NewIf
	}
	if ref := k.soleParameter(obstacle); ref != nil {
		return k.lower(tree.ReplaceFunctions(n, func(f *tree.Node) *tree.Node {
			if f == obstacle {
				return ref
			}
			return nil
		}), how)
	}
	under := func(a *eval.Assumption) (result *tree.Node) {
		k.Assume(a, func() { result = k.lower(how.evaluate(n), how) })
		return result
	}
	reasons := eval.AnyInput | eval.Undecided
	if how.manyCases || how.eager && k.needsItsGuards(n, how) {
		reasons = eval.AnyInput
	}
	var cause eval.Unknown
	k.unknowns(obstacle, func(u eval.Unknown) bool {
		if u.Reason&reasons != 0 {
			cause = u
		}
		return cause.At == nil
	})
	p := cause.Parameter
	switch {
	case cause.At == nil:
		return n
	case cause.Reason == eval.Undecided:
		then := k.Maybe(func() *tree.Node { return under(&eval.Assumption{Condition: cause.Name, Truth: logic.True}) })
		otherwise := k.Maybe(func() *tree.Node { return under(&eval.Assumption{Condition: cause.Name, Truth: logic.False}) })
		if tree.Equal(then, otherwise) {
			return then
		}
		return k.Bounded(how.choose(cause.Name, then, otherwise, n.Origin()))
	case !how.manyCases:
		if result := k.byCases(p, n, how, under); result != nil {
			return result
		}
	}
	if cause.Reason == eval.Unsupplied && p.Known() {
		k.freeze(p, []string{p.Text}, eval.Need{What: how.what}, obstacle)
		return under(&eval.Assumption{Parameter: p, Value: p.Value})
	}
	d := k.DescribeNeed(obstacle, how.what, obstacle, cause)
	if !p.IsPseudo() && !p.IsList && !p.IsSSM && p.Choices() == nil && !how.manyCases {
		d = d.Helpf("%s; or give the parameter AllowedValues, which keeps it live", d.Help())
	}
	k.Report(d)
	return k.Failed(n)
}

// needsItsGuards reports whether an expression may fail for more inputs once it is split on its conditions.
// The Fn::If need not be around what fails: it may as well choose the list of an Fn::Select.
func (k *keeper) needsItsGuards(n *tree.Node, how lowering) bool {
	how.eager = false
	return k.addsFailure(k.Quietly(func() *tree.Node { return k.lower(n, how) }), n, how.evaluate)
}

// byCases returns a choice between the results for each value of a parameter, or nil if they cannot be
// listed or are too many. Where no case may fail, the parameter is frozen at the values whose cases do not.
func (k *keeper) byCases(p *params.Parameter, n *tree.Node, how lowering, under func(*eval.Assumption) *tree.Node) *tree.Node {
	values, at := p.Choices(), n.Origin()
	if values == nil && how.eager && !p.IsList {
		values = k.comparedValues(p, n)
	}
	var kept []string
	type group struct {
		values []string
		result *tree.Node
	}
	var groups []*group
	for _, value := range values {
		result := k.Maybe(func() *tree.Node { return under(&eval.Assumption{Parameter: p, Value: p.ValueOf(value)}) })
		if how.eager && k.addsFailure(result, n, how.evaluate) {
			continue
		}
		kept = append(kept, value)
		same := slices.IndexFunc(groups, func(g *group) bool { return tree.Equal(g.result, result) })
		if same < 0 {
			same, groups = len(groups), append(groups, &group{result: result})
		}
		groups[same].values = append(groups[same].values, value)
		if len(groups) > mostCases {
			return nil
		}
	}
	if len(kept) == 0 || len(kept) != len(p.Choices()) {
		if k.IsHidden(p) || !p.Known() || !slices.Contains(kept, p.Text) {
			return nil
		}
		k.freeze(p, slices.Compact(slices.Sorted(slices.Values(kept))), eval.Need{What: how.what}, n)
	}
	// The last group needs no condition, so it is the largest of those that have none yet.
	cost := func(g *group) int {
		if k.conditionThatSays(isOneOf(p, g.values, at)) != "" {
			return 0
		}
		return len(g.values)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cost(a) - cost(b) })
	result := groups[len(groups)-1].result
	for _, g := range slices.Backward(groups[:len(groups)-1]) {
		result = how.choose(k.conditionOnValues(p, g.values, at), g.result, result, at)
	}
	return k.Bounded(result)
}

// Require builds the value of the parameter that is the cause into the template, and tries
// again. It returns nil if freezing has no bearing on the need.
func (k *keeper) Require(written, value *tree.Node, want eval.Need, cause eval.Unknown) (result *tree.Node) {
	if p := cause.Parameter; cause.Reason == eval.Unsupplied && p.Known() {
		k.freezeFor(want, p, value, written)
		k.Assume(&eval.Assumption{Parameter: p, Value: p.Value}, func() { result = k.Evaluator.Require(written, want) })
		return result
	}
	if cause.At != nil || want.Use == eval.AsCount || k.Assumed() == nil {
		return nil
	}
	frozen := k.Assumed() // and with it nothing is unknown, so what is left is a fault
	k.Report(diag.Errorf(diag.ValueNeeded, written.Span(), "%s depends on %s, and fails for its value %s", want.What, frozen.Name, diag.Quote(frozen.Text)).
		Helpf("give %s with a value for which this part of the template is deployed", frozen.Flag))
	return k.Failed(written)
}

// VariesInJSON returns a choice that decides whether the string around it is known to the
// transform, and so escaped, or is inserted as it is at deployment; or nil.
func (k *keeper) VariesInJSON(n *tree.Node) (first *tree.Node) {
	isLate := func(n *tree.Node) bool { return k.FirstUnknown(n, eval.DeployTime|eval.Secret).At != nil }
	tree.Root(n).Walk(func(c tree.Cursor) bool {
		if first != nil || !c.Node.IsFunction() || tojson.EscapesByParts((*macros.Value)(c.Node)) {
			return first == nil && c.Node.HasFunction()
		}
		if isLate(c.Node) && strings.ContainsFunc(tojson.Escapable, func(r rune) bool { return k.MayHold(c.Node, r) }) {
			tree.Root(c.Node).Walk(func(inner tree.Cursor) bool {
				if values := k.PossibleValues(inner.Node); first == nil && len(values) > 1 && slices.ContainsFunc(values, isLate) {
					first = inner.Node
				}
				return first == nil && inner.Node.HasFunction()
			})
		}
		return false
	})
	return first
}
