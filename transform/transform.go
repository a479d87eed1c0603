// Package transform expands CloudFormation templates offline: it runs their macros and
// AWS::LanguageExtensions as CloudFormation would, and says precisely what is wrong if it cannot.
//
// It never calls AWS and never guesses an input. [Expand] may be called from many goroutines at once.
package transform

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// Options are the inputs of an expansion. The zero Options give none, and let the template read no file.
type Options struct {
	// Parameters are values for the template's parameters; a list is one string with commas.
	// A parameter with no value and no default stays symbolic.
	Parameters map[string]string
	// SSM is what Parameter Store holds at each key.
	SSM map[string]string
	// Region, AccountID and StackName give the pseudo parameters. One that is "" stays symbolic.
	Region, AccountID, StackName string

	// Macros are the macros that may run, besides JMESPath and AWS::Include.
	Macros macros.Registry
	// SkipMacros names macros whose calls stay in the template.
	SkipMacros []string

	// Root is the folder within which AWS::Include may read paths, which start from the template's name.
	Root string
	// S3 maps addresses such as "s3://bucket/prefix" to the local folders that stand for them.
	S3 map[string]string

	// KeepParameters makes a template that needs no transform, but whose parameters still work.
	KeepParameters bool
	// RevealSecrets treats NoEcho parameters like any other.
	RevealSecrets bool
	// Strict makes warnings errors.
	Strict bool
}

// Expand expands a template in YAML or JSON. The name is its path, for messages and relative includes.
//
// If the template or its inputs have errors, the error is an [*Error] that holds every diagnostic.
// Otherwise an error means that the text could not be read or that ctx ended.
func Expand(ctx context.Context, name string, text []byte, options Options) (*Template, error) {
	file, err := source.Decode(name, text)
	if err != nil {
		return nil, err
	}
	var diags diag.Collector
	var result *engine.Result
	if document := engine.Load(file, &diags); document != nil {
		result = engine.Expand(ctx, document, options.settings(), options.purpose(), &diags)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	diagnostics := diags.Diagnostics()
	if options.Strict {
		diag.Strict(diagnostics)
	}
	if diag.HasErrors(diagnostics) {
		return nil, &Error{Diagnostics: publish(diagnostics)}
	}
	return &Template{Diagnostics: publish(diagnostics), root: result.Template}, nil
}

func (o Options) purpose() engine.Options {
	if o.KeepParameters {
		return engine.Options{Policy: eval.Minimal}
	}
	return engine.Options{Policy: eval.AsService}
}

func (o Options) settings() engine.Settings {
	settings := engine.Settings{
		Inputs: params.Inputs{SSM: o.SSM, Region: o.Region, AccountID: o.AccountID, StackName: o.StackName},
		Macros: o.Macros, Skip: o.SkipMacros, RevealSecrets: o.RevealSecrets,
	}
	for _, name := range slices.Sorted(maps.Keys(o.Parameters)) {
		settings.Parameters = append(settings.Parameters, params.Given{Name: name, Value: o.Parameters[name]})
	}
	if o.Root != "" {
		settings.Files = source.Root(o.Root)
	}
	for _, prefix := range slices.Sorted(maps.Keys(o.S3)) {
		settings.Buckets = append(settings.Buckets, include.Bucket{Prefix: prefix, Dir: o.S3[prefix], Files: source.Root(o.S3[prefix])})
	}
	return settings
}

// A Template is the result of an expansion.
type Template struct {
	// Diagnostics are the warnings and notes.
	Diagnostics []Diagnostic

	root *tree.Node
}

// YAML returns the template as YAML with short tags.
func (t *Template) YAML() []byte { return t.write(syntax.Layout{Format: syntax.YAML}) }

// AnnotatedYAML is [Template.YAML] with the source line and loop values over each generated entry.
func (t *Template) AnnotatedYAML() []byte {
	return t.write(syntax.Layout{Format: syntax.YAML, Comment: engine.Annotation})
}

// JSON returns the template as indented JSON.
func (t *Template) JSON() []byte { return t.write(syntax.Layout{Format: syntax.JSON}) }

// Value returns the template as data, to look into or to decode.
func (t *Template) Value() *macros.Value { return (*macros.Value)(t.root) }

func (t *Template) write(layout syntax.Layout) []byte {
	text := bytes.NewBuffer(make([]byte, 0, t.root.Size()))
	_ = syntax.Write(text, t.root, layout) // a Buffer cannot fail
	return text.Bytes()
}
