// Package cli is the command line: flags, files, exit statuses and printing.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/source"
)

// The exit statuses.
const (
	exitDone        = 0
	exitErrors      = 1
	exitUsage       = 2
	exitGate        = 3
	exitInterrupted = 130
)

const (
	codeUsage diag.Code = "usage"
	codeFile  diag.Code = "file-access"
)

// An app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// ctx ends on Ctrl-C, once a project that can run macros is open.
	ctx context.Context

	flags     project.Flags
	workspace *project.Workspace
	format    choice
	strict    bool

	// diagnostics are printed together when the command ends, to diagnosticsTo.
	diagnostics   []*diag.Diagnostic
	diagnosticsTo io.Writer
	// status is the exit status if there are no errors.
	status   int
	cleanups []func()
	// stopSignals undoes catchSignals, after the cleanups.
	stopSignals func()
}

// Main runs the command with the given arguments, and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, diagnosticsTo: stderr, ctx: context.Background(), stopSignals: func() {}}
	root := a.rootCommand()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.addCompletions(root)
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := a.execute(root)
	interrupted := a.ctx.Err() != nil || errors.Is(err, syscall.EPIPE)
	for _, cleanup := range a.cleanups {
		cleanup()
	}
	a.stopSignals()
	switch {
	case interrupted:
		return exitInterrupted
	case err != nil:
		a.diagnostics = append(a.diagnostics, describeError(command, err))
		a.status = exitUsage
		if a.format.value == string(diag.FormatText) {
			a.diagnosticsTo = stderr
		}
	case diag.HasErrors(a.diagnostics) && a.status != exitUsage:
		a.status = exitErrors
	}
	printer := diag.Printer{Format: diag.Format(a.format.value), Version: root.Version}
	if len(a.diagnostics) > 0 {
		printer.Palette = paletteFor(a.diagnosticsTo)
	}
	if err := printer.Print(a.diagnosticsTo, a.diagnostics); err != nil {
		_, _ = io.WriteString(stderr, describeError(command, writeError{"the diagnostics", err}).Text(false))
		return exitUsage
	}
	return a.status
}

func (a *app) execute(root *cobra.Command) (command *cobra.Command, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			a.diagnostics = append(a.diagnostics, diag.Crash(source.Span{}, crash, debug.Stack()))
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
	a.addSharedFlags(root)
	root.AddCommand(a.expandCommand(), a.diffCommand(), a.validateCommand(), a.explainCommand())
	return root
}

// report keeps diagnostics to be printed when the command ends, and reports whether they hold no error.
func (a *app) report(diagnostics []*diag.Diagnostic) bool {
	if a.strict {
		diag.Strict(diagnostics)
	}
	a.diagnostics = append(a.diagnostics, diagnostics...)
	return !diag.HasErrors(diagnostics)
}

// describeError turns what a command returned into a diagnostic, so that it comes in the chosen format.
func describeError(command *cobra.Command, err error) *diag.Diagnostic {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return d
	}
	readError, unreadable := errors.AsType[*source.ReadError](err)
	_, unwritable := errors.AsType[writeError](err)
	switch {
	case errors.Is(err, source.ErrTooLarge):
		return diag.Errorf(diag.LimitExceeded, source.Span{}, "%v", err)
	case unreadable:
		return describeUnreadable(readError)
	case unwritable:
		return diag.Errorf(codeFile, source.Span{}, "%v", err)
	}
	message, suggestion, _ := strings.Cut(err.Error(), "\n") // cobra adds lines that suggest a command
	d := diag.Errorf(codeUsage, source.Span{}, "%s", message).Helpf("see %s --help", command.CommandPath())
	if words := strings.Fields(suggestion); len(words) > 0 {
		d.DidYouMean(words[len(words)-1], source.Span{})
	}
	return d
}

// paletteFor colours only a terminal, and never under NO_COLOR.
func paletteFor(w io.Writer) diag.Palette {
	return diag.Palette(isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
