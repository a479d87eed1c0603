package validate

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/include"
	stacklink "github.com/cfnx/cfnx/internal/link"
	"github.com/cfnx/cfnx/internal/schema"
)

// An Outcome is what the checks of a graph found.
type Outcome struct {
	// Found is for the graph's Report, whose result is for Findings.
	Found []deploy.Finding
	// Errors are files that could not be read.
	Errors []error
	// Stacks is how many were checked, counting each environment and instance.
	Stacks int
}

// A result is what is kept of one deployment's checks. To save memory, it holds no expanded template.
type result struct {
	*deploy.Deployment
	findings []*diag.Diagnostic
	err      error
	// partition is "" if the deployment could not be checked.
	partition string
	// claims are the names that it is sure to take, in a namespace that is known.
	claims []claim
	// record has its exports and imports. It is nil if no other stack can be tied to it.
	record *stacklink.Stack
}

// Graph checks each deployment of a graph with its nested stacks, and then the names and imports between them.
// Schemas are those of --schemas, or nil for the embedded ones.
func Graph(ctx context.Context, g *deploy.Graph, schemas *schema.Set) Outcome {
	outcome := Outcome{Errors: g.Errors}
	if diag.HasErrors(g.Problems) { // without its project file, a template's inputs are not known
		return outcome
	}
	mayBeLinked, neighbours := stacklink.Screen(g), countNeighbours(g)
	check := func(d *deploy.Deployment) (*result, deploy.Nester) {
		s, accounts := checkAllInputs(ctx, d, schemas)
		x := s.CopyFor(ctx, d)
		r := &result{Deployment: d, findings: Findings(append(s.found, x.MissingParameters()...)), err: s.err}
		if mayBeLinked(x) && accounts == nil {
			r.record = stacklink.Read(ctx, x)
		} else if mayBeLinked(x) {
			r.record = stacklink.Expand(ctx, d)
		}
		if s.Parameters != nil {
			r.partition = cmp.Or(s.Parameters.Lookup("AWS::Partition").Text, "aws")
			r.keepClaims(s.claims.certain, neighbours, accounts)
		}
		return r, x.AsNester()
	}
	results, isChild := deploy.RunParentsFirst(ctx, g, "validating", check)
	for i, d := range g.Deployments {
		if isChild[i] {
			results[i] = leftToParent(ctx, d)
		}
	}
	if ctx.Err() != nil {
		return Outcome{}
	}
	checkImports(results)
	isForOthers := givenForOthers(g, results)
	for _, r := range results {
		outcome.Found = append(outcome.Found, r.Findings(slices.DeleteFunc(r.findings, isForOthers))...)
		if r.err != nil && !slices.Contains(outcome.Errors, r.err) {
			outcome.Errors = append(outcome.Errors, r.err)
		}
		if r.partition != "" {
			outcome.Stacks++
		}
	}
	outcome.Found = append(outcome.Found, conflictsAmong(results)...)
	return outcome
}

// IsTied reports whether the findings of a deployment and those of others may depend on each other: by the names that
// it takes, its exports and imports, its nested stacks, or the parameters that all are given.
func IsTied(d *deploy.Deployment) bool {
	options := d.Project.Options
	return d.Environment+d.Instance+d.Settings.AccountID+d.Settings.StackName != "" ||
		len(options.Inputs.Parameters)+len(options.ParameterFiles) > 0 || d.Source.MayNest() ||
		slices.ContainsFunc([]string{"Export", "ImportValue", "GetStackOutput", include.Name}, d.Source.MayName)
}

// leftToParent returns the result of a template that is checked as a nested stack. Only the values that the user
// gave it are left to check.
func leftToParent(ctx context.Context, d *deploy.Deployment) *result {
	r := &result{Deployment: d, partition: "aws"}
	if len(d.Settings.Parameters) > 0 {
		isAboutTemplate := func(d *diag.Diagnostic) bool { return d.Code() != diag.ParameterUnknown }
		x := d.Evaluate(ctx, &engine.Scenario{Calls: &engine.CallLog{}})
		r.findings = slices.DeleteFunc(x.Diagnostics(), isAboutTemplate)
	}
	return r
}

// givenForOthers returns a test for the "unknown parameter" diagnostics that can be dropped:
// the value was given to all the templates, and another template has the parameter or may have it.
func givenForOthers(g *deploy.Graph, results []*result) func(*diag.Diagnostic) bool {
	isShared := func(d *diag.Diagnostic) bool {
		return d.Code() == diag.ParameterUnknown &&
			(d.Span().File == nil || slices.Contains(g.Options.ParameterFiles, d.Span().FileName()))
	}
	templates, lacking := map[*deploy.Template]bool{}, map[string][]*deploy.Template{}
	for _, r := range results {
		templates[r.Source] = true
		for _, d := range r.findings {
			if name := d.Subject(); isShared(d) && !slices.Contains(lacking[name], r.Source) {
				lacking[name] = append(lacking[name], r.Source)
			}
		}
	}
	return func(d *diag.Diagnostic) bool {
		return isShared(d) && len(lacking[d.Subject()]) < len(templates)+len(g.Errors)
	}
}

// A namespace is where a name must be unique. The zero namespace is one that is not known.
type namespace struct {
	partition, account, region string
	// These replace the parts that are not known, but are the same for all the instances of one stack set.
	template    *deploy.Template
	environment string
	// isAssumed says that its stacks are not known to share it.
	isAssumed bool
}

