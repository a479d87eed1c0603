package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/tree"
)

const formatVersion = "2010-09-09"

// checkLayout checks the sections, and the names and keys of their entries.
func (s *stack) checkLayout() {
	s.checkSections()
	for at := range entries(s.Processed, "Parameters") {
		s.checkID(at, "Parameter")
		s.checkParameter(at)
	}
	for at := range entries(s.Processed, "Mappings") {
		s.checkID(at, "Mapping")
		s.checkMapping(at)
	}
	for at := range entries(s.Processed, "Conditions") {
		if !tree.IsName(at.Key.Text(), "&_") {
			d := diag.Warningf(diag.LogicalID, at.Key.Span(), "the name of condition %s is documented to have only letters and digits", diag.Quote(at.Key.Text()))
			s.report(d.At(at))
		}
	}
	for _, r := range s.resources {
		s.checkID(r.Cursor, "Resource")
		s.checkResource(r)
	}
	for at := range entries(s.Template, "Outputs") {
		s.checkID(at, "Output")
		s.checkOutput(at)
	}
}

func (s *stack) checkSections() {
	sections := lang.SectionNames()
	hasTypo := false
	for at := range members(tree.Root(s.Processed)) {
		switch name, n := at.Key.Text(), at.Node; {
		case name == "Globals" && !s.pending.serverless:
			s.report(diag.Errorf(diag.KeyUnknown, at.Key.Span(), "Globals is a section only with the transform %s", sam.Transform).
				AWS(diag.AWSInvalidSection, name).At(at))
		case !slices.Contains(sections, name):
			s.report(unknownKey(at, "a template", sections).AWS(diag.AWSInvalidSection, name))
			hasTypo = hasTypo || diag.Closest(name, slices.Values(sections)) == "Resources"
		case n.Kind() == tree.Null || lang.IsUnfinished(n):
		case name == "AWSTemplateFormatVersion" && n.Text() != formatVersion:
			s.report(diag.Errorf(diag.SectionInvalid, n.Span(), "%s must be %s, its only version", name, formatVersion).At(at))
		case name == "Description":
			s.checkDescription(at, diag.SectionInvalid, 1024, len(n.Text()), "byte")
		case lang.SectionNamed(name).IsMap && name != "Parameters" && !n.IsData():
			s.report(diag.Errorf(diag.SectionInvalid, at.Key.Span(), "%s must be a map, not %s", name, n.Describe()).At(at))
		}
	}
	resources := s.Template.Member("Resources")
	if resources.Value.Len() == 0 && resources.Value.Kind() != tree.Failed && !hasTypo && !s.pending.names {
		at := s.Document.File.Span(0, 0)
		if resources.Key != nil {
			at = resources.Key.Span()
		}
		s.report(diag.Errorf(diag.SectionInvalid, at, "the template has no resources").AWS(diag.AWSNoResources))
	}
}

func (s *stack) checkDescription(at tree.Cursor, code diag.Code, most, length int, unit string) {
	switch n := at.Node; {
	case n.Kind() == tree.Null || lang.IsUnfinished(n):
	case !n.IsScalar():
		s.report(diag.Errorf(code, n.Span(), "Description must be a string, not %s", n.Describe()).At(at))
	case length > most:
		s.report(diag.Errorf(diag.Quota, at.Key.Span(), "the Description has %s, and the quota is %d", diag.Count(length, unit), most).At(at))
	}
}

// unknownKey returns the error for a member whose key is not among those that its owner may have.
func unknownKey(at tree.Cursor, owner string, known []string) *diag.Diagnostic {
	return diag.Errorf(diag.KeyUnknown, at.Key.Span(), "%s cannot have the key %s", owner, diag.Quote(at.Key.Text())).
		Helpf("it may have %s", diag.List(known, "and")).
		Suggesting(at.Key.Text(), known).At(at)
}

// checkKeys reports the keys of a map that are not known.
func checkKeys(report func(*diag.Diagnostic), at tree.Cursor, owner string, known ...string) {
	for _, member := range at.Node.Members() {
		if !slices.Contains(known, member.Name()) && !lang.IsUnfinished(at.Node) {
			report(unknownKey(at.Into(member), owner, known))
		}
	}
}

// lacks reports whether a map is without a key, other than by a typo that is reported as such.
func lacks(n *tree.Node, key string) bool {
	return n.Get(key) == nil && !lang.IsUnfinished(n) && diag.Closest(key, n.Keys()) == ""
}

