package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// cursorMark is put in a text at the cursor, so that the parsed tree shows where that is.
const cursorMark = "cfnxCursor"

// endings are the ways in which a text that is being typed may become whole, in YAML or in JSON.
var endings = []string{
	"", ": x", `"`, `}`, `]`, `}"`, `"]`, `"}`, `": 0`, `": 0,`, `",`, `"},`, `"]}`, `": 0, "`, `": 0, "x`,
}

// Complete returns what may be written at an offset of a text, and how many bytes before it are typed already.
// The text may be a later version of the file, and need not parse as it is.
func (f *File) Complete(ctx context.Context, text string, offset int, environment string) (labels []Label, typed int) {
	views := f.viewsIn(ctx, environment)
	// The entry alone is parsed sooner, and a mistake in another one does not matter.
	if entry, at := entryAround(text, offset); f.template != nil && !strings.Contains(entry, " *") { // an alias
		text, offset = entry, at
	}
	marked := text[:offset] + cursorMark
	tries := lists.Map(endings, func(ending string) string { return marked + ending + text[offset:] })
	if rest, isClosed := strings.CutPrefix(text[offset:], `"`); isClosed { // editors close a quote at once
		tries = slices.Insert(tries, 1, marked+`": 0`+rest, marked+`": 0,`+rest)
	}
	for _, whole := range tries {
		root := syntax.Read(source.NewFile(f.Source.Name, whole), syntax.Template, &diag.Collector{})
		if root == nil || ctx.Err() != nil {
			continue
		}
		for _, v := range views {
			c := &completion{view: v, way: wayToMark(root, offset)}
			c.offer()
			labels, typed = append(labels, c.labels...), len(c.typed)
		}
		if labels != nil {
			break
		}
	}
	byText := lists.GroupBy(labels, func(l Label) string { return l.Text })
	return lists.Map(byText, func(equal []Label) Label { return equal[0] }), typed
}

// entryAround returns the section's key and the one entry of it that a YAML text has at an offset.
// If the offset is not within an entry, it returns the whole text.
func entryAround(text string, offset int) (part string, offsetInPart int) {
	if syntax.Detect(text) == syntax.JSON {
		return text, offset
	}
	section, entryIndent, start, end := "", 0, 0, 0
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " ")
		indent, isKey := len(line)-len(rest), strings.TrimSpace(rest) != "" && !strings.ContainsAny(rest[:1], "#-]}")
		if isKey && (indent == 0 || entryIndent == 0 || indent <= entryIndent) {
			if end > offset {
				break
			}
			if entryIndent, start = indent, end; indent == 0 {
				section = line
			}
		}
		end += len(line)
	}
	if entryIndent == 0 || !strings.HasSuffix(strings.TrimSpace(section), ":") {
		return text, offset
	}
	return section + text[start:end], len(section) + offset - start
}

// wayToMark is cursorsAt, and also finds the mark among the parts of a dotted name, which share their text.
func wayToMark(root *tree.Node, offset int) []tree.Cursor {
	way := cursorsAt(root, offset)
	for i, at := range way {
		for j, item := range at.Node.Items() {
			if at.Key.Text() == "Fn::GetAtt" && strings.Contains(item.Text(), cursorMark) {
				return append(way[:i+1], at.Item(j))
			}
		}
	}
	return way
}

// A completion is the work for one stack.
type completion struct {
	*view
	// way leads to the mark, and typed is the part of a name that is before it.
	way    []tree.Cursor
	typed  string
	labels []Label
}

func (c *completion) up(steps int) tree.Cursor { return c.way[max(0, len(c.way)-1-steps)] }

func (c *completion) label(kind Kind, text, detail string) {
	c.labels = append(c.labels, Label{Text: text, Detail: detail, Kind: kind})
}

func (c *completion) offer() {
	at, isKey := c.up(0), false
	if c.typed, _, isKey = strings.Cut(at.Key.Text(), cursorMark); isKey {
		c.offerKeys()
		return
	}
	var isValue bool
	if c.typed, _, isValue = strings.Cut(at.Node.Text(), cursorMark); !isValue {
		return
	}
	owner, position := at, 0
	if at.Key == nil && len(at.Path) > 0 {
		owner, position = c.up(1), at.Path[len(at.Path)-1].Index
	}
	section, names := namedBy(owner)
	switch key := owner.Key.Text(); {
	case slices.Contains(names, at.Node):
		c.offerEntries(section)
	case key == "Ref":
		c.offerNames()
	case key == "Fn::Sub" && position == 0:
		c.offerVariables(owner.Node.Item(1))
	case key == "Fn::GetAtt" && position > 0:
		c.offerAttributes(owner.Node.Item(0))
	case key == "Fn::GetAtt":
		c.offerDotted(func() { c.offerEntries("Resources") })
	case key == "Fn::FindInMap" && position < lang.LookupKeys:
		c.offerMappingKeys(owner.Node.Items()[:min(position, owner.Node.Len())])
	case key == "Type" && len(withoutLoops(at.Path)) == 3 && at.Path[0].Key == "Resources":
		for _, name := range schema.Names() {
			c.label(KindType, name, "")
		}
	default:
		t, path := propertyAt(c.way)
		if shape := t.ShapeAt(path); shape != nil {
			for _, value := range shape.Enum {
				c.label(KindValue, value, "")
			}
		}
	}
}

