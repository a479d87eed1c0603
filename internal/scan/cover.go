package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/meaning"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// A use is a document as one stack of a deployment, for one set of inputs.
type use struct {
	*document
	nesting string
	// within adds the nested stacks to a diagnostic.
	within func(*diag.Diagnostic) *diag.Diagnostic
	// witnesses has, for each entry, the inputs that give it. For the stack, it has those that give the whole document.
	witnesses map[place]diag.Witness
	// assumed has, for each entry, the truths that were assumed for conditions that no input decides.
	assumed map[place]*logic.Guard
}

// A cover is a few expansions of a deployment that together have every resource and every branch.
type cover struct {
	deployment *deploy.Deployment
	uses       []use
	// gaps say what could not be expanded.
	gaps   []*diag.Diagnostic
	nester deploy.Nester
}

// A place is an entry of a stack. Without an id, it is the stack.
type place struct{ nesting, section, id string }

// A gap is one problem of one entry.
type gap struct {
	place
	diag.Key
}

// A search makes a cover.
type search struct {
	cover
	*explore.Explorer
	shelf    *shelf
	units    map[expression]*explore.Unit
	shown    sights
	reported map[gap]bool
	// faults are the errors of entries. They are gaps unless other inputs give the same entry without a fault.
	faults map[*diag.Diagnostic]place
	// postponed keeps the stacks that lack an input, after the trials that give it. So a finding has a witness.
	postponed []func()
	isCut     bool
}

func coverOf(ctx context.Context, d *deploy.Deployment, documents *shelf) *cover {
	s := &search{
		cover: cover{deployment: d}, shelf: documents, units: map[expression]*explore.Unit{}, reported: map[gap]bool{},
		shown: sights{values: map[expression][]string{}}, faults: map[*diag.Diagnostic]place{},
	}
	calls := &deploy.Calls{}
	expand := func(t *explore.Trial) *deploy.Expansion {
		return d.ExpandNested(ctx, func(stack *deploy.Deployment) *engine.Scenario {
			return &engine.Scenario{Chosen: t.Choices(), Calls: calls.Of(stack), JSONAsMap: true}
		})
	}
	first := expand(nil)
	if s.nester = first.AsNester(); first.Parameters == nil {
		return &s.cover // the graph reports the problems of its files
	}
	s.Explorer = explore.New(ctx, []*deploy.Expansion{first}, func(t *explore.Trial) []*deploy.Expansion {
		return []*deploy.Expansion{expand(t)}
	})
	s.record(nil, first)
	explore.Run(s.Explorer, expand, s.record)
	for _, keep := range s.postponed {
		keep()
	}
	s.gaps = slices.DeleteFunc(s.gaps, func(gap *diag.Diagnostic) bool {
		entry, isOfEntry := s.faults[gap]
		return isOfEntry && s.shown.has(entry)
	})
	const help = "give some of them with -p, or describe each environment in cfnx.yaml"
	if s.isCut || slices.ContainsFunc(slices.Collect(maps.Values(s.units)), (*explore.Unit).IsCut) {
		s.gaps = append(s.gaps, diag.Warningf(diag.NotScanned, first.Document.File.Span(0, 0),
			"the inputs have too many combinations, so the scanner may not get every branch").Helpf(help))
	}
	if at := s.shown.overflow; at.File != nil {
		s.gaps = append(s.gaps, diag.Notef(diag.NotScanned, at,
			"an expression in this entry has over %d values, and the scanner may not get them all", maxValues).
			Helpf(help))
	}
	return &s.cover
}

func (s *search) record(t *explore.Trial, top *deploy.Expansion) {
	s.Learn(top)
	s.visit(t, top, func(d *diag.Diagnostic) *diag.Diagnostic { return d })
}

