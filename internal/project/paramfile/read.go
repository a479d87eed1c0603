package paramfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/tree"
)

// Options choose a part of a file that serves several stacks, and say how to read the files that it names.
type Options struct {
	// Environment is that of a samconfig file. If it is "", that is "default".
	Environment string
	// StackName chooses among several stacks in the output of describe-stacks.
	StackName string
	// Load reads a file named by file:// or $include. If it is nil, naming one is an error.
	Load func(path string) (*Document, error)
}

// Read returns what a parameter file says of a deployment. It does not set SSM.
func Read(document *Document, options Options, diags *diag.Collector) params.Inputs {
	r := reader{Checker: field.Checker{Code: diag.ParameterFile, Diags: diags}, options: options}
	if document.Root == nil && !document.Broken() && strings.TrimSpace(document.File.Text) == "" {
		diags.Add(diag.Errorf(diag.ParameterFile, document.File.Span(0, 0), "the file is empty").
			Helpf("if a command wrote it, that command may have failed; write {} for no parameters"))
	}
	r.document(document)
	return r.inputs
}

func (r *reader) document(d *Document) {
	d.Report(r.Diags)
	r.open = append(r.open, d.File.Path)
	defer func() { r.open = r.open[:len(r.open)-1] }()

	switch root := d.Root; {
	case root.Get("Stacks").Kind() == tree.List:
		r.oneStack(root.Get("Stacks"))
	case root.Len() > 0 && root.Kind() == tree.List && isStack(root.Items()[0]): // --query Stacks
		r.oneStack(root)
	case root.Get("StackSet").Kind() == tree.Map:
		r.values(root.Get("StackSet").Get("Parameters"))
	case root.Get("StackInstance").Kind() == tree.Map:
		r.stack(root.Get("StackInstance"))
	case root.Get("Summaries").Kind() == tree.List:
		r.Diags.Add(r.Errorf(root.Member("Summaries").Key, "this listing holds no parameters").Helpf("give the output of list-stack-instances to --targets"))
	case isTemplate(root):
		r.Failf(root, "this is a template, not a parameter file")
	case isStack(root):
		r.stack(root)
	case len(d.Environments()) > 0:
		r.samconfig(d)
	default:
		r.values(root)
	}
}

func isTemplate(n *tree.Node) bool {
	return n.Get("Resources").Kind() == tree.Map || n.Get("TemplateBody") != nil && !isStack(n)
}

// parametersOf returns the member in which a tool's file or an API's reply keeps the parameters.
func parametersOf(n *tree.Node) *tree.Node {
	for _, key := range []string{"Parameters", "parameters", "ParameterOverrides"} {
		if value := n.Get(key); value != nil && !value.IsScalar() {
			return value
		}
	}
	return nil
}

// isStack reports whether a map describes a stack, instead of being the parameters themselves.
func isStack(n *tree.Node) bool {
	has := func(key string) bool { return n.Get(key) != nil }
	isMap := func(key string) bool { return n.Get(key).Kind() == tree.Map }
	return parametersOf(n) != nil || has("template-file-path") ||
		has("StackId") && slices.ContainsFunc([]string{"StackStatus", "CreationTime", "ChangeSetId", "ChangeSetName", "StackSetId"}, has) ||
		slices.ContainsFunc([]string{"Tags", "tags", "StackPolicy"}, isMap) && !slices.ContainsFunc(n.Members(), isNotStackSetting)
}

func isNotStackSetting(member tree.Member) bool {
	return !slices.Contains([]string{"Tags", "tags", "StackPolicy"}, member.Name())
}

func (r *reader) stack(n *tree.Node) {
	r.values(parametersOf(n))
	if name := n.Get("StackName"); name.IsScalar() {
		r.inputs.StackName = name.Text()
	}
	id := cmp.Or(ParseStackID(n.Get("StackId").Text()), ParseStackID(r.inputs.StackName))
	if id != (StackID{}) {
		r.inputs.StackID = id.ARN
		r.inputs.Region = id.Region
		r.inputs.AccountID = id.Account
		r.inputs.StackName = id.Name
	}
}

// oneStack reads the only stack of a list, or the one that the options name.
func (r *reader) oneStack(list *tree.Node) {
	var names []string
	for _, stack := range list.Items() {
		name := cmp.Or(stack.Get("StackName").Text(), ParseStackID(stack.Get("StackId").Text()).Name)
		if list.Len() == 1 || name != "" && name == r.options.StackName {
			if r.Is(stack, tree.Map, "a stack") {
				r.stack(stack)
			}
			return
		}
		names = append(names, diag.Quote(name))
	}
	if len(names) == 0 {
		r.Failf(list, "the file describes no stack")
		return
	}
	r.Diags.Add(r.Errorf(list, "the file describes %d stacks", len(names)).Helpf("choose %s with --stack-name", diag.List(names, "or")))
}

// A StackID is a stack's ARN and its parts.
type StackID struct{ ARN, Region, Account, Name string }

// ParseStackID returns the zero StackID unless text is arn:PARTITION:cloudformation:REGION:ACCOUNT:stack/NAME/ID.
func ParseStackID(text string) StackID {
	parts := strings.SplitN(text, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" || parts[2] != "cloudformation" || !strings.HasPrefix(parts[5], "stack/") {
		return StackID{}
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(parts[5], "stack/"), "/")
	return StackID{ARN: text, Region: parts[3], Account: parts[4], Name: name}
}
