// Package targets reads the accounts and regions of a stack set, and their parameter overrides.
package targets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Target is one stack instance. Its account or its region may be "", but not both.
type Target struct {
	Account, Region string
	// Stack is known only for an instance that has been deployed.
	Stack paramfile.StackID
	// Overrides may be shared between targets.
	Overrides []params.Given
	Span      source.Span
}

type reader struct {
	field.Checker
	targets []Target
	// index has the position in targets of each account and region.
	index map[[2]string]int
	// work counts the instances and overrides that have been made, repeats included.
	work    int
	stopped bool
}

// Read returns the targets in the order in which they first appear, or nil after an error. An account and
// region that appear again are one target, whose later overrides win. An empty list is reported at span.
func Read(root *tree.Node, span source.Span, diags *diag.Collector) []Target {
	r := reader{Checker: field.Checker{Code: diag.Targets, Diags: diags}, index: map[[2]string]int{}}
	before := diags.Errors()
	r.any(root)
	switch {
	case diags.Errors() > before:
		return nil
	case len(r.targets) == 0:
		diags.Add(diag.Errorf(diag.Targets, span, "no stack instances are listed").
			Helpf("list at least one account or region"))
	}
	return r.targets
}

func (r *reader) any(n *tree.Node) {
	wrapper := cmp.Or(n.Get("Summaries"), n.Get("StackInstance"), n.Get("targets"), n.Get("Targets"))
	switch {
	case r.stopped || n.Kind() == tree.Null:
	case n.Kind() == tree.List:
		for i, item := range n.Items() {
			if i < n.Len()-1 && item.Get("Summaries") != nil { // every page but the last has a token
				item = item.With("NextToken", nil)
			}
			r.any(item)
		}
	case n.IsScalar():
		r.named(n)
	case wrapper != nil:
		r.unwrap(n, wrapper)
	case n.Get("Stacks") != nil || n.Get("StackSet") != nil:
		r.Diags.Add(r.Errorf(n, "this output lists no stack instances").
			Helpf("give it to --parameters, and that of list-stack-instances to --targets"))
	case isFromAPI(n):
		r.add(n.Get("Account"), n.Get("Region"), Target{
			Stack:     paramfile.ParseStackID(n.Get("StackId").Text()),
			Overrides: paramfile.Values(n.Get("ParameterOverrides"), r.Checker),
		})
	default:
		r.entry(n)
	}
}

func (r *reader) unwrap(n, inner *tree.Node) {
	if token := n.Member("NextToken"); token.Value.IsScalar() && token.Value.Text() != "" {
		r.Diags.Add(diag.Warningf(diag.TargetsIncomplete, token.Key.Span(),
			"this listing is one page of several, so some instances are left out").
			Helpf("run list-stack-instances again without --max-items or --no-paginate"))
	}
	if n.Get("Summaries") == nil && n.Get("StackInstance") == nil {
		for _, member := range n.Members() {
			if member.Value != inner {
				r.Diags.Add(r.UnknownKey(member.Key, "a targets file", []string{"targets"}))
			}
		}
	}
	r.any(inner)
}

// isFromAPI reports whether a map is an instance as CloudFormation describes it. Its other keys do not matter.
func isFromAPI(n *tree.Node) bool {
	keys := []string{"StackSetId", "StackId", "Status", "StatusReason", "StackInstanceStatus",
		"OrganizationalUnitId", "DriftStatus", "LastOperationId"}
	return n.Get("Account").IsScalar() && n.Get("Region").IsScalar() &&
		slices.ContainsFunc(keys, func(key string) bool { return n.Get(key) != nil })
}

// named reads ACCOUNT/REGION, which is how messages name an instance.
func (r *reader) named(n *tree.Node) {
	account, region, found := strings.Cut(n.Text(), "/")
	if !found {
		r.Failf(n, "a target must be ACCOUNT/REGION, or a map with accounts, regions and parameters")
		return
	}
	r.add(tree.NewString(account, n.Origin()), tree.NewString(region, n.Origin()), Target{})
}

// EntryKeys are the keys of a target that a user writes, in the spellings that messages advise.
var EntryKeys = []string{"accounts", "regions", "parameters", "account", "account-id", "region", "overrides"}

// entry reads a written target, which stands for each of its accounts in each of its regions.
func (r *reader) entry(n *tree.Node) {
	var accounts, regions []*tree.Node
	var target Target
	before := r.Diags.Errors()
	for _, member := range n.Members() {
		switch plainKey(member.Name()) {
		case "account", "accountid":
			accounts = append(accounts, r.some(member)...)
		case "region":
			regions = append(regions, r.some(member)...)
		case "parameter", "override", "parameteroverride":
			target.Overrides = append(target.Overrides, paramfile.Values(member.Value, r.Checker)...)
		default:
			r.Diags.Add(r.UnknownKey(member.Key, "a target", EntryKeys))
		}
	}
	switch {
	case accounts == nil && regions == nil && r.Diags.Errors() == before:
		r.Failf(n, "a target needs an account or a region")
	case accounts == nil:
		accounts = []*tree.Node{nil}
	case regions == nil:
		regions = []*tree.Node{nil}
	}
	for _, account := range accounts {
		for _, region := range regions {
			if r.stopped {
				return
			}
			r.add(account, region, target)
		}
	}
}

// plainKey drops what differs between spellings of a key: case, separators and the plural.
func plainKey(key string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(key), "-", ""), "_", ""), "s")
}

func (r *reader) some(member tree.Member) []*tree.Node {
	values := member.Value.OneOrMany()
	if len(values) == 0 {
		r.Failf(member.Key, "%s is empty", diag.Quote(member.Name()))
	}
	return values
}

func (r *reader) add(account, region *tree.Node, target Target) {
	target.Account, target.Region = r.Account(account), r.Region(region)
	target.Span = cmp.Or(account, region).Span()
	key := [2]string{target.Account, target.Region}
	if at, repeated := r.index[key]; repeated {
		first := &r.targets[at]
		first.Stack = cmp.Or(target.Stack, first.Stack)
		first.Overrides = slices.Concat(first.Overrides, target.Overrides)
		r.work += len(first.Overrides)
	} else {
		r.index[key] = len(r.targets)
		r.targets = append(r.targets, target)
	}
	r.work++
	if len(r.targets) > limit.Instances || r.work > limit.Nodes {
		r.Diags.Add(TooMany(target.Span))
		r.stopped = true
	}
}

// TooMany returns the error for a stack set that is past the limits.
func TooMany(span source.Span) *diag.Diagnostic {
	return diag.Errorf(diag.LimitExceeded, span, "a stack set may have at most %d instances, "+
		"and %d parameter values in those with overrides", limit.Instances, limit.Nodes)
}
