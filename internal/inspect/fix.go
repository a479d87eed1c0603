package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// Fix returns the edit that mends a problem: the text is to replace the span, and the detail says what that does.
// The span is zero if no edit is known.
func Fix(d *diag.Diagnostic) (fix Label) {
	file := d.Span().File
	if file == nil || file.Sensitive && d.Code() != diag.ParameterUnknown && d.Code() != diag.ProjectFile {
		return Label{}
	}
	root, _ := file.Tree.(*tree.Node)
	way := cursorsAt(root, int(d.Span().Start))
	switch code := d.Code(); {
	case d.Remedy().Meant != "" && root == nil:
		return respell(d, nil)
	case d.Remedy().Meant != "":
		fix = respell(d, way)
	case root == nil:
		return Label{}
	case code == diag.TransformMissing:
		fix = addTransform(root)
	case d.Remedy().NeedsSub:
		fix = addSub(way, file)
	case d.Remedy().NeedsEscape:
		fix = escape(d.Span())
	case (code == diag.ConditionKeyFirst || code == diag.ContainerDependency) && len(way) > 1:
		fix = moveCondition(way[len(way)-2].Node)
	}
	if fix.Span.File == nil {
		return Label{}
	}
	if strings.Contains(file.Text, "\r\n") {
		fix.Text = strings.ReplaceAll(strings.ReplaceAll(fix.Text, "\r\n", "\n"), "\n", "\r\n")
	}
	// YAML has too many forms to foresee them all.
	edited := source.NewFile(file.Name, file.Text[:fix.Span.Start]+fix.Text+file.Text[fix.Span.End:])
	if syntax.Read(edited, syntax.Template, &diag.Collector{}) == nil && d.Remedy().Meant == "" {
		return Label{}
	}
	return fix
}

// respell replaces the word that the message is about, if that is written at its place and is not computed.
func respell(d *diag.Diagnostic, way []tree.Cursor) Label {
	meant, lookups := d.Remedy().Meant, []diag.Code{diag.MappingMissing, diag.MappingKeyMissing, diag.DefaultHidesKey}
	for i, at := range way {
		isTaken := at.Key.Span() == d.Span() && i > 0 && way[i-1].Node.Get(meant) != nil
		isComputed := slices.Contains(lookups, d.Code()) && at.Node.IsFunction() && at.Node.Span() == d.Span()
		if isTaken || isComputed {
			return Label{}
		}
	}
	if function := lang.Named(meant); d.Code() == diag.FunctionUnknown && strings.HasPrefix(d.Span().Text(), "!") {
		if !function.Has(lang.ShortTag) {
			return Label{}
		}
		return change(d.Span(), "!"+strings.TrimPrefix(meant, "Fn::"))
	}
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool {
			return tree.IsPunctuation(r) && !strings.ContainsRune(meant+"_-", r)
		})
	}
	written, said := strings.Trim(strings.TrimPrefix(d.Span().Text(), "!Ref "), `"'`), wordsOf(d.Message())
	words := lists.Filter(wordsOf(written), func(word string) bool { return slices.Contains(said, word) })
	if strings.Contains(written, " ") && strings.Contains(d.Message(), written) { // one name with a space in it
		words = []string{written}
	}
	wrong := diag.Closest(meant, slices.Values(words))
	if wrong == "" || strings.Contains(written, wrong+"."+wrong) { // it may be the resource or the attribute
		return Label{}
	}
	at := d.Span()
	for rest := at; ; rest.Start = at.End { // the word may also be a part of a longer one
		at = rest.Narrow(wrong)
		around := at.File.Text[max(at.Start, 1)-1 : min(int(at.End)+1, len(at.File.Text))]
		if at.Text() != wrong {
			return Label{}
		}
		if slices.Equal(wordsOf(strings.TrimSuffix(around, ":")), wordsOf(wrong)) {
			return change(at, meant)
		}
	}
}

// escape keeps a variable as text, if the span is that one variable.
func escape(variable source.Span) Label {
	rest, isVariable := strings.CutPrefix(variable.Text(), "${")
	if !isVariable || strings.Contains(rest, "${") {
		return Label{}
	}
	return change(variable, "${!"+rest)
}

func change(at source.Span, text string) Label {
	return Label{Span: at, Text: text, Detail: "Change " + at.Text() + " to " + text}
}

func before(n *tree.Node) source.Span {
	return n.Span().File.Span(int(n.Span().Start), int(n.Span().Start))
}

// nextLine returns a line break and the indent of a node.
func nextLine(n *tree.Node) string { return "\n" + strings.Repeat(" ", n.Span().Column()-1) }

func isInBrackets(n *tree.Node) bool { return strings.IndexAny(n.Span().Text(), "[{") == 0 }

