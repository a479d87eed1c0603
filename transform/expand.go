package transform

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/keep"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// Expand expands a template in YAML or JSON. The name is its path, for messages and relative includes.
// It reads no project file, and may be called from many goroutines at once.
//
// If the template or its inputs have errors, the error is an [*Error] that holds every diagnostic and
// what could be expanded. Otherwise an error means that the text could not be read or that ctx ended.
func Expand(ctx context.Context, name string, text []byte, options Options) (*Template, error) {
	file, err := source.Read(name, bytes.NewReader(text), int64(len(text)))
	if err != nil {
		return nil, err
	}
	settings := options.settings(Sources{})
	settings.Standalone = true
	s := &Snapshot{snapshot: deploy.Open(source.Disk{}, settings, nil), options: options}
	return s.expand(ctx, s.snapshot.TemplateOf(name, file))
}

// Expand expands the template in a file. Errors are as for the function [Expand].
// With Options.KeepParameters, the result serves every instance of a stack set.
func (s *Snapshot) Expand(ctx context.Context, name string) (*Template, error) {
	return s.expand(ctx, s.snapshot.Template(s.snapshot.Files, name))
}

func (s *Snapshot) expand(ctx context.Context, file *deploy.Template) (*Template, error) {
	return secret.Settled(s.snapshot.Secrets, func() (*Template, error) { return s.expandOnce(ctx, file) })
}

func (s *Snapshot) expandOnce(ctx context.Context, file *deploy.Template) (*Template, error) {
	g, err := s.snapshot.PlanOne(file, s.options.KeepParameters)
	if err != nil {
		return nil, err
	}
	t := &Template{}
	var diagnostics, onTheWay []*diag.Diagnostic
	if s.options.Nested != "" {
		g, t.nested, onTheWay, err = g.Descend(ctx, s.options.Nested)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		} else if t.nested == nil {
			return nil, &Error{Diagnostics: s.publish(onTheWay)}
		}
	}
	if s.options.KeepParameters {
		t.expansion, t.root, diagnostics = keep.Expand(ctx, g, s.options.MacroReads)
	} else {
		t.expansion = g.Deployments[0].Expand(ctx, engine.Options{}, &diag.Collector{})
		t.root, diagnostics = t.expansion.Template, t.expansion.Diagnostics()
	}
	t.expansion.LearnNestedSecrets(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.nested != nil {
		diagnostics = diag.Distinct(append(onTheWay, t.nested.Advise(diagnostics)...))
	}
	// The caller may ask for an origin long after ctx has ended.
	t.origins = origin.NewIndex(t.root, func() *eval.Trace { return t.expansion.Trace(context.Background()) })
	if t.Diagnostics = s.publish(diagnostics); !HasErrors(t.Diagnostics) {
		return t, nil
	}
	failure := &Error{Diagnostics: t.Diagnostics}
	if t.root != nil {
		failure.Partial = t.Root()
	}
	return nil, failure
}

// A Template is the result of an expansion.
type Template struct {
	// Diagnostics are the warnings and notes.
	Diagnostics []Diagnostic

	expansion *deploy.Expansion
	root      *tree.Node
	origins   *origin.Index
	// nested is set under Options.Nested.
	nested *deploy.Level
}

// A Layout says how to write a template.
type Layout struct {
	// Format is "yaml" or "json". By default it is that of the source.
	Format string
	// Compact leaves out JSON's white space and YAML's blank lines.
	Compact bool
	// Annotate gives YAML, with the source line and the loop values over each generated entry.
	Annotate bool
}

// Write writes the template.
func (t *Template) Write(w io.Writer, layout Layout) error {
	if err := checkFormat(layout.Format, "yaml", "json"); err != nil {
		return err
	}
	format := cmp.Or(syntax.Format(layout.Format), t.expansion.Document.Format)
	own := syntax.Layout{Format: format, Compact: layout.Compact}
	if layout.Annotate {
		own.Format, own.Comment = syntax.YAML, origin.Annotation
	}
	return syntax.Write(w, t.root, own)
}

// YAML returns the template as YAML with short tags.
func (t *Template) YAML() []byte { return t.bytes(Layout{Format: "yaml"}) }

// AnnotatedYAML is [Template.YAML] with the source line and loop values over each generated entry.
func (t *Template) AnnotatedYAML() []byte { return t.bytes(Layout{Annotate: true}) }

// JSON returns the template as indented JSON.
func (t *Template) JSON() []byte { return t.bytes(Layout{Format: "json"}) }

func (t *Template) bytes(layout Layout) []byte {
	text := bytes.NewBuffer(make([]byte, 0, t.root.Size()))
	_ = t.Write(text, layout) // a Buffer cannot fail
	return text.Bytes()
}

// CheckSize returns a note if the template, in the given layout, is too large to deploy without an S3 bucket.
func (t *Template) CheckSize(layout Layout) []Diagnostic {
	return convert(keep.NoteSize(len(t.bytes(layout))))
}

// Value returns the template as data, to look into or to decode.
func (t *Template) Value() *macros.Value { return (*macros.Value)(t.root) }

// Root returns the top of the template, from which each value's origin can be reached.
func (t *Template) Root() *Node { return &Node{t, tree.Root(t.root)} }

// Reads are what an expansion read besides its template, each sorted. With the same files, values and macros, it
// makes the same template. The project file and parameter files are not listed: the values in Inputs stand for them.
// The value of an unused parameter is not listed either, though it must still meet the parameter's constraints.
type Reads struct {
	// Files are the included files. Inputs are the parameters and pseudo parameters whose values were used.
	// Macros are those that the template calls.
	Files, Inputs, Macros []string
}

// Reads returns what the expansion read. For a nested stack, that is what the template at the top and all the stacks
// under it read, since each may get the outputs of the others. Their templates are then among the Files.
func (t *Template) Reads() (reads Reads) {
	stacks := []*deploy.Level{{Expansion: t.expansion}}
	if t.nested != nil {
		stacks = t.nested.Top().All()
	}
	for _, stack := range stacks {
		for _, p := range stack.Reads.Inputs {
			if stack.Outer == nil || strings.HasPrefix(p.Name, "AWS::") {
				reads.Inputs = append(reads.Inputs, p.Name)
			}
		}
		reads.Macros = slices.AppendSeq(reads.Macros, maps.Keys(stack.Reads.Macros))
		for _, file := range stack.Reads.Files {
			if file != nil {
				reads.Files = append(reads.Files, file.Path)
			}
		}
		if stack.Outer != nil && stack.Document != nil {
			reads.Files = append(reads.Files, stack.Document.File.Path)
		}
	}
	return Reads{lists.SortedSet(reads.Files), lists.SortedSet(reads.Inputs), lists.SortedSet(reads.Macros)}
}
