// Command cfnx expands, compares and checks CloudFormation templates offline.
package main

import (
	"os"
	"slices"

	"github.com/cfnx/cfnx/internal/cli"
	_ "github.com/cfnx/cfnx/internal/heap"
	"github.com/cfnx/cfnx/internal/heap/stack"
)

func main() {
	if os.Getenv("GOGC") == "" {
		delayCollections(slices.Contains(os.Args, "lsp")) // the language server stays in memory all day
	}
	stack.Grow[stack.Usual](nil)
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
