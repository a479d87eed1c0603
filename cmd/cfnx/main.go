// Command cfnx expands, compares and checks CloudFormation templates offline.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/cfnx/cfnx/internal/cli"
	_ "github.com/cfnx/cfnx/internal/heap"
	"github.com/cfnx/cfnx/internal/heap/stack"
)

func main() {
	// Let the heap reach about 32 MB before the first garbage collection, because nearly every run ends below
	// that. The first collection runs the cleanup, which restores the usual setting.
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
	stack.Grow[stack.Usual](nil)
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
