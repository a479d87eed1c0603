package diff

import (
	"cmp"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/include"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// A fault is an error of one side.
type fault struct {
	*diag.Diagnostic
	isOld bool
	// isShared says that the other side has it too. If isFatal, nothing can be compared.
	isShared, isFatal bool
}

// faultsOf returns the errors of both sides, with one for each loop iteration.
func faultsOf(sides [2]*deploy.Expansion, strict bool) (faults []fault) {
	for _, pair := range [][2]*deploy.Expansion{sides, {sides[1], sides[0]}} {
		own, other := pair[0], pair[1]
		if own == nil {
			continue
		}
		var elsewhere map[diag.Likeness]bool
		for i, d := range slices.Concat(own.InputProblems(), own.Unfolded) {
			isCause := d.Code() == diag.NotAllTried && isUnusable(own)
			if d.Severity() != diag.Error && (!strict && !isCause || d.Severity() != diag.Warning) {
				continue
			}
			if elsewhere == nil && other != nil {
				elsewhere = map[diag.Likeness]bool{}
				for _, e := range other.Unfolded {
					elsewhere[e.Likeness()] = true
				}
			}
			isSame := func(e *diag.Diagnostic) bool { return e.Code() == d.Code() && e.Subject() == d.Subject() }
			// An input is for both sides, so it is enough that one of them declares it.
			// What a parent passes is for validation to judge.
			if d.Code() == diag.ParameterUnknown &&
				(own.Deployment.Parent != nil || other != nil && !slices.ContainsFunc(other.Unfolded, isSame)) {
				continue
			}
			isShared := elsewhere[d.Likeness()]
			passed := refusedArgument(d, own)
			mayBeAvoided := passed != nil && (isShared || params.IsBlank(passed.Value))
			isFatal := i < len(own.InputProblems()) || d.Severity() != diag.Error || isUnusable(own) ||
				isOfRun(d, own) && !mayBeAvoided
			faults = append(faults, fault{d.AsError(), own == sides[0], isShared, isFatal})
		}
	}
	return faults
}

// refusedArgument returns the value that a parent passes, if the error is that the nested stack refuses it.
func refusedArgument(d *diag.Diagnostic, x *deploy.Expansion) *params.Given {
	given := x.Deployment.Settings.Parameters
	at := slices.IndexFunc(given, func(g params.Given) bool { return g.Name == d.Subject() })
	if at < 0 || d.Code() != diag.ParameterConstraint || x.Deployment.Parent == nil {
		return nil
	}
	return &given[at]
}

// isUnusable reports whether an expansion has failed as a whole, or in one of its sections.
func isUnusable(x *deploy.Expansion) bool {
	hasFailed := func(section tree.Member) bool { return section.Value.Kind() == tree.Failed }
	return x != nil && (x.Template.Kind() != tree.Map || slices.ContainsFunc(x.Template.Members(), hasFailed))
}

// isOfRun reports whether an error comes from how cfnx is run, and not from the template.
func isOfRun(d *diag.Diagnostic, x *deploy.Expansion) bool {
	switch d.Code() {
	case diag.ParameterUnknown, diag.MacroNotRun, diag.MacroSecret, diag.LimitExceeded, diag.InternalError:
		return true
	case diag.MacroFailed:
		return d.Subject() != include.Name
	case diag.ParameterConstraint:
		isDefault := func(p *params.Parameter) bool { return p.Attribute("Default").Span() == d.Span() }
		return !slices.ContainsFunc(x.Parameters.Declared, isDefault)
	}
	return false
}

// errorsOf returns the faults as the errors of a stack, and lists one that is in a file of both sides only once.
func errorsOf(faults []fault) []*diag.Diagnostic {
	var before, after []*diag.Diagnostic
	for _, f := range faults {
		if f.isOld {
			before = append(before, f.Diagnostic)
		} else {
			after = append(after, f.Diagnostic)
		}
	}
	return diag.Distinct(slices.Concat(diag.Fold(before), diag.Fold(after)))
}

// pathTo returns the path that has led to a fault.
func (t *trial) pathTo(f fault) *explore.Path {
	path := f.ExpandedPath()
	depth := 3
	if len(path) > 2 && path[2].Key == "Properties" {
		depth++
	}
	key := faultPlace{f.isOld, cmp.Or(path[:min(len(path), depth)].String(), f.Subject())}
	if _, isKnown := t.faultPaths[key]; !isKnown {
		t.faultPaths[key] = t.findPathTo(f)
	}
	return t.faultPaths[key]
}

// A faultPlace is a property of one side, or something above that.
type faultPlace struct {
	isOld bool
	path  string
}

func (t *trial) findPathTo(f fault) *explore.Path {
	v, path := t.new, f.ExpandedPath()
	if f.isOld {
		v = t.old
	}
	if passed := refusedArgument(f.Diagnostic, v.Expansion); passed != nil {
		value := v.Resolve([]eval.Read{{Parameter: v.Parameters.Lookup(passed.Name)}})
		return t.PathOf(t.values, v.StructureReads(), value)
	}
	if len(path) < 2 {
		return t.PathOf(t.values, v.StructureReads())
	}
	s := v.side(path[0].Key, path[1].Key)
	reads := s.Body
	if len(path) > 2 && path[2].Key != "Properties" || len(path) > 3 {
		reads = s.readsIn("Properties", partAt(path))
	}
	return t.PathOf(t.values, s.Loop, s.Gate, reads)
}

// partAt returns the attribute or property that a path leads into, or "".
func partAt(path tree.Path) string {
	if len(path) > 3 && path[2].Key == "Properties" {
		return path[3].Key
	}
	if len(path) > 2 {
		return path[2].Key
	}
	return ""
}

// stoppingErrors returns the errors if one side has a fault of its own that no other inputs are expected to avoid.
func (t *trial) stoppingErrors() []*diag.Diagnostic {
	isTried := map[*explore.Path]bool{}
	isStopping := func(f fault) bool {
		path := t.pathTo(f)
		if f.isShared || isTried[path] {
			return false
		}
		isTried[path] = true
		return path.CanBeTaken() && !t.HasBlankDefault(path)
	}
	if slices.ContainsFunc(t.faults, isStopping) {
		return errorsOf(slices.DeleteFunc(t.faults, func(f fault) bool { return !t.pathTo(f).CanBeTaken() }))
	}
	return nil
}

// unavoidableErrors returns the faults of one side alone that no inputs have avoided.
func (s *survey) unavoidableErrors() []*diag.Diagnostic {
	isUnavoidable := func(f fault) bool {
		path := f.ExpandedPath()
		if f.isShared || len(path) < 2 || s.records[entryID{path[0].Key, path[1].Key}] == nil {
			return false
		}
		parts := s.records[entryID{path[0].Key, path[1].Key}].parts
		a := cmp.Or(parts[partAt(path)], parts[""], parts[gate])
		return a != nil && a.hasFailed && !a.isCompared
	}
	unavoidable := lists.Filter(s.faults, isUnavoidable)
	if len(unavoidable) == 0 {
		return nil
	}
	return errorsOf(unavoidable)
}

// noteNewFaults keeps the faults of a trial that only the new side has, in what has been edited.
func (t *trial) noteNewFaults() {
	if t.new.Deployment.Source == nil || !diag.HasErrors(t.new.Unfolded) {
		return
	}
	sides := [2]*deploy.Expansion{1: t.new.Expansion}
	if t.old.Deployment.Source != nil {
		sides[0] = t.old.Expansion
	}
	for _, f := range faultsOf(sides, false) {
		if path := t.pathTo(f); !f.isOld && !f.isShared && path.CanBeTaken() {
			t.newFaults = append(t.newFaults, f.When(t.Witness(path)))
		}
	}
}

// describeGaps says what the comparison has left out, and why.
func (s *survey) describeGaps() []*diag.Diagnostic {
	var gaps []*diag.Diagnostic
	seen := map[diag.Key]bool{}
	add := func(d *diag.Diagnostic, whose string) {
		path := d.ExpandedPath()
		if seen[d.Key().Fault()] {
			return
		}
		seen[d.Key().Fault()] = true
		const format = "%s is left out where it fails on %s: %s"
		what := cmp.Or(path[:min(len(path), 4)].String(), "what depends on this")
		if len(path) == 1 {
			what = "a loop in " + what
		}
		gaps = append(gaps, diag.Warningf(diag.NotCompared, d.Span(), format, what, whose, d.Message()).
			When(d.Witness()).Helpf("%s", d.Help()))
	}
	for _, f := range s.faults {
		switch {
		case s.first == nil || f.isOld && f.isShared || !s.first.pathTo(f).CanBeTaken():
		case f.isShared:
			add(f.Diagnostic, "both sides")
		case f.isOld:
			add(f.Diagnostic, "the old side")
		default:
			add(f.Diagnostic, "the new side")
		}
	}
	for _, d := range s.newFaults {
		add(d, "the new side")
	}
	if s.first != nil {
		gaps = append(gaps, diag.Distinct(s.first.gaps)...)
	}
	if slices.ContainsFunc(s.order, func(r *record) bool { return r.first != nil || r.cases != nil }) {
		gaps = append(gaps, s.describeUnrunMacros()...)
	}
	if s.stack.Nested == nil {
		gaps = append(gaps, s.describeRefusedValues()...)
	}
	for _, d := range cmp.Or(s.sides[1], s.sides[0]).Unfolded {
		if d.Code() == diag.NotAllTried {
			gaps = append(gaps, d)
		}
	}
	return gaps
}

// describeRefusedValues names the values that a deployed stack may have, and that the new side no longer allows.
func (s *survey) describeRefusedValues() (gaps []*diag.Diagnostic) {
	for _, refused := range s.NewlyRefused() {
		p, values := refused.Parameter, diag.List(refused.Values, "or")
		if p.Secret {
			values = "some values"
		}
		const format = "a stack that has %s for %s is left out, because the new side refuses that"
		gaps = append(gaps, diag.Warningf(diag.NotCompared, p.Declaration.Key.Span(), format, values, p.Name).
			Helpf("such a stack must change to another value, which may remove or replace resources"))
	}
	return gaps
}
