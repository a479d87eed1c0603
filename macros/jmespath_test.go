package macros

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

func jmesPathRequest(t *testing.T, params string) *Request {
	t.Helper()
	node, err := syntax.ParseJSON(params, tree.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	return &Request{Params: (*Value)(node)}
}

func jmesPathOverText(path, document string) *Request {
	var at tree.Origin
	params := tree.NewMap(nil, at).With("Path", tree.NewString(path, at)).With("Document", tree.NewString(document, at))
	return &Request{Params: (*Value)(params)}
}

func TestJMESPathResults(t *testing.T) {
	macro := JMESPath()
	for _, c := range []struct{ params, want string }{
		{`{"Path": "*", "Document": "{\"z\": 1.10, \"a\": 9007199254740993}"}`, `[1.10,9007199254740993]`},
		{`{"Path": "keys(@)", "Document": {"z": 1, "a": 2}}`, `["z","a"]`},
		{`{"Path": "[-1]", "Document": ["a", "b"]}`, `"b"`},
		{`{"Path": "@", "Document": "\ufeff\"text\"\r\n"}`, `"text"`},
		{`{"Path": "missing", "Document": "{}"}`, `null`},
		{`{"Path": "type(@)", "Document": null}`, `"null"`},
		{`{"Path": "@", "Document": {"a": {"Ref": "Bucket"}}}`, `{"a":{"Ref":"Bucket"}}`},
	} {
		got, err := macro.Transform(t.Context(), jmesPathRequest(t, c.params))
		if err != nil || got == nil || got.String() != c.want {
			t.Errorf("%s: got %v, %v, want %s", c.params, got, err, c.want)
		}
	}
}

func TestJMESPathErrors(t *testing.T) {
	for _, c := range []struct {
		request                  *Request
		parameter, message, help string
	}{
		{&Request{}, "Path", "the parameter Path is missing", "give Path"},
		{jmesPathRequest(t, `{"Path": "a"}`), "Document", "the parameter Document is missing", "give Path"},
		{jmesPathRequest(t, `{"Path": "a", "document": {}}`), "document",
			`there is no parameter "document"`, `"Document"?`},
		{jmesPathRequest(t, `{"Path": ["a"], "Document": {}}`), "Path", "Path must be a string, not a list", "quotes"},
		{jmesPathOverText(`"é".my-key`, "{}"), "Path", `in Path, at character 7: unexpected "-"`, "double quotes"},
		{jmesPathOverText("a\n| keys(@)\n", "{}"), "Path",
			"in Path, at line 2, column 3: keys() takes a map as argument 1, not null", ""},
		{jmesPathOverText("@"+strings.Repeat("|[@,@]", 40), "1"), "Path",
			"in Path: the expression generates more than the limit of 64 MB", ""},
		{jmesPathOverText("a", ""), "Document", "Document is empty", "{}"},
		{jmesPathOverText("a", `{"é": x}`), "Document", "in Document, at character 7: not valid JSON: ", "JSON text"},
		{jmesPathOverText("a", "{\n  \"a\": 1\n"), "Document",
			"in Document, at line 2, column 9: not valid JSON: the text ends", ""},
		{jmesPathOverText("a", strings.Repeat(" ", limit.FileSize+1)), "Document",
			"Document is longer than the limit of 16 MB", ""},
		{jmesPathOverText("a", "["+strings.Repeat("0,", limit.Nodes)+"0]"), "Document",
			"Document has more than the limit of 1000000 values", ""},
	} {
		_, err := JMESPath().Transform(t.Context(), c.request)
		got, ok := errors.AsType[*Error](err)
		if !ok || got.Parameter != c.parameter || !strings.HasPrefix(got.Message, c.message) ||
			!strings.Contains(got.Help, c.help) {
			t.Errorf("got %#v, want %q", err, c.message)
		}
	}
}

func TestJMESPathDoesNotCountPunctuationInStrings(t *testing.T) {
	document := `["\"` + strings.Repeat(",", limit.Nodes) + `"]`
	got, err := JMESPath().Transform(t.Context(), jmesPathOverText("length(@)", document))
	if err != nil || got.Text() != "1" {
		t.Errorf("got %v, %v", got, err)
	}
}

func jmesPathDocument(keys int) string {
	members := make([]string, keys)
	for i := range members {
		members[i] = fmt.Sprintf(`"k%d":{"name":"n%d"}`, i, i)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestJMESPathReadsEachDocumentOnce(t *testing.T) {
	macro := JMESPath()
	results := make([]*Value, 16)
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() {
			results[i], _ = macro.Transform(t.Context(), jmesPathOverText("k7", jmesPathDocument(100+i%2)))
		})
	}
	calls.Wait()
	for i, result := range results {
		if result.Get("name").Text() != "n7" || result != results[i%2] || result == results[1-i%2] {
			t.Errorf("call %d did not select from the one tree of its document", i)
		}
	}
}

func TestJMESPathForgetsDocumentsPastTheLimit(t *testing.T) {
	macro := JMESPath()
	for _, digit := range []string{"1", "2", "3", "1"} {
		got, err := macro.Transform(t.Context(), jmesPathOverText("@", digit+strings.Repeat(" ", limit.FileSize/2)))
		if held := len(macro.(*jmesPath).documents); err != nil || got.Text() != digit || held != 1 {
			t.Errorf("got %v, %v, with %d documents held", got, err, held)
		}
	}
}

func TestJMESPathStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := JMESPath().Transform(ctx, jmesPathOverText("@", "1")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkJMESPathCalls(b *testing.B) {
	for _, calls := range []int{1, 500, 5000} {
		keys := 20 * max(calls, 500)
		document := jmesPathDocument(keys)
		b.Run(fmt.Sprintf("%d calls over %d keys", calls, keys), func(b *testing.B) {
			for b.Loop() {
				macro := JMESPath()
				for i := range calls {
					request := jmesPathOverText(fmt.Sprintf("k%d.name", keys-1-i), document)
					if _, err := macro.Transform(b.Context(), request); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
