package transform

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/diff/render"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/review"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/macros"
)

// A Comparison is what deploying one version over another would change.
type Comparison struct {
	// Diagnostics are the errors of the sides that could not be compared, and remarks on the comparison itself.
	// The Findings, Warnings and LeftOut of a stack are not among them, since the report has those.
	Diagnostics []Diagnostic

	stacks     []diff.Stack
	newAccepts []config.Exception
}

// Diff compares two templates, in each of their environments. A side is a file or, on disk, REV:PATH.
func (s *Snapshot) Diff(ctx context.Context, oldSide, newSide string) (*Comparison, error) {
	return s.review(ctx, func(r *review.Review) ([]diff.Stack, error) { return r.Sides(ctx, oldSide, newSide) })
}

// DiffBase compares the work tree with its merge base with a git revision.
// If there are paths, it looks only at those files and folders. Sources.Memory must be empty.
func (s *Snapshot) DiffBase(ctx context.Context, revision string, paths ...string) (*Comparison, error) {
	if err := s.needDisk("DiffBase"); err != nil {
		return nil, err
	}
	return s.review(ctx, func(r *review.Review) ([]diff.Stack, error) { return r.Base(ctx, revision, paths) })
}

func (s *Snapshot) needDisk(method string) error {
	if !s.sources.Disk || len(s.sources.Memory) > 0 {
		return errors.New(method + " needs all files to be on disk, where git sees their changes")
	}
	return nil
}

type comparer = func(*review.Review) ([]diff.Stack, error)

func (s *Snapshot) review(ctx context.Context, compare comparer) (*Comparison, error) {
	return secret.Settled(s.snapshot.Secrets, func() (*Comparison, error) { return s.reviewOnce(ctx, compare) })
}

func (s *Snapshot) reviewOnce(ctx context.Context, compare comparer) (*Comparison, error) {
	r := &review.Review{Snapshot: s.snapshot, UsesGit: s.sources.Disk, Strict: s.options.Strict}
	r.AllowIgnored = s.sources.AllowIgnored
	defer r.Close()
	stacks, err := compare(r)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	diagnostics, stacks := r.Remarks(), diff.Flatten(stacks...)
	for i := range stacks {
		stack := &stacks[i]
		stack.PointAtMakers()
		for _, shown := range []*[]*diag.Diagnostic{&stack.Errors, &stack.Findings, &stack.Warnings, &stack.Gaps} {
			*shown = s.snapshot.Secrets.Diagnostics(*shown)
		}
		ifStrict := diff.Errors(slices.Concat(stack.Warnings, stack.Gaps), s.options.Strict)
		diagnostics = slices.Concat(diagnostics, stack.Errors, ifStrict)
	}
	return &Comparison{s.publish(diag.Distinct(diagnostics)), stacks, r.NewAccepts}, nil
}

// Write writes the report in the format "text", "markdown" or "json". Color is for a terminal.
//
// The format "refactor" is the renames, as the resource mappings of create-stack-refactor.
// It fails, and writes nothing, unless they are all in stacks of one environment whose names are known.
func (c *Comparison) Write(w io.Writer, format string, color bool) error {
	return c.write(w, render.Options{Format: render.Format(format), Palette: diag.Palette(color)},
		"text", "markdown", "json", "refactor")
}

// WriteSummary writes the risks and one line for each change, in the format "text" or "markdown".
func (c *Comparison) WriteSummary(w io.Writer, format string, color bool) error {
	return c.write(w, render.Options{Format: render.Format(format), Palette: diag.Palette(color), Summary: true},
		"text", "markdown")
}

func (c *Comparison) write(w io.Writer, options render.Options, formats ...string) error {
	if err := checkFormat(string(options.Format), formats...); err != nil {
		return err
	}
	options.NewAccepts = c.newAccepts
	return diag.WriteInert(w, func(w io.Writer) error { return options.Write(w, c.stacks) })
}

// A Gate is a kind of change or of risk.
type Gate string

// The kinds of change. Each also stands for those after it.
const (
	GateChange  Gate = "change"
	GateReplace Gate = "replace"
	GateDelete  Gate = "delete"
)

// The kinds of risk. The Findings and Warnings of a stack count as GateRefused.
const (
	GateDataLoss   Gate = "data-loss"
	GateRefused    Gate = "refused"
	GateExposure   Gate = "exposure"
	GateProtection Gate = "protection"
	GateIAM        Gate = "iam"
	GateExport     Gate = "export"
)

