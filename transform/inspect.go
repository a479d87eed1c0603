package transform

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/inspect"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/validate"
)

// Users returns the templates that read a file as a nested stack, a snippet or a parameter file.
// It searches the whole root, so an editor calls it less often than [Snapshot.Inspect].
func (s *Snapshot) Users(ctx context.Context, name string) []string {
	return s.snapshot.Users(ctx, name)
}

// Files returns the names that the snapshot has read so far, and those that it could not read.
func (s *Snapshot) Files() []string { return lists.SortedSet(source.Loaded(s.snapshot.Files)) }

// Text returns a file as the snapshot has it, or "" if that cannot be read. A [Range] is a part of this text.
func (s *Snapshot) Text(name string) string {
	return s.snapshot.Template(s.snapshot.Files, name).File.Text
}

// An Inspection answers an editor's questions about one file. It works out each answer when that is first needed,
// and is safe for concurrent use. A method whose context ends returns nothing.
type Inspection struct {
	// Snapshot is the one that has the file.
	*Snapshot
	file *inspect.File
}

// Inspect returns the inspection of a template, of a project file, or of a file that has [Snapshot.Users].
// For any other file it returns nil.
func (s *Snapshot) Inspect(name string, users []string) (*Inspection, error) {
	file, err := inspect.Open(s.snapshot, name, users)
	if file == nil || err != nil {
		return nil, err
	}
	return &Inspection{s, file}, nil
}

// Diagnostics returns what [Snapshot.Validate] says of the file and its users. Some may be in other files.
func (i *Inspection) Diagnostics(ctx context.Context) ([]Diagnostic, error) {
	schemas, err := i.schemas()
	if err != nil {
		return nil, err
	}
	return secret.Settled(i.snapshot.Secrets, func() ([]Diagnostic, error) {
		report := i.check(ctx, i.file.Graph, schemas, i.file.IsProjectFile)
		for _, err := range report.Unread {
			if d, isKnown := DiagnosticOf(err); isKnown {
				report.Diagnostics = append(report.Diagnostics, d)
			}
		}
		if !i.file.IsProjectFile && diag.HasErrors(i.file.Graph.Problems) {
			report.Diagnostics = append(report.Diagnostics, convert([]*diag.Diagnostic{diag.Warningf(diag.ProjectFile,
				i.file.Source.Span(0, 0), "this file is not checked until the project file is corrected")})...)
		}
		return report.Diagnostics, ctx.Err()
	})
}

// FirstDiagnostics returns those of [Inspection.Diagnostics] that the defaults of the open inputs show, in less time.
func (i *Inspection) FirstDiagnostics(ctx context.Context) ([]Diagnostic, error) {
	schemas, err := i.schemas()
	if err != nil {
		return nil, err
	}
	return secret.Settled(i.snapshot.Secrets, func() ([]Diagnostic, error) {
		g := i.file.Graph
		return i.publish(validate.Findings(g.Report(validate.FirstTrials(ctx, g, schemas)))), ctx.Err()
	})
}

// IsBroken reports whether the file has a syntax error. Nothing else is then known about it.
func (i *Inspection) IsBroken() bool { return i.file.IsBroken() }

// Environments returns those in which the file is deployed or read.
func (i *Inspection) Environments() []string { return i.file.Environments() }

// A Position is a place in the inspected file, counted as in a [Range].
type Position struct{ Line, Column int }

func (i *Inspection) offsetOf(at Position) int { return i.file.Source.Offset(at.Line, at.Column) }

// A Hover says what a place gives.
type Hover struct {
	Range
	// Summary is a few sentences. Steps has lines that tell how the first value came to be.
	Summary, Steps string
	Values         []HoverValue
}

