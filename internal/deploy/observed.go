package deploy

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/tree"
)

// Resolve returns the reads of a nested stack as reads of the open inputs of the stack at the top.
func (x *Expansion) Resolve(reads []eval.Read) (resolved []eval.Read) {
	if x.Deployment.Parent == nil {
		return reads
	}
	resolved = slices.Grow(resolved, len(reads))
	for _, read := range reads {
		if read.Parameter == nil || !read.Parameter.IsPassed {
			resolved = append(resolved, read)
			continue
		}
		for _, outer := range x.passed.arguments[read.Parameter.Name] {
			outer.At, outer.Site, outer.Part, outer.Subpart = read.At, read.Site, read.Part, read.Subpart
			outer.Decides = outer.Decides || read.Decides
			isTheValue := outer.Parameter != nil && outer.Parameter == x.passed.plain[read.Parameter.Name]
			outer.MustBeNamed = outer.MustBeNamed || read.MustBeNamed && isTheValue
			resolved = append(resolved, outer)
		}
	}
	return resolved
}

// ReadsOf returns what an entry of the template read of the open inputs. Its Loop also has the reads of the
// macros and parent stacks that made it.
func (x *Expansion) ReadsOf(section string, key *tree.Node) eval.EntryReads {
	reads := x.ownReads(section, key)
	if more := x.outputReads[key]; more != nil {
		reads.Body = slices.Concat(reads.Body, more)
	}
	return reads
}

// traceOutputs notes what each entry reads of the open inputs through the outputs of nested stacks.
func (x *Expansion) traceOutputs() {
	hasReads := func(edge *Edge) bool {
		return edge.Child != nil && slices.ContainsFunc(edge.Child.Template.Get("Outputs").Members(),
			func(output tree.Member) bool { return edge.Child.readsOfOutput(output) != nil })
	}
	if x.choiceReads == nil && !slices.ContainsFunc(x.Nested, hasReads) {
		return
	}
	x.outputReads = map[*tree.Node][]eval.Read{}
	for _, entry := range slices.Concat(x.Template.Get("Resources").Members(), x.Template.Get("Outputs").Members()) {
		if !x.isSkipped(entry.Key) {
			x.outputReads[entry.Key] = x.readsOfOutputsIn(entry.Value)
		}
	}
}

// noteChoice records the reads that choose the template of a resource, and with it the outputs.
func (x *Expansion) noteChoice(resource tree.Member) {
	for _, read := range x.ownReads("Resources", resource.Key).Body {
		if read.Part == TemplateProperty(resource.Value) && (read.Parameter == nil || read.Decides) {
			if x.choiceReads == nil {
				x.choiceReads = map[string][]eval.Read{}
			}
			x.choiceReads[resource.Name()] = append(x.choiceReads[resource.Name()], read)
		}
	}
}

// isSkipped reports whether an entry has not been evaluated.
func (x *Expansion) isSkipped(key *tree.Node) bool {
	return x.Observed.Observations != nil && x.Observed.Entries[key] != nil && x.Observed.Entries[key].IsSkipped
}

func (x *Expansion) readsOfOutput(output tree.Member) []eval.Read {
	reads := x.ReadsOf("Outputs", output.Key)
	return eval.DistinctReads(slices.Concat(reads.Loop, reads.Gate, reads.Body))
}

// readsOfOutputsIn returns the reads of the outputs that an entry uses, each as a read of the place that uses it.
func (x *Expansion) readsOfOutputsIn(entry *tree.Node) (reads []eval.Read) {
	if len(x.children)+len(x.choiceReads) == 0 {
		return nil
	}
	tree.Root(entry).Walk(func(at tree.Cursor) bool {
		for reference := range at.Node.References() {
			name, isOutput := strings.CutPrefix(reference.Attribute, OutputPrefix)
			path, ofOutput := at.Path, x.choiceReads[reference.Name]
			if !isOutput || len(path) == 0 {
				continue
			}
			if len(path) > 1 && path[0].Key == "Properties" {
				path = path[1:]
			}
			if child := x.children[reference.Name]; child != nil {
				ofOutput = child.readsOfOutput(child.indexes.Member(child.Template.Get("Outputs"), name))
			}
			for _, read := range ofOutput {
				read.At, read.Site, read.Part, read.Subpart = at.Node, at.Node, path[0].Key, ""
				if len(path) > 1 {
					read.Subpart = path[1].Key
				}
				reads = append(reads, read)
			}
		}
		return at.Node.HasFunction() || len(at.Path) == 0
	})
	return reads
}

