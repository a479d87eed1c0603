package diff_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/internal/tree"
)

// TestCases runs testdata/*.txtar. A case is the old text, a line "=>", the new text, a line "==" and
// the changes. Each text goes into the archive's comment, in place of HERE and at its indent; the
// new text may instead be lines of "s/old/new/", which edit the old. CFNX_UPDATE=1 rewrites the changes.
func TestCases(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, file := range archive.Files {
			t.Run(filepath.Base(name)+"/"+file.Name, func(t *testing.T) {
				inputs, want, _ := strings.Cut(string(file.Data), "==\n")
				before, after, _ := strings.Cut(inputs, "=>\n")
				frame := string(archive.Comment)
				got := describe(compare(t, fill(frame, before), fill(frame, edited(t, before, after))))
				if testkit.Updating() {
					archive.Files[i].Data = []byte(inputs + "==\n" + got + "\n")
				} else if difference := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(got)); difference != "" {
					t.Error(difference)
				}
			})
		}
		if testkit.Updating() {
			if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func fill(frame, text string) string {
	head, tail, _ := strings.Cut(frame, "HERE")
	indent := head[strings.LastIndex(head, "\n")+1:]
	return head + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+indent) + tail
}

func edited(t *testing.T, before, after string) string {
	if !strings.HasPrefix(after, "s/") {
		return after
	}
	for line := range strings.Lines(after) {
		parts := strings.Split(line, "/")
		if !strings.Contains(before, parts[1]) {
			t.Fatalf("nothing to edit: %s", line)
		}
		before = strings.ReplaceAll(before, parts[1], parts[2])
	}
	return before
}

type failer interface{ Fatalf(string, ...any) }

func expand(t failer, text string, policy eval.Policy) *deploy.Expansion {
	x := graphOf(text).Deployments[0].Expand(context.Background(), engine.Options{Policy: policy}, &diag.Collector{})
	if diag.HasErrors(x.Diagnostics()) {
		t.Fatalf("%v in\n%s", x.Diagnostics(), text)
	}
	return x
}

func compare(t failer, before, after string) []diff.Change {
	sides := diff.Sides{Before: expand(t, before, eval.Everything), After: expand(t, after, eval.Everything)}
	return diff.Compare(context.Background(), sides, false).Changes
}

func describe(changes []diff.Change) string {
	if len(changes) == 0 {
		return "no change\n"
	}
	var out strings.Builder
	say := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&out, format, args...)
		}
	}
	show := func(n *tree.Node) string {
		if n == nil {
			return "absent"
		}
		return syntax.CompactJSON(n)
	}
	for _, c := range changes {
		say(true, "%s %s", c.Action, strings.TrimSpace(c.Section+" "+c.ID))
		say(c.From != "", " from %s", c.From)
		say(c.Replacement != schema.ReplaceNo, ", replacement %s", c.Replacement)
		say(c.Possible, ", possible")
		say(c.MayBeRemoved, ", may be removed")
		for _, risk := range c.Risks {
			say(true, ", risk %s", risk.Kind)
		}
		say(c.Section == "Parameters" && c.Body != nil, " %s", show(c.Body))
		for _, d := range c.Details {
			say(true, "\n  %s:", d.Path)
			say(d.Cause != "", " %s", d.Cause)
			say(d.Cause == "" && d.Lines == nil, " %s -> %s", show(d.Before), show(d.After))
			say(d.Loop != nil, " (%s)", d.Loop)
			for _, line := range d.Lines {
				say(line.Mark != ' ', "\n    %c%s", line.Mark, line.Text)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

func graphOf(text string) *deploy.Graph {
	s := deploy.Open(source.Memory(nil), project.Options{Standalone: true}, nil)
	return testkit.Must(s.PlanOne(s.TemplateOf("template.yaml", source.NewFile("template.yaml", text)), false))
}
