package diff

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file compares the code and the definitions that resources point to.

// ChangedFiles returns the files that differ between a file or folder of the old side and one of the new side.
// It leaves out what is only about deploying if the folder holds the template, whose name it is given.
type ChangedFiles func(names [2]string, template string) []string

// An upload is a local path in a resource of one side.
type upload struct {
	sam.Upload
	name  string
	files source.FS
}

func (v *version) uploadsOf(resource tree.Member) (uploads []upload) {
	for _, u := range sam.Uploads(resource.Value, v.Template.Get("Globals")) {
		location := u.Location(resource.Key.Origin().Loop)
		if name, files := v.Deployment.Settings.Locate(v.Document.File, location); files != nil {
			uploads = append(uploads, upload{u, name, files})
		}
	}
	return uploads
}

// document returns a definition as a tree, or as text if it is not JSON or YAML. It is nil if it cannot be read.
func (c *comparison) document(u upload) *tree.Node {
	if !u.IsDefinition {
		return nil
	}
	file, err := source.Load(u.files, u.name)
	if err != nil {
		return nil
	}
	c.new.Deployment.Settings.Use(params.AccountDigits) // the file may name an account
	document, _ := c.definitions.Get(file, func() (*tree.Node, error) {
		isData := !strings.Contains(u.Path.String(), "MappingTemplate")
		if root := syntax.Read(file, syntax.Snippet, &diag.Collector{}); isData && root.IsData() && !root.HasFailure() {
			return root, nil
		}
		return tree.NewString(strings.ReplaceAll(file.Text, "\r\n", "\n"), tree.Origin{Span: file.Span(0, 0)}), nil
	})
	return document
}

// fileDetails returns how the files of a resource differ between the sides.
func (c *comparison) fileDetails(e *entry) (details []Detail) {
	old := c.old.uploadsOf(e.old)
	for _, now := range c.new.uploadsOf(e.new) {
		at := slices.IndexFunc(old, func(u upload) bool { return slices.Equal(u.Path, now.Path) })
		if at < 0 || slices.Contains(c.leftOut[entryID{e.Section, e.ID}], partOf(now.Path)) {
			continue
		}
		effect := e.effectAt(now.Path)
		if strings.HasSuffix(e.Type, "::LayerVersion") && e.Action != Rename { // a version cannot be updated
			effect = schema.ReplaceYes
		}
		before, after := c.document(old[at]), c.document(now)
		known := len(details)
		switch {
		case before != nil && after != nil:
			details = append(details, c.documentDetails(now.Path, before, after, effect)...)
		case c.changedFiles != nil:
			if cause := c.describeChangedFiles(old[at], now); cause != "" {
				at := now.Value.Span()
				details = append(details, Detail{Path: now.Path, Cause: cause, Replacement: effect, Span: at})
			}
		case before != nil || after != nil:
			c.gaps = append(c.gaps, diag.Notef(diag.NotCompared, now.Value.Span(),
				"the definition %s is not compared, because one side cannot read it", now.Location(e.Loop)))
		}
		// Another path may be one that a build makes.
		if len(details) > known && old[at].Location(e.Loop) == now.Location(e.Loop) {
			e.refuseBrokenFile(now, before, after)
		}
	}
	return details
}

// refuseBrokenFile adds the risk of a changed upload that is gone, or whose document is no longer one.
func (e *entry) refuseBrokenFile(u upload, before, after *tree.Node) {
	// A schema of GraphQL is YAML only by chance, and a placeholder is filled in before the text is parsed.
	isText := strings.Contains(e.Type, "GraphQL") || strings.Contains(after.Text(), ": ${")
	mode, err := u.files.Stat(u.name)
	isGone := errors.Is(err, fs.ErrNotExist)
	if mode.IsDir() { // git keeps no empty folder
		inside, err := u.files.Walk(u.name, 1)
		isGone = err == nil && len(inside) == 0
	}
	if name := diag.Quote(u.Location(e.Loop)); isGone {
		e.refuse(schema.ReplaceMaybe, name+" is deleted", "", "restore it, or name another path")
	} else if before.IsData() && after.IsScalar() && !isText {
		e.refuse(schema.ReplaceMaybe, name+" is no longer a document in JSON or YAML", "", "correct its syntax")
	}
}

