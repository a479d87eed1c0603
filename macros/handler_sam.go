package macros

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// samMacro does the part of `sam package` that can be done offline, and then runs the translator.
type samMacro struct{ *lambdaMacro }

func (s samMacro) Transform(ctx context.Context, request *Request) (*Value, error) {
	if request.Region == "" {
		return nil, errorf("the SAM translator needs a region, which decides the partition in the ARNs that it writes").
			withHelp("give one with --region")
	}
	template := (*tree.Node)(request.Fragment)
	for _, resource := range template.Get("Resources").Members() {
		if resource.Value.Get("Type").Text() == "AWS::Serverless::Application" &&
			resource.Value.Get("Properties").Get("Location").Get("ApplicationId") != nil {
			return nil, errorf("application %s is in the Serverless Application Repository, "+
				"which the translator cannot read offline", diag.Quote(resource.Name())).
				withHelp("give its Location as a path or a URL, " +
					"or leave the transform to CloudFormation with --skip-macro " + sam.Transform)
		}
	}
	packaged := *request
	packaged.Fragment = (*Value)(withPlaceholders(withoutDefaults(template)))
	value, err := s.lambdaMacro.Transform(ctx, &packaged)
	if err != nil {
		return nil, err
	}
	translated := (*tree.Node)(value)
	resources := inWrittenOrder(translated.Get("Resources"), template.Get("Resources"))
	return (*Value)(translated.With("Parameters", template.Get("Parameters")).With("Resources", resources)), nil
}

// inWrittenOrder puts each translated resource at the position of the written resource whose logical id is a
// prefix of its own: ApiDeployment goes where Api was. The other resources go last.
func inWrittenOrder(translated, written *tree.Node) *tree.Node {
	positions := map[string]int{}
	for i, resource := range written.Members() {
		positions[resource.Name()] = i
	}
	position := func(id string) int {
		for end := len(id); end > 0; end-- {
			if i, ok := positions[id[:end]]; ok {
				return i
			}
		}
		return written.Len()
	}
	return tree.NewMap(slices.SortedFunc(slices.Values(translated.Members()), func(a, b tree.Member) int {
		return cmp.Or(cmp.Compare(position(a.Name()), position(b.Name())), cmp.Compare(a.Name(), b.Name()))
	}), translated.Origin())
}

// withoutDefaults makes the translator use only the request's values. For a parameter without a value, it would
// use the Default, which in that case is a Parameter Store key or differs from the stack's value.
func withoutDefaults(template *tree.Node) *tree.Node {
	dropDefault := func(_ tree.Step, declaration *tree.Node) *tree.Node { return declaration.With("Default", nil) }
	return template.With("Parameters", tree.Rewrite(template.Get("Parameters"), dropDefault))
}

// withPlaceholders puts a placeholder address where `sam package` would put the address of an upload.
func withPlaceholders(template *tree.Node) *tree.Node {
	globals := template.Get("Globals")
	resources := tree.Rewrite(template.Get("Resources"), func(id tree.Step, resource *tree.Node) *tree.Node {
		kind, ok := strings.CutPrefix(resource.Get("Type").Text(), sam.TypePrefix)
		if !ok {
			return resource
		}
		properties := resource.Get("Properties")
		if kind == "Function" {
			properties = withCode(id.Key, properties, globals.Get("Function"))
		}
		return resource.With("Properties", withS3URLs(properties))
	})
	packaged := tree.Rewrite(globals, func(_ tree.Step, defaults *tree.Node) *tree.Node { return withS3URLs(defaults) })
	return template.With("Globals", packaged).With("Resources", resources)
}

// withCode gives a function that names no code the same default as the SAM CLI: the image that it builds,
// or the folder of the template.
func withCode(id string, properties, globals *tree.Node) *tree.Node {
	properties = cmp.Or(properties, tree.NewMap(nil, tree.Origin{}))
	switch {
	case !properties.IsData() || properties.Get("ImageUri") != nil:
	case properties.Get("PackageType").Text() == "Image":
		return properties.With("ImageUri", tree.NewString(lambda.Placeholder+"/"+id, properties.Origin()))
	case properties.Get("CodeUri") == nil && properties.Get("InlineCode") == nil && globals.Get("CodeUri") == nil:
		return properties.With("CodeUri", tree.NewString(".", properties.Origin()))
	}
	return properties
}

func withS3URLs(properties *tree.Node) *tree.Node {
	return tree.Rewrite(properties, func(name tree.Step, value *tree.Node) *tree.Node {
		isUpload := slices.Contains([]string{"CodeUri", "ContentUri", "DefinitionUri", "SchemaUri"}, name.Key)
		if isUpload && value.Kind() == tree.String && value.IsFinal() && !strings.Contains(value.Text(), "://") {
			return tree.NewString("s3://"+lambda.Placeholder+"/"+path.Join(".", value.Text()), value.Origin())
		}
		return value
	})
}
