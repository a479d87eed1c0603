package cli

import (
	"github.com/cfnx/cfnx/internal/lsp"
	"github.com/spf13/cobra"
)

func (a *app) lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor: diagnostics, values and the expansion while you type",
		Long: `Lsp speaks the Language Server Protocol on standard input and output. An editor starts it.
It needs no configuration and no network. It runs no outside macro unless a flag here allows that.`,
		Example: `  cfnx lsp
  cfnx lsp --allow-macros --region eu-west-1`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, err := a.open(); err != nil { // which checks the flags
				return err
			}
			a.catchSignals()
			a.sources.Stdin, a.sources.Progress, a.options.RevealSecrets = nil, nil, false
			settings := lsp.Settings{Sources: a.sources, Options: a.options, Version: command.Root().Version}
			if !lsp.Serve(a.ctx, a.stdin, a.stdout, a.stderr, settings) {
				a.status = exitErrors // as the protocol asks
			}
			return nil
		},
	}
	command.Flags().Bool("stdio", true, "use standard input and output, as it always does; some editors add this")
	a.addOpenInputFlags(command)
	return command
}
