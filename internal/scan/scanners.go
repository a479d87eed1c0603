package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/process"
	"github.com/cfnx/cfnx/internal/source"
)

// These words of a command stand for the folder of the expansions, for their files, and for a folder for the report.
const folderWord, filesWord, outputWord = "{dir}", "{files}", "{out}"

// A Scanner is an outside program that checks templates and reports in SARIF.
type Scanner struct {
	// name starts the codes of its findings. If it is "", the report gives it.
	name string
	// The user's arguments go between first and last, so that the last ones win.
	first, arguments, last []string
	environment            []string
	// report is the name of the file that it writes into the output folder, or "" for standard output.
	report string
	// statuses are those with which it ends after a complete scan. If there are none, any may be.
	statuses []int
	// lacksSARIF, if set, is what it says when it was installed without the extra that writes SARIF.
	lacksSARIF string
	// review returns a problem if what it has said shows that it has passed over some of the files.
	review func(s *Scanner, said string, files int) *diag.Diagnostic
	// tidy, if set, corrects a result as the scanner gave it.
	tidy func(*result)
	// causedByExpanding are the rules that any expansion may break. aboutSpelling start the ids of those that
	// judge how a value or a function is written, and so apply only where the author has written it that way.
	causedByExpanding, aboutSpelling []string
}

var known = []Scanner{
	{
		name: "checkov", first: []string{"checkov"}, report: "results_sarif.sarif", statuses: []int{0, 1},
		last: []string{
			"--directory", folderWord, "--framework", "cloudformation", "--compact",
			"--output", "sarif", "--output-file-path", outputWord,
		},
		environment: []string{"LOG_LEVEL=INFO"}, review: reviewCheckov,
	},
	{
		name: "trivy", first: []string{"trivy", "config"}, report: "report.sarif", statuses: []int{0},
		last: []string{
			"--format", "sarif", "--output", outputWord + "/report.sarif", "--exit-code", "0",
			"--quiet=false", folderWord,
		},
		review: reviewTrivy, tidy: tidyTrivy,
	},
	{
		name: "cfn-guard", first: []string{"cfn-guard", "validate"}, statuses: []int{0, 19},
		last:   []string{"--structured", "--show-summary", "none", "--output-format", "sarif", "--data", folderWord},
		review: reviewGuard, tidy: tidyGuard,
	},
	{
		name: "cfn-lint", first: []string{"cfn-lint"}, statuses: []int{0, 2, 4, 6, 8, 10, 12, 14},
		last:              []string{"--format", "sarif", "--template", filesWord},
		causedByExpanding: []string{"W1028", "W2001", "W3005", "W7001", "W8001", "W8003"},
		tidy:              tidyLint,
		lacksSARIF:        "Missing optional dependencies sarif",
		aboutSpelling:     []string{"E101", "E102", "E6101", "I1022", "I3042", "W1020", "W3010"},
	},
}

// Names returns those of the scanners that cfnx knows.
func Names() []string { return lists.Map(known, func(s Scanner) string { return s.name }) }

// Choose returns the scanner with a name, or the one that sarif:COMMAND describes, with some more arguments.
func Choose(with string, arguments []string) (*Scanner, error) {
	if at := slices.Index(Names(), with); at >= 0 {
		s := known[at]
		s.arguments = arguments
		return &s, nil
	}
	command, isCommand := strings.CutPrefix(with, "sarif:")
	if !isCommand {
		choices := diag.List(append(Names(), "sarif:COMMAND"), "or")
		return nil, fmt.Errorf("the scanner must be %s, not %s", choices, diag.Quote(with))
	}
	words, err := process.SplitWords(command)
	if len(words) == 0 {
		return nil, errors.Join(errors.New("sarif: needs a command"), err)
	}
	s := &Scanner{first: words, arguments: arguments}
	namesInput := func(word string) bool { return strings.Contains(word, folderWord) || word == filesWord }
	if !slices.ContainsFunc(slices.Concat(words, arguments), namesInput) {
		s.last = []string{folderWord}
	}
	return s, nil
}

func (s *Scanner) scannedNothing() *diag.Diagnostic {
	return failure("%s has scanned nothing", s.first[0]).
		Helpf("see whether its arguments or its configuration leave out every file or every rule")
}

func reviewCheckov(s *Scanner, said string, _ int) *diag.Diagnostic {
	switch has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(said) }; {
	case has(`Parsing errors: [1-9]|Parsing error in file`):
		return failure("checkov could not read an expansion")
	case has(`Passed checks: \d`):
		return nil
	case has(`created [1-9]\d* vertices`):
		return diag.Warningf(diag.NotScanned, source.Span{}, "none of the checks of checkov applies to these templates")
	}
	return s.scannedNothing()
}

func reviewTrivy(s *Scanner, said string, files int) *diag.Diagnostic {
	scanned := 0
	if count := regexp.MustCompile(`Detected config files\s+num=(\d+)`).FindStringSubmatch(said); count != nil {
		scanned, _ = strconv.Atoi(count[1])
	}
	switch {
	case scanned == 0:
		return s.scannedNothing()
	case scanned < files:
		const format = "trivy has scanned only %d of the %d expansions"
		return diag.Warningf(diag.NotScanned, source.Span{}, format, scanned, files)
	}
	return nil
}

// reviewGuard looks for the rules, since cfn-guard passes everything if a folder has none.
func reviewGuard(s *Scanner, _ string, _ int) *diag.Diagnostic {
	hasRules := false
	for _, argument := range s.arguments {
		top := strings.TrimPrefix(argument, "--rules=")
		_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error { // not every word is a path
			isRules := name == top || slices.Contains([]string{".guard", ".ruleset"}, filepath.Ext(name))
			hasRules = hasRules || err == nil && isRules && !entry.IsDir()
			return nil
		})
	}
	if !hasRules {
		return s.scannedNothing()
	}
	return nil
}

// tidyTrivy keeps the two lines of a message that the rest of the diagnostic lacks.
func tidyTrivy(r *result) {
	_, rest, _ := strings.Cut(r.Message.Text, "\nSeverity: ")
	if severity, rest, found := strings.Cut(rest, "\nMessage: "); found {
		message, _, _ := strings.Cut(rest, "\nLink: ")
		r.Message.Text = message + " (" + severity + ")"
	}
}

// tidyGuard takes the place from the message, since the line of a result is often 1, and drops the values there.
func tidyGuard(r *result) {
	text, advice, _ := strings.Cut(r.Message.Text, "\n")
	if place := regexp.MustCompile(`(?:Path=|\[)(/[^\[]*)\[L:\d`).FindStringSubmatch(text); place != nil {
		r.pointer = place[1]
	}
	text, _, _ = strings.Cut(text, " Value traversed to [")
	text = regexp.MustCompile(`Path=[^\[]*\[L:\d+,C:\d+\] Value=|\[L:\d+,C:\d+\]`).ReplaceAllString(text, "")
	r.Message.Text = text + "\n" + advice
}

// tidyLint drops a false result: cfn-lint refuses the DefaultValue of an Fn::FindInMap whose keys are not known.
func tidyLint(r *result) {
	isOfProperty := strings.HasPrefix(r.RuleID, "E3")
	if !isOfProperty && strings.HasPrefix(r.Message.Text, "expected maximum item count: 3, found: 4") {
		r.Kind = "pass"
	}
}
