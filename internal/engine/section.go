package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// hostedTransforms lists the transforms that AWS runs itself.
func hostedTransforms() []string {
	return []string{
		lang.LanguageExtensions, sam.Transform, "AWS::Include", "AWS::SecretsManager-2020-07-23",
		"AWS::SecretsManager-2024-09-16", "AWS::CodeDeployBlueGreen", "AWS::ServiceCatalog",
	}
}

func isHosted(name string) bool { return strings.HasPrefix(name, "AWS::") }

// runEntry runs an entry of the Transform section on the whole template, or lets it stay.
func (r *run) runEntry(entry call, beforeExtensions bool) {
	site := tree.Root(r.Template)
	macro := r.handler(entry)
	if macro == nil {
		if r.mayStay(entry, site, beforeExtensions) {
			r.staying = append(r.staying, entry)
		} else {
			r.Template = tree.NewFailed(r.Template.Origin())
		}
		return
	}
	r.noteOrder(entry)
	result := r.invoke(macro, entry, site, r.Template)
	if result.Kind() != tree.Map && result.Kind() != tree.Failed {
		r.diags.Add(diag.Errorf(diag.MacroFailed, entry.span(), "macro %s returned %s, and an entry of Transform must return a whole template", entry.name, result.Kind()).
			AWS(diag.AWSStructure))
		result = tree.NewFailed(result.Origin())
	}
	if added := result.Get("Transform"); added != nil {
		r.diags.Add(diag.Warningf(diag.MacroCallLeft, entry.span(), "macro %s returned a Transform section, which CloudFormation does not run", entry.name))
		result = result.With("Transform", nil)
	}
	r.Template = result
}

// noteOrder says so if an entry runs although one that is listed before it could not.
func (r *run) noteOrder(entry call) {
	if len(r.staying) == 0 {
		return
	}
	earlier := r.staying[0]
	hasLoop := lang.HasLoop(r.Template.Get("Resources"))
	if earlier.name == sam.Transform && entry.name == lang.LanguageExtensions && hasLoop && r.Keeper == nil {
		r.diags.Add(diag.Warningf(diag.TransformOrder, earlier.span(), "%s is listed first, so it would meet a loop in Resources, which it refuses", sam.Transform).
			Helpf("list %s before it", lang.LanguageExtensions).Blocking(true).AWS(diag.AWSResourcesNotObjects))
		return
	}
	r.diags.Add(diag.Notef(diag.TransformOrder, earlier.span(), "%s is listed before %s but did not run, so the output has them in the other order", earlier.name, entry.name))
}

// restoreTransformSection puts the entries that did not run back where the section was.
func (r *run) restoreTransformSection() {
	if len(r.staying) == 0 || r.Template.Kind() != tree.Map {
		return
	}
	root := r.document.Root
	section := root.Get("Transform")
	if section.Kind() == tree.List {
		var entries []*tree.Node
		for _, entry := range r.staying {
			entries = append(entries, entry.Written)
		}
		section = tree.NewList(entries, section.Origin())
	}
	next := ""
	for _, member := range slices.Backward(root.Members()) {
		if member.Name() == "Transform" {
			break
		}
		if r.Template.Get(member.Name()) != nil {
			next = member.Name()
		}
	}
	r.Template = r.Template.WithBefore(next, "Transform", section)
}

// PendingMacro returns the name of a macro that did not run and may change anything in the template, or "".
func (r *Result) PendingMacro() (name string) {
	for _, call := range lang.Calls(r.Template.Get("Transform")) {
		// AWS's other transforms change only their own resources.
		own := call.Name.Text()
		if own != sam.Transform && own != "AWS::CodeDeployBlueGreen" && !strings.HasPrefix(own, "AWS::SecretsManager-") {
			name = cmp.Or(own, name)
		}
	}
	if name == "" && lang.IsUnfinished(r.Template) && len(r.Pending) > 0 {
		return r.Pending[len(r.Pending)-1]
	}
	return name
}
