package engine

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// arguments evaluates the Parameters of a call, in the template as it is before the transform.
// It adds a stand-in for each function that only a secret could settle.
func (r *run) arguments(c call, at tree.Cursor, standIns *standIns) *tree.Node {
	members := slices.Clone(c.Parameters.Members())
	for i, member := range members {
		name, written := member.Name(), member.Value
		refuse := func(d *diag.Diagnostic) *diag.Diagnostic { return d.AWS(diag.AWSMacroParameter, name, c.name) }
		if problem := r.checkIdentifiers(written, at); problem != nil {
			members[i].Value = r.fail(written, refuse(problem).At(at))
			continue
		}
		what := "parameter " + name + " of macro " + c.name
		argument := r.evaluator.MacroArgument(written, at.Path, what, refuse)
		if written.HasFunction() {
			r.record(func(e *eval.Evaluator) { e.MacroArgument(written, at.Path, what, refuse) })
		}
		r.Parameters.TakeApart(argument)
		members[i].Value = argument
		if r.evaluator.GivenSecretIn(argument) != nil {
			members[i].Value = r.withStandIns(argument, standIns)
		}
		if value := members[i].Value; value.IsData() || value.Kind() == tree.List && value.Depth() > 1 {
			r.diags.Add(refuse(diag.Warningf(diag.MacroMapArgument, member.Key.Span(),
				"CloudFormation takes only scalars and lists of scalars as a macro's parameters")).
				Helpf("pass it as JSON text").At(at))
		}
	}
	members = slices.DeleteFunc(members, func(m tree.Member) bool { return m.Value.IsNoValue() })
	return tree.NewMap(members, c.Written.Origin())
}

func (r *run) withStandIns(argument *tree.Node, standIns *standIns) *tree.Node {
	return tree.ReplaceFunctions(argument, func(function *tree.Node) *tree.Node {
		s := standIn{parameter: r.evaluator.GivenSecretIn(function), reference: function, isSecret: true}
		if s.parameter == nil { // a NoEcho parameter at its default
			s.parameter = r.evaluator.FirstUnknown(function, eval.Secret).Parameter
		}
		if s.parameter == nil {
			return function
		}
		s.isList, s.trials = r.evaluator.GivesList(function), trialsFor(s.parameter)
		return trial{}.valueOf(standIns.add(s))
	})
}

// checkIdentifiers reports an argument that uses the identifier of a loop around the call.
func (r *run) checkIdentifiers(argument *tree.Node, at tree.Cursor) *diag.Diagnostic {
	for _, d := range logic.Dependencies(argument, false) {
		isUsed := func(loop lang.Loop) bool { return loop.Identifier.Text() == d.Name }
		if d.Kind == logic.OnName && slices.ContainsFunc(lang.LoopsAround(r.Template, at.Path, &r.indexes), isUsed) {
			return diag.Errorf(diag.MacroUsesIdentifier, d.At.Span(), "a macro's parameters cannot use the loop "+
				"identifier %s: the macro runs once, before the loop is expanded", d.Name).
				Helpf(`have the macro return {"Ref": %q} instead; the loop then fills that in`, d.Name)
		}
	}
	return nil
}

// sentInputs are what an outside macro gets of one set of parameters. All of its calls share them.
type sentInputs struct {
	*params.Set
	standIns
	byName map[string]*standIn
	// values has the templateParameterValues of each trial.
	values     map[trial]*tree.Node
	hasRefused bool
	// readers has what the code of each macro says.
	readers map[string]reader
}

// inputsToSend gives a stand-in to each input that has no value, and to each secret.
func (r *run) inputsToSend() *sentInputs {
	if r.sent != nil && r.sent.Set == r.Parameters {
		return r.sent
	}
	r.sent = &sentInputs{Set: r.Parameters, byName: map[string]*standIn{}, values: map[trial]*tree.Node{}}
	r.sent.readers = map[string]reader{}
	for _, p := range r.Parameters.SentToMacros() {
		r.Reads.Inputs = append(r.Reads.Inputs, p)
		r.sent.hasRefused = r.sent.hasRefused || p.Value.HasFailure()
		// A default is no secret, but a Keeper cannot freeze a NoEcho parameter at it.
		isSecret := p.Known() && r.evaluator.IsHidden(p) && (p.IsGiven() && p.Text != "" || r.Keeper != nil)
		if isSecret || p.Value == nil {
			r.sent.byName[p.Name] = r.sent.add(standIn{parameter: p, reference: tree.NewRef(p.Name, tree.Origin{}),
				isSecret: isSecret, isList: p.IsList, trials: trialsFor(p)})
		}
	}
	const roomForArguments = 16 // each call in turn appends its own, which then copies nothing
	r.sent.all = slices.Grow(r.sent.all, roomForArguments)
	return r.sent
}