func (c *comparison) documentDetails(path tree.Path, was, now *tree.Node, effect schema.Replacement) []Detail {
	var found []Detail
	for _, d := range c.values.Compare(was, now) {
		at := slices.IndexFunc(d.Lines, func(l meaning.Line) bool { return l.Mark != ' ' })
		if at > 0 && now.IsScalar() {
			file := now.Span().File // the place is the first line that differs
			start := len(strings.Join(strings.SplitAfter(file.Text, "\n")[:at], ""))
			d.Span = file.Span(start, start)
		}
		if !d.OnlyLayout && (!d.OnlyType || !d.Path.HasKey("Statement")) { // IAM takes a value with or without quotes
			found = append(found, Detail{Path: path.Then(d.Path...), Before: d.Before, After: d.After, Lines: d.Lines,
				Span: d.Span, Replacement: effect})
		}
	}
	return found
}

// describeChangedFiles says in one line which files differ, or returns "".
func (c *comparison) describeChangedFiles(was, now upload) string {
	names := c.changedFiles([2]string{was.name, now.name}, c.new.Document.File.Path)
	if len(names) > 0 && !now.IsDefinition && source.IsUnder(now.name, c.new.Document.File.Path) {
		names = slices.DeleteFunc(slices.Clone(names), c.new.isPartOfTemplate)
	}
	const maxNamed = 3
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 1:
		return names[0] + " changes"
	case len(names) > maxNamed:
		names = append(names[:maxNamed:maxNamed], fmt.Sprintf("%d more", len(names)-maxNamed))
	}
	return diag.List(names, "and") + " change"
}

// isPartOfTemplate reports whether a file is a snippet, a parameter file or a definition, whose changes show anyway.
func (v *version) isPartOfTemplate(name string) bool {
	if v.parts == nil {
		v.parts = map[string]bool{}
		files := slices.Collect(maps.Values(v.Reads.Files))
		for _, given := range v.Deployment.Settings.Parameters {
			files = append(files, given.ValueSpan.File)
		}
		for _, file := range files {
			v.parts[filepath.Clean(cmp.Or(file, v.Document.File).Path)] = true
		}
		for _, m := range v.section("Resources").Members() {
			for _, u := range v.uploadsOf(m) {
				v.parts[u.name] = v.parts[u.name] || u.IsDefinition
			}
		}
	}
	return v.parts[name]
}

// compareFiles adds the changes to the files of a resource. If the resource changes, its definitions then take the
// place of their paths, so that the risks read them.
func (c *comparison) compareFiles(e *entry) {
	for _, d := range c.fileDetails(e) {
		e.add(d)
		e.Possible = false
	}
	if e.Action != "" {
		e.old.Value, e.new.Value = c.withDocuments(c.old, e.old), c.withDocuments(c.new, e.new)
	}
}

func (c *comparison) withDocuments(v *version, resource tree.Member) *tree.Node {
	body := resource.Value
	for _, u := range v.uploadsOf(resource) {
		if document := c.document(u); document != nil && body.Get("Properties").IsData() {
			body = body.With("Properties", body.Get("Properties").With(partOf(u.Path), document))
		}
	}
	return body
}

// partsWithOtherFiles returns the parts of a resource whose files differ, or may differ for other inputs.
func (t *trial) partsWithOtherFiles(id string, was, now side) (names []string) {
	e := &entry{Change: Change{Section: "Resources", ID: id}, old: was.Member, new: now.Member}
	for _, d := range t.fileDetails(e) {
		names = append(names, partOf(d.Path))
	}
	for _, u := range sam.Uploads(now.Written, nil) {
		if u.Value.IsFunction() && (t.changedFiles != nil || u.IsDefinition) {
			names = append(names, partOf(u.Path))
		}
	}
	return slices.Compact(names)
}

// partOf returns the attribute or property that a path from a resource leads into.
func partOf(path tree.Path) string { return partAt(tree.PathOf("", "").Then(path...)) }
