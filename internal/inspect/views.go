package inspect

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxDeployments bounds those that are expanded for one file. A snippet may serve thousands.
const maxDeployments = 32

// A view is one stack with its defaults, in one environment.
type view struct {
	*deploy.Level
	steps func() *steps
	// file is the inspected one as this stack has read it, or nil.
	file *source.File
	// top is the template at the top, if several of those lead to the file.
	top string
	// when has the inputs that deploy the stack, if the defaults do not.
	when diag.Witness
}

// steps are those of a view's evaluation, by what was written.
type steps struct {
	trace *eval.Trace
	// expressions are in the order of evaluation, each before those within it. byStart has them too.
	expressions []expression
	byStart     map[start][]*eval.Step
	// made has the keys that come from each loop, and from each key within a loop.
	made map[start][]*eval.Step
}

// A start identifies a node of the source within one view.
type start struct {
	file   string
	offset uint32
}

func startOf(n *tree.Node) start { return start{n.Span().FileName(), n.Span().Start} }

type expression struct {
	*eval.Step
	// span is its text. For a condition, that is its name.
	span source.Span
	// isInner says that it is a part of another expression, or only names one. It then gets no hint.
	isInner bool
}

// viewsIn returns the stacks that read the file, with those of an environment first.
func (f *File) viewsIn(ctx context.Context, environment string) []*view {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.stacks == nil {
		stacks, err := secret.Settled(f.Graph.Secrets, func() ([]*view, error) { return f.expand(ctx), ctx.Err() })
		if err != nil {
			return nil
		}
		f.stacks, f.views = stacks, lists.Filter(stacks, func(v *view) bool { return v.file != nil })
		if len(lists.GroupBy(f.views, func(v *view) string { return v.top })) == 1 {
			for _, v := range stacks {
				v.top = ""
			}
		}
	}
	isChosen := func(v *view) bool { return v.Deployment.Environment == environment }
	return append(lists.Filter(f.views, isChosen), slices.DeleteFunc(slices.Clone(f.views), isChosen)...)
}

func (f *File) expand(ctx context.Context) (stacks []*view) {
	sets := f.Graph.Sets()
	tops := deploy.Map(ctx, sets[:min(len(sets), maxDeployments)], deploy.Progress{},
		func(instances []*deploy.Deployment) *deploy.Expansion { return instances[0].ExpandNested(ctx, nil) })
	if ctx.Err() != nil {
		return nil
	}
	applications := lists.Map(tops, func(top *deploy.Expansion) *application { return f.applicationOf(ctx, top) })
	isLeft := deploy.LeftToParents(applications, func(a *application) deploy.Nester { return a.nester })
	for _, a := range slices.DeleteFunc(applications, isLeft) {
		for _, level := range a.All() {
			if level.Document != nil {
				// A later request may be the first to need the steps, so they do not end with this one.
				record := func() *steps { return stepsOf(level.Trace(context.WithoutCancel(ctx))) }
				name, when := a.Deployment.Source.Name, a.switches.Witness(level, "")
				stacks = append(stacks, &view{level, sync.OnceValue(record), f.asReadBy(level), name, when})
			}
		}
	}
	return stacks
}

// An application is a stack at the top with its nested stacks.
type application struct {
	*deploy.Level
	switches *explore.Switches
	nester   deploy.Nester
}

// applicationOf switches on only the nested stacks that lead to the file, since this is done for each edit.
func (f *File) applicationOf(ctx context.Context, top *deploy.Expansion) *application {
	isUser := func(t *deploy.Template) bool {
		return slices.ContainsFunc(f.Graph.Deployments, func(d *deploy.Deployment) bool {
			return f.Graph.IsSameFile(t.File, d.Source.File.Path)
		})
	}
	a := &application{Level: top.Levels(), nester: top.AsNester()}
	a.switches = explore.SwitchOn(ctx, a.Level, func(stack *deploy.Level) bool {
		return !f.IsProjectFile && top.Deployment.Source != f.template &&
			slices.ContainsFunc(stack.Templates(), isUser)
	})
	for stack := range a.switches.Stacks {
		parent, _ := stack.Parent()
		a.nester.Nested = append(a.nester.Nested, parent.NestedFiles()...)
	}
	return a
}

