// Package config reads the project file, cfnx.yaml.
package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// Name is what the project file is called.
const Name = "cfnx.yaml"

// Names returns the names under which a project file is found, the preferred one first.
func Names() []string { return []string{Name, "cfnx.yml"} }

// newestVersion is the newest format that this release reads. A file without a version has format 1.
const newestVersion = 1

// maxParameterFiles keeps a short project file from multiplying a long parameter file.
const maxParameterFiles = 100

// A Config is the content of a project file. Its paths start from the working folder, or are absolute.
type Config struct {
	// Shared has, by name, what every stack with an environment of that name starts from.
	Shared     map[string]*Environment
	Stacks     []Stack
	Buckets    []Named
	Macros     []Named
	MacrosFrom []File
	Accept     []Exception
	Ignore     []Exception
}

// A Stack is a template, or a glob of them, and the environments that it is deployed to.
type Stack struct {
	Template     File
	Environments []*Environment
}

// An Environment is what one deployment of a template is given.
type Environment struct {
	Name           string
	Span           source.Span
	Inputs         params.Inputs
	ParameterFiles []File
	// OpenParameters are names or globs of the parameters that a pipeline supplies.
	OpenParameters []string
	// Placeholders are the parameters whose values in the files a pipeline replaces.
	Placeholders []string
	// Targets is an inline list, and TargetsFile the file that has one. At most one is set.
	Targets     *tree.Node
	TargetsFile File
}

// A File is a path, and the place that names it. Nothing has checked where it leads.
type File struct {
	// Written is the path as the project file has it, with any {dir}, {name} or wildcards.
	Path, Written string
	Span          source.Span
}

// A Named is an S3 prefix with its folder, or a macro's name with its SPEC.
type Named struct {
	Name, Value         string
	NameSpan, ValueSpan source.Span
}

// A section is a map with fixed keys.
type section struct {
	name string
	keys []string
}

var (
	fileSection = section{Name, []string{
		"version", "environments", "stacks", "s3", "macros", "macros-from", "accept", "ignore",
	}}
	acceptSection      = section{"an entry of accept", []string{"type", "id", "template", "environment", "reason"}}
	ignoreSection      = section{"an entry of ignore", []string{"code", "id", "template", "environment", "reason"}}
	stackSection       = section{"a stack", []string{"template", "environments"}}
	environmentSection = section{"an environment", []string{
		"region", "account-id", "stack-name", "parameters", "parameter-files", "open-parameters", "placeholders",
		"ssm", "targets",
	}}
)

type reader struct {
	field.Checker
	path string
}

// Read returns the valid parts of a project file, and reports the rest.
func Read(document *paramfile.Document, diags *diag.Collector) (config Config) {
	document.Report(diags)
	r, root := reader{field.Checker{Code: diag.ProjectFile, Diags: diags}, document.File.Path}, document.Root
	if root.Get("stacks") == nil && len(document.Environments()) > 0 {
		r.Diags.Add(r.Errorf(root, "this is a samconfig file, not a project file").Helpf("give it to --parameters"))
		return config
	}
	if !r.version(root.Get("version")) || !r.section(root, fileSection) {
		return config
	}
	for _, shared := range r.environments(root.Get("environments")) {
		if config.Shared == nil {
			config.Shared = map[string]*Environment{}
		}
		for i := range shared.Inputs.Parameters {
			shared.Inputs.Parameters[i].IsShared = true
		}
		config.Shared[shared.Name] = shared
	}
	if stacks := root.Get("stacks"); r.Is(stacks, tree.List, "stacks") {
		for _, item := range stacks.Items() {
			if stack := r.stack(item); stack.Template.Path != "" {
				config.Stacks = append(config.Stacks, stack)
			}
		}
	}
	for _, bucket := range r.named(root.Get("s3"), "s3", "a folder") {
		if !IsS3Prefix(bucket.Name) {
			diags.Add(diag.Errorf(diag.ProjectFile, bucket.NameSpan,
				"a key of s3 must be s3://BUCKET or s3://BUCKET/PREFIX"))
			continue
		}
		bucket.Value = source.Beside(r.path, bucket.Value)
		config.Buckets = append(config.Buckets, bucket)
	}
	config.Macros = r.named(root.Get("macros"), "macros", "a macro's SPEC")
	config.MacrosFrom = r.files(root.Get("macros-from").OneOrMany(), "the name of a macro's stack")
	config.Accept = r.exceptions(root.Get("accept"), "accept", acceptSection)
	config.Ignore = r.exceptions(root.Get("ignore"), "ignore", ignoreSection)
	r.warnOfUnusedEnvironments(config)
	return config
}

