package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/tree"
)

// A place is an entry of a stack or of one of its nested stacks. With no section, it is the rest of that stack:
// what is outside the entries, and which entries there are.
type place struct{ nesting, section, id string }

// name returns what a message calls the place.
func (p place) name() string {
	return cmp.Or(strings.TrimSuffix(p.nesting+p.id, "/"), "the loops")
}

func comparePlaces(a, b place) int {
	return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.section, b.section), cmp.Compare(a.nesting, b.nesting))
}

// placeOf returns the place that a path of the expanded template is in.
func (s *stack) placeOf(path tree.Path) place {
	if !isInEntry(path) {
		return place{nesting: s.Deployment.Nesting}
	}
	return place{s.Deployment.Nesting, path[0].Key, path[1].Key}
}

func isInEntry(path tree.Path) bool {
	return len(path) >= 2 && !strings.HasPrefix(path[1].Key, "Fn::") && isJudgedAlone(path[0].Key)
}

// entrySections are the sections whose entries can depend on inputs.
var entrySections = [...]string{"Rules", "Conditions", "Globals", "Resources", "Outputs"}

func isJudgedAlone(section string) bool { return slices.Contains(entrySections[:], section) }

// A selection is the places that one trial checks. A nil *selection has all of them.
type selection struct {
	// places has the selected ids by stack and section.
	places map[place]map[string]bool
	// whole has the stacks of which everything is checked, with their nested stacks.
	// needed has each stack that has a selected place, and each stack above those.
	whole, needed map[string]bool
	// listed has the nested stacks whose entries an earlier trial has found.
	listed map[nestedStack][]uint64
}

// A nestedStack has its template too, since the inputs may choose that.
type nestedStack struct {
	nesting  string
	template *deploy.Template
}

func newSelection() *selection {
	return &selection{places: map[place]map[string]bool{}, whole: map[string]bool{}, needed: map[string]bool{}}
}

func (s *selection) add(p place) {
	section := place{nesting: p.nesting, section: p.section}
	if s.places[section] == nil {
		s.places[section] = map[string]bool{}
	}
	s.places[section][p.id], s.needed[p.nesting] = true, true
	for outer := p.nesting; outer != ""; {
		outer = parentOf(outer)
		s.needed[outer] = true
	}
	if p.section == "" {
		s.whole[p.nesting] = true
	}
}

func (s *selection) addSubject(u *subject) {
	if s.add(u.place); u.group != nil {
		for _, member := range u.group.members {
			s.add(member)
		}
	}
}

func parentOf(nesting string) string {
	return nesting[:strings.LastIndex(strings.TrimSuffix(nesting, "/"), "/")+1]
}

// resourceOf returns the resource that deploys a nested stack.
func resourceOf(nesting string) place {
	parent := parentOf(nesting)
	return place{parent, "Resources", strings.TrimSuffix(nesting[len(parent):], "/")}
}

// in returns a test for the entries of a stack that are selected, or nil if the whole stack is.
func (s *selection) in(d *deploy.Deployment) func(section, id string) bool {
	if s == nil || s.isWhole(d) {
		return nil
	}
	var ids [len(entrySections)]map[string]bool
	for i, section := range entrySections {
		ids[i] = s.places[place{nesting: d.Nesting, section: section}]
	}
	return func(section, id string) bool {
		at := slices.Index(entrySections[:], section)
		return at >= 0 && ids[at][id]
	}
}

func (s *selection) isWhole(d *deploy.Deployment) bool {
	if s.whole[d.Nesting] || d.Parent == nil {
		return s.whole[d.Nesting]
	}
	// Once the entries of a nested stack are found, each one asks for the trials that it needs.
	if s.listed[nestedStack{d.Nesting, d.Source}] != nil {
		return false
	}
	r := resourceOf(d.Nesting)
	return s.places[place{nesting: r.nesting, section: r.section}][r.id] || s.isWhole(d.Parent)
}

// evaluatedIn is like in, and also has the nested stacks that hold selected entries.
func (s *selection) evaluatedIn(d *deploy.Deployment) func(string, tree.Member) bool {
	isSelected := s.in(d)
	if isSelected == nil {
		return nil
	}
	return func(section string, entry tree.Member) bool {
		if isSelected(section, entry.Name()) {
			return true
		}
		return deploy.TemplateProperty(entry.Value) != "" && s.needed[d.Nesting+entry.Name()+"/"]
	}
}

// borrow notes that the checks of the entry at a cursor depend on some reads.
func (s *stack) borrow(at tree.Cursor, reads []eval.Read) {
	if len(reads) == 0 || len(at.Path) < 2 {
		return
	}
	if s.borrowed == nil {
		s.borrowed = map[[2]string][]eval.Read{}
	}
	entry := [2]string{at.Path[0].Key, at.Path[1].Key}
	for _, read := range reads {
		read.Site = at.Node
		s.borrowed[entry] = append(s.borrowed[entry], read)
	}
}

// borrowPresence borrows the reads that decide whether a resource is made, and perhaps whether it is switched on.
func (s *stack) borrowPresence(user tree.Cursor, target *resource, withGate bool) {
	loop, gate := s.PresenceReads("Resources", target.Key)
	if s.borrow(user, loop); withGate {
		s.borrow(user, gate)
	}
}

// borrowOutput is borrowPresence for an output of a nested stack. The key is nil for one that is not there.
func (s *stack) borrowOutput(user tree.Cursor, child *deploy.Expansion, key *tree.Node) {
	if key == nil {
		s.borrow(user, child.StructureReads())
		return
	}
	reads := child.ReadsOf("Outputs", key)
	s.borrow(user, slices.Concat(reads.Loop, reads.Gate))
}

// A sharedFinding is a cycle or, if it has the key of a claim, a conflict of names. It is reported at its owner.
type sharedFinding struct {
	owner place
	claim string
}

func (s *stack) reportShared(d *diag.Diagnostic, finding sharedFinding) {
	before := len(s.diags.All())
	if s.report(d); s.shared == nil {
		s.shared = map[*diag.Diagnostic]sharedFinding{}
	}
	for _, reported := range s.diags.All()[before:] {
		s.shared[reported] = finding
	}
}
