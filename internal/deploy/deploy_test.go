package deploy

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestMapKeepsOrderAndShowsProgressOnlyWhenSlow(t *testing.T) {
	for delay, shows := range map[time.Duration]bool{0: false, time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			var terminal bytes.Buffer
			got := Map(t.Context(), []int{1, 2, 3}, Progress{&terminal, "doubling"}, func(n int) int {
				time.Sleep(delay * time.Duration(4-n))
				return 2 * n
			})
			if !slices.Equal(got, []int{2, 4, 6}) {
				t.Errorf("got %v", got)
			}
			if text := terminal.String(); strings.Contains(text, "doubling 0 of 3") != shows ||
				strings.HasSuffix(text, "\r\x1b[K") != shows {
				t.Errorf("with a delay of %v it shows %q", delay, text)
			}
		})
	}
}

func TestFindGoesByContent(t *testing.T) {
	const template = "Resources:\n  A: {Type: AWS::SNS::Topic}\n"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.yaml": "\ufeff# note\n" + template, "b/broken.yml": template + "\t[", "c.cfn": template,
		"d.json": `{"Description": "\"", "Resources": {"A": {"Type": "AWS::SNS::Topic"}}}`,

		"nested.json": `{"case": {"Resources": {"A": "AWS::SNS::Topic"}}}`,
		"pod.yaml":    "kind: Pod\nspec:\n  Resources: a::b\n",
		"notes.md":    "Example\n\n" + template, ".aws-sam/t.yaml": template, "node_modules/t.yaml": template,
	} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	var got []string
	for _, d := range planned(t, open(t, Flags{}), ".") {
		got = append(got, d.Source.Name)
	}
	if !slices.Equal(got, []string{"a.yaml", filepath.Join("b", "broken.yml"), "c.cfn", "d.json"}) {
		t.Errorf("found %v", got)
	}
}