func addTransform(root *tree.Node) Label {
	const name, quoted = lang.LanguageExtensions, `"` + lang.LanguageExtensions + `"`
	fix, section := Label{Detail: "Add the transform " + name}, root.Get("Transform")
	entries := section.OneOrMany()
	isMisspelt := func(n *tree.Node) bool { return diag.Closest(n.Text(), slices.Values([]string{name})) != "" }
	isSAM := func(n *tree.Node) bool { return n.Text() == sam.Transform }
	switch at := slices.IndexFunc(entries, isMisspelt); {
	case at >= 0:
		fix.Span, fix.Text = entries[at].Span().Narrow(entries[at].Text()), name
	case section == nil:
		next := root.Members()[0].Key
		if root.Len() > 1 && next.Text() == "AWSTemplateFormatVersion" {
			next = root.Members()[1].Key
		}
		if fix.Span, fix.Text = before(next), "Transform: "+name+nextLine(next); isInBrackets(root) {
			fix.Text = `"Transform": ` + quoted + "," + nextLine(next)
		}
	case section.Kind() == tree.List && section.Len() > 0:
		next := entries[max(0, slices.IndexFunc(entries, isSAM))]
		fix.Span, fix.Text = before(next), name+strings.TrimSuffix(nextLine(next), "  ")+"- "
		if isInBrackets(section) {
			fix.Text = quoted + ", "
		}
	case section.Len() == 0 && section.Text() == "" || section.Kind() == tree.Null:
		key := root.Member("Transform").Key
		if fix.Span, fix.Text = wholeEntry(key, section), "Transform: "+name; isInBrackets(root) {
			fix.Text = `"Transform": ` + quoted
		} else if fix.Span.End == key.Span().End {
			fix.Span.End++ // the colon
		}
	case section.Kind() == tree.String:
		if fix.Span, fix.Text = section.Span(), "["+name+", "+section.Span().Text()+"]"; isInBrackets(root) {
			fix.Text = "[" + quoted + ", " + section.Span().Text() + "]"
		}
	}
	return fix
}

func addSub(way []tree.Cursor, file *source.File) Label {
	at := way[len(way)-1]
	// A node takes only one tag, so a function in the short form is written again.
	for _, outer := range way {
		function, argument := outer.Node.Function()
		isShort := function != "" && strings.HasPrefix(outer.Node.Span().Text(), "!")
		if !isShort || argument.Span().Start > outer.Node.Span().Start ||
			argument.Kind() == tree.List && strings.ContainsAny(argument.Span().Text(), "[\n") {
			continue
		}
		sub := func(text *tree.Node) string { return "!Sub " + string(syntax.AppendJSONString(nil, text.Text())) }
		fix := Label{Span: outer.Node.Span(), Detail: "Put the string in !Sub"}
		_, block, _ := strings.Cut(fix.Span.Text(), " ")
		switch {
		case argument.Len() == 2:
			fix.Text = "!GetAtt [" + sub(argument.Item(0)) + ", " + argument.Item(1).Text() + "]"
		case strings.Contains(block, "\n") && outer.Key != nil:
			indent := nextLine(outer.Key) + "  "
			fix.Span.Start = outer.Key.Span().End
			fix.Text = ":" + indent + function + ": !Sub " + strings.ReplaceAll(block, "\n ", "\n   ")
		default:
			fix.Text = "{" + function + ": " + sub(argument) + "}"
		}
		return fix
	}
	switch span := at.Node.Span(); {
	case at.Node.Kind() != tree.String:
		return Label{}
	case syntax.Detect(file.Text) == syntax.JSON || file.Call != nil: // a snippet cannot have short tags
		text := string(syntax.AppendJSONString(nil, at.Node.Text()))
		return Label{Span: span, Text: `{"Fn::Sub": ` + text + "}", Detail: "Put the string in Fn::Sub"}
	}
	return Label{Span: before(at.Node), Text: "!Sub ", Detail: "Put the string in !Sub"}
}

// moveCondition swaps the first member of a map with Type, or else with the second.
func moveCondition(within *tree.Node) Label {
	if within.Len() < 2 || within.Members()[0].Name() != "Condition" {
		return Label{}
	}
	first, other := within.Members()[0], cmp.Or(within.Member("Type"), within.Members()[1])
	a, b := wholeEntry(first.Key, first.Value), wholeEntry(other.Key, other.Value)
	if !isInBrackets(within) { // the comment at the end of a line moves with it
		a.End, b.End = endOfLine(a), endOfLine(b)
	}
	return Label{
		Span: a.File.Span(int(a.Start), int(b.End)), Text: b.Text() + a.File.Text[a.End:b.Start] + a.Text(),
		Detail: "Put " + other.Name() + " before Condition",
	}
}

func endOfLine(span source.Span) uint32 {
	span.Start = span.End - 1
	return max(span.End, span.WholeLine().End)
}
