package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/tree"
)

// errNoTypeName marks a JSON document that is something other than a schema.
var errNoTypeName = errors.New("not a resource provider schema: it has no typeName")

// ParseProvider converts a resource provider schema, or the output of
// `aws cloudformation describe-type`, which holds one.
func ParseProvider(data []byte) (*Type, error) {
	var parsed any
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	doc := asObject(parsed)
	if inner := doc.text("Schema"); inner != "" {
		return ParseProvider([]byte(inner))
	}
	if doc.text("typeName") == "" {
		return nil, errNoTypeName
	}
	c := converter{doc, map[string]*Shape{}, newUnionBuilder()}
	t := &Type{Name: doc.text("typeName"), Properties: c.ref("#")}
	t.Properties.Kinds = Object

	var attributes []Attribute
	for _, path := range propertyPaths(doc, "readOnlyProperties") {
		if i := t.Properties.Index(path); i >= 0 {
			t.Properties.Properties[i].ReadOnly, t.Properties.Properties[i].Required = true, false
		}
		attributes = appendAttributes(attributes, t.Properties, path)
	}
	t.AddAttributes(attributes)

	for _, path := range propertyPaths(doc, "createOnlyProperties") {
		t.CreateOnly = append(t.CreateOnly, CreateOnly{t.Properties.withItemSteps(path), ReplaceYes})
	}
	for _, path := range propertyPaths(doc, "conditionalCreateOnlyProperties") {
		t.CreateOnly = append(t.CreateOnly, CreateOnly{t.Properties.withItemSteps(path), ReplaceMaybe})
	}
	t.NameByIdentifier(propertyPaths(doc, "primaryIdentifier"))
	return t, nil
}

// NameByIdentifier makes the primary identifier t's physical name, if the template sets all its parts and
// they are create-only. Use it only while building a Type.
func (t *Type) NameByIdentifier(identifier []string) {
	for _, name := range identifier {
		i := t.Properties.Index(name)
		if i < 0 || t.Properties.Properties[i].ReadOnly || t.Replacement(tree.PathOf(name)) != ReplaceYes {
			return
		}
	}
	t.Naming.Properties = identifier
}

// propertyPaths returns the pointers listed under key, relative to the properties.
func propertyPaths(doc object, key string) []string {
	var paths []string
	for _, pointer := range doc.texts(key) {
		if path, ok := strings.CutPrefix(pointer, "/properties/"); ok && path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// appendAttributes adds the attribute at path and, for an object, its members.
func appendAttributes(to []Attribute, root *Shape, path string) []Attribute {
	if slices.Contains(strings.Split(path, "/"), "*") {
		return to
	}
	s, _ := root.At(path)
	name := strings.ReplaceAll(path, "/", ".")
	to = append(to, Attribute{name, s.Kinds})
	for _, p := range s.Properties {
		to = append(to, Attribute{name + "." + p.Name, p.Shape.Kinds})
	}
	return to
}

// withItemSteps adds the * steps that some schemas leave out of their pointers.
func (s *Shape) withItemSteps(path string) string {
	var steps []string
	for step := range strings.SplitSeq(path, "/") {
		if s.Kinds == List && step != "*" {
			steps = append(steps, "*")
			s, _ = s.At("*")
		}
		steps = append(steps, step)
		s, _ = s.At(step)
	}
	return strings.Join(steps, "/")
}

// At returns the shape at a path such as Disks/*/Key, in which * stands for a list's items.
// If s does not declare the path, it returns false and a shape that allows anything.
func (s *Shape) At(path string) (*Shape, bool) {
	for step := range strings.SplitSeq(path, "/") {
		switch i := s.Index(step); {
		case i >= 0:
			s = s.Properties[i].Shape
		case step == "*" && s.Items != nil:
			s = s.Items
		default:
			return &Shape{}, false
		}
	}
	return s, true
}