// Has reports whether there is, or may be, a change of any of the kinds that the project file does not accept.
// What could not be compared may be of any kind. A gate that is not known is taken for GateChange.
func (c *Comparison) Has(kinds ...Gate) bool {
	return slices.ContainsFunc(kinds, func(kind Gate) bool { return diff.Gate(kind).Matches(c.stacks) })
}

// An Accept is an entry of accept or ignore in the project file.
type Accept struct {
	// Patterns has the names or globs of each of its keys: "type", "code", "id", "template" or "environment".
	Patterns map[string][]string
	Reason   string
	Range
	// IsIgnore says that it is an entry of ignore.
	IsIgnore bool
}

// NewAccepts returns the entries that the new side adds or widens. They apply already, so a reviewer should see them.
func (c *Comparison) NewAccepts() (entries []Accept) {
	for _, e := range c.newAccepts {
		entry := Accept{map[string][]string{}, e.Reason, rangeOf(e.Span), e.IsIgnore}
		for _, f := range e.Filters {
			entry.Patterns[f.Key] = slices.Clone(f.Patterns)
		}
		entries = append(entries, entry)
	}
	return entries
}

// A Stack is the comparison of one template in one environment.
type Stack struct {
	// MovedFrom is the template's former path, if it had another.
	Template, MovedFrom, Environment string
	// Root and Nested are set for a nested stack: the template at the top, and the logical ids that lead from there.
	Root   string
	Nested []string
	// Instances are those of a stack set that share these changes.
	Instances []string
	// Added and Deleted say that the stack is on one side only.
	Added, Deleted bool
	// Changes has the riskiest first. If there are Errors, nothing was compared.
	Changes []Change
	Errors  []Diagnostic
	// Findings are the validation errors that only the new side has.
	Findings []Diagnostic
	// Warnings are its new faults that stop only some deployments, or that rest on a guess.
	Warnings []Diagnostic
	// LeftOut says what was not compared, such as a value that fails on both sides.
	LeftOut []Diagnostic
}

// A Change is what happens to one entry of a section, such as a resource.
type Change struct {
	// Action is "add", "remove", "modify" or "rename". From is the id before a rename, and Type that of a resource.
	Section, ID, Action, From, Type string
	// When has the values of the open inputs that show the change. It is nil if the defaults do.
	When map[string]string
	// Replacement is "no", "maybe" or "yes".
	Replacement string
	// Possible and MayBeRemoved say that the change, or a removal, depends on something that the inputs do not decide.
	Possible, MayBeRemoved bool
	// Risks has the message of each kind of risk, by the name of its Gate.
	Risks map[string]string
	// Accepted is the reason that the project file gives for a change that trips no gate.
	Accepted    string
	Differences []Difference
	Range
}

// A Difference is one changed value within an entry.
type Difference struct {
	Path string
	// Before and After are nil where the value is absent. Cause says why a value that reads the same changes.
	Before, After *macros.Value
	Cause         string
	// When is like that of a Change. It differs from that if the difference needs other inputs.
	When map[string]string
}

// Stacks returns the changes as data.
func (c *Comparison) Stacks() (stacks []Stack) {
	for _, s := range c.stacks {
		stack := Stack{
			Template: s.Template, MovedFrom: s.MovedFrom, Environment: s.Environment,
			Instances: slices.Clone(s.Instances), Added: s.Added, Deleted: s.Deleted, Errors: convert(s.Errors),
			Findings: convert(s.Findings), Warnings: convert(s.Warnings), LeftOut: convert(s.Gaps),
			Root: s.Root, Nested: slices.Clone(s.Nested),
		}
		for _, change := range s.Changes {
			stack.Changes = append(stack.Changes, convertChange(change))
		}
		stacks = append(stacks, stack)
	}
	return stacks
}

func convertChange(c diff.Change) Change {
	change := Change{
		Section: c.Section, ID: c.ID, Action: string(c.Action), From: c.From, Type: c.Type, Range: rangeOf(c.Span),
		Replacement: c.Replacement.String(), Possible: c.Possible, MayBeRemoved: c.MayBeRemoved,
		Risks: map[string]string{}, When: c.When.Map(), Accepted: c.Accepted,
	}
	for _, risk := range c.Risks {
		change.Risks[string(risk.Kind)] = risk.Message
	}
	for _, d := range c.Details {
		when := c.When
		if d.When != nil {
			when = d.When
		}
		change.Differences = append(change.Differences,
			Difference{d.Path.String(), (*macros.Value)(d.Before), (*macros.Value)(d.After), d.Cause, when.Map()})
	}
	return change
}