// ownReads is ReadsOf without the reads that come through the outputs of nested stacks.
func (x *Expansion) ownReads(section string, key *tree.Node) eval.EntryReads {
	reads := x.localReads(section, key)
	if x.Deployment.Parent != nil {
		reads.Loop = append(slices.Clip(x.passed.context), x.Resolve(reads.Loop)...)
		reads.Gate, reads.Body = x.Resolve(reads.Gate), x.Resolve(reads.Body)
	}
	return reads
}

// localReads returns what an entry, and the macros that made it, read of the stack's own parameters.
func (x *Expansion) localReads(section string, key *tree.Node) (reads eval.EntryReads) {
	if x.Observed.Observations != nil && x.Observed.Entries[key] != nil {
		reads = *x.Observed.Entries[key]
	}
	if len(x.Observed.InEntry)+len(x.Observed.Everywhere) > 0 {
		inEntry := x.Observed.InEntry[[2]string{section, key.Text()}]
		reads.Loop = slices.Concat(x.Observed.Everywhere, reads.Loop, inEntry)
	}
	return reads
}

// PresenceReads returns the reads that decide whether the stack makes an entry, and whether it switches that on.
// Unlike those of ReadsOf, they take it as given that the stack is deployed.
func (x *Expansion) PresenceReads(section string, key *tree.Node) (loop, gate []eval.Read) {
	reads := x.localReads(section, key)
	return x.Resolve(reads.Loop), x.Resolve(reads.Gate)
}

// DeployingReads returns the reads that decide whether a nested stack is deployed, and from which template.
func (x *Expansion) DeployingReads() []eval.Read { return x.passed.context }

// StructureReads returns the reads that decide whether the stack is deployed, and which entries it has.
func (x *Expansion) StructureReads() []eval.Read {
	reads := x.Observed.Everywhere
	if x.Observed.Observations != nil {
		reads = slices.Concat(reads, x.Observed.Structure)
	}
	return slices.Concat(x.passed.context, x.Resolve(reads))
}

// Candidates returns the values that the expansion and its nested stacks name for the open inputs.
func (x *Expansion) Candidates() []eval.Candidate {
	candidates := x.Observed.AllCandidates()
	for _, edge := range x.Nested {
		if edge.Child == nil {
			continue
		}
		for _, c := range edge.Child.Candidates() {
			if c.Parameter.IsPassed && c.Parameter == edge.Child.Parameters.Lookup(c.Parameter.Name) {
				c.Parameter = edge.Child.passed.plain[c.Parameter.Name]
			}
			if c.Parameter != nil {
				candidates = append(candidates, c)
			}
		}
	}
	return candidates
}

// MissingParameters warns of each parameter that a described deployment needs, and has no value for.
func (x *Expansion) MissingParameters() (warnings []*diag.Diagnostic) {
	settings := &x.Deployment.Settings
	if x.Parameters == nil || settings.Open.All {
		return nil
	}
	given := map[string]bool{}
	for _, g := range settings.Parameters {
		given[g.Name] = true
	}
	for _, p := range x.Parameters.Declared {
		if p.Attribute("Default") != nil || p.Value != nil || p.Secret || p.Input != "" || given[p.Name] {
			continue
		}
		const format = "parameter %s has no default, and this deployment gives it no value"
		d := diag.Warningf(diag.ParameterMissing, p.Declaration.Key.Span(), format, p.Name).About(p.Name)
		warnings = append(warnings, d.Helpf("give it one, as with -p %[1]s=VALUE; or, if a pipeline supplies it, "+
			"give --open %[1]s or list it under open-parameters", p.Name))
	}
	return warnings
}
