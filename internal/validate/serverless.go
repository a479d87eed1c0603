package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// isServerless reports whether SAM will replace a resource.
func (s *stack) isServerless(r *resource) bool {
	return r != nil && s.hasSAM && strings.HasPrefix(r.typeName, sam.TypePrefix)
}

// mayBeGenerated reports whether SAM or a module may generate a resource with the given logical id.
func (s *stack) mayBeGenerated(id string) bool {
	for end := 1; end < min(len(id), maxName); end++ {
		r := s.resource(id[:end])
		if r != nil && (strings.HasSuffix(r.typeName, "::MODULE") || s.hasSAM && r.generates(id[end:])) {
			return true
		}
	}
	return s.hasSAM && (sam.IsSharedID(id) || s.chosenIDs()[id])
}

// findChosenIDs returns the logical ids that a template chooses for resources that SAM will make.
func (s *stack) findChosenIDs() map[string]bool {
	ids := map[string]bool{}
	tree.Root(s.Template).Walk(func(at tree.Cursor) bool {
		if strings.HasSuffix(at.Key.Text(), "LogicalId") {
			ids[at.Node.Text()] = true
		}
		return true
	})
	return ids
}

// generates reports whether SAM may generate, from this resource, one whose logical id is its own plus the suffix.
func (r *resource) generates(suffix string) bool {
	startsWithKey := func(in *tree.Node) bool {
		return lang.IsUnfinished(in) ||
			slices.ContainsFunc(in.Members(), func(m tree.Member) bool { return strings.HasPrefix(suffix, m.Name()) })
	}
	kind, isSAM := strings.CutPrefix(r.typeName, sam.TypePrefix)
	if isSAM && strings.HasPrefix(suffix, ".") || startsWithKey(r.Node.Get("Connectors")) {
		return true
	}
	switch properties := r.Node.Get("Properties"); kind {
	case "Function", "StateMachine":
		return suffix == "Role" || suffix == "DeploymentGroup" || lang.IsUnfinished(properties) ||
			lists.HasAnyPrefix(suffix, "Version", "Alias", "Url", "URL", "EventInvokeConfig", "CognitoPermission") ||
			startsWithKey(properties.Get("Events"))
	case "Api", "HttpApi":
		return lists.HasAnyPrefix(suffix, "Deployment", "Stage", "UsagePlan", "ApiKey") ||
			strings.HasSuffix(suffix, "Stage") || strings.HasSuffix(suffix, "Mapping") ||
			strings.HasSuffix(suffix, "Permission")
	case "LayerVersion":
		return len(suffix) == 10 && strings.Trim(suffix, "0123456789abcdef") == ""
	case "SimpleTable", "Application":
		return false
	}
	return isSAM
}

// waitsFor reports whether the resource itself waits for what it refers to at a path.
// SAM moves many properties, such as a function's events, into other resources.
func (r *resource) waitsFor(path tree.Path) bool {
	switch {
	case len(path) < 3 || path[2].Key == dependsOn:
		return true
	case !strings.HasPrefix(r.typeName, sam.TypePrefix):
		return !strings.HasSuffix(r.typeName, "::MODULE")
	}
	return len(path) > 3 && r.typeName == sam.TypePrefix+"Function" &&
		path[3:4].HasKey("Environment", "FunctionName", "Layers", "Role", "VpcConfig")
}

// checkServerless reports the misspelt type or properties of a SAM resource. Other unknown names may be new in SAM.
func (s *stack) checkServerless(r *resource) {
	kind := strings.TrimPrefix(r.typeName, sam.TypePrefix)
	if kinds := sam.Kinds(); !slices.Contains(kinds, kind) {
		at := get(r.Cursor, "Type")
		d := errorAt(at, at.Node, diag.ResourceTypeUnknown, "unknown resource type %s", diag.Quote(r.typeName))
		if meant := check.Misspelt(kind, kinds); meant != "" {
			s.report(d.DidYouMean(sam.TypePrefix+meant, source.Span{}))
		} else {
			s.report(d.AsWarning())
		}
	}
	s.checkServerlessProperties(get(r.Cursor, "Properties"), kind, r.typeName)
}

// checkGlobals reports the misspelt properties that SAM would give to each resource of a kind.
func (s *stack) checkGlobals() {
	for at := range s.wanted(s.Template, "Globals") {
		if s.hasSAM {
			s.checkServerlessProperties(at, at.Key.Text(), "Globals."+at.Key.Text())
		}
	}
}

func (s *stack) checkServerlessProperties(properties tree.Cursor, kind, owner string) {
	known := sam.Properties(kind)
	for at := range members(properties) {
		if name := at.Key.Text(); !slices.Contains(known, name) && check.Misspelt(name, known) != "" {
			d := errorAt(at, at.Key, diag.PropertyUnknown, "%s has no property %s", owner, diag.Quote(name))
			s.report(d.Suggesting(name, known))
		}
	}
}
