package explore

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
)

// maxSwitchedOn bounds the nested stacks that are expanded with inputs of their own.
const maxSwitchedOn = 100

// Switches knows values of the open inputs that deploy the resources which the defaults switch off.
type Switches struct {
	// Stacks has the nested stacks that were switched on, with the values that do it.
	Stacks map[*deploy.Level]diag.Witness

	ctx        context.Context
	deployment *deploy.Deployment
	calls      deploy.Calls
	// ways and unwanted are by the nesting and the logical id of a resource.
	ways     func() map[string]way
	unwanted map[string]bool
}

// A way is values that deploy a resource, with the trial that showed it.
type way struct {
	witness diag.Witness
	trial   *Trial
}

// SwitchOn replaces each wanted nested stack that the defaults switch off with the stack that other inputs deploy.
func SwitchOn(ctx context.Context, top *deploy.Level, isWanted func(*deploy.Level) bool) *Switches {
	s := &Switches{ctx: ctx, deployment: top.Deployment, Stacks: map[*deploy.Level]diag.Witness{}}
	s.ways, s.unwanted = sync.OnceValue(s.findWays), map[string]bool{}
	for _, stack := range top.All()[1:] {
		s.unwanted[stack.Name()] = isOff(stack.Outer, stack.Resource.Node) && !isWanted(stack)
	}
	s.switchOnWithin(top)
	return s
}

func isOff(stack *deploy.Level, resource *tree.Node) bool {
	return resource != nil && stack.Conditions.IsOn(resource) == logic.False
}

// Witness returns the values that deploy a resource of a stack. If the stack has no such resource,
// it returns those that deploy the stack. They are nil if the defaults do that, or if no values do.
func (s *Switches) Witness(stack *deploy.Level, id string) (witness diag.Witness) {
	if isOff(stack, stack.Template.Get("Resources").Get(id)) {
		return s.ways()[stack.Deployment.Nesting+id].witness
	}
	for ; witness == nil && stack != nil; stack = stack.Outer {
		witness = s.Stacks[stack]
	}
	return witness
}

func (s *Switches) switchOnWithin(outer *deploy.Level) {
	for i, stack := range outer.Inner {
		name := stack.Name()
		if isOff(outer, stack.Resource.Node) && !s.unwanted[name] && len(s.Stacks) < maxSwitchedOn {
			if on := s.stackFor(name, s.ways()[name]); on != nil {
				on.Outer, outer.Inner[i], s.Stacks[on] = outer, on, s.ways()[name].witness
			}
		}
		s.switchOnWithin(outer.Inner[i])
	}
}

// stackFor returns a nested stack, expanded with only the values of a way, or nil.
// It cannot come from the trial, which also has values for other resources.
func (s *Switches) stackFor(name string, w way) *deploy.Level {
	if w.witness == nil {
		return nil
	}
	chosen := ChoicesOf(w.witness)
	for _, setting := range w.witness {
		if setting.Value == secret.Mask {
			chosen[setting.Input] = w.trial.Choices()[setting.Input]
		}
	}
	stacks := s.deployment.ExpandNested(s.ctx, func(d *deploy.Deployment) *engine.Scenario {
		if strings.HasPrefix(d.Nesting, name+"/") {
			return nil // an ordinary expansion, which also learns its secrets
		}
		return &engine.Scenario{Chosen: chosen, Calls: s.calls.Of(d), Only: func(_ string, entry tree.Member) bool {
			return strings.HasPrefix(name+"/", d.Nesting+entry.Name()+"/")
		}}
	}).Levels().All()
	if at := slices.IndexFunc(stacks, func(l *deploy.Level) bool { return l.Name() == name }); at >= 0 &&
		stacks[at].Unreached == nil {
		return stacks[at]
	}
	return nil
}

// findWays tries other answers to the condition of each resource, until that is deployed.
func (s *Switches) findWays() map[string]way {
	expand := func(t *Trial) []*deploy.Expansion {
		return []*deploy.Expansion{s.deployment.ExpandNested(s.ctx, func(d *deploy.Deployment) *engine.Scenario {
			isWanted := func(_ string, entry tree.Member) bool {
				return deploy.HasTemplate(entry) && !s.unwanted[d.Nesting+entry.Name()]
			}
			return &engine.Scenario{Chosen: t.Choices(), Calls: s.calls.Of(d), Only: isWanted}
		})}
	}
	first, found, units := expand(nil), map[string]way{}, map[string]*Unit{}
	x := New(s.ctx, first, expand)
	record := func(t *Trial, tops []*deploy.Expansion) {
		x.Learn(tops...)
		for _, stack := range tops[0].Family() {
			for _, resource := range stack.Template.Get("Resources").Members() {
				name, reads := stack.Deployment.Nesting+resource.Name(), stack.ReadsOf("Resources", resource.Key)
				if _, isFound := found[name]; isFound || s.unwanted[name] || resource.Value.Get("Condition") == nil {
					continue
				}
				path := x.PathOf(t, reads.Loop, reads.Gate)
				if stack.Conditions.IsOn(resource.Value) != logic.False && !path.IsRefused() {
					found[name] = way{x.Witness(path), t}
					continue
				}
				if units[name] == nil {
					units[name] = &Unit{}
				}
				x.Branch(units[name], path, UsualValues)
			}
		}
	}
	record(nil, first)
	Run(x, expand, record)
	return found
}
