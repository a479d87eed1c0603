package scaffold

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxValuesSize is far more than a parameter file needs, and spares parsing large data.
// maxPointerDepth is how deep in a file values are looked for.
const maxValuesSize, maxPointerDepth = 512 << 10, 4

// A values is a file, or a part of one, that may give the parameters of a stack.
type values struct {
	path, pointer string
	// keys are the names that it gives, and texts has the values that it shows.
	keys  []string
	texts map[string]string
	// isCertain says that its form or its name shows it to hold parameters. Any other map must show it by its keys.
	isCertain bool
	// templates are the places where the file itself says that its template is, the likeliest first.
	templates []string
	// environment is set for one of the environments of a samconfig file, which must keep its name.
	environment string
	// problem says why it cannot be used, or is "".
	problem string
}

// reference returns the entry for parameter-files.
func (v *values) reference() string { return strings.TrimSuffix(v.path+"#"+v.pointer, "#") }

// wordsBelow returns those of the path and the pointer, after the first folders.
func (v *values) wordsBelow(folders int) []string {
	name := strings.SplitN(v.path, "/", folders+1)[folders]
	if strings.HasPrefix(path.Base(name), ".env") { // as in .env.prod
		return words(name)
	}
	return words(strings.TrimSuffix(name, path.Ext(name)) + v.pointer)
}

// lastWords returns the words of the end of the pointer, or else of the file's name, or else of its folder.
// Fillers do not count.
func (v *values) lastWords() (last []string) {
	for _, name := range []string{path.Base(v.pointer), stem(v.path), path.Base(path.Dir(v.path))} {
		if last = withoutFillers(words(name)); len(last) > 0 {
			break
		}
	}
	return last
}

func (s *survey) findValues(ctx context.Context, names []string) []*values {
	names = slices.DeleteFunc(names, func(name string) bool {
		const extensions = " .json .yaml .yml .toml .env .param .params .parameters .properties .conf .cfg .ini .txt "
		isData := isIn(extensions, strings.ToLower(path.Ext(name))) || strings.HasPrefix(path.Base(name), ".env.")
		return !isData || slices.Contains(config.Names(), path.Base(name))
	})
	return slices.Concat(deploy.Map(ctx, names, deploy.Progress{To: s.Progress, Label: "reading"}, s.valuesIn)...)
}

func (s *survey) parse(name string) (*paramfile.Document, error) {
	file, err := source.LoadStart(s.Files.Within(s.Options.Root), name, maxValuesSize+1)
	if err != nil {
		return nil, err
	} else if len(file.Text) > maxValuesSize {
		return nil, source.ErrTooLarge
	}
	return paramfile.Parse(name, file), nil
}

func (s *survey) valuesIn(name string) (found []*values) {
	document, err := s.parse(filepath.FromSlash(name))
	if err != nil {
		return nil
	}
	fileWords, text := words(path.Base(name)), document.File.Text
	isSamconfig := strings.Contains(strings.ToLower(path.Base(name)), "samconfig")
	// State machines and API definitions have parts called parameters, too.
	otherKinds := []string{"StartAt", "openapi", "swagger"}
	has := func(key string) bool { return document.Root.Get(key) != nil }
	switch {
	case slices.Contains(fileWords, "tags") || slices.ContainsFunc(otherKinds, has):
		return nil
	case len(document.Environments()) > 0 && (isSamconfig || path.Ext(name) == ".toml"):
		return s.samconfig(name, document)
	}
	found = s.parts(name, "", document, 0)
	hasForm := isSamconfig || strings.Contains(text, "template-file-path:") ||
		strings.HasPrefix(strings.TrimSpace(text), "[") && strings.Contains(text, `"ParameterKey"`)
	if len(found) == 0 && hasForm && (document.HasErrors() || !isSamconfig) {
		return []*values{{path: name, isCertain: true, problem: unreadable}}
	}
	return found
}

const unreadable = "it has errors; give it to --parameters to see them"

// read fills in the keys, and reports whether the document is a valid parameter file.
func (s *survey) read(v *values, document *paramfile.Document) bool {
	var diags diag.Collector
	inputs := paramfile.Read(document, paramfile.Options{Environment: v.environment, Load: s.parse}, &diags)
	v.texts = map[string]string{}
	for _, given := range inputs.Parameters {
		v.keys = append(v.keys, given.Name)
		if !given.Missing {
			v.texts[given.Name] = given.Value
		}
	}
	v.keys = lists.SortedSet(v.keys)
	return diags.Errors() == 0
}

