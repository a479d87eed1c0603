package sourcecheck

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// ReportMissingTransform reports a template that needs the transform and does not declare it. A function of the
// transform is an error. A computed argument is a warning, because CloudFormation itself accepts more over time.
func ReportMissingTransform(template *tree.Node, advice string, diags *diag.Collector) {
	found := lang.UsesOfTransform(template)
	if len(found) == 0 {
		return
	}
	firstError := slices.IndexFunc(found, func(x lang.Use) bool { return !x.OnlyByPlace })
	x := found[max(firstError, 0)]
	d := diag.Errorf(diag.TransformMissing, x.At.Span(),
		"%s needs the AWS::LanguageExtensions transform, which the template does not declare", x.What)
	switch {
	case x.OnlyByPlace:
		d = d.AsWarning()
	case !tree.IsLoop(x.Key.Text()):
		d = d.AWS(diag.AWSUnsupportedFunction, x.What)
	case len(x.Path) == 2 && x.Path[0].Key == "Resources":
		d = d.AWS(diag.AWSResourceMalformed, x.Key.Text())
	}
	if others := len(found) - 1; others == 1 {
		d = d.Detail("note", "so does 1 other place")
	} else if others > 1 {
		d = d.Detail("note", "so do "+diag.Count(others, "other place"))
	}
	diags.Add(d.At(x.Cursor).Helpf("%s", advice))
}

// reportMisplacedExtensions reports the transform's functions in the sections that it does not process.
func reportMisplacedExtensions(template *tree.Node, diags *diag.Collector) {
	others := tree.Rewrite(template, func(section tree.Step, entries *tree.Node) *tree.Node {
		if lang.SectionNamed(section.Key).Folded {
			return nil
		}
		return entries
	})
	for _, x := range lang.UsesOfTransform(others) {
		section := x.Path[0].Key
		d := diag.Errorf(diag.FunctionMisplaced, x.At.Span(),
			"%s works only within Conditions, Resources and Outputs", x.What)
		switch {
		case x.OnlyByPlace:
			continue
		case !tree.IsLoop(x.Key.Text()):
			d = d.AsWarning().Rewordf("%s, so it stays as it is in %s", d.Message(), section)
		case section == "Mappings":
			d = d.AWS(diag.AWSParseError)
		case section == "Parameters" && len(x.Path) == 2:
			d = d.AWS(diag.AWSNameNotAlphanumeric, "Parameter", x.Key.Text())
		}
		diags.Add(d)
	}
}