// checkID checks the key of an entry, whose kind is capitalised as in CloudFormation's message.
func (s *stack) checkID(at tree.Cursor, kind string) {
	id := at.Key.Text()
	switch {
	case !tree.IsAlphanumeric(id):
		d := diag.Errorf(diag.LogicalID, at.Key.Span(), "the logical id %s may have only letters and digits", diag.Quote(id)).At(at)
		if kind == "Resource" || kind == "Parameter" {
			d = d.AWS(diag.AWSNameNotAlphanumeric, kind, id)
		}
		if at.Loop != nil {
			d = d.Helpf("write &{%s} in the key, which leaves the other characters out", at.Loop.Identifier)
		}
		s.report(d)
	case len(id) > lang.MaxNameLength:
		s.report(diag.Errorf(diag.LogicalID, at.Key.Span(), "this logical id has %d characters, and the quota is %d", len(id), lang.MaxNameLength).At(at))
	}
}

func (s *stack) checkResource(r *resource) {
	if p := s.Parameters.Lookup(r.id()); p != nil && !p.IsPseudo() {
		s.report(diag.Errorf(diag.LogicalID, r.Key.Span(), "a resource and a parameter are both named %s", r.id()).
			See(p.Declaration.Key.Span(), "the parameter").At(r.Cursor))
	}
	if lang.IsUnfinished(r.Node) {
		return
	}
	attributes := slices.Concat([]string{"Type", "Properties", "Metadata"}, lang.ResourceControls)
	for at := range members(r.Cursor) {
		switch name := at.Key.Text(); {
		case name == "Description" || name == "Version": // undocumented, but accepted
		case s.pending.serverless && (name == "Connectors" || name == "IgnoreGlobals"):
		case !slices.Contains(attributes, name):
			d := unknownKey(at, "a resource", attributes).AWS(diag.AWSInvalidAttribute, name)
			if r.schema != nil && r.schema.Properties.Index(name) >= 0 {
				d = d.Helpf("%s belongs within Properties", name)
			}
			s.report(d)
		case name == "CreationPolicy":
			s.checkPolicy(at, "AutoScalingCreationPolicy", "ResourceSignal", "StartFleet")
		case name == "UpdatePolicy":
			s.checkPolicy(at, "AutoScalingReplacingUpdate", "AutoScalingRollingUpdate", "AutoScalingScheduledAction", "AutoScalingInstanceRefresh",
				"CodeDeployLambdaAliasUpdate", "EnableVersionUpgrade", "UseOnlineResharding", "StopBeforeUpdate", "StartAfterUpdate")
		}
	}
	s.checkType(r)
}

func (s *stack) checkType(r *resource) {
	switch at, found := r.Step(tree.Key("Type")); {
	case lacks(r.Node, "Type"):
		s.report(diag.Errorf(diag.ResourceInvalid, r.Key.Span(), "resource %s has no Type", r.id()).At(r.Cursor).
			AWS(diag.AWSTypeMissing, r.id()))
	case !found || lang.IsUnfinished(at.Node):
	case at.Node.Kind() != tree.String:
		s.report(typeIsNoString(at))
	case strings.HasPrefix(r.typeName, sam.TypePrefix) && !s.pending.serverless && s.pending.macro == "":
		s.report(diag.Errorf(diag.TransformMissing, at.Node.Span(), "%s needs the %s transform, which the template does not declare", r.typeName, sam.Transform).At(at))
	}
}

func typeIsNoString(at tree.Cursor) *diag.Diagnostic {
	return diag.Errorf(diag.ResourceInvalid, at.Node.Span(), "the Type of a resource must be a plain string, not %s", at.Node.Describe()).At(at).
		AWS(diag.AWSTypeNotString, at.Path[1].Key)
}

// checkPolicy checks a CreationPolicy or an UpdatePolicy. AWS adds to their keys, so only a near miss is reported.
func (s *stack) checkPolicy(at tree.Cursor, known ...string) {
	if at.Node.IsScalar() || at.Node.Kind() == tree.List {
		s.report(diag.Errorf(diag.ResourceInvalid, at.Node.Span(), "%s must be a map, not %s", at.Key.Text(), at.Node.Describe()).At(at))
	}
	for member := range members(at) {
		if name := member.Key.Text(); !slices.Contains(known, name) && check.Misspelt(name, known) != "" {
			s.report(unknownKey(member, at.Key.Text(), known))
		}
	}
}
