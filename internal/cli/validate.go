package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/cfnx/cfnx/transform"
	"github.com/spf13/cobra"
)

func (a *app) validateCommand() *cobra.Command {
	base, skipOthers := "", false
	command := &cobra.Command{
		Use:   "validate [TEMPLATE|DIR|-]...",
		Short: "Find what would stop a deployment",
		Long: `Validate expands each template, and makes the checks that CloudFormation makes on the result:
references, cycles, parameters and rules, quotas, properties, names, and nested stacks.
With no argument, it checks the stacks and environments of cfnx.yaml. A clean run prints nothing.`,
		Example: `  cfnx validate template.yaml -p Stage=prod --region eu-west-1
  cfnx validate infra/ --diagnostics github
  cfnx validate --env prod
  cfnx validate --base origin/main
  cfnx validate baseline.yaml --targets instances.json`,
		RunE: func(command *cobra.Command, args []string) error {
			return a.validate(command, args, base, skipOthers)
		},
	}
	command.Flags().StringVar(&a.sources.Schemas, "schemas", "",
		"judge properties by the resource schemas in `DIR|ZIP`, where anything unknown is an error")
	a.addCheckFlags(command, &base, &skipOthers)
	return command
}

// addCheckFlags adds the flags that validate and scan share.
func (a *app) addCheckFlags(command *cobra.Command, base *string, skipOthers *bool) {
	a.addOpenInputFlags(command)
	f := command.Flags()
	f.BoolVar(skipOthers, "skip-other-files", false,
		"pass over the named files that are not templates, as a pre-commit hook needs")
	f.StringVar(base, "base", "", "report only what the work tree has and its merge base with `REV` lacks")
	f.Func("allow-ignored", "with --base, read this file or folder `PATH`, which git ignores; repeatable",
		appendTo(&a.sources.AllowIgnored))
}

// openToCheck is open for a command whose diagnostics are its output.
func (a *app) openToCheck(command *cobra.Command, base string, skipOthers bool) (*transform.Snapshot, error) {
	if command.Flags().Changed("base") && (base == "" || skipOthers) {
		return nil, errors.New("--base takes a revision, and finds the changed files itself, " +
			"without --skip-other-files")
	}
	a.diagnosticsTo = a.stdout
	return a.open()
}

func (a *app) validate(command *cobra.Command, paths []string, base string, skipOthers bool) error {
	snapshot, err := a.openToCheck(command, base, skipOthers)
	if err != nil {
		return err
	}
	validate := snapshot.Validate
	if skipOthers {
		validate = snapshot.ValidateTemplates
	} else if base != "" {
		validate = func(ctx context.Context, paths ...string) (*transform.Report, error) {
			return snapshot.ValidateBase(ctx, base, paths...)
		}
	}
	report, err := validate(a.ctx, paths...)
	if err != nil {
		return err
	}
	return a.reportChecks(command, report, base, "problems")
}

// reportChecks keeps the diagnostics of a report. If it has none, it tells a person at a terminal what was not found.
func (a *app) reportChecks(command *cobra.Command, report *transform.Report, base, lacking string) error {
	if len(report.Diagnostics) == 0 && len(report.Unread) == 1 {
		return report.Unread[0]
	}
	a.report(report.Diagnostics...)
	for _, err := range report.Unread {
		a.report(describeError(command, err))
		a.status = exitUsage
	}
	if len(a.diagnostics) == 0 && a.sources.Progress != nil && base == "" {
		noun := "stacks"
		if report.Stacks == 1 {
			noun = "stack"
		}
		fmt.Fprintf(a.stderr, "no %s in %d %s\n", lacking, report.Stacks, noun)
	}
	return nil
}
