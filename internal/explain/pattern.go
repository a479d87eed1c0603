package explain

import (
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
)

// literals returns the text around a key's placeholders: one piece more than there are of those.
func literals(pattern string) (pieces []string) {
	for {
		before, placeholder, after := lang.CutPlaceholder(pattern)
		pieces = append(pieces, before)
		pattern = after
		if placeholder == "" {
			return pieces
		}
	}
}

func literalLength(pattern string) int { return len(strings.Join(literals(pattern), "")) }

// fit reports whether filling in a key's placeholders can give name, and with what.
func fit(pattern, name string) (gaps []string, fits bool) {
	pieces := literals(pattern)
	name, fits = strings.CutPrefix(name, pieces[0])
	if len(pieces) == 1 {
		return nil, fits && name == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		gap, rest, found := strings.Cut(name, piece)
		gaps = append(gaps, gap)
		name = rest
		fits = fits && found
	}
	last, ends := strings.CutSuffix(name, pieces[len(pieces)-1])
	return append(gaps, last), fits && ends
}
