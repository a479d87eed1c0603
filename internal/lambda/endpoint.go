package lambda

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/cfnx/cfnx/internal/limit"
)

// invokePath is where the runtime interface emulator serves its one function.
const invokePath = "/2015-03-31/functions/function/invocations"

// An Endpoint is a server of the Lambda Invoke API.
type Endpoint struct{ url *url.URL }

// NewEndpoint returns the endpoint at an http:// address.
func NewEndpoint(address string) (*Endpoint, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Contains(u.RawQuery, " ") {
		return nil, errors.New("an address is http://HOST:PORT, with or without a path, and with no user name")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = invokePath
	}
	return &Endpoint{u}, nil
}

// Invoke posts the event. A reply with the status 2xx is returned whatever it contains, because not every
// server marks the reply of a handler that raised an exception.
func (e *Endpoint) Invoke(ctx context.Context, call Call) (Result, error) {
	ctx, cancel := withTimeLimit(ctx, call.Limit, "reply")
	defer cancel()
	status, body, err := e.post(ctx, call.Event)
	switch {
	case err != nil && ctx.Err() != nil:
		return Result{}, contextError(ctx)
	case err != nil:
		return Result{}, e.describe(err)
	case strings.HasPrefix(body, "Task timed out after "):
		return Result{Reply: body}, failf(Broken, "the handler timed out in the server at %s", e.url.Host)
	case strings.HasPrefix(status, "2"):
		return Result{Reply: body}, nil
	}
	failure := failf(Unreachable, "%s answered HTTP %s", e.url.Host, status)
	if strings.HasPrefix(status, "5") {
		failure.Cause = Broken
	} else if strings.HasPrefix(status, "404") {
		failure.Help = "the path is /2015-03-31/functions/NAME/invocations; for sam local, NAME is the function's " +
			`logical id, and for the runtime interface emulator it is "function"`
	}
	return Result{Reply: body}, failure
}

// Close does nothing, because each call closes its connection.
func (e *Endpoint) Close() error { return nil }

func (e *Endpoint) post(ctx context.Context, event []byte) (status, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(event))
	if err != nil {
		return "", "", err
	}
	request.Header.Set("Content-Type", "application/json")
	// An event can hold secrets, so it must go only to the given address. A Transport of our own uses no proxy
	// and, unlike a Client, follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true, DisableCompression: true}).RoundTrip(request)
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	if response.ContentLength > limit.MacroReply {
		return "", "", tooLarge()
	}
	body, err = readReply(response.Body)
	return response.Status, body, err
}

// describe turns an error of post into a Failure.
func (e *Endpoint) describe(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return failf(Unreachable, "cannot connect to %s: %v", e.url.Host, network.Err).
			helpf("start the server first, for example with `sam local start-lambda`")
	}
	// net/http has no types for these two errors.
	reason := err.Error()
	if strings.Contains(reason, "malformed HTTP") {
		reason = "it does not start with a status line"
	} else if strings.Contains(reason, "bad Content-Length") {
		reason = "it states a length that is not a number"
	}
	return failf(Broken, "no complete HTTP answer came from %s: %s", e.url.Host, reason)
}
