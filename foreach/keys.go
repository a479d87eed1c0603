package foreach

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// generate adds one member of a loop's body under its filled-in key, and reports whether it could.
func (x *expansion) generate(member tree.Member, scope *tree.Iteration) bool {
	if !x.charge(scope.Key, lang.MaxSubstituted(member.Name(), scope)) {
		return false
	}
	name, unknown := lang.Substitute(member.Name(), scope)
	if problem := x.checkKey(member.Key, name, unknown, scope); problem != nil {
		x.Report(scope, problem)
		return false
	}
	key := tree.NewString(name, tree.Origin{Span: member.Key.Span(), Loop: scope})
	x.add(tree.Member{Key: key, Value: member.Value}, member.Key, scope)
	return true
}

func (x *expansion) checkKey(written *tree.Node, name, unknown string, scope *tree.Iteration) *diag.Diagnostic {
	var problem *diag.Diagnostic
	switch {
	// Deeper in a resource, a key may hold another system's placeholder, such as ${aws:username}.
	case unknown != "" && (x.section != "" || tree.IsAlphanumeric(lang.PlaceholderName(unknown))):
		problem = diag.Errorf(diag.LoopKeyInvalid, written.Span().Narrow(unknown), "%s is not the identifier of a loop around this key", unknown)
		var identifiers []string
		for _, it := range scope.Chain() {
			identifiers = append(identifiers, it.Identifier)
		}
		problem = problem.Helpf("a key can use only %s, not parameters or other names", diag.List(identifiers, "and"))
		if slices.Contains(identifiers, unknown) {
			problem = problem.Helpf("declare the identifier as plain %s", lang.PlaceholderName(unknown))
		}
	case x.section == "" || tree.IsAlphanumeric(name) || name == tree.MacroKey:
		return nil
	default:
		problem = diag.Errorf(diag.LoopKeyInvalid, written.Span(), "the loop makes the name %s, but a name in %s has only letters and digits", diag.Quote(name), x.section)
		if stripped, _ := lang.Substitute(strings.ReplaceAll(written.Text(), "${", "&{"), scope); tree.IsAlphanumeric(stripped) {
			problem = problem.Helpf("write %s, which drops the other characters", strings.ReplaceAll(written.Text(), "${", "&{"))
		}
	}
	if x.section != "" {
		problem = problem.AWS(diag.AWSKeyNotAlphanumeric, name)
	}
	return problem
}

// add puts a member in the result, unless its key is taken.
func (x *expansion) add(member tree.Member, written *tree.Node, scope *tree.Iteration) {
	other := x.result.Member(member.Name())
	if other.Key == nil {
		x.result.Set(member)
		x.Declare(x.section, (*macros.Value)(member.Key), (*macros.Value)(member.Value))
		return
	}
	if scope == x.outer { // written after the loop, which is the one at fault
		x.result.Set(member)
		member, other, written, scope = other, member, other.Key, other.Key.Origin().Loop
	}
	problem := diag.Errorf(diag.LoopKeyDuplicate, member.Key.Span(), "the loop makes the key %s, which this map already has", diag.Quote(member.Name())).
		AWS(diag.AWSDuplicateKey, member.Name())
	switch first := other.Key.Origin().Loop; {
	case other.Key.Span() != member.Key.Span() || first == nil:
		problem = problem.See(other.Key.Span(), "the other")
	case x.repeated == scope: // the other keys of a body repeat for the same reason as its first
		return
	default:
		x.repeated = scope
		problem = problem.Rewordf("the loop makes the key %s twice", diag.Quote(member.Name()))
		problem = problem.Helpf("%s", x.whyTwice(written.Text(), first, scope))
	}
	x.Report(scope, problem)
}

// whyTwice explains how two iterations came to make one key.
func (x *expansion) whyTwice(written string, first, second *tree.Iteration) string {
	for a, b := first, second; a != nil && b != nil; a, b = a.Outer, b.Outer {
		if a.Value == b.Value || strings.Contains(written, "{"+a.Identifier+"}") {
			continue
		}
		help := "put ${" + a.Identifier + "} in the key"
		if x.section == "" {
			help += "; a loop cannot fill a list, for which use fixed items guarded by Fn::If and Fn::Length"
		}
		return help
	}
	if first.String() == second.String() {
		return "the collection holds the same item twice"
	}
	return first.String() + " makes the same key"
}