func (c *completion) offerEntries(section string) {
	for _, entry := range c.Template.Get(section).Members() {
		if !strings.HasPrefix(entry.Name(), "Fn::") {
			detail := entry.Value.Get("Type").Text() + " " + entry.Key.Origin().Loop.String()
			c.label(Kind(section), entry.Name(), strings.TrimSpace(detail))
		}
	}
}

func (c *completion) offerIdentifiers() {
	for _, at := range c.way {
		if loop := lang.AsLoop(at.Key, at.Node); loop.Identifier.IsScalar() {
			c.label(KindLoop, loop.Identifier.Text(), loop.Key.Text())
		}
	}
}

// offerNames offers all that a Ref can name.
func (c *completion) offerNames() {
	c.offerIdentifiers()
	c.offerEntries("Parameters")
	c.offerEntries("Resources")
	for _, name := range params.PseudoNames() {
		c.label("Parameters", name, "")
	}
}

// startPlaceholder reports whether the mark is within a placeholder, and then takes only that for typed.
func (c *completion) startPlaceholder() bool {
	at := max(strings.LastIndex(c.typed, "${"), strings.LastIndex(c.typed, "&{"))
	if at < 0 || strings.Contains(c.typed[at:], "}") {
		return false
	}
	c.typed = c.typed[at+len("${"):]
	return true
}

func (c *completion) offerVariables(own *tree.Node) {
	if c.startPlaceholder() {
		c.offerDotted(func() {
			for name := range own.Keys() {
				c.label(KindValue, name, "")
			}
			c.offerNames()
		})
	}
}

// offerDotted offers the attributes of a resource after its name and a dot, and otherwise what offerNames does.
func (c *completion) offerDotted(offerNames func()) {
	name, attribute, isDotted := strings.Cut(c.typed, ".")
	if !isDotted {
		offerNames()
		return
	}
	c.typed = attribute
	c.offerAttributes(tree.NewString(name, tree.Origin{}))
}

// resourceNamed returns the first resource that has a name, or that is made by a key with the same placeholders.
func (c *completion) resourceNamed(name *tree.Node) tree.Member {
	text, _ := tree.SubArguments(name.Get("Fn::Sub"))
	wanted := cmp.Or(text, name).Text()
	for _, resource := range c.Template.Get("Resources").Members() {
		if resource.Name() == wanted || strings.Trim(resource.Key.Span().Text(), `"'`) == wanted {
			return resource
		}
	}
	return tree.Member{}
}

func (c *completion) offerAttributes(name *tree.Node) {
	resource := c.resourceNamed(name)
	if children := c.childTemplates(resource.Name()); children != nil {
		for output := range children[0].Get("Outputs").Keys() {
			c.label("Outputs", deploy.OutputPrefix+output, "")
		}
	} else if t := schema.Lookup(resource.Value.Get("Type").Text()); t != nil {
		for _, attribute := range t.AttributeNames() {
			c.label(KindProperty, attribute, t.Name)
		}
	}
}

func (c *completion) offerMappingKeys(above []*tree.Node) {
	members := c.Template.Get("Mappings").Members()
	for _, key := range above {
		var inner []tree.Member
		for _, member := range members {
			if !key.IsScalar() || key.AsText() == member.Name() {
				inner = append(inner, member.Value.Members()...)
			}
		}
		members = inner
	}
	for _, member := range members {
		c.label("Mappings", member.Name(), "")
	}
}

// offerKeys offers an identifier within a key, the parameters of a nested stack, or the properties of a map.
func (c *completion) offerKeys() {
	if c.startPlaceholder() {
		c.offerIdentifiers()
		return
	}
	within := c.up(1).Node
	t, path := propertyAt(c.way)
	if len(path) == 0 {
		return
	}
	if len(path) == 2 && path[0].Key == "Parameters" {
		if children := c.childTemplates(c.resourceNamed(c.up(3).Key).Name()); children != nil {
			for _, p := range children[0].Get("Parameters").Members() {
				c.label("Parameters", p.Name(), p.Value.Get("Type").Text())
			}
		}
	} else if shape := t.ShapeAt(path[:len(path)-1]); shape != nil {
		for _, p := range lists.Filter(shape.Properties, func(p schema.Property) bool { return !p.ReadOnly }) {
			detail := p.Shape.Kinds.String()
			if p.Required {
				detail += ", required"
			}
			c.label(KindProperty, p.Name, detail)
		}
	}
	c.labels = slices.DeleteFunc(c.labels, func(l Label) bool { return within.Get(l.Text) != nil })
}