// visit keeps a stack and its nested stacks if they show something new, and plans their other cases.
func (s *search) visit(t *explore.Trial, x *deploy.Expansion, within func(*diag.Diagnostic) *diag.Diagnostic) {
	witnessOf := func(reads []eval.Read) diag.Witness {
		if t == nil {
			return nil
		}
		return s.Witness(s.PathOf(t, reads))
	}
	u := use{nesting: x.Deployment.Nesting, within: within, witnesses: map[place]diag.Witness{}}
	all, isSample := slices.Clip(x.StructureReads()), map[place]bool{}
	s.branch(t, expression{place: u.placeOf(nil)}, all)
	for _, section := range sections {
		for _, member := range x.Template.Get(section).Members() {
			entry, reads := place{u.nesting, section, member.Name()}, x.ReadsOf(section, member.Key)
			own := s.branchEntry(t, entry, reads)
			all, u.witnesses[entry] = append(all, own...), witnessOf(own)
			isSample[entry] = member.Key.Origin().Loop != nil && witnessOf(reads.Loop).HasSample()
		}
	}
	u.witnesses[u.placeOf(nil)] = witnessOf(all)
	template, conditions := withChoices(x)
	solver := conditions.Solver(new(meaning.Comparer).Key)
	assumptions, isCut := assumptionsFor(solver, template)
	keep := func() {
		for _, assumed := range assumptions {
			var chosen *tree.Node
			chosen, u.assumed = deployed(x, template, &chooser{solver, assumed, map[string]bool{}, nil})
			s.keepIfNew(x, chosen, u, isSample)
		}
	}
	if s.isCut = s.isCut || isCut; t == nil && assumptions[0] != nil {
		s.postponed = append(s.postponed, keep)
	} else {
		keep()
	}
	s.addGaps(x, u, x.Unfolded, t == nil)
	for _, edge := range x.Nested {
		if s.addGaps(x, u, edge.Problems, true); edge.Child != nil {
			s.visit(t, edge.Child, func(d *diag.Diagnostic) *diag.Diagnostic { return within(edge.Around(d)) })
		}
	}
}

// keepIfNew gives a stack to the scanner if it shows something that no other document does.
func (s *search) keepIfNew(x *deploy.Expansion, template *tree.Node, u use, isSample map[place]bool) {
	isNew, mappings := false, x.Document.Root.Get("Mappings").Span()
	for _, section := range sections {
		kept := tree.NewIndex(template.Get(section))
		for _, member := range x.Template.Get(section).Members() {
			switch entry, body := (place{u.nesting, section, member.Name()}), kept.Get(member.Name()); {
			case isPlaceholder(body):
			case isSample[entry]:
				isNew = s.shown.addSample(body) || isNew
			default:
				isNew = s.shown.add(entry, member.Key, body, mappings) || isNew
			}
		}
	}
	if isNew && template.Get("Resources") != nil {
		u.document = s.shelf.add(x.Document.File, template)
		s.uses = append(s.uses, u)
	}
}

// addGaps keeps the problems that leave a part of a stack out. Unless isWhole is set, only those of entries count.
func (s *search) addGaps(x *deploy.Expansion, u use, problems []*diag.Diagnostic, isWhole bool) {
	for _, d := range problems {
		entry := u.placeOf(d.ExpandedPath())
		hasFailed := x.Template.Get(entry.section).Get(entry.id).HasFailure()
		isGap := d.Severity() == diag.Error && (isWhole || hasFailed) ||
			d.Code().Has(diag.AboutDeployment) && !d.IsBlocking()
		if id := (gap{entry, d.Key()}); isGap && !s.reported[id] {
			if d.Code() == diag.ValueNeeded && u.nesting != "" { // only a deployment knows what the parent passes
				d = d.AsWarning()
			}
			d = u.within(d).When(u.witnesses[entry])
			if s.reported[id], s.gaps = true, append(s.gaps, d); hasFailed {
				s.faults[d] = entry
			}
		}
	}
}

// placeOf returns the entry that a path leads into, or else the stack.
func (u use) placeOf(path tree.Path) place {
	if len(path) < 2 {
		return place{nesting: u.nesting}
	}
	return place{u.nesting, path[0].Key, path[1].Key}
}

// branchEntry plans the cases of each expression by itself, so that one trial can change many.
// It returns all the reads of the entry.
func (s *search) branchEntry(t *explore.Trial, entry place, reads eval.EntryReads) []eval.Read {
	context := slices.Concat(reads.Loop, reads.Gate)
	if s.branch(t, expression{place: entry}, context); !reads.BodyMatters {
		return context
	}
	explore.EachSite(reads.Body, func(site source.Span, own []eval.Read) {
		s.branch(t, expression{place: entry, at: site}, context, own)
	})
	return slices.Concat(context, reads.Body)
}

func (s *search) branch(t *explore.Trial, e expression, reads ...[]eval.Read) {
	if path := s.PathOf(t, reads...); path != nil {
		if s.units[e] == nil {
			s.units[e] = &explore.Unit{}
		}
		s.Branch(s.units[e], path, explore.UsualValues)
	}
}
