package include

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// Name is what templates call the macro.
const Name = "AWS::Include"

// A Macro serves one call of AWS::Include.
type Macro struct {
	Call *source.Call
	// Template is the file that relative locations start from.
	Template *source.File
	Locator
	// Read gets the file at each location that is asked for.
	Read map[string]*source.File
	// Diags gets the problems within the snippet, for which the result is a failed value.
	Diags *diag.Collector
}

// Transform returns the fragment's own members, and then the snippet's.
func (m Macro) Transform(_ context.Context, request *macros.Request) (*macros.Value, error) {
	file, err := m.load((*tree.Node)(request.Params).Get("Location"))
	if err != nil {
		return nil, err
	}
	file = file.Through(m.Call)
	snippet := syntax.Read(file, syntax.Snippet, m.Diags)
	if snippet != nil && snippet.Kind() != tree.Map {
		m.Diags.Add(diag.Errorf(diag.IncludeSnippet, snippet.Span(), "a snippet must be a map, and this is %s", snippet.Kind()).
			Helpf("move the key that holds it into the snippet too"))
	}
	if snippet.Kind() != tree.Map {
		return (*macros.Value)(tree.NewFailed(tree.Origin{Span: m.Call.Span})), nil
	}
	return (*macros.Value)(m.merge((*tree.Node)(request.Fragment), snippet)), nil
}

func (m Macro) merge(siblings, snippet *tree.Node) *tree.Node {
	if siblings.Len() == 0 {
		return snippet
	}
	members := tree.NewBuilder(siblings.Len() + snippet.Len())
	for _, member := range siblings.Members() {
		members.Set(member)
	}
	for _, member := range snippet.Members() {
		if old, replaced := members.Set(member); replaced {
			m.Diags.Add(diag.Warningf(diag.IncludeOverrides, old.Key.Span(), "the snippet also has the key %s, and replaces this one", diag.Quote(member.Name())).
				See(member.Key.Span(), "the snippet's"))
		}
	}
	return members.Map(siblings.Origin())
}

func refuse(format string, args ...any) *macros.Error {
	return &macros.Error{Parameter: "Location", Message: fmt.Sprintf(format, args...)}
}

func (m Macro) load(location *tree.Node) (*source.File, error) {
	if location.Kind() != tree.String || location.Text() == "" {
		return nil, refuse("it needs the parameter Location, a path or an s3:// address")
	}
	name, files := m.Locate(m.Template, location.Text())
	m.Read[location.Text()] = nil
	switch text := location.Text(); {
	case strings.HasPrefix(text, "s3://"):
		if files == nil {
			failure := refuse("no local folder stands for %s", text)
			bucket, _, _ := strings.Cut(strings.TrimPrefix(text, "s3://"), "/")
			failure.Help = "give --s3 s3://" + bucket + "/=DIR, or leave the call in place with --skip-macro " + Name
			return nil, failure
		}
	case strings.Contains(text, "://") || strings.HasPrefix(text, "arn:"):
		failure := refuse("%s is neither a path nor an s3:// address", diag.Quote(text))
		failure.AWSMessage = diag.AWSIncludeLocation.Fill()
		return nil, failure
	case files == nil:
		return nil, refuse("no root was given, so no file may be read")
	}
	file, err := source.Load(files, name)
	if err == nil {
		m.Read[location.Text()] = file
		return file, nil
	}
	failure := refuse("%v", err)
	switch {
	case errors.Is(err, source.ErrOutsideRoot):
		failure.Help = "if you trust the template, widen the root with --root"
	case errors.Is(err, fs.ErrNotExist) && !strings.Contains(location.Text(), "://"):
		failure.Help = "a relative location starts from the template's folder"
	}
	return nil, failure
}
