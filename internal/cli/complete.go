package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/cfnx/cfnx/transform"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const noFiles = cobra.ShellCompDirectiveNoFileComp

// addCompletions teaches the shell the values of flags. Only a run that the shell makes for that needs them.
func (a *app) addCompletions(root *cobra.Command) {
	byFlag := map[string]cobra.CompletionFunc{"parameter": completeParameter, "env": a.completeEnvironment}
	for _, command := range append(root.Commands(), root) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			complete := byFlag[flag.Name]
			if c, ok := flag.Value.(*choice); ok {
				complete = cobra.FixedCompletions(c.options, noFiles)
			}
			if complete != nil {
				_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // it fails only for an unknown flag
			}
		})
	}
}

// completeParameter offers the parameters of the templates named so far, and then their AllowedValues.
func completeParameter(_ *cobra.Command, templates []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	name, _, wantsValue := strings.Cut(typed, "=")
	offer := func(text, description string) {
		if strings.HasPrefix(text, typed) && isSafeOffer(text) {
			description = strings.Join(strings.Fields(description), " ")
			if description != "" && isSafeOffer(description) {
				text = cobra.CompletionWithDesc(text, description)
			}
			offers = append(offers, text)
		}
	}
	for _, p := range declaredParameters(templates) {
		switch {
		case !wantsValue:
			offer(p.Name+"=", p.Description)
		case p.Name == name:
			for _, value := range p.AllowedValues {
				offer(name+"="+value, "")
			}
		}
	}
	if wantsValue {
		return offers, noFiles
	}
	return offers, noFiles | cobra.ShellCompDirectiveNoSpace
}

func declaredParameters(templates []string) (declared []transform.Parameter) {
	snapshot, _ := transform.Open(transform.Sources{Disk: true}, transform.Options{}) // which has no option to refuse
	for _, template := range templates {
		declared = append(declared, snapshot.Parameters(template)...)
	}
	return declared
}

func (a *app) completeEnvironment(_ *cobra.Command, templates []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	sources := transform.Sources{Disk: true, Config: a.sources.Config}
	snapshot, err := transform.Open(sources, transform.Options{Root: a.options.Root})
	if err == nil {
		names, _ = snapshot.Environments(filepath.Dir(append(templates, ".")[0])) // a shell has no use for the error
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isSafeOffer(name) }), noFiles
}

// completeCode offers the codes of diagnostics. Where none fits, the shell goes on to file names.
func completeCode(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	codes := slices.DeleteFunc(transform.Codes(), func(code string) bool {
		// Without a hyphen there are no offers, so that "t" still finds template.yaml.
		return len(args) > 0 || !strings.Contains(typed, "-") || !strings.HasPrefix(code, typed)
	})
	return codes, cobra.ShellCompDirectiveDefault
}

// isSafeOffer guards against shells, which read the offers line by line and may expand them.
func isSafeOffer(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == '`' || r == '$' })
}