// parts returns the document if it is a parameter file, and otherwise the parts of it that are.
func (s *survey) parts(name, pointer string, part *paramfile.Document, depth int) (found []*values) {
	v, root := &values{path: name, pointer: pointer}, part.Root
	if kind := root.Kind(); kind != tree.Map && kind != tree.List {
		return nil
	}
	if s.read(v, part) {
		isNamed := hasAny(" param params parameter parameters ", words(name+pointer))
		v.isCertain = (isNamed || root.Get("Parameters") != nil) && !slices.ContainsFunc(v.keys, isNoParameter) ||
			strings.Contains(part.File.Text, "ParameterKey")
		if named := root.Get("template-file-path").Text(); named != "" {
			// Git sync starts from the top of the repository, but a project is often copied into a folder of another.
			v.isCertain, v.templates = true, []string{s.fromRoot(named)}
			for dir := range git.Upwards(path.Dir(name)) {
				v.templates = append(v.templates, path.Join(dir, named))
			}
		}
		return []*values{v}
	}
	if depth < maxPointerDepth {
		escape := strings.NewReplacer("~", "~0", "/", "~1")
		for _, member := range root.Members() {
			if !strings.EqualFold(member.Name(), "tags") {
				inner := &paramfile.Document{File: part.File, Root: member.Value}
				found = append(found, s.parts(name, pointer+"/"+escape.Replace(member.Name()), inner, depth+1)...)
			}
		}
	}
	return found
}

func isNoParameter(key string) bool { return strings.ContainsFunc(key, tree.IsPunctuation) }

func (s *survey) fromRoot(name string) string {
	return s.relative(filepath.Join(s.Options.Root, filepath.FromSlash(name)))
}

func (s *survey) relative(name string) string {
	relative, _ := filepath.Rel(s.Absolute("."), s.Absolute(name))
	return filepath.ToSlash(relative)
}

// samconfig returns each environment of a samconfig file that says something of a deployment.
func (s *survey) samconfig(name string, document *paramfile.Document) (found []*values) {
	all := document.Environments()
	for _, environment := range all {
		has := func(key string) bool { return document.DeploySetting(environment, key) != nil }
		// Beside other environments, the default one often has only what `sam init` wrote.
		isSpare := environment == defaultName && len(all) > 1
		if !has("parameter_overrides") && !has("region") && (isSpare || !has("stack_name")) {
			continue
		}
		v := &values{path: name, isCertain: true, environment: environment}
		if !s.read(v, document) {
			v.problem = unreadable
		}
		if len(all) == 1 && environment == defaultName {
			v.environment = "" // such a file serves an environment of any name
		}
		build := document.Root.Get(environment).Get("build").Get("parameters")
		named := []*tree.Node{
			build.Get("template_file"), build.Get("template"),
			document.DeploySetting(environment, "template_file"), document.DeploySetting(environment, "template"),
		}
		for _, n := range named {
			if n.Text() != "" {
				v.templates = append(v.templates, path.Join(path.Dir(name), n.Text()), path.Clean(n.Text()))
			}
		}
		for _, usual := range []string{"template.yaml", "template.yml", "template.json"} {
			v.templates = append(v.templates, path.Join(path.Dir(name), usual))
		}
		found = append(found, v)
	}
	return found
}

// isPlaceholder reports whether a value is, or holds, a mark that a script or a person replaces before deploying.
func isPlaceholder(value string) bool {
	for _, marks := range [][2]string{{"<", ">"}, {"__", "__"}, {"%", "%"}, {"@", "@"}} {
		inner, opens := strings.CutPrefix(value, marks[0])
		if inner, closes := strings.CutSuffix(inner, marks[1]); opens && closes && !strings.ContainsAny(inner, "<>") {
			return true
		}
	}
	for _, mark := range []string{"${", "$(", "$[", "#{", "{{"} {
		_, rest, found := strings.Cut(value, mark)
		// CloudFormation itself reads {{resolve:…}}, and IAM reads ${aws:…}.
		if found && !strings.HasPrefix(rest, "resolve:") && !strings.HasPrefix(rest, "aws:") {
			return true
		}
	}
	prefix, _, hasDot := strings.Cut(value, ".")
	isVariable := len(value) > 1 && value[0] == '$' && (value[1] == '_' || 'A' <= value[1] && value[1] <= 'Z')
	return isVariable || hasDot && isIn(" VAR VARS ENV SECRET SECRETS ", prefix) ||
		isIn(" changeme replaceme placeholder todo tbd ", strings.Join(words(value), ""))
}
