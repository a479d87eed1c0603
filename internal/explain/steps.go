package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// maxLines limits an explanation, and maxListed limits each list in it.
	maxLines  = 120
	maxListed = 12
)

// editorAdvice takes the place of a flag.
const editorAdvice = "an environment in cfnx.yaml can give one"

// An explanation is the text about one value: a headline, and labelled lines under it.
type explanation struct {
	*deploy.Level
	trace   *eval.Trace
	palette diag.Palette
	text    strings.Builder
	lines   int
	// label goes before the next line only.
	label string
	// here is where the value is written. Other positions are printed relative to it.
	here source.Span
	// printed has the steps that must not be printed again, and collected has those whose faults are in faults.
	printed, collected map[*eval.Step]bool
	faults             []*diag.Diagnostic
	// failed is set if the value depends on something that has an error.
	failed bool
	// inEditor is set if the reader cannot give a flag.
	inEditor bool
	// passed are the parameters that the printed steps get from the parent stack.
	passed []*params.Parameter
}

func (e *explanation) headline(format string, args ...any) {
	e.text.WriteString(e.palette.Paint(diag.Bold, diag.Printable(fmt.Sprintf(format, args...))) + "\n")
}

// under sets the label of the next line.
func (e *explanation) under(label string) *explanation {
	e.label = label
	return e
}

// row prints a line with a label.
func (e *explanation) row(label, format string, args ...any) { e.under(label).line(0, format, args...) }

func (e *explanation) line(depth int, format string, args ...any) {
	line := strings.Repeat("  ", depth) + diag.Printable(fmt.Sprintf(format, args...))
	e.lines++
	switch {
	case e.lines == maxLines:
		line = "... and more; use a longer --path to see one part"
	case e.lines > maxLines:
		return
	}
	fmt.Fprintf(&e.text, "   %s %s\n", e.palette.Paint(diag.Cyan, fmt.Sprintf("%-7s", e.label)), line)
	e.label = ""
}

// list prints the first few of count items, and how many are left.
func (e *explanation) list(depth, count int, printItem func(int)) {
	for i := range min(count, maxListed) {
		printItem(i)
	}
	if count > maxListed {
		e.line(depth, "and %d more", count-maxListed)
	}
}

// cite returns a position in brackets, or "" for the zero Span.
func (e *explanation) cite(span source.Span) string {
	if span.File == nil {
		return ""
	}
	if call := span.Call(); call != nil && call != e.here.Call() {
		return " (" + span.From(e.here) + ", through " + call.Macro + ")"
	}
	return " (" + span.From(e.here) + ")"
}

// collectFaults keeps the faults of a step and of all that it depends on, even of steps that are not printed.
func (e *explanation) collectFaults(step *eval.Step) {
	if step == nil || e.collected[step] {
		return
	}
	if step.Kind == eval.DefinitionStep || step.Faults != nil {
		e.collected[step] = true
	}
	e.faults = append(e.faults, step.Faults...)
	e.collectFaults(step.Condition)
	for _, part := range step.Parts {
		e.collectFaults(part)
	}
}

// An innerFunction is a function within a map or a list, with the path to it.
type innerFunction struct {
	path tree.Path
	*eval.Step
}

// functionsIn lists the outermost functions within a step, except those that are already printed.
func (e *explanation) functionsIn(step *eval.Step, path tree.Path) (found []innerFunction) {
	kept := 0
	for _, part := range step.Parts {
		switch isEntry := part.Kind == eval.EntryStep; {
		case e.printed[part]:
		case isEntry && part.Key != nil:
			found = append(found, e.functionsIn(part, path.Then(tree.Key(part.Key.Text())))...)
		case isEntry && !part.Result.IsNoValue():
			found = append(found, e.functionsIn(part, path.Then(tree.Item(kept)))...)
			kept++
		case isEntry || part.Kind == eval.ContainerStep:
			found = append(found, e.functionsIn(part, path)...)
		case !part.Written.IsNoValue() || step.Kind == eval.EntryStep: // as a branch, AWS::NoValue needs no line
			found = append(found, innerFunction{path, part})
		}
	}
	return found
}

