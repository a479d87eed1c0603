package foreach_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/cfnx/cfnx/foreach"
	"github.com/cfnx/cfnx/macros"
)

func ExampleExpand() {
	resources, err := macros.ValueOf(json.RawMessage(`{
		"Fn::ForEach::Queues": ["Name", ["Orders", "Mail"], {"${Name}Queue": {"Type": "AWS::SQS::Queue"}}]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	expanded, err := foreach.Expand(resources)
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range foreach.Entries(expanded) {
		fmt.Println(entry.Key, entry.Value, entry.Iteration)
	}
	// Output:
	// OrdersQueue {"Type":"AWS::SQS::Queue"} Name=Orders
	// MailQueue {"Type":"AWS::SQS::Queue"} Name=Mail
}
