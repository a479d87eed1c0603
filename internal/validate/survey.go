package validate

import (
	"context"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// A survey checks one deployment for every value of its open inputs.
type survey struct {
	*explore.Explorer
	ctx        context.Context
	deployment *deploy.Deployment
	schemas    *schema.Set
	calls      *deploy.Calls

	subjects []*subject
	byPlace  map[place]*subject
	// listed has the stacks that are checked as a whole, each with the hashes of the paths that deploy it then.
	listed map[nestedStack][]uint64
	// inDoubt has the nested stacks that the defaults may not deploy, since some input has none.
	inDoubt map[string]bool
	// constant are the findings that depend on no input.
	constant []*diag.Diagnostic
	// ties are the names and references of each case, from which the groups of entries are found.
	ties []ties
}

// A subject is what is judged over the inputs that it reads: one place, or a group of entries.
type subject struct {
	explore.Unit
	place
	group *group
	// first is what the trial of the defaults found. Cases are those that a deployment can have.
	first []finding
	cases []outcome
	// made has the paths for which its loops and parent stacks make it.
	made []*explore.Path
}

// A finding is a diagnostic of a case, with the entry that it is reported at.
type finding struct {
	*diag.Diagnostic
	owner place
}

// An outcome is one case of a subject.
type outcome struct {
	path     *explore.Path
	hash     uint64
	findings []finding
	// off has those of the subject's entries that are switched off, sorted.
	off []place
	// isPartial says that some lookup had no key, so the case does not show that a fault is absent.
	// isSplit says that its other cases are planned for each expression by itself.
	isPartial, isSplit bool
}

// checked is the stack that the defaults give, with the diagnostics for all inputs. Deployments may share it.
type checked struct {
	*stack
	found []*diag.Diagnostic
}

// checkAllInputs checks a deployment. The replacer is that of deploy.Share.
func checkAllInputs(ctx context.Context, d *deploy.Deployment, schemas *schema.Set) (checked, *strings.Replacer) {
	kind := [...]any{schemas, d.IsBystander}
	return deploy.Share(ctx, kind, []*deploy.Deployment{d}, func(watched []*deploy.Deployment) (checked, int) {
		if schemas != nil { // a user's pattern may admit only some accounts
			watched[0].Settings.Use(params.AccountDigits)
		}
		first, v := runSurvey(ctx, watched[0], schemas)
		found := slices.Clip(v.findings(first))
		watched[0].NoteMessages(found)
		return checked{first, found}, first.Size()
	})
}

// findings returns those for all inputs. The survey may be nil.
func (v *survey) findings(first *stack) []*diag.Diagnostic {
	if v == nil {
		return first.diagnostics()
	}
	return v.judge(first)
}

// OtherInputs returns what the checks find for values of the open inputs other than the defaults. Unlike Graph, it
// has a finding for each case, with its witness and its own message, since CloudFormation may have met any of them.
func OtherInputs(ctx context.Context, d *deploy.Deployment, schemas *schema.Set) (found []*diag.Diagnostic) {
	_, v := runSurvey(ctx, d, schemas)
	if v == nil {
		return nil
	}
	for _, u := range v.subjects {
		for _, o := range u.cases {
			for _, f := range o.findings {
				if witness := v.Witness(o.path); witness != nil {
					found = append(found, f.When(witness))
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *diag.Diagnostic) int { return len(a.Witness()) - len(b.Witness()) })
	return found
}

// runSurvey returns the stack that the defaults give. The survey is nil if no other inputs make a difference.
func runSurvey(ctx context.Context, d *deploy.Deployment, schemas *schema.Set) (*stack, *survey) {
	v := &survey{ctx: ctx, deployment: d, schemas: schemas, calls: &deploy.Calls{}}
	return v.run(v.expand(nil, nil), nil)
}

// run is runSurvey for what is selected, starting from the expansion of the defaults.
func (v *survey) run(x *deploy.Expansion, selected *selection) (*stack, *survey) {
	ctx := v.ctx
	v.byPlace, v.listed, v.inDoubt = map[place]*subject{}, map[nestedStack][]uint64{}, map[string]bool{}
	first := checkStack(ctx, x, v.schemas, selected)
	if first.Parameters == nil || ctx.Err() != nil || v.deployment.IsBystander { // ties need only the defaults
		return first, nil
	}
	v.Explorer = explore.New(ctx, []*deploy.Expansion{first.Expansion}, func(t *explore.Trial) []*deploy.Expansion {
		return []*deploy.Expansion{v.expand(t, newSelection())}
	})
	v.record(nil, first)
	ranAny := explore.Run(v.Explorer, v.check, v.recordTrial)
	if !ranAny && !slices.ContainsFunc(v.subjects, (*subject).IsCut) {
		return first, nil
	}
	v.startGroups()
	explore.Run(v.Explorer, v.check, v.recordTrial)
	return first, v
}

func (v *survey) subjectAt(at place) *subject {
	u := v.byPlace[at]
	if u == nil {
		u = &subject{place: at}
		u.Owner, u.NeedsOwnTrial = u, at.section == ""
		v.subjects, v.byPlace[at] = append(v.subjects, u), u
	}
	return u
}

func (v *survey) expand(t *explore.Trial, selected *selection) *deploy.Expansion {
	return v.deployment.ExpandNested(v.ctx, func(d *deploy.Deployment) *engine.Scenario {
		return &engine.Scenario{Chosen: t.Choices(), Only: selected.evaluatedIn(d), Calls: v.calls.Of(d)}
	})
}

// check runs one trial, on the entries that need it.
func (v *survey) check(t *explore.Trial) *stack {
	selected := newSelection()
	selected.listed = v.listed
	for _, unit := range t.Units {
		if u := unit.Owner.(*subject); u.group == nil {
			selected.add(u.place)
		} else {
			for _, member := range u.group.members {
				selected.add(member)
			}
		}
	}
	return checkStack(v.ctx, v.expand(t, selected), v.schemas, selected)
}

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
		v.list(t, s)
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

// list has a nested stack checked as a whole once for each path that deploys it. Its entries cannot reach such a path
// by themselves, since a trial in which the stack is not deployed gives them no case to go on from.
func (v *survey) list(t *explore.Trial, s *stack) {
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

// add records a case, and has branch plan others. It reports whether it is a new one that a deployment can have.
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
	if !isKnown || o.isSplit { // an expression may have turned out to need this case since then
		branch(values)
	}
	if isReal && !isKnown {
		u.cases = append(u.cases, o)
	}
	return isReal && !isKnown
}
