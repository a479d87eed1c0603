package engine

import (
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// A Scenario makes an expansion one of several that try values for the open inputs.
type Scenario struct {
	// Chosen is nil for the first of them, which uses the defaults.
	Chosen map[string]params.Choice
	// Only, if set, says which resources and outputs are wanted.
	Only func(section string, entry tree.Member) bool
	// Calls is shared by all of them.
	Calls *CallLog
	// JSONAsMap leaves out each Fn::ToJsonString around a map that its property also takes.
	JSONAsMap bool
}

// A CallLog holds what each outside macro gave when it was first called, so that it is called only with the defaults.
// The zero CallLog is ready, and it is safe for concurrent use.
type CallLog struct{ outcomes sync.Map }

type callPlace struct {
	file  string
	start uint32
}

type callOutcome struct {
	result      *tree.Node
	diagnostics []*diag.Diagnostic
}

// Observed is what an expansion read of the open inputs.
type Observed struct {
	*eval.Observations
	// Everywhere has the reads of the macros that may change any entry. InEntry has the others, by section and id.
	Everywhere []eval.Read
	InEntry    map[[2]string][]eval.Read
	// AsWritten are the diagnostics that depend on no input. Only the first expansion looks for them.
	AsWritten []*diag.Diagnostic
	// Untried are the calls of outside macros that may give another result at deployment.
	Untried []UntriedCall
	earlier []eval.Candidate
}

// An UntriedCall got only the default of an open input, or a stand-in.
type UntriedCall struct {
	Place           string
	Written, Result *tree.Node
}

// AllCandidates returns those of every evaluation of the expansion.
func (o *Observed) AllCandidates() []eval.Candidate {
	if o.Observations == nil {
		return slices.Clip(o.earlier)
	}
	return slices.Clip(append(slices.Clip(o.Candidates), o.earlier...))
}

// observe returns what a new evaluator is to fill in, or nil if there is no scenario.
func (r *run) observe() *eval.Observations {
	if r.Scenario == nil {
		return nil
	}
	r.Observed.earlier = r.Observed.AllCandidates()
	r.Observed.Observations = &eval.Observations{}
	if !r.macroFollows {
		r.Observed.Only = r.Scenario.Only
	}
	return r.Observed.Observations
}

// runCall is invoke, and also does what a scenario needs.
func (r *run) runCall(macro macros.Macro, c call, at tree.Cursor, fragment *tree.Node) *tree.Node {
	switch {
	case r.Scenario == nil:
		return r.invoke(macro, c, at, fragment)
	case !r.isBuiltIn(c):
		return r.callOnce(macro, c, at, fragment)
	}
	if r.Template == r.folded { // the macro may move what the transform has read
		for _, p := range r.evaluator.UsedParameters() {
			if p.Input != "" {
				r.Observed.Everywhere = append(r.Observed.Everywhere, eval.Read{Parameter: p, Decides: true})
			}
		}
	}
	result := r.invoke(macro, c, at, fragment)
	reads := r.evaluator.TakeReads()
	for i, read := range reads {
		r.Reads.MacrosVary = true
		reads[i].Decides, reads[i].NeedsText = true, true
		reads[i].MustBeNamed = read.Parameter != nil && read.Parameter.HasDefault
	}
	isInEntry := len(at.Path) >= 2 && at.Path.HasKey("Resources", "Outputs") && !tree.IsLoop(at.Path[1].Key)
	if isInEntry {
		entry := [2]string{at.Path[0].Key, at.Path[1].Key}
		r.Observed.InEntry[entry] = append(r.Observed.InEntry[entry], reads...)
	} else {
		r.Observed.Everywhere = append(r.Observed.Everywhere, reads...)
	}
	return result
}

// callOnce calls an outside macro, unless an earlier expansion has.
func (r *run) callOnce(macro macros.Macro, c call, at tree.Cursor, fragment *tree.Node) *tree.Node {
	place := callPlace{c.span().FileName(), c.span().Start}
	if len(at.Path) == 0 { // its result is the whole template, whatever the inputs are
		r.Observed.Everywhere, r.Observed.InEntry = nil, map[[2]string][]eval.Read{}
	}
	if logged, ok := r.Scenario.Calls.outcomes.Load(place); ok {
		r.pinSecrets()
		r.diags.Add(logged.(callOutcome).diagnostics...)
		return logged.(callOutcome).result
	}
	before := len(r.diags.All())
	result := r.invoke(macro, c, at, fragment)
	r.evaluator.TakeReads()
	r.noteDefaults(c.name, c.span())
	if len(r.calledWithDefaults) > 0 || len(r.sent.all) > 0 {
		untried := UntriedCall{at.Path.String() + " " + c.name, c.Written, result}
		r.Observed.Untried = append(r.Observed.Untried, untried)
	}
	r.Scenario.Calls.outcomes.Store(place, callOutcome{result, r.diags.All()[before:]})
	return result
}

// noteDefaults says, once for each macro, that other values of the open inputs were not tried on it.
func (r *run) noteDefaults(macro string, at source.Span) {
	var names []string
	for _, p := range r.Parameters.Declared {
		if p.Input != "" {
			names = append(names, p.Name)
		}
	}
	if len(names) > 0 && !slices.Contains(r.calledWithDefaults, macro) {
		r.calledWithDefaults = append(r.calledWithDefaults, macro)
		const format = "macro %s is not called for each value of %s, so it may give another result at deployment"
		r.diags.Add(diag.Notef(diag.NotAllTried, at, format, macro, diag.List(names, "and")).
			Helpf("give the values with -p, or describe each environment in cfnx.yaml"))
	}
}

// checkAsWritten runs a check of a template whose findings depend on no input, unless an earlier expansion has.
func (r *run) checkAsWritten(template *tree.Node, check func()) {
	isOwn := template == r.document.body && r.Keeper == nil
	if r.Scenario != nil && r.Scenario.Chosen != nil || isOwn && r.document.isClean.Load() {
		return
	}
	before := len(r.diags.All())
	check()
	found := r.diags.All()[before:]
	if r.Observed.AsWritten = append(r.Observed.AsWritten, found...); isOwn && len(found) == 0 {
		r.document.isClean.Store(true)
	}
}
