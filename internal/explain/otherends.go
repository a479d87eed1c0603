package explain

import (
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/link"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// otherEnds finds, among all the templates of the project, the other end of an export or an import in a message.
// It reads them only when it is asked.
type otherEnds struct {
	importers func() map[string][]link.Link
	exporters func() map[string]link.Link
}

func (s *search) otherEndsOf(reports []report) otherEnds {
	snapshot := s.top.Deployment.Snapshot()
	// The template may no longer have the name, or may compute it. So a stack that has just the names stands for it.
	stackWith := func(path string, output func(name *tree.Node) *tree.Node) *link.Stack {
		var outputs tree.Builder
		for _, r := range reports {
			if name := tree.NewString(r.gap("value"), tree.Origin{}); name.Text() != "" {
				outputs.Set(tree.Member{Key: name, Value: output(name)})
			}
		}
		template := mapOf("Outputs", outputs.Map(tree.Origin{}))
		d := *s.top.Deployment
		d.Source = snapshot.TemplateOf(path, source.NewFile(path, syntax.CompactJSON(template)))
		return link.Read(s.ctx, &deploy.Expansion{Deployment: &d, Result: &engine.Result{Template: template}})
	}
	importers := func() map[string][]link.Link {
		exporter := stackWith(s.top.Deployment.Source.File.Path, func(name *tree.Node) *tree.Node {
			return mapOf("Export", mapOf("Name", name))
		})
		byName := map[string][]link.Link{}
		for offer, links := range link.FindImporters(s.ctx, snapshot, exporter).Of {
			if offer.Stack == exporter && offer.Kind == link.Export {
				byName[offer.Name.Text] = links
			}
		}
		return byName
	}
	exporters := func() map[string]link.Link {
		importer := stackWith(pasteName, func(name *tree.Node) *tree.Node {
			return mapOf("Value", mapOf("Fn::ImportValue", name))
		})
		byName := map[string]link.Link{}
		for _, l := range link.FindExporters(s.ctx, snapshot, link.Read(s.ctx, s.top.Expansion), importer) {
			if l.Stack == importer {
				byName[l.Name.Text] = l
			}
		}
		return byName
	}
	return otherEnds{sync.OnceValue(importers), sync.OnceValue(exporters)}
}

func mapOf(key string, value *tree.Node) *tree.Node {
	return tree.NewFunction(key, value, tree.Origin{})
}

// addTo adds the places that import an export in use, or that export a name which is missing or taken.
func (ends otherEnds) addTo(d *diag.Diagnostic, m match) *diag.Diagnostic {
	seen := map[source.Span]bool{d.Span(): true}
	see := func(at link.Site, isProbable bool, verb string) {
		if isProbable {
			verb = "probably " + verb
		}
		if len(seen) <= maxSuspects && !isRepeat(seen, at.Span) {
			d = d.See(at.Span, "%s %s", at.Stack.Label(), verb)
		}
	}
	switch name := m.gap("value"); m.text {
	case diag.AWSExportNotUpdated, diag.AWSCannotUpdateExport, diag.AWSExportNotDeleted, diag.AWSCannotDeleteExport:
		links := ends.importers()[name]
		named := lists.Filter(links, func(l link.Link) bool { return l.Stack.Settings.StackName == m.gap("stack") })
		for _, l := range slices.Concat(named, links) {
			see(l.Site, !l.Name.IsKnown(), "imports it")
		}
	case diag.AWSNoExport, diag.AWSExportExists:
		l := ends.exporters()[name]
		for _, offer := range l.Offers {
			if offer.Span.FileName() != d.Span().FileName() {
				see(offer.Site, !offer.Name.IsKnown(), "exports it")
			}
		}
		if l.Meant != nil && m.text == diag.AWSNoExport {
			d = d.DidYouMean(l.Meant.Name.Text, l.Meant.Span)
		}
	}
	return d
}
