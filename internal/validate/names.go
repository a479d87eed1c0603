package validate

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/logic"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/schema"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

// exportKind stands for the type of a claim that is an export's.
const exportKind = "export"

// A claim is a physical name or an export name that an entry takes. It holds on to no tree.
type claim struct {
	// kind is the resource's type, and key all that must be equal for a conflict.
	kind, key string
	scope     schema.Scope
	extent    extent
	// name is the name as a message shows it, and owner the logical id of the entry.
	name, owner string
	span        source.Span
	path        tree.Path
	loop        *tree.Iteration
}

// An extent is the range within which a name that is written alike is the same name.
type extent uint8

const (
	// literal names are the same everywhere.
	literal extent = iota
	// inStackSet names depend on parameters that have no value, and that all instances share.
	inStackSet
	// inTemplate names depend on resources, or on pseudo parameters that have no value.
	inTemplate
)

// names are the claims of one stack.
type names struct {
	// sure are those of the entries that are known to be on.
	sure []claim
	// first is the first claim of a name under each undecided condition, where "" is no condition.
	first map[conditionalName]claim
	// earliest is the first claim of a name, whatever its condition.
	earliest map[string]claim
}

type conditionalName struct{ condition, key string }

func (s *stack) checkNames() {
	s.names.first, s.names.earliest = map[conditionalName]claim{}, map[string]claim{}
	for _, r := range s.resources {
		if kind, naming := s.namingOf(r); len(naming.Properties) > 0 && r.on != logic.False {
			if c, ok := s.claimOf(r.Cursor, "Properties", kind, naming); ok {
				s.take(c, r.guard)
			}
		}
	}
	for at := range entries(s.Template, "Outputs") {
		on, within := s.solver.GuardOf(at.Node)
		if c, ok := s.claimOf(at, "Export", exportKind, schema.Naming{Properties: []string{"Name"}}); ok && on != logic.False {
			s.take(c, within)
		}
	}
}

// namingOf returns the type whose names a resource shares, and which properties give its own.
func (s *stack) namingOf(r *resource) (kind string, naming schema.Naming) {
	switch {
	case r.typeName == sam.TypePrefix+"Function":
		return "AWS::Lambda::Function", schema.Naming{Properties: []string{"FunctionName"}}
	case r.typeName == sam.TypePrefix+"SimpleTable":
		return "AWS::DynamoDB::Table", schema.Naming{Properties: []string{"TableName"}}
	case r.typeName == sam.TypePrefix+"StateMachine":
		return "AWS::StepFunctions::StateMachine", schema.Naming{Properties: []string{"Name"}}
	case r.schema != nil:
		return r.typeName, r.schema.Naming
	}
	return "", schema.Naming{}
}

// claimOf returns the name that an entry gives in one of its attributes, if it is sure to give one.
func (s *stack) claimOf(entry tree.Cursor, attribute, kind string, naming schema.Naming) (claim, bool) {
	holder := entry.Node.Get(attribute)
	if lang.IsUnfinished(holder) || nestedValue(holder, naming.Properties[0]) == nil {
		return claim{}, false
	}
	c := claim{kind: kind, key: kind, scope: naming.Scope, owner: entry.Key.Text()}
	var shown []string
	for i, property := range slices.Concat(naming.Properties, naming.Qualifiers) {
		value, isQualifier := nestedValue(holder, property), i >= len(naming.Properties)
		text, ok := s.spellName(value, &c)
		if !ok && (!isQualifier || value != nil) {
			return claim{}, false
		}
		if !isQualifier {
			shown = append(shown, text)
		}
		if value.IsFinal() && strings.HasPrefix(kind, "AWS::IAM::") { // IAM does not tell names apart by case
			text = strings.ToLower(text)
		}
		c.key += "\x00" + text
	}
	at, _ := entry.Find(tree.PathOf(strings.Split(attribute+"."+naming.Properties[len(naming.Properties)-1], ".")...))
	c.name = strings.Join(shown, "|")
	c.span = at.Key.Span()
	c.path = at.Path
	c.loop = at.Loop
	return c, true
}

func nestedValue(n *tree.Node, dotted string) *tree.Node {
	for key := range strings.SplitSeq(dotted, ".") {
		n = n.Get(key)
	}
	return n
}

// spellName returns a part of a name as text, and narrows the claim's extent to fit it.
// It fails for what is empty or may turn out to be absent, since CloudFormation then makes up a name.
func (s *stack) spellName(n *tree.Node, c *claim) (text string, ok bool) {
	if !n.IsFunction() || n.HasFailure() || n.HasMacro() {
		if strings.Contains(n.Text(), tree.DynamicPrefix) {
			c.extent = inTemplate
		}
		return n.AsText(), n.IsScalar() && n.Text() != ""
	}
	text = syntax.CompactJSON(n)
	c.extent = max(c.extent, inStackSet)
	for _, d := range logic.Dependencies(n, false) {
		p := s.Parameters.Lookup(d.Name)
		isShared := d.Kind == logic.OnName && p != nil && !p.IsPseudo() && !p.IsSSM && p.Value == nil
		if !isShared && d.Kind != logic.OnMapping {
			c.extent = inTemplate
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
	return text, !logic.MayBeNoValue(n)
}

// take records a claim, and reports an earlier one that holds whenever it does, or the other way round.
// Entries under different undecided conditions may exclude each other.
func (s *stack) take(c claim, within *logic.Guard) {
	own := conditionalName{key: c.key}
	earlier, taken := s.names.earliest[c.key]
	if within != nil {
		own.condition = within.Condition
		if own.condition == "" {
			return // nothing is known of its condition
		}
		earlier, taken = s.names.first[own]
		if !taken {
			earlier, taken = s.names.first[conditionalName{key: c.key}]
		}
	}
	if taken {
		s.report(conflict(c, earlier, earlier.owner))
		return
	}
	s.names.first[own] = c
	if within == nil {
		s.names.sure = append(s.names.sure, c)
	}
	if _, seen := s.names.earliest[c.key]; !seen {
		s.names.earliest[c.key] = c
	}
}

// conflict returns the error for a claim whose name an earlier one has, in the words of holder.
func conflict(c, earlier claim, holder string) *diag.Diagnostic {
	what := "the " + c.kind + " name"
	d := diag.Errorf(diag.NameConflict, c.span, "%s takes %s %s, which %s has too", c.owner, what, diag.Quote(c.name), holder)
	d = d.At(tree.Cursor{Path: c.path, Loop: c.loop})
	if earlier.span.Start != c.span.Start || earlier.span.FileName() != c.span.FileName() {
		d = d.See(earlier.span, "the other one")
	} else if missing := differingIdentifier(c.loop, earlier.loop); missing != "" {
		d = d.Helpf("make ${%s} a part of the name", missing)
	}
	if c.kind != exportKind && c.extent == literal {
		d = d.AWS(diag.AWSResourceExists, c.kind, c.name)
	}
	return d
}

// differingIdentifier returns an identifier that has other values in two iterations, or "".
func differingIdentifier(a, b *tree.Iteration) string {
	for ; a != nil; a = a.Outer {
		if value, bound := b.Lookup(a.Identifier); bound && value != a.Value {
			return a.Identifier
		}
	}
	return ""
}
