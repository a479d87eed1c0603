package transform

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/review"
	"github.com/cfnx/cfnx/internal/scan"
)

// Scanners returns the names of the scanners that cfnx knows.
func Scanners() []string { return scan.Names() }

// A Scan says which scanner to run, and on what.
type Scan struct {
	// With is one of the [Scanners], which must be on PATH, or "sarif:COMMAND" for any program that prints SARIF.
	// It runs in the working folder, with Arguments. Never take either from a template.
	With      string
	Arguments []string
	// Paths are as for [Snapshot.Validate]. SkipOthers passes over the named files that are not templates.
	Paths      []string
	SkipOthers bool
	// Base, if set, is a git revision. Only the findings that its merge base with the work tree lacks are reported.
	Base string
}

// A ScanReport is what a scan found. The code of a scanner's finding is SCANNER/RULE.
type ScanReport struct {
	Report
	// Findings is how many of the diagnostics are the scanner's. Documents is how many expansions it got.
	Findings, Documents int
	// HasFailed says that the scanner could not run, crashed or scanned nothing. A diagnostic says which.
	HasFailed bool
}

// Scan runs a scanner once, on the expansions of some templates in each of their environments. Its findings come
// back at the places in the source, without those that the project file ignores.
func (s *Snapshot) Scan(ctx context.Context, request Scan) (*ScanReport, error) {
	scanner, err := scan.Choose(request.With, request.Arguments)
	if err != nil {
		return nil, err
	}
	if s.options.RevealSecrets {
		return nil, errors.New("a scan writes the expansions to disk, so it cannot reveal secrets")
	}
	if request.Base != "" {
		return s.scanBranch(ctx, scanner, request)
	}
	g, err := s.snapshot.Plan(ctx, request.Paths, request.SkipOthers)
	if err != nil {
		return nil, err
	}
	outcome, err := scan.Run(ctx, scanner, g)
	if err != nil {
		return nil, err
	}
	found := g.Report(outcome.Found[0])
	if outcome.Scanner != "" && !diag.HasErrors(outcome.Problems) {
		found = append(found, g.UnusedIgnores(outcome.Found[0], outcome.Scanner, len(request.Paths) == 0)...)
	}
	return s.scanReport(g, outcome, found), nil
}

func (s *Snapshot) scanBranch(ctx context.Context, scanner *scan.Scanner, request Scan) (*ScanReport, error) {
	if err := s.needDisk("a scan with a base"); err != nil {
		return nil, err
	}
	r := &review.Review{Snapshot: s.snapshot, AllowIgnored: s.sources.AllowIgnored}
	defer r.Close()
	var outcome *scan.Outcome
	var failure error
	run := func(before, after *deploy.Graph) (old, found []deploy.Finding) {
		if outcome, failure = scan.Run(ctx, scanner, before, after); failure != nil {
			return nil, nil
		}
		return outcome.Found[0], outcome.Found[1]
	}
	g, found, err := r.Brought(ctx, request.Base, request.Paths, run, nil)
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	return s.scanReport(g, outcome, append(g.Report(found), r.Remarks()...)), nil
}

func (s *Snapshot) scanReport(g *deploy.Graph, outcome *scan.Outcome, found []*diag.Diagnostic) *ScanReport {
	all := slices.Concat(outcome.Problems, found)
	report := &ScanReport{Report: Report{s.publish(all), g.Errors, len(g.Deployments)}, Documents: outcome.Documents}
	for _, d := range all {
		if d.Code().IsOfScanner() {
			report.Findings++
		}
		report.HasFailed = report.HasFailed || d.Code() == diag.ScannerFailed
	}
	return report
}
