package diag

import "strings"

// Backticks returns a run of backticks that is longer than any in text.
func Backticks(text string, minLength int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		minLength = max(minLength, len(run)+1)
	}
	return strings.Repeat("`", minLength)
}

// CodeSpan returns one line as code in Markdown, in which nothing has a meaning. It is "" for an empty text.
func CodeSpan(text string) string {
	if text = Printable(text); text == "" {
		return ""
	}
	ticks := Backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}