// warnOfUnusedEnvironments finds the shared environments that no stack has, which is often a misspelling.
func (r *reader) warnOfUnusedEnvironments(config Config) {
	unused := maps.Clone(config.Shared)
	for _, stack := range config.Stacks {
		for _, environment := range stack.Environments {
			delete(unused, environment.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		r.Diags.Add(diag.Warningf(diag.ProjectFile, unused[name].Span, "no stack has the environment %s",
			diag.Quote(name)).Helpf("name it under the environments of each stack that is deployed there"))
	}
}

// IsS3Prefix reports whether text is s3://BUCKET, with or without a prefix of keys.
func IsS3Prefix(text string) bool {
	rest, ok := strings.CutPrefix(text, "s3://")
	return ok && rest != "" && rest[0] != '/'
}

// version reports whether the rest can be read. A later format may have keys that this one lacks.
func (r *reader) version(n *tree.Node) bool {
	switch number, err := strconv.Atoi(n.Text()); {
	case n == nil:
	case err != nil || number < 1:
		r.Failf(n, "version must be a whole number, such as %d", newestVersion)
	case number > newestVersion:
		r.Diags.Add(diag.Errorf(diag.ProjectVersion, n.Span(), "this file has format version %d, "+
			"and this cfnx reads up to version %d", number, newestVersion).Helpf("use a newer cfnx"))
		return false
	}
	return true
}

// section reports whether n is a map, and reports the keys that it may not have.
func (r *reader) section(n *tree.Node, s section) bool {
	if !r.Is(n, tree.Map, s.name) {
		return false
	}
	for _, member := range n.Members() {
		if slices.Contains(s.keys, member.Name()) {
			continue
		}
		problem := r.UnknownKey(member.Key, s.name, s.keys)
		for _, other := range []section{fileSection, stackSection, environmentSection} {
			if !slices.Contains(s.keys, "reason") && slices.Contains(other.keys, member.Name()) {
				problem = problem.Helpf("it is a key of %s", strings.Replace(other.name, Name, "the top level", 1))
			}
		}
		r.Diags.Add(problem)
	}
	return true
}

func (r *reader) stack(n *tree.Node) Stack {
	before := r.Diags.Errors()
	r.section(n, stackSection)
	if n.Get("template") == nil && r.Diags.Errors() == before {
		r.Failf(n, "a stack needs a template")
	}
	stack := Stack{Template: r.file(n.Get("template"), "template")}
	environments := n.Get("environments")
	if environments.Kind() != tree.List {
		stack.Environments = r.environments(environments)
	}
	for _, item := range environments.Items() {
		if name := r.Text(item, "the name of an environment"); name != "" {
			stack.Environments = append(stack.Environments, &Environment{Name: name, Span: item.Span()})
		}
	}
	return stack
}

func (r *reader) environments(n *tree.Node) (all []*Environment) {
	r.Is(n, tree.Map, "environments")
	for _, member := range n.Members() {
		if r.Text(member.Key, "the name of an environment") != "" {
			all = append(all, r.environment(member))
		}
	}
	return all
}

func (r *reader) environment(member tree.Member) *Environment {
	e, n := &Environment{Name: member.Name(), Span: member.Key.Span()}, member.Value
	if !r.section(n, environmentSection) {
		return e
	}
	e.Inputs = params.Inputs{
		Region:    r.Region(n.Get("region")),
		AccountID: r.Account(n.Get("account-id")),
		StackName: r.Text(n.Get("stack-name"), "stack-name"),
	}
	if values := n.Get("parameters"); r.Is(values, tree.Map, "parameters") {
		e.Inputs.Parameters = paramfile.Values(values, r.Checker)
	}
	names := n.Get("parameter-files").OneOrMany()
	e.ParameterFiles = r.files(names[:min(len(names), maxParameterFiles)], "the name of a parameter file")
	if len(names) > maxParameterFiles {
		r.Diags.Add(diag.Errorf(diag.LimitExceeded, names[maxParameterFiles].Span(),
			"an environment may have at most %d parameter files", maxParameterFiles))
	}
	for _, item := range n.Get("open-parameters").OneOrMany() {
		if glob := r.Text(item, "an entry of open-parameters"); params.IsPattern(glob) {
			e.OpenParameters = append(e.OpenParameters, glob)
		} else if glob != "" {
			r.Failf(item, "%s is neither the name of a parameter nor a glob", diag.Quote(glob))
		}
	}
	for _, item := range n.Get("placeholders").OneOrMany() {
		if name := r.Text(item, "an entry of placeholders"); name != "" {
			e.Placeholders = append(e.Placeholders, name)
		}
	}
	if stored := n.Get("ssm"); r.Is(stored, tree.Map, "ssm") {
		e.Inputs.SSM = make(map[string]string, stored.Len())
		for _, member := range stored.Members() {
			e.Inputs.SSM[member.Name()], _ = paramfile.Text(member.Name(), member.Value, r.Checker)
		}
	}
	if targets := n.Get("targets"); targets.IsScalar() {
		e.TargetsFile = r.file(targets, "targets")
	} else {
		e.Targets = targets
	}
	return e
}

func (r *reader) file(n *tree.Node, what string) File {
	if name := r.Text(n, what); name != "" {
		return File{source.Beside(r.path, name), name, n.Span()}
	}
	return File{}
}

func (r *reader) files(names []*tree.Node, what string) []File {
	all := lists.Map(names, func(name *tree.Node) File { return r.file(name, what) })
	return lists.Filter(all, func(file File) bool { return file.Path != "" })
}

func (r *reader) named(n *tree.Node, key, value string) (all []Named) {
	r.Is(n, tree.Map, key)
	for _, member := range n.Members() {
		if text := r.Text(member.Value, value); text != "" {
			all = append(all, Named{member.Name(), text, member.Key.Span(), member.Value.Span()})
		}
	}
	return all
}
