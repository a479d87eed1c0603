package inspect

import (
	"context"
	"slices"

	"github.com/cfnx/cfnx/internal/link"
	"github.com/cfnx/cfnx/internal/tree"
)

// imports returns the links between stacks as mentions, if a way leads into an import or an output.
func (f *File) imports(ctx context.Context, way []tree.Cursor) (found []mention) {
	path := way[len(way)-1].Path
	isImport := path.HasKey("Fn::ImportValue", "Fn::GetStackOutput") ||
		way[len(way)-1].Node.Get("Fn::ImportValue") != nil
	isOutput := len(path) > 1 && path[0].Key == "Outputs" && (len(withoutLoops(path)) == 2 || path.HasKey("Export"))
	if !isImport && !isOutput {
		return nil
	}
	stacks := link.ExpandAll(ctx, f.Graph, "")
	var links []link.Link
	if isImport {
		links = link.FindExporters(ctx, f.Graph.Snapshot, stacks...)
	} else {
		for _, importers := range link.FindImporters(ctx, f.Graph.Snapshot, stacks...).Of {
			links = append(links, importers...)
		}
	}
	for _, l := range links {
		for _, offer := range slices.Concat(l.Offers, l.Alternatives) {
			found = append(found, mention{l.Span, offer.Span})
		}
	}
	return found
}