// childTemplates returns what the resource with a logical id may deploy: its expansion, or else each template that
// its address may name, as that is written.
func (v *view) childTemplates(id string) (templates []*tree.Node) {
	for _, inner := range v.Inner {
		if inner.ID() == id && inner.Template != nil {
			return []*tree.Node{inner.Template}
		} else if inner.ID() == id {
			for _, t := range inner.Templates() {
				if document, _ := t.Parse(); document != nil {
					templates = append(templates, document.Root)
				}
			}
		}
	}
	return templates
}

// asReadBy returns the file if it is a stack's template or one of its snippets, or gives the values of a stack
// at the top. Otherwise it returns nil.
func (f *File) asReadBy(stack *deploy.Level) (found *source.File) {
	seen := map[*source.File]bool{nil: true}
	consider := func(file *source.File) (isMissing bool) {
		if found == nil && !seen[file] && f.has(file.Span(0, 0)) {
			found = file
		}
		seen[file] = true
		return found == nil
	}
	if consider(stack.Document.File) && stack.Inlined != stack.Document.Root && len(stack.Reads.Files) > 0 {
		tree.Root(stack.Inlined).Walk(func(at tree.Cursor) bool { return consider(at.Node.Span().File) })
	}
	if stack.Outer == nil {
		for _, given := range stack.Deployment.Settings.Parameters {
			consider(given.NameSpan.File)
		}
	}
	return found
}

// name tells the view from others, as in "prod, Network" or "app.yaml, prod, Network".
func (v *view) name() string {
	parts := []string{v.top, v.Deployment.Environment, v.Name()}
	return strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), ", ")
}

func stepsOf(trace *eval.Trace) *steps {
	s := &steps{trace: trace, byStart: map[start][]*eval.Step{}, made: map[start][]*eval.Step{}}
	for _, collections := range trace.Collections {
		for _, step := range collections {
			s.add(step, false)
		}
	}
	for _, step := range trace.Arguments {
		s.add(step, false)
	}
	if len(trace.Passes) > 0 { // the later ones work on what the first has made
		s.add(trace.Passes[0], false)
	}
	return s
}

func (s *steps) add(step *eval.Step, isInner bool) {
	span := step.Written.Span()
	switch step.Kind {
	case eval.DefinitionStep:
		span = step.Key.Span()
	case eval.VariableStep:
		span = span.Narrow("${" + step.Written.RefName() + "}")
	case eval.ContainerStep:
		s.addMade(step)
	}
	isExpression := step.Kind == eval.FunctionStep || step.Kind == eval.VariableStep || isTest(step)
	if isExpression {
		s.expressions = append(s.expressions, expression{step, span, isInner})
	}
	if step.Kind == eval.FunctionStep {
		s.byStart[startOf(step.Written)] = append(s.byStart[startOf(step.Written)], step)
	}
	for _, part := range step.Parts {
		s.add(part, isInner || isExpression)
	}
	switch name := step.Written.Get("Condition"); {
	case step.Kind != eval.EntryStep || step.Condition == nil:
	case step.Condition.Key == step.Key:
		s.add(step.Condition, false)
	case name.IsScalar(): // the attribute of a resource or an output
		s.expressions = append(s.expressions, expression{step.Condition, name.Span(), true})
	}
}

func isTest(step *eval.Step) bool {
	return step.Kind == eval.DefinitionStep || step.Kind == eval.TestStep
}

// addMade records the entries of a map that its own loops have made.
func (s *steps) addMade(container *eval.Step) {
	for _, entry := range container.Parts {
		loop := entry.Key.Origin().Loop
		if loop != nil && loop != container.Loop {
			s.made[startOf(entry.Key)] = append(s.made[startOf(entry.Key)], entry)
		}
		for ; loop != nil && loop != container.Loop; loop = loop.Outer {
			s.made[startOf(loop.Key)] = append(s.made[startOf(loop.Key)], entry)
		}
	}
}

// madeBy returns the entries that come from a key of the file.
func (v *view) madeBy(key *tree.Node) []*eval.Step {
	return v.steps().made[start{v.file.Name, key.Span().Start}]
}

// Environments returns those in which a stack reads the file.
func (f *File) Environments() []string {
	names := lists.Map(f.Graph.Deployments, func(d *deploy.Deployment) string { return d.Environment })
	return lists.Filter(lists.Distinct(names), func(name string) bool { return name != "" })
}
