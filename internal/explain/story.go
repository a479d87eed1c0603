package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// mostLines bounds a story, and mostListed each list within it.
	mostLines  = 120
	mostListed = 12
)

// A story is the text that tells of one value: a headline, and labelled lines under it.
type story struct {
	*subject
	trace   *eval.Trace
	palette diag.Palette
	text    strings.Builder
	lines   int
	// label goes before the next line only.
	label string
	// here is the place that the story is about, from which others are named.
	here source.Span
	// told holds the steps that need no telling again.
	told map[*eval.Step]bool
	// faults are the problems of the steps that the story rests on.
	faults  []*diag.Diagnostic
	blamed  map[*eval.Step]bool
	failing bool
}

func (s *story) headline(format string, args ...any) {
	s.text.WriteString(s.palette.Paint(diag.Bold, diag.Printable(fmt.Sprintf(format, args...))) + "\n")
}

// under sets the label of the next line.
func (s *story) under(label string) *story {
	s.label = label
	return s
}

func (s *story) say(depth int, format string, args ...any) {
	line := strings.Repeat("  ", depth) + diag.Printable(fmt.Sprintf(format, args...))
	s.lines++
	switch {
	case s.lines == mostLines:
		line = "... and more; use a longer --path to see one part"
	case s.lines > mostLines:
		return
	}
	fmt.Fprintf(&s.text, "   %s %s\n", s.palette.Paint(diag.Cyan, fmt.Sprintf("%-7s", s.label)), line)
	s.label = ""
}

// list says the first few of count things, and how many are left.
func (s *story) list(depth, count int, say func(int)) {
	for i := range min(count, mostListed) {
		say(i)
	}
	if count > mostListed {
		s.say(depth, "and %d more", count-mostListed)
	}
}

// cite names a place in brackets, or gives "" for none.
func (s *story) cite(span source.Span) string {
	if span.File == nil {
		return ""
	}
	if call := span.Call(); call != nil && call != s.here.Call() {
		return " (" + span.From(s.here) + ", through " + call.Macro + ")"
	}
	return " (" + span.From(s.here) + ")"
}

// blame keeps the problems of a step and of all that it rests on, whether or not there is room to tell of them.
func (s *story) blame(step *eval.Step) {
	if step == nil || s.blamed[step] {
		return
	}
	if step.Kind == eval.DefinitionStep || step.Faults != nil {
		s.blamed[step] = true
	}
	for _, d := range step.Faults {
		s.faults = append(s.faults, d)
	}
	s.blame(step.Condition)
	for _, part := range step.Parts {
		s.blame(part)
	}
}

// A computed is a function within a map or a list, with the way to it.
type computed struct {
	path tree.Path
	*eval.Step
}

// computedIn lists the outermost functions within a step, but for those that are told already.
func (s *story) computedIn(step *eval.Step, path tree.Path) (found []computed) {
	kept := 0
	for _, part := range step.Parts {
		switch {
		case s.told[part]:
		case part.Kind == eval.EntryStep && part.Key != nil:
			found = append(found, s.computedIn(part, path.Then(tree.Key(part.Key.Text())))...)
		case part.Kind == eval.EntryStep && part.Result.IsNoValue():
			found = append(found, s.computedIn(part, path)...)
		case part.Kind == eval.EntryStep:
			found = append(found, s.computedIn(part, path.Then(tree.Item(kept)))...)
			kept++
		case part.Kind == eval.ContainerStep:
			found = append(found, s.computedIn(part, path)...)
		case !part.Written.IsNoValue() || step.Kind == eval.EntryStep: // as a branch, it is plain to see
			found = append(found, computed{path, part})
		}
	}
	return found
}

