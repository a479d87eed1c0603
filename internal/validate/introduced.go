package validate

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// Introduced returns the errors and possible errors that a new version of a deployment has for some allowed inputs,
// and that the old one lacks. Each side is the expansion of the defaults with its nested stacks and its macro calls.
// Before may be nil.
func Introduced(ctx context.Context, before, after *deploy.Expansion, calls [2]*deploy.Calls) []*diag.Diagnostic {
	var selected *selection
	if !isEdited(before, after) {
		selected = newSelection()
		selected.addEdited(before, after)
	} else if types := typesOfLocalEdits(before, after); types != nil {
		selected = newSelection()
		selected.addTypes(after, types)
	}
	faultsOf := func(x *deploy.Expansion, calls *deploy.Calls) (errors, possible []*diag.Diagnostic, v *survey) {
		first, v := (&survey{ctx: ctx, deployment: x.Deployment, calls: calls}).run(x, selected)
		for _, d := range Findings(v.findings(first)) {
			switch {
			case d.Code() == diag.ParameterUnknown: // a flag may be meant for the other side, or for another template
			case d.Severity() == diag.Error:
				errors = append(errors, d)
			case d.IsPossibleError() && before != nil: // nobody has deployed a new stack with such inputs
				possible = append(possible, d)
			}
		}
		return errors, possible, v
	}
	errors, possible, v := faultsOf(after, calls[1])
	if len(errors)+len(possible) > 0 && before != nil {
		oldErrors, oldPossible, _ := faultsOf(before, calls[0])
		errors, possible = diag.Without(errors, oldErrors), diag.AtOtherPlaces(possible, append(oldErrors, oldPossible...))
	}
	return diag.Fold(slices.DeleteFunc(append(errors, v.mergeBlanks(possible)...), after.Deployment.Ignores))
}

// isEdited reports whether a stack's own files or values differ between the sides.
func isEdited(before, after *deploy.Expansion) bool {
	return !deploy.SameFiles(before, after) ||
		!params.SameInputs(&before.Deployment.Settings.Inputs, &after.Deployment.Settings.Inputs)
}

// typesOfLocalEdits returns the types of the edited resources, if the change only edits values in their properties.
// Any new error is then in a resource of those types, since only such a one can have the same name. Else it is nil.
func typesOfLocalEdits(before, after *deploy.Expansion) (types map[string]bool) {
	if before == nil || after == nil || before.Inlined == nil || after.Inlined == nil || after.Reads.MacrosVary ||
		len(after.Deployment.Settings.Macros) > 0 || after.Deployment.Source.MayNest() ||
		after.Template.Size() > mayBeNearQuota ||
		!params.SameInputs(&before.Deployment.Settings.Inputs, &after.Deployment.Settings.Inputs) ||
		!tree.Equal(before.Document.Root.Get("Transform"), after.Document.Root.Get("Transform")) ||
		!tree.Equal(before.Inlined.With("Resources", nil), after.Inlined.With("Resources", nil)) {
		return nil
	}
	types = map[string]bool{}
	isLocal := func(was, now tree.Member) bool {
		if was.Name() != now.Name() || tree.Equal(was.Value, now.Value) {
			return was.Name() == now.Name()
		}
		types[sam.MadeType(now.Value.Get("Type").Text())] = true
		isSame := func(a, b logic.Dependency) bool {
			return a.Kind == b.Kind && a.Name == b.Name && a.Attribute == b.Attribute
		}
		return was.Value.IsData() && now.Value.Get("Type").IsScalar() && !now.Value.HasFailure() &&
			tree.Equal(was.Value.With("Properties", nil), now.Value.With("Properties", nil)) &&
			slices.EqualFunc(logic.Dependencies(was.Value, false), logic.Dependencies(now.Value, false), isSame)
	}
	was, now := before.Inlined.Get("Resources"), after.Inlined.Get("Resources")
	if !slices.EqualFunc(was.Members(), now.Members(), isLocal) {
		return nil
	}
	return types
}

// mayBeNearQuota is the size of a template from which a longer value may take it past the quota of 1 MB.
const mayBeNearQuota = 500_000

// addEdited selects, within a stack that is the same on both sides, the nested stacks that may differ and
// the entries that read them.
func (s *selection) addEdited(before, after *deploy.Expansion) {
	nesting, edited := after.Deployment.Nesting, map[string]bool{}
	hasNamedValues := map[string]bool{}
	for _, c := range after.Candidates() {
		hasNamedValues[c.Parameter.Input] = true
	}
	for _, resource := range after.Template.Get("Resources").Members() {
		if deploy.TemplateProperty(resource.Value) == "" {
			continue
		}
		// A stack that the defaults do not deploy may be deployed for other inputs.
		was, now := before.Child(resource.Name()), after.Child(resource.Name())
		if mayChooseTemplate(after, resource, hasNamedValues) {
			edited[resource.Name()] = true
		} else if !isEdited(was, now) {
			s.addEdited(was, now)
		} else if types := typesOfLocalEdits(was, now); types != nil && isAlwaysDeployed(now) {
			s.addTypes(now, types)
		} else {
			edited[resource.Name()] = true
		}
	}
	for _, section := range []string{"Resources", "Outputs"} {
		for _, entry := range after.Template.Get(section).Members() {
			if len(edited) > 0 && (section == "Resources" && edited[entry.Name()] || readsAny(entry.Value, edited)) {
				s.add(place{nesting, section, entry.Name()})
			}
		}
	}
}

// mayChooseTemplate reports whether other inputs may give a nested stack another template, which may be edited.
func mayChooseTemplate(x *deploy.Expansion, resource tree.Member, hasNamedValues map[string]bool) bool {
	return slices.ContainsFunc(x.ReadsOf("Resources", resource.Key).Body, func(read eval.Read) bool {
		p := read.Parameter
		return read.Part == deploy.TemplateProperty(resource.Value) &&
			(p == nil || read.Decides || p.Allowed() != nil || hasNamedValues[p.Input])
	})
}

func isAlwaysDeployed(x *deploy.Expansion) bool {
	decides := func(read eval.Read) bool { return read.Parameter == nil || read.Decides }
	return !slices.ContainsFunc(x.DeployingReads(), decides)
}

// addTypes selects the resources of a stack that have one of some types.
func (s *selection) addTypes(x *deploy.Expansion, types map[string]bool) {
	for _, resource := range x.Template.Get("Resources").Members() {
		if types[sam.MadeType(resource.Value.Get("Type").Text())] {
			s.add(place{x.Deployment.Nesting, "Resources", resource.Name()})
		}
	}
}

func readsAny(n *tree.Node, resources map[string]bool) bool {
	for reference := range n.AllReferences() {
		if resources[reference.Name] && strings.HasPrefix(reference.Attribute, deploy.OutputPrefix) {
			return true
		}
	}
	return false
}
