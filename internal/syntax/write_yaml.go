package syntax

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// flowWidth is the most characters that a function's arguments take on one line.
	flowWidth = 72
	// maxImplicitKey is a little under the length at which readers stop looking for a key's colon.
	maxImplicitKey = 1000
	// A section is written in halves if it has minInHalves entries. The second half waits in memory,
	// so maxInHalves bounds its text, with the indentation.
	minInHalves, maxInHalves = 400, 64 << 20
)

type yamlWriter struct {
	output
	layout   Layout
	outerKey *tree.Node
	// inConditions is set within the Conditions section, where !Condition is a function.
	inConditions bool
	// keepsBlankLines is set after a block to which a following blank line would belong.
	keepsBlankLines bool
}

// block writes the entries of a list or map, starting on the current line.
func (w *yamlWriter) block(n *tree.Node, indent int) {
	for i, item := range n.Items() {
		if i > 0 {
			w.newLine(indent)
		}
		w.put("-")
		w.value(item, indent, true)
	}
	isLargeSection := indent == 2 && len(n.Members()) >= minInHalves && n.Size() < maxInHalves/n.Depth()
	if isLargeSection && w.layout.Comment == nil {
		w.membersInHalves(n.Members(), indent)
	} else {
		w.members(n.Members(), indent)
	}
}

// membersInHalves is members on two processors.
func (w *yamlWriter) membersInHalves(members []tree.Member, indent int) {
	var text bytes.Buffer
	half, second := len(members)/2, &yamlWriter{output: output{to: &text}, layout: w.layout}
	second.inConditions = w.inConditions
	var writing sync.WaitGroup
	writing.Go(func() {
		second.members(members[half:], indent)
		second.flush()
	})
	w.members(members[:half], indent)
	w.between(members[half-1], members[half], indent)
	w.flush()
	writing.Wait()
	w.buffer, w.keepsBlankLines = text.Bytes(), second.keepsBlankLines
}

// between ends one member, and indents the next.
func (w *yamlWriter) between(previous, next tree.Member, indent int) {
	if w.setsApart(previous.Value, next.Value, indent) {
		w.put("\n")
	}
	w.newLine(indent)
}

func (w *yamlWriter) members(members []tree.Member, indent int) {
	outerKey := w.outerKey
	for i, member := range members {
		if indent == 0 {
			w.inConditions = member.Name() == "Conditions"
		}
		if i > 0 {
			w.between(members[i-1], member, indent)
		}
		if w.layout.Comment != nil {
			for _, comment := range w.layout.Comment(member.Key, outerKey) {
				w.put("# " + strings.Map(printableOrMark, diag.Printable(comment)))
				w.newLine(indent)
			}
		}
		w.key(member.Name(), indent)
		w.outerKey = member.Key
		w.value(member.Value, indent, false)
	}
	w.outerKey = outerKey
}

func printableOrMark(r rune) rune {
	if isPrintable(string(r), "") {
		return r
	}
	return '?'
}

// setsApart reports whether a blank line goes between two members: sections, and the entries of one.
func (w *yamlWriter) setsApart(previous, next *tree.Node, indent int) bool {
	isEntry := indent == 0 || indent == 2 && !w.inConditions
	return isEntry && !w.layout.Compact && !w.keepsBlankLines && (previous.IsData() || next.IsData())
}

func (w *yamlWriter) key(name string, indent int) {
	start := len(w.buffer)
	w.buffer = appendYAMLString(w.buffer, name, false)
	if len(w.buffer)-start > maxImplicitKey {
		w.buffer = appendYAMLString(append(w.buffer[:start], "? "...), name, false)
		w.newLine(indent)
	}
	w.put(":")
}

// value writes what follows a key's colon or an item's dash, which is at the given indent.
func (w *yamlWriter) value(n *tree.Node, indent int, afterDash bool) {
	w.keepsBlankLines = false
	tag, argument := w.shortForm(n)
	if tag != "" {
		w.put(" !")
		w.put(tag)
		n, afterDash = argument, false
	}
	switch {
	case n.Kind() == tree.String && isBlock(n.Text()):
		w.literal(n.Text(), indent+2)
	case n.Len() == 0:
		w.put(" ")
		w.scalar(n, false)
	case tag != "" && w.flowIfShort(tag, n):
	case afterDash:
		w.put(" ")
		w.block(n, indent+2)
	default:
		w.newLine(indent + 2)
		w.block(n, indent+2)
	}
}

