package validate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// CloudFormation's quotas on one template.
const (
	mostResources = 500
	mostEntries   = 200 // of outputs, parameters and mappings, and of the attributes of a mapping
	mostBytes     = 1_000_000
	mostDynamic   = 60
	longestID     = 255
)

// checkQuotas reports what is past a quota, and warns of what is within a tenth of one.
func (s *stack) checkQuotas() {
	s.checkCount("Resources", mostResources, "Template format error: Number of resources, %d, is greater than maximum allowed, %d")
	s.checkCount("Outputs", mostEntries, "Template format error: Outputs count %d is greater than max allowed %d")
	s.checkCount("Parameters", mostEntries, "")
	s.checkCount("Mappings", mostEntries, "")
	for mapping := range entries(s.Template, "Mappings") {
		if d := quota(mapping.Key.Span(), len(mapping.Node.Members()), mostEntries, "this mapping has %s attributes"); d != nil {
			s.report(d.At(mapping))
		}
	}
	resources := section(s.Template, "Resources")
	if d := quota(resources.Key.Span(), len(s.dynamic), mostDynamic, "the template has %s different dynamic references"); d != nil {
		blameLoop(d, s.dynamicLoops, func(loop *tree.Iteration) (*tree.Iteration, int) { return loop, 1 }, "")
		s.report(d.At(resources))
	}
	s.checkSize(resources)
}

// checkCount checks how many entries a section has. CloudFormation's message, if known, is a format for the count and the quota.
func (s *stack) checkCount(name string, most int, aws string) {
	at := section(s.Template, name)
	entries := at.Node.Members()
	d := quota(at.Key.Span(), len(entries), most, "the template has %s "+strings.ToLower(name))
	if d == nil {
		return
	}
	if len(entries) > most && aws != "" {
		d.AWSf(aws, len(entries), most)
	}
	blameLoop(d, entries, func(m tree.Member) (*tree.Iteration, int) { return m.Key.Origin().Loop, 1 }, "")
	s.report(d.At(at))
}

// quota returns a diagnostic if amount is past or near most. The format has one %s, for the amount.
func quota(at source.Span, amount, most int, format string) *diag.Diagnostic {
	switch has := fmt.Sprintf(format, grouped(amount)); {
	case amount > most:
		return diag.Errorf(codeQuota, at, "%s, and the quota is %s", has, grouped(most))
	case amount*10 >= most*9:
		return diag.Warningf(codeQuota, at, "%s, which is %d%% of the quota of %s", has, amount*100/most, grouped(most))
	}
	return nil
}

func (s *stack) checkSize(resources tree.Cursor) {
	size, format := len(s.document.File.Text), "the template has %s bytes"
	if s.document.Downloaded {
		size = 0
	}
	// Node.Size is more than the compact form but for escapes, so most templates need not be written out.
	isProcessed := s.Transformed || s.document.Root.HasMacro() || s.document.Root.Get("Transform") != nil
	if (isProcessed || s.document.Downloaded) && s.Processed.Size() > mostBytes/2 {
		if processed := compactSize(s.Processed); processed > size {
			size, format = processed, "the processed template has %s bytes as compact JSON"
		}
	}
	d := quota(resources.Key.Span(), size, mostBytes, format)
	if d == nil {
		return
	}
	if size > mostBytes {
		d.AWSf("Template may not exceed 1000000 bytes in size.")
	}
	blameLoop(d, resources.Node.Members(), func(m tree.Member) (*tree.Iteration, int) {
		return m.Key.Origin().Loop, len(m.Name()) + compactSize(m.Value)
	}, " bytes")
	s.report(d)
}

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}

func compactSize(n *tree.Node) int {
	var size byteCounter
	_ = syntax.Write(&size, n, syntax.Layout{Format: syntax.JSON, Compact: true}) // counting cannot fail
	return int(size) - len("\n")
}

// blameLoop names the outermost loop that contributes most to a total. Of each part, weigh gives its iteration and its share.
func blameLoop[Part any](d *diag.Diagnostic, parts []Part, weigh func(Part) (*tree.Iteration, int), unit string) {
	shares := map[*tree.Node]int{}
	var largest *tree.Node
	for _, part := range parts {
		iteration, share := weigh(part)
		if chain := iteration.Chain(); len(chain) > 0 {
			loop := chain[0].Key
			shares[loop] += share
			if shares[loop] > shares[largest] {
				largest = loop
			}
		}
	}
	if largest != nil {
		d.See(largest.Span(), "%s makes the most: %s%s", largest.Text(), grouped(shares[largest]), unit)
	}
}

// grouped writes a number with commas between its thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
