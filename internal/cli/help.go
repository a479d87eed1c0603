package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroups are the headings of a command's help, with their flags in order. Its other flags come first.
var flagGroups = []struct{ title, flags string }{
	{"Values", "parameter parameters old-parameters ssm region account-id stack-name defaults open"},
	{"Environments", "env config targets"},
	{"Macros", "macro macros-from allow-macros macro-env macro-reads skip-macro"},
	{"Files and secrets", "s3 root allow-ignored reveal-secrets"},
	{"Errors and warnings", "strict diagnostics"},
}

// idleFlags has, for each command, the shared flags that change nothing. It accepts them, so that a script can give
// every command the same ones, but its help leaves them out.
var idleFlags = map[string]string{
	"explain": "targets",
	"scan":    "reveal-secrets",
	"lsp":     "reveal-secrets diagnostics",
	"init": "parameter parameters ssm region account-id stack-name env config targets " +
		"macro macros-from macro-env skip-macro reveal-secrets strict",
}

// printUsage prints what follows the description of a command.
func printUsage(command *cobra.Command) error {
	var text strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			fmt.Fprintf(&text, "\n%s:\n%s\n", title, body)
		}
	}
	usage, commands := command.UseLine(), ""
	for _, inner := range command.Commands() {
		if inner.IsAvailableCommand() {
			usage = command.CommandPath() + " COMMAND [flags]"
			commands += fmt.Sprintf("  %-*s %s\n", inner.NamePadding(), inner.Name(), inner.Short)
		}
	}
	section("Usage", "  "+usage)
	section("Examples", command.Example)
	section("Commands", commands)
	// Only cfnx's own commands read the shared flags. Those that cobra adds have no example.
	usesShared := command.HasParent() && command.Example != ""
	var grouped []string
	for _, group := range flagGroups {
		grouped = append(grouped, strings.Fields(group.flags)...)
	}
	var own []string
	command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(grouped, flag.Name) {
			own = append(own, flag.Name)
		}
	})
	section("Flags", describeFlags(command, own))
	for _, group := range flagGroups {
		if usesShared {
			section(group.title, describeFlags(command, strings.Fields(group.flags)))
		}
	}
	if commands != "" {
		fmt.Fprintf(&text, "\n%s COMMAND --help tells more about a command.\n", command.CommandPath())
	}
	_, err := fmt.Fprint(command.OutOrStderr(), text.String()[1:])
	return err
}

func describeFlags(command *cobra.Command, names []string) string {
	const width = 100
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	idle := strings.Fields(idleFlags[command.Name()])
	for _, name := range names {
		if flag := command.Flag(name); flag != nil && !slices.Contains(idle, name) {
			set.AddFlag(flag)
		}
	}
	return set.FlagUsagesWrapped(width)
}
