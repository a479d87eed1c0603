package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cfnx/cfnx/internal/awserror"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/params"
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

	// Kept is for what the commands work out about the template. It lasts only as long as the document does.
	Kept memo.Map[any, any]

	// body is Root without its Transform section.
	body *tree.Node
	// isClean says that the checks of the body as it is written have run, and have found nothing.
	isClean atomic.Bool
	// bound are the parameters of its latest expansion, most of which the next one can share.
	bound atomic.Pointer[params.Set]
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
	body := templateBody(root)
	root = cmp.Or(body, root)
	if body.Kind() == tree.String {
		// Positions are those within the template's own text, which the file holds as one string.
		inner := source.NewFile(file.Name+"#TemplateBody", strings.TrimPrefix(body.Text(), "\ufeff"))
		inner.Path = file.Path
		root = syntax.Read(inner, syntax.Template, diags)
	}
	if root == nil {
		return nil
	}
	if problem := checkIsTemplate(root); problem != nil {
		diags.Add(problem)
		return nil
	}
	file = root.Span().File
	d := &Document{File: file, Root: root, Format: syntax.Detect(file.Text), Downloaded: body != nil}
	d.body = root.With("Transform", nil)
	return d
}

// templateBody returns the template within what the AWS CLI printed, or nil if root is not such output.
func templateBody(root *tree.Node) *tree.Node {
	if root.Kind() == tree.String && strings.HasPrefix(root.Span().Text(), `"`) { // --query TemplateBody
		return root
	}
	if root.Get("Resources") != nil {
		return nil
	}
	return cmp.Or(root.Get("StackSet"), root).Get("TemplateBody")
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
	failure, _ := awserror.InReply(root)
	switch near := diag.Closest("Resources", root.Keys()); {
	case failure != "":
		return d.Rewordf("%s", failedCall+failure)
	case root.Kind() != tree.Map:
		return d.Rewordf("this is not a CloudFormation template: it is %s, not a map of sections", root.Kind()).
			AWS(diag.AWSStructure)
	case root.Get("apiVersion") != nil && root.Get("kind") != nil:
		return d.Rewordf("this is a Kubernetes manifest, not a CloudFormation template")
	case near != "":
		return d.Helpf("is %s a misspelling of it?", diag.Quote(near))
	}
	return d
}
