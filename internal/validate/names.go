package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/eval"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// A claim is a physical name or an export name that an entry takes. It keeps no tree in memory.
type claim struct {
	// kind is the resource's type, or exportKind. Two claims conflict if their keys are equal.
	kind, key string
	scope     schema.Scope
	extent    extent
	// name is the name as a message shows it, and id is the logical id of the entry.
	name, id string
	span     source.Span
	// at is the entry, without its nodes. The name is in an attribute of it, and property is a dotted path in that.
	at                  tree.Cursor
	attribute, property string
	// nesting is that of the stack that has the entry.
	nesting string
	// isByDefault says of an export that open inputs may give it another name, or switch it off.
	isByDefault bool
}

const exportKind = "export"

func (c *claim) owner() place { return place{c.nesting, c.at.Path[0].Key, c.at.Path[1].Key} }

// An extent says how far two names with the same text are sure to have the same value.
type extent uint8

const (
	everywhere extent = iota // a literal name
	inStackSet               // it depends on parameters that have no value, and that all instances share
	inTemplate               // it depends on resources, or on pseudo parameters that have no value
)

// claims are the claims of one stack.
type claims struct {
	// certain are those of the entries that are known to be on.
	certain []*claim
	// own are all those of its own entries.
	own []*claim
	// first is the first claim of each key. firstUnder is the first under each undecided condition, or under "".
	first      map[string]*claim
	firstUnder map[conditionalKey]*claim
}

type conditionalKey struct{ condition, key string }

func (s *stack) checkNames() {
	s.claims = claims{first: map[string]*claim{}, firstUnder: map[conditionalKey]*claim{}}
	for _, r := range s.resources {
		if len(r.naming().Properties) > 0 && r.on != logic.False {
			// A SAM type shares the names of the type that it makes.
			s.claimName(r.Cursor, "Properties", sam.MadeType(r.typeName), r.naming(), r.guard)
		}
	}
	for at := range s.wanted(s.Template, "Outputs") {
		if on, within := s.solver.GuardOf(at.Node); on != logic.False {
			s.claimName(at, "Export", exportKind, schema.Naming{Properties: []string{"Name"}}, within)
		}
	}
}

func (r *resource) naming() schema.Naming {
	if r.schema == nil || r.schema.MayTakeOver() {
		return schema.Naming{}
	}
	return r.schema.Naming
}

// claimName claims the name that an entry gives in one of its attributes, if it is sure to give one.
func (s *stack) claimName(entry tree.Cursor, attribute, kind string, naming schema.Naming, within *logic.Guard) {
	properties := entry.Node.Get(attribute)
	if lang.IsUnfinished(properties) || nestedMember(properties, naming.Properties[0]).Value == nil {
		return
	}
	c := &claim{kind: kind, key: kind, scope: naming.Scope, id: entry.Key.Text(), nesting: s.Deployment.Nesting}
	var shown []string
	for i, property := range slices.Concat(naming.Properties, naming.Qualifiers) {
		value, isQualifier := nestedMember(properties, property).Value, i >= len(naming.Properties)
		text, ok := s.namePart(value, c)
		if !ok && (!isQualifier || value != nil) {
			return
		}
		if !isQualifier {
			shown = append(shown, text)
		}
		if value.IsFinal() && schema.IsInService(kind, "IAM") { // IAM ignores the case of names
			text = strings.ToLower(text)
		}
		c.key += "\x00" + text
	}
	c.name, c.attribute, c.property = strings.Join(shown, "|"), attribute, naming.Properties[len(shown)-1]
	c.span, c.at = nestedMember(properties, c.property).Key.Span(), tree.Cursor{Path: entry.Path, Loop: entry.Loop}
	if kind == exportKind {
		reads, isInName := s.ReadsOf("Outputs", entry.Key), func(read eval.Read) bool { return read.Part == attribute }
		c.isByDefault = len(reads.Gate) > 0 || slices.ContainsFunc(reads.Body, isInName)
	}
	s.claims.own = append(s.claims.own, c)
	s.addClaim(c, within)
}

func nestedMember(n *tree.Node, dotted string) tree.Member {
	member := tree.Member{Value: n}
	for key := range strings.SplitSeq(dotted, ".") {
		member = member.Value.Member(key)
	}
	return member
}

// namePart returns a part of a name as text, and narrows the claim's extent to fit it.
// It fails for a value that is empty or may be absent, because CloudFormation then generates a name.
func (s *stack) namePart(n *tree.Node, c *claim) (text string, ok bool) {
	text, ok = n.AsText(), n.IsScalar() && n.Text() != ""
	if n.IsFunction() && !n.HasFailure() && !n.HasMacro() {
		text, ok, c.extent = syntax.CompactJSON(n), !logic.MayBeNoValue(n), max(c.extent, inStackSet)
		for _, d := range logic.Dependencies(n, false) {
			p := s.Parameters.Lookup(d.Name)
			isShared := d.Kind == logic.OnName && p != nil && !p.IsPseudo() && !p.IsSSM && p.Value == nil
			if !isShared && d.Kind != logic.OnMapping {
				c.extent = inTemplate
			}
		}
	}
	if strings.Contains(text, tree.DynamicPrefix) {
		c.extent = inTemplate
	}
	switch {
	case n.Get("Fn::Sub").IsScalar():
		text = n.Get("Fn::Sub").Text()
	case n.RefName() != "":
		text = "${" + n.RefName() + "}"
	}
	return text, ok
}

// addClaim records a claim, or reports its conflict with an earlier one. Two claims conflict if they have the same
// condition, or if one has none. Different undecided conditions may exclude each other.
func (s *stack) addClaim(c *claim, within *logic.Guard) {
	own := conditionalKey{key: c.key}
	earlier, isTaken := s.claims.first[c.key]
	if within != nil {
		if own.condition = within.Condition; own.condition == "" {
			return // nothing is known about its condition
		}
		if earlier, isTaken = s.claims.firstUnder[own]; !isTaken {
			earlier, isTaken = s.claims.firstUnder[conditionalKey{key: c.key}]
		}
	}
	if isTaken {
		s.reportShared(conflict(*c, *earlier), sharedFinding{c.owner(), c.key})
		return
	}
	s.claims.firstUnder[own] = c
	if within == nil {
		s.claims.certain = append(s.claims.certain, c)
	}
	if _, seen := s.claims.first[c.key]; !seen {
		s.claims.first[c.key] = c
	}
}

// conflict returns the error for a claim whose name an earlier claim has.
func conflict(c, earlier claim) *diag.Diagnostic {
	c.at.Path = c.at.Path.Then(tree.Key(c.attribute)).Then(tree.PathOf(strings.Split(c.property, ".")...)...)
	d := diag.Errorf(diag.NameConflict, c.span, "%s takes the %s name %s, which %s has too",
		c.id, c.kind, diag.Quote(c.name), earlier.id).At(c.at)
	if c.kind != exportKind && c.extent == everywhere {
		d = d.AWS(diag.AWSResourceExists, c.kind, c.name)
	}
	if earlier.span.Start != c.span.Start || earlier.span.FileName() != c.span.FileName() {
		return d.See(earlier.span, "the other one")
	}
	for loop := c.at.Loop; loop != nil; loop = loop.Outer {
		if value, bound := earlier.at.Loop.Lookup(loop.Identifier); bound && value != loop.Value {
			return d.Helpf("make ${%s} a part of the name", loop.Identifier)
		}
	}
	return d
}
