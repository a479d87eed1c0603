// Package inspect answers an editor's questions about one file: what a place in it gives, and what it refers to.
package inspect

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A File is a template, or a file that templates read, with the deployments that it is a part of.
// Its methods are safe for concurrent use.
type File struct {
	Graph         *deploy.Graph
	Source        *source.File
	IsProjectFile bool
	// template is nil for any other kind of file. Its document is held here so that it is parsed only once.
	template *deploy.Template
	document *engine.Document

	mutex sync.Mutex
	// stacks are all those of the graph, and views are those that read the file. They are made when first needed.
	stacks, views []*view
}

// A Label is a text for a part of a file, with more such labels within it.
type Label struct {
	Span         source.Span
	Text, Detail string
	Kind         Kind
	Inner        []Label
}

// A Kind says what a label names.
type Kind string

// The kinds. The entries of a section have the section's name.
const (
	KindSection  Kind = "section"
	KindLoop     Kind = "loop"
	KindProperty Kind = "property"
	KindType     Kind = "type"
	KindValue    Kind = "value"
)

// Open returns a file as the given templates use it, or nil if it has nothing to do with CloudFormation.
func Open(s *deploy.Snapshot, name string, users []string) (*File, error) {
	t := s.Template(s.Files, name)
	f := &File{Source: t.File, Graph: &deploy.Graph{Snapshot: s}}
	switch {
	case slices.Contains(config.Names(), filepath.Base(name)):
		p, err := s.Project(filepath.Dir(name))
		if err != nil {
			return nil, err
		}
		f.IsProjectFile, f.Graph.Problems, users = true, p.Problems, p.Templates()
	case deploy.LooksLikeTemplate(name, t.File.Text):
		f.template, users = t, append([]string{name}, users...)
		f.document, _ = t.Parse()
	case len(users) == 0:
		return nil, nil
	}
	var err error
	if len(users) > 0 {
		f.Graph, err = s.PlanExactly(users)
	}
	return f, err
}

// IsBroken reports whether the file has a syntax error.
func (f *File) IsBroken() bool {
	var problems []*diag.Diagnostic
	if f.IsProjectFile {
		problems = f.Graph.Problems
	} else if f.template != nil {
		return f.document == nil
	} else if extension := filepath.Ext(f.Source.Path); extension != ".toml" && extension != ".env" {
		var diags diag.Collector
		syntax.Read(source.NewFile(f.Source.Name, f.Source.Text), syntax.Snippet, &diags)
		problems = diags.All()
	}
	return slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool { return d.Code() == diag.Syntax })
}

// root returns the file as a tree, or nil if it cannot be parsed or no stack reads it.
func (f *File) root(ctx context.Context) *tree.Node {
	for _, v := range f.viewsIn(ctx, "") {
		if root, isParsed := v.file.Tree.(*tree.Node); isParsed {
			return root
		}
	}
	return nil
}

// has reports whether a span is in the file. Messages may spell its name in several ways.
func (f *File) has(span source.Span) bool {
	return f.Graph.IsSameFile(span.File, f.Source.Path) && len(span.File.Text) == len(f.Source.Text)
}

// isAt reports whether a span of the file holds an offset, or ends there.
func (f *File) isAt(span source.Span, offset int) bool {
	return int(span.Start) <= offset && offset <= int(span.End) && f.has(span)
}

// An extent identifies a span, however its file was reached.
type extent struct {
	path       string
	start, end uint32
}

func (f *File) extentOf(span source.Span) extent {
	if span.File == nil {
		return extent{}
	}
	return extent{f.Graph.Absolute(span.File.Path), span.Start, span.End}
}

// cursorsAt returns the way from the top of a tree to the innermost key or value at an offset.
func cursorsAt(root *tree.Node, offset int) []tree.Cursor {
	way := []tree.Cursor{tree.Root(root)}
	if root.Span().File == nil {
		return way
	}
	for _, step := range tree.PathAt(root.Span().File.Span(offset, offset)) {
		next, _ := way[len(way)-1].Step(step)
		way = append(way, next)
	}
	return way
}
