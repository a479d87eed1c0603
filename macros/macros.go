// Package macros defines what a CloudFormation macro is to cfnx, and provides the built-in ones.
//
// A macro gets a part of a template and returns what replaces it. Put macros in a [Registry] under
// the names that templates call them by, and give that to the transform package.
package macros

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// A Macro transforms a fragment of a template. It may be called from several goroutines at once.
//
// In place of a NoEcho value, and of an input that was not given, it gets a stand-in. It is then called again with
// other values, and its result must not depend on them except by holding them unchanged.
// If it has the method Code() string, those values include the quoted texts in what that returns. If Code returns
// an empty string, each input must be given, or the call is an error.
type Macro interface {
	// Transform returns the value that replaces the request's fragment. Return an [*Error] to say
	// more about a failure than one line can.
	Transform(ctx context.Context, request *Request) (*Value, error)
}

// Func makes a function a [Macro].
type Func func(ctx context.Context, request *Request) (*Value, error)

// Transform calls f.
func (f Func) Transform(ctx context.Context, request *Request) (*Value, error) {
	return f(ctx, request)
}

// A Request is one call of a macro. As JSON it is the event that CloudFormation sends to a Lambda function.
type Request struct {
	// Region and AccountID are stand-ins if they were not given, except for the SAM transform, which then gets "".
	Region    string `json:"region"`
	AccountID string `json:"accountId"`
	// HandlerRegion is set in a repeated call. It is the Region of the first, so that one process can serve both.
	HandlerRegion string `json:"-"`
	// Fragment is the map that holds the Fn::Transform, without that key; or, for an entry of the
	// Transform section, the whole template without that section.
	Fragment *Value `json:"fragment"`
	// TransformID is "ACCOUNT::Name", or the plain name of one of AWS's own transforms.
	TransformID string `json:"transformId"`
	// Params is the map of the call's Parameters, with their functions resolved.
	Params *Value `json:"params"`
	// RequestID is a UUID. It is the same in every run, so that output is repeatable.
	RequestID string `json:"requestId"`
	// TemplateParameterValues maps each parameter to a string or a list of strings.
	TemplateParameterValues *Value `json:"templateParameterValues"`
}

// An Error is a macro's failure, with its details. Its texts may be long; the diagnostic for it shortens them.
type Error struct {
	// Message is the cause. A diagnostic shows its first line.
	Message string
	// Parameter names the entry of the call's Parameters that is wrong, if there is one.
	Parameter string
	// Reply is what the handler answered, Trace its traceback, and Output the last lines that it printed.
	Reply, Trace, Output string
	// Help says how to fix it.
	Help string
	// AWSMessage is what CloudFormation would say, if that is known.
	AWSMessage string
}

func (e *Error) Error() string { return e.Message }

func errorf(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }

func (e *Error) withHelp(help string) *Error {
	e.Help = help
	return e
}

// A Registry holds macros by name. JMESPath and AWS::Include are always there, unless an entry replaces them.
type Registry map[string]Macro

// Close ends the processes of the registry's macros: it closes each macro that is an [io.Closer].
func (r Registry) Close() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if closer, ok := r[name].(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}
