// Package syntax reads YAML and JSON into trees and writes trees back. It is the only package that
// knows the parsing libraries.
package syntax

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Format is a syntax for documents.
type Format string

// The formats.
const (
	YAML Format = "yaml"
	JSON Format = "json"
)

// Detect tells the format of a document by its first character, as CloudFormation does.
// A leading comment in JavaScript's style is wrong in both, and JSON's error says why.
func Detect(text string) Format {
	text = strings.TrimLeft(text, blanks)
	if lists.HasAnyPrefix(text, "{", "[", "//", "/*") {
		return JSON
	}
	return YAML
}

// MayHold reports whether a document may have a key or a value with the given word in it, without parsing it.
// If it says no, that is certain: the word is not in the text, and neither is an escape that could produce it.
func MayHold(text, word string) bool {
	isInText := func(part string) bool { return strings.Contains(text, part) }
	return slices.ContainsFunc([]string{word, `\u`, `\U`, `\x`, "\\\n", "\\\r"}, isInText)
}

// A Dialect says which program a YAML file is written for, which decides what it may hold.
type Dialect uint8

const (
	// Template is read by CloudFormation: short tags work, and plain scalars are typed by YAML 1.1.
	Template Dialect = iota
	// Snippet is read by AWS::Include, which takes aliases but not short tags.
	Snippet
	// Settings are parameter files and the like: every plain scalar but null is a string, as written.
	Settings
)

// Read returns the tree of a YAML or JSON file, or nil after reporting why there is none.
func Read(file *source.File, dialect Dialect, diags *diag.Collector) *tree.Node {
	parsed := *file // the caller's file may be shared
	root, problem := read(&parsed, dialect, diags)
	if problem != nil {
		switch {
		case dialect == Settings:
			problem = problem.AWS("")
		case dialect == Snippet && problem.AWSMessage() != "":
			problem = problem.AWS(diag.AWSIncludeContent)
		}
		diags.Add(problem)
		return nil
	}
	parsed.Tree = root
	return root
}

func read(file *source.File, dialect Dialect, diags *diag.Collector) (*tree.Node, *diag.Diagnostic) {
	if problem := cmp.Or(checkText(file), CheckEntries(file, "")); problem != nil {
		return nil, problem
	}
	if Detect(file.Text) == YAML {
		return readYAML(file, dialect, diags)
	}
	origin := func(start, end int) tree.Origin { return tree.Origin{Span: file.Span(start, end)} }
	root, err := (&jsonReader{text: file.Text, diags: diags, origin: origin}).document()
	if err != nil && dialect == Template {
		root, err = (&jsonReader{text: withoutTrailingCommas(file, diags), diags: diags, origin: origin}).document()
	}
	if invalid, ok := errors.AsType[*JSONError](err); ok {
		return nil, jsonProblem(file, invalid)
	}
	return root, nil
}

func checkText(file *source.File) *diag.Diagnostic {
	if strings.IndexByte(file.Text, 0) >= 0 {
		return diag.Errorf(diag.NotText, file.Span(0, 0), "the file is not text: it holds NUL bytes").
			Helpf("if it is UTF-16 with no byte order mark, save it as UTF-8").WithoutExcerpt()
	}
	if utf8.ValidString(file.Text) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRuneInString(file.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return diag.Errorf(diag.NotText, file.Span(at, at+1), "byte 0x%02X is not UTF-8", file.Text[at]).
				Helpf("save the file as UTF-8")
		}
		at += size
	}
}

func tooDeep(span source.Span) *diag.Diagnostic {
	return diag.Errorf(diag.LimitExceeded, span, "lists and maps nest deeper than the limit of %d levels", limit.Depth)
}

// addMember adds a written member to a map. If a key appears twice, the last one wins, as in CloudFormation.
func addMember(members *tree.Builder, member tree.Member, diags *diag.Collector) {
	if first, replaced := members.Set(member); replaced {
		diags.Add(diag.Warningf(diag.DuplicateKey, member.Key.Span(),
			"key %s appears twice in this map, and the last one wins", diag.Quote(member.Name())).
			See(first.Key.Span(), "this one is ignored"))
	}
}

// ShownReason returns a parsing library's reason for an error. In a sensitive file, it leaves out the quoted text.
func ShownReason(at source.Span, reason string) string {
	if !at.File.Sensitive {
		return reason
	}
	quoted := regexp.MustCompile("(character|sequence|pair) (U\\+\\w+ )?('.[^']*'|`.*`|\".*\")")
	return quoted.ReplaceAllString(reason, "$1")
}

// unlessSensitive rewords an error that quotes a tag or an alias, if that may be a password which starts with ! or *.
func unlessSensitive(problem *diag.Diagnostic) *diag.Diagnostic {
	if !problem.Span().File.Sensitive {
		return problem
	}
	return problem.Rewordf("not valid YAML: a value that starts with * or ! needs quotes").Helpf("")
}
