package workload

import (
	"fmt"
	"strings"
)

// Switches has two resources for each of the given number of parameters that are true or false.
func Switches(count, edit int) string {
	const parameter = "  Use#: {Type: String, Default: \"false\", AllowedValues: [\"true\", \"false\"]}\n"
	resources := Repeat(count, `  Queue#:
    Type: AWS::SQS::Queue
    Condition: Has#
    Properties: {DelaySeconds: !If [IsProd, 5, 0], QueueName: !Sub "${Stage}-queue-#"}
  Setting#:
    Type: AWS::SSM::Parameter
    Properties: {Type: String, Value: !If [Has#, !GetAtt Queue#.Arn, none]}
`)
	return header + "Parameters:\n  Stage: {Type: String, Default: dev, AllowedValues: [dev, test, prod]}\n" +
		Repeat(count, parameter) + "Conditions:\n  IsProd: !Equals [!Ref Stage, prod]\n" +
		Repeat(count, "  Has#: !Equals [!Ref Use#, \"true\"]\n") +
		"Resources:\n" + strings.Replace(resources, "queue-1", fmt.Sprintf("queue-1-%d", edit), 1)
}

// Parent nests the files child0.yaml, child1.yaml and so on, which are to be made by Service.
func Parent(children, edit int) string {
	return "Parameters:\n  Stage: {Type: String, Default: dev, AllowedValues: [dev, prod]}\nResources:\n" +
		Repeat(children, fmt.Sprintf(`  Child#:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: child#.yaml
      Parameters: {Stage: !Ref Stage, Product: %s, Services: "a#,b#"}
`, strings.Repeat("x", 1+edit)))
}

// Project is a cfnx.yaml that deploys a.yaml to the given number of environments.
func Project(environments int) string {
	var text strings.Builder
	text.WriteString("stacks:\n  - template: a.yaml\n    environments:\n")
	for i := range environments {
		stage := []string{"dev", "prod"}[i%2]
		fmt.Fprintf(&text, "      team%d: {parameters: {Stage: %s, Services: team%[1]d}}\n", i, stage)
	}
	return text.String()
}

// Link is a stack that exports a value, and imports that of the stack before it.
func Link(position int) string {
	return fmt.Sprintf(`Resources:
  Topic: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue name-%d}}
Outputs:
  Name: {Value: !GetAtt Topic.TopicName, Export: {Name: name-%d}}
`, position, position+1)
}
