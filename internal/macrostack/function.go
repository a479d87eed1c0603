package macrostack

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// A function is an AWS::Lambda::Function, or an AWS::Serverless::Function with its globals.
type function struct {
	key                 *tree.Node
	properties, globals *tree.Node
}

func (f function) get(name string) *tree.Node {
	return cmp.Or(f.properties.Get(name), f.globals.Get(name))
}

// functionOf follows FunctionName from a macro to its function, through an alias or a version if need be.
func (s stack) functionOf(id string) (function, bool) {
	for range 2 {
		resource := s.named(s.resources.Get(id).Get("Properties").Get("FunctionName"))
		f := function{key: resource.Key, properties: resource.Value.Get("Properties")}
		switch resource.Value.Get("Type").Text() {
		case "AWS::Lambda::Function":
			return f, true
		case "AWS::Serverless::Function":
			f.globals = s.globals
			return f, true
		}
		id = resource.Key.Text()
	}
	return function{}, false
}

// named returns the resource that a FunctionName refers to, or else the function that has that name.
func (s stack) named(name *tree.Node) tree.Member {
	for reference := range name.AllReferences() {
		id, _, _ := strings.Cut(reference.Name, ".") // SAM has !Ref Function.Alias
		if resource := s.resources.Member(id); resource.Key != nil {
			return resource
		}
	}
	text := name.Text()
	if kind, argument := name.Function(); kind == "Fn::Sub" {
		arn, _ := tree.SubArguments(argument)
		text = arn.Text()
	}
	if _, qualified, ok := strings.Cut(text, ":function:"); ok {
		text, _, _ = strings.Cut(qualified, ":")
	}
	for _, resource := range s.resources.Members() {
		own := resource.Value.Get("Properties").Get("FunctionName")
		if own != nil && strings.HasSuffix(resource.Value.Get("Type").Text(), "::Function") && (tree.Equal(own, name) || own.IsScalar() && own.Text() == text) {
			return resource
		}
	}
	return tree.Member{}
}

func (d *declared) handler(s stack) (macros.Handler, error) {
	f, ok := s.functionOf(d.id)
	if !ok {
		return macros.Handler{}, fmt.Errorf("the FunctionName of %s in %s does not lead to a function of that template", d.id, d.file.Name)
	}
	h := macros.Handler{Packaged: true, Env: f.environment()}
	if seconds, err := strconv.ParseUint(f.get("Timeout").Text(), 10, 16); err == nil {
		h.Timeout = time.Duration(seconds) * time.Second
	}
	var err error
	if h.Spec, err = f.spec(); err == nil {
		h.Code, h.Dir, err = d.code(f)
	}
	if err != nil {
		return h, fmt.Errorf("cannot run function %s (%s): %w", f.key.Text(), f.key.Span(), err)
	}
	return h, nil
}

func (f function) spec() (string, error) {
	runtime, handler := f.get("Runtime").Text(), f.get("Handler").Text()
	switch {
	case f.get("PackageType").Text() == "Image":
		return "", errors.New("it is a container image")
	case runtime == "" || handler == "":
		return "", errors.New("its Runtime and Handler are not both known before deployment")
	case strings.HasPrefix(runtime, "python"):
		return "python:" + handler, nil
	case strings.HasPrefix(runtime, "nodejs"):
		return "node:" + handler, nil
	}
	return "", fmt.Errorf("its runtime is %s, and cfnx starts only Python and Node.js", runtime)
}

// code returns a function's inline code, or else its folder.
func (d *declared) code(f function) (inline, dir string, err error) {
	if code := cmp.Or(f.get("InlineCode"), f.get("Code").Get("ZipFile")); code != nil {
		inline, err = d.inline(code)
		return inline, "", err
	}
	location := cmp.Or(f.get("CodeUri"), f.get("Code"), tree.NewString(".", tree.Origin{}))
	if upload := location.Get("Rain::S3"); upload != nil {
		location = cmp.Or(upload.Get("Path"), upload)
	}
	switch {
	case location.IsData() || strings.HasPrefix(location.Text(), "s3://"):
		return "", "", errors.New("its code is in S3")
	case !location.IsScalar():
		return "", "", errors.New("the place of its code is not known before deployment")
	}
	dir = source.Beside(d.file.Path, location.Text())
	switch info, err := d.workTree.Stat(dir); {
	case err != nil:
		return "", "", fmt.Errorf("cannot read its code at %s: %w", dir, errors.Unwrap(err))
	case info.IsDir():
		return "", dir, nil
	case strings.EqualFold(filepath.Ext(dir), ".zip"):
		return "", "", fmt.Errorf("its code is the archive %s, not a folder", dir)
	}
	return "", filepath.Dir(dir), nil
}

func (d *declared) inline(code *tree.Node) (string, error) {
	if embedded := code.Get("Rain::Embed"); embedded.IsScalar() && d.files != nil {
		file, err := source.Load(d.files, source.Beside(d.file.Path, embedded.Text()))
		if err != nil {
			return "", err
		}
		code = tree.NewString(file.Text, tree.Origin{})
	}
	if code.Text() == "" {
		return "", errors.New("its inline code is empty, or not known before deployment")
	}
	return code.Text(), nil
}

// variables returns the function's environment variables, its own in place of global ones.
func (f function) variables() []tree.Member {
	var merged tree.Builder
	for _, properties := range []*tree.Node{f.globals, f.properties} {
		if variables := properties.Get("Environment").Get("Variables"); variables.IsData() {
			for _, variable := range variables.Members() {
				merged.Set(variable)
			}
		}
	}
	return merged.Members()
}

// environment leaves a variable whose value is not known to our own environment, or else marks it.
func (f function) environment() map[string]string {
	env := map[string]string{}
	for _, variable := range f.variables() {
		if value := variable.Value; value.IsFinal() {
			env[variable.Name()] = value.AsText()
		} else if os.Getenv(variable.Name()) == "" {
			env[variable.Name()] = placeholder(variable)
		}
	}
	return env
}

func placeholder(variable tree.Member) string { return lambda.Placeholder + ":" + variable.Name() }

func notePlaceholders(f function, diags *diag.Collector) {
	env := f.environment()
	for _, variable := range f.variables() {
		if name := variable.Name(); env[name] == placeholder(variable) {
			diags.Add(diag.Notef(diag.MacroVariableUnknown, variable.Key.Span(), "%s is not known before deployment, so the handler gets %q", name, env[name]).
				Helpf("to give it a value, set %s in the environment of cfnx", name))
		}
	}
}
