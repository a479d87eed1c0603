// Package keep makes a template that needs no transform, but whose parameters still work.
//
// It evaluates the template with every parameter unknown, and rewrites what CloudFormation accepts only with the
// transform. Where that needs a parameter's value, it tries each of the AllowedValues, which gives a chain of Fn::If.
// If there are none, it writes the given value in. The input is then frozen, and a rule refuses other values.
package keep

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// An outcome is what keeping the parameters gave for one deployment.
type outcome struct {
	instance    string
	frozen      frozenInputs
	diagnostics []*diag.Diagnostic
	// differs says that its template deploys something else than that of the first instance.
	differs bool
	// failed says that it gave no template to compare.
	failed bool
}

// A kept is an expansion with live parameters. Its template has no rules for the frozen inputs yet.
type kept struct {
	*deploy.Expansion
	template *tree.Node
	// switchedOn is the template without the entries that are always off. The inputs that such entries read
	// are not frozen, so the entries may differ between instances that deploy the same resources.
	switchedOn *tree.Node
	macroReads MacroReads
	outcome
}

// MacroReads has, for some outside macros, all the inputs that they read.
type MacroReads map[string][]string

// Expand returns the one template that serves every deployment of a graph, and the expansion of the first.
// The template means nothing if there are errors.
func Expand(
	ctx context.Context, g *deploy.Graph, reads MacroReads,
) (*deploy.Expansion, *tree.Node, []*diag.Diagnostic) {
	first := keepParameters(ctx, g.Deployments[0], reads)
	if first.Template == nil {
		return first.Expansion, nil, first.Diagnostics()
	}
	outcomes := deploy.Run(ctx, g, "expanding", func(d *deploy.Deployment) outcome { return first.outcomeOf(ctx, d) })
	if ctx.Err() != nil {
		return first.Expansion, nil, nil
	}
	found, frozen := make([][]*diag.Diagnostic, len(outcomes)), make([]frozenInputs, len(outcomes))
	for i, o := range outcomes {
		found[i], frozen[i] = o.diagnostics, o.frozen
	}
	var diags diag.Collector
	diags.Add(g.Merge(found)...)
	switch {
	case slices.ContainsFunc(outcomes, func(o outcome) bool { return o.failed }):
	case anyDiffers(outcomes):
		diags.Add(describeConflicts(first.Document.File, outcomes, inputsOf(frozen))...)
	case diags.Errors() == 0:
		first.template = guard(first.template, frozen, &diags)
	}
	return first.Expansion, first.template, diags.Diagnostics()
}

func keepParameters(ctx context.Context, d *deploy.Deployment, reads MacroReads) *kept {
	k := &keeper{diags: &diag.Collector{}, macroReads: reads}
	k.frozenFor, k.inJSON = map[string]*params.Set{}, map[string]bool{}
	x := d.Expand(ctx, engine.Options{Keeper: k}, k.diags)
	result := &kept{Expansion: x, template: x.Template, macroReads: reads}
	if k.Evaluator != nil && x.Template.Kind() == tree.Map {
		result.template = k.refuseControls(k.retypeFrozenLists(ctx, x.Template, &d.Settings.Inputs))
	}
	result.switchedOn = result.template
	if x.Transformed && k.Evaluator != nil {
		result.switchedOn = withoutOffEntries(result.template, k.Conditions())
	}
	result.instance, result.frozen = d.Instance, k.frozen
	result.diagnostics, result.failed = k.diags.Diagnostics(), k.diags.Errors() > 0
	return result
}

func withoutOffEntries(template *tree.Node, conditions logic.Conditions) *tree.Node {
	return tree.Rewrite(template, func(section tree.Step, entries *tree.Node) *tree.Node {
		if !lang.SectionNamed(section.Key).Switchable {
			return entries
		}
		return tree.Rewrite(entries, func(_ tree.Step, entry *tree.Node) *tree.Node {
			if conditions.IsOn(entry) == logic.False {
				return nil
			}
			return entry
		})
	})
}

