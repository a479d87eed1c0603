package validate

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/params"
)

// A fault is one problem of a subject, whatever values its message names: the nth finding with its key in each case.
type fault struct {
	key   diag.Key
	owner place
	nth   int
}

// faultsOf numbers the findings of one case.
func faultsOf(findings []finding) (faults []fault, byFault map[fault]finding) {
	byFault = make(map[fault]finding, len(findings))
	counts := map[fault]int{}
	for _, f := range findings {
		id := fault{key: f.Key().Fault(), owner: f.owner}
		counts[id]++
		id.nth = counts[id]
		faults, byFault[id] = append(faults, id), f
	}
	return faults, byFault
}

// judge returns each fault once, with its severity over all the cases and a witness.
func (v *survey) judge(first *stack) []*diag.Diagnostic {
	var verdicts []*diag.Diagnostic
	var cut, stuck []string
	for _, u := range v.subjects {
		verdicts = append(verdicts, v.judgeSubject(u)...)
		if name := u.name(); u.IsCut() && !slices.Contains(cut, name) {
			cut = append(cut, name)
		}
		if name := v.StuckCondition(&u.Unit); name != "" && u.section != "Conditions" && !slices.Contains(stuck, name) {
			stuck = append(stuck, name)
		}
	}
	found := slices.Concat(v.constant, withoutRepeats(verdicts))
	note := func(names []string, format string) {
		if at := first.Template.Member("Parameters").Key.Span(); names != nil {
			found = append(found, diag.Notef(diag.NotAllTried, at, format, diag.List(names, "and")).
				Helpf("give some of the inputs with -p, or describe each environment in cfnx.yaml"))
		}
	}
	note(cut, "the inputs of %s have too many combinations to try them all, so a fault is possibly missed")
	note(stuck, "cfnx found no input that changes the result of %s, so it has not checked the opposite result")
	return found
}

func (v *survey) judgeSubject(u *subject) (verdicts []*diag.Diagnostic) {
	// Where the cases tell too little, what the defaults show stands.
	lacksCases := len(u.cases) == 0 && (u.IsCut() || !v.inDoubt[u.nesting])
	if isStuck := v.StuckCondition(&u.Unit) != ""; isStuck || lacksCases {
		for _, f := range u.first {
			isSame := func(other finding) bool { return other.Key().Fault() == f.Key().Fault() }
			isJudged := func(o outcome) bool { return slices.ContainsFunc(o.findings, isSame) }
			if !slices.ContainsFunc(u.cases, isJudged) && (!isStuck || f.Code() != diag.ValueNeeded) {
				verdicts = append(verdicts, f.Diagnostic)
			}
		}
	}
	var all []fault
	gravest := map[fault]*diag.Diagnostic{}
	var byCase []map[fault]finding
	for i, o := range u.cases {
		if o.findings == nil {
			continue
		}
		if byCase == nil {
			byCase = make([]map[fault]finding, len(u.cases))
		}
		var faults []fault
		faults, byCase[i] = faultsOf(o.findings)
		for _, id := range faults {
			if gravest[id] == nil {
				all = append(all, id)
			}
			if gravest[id] == nil || gravest[id].Severity() != diag.Error {
				gravest[id] = byCase[i][id].Diagnostic
			}
		}
	}
	if all == nil {
		return verdicts
	}
	_, first := faultsOf(u.first)
	notMade := explore.Outside(u.made)
	for _, id := range all {
		split := explore.Split{Explorer: v.Explorer}
		var shown *diag.Diagnostic
		isFaultyWhenOn, isCleanWhenOn := false, false
		for i, o := range u.cases {
			f, isOn := byCase[i][id], !o.isOff(id.owner)
			if f.Diagnostic == nil && (o.isPartial || o.hides(gravest[id])) ||
				f.Diagnostic != nil && f.IsPossibleError() && gravest[id].Severity() == diag.Error {
				continue // the case shows neither that the fault is there nor that it is not
			}
			if f.Diagnostic == nil || f.Severity() != gravest[id].Severity() {
				split.Clean, isCleanWhenOn = append(split.Clean, o.path), isCleanWhenOn || isOn
				continue
			}
			split.Faulty, isFaultyWhenOn = append(split.Faulty, o.path), isFaultyWhenOn || isOn
			if shown == nil || shown.Witness() != nil {
				if w := v.Witness(o.path); shown == nil || len(w) < len(shown.Witness()) {
					shown = f.When(w)
				}
			}
		}
		if u.made != nil {
			split.Clean = append(split.Clean, notMade)
		}
		// An input with no default needs no witness if the fault is there whatever its value is.
		f := first[id]
		if shown.Witness() != nil && f.Diagnostic != nil && f.Severity() == shown.Severity() &&
			(split.Clean == nil || v.IsExhausted() || split.FollowsFromDefaults(true)) {
			shown = f.Diagnostic
		}
		if shown.Severity() != diag.Error || isFaultyWhenOn && !isCleanWhenOn {
			verdicts = append(verdicts, shown)
		} else {
			verdicts = append(verdicts, v.weigh(shown, split))
		}
	}
	return verdicts
}

