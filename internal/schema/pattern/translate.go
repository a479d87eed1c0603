package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// posixClasses are written \p{Alnum} in Java, and [:alnum:] in Go.
var posixClasses = []string{
	"Alnum", "Alpha", "ASCII", "Blank", "Cntrl", "Digit", "Graph",
	"Lower", "Print", "Punct", "Space", "Upper", "XDigit",
}

// Translate rewrites a pattern from Java's syntax to Go's, and replaces the given anchors. It leaves lookaround
// and back references as they are. It returns false if the result might not mean the same as the pattern.
func Translate(pattern string, anchors map[string]string) (string, bool) {
	var out strings.Builder
	inClass := false
	for rest := pattern; rest != ""; {
		text, length := rest[:1], 1
		switch {
		case text == `\` && len(rest) > 1:
			text, length = translateEscape(rest, inClass)
		case inClass && (text == "[" || strings.HasPrefix(rest, "&&")), // Java nests and intersects classes.
			!inClass && (strings.HasPrefix(rest, "[]") || strings.HasPrefix(rest, "[^]")),
			!inClass && text == "{" && !startsWithCount(rest): // Go reads a literal brace, and Java refuses it.
			return "", false
		case text == "[" || text == "]":
			inClass = text == "["
		}
		if length == 0 {
			return "", false
		} else if !inClass {
			text = cmp.Or(anchors[text], text)
		}
		out.WriteString(text)
		rest = rest[length:]
	}
	return out.String(), true
}

// translateEscape returns Go's form of the escape that s starts with, and its length in s.
// The length is 0 if Go has no such escape.
func translateEscape(s string, inClass bool) (string, int) {
	if r, ok := codeUnit(s); ok {
		length := len(`\u0000`)
		if low, ok := codeUnit(s[length:]); ok && utf16.DecodeRune(r, low) != unicode.ReplacementChar {
			r, length = utf16.DecodeRune(r, low), 2*length
		}
		return fmt.Sprintf(`\x{%x}`, r), length
	}
	switch letter, end := s[1], strings.IndexByte(s, '}'); {
	case strings.IndexByte("hHNRVX", letter) >= 0: // regexp2 would match the plain letter.
		return "", 0
	case strings.IndexByte("-<'", letter) >= 0: // regexp2 gives these a meaning of its own.
		return fmt.Sprintf(`\x%x`, letter), 2
	case letter == 'Z':
		return "$", 2
	case letter == 'Q':
		quoted, _, _ := strings.Cut(s, `\E`)
		return quoted + `\E`, min(len(quoted)+2, len(s))
	case strings.IndexByte("pPx", letter) < 0 || !strings.HasPrefix(s[2:], "{") || end < 0:
		return s[:2], 2
	case !slices.Contains(posixClasses, s[3:end]):
		return s[:end+1], end + 1
	default:
		name := strings.ToLower(s[3:end])
		if letter == 'P' {
			name = "^" + name
		}
		if inClass {
			return "[:" + name + ":]", end + 1
		}
		return "[[:" + name + ":]]", end + 1
	}
}

// codeUnit reads a \uXXXX escape at the start of s.
func codeUnit(s string) (rune, bool) {
	if len(s) < len(`\u0000`) || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

// startsWithCount reports whether s starts with a repeat count, such as {2} or {1,64}.
func startsWithCount(s string) bool {
	count, _, closed := strings.Cut(s[1:], "}")
	return closed && count != "" && count[0] != ',' && strings.Trim(count, "0123456789,") == ""
}