// outcomeOf is compare, but does the work only once for the instances that differ in nothing but their account.
func (first *kept) outcomeOf(ctx context.Context, d *deploy.Deployment) outcome {
	if d == first.Deployment {
		return first.compare(ctx, d)
	}
	o, _ := deploy.Share(ctx, first, []*deploy.Deployment{d}, func(watched []*deploy.Deployment) (outcome, int) {
		o := first.compare(ctx, watched[0])
		if watched[0].NoteMessages(o.diagnostics); o.frozen.input(params.Account) != nil {
			watched[0].Settings.Use(params.AccountDigits) // the rules have to list each account
		}
		return o, 0
	})
	o.instance = d.Instance
	return o
}

// compare returns the outcome of a deployment, compared with that of the first instance.
func (first *kept) compare(ctx context.Context, d *deploy.Deployment) outcome {
	own := first
	if d != first.Deployment {
		own = keepParameters(ctx, d, first.macroReads)
	}
	o := own.outcome
	o.differs = !tree.Equal(first.switchedOn, own.switchedOn)
	// The order of a loop's items changes nothing that is deployed, but it shows in generated conditions.
	if given := o.frozen.listsOrderedAs(first.frozen); given != nil && o.differs {
		reordered := d.With(func(s *engine.Settings) { s.Parameters = slices.Concat(s.Parameters, given) })
		o.differs = !tree.Equal(first.switchedOn, keepParameters(ctx, reordered, first.macroReads).switchedOn)
	}
	if d.Instance != "" {
		o.diagnostics = withOwnErrors(o.diagnostics, d.Evaluate(ctx, nil))
	}
	return o
}

// withOwnErrors adds the errors that show only when an instance's values are put in for the inputs that stay live.
func withOwnErrors(found []*diag.Diagnostic, evaluated *deploy.Expansion) []*diag.Diagnostic {
	reported := lists.Map(found, (*diag.Diagnostic).Key)
	return append(found, lists.Filter(diag.Fold(evaluated.Unfolded), func(d *diag.Diagnostic) bool {
		// An input that stays live may get its value as late as the deployment.
		return d.Severity() == diag.Error && d.Code() != diag.ValueNeeded && !slices.Contains(reported, d.Key())
	})...)
}

// NoteSize returns a note if output of the given size is too large to deploy without a bucket.
func NoteSize(size int) []*diag.Diagnostic {
	const maxInlineBody = 51_200
	if size <= maxInlineBody {
		return nil
	}
	const format = "the output has %d bytes; above %d it has to be deployed through S3"
	d := diag.Notef(diag.TemplateLarge, source.Span{}, format, size, maxInlineBody)
	return []*diag.Diagnostic{d.Helpf("--format json --compact gives the smallest output")}
}

// describeConflicts returns an error for each frozen input on which the instances disagree.
func describeConflicts(file *source.File, outcomes []outcome, inputs frozenInputs) (problems []*diag.Diagnostic) {
	const prefix = "no one template serves all %d instances: "
	for _, input := range inputs {
		name := input.Parameter.Name
		freezing := lists.Filter(outcomes, func(o outcome) bool { return o.frozen.input(name) != nil })
		groups := lists.GroupBy(freezing, func(o outcome) string { return o.frozen.input(name).Key() })
		if len(groups) == 1 {
			continue
		}
		d := diag.Errorf(diag.TargetsDiffer, input.Span, prefix+"%s depends on %s, which has %d values among them",
			len(outcomes), input.What, name, len(groups)).
			Helpf("make a stack set for each value; or loop over all the items, and switch each on with a Condition")
		problems = append(problems, d.Detail("has", listValues(name, groups)))
	}
	if problems == nil {
		const format = prefix + "a macro answers them differently"
		problems = append(problems, diag.Errorf(diag.TargetsDiffer, file.Span(0, 0), format, len(outcomes)))
	}
	return problems
}

// listValues has a line for each of the first few groups of instances, which freeze an input at the same values.
func listValues(input string, groups [][]outcome) string {
	const maxValues = 8
	// Many values may give the first template. The list must still show one that does not.
	if at := slices.IndexFunc(groups, anyDiffers); at >= maxValues {
		groups[maxValues-1] = groups[at]
	}
	lines := lists.Map(groups[:min(len(groups), maxValues)], func(group []outcome) string {
		instances := lists.Map(group, func(o outcome) string { return o.instance })
		return group[0].frozen.input(input).String() + " in " + diag.List(instances, "and")
	})
	if more := len(groups) - maxValues; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func anyDiffers(outcomes []outcome) bool {
	return slices.ContainsFunc(outcomes, func(o outcome) bool { return o.differs })
}
