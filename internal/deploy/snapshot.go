// Package deploy is the model under every command: these templates, deployed in these places, expanded.
//
// A Snapshot is one version of the files. Planning turns it into a Graph of Deployments, and expanding a
// Deployment gives an Expansion. Expand, diff, validate and explain are functions of a Graph.
package deploy

import (
	"io"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
)

// A Snapshot is one version of a tree of files, with its projects and parsed templates. It reads each file
// once, and all that it remembers ends with it. It is safe for concurrent use.
type Snapshot struct {
	*project.Workspace
	Files source.FS
	// Secrets learns the NoEcho parameters of all that is parsed and expanded. Other versions of the tree share it.
	Secrets *secret.Redactor
	// Progress, if set, is a terminal on which a long run shows how far it is.
	Progress io.Writer

	isWorkTree bool
	projects   memo.Map[project.Location, *project.Project]
	templates  memo.Map[*source.File, *Template]
	embeddings memo.Map[embedding, *Template]
	nested     memo.Map[*Template, []string]
	sniffed    memo.Map[string, bool]
	listed     memo.Map[string, *listing]
	// family holds the documents of some templates that nest or are nested. familySize is the length of their texts.
	family     sync.Map
	familySize atomic.Int64

	searchedForSecrets memo.Map[*project.Project, bool]
}

// Open returns the snapshot of a work tree. Close it when done.
func Open(files source.FS, options project.Options, progress io.Writer) *Snapshot {
	files = source.Freeze(files)
	workspace := project.NewWorkspace(files, options)
	secrets := secret.NewRedactor()
	return &Snapshot{Workspace: workspace, Files: files, Secrets: secrets, Progress: progress, isWorkTree: true}
}

// At returns the snapshot of another version of the tree, such as a git revision, with the same options.
func (s *Snapshot) At(files source.FS) *Snapshot {
	return &Snapshot{Workspace: s.Workspace, Files: source.Freeze(files), Secrets: s.Secrets, Progress: s.Progress}
}

// Project returns the project of the templates in a folder. An error is wrong usage or an unreadable file.
func (s *Snapshot) Project(dir string) (*project.Project, error) {
	at := s.Locate(s.Files, dir)
	key := project.Location{Root: s.Absolute(at.Root), Config: at.Config}
	return s.projects.Get(key, func() (*project.Project, error) { return s.Load(s.Files, s.isWorkTree, at, dir) })
}

// Load reads a project, whose globs match the files that IsTemplateFile accepts.
func (s *Snapshot) Load(files source.FS, isWorkTree bool, at project.Location, dir string) (*project.Project, error) {
	return s.Workspace.Load(files, isWorkTree, at, dir, IsTemplateFile)
}

// A Template is a file that is deployed. It is parsed only if that is needed.
type Template struct {
	// Name leads to the file from the working folder, or is "-" for standard input.
	Name string
	// File is empty if Err says why it could not be read.
	File *source.File
	Err  error

	secrets *secret.Redactor
	mutex   sync.Mutex
	// document is weak, so that a run over thousands of templates does not hold all their trees.
	document weak.Pointer[engine.Document]
	problems []*diag.Diagnostic
}

// Template reads a template from some of the snapshot's files, such as those within a root.
func (s *Snapshot) Template(files source.FS, name string) *Template {
	file, err := source.Load(files, name)
	if err != nil {
		return &Template{Name: name, File: source.NewFile(name, ""), Err: err}
	}
	return s.TemplateOf(name, file)
}

// TemplateOf returns the template that a file holds.
func (s *Snapshot) TemplateOf(name string, file *source.File) *Template {
	t, _ := s.templates.Get(file, func() (*Template, error) {
		return &Template{Name: name, File: file, secrets: s.Secrets}, nil
	})
	return t
}

// Parse returns the template's document, which is nil if it has errors, and the problems of reading it.
func (t *Template) Parse() (*engine.Document, []*diag.Diagnostic) {
	if t.Err != nil {
		return nil, []*diag.Diagnostic{paramfile.NotRead(source.Span{}, t.Err)}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	document := t.document.Value()
	if document == nil && !diag.HasErrors(t.problems) {
		var diags diag.Collector
		if document = engine.Load(t.File, &diags); document != nil {
			t.document = weak.Make(document)
			t.secrets.DeclareAll(params.Declared(document.Root.Get("Parameters")))
		} else if t.MayDeclareSecret() {
			t.secrets.DeclareAnyIn(t.File.Text)
		}
		t.problems = diags.Diagnostics()
	}
	return document, t.problems
}

// maxKept bounds the text of the templates that parseAndKeep keeps.
const maxKept = 4 << 20

// parseAndKeep is Parse for a template that is likely to be needed again, as that of a nested stack is in each trial.
func (s *Snapshot) parseAndKeep(t *Template) (*engine.Document, []*diag.Diagnostic) {
	document, problems := t.Parse()
	if _, isKept := s.family.Load(t); !isKept && s.familySize.Add(int64(len(t.File.Text))) <= maxKept {
		s.family.Store(t, document)
	}
	return document, problems
}

// Parameters returns those that the template declares, with their defaults. A nil or broken template has none.
func (t *Template) Parameters() *params.Set {
	if t != nil {
		if document, _ := t.Parse(); document != nil {
			return params.Declared(document.Root.Get("Parameters"))
		}
	}
	return &params.Set{}
}

// MayName reports whether the template may hold a name. It spares parsing those that are sure not to.
func (t *Template) MayName(name string) bool { return syntax.MayHold(t.File.Text, name) }

// MayDeclareSecret reports whether the template may have the key NoEcho, also half typed.
func (t *Template) MayDeclareSecret() bool { return t.MayName("NoE") }

// knownProblems returns those of a template that has been parsed, and does not parse it again.
func (t *Template) knownProblems() []*diag.Diagnostic {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.problems
}
