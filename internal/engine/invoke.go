package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// invoke makes one call, and returns its result or Failed.
func (r *run) invoke(macro macros.Macro, c call, at tree.Cursor, fragment *tree.Node) *tree.Node {
	if r.evaluated != r.Template {
		r.resetEvaluator(eval.Options{})
	}
	inputs, builtIn := &sentInputs{}, r.isBuiltIn(c)
	if !builtIn {
		inputs = r.inputsToSend()
	}
	standIns := inputs.standIns
	arguments := r.arguments(c, at, &standIns)
	if arguments.HasFailure() || r.generated > limit.Text || r.ctx.Err() != nil ||
		!builtIn && fragment.HasFailure() || inputs.hasRefused {
		return tree.NewFailed(fragment.Origin())
	}
	r.pinSecrets()
	r.calls++
	if !builtIn || !isHosted(c.name) {
		r.Use(params.AnyInput)
	}
	if !builtIn {
		r.firstRequest.Do(func() { r.noteMissingInputs(c) })
	}
	send := func(t trial) (*tree.Node, error) {
		return r.send(macro, c, fragment, standIns.fill(arguments, false, t.valueOf), t)
	}
	first := trial{}
	// This waits for the first call, since a handler that is missing has no code either, and that error says more.
	var unreadable *diag.Diagnostic
	if c.name == sam.Transform { // it keeps a Ref to a parameter that has no value, so it needs no stand-in
		first, standIns.rounds, standIns.hasMissing = leftOut, 0, false
	} else if !builtIn && len(standIns.all) > 0 {
		unreadable = r.checkUnreadableCode(macro, c)
		standIns.more = inputs.literalTrials(macro, c, fragment, arguments, standIns.all)
	}
	result, err := send(first)
	switch {
	case err != nil && builtIn && len(standIns.all) > 0:
		return r.fail(fragment, describeDependence(c, standIns.all[0]).At(at))
	case err != nil:
		return r.fail(fragment, r.describeFailure(c, fragment, err, standIns.all).At(at))
	}
	if problem := cmp.Or(r.checkGrowth(c, at, fragment, result), unreadable); problem != nil {
		return r.fail(fragment, problem.At(at))
	}
	result, needed := standIns.restore(result, func(t trial) *tree.Node {
		again, _ := send(t)
		return again
	})
	if needed != nil {
		return r.fail(fragment, describeDependence(c, needed).At(at))
	}
	if !r.hasNotedSecrets && first != leftOut {
		r.noteSecrets(c, standIns.all)
	}
	if r.Keeper != nil && !builtIn {
		r.Keeper.AfterMacro(c.Name)
	}
	made := c.span()
	made.File = made.File.Through(c.origin)
	return r.withoutNewCalls(c, graft(result, fragment, made))
}

// send makes the request of one trial, and returns the answer.
func (r *run) send(macro macros.Macro, c call, fragment, arguments *tree.Node, t trial) (*tree.Node, error) {
	request := &macros.Request{
		AccountID: r.AccountID, TransformID: c.name,
		RequestID: fmt.Sprintf("00000000-0000-4000-8000-%012d", r.calls),
		Fragment:  (*macros.Value)(fragment), Params: (*macros.Value)(arguments),
	}
	if !r.isBuiltIn(c) {
		r.sent.addTo(request, t)
	}
	if !isHosted(c.name) {
		request.TransformID = request.AccountID + "::" + c.name
	}
	value, err := macro.Transform(r.ctx, request)
	if err != nil || value == nil {
		return nil, cmp.Or(err, errors.New("it returned nothing"))
	}
	return (*tree.Node)(value), nil
}

