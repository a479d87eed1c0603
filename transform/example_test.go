package transform_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/cfnx/cfnx/macros"
	"github.com/cfnx/cfnx/transform"
)

// A macro of one's own supplies the collection of a loop.
func Example() {
	const template = `
Transform: AWS::LanguageExtensions
Parameters:
  Teams: {Type: String}
Resources:
  Fn::ForEach::Topics:
    - Team
    - Fn::Transform: {Name: Words, Parameters: {Text: !Ref Teams}}
    - ${Team}Topic:
        Type: AWS::SNS::Topic
        Properties:
          TopicName: !Sub ${Team}-${AWS::Region}
`
	words := macros.Func(func(_ context.Context, request *macros.Request) (*macros.Value, error) {
		return macros.ValueOf(strings.Fields(request.Params.Get("Text").Text()))
	})

	expanded, err := transform.Expand(context.Background(), "topics.yaml", []byte(template), transform.Options{
		Parameters: map[string]string{"Teams": "red blue"},
		Region:     "eu-west-1",
		AccountID:  "111122223333",
		Macros:     macros.Registry{"Words": words},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", expanded.YAML())
	// Output:
	// Parameters:
	//   Teams:
	//     Type: String
	//
	// Resources:
	//   redTopic:
	//     Type: AWS::SNS::Topic
	//     Properties:
	//       TopicName: red-eu-west-1
	//
	//   blueTopic:
	//     Type: AWS::SNS::Topic
	//     Properties:
	//       TopicName: blue-eu-west-1
}

func ExampleError() {
	const template = `Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues:
    - Zone
    - [east, west-2]
    - Queue${Zone}: {Type: AWS::SQS::Queue}
`
	_, err := transform.Expand(context.Background(), "queues.yaml", []byte(template), transform.Options{})
	if failure, ok := errors.AsType[*transform.Error](err); ok {
		for _, d := range failure.Diagnostics {
			fmt.Println(d.Line, d.Code, d.Bindings, d.Help)
		}
	}
	// Output:
	// 6 loop-key-invalid map[Zone:west-2] write Queue&{Zone}, which drops the other characters
}

func ExampleSnapshot() {
	const template = `Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues:
    - Name
    - [%s]
    - ${Name}Queue:
        Type: AWS::SQS::Queue
        Properties: {%s: !Ref Name}
`
	snapshot, err := transform.Open(transform.Sources{Memory: map[string][]byte{
		"old.yaml": fmt.Appendf(nil, template, "Red, Blue", "QueueName"),
		"new.yaml": fmt.Appendf(nil, template, "Red", "QueueName"),
		"bad.yaml": fmt.Appendf(nil, template, "Red", "QueueNmae"),
	}}, transform.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer snapshot.Close()
	ctx := context.Background()

	expanded, err := snapshot.Expand(ctx, "old.yaml")
	if err != nil {
		panic(err)
	}
	for id, resource := range expanded.Root().Find("Resources").Members() {
		name := resource.Find("Properties.QueueName")
		fmt.Println(id, "is named", name.Text(), "on line", name.Origin().Use.Line)
	}

	comparison, err := snapshot.Diff(ctx, "old.yaml", "new.yaml")
	if err != nil {
		panic(err)
	}
	for _, change := range comparison.Stacks()[0].Changes {
		fmt.Println(change.Action, change.ID)
	}

	report, err := snapshot.Validate(ctx, "bad.yaml")
	if err != nil {
		panic(err)
	}
	for _, d := range report.Diagnostics {
		fmt.Println(d.Line, d.Code, d.Help)
	}
	// Output:
	// RedQueue is named Red on line 8
	// BlueQueue is named Blue on line 8
	// remove BlueQueue
	// 8 property-unknown did you mean "QueueName"?
}
