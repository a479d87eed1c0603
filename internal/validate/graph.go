package validate

import (
	"cmp"
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
)

// An Outcome is what the checks of a graph found.
type Outcome struct {
	// Findings are in the order of the templates, and none comes twice.
	Findings []*diag.Diagnostic
	// Errors are files that could not be read.
	Errors []error
	// Stacks is how many were checked, counting each environment and instance.
	Stacks int
}

// A verdict is what is kept of one deployment's checks. It holds no expanded template.
type verdict struct {
	*deploy.Deployment
	findings []*diag.Diagnostic
	err      error
	checked  bool
	// claims are the names that it is sure to take, in the given partition.
	claims    []claim
	partition string
	// nested are the absolute paths of its nested templates, at any depth.
	nested []string
}

// Graph checks each deployment of a graph with its nested stacks, and the names that they take between them.
// Schemas are those of --schemas, or nil for the embedded ones.
func Graph(ctx context.Context, g *deploy.Graph, schemas *schema.Set) Outcome {
	outcome := Outcome{Findings: g.Problems, Errors: g.Errors}
	if diag.HasErrors(g.Problems) { // without its project file, a template's inputs are guesses
		return outcome
	}
	verdicts := deploy.Run(ctx, g, "validating", func(d *deploy.Deployment) *verdict {
		x := d.ExpandNested(ctx)
		s := checkStack(ctx, x, schemas)
		v := &verdict{Deployment: d, findings: Findings(diag.Fold(s.diagnostics())), err: s.err, nested: nestedPaths(x)}
		if v.checked = x.Parameters != nil; v.checked {
			v.partition = cmp.Or(x.Parameters.Lookup("AWS::Partition").Text, "aws")
			v.claims = slices.DeleteFunc(s.names.sure, func(c claim) bool { return v.namespaceOf(&c) == namespace{} })
			v.claims = slices.Clone(v.claims)
		}
		return v
	})
	if ctx.Err() != nil {
		return Outcome{}
	}
	leaveNestedToParents(verdicts)
	isForOthers := givenForOthers(g, verdicts)
	found := make([][]*diag.Diagnostic, len(verdicts))
	for i, v := range verdicts {
		found[i] = slices.DeleteFunc(v.findings, isForOthers)
		if v.err != nil && !slices.Contains(outcome.Errors, v.err) {
			outcome.Errors = append(outcome.Errors, v.err)
		}
		if v.checked {
			outcome.Stacks++
		}
	}
	outcome.Findings = diag.Distinct(append(Findings(g.Merge(found)), conflictsAmong(verdicts)...))
	return outcome
}

func nestedPaths(x *deploy.Expansion) (paths []string) {
	for _, edge := range x.Nested {
		if edge.Child != nil {
			paths = append(append(paths, source.Absolute(edge.Child.Document.File.Path)), nestedPaths(edge.Child)...)
		}
	}
	return paths
}

// leaveNestedToParents drops what was found in each template that is also checked as another's nested stack, and
// has no environment of its own: its parent is what deploys it, with other values than its defaults.
func leaveNestedToParents(verdicts []*verdict) {
	if !slices.ContainsFunc(verdicts, func(v *verdict) bool { return v.nested != nil }) {
		return
	}
	pathOf := func(v *verdict) string { return source.Absolute(v.Source.Name) }
	nestedIn := func(isParent func(*verdict) bool) map[string]bool {
		paths := map[string]bool{}
		for _, v := range verdicts {
			for _, path := range v.nested {
				paths[path] = paths[path] || path != pathOf(v) && isParent(v)
			}
		}
		return paths
	}
	// Templates that only nest each other have no parent that deploys them.
	isNested := nestedIn(func(*verdict) bool { return true })
	hasParent := nestedIn(func(v *verdict) bool { return !isNested[pathOf(v)] || v.Environment != "" })
	for _, v := range verdicts {
		if v.Environment == "" && hasParent[pathOf(v)] {
			v.findings = slices.DeleteFunc(v.findings, func(d *diag.Diagnostic) bool { return d.Code() != diag.ParameterUnknown })
			v.claims = nil
		}
	}
}

// givenForOthers returns a test for the complaint that a template lacks a parameter which was
// given to all the templates, while another has it or might.
func givenForOthers(g *deploy.Graph, verdicts []*verdict) func(*diag.Diagnostic) bool {
	isShared := func(d *diag.Diagnostic) bool {
		return d.Code() == diag.ParameterUnknown &&
			(d.Span().File == nil || slices.Contains(g.Options.ParameterFiles, d.Span().FileName()))
	}
	templates, lacking := map[*deploy.Template]bool{}, map[string]map[*deploy.Template]bool{}
	for _, v := range verdicts {
		templates[v.Source] = true
		for _, d := range v.findings {
			if isShared(d) && lacking[d.Subject()] == nil {
				lacking[d.Subject()] = map[*deploy.Template]bool{}
			}
			if isShared(d) {
				lacking[d.Subject()][v.Source] = true
			}
		}
	}
	return func(d *diag.Diagnostic) bool {
		return isShared(d) && len(lacking[d.Subject()]) < len(templates)+len(g.Errors)
	}
}