// steps prints the functions on the way to a place, and then the place's own function.
func (e *explanation) steps(at origin.Place) {
	own, container := at.Function(), at.Container()
	isOnTheWay := func(part *eval.Step) bool { return slices.Contains(at.Containers, part) }
	e.under("steps")
	for _, outer := range at.Functions {
		e.printed[own] = true // it comes last
		e.step(outer, 0, "")
		e.printed[outer] = true
		if own == nil && container == nil && origin.Search(outer, isOnTheWay) == nil {
			e.collectFaults(outer)
		}
	}
	if own != nil && !slices.Contains(at.Functions, own) {
		e.step(own, 0, "")
	}
	if at.Step != nil && at.Step != at.Entry && at.Step.Kind == eval.EntryStep && at.Step.Condition != nil {
		e.condition(at.Step.Condition, 0, "")
	} else if own == nil && at.Step != nil && at.Node != nil {
		e.summary(at.Step)
	}
	e.collectFaults(at.Step)
	e.collectFaults(own)
	e.failed = e.failed || at.Node.HasFailure()
	if e.label != "" && at.Node != nil && !e.failed && e.here.Call() == nil && at.Path[0].Key != "Parameters" {
		e.line(0, "none: it is written that way")
	}
	e.label = ""
}

// summary prints one line for each function within a map or a list.
func (e *explanation) summary(container *eval.Step) {
	parts := e.functionsIn(container, nil)
	e.list(0, len(parts), func(i int) {
		written, result, where := parts[i].Written, parts[i].Result, parts[i].path.String()
		isMember := func(s *eval.Step) bool { return s.Key != nil && s.Written == written }
		if result.IsNoValue() && origin.Search(container, isMember) == nil {
			where = strings.TrimSuffix("an item of "+where, " of ")
		}
		origin.Search(parts[i].Step, func(s *eval.Step) bool {
			e.follow(e.parameterOfNested(s))
			return false
		})
		outcome := e.outcome(&eval.Step{Written: written, Result: result})
		e.line(0, "%s: %s%s -> %s", cmp.Or(where, "Condition"), show(written), e.cite(written.Span()), outcome)
	})
}

// step prints a step in the order of its evaluation: the expression, its arguments, and its result.
func (e *explanation) step(step *eval.Step, depth int, prefix string) {
	written, span := show(step.Written), step.Written.Span()
	switch {
	case e.lines > maxLines:
		return
	case step.Kind == eval.VariableStep:
		written = "${" + step.Written.RefName() + "}"
	case step.Written.Get("Condition") != nil && step.Condition != nil:
		e.condition(step.Condition, depth, "")
		return
	case step.Kind == eval.FunctionStep && step.Written.RefName() == "" && span.From(e.here) != e.here.From(e.here):
		written += e.cite(span) // not for a Ref, because its result cites a line
	}
	if len(e.functionsIn(step, nil)) == 0 && step.Condition == nil {
		e.line(depth, "%s%s -> %s", prefix, written, e.outcome(step))
		return
	}
	e.line(depth, "%s%s", prefix, written)
	switch taken, _ := origin.Branches(step); {
	case taken != nil && step.Condition.Truth == logic.True:
		e.condition(step.Condition, depth+1, ", so the first branch is taken")
	case taken != nil:
		e.condition(step.Condition, depth+1, ", so the second branch is taken")
	case step.Condition != nil:
		e.condition(step.Condition, depth+1, ", so both branches stay")
	}
	e.parts(step, depth+1)
	e.line(depth, "-> %s", e.outcome(step))
}

// parts prints the functions within a step. A variable that an Fn::Sub repeats is printed once.
func (e *explanation) parts(step *eval.Step, depth int) {
	seen := map[string]bool{}
	parts := slices.DeleteFunc(e.functionsIn(step, nil), func(part innerFunction) bool {
		return part.Kind == eval.VariableStep && isRepeat(seen, part.Written.RefName())
	})
	e.list(depth, len(parts), func(i int) {
		prefix := ""
		if slices.ContainsFunc(parts[i].path, func(step tree.Step) bool { return step.Index < 0 }) {
			prefix = parts[i].path.String() + ": "
		}
		e.step(parts[i].Step, depth, prefix)
	})
}

