package secret

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unescape returns what is the same in a text however often it has been quoted, and by whichever language:
// its characters, with escapes read and without backslashes. For each byte of that, and for its end,
// offsets has the place in text.
func unescape(text string) (plain string, offsets []int) {
	var bytes []byte
	end := len(strings.TrimRight(text, `\`))
	for at := 0; at < end; {
		r, length := firstCharacter(text[at:end])
		for bytes = utf8.AppendRune(bytes, r); len(offsets) < len(bytes); {
			offsets = append(offsets, at)
		}
		at += length
	}
	return string(bytes), append(offsets, end)
}

// firstCharacter joins the units of a character that is written in UTF-16 or, byte by byte, in UTF-8.
func firstCharacter(text string) (r rune, length int) {
	first, length := firstUnit(text)
	if utf16.IsSurrogate(first) {
		second, more := firstUnit(text[length:])
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, length + more
		}
	}
	var encoded []byte
	for unit, end := first, length; utf8.RuneSelf <= unit && unit <= 0xFF && !utf8.FullRune(encoded); {
		encoded = append(encoded, byte(unit))
		if utf8.Valid(encoded) {
			r, _ = utf8.DecodeRune(encoded)
			return r, end
		}
		next, more := firstUnit(text[end:])
		unit, end = next, end+more
	}
	return first, length
}

// firstUnit reads a character or an escape. Quoting again only adds backslashes, so their number does not count.
func firstUnit(text string) (unit rune, length int) {
	rest := strings.TrimLeft(text, `\`)
	backslashes := len(text) - len(rest)
	if backslashes > 0 {
		if len(rest) >= len("uFFFF") && rest[0] == 'u' { // UnquoteChar refuses half of a pair
			if code, err := strconv.ParseUint(rest[1:len("uFFFF")], 16, 16); err == nil {
				return rune(code), backslashes + len("uFFFF")
			}
		}
		if unit, _, tail, err := strconv.UnquoteChar(text[backslashes-1:], 0); err == nil {
			return unit, len(text) - len(tail)
		}
	}
	unit, length = utf8.DecodeRuneInString(rest)
	return unit, backslashes + length
}
