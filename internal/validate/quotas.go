package validate

import (
	"fmt"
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
)

// checkQuotas reports what is past a quota, and warns of what is within a tenth of one.
func (s *stack) checkQuotas() {
	s.checkCount("Resources", mostResources, diag.AWSTooManyResources)
	s.checkCount("Outputs", mostEntries, diag.AWSTooManyOutputs)
	s.checkCount("Parameters", mostEntries, "")
	s.checkCount("Mappings", mostEntries, "")
	for mapping := range entries(s.Template, "Mappings") {
		if d := quota(mapping.Key.Span(), len(mapping.Node.Members()), mostEntries, "this mapping has %s attributes"); d != nil {
			s.report(d.At(mapping))
		}
	}
	resources := section(s.Template, "Resources")
	if d := quota(resources.Key.Span(), len(s.dynamic), mostDynamic, "the template has %s different dynamic references"); d != nil {
		d = blameLoop(d, s.dynamicLoops, func(loop *tree.Iteration) (*tree.Iteration, int) { return loop, 1 }, "")
		s.report(d.At(resources))
	}
	s.checkSize(resources)
}

// checkCount checks how many entries a section has. CloudFormation's message, if known, takes the count and the quota.
func (s *stack) checkCount(name string, most int, aws diag.AWSText) {
	at := section(s.Template, name)
	entries := at.Node.Members()
	d := quota(at.Key.Span(), len(entries), most, "the template has %s "+strings.ToLower(name))
	if d == nil {
		return
	}
	if len(entries) > most && aws != "" {
		d = d.AWS(aws, len(entries), most)
	}
	d = blameLoop(d, entries, func(m tree.Member) (*tree.Iteration, int) { return m.Key.Origin().Loop, 1 }, "")
	s.report(d.At(at))
}

// quota returns a diagnostic if amount is past or near most. The format has one %s, for the amount.
func quota(at source.Span, amount, most int, format string) *diag.Diagnostic {
	switch has := fmt.Sprintf(format, diag.Number(amount)); {
	case amount > most:
		return diag.Errorf(diag.Quota, at, "%s, and the quota is %s", has, diag.Number(most))
	case amount*10 >= most*9:
		return diag.Warningf(diag.Quota, at, "%s, which is %d%% of the quota of %s", has, amount*100/most, diag.Number(most))
	}
	return nil
}

func (s *stack) checkSize(resources tree.Cursor) {
	size, format := len(s.Document.File.Text), "the template has %s bytes"
	if s.Document.Downloaded {
		size = 0
	}
	// Node.Size is more than the compact form but for escapes, so most templates need not be written out.
	isProcessed := s.Transformed || s.Document.Root.HasMacro() || s.Document.Root.Get("Transform") != nil
	if (isProcessed || s.Document.Downloaded) && s.Processed.Size() > mostBytes/2 {
		if processed := compactSize(s.Processed); processed > size {
			size, format = processed, "the processed template has %s bytes as compact JSON"
		}
	}
	d := quota(resources.Key.Span(), size, mostBytes, format)
	if d == nil {
		return
	}
	if size > mostBytes {
		d = d.AWS(diag.AWSTooLarge)
	}
	d = blameLoop(d, resources.Node.Members(), func(m tree.Member) (*tree.Iteration, int) {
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
func blameLoop[Part any](d *diag.Diagnostic, parts []Part, weigh func(Part) (*tree.Iteration, int), unit string) *diag.Diagnostic {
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
	if largest == nil {
		return d
	}
	return d.See(largest.Span(), "%s makes the most: %s%s", largest.Text(), diag.Number(shares[largest]), unit)
}
