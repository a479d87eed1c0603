package validate

import (
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

func (s *stack) checkMapping(mapping tree.Cursor) {
	if !s.isMappingLevel(mapping) {
		return
	}
	for group := range members(mapping) {
		if !s.isMappingLevel(group) {
			continue
		}
		if key := group.Key.Text(); !tree.IsName(key, ".-") {
			s.report(diag.Errorf(diag.MappingInvalid, group.Key.Span(), "the mapping key %s may have only letters, digits, dots and hyphens", diag.Quote(key)).At(group).
				AWS(diag.AWSMappingTopKey, key))
		}
		for at := range members(group) {
			s.checkMappingAttribute(at)
		}
	}
}

func (s *stack) isMappingLevel(at tree.Cursor) bool {
	switch n := at.Node; {
	case n.Kind() == tree.Null || lang.IsUnfinished(n):
	case !n.IsData():
		s.report(diag.Errorf(diag.MappingInvalid, at.Key.Span(), "%s must be a map, not %s: a mapping has two levels of keys", diag.Quote(at.Key.Text()), n.Describe()).
			AWS(diag.AWSMappingNotMap, at.Key.Text()).At(at))
	default:
		return true
	}
	return false
}

func (s *stack) checkMappingAttribute(at tree.Cursor) {
	if key := at.Key.Text(); !tree.IsAlphanumeric(key) || len(key) > lang.MaxNameLength {
		s.report(diag.Errorf(diag.MappingInvalid, at.Key.Span(), "the second-level mapping key %s must be 1 to %d letters and digits", diag.Quote(key), lang.MaxNameLength).At(at).
			AWS(diag.AWSMappingSecondKey, key))
	}
	if at.Node.Kind() == tree.Map && !lang.IsUnfinished(at.Node) {
		s.report(diag.Errorf(diag.MappingInvalid, at.Node.Span(), "a mapping holds strings and lists, and this is %s", at.Node.Describe()).
			AWS(diag.AWSMappingValue).At(at))
	}
}
