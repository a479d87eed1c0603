// Package limit states the bounds on what cfnx reads and makes. Each is far above what CloudFormation
// accepts (a template of 1,000,000 bytes and 500 resources), so only runaway input reaches one.
package limit

const (
	// FileSize is the most bytes that one input file may have.
	FileSize = 16 << 20
	// Entries is the most list items, map members and placeholders that one input file may have.
	Entries = 1_000_000
	// Depth is how deeply lists and maps, or conditions that name each other, may nest.
	Depth = 256
	// AliasGrowth is how much, in the units of tree.Node.Size, YAML aliases may add to one file.
	AliasGrowth = 16 << 20
	// Nodes is the most values that loops and functions may generate in one expansion.
	Nodes = 1_000_000
	// Steps is how many times one expansion may look at a value without generating one.
	Steps = 5_000_000
	// Text is how much, in the units of tree.Node.Size, loops, functions and macros may generate.
	Text = 64 << 20
	// MacroReply is the most bytes that an outside macro may answer with.
	MacroReply = 16 << 20
	// ScannerReport is the most bytes that a scanner may report.
	ScannerReport = 256 << 20
	// PatternSteps is the most that the size of a regular expression, times the length of a text, may be.
	PatternSteps = 10_000_000
	// Instances is how many a stack set may have, which is CloudFormation's own quota.
	Instances = 100_000
	// Diagnostics is how many a run reports. The others are only counted.
	Diagnostics = 1000
	// DiagnosticsOfKind is how many of one code and severity one piece of work keeps, counting each loop iteration.
	DiagnosticsOfKind = 10_000
)
