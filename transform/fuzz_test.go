package transform_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/transform"
)

// secretValue is given to every NoEcho parameter.
const secretValue = "k7Qx9ZpW"

func conformanceTexts(f *testing.F) (texts []string) {
	for _, name := range testkit.Must(filepath.Glob("../conformance/cases/*/*/template.*")) {
		texts = append(texts, string(testkit.Must(os.ReadFile(name))))
	}
	if texts == nil {
		f.Fatal("no conformance cases were found")
	}
	return texts
}

// FuzzExpand checks, under each policy, that nothing crashes, that no secret gets out, that a failure
// always comes with an error, and that what succeeds is a finished template.
func FuzzExpand(f *testing.F) {
	for _, text := range conformanceTexts(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		document := engine.Load(source.NewFile("t.yaml", text), new(diag.Collector))
		if document == nil || strings.Contains(text, secretValue) {
			return
		}
		options := transform.Options{Region: "eu-west-1", Parameters: map[string]string{}}
		for _, p := range params.Declared(document.Root.Get("Parameters")).Declared {
			if p.Secret {
				options.Parameters[p.Name] = secretValue
			}
		}
		memory := transform.Sources{Memory: map[string][]byte{"t.yaml": []byte(text)}}
		report := testkit.Must(testkit.Must(transform.Open(memory, options)).Validate(t.Context(), "t.yaml"))
		checkDiagnostics(t, report.Diagnostics)
		for _, options.KeepParameters = range []bool{false, true} {
			expanded, err := transform.Expand(t.Context(), "t.yaml", []byte(text), options)
			if failure, ok := errors.AsType[*transform.Error](err); ok {
				checkDiagnostics(t, failure.Diagnostics)
			} else if err == nil {
				checkDiagnostics(t, expanded.Diagnostics)
				checkFinished(t, expanded, options.KeepParameters && document.Root.Get("Transform").
					Text() == lang.LanguageExtensions)
			}
		}
	})
}

func checkDiagnostics(t *testing.T, diagnostics []transform.Diagnostic) {
	for _, d := range diagnostics {
		// A mask would hide a secret that the evaluator has let into a message.
		if text := d.String(); d.Code == "internal-error" || strings.Contains(text, secretValue) ||
			strings.Contains(d.Message, `"****"`) {
			t.Fatal(text)
		}
	}
}

func checkFinished(t *testing.T, expanded *transform.Template, isKept bool) {
	root, output := (*tree.Node)(expanded.Value()), string(expanded.AnnotatedYAML())
	needsTransform := func(use lang.Use) bool { return lang.SectionNamed(use.Path[0].Key).Folded }
	switch {
	case root.Kind() != tree.Map || root.HasFailure():
		t.Fatalf("something failed, but there is no error:\n%s", output)
	case strings.Contains(output, secretValue):
		t.Fatalf("the secret got out:\n%s", output)
	case isKept && !root.HasMacro() && slices.ContainsFunc(lang.UsesOfTransform(root), needsTransform):
		t.Fatalf("the output still needs the transform:\n%s", output)
	case expanded.Root().Origin().Use.File == "":
		t.Fatal("the template has no origin")
	}
}

// FuzzInspect asks every question of an editor at some place of an edited template,
// and prepares it for a scanner. Nothing may crash.
func FuzzInspect(f *testing.F) {
	for i, text := range conformanceTexts(f) {
		f.Add(text, uint16(131*i), []string{"", "${", "!Ref ", "\n  ", "x"}[i%5])
	}
	f.Fuzz(func(t *testing.T, text string, place uint16, typed string) {
		offset := int(place) % (len(text) + 1)
		text = text[:offset] + typed + text[offset:]
		memory := transform.Sources{Memory: map[string][]byte{"t.yaml": []byte(text)}}
		snapshot, ctx := testkit.Must(transform.Open(memory, transform.Options{})), t.Context()
		i := testkit.Must(snapshot.Inspect("t.yaml", snapshot.Users(ctx, "t.yaml")))
		if i == nil {
			return
		}
		lines := strings.Split(text[:offset], "\n")
		at := transform.Position{Line: len(lines), Column: len(lines[len(lines)-1]) + 1}
		if h := i.Hover(ctx, at, ""); h != nil && h.Markdown() == "" {
			t.Error("a hover is empty")
		}
		i.References(ctx, at)
		i.Values(ctx, "")
		i.Outline(ctx, "")
		i.Complete(ctx, text, offset+len(typed), "")
		for _, loop := range append(i.Loops(ctx, ""), transform.Label{}) {
			i.Expansion(ctx, "", loop.Detail)
		}
		diagnostics := testkit.Must(i.Diagnostics(ctx))
		for _, d := range diagnostics {
			if fix, isKnown := d.Fix(); isKnown && fix.Detail == "" {
				t.Errorf("the fix of %s has no title", d)
			}
		}
		scan := transform.Scan{With: "sarif:no-such-scanner", Paths: []string{"t.yaml"}}
		checkDiagnostics(t, append(diagnostics, testkit.Must(snapshot.Scan(ctx, scan)).Diagnostics...))
	})
}
