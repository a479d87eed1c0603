// Package project turns the options of a run, the project file and parameter files into the settings of an expansion.
package project

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/macros"
)

// Options are what the user gives a run. The command line has a flag for each.
type Options struct {
	Inputs                                 params.Inputs
	ParameterFiles, MacrosFrom, SkipMacros []string
	// OldParameterFiles take the place of ParameterFiles on the old side of a comparison.
	OldParameterFiles []string
	// Macros are written in Go. Handlers has the SPEC of each other macro, whose paths start from HandlerDir.
	Macros     macros.Registry
	Handlers   map[string]string
	HandlerDir string
	// HandlerEnv has the variables that every handler gets.
	HandlerEnv map[string]string
	// S3 has the folder that stands for each prefix of an address.
	S3                         map[string]string
	Config, Env, Targets, Root string
	AllowMacros, RevealSecrets bool
	// Defaults gives each input that has no value its default, except those that Open names.
	Defaults bool
	Open     []string
	// Standalone says to look for no project file, and to let a template read no file unless Root is set.
	Standalone bool
}

// Check returns an error if an option has an invalid value.
func (o *Options) Check(files source.FS) error {
	in := &o.Inputs
	switch {
	case in.AccountID != "" && !field.IsAccount(in.AccountID):
		return fmt.Errorf("--account-id must be %s, not %s", field.AccountForm, diag.Quote(in.AccountID))
	case in.Region != "" && !field.IsRegion(in.Region):
		return fmt.Errorf("--region must be %s, not %s", field.RegionForm, diag.Quote(in.Region))
	case o.Root != "" && !source.IsFolder(files, o.Root):
		return fmt.Errorf("--root names %s, which is not a folder", diag.Quote(o.Root))
	}
	if at := slices.IndexFunc(o.Open, func(glob string) bool { return !params.IsPattern(glob) }); at >= 0 {
		return fmt.Errorf("--open takes the name of a parameter or a glob, not %s", diag.Quote(o.Open[at]))
	}
	for _, prefix := range slices.Sorted(maps.Keys(o.S3)) {
		if dir := o.S3[prefix]; !config.IsS3Prefix(prefix) || dir == "" {
			return fmt.Errorf("--s3 takes s3://BUCKET/PREFIX=DIR, not %s", diag.Quote(prefix+"="+dir))
		} else if !source.IsFolder(files, dir) {
			return fmt.Errorf("--s3 names %s, which is not a folder", diag.Quote(dir))
		}
	}
	return nil
}

// A Workspace is what all versions of the tree share in one run: the options, the work tree,
// and the processes of the macros. It is safe for concurrent use.
type Workspace struct {
	Options  Options
	WorkTree source.FS

	workingDir string
	shared     memo.Map[[3]string, macros.Macro]
	mutex      sync.Mutex
	opened     []io.Closer
}

// NewWorkspace returns a workspace. Close it when done.
func NewWorkspace(workTree source.FS, options Options) *Workspace {
	return &Workspace{Options: options, WorkTree: workTree, workingDir: source.Absolute(".")}
}

// A Location identifies a project in one version of the tree.
type Location struct {
	// Root is the folder outside which no file may name another, and Config is the nearest project file, or "".
	Root, Config string
}

// Locate finds the project of the templates in a folder. Its file is the first from there up to the root.
func (w *Workspace) Locate(files source.FS, dir string) Location {
	at := Location{Root: w.Options.Root}
	if at.Root == "" && !w.Options.Standalone {
		at.Root = source.FindRoot(w.WorkTree, dir)
	}
	if w.Options.Config == "" && !w.Options.Standalone {
		at.Config = w.nearestFile(files, at.Root, dir)
	}
	return at
}

func (w *Workspace) nearestFile(files source.FS, root, dir string) string {
	root = w.Absolute(root)
	for dir := w.Absolute(dir); ; dir = filepath.Dir(dir) {
		if !source.IsUnder(root, dir) {
			dir = root // a template elsewhere, under --root, still has the root's file
		}
		for _, name := range config.Names() {
			if path := filepath.Join(dir, name); source.Exists(files, path) {
				return path
			}
		}
		if dir == root {
			return ""
		}
	}
}

