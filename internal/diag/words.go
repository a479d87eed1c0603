package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Quote returns a user's text in quotes for a message, shortened if it is long. Invisible characters become escapes.
func Quote(text string) string {
	const limit = 120
	if len(text) > limit {
		return Quote(Shorten(text, limit, "")) + "..."
	}
	return escaped(strconv.Quote(text), func(r rune) bool { // strconv takes these for letters and marks
		return r > unicode.MaxLatin1 &&
			unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
	})
}

// List joins words for a message, as in "a, b and c", and cuts a long list short.
func List(words []string, conjunction string) string {
	const limit = 12
	if len(words) > limit {
		words = append(words[:limit-1:limit-1], fmt.Sprintf("%d more", len(words)-limit+1))
	}
	text := ""
	for i, word := range words {
		switch i {
		case 0:
		case len(words) - 1:
			text += " " + conjunction + " "
		default:
			text += ", "
		}
		text += word
	}
	return text
}

// Count returns a number with its noun: "1 item", "3 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Shorten cuts a text that is longer than limit bytes between two characters, and ends it with mark.
func Shorten(text string, limit int, mark string) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + mark
}

// Number writes a number with commas between its thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}