// namespaceOf returns where a claim's name must be unique. Files that are only listed together may be
// alternatives, so they share nothing unless they are given an account and a region. Exports are there for other
// stacks, so the templates of one environment are assumed to share those.
func (r *result) namespaceOf(c *claim) (n namespace) {
	account, region, isInstance := r.Settings.AccountID, r.Settings.Region, r.Instance != ""
	known, withinSet := account != "" && region != "", c.extent != everywhere
	switch c.scope {
	case schema.ScopeGlobal:
		n.partition, known = r.partition, known || isInstance || r.Environment != ""
	case schema.ScopeAccount:
		n.partition, n.account, known = r.partition, account, isInstance || account != ""
		withinSet = withinSet || account == ""
	default:
		n.account, n.region = account, region
	}
	if !known && c.kind == exportKind && !withinSet && !isInstance && !c.isByDefault {
		n.environment, n.isAssumed = r.Environment, true
		return n
	}
	if !known || c.extent == inTemplate || c.extent == inStackSet && !isInstance {
		return namespace{}
	}
	if withinSet {
		n.template, n.environment = r.Source, r.Environment
	}
	return n
}

// countNeighbours returns how many deployments each account has, and each region of an account.
func countNeighbours(g *deploy.Graph) map[[2]string]int {
	counts := map[[2]string]int{}
	for _, d := range g.Deployments {
		counts[[2]string{d.Settings.AccountID, ""}]++
		if d.Settings.Region != "" {
			counts[[2]string{d.Settings.AccountID, d.Settings.Region}]++
		}
	}
	return counts
}

// keepClaims keeps those that another deployment may have too. The replacer, if any, puts in the right account.
func (r *result) keepClaims(all []*claim, neighbours map[[2]string]int, accounts *strings.Replacer) {
	isAlone := neighbours[[2]string{r.Settings.AccountID, r.Settings.Region}] == 1
	isAloneInAccount := neighbours[[2]string{r.Settings.AccountID, ""}] == 1
	for i := range all {
		n := r.namespaceOf(all[i])
		if n == (namespace{}) || n.account != "" && (isAloneInAccount || isAlone && n.region != "") {
			continue
		}
		c := *all[i]
		if accounts != nil {
			c.key, c.name = accounts.Replace(c.key), accounts.Replace(c.name)
		}
		r.claims = append(r.claims, c)
	}
}

// nameBeside names a deployment by the parts in which it differs from another.
func (r *result) nameBeside(other *result) string {
	var parts []string
	if r.Source != other.Source {
		parts = append(parts, r.Source.Name)
	}
	if !r.InSameSet(other.Deployment) && r.Environment != "" {
		parts = append(parts, "environment "+r.Environment)
	}
	if r.Instance != "" {
		parts = append(parts, "instance "+r.Instance)
	}
	return strings.Join(parts, ", ")
}

// conflictsAmong returns an error for each place in the source that takes a name which another deployment has.
func conflictsAmong(results []*result) (found []deploy.Finding) {
	type name struct {
		namespace
		key string
	}
	type owner struct {
		*claim
		*result
	}
	owners, counts := map[name]owner{}, map[diag.Key]int{}
	for _, r := range results {
		for i := range r.claims {
			c := &r.claims[i]
			taken := name{r.namespaceOf(c), c.key}
			switch first, isTaken := owners[taken]; {
			case !isTaken:
				owners[taken] = owner{c, r}
			case r.Settings.StackName != "" && slices.Equal(r.Address(), first.Address()): // two versions of one stack
			case taken.isAssumed && stem(r.Source.Name) == stem(first.Source.Name): // one template in two formats
			default:
				key := diag.Errorf(diag.NameConflict, c.span, "").Key()
				if counts[key]++; counts[key] == 1 {
					d := conflictAcross(*c, r, *first.claim, first.result)
					found = append(found, deploy.Finding{Diagnostic: d, In: r.Deployment, IsBetween: true})
				}
			}
		}
	}
	for i, d := range found {
		if more := counts[d.Key()] - 1; more > 0 {
			also := diag.Detail{Label: "also", Text: diag.Count(more, "more conflict") + " at this place"}
			found[i].Diagnostic = d.WithDetails(slices.Insert(d.Details(), 0, also)...)
		}
	}
	return found
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func conflictAcross(c claim, in *result, earlier claim, earlierIn *result) *diag.Diagnostic {
	c.id += " (" + in.nameBeside(earlierIn) + ")"
	earlier.id += " (" + earlierIn.nameBeside(in) + ")"
	switch {
	case in.namespaceOf(&c).isAssumed:
		return conflict(c, earlier).AsWarning().
			Detail("note", "this is an error if both are in one account and region").
			Helpf("put ${AWS::StackName} in the name, or say in cfnx.yaml where each stack is deployed")
	case c.scope == schema.ScopeGlobal:
		return conflict(c, earlier).Helpf("such a name must be unique across all accounts and regions; " +
			"put ${AWS::AccountId} and ${AWS::Region} in it, or leave it out")
	case c.scope == schema.ScopeAccount && in.Settings.Region != earlierIn.Settings.Region:
		return conflict(c, earlier).Helpf("such a name holds in every region of an account; " +
			"put ${AWS::Region} in it, or create the resource in one region with a Condition")
	}
	return conflict(c, earlier).Helpf("the two stacks are in one account and region")
}
