package scan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A document is one file that the scanner gets. Equal expansions of a template share it.
type document struct {
	source   *source.File
	template *tree.Node
	text     string
	// placeholders are the resources that could not be expanded.
	placeholders []tree.Member

	// name is its path in the folder of the scan. written is the text as a tree, once a finding has needed that.
	name     string
	written  *tree.Node
	findings []*diag.Diagnostic
}

// A shelf holds the documents of a scan. It is safe for concurrent use.
type shelf struct {
	documents sync.Map
	comments  commentIndex
}

// add returns the document of a template that is ready for the scanner.
func (s *shelf) add(file *source.File, template *tree.Node) *document {
	text := syntax.Text(template, syntax.Layout{Format: syntax.YAML, Comment: s.comments.placeIn(template)}) + "\n"
	type identity struct {
		file *source.File
		text string
	}
	d := &document{source: file, template: template, text: text}
	resources := template.Get("Resources").Members()
	d.placeholders = lists.Filter(resources, func(resource tree.Member) bool { return isPlaceholder(resource.Value) })
	first, _ := s.documents.LoadOrStore(identity{file, text}, d)
	return first.(*document)
}

// sections are those whose entries a scanner checks.
var sections = []string{"Globals", "Resources", "Outputs"}

// deployed returns what a stack deploys, and the truths that were assumed for each entry.
// An entry that is switched off is left out, since it could satisfy a rule about another.
func deployed(x *deploy.Expansion, template *tree.Node, c *chooser) (*tree.Node, map[place]*logic.Guard) {
	assumed := map[place]*logic.Guard{}
	template = tree.Rewrite(template, func(section tree.Step, entries *tree.Node) *tree.Node {
		if section.Key == "Parameters" {
			return tree.Rewrite(entries, func(name tree.Step, declaration *tree.Node) *tree.Node {
				if p := x.Parameters.Lookup(name.Key); p != nil && p.Value == nil && !p.IsSSM && !p.Secret {
					return declaration.With("Default", nil) // which a scanner would take for its value
				}
				return declaration
			})
		}
		if slices.Contains(sections, section.Key) {
			entries = tree.Rewrite(entries, func(id tree.Step, entry *tree.Node) *tree.Node {
				if entry.HasFailure() && section.Key == "Resources" && tree.IsAlphanumeric(id.Key) {
					return placeholder()
				}
				if entry = c.entry(entry); entry == nil || entry.HasFailure() {
					return nil
				}
				assumed[place{x.Deployment.Nesting, section.Key, id.Key}] = c.used
				return withoutSecrets(entry, x.Child(id.Key))
			})
		}
		if entries.HasFailure() || entries.Kind() == tree.Map && entries.Len() == 0 {
			return nil
		}
		return entries
	})
	if x.Transformed && len(lang.UsesOfTransform(template)) > 0 { // some are left around values that are not known
		transforms := append([]*tree.Node{tree.NewString(lang.LanguageExtensions, tree.Origin{})},
			template.Get("Transform").OneOrMany()...)
		template = template.With("Transform", tree.NewList(transforms, tree.Origin{}))
	}
	return template, assumed
}

// placeholder stands for a resource that could not be expanded, so that references to it are no findings.
func placeholder() *tree.Node {
	return tree.NewMap(nil, tree.Origin{}).With("Type", tree.NewString(placeholderType, tree.Origin{}))
}

const placeholderType = "Custom::NotExpanded"

func isPlaceholder(resource *tree.Node) bool { return resource.Get("Type").Text() == placeholderType }

// isAboutPlaceholder reports whether a finding is in one, or quotes a name that SAM would make of one.
func (d *document) isAboutPlaceholder(path tree.Path, message string) bool {
	return slices.ContainsFunc(d.placeholders, func(m tree.Member) bool {
		return path.HasPrefix(tree.PathOf("Resources", m.Name())) || strings.HasPrefix(message, "'"+m.Name())
	})
}

// withoutSecrets hides the plain values that a resource passes to the NoEcho parameters of its nested stack.
func withoutSecrets(resource *tree.Node, child *deploy.Expansion) *tree.Node {
	if child == nil {
		return resource
	}
	_, edge := child.Parent()
	properties := resource.Get("Properties")
	for _, name := range edge.SecretNames() {
		if value := properties.Get("Parameters").Get(name); value != nil && value.RefName() == "" {
			hidden := properties.Get("Parameters").With(name, tree.NewString(secret.Mask, value.Origin()))
			properties = properties.With("Parameters", hidden)
		}
	}
	return resource.With("Properties", properties)
}

// nameAll gives each document the path of its template, so that a scanner's settings for paths still apply.
func nameAll(documents []*document) {
	taken := map[string]int{}
	for _, d := range documents {
		path := d.source.Path
		if inside, ok := source.Under(".", path); ok {
			path = inside
		}
		steps := strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
		for i, step := range steps {
			steps[i] = plainName(step)
		}
		stem := strings.TrimSuffix(strings.Join(steps, "/"), ".yaml")
		d.name = stem + ".yaml"
		if taken[strings.ToLower(stem)]++; taken[strings.ToLower(stem)] > 1 {
			d.name = stem + "~" + strconv.Itoa(taken[strings.ToLower(stem)]) + ".yaml"
		}
	}
}

// plainName returns a name that no scanner passes over as hidden, and that needs no escape in a URI or a glob.
func plainName(name string) string {
	if source.IsSkipped(name) {
		name = "_" + name
	}
	return strings.Map(func(r rune) rune {
		if tree.IsName(string(r), "._-") {
			return r
		}
		return '_'
	}, name)
}

// pathAt returns the path of what starts at a line and a column of the text.
func (d *document) pathAt(line, column int) tree.Path {
	if d.written == nil {
		d.written = syntax.Read(source.NewFile(d.name, d.text), syntax.Template, &diag.Collector{})
	}
	file := d.written.Span().File
	if file == nil { // the expansion is past the limits on what cfnx reads
		return nil
	}
	at := file.Offset(line, column)
	for rest := d.text[at:]; line > 0 && rest != ""; rest = d.text[at:] { // on to the key
		switch {
		case rest[0] == '#':
			at += strings.IndexByte(rest, '\n')
		case rest[0] == ' ' || rest[0] == '\n' || strings.HasPrefix(rest, "- "):
			at++
		default:
			return tree.PathAt(file.Span(at, at+1))
		}
	}
	return nil
}

// locate returns the place at a path of the template, or the nearest above it, with the text to underline.
func (d *document) locate(path tree.Path) (at tree.Cursor, span source.Span) {
	at, span = tree.Root(d.template), d.source.Span(0, 0)
	for _, step := range path {
		next, found := at.Step(step)
		if !found {
			break
		}
		// An item of a list parameter is written in its declaration, which is not what a finding is about.
		if at = next; at.Key != nil {
			span = cmp.Or(at.Key.Span(), span)
		} else if place := tree.PathAt(at.Node.Span()); len(place) > 0 && place[0].Key != "Parameters" {
			span = at.Node.Span()
		}
	}
	at.Path = slices.Clip(at.Path)
	return at, span
}

// isAsWritten reports whether the source has a value just as it is.
func isAsWritten(at tree.Cursor) bool {
	span := at.Node.Span()
	if span.File == nil {
		return false
	}
	root, _ := span.File.Tree.(*tree.Node)
	place := tree.PathAt(span)
	written, _ := tree.Root(root).Find(place)
	return tree.Equal(written.Node, at.Node) && len(place) > 0 &&
		place[0].Key != "Parameters" && place[0].Key != "Mappings"
}
