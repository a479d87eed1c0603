package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/tree"
)

// checkLayout checks the sections, and the names and keys of their entries.
func (s *stack) checkLayout() {
	if s.only == nil {
		s.checkSections()
	}
	for at := range s.wanted(s.Processed, "Parameters") {
		s.checkID(at, "Parameter")
		s.checkParameter(at)
	}
	for at := range s.wanted(s.Processed, "Mappings") {
		s.checkID(at, "Mapping")
		s.checkMapping(at)
	}
	for at := range s.wanted(s.Processed, "Conditions") {
		if name := at.Key.Text(); !tree.IsName(name, "&_") {
			s.report(errorAt(at, at.Key, diag.LogicalID,
				"the name of condition %s is documented to have only letters and digits", diag.Quote(name)).AsWarning())
		}
	}
	for _, r := range s.resources {
		s.checkID(r.Cursor, "Resource")
		s.checkResource(r)
	}
	for at := range s.wanted(s.Template, "Outputs") {
		s.checkID(at, "Output")
		s.checkOutput(at)
	}
}

// isSkipped reports whether a value is missing, null or unfinished. Other checks report those.
func isSkipped(n *tree.Node) bool { return n.Kind() == tree.Null || lang.IsUnfinished(n) }

func (s *stack) checkSections() {
	const formatVersion = "2010-09-09"
	sections, hasTypo := lang.SectionNames(), false
	for at := range members(tree.Root(s.Processed)) {
		switch name, n := at.Key.Text(), at.Node; {
		case name == "Globals" && !s.hasSAM:
			d := errorAt(at, at.Key, diag.KeyUnknown, "Globals is a section only with the transform %s", sam.Transform)
			s.report(d.AWS(diag.AWSInvalidSection, name))
		case !lang.IsSection(name):
			s.report(unknownKey(at, "a template", sections).AWS(diag.AWSInvalidSection, name))
			hasTypo = hasTypo || diag.Closest(name, slices.Values(sections)) == "Resources"
		case isSkipped(n):
		case name == "AWSTemplateFormatVersion" && n.Text() != formatVersion:
			s.errorf(at, n, diag.SectionInvalid, "%s must be %s, its only version", name, formatVersion)
		case name == "Description":
			s.checkDescription(at, diag.SectionInvalid, 1024, len(n.Text()), "byte")
		case lang.SectionNamed(name).IsMap && name != "Parameters" && !n.IsData():
			s.errorf(at, at.Key, diag.SectionInvalid, "%s must be a map, not %s", name, n.Describe())
		}
	}
	if resources := s.Template.Member("Resources"); resources.Value.Len() == 0 && !hasTypo && !s.mayLackNames {
		at := s.Document.File.Span(0, 0)
		if resources.Key != nil {
			at = resources.Key.Span()
		}
		s.report(diag.Errorf(diag.SectionInvalid, at, "the template has no resources").AWS(diag.AWSNoResources))
	}
}

func (s *stack) checkDescription(at tree.Cursor, code diag.Code, quota, size int, unit string) {
	if !at.Node.IsScalar() && !isSkipped(at.Node) {
		s.errorf(at, at.Node, code, "Description must be a string, not %s", at.Node.Describe())
	} else if size > quota {
		s.errorf(at, at.Key, diag.Quota, "the Description has %s, and the quota is %d", diag.Count(size, unit), quota)
	}
}

// unknownKey returns the error for a member whose key is not among those that its owner may have.
func unknownKey(at tree.Cursor, owner string, known []string) *diag.Diagnostic {
	return errorAt(at, at.Key, diag.KeyUnknown, "%s cannot have the key %s", owner, diag.Quote(at.Key.Text())).
		Helpf("it may have %s", diag.List(known, "and")).Suggesting(at.Key.Text(), known)
}

// checkKeys reports the keys of a map that are not known.
func checkKeys(report func(*diag.Diagnostic), at tree.Cursor, owner string, known ...string) {
	for _, member := range at.Node.Members() {
		if !slices.Contains(known, member.Name()) && !lang.IsUnfinished(at.Node) {
			report(unknownKey(at.Into(member), owner, known))
		}
	}
}

// lacks reports whether a map has no such key. A misspelt key counts as present, because it has its own error.
func lacks(n *tree.Node, key string) bool {
	return n.Get(key) == nil && !lang.IsUnfinished(n) && diag.Closest(key, n.Keys()) == ""
}

