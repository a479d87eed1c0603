package diff

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// compareTransforms compares the Transform sections. The work of an entry that has run shows in the other
// sections, so only its place among the entries of both sides counts, unless a side needs it and lacks it.
func (c *comparison) compareTransforms() *entry {
	was, now := c.old.transformCounts(), c.new.transformCounts()
	lack := c.new.lackOfExtensions()
	isLacking := lack != nil || c.old.lackOfExtensions() != nil
	matters := func(name string) bool {
		return was[name] == now[name] || name == lang.LanguageExtensions && isLacking
	}
	e := &entry{Change: Change{Section: transform}, old: c.old.transforms(matters), new: c.new.transforms(matters)}
	if e.old.Value != nil || e.new.Value != nil {
		c.compare(e)
	}
	if e.Action != "" && lack != nil {
		e.add(Detail{Cause: lack.Message(), Span: lack.Span()})
	}
	return e
}

func (v *version) transformCounts() map[string]int {
	counts := map[string]int{}
	for _, call := range lang.Calls(v.written.Get(transform)) {
		counts[call.Name.Text()]++
	}
	return counts
}

// transforms returns the section as a list: the entries that have not run, and the names of the others that matter.
func (v *version) transforms(matters func(name string) bool) tree.Member {
	section := v.written.Member(transform)
	var entries []*tree.Node
	for _, call := range lang.Calls(section.Value) {
		if name := cmp.Or(call.Name, call.Written); name.Text() != lang.LanguageExtensions && slices.Contains(v.pending, name.Text()) {
			entries = append(entries, call.Written)
		} else if matters(name.Text()) {
			entries = append(entries, name)
		}
	}
	if entries == nil {
		return tree.Member{}
	}
	return tree.Member{Key: section.Key, Value: tree.NewList(entries, section.Value.Origin())}
}

// lackOfExtensions returns the warning that the template needs AWS::LanguageExtensions, or needs it sooner, or nil.
func (v *version) lackOfExtensions() *diag.Diagnostic {
	for _, d := range v.diagnostics {
		if d.Code() == diag.TransformMissing || d.Code() == diag.TransformOrder && d.StopsDeployment() {
			return d
		}
	}
	return nil
}