// A Project is the options of a run over one version of a tree of files. It is safe for concurrent use.
type Project struct {
	*Workspace
	Location
	// Dir is a folder of its templates.
	Dir string
	// Files is this version of the tree, within the root.
	Files source.FS
	// Problems are those of the project file and of the macros that are set up.
	Problems []*diag.Diagnostic
	// Accept has the exceptions for changes that are to trip no gate, and Ignore those for findings.
	Accept, Ignore []config.Exception

	isWorkTree bool
	// borrows says that the project file is the work tree's, and so is any file that it names and this version lacks.
	borrows   bool
	documents memo.Map[*source.File, *paramfile.Document]

	// config is the project file, or nil. If it has errors, an entry that seems to be missing may be there.
	config       *paramfile.Document
	configFaulty bool
	templates    func() []string
	byPath       map[string]*environments

	parameterFiles, oldParameterFiles []*paramfile.Document
	// samEnvironments are those of the samconfig files among the parameterFiles.
	samEnvironments []string
	targetsFile     *paramfile.Document
	buckets         []include.Bucket
	macros          macros.Registry
	withheld        map[string]config.Named
	// stackCode has, for each withheld macro of macros-from, the files and folders of its code.
	stackCode map[config.Named][]string
}

// Load reads a project from a version of the tree. The code of a macro is always that of the work tree.
// An error is wrong usage or an unreadable file.
func (w *Workspace) Load(
	files source.FS, isWorkTree bool, at Location, dir string, isTemplate TemplateTest,
) (*Project, error) {
	p := &Project{Workspace: w, Location: at, Dir: dir, isWorkTree: isWorkTree}
	if at.Root != "" {
		p.Files = files.Within(at.Root)
	}
	// Adding a project file changes no stack, so an older version that has none uses that of the work tree.
	if !isWorkTree && at.Config == "" {
		p.Config = w.Locate(w.WorkTree, dir).Config
		p.borrows = p.Config != ""
	}
	if err := p.parseFiles(); err != nil {
		return p, err
	}
	var diags diag.Collector
	var declared config.Config
	if p.config != nil {
		declared = config.Read(p.config, &diags)
		p.listStacks(declared, isTemplate, &diags)
		p.Accept, p.Ignore, p.configFaulty = declared.Accept, declared.Ignore, diags.Errors() > 0
	}
	p.loadBuckets(files, declared.Buckets, &diags)
	err := p.loadMacros(declared, &diags)
	p.Problems = diags.Diagnostics()
	return p, err
}

// LacksEnvironment returns an error if neither the project file nor a samconfig file has the environment of --env.
func (p *Project) LacksEnvironment() error {
	return p.checkEnvironment(slices.Collect(maps.Values(p.byPath))...)
}

// HasFile reports whether there is a project file.
func (p *Project) HasFile() bool { return p.config != nil }

// Templates returns those that the project file lists, in whatever environment.
func (p *Project) Templates() []string {
	if p.templates == nil {
		return nil
	}
	return slices.Clone(p.templates())
}

func (p *Project) parseFiles() (err error) {
	var documents []*paramfile.Document
	for _, name := range slices.Concat(p.Options.ParameterFiles, p.Options.OldParameterFiles) {
		document, err := p.part(name, p.namedDocument)
		if err != nil {
			return err
		}
		documents = append(documents, document)
		p.samEnvironments = append(p.samEnvironments, document.Environments()...)
	}
	count := len(p.Options.ParameterFiles)
	p.parameterFiles, p.oldParameterFiles = documents[:count], documents[count:]
	if p.Options.Targets != "" {
		if p.targetsFile, err = p.part(p.Options.Targets, p.namedDocument); err != nil {
			return err
		}
	}
	if p.Options.Config != "" {
		p.config, err = p.namedDocument(p.Options.Config)
	} else if p.Config != "" {
		p.config, err = p.document(p.typed(p.Config))
	}
	return err
}

// loadBuckets lists the folders of the option S3, and those of the project file that no such folder covers.
func (p *Project) loadBuckets(files source.FS, declared []config.Named, diags *diag.Collector) {
	if !p.isWorkTree {
		files = source.Overlay{Top: files, Bottom: p.WorkTree}
	}
	given := slices.Sorted(maps.Keys(p.Options.S3))
	for _, prefix := range given {
		dir := p.Options.S3[prefix]
		p.buckets = append(p.buckets, include.Bucket{Prefix: prefix, Dir: dir, Files: files.Within(cmp.Or(dir, "."))})
	}
	slashed := func(prefix string) string { return strings.TrimSuffix(prefix, "/") + "/" }
	for _, bucket := range declared {
		covers := func(prefix string) bool { return strings.HasPrefix(slashed(bucket.Name), slashed(prefix)) }
		if slices.ContainsFunc(given, covers) {
			continue
		}
		if err := p.confine(bucket.Value); err != nil {
			diags.Add(paramfile.NotRead(bucket.ValueSpan, err))
			continue
		}
		p.buckets = append(p.buckets, include.Bucket{Prefix: bucket.Name, Dir: bucket.Value, Files: p.Files})
	}
}

// Absolute is source.Absolute without a system call.
func (w *Workspace) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.workingDir, path)
}
