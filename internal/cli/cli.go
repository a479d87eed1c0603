// Package cli is the command line: flags, files, exit statuses and printing.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/cfnx/cfnx/transform"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// The exit statuses.
const (
	exitDone        = 0
	exitErrors      = 1
	exitUsage       = 2
	exitGate        = 3
	exitInterrupted = 130
)

// An app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// ctx ends on Ctrl-C, once there is something to clean up.
	ctx context.Context

	sources transform.Sources
	options transform.Options
	// pairs are the flags of the form KEY=VALUE, as they were typed.
	pairs    struct{ parameters, ssm, macros, variables, s3 []string }
	format   choice
	snapshot *transform.Snapshot

	// diagnostics are printed together when the command ends, to diagnosticsTo.
	diagnostics   []transform.Diagnostic
	diagnosticsTo io.Writer
	// status is the exit status if there are no errors.
	status int
	// stopSignals undoes catchSignals, once the snapshot is closed.
	stopSignals func()
}

// Main runs the command with the given arguments, and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, diagnosticsTo: stderr}
	a.ctx, a.stopSignals = context.Background(), func() {}
	root := a.rootCommand()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.addCompletions(root)
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := a.execute(root)
	interrupted := a.ctx.Err() != nil || errors.Is(err, syscall.EPIPE)
	if a.snapshot != nil {
		_ = a.snapshot.Close() // the work is done, however a handler ends
	}
	a.stopSignals()
	switch {
	case interrupted:
		return exitInterrupted
	case err != nil:
		a.diagnostics = append(a.diagnostics, describeError(command, err))
		a.status = exitUsage
		if a.format.value == "text" {
			a.diagnosticsTo = stderr
		}
	case transform.HasErrors(a.diagnostics) && a.status != exitUsage:
		a.status = exitErrors
	}
	a.placeDiagnostics(command.Flags().Args())
	color := len(a.diagnostics) > 0 && hasColor(a.diagnosticsTo)
	err = transform.WriteDiagnostics(a.diagnosticsTo, a.diagnostics, a.format.value, color, root.Version)
	if err != nil {
		failure := []transform.Diagnostic{describeError(command, writeError{"the diagnostics", err})}
		_ = transform.WriteDiagnostics(stderr, failure, "text", false, "") // there is nowhere else to say it
		return exitUsage
	}
	const fitOnScreen = 5
	if a.sources.Progress != nil && a.format.value == "text" && len(a.diagnostics) > fitOnScreen {
		fmt.Fprintf(stderr, "\n%s\n", tally(a.diagnostics))
	}
	return a.status
}

// tally tells a person at a terminal what has scrolled past, as in "errors: 2, warnings: 0, notes: 31".
func tally(diagnostics []transform.Diagnostic) string {
	counts := map[transform.Severity]int{}
	for _, d := range diagnostics {
		counts[d.Severity]++
	}
	return fmt.Sprintf("errors: %d, warnings: %d, notes: %d",
		counts[transform.SeverityError], counts[transform.SeverityWarning], counts[transform.SeverityNote])
}

func (a *app) execute(root *cobra.Command) (command *cobra.Command, err error) {
	command = root // in case of a panic
	defer func() {
		if crash := recover(); crash != nil {
			a.report(transform.Crashed(crash, debug.Stack()))
		}
	}()
	return root.ExecuteC()
}

// rootCommand sets none of cobra's templates: text/template would keep the linker from dropping unused methods.
func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cfnx",
		Short: "Expand, compare and check CloudFormation templates offline",
		Long: `cfnx emulates CloudFormation's AWS::LanguageExtensions transform and macros offline.
It never calls AWS.

Exit status: 0 done; 1 the template or its inputs have errors; 2 wrong usage or an
unreadable file; 3 --fail-on matched.`,
		Example: `  cfnx expand template.yaml -p Stage=prod    see what the loops make
  cfnx diff --base origin/main               see what a branch really changes
  cfnx validate template.yaml                find what would stop a deployment
  cfnx explain template.yaml --error -       find the line behind a pasted error`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageFunc(printUsage)
	a.addSharedFlags(root)
	root.AddCommand(a.expandCommand(), a.diffCommand(), a.validateCommand(), a.explainCommand(),
		a.scanCommand(), a.stacksCommand(), a.initCommand(), a.lspCommand())
	return root
}

// report keeps diagnostics, which are printed when the command ends.
func (a *app) report(diagnostics ...transform.Diagnostic) {
	a.diagnostics = append(a.diagnostics, diagnostics...)
}

// placeDiagnostics gives those with no file the first file among the arguments, where SARIF will show them.
func (a *app) placeDiagnostics(args []string) {
	isFile := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.Mode().IsRegular()
	}
	if a.format.value != "sarif" {
		return
	}
	if at := slices.IndexFunc(args, isFile); at >= 0 {
		for i, d := range a.diagnostics {
			a.diagnostics[i].File = cmp.Or(d.File, args[at])
		}
	}
}

// describeError turns what a command returned into a diagnostic, so that it comes in the chosen format.
func describeError(command *cobra.Command, err error) transform.Diagnostic {
	if d, ok := transform.DiagnosticOf(err); ok {
		return d
	}
	if _, ok := errors.AsType[writeError](err); ok {
		return transform.Diagnostic{Severity: transform.SeverityError, Code: "file-access", Message: err.Error()}
	}
	message, suggestion, _ := strings.Cut(err.Error(), "\n") // cobra adds lines that suggest a command
	help := "see " + command.CommandPath() + " --help"
	if words := strings.Fields(suggestion); len(words) > 0 {
		help = fmt.Sprintf("did you mean %q?", words[len(words)-1])
	}
	return transform.Diagnostic{Severity: transform.SeverityError, Code: "usage", Message: message, Help: help}
}

// hasColor is true only of a terminal, and never under NO_COLOR.
func hasColor(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
