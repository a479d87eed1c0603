package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// finishNested adds the risks to the resource of a nested stack.
func (t *trial) finishNested(e *entry, children []nesting) {
	isSeen := !slices.ContainsFunc(children, nesting.isUnseen)
	// A stack that takes a revision, such as a task definition, is there to be given the next one.
	isPassedOn := func(d Detail) bool { return len(d.Path) > 1 && deploy.IsPassedOn(d.Path[1].Key) && !d.isRevision }
	isHalfRead := func(child nesting) bool {
		was, now := child.edges[0], child.edges[1]
		return was != nil && now != nil && (was.Child == nil) != (now.Child == nil)
	}
	// A guess is no evidence that a new address leads to the same template.
	isAddress := func(d Detail) bool { return len(d.Path) > 1 && d.Path[1].Key == deploy.TemplateProperty(e.new.Value) }
	if latest := children[0].edges[1]; latest != nil && latest.IsDoubtful && slices.ContainsFunc(e.Details, isAddress) {
		isSeen = false
	}
	losesInstances := slices.ContainsFunc(children, func(child nesting) bool { return child.losesInstances })
	switch {
	case isSeen && e.Action == Modify:
		// The child's own changes show what an edit of its text does.
		e.Details = slices.DeleteFunc(e.Details, func(d Detail) bool { return d.Path.HasKey("TemplateBody") })
		if len(e.Details) == 0 {
			e.Change = Change{Section: e.Section, ID: e.ID}
		}
	case e.Action == Modify && (losesInstances || slices.ContainsFunc(e.Details, isPassedOn)),
		slices.ContainsFunc(children, isHalfRead):
		const cause = "its template is not compared, so anything in it may change"
		e.add(Detail{Cause: cause, Replacement: schema.ReplaceMaybe})
		e.MayBeRemoved, e.isUnseen = true, true
	}
	if e.Action == "" {
		return
	}
	t.addRisks(e)
	for _, child := range children {
		e.maskArguments(slices.Concat(child.edges[0].SecretNames(), child.edges[1].SecretNames()))
	}
	isAtRisk := e.hasRisk(DataLoss) || e.isUnseen
	if !isSeen || !slices.ContainsFunc(children, func(child nesting) bool { return child.losesData }) {
		e.Risks = slices.DeleteFunc(e.Risks, func(r Risk) bool { return r.Kind == DataLoss })
	}
	if !isSeen && isAtRisk {
		e.addRisk(DataLoss, mayHoldData)
	}
}

// maskArguments hides what the resource of a nested stack or of a stack set passes to the named NoEcho parameters.
func (e *entry) maskArguments(names []string) {
	if len(names) == 0 {
		return
	}
	isArgument := func(path tree.Path) bool {
		return len(path) == 3 && path[1].Key == "Parameters" && slices.Contains(names, path[2].Key)
	}
	var mask func(path tree.Path, n *tree.Node) *tree.Node
	mask = func(path tree.Path, n *tree.Node) *tree.Node {
		if isArgument(path) {
			return masked(n)
		} else if slices.Contains(names, n.Get("ParameterKey").Text()) {
			return n.With("ParameterValue", masked(n.Get("ParameterValue")))
		}
		return tree.Rewrite(n, func(s tree.Step, child *tree.Node) *tree.Node { return mask(path.Then(s), child) })
	}
	e.Body = mask(nil, e.Body)
	for i := range e.Details {
		d := &e.Details[i]
		if len(d.Path) > 3 && isArgument(d.Path[:3]) { // a path into a JSON text would show a part of it
			d.Path = d.Path[:3]
		}
		d.Before, d.After = mask(d.Path, d.Before), mask(d.Path, d.After)
		if slices.Contains(d.Path, tree.Key("ParameterValue")) { // its key is not at hand
			d.Before, d.After = masked(d.Before), masked(d.After)
		}
	}
}

