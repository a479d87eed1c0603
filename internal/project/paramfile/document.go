// Package paramfile reads parameter files in the formats that deployment tools use, and the AWS CLI's
// output. It tells them apart by content. No message of its own quotes a parameter's value.
package paramfile

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/awserror"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Document is a parsed file that may hold secrets. It never changes, so stacks can share it.
type Document struct {
	File *source.File
	// Root is nil if the file has an error or no content.
	Root *tree.Node

	problems []*diag.Diagnostic
}

// Parse reads the file at path as JSON, YAML, TOML or KEY=VALUE lines. Report tells what was wrong.
func Parse(path string, file *source.File) *Document {
	sensitive := *file // the loader may share its file
	sensitive.Path, sensitive.Sensitive = path, true
	d := &Document{File: &sensitive}
	var diags diag.Collector
	for first := range lines(d.File) { // a file with only comments has no content
		d.parse(first, &diags)
		break
	}
	if text, at := awserror.InReply(d.Root); text != "" {
		diags.Add(failedCall(at.Span(), text))
	}
	if diags.Errors() > 0 {
		d.Root = nil
	}
	d.problems = diags.Diagnostics()
	return d
}

func failedCall(at source.Span, text string) *diag.Diagnostic {
	return diag.Errorf(diag.AWSError, at, "the file holds an error from AWS, not a result: %s", text).
		Helpf("fix that error, then run the command that wrote the file again")
}

// parse chooses the format by the first line that is neither blank nor a comment.
func (d *Document) parse(first source.Span, diags *diag.Collector) {
	// Package syntax reports a file that is not text.
	isText := utf8.ValidString(d.File.Text) && !strings.Contains(d.File.Text, "\x00")
	switch failure := awserror.InText(first.Text()); {
	case failure != "":
		diags.Add(failedCall(first, failure))
	case isText && isTOML(d.File, first.Text()):
		d.Root = readTOML(d.File, diags)
	case isText && isAssignment(first.Text()):
		d.Root = readLines(d.File, diags)
	default:
		d.Root = syntax.Read(d.File, syntax.Settings, diags)
	}
}

// At returns the part of the document that a JSON pointer leads to. If there is none, that is the part's error.
func (d *Document) At(pointer string) *Document {
	if d.HasErrors() {
		return d
	}
	path, _ := tree.ParsePath(pointer) // it reads any text that starts with a slash
	at, place := tree.Root(d.Root), d.File.Span(0, 0)
	for _, step := range path {
		next, found := at.Step(step)
		if !found {
			problem := diag.Errorf(diag.ParameterFile, place, "the pointer #%s leads nowhere: there is no %s here",
				pointer, diag.Quote(step.Key)).DidYouMean(diag.Closest(step.Key, at.Node.Keys()), source.Span{})
			return &Document{File: d.File, problems: append(slices.Clip(d.problems), problem)}
		}
		at, place = next, cmp.Or(next.Key, next.Node).Span()
	}
	return &Document{File: d.File, Root: at.Node, problems: d.problems}
}

// Report adds the document's problems to diags.
func (d *Document) Report(diags *diag.Collector) { diags.Add(d.problems...) }

// HasErrors reports whether the file could not be parsed.
func (d *Document) HasErrors() bool { return diag.HasErrors(d.problems) }

// NotRead returns the error for a file that another file names at span.
func NotRead(span source.Span, err error) *diag.Diagnostic {
	return diag.Errorf(diag.FileNotRead, span, "%v", err)
}

// lines yields the lines that are neither blank nor comments, without the space around them.
func lines(file *source.File) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		for start := 0; start < len(file.Text); {
			length := strings.IndexAny(file.Text[start:], "\r\n")
			if length < 0 {
				length = len(file.Text) - start
			}
			line := trim(file.Span(start, start+length))
			if text := line.Text(); text != "" && text[0] != '#' && !yield(line) {
				return
			}
			start += length + 1
		}
	}
}

func trim(span source.Span) source.Span {
	span.Start = span.End - uint32(len(strings.TrimLeft(span.Text(), blanks)))
	span.End = span.Start + uint32(len(strings.TrimRight(span.Text(), blanks)))
	return span
}

// LooksLikeOne reports whether a text has a key that is typical of a parameter file. It does not parse the text.
func LooksLikeOne(text string) bool {
	has := func(key string) bool { return strings.Contains(text, key) }
	// A state machine and a document of Systems Manager have Parameters too.
	return slices.ContainsFunc([]string{"ParameterKey", "parameter_overrides", "template-file-path"}, has) ||
		has(`"Parameters"`) && !has(`"StartAt"`) && !has(`"schemaVersion"`)
}
