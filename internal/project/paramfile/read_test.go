package paramfile

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// describe reads a file, and says what it gave and what was wrong.
func describe(files map[string]string, name string, options Options) string {
	options.Load = func(path string) (*Document, error) {
		text, ok := files[filepath.ToSlash(path)]
		if !ok {
			return nil, &source.ReadError{Name: filepath.ToSlash(path), Err: fs.ErrNotExist}
		}
		return Parse(path, source.NewFile(filepath.ToSlash(path), text)), nil
	}
	var diags diag.Collector
	document, _ := options.Load(filepath.FromSlash(name))
	inputs := Read(document, options, &diags)

	var out strings.Builder
	for _, given := range inputs.Parameters {
		value := fmt.Sprintf("%q", given.Value)
		if given.Missing {
			value = "missing"
		}
		if given.Resolved != nil {
			value += fmt.Sprintf(" -> %q", *given.Resolved)
		}
		fmt.Fprintf(&out, "%s = %s at %s\n", given.Name, value, strings.TrimPrefix(given.ValueSpan.String(), name+":"))
	}
	if inputs.Region+inputs.StackName != "" {
		fmt.Fprintf(&out, "stack %q in %q of %q, id %t\n",
			inputs.StackName, inputs.Region, inputs.AccountID, inputs.StackID != "")
	}
	for _, d := range diags.Diagnostics() {
		out.WriteString(d.Text(false))
	}
	return out.String()
}

func archives(t testing.TB) map[string]*txtar.Archive {
	paths, _ := filepath.Glob("testdata/*.txtar")
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = archive
	}
	return all
}

// In each archive, a section "read FILE [CHOICE]" holds what FILE gives. CHOICE is an environment or a stack's name.
// The word "hush" marks a value, which no message may show.
func TestCases(t *testing.T) {
	for path, archive := range archives(t) {
		files, crlf := map[string]string{}, map[string]string{}
		for _, file := range archive.Files {
			files[file.Name], crlf[file.Name] = string(file.Data), strings.ReplaceAll(string(file.Data), "\n", "\r\n")
		}
		for i, file := range archive.Files {
			command, isCase := strings.CutPrefix(file.Name, "read ")
			if !isCase {
				continue
			}
			t.Run(filepath.Base(path)+"/"+command, func(t *testing.T) {
				name, choice, _ := strings.Cut(command, " ")
				options := Options{Environment: choice, StackName: choice}
				got := describe(files, name, options)
				if *update {
					archive.Files[i].Data = []byte(got)
				} else if diff := cmp.Diff(string(file.Data), got); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
				if diff := cmp.Diff(got, describe(crlf, name, options)); diff != "" {
					t.Errorf("with CRLF:\n%s", diff)
				}
				for line := range strings.Lines(got) {
					if strings.Contains(line, "hush") && !strings.Contains(line, ` = "`) {
						t.Errorf("a message shows a value: %s", line)
					}
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	doubling := map[string]string{"40": "A: b"}
	for i := range 40 {
		doubling[fmt.Sprint(i)] = fmt.Sprintf("[\"file://%d\", \"file://%[1]d\"]", i+1)
	}
	const overrides = "[default.deploy.parameters]\nparameter_overrides = "
	for name, files := range map[string]map[string]string{
		"includes that double": doubling,
		"many lines":           {"0": strings.Repeat("a=b\n", maxValues+1)},
		"many words":           {"0": overrides + "'" + strings.Repeat("a=b ", maxValues+1) + "'"},
		"a long dotted key":    {"0": strings.Repeat("a.", 100_000) + "a = 1"},
		"nested arrays":        {"0": "a = " + strings.Repeat("[", 300) + strings.Repeat("]", 300)},
	} {
		if got := describe(files, "0", Options{}); !strings.Contains(got, "[limit-exceeded]") {
			t.Errorf("%s: got %.200s", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, archive := range archives(f) {
		for _, file := range archive.Files {
			if !strings.HasPrefix(file.Name, "read ") {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		var diags diag.Collector
		inputs := Read(Parse("file", source.NewFile("file", text)), Options{}, &diags)
		spans := []source.Span{}
		for _, given := range inputs.Parameters {
			spans = append(spans, given.NameSpan, given.ValueSpan)
		}
		for _, d := range diags.Diagnostics() {
			spans = append(spans, d.Span())
			_ = d.Text(false)
		}
		for _, span := range spans {
			if span.File == nil || !span.File.Sensitive || span.Start > span.End || int(span.End) > len(text) {
				t.Fatalf("span %d to %d is not within the sensitive file", span.Start, span.End)
			}
		}
	})
}
