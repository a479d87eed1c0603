package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/tree"
)

// labelOf returns the path of a detail, in which an item of a list goes by its name if it has one:
// Environment[Name=TIMEOUT].Value.
func labelOf(d diff.Detail, indexes *tree.Indexes) (label string) {
	if !slices.ContainsFunc(d.Path, func(step tree.Step) bool { return step.Index >= 0 }) {
		return d.Path.String()
	}
	n := d.Entry
	for i, step := range d.Path {
		if n.IsScalar() { // the path goes on into JSON text
			n = meaning.Document(n)
		}
		if step.Index < 0 {
			n = indexes.Member(n, step.Key).Value
		} else if n = n.Item(step.Index); i == len(d.Path)-1 {
			n = cmp.Or(d.After, d.Before)
		}
		name := ""
		if step.Index >= 0 && i > 0 && !strings.HasPrefix(d.Path[i-1].Key, "Fn::") {
			name = nameOf(n)
		}
		label += cmp.Or(name, d.Path[:i+1].String()[len(d.Path[:i].String()):])
	}
	return label
}

// nameOf returns the step to an item by its name, as in [Key=Team], or "".
func nameOf(item *tree.Node) string {
	const maxLength = 60
	for _, key := range meaning.NameKeys {
		if name := item.Get(key); name.IsScalar() && name.Text() != "" && len(name.Text()) <= maxLength {
			return "[" + key + "=" + name.Text() + "]"
		}
	}
	return ""
}
