package paramfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project/field"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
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
	if document.Root == nil && !document.HasErrors() && strings.TrimSpace(document.File.Text) == "" {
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

	switch root, stacks := d.Root, d.Root.Get("Stacks"); {
	case r.sam: // a file that a samconfig file includes
		r.overrides(root)
	case stacks.Kind() == tree.List && stacks.Len() == 0:
		r.Failf(stacks, "the file describes no stack")
	case stacks.Kind() == tree.List:
		r.oneStack(stacks)
	case root.Len() > 0 && root.Kind() == tree.List && isStack(root.Items()[0]): // --query Stacks
		r.oneStack(root)
	case root.Get("StackSet").Kind() == tree.Map:
		r.values(root.Get("StackSet").Get("Parameters"))
	case root.Get("StackInstance").Kind() == tree.Map:
		r.stack(root.Get("StackInstance"))
	case root.Get("Summaries").Kind() == tree.List:
		r.Diags.Add(r.Errorf(root.Member("Summaries").Key, "this listing holds no parameters").
			Helpf("give the output of list-stack-instances to --targets"))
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
	statusKeys := []string{"StackStatus", "CreationTime", "ChangeSetId", "ChangeSetName", "StackSetId"}
	settings := []string{"Tags", "tags", "StackPolicy"}
	isOther := func(member tree.Member) bool { return !slices.Contains(settings, member.Name()) }
	return parametersOf(n) != nil || has("template-file-path") ||
		has("StackId") && slices.ContainsFunc(statusKeys, has) ||
		slices.ContainsFunc(settings, isMap) && !slices.ContainsFunc(n.Members(), isOther)
}

func (r *reader) stack(n *tree.Node) {
	r.values(parametersOf(n))
	if name := n.Get("StackName"); name.IsScalar() {
		r.inputs.StackName = name.Text()
	}
	if id := cmp.Or(ParseStackID(n.Get("StackId").Text()), ParseStackID(r.inputs.StackName)); id.ARN != "" {
		r.inputs.StackID, r.inputs.StackName = id.ARN, id.Name
		r.inputs.Region, r.inputs.AccountID = id.Region, id.Account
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
	r.Diags.Add(r.Errorf(list, "the file describes %d stacks", len(names)).
		Helpf("choose %s with --stack-name", diag.List(names, "or")))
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

// maxValues bounds the values of one file and those that it includes. A template has at most 200 parameters.
const maxValues = 10_000

func tooManyValues(span source.Span) *diag.Diagnostic {
	return diag.Errorf(diag.LimitExceeded, span, "a parameter file may give at most %d values", maxValues)
}

// A reader gathers the values of one file and of those that it includes.
type reader struct {
	field.Checker
	options Options
	inputs  params.Inputs
	// open holds the paths of the files being read, outermost first.
	open []string
	// included counts the files that have been included, and their bytes.
	included, includedBytes int
	// stopped says that a limit has been reached.
	stopped bool
	// sam says that values mean what they do to the SAM CLI.
	sam bool
}

// Values reads the parameters that a part of a file gives: a map of names to values, or a list of the
// API's entries or of KEY=VALUE strings. It includes no files.
func Values(n *tree.Node, check field.Checker) []params.Given {
	r := reader{Checker: check}
	r.values(n)
	return r.inputs.Parameters
}

func (r *reader) add(given params.Given) {
	if len(r.inputs.Parameters) < maxValues {
		r.inputs.Parameters = append(r.inputs.Parameters, given)
	} else {
		r.stop(tooManyValues(given.NameSpan))
	}
}

func (r *reader) stop(problem *diag.Diagnostic) {
	if !r.stopped {
		r.Diags.Add(problem)
	}
	r.stopped = true
}

func (r *reader) values(n *tree.Node) {
	switch {
	case r.stopped || n.Kind() == tree.Null:
	case n.Kind() == tree.List:
		for _, item := range n.Items() {
			if item.Len() == 2 && item.Get("Value") != nil && cmp.Or(item.Get("Key"), item.Get("Name")) != nil {
				r.Diags.Add(r.Errorf(item, "this entry has no ParameterKey").
					Helpf("the keys of an entry are ParameterKey and ParameterValue"))
				continue
			}
			r.values(item)
		}
	case cmp.Or(n.Get("ParameterKey"), n.Get("ParameterValue")) != nil:
		r.entry(n)
	case n.Kind() == tree.Map:
		r.pairs(n)
	case strings.HasPrefix(n.Text(), "file://"):
		r.include(n)
	case splitWord(n.Text()).name == "":
		r.Failf(n, "expected KEY=VALUE, a map of names to values, or entries with ParameterKey and ParameterValue")
	default: // no shell has read this KEY=VALUE, so quotes are part of the value
		w := splitWord(n.Text())
		r.entry((&finder{n.Span()}).entry(w, w.written))
	}
}

// entry reads the API's form of a parameter.
func (r *reader) entry(n *tree.Node) {
	key, value := n.Get("ParameterKey"), n.Get("ParameterValue")
	if key == nil {
		r.lacks(n, "ParameterKey", "this entry")
		return
	}
	given := params.Given{Name: r.Text(key, "ParameterKey"), NameSpan: key.Span(), ValueSpan: cmp.Or(value, key).Span()}
	given.WholeLine = n.Get(wholeLineKey).Text()
	previous := strings.EqualFold(n.Get("UsePreviousValue").Text(), "true")
	switch {
	case given.Name == "":
		return
	case value.Text() == secret.Mask, previous && (value.Kind() == tree.Null || value.Text() == ""):
		given.Missing = true
	case value == nil:
		r.lacks(n, "ParameterValue", "parameter "+diag.Quote(given.Name))
		return
	default:
		var ok bool
		if given.Value, ok = r.text(given.Name, value); !ok {
			return
		}
	}
	if resolved := n.Get("ResolvedValue"); resolved.IsScalar() && resolved.Text() != secret.Mask {
		given.Resolved = new(resolved.Text())
	}
	r.add(given)
}

func (r *reader) lacks(entry *tree.Node, key, what string) {
	problem := r.Errorf(entry, "%s has no %s", what, key)
	if near := r.Diags.Suggest(key, entry.Keys()); near != "" {
		problem = problem.Helpf("is %s a misspelling of it?", diag.Quote(near))
	}
	r.Diags.Add(problem)
}

const includeKey = "$include"

// pairs reads a map of names to values. What the map says itself wins over what it includes.
func (r *reader) pairs(n *tree.Node) {
	for _, name := range n.Get(includeKey).OneOrMany() {
		r.include(name)
	}
	for _, member := range n.Members() {
		if member.Name() != includeKey {
			r.member(member, r.add)
		}
	}
}

// member passes on the value that a member of a map gives, if it has one.
func (r *reader) member(m tree.Member, add func(params.Given)) {
	if value, ok := r.text(m.Name(), m.Value); ok {
		add(params.Given{Name: m.Name(), Value: value, NameSpan: m.Key.Span(), ValueSpan: m.Value.Span()})
	}
}

// Text returns a value as the text that CloudFormation would get, or false after reporting that it has none.
func Text(name string, value *tree.Node, check field.Checker) (string, bool) {
	return (&reader{Checker: check}).text(name, value)
}

func (r *reader) text(name string, value *tree.Node) (string, bool) {
	switch kind := value.Kind(); {
	case kind == tree.Map:
		r.Diags.Add(r.Errorf(value, "the value of %s must be text or a list, not a map", diag.Quote(name)).
			Helpf("put it in quotes if it is JSON, or starts with { or !"))
		return "", false
	case kind == tree.Null && r.sam:
		return "", true
	case kind == tree.Null && syntax.Detect(value.Span().File.Text) == syntax.JSON:
		r.Diags.Add(r.Errorf(value, "the value of %s is null", diag.Quote(name)).
			Helpf(`write "" for an empty value, or leave the entry out`))
		return "", false
	case kind == tree.Null: // a YAML null keeps its text, like any other scalar
		return strings.TrimSpace(value.Span().Text()), true
	case kind == tree.List:
		var members []string
		for _, item := range value.Items() {
			member, ok := r.text(name, item)
			if !ok {
				return "", false
			}
			if !r.sam {
				members = append(members, member)
			} else if member != "" {
				members = append(members, strings.TrimSpace(member))
			}
		}
		return strings.Join(members, ","), true
	case r.sam:
		return r.typedText(name, value), true
	}
	return value.Text(), true
}
