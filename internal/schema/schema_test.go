package schema

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

func TestEveryTypeOpens(t *testing.T) {
	names := Names()
	if len(names) < 1900 || !slices.IsSorted(names) {
		t.Fatalf("%d names, sorted: %v", len(names), slices.IsSorted(names))
	}
	for _, name := range names {
		typ := Lookup(name)
		if typ.Name != name || typ.Properties.Kinds != Object || !slices.IsSorted(typ.AttributeNames()) {
			t.Errorf("%s opens as %+v", name, typ)
		}
		for _, property := range slices.Concat(typ.Naming.Properties, typ.Naming.Qualifiers) {
			if _, declared := typ.Properties.At(strings.ReplaceAll(property, ".", "/")); !declared {
				t.Fatalf("%s is named by %s, which it lacks", name, property)
			}
		}
	}
	for _, name := range []string{"", "AWS::S3::bucket", "ZZZ"} {
		if Lookup(name) != nil {
			t.Errorf("found %q", name)
		}
	}
}

func TestOnlyEmbeddedTypesAreCached(t *testing.T) {
	before := len(opened.types)
	for _, name := range []string{"Custom::New", "AWS::Serverless::New", "Acme::A::B::MODULE", "AWS::S3::Buckte"} {
		if Lookup(name); len(opened.types) != before {
			t.Fatalf("%s was cached", name)
		}
	}
}

func parsePath(t *testing.T, text string) tree.Path {
	t.Helper()
	path, err := tree.ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReplacement(t *testing.T) {
	for _, c := range [][3]string{
		{"AWS::S3::Bucket", "BucketName", "yes"},
		{"AWS::S3::Bucket", "Tags[0].Key", "no"},
		{"AWS::S3::Bucket", "ObjectLockEnabled", "no"},
		{"AWS::DynamoDB::Table", "KeySchema[0].AttributeName", "yes"},
		{"AWS::EC2::Instance", "InstanceType", "maybe"},
		{"AWS::MSK::Replicator", "ReplicationInfoList[2].TargetCompressionType", "yes"},
		{"AWS::MSK::Replicator", "ReplicationInfoList[2].TopicReplication.TopicsToExclude", "no"},
		{"AWS::MSK::Replicator", "ReplicationInfoList", "maybe"},
		{"AWS::Serverless::SimpleTable", "PrimaryKey.Name", "yes"},
		{"Custom::Thing", "ServiceToken", "yes"},
	} {
		if got := Lookup(c[0]).Replacement(parsePath(t, c[1])); got.String() != c[2] {
			t.Errorf("%s %s: %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestReplacementOf(t *testing.T) {
	typ := &Type{CreateOnly: []CreateOnly{{"Disks/*/Key", ReplaceYes}}}
	parse := func(text string) *tree.Node {
		n, _ := syntax.ParseJSON(text, tree.Origin{}) // nil for an absent value
		return n
	}
	for _, c := range [][3]string{
		{`[{"Key": "a", "Size": 1}]`, `[{"Key": "a", "Size": 2}]`, "no"},
		{`[{"Key": "a"}]`, `[{"Key": "b"}]`, "yes"},
		{``, `[{"Key": "b"}]`, "yes"},
		{``, `[{"Size": 1, "Key": {"Ref": "AWS::NoValue"}}]`, "no"},
		{`[{"Key": "a"}]`, `{"Fn::If": ["C", [], []]}`, "maybe"},
	} {
		if got := typ.ReplacementOf(tree.PathOf("Disks"), parse(c[0]), parse(c[1])); got.String() != c[2] {
			t.Errorf("%s to %s: %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAttribute(t *testing.T) {
	for _, c := range []struct {
		typ, name string
		found     bool
		kinds     Kinds
	}{
		{"AWS::S3::Bucket", "Arn", true, String},
		{"AWS::S3::Bucket", "ARN", false, Any},
		{"AWS::RDS::DBInstance", "Endpoint.Address", true, String},
		{"AWS::EC2::SecurityGroup", "VpcId", true, String},
		{"AWS::Route53::HostedZone", "NameServers", true, List},
		{"AWS::CloudFormation::Stack", "Outputs.Url", true, String},
		{"AWS::CloudFormation::Stack", "Url", false, Any},
		{"AWS::CloudFormation::CustomResource", "Url", true, Any},
		{"Acme::Web::Site::MODULE", "Url", true, Any},
	} {
		if a, found := Lookup(c.typ).Attribute(c.name); found != c.found || a.Kinds != c.kinds {
			t.Errorf("%s %s: %+v, %v", c.typ, c.name, a, found)
		}
	}
}

func TestNamingAndState(t *testing.T) {
	for _, c := range []struct {
		typ      string
		naming   Naming
		stateful bool
	}{
		{"AWS::S3::Bucket", Naming{[]string{"BucketName"}, nil, ScopeGlobal}, true},
		{"AWS::IAM::Role", Naming{[]string{"RoleName"}, nil, ScopeAccount}, false},
		{"AWS::SQS::Queue", Naming{[]string{"QueueName"}, nil, ScopeRegion}, true},
		{"AWS::ECR::Repository", Naming{[]string{"RepositoryName"}, nil, ScopeRegion}, true},
		{"AWS::Events::Rule", Naming{[]string{"Name"}, []string{"EventBusName"}, ScopeRegion}, false},
		{"AWS::ApiGateway::Stage", Naming{[]string{"RestApiId", "StageName"}, nil, ScopeRegion}, false},
		{"AWS::ApiGateway::RestApi", Naming{}, false},
		{"AWS::Route53::RecordSet", Naming{Properties: []string{"Name", "Type"},
			Qualifiers: []string{"HostedZoneId", "HostedZoneName", "SetIdentifier"}}, false},
	} {
		typ := Lookup(c.typ)
		if !cmp.Equal(typ.Naming, c.naming, cmpopts.EquateEmpty()) || typ.Stateful != c.stateful {
			t.Errorf("%s: %+v, stateful %v", c.typ, typ.Naming, typ.Stateful)
		}
	}
}

func TestTableRoundTrip(t *testing.T) {
	widget := mustParse(t, widgetSchema)
	other := mustParse(t, `{"typeName": "Acme::A::First"}`)
	encoded := EncodeTable([]*Type{widget, other})
	if again := EncodeTable([]*Type{other, mustParse(t, widgetSchema)}); !slices.Equal(encoded, again) {
		t.Error("equal types gave different tables")
	}
	if d := cmp.Diff(widget, table(encoded).open(widget.Name), cmpopts.EquateEmpty()); d != "" {
		t.Error(d)
	}
}

func BenchmarkOpenEightTypes(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		for _, name := range []string{
			"AWS::S3::Bucket", "AWS::IAM::Role", "AWS::Lambda::Function", "AWS::DynamoDB::Table",
			"AWS::SQS::Queue", "AWS::SNS::Topic", "AWS::Logs::LogGroup", "AWS::CloudWatch::Alarm",
		} {
			table(embedded).open(name)
		}
	}
}
