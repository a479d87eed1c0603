package macros_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/macros"
)

func TestValueSurvivesUnmarshal(t *testing.T) {
	for _, text := range []string{`{"z":1.10,"a":[9007199254740993,{"2":1e3,"1":null}]}`, `[]`, `"é"`, `-0.0`, `null`} {
		var value macros.Value
		if err := json.Unmarshal([]byte(text), &value); err != nil || value.String() != text {
			t.Errorf("got %s and error %v, want %s", &value, err, text)
		}
		if again, err := json.Marshal([1]macros.Value{value}); err != nil || string(again) != "["+text+"]" {
			t.Errorf("marshalling %s gives %s and error %v", text, again, err)
		}
	}
	deep := strings.Repeat("[", limit.Depth+1) + strings.Repeat("]", limit.Depth+1)
	if err := json.Unmarshal([]byte(deep), new(macros.Value)); err == nil {
		t.Error("a value past the depth limit was accepted")
	}
}

func TestRequestSurvivesUnmarshal(t *testing.T) {
	const event = `{"region":"eu-west-1","accountId":"111122223333","fragment":{"z":1.10,"a":{"Ref":"B"}},` +
		`"transformId":"111122223333::M","params":null,"requestId":"id-1","templateParameterValues":{"L":["x"]}}`
	var request macros.Request
	if err := json.Unmarshal([]byte(event), &request); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(request); err != nil || string(got) != event {
		t.Errorf("got %s and error %v", got, err)
	}
}
