package transform

import (
	"cmp"
	"context"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/review"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/validate"
)

// A Report is what validation found.
type Report struct {
	// Diagnostics are the findings, in the order of the templates.
	Diagnostics []Diagnostic
	// Unread has an error for each file or folder that could not be read, and so was not checked.
	Unread []error
	// Stacks is how many were checked, counting each environment and instance.
	Stacks int
}

// Validate finds what would stop a deployment. It checks the templates that the files and folders stand for, in
// each of their environments and with their nested stacks. With no paths, it checks those of the project file.
// It leaves out the findings that the project file ignores.
func (s *Snapshot) Validate(ctx context.Context, paths ...string) (*Report, error) {
	return s.validate(ctx, paths, false)
}

// ValidateTemplates is [Snapshot.Validate], but passes over the named files that are not templates.
func (s *Snapshot) ValidateTemplates(ctx context.Context, paths ...string) (*Report, error) {
	return s.validate(ctx, paths, true)
}

func (s *Snapshot) validate(ctx context.Context, paths []string, skipOthers bool) (*Report, error) {
	schemas, err := s.schemas()
	if err != nil {
		return nil, err
	}
	return secret.Settled(s.snapshot.Secrets, func() (*Report, error) {
		report, err := deploy.RunPlan(ctx, s.snapshot, paths, skipOthers, func(g *deploy.Graph) *Report {
			return s.check(ctx, g, schemas, len(paths) == 0)
		})
		if err != nil {
			return nil, err
		}
		return report, ctx.Err()
	})
}

// check validates a graph. IsListed says that it has all the templates of the project file.
func (s *Snapshot) check(ctx context.Context, g *deploy.Graph, schemas *schema.Set, isListed bool) *Report {
	outcome := validate.Graph(ctx, g, schemas)
	findings := append(validate.Findings(g.Report(outcome.Found)), g.UnusedIgnores(outcome.Found, "", isListed)...)
	return &Report{s.publish(findings), outcome.Errors, outcome.Stacks}
}

// ValidateBase reports only the findings that the work tree has and its merge base with a git revision lacks.
// If there are paths, it looks only at those files and folders. Sources.Memory must be empty.
func (s *Snapshot) ValidateBase(ctx context.Context, revision string, paths ...string) (*Report, error) {
	return secret.Settled(s.snapshot.Secrets, func() (*Report, error) { return s.validateBase(ctx, revision, paths) })
}

func (s *Snapshot) validateBase(ctx context.Context, revision string, paths []string) (*Report, error) {
	schemas, err := s.schemas()
	if err = cmp.Or(err, s.needDisk("ValidateBase")); err != nil {
		return nil, err
	}
	r := &review.Review{Snapshot: s.snapshot, AllowIgnored: s.sources.AllowIgnored}
	defer r.Close()
	var last validate.Outcome // that of the work tree
	run := func(before, after *deploy.Graph) (old, found []deploy.Finding) {
		if last = validate.Graph(ctx, after, schemas); len(last.Found) > 0 {
			old = validate.Graph(ctx, before, schemas).Found
		}
		return old, last.Found
	}
	g, found, err := r.Brought(ctx, revision, paths, run, validate.IsTied)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return &Report{s.publish(append(validate.Findings(g.Report(found)), r.Remarks()...)), last.Errors, last.Stacks}, nil
}

// schemas returns nil for the embedded ones.
func (s *Snapshot) schemas() (*schema.Set, error) {
	if s.sources.Schemas == "" {
		return nil, nil
	}
	return schema.Load(s.snapshot.Files, s.sources.Schemas)
}
