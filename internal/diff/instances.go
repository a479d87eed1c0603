package diff

import (
	"slices"
	"strconv"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Rewritten returns a copy of the stack, in which each text of a change has been through replace.
func (s Stack) Rewritten(replace func(string) string) Stack {
	var rewrite func(tree.Step, *tree.Node) *tree.Node
	rewrite = func(_ tree.Step, n *tree.Node) *tree.Node {
		if !n.IsScalar() {
			return tree.Rewrite(n, rewrite)
		} else if text := replace(n.Text()); text != n.Text() {
			return tree.NewString(text, n.Origin())
		}
		return n
	}
	s.Children = lists.Map(s.Children, func(child Stack) Stack { return child.Rewritten(replace) })
	s.Changes = lists.Map(s.Changes, func(c Change) Change {
		c.ID, c.From, c.Body = replace(c.ID), replace(c.From), rewrite(tree.Step{}, c.Body)
		c.Risks = lists.Map(c.Risks, func(r Risk) Risk { return Risk{r.Kind, replace(r.Message)} })
		c.Details = lists.Map(c.Details, func(d Detail) Detail {
			d.Before, d.After = rewrite(tree.Step{}, d.Before), rewrite(tree.Step{}, d.After)
			d.Entry, d.Cause, d.Lines = rewrite(tree.Step{}, d.Entry), replace(d.Cause), slices.Clone(d.Lines)
			for i, line := range d.Lines {
				d.Lines[i].Text = replace(line.Text)
			}
			return d
		})
		return c
	})
	return s
}

// Fingerprint returns a text that is equal for two stacks if their reports are. It has each of their texts as it is.
func (s Stack) Fingerprint() string {
	var f fingerprint
	for _, s := range Flatten(s) {
		f.texts(slices.Concat([]string{s.Template}, s.Nested, s.Instances)...)
		f.flags(s.Added, s.Deleted)
		for _, diagnostics := range [][]*diag.Diagnostic{s.Errors, s.Findings, s.Warnings, s.Gaps} {
			f.texts()
			for _, d := range diagnostics {
				f.texts(string(d.Code()), d.Message())
				f.place(d.Span(), d.Loop(), d.Witness())
			}
		}
		for _, c := range s.Changes {
			f.texts(c.Section, c.ID, string(c.Action), c.From, c.Type, c.Replacement.String(), c.OldRetained.String())
			f.flags(c.Possible, c.MayBeRemoved)
			f.place(c.Span, c.Loop, c.When)
			f.values(c.Body)
			for _, risk := range c.Risks {
				f.texts(string(risk.Kind), risk.Message)
			}
			for _, d := range c.Details {
				f.texts(d.Path.String(), d.Cause, d.Replacement.String())
				f.place(d.Span, d.Loop, d.When)
				f.values(d.Before, d.After)
			}
		}
	}
	return string(f)
}

type fingerprint []byte

func (f *fingerprint) texts(texts ...string) {
	for _, text := range texts {
		*f = append(append(*f, text...), 0)
	}
	*f = append(*f, '\n')
}

func (f *fingerprint) flags(first, second bool) {
	f.texts(strconv.FormatBool(first), strconv.FormatBool(second))
}

func (f *fingerprint) place(at source.Span, loop *tree.Iteration, when diag.Witness) {
	*f = strconv.AppendUint(*f, uint64(at.Start), 10)
	for f.texts(at.FileName(), when.String()); loop != nil; loop = loop.Outer {
		f.texts(loop.Value)
	}
}

func (f *fingerprint) values(nodes ...*tree.Node) {
	for _, n := range nodes {
		if n != nil {
			*f = syntax.AppendJSON(*f, n)
		}
		f.texts()
	}
}
