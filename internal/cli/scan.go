package cli

import (
	"errors"
	"strings"

	"github.com/cfnx/cfnx/transform"
	"github.com/spf13/cobra"
)

func (a *app) scanCommand() *cobra.Command {
	var request transform.Scan
	command := &cobra.Command{
		Use:   "scan --with SCANNER [TEMPLATE|DIR|-]... [-- ARGUMENT...]",
		Short: "Run a security scanner on what the loops make",
		Long: `Scan runs your own scanner on the expanded templates, and reports each finding at the line
that you wrote. The arguments after -- go to the scanner. With no path, it scans the stacks
and environments of cfnx.yaml. Any finding gives exit status 1, and a failed scanner gives 2.`,
		Example: `  cfnx scan --with checkov infra/
  cfnx scan --with cfn-guard --base origin/main -- --rules rules/
  cfnx scan --with 'sarif:my-scanner --input {dir}' template.yaml`,
		RunE: func(command *cobra.Command, args []string) error {
			if request.Paths = args; command.ArgsLenAtDash() >= 0 {
				request.Paths, request.Arguments = args[:command.ArgsLenAtDash()], args[command.ArgsLenAtDash():]
			}
			return a.scan(command, request)
		},
	}
	command.Flags().StringVar(&request.With, "with", "",
		"the `SCANNER`: "+strings.Join(transform.Scanners(), ", ")+", or sarif:COMMAND")
	a.addCheckFlags(command, &request.Base, &request.SkipOthers)
	return command
}

func (a *app) scan(command *cobra.Command, request transform.Scan) error {
	if request.With == "" {
		return errors.New("name a scanner with --with")
	}
	snapshot, err := a.openToCheck(command, request.Base, request.SkipOthers)
	if err != nil {
		return err
	}
	a.catchSignals()
	report, err := snapshot.Scan(a.ctx, request)
	if err != nil {
		return err
	}
	if report.HasFailed {
		a.status = exitUsage
	} else if report.Findings > 0 {
		a.status = exitErrors
	}
	return a.reportChecks(command, &report.Report, request.Base, "findings")
}
