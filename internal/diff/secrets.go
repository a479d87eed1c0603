package diff

import (
	"cmp"

	"github.com/cfnx/cfnx/internal/secret"
	"github.com/cfnx/cfnx/internal/tree"
)

// isSecret reports whether either side declares a parameter NoEcho.
func (c *comparison) isSecret(name string) bool {
	was, now := c.old.parameters.Lookup(name), c.new.parameters.Lookup(name)
	return !c.revealSecrets && (was != nil && was.Secret || now != nil && now.Secret)
}

func masked(n *tree.Node) *tree.Node {
	if n == nil {
		return nil
	}
	return tree.NewString(secret.Mask, n.Origin())
}

// compareSecret says that a secret has changed, but not how: even a path into it could give some away.
func (c *comparison) compareSecret(e *entry) {
	was, now := e.old.Value, e.new.Value
	for _, attribute := range secret.Attributes {
		if before, after := was.Get(attribute), now.Get(attribute); !c.values.Same(before, after) {
			e.add(Detail{Path: tree.PathOf(attribute), Before: masked(before), After: masked(after), Span: cmp.Or(after, before).Span()})
		}
		was, now = was.With(attribute, nil), now.With(attribute, nil)
	}
	e.addDifferences(c.values.Compare(was, now))
}
