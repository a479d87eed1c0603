package params

import (
	"slices"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/tree"
)

// Mask stands for a NoEcho value, as it does in CloudFormation.
const Mask = "****"

// SecretAttributes lists the attributes of a NoEcho parameter that give its value away.
func SecretAttributes() []string { return []string{"Default", "AllowedValues"} }

// Masked returns the declaration of a NoEcho parameter with Mask for its secret attributes.
func Masked(declaration *tree.Node) *tree.Node {
	for _, attribute := range SecretAttributes() {
		if value := declaration.Get(attribute); value != nil {
			declaration = declaration.With(attribute, tree.NewString(Mask, value.Origin()))
		}
	}
	return declaration
}

// Texts returns each form in which a message may quote the parameter's value, also one that was refused.
func (p *Parameter) Texts() []string {
	return slices.Concat([]string{p.Text, p.offered}, p.members(p.Text), p.members(p.offered))
}

// MaskWarnings keeps the NoEcho values of a Parameters section out of what its reader has had to say,
// since a reader knows nothing of parameters.
func MaskWarnings(section *tree.Node, diags *diag.Collector) {
	declarations := sync.OnceValue(func() *tree.Index { return tree.NewIndex(section) })
	for _, d := range diags.Diagnostics() {
		if !section.Span().Covers(d.Span) {
			continue
		}
		path := d.Path()
		if len(path) < 3 || !slices.Contains(SecretAttributes(), path[2].Key) {
			continue
		}
		p := Parameter{Declaration: declarations().Member(path[1].Key)}
		d.Secret = d.Secret || p.IsNoEcho()
		if p.IsNoEcho() && d.Severity == diag.Warning && p.Attribute(path[2].Key).Span().Covers(d.Span) {
			d.Message, d.Help, d.AWSMessage = "CloudFormation does not read this NoEcho value as it is written", "put it in quotes", ""
		}
	}
}
