// Package keep makes a template that needs no transform, but whose parameters still work.
//
// It evaluates the template with every parameter unknown, and rewrites what CloudFormation accepts only with the
// transform. Where that needs a parameter's value, it tries each of the AllowedValues, which gives a chain of Fn::If.
// If there are none, it builds the given value in. The input is then frozen, and a rule refuses other values.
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
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// An outcome is what keeping the parameters gave for one deployment.
type outcome struct {
	instance    string
	frozen      frozenInputs
	diagnostics []*diag.Diagnostic
	// differs says that what it can deploy is not what the first instance can.
	differs bool
	// failed says that it gave no template to compare.
	failed bool
}

// A kept is an expansion, with the template that has no rules for its frozen inputs yet.
type kept struct {
	*deploy.Expansion
	template *tree.Node
	// switchedOn lacks the entries that are off whatever the inputs are. What those read is not frozen,
	// so they may differ between instances that deploy the same.
	switchedOn *tree.Node
	outcome
}

// Expand returns the one template that serves every deployment of a graph, and the expansion of the first.
// The template means nothing if there are errors.
func Expand(ctx context.Context, g *deploy.Graph) (*deploy.Expansion, *tree.Node, []*diag.Diagnostic) {
	first := keepParameters(ctx, g.Deployments[0])
	if first.Template == nil {
		return first.Expansion, nil, first.Diagnostics()
	}
	outcomes := deploy.Run(ctx, g, "expanding", func(d *deploy.Deployment) outcome { return first.compare(ctx, d) })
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
	case slices.ContainsFunc(outcomes, func(o outcome) bool { return o.differs }):
		diags.Add(describeSplits(first.Document.File, outcomes)...)
	case diags.Errors() == 0:
		first.template = guard(first.template, frozen, &diags)
	}
	return first.Expansion, first.template, diags.Diagnostics()
}

func keepParameters(ctx context.Context, d *deploy.Deployment) *kept {
	k := &keeper{diags: &diag.Collector{}, frozenByName: map[string]*frozenInput{}}
	x := d.Expand(ctx, engine.Options{Keeper: k}, k.diags)
	result := &kept{Expansion: x, template: x.Template}
	if k.Evaluator != nil && x.Template.Kind() == tree.Map {
		result.template = k.retypeFrozenLists(ctx, x.Template, &d.Settings.Inputs)
	}
	result.switchedOn = result.template
	if x.Transformed && k.Evaluator != nil {
		result.switchedOn = withoutOffEntries(result.template, k.Conditions())
	}
	result.outcome = outcome{instance: d.Instance, frozen: k.frozen, diagnostics: k.diags.Diagnostics(), failed: k.diags.Errors() > 0}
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

// compare returns the outcome of a deployment, of which this is the first instance.
func (first *kept) compare(ctx context.Context, d *deploy.Deployment) outcome {
	own := first
	if d != first.Deployment {
		own = keepParameters(ctx, d)
	}
	o := own.outcome
	o.differs = !tree.Equal(first.switchedOn, own.switchedOn)
	// The order of a loop's items changes nothing that is deployed, but it shows in generated conditions.
	if lists := o.frozen.listsOrderedAs(first.frozen); lists != nil && o.differs {
		reordered := d.With(func(s *engine.Settings) { s.Parameters = slices.Concat(s.Parameters, lists) })
		o.differs = !tree.Equal(first.switchedOn, keepParameters(ctx, reordered).switchedOn)
	}
	if d.Instance != "" {
		o.diagnostics = withOwnErrors(o.diagnostics, d.Evaluate(ctx))
	}
	return o
}

// withOwnErrors adds the errors that show only when an instance's values are put in for the inputs that stay live.
func withOwnErrors(found []*diag.Diagnostic, evaluated *deploy.Expansion) []*diag.Diagnostic {
	reported := map[diag.Key]bool{}
	for _, d := range found {
		reported[d.Key()] = true
	}
	for _, d := range diag.Fold(evaluated.Unfolded) {
		// An input that stays live may get its value as late as the deployment.
		if d.Severity() == diag.Error && d.Code() != diag.ValueNeeded && !reported[d.Key()] {
			found = append(found, d)
		}
	}
	return found
}

// NoteSize returns a note if output of the given size is too large to deploy without a bucket.
func NoteSize(size int) []*diag.Diagnostic {
	const maxInlineBody = 51_200
	if size <= maxInlineBody {
		return nil
	}
	d := diag.Notef(diag.TemplateLarge, source.Span{}, "the output has %d bytes; above %d it has to be deployed through S3", size, maxInlineBody)
	return []*diag.Diagnostic{d.Helpf("--format json --compact gives the smallest output")}
}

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
