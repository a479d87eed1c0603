package macros_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cfnx/cfnx/macros"
)

func TestHTTPAnswers(t *testing.T) {
	const (
		good      = `{"requestId":"id-1","status":"success","fragment":1.10}`
		exception = `{"errorMessage":"boom","errorType":"ValueError","stackTrace":["  File \"index.py\"\n"]}`
		ok        = "HTTP/1.1 200 OK\r\n"
		chunked   = ok + "Transfer-Encoding: chunked\r\n\r\n"
		wantPath  = "/2015-03-31/functions/function/invocations"
		wantEvent = `{"region":"eu-west-1","accountId":"111122223333","fragment":{},"transformId":"111122223333::M",` +
			`"params":{},"requestId":"id-1","templateParameterValues":{}}` + "\n"
	)
	counted := func(status, body string) string {
		return fmt.Sprintf("HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
	}
	chunks := fmt.Sprintf("5;x=y\r\n%s\r\n%X\r\n%s\r\n0\r\nTrailer: 1\r\n\r\n", good[:5], len(good)-5, good[5:])
	for name, c := range map[string]struct{ answer, failure string }{
		"counted":         {answer: counted("200 OK", good) + "ignored"},
		"until close":     {answer: "HTTP/1.0 200 OK\r\n\r\n" + good},
		"chunked":         {answer: chunked + chunks},
		"after 100":       {answer: "HTTP/1.1 100 Continue\r\n\r\n" + counted("200 OK", good)},
		"exception":       {counted("200 OK", exception), "raised ValueError: boom"},
		"server timeout":  {counted("200 OK", "Task timed out after 3.00 seconds"), "timed out"},
		"unknown name":    {counted("404 Not Found", `{"Type":"User"}`), "HTTP 404"},
		"crashed runtime": {counted("502 Bad Gateway", ""), "HTTP 502"},
		"redirect":        {"HTTP/1.1 307 Temporary Redirect\r\nLocation: /other\r\n\r\n", "HTTP 307"},
		"cut short":       {ok + "Content-Length: 900\r\n\r\n" + good, "no complete HTTP answer"},
		"cut chunk":       {chunked + "ff\r\n" + good, "no complete HTTP answer"},
		"bad length":      {ok + "Content-Length: -1\r\n\r\n", "not a number"},
		"too long":        {ok + "Content-Length: 99999999999\r\n\r\n", "limit of 16 MB"},
		"endless":         {ok + "\r\n" + strings.Repeat("x", 17<<20), "limit of 16 MB"},
		"not HTTP":        {"hello\r\n", "status line"},
		"silence":         {"", "no complete HTTP answer"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				event, _ := io.ReadAll(r.Body)
				if r.Method != http.MethodPost || r.URL.Path != wantPath || string(event) != wantEvent {
					t.Errorf("got %s %s with %s", r.Method, r.URL, event)
				}
				conn, _, _ := http.NewResponseController(w).Hijack()
				defer conn.Close()
				fmt.Fprint(conn, c.answer)
			}))
			defer server.Close()
			macro := openHandler(t, macros.Handler{Spec: server.URL})
			if c.failure == "" {
				wantFragment(t, macro, requestFor(t, `{}`), "1.10")
			} else {
				wantFailure(t, macro, requestFor(t, `{}`), c.failure)
			}
		})
	}
}

func TestHTTPTimeLimit(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	macro := openHandler(t, macros.Handler{Spec: server.URL, Timeout: time.Millisecond})
	wantFailure(t, macro, requestFor(t, `{}`), "timed out")
}

func TestHTTPServerIsNotRunning(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	got := wantFailure(t, openHandler(t, macros.Handler{Spec: server.URL}), requestFor(t, `{}`), "cannot connect to")
	if !strings.Contains(got.Help, "start the server") || got.AWSMessage != "" {
		t.Errorf("got %#v", got)
	}
}