// outcome returns the result of a step, with the reason for it.
func (e *explanation) outcome(step *eval.Step) string {
	result, reason := ShowResult(step.Result), ""
	if p := e.parameterOfNested(step); p != nil {
		reason = ": " + e.passedBy(p)
	} else if p := e.Parameters.Lookup(step.Written.RefName()); e.inEditor && p != nil && p.Flag != "" &&
		strings.Contains(step.Reason, p.Flag+" gives") {
		reason = ": no value was given" + e.cite(step.See) + "; " + editorAdvice
	} else if step.Reason != "" {
		reason = ": " + step.Reason + e.cite(step.See)
	}
	switch {
	case step.Result.Kind() == tree.Failed && len(step.Faults) > 0:
		fault := slices.IndexFunc(step.Faults, func(d *diag.Diagnostic) bool { return d.Severity() != diag.Warning })
		return result + ": " + step.Faults[max(fault, 0)].Message()
	case step.Result.Kind() == tree.Failed && reason == "":
	case step.Kind == eval.TestStep:
		return step.Truth.String()
	case !step.Result.IsFunction() || step.Result.IsNoValue():
	case tree.Equal(step.Result, step.Written):
		return "stays" + cmp.Or(reason, e.whyItStays(step.Result))
	case step.Result.RefName() == "" && !lang.FunctionOf(step.Result).Has(lang.Pure):
		return result + cmp.Or(reason, e.whyItStays(step.Result))
	}
	return result + reason
}

func (e *explanation) whyItStays(function *tree.Node) string {
	switch {
	case function.HasMacro():
		return ": a macro that did not run"
	case lang.FunctionOf(function).Has(lang.Pure):
		return ""
	}
	for reference := range function.References() {
		name, _, _ := strings.Cut(reference.Name, ".")
		if resource := e.Template.Get("Resources").Member(name); resource.Key != nil {
			return ": known once resource " + name + e.cite(resource.Key.Span()) + " is deployed"
		}
		if !strings.HasPrefix(name, "AWS::") {
			return ": no parameter or resource is named " + name
		}
	}
	return ": known only at deployment"
}

// condition prints the value of a condition and its consequence. The first time, it also prints the evaluation.
func (e *explanation) condition(definition *eval.Step, depth int, consequence string) {
	truth := definition.Truth.String()
	if definition.Truth == logic.Undecided {
		truth = "not decided by the inputs"
	}
	e.line(depth, "condition %s%s is %s%s", definition.Key.Text(), e.cite(definition.Key.Span()), truth, consequence)
	if isRepeat(e.printed, definition) {
		return
	}
	e.collectFaults(definition)
	e.parts(definition, depth+1)
	if len(definition.Parts) > 0 && definition.Parts[0].Truth != definition.Truth {
		e.line(depth+1, "the value of a NoEcho parameter decides it")
	}
}

// collectionsOf returns each evaluation of the collection of a loop in the map at a place.
func (e *explanation) collectionsOf(at origin.Place, loop lang.Loop) []*eval.Step {
	return lists.Filter(e.trace.Collections[loop.Collection], func(step *eval.Step) bool {
		return at.Loop == nil || slices.Contains(step.Loop.Chain(), at.Loop)
	})
}

// collectionOf returns the evaluation of the collection for an iteration on the way to a place, or nil.
func (e *explanation) collectionOf(at origin.Place, it *tree.Iteration) *eval.Step {
	for _, key := range origin.BodyKeys(at.Containers...) {
		if i := slices.IndexFunc(key.Loops, func(loop lang.Loop) bool { return loop.Key == it.Key }); i >= 0 {
			for _, step := range e.trace.Collections[key.Loops[i].Collection] {
				if step.Loop == it.Outer {
					return step
				}
			}
		}
	}
	return nil
}

// collection prints how a loop got its items.
func (e *explanation) collection(step *eval.Step) {
	if !step.Written.IsFunction() {
		e.line(1, "over %s", ShowResult(step.Result))
	}
	if span := step.Written.Span(); span.Call() != nil && span.Call() != e.here.Call() {
		e.macroCall(span, 1)
	}
	e.parts(step, 1)
	e.collectFaults(step)
	e.failed = e.failed || step.Result.HasFailure()
}

// loop prints the name of a loop, and one evaluation of its collection.
func (e *explanation) loop(loop lang.Loop, collection *eval.Step) {
	scope := ""
	if collection.Loop != nil {
		scope = ", with " + collection.Loop.String()
	}
	e.row("loop", "%s%s%s", loop.Key.Text(), e.cite(loop.Key.Span()), scope)
	e.collection(collection)
}

// loops prints the first evaluation of each of the loops in the map at a place.
func (e *explanation) loops(at origin.Place, loops []lang.Loop) {
	for _, loop := range loops {
		if steps := e.collectionsOf(at, loop); len(steps) > 0 && !isRepeat(e.printed, steps[0]) {
			e.loop(loop, steps[0])
		}
	}
}
