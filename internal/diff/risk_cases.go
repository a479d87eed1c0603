package diff

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/explore"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/tree"
)

// This file plans the cases that change no detail of a resource, but may change its risks.

// readsBeside returns the reads of the other parts that decide how grave a change to one part of a resource is.
func (t *trial) readsBeside(id entryID, part string, sides ...side) (reads []eval.Read) {
	readsOthers := func(s side) bool { return len(s.readsIn(part)) < len(s.Body) }
	if id.section != "Resources" || !slices.ContainsFunc(sides, readsOthers) {
		return nil
	}
	var criteria []string
	for _, s := range sides {
		criteria = append(criteria, t.criteriaWith(part, s)...)
	}
	e := entry{Change: Change{Section: id.section, Type: sides[len(sides)-1].Value.Get("Type").Text()}}
	if len(sides) > 1 && e.effectOfPart(part) != schema.ReplaceNo {
		criteria = append(append(criteria, "UpdatePolicy"), namingPaths(e.Type)...)
	}
	for _, s := range sides {
		for _, read := range s.Body {
			namesIt := func(text string) bool { return namesPart(text, read.Part) }
			if read.Part != part && slices.ContainsFunc(criteria, namesIt) {
				reads = append(reads, read)
			}
		}
	}
	return reads
}

// bearsOnRisks reports whether the risks of an edit to a property may depend on one of its unedited members.
func (t *trial) bearsOnRisks(p part, member string, s side) bool {
	rules := slices.Concat(t.criteriaWith(p.name, s), namingPaths(s.Value.Get("Type").Text()))
	return !deploy.HasTemplate(s.Member) && (mayHoldAnything(p.name) || mayGrant(p.name, nil) ||
		mayGrant(member, p.now.Get(member)) ||
		slices.ContainsFunc(rules, func(rule string) bool { return strings.Contains(rule, member) }))
}

// mayHoldAnything reports whether a part has other properties, or the resources that SAM makes, within it.
func mayHoldAnything(part string) bool { return part == "" || part == "Properties" || part == "Events" }

// mayGrant reports whether a key, or its value as it is written, may hold permissions.
func mayGrant(key string, written *tree.Node) bool {
	grants := grantFinder{isIAM: true}
	return grants.isGrant(key) || grants.holdsGrant(written)
}

func namingPaths(resourceType string) []string {
	if t := schema.Lookup(resourceType); t != nil {
		return t.Naming.Paths()
	}
	return nil
}

// criteriaWith returns the text of each rule for a resource that reads one of its parts.
func (t *trial) criteriaWith(part string, s side) []string {
	find := func() ([]string, error) { return findCriteria(part, s), nil }
	criteria, _ := t.first.criteria.Get([2]string{s.Value.Get("Type").Text(), part}, find)
	return criteria
}

func findCriteria(part string, s side) (criteria []string) {
	hasPart := func(text string) bool { return namesPart(text, part) }
	names := typeNamesOf(s.Value)
	for i := range safetyRules {
		r := &safetyRules[i]
		texts := []string{r.properties, r.list, r.identity, r.guard, r.instead, r.opening}
		if (r.types != "" || r.opening != "") && slices.ContainsFunc(texts, hasPart) && r.isFor(names) {
			criteria = append(criteria, texts...)
		}
	}
	if t := schema.Lookup(s.Value.Get("Type").Text()); t != nil {
		for _, rule := range t.Updates {
			if namesPart(rule.Properties, part) {
				criteria = append(criteria, rule.Before, rule.After)
			}
		}
	}
	return criteria
}

// namesPart reports whether one of the paths in some criteria starts with an attribute or a property.
func namesPart(criteria, part string) bool {
	if part == "" || !strings.Contains(criteria, part) {
		return false
	}
	for word := range strings.FieldsSeq(criteria) {
		if rest, found := strings.CutPrefix(strings.TrimLeft(word, "!/"), part); found &&
			(rest == "" || rest[0] == '/' || rest[0] == '=') {
			return true
		}
	}
	return false
}

// examineBody plans the cases of a resource that only one side deploys: those of its name, if a resource of the other
// side may have that too, and those of the parts that may make a new resource a risk.
func (t *trial) examineBody(r *record, s side, other *version) {
	written := side{Member: tree.Member{Value: s.Written}}
	chooses := func(read eval.Read) bool { return read.Formula != nil || read.Decides }
	names := strings.Join(namingPaths(r.sample.Type), " ")
	for _, reads := range lists.GroupBy(s.Body, func(read eval.Read) string { return read.Part }) {
		part := reads[0].Part
		mayBeRisk := mayHoldAnything(part) || t.criteriaWith(part, s) != nil ||
			slices.ContainsFunc(reads, chooses) && mayGrant(part, written.valueOf(part))
		if other == t.old && mayBeRisk || namesPart(names, part) && other.hasType(r.sample.Type) {
			reads = append(reads, t.readsBeside(r.entryID, part, s)...)
			t.try(r, part+" alone", edited, explore.UsualValues, t.reads[r.entryID], reads)
			t.bodyReads[r.entryID] = append(t.bodyReads[r.entryID], reads...)
		}
	}
}

func (v *version) hasType(name string) bool {
	if v.types == nil {
		v.types = map[string]bool{}
		for _, m := range v.section("Resources").Members() {
			v.types[sam.MadeType(m.Value.Get("Type").Text())] = true
		}
	}
	return v.types[sam.MadeType(name)]
}

// readsOfRisks returns the reads that the risks of a new resource depend on. It has none for the risks that the
// defaults show for certain, since the report would then give a witness without need.
func (t *trial) readsOfRisks(r *record, c *Change) []eval.Read {
	needsWitness := func(risk Risk) bool {
		return risk.Kind == Exposure || risk.Kind == Refused || r.first != nil && !r.first.hasRisk(risk.Kind)
	}
	if slices.ContainsFunc(c.Risks, needsWitness) {
		return t.bodyReads[r.entryID]
	}
	return nil
}
