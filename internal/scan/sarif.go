package scan

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
)

// A report is the part of a SARIF log that cfnx reads.
type report struct{ Runs []run }

type run struct {
	Tool struct {
		Driver struct {
			Name  string
			Rules []rule
		}
	}
	Invocations []struct{ ExecutionSuccessful *bool }
	Artifacts   []struct{ Location artifact }
	// Results is nil if the tool failed before it could look.
	Results []result
}

type message struct{ Text string }

type artifact struct {
	URI   string
	Index *int
}

type rule struct {
	ID, HelpURI          string
	ShortDescription     message
	DefaultConfiguration struct{ Level string }
	Properties           struct {
		SecuritySeverity any `json:"security-severity"`
	}
}

type result struct {
	RuleID, Kind, Level string
	RuleIndex           *int
	Rule                struct{ ID string }
	Message             message
	Suppressions        []struct{ Status string }
	Locations           []struct{ PhysicalLocation location }

	// pointer, if set, is the place in the template as a JSON pointer.
	pointer string
}

type location struct {
	ArtifactLocation artifact
	Region           struct{ StartLine, StartColumn int }
}

func readReport(text io.Reader) (*report, error) {
	var r report
	switch err := json.NewDecoder(text).Decode(&r); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err != nil:
		return nil, err
	case len(r.Runs) == 0:
		return nil, errors.New("it has no run")
	}
	return &r, nil
}

func (r *report) hasResults() bool {
	return slices.ContainsFunc(r.Runs, func(each run) bool { return len(each.Results) > 0 })
}

func (r *report) hasFailed() bool {
	for _, each := range r.Runs {
		for _, invocation := range each.Invocations {
			if invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful {
				return true
			}
		}
		if each.Results == nil {
			return true
		}
	}
	return false
}

// isFinding reports whether a result is a failed check that nobody has suppressed.
func (r *result) isFinding() bool {
	isInForce := func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" }
	isPassed := slices.Contains([]string{"pass", "notApplicable", "informational"}, r.Kind)
	return !isPassed && !slices.ContainsFunc(r.Suppressions, isInForce)
}

// ruleOf returns what a run says about the rule of a result.
func (r *run) ruleOf(found *result) rule {
	id, rules := cmp.Or(found.RuleID, found.Rule.ID), r.Tool.Driver.Rules
	if at := found.RuleIndex; id == "" && at != nil && 0 <= *at && *at < len(rules) {
		return rules[*at]
	}
	if at := slices.IndexFunc(rules, func(each rule) bool { return each.ID == id }); at >= 0 {
		return rules[at]
	}
	return rule{ID: cmp.Or(id, "finding")}
}

// placeOf returns the first location of a result, with the path of its file.
func (r *run) placeOf(found *result) (at location, path string) {
	if len(found.Locations) > 0 {
		at = found.Locations[0].PhysicalLocation
	}
	path = at.ArtifactLocation.URI
	if index := at.ArtifactLocation.Index; path == "" && index != nil && 0 <= *index && *index < len(r.Artifacts) {
		path = r.Artifacts[*index].Location.URI
	}
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	return at, strings.ReplaceAll(path, `\`, "/")
}

// resultsByLine puts the iterations of a loop in their own order, which a scanner need not keep.
func (r *run) resultsByLine() []result {
	lineOf := func(found *result) int {
		at, _ := r.placeOf(found)
		return at.Region.StartLine
	}
	return slices.SortedStableFunc(slices.Values(r.Results), func(a, b result) int { return lineOf(&a) - lineOf(&b) })
}

// describe returns a result as a diagnostic that has no place yet.
func describe(scanner string, r rule, found *result) *diag.Diagnostic {
	text := strings.TrimSpace(cmp.Or(found.Message.Text, r.ShortDescription.Text, r.ID))
	first, rest, _ := strings.Cut(diag.FirstLines(text), "\n")
	d := diag.Warningf(diag.Code(diag.Printable(scanner+"/"+r.ID)), source.Span{}, "%s", strings.TrimSpace(first))
	switch cmp.Or(found.Level, r.DefaultConfiguration.Level) {
	case "error":
		d = d.AsError()
	case "note", "none":
		d = d.AsNote()
	}
	score, _ := r.Properties.SecuritySeverity.(string)
	return d.OfRule(&diag.Rule{Summary: r.ShortDescription.Text, Link: r.HelpURI, SecuritySeverity: score}).
		Helpf("%s", strings.Join(strings.Fields(rest), " "))
}
