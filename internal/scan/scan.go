// Package scan runs a security scanner on the expansions of some templates, and reports each of its findings at the
// place that the author wrote.
package scan

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// An Outcome is what a scan found.
type Outcome struct {
	// Found has the findings of each graph, with what kept a part of it from being scanned.
	Found [][]deploy.Finding
	// Problems are about the run of the scanner.
	Problems []*diag.Diagnostic
	// Scanner starts the codes of the findings. Documents is how many files it got.
	Scanner   string
	Documents int
}

// Run scans the deployments of some graphs, which share their secrets, with one run of the scanner.
// The error is that of the context, or says that the temporary files could not be written.
func Run(ctx context.Context, scanner *Scanner, graphs ...*deploy.Graph) (*Outcome, error) {
	// Nothing is written before it is settled which values are secrets.
	covers, _ := secret.Settled(graphs[0].Secrets, func() (covers [][]*cover, _ error) {
		documents := &shelf{}
		for _, g := range graphs {
			covers = append(covers, coversOf(ctx, g, documents))
		}
		return covers, nil
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var documents []*document
	for _, ofGraph := range slices.Backward(covers) { // the last graph is the work tree, which gets the plain names
		for _, c := range ofGraph {
			documents = append(documents, lists.Map(c.uses, func(u use) *document { return u.document })...)
		}
	}
	documents = lists.Distinct(documents)
	o := &Outcome{Scanner: scanner.name, Documents: len(documents)}
	if len(documents) > 0 {
		if err := o.scan(ctx, scanner, documents); err != nil {
			return nil, err
		}
	}
	for _, ofGraph := range covers {
		var findings []deploy.Finding
		for _, c := range ofGraph {
			findings = append(findings, c.deployment.Findings(slices.Concat(c.gaps, c.findings()))...)
		}
		o.Found = append(o.Found, findings)
	}
	return o, nil
}

func coversOf(ctx context.Context, g *deploy.Graph, documents *shelf) []*cover {
	if diag.HasErrors(g.Problems) { // without its project file, a template's inputs are not known
		return nil
	}
	covers := deploy.Run(ctx, g, "expanding", func(d *deploy.Deployment) *cover { return coverOf(ctx, d, documents) })
	if ctx.Err() != nil {
		return nil
	}
	return slices.DeleteFunc(covers, deploy.LeftToParents(covers, func(c *cover) deploy.Nester { return c.nester }))
}

// scan runs the scanner, and adds each finding to those of its document.
func (o *Outcome) scan(ctx context.Context, s *Scanner, documents []*document) error {
	temporary, err := os.MkdirTemp("", "cfnx-scan-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	f := folder(source.Absolute(temporary))
	nameAll(documents)
	paths, err := f.write(documents)
	if err != nil {
		return err
	}
	log, problem := s.run(ctx, f, paths)
	if problem != nil {
		o.Problems = append(o.Problems, problem)
	}
	if log == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	byName := map[string]*document{}
	for _, d := range documents {
		byName[d.name] = d
	}
	for _, r := range log.Runs {
		o.Scanner = cmp.Or(o.Scanner, strings.ToLower(plainName(r.Tool.Driver.Name)), "sarif")
		for _, each := range r.resultsByLine() {
			rule := r.ruleOf(&each)
			if each.Message.Text = f.inside(each.Message.Text); s.tidy != nil {
				s.tidy(&each)
			}
			if !each.isFinding() || slices.Contains(s.causedByExpanding, rule.ID) {
				continue
			}
			d := describe(o.Scanner, rule, &each)
			place, name := r.placeOf(&each)
			in := byName[f.nameOf(name)]
			if in == nil {
				o.Problems = append(o.Problems, d.Detail("file", name))
				continue
			}
			path, err := tree.ParsePath(each.pointer)
			if each.pointer == "" || err != nil {
				path = in.pathAt(place.Region.StartLine, place.Region.StartColumn)
			}
			if in.isAboutPlaceholder(path, d.Message()) {
				continue
			}
			if at, span := in.locate(path); !lists.HasAnyPrefix(rule.ID, s.aboutSpelling...) || isAsWritten(at) {
				in.findings = append(in.findings, d.WithSpan(span).At(at))
			}
		}
	}
	return nil
}

// findings returns those of the cover's documents. What several of them show counts for the first.
func (c *cover) findings() (findings []*diag.Diagnostic) {
	type finding struct {
		diag.Key
		nesting, path string
	}
	// A finding that every document of a stack has does not depend on the inputs.
	documents, showing := map[string]int{}, map[finding]int{}
	for _, u := range c.uses {
		documents[u.nesting]++
		for _, d := range u.findings {
			showing[finding{d.Key(), u.nesting, d.ExpandedPath().String()}]++
		}
	}
	first := map[finding]*document{}
	for _, u := range c.uses {
		for _, d := range u.findings {
			entry := u.placeOf(d.ExpandedPath())
			anywhere := finding{Key: d.Key(), nesting: u.nesting}
			own := finding{d.Key(), u.nesting, d.ExpandedPath().String()}
			witness, assumed := u.witnesses[entry], u.assumed[entry]
			if showing[own] >= documents[u.nesting] && documents[u.nesting] > 1 {
				witness, assumed = nil, nil
			} else if witness == nil && assumed == nil { // the cause is in another entry
				witness = u.witnesses[u.placeOf(nil)]
			}
			first[own], first[anywhere] = cmp.Or(first[own], u.document), cmp.Or(first[anywhere], u.document)
			// An item that the template does not name adds nothing to those that it does.
			if first[own] == u.document && (!witness.HasSample() || first[anywhere] == u.document) {
				findings = append(findings, u.within(d.Detail("if", diag.List(assumed.Terms(), "and"))).When(witness))
			}
		}
	}
	return findings
}
