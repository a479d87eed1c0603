package macros_test

import (
	"strings"
	"testing"

	"github.com/cfnx/cfnx/macros"
)

func TestSAMPlaceholdersAndPartitions(t *testing.T) {
	macro := openHandler(t, macros.Handler{Spec: "sam"})
	request := requestFor(t, `{"Resources": {
		"Local": {"Type": "AWS::Serverless::Function",
			"Properties": {"Runtime": "python3.12", "Handler": "a.b", "CodeUri": "./src/"}},
		"Bare": {"Type": "AWS::Serverless::Function", "Properties": {"Runtime": "python3.12", "Handler": "a.b"}},
		"Packaged": {"Type": "AWS::Serverless::Function",
			"Properties": {"Runtime": "python3.12", "Handler": "a.b", "CodeUri": "s3://real/key"}},
		"Image": {"Type": "AWS::Serverless::Function", "Properties": {"PackageType": "Image"}},
		"Layer": {"Type": "AWS::Serverless::LayerVersion", "Properties": {"ContentUri": "../layer"}},
		"Api": {"Type": "AWS::Serverless::Api", "Properties": {"StageName": "v1", "DefinitionUri": "api.yaml"}},
		"Other": {"Type": "Custom::Other", "Properties": {"CodeUri": "mine", "Version": 1.10}}}}`)
	for region, partition := range map[string]string{"eu-west-1": "aws", "cn-north-1": "aws-cn"} {
		request.Region = region
		got, err := macro.Transform(t.Context(), request)
		if err != nil {
			t.Fatalf("%#v", err)
		}
		for _, want := range []string{
			`{"S3Bucket":"cfnx-placeholder","S3Key":"src"}`, `{"S3Bucket":"cfnx-placeholder","S3Key":"."}`,
			`{"S3Bucket":"real","S3Key":"key"}`,
			`"ImageUri":"cfnx-placeholder/Image"`, `"S3Key":"../layer"`, `"Key":"api.yaml"`,
			`{"CodeUri":"mine","Version":1.10}`, `"arn:` + partition + `:iam::aws:policy/`,
		} {
			if !strings.Contains(got.String(), want) {
				t.Errorf("no %s in %s", want, got)
			}
		}
	}
}