// checkID checks the key of an entry. The kind is capitalised as in CloudFormation's message.
func (s *stack) checkID(at tree.Cursor, kind string) {
	switch id := at.Key.Text(); {
	case !tree.IsAlphanumeric(id):
		d := errorAt(at, at.Key, diag.LogicalID, "the logical id %s may have only letters and digits", diag.Quote(id))
		if kind == "Resource" || kind == "Parameter" {
			d = d.AWS(diag.AWSNameNotAlphanumeric, kind, id)
		}
		if at.Loop != nil {
			d = d.Helpf("write &{%s} in the key, which leaves the other characters out", at.Loop.Identifier)
		}
		s.report(d)
	case len(id) > maxName:
		s.errorf(at, at.Key, diag.LogicalID, "this logical id has %d characters, and the quota is %d", len(id), maxName)
	}
}

func (s *stack) checkMapping(mapping tree.Cursor) {
	if !s.checkMappingLevel(mapping) {
		return
	}
	for group := range members(mapping) {
		if !s.checkMappingLevel(group) {
			continue
		}
		if key := group.Key.Text(); !tree.IsName(key, ".-") {
			d := errorAt(group, group.Key, diag.MappingInvalid,
				"the mapping key %s may have only letters, digits, dots and hyphens", diag.Quote(key))
			s.report(d.AWS(diag.AWSMappingTopKey, key))
		}
		for at := range members(group) {
			s.checkMappingAttribute(at)
		}
	}
}

// checkMappingLevel checks that a level of a mapping is a map, and reports whether its members can be checked.
func (s *stack) checkMappingLevel(at tree.Cursor) bool {
	if key, n := at.Key.Text(), at.Node; !n.IsData() && !isSkipped(n) {
		s.report(errorAt(at, at.Key, diag.MappingInvalid, "%s must be a map, not %s: a mapping has two levels of keys",
			diag.Quote(key), n.Describe()).AWS(diag.AWSMappingNotMap, key))
	}
	return at.Node.IsData() && !isSkipped(at.Node)
}

func (s *stack) checkMappingAttribute(at tree.Cursor) {
	if key := at.Key.Text(); !tree.IsAlphanumeric(key) || len(key) > maxName {
		d := errorAt(at, at.Key, diag.MappingInvalid,
			"the second-level mapping key %s must be 1 to %d letters and digits", diag.Quote(key), maxName)
		s.report(d.AWS(diag.AWSMappingSecondKey, key))
	}
	if n := at.Node; n.Kind() == tree.Map && !lang.IsUnfinished(n) {
		d := errorAt(at, n, diag.MappingInvalid, "a mapping holds strings and lists, and this is %s", n.Describe())
		s.report(d.AWS(diag.AWSMappingValue))
	}
}

func (s *stack) checkResource(r *resource) {
	if p := s.Parameters.Lookup(r.id); p != nil && !p.IsPseudo() {
		d := errorAt(r.Cursor, r.Key, diag.LogicalID, "a resource and a parameter are both named %s", r.id)
		s.report(d.See(p.Declaration.Key.Span(), "the parameter"))
	}
	if lang.IsUnfinished(r.Node) {
		return
	}
	for _, member := range r.Node.Members() {
		switch name := member.Name(); {
		case name == "Description" || name == "Version": // undocumented, but accepted
		case name == "Controls" && r.typeName == "AWS::Config::ConfigRule": // as in AWS's own conformance packs
		case strings.HasPrefix(name, "Fn::"): // which is reported as a function with siblings
		case s.hasSAM && (name == "Connectors" || name == "IgnoreGlobals"):
		case !slices.Contains(lang.ResourceAttributes, name):
			d := unknownKey(get(r.Cursor, name), "a resource", lang.ResourceAttributes)
			d = d.AWS(diag.AWSInvalidAttribute, name)
			if r.schema != nil && r.schema.Properties.Index(name) >= 0 {
				d = d.Helpf("%s belongs within Properties", name)
			}
			s.report(d)
		case name == "CreationPolicy":
			s.checkPolicy(get(r.Cursor, name), "AutoScalingCreationPolicy", "ResourceSignal", "StartFleet")
		case name == "UpdatePolicy":
			s.checkPolicy(get(r.Cursor, name), "AutoScalingReplacingUpdate", "AutoScalingRollingUpdate",
				"AutoScalingScheduledAction", "AutoScalingInstanceRefresh", "CodeDeployLambdaAliasUpdate",
				"EnableVersionUpgrade", "UseOnlineResharding", "StopBeforeUpdate", "StartAfterUpdate")
		}
	}
	switch kind := r.Node.Get("Type"); {
	case lacks(r.Node, "Type"):
		d := errorAt(r.Cursor, r.Key, diag.ResourceInvalid, "resource %s has no Type", r.id)
		s.report(d.AWS(diag.AWSTypeMissing, r.id))
	case kind == nil || lang.IsUnfinished(kind):
	case kind.Kind() != tree.String:
		s.reportTypeNotString(get(r.Cursor, "Type"))
	case strings.HasPrefix(r.typeName, sam.TypePrefix) && !s.hasSAM && s.macro == "":
		const format = "%s needs the %s transform, which the template does not declare"
		d := errorAt(get(r.Cursor, "Type"), kind, diag.TransformMissing, format, r.typeName, sam.Transform)
		s.report(d.AWS(diag.AWSUnrecognizedTypes, r.typeName))
	}
}