func (o outcome) isOff(entry place) bool {
	_, found := slices.BinarySearchFunc(o.off, entry, comparePlaces)
	return found
}

// hides reports whether a case says nothing about a missing key, because the lookup already fails at an earlier one.
func (o outcome) hides(d *diag.Diagnostic) bool {
	const maxSearched = 100
	return d.Code() == diag.MappingKeyMissing && len(o.findings) <= maxSearched &&
		slices.ContainsFunc(o.findings, func(f finding) bool {
			return f.Code() == d.Code() && f.Span().Start < d.Span().Start &&
				slices.Equal(f.ExpandedPath(), d.ExpandedPath())
		})
}

// weigh decides whether a fault that only some inputs have is an error: it is if the template invites those inputs.
func (v *survey) weigh(d *diag.Diagnostic, split explore.Split) *diag.Diagnostic {
	switch isExhausted := split.IsExhausted(); {
	case isExhausted && d.Witness() != nil:
		return d.AsPossibleError("")
	case isExhausted || split.FollowsFromDefaults(false) || split.FollowsFromOneValue():
		return d
	}
	d = d.AsPossibleError("")
	v.blanks[d] = split.BlankDefault()
	return d
}

// withoutRepeats drops a finding if another has the same words at the same place, and is graver or has a shorter
// witness. It also drops one for an item that the witness adds to a loop, if the usual items have the same fault.
func withoutRepeats(verdicts []*diag.Diagnostic) []*diag.Diagnostic {
	type wording struct {
		key     diag.Key
		message string
	}
	usual, shortest := map[diag.Key]bool{}, map[wording]diag.Witness{}
	for _, d := range verdicts {
		w := wording{d.When(nil).Key(), d.Message()}
		if best, isKnown := shortest[w]; !isKnown || len(d.Witness()) < len(best) {
			shortest[w] = d.Witness()
		}
		usual[d.Key()] = true
	}
	return slices.DeleteFunc(verdicts, func(d *diag.Diagnostic) bool {
		w := wording{d.When(nil).Key(), d.Message()}
		_, isErrorToo := shortest[wording{d.When(nil).AsError().Key(), d.Message()}]
		return isErrorToo && d.Severity() != diag.Error || !slices.Equal(shortest[w], d.Witness()) ||
			d.Witness().GivesItemOf(d.Loop()) && usual[w.key]
	})
}

// mergeBlanks makes one warning of all those that one blank default causes. The survey may be nil.
func (v *survey) mergeBlanks(verdicts []*diag.Diagnostic) (diagnostics []*diag.Diagnostic) {
	if v == nil {
		return verdicts
	}
	places := map[*params.Parameter][]*diag.Diagnostic{}
	for _, d := range verdicts {
		isSame := func(other *diag.Diagnostic) bool { return other.Span() == d.Span() }
		if p := v.blanks[d]; p != nil && !slices.ContainsFunc(places[p], isSame) {
			places[p] = append(places[p], d)
		}
	}
	for _, d := range verdicts {
		switch p, all := v.blanks[d], places[v.blanks[d]]; {
		case p == nil:
			diagnostics = append(diagnostics, d)
		case len(all) == 1:
			note := "this needs the blank default of " + p.Name + ", which a deployment may replace"
			diagnostics = append(diagnostics, d.Detail("note", note))
		case all[0] == d:
			diagnostics = append(diagnostics, describeBlank(p, all))
		}
	}
	return diagnostics
}

func describeBlank(p *params.Parameter, faults []*diag.Diagnostic) *diag.Diagnostic {
	const maxListed = 3
	d := diag.Warningf(diag.BlankDefault, p.Declaration.Key.Span(), "the blank default of parameter %s fails in %s",
		p.Name, diag.Count(len(faults), "place")).About(p.Name).When(faults[0].Witness())
	for _, fault := range faults[:min(len(faults), maxListed)] {
		d = d.See(fault.Span(), "%s", fault.Message())
	}
	return d.Helpf("if every deployment gives %s a value, remove its Default; --defaults lists all the places", p.Name)
}
