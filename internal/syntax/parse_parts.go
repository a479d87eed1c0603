package syntax

import (
	"io"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/cfnx/cfnx/internal/tree"
)

// minPartSize is the least text that is worth giving to another processor.
const minPartSize = 6 << 10

// A cut is a line that seems to start an entry of a section. It ends one part of the text and also starts the next.
type cut struct{ start, end int }

// parseInParts parses a document in up to count parts at once. It returns the node that the whole text gives, or nil
// if it cannot be sure of that. An error, or an alias of an anchor in another part, is left for a parse of the whole.
func parseInParts(text string, count int) *yaml.Node {
	cuts := findCuts(text, count)
	if cuts == nil || strings.Contains(text, "%TAG") { // a directive holds for all the parts
		return nil
	}
	cuts = append(cuts, cut{end: len(text)})
	parts := make([]*yaml.Node, len(cuts))
	var parsers sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		parsers.Go(func() {
			start := cuts[i-1].start
			section := "_:" + strings.Repeat("\n", strings.Count(text[:start], "\n")) // so that the lines stay in place
			parts[i] = parsePart(io.MultiReader(strings.NewReader(section), strings.NewReader(text[start:cuts[i].end])))
		})
	}
	root := parsePart(strings.NewReader(text[:cuts[0].end]))
	parsers.Wait()
	for _, part := range parts[1:] {
		if !appendPart(root, part) {
			return nil
		}
	}
	return root
}

// findCuts looks for lines that are only a key, and are indented like the first resource.
func findCuts(text string, count int) (cuts []cut) {
	if count < 2 {
		return nil
	}
	at, indentation := 0, indentationOfResources(text)
	for line := range strings.Lines(text) {
		if len(cuts)+1 == count || indentation == "" {
			break
		}
		if at*count >= len(text)*(len(cuts)+1) {
			rest, isIndented := strings.CutPrefix(line, indentation)
			key, isKey := strings.CutSuffix(strings.TrimRight(rest, blanks), ":")
			if isIndented && isKey && tree.IsAlphanumeric(key) {
				cuts = append(cuts, cut{at, at + len(line)})
			}
		}
		at += len(line)
	}
	return cuts
}

func indentationOfResources(text string) string {
	_, section, _ := strings.Cut(text, "\nResources:")
	before := section[:(&locator{text: section}).skip(0, "")]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func parsePart(text io.Reader) *yaml.Node {
	if documents, _ := decodeAll(text); len(documents) == 1 && isBlockMap(documents[0]) {
		return documents[0]
	}
	return nil
}

func isBlockMap(n *yaml.Node) bool { return n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle == 0 }

// appendPart adds a part to those before it, if both read the line that they share as the same key of a section.
func appendPart(root, part *yaml.Node) bool {
	if root == nil || part == nil {
		return false
	}
	name, section, rest := root.Content[len(root.Content)-2], root.Content[len(root.Content)-1], part.Content[1]
	if name.Column != 1 || !isBlockMap(section) || !isBlockMap(rest) {
		return false
	}
	last := len(section.Content) - 2
	if a, b := section.Content[last], rest.Content[0]; a.Line != b.Line || a.Column != b.Column || a.Value != b.Value {
		return false
	}
	section.Content = slices.Concat(section.Content[:last], rest.Content)
	root.Content = append(root.Content, part.Content[2:]...)
	return true
}
