package diff

import (
	"slices"

	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// lostInstances returns the instances, as TARGET/REGION, that an update of a stack set's resource deletes, or nil.
// Those are all of them if the stack set gets another name.
func (c *comparison) lostInstances(id string) []string {
	was, now := c.old.entry("Resources", id).Get("Properties"), c.new.entry("Resources", id).Get("Properties")
	kept := map[string]bool{}
	if c.values.Same(was.Get("StackSetName"), now.Get("StackSetName")) {
		for _, instance := range instancesOf(now) {
			kept[instance] = true
		}
	}
	return lists.Distinct(lists.Filter(instancesOf(was), func(instance string) bool { return !kept[instance] }))
}

// instancesOf lists the instances of a stack set, up to a bound. A part that is not known is given as it is written.
func instancesOf(properties *tree.Node) (instances []string) {
	textOf := func(n *tree.Node) string {
		if n.IsScalar() {
			return n.AsText()
		}
		return syntax.CompactJSON(n)
	}
	for _, group := range properties.Get("StackInstancesGroup").OneOrMany() {
		if !group.IsData() {
			instances = append(instances, textOf(group))
		}
		targets := group.Get("DeploymentTargets")
		places := slices.Concat(targets.Get("OrganizationalUnitIds").OneOrMany(),
			targets.Get("AccountsUrl").OneOrMany())
		if filter := targets.Get("AccountFilterType").Text(); filter != "DIFFERENCE" && filter != "NONE" {
			places = append(places, targets.Get("Accounts").OneOrMany()...)
		}
		for _, place := range places {
			for _, region := range group.Get("Regions").OneOrMany() {
				if len(instances) < limit.Instances {
					instances = append(instances, textOf(place)+"/"+textOf(region))
				}
			}
		}
	}
	return instances
}