func (s *stack) reportTypeNotString(at tree.Cursor) {
	s.report(errorAt(at, at.Node, diag.ResourceInvalid, "the Type of a resource must be a plain string, not %s",
		at.Node.Describe()).AWS(diag.AWSTypeNotString, at.Path[1].Key))
}

// checkPolicy checks a CreationPolicy or an UpdatePolicy. AWS adds new keys, so only a misspelt key is reported.
func (s *stack) checkPolicy(at tree.Cursor, known ...string) {
	if at.Node.IsScalar() || at.Node.Kind() == tree.List {
		s.errorf(at, at.Node, diag.ResourceInvalid, "%s must be a map, not %s", at.Key.Text(), at.Node.Describe())
	}
	for member := range members(at) {
		if name := member.Key.Text(); !slices.Contains(known, name) && check.Misspelt(name, known) != "" {
			s.report(unknownKey(member, at.Key.Text(), known))
		}
	}
}

func (s *stack) checkOutput(at tree.Cursor) {
	if lang.IsUnfinished(at.Node) {
		return
	}
	checkKeys(s.report, at, "an output", "Value", "Description", "Export", "Condition")
	on, _ := s.solver.GuardOf(at.Node)
	if lacks(at.Node, "Value") && on != logic.False {
		d := errorAt(at, at.Key, diag.OutputInvalid, "output %s has no Value", at.Key.Text())
		if writtenAt(at.Key).Get("Value").IsFunction() {
			d = d.Rewordf("the Value of output %s gives %s, which an output cannot have", at.Key.Text(), tree.NoValue).
				Helpf("give the output a Condition, so that it exists only when it has a value")
		}
		s.report(d.AWS(diag.AWSOutputValueMissing))
	}
	s.checkIsString(get(at, "Value"), "the Value of an output")
	if description := get(at, "Description"); description.Node.IsFunction() {
		s.checkIsString(description, "the Description of an output")
	} else {
		s.checkDescription(description, diag.OutputInvalid, 1024, len(description.Node.Text()), "byte")
	}
	if export := get(at, "Export"); on != logic.False && !isSkipped(export.Node) && !export.Node.IsFunction() {
		s.checkExport(export)
		if value := get(at, "Value"); value.Node.IsFinal() && strings.TrimSpace(value.Node.AsText()) == "" {
			s.report(errorAt(value, value.Key, diag.OutputInvalid, "an output that is exported cannot be blank").
				Helpf("give the output a Condition, so that it exists only when it has a value"))
		}
	}
}

// writtenAt returns what the source has under a key, or nil.
func writtenAt(key *tree.Node) *tree.Node {
	if key.Span().File == nil {
		return nil
	}
	root, _ := key.Span().File.Tree.(*tree.Node)
	at, _ := tree.Root(root).Find(tree.PathAt(key.Span()))
	return at.Node
}

func (s *stack) checkIsString(at tree.Cursor, what string) {
	for _, outcome := range at.Node.Outcomes() {
		if got := s.mismatch(lang.String, outcome); got != "" {
			d := errorAt(at, outcome, diag.OutputInvalid, "%s must be a string, and this is %s", what, got)
			if outcome.Kind() == tree.List || s.resultOf(outcome) == lang.List {
				d = d.Helpf("make a string of it with Fn::Join")
			}
			s.report(d)
		}
	}
}

func (s *stack) checkExport(export tree.Cursor) {
	checkKeys(s.report, export, "an Export", "Name")
	if lacks(export.Node, "Name") {
		s.errorf(export, export.Key, diag.OutputInvalid, "an Export must be a map with a Name")
	}
	at := get(export, "Name")
	s.checkIsString(at, "the Name of an export")
	if id := s.firstResourceIn(at.Node); id != "" {
		s.errorf(at, at.Node, diag.OutputInvalid, "the Name of an export cannot depend on the resource %s", id)
	} else if name := at.Node.AsText(); at.Node.IsFinal() && (!tree.IsName(name, ":-") || len(name) > maxName) {
		d := errorAt(at, at.Node, diag.OutputInvalid,
			"the export name %s must be 1 to %d letters, digits, colons and hyphens", diag.Quote(name), maxName)
		s.report(d.AWS(diag.AWSExportName, at.Path[1].Key))
	}
}
