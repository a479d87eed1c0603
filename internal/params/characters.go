package params

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/schema/pattern"
)

// MayHold reports whether a value that the parameter accepts can hold the given character, which is
// punctuation or a control character. When in doubt, it returns true.
func (p *Parameter) MayHold(character rune) bool {
	isIdentifier := strings.Contains(p.Type, "AWS::") && !strings.Contains(p.Type, "KeyPair")
	switch {
	case p.IsPseudo() || p.isNumeric() || isIdentifier:
		return false
	case p.IsSSM: // The constraints apply to the key, not to the value.
		return true
	case len(p.allowed) > 0:
		return strings.ContainsRune(strings.Join(p.allowed, ""), character)
	case p.wholePattern() == "":
		return true
	}
	source, ok := pattern.Translate(p.wholePattern(), nil)
	parsed, err := syntax.Parse(source, syntax.Perl)
	return !ok || err != nil || canMatch(parsed, character)
}

func canMatch(expression *syntax.Regexp, character rune) bool {
	switch expression.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpAnyCharNotNL:
		return character != '\n' && character != '\r'
	case syntax.OpLiteral:
		return slices.Contains(expression.Rune, character)
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(expression.Rune, 2) {
			if bounds[0] <= character && character <= bounds[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(expression.Sub, func(part *syntax.Regexp) bool { return canMatch(part, character) })
}
