package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file finds the entries into which a change may have brought a fault.

// scopeOfEdits returns what must be checked to find the new faults.
func scopeOfEdits(before, after *deploy.Expansion) scope {
	types := typesOfLocalEdits(before, after)
	if types == nil {
		return scope{}
	}
	s := scope{selection: newSelection()}
	if hasEditedChild := s.addEdited(before, after, types); !hasEditedChild {
		return s
	} else if !deploy.SameFiles(before, after) {
		return scope{}
	}
	// The other entry of a name conflict may be in any stack of the application.
	renamed := renamedTypes(before, after)
	for _, stack := range after.Family() {
		s.addTypes(stack, renamed)
	}
	s.byDefaults = func(d *diag.Diagnostic) bool { return d.Code() == diag.NameConflict }
	return s
}

// renamedTypes returns the type of each resource whose physical name is new or edited, in any nested stack.
func renamedTypes(before, after *deploy.Expansion) map[string]bool {
	types := map[string]bool{}
	for _, stack := range after.Family() {
		old := before
		for _, id := range stack.Deployment.Path() {
			if old != nil {
				old = old.Child(id)
			}
		}
		if deploy.SameFiles(old, stack) {
			continue
		}
		was := &tree.Index{}
		if old != nil {
			was = tree.NewIndex(old.Processed.Get("Resources"))
		}
		for _, resource := range stack.Processed.Get("Resources").Members() {
			if !hasSameName(was.Get(resource.Name()), resource.Value) {
				types[sam.MadeType(resource.Value.Get("Type").Text())] = true
			}
		}
	}
	return types
}

// typesOfLocalEdits returns the types of the edited resources, if the change only edits values in their properties.
// Any new error is then in a resource of those types, since only such a one can have the same name. Else it is nil.
func typesOfLocalEdits(before, after *deploy.Expansion) (types map[string]bool) {
	if before == nil || after == nil ||
		!params.SameInputs(&before.Deployment.Settings.Inputs, &after.Deployment.Settings.Inputs) {
		return nil
	} else if deploy.SameFiles(before, after) {
		return map[string]bool{}
	}
	if before.Inlined == nil || after.Inlined == nil || after.Reads.MacrosVary ||
		len(after.Deployment.Settings.Macros) > 0 || after.Template.Size() > mayBeNearQuota ||
		!tree.Equal(before.Document.Root.Get("Transform"), after.Document.Root.Get("Transform")) ||
		!tree.Equal(before.Inlined.With("Resources", nil), after.Inlined.With("Resources", nil)) {
		return nil
	}
	types = map[string]bool{}
	hasRelatives := after.Deployment.Parent != nil || after.Deployment.Source.MayNest()
	isLocal := func(was, now tree.Member) bool {
		if was.Name() != now.Name() || tree.Equal(was.Value, now.Value) {
			return was.Name() == now.Name()
		}
		types[sam.MadeType(now.Value.Get("Type").Text())] = true
		isSame := func(a, b logic.Dependency) bool {
			return a.Kind == b.Kind && a.Name == b.Name && a.Attribute == b.Attribute
		}
		return was.Value.IsData() && now.Value.Get("Type").IsScalar() && !now.Value.HasFailure() &&
			!deploy.HasTemplate(now) && (!hasRelatives || hasSameName(was.Value, now.Value)) &&
			tree.Equal(was.Value.With("Properties", nil), now.Value.With("Properties", nil)) &&
			slices.EqualFunc(logic.Dependencies(was.Value, false), logic.Dependencies(now.Value, false), isSame)
	}
	was, now := before.Inlined.Get("Resources"), after.Inlined.Get("Resources")
	if !slices.EqualFunc(was.Members(), now.Members(), isLocal) {
		return nil
	}
	return types
}

// hasSameName reports whether two versions of a resource are sure to take the same physical name, or none.
// Otherwise the new one may conflict with a resource of another stack.
func hasSameName(was, now *tree.Node) bool {
	old, current, t := was.Get("Properties"), now.Get("Properties"), schema.Lookup(now.Get("Type").Text())
	differs := func(path string) bool {
		property, _, _ := strings.Cut(path, ".")
		return !tree.Equal(old.Get(property), current.Get(property))
	}
	return !old.IsFunction() && !current.IsFunction() &&
		(t == nil || !slices.ContainsFunc(slices.Concat(t.Naming.Properties, t.Naming.Qualifiers), differs))
}

// mayBeNearQuota is the size of a template from which a longer value may take it past the quota of 1 MB.
const mayBeNearQuota = 500_000

// addEdited selects, within a stack that has only local edits to some types, the resources of those types,
// the nested stacks that may differ, and the entries that read them. It reports whether there are such stacks.
func (s *selection) addEdited(before, after *deploy.Expansion, types map[string]bool) (hasEditedChild bool) {
	nesting, edited := after.Deployment.Nesting, map[string]bool{}
	s.addTypes(after, types)
	hasNamedValues := map[string]bool{}
	for _, c := range after.Candidates() {
		hasNamedValues[c.Parameter.Input] = true
	}
	for _, resource := range after.Template.Get("Resources").Members() {
		if !deploy.HasTemplate(resource) {
			continue
		}
		// A stack that the defaults do not deploy may be deployed for other inputs.
		was, now := before.Child(resource.Name()), after.Child(resource.Name())
		if types := typesOfLocalEdits(was, now); types != nil && (len(types) == 0 || isAlwaysDeployed(now)) &&
			!mayChooseTemplate(after, resource, hasNamedValues) {
			hasEditedChild = s.addEdited(was, now, types) || hasEditedChild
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
	return hasEditedChild || len(edited) > 0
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
