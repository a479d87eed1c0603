package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A mention is a text that names something, with the key or the file that it names.
type mention struct{ at, target source.Span }

// Definitions returns where the name at an offset is defined. A name that a loop computes may have several.
func (f *File) Definitions(ctx context.Context, offset int) []source.Span {
	return f.distinct(f.targetsAt(f.mentions(ctx, offset), offset))
}

// References returns the places that name what is named or defined at an offset, and those definitions.
func (f *File) References(ctx context.Context, offset int) (uses, definitions []source.Span) {
	mentions := f.mentions(ctx, offset)
	definitions = f.targetsAt(mentions, offset)
	isWanted := map[extent]bool{}
	for _, m := range mentions {
		if m.target.End > 0 && f.isAt(m.target, offset) {
			definitions = append(definitions, m.target)
		}
	}
	for _, target := range definitions {
		isWanted[f.extentOf(target)] = true
	}
	for _, m := range mentions {
		if isWanted[f.extentOf(m.target)] {
			uses = append(uses, m.at)
		}
	}
	return f.distinct(uses), f.distinct(definitions)
}

// targetsAt returns those of the innermost mentions at an offset.
func (f *File) targetsAt(mentions []mention, offset int) (targets []source.Span) {
	here := lists.Filter(mentions, func(m mention) bool { return f.isAt(m.at, offset) })
	size := func(m mention) int { return int(m.at.End - m.at.Start) }
	slices.SortStableFunc(here, func(a, b mention) int { return size(a) - size(b) })
	for _, m := range here {
		if size(m) == size(here[0]) {
			targets = append(targets, m.target)
		}
	}
	return targets
}

func (f *File) distinct(spans []source.Span) []source.Span {
	spans = lists.Map(lists.GroupBy(spans, f.extentOf), func(equal []source.Span) source.Span { return equal[0] })
	slices.SortStableFunc(spans, func(a, b source.Span) int {
		return cmp.Or(cmp.Compare(a.FileName(), b.FileName()), cmp.Compare(a.Start, b.Start))
	})
	return spans
}

// mentions returns those of all the stacks. It searches the project only if an import or an export is at the offset.
func (f *File) mentions(ctx context.Context, offset int) []mention {
	way := cursorsAt(f.root(ctx), offset)
	all := f.imports(ctx, way)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, v := range f.stacks {
		m := &mentioner{view: v}
		m.ofFiles()
		m.walk(tree.Root(cmp.Or(v.Inlined, v.Document.Root)), nil)
		all = append(all, m.found...)
	}
	return all
}

// A mentioner collects the mentions of one stack.
type mentioner struct {
	*view
	indexes tree.Indexes
	found   []mention
}

func (m *mentioner) add(at source.Span, key *tree.Node) {
	if key.Span().File != nil && at.File != nil {
		m.found = append(m.found, mention{at, key.Span()})
	}
}

func (m *mentioner) addFile(at source.Span, file *source.File) {
	if file != nil && at.File != nil {
		m.found = append(m.found, mention{at, file.Span(0, 0)})
	}
}

func (m *mentioner) entry(section, name string) tree.Member {
	return m.indexes.Member(m.Template.Get(section), name)
}

// namesOf returns the text of a scalar, or what a function gives in each iteration.
func (m *mentioner) namesOf(n *tree.Node) (names []string) {
	if n.IsScalar() {
		return []string{n.AsText()}
	}
	for _, step := range m.steps().byStart[startOf(n)] {
		for _, value := range step.Result.OneOrMany() {
			if value.IsScalar() {
				names = append(names, value.AsText())
			}
		}
	}
	return lists.Distinct(names)
}

// ofFiles adds what leads from one file to another: the values that the stack is given, its children and its snippets.
func (m *mentioner) ofFiles() {
	for _, given := range m.Deployment.Settings.Parameters {
		m.add(given.NameSpan, m.entry("Parameters", given.Name).Key)
	}
	for _, edge := range m.Nested {
		if edge.Child != nil && edge.Child.Document != nil {
			m.addFile(edge.Location.Node.Span(), edge.Child.Document.File)
		}
	}
	for _, inner := range m.Inner {
		if m.Child(inner.ID()) != nil { // the rest is for a stack that these inputs do not deploy
			continue
		}
		for _, child := range m.childTemplates(inner.ID()) {
			m.addFile(inner.Address().Span(), child.Span().File)
			for _, passed := range inner.Resource.Node.Get("Properties").Get("Parameters").Members() {
				m.add(passed.Key.Span(), child.Get("Parameters").Member(passed.Name()).Key)
			}
		}
	}
	tree.Root(m.Document.Root).Walk(func(at tree.Cursor) bool {
		if at.Key.Text() == "Location" {
			for _, location := range m.namesOf(at.Node) {
				m.addFile(at.Node.Span(), m.Reads.Files[location])
			}
		}
		return len(m.Reads.Files) > 0
	})
}