// examineNested plans the cases that lead to the nested stack of a resource, or to another template for it.
// Those are needed whether or not the resource has been edited, since its template may have been.
func (t *trial) examineNested(id string, was, now side) {
	reads := slices.Concat(t.context, was.Loop, now.Loop, t.readsOfAbsence("Resources", was, now), was.Gate, now.Gate)
	gates := len(reads)
	for _, s := range []side{was, now} {
		reads = append(reads, s.readsIn(deploy.TemplateProperty(s.Value))...)
	}
	if reads != nil {
		if t.ways == nil {
			t.ways = map[string]*explore.Unit{}
		}
		t.ways[id] = cmp.Or(t.ways[id], &explore.Unit{Owner: append(slices.Clip(t.stack.Nested), id)})
		path := t.PathOf(t.values, reads)
		if t.Branch(t.ways[id], path, explore.NamedValues); path.CanBeTaken() {
			t.noteAbsentChildren(id, was.isOn || now.isOn)
		}
	}
	for i := gates; i < len(reads); i++ {
		reads[i].IsInAddress = !reads[i].Decides
	}
	for _, child := range t.children[id] {
		if edge := cmp.Or(child.edges[1], child.edges[0]); edge.IsDoubtful && edge.Child != nil {
			t.addGap(describeGuess(edge))
		}
		if child.trial != nil {
			child.context = eval.DistinctReads(reads)
			child.mayBeSwitched = t.mayBeSwitched || t.isSwitched(was, now)
		} else if t.PathOf(t.values, reads).CanBeTaken() {
			t.noteUnread(child.edges)
		}
	}
}

// noteAbsentChildren finds the stacks that the first trial has for a resource, and that this one does not deploy.
// The first trial has every stack whose condition it cannot decide, even one that no inputs lead to.
func (t *trial) noteAbsentChildren(id string, isOn bool) {
	children := t.children[id]
	if t.base == nil || isOn && children == nil || slices.ContainsFunc(children, nesting.isUnseen) {
		return
	}
	for _, first := range t.base.children[id] {
		isSame := func(child nesting) bool { return child.survey == first.survey }
		if !first.isUnseen() && !slices.ContainsFunc(children, isSame) {
			first.noteSwitchedOff()
		}
	}
}

// noteSwitchedOff records, for each entry of a stack and of those within it, a case in which neither side has it.
func (n nesting) noteSwitchedOff() {
	if n.isUnseen() {
		return
	}
	for _, r := range n.order {
		if a := r.parts[gate]; a != nil {
			a.isCompared = true
		}
	}
	for _, children := range n.children {
		for _, child := range children {
			child.noteSwitchedOff()
		}
	}
}

func describeGuess(edge *deploy.Edge) *diag.Diagnostic {
	format := "%s is taken to be the template of %s, though only the name of the file fits its address"
	if edge.IsMisfit {
		format = "%s has the name of the template of %s, but lacks its parameters, so that template is not compared"
	}
	file := edge.Child.Document.File.Name
	return diag.Notef(diag.NestedTemplate, edge.Location.Node.Span(), format, file, edge.Resource).
		Helpf("say which folder stands for its bucket, with --s3 s3://BUCKET/PREFIX=DIR")
}

// noteUnread names a nested stack whose template could not be read. That is an error if the change brings it.
func (t *trial) noteUnread(edges [2]*deploy.Edge) {
	problemOf := func(edge *deploy.Edge) *diag.Diagnostic {
		if edge == nil || edge.Child != nil || len(edge.Problems) == 0 {
			return nil
		}
		return cmp.Or(append(Errors(edge.Problems, false), edge.Problems[0])...)
	}
	was, now := problemOf(edges[0]), problemOf(edges[1])
	problem, edge := cmp.Or(now, was), cmp.Or(edges[1], edges[0])
	isNew := now != nil && (was == nil || was.Span().Text() != now.Span().Text() ||
		now.Code() != diag.NestedTemplate && !source.SameText(was.Span().File.Text, now.Span().File.Text))
	switch {
	case problem == nil:
	case edge.IsRefused && now != nil:
		t.refusals = diag.Distinct(append(t.refusals, now))
	case isNew && now.Severity() == diag.Error:
		nesting := t.new.Deployment.Nesting + edge.Resource + "/"
		s := t.surveyOf(stackKey{nesting: nesting}, [2]*deploy.Expansion{})
		s.stack = Stack{Template: now.Span().FileName(), Errors: Errors(edge.Problems, false)}
		if now.Code() == diag.NestedTemplate { // the file is not there
			s.stack.Template = edge.Location.Node.Text()
		}
		s.stack.Nested = append(t.new.Deployment.Path(), edge.Resource)
		s.isEdited, s.hasSide = true, [2]bool{true, true}
	case problem.Severity() == diag.Note:
		t.addGap(problem)
	default:
		t.addGap(problem.AsWarning().Rewordf("the template of %s is not read: %s", edge.Resource, problem.Message()))
	}
}