// leftOut is the trial in which a macro gets no value in place of a stand-in.
var leftOut = trial{round: omittingSecrets - 1}

func (in *sentInputs) valueOf(name string, t trial) *tree.Node {
	switch s := in.byName[name]; {
	case s == nil:
		return withoutOrigin(in.Lookup(name).Value)
	case t == leftOut,
		s.index < t.changed && (t.round == omitting && s.isMissing() || t.round == omittingSecrets && s.isSecret):
		return nil
	default:
		return t.valueOf(s)
	}
}

// addTo puts the inputs of a trial in a request.
func (in *sentInputs) addTo(request *macros.Request, t trial) {
	if t.changed > 0 || t.only != nil {
		request.HandlerRegion = in.valueOf(params.Region, trial{}).Text()
	}
	if t.only != nil && t.only.index >= len(in.all) { // it changes only an argument
		t = trial{}
	}
	if t.changed = min(t.changed, len(in.all)); in.values[t] == nil {
		var members []tree.Member
		for _, p := range in.Declared {
			if value := in.valueOf(p.Name, t); value != nil {
				members = append(members, tree.Member{Key: p.Declaration.Key, Value: value})
			}
		}
		in.values[t] = tree.NewMap(members, tree.Origin{})
	}
	request.TemplateParameterValues = (*macros.Value)(in.values[t])
	request.Region, request.AccountID = in.valueOf(params.Region, t).Text(), in.valueOf(params.Account, t).Text()
}

// withoutOrigin makes whatever a macro copies from n count as made by the macro.
func withoutOrigin(n *tree.Node) *tree.Node {
	n = tree.Rewrite(n, func(_ tree.Step, child *tree.Node) *tree.Node { return withoutOrigin(child) })
	return n.At(tree.Origin{})
}

// describeStandIns lists the inputs that a macro did not get, and the flags that would give them to it.
func describeStandIns(standIns []*standIn) (names, flags string) {
	const maxListed = 100
	var nameList, flagList []string
	for _, s := range standIns[:min(len(standIns), maxListed)] {
		if !slices.Contains(nameList, s.parameter.Name) {
			nameList = append(nameList, s.parameter.Name)
		}
		if !slices.Contains(flagList, s.flag()) {
			flagList = append(flagList, s.flag())
		}
	}
	return diag.List(nameList, "or"), diag.List(flagList, "and")
}

// missing returns the stand-ins of the inputs that have no value.
func (in *sentInputs) missing() []*standIn {
	return slices.DeleteFunc(slices.Clone(in.all), func(s *standIn) bool { return s.isSecret })
}

// noteMissingInputs says which values of a request are not known.
func (r *run) noteMissingInputs(c call) {
	missing := r.sent.missing()
	if names, flags := describeStandIns(missing); len(missing) > 0 {
		r.diags.Add(diag.Notef(diag.MacroInputsMissing, c.span(), "macros get no real value for %s", names).
			Helpf("give %s", flags))
	}
}

// noteSecrets says which given values a macro has not got.
func (r *run) noteSecrets(c call, all []*standIn) {
	isOther := func(s *standIn) bool { return !s.isSecret || !s.parameter.IsGiven() }
	secrets := slices.DeleteFunc(slices.Clone(all), isOther)
	if names, flags := describeStandIns(secrets); len(secrets) > 0 {
		r.hasNotedSecrets = true
		r.diags.Add(diag.Notef(diag.MacroSecret, c.span(), "macros get a stand-in for the secret in %s", names).
			Helpf("to pass the value, give %s", flags))
	}
}

// pinSecrets keeps the NoEcho parameters secret even if a macro rewrites their declarations.
func (r *run) pinSecrets() {
	if r.pinned == r.Parameters {
		return
	}
	r.pinned, r.Secrets = r.Parameters, slices.Clip(r.Secrets) // other runs share the settings
	for _, p := range r.Parameters.Declared {
		if p.Secret {
			r.Secrets = append(r.Secrets, p.Name)
		}
	}
}
