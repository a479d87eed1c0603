package scan

import (
	"slices"
	"sort"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A suppression is a comment that tells a scanner to leave something alone.
type suppression struct {
	// line is where it is written, and text is what follows its #.
	line source.Span
	text string
	// isForResource says that it counts anywhere within a resource. Otherwise it counts for the key under it.
	isForResource bool
	// next is the offset of the next line that is no suppression, or of its own line if that has a key too.
	next uint32
}

var (
	resourceMarkers = []string{"checkov:skip", "bridgecrew:skip", "cortex:skip"}
	keyMarkers      = []string{"trivy:", "tfsec:", "kics-scan", "nosem"}
)

// A commentIndex has the suppressions of each file, in order.
type commentIndex struct {
	files memo.Map[*source.File, []suppression]
}

func (c *commentIndex) of(file *source.File) []suppression {
	if file == nil {
		return nil
	}
	found, _ := c.files.Get(file, func() ([]suppression, error) { return suppressionsIn(file), nil })
	return found
}

func suppressionsIn(file *source.File) (found []suppression) {
	start, settled := 0, 0
	for line := range strings.Lines(file.Text) {
		code, comment, _ := strings.Cut(line, "#")
		before := len(found)
		for comment != "" {
			text := strings.TrimSpace(comment)
			isForResource := lists.HasAnyPrefix(text, resourceMarkers...)
			if _, comment, _ = strings.Cut(comment, "#"); isForResource || lists.HasAnyPrefix(text, keyMarkers...) {
				at := file.Span(start, start+len(line))
				found = append(found, suppression{at, text, isForResource, uint32(len(file.Text))})
				break
			}
		}
		if len(found) == before || strings.Trim(code, " \t\r\n-") != "" {
			for ; settled < len(found); settled++ {
				found[settled].next = uint32(start)
			}
		}
		start += len(line)
	}
	return found
}

// over returns the suppressions that are written over a key, or after it on its line.
func (c *commentIndex) over(key *tree.Node) (found []suppression) {
	all := c.of(key.Span().File)
	if len(all) == 0 {
		return nil
	}
	line := key.Span().WholeLine().Start
	at := sort.Search(len(all), func(i int) bool { return all[i].next >= line })
	for ; at < len(all) && all[at].next == line; at++ {
		found = append(found, all[at])
	}
	return found
}

// within returns the suppressions from the line of a key to the last line of its value.
func (c *commentIndex) within(entry tree.Member) []suppression {
	all := c.from(entry.Key)
	return all[:sort.Search(len(all), func(i int) bool { return all[i].line.Start >= entry.Value.Span().End })]
}

// under returns the suppressions on the lines that follow a key, before any other text.
func (c *commentIndex) under(key *tree.Node) []suppression {
	all, end := c.from(key), key.Span().WholeLine().End
	return all[:sort.Search(len(all), func(i int) bool {
		return all[i].line.Start > end && !isOnlyComments(key.Span().File.Text[end:all[i].line.Start])
	})]
}

// from returns the suppressions on the line of a key and after it.
func (c *commentIndex) from(key *tree.Node) []suppression {
	all := c.of(key.Span().File)
	return all[sort.Search(len(all), func(i int) bool { return all[i].line.End > key.Span().Start }):]
}

func isOnlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

// placeIn returns the Comment of the layout that puts each suppression where its scanner reads it.
// One that is written on a loop goes to every resource that the loop makes.
func (c *commentIndex) placeIn(template *tree.Node) func(key, outerKey *tree.Node) []string {
	resources := template.Member("Resources")
	placed := map[[2]*tree.Node][]string{}
	for _, resource := range resources.Value.Members() {
		var ofLoops []suppression
		for _, it := range resource.Key.Origin().Loop.Chain() {
			ofLoops = slices.Concat(ofLoops, c.over(it.Key), c.under(it.Key))
		}
		// A comment directly under the logical id would hide the one over it from Trivy.
		inside, outside := [2]*tree.Node{nil, resource.Key}, [2]*tree.Node{resource.Key, resources.Key}
		if members := resource.Value.Members(); len(members) > 0 {
			inside[0] = members[len(members)-1].Key
		}
		placed[inside] = texts(slices.Concat(ofLoops, c.within(resource)), true)
		placed[outside] = texts(ofLoops, false)
	}
	return func(key, outerKey *tree.Node) []string {
		return slices.Concat(placed[[2]*tree.Node{key, outerKey}], texts(c.over(key), false))
	}
}

func texts(all []suppression, forResource bool) (found []string) {
	for _, s := range all {
		if s.isForResource == forResource && !slices.Contains(found, s.text) {
			found = append(found, s.text)
		}
	}
	return found
}