// describeDependence returns the error for a result that cannot be made from a stand-in.
func describeDependence(c call, s *standIn) *diag.Diagnostic {
	if s.isSecret {
		const format = "the result of macro %s depends on the NoEcho parameter %s, whose value it does not get"
		return diag.Errorf(diag.MacroSecret, c.span(), format, c.name, s.parameter.Name).
			Helpf("to pass the value and print the result, give %s", s.flag())
	}
	const format = "the result of macro %s depends on %s, for which no value was given"
	return diag.Errorf(diag.ValueNeeded, c.span(), format, c.name, s.parameter.Name).Helpf("give %s", s.flag())
}

// isBuiltIn reports whether cfnx itself serves a call. Its macros read nothing but their arguments.
func (r *run) isBuiltIn(c call) bool { return r.Macros[c.name] == nil }

func (r *run) checkGrowth(c call, at tree.Cursor, fragment, result *tree.Node) *diag.Diagnostic {
	r.generated += max(0, result.Size()-fragment.Size())
	switch {
	case r.generated > limit.Text:
		return diag.Errorf(diag.LimitExceeded, c.span(),
			"macros generate more than the limit of %d MB of text", limit.Text>>20)
	case len(at.Path)+result.Depth() > limit.Depth:
		return diag.Errorf(diag.LimitExceeded, c.span(),
			"the result of macro %s nests deeper than the limit of %d levels", c.name, limit.Depth)
	}
	return nil
}

// withoutNewCalls refuses a result that calls a macro itself: CloudFormation makes only one pass.
func (r *run) withoutNewCalls(c call, result *tree.Node) *tree.Node {
	tree.Root(result).Walk(func(at tree.Cursor) bool {
		if key := at.Node.Member(tree.MacroKey).Key; key.Span().Call() == c.origin {
			d := diag.Errorf(diag.MacroCallLeft, key.Span(), "the result of %s holds an Fn::Transform, "+
				"and CloudFormation does not run a macro's output again", c.name)
			if c.name == include.Name {
				d = d.Rewordf("a snippet cannot call a macro, or include another snippet").AWS(diag.AWSIncludeContent)
			}
			result = r.fail(result, d)
		}
		return at.Node.HasMacro()
	})
	return result
}

// describeFailure says why a call failed.
func (r *run) describeFailure(c call, fragment *tree.Node, err error, standIns []*standIn) *diag.Diagnostic {
	failure, ok := errors.AsType[*macros.Error](err)
	if !ok {
		failure = &macros.Error{Message: err.Error()}
	}
	cause, _, _ := strings.Cut(diag.FirstLines(strings.TrimLeft(failure.Message, "\r\n")), "\n")
	at := cmp.Or(c.Parameters.Get(failure.Parameter), c.Name).Span()
	awsMessage := diag.FirstLines(failure.AWSMessage)
	if name := "::" + c.name; r.AccountID == "" { // CloudFormation's name for the macro starts with the account
		if before, after, found := strings.Cut(awsMessage, name); found && !isHosted(c.name) {
			awsMessage = before[:strings.LastIndex(before, " ")+1] + "<account>" + name + after
		}
	}
	d := diag.Errorf(diag.MacroFailed, at, "macro %s failed: %s", c.name, cause).About(c.name).
		Detail("reply", diag.FirstLines(failure.Reply)).Detail("trace", diag.LastLines(failure.Trace)).
		Detail("log", diag.LastLines(failure.Output)).Helpf("%s", failure.Help).AWS(diag.AWSText(awsMessage))
	if c.Parameters == nil && c.Written.IsData() && c.Written.Len() > 1 {
		return d.Helpf("a macro gets only what is under the key Parameters of its call")
	}
	if c.name == sam.Transform { // it reads only the parameters that the template refers to
		standIns = nil
		for reference := range fragment.AllReferences() {
			if s := r.sent.byName[reference.Name]; s != nil && !s.parameter.IsPseudo() {
				standIns = append(standIns, s)
			}
		}
	}
	if names, flags := describeStandIns(standIns); failure.Help == "" && len(standIns) > 0 {
		return d.Helpf("the macro got no real value for %s; if that is the cause, give %s", names, flags)
	}
	return d
}