// tell gives a step in the order of its evaluation: the expression, what went into it, and its result.
func (s *story) tell(step *eval.Step, depth int, prefix string) {
	if s.lines > mostLines {
		return
	}
	written := show(step.Written)
	switch {
	case step.Kind == eval.VariableStep:
		written = "${" + step.Written.RefName() + "}"
	case step.Written.Get("Condition") != nil && step.Condition != nil:
		s.condition(step.Condition, depth, "")
		return
	}
	if len(s.computedIn(step, nil)) == 0 && step.Condition == nil {
		s.say(depth, "%s%s%s -> %s", prefix, written, s.citeIfFar(step), s.outcome(step))
		return
	}
	s.say(depth, "%s%s%s", prefix, written, s.citeIfFar(step))
	switch taken, _ := origin.Branches(step); {
	case taken != nil && step.Condition.Truth == logic.True:
		s.condition(step.Condition, depth+1, ", so the first branch is taken")
	case taken != nil:
		s.condition(step.Condition, depth+1, ", so the second branch is taken")
	case step.Condition != nil:
		s.condition(step.Condition, depth+1, ", so both branches stay")
	}
	s.parts(step, depth+1)
	s.say(depth, "-> %s", s.outcome(step))
}

// citeIfFar names the line of a function that is not on the story's own, unless its result will name one.
func (s *story) citeIfFar(step *eval.Step) string {
	if at := step.Written.Span(); step.Kind == eval.FunctionStep && step.Written.RefName() == "" && at.From(s.here) != s.here.From(s.here) {
		return s.cite(at)
	}
	return ""
}

func (s *story) parts(step *eval.Step, depth int) {
	seen := map[string]bool{}
	parts := slices.DeleteFunc(s.computedIn(step, nil), func(part computed) bool {
		name := part.Written.RefName()
		repeated := part.Kind == eval.VariableStep && seen[name]
		seen[name] = seen[name] || part.Kind == eval.VariableStep
		return repeated
	})
	s.list(depth, len(parts), func(i int) {
		prefix := ""
		if slices.ContainsFunc(parts[i].path, func(step tree.Step) bool { return step.Index < 0 }) {
			prefix = parts[i].path.String() + ": "
		}
		s.tell(parts[i].Step, depth, prefix)
	})
}

// outcome is the result of a step, with the reason for it.
func (s *story) outcome(step *eval.Step) string {
	result := showResult(step.Result)
	fault := slices.IndexFunc(step.Faults, func(d *diag.Diagnostic) bool { return d.Severity() != diag.Warning })
	switch {
	case step.Result.Kind() == tree.Failed && len(step.Faults) > 0:
		return result + ": " + step.Faults[max(fault, 0)].Message()
	case step.Result.Kind() == tree.Failed && step.Because == "":
		return result
	case step.Kind == eval.TestStep:
		return step.Truth.String()
	case !step.Result.IsFunction() || step.Result.IsNoValue():
	case tree.Equal(step.Result, step.Written):
		return "stays" + cmp.Or(s.because(step), s.whyItStays(step.Result))
	case step.Result.RefName() == "" && !lang.FunctionOf(step.Result).Has(lang.Pure):
		return result + cmp.Or(s.because(step), s.whyItStays(step.Result))
	}
	return result + s.because(step)
}

func (s *story) because(step *eval.Step) string {
	if step.Because == "" {
		return ""
	}
	return ": " + step.Because + s.cite(step.See)
}

func (s *story) whyItStays(function *tree.Node) string {
	switch {
	case function.HasMacro():
		return ": a macro that did not run"
	case lang.FunctionOf(function).Has(lang.Pure):
		return ""
	}
	for reference := range function.References() {
		name, _, _ := strings.Cut(reference.Name, ".")
		if resource := s.Template.Get("Resources").Member(name); resource.Key != nil {
			return ": known once resource " + name + s.cite(resource.Key.Span()) + " is deployed"
		}
		if !strings.HasPrefix(name, "AWS::") {
			return ": no parameter or resource is named " + name
		}
	}
	return ": known only at deployment"
}

// condition gives the truth of a condition and what follows from it, and the first time also why.
func (s *story) condition(definition *eval.Step, depth int, consequence string) {
	truth := definition.Truth.String()
	if definition.Truth == logic.Undecided {
		truth = "not decided by the inputs"
	}
	s.say(depth, "condition %s%s is %s%s", definition.Key.Text(), s.cite(definition.Key.Span()), truth, consequence)
	if s.told[definition] {
		return
	}
	s.told[definition] = true
	s.blame(definition)
	s.parts(definition, depth+1)
	if len(definition.Parts) > 0 && definition.Parts[0].Truth != definition.Truth {
		s.say(depth+1, "the value of a NoEcho parameter decides it")
	}
}
