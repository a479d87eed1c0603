package engine

import (
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/macros"
)

// Settings are everything, besides the template, that decides an expansion.
type Settings struct {
	params.Inputs

	// Macros are the outside macros that may run.
	Macros macros.Registry
	// Withheld are the macros that the project file names, but that may not run without --allow-macros.
	Withheld map[string]config.Named
	// Skip are the macros whose calls stay in the template.
	Skip []string

	// Locator finds the files that the template names.
	include.Locator

	// RevealSecrets treats NoEcho parameters like any other.
	RevealSecrets bool
}
