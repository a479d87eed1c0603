package scaffold

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/macrostack"
	"github.com/cfnx/cfnx/internal/params"
)

// A template is a file that may be a stack.
type template struct {
	path   string
	source *deploy.Template
	// isUsable is false for one that is left out, whatever else is found.
	isUsable bool
	// parameters are those that it declares, and required those of them that have no default.
	parameters, required []string
	declared             *params.Set
	// name and folderName are the words that tell it from other templates. Either may be empty.
	name, folderName []string
	// parent is a template that has this one as a nested stack, or nil.
	parent *template

	values       []*values
	environments []*environment
}

// isListed reports whether the template is a stack in its own right.
func (t *template) isListed() bool { return t.isUsable && (t.parent == nil || len(t.values) > 0) }

// isFixture reports whether a file is in a folder of the kind that holds the inputs or outputs of tests and builds.
func isFixture(name string) bool {
	folders := strings.Fields("testdata test_data test-data fixtures __fixtures__ __tests__ __snapshots__ " +
		"cdk.out site-packages")
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(f string) bool {
		return slices.Contains(folders, f)
	})
}

// findTemplates reads the templates among some files, and returns the other files that may hold values.
func (s *survey) findTemplates(ctx context.Context, names []string, isVersioned func(string) bool) (others []string) {
	s.byPath = map[string]*template{}
	progress := deploy.Progress{To: s.Progress, Label: "reading"}
	isTemplate := deploy.Map(ctx, names, progress, func(name string) bool {
		return deploy.IsTemplateFile(s.Files, name)
	})
	for i, name := range names {
		if !isTemplate[i] {
			if isVersioned(name) && !isFixture(name) {
				others = append(others, name)
			}
			continue
		}
		t := &template{path: name}
		s.templates, s.byPath[name] = append(s.templates, t), t
		switch {
		case !isVersioned(name):
		case isFixture(name):
			s.leaveOut(name, "it is in a folder for the files of tests or builds")
		default:
			s.declare(t)
		}
	}
	return others
}

func (s *survey) declare(t *template) {
	t.source = s.Template(s.Files, filepath.FromSlash(t.path))
	document, _ := t.source.Parse()
	if document == nil || document.Root.Get("Resources") == nil {
		s.leaveOut(t.path, "it cannot be read as a template; give it to cfnx validate to see why")
		return
	}
	t.isUsable, t.declared = true, t.source.Parameters()
	for _, p := range t.declared.Declared {
		t.parameters = append(t.parameters, p.Name)
		if p.Attribute("Default") == nil {
			t.required = append(t.required, p.Name)
		}
	}
	t.name, t.folderName = withoutFillers(words(stem(t.path))), words(path.Base(path.Dir(t.path)))
	if len(t.folderName) == 1 && (isIn(fillers, t.folderName[0]) || isStage(t.folderName[0])) {
		t.folderName = nil
	}
}

// findNested gives a parent to each template that another one deploys.
func (s *survey) findNested(ctx context.Context) {
	progress := deploy.Progress{To: s.Progress, Label: "expanding"}
	nested := deploy.Map(ctx, s.templates, progress, func(t *template) []string {
		if !t.isUsable {
			return nil
		}
		return s.NestedIn(ctx, t.source)
	})
	for i, t := range s.templates {
		for _, name := range nested[i] {
			child := s.byPath[s.relative(name)]
			if child != nil && child.parent == nil && !t.isWithin(child) { // a cycle keeps one stack
				child.parent = t
			}
		}
	}
}

func (t *template) isWithin(outer *template) bool {
	return t != nil && (t == outer || t.parent.isWithin(outer))
}

// macroStacks returns the templates that deploy a macro which another template may call.
func (s *survey) macroStacks() (paths []string) {
	taken := map[string]bool{}
	for _, t := range s.templates {
		if !t.isUsable || !t.source.MayName(macrostack.ResourceType) {
			continue
		}
		stack := macrostack.Template{File: t.source.File, WorkTree: s.Files}
		for _, name := range slices.Sorted(maps.Keys(stack.Code(&diag.Collector{}))) {
			calls := func(other *template) bool {
				return other != t && other.isUsable && other.source.MayName("Transform") && other.source.MayName(name)
			}
			if !taken[name] && slices.ContainsFunc(s.templates, calls) {
				taken[name], paths = true, append(paths, t.path)
			}
		}
	}
	return slices.Compact(paths)
}