// Markdown returns the hover as an editor shows it. The template's text stays text.
func (h *Hover) Markdown() string {
	const maxRows = 12
	columns := []struct {
		title string
		of    func(HoverValue) string
	}{
		{"Stack", func(v HoverValue) string { return v.Stack }},
		{"Iteration", func(v HoverValue) string { return v.Iteration }},
		{"Value", func(v HoverValue) string { return v.Value }},
	}
	rows := make([]string, 2+min(len(h.Values), maxRows))
	for _, column := range columns {
		if slices.ContainsFunc(h.Values, func(v HoverValue) bool { return column.of(v) != "" }) {
			rows[0], rows[1] = rows[0]+"| "+column.title+" ", rows[1]+"|---"
			for i := range rows[2:] {
				rows[2+i] += "| " + strings.ReplaceAll(diag.CodeSpan(column.of(h.Values[i])), "|", `\|`) + " "
			}
		}
	}
	parts := []string{strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`).Replace(h.Summary)}
	if len(h.Values) > 0 {
		parts = append(parts, strings.Join(rows, "|\n")+"|")
	}
	if len(h.Values) > maxRows {
		parts = append(parts, "and "+diag.Number(len(h.Values)-maxRows)+" more")
	}
	if h.Steps != "" {
		fence := diag.Backticks(h.Steps, 3)
		parts = append(parts, fence+"text\n"+h.Steps+fence)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// A HoverValue is that of one stack, as in "prod, Network", and one iteration, as in "Name=logs".
// Either is "" if it makes no difference.
type HoverValue struct{ Stack, Iteration, Value string }

// Hover describes the expression, loop, parameter or property at a place, or returns nil.
// Here and in the other methods, an environment chooses the stack that comes first; it may be "".
func (i *Inspection) Hover(ctx context.Context, at Position, environment string) *Hover {
	h := i.file.Hover(ctx, i.offsetOf(at), environment)
	if h == nil {
		return nil
	}
	values := lists.Map(h.Rows, func(r inspect.Row) HoverValue { return HoverValue(r) })
	return &Hover{rangeOf(h.Span), h.Summary, h.Steps, values}
}

// A Label is a text for a part of a file.
type Label struct {
	Range
	Text, Detail string
	// Kind is "section", "loop", "property", "type" or "value"; or, for an entry, the name of its section.
	Kind  string
	Inner []Label
}

func convertLabel(l inspect.Label) Label {
	return Label{rangeOf(l.Span), l.Text, l.Detail, string(l.Kind), lists.Map(l.Inner, convertLabel)}
}

// Values returns the start of the value of each whole expression that has one, in the order of the file.
func (i *Inspection) Values(ctx context.Context, environment string) []Label {
	return lists.Map(i.file.Values(ctx, environment), convertLabel)
}

// Loops returns each loop, with a text such as "makes 12 resources". The detail is the loop's key.
func (i *Inspection) Loops(ctx context.Context, environment string) []Label {
	return lists.Map(i.file.Loops(ctx, environment), convertLabel)
}

// Outline returns the sections of a template with their entries and loops, and the ids that those make.
func (i *Inspection) Outline(ctx context.Context, environment string) []Label {
	return lists.Map(i.file.Outline(ctx, environment), convertLabel)
}

// Definitions returns where the name at a place is defined, also in another file.
func (i *Inspection) Definitions(ctx context.Context, at Position) []Range {
	return lists.Map(i.file.Definitions(ctx, i.offsetOf(at)), rangeOf)
}

// References returns the uses of what is named or defined at a place, and its definitions.
func (i *Inspection) References(ctx context.Context, at Position) (uses, definitions []Range) {
	found, defined := i.file.References(ctx, i.offsetOf(at))
	return lists.Map(found, rangeOf), lists.Map(defined, rangeOf)
}

// Complete returns what may be written at a byte offset of a text, and how many bytes of that are typed already.
// The text may be a later version of the file, in the middle of an edit. The labels have no range.
func (i *Inspection) Complete(ctx context.Context, text string, offset int, environment string) ([]Label, int) {
	labels, typed := i.file.Complete(ctx, text, min(max(offset, 0), len(text)), environment)
	return lists.Map(labels, convertLabel), typed
}

// Expansion returns the expanded template as annotated YAML, or "" if there is none.
// If loop is the key of a loop, such as Fn::ForEach::Queues, it has only what that loop makes.
func (i *Inspection) Expansion(ctx context.Context, environment, loop string) string {
	return i.file.Expansion(ctx, environment, loop)
}

// Fix returns an edit that mends the problem, if one is known: the text replaces the range, and the detail says why.
func (d Diagnostic) Fix() (edit Label, isKnown bool) {
	if d.full == nil {
		return Label{}, false
	}
	fix := inspect.Fix(d.full)
	return convertLabel(fix), fix.Span.File != nil
}
