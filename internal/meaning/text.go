package meaning

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

// A Line is one line of a text, with the mark of a unified diff: ' ', '-' or '+'.
type Line struct {
	Mark byte
	Text string
}

// expressions compares two scalars or functions.
func (w *walker) expressions(before, after *tree.Node) {
	if old, current := Decoded(before), Decoded(after); old != nil && current != nil {
		w.encoded(old, current)
		return
	}
	old, current := w.expression(before), w.expression(after)
	if old.function() != nil && current.function() != nil {
		w.functions(old.function(), current.function())
		return
	}
	escape := old.isOpen() || current.isOpen()
	oldText, newText := old.text(escape), current.text(escape)
	if w.sameText(oldText, newText) {
		return
	}
	if was := w.parseJSON(old, escape, before.Origin()); was != nil {
		if now := w.parseJSON(current, escape, after.Origin()); now != nil {
			count := len(w.found)
			w.documents(was, now)
			if len(w.found) == count {
				d := w.report(before, after)
				d.OnlyLayout = !w.within
				// The layout that Fn::ToJsonString gives at deployment is not known.
				d.Uncertain = true
			}
			return
		}
	}
	d := w.report(before, after)
	if isMultiline(oldText) && old.function() == nil || isMultiline(newText) && current.function() == nil {
		d.Lines = w.lines(oldText, newText)
		if at := slices.IndexFunc(d.Lines, func(l Line) bool { return l.Mark == '+' }); at >= 0 {
			d.narrow(d.Lines[at].Text)
		}
	}
}

func isMultiline(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

// narrow moves a difference within a long string to the line that has the given text, if only one does.
func (d *Difference) narrow(text string) {
	if d.Span.File != nil && strings.Count(d.Span.Text(), text) == 1 {
		d.Span = d.Span.Narrow(text)
	}
}

func (w *walker) documents(before, after *tree.Node) {
	const maxNarrowed = 100 // each takes a search of the whole text
	outside, count := w.position, len(w.found)
	w.within, w.typed, w.inJSON = true, true, true
	w.compare(before, after)
	w.position = outside
	for i := count; i < min(len(w.found), count+maxNarrowed); i++ {
		if d := &w.found[i]; d.After.IsScalar() {
			d.narrow(d.After.Text())
		}
	}
}

// encoded compares the decoded forms of two Base64 values.
func (w *walker) encoded(before, after *tree.Node) {
	count := len(w.found)
	w.compare(before, after)
	if len(w.found) == count+1 && len(w.found[count].Path) == len(w.path) {
		d := &w.found[count]
		d.Before = tree.NewFunction("Fn::Base64", before, before.Origin())
		d.After = tree.NewFunction("Fn::Base64", after, after.Origin())
	}
}

// Decoded returns the argument of an Fn::Base64, or the text that one has been folded from, or nil.
func Decoded(n *tree.Node) *tree.Node {
	if function, argument := n.Function(); function == "Fn::Base64" {
		return argument
	}
	if n.Kind() != tree.String || n.Text() == "" || len(n.Text())%4 != 0 || strings.ContainsAny(n.Text(), "\r\n -:") {
		return nil
	}
	data, err := base64.StdEncoding.Strict().DecodeString(n.Text())
	text := string(data)
	isBinary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	if err != nil || !utf8.ValidString(text) || strings.ContainsFunc(text, isBinary) {
		return nil
	}
	// A short word can be Base64 by chance.
	const minLength = 16
	if len(n.Text()) < minLength && (n.Span().File == nil || !strings.Contains(n.Span().Text(), "Base64")) {
		return nil
	}
	return tree.NewString(text, n.Origin())
}

func (w *walker) lines(before, after string) (lines []Line) {
	before, oldEnds := strings.CutSuffix(before, "\n")
	after, newEnds := strings.CutSuffix(after, "\n")
	old, current := strings.Split(before, "\n"), strings.Split(after, "\n")
	pairs := align(lists.Map(old, w.asDownloaded), lists.Map(current, w.asDownloaded))
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return !w.sameText(old[p.before], current[p.after]) })
	walkPairs(pairs, len(old), len(current), func(i, j int) {
		switch {
		case j < 0:
			lines = append(lines, Line{'-', old[i]})
		case i < 0:
			lines = append(lines, Line{'+', current[j]})
		default:
			lines = append(lines, Line{' ', current[j]})
		}
	})
	const noLineBreak = `\ no line break at the end`
	switch {
	case oldEnds && !newEnds:
		return append(lines, Line{'+', noLineBreak})
	case newEnds && !oldEnds:
		return append(lines, Line{'-', noLineBreak})
	}
	return lines
}

// mayBeEqual reports whether two values that differ could come out the same, given the right inputs.
func (c *Comparer) mayBeEqual(before, after *tree.Node) bool {
	switch {
	case before != nil && after != nil && (isDynamic(before) || isDynamic(after)):
		return true
	case !before.IsFunction() && !after.IsFunction():
		return false
	case before == nil || after == nil:
		return logic.MayBeNoValue(before) || logic.MayBeNoValue(after)
	case !isExpression(before) || !isExpression(after):
		return true
	}
	old, current := c.expression(before), c.expression(after)
	if slices.Equal(c.inputs(old), c.inputs(current)) {
		return false
	}
	// The literal text at each end must match, as far as both sides have such text.
	agree := func(a, b part, extends func(string, string) bool) bool {
		return a.open || b.open ||
			current.isOpen() && extends(a.text, b.text) || old.isOpen() && extends(b.text, a.text)
	}
	return len(old) == 0 || len(current) == 0 || agree(old[0], current[0], strings.HasPrefix) &&
		agree(old[len(old)-1], current[len(current)-1], strings.HasSuffix)
}

// isDynamic reports whether a whole value is a dynamic reference, which could resolve to anything.
func isDynamic(n *tree.Node) bool {
	return strings.HasPrefix(n.Text(), tree.DynamicPrefix) && strings.HasSuffix(n.Text(), "}}")
}

// inputs returns the placeholders of an expression that are not references to resources.
// An output of a nested stack counts, since it may be any text.
func (c *Comparer) inputs(e expression) (names []string) {
	for _, p := range e {
		name, attribute, _ := strings.Cut(p.text, ".")
		if p.open && (p.function != nil || !c.IsResource(name) || strings.HasPrefix(attribute, "Outputs.")) {
			names = append(names, p.text)
		}
	}
	return names
}
