package macros

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// serverless is the translator, behind the part of `sam package` that can be done offline.
type serverless struct{ *outside }

func (s serverless) Transform(ctx context.Context, request *Request) (*Value, error) {
	if request.Region == "" {
		return nil, &Error{
			Message: "the SAM translator needs a region, which decides the partition in the ARNs that it writes",
			Help:    "give one with --region",
		}
	}
	template := (*tree.Node)(request.Fragment)
	for _, resource := range template.Get("Resources").Members() {
		if resource.Value.Get("Type").Text() == "AWS::Serverless::Application" &&
			resource.Value.Get("Properties").Get("Location").Get("ApplicationId") != nil {
			return nil, &Error{
				Message: fmt.Sprintf("application %s is in the Serverless Application Repository, which the translator cannot read offline", diag.Quote(resource.Name())),
				Help:    "give its Location as a path or a URL, or leave the transform to CloudFormation with --skip-macro " + sam.Transform,
			}
		}
	}
	packaged := *request
	packaged.Fragment = (*Value)(withPlaceholders(withoutDefaults(template)))
	value, err := s.outside.Transform(ctx, &packaged)
	if err != nil {
		return nil, err
	}
	translated := (*tree.Node)(value)
	resources := inWrittenOrder(translated.Get("Resources"), template.Get("Resources"))
	return (*Value)(translated.With("Parameters", template.Get("Parameters")).With("Resources", resources)), nil
}

// inWrittenOrder puts each translated resource at the place of the written one whose logical id starts
// its own, as Api does ApiDeployment. Those that belong to none go last.
func inWrittenOrder(translated, written *tree.Node) *tree.Node {
	places := map[string]int{}
	for i, resource := range written.Members() {
		places[resource.Name()] = i
	}
	place := func(id string) int {
		for end := len(id); end > 0; end-- {
			if i, ok := places[id[:end]]; ok {
				return i
			}
		}
		return written.Len()
	}
	return tree.NewMap(slices.SortedFunc(slices.Values(translated.Members()), func(a, b tree.Member) int {
		return cmp.Or(cmp.Compare(place(a.Name()), place(b.Name())), cmp.Compare(a.Name(), b.Name()))
	}), translated.Origin())
}

// withoutDefaults leaves the translator only the request's values. For a parameter that has none there, it
// would take the Default, which is then a Parameter Store key or not what the stack has.
func withoutDefaults(template *tree.Node) *tree.Node {
	return template.With("Parameters", tree.Rewrite(template.Get("Parameters"), func(_ tree.Step, declaration *tree.Node) *tree.Node {
		return declaration.With("Default", nil)
	}))
}

// withPlaceholders puts a marked address where `sam package` would put that of an upload.
func withPlaceholders(template *tree.Node) *tree.Node {
	globals := template.Get("Globals").Get("Function")
	return tree.Rewrite(template, func(section tree.Step, entries *tree.Node) *tree.Node {
		switch section.Key {
		case "Globals":
			return tree.Rewrite(entries, func(_ tree.Step, properties *tree.Node) *tree.Node { return uploaded(properties) })
		case "Resources":
			return tree.Rewrite(entries, func(id tree.Step, resource *tree.Node) *tree.Node {
				kind, ok := strings.CutPrefix(resource.Get("Type").Text(), sam.TypePrefix)
				if !ok {
					return resource
				}
				properties := resource.Get("Properties")
				if kind == "Function" {
					properties = withCode(id.Key, properties, globals)
				}
				return resource.With("Properties", uploaded(properties))
			})
		}
		return entries
	})
}

// withCode gives a function that names no code what the SAM CLI would: the image that it builds,
// or the template's own folder.
func withCode(id string, properties, globals *tree.Node) *tree.Node {
	if properties == nil {
		properties = tree.NewMap(nil, tree.Origin{})
	}
	switch {
	case !properties.IsData() || properties.Get("ImageUri") != nil:
	case properties.Get("PackageType").Text() == "Image":
		return properties.With("ImageUri", tree.NewString(lambda.Placeholder+"/"+id, properties.Origin()))
	case properties.Get("CodeUri") == nil && properties.Get("InlineCode") == nil && globals.Get("CodeUri") == nil:
		return properties.With("CodeUri", tree.NewString(".", properties.Origin()))
	}
	return properties
}

func uploaded(properties *tree.Node) *tree.Node {
	return tree.Rewrite(properties, func(name tree.Step, value *tree.Node) *tree.Node {
		switch name.Key {
		case "CodeUri", "ContentUri", "DefinitionUri", "SchemaUri":
			if local := value.Text(); value.Kind() == tree.String && value.IsFinal() && !strings.Contains(local, "://") {
				return tree.NewString("s3://"+lambda.Placeholder+"/"+path.Join(".", local), value.Origin())
			}
		}
		return value
	})
}
