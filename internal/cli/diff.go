package cli

import (
	"errors"
	"io"

	"github.com/cfnx/cfnx/transform"
	"github.com/spf13/cobra"
)

type diffFlags struct {
	base           string
	format, failOn choice
}

func (a *app) diffCommand() *cobra.Command {
	flags := diffFlags{
		format: choice{value: "text", options: []string{"text", "markdown", "json"}},
		failOn: choice{options: []string{"change", "replace", "delete"}},
	}
	command := &cobra.Command{
		Use:   "diff OLD NEW | --base REV [PATH...]",
		Short: "Show what a change to a template really does",
		Long: `Diff expands both sides as far as the inputs allow, and shows what a deployment would add,
remove, modify or replace, with the riskiest changes first. It ignores formatting and
equivalent syntax.
A side is a file, REV:PATH, the output of get-template, or - for standard input.`,
		Example: `  cfnx diff old.yaml new.yaml -p Stage=prod
  cfnx diff HEAD~1:template.yaml template.yaml
  cfnx diff --base origin/main --format markdown --fail-on delete`,
		RunE: func(_ *cobra.Command, args []string) error { return a.diff(args, flags) },
	}
	a.addOpenInputFlags(command)
	f := command.Flags()
	f.StringVar(&flags.base, "base", "", "compare the work tree with its merge base with `REV`")
	f.Var(&flags.format, "format", "the output's format")
	f.Var(&flags.failOn, "fail-on", "exit with status 3 if there is, or may be, a change of this kind or a graver one")
	return command
}

func (a *app) diff(args []string, flags diffFlags) error {
	if flags.base == "" && len(args) != 2 {
		return errors.New("diff takes two templates, the old and the new, or --base REV")
	}
	snapshot, err := a.open()
	if err != nil {
		return err
	}
	var comparison *transform.Comparison
	if flags.base == "" {
		comparison, err = snapshot.Diff(a.ctx, args[0], args[1])
	} else {
		comparison, err = snapshot.DiffBase(a.ctx, flags.base, args...)
	}
	if err != nil {
		return err
	}
	a.report(comparison.Diagnostics...)
	gate := transform.Gate(flags.failOn.value)
	if gate != "" && comparison.Has(gate) {
		a.status = exitGate
	}
	return a.output("", func(w io.Writer) error { return comparison.Write(w, flags.format.value, hasColor(a.stdout)) })
}
