package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema/check"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// isServerless reports whether SAM has yet to replace a resource.
func (s *stack) isServerless(r *resource) bool {
	return r != nil && s.pending.serverless && strings.HasPrefix(r.typeName, sam.TypePrefix)
}

// willExist reports whether SAM or a module may make a resource of the given name.
func (s *stack) willExist(name string) bool {
	if s.pending.serverless && sam.IsSharedID(name) {
		return true
	}
	for end := 1; end < min(len(name), lang.MaxNameLength); end++ {
		r := s.byID[name[:end]]
		if r != nil && (strings.HasSuffix(r.typeName, "::MODULE") || s.isServerless(r) && r.generates(name[end:])) {
			return true
		}
	}
	return false
}

// generates reports whether SAM may make, of this resource, one whose logical id goes on with suffix.
func (r *resource) generates(suffix string) bool {
	startsWithKey := func(in *tree.Node) bool {
		return lang.IsUnfinished(in) || slices.ContainsFunc(in.Members(), func(m tree.Member) bool { return strings.HasPrefix(suffix, m.Name()) })
	}
	if strings.HasPrefix(suffix, ".") || startsWithKey(r.Node.Get("Connectors")) {
		return true
	}
	switch strings.TrimPrefix(r.typeName, sam.TypePrefix) {
	case "Function", "StateMachine":
		properties := r.Node.Get("Properties")
		return suffix == "Role" || suffix == "DeploymentGroup" || lang.IsUnfinished(properties) || startsWithKey(properties.Get("Events")) ||
			hasAnyPrefix(suffix, "Version", "Alias", "Url", "URL", "EventInvokeConfig")
	case "Api", "HttpApi":
		return hasAnyPrefix(suffix, "Deployment", "Stage", "UsagePlan", "ApiKey") ||
			strings.HasSuffix(suffix, "Stage") || strings.HasSuffix(suffix, "Mapping") || strings.HasSuffix(suffix, "Permission")
	case "LayerVersion":
		return len(suffix) == 10 && strings.Trim(suffix, "0123456789abcdef") == ""
	case "SimpleTable", "Application":
		return false
	}
	return true
}

// holdsUp reports whether a reference at the given path makes this very resource wait. SAM moves much
// of what its resources say, such as a function's events, into others.
func (s *stack) holdsUp(r *resource, path tree.Path) bool {
	switch {
	case len(path) < 3 || path[2].Key == "DependsOn":
		return true
	case strings.HasSuffix(r.typeName, "::MODULE"):
		return false
	case !strings.HasPrefix(r.typeName, sam.TypePrefix):
		return true
	}
	return len(path) > 3 && r.typeName == sam.TypePrefix+"Function" &&
		slices.Contains([]string{"Environment", "FunctionName", "Layers", "Role", "VpcConfig"}, path[3].Key)
}

// checkServerless reports the misspelt type or properties of a SAM resource. SAM keeps growing, so other unknown names pass.
func (s *stack) checkServerless(r *resource) {
	kinds := sam.Kinds()
	kind := strings.TrimPrefix(r.typeName, sam.TypePrefix)
	if !slices.Contains(kinds, kind) {
		at, _ := r.Step(tree.Key("Type"))
		d := diag.Warningf(diag.ResourceTypeUnknown, at.Node.Span(), "unknown resource type %s", diag.Quote(r.typeName)).At(at)
		if meant := check.Misspelt(kind, kinds); meant != "" {
			d = d.DidYouMean(sam.TypePrefix+meant, source.Span{}).AsError()
		}
		s.report(d)
		return
	}
	known := sam.Properties(kind)
	properties, found := r.Step(tree.Key("Properties"))
	if !found {
		return
	}
	for at := range members(properties) {
		name := at.Key.Text()
		if slices.Contains(known, name) {
			continue
		}
		if meant := check.Misspelt(name, known); meant != "" {
			s.report(diag.Errorf(diag.PropertyUnknown, at.Key.Span(), "%s has no property %s", r.typeName, diag.Quote(name)).DidYouMean(meant, source.Span{}).At(at))
		}
	}
}
