package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxLine is the width past which an environment takes several lines.
// maxUnplaced is how many of the files that were left out the comments name.
const maxLine, maxUnplaced = 120, 5

type writer struct{ strings.Builder }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (s *survey) text(draft *Draft) string {
	shared, entries := s.shorten()
	var body writer
	isWritten := func(name string) bool { return shared[name].hasSettings() }
	for i, name := range lists.Filter(draft.Environments, isWritten) {
		if i == 0 {
			body.line("\nenvironments:  # shared by the stacks that name them")
		}
		body.environment("  ", shared[name])
	}
	body.line("\nstacks:")
	for i, item := range entries {
		if len(item.environments) == 0 && (i == 0 || len(entries[i-1].environments) > 0) {
			body.line("  # These stacks have no values here, so validate and diff try all that they allow.")
		}
		body.entry(item)
	}
	if len(draft.Nested) > 0 {
		body.line("  # Not listed: %s, which cfnx reaches through the stacks above.",
			diag.Count(len(draft.Nested), "nested template"))
	}
	body.macros(draft.MacroStacks, s.Options.AllowMacros)
	body.unplaced(draft.Unplaced)

	var head writer
	head.line("# The stacks of this repository, for cfnx. Paths start from this folder.")
	for _, term := range [][2]string{
		{"{dir}", "{dir} is a template's folder."},
		{"{name}", "{name} is a template's file name without its extension."},
		{"open-parameters:", "open-parameters are those that no file gives, and that a pipeline is taken to supply."},
		{"placeholders:", "placeholders are parameters whose values in the files are replaced before deployment."},
	} {
		if strings.Contains(body.String(), term[0]) {
			head.line("# %s", term[1])
		}
	}
	head.line("version: 1")
	return head.String() + body.String()
}

// scalar returns a text as YAML that is valid within brackets too.
func scalar(text string) string {
	node := tree.NewString(text, tree.Origin{})
	if plain := syntax.Text(node, syntax.Layout{}); plain == text && !strings.ContainsAny(text, ",?[]{}:") {
		return text
	}
	return syntax.CompactJSON(node)
}

func list(texts []string) string {
	return "[" + strings.Join(lists.Map(texts, scalar), ", ") + "]"
}

// settings returns each key that the environment has, with its value.
func (e *environment) settings() (all []string) {
	if e.region != "" {
		all = append(all, "region: "+e.region)
	}
	add := func(key string, values []string) {
		if len(values) == 1 {
			all = append(all, key+": "+scalar(values[0]))
		} else if len(values) > 1 {
			all = append(all, key+": "+list(values))
		}
	}
	add("parameter-files", e.files)
	add("open-parameters", e.open)
	add("placeholders", e.placeholders)
	return all
}

func (e *environment) hasSettings() bool { return len(e.settings()) > 0 }

func (w *writer) environment(indent string, e *environment) {
	start := indent + scalar(e.name) + ":"
	if line := start + " {" + strings.Join(e.settings(), ", ") + "}"; len(line) <= maxLine {
		w.line("%s", line)
	} else {
		w.line("%s", strings.Join(slices.Insert(e.settings(), 0, start), "\n  "+indent))
	}
}

func (w *writer) entry(item entry) {
	names := lists.Map(item.environments, func(e *environment) string { return e.name })
	switch pattern := scalar(item.pattern); {
	case len(names) == 0:
		w.line("  - template: %s", pattern)
	case !slices.ContainsFunc(item.environments, (*environment).hasSettings):
		w.line("  - {template: %s, environments: %s}", pattern, list(names))
	default:
		w.line("  - template: %s\n    environments:", pattern)
		for _, e := range item.environments {
			w.environment("      ", e)
		}
	}
}

// macros writes macros-from as a comment unless the user allows macros, since with it a plain run fails at each call.
func (w *writer) macros(stacks []string, allowed bool) {
	if len(stacks) == 0 {
		return
	}
	mark := ""
	if allowed {
		w.line("\n# These stacks deploy macros. A template that calls one needs --allow-macros.")
	} else {
		w.line("\n# These stacks deploy macros. To run them, uncomment this list and give --allow-macros.")
		mark = "# "
	}
	w.line("%smacros-from:", mark)
	for _, stack := range stacks {
		w.line("%s  - %s", mark, scalar(stack))
	}
}

func (w *writer) unplaced(all []Unplaced) {
	if len(all) > 0 {
		w.line("\n# Not placed:")
	}
	for _, u := range all[:min(len(all), maxUnplaced)] {
		w.line("#   %s: %s", scalar(u.File), strings.ToValidUTF8(diag.Printable(u.Reason), "?"))
	}
	if len(all) > maxUnplaced {
		w.line("#   and %d more, which cfnx init --dry-run lists", len(all)-maxUnplaced)
	}
}
