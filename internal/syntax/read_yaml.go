package syntax

import (
	"cmp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A yamlReader converts the library's nodes to ours.
type yamlReader struct {
	file    *source.File
	dialect Dialect
	diags   *diag.Collector
	locator
	anchors     map[*yaml.Node]*tree.Node
	aliasGrowth int
	firstAlias  source.Span
	// typedKeys has the keys that are numbers or booleans, which CloudFormation accepts only with a transform.
	typedKeys map[*tree.Node]*tree.Node
	// problem is the error that ended the reading. After it, the nodes that the methods return mean nothing.
	problem *diag.Diagnostic
}

func readYAML(file *source.File, dialect Dialect, diags *diag.Collector) (*tree.Node, *diag.Diagnostic) {
	document, problem := parseYAML(file)
	if problem != nil {
		return nil, problem
	}
	r := yamlReader{file: file, dialect: dialect, diags: diags, locator: locator{text: file.Text, line: 1, column: 1}}
	r.anchors, r.typedKeys = map[*yaml.Node]*tree.Node{}, map[*tree.Node]*tree.Node{}
	root := r.node(document, 0)
	if r.problem == nil && dialect == Template {
		r.reportTemplateLimits(root)
	}
	return root, r.problem
}

func (r *yamlReader) reportTemplateLimits(root *tree.Node) {
	if r.firstAlias.File != nil {
		r.diags.Add(diag.Notef(diag.YAMLAlias, r.firstAlias, "YAML aliases were expanded; CloudFormation takes them "+
			"only after `aws cloudformation package` or cfnx has done so").AWS(diag.AWSYAMLAlias))
	}
	if len(r.typedKeys) == 0 || root.Get("Transform") != nil || root.HasMacro() {
		return
	}
	tree.Root(root).Walk(func(c tree.Cursor) bool {
		if key := r.typedKeys[c.Key]; key != nil {
			d := diag.Warningf(diag.KeyNotString, key.Span(), "key %s is %s, and without a transform "+
				"CloudFormation takes only strings as keys", key.Span().Text(), key.Kind())
			if key.Kind() == tree.Number {
				d = d.AWS(diag.AWSNumericKey, c.Path[:len(c.Path)-1].Pointer(), key.AsText())
			}
			r.diags.Add(d.Helpf("put it in quotes"))
		}
		return true
	})
}

func (r *yamlReader) origin(start int) tree.Origin {
	return tree.Origin{Span: r.file.Span(start, max(start, r.end))}
}

func (r *yamlReader) node(n *yaml.Node, depth int) (result *tree.Node) {
	switch start := r.start(n); {
	case r.problem != nil:
	case n.Kind == yaml.AliasNode:
		return r.alias(n, start, depth)
	case n.Kind == yaml.ScalarNode:
		r.passScalar(n, start)
		result = r.scalar(n, r.origin(start))
	case depth >= limit.Depth:
		r.problem = tooDeep(r.file.Span(start, start+1))
	case n.Kind == yaml.SequenceNode:
		result = r.list(n, start, depth+1)
	default:
		result = r.mapping(n, start, depth+1)
	}
	if r.problem == nil && n.Style&yaml.TaggedStyle != 0 {
		result = r.applyTag(n.Tag, result)
	}
	if n.Anchor != "" {
		r.anchors[n] = result
	}
	return result
}

// alias shares the anchored node, so reading stays cheap and only the growth needs a bound.
func (r *yamlReader) alias(n *yaml.Node, start, depth int) *tree.Node {
	r.end = min(start+len("*")+len(n.Value), len(r.text))
	span, target := r.origin(start).Span, r.anchors[n.Alias]
	r.firstAlias = cmp.Or(r.firstAlias, span)
	r.aliasGrowth += target.Size()
	switch {
	case target == nil:
		r.problem = unlessSensitive(diag.Errorf(diag.Syntax, span,
			"alias *%s is inside the value that it stands for", n.Value))
	case r.aliasGrowth > limit.AliasGrowth:
		r.problem = diag.Errorf(diag.LimitExceeded, span,
			"aliases add more than the limit of %d MB to this file", limit.AliasGrowth>>20)
	case depth+target.Depth() > limit.Depth:
		r.problem = tooDeep(span)
	}
	return target
}

func (r *yamlReader) scalar(n *yaml.Node, at tree.Origin) *tree.Node {
	if n.Style != 0 { // quoted, a block or tagged
		return tree.NewString(n.Value, at)
	}
	value := plainScalar(n.Value, at)
	if strings.HasPrefix(r.text[at.Span.Start:], loneTag) && n.Value != "" && r.dialect != Settings {
		r.diags.Add(loneTagWarning(value))
	}
	if r.dialect == Settings && value.Kind() != tree.Null {
		return tree.NewString(n.Value, at)
	}
	if warning := retyped(n.Value, value); warning != nil {
		r.diags.Add(warning)
	}
	return value
}

// loneTagWarning is for a ! before a value. That is a function's misspelt tag, or it was meant as text.
func loneTagWarning(value *tree.Node) *diag.Diagnostic {
	d := diag.Warningf(diag.SplitTag, value.Span(),
		"YAML drops a ! that stands alone, and reads what follows as %s", value.Kind())
	name, _, _ := strings.Cut(value.Text(), " ")
	if value.Kind() == tree.String && tree.IsAlphanumeric(name) && 'A' <= name[0] && name[0] <= 'Z' {
		return d.Rewordf("with a space after the !, this is the text %s and not a function", diag.Quote(value.Text())).
			Helpf("write !%s", name)
	}
	return d.Helpf("remove the !, or put the whole value in quotes to keep it")
}

func (r *yamlReader) list(n *yaml.Node, start, depth int) *tree.Node {
	closer := r.open(n, start)
	items := make([]*tree.Node, len(n.Content))
	for i, child := range n.Content {
		if items[i] = r.node(child, depth); r.problem != nil {
			return nil
		}
	}
	r.close(closer)
	return tree.NewList(items, r.origin(start))
}

func (r *yamlReader) mapping(n *yaml.Node, start, depth int) *tree.Node {
	closer := r.open(n, start)
	members := tree.NewBuilder(len(n.Content) / 2)
	var merged map[string]bool // keys that a written one overrides without being a duplicate
	for i := 0; i < len(n.Content); i += 2 {
		switch member := (tree.Member{Key: r.key(n.Content[i], depth), Value: r.node(n.Content[i+1], depth)}); {
		case r.problem != nil:
			return nil
		case n.Content[i].Tag == "!!merge":
			if merged == nil {
				merged = map[string]bool{}
			}
			r.problem = merge(&members, member, merged)
		case merged[member.Name()]:
			delete(merged, member.Name())
			members.Set(member)
		default:
			addMember(&members, member, r.diags)
		}
	}
	r.close(closer)
	return members.Map(r.origin(start))
}

// merge applies a << key. What the map already has wins, as does an earlier map in a list of them.
func merge(members *tree.Builder, mergeKey tree.Member, merged map[string]bool) *diag.Diagnostic {
	sources := []*tree.Node{mergeKey.Value}
	if mergeKey.Value.Kind() == tree.List {
		sources = mergeKey.Value.Items()
	}
	for _, from := range sources {
		if from.Kind() != tree.Map {
			return diag.Errorf(diag.Syntax, mergeKey.Key.Span(),
				"a merge key takes a map or a list of maps, not %s", from.Kind())
		}
		for _, member := range from.Members() {
			if members.Get(member.Name()) == nil {
				members.Set(member)
				merged[member.Name()] = true
			}
		}
	}
	return nil
}

func (r *yamlReader) key(n *yaml.Node, depth int) *tree.Node {
	key := r.node(n, depth)
	switch {
	case r.problem != nil || key.Kind() == tree.String:
		return key
	case key.Kind() == tree.Null:
		return tree.NewString(n.Value, key.Origin())
	case !key.IsScalar():
		r.problem = diag.Errorf(diag.Syntax, key.Span(), "a key must be a string, not %s", key.Describe()).
			Helpf("quote a value that starts with { or holds \": \"; only Fn::ForEach can compute a key")
		return nil
	}
	converted := tree.NewString(key.AsText(), key.Origin())
	if key.AsText() == n.Value {
		r.typedKeys[converted] = key
	} else if key.Kind() == tree.Bool {
		r.diags.Add(readAs(n.Value, key))
	}
	return converted
}

// applyTag turns a short form into its function, so that later code sees only the long form.
func (r *yamlReader) applyTag(tag string, value *tree.Node) *tree.Node {
	at, span := value.Origin(), value.Span().Narrow(tag)
	name, short := strings.CutPrefix(tag, "!")
	switch end := strings.IndexAny(tag, "[',]"); {
	case tag == "!!str" || tag == "!!map" || tag == "!!seq" || tag == "!!merge":
		return value
	case (tag == "!!int" || tag == "!!float" || tag == "!!bool" || tag == "!!null") && value.IsScalar():
		return plainScalar(value.Text(), at)
	case !short || strings.HasPrefix(name, "!"):
		r.problem = unlessSensitive(diag.Errorf(diag.Syntax, span, "CloudFormation does not read the YAML tag %s", tag))
	case end >= 0:
		help := tagNeedsValue
		if tag[end] == '[' || tag[end] == '\'' {
			help = tagNeedsSpace
		}
		r.problem = unlessSensitive(diag.Errorf(diag.Syntax, span.Narrow(tag[:end+1]),
			"the tag %s runs into the %c after it", tag[:end], tag[end]).Helpf("%s", help))
	case r.dialect == Snippet:
		r.diags.Add(diag.Warningf(diag.NoShortForm, span, "AWS::Include is documented not to read short forms "+
			"such as %s in a snippet", tag).Helpf("write the long form, as in {Ref: Name}"))
	case lang.Named("Fn::" + name).Has(lang.Extension):
		r.diags.Add(diag.Warningf(diag.NoShortForm, span, "CloudFormation has no short form %s; it works only after "+
			"`aws cloudformation package` has rewritten it", tag).Helpf("write Fn::%s:", name))
	}
	if name != "Ref" && name != "Condition" {
		name = "Fn::" + name
	}
	if resource, attribute, ok := strings.Cut(value.Text(), "."); ok && name == "Fn::GetAtt" {
		value = tree.NewList([]*tree.Node{tree.NewString(resource, at), tree.NewString(attribute, at)}, at)
	}
	return tree.NewMap([]tree.Member{{Key: tree.NewString(name, tree.Origin{Span: span}), Value: value}}, at)
}
