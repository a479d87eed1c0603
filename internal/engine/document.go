package engine

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/awserror"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Document is a template as it was read. One Document may be expanded many times, at once.
type Document struct {
	File   *source.File
	Root   *tree.Node
	Format syntax.Format
	// Downloaded is set for the output of get-template, which has "?" for each character outside ASCII.
	Downloaded bool
}

// Load reads a template, or the output of `aws cloudformation get-template`. It returns nil after an error.
func Load(file *source.File, diags *diag.Collector) *Document {
	// This comes first, since the AWS CLI's messages are not all valid YAML.
	firstLine, _, _ := strings.Cut(strings.TrimSpace(file.Text), "\n")
	if text := awserror.InText(strings.TrimSpace(firstLine)); text != "" {
		diags.Add(notTemplate(file.Span(0, 0), failedCall+text))
		return nil
	}
	root := syntax.Read(file, syntax.Template, diags)
	if root == nil {
		return nil
	}
	document := &Document{File: file, Root: root, Format: syntax.Detect(file.Text)}
	if body := templateBody(root); body != nil {
		document.Root, document.Downloaded = body, true
		if body.Kind() == tree.String {
			// Positions are those within the template's own text, which the file holds as one string.
			document.File = source.NewFile(file.Name+"#TemplateBody", strings.TrimPrefix(body.Text(), "\ufeff"))
			document.File.Path, document.Format = file.Path, syntax.Detect(document.File.Text)
			document.Root = syntax.Read(document.File, syntax.Template, diags)
			if document.Root == nil {
				return nil
			}
		}
	}
	if problem := checkIsTemplate(document.Root); problem != nil {
		diags.Add(problem)
		return nil
	}
	document.File = document.Root.Span().File
	return document
}

// templateBody returns the template within what the AWS CLI printed, or nil if root is no such thing.
func templateBody(root *tree.Node) *tree.Node {
	if root.Kind() == tree.String && strings.HasPrefix(root.Span().Text(), `"`) { // --query TemplateBody
		return root
	}
	if root.Get("Resources") != nil {
		return nil
	}
	if set := root.Get("StackSet"); set != nil {
		root = set
	}
	return root.Get("TemplateBody")
}

const failedCall = "this is an error from AWS, not a template: "

func notTemplate(at source.Span, message string) *diag.Diagnostic {
	at.End = at.Start
	return diag.Errorf(diag.NotATemplate, at, "%s", message).WithoutExcerpt() // it may be any file, with any secret
}

func checkIsTemplate(root *tree.Node) *diag.Diagnostic {
	isSection := func(m tree.Member) bool { return lang.IsSection(m.Name()) || m.Name() == tree.MacroKey }
	if slices.ContainsFunc(root.Members(), isSection) {
		return nil
	}
	d := notTemplate(root.Span(), "this is not a CloudFormation template: it has no Resources section")
	switch failure, _ := awserror.InReply(root); {
	case failure != "":
		d = d.Rewordf("%s", failedCall+failure)
	case root.Kind() != tree.Map:
		d = d.Rewordf("%s", "this is not a CloudFormation template: it is "+root.Kind().String()+", not a map of sections")
		d = d.AWS(diag.AWSStructure)
	case root.Get("apiVersion") != nil && root.Get("kind") != nil:
		d = d.Rewordf("%s", "this is a Kubernetes manifest, not a CloudFormation template")
	default:
		if near := diag.Closest("Resources", root.Keys()); near != "" {
			d = d.Helpf("is %s a misspelling of it?", diag.Quote(near))
		}
	}
	return d
}
