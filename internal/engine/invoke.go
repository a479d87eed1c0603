package engine

import (
	"errors"
	"fmt"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// invoke makes one call, and returns its result or Failed.
func (r *run) invoke(macro macros.Macro, c call, site tree.Cursor, fragment *tree.Node) *tree.Node {
	failed := tree.NewFailed(fragment.Origin())
	given, builtIn := r.arguments(c, site), r.isBuiltIn(c)
	if given.values.HasFailure() || !builtIn && (fragment.HasFailure() || r.hasRefusedParameter()) || r.generated > limit.Text || r.ctx.Err() != nil {
		return failed
	}
	r.pinSecrets()
	r.calls++
	request := &macros.Request{
		Region: r.Region, AccountID: r.AccountID, TransformID: c.name,
		RequestID: fmt.Sprintf("00000000-0000-4000-8000-%012d", r.calls),
		Fragment:  (*macros.Value)(fragment), Params: (*macros.Value)(given.values),
	}
	if !isHosted(c.name) {
		request.TransformID = r.AccountID + "::" + c.name
	}
	if !builtIn {
		request.TemplateParameterValues = (*macros.Value)(r.parameterValues(nil))
		r.noteMissingInputs(c)
	}
	var guard secretGuard
	if !r.RevealSecrets && (!builtIn || given.parameter != nil) {
		guard = newSecretGuard(r.Parameters, given)
	}

	value, err := macro.Transform(r.ctx, request)
	result := (*tree.Node)(value)
	if err == nil && result == nil {
		err = errors.New("it returned nothing")
	}
	if err != nil {
		r.diags.Add(r.describeFailure(c, fragment, err, guard).At(site))
		return failed
	}
	if problem := r.checkGrowth(c, site, fragment, result); problem != nil {
		r.diags.Add(problem.At(site))
		return failed
	}
	if r.Policy == eval.Minimal && !builtIn {
		r.freezeWhatIsRead(macro, c, *request, result)
	}
	made := c.span()
	made.File = made.File.Through(c.site)
	result, leaked := guard.screen(graft(result, fragment, made), made, func() *tree.Node {
		if !builtIn {
			if control, err := macro.Transform(r.ctx, r.withStandIns(*request, given)); err == nil {
				return (*tree.Node)(control)
			}
		}
		return nil
	})
	if leaked != nil {
		r.diags.Add(diag.Errorf(codeSecretResult, c.span(), "the result of macro %s holds something made from the NoEcho parameter %s", c.name, leaked.Name).
			Helpf("to print it all the same, give --reveal-secrets").At(site))
		return failed
	}
	return r.withoutNewCalls(c, result)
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
		if key := at.Node.Member(tree.MacroKey).Key; callOf(key) == c.site {
			d := diag.Errorf(codeCallLeft, key.Span(), "the result of %s holds an Fn::Transform, and CloudFormation does not run a macro's output again", c.name)
			if c.name == include.Name {
				d.Message = "a snippet cannot call a macro, or include another snippet"
				d.AWSf("Transform AWS::Include failed with: The specified S3 object's content should be valid Yaml/JSON.")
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
