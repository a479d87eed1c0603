package validate

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/tree"
)

func (v *survey) recordTrial(t *explore.Trial, top *stack) {
	v.Learn(top.Expansion)
	v.record(t, top)
	for _, unit := range t.Units {
		if u := unit.Owner.(*subject); u.group != nil {
			v.recordGroup(t, top, u)
		}
	}
}

// each visits a stack and its nested stacks.
func (s *stack) each(visit func(*stack)) {
	visit(s)
	for _, child := range s.children {
		child.each(visit)
	}
}

// forTop returns a diagnostic as a finding of the stack at the top, or nil if it is none.
func (s *stack) forTop(d *diag.Diagnostic) *diag.Diagnostic {
	found := Findings([]*diag.Diagnostic{d})
	if found == nil {
		return nil
	}
	for d = found[0]; s.parent != nil && d != nil; s = s.parent {
		d = s.forParent(d)
	}
	return d
}

// record adds a case for each place that a trial has checked.
func (v *survey) record(t *explore.Trial, top *stack) {
	found := map[place][]finding{}
	top.each(func(s *stack) {
		asWritten := map[*diag.Diagnostic]bool{}
		for _, d := range s.Observed.AsWritten {
			asWritten[d] = true
		}
		if t != nil {
			v.CountDiagnostics(len(s.diags.All()) - len(s.Unfolded))
		}
		for _, d := range s.ownDiagnostics() {
			at := s.ownerOf(d)
			_, isShared := s.shared[d]
			isAsWritten := asWritten[d]
			switch d = s.forTop(d); {
			case d == nil || isShared:
			case isAsWritten:
				v.constant = append(v.constant, d)
			default:
				found[at] = append(found[at], finding{d, at})
			}
		}
	})
	top.each(func(s *stack) {
		v.planWholeCheck(t, s)
		if rest := s.placeOf(nil); s.only == nil {
			v.addCase(t, rest, eval.EntryReads{Loop: s.StructureReads()}, logic.True, found[rest])
		}
		paths := map[place]*explore.Path{}
		for _, c := range s.claims.own {
			paths[c.owner()] = nil
		}
		for _, section := range entrySections {
			for _, member := range s.wantedMembers(s.Template, section) {
				at := place{s.Deployment.Nesting, section, member.Name()}
				reads := s.readsOf(at, member, found[at] != nil)
				if path := v.addCase(t, at, reads, s.isOn(section, member), found[at]); path != nil {
					if _, hasClaim := paths[at]; hasClaim {
						paths[at] = path
					}
				}
			}
		}
		own := ties{nesting: s.Deployment.Nesting, claims: s.claims.own, links: linksOf(s), paths: paths}
		if t == nil {
			own.shared = s.sharedFindings()
		}
		v.ties = append(v.ties, own)
	})
}

// planWholeCheck makes sure that a nested stack is checked as a whole once for each path that deploys it.
// Its entries cannot find those paths themselves, because they are missing from the trials that do not deploy it.
func (v *survey) planWholeCheck(t *explore.Trial, s *stack) {
	key := nestedStack{s.Deployment.Nesting, s.Deployment.Source}
	if s.parent == nil || s.only != nil && v.listed[key] == nil {
		return
	}
	path := v.PathOf(t, s.DeployingReads())
	if t == nil {
		v.inDoubt[key.nesting] = !path.CanBeTaken() && !path.IsRefused()
	}
	if slices.Contains(v.listed[key], path.Hash()) || s.only != nil && !path.CanBeTaken() {
		return
	}
	if v.listed[key] = append(v.listed[key], path.Hash()); s.only != nil {
		v.Start(&v.subjectAt(s.placeOf(nil)).Unit, path)
	}
}

// ownerOf returns the place that a diagnostic of a stack belongs to.
func (s *stack) ownerOf(d *diag.Diagnostic) place {
	if d.Code() == diag.ParameterConstraint && s.parent != nil {
		return resourceOf(s.Deployment.Nesting) // which passes the value
	}
	if at := s.placeOf(d.ExpandedPath()); at.section != "" && s.entry(at.section, at.id) != nil {
		return at
	}
	return s.placeOf(nil)
}

// isOn returns the truth of the condition of an entry.
func (s *stack) isOn(section string, entry tree.Member) logic.Truth {
	if !lang.SectionNamed(section).Switchable {
		return logic.True
	}
	return s.Conditions.IsOn(entry.Value)
}

// readsOf returns the reads on which the checks of an entry depend.
func (s *stack) readsOf(at place, entry tree.Member, hasFindings bool) eval.EntryReads {
	reads := s.ReadsOf(at.section, entry.Key)
	if !reads.BodyMatters && !hasFindings {
		reads.Body = nil
	}
	if child := s.Child(at.id); child != nil && at.section == "Resources" {
		// The entries of the nested stack are tried with these values, and they cannot fail on the way there.
		reads.Body = lists.Filter(reads.Body, func(read eval.Read) bool {
			isPassedOn := read.Part == "Parameters" && read.Parameter != nil && !read.Decides
			return !isPassedOn || child.Parameters.Lookup(read.Subpart).MayRefuse()
		})
	}
	if borrowed := s.borrowed[[2]string{at.section, at.id}]; borrowed != nil {
		reads.Body = slices.Concat(reads.Body, borrowed)
	}
	return reads
}

// addCase records what a trial found at a place, and plans the cases that follow from it.
func (v *survey) addCase(
	t *explore.Trial, at place, reads eval.EntryReads, isOn logic.Truth, findings []finding,
) *explore.Path {
	if findings == nil && v.AreSettled(t, reads.Loop, reads.Gate, reads.Body) && v.byPlace[at] == nil {
		return nil // most entries are like this, so they are not kept
	}
	u := v.subjectAt(at)
	path := v.PathOf(t, reads.Loop, reads.Gate, reads.Body)
	o := outcome{path: path, findings: findings}
	if isOn == logic.False {
		o.off = []place{at}
	}
	branch := func(values explore.Values) { v.Branch(&u.Unit, path, values) }
	if o.isSplit = at.section != "" && v.NeedsEachSite(&u.Unit, path); o.isSplit {
		context := slices.Concat(reads.Loop, reads.Gate)
		branch = func(values explore.Values) { v.BranchEachSite(&u.Unit, t, context, reads.Body, values) }
		if t != nil && !path.CanBeTaken() && v.PathOf(t, context).CanBeTaken() {
			o.path, o.isPartial = path.Answered(), true
		}
	}
	if u.add(t, o, branch) && at.section != "" && reads.Loop != nil {
		u.made = append(u.made, v.PathOf(t, reads.Loop))
	}
	return path
}

// add records a case, and calls branch to plan others. It reports whether it is new, and a deployment can have it.
func (u *subject) add(t *explore.Trial, o outcome, branch func(explore.Values)) bool {
	if t == nil && !o.path.IsRefused() {
		u.first = o.findings
	}
	// An unknown value passes every check, so it needs a trial only to tell whether a finding depends on the value.
	values := explore.NamedValues
	if slices.ContainsFunc(o.findings, func(f finding) bool { return f.Severity() == diag.Error }) {
		values = explore.AllValues
	}
	o.hash = o.path.Hash()
	isReal := o.path.CanBeTaken()
	isKnown := isReal && slices.ContainsFunc(u.cases, func(other outcome) bool { return other.hash == o.hash })
	if !isKnown || o.isSplit { // a known case may be from before the entry was split into expressions
		branch(values)
	}
	if isReal && !isKnown {
		u.cases = append(u.cases, o)
	}
	return isReal && !isKnown
}
