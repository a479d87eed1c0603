package deploy

import (
	"github.com/cfnx/cfnx/internal/engine"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/tree"
)

// A reader is an entry that refers to nested stacks, as it is written.
type reader struct {
	tree.Member
	section string
	stacks  []string
}

// readers are all those of a template. byResource has the stacks that each resource refers to.
type readers struct {
	all        []reader
	byResource map[string][]string
}

// StacksReadBy returns a test for the nested stacks that the wanted entries may read, also through other stacks.
func (t *Template) StacksReadBy(isWanted func(string, tree.Member) bool) func(tree.Member) bool {
	document, _ := t.Parse()
	if document == nil || mayMakeEntries(document) {
		return HasTemplate
	}
	kept, _ := document.Kept.Get((*readers)(nil), func() (any, error) { return readersIn(document.Root), nil })
	written, isRead := kept.(*readers), map[string]bool{}
	var add func(stacks []string)
	add = func(stacks []string) {
		for _, name := range stacks {
			if !isRead[name] {
				isRead[name] = true
				add(written.byResource[name])
			}
		}
	}
	for _, r := range written.all {
		if isWanted(r.section, r.Member) {
			add(r.stacks)
		}
	}
	return func(entry tree.Member) bool { return isRead[entry.Name()] }
}

// mayMakeEntries reports whether a template may have entries or references that show only after its expansion.
func mayMakeEntries(document *engine.Document) bool {
	transform := document.Root.Get("Transform")
	return document.Root.HasMacro() || transform != nil && transform.Text() != sam.Transform
}

func readersIn(template *tree.Node) *readers {
	found, isStack := &readers{byResource: map[string][]string{}}, map[string]bool{}
	for _, resource := range template.Get("Resources").Members() {
		if HasTemplate(resource) {
			isStack[resource.Name()] = true
		}
	}
	if len(isStack) == 0 {
		return found
	}
	for _, section := range [...]string{"Resources", "Outputs"} {
		for _, entry := range template.Get(section).Members() {
			r := reader{Member: entry, section: section}
			for reference := range entry.Value.AllReferences() {
				if isStack[reference.Name] {
					r.stacks = append(r.stacks, reference.Name)
				}
			}
			if r.stacks != nil {
				found.all = append(found.all, r)
			}
			if section == "Resources" {
				found.byResource[entry.Name()] = r.stacks
			}
		}
	}
	return found
}
