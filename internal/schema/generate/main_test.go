package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

const database = `{"schema": {
  "typeDefinition": {"entities": [{"$id": "3", "properties": {
    "Key": {"type": {"type": "string"}, "causesReplacement": "yes"},
    "Next": {"type": {"type": "ref", "reference": {"$ref": "3"}}}}}]},
  "resource": {"entities": [
    {"$id": "1", "cloudFormationType": "AWS::Shop::Widget", "isStateful": true,
     "attributes": {"Arn": {"type": {"type": "string"}}},
     "properties": {
       "Name": {"type": {"type": "string"}, "required": true, "causesReplacement": "yes"},
       "Size": {"type": {"type": "string", "allowedValues": ["s", "xl"]}, "required": true, "causesReplacement": "yes"},
       "Disks": {"type": {"type": "array", "element": {"type": "ref", "reference": {"$ref": "3"}}}}}},
    {"$id": "2", "cloudFormationType": "AWS::Serverless::Api", "cloudFormationTransform": "SAM"}]}}}`

const provider = `{"typeName": "AWS::Shop::Widget", "additionalProperties": false, "required": ["Name"],
  "properties": {"Name": {"type": "string", "maxLength": 9},
    "Size": {"type": "string", "enum": ["m", "s"], "maxLength": 1}},
  "createOnlyProperties": ["/properties/Name"], "primaryIdentifier": ["/properties/Name"]}`

func packages(t *testing.T) (spec, lint string) {
	t.Helper()
	var db bytes.Buffer
	w := gzip.NewWriter(&db)
	if _, err := w.Write([]byte(database)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress the database")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"spec/package.json": {Data: []byte(`{"version": "1.2.3"}`)},
		"spec/LICENSE":      {Data: []byte("licence")},
		"spec/db.json.gz":   {Data: db.Bytes()},
		"lint/version.py":   {Data: []byte(`__version__ = "4.5.6"`)},
		"lint/data/schemas/providers/us_east_1.py": {Data: []byte(`"AWS::Shop::Widget": "ab12",`)},
		"lint/data/schemas/resources/ab12.json":    {Data: []byte(provider)},
	}); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "spec"), filepath.Join(dir, "lint")
}

func TestMerge(t *testing.T) {
	specDir, lintDir := packages(t)
	types := mergeAll(readServiceSpec(specDir).types, readCfnLint(lintDir).types)
	if len(types) != 1 {
		t.Fatal(types)
	}
	widget := types[0]
	property := func(name string) schema.Property {
		return widget.Properties.Properties[widget.Properties.Index(name)]
	}
	name, size := property("Name"), property("Size")
	diskKey := tree.Path{tree.Key("Disks"), tree.Item(0), tree.Key("Key")}
	for claim, holds := range map[string]bool{
		"limits come from the provider schema":  name.Shape.Length.Max == 9,
		"required only where both say so":       name.Required && !size.Required,
		"enums are joined":                      slices.Equal(size.Shape.Enum, []string{"m", "s", "xl"}),
		"old limits do not limit a newer enum":  !size.Shape.Length.HasMax,
		"newer properties are marked":           property("Disks").Recent && !name.Recent,
		"a stale replacement mark is dropped":   widget.Replacement(tree.PathOf("Size")) == schema.ReplaceNo,
		"a newer property keeps its mark":       widget.Replacement(diskKey) == schema.ReplaceYes,
		"the identifier is the physical name":   slices.Equal(widget.Naming.Properties, []string{"Name"}),
		"state and attributes come from either": widget.Stateful && len(widget.Attributes) == 1,
	} {
		if !holds {
			t.Error("this is not true:", claim)
		}
	}
}

func TestRunIsRepeatable(t *testing.T) {
	spec, lint := packages(t)
	generated := func(name string) []byte {
		out := t.TempDir()
		run(spec, lint, out)
		data, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	if first, second := generated("table.bin"), generated("table.bin"); !bytes.Equal(first, second) {
		t.Error("two runs gave different tables")
	}
	notice := generated("NOTICE")
	if !bytes.Contains(notice, []byte("spec 1.2.3")) || !bytes.Contains(notice, []byte("cfn-lint 4.5.6")) {
		t.Errorf("NOTICE lacks the versions:\n%s", notice)
	}
}
