package main

import (
	"log"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
)

// readCfnLint reads cfn-lint's provider schemas. A Python file for each region maps
// type names to files; a type is taken from us-east-1 if that region has it.
func readCfnLint(dir string) dataset {
	version := regexp.MustCompile(`__version__ = "(.+)"`).FindSubmatch(read(dir, "version.py"))
	if version == nil {
		log.Fatalf("%s: version.py names no version", dir)
	}
	types := map[string]*schema.Type{}
	schemas := filepath.Join(dir, "data", "schemas")
	regions := must(filepath.Glob(filepath.Join(schemas, "providers", "*.py")))
	entry := regexp.MustCompile(`"(\w+::\w+::\w+)": "(\w+)"`)
	for _, region := range append([]string{filepath.Join(schemas, "providers", "us_east_1.py")}, regions...) {
		for _, match := range entry.FindAllStringSubmatch(string(read(region)), -1) {
			name, file := match[1], filepath.Join(schemas, "resources", match[2]+".json")
			if types[name] != nil || strings.HasPrefix(name, sam.TypePrefix) {
				continue
			}
			var err error
			if types[name], err = schema.ParseProvider(read(file)); err != nil {
				log.Fatalf("%s: %v", file, err)
			}
		}
	}
	return dataset{string(version[1]), types}
}