// walk visits the template as it is written, so that the branches which are not taken count too.
// Scope has the identifiers of the loops around the cursor.
func (m *mentioner) walk(top tree.Cursor, scope []*tree.Node) {
	top.Walk(func(at tree.Cursor) bool {
		m.ofKey(at.Key, scope)
		if loop := lang.AsLoop(at.Key, at.Node); loop.Body != nil {
			m.walk(tree.Cursor{Node: loop.Collection, Path: slices.Clip(at.Path)}, scope)
			body := tree.Cursor{Node: loop.Body, Path: at.Path.Then(tree.Item(2))}
			m.walk(body, append(slices.Clip(scope), loop.Identifier))
			return false
		}
		switch section, names := namedBy(at); {
		case section != "":
			for _, n := range names {
				for _, name := range m.namesOf(n) {
					m.add(n.Span(), m.entry(section, name).Key)
				}
			}
		case at.Node.IsFunction():
			m.ofFunction(at.Node, scope)
		}
		return true
	})
}

// namedBy returns the conditions or the resources that an attribute or an Fn::If names, with their section.
func namedBy(at tree.Cursor) (section string, names []*tree.Node) {
	switch plain := withoutLoops(at.Path); {
	case at.Key.Text() == "Fn::If" && at.Node.Item(0) != nil:
		return "Conditions", at.Node.Items()[:1]
	case at.Key.Text() == "Condition" && (len(plain) == 3 || at.Path[0].Key == "Conditions"):
		return "Conditions", []*tree.Node{at.Node}
	case at.Key.Text() == "DependsOn" && len(plain) == 3:
		return "Resources", at.Node.OneOrMany()
	}
	return "", nil
}

func identifierIn(scope []*tree.Node, name string) *tree.Node {
	for _, identifier := range slices.Backward(scope) {
		if identifier.Text() == name {
			return identifier
		}
	}
	return nil
}

func (m *mentioner) ofKey(key *tree.Node, scope []*tree.Node) {
	for rest := key.Text(); scope != nil && rest != ""; {
		var placeholder string
		if _, placeholder, rest = lang.CutPlaceholder(rest); placeholder != "" {
			m.add(key.Span().Narrow(placeholder), identifierIn(scope, lang.PlaceholderName(placeholder)))
		}
	}
}

func (m *mentioner) ofFunction(function *tree.Node, scope []*tree.Node) {
	value := func(at source.Span, name, attribute string) {
		resource := m.entry("Resources", name).Key
		named := at.Narrow(name)
		m.add(named, cmp.Or(identifierIn(scope, name), m.entry("Parameters", name).Key, resource))
		if output, isOutput := strings.CutPrefix(attribute, deploy.OutputPrefix); isOutput {
			for _, child := range m.childTemplates(name) {
				m.add(cmp.Or(lastIn(at, output), at), child.Get("Outputs").Member(output).Key)
			}
		}
	}
	switch name, argument := function.Function(); name {
	case "Ref":
		for _, name := range m.namesOf(argument) {
			value(argument.Span(), name, "")
		}
	case "Fn::GetAtt":
		for _, dotted := range m.namesOf(cmp.Or(argument.Item(0), argument)) {
			name, attribute, _ := strings.Cut(dotted, ".")
			for _, part := range argument.Items()[min(1, len(argument.Items())):] {
				attribute = strings.TrimPrefix(attribute+"."+part.Text(), ".")
			}
			if argument.Item(0).IsFunction() {
				m.add(argument.Item(0).Span(), m.entry("Resources", name).Key)
			}
			value(argument.Span(), name, attribute)
		}
	case "Fn::Sub":
		text, variables := tree.SubArguments(argument)
		rest := text.Span()
		for part := range tree.SubParts(text.Text()) {
			if at := rest.Narrow("${" + part.Text + "}"); part.Variable && at.Text() == "${"+part.Text+"}" {
				name, attribute, _ := strings.Cut(part.Text, ".")
				if rest.Start = at.End; variables.Get(part.Text) != nil {
					m.add(at.Narrow(part.Text), variables.Member(part.Text).Key)
				} else {
					value(at, name, attribute)
				}
			}
		}
	case "Fn::FindInMap":
		maps := []*tree.Node{m.Template.Get("Mappings")}
		for _, key := range argument.Items()[:min(lang.LookupKeys, len(argument.Items()))] {
			found := m.lookUp(maps, m.namesOf(key))
			maps = lists.Map(found, func(member tree.Member) *tree.Node { return member.Value })
			for _, member := range found {
				if key.IsScalar() {
					m.add(key.Span(), member.Key)
				}
			}
		}
	}
}

// lookUp returns the members of some maps that have one of the names, or all of them if no name is known.
func (m *mentioner) lookUp(maps []*tree.Node, names []string) (found []tree.Member) {
	for _, within := range maps {
		if names == nil {
			found = append(found, within.Members()...)
		}
		for _, name := range names {
			if member := m.indexes.Member(within, name); member.Key != nil {
				found = append(found, member)
			}
		}
	}
	return found
}

// lastIn returns the last occurrence of a text within a span, or the zero Span.
func lastIn(span source.Span, text string) source.Span {
	at := strings.LastIndex(span.Text(), text)
	if at < 0 {
		return source.Span{}
	}
	return span.File.Span(int(span.Start)+at, int(span.Start)+at+len(text))
}
