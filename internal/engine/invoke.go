package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// invoke makes one call, and returns its result or Failed.
func (r *run) invoke(macro macros.Macro, c call, site tree.Cursor, fragment *tree.Node) *tree.Node {
	failed := tree.NewFailed(fragment.Origin())
	given, builtIn := r.arguments(c, site), r.isBuiltIn(c)
	if given.All.HasFailure() || !builtIn && (fragment.HasFailure() || r.hasRefusedParameter()) || r.generated > limit.Text || r.ctx.Err() != nil {
		return failed
	}
	r.pinSecrets()
	r.calls++
	request := &macros.Request{
		Region: r.Region, AccountID: r.AccountID, TransformID: c.name,
		RequestID: fmt.Sprintf("00000000-0000-4000-8000-%012d", r.calls),
		Fragment:  (*macros.Value)(fragment), Params: (*macros.Value)(given.All),
	}
	if !isHosted(c.name) {
		request.TransformID = r.AccountID + "::" + c.name
	}
	if !builtIn {
		request.TemplateParameterValues = (*macros.Value)(r.parameterValues(nil))
		r.noteMissingInputs(c)
		for _, p := range r.Parameters.SentToMacros() {
			r.Reads.Inputs[p.Name] = true
		}
	}
	var secrets secret.Call
	if !r.RevealSecrets && (!builtIn || given.Parameter != nil) {
		secrets = secret.InCall(r.Parameters, given)
	}

	value, err := macro.Transform(r.ctx, request)
	result := (*tree.Node)(value)
	if err == nil && result == nil {
		err = errors.New("it returned nothing")
	}
	if err != nil {
		r.diags.Add(r.describeFailure(c, fragment, err, secrets).At(site))
		return failed
	}
	if problem := r.checkGrowth(c, site, fragment, result); problem != nil {
		r.diags.Add(problem.At(site))
		return failed
	}
	if r.Keeper != nil && !builtIn {
		again := func(instead map[string]string) *tree.Node { return r.callAgain(macro, r.withValues(*request, instead)) }
		r.Keeper.AfterMacro(MacroCall{c.Name, result, again})
	}
	made := c.span()
	made.File = made.File.Through(c.site)
	result, leaked := secrets.Screen(graft(result, fragment, made), made, func() *tree.Node {
		if builtIn {
			return nil
		}
		return r.callAgain(macro, r.withStandIns(*request, given))
	})
	if leaked != nil {
		r.diags.Add(diag.Errorf(diag.MacroSecret, c.span(), "the result of macro %s holds something made from the NoEcho parameter %s", c.name, leaked.Name).
			Helpf("to print it all the same, give --reveal-secrets").At(site))
		return failed
	}
	return r.withoutNewCalls(c, result)
}

// callAgain returns a macro's result for a changed request, or nil if it fails.
func (r *run) callAgain(macro macros.Macro, request *macros.Request) *tree.Node {
	if r.ctx.Err() != nil {
		return nil
	}
	value, err := macro.Transform(r.ctx, request)
	if err != nil {
		return nil
	}
	return (*tree.Node)(value)
}

// withValues returns a request with other values for some parameters or pseudo parameters.
func (r *run) withValues(request macros.Request, instead map[string]string) *macros.Request {
	request.TemplateParameterValues = (*macros.Value)(r.parameterValues(instead))
	request.Region = cmp.Or(instead["AWS::Region"], request.Region)
	request.AccountID = cmp.Or(instead["AWS::AccountId"], request.AccountID)
	return &request
}

// isBuiltIn reports whether cfnx itself serves a call. Its macros read nothing but their arguments.
func (r *run) isBuiltIn(c call) bool { return r.Macros[c.name] == nil }

func (r *run) hasRefusedParameter() bool {
	for _, p := range r.Parameters.Declared {
		if p.Value.HasFailure() {
			return true
		}
	}
	return false
}

func (r *run) checkGrowth(c call, site tree.Cursor, fragment, result *tree.Node) *diag.Diagnostic {
	r.generated += max(0, result.Size()-fragment.Size())
	switch {
	case r.generated > limit.Text:
		return diag.Errorf(diag.LimitExceeded, c.span(), "macros generate more than the limit of %d MB of text", limit.Text>>20)
	case len(site.Path)+result.Depth() > limit.Depth:
		return diag.Errorf(diag.LimitExceeded, c.span(), "the result of macro %s nests deeper than the limit of %d levels", c.name, limit.Depth)
	}
	return nil
}

// withoutNewCalls refuses a result that calls a macro itself: CloudFormation makes only one pass.
func (r *run) withoutNewCalls(c call, result *tree.Node) *tree.Node {
	errors := r.diags.Errors()
	tree.Root(result).Walk(func(at tree.Cursor) bool {
		if key := at.Node.Member(tree.MacroKey).Key; key.Span().Call() == c.site {
			d := diag.Errorf(diag.MacroCallLeft, key.Span(), "the result of %s holds an Fn::Transform, and CloudFormation does not run a macro's output again", c.name)
			if c.name == include.Name {
				d = d.Rewordf("%s", "a snippet cannot call a macro, or include another snippet")
				d = d.AWS(diag.AWSIncludeContent)
			}
			r.diags.Add(d)
		}
		return at.Node.HasMacro()
	})
	if r.diags.Errors() > errors {
		return tree.NewFailed(result.Origin())
	}
	return result
}
