// Package workload writes the templates that the benchmarks run on. Each function takes a size, and
// most an edit: a number that changes one value, so that two versions can be compared.
package workload

import (
	"fmt"
	"strings"
)

const header = "AWSTemplateFormatVersion: 2010-09-09\nTransform: AWS::LanguageExtensions\n"

// Repeat joins count copies of text, in which # stands for the number of the copy.
func Repeat(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func names(count int, prefix string) string {
	return strings.TrimSuffix(Repeat(count, prefix+"#,"), ",")
}

// Service is a usual template: a loop that makes three resources for each of the given number of
// services, and as many pairs of written-out resources.
func Service(services, edit int) string {
	return header + fmt.Sprintf(`Parameters:
  Stage: {Type: String, Default: prod, AllowedValues: [dev, prod]}
  Product: {Type: String, Default: shop, AllowedPattern: "[a-z]+"}
  Services: {Type: CommaDelimitedList, Default: "%s"}
Mappings:
  Stages:
    dev: {Timeout: 30, Days: 7}
    prod: {Timeout: %d, Days: 90}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
Resources:
  Alerts:
    Type: AWS::SNS::Topic
  Fn::ForEach::PerService:
    - Service
    - !Ref Services
    - ${Service}Queue:
        Type: AWS::SQS::Queue
        DeletionPolicy: !If [IsProd, Retain, Delete]
        Properties:
          QueueName: !Sub ${Product}-${Stage}-${Service}
          VisibilityTimeout: !FindInMap [Stages, !Ref Stage, Timeout]
      ${Service}Alarm:
        Type: AWS::CloudWatch::Alarm
        Condition: IsProd
        Properties:
          Namespace: AWS/SQS
          MetricName: ApproximateAgeOfOldestMessage
          Dimensions:
            - Name: QueueName
              Value: !GetAtt [!Sub "${Service}Queue", QueueName]
          Statistic: Maximum
          Period: 60
          EvaluationPeriods: 5
          Threshold: 600
          ComparisonOperator: GreaterThanThreshold
          AlarmActions: [!Ref Alerts]
      ${Service}Settings:
        Type: AWS::SSM::Parameter
        Properties:
          Name: !Sub /${Product}/${Stage}/${Service}
          Type: String
          Value:
            Fn::ToJsonString:
              queue: {Ref: !Sub "${Service}Queue"}
              region: !Ref AWS::Region
              account: !Ref AWS::AccountId
              peers: {Fn::Length: !Ref Services}
`, names(services, "svc"), 120+edit) + Repeat(services, worker)
}

const worker = `  Worker#Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: uploads
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                Resource: !Sub arn:${AWS::Partition}:s3:::${Product}-uploads/worker#/*
  Worker#:
    Type: AWS::Lambda::Function
    Properties:
      Description: Takes the uploads of worker # and files them under the right customer
      Runtime: python3.13
      Handler: worker#.handler
      Role: !GetAtt Worker#Role.Arn
      MemorySize: !If [IsProd, 1024, 256]
      Code:
        S3Bucket: !Sub ${Product}-artifacts
        S3Key: worker#.zip
`

// Loops makes 50 resources for each tenant with three nested loops.
func Loops(tenants, edit int) string {
	return header + fmt.Sprintf(`Mappings:
  Quotas:
    f0: {Limit: %d}
Resources:
  Fn::ForEach::Tenants:
    - Tenant
    - [%s]
    - Fn::ForEach::Shards:
        - Shard
        - [%s]
        - Fn::ForEach::Features:
            - Feature
            - [%s]
            - ${Tenant}${Shard}${Feature}:
                Type: AWS::SSM::Parameter
                Properties:
                  Name: !Sub /${Tenant}/${Shard}/${Feature}
                  Type: String
                  Value:
                    Fn::ToJsonString:
                      host: !Sub ${Shard}.${Tenant}.${AWS::URLSuffix}
                      limit: !FindInMap [Quotas, !Ref Feature, Limit, {DefaultValue: 10}]
`, 100+edit, names(tenants, "t"), names(5, "s"), names(10, "f"))
}

// Flat has the given number of long resources and no loop; 480 of them are about 800 KB.
func Flat(resources, edit int) string {
	variables := Repeat(24, "          ENDPOINT_#: https://service-#.internal.example.com/v2/accounts/@\n")
	return header + fmt.Sprintf("Description: Edition %d\nResources:\n", edit) + Repeat(resources, `  Function#:
    Type: AWS::Lambda::Function
    Properties:
      Runtime: nodejs22.x
      Handler: index.handler
      Role: !ImportValue shared-role
      Code: {S3Bucket: artifacts, S3Key: function#.zip}
      Environment:
       Variables:
`+strings.ReplaceAll(variables, "@", "#"))
}

// Faults has the given number of lookups that fail, each on its own line.
func Faults(count int) string {
	return header + "Mappings:\n  Sizes:\n" + Repeat(count, "    size#: {Value: 1}\n") + "Resources:\n" +
		Repeat(count, "  Thing#: {Type: Custom::Thing, Properties: {Size: !FindInMap [Sizes, sise#, Value]}}\n")
}

func thing(properties string) string {
	return "Resources:\n  Thing:\n    Type: Custom::Thing\n    Properties:\n" + properties
}

func macroCalls(count int, name, parameters string) string {
	return thing(Repeat(count, "      P#: {Fn::Transform: {Name: "+name+", Parameters: {"+parameters+"}}}\n"))
}

// Queries makes the given number of JMESPath calls over one document with 20 entries for each.
func Queries(calls int) string {
	document := "{" + Repeat(20*calls, `"key#": {"port": #}, `) + `"end": 0}`
	return header + "Parameters:\n  Data:\n    Type: String\n    Default: '" + document + "'\n" +
		macroCalls(calls, "JMESPath", "Path: key#.port, Document: !Ref Data")
}

// Includes includes the files snippet0.yaml, snippet1.yaml and so on.
func Includes(count int) string {
	return header + macroCalls(count, "AWS::Include", "Location: snippet#.yaml")
}

// Script is one Fn::Sub of the given number of lines.
func Script(lines int) string {
	const line = "        echo step # in ${AWS::Region} for ${Thing.Arn} as ${!USER}\n"
	return header + thing("      Text: !Sub |\n"+Repeat(lines, line))
}

// List has one list of the given length. An edit changes every hundredth item, and adds one at the start.
func List(items, edit int) string {
	list := Repeat(items, "        - {Name: rule#, Port: #}\n")
	if edit > 0 {
		list = "        - {Name: first}\n" + strings.ReplaceAll(list, "00}", "01}")
	}
	return header + thing("      Rules:\n"+list)
}

// Queues has the given number of queues. An edit changes all their logical ids.
func Queues(count, edit int) string {
	const queue = "  Edition%dQueue#: {Type: AWS::SQS::Queue, Properties: {QueueName: queue-#, DelaySeconds: 5}}\n"
	return header + "Resources:\n" + Repeat(count, fmt.Sprintf(queue, edit))
}

// Targets lists the given number of stack set instances.
func Targets(instances int) string {
	const regions = "eu-west-1, eu-central-1, us-east-1, us-west-2"
	var list strings.Builder
	for account := range instances / 4 {
		fmt.Fprintf(&list, "- {account: \"%012d\", regions: [%s]}\n", account+1, regions)
	}
	return list.String()
}
