package diff

import (
	"cmp"
	"strings"

	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file finds the risks of SAM types without running SAM.

// A deployed is a resource with what Globals gives it, and the version of the template that it is in.
type deployed struct {
	body    *tree.Node
	in      *version
	globals *tree.Node
}

func (v *version) deployed(body, globals *tree.Node) deployed {
	return deployed{sam.WithGlobals(body, globals), v, globals}
}

func (c *comparison) addSafetyRisks(e *entry) {
	s := safetyCheck{values: c.values}
	was, now := c.old.Template.Get("Globals"), c.new.Template.Get("Globals")
	if e.Section == "Resources" {
		s.compare(c.old.deployed(e.old.Value, was), c.new.deployed(e.new.Value, now))
		if e.Action == Remove || e.Action == Rename {
			s.checkDeletion(e.old.Value)
		}
		s.addTo(e)
		return
	}
	// An entry of Globals has the risks that it brings to the resources which stay as they are.
	was = cmp.Or(now, was).With(e.ID, e.old.Value)
	check := func(body *tree.Node) { s.compare(c.new.deployed(body, was), c.new.deployed(body, now)) }
	isUsed := false
	for _, m := range c.new.section("Resources").Members() {
		name := m.Value.Get("Type").Text()
		isUsed = isUsed || name == sam.TypePrefix+e.ID
		if strings.HasPrefix(name, sam.TypePrefix) && c.new.ifOn("Resources", m).Key != nil &&
			tree.Equal(m.Value, c.old.entry("Resources", m.Name())) {
			check(m.Value)
		}
	}
	if !isUsed {
		check(sam.Implicit(e.ID))
	}
	s.addTo(e)
}

// openRoutes returns the events of a function or a state machine that an API lets anyone send.
func (s *safetyCheck) openRoutes(d deployed) map[string]state {
	if !strings.HasPrefix(d.body.Get("Type").Text(), sam.TypePrefix) {
		return nil
	}
	routes := map[string]state{}
	for _, event := range sam.Events(d.body) {
		for _, implicit := range sam.ImplicitAPIs() {
			if event.Value.Get("Type").Text() != implicit.Event {
				continue
			}
			api, route := sam.Implicit(implicit.Event), subjectOf(event.Value, "")
			if id := route.properties.Get(implicit.Property); id != nil {
				api = d.in.entry("Resources", cmp.Or(id.RefName(), id.Text()))
			}
			const isUnguarded = "!Auth/ApiKeyRequired=true !Auth/ResourcePolicy"
			onAPI := subjectOf(sam.WithGlobals(api, d.globals), "")
			// A definition may have its own authentication, which is not read.
			byDefault := onAPI.meets("!Auth/DefaultAuthorizer !DefinitionBody !DefinitionUri")
			isOpen := route.meets("Auth/Authorizer=NONE").Or(byDefault.And(route.meets("!Auth/Authorizer"))).
				And(route.meets(isUnguarded + " !Method=options")).And(onAPI.meets(isUnguarded + isPublicAPI))
			path, method := route.properties.Get("Path"), route.properties.Get("Method")
			addState(routes, s.values.Key(path)+strings.ToLower(s.values.Key(method)), state{holds: isOpen})
		}
	}
	return routes
}
