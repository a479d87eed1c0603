package deploy

import "github.com/cfnx/cfnx/internal/tree"

// Address returns the value that gives the stack's template in its parent, or nil.
func (l *Level) Address() *tree.Node { return addressIn(l.Resource.Node) }

func addressIn(resource *tree.Node) *tree.Node {
	return resource.Get("Properties").Get(TemplateProperty(resource))
}

// Templates returns those that the address of a nested stack may name, even if the stack is switched off.
func (l *Level) Templates() (templates []*Template) {
	if l.Address() == nil || TemplateProperty(l.Resource.Node) == "TemplateBody" {
		return nil
	}
	for _, address := range l.Address().Outcomes() {
		if t, _ := l.Outer.Deployment.templateAt(&Edge{}, l.Outer.Document.File, address); t != nil {
			templates = append(templates, t)
		}
	}
	return templates
}