// shortForm returns the tag with which a node can be written, and what follows the tag.
func (w *yamlWriter) shortForm(n *tree.Node) (tag string, argument *tree.Node) {
	name, argument := n.Function()
	if w.inConditions && n.Len() == 1 && n.Get("Condition") != nil {
		name, argument = "Condition", n.Get("Condition")
	}
	switch kind := argument.Kind(); {
	case kind != tree.String && kind != tree.List: // a tag makes any scalar a string, and a node takes only one tag
	case name == "Fn::GetAtt" && kind != tree.List: // a tag would turn the string into a list
	case name == "Condition" || lang.Named(name).Has(lang.ShortTag):
		return strings.TrimPrefix(name, "Fn::"), argument
	}
	return "", nil
}

// flowIfShort writes a function's arguments on the current line if they read well there.
func (w *yamlWriter) flowIfShort(tag string, arguments *tree.Node) bool {
	start := len(w.buffer)
	w.put(" ")
	if w.dotted(tag, arguments, false) || w.flow(arguments, start+flowWidth) {
		return true
	}
	w.buffer = w.buffer[:start]
	return false
}

// dotted writes the arguments of a GetAtt as Resource.Attribute, if they read back the same.
func (w *yamlWriter) dotted(tag string, arguments *tree.Node, inFlow bool) bool {
	parts := arguments.Items()
	if tag != "GetAtt" || len(parts) != 2 || parts[0].Kind() != tree.String || parts[1].Kind() != tree.String ||
		strings.Contains(parts[0].Text(), ".") {
		return false
	}
	w.buffer = appendYAMLString(w.buffer, parts[0].Text()+"."+parts[1].Text(), inFlow)
	return true
}

// flow writes a node in flow style. It gives up at a map, at a script, or past the given end.
func (w *yamlWriter) flow(n *tree.Node, end int) bool {
	if tag, argument := w.shortForm(n); tag != "" {
		w.put("!" + tag + " ")
		n = argument
		if w.dotted(tag, n, true) {
			return len(w.buffer) <= end
		}
	}
	switch {
	case len(n.Members()) > 0 || len(n.Text()) > flowWidth || isBlock(n.Text()):
		return false
	case n.Len() == 0:
		w.scalar(n, true)
	default:
		separator := "["
		for _, item := range n.Items() {
			w.put(separator)
			if !w.flow(item, end) {
				return false
			}
			separator = ", "
		}
		w.put("]")
	}
	return len(w.buffer) <= end
}

// scalar writes a scalar, or an empty list or map.
func (w *yamlWriter) scalar(n *tree.Node, inFlow bool) {
	switch n.Kind() {
	case tree.String:
		w.buffer = appendYAMLString(w.buffer, n.Text(), inFlow)
	case tree.Number:
		w.put(yamlNumber(n.Text()))
	case tree.List:
		w.put("[]")
	case tree.Map:
		w.put("{}")
	default:
		w.put(cmp.Or(n.Text(), "null"))
	}
}

// yamlNumber adds a point and a sign to a number with an exponent. Without them, YAML 1.1 reads a string.
func yamlNumber(digits string) string {
	at := strings.IndexAny(digits, "eE")
	if at < 0 {
		return digits
	}
	mantissa, exponent := digits[:at], digits[at+1:]
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if isDigits(exponent) {
		exponent = "+" + exponent
	}
	return mantissa + digits[at:at+1] + exponent
}

func (w *yamlWriter) literal(text string, indent int) {
	w.put(" |")
	if isBlank(text[0]) {
		w.put("2") // the first line cannot show the indentation
	}
	text, endsInBreak := strings.CutSuffix(text, "\n")
	w.keepsBlankLines = endsInBreak && strings.HasSuffix(text, "\n")
	if w.keepsBlankLines {
		w.put("+")
	} else if !endsInBreak {
		w.put("-")
	}
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			w.put("\n")
		} else {
			w.newLine(indent)
			w.put(line)
		}
	}
}
