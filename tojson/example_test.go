package tojson_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/cfnx/cfnx/macros"
	"github.com/cfnx/cfnx/tojson"
)

func ExampleEncode() {
	for _, text := range []string{
		`{"retries": 3, "queue": "orders"}`,
		`{"retries": 3, "queue": {"Ref": "Queue"}}`,
	} {
		value, err := macros.ValueOf(json.RawMessage(text))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(tojson.Encode(value, nil))
	}
	// Output:
	// "{\"retries\":3,\"queue\":\"orders\"}"
	// {"Fn::Sub":["{\"retries\":3,\"queue\":\"${Queue}\"}",{"Queue":{"Ref":"Queue"}}]}
}
