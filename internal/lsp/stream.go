package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// maxMessage is the most bytes that a message may have. It has room for the largest file that cfnx reads.
const maxMessage = 64 << 20

// A stream frames the messages. The library's own ends the connection at the first one that it cannot read.
type stream struct {
	in      *bufio.Reader
	out     io.Writer
	writing sync.Mutex
}

func (s *stream) Close() error { return nil }

func (s *stream) WriteObject(message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

// ReadObject answers each malformed message with an error, and goes on to the next.
func (s *stream) ReadObject(message any) error {
	for {
		failure, err := s.read(message)
		if failure == nil || err != nil {
			return err
		}
		if err := s.WriteObject(object{"jsonrpc": "2.0", "id": nil, "error": failure}); err != nil {
			return err
		}
	}
}

// read decodes the next message. The failure says that it is malformed, and the error that the input has ended.
func (s *stream) read(message any) (failure *jsonrpc2.Error, err error) {
	length, err := s.readHeader()
	if err != nil {
		return nil, err
	}
	if length > maxMessage {
		_, err = io.CopyN(io.Discard, s.in, length)
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the message is too large"}, err
	}
	body := make([]byte, length)
	if _, err = io.ReadFull(s.in, body); err != nil {
		return nil, err
	}
	// The library leaves a part of a message behind if it fails, and would take that for a part of the next one.
	reflect.ValueOf(message).Elem().SetZero()
	if err := json.Unmarshal(body, message); err != nil {
		failure = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: err.Error()}
		if !json.Valid(body) {
			failure.Code = jsonrpc2.CodeParseError
		}
	}
	return failure, nil
}

// readHeader returns the length of the next message. It passes over anything before that.
func (s *stream) readHeader() (length int64, err error) {
	const name = "content-length:"
	for length = -1; ; {
		line, _, err := s.in.ReadLine() // which cuts a long line into parts
		if err != nil {
			return 0, err
		}
		if _, value, found := strings.Cut(strings.ToLower(string(line)), name); found {
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil {
				length = -1
			}
		} else if len(line) == 0 && length >= 0 {
			return length, nil
		}
	}
}
