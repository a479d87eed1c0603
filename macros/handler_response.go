package macros

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const responseShape = `a response is {"requestId": the event's, "status": "success", "fragment": the result}`

// readResponse returns the fragment from the outcome of an invocation, or an *Error with the reply and output.
func readResponse(request *Request, result lambda.Result, err error) (*Value, error) {
	problem := &Error{Output: result.Output}
	problem.AWSMessage = diag.AWSMalformedResponse.Fill(request.TransformID)
	reply, syntaxErr := syntax.ParseJSON(strings.TrimPrefix(result.Reply, "\ufeff"), tree.Origin{})
	failure, failed := errors.AsType[*lambda.Failure](err)
	switch {
	case failed:
		problem.setFailure(failure)
	case err != nil:
		return nil, err
	case strings.TrimSpace(result.Reply) == "":
		problem.Message, problem.Help = "the handler's reply is empty", responseShape
	case syntaxErr != nil:
		problem.Message = fmt.Sprintf("the handler's reply is not JSON: %v", syntaxErr)
		problem.Help = "the reply must be the response and nothing else; a program can print to standard error"
	default:
		if fragment := problem.checkResponse(request, reply); fragment != nil {
			return (*Value)(fragment), nil
		}
	}
	problem.Reply = formatReply(result.Reply, reply)
	return nil, problem
}

func (e *Error) setFailure(failure *lambda.Failure) {
	e.Message, e.Trace, e.Help = failure.Message, failure.Trace, failure.Help
	switch failure.Cause {
	case lambda.Unreachable:
		e.AWSMessage = ""
	case lambda.TimedOut:
		e.Help = "to allow more time, set " + timeoutVariable + " to a number of seconds"
	}
}

// checkResponse returns the fragment of a valid response. Otherwise it returns nil, and describes the problem in e.
func (e *Error) checkResponse(request *Request, reply *tree.Node) *tree.Node {
	status, id := reply.Get("status"), reply.Get("requestId")
	fragment, message := reply.Get("fragment"), reply.Get("errorMessage")
	switch {
	case reply.Kind() != tree.Map:
		e.Message = fmt.Sprintf("the handler returned %s instead of a response", reply.Kind())
	case status == nil && message != nil && (reply.Get("errorType") != nil || reply.Get("stackTrace") != nil):
		e.setFailure(lambda.Raised(exceptionIn(reply)))
		return nil
	case status.Kind() == tree.Null:
		e.Message = `the handler's reply has no "status"`
	case !strings.EqualFold(status.Text(), "success") && message.Kind() != tree.Null && textOf(message) != "":
		e.Message = textOf(message)
		e.AWSMessage = diag.AWSMacroFailed.Fill(request.TransformID, e.Message)
		return nil
	case !strings.EqualFold(status.Text(), "success"):
		e.Message = fmt.Sprintf(`the handler's status is %s, and it gave no "errorMessage"`, syntax.CompactJSON(status))
		e.AWSMessage = diag.AWSMacroSilent.Fill(request.TransformID)
		return nil
	case id == nil:
		e.Message = `the handler's reply has no "requestId"`
	case id.Text() != request.RequestID:
		e.Message = fmt.Sprintf(`the reply's "requestId" is %s, but the event's is %q`,
			syntax.CompactJSON(id), request.RequestID)
	case fragment.Kind() == tree.Null:
		e.Message = `the handler's reply has no "fragment"`
	default:
		return fragment
	}
	e.Help = responseShape
	return nil
}

// exceptionIn reads a reply in which Lambda describes an exception. Runtimes differ in how they give the stack.
func exceptionIn(reply *tree.Node) lambda.Exception {
	exception := lambda.Exception{Type: reply.Get("errorType").Text(), Message: textOf(reply.Get("errorMessage"))}
	for _, frame := range cmp.Or(reply.Get("stackTrace"), reply.Get("trace")).Items() {
		exception.Stack = append(exception.Stack, strings.TrimRight(textOf(frame), "\n"))
	}
	return exception
}

func textOf(n *tree.Node) string {
	if n.Kind() == tree.String {
		return n.Text()
	}
	return syntax.CompactJSON(n)
}

// formatReply writes the JSON again, so that a secret in it is escaped in a known way. A long reply gets a line for
// each value, so that it can be cut between lines. Its fragment goes last, because it rarely explains a failure.
func formatReply(text string, reply *tree.Node) string {
	if reply == nil {
		return text
	}
	if len(text) <= 300 {
		return syntax.CompactJSON(reply)
	}
	if fragment := reply.Get("fragment"); fragment != nil {
		reply = reply.With("fragment", nil).With("fragment", fragment)
	}
	return syntax.Text(reply, syntax.Layout{Format: syntax.JSON})
}
