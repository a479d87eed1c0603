package diag

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/cfnx/cfnx/internal/source"
)

// Body is the diagnostic as plain text, for formats that show the place themselves.
func (d *Diagnostic) Body() string {
	var w textWriter
	w.WriteString(Printable(d.message) + "\n")
	for _, line := range d.Lines() {
		w.labelled(line.Label, line.Text)
	}
	return strings.TrimSuffix(w.String(), "\n")
}

// fileName returns the path from the root to a diagnostic's file, if that is a file of the work tree.
func (p Printer) fileName(d *Diagnostic) string {
	file := d.span.File
	inside, ok := source.Under(p.Root, file.Name)
	if !ok || file.Name != file.Path || file.Name == source.StdinName {
		return file.Name
	}
	return inside
}

// annotation returns a GitHub Actions workflow command, escaped so that no text can start another.
func (p Printer) annotation(d *Diagnostic) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	command, place := string(d.severity), ""
	if d.severity == Note {
		command = "notice"
	}
	if d.span.File != nil {
		file := property.Replace(Printable(filepath.ToSlash(p.fileName(d))))
		place = fmt.Sprintf("file=%s,line=%d,col=%d,", file, d.span.Line(), d.span.Column())
	}
	title := property.Replace(string(d.code))
	return fmt.Sprintf("::%s %stitle=%s::%s\n", command, place, title, data.Replace(Inert(d.Body())))
}

type object = map[string]any

// sarifLog returns a SARIF 2.1.0 document with one run.
func (p Printer) sarifLog(diagnostics []*Diagnostic) object {
	rules, results := []object{}, []object{}
	ruleIndexes := map[Code]int{}
	for _, d := range diagnostics {
		if _, known := ruleIndexes[d.code]; !known {
			ruleIndexes[d.code] = len(rules)
			rules = append(rules, d.sarifRule())
		}
		result := object{"ruleId": d.code, "ruleIndex": ruleIndexes[d.code], "level": d.severity}
		result["message"] = object{"text": d.Body()}
		if d.span.File != nil {
			result["locations"] = []object{d.sarifLocation(p.fileName(d))}
		}
		results = append(results, result)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "cfnx", "version": p.Version, "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	}
}

func (d *Diagnostic) sarifRule() object {
	if d.rule == nil {
		return object{"id": d.code, "help": object{"text": "Run: cfnx explain " + d.code}}
	}
	rule := object{"id": d.code, "shortDescription": object{"text": cmp.Or(d.rule.Summary, string(d.code))}}
	if d.rule.Link != "" {
		rule["helpUri"] = d.rule.Link
	}
	if d.rule.SecuritySeverity != "" {
		rule["properties"] = object{"security-severity": d.rule.SecuritySeverity, "tags": []string{"security"}}
	}
	return rule
}

func (d *Diagnostic) sarifLocation(name string) object {
	uri := url.URL{Path: filepath.ToSlash(name)}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	start, end := d.span, d.span.AtEnd()
	region := object{"startLine": start.Line(), "startColumn": start.Column()}
	region["endLine"], region["endColumn"] = end.Line(), end.Column()
	location := object{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}
	if len(d.path) > 0 {
		location["logicalLocations"] = []object{{"fullyQualifiedName": d.path.String()}}
	}
	return location
}
