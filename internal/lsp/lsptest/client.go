// Package lsptest is an editor for the tests and the benchmarks of the language server.
package lsptest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os/exec"

	"github.com/sourcegraph/jsonrpc2"
)

// Object is a JSON object.
type Object = map[string]any

// A Client talks to one server process.
type Client struct {
	*jsonrpc2.Conn
	// Input is that of the server, for what is not a proper message.
	Input io.WriteCloser
}

// Start runs a server and initializes it. Receive gets each message that the server starts, and returns the answer.
func Start(cmd *exec.Cmd, initialize Object, receive func(method string, params json.RawMessage) any) (*Client, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	handle := func(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) (any, error) {
		var params json.RawMessage
		if r.Params != nil {
			params = *r.Params
		}
		return receive(r.Method, params), nil
	}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	stream := jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{})
	quiet := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	c := &Client{jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(handle), quiet), in}
	return c, errors.Join(c.Ask("initialize", initialize, nil), c.Tell("initialized", Object{}))
}

// Ask sends a request, and waits for its result.
func (c *Client) Ask(method string, params, result any) error {
	return c.Call(context.Background(), method, params, result)
}

// Tell sends a notification.
func (c *Client) Tell(method string, params any) error {
	return c.Notify(context.Background(), method, params)
}

// Open opens a document, as its version 1.
func (c *Client) Open(uri, text string) error {
	return c.Tell("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "version": 1, "text": text}})
}

// Edit replaces a range of a document.
func (c *Client) Edit(uri string, version int, replaced any, text string) error {
	return c.Tell("textDocument/didChange", Object{
		"textDocument":   Object{"uri": uri, "version": version},
		"contentChanges": []Object{{"range": replaced, "text": text}},
	})
}

// Stop ends the server in the proper way.
func (c *Client) Stop() error { return errors.Join(c.Ask("shutdown", nil, nil), c.Tell("exit", nil)) }
