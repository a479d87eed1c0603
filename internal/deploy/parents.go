package deploy

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Parents returns the templates of a project that deploy any of some files as a nested stack, at any depth.
// It runs no outside macro.
func (s *Snapshot) Parents(ctx context.Context, p *project.Project, children []string) (parents []*Template) {
	isFound := map[string]bool{}
	for len(children) > 0 {
		isChild := map[string]bool{}
		for _, name := range children {
			isChild[s.Absolute(name)] = true
		}
		candidates := slices.DeleteFunc(s.mayNest(p, children), func(t *Template) bool { return isFound[t.Name] })
		isParent := Map(ctx, candidates, Progress{}, func(t *Template) bool {
			return slices.ContainsFunc(s.NestedIn(ctx, t), func(path string) bool {
				return isChild[path] && path != s.Absolute(t.Name)
			})
		})
		children = nil
		for i, t := range candidates {
			if isParent[i] {
				isFound[t.Name], parents, children = true, append(parents, t), append(children, t.Name)
			}
		}
	}
	return parents
}

// mayNest returns the templates around some files whose text may name one of them as a nested stack.
func (s *Snapshot) mayNest(p *project.Project, children []string) (templates []*Template) {
	var listings []*listing
	var hints []string
	extensions, isListed := map[string]bool{}, map[string]bool{}
	for _, name := range children {
		// An address holds the name of its file, unless a function puts the extension after something.
		extension := filepath.Ext(name)
		hints = append(hints, strings.TrimSuffix(filepath.Base(name), extension),
			"}"+extension, `"`+extension, "'"+extension, " "+extension)
		extensions[extension], listings = true, append(listings, s.listings(p.Files, p.Root, name)...)
	}
	for _, name := range p.Templates() { // their addresses may come from parameter files
		isListed[name] = true
	}
	hints, buffer := lists.Distinct(hints), make([]byte, 32<<10)
	types := []string{strings.TrimPrefix(stackType, "AWS::"), strings.TrimPrefix(applicationType, "AWS::")}
	for _, l := range lists.Distinct(listings) {
		for _, name := range l.names {
			words := hints
			if isListed[name] {
				words = types
			}
			// A listing has no links, so no name in it leads out of the root.
			if (hasDataExtension(name) || extensions[filepath.Ext(name)]) &&
				source.Mentions(s.Files, name, buffer, types, words) {
				if t := s.Template(s.Files, name); LooksLikeTemplate(name, t.File.Text) {
					templates = append(templates, t)
				}
			}
		}
	}
	return templates
}

// NestedIn returns the absolute paths of the templates that one may nest: those that its addresses name as they
// are written, and, if that leaves any open, those that it does nest in one of its environments.
func (s *Snapshot) NestedIn(ctx context.Context, t *Template) []string {
	if !t.MayNest() {
		return nil
	}
	// A project that cannot be read is reported with its templates.
	paths, _ := s.nested.Get(t, func() (paths []string, _ error) {
		document, _ := s.parseAndKeep(t)
		p, err := s.Project(filepath.Dir(t.Name))
		if document == nil || err != nil {
			return nil, err
		}
		g := &Graph{Snapshot: s}
		g.Add(t, p, p.Environments(t.Name)...)
		sets, isOpen := g.Sets(), false
		tree.Root(document.Root).Walk(func(at tree.Cursor) bool {
			if property := TemplateProperty(at.Node); property != "" && property != "TemplateBody" && sets != nil {
				for _, address := range at.Node.Get("Properties").Get(property).Outcomes() {
					child, _ := sets[0][0].templateAt(&Edge{}, document.File, address)
					if isOpen = isOpen || child == nil; child != nil {
						paths = append(paths, s.Absolute(child.Name))
					}
				}
			}
			return true
		})
		for _, set := range sets {
			if isOpen {
				paths = append(paths, set[0].withoutOutsideMacros().ExpandNested(ctx, nil).NestedFiles()...)
			}
		}
		return paths, nil
	})
	return paths
}

// NestedFiles returns the absolute paths of the templates that the expansion nests, at any depth. It leaves out
// a doubtful guess, since that template is likely to be deployed in another way.
func (x *Expansion) NestedFiles() (paths []string) {
	for _, edge := range x.Nested {
		if edge.Child == nil {
			continue
		}
		if !edge.IsDoubtful {
			paths = append(paths, x.Deployment.snapshot.Absolute(edge.Child.Deployment.Source.Name))
		}
		paths = append(paths, edge.Child.NestedFiles()...)
	}
	return paths
}

// MayNest reports whether the template may have a nested stack, without parsing it.
func (t *Template) MayNest() bool { return t.MayName(stackType) || t.MayName(applicationType) }
