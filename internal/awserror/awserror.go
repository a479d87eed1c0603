// Package awserror recognises a failed call to AWS in a file that should hold its result.
package awserror

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// InText returns the error if a file's first line is what the AWS CLI prints when a call fails, and else "".
func InText(line string) string {
	// Windows PowerShell puts the command's name before what it wrote to standard error.
	for _, prefix := range []string{"aws : ", "aws.exe : "} {
		line = strings.TrimPrefix(line, prefix)
	}
	line, marked := strings.CutPrefix(line, "aws: [ERROR]: ")
	starts := []string{
		"An error occurred (", "Unable to locate credentials", "You must specify a region",
		"Could not connect to the endpoint", "Error when retrieving ", "Error loading SSO Token",
		"The SSO session ", "The config profile (", "Parameter validation failed", "usage: aws ", "aws: error: ",
	}
	if !marked && !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) {
		return ""
	}
	return shorten(line)
}

// InReply returns the error and its node if root is a failed call as the SDKs, the API and the AWS CLI
// write it in JSON, and else "".
func InReply(root *tree.Node) (text string, at *tree.Node) {
	reply, wrapped := root, false
	for _, key := range []string{"ErrorResponse", "Error"} {
		if inner := reply.Get(key); inner.Kind() == tree.Map {
			reply, wrapped = inner, true
		}
	}
	code := cmp.Or(reply.Get("Code"), reply.Get("code"), reply.Get("__type"))
	message := cmp.Or(reply.Get("Message"), reply.Get("message"))
	switch {
	case wrapped && (code.IsScalar() || message.IsScalar()), reply.Get("__type").IsScalar():
	case message.IsScalar() && isErrorCode(code.Text()): // Otherwise they may be parameters with these names.
	default:
		return "", nil
	}
	return shorten(strings.Trim(code.Text()+": "+message.Text(), ": ")), cmp.Or(message, code)
}

func isErrorCode(code string) bool {
	endings := []string{
		"Error", "Exception", "NotFound", "AccessDenied", "ExpiredToken", "Throttling", "InvalidClientTokenId",
	}
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(code, end) })
}

func shorten(text string) string {
	const maxLength = 1000
	return strings.ToValidUTF8(text[:min(len(text), maxLength)], "")
}
