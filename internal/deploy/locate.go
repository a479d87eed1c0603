package deploy

import (
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// templateAt returns the template that an address in a file means, or else the reason why there is none.
// It marks the edge if that is a guess.
func (d *Deployment) templateAt(edge *Edge, from *source.File, address *tree.Node) (*Template, *diag.Diagnostic) {
	notFollowed := func(format string, args ...any) *diag.Diagnostic {
		args = slices.Insert(args, 0, any(edge.Resource))
		return diag.Notef(diag.NestedTemplate, address.Span(), "the template of %s is not read: "+format, args...)
	}
	switch isBody := edge.Location.Path.HasKey("TemplateBody"); {
	case isBody && address.IsScalar():
		return d.snapshot.embedded(from, edge.Resource, address), nil
	case isBody:
		return nil, notFollowed("its text has values that are not known").Helpf("pass those values as parameters")
	case address.IsData():
		return nil, notFollowed("it is a published application")
	}
	location := inS3Form(outlineOf(address))
	isKnown := !strings.Contains(location, unknownPart) && !strings.Contains(location, tree.DynamicPrefix)
	if name, files := d.Settings.Locate(from, location); files != nil && isKnown {
		// A path that inputs have made, or that a script fills in, need not be the one in the repository.
		isMeantAsIs := strings.Contains(address.Text(), "://") ||
			strings.Trim(address.Span().Text(), `"'`) == address.Text() &&
				!strings.ContainsAny(address.Text(), "${<%@") && !strings.Contains(address.Text(), "__")
		if t := d.snapshot.Template(files, name); t.Err == nil {
			return t, nil
		} else if isMeantAsIs {
			return nil, describeUnreadable(t.Err, address)
		}
	}
	ending := endingOf(address)
	if len(ending) == 0 {
		return nil, notFollowed("the name of its file is not known").
			Helpf("give the inputs that make its address, if there are any")
	}
	names, shared := d.nearestFiles(from, ending)
	switch edge.IsGuess = shared == 1; len(names) {
	case 0:
		return nil, notFollowed("no template here is named %s", diag.Quote(ending[len(ending)-1])).
			Helpf("if it is in another folder, give --s3 s3://BUCKET/PREFIX=DIR")
	case 1:
		// The name before that of the file may be the bucket's host.
		// And the root, or the parent's folder, may be uploaded under any prefix.
		edge.IsDoubtful = edge.IsGuess && len(ending) > 1 && !strings.Contains(ending[len(ending)-2], ".") &&
			d.snapshot.Absolute(filepath.Dir(names[0])) != d.snapshot.Absolute(d.Project.Root) &&
			filepath.Dir(names[0]) != filepath.Dir(from.Path)
		bucket := d.snapshot.Absolute(filepath.Join(names[0], strings.Repeat("../", shared)))
		home := d.snapshot.Absolute(filepath.Dir(from.Path))
		edge.IsGuess = edge.IsGuess || !source.IsUnder(bucket, home) && !source.IsUnder(home, bucket)
		t := d.snapshot.Template(d.Settings.Files, names[0])
		if t.Err != nil {
			return nil, describeUnreadable(t.Err, address)
		}
		return t, nil
	}
	return nil, notFollowed("its address fits %s equally", diag.List(names, "and")).
		Helpf("say which folder stands for its bucket, with --s3 s3://BUCKET/PREFIX=DIR")
}

// earlierChild returns the nested stack that an address gives on the old side, or nil. It also returns a problem if
// the change deletes that template and keeps the address. Found is what the address gives now, and may be nil.
func (d *Deployment) earlierChild(edge Edge, found *Template, address *tree.Node) (*Deployment, *diag.Diagnostic) {
	if d.Earlier == nil || edge.Location.Path.HasKey("TemplateBody") {
		return nil, nil
	}
	old, child := Edge{Resource: edge.Resource}, *d.Earlier
	child.Parent = d.Earlier
	if child.Source, _ = d.Earlier.templateAt(&old, d.Earlier.Source.File, address); child.Source == nil {
		return nil, nil
	} else if found != nil && found.Name == child.Source.Name {
		return &child, nil
	}
	// A new file that fits the address as well is the same template in another folder.
	hasMoved := found != nil && (old.IsGuess || !edge.IsGuess) && !source.Exists(d.Earlier.snapshot.Files, found.Name)
	if hasMoved || source.Exists(d.snapshot.Files, child.Source.Name) ||
		!tree.Equal(d.Source.addressOf(edge.Resource), d.Earlier.Source.addressOf(edge.Resource)) {
		return &child, nil
	}
	const format = "%s still points to %s, which this change deletes or moves"
	return &child, diag.Notef(diag.NestedTemplate, address.Span(), format, edge.Resource, child.Source.Name).
		Blocking(!old.IsDoubtful).Helpf("restore the file, or change the address")
}

// addressOf returns the address of a nested stack as it is written, or nil if a loop or a macro makes the stack.
func (t *Template) addressOf(id string) *tree.Node {
	if document, _ := t.Parse(); document != nil {
		return addressIn(document.Root.Get("Resources").Get(id))
	}
	return nil
}

func describeUnreadable(err error, address *tree.Node) *diag.Diagnostic {
	d := diag.Errorf(diag.NestedTemplate, address.Span(), "%v", err)
	switch {
	case errors.Is(err, source.ErrOutsideRoot):
		return d.AsWarning().Rewordf("the nested stack is not checked: %v", err).
			Helpf("if you trust the template, widen the root with --root")
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(address.Text(), "node_modules/"):
		return d.AsWarning().Helpf("install the project's packages, to have the nested stack checked")
	case errors.Is(err, fs.ErrNotExist) && !strings.Contains(address.Text(), "://"):
		return d.Helpf("a relative path starts from the template's folder")
	}
	return d
}

// inS3Form returns the s3:// address of an object that is given by its URL, and any other location as it is.
// The region and the domain of the URL need not be known.
func inS3Form(location string) string {
	scheme, rest, _ := strings.Cut(location, "://")
	host, path, _ := strings.Cut("."+rest, "/")
	// The bucket is in the host or else in the path, and may itself be named s3.
	end := max(strings.LastIndex(host, ".s3."), strings.LastIndex(host, ".s3-"))
	object, err := url.Parse("./" + path)
	if err != nil || scheme == "s3" || end < 0 ||
		!strings.Contains(host, ".amazonaws.") && !strings.HasSuffix(host, unknownPart) {
		return location
	}
	return "s3://" + strings.TrimLeft(host[:end]+object.Path[1:], "./")
}

// endingOf returns the last folders and the file name of an address, as far as they are known.
func endingOf(address *tree.Node) []string {
	text, _, _ := strings.Cut(outlineOf(address), "?") // a query, such as the version of an object
	text = text[strings.LastIndexAny(text, unknownPart+"}")+1:]
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	ending := strings.FieldsFunc(text, func(r rune) bool { return r == '/' })
	if len(ending) == 1 && (filepath.Ext(text) == text || text[0] == '-' || text[0] == '_') {
		return nil // this is only the end of a name
	}
	return ending
}

const unknownPart = "\x00"

// outlineOf returns the text that an expression gives, with unknownPart for each part of it that is not known.
func outlineOf(n *tree.Node) string {
	var values meaning.Comparer
	outline := func(n *tree.Node) string {
		return strings.Join(lists.Map(values.Parts(n), func(part tree.SubPart) string {
			if part.Variable {
				return unknownPart
			}
			return part.Text
		}), "")
	}
	// Parts does not split an Fn::Join that may drop an item, but the end of its text is still known.
	if join := n.Get("Fn::Join"); join.Item(1).Kind() == tree.List {
		return strings.Join(lists.Map(join.Item(1).Items(), outline), outline(join.Item(0)))
	}
	return outline(n)
}

// nearestFiles returns the templates whose paths share the longest ending with an address, and how many names that
// is. Of those, it returns the nearest to the file that has the address.
func (d *Deployment) nearestFiles(from *source.File, ending []string) (names []string, shared int) {
	partsOf := func(name string) []string { return strings.Split(filepath.ToSlash(d.snapshot.Absolute(name)), "/") }
	home, best := partsOf(filepath.Dir(from.Path)), [3]int{}
	for _, name := range d.filesNamed(from, ending[len(ending)-1]) {
		parts := partsOf(name)
		within := len(parts) - len(partsOf(d.Project.Root))
		common := commonStart(parts[:len(parts)-1], home)
		// The second figure counts the steps up from the parent's folder, and the third the steps down.
		rank := [...]int{min(commonEnd(parts, ending), within), common - len(home), common - len(parts)}
		order := slices.Compare(rank[:], best[:])
		if order < 0 || rank[0] == 1 && d.isWithin(name) || !d.snapshot.isTemplate(d.Settings.Files, name) {
			continue
		}
		if order > 0 {
			names, best = nil, rank
		}
		names = append(names, name)
	}
	return names, best[0]
}

func (s *Snapshot) isTemplate(files source.FS, name string) bool {
	isTemplate, _ := s.sniffed.Get(name, func() (bool, error) { return IsTemplateFile(files, name), nil })
	return isTemplate
}

// isWithin reports whether a file is the template of the deployment, or of one around it.
func (d *Deployment) isWithin(name string) bool {
	return d != nil && (d.snapshot.Absolute(d.Source.Name) == d.snapshot.Absolute(name) || d.Parent.isWithin(name))
}

func commonStart(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

func commonEnd(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[len(a)-1-count] == b[len(b)-1-count] {
		count++
	}
	return count
}