func (s *survey) addGap(d *diag.Diagnostic) { s.stack.Gaps = diag.Distinct(append(s.stack.Gaps, d)) }

// editOfArgument returns why the resource of a nested stack may pass another value for a parameter than before.
func (t *trial) editOfArgument(resource, name string) edit {
	was, now := t.old.side("Resources", resource), t.new.side("Resources", resource)
	old, current := t.old.writtenArgument(was.Written, name), t.new.writtenArgument(now.Written, name)
	if t.finder().between(old, current) != unedited || t.ofMacros(was, now) != unedited ||
		!sameIterations(was, now) && current.HasFunction() {
		return edited
	}
	return unedited
}

// writtenArgument returns the smallest part of a resource, as it is written, that decides what a parameter is passed.
func (v *version) writtenArgument(resource *tree.Node, name string) *tree.Node {
	properties := resource.Get("Properties")
	hasUnknownKeys := func(n *tree.Node) bool { return !isPlain(n) }
	if !isPlain(resource) || !isPlain(properties) ||
		slices.ContainsFunc(properties.Get("StackInstancesGroup").OneOrMany(), hasUnknownKeys) {
		return resource
	}
	arguments, _ := v.arguments.Get(resource, func() (*tree.Node, error) { return deploy.ArgumentsOf(resource), nil })
	if !isPlain(arguments) {
		return arguments
	}
	return arguments.Get(name)
}

// isSwitched reports whether an edit may change for which inputs a nested stack is deployed.
func (t *trial) isSwitched(was, now side) bool {
	return t.editOfGate("Resources", was, now) != unedited ||
		was.Key.Origin().Loop != nil && len(t.editedLoops["Resources"]) > 0
}

// editOfOutput returns why an output of a nested stack may have another value than before.
func (t *trial) editOfOutput(resource, attribute string) edit {
	name, isOutput := strings.CutPrefix(attribute, deploy.OutputPrefix)
	was, now := t.old.side("Resources", resource), t.new.side("Resources", resource)
	switch {
	case !isOutput:
		return unedited
	case was.Key == nil || now.Key == nil: // a loop may have a part in its name
		return edited
	}
	children, output := t.children[resource], t.new.Deployment.Nesting+resource+"."+name
	isRead := func(child nesting) bool {
		was, now := child.edges[0], child.edges[1]
		return was == nil || now == nil || was.Child != nil || now.Child != nil
	}
	differs := func(child nesting) bool {
		if child.trial == nil {
			return isRead(child)
		}
		old, current := child.old.side("Outputs", name), child.new.side("Outputs", name)
		return !sameIterations(old, current) || child.finder().between(old.Written, current.Written) != unedited
	}
	switch {
	case children != nil && !slices.ContainsFunc(children, isRead):
		return unedited
	case t.editedOutputs[output] || t.isSwitched(was, now):
		return edited
	case len(children) > 1 || slices.ContainsFunc(children, differs): // several templates leave the outputs unknown
		t.editedOutputs[output], t.mustRestart = true, t.mustRestart || t.assumedOutputs[output]
		return edited
	}
	// The stack may be switched off here, or have another template in other trials. Those tell whether this was right.
	t.assumedOutputs[output] = true
	return unedited
}

// checkAssumedOutputs looks at the outputs that an earlier trial has taken to be unedited.
func (t *trial) checkAssumedOutputs() {
	for resource, children := range t.children {
		for _, child := range children {
			for _, edge := range child.edges {
				if edge == nil || edge.Child == nil {
					continue
				}
				for name := range edge.Child.Template.Get("Outputs").Keys() {
					if t.assumedOutputs[t.new.Deployment.Nesting+resource+"."+name] {
						t.editOfOutput(resource, deploy.OutputPrefix+name)
					}
				}
			}
		}
	}
}
